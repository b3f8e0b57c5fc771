"""Where the cache is, and files that are written whole or not at all."""

import gzip
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from typing import TextIO

from platformdirs import user_cache_path

from udparse.errors import UserError


def cache_folder(name: str) -> Path:
    return Path(os.environ.get("UDPARSE_CACHE") or user_cache_path("udparse")) / name


@contextmanager
def whole(path: Path) -> Iterator[Path]:
    """A scratch path that takes the place of `path` once the block has succeeded."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{token_hex(6)}.partial")
    try:
        yield scratch
        scratch.replace(path)
    except OSError as error:
        error.filename = error.filename if error.filename not in (None, str(scratch)) else str(path)
        raise
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with whole(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


@contextmanager
def open_output(output: str | None, inputs: Iterable[Path] = ()) -> Iterator[TextIO]:
    """A command's `output=`, or standard output. It is never one of the command's inputs."""
    if output in (None, "-"):
        yield sys.stdout
        return
    path = Path(str(output)).expanduser()
    if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
        with path.open("w", encoding="utf-8", newline="\n") as stream:
            yield stream
        return
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise UserError(f"output={output} would overwrite the input. Name another file.")
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with whole(path) as scratch, opener(scratch, "wt", encoding="utf-8", newline="\n") as stream:
        yield stream
