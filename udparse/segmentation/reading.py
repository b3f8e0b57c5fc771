"""A file of raw text, a piece at a time."""

import io
from collections.abc import Iterator
from pathlib import Path

from udparse.corpus.reader import encoding_fault, open_bytes
from udparse.errors import UserError
from udparse.files import STANDARD_INPUT

TEXT_SUFFIX = ".txt"


def read_text(path: Path) -> Iterator[str]:
    """Line ends stay as they are. A byte-order mark at the start is not part of the text."""
    name, line = "standard input" if path == STANDARD_INPUT else path, 1
    with open_bytes(path) as raw, io.TextIOWrapper(raw, "utf-8", "surrogateescape", "") as stream:
        piece = stream.read(1 << 16).removeprefix("\ufeff")
        while piece:
            if fault := encoding_fault(piece):
                index, cause = fault
                raise UserError(f"{name}:{line + index}: {cause}")
            yield piece
            line += piece.count("\n")
            piece = stream.read(1 << 16)
