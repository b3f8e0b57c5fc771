"""What `predict` and `suggest` start from: a parser, the input's sentences, and the output."""

import logging
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, TextIO

from udparse.corpus.limits import require_within_limits
from udparse.corpus.reader import SUFFIXES, read, suffix
from udparse.corpus.sentence import Sentence
from udparse.corpus.treebank import find, in_order
from udparse.errors import UserError
from udparse.files import open_output, user_path
from udparse.pipeline.folder import find_model
from udparse.segmentation.reading import TEXT_SUFFIX, read_text
from udparse.threads import limit_threads, torch_threads

if TYPE_CHECKING:
    from udparse.pipeline.parser import Parser

InputFormat = Literal["conllu", "text", "lines", "tokens"]
WORD_LINE = re.compile(r"^1(?:\t[^\t\n]+){9}$", re.MULTILINE)
MOST_WORKERS = 4  # each holds a chunk in memory

log = logging.getLogger(__name__)


class Parsing(NamedTuple):
    parser: "Parser"
    sentences: Iterator[Sentence]
    output: TextIO
    workers: int


@contextmanager
def open_parsing(
    model: str,
    input: str,
    input_format: InputFormat | None,
    output: str | None,
    threads: int | None,
    device: str,
) -> Iterator[Parsing]:
    """The model is slow to load, so the mistakes that can be found without it are found first."""
    cores = limit_threads(threads)
    folder, files = find_model(model), _files(input, input_format)
    parser = cache(partial(_load, folder, device))
    with open_output(output, [*files, *folder.iterdir()]) as stream:
        sentences = _sentences(files, input_format, parser)
        if not (first := next(sentences, None)):
            name = "Standard input" if input == "-" else input
            raise UserError(f"{name} is empty: it has no sentences.")
        require_within_limits(first)
        # Whole chunks side by side scale better than the small products inside one do.
        has_transformer = parser().architecture.pretrained
        workers = 1 if has_transformer else min(cores, MOST_WORKERS)
        with torch_threads(cores if has_transformer else 1):
            yield Parsing(parser(), chain([first], sentences), stream, workers)


def _files(input: str, input_format: InputFormat | None) -> list[Path]:
    """Of a folder, the .txt files count if it has no treebank or if text is asked for."""
    folder = user_path(input)
    if input and folder.is_dir() and input_format != "conllu":
        files = in_order(filter(Path.is_file, folder.glob("[!.]*")))
        texts = [file for file in files if suffix(file) == TEXT_SUFFIX]
        if texts and (input_format or not any(suffix(file) in SUFFIXES for file in files)):
            return texts
    return find(input).files


def _sentences(
    files: list[Path], input_format: InputFormat | None, parser: Callable[[], "Parser"]
) -> Iterator[Sentence]:
    number = 1
    for place, file in enumerate(files, 1):
        kind = input_format or ("text" if suffix(file) == TEXT_SUFFIX else "conllu")
        if kind == "conllu":
            yield from read(file) if input_format or suffix(file) in SUFFIXES else _presumed(file)
            continue
        pieces = read_text(file)
        if not (start := next(pieces, "")):
            continue
        if WORD_LINE.search(start):
            log.warning("Reading %s as raw text. If it is CoNLL-U, add input_format=conllu.", file)
        pieces = chain([start], pieces)
        heading = (f"# newdoc id = {_name(file)}",) * (len(files) > 1)
        text = _ended(pieces) if place < len(files) else pieces
        for sentence in parser().segmenter.split(text, kind, number):
            yield replace(sentence, comments=heading + sentence.comments) if heading else sentence
            heading, number = (), number + 1


def _presumed(file: Path) -> Iterator[Sentence]:
    """A file whose name does not say what it holds, or standard input, is CoNLL-U."""
    try:
        yield from read(file)
    except UserError as error:
        advice = "If this is not CoNLL-U, add input_format=text, lines or tokens."
        raise UserError(f"{error}\n{advice}") from None


def _ended(pieces: Iterator[str]) -> Iterator[str]:
    """UD lets no document start after `SpaceAfter=No`."""
    piece = ""
    for piece in pieces:
        yield piece
    if not piece[-1:].isspace():
        yield "\n"


def _name(file: Path) -> str:
    return "".join(c if c.isprintable() and c != " " else "_" for c in file.name)


def _load(folder: Path, device: str) -> "Parser":
    from udparse.nn.store import load

    _start_numba()
    return load(folder, device)


def _start_numba() -> None:
    """Its first call imports scipy's BLAS, which we do not use and is a tenth of a cold start."""
    from udparse.transitions.system import start

    blas = "scipy.linalg.cython_blas"
    if blas not in sys.modules:
        sys.modules[blas] = None  # type: ignore[assignment]
        start(1)
        del sys.modules[blas]
