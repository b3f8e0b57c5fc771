"""The reader of CoNLL-U, Plus and CoNLL-X. It streams, and forgives what editors do to files."""

import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO, TextIO

from udparse.corpus.blocks import blocks, paragraphs
from udparse.corpus.casing import forgiven
from udparse.corpus.cells import COLUMNS, Fault, Table, read_tidy, read_untidy
from udparse.corpus.plus import MARK, Layout
from udparse.corpus.sentence import CONLLX_MARK, Sentence, sentence_id
from udparse.errors import UserError
from udparse.files import STANDARD_INPUT

CONLLX_SUFFIXES = (".conll", ".conllx")
SUFFIXES = (".conllu", ".conllup", *CONLLX_SUFFIXES)
NOT_UTF8 = "the file is not UTF-8. Save it again with that encoding."
HAS_NUL = "a NUL character. Delete it or, if the file is not UTF-8, save it with that encoding."
COMMENTS = re.compile(r"(?:#.*(?<!\t)\n)*")


@dataclass(frozen=True)
class Problem:
    place: str
    sentence_id: str | None
    cause: str

    @classmethod
    def at(cls, place: str, lines: Iterable[str], cause: str) -> "Problem":
        """A problem in the sentence that has these lines, or these comments."""
        return cls(place, sentence_id(lines), cause)

    def __str__(self) -> str:
        name = self.sentence_id or ""
        sentence = f" (sentence {name if name.isprintable() else repr(name)})" if name else ""
        return f"{self.place}{sentence}: {self.cause}"


Report = Callable[[Problem], None]


def refuse(problem: Problem) -> None:
    raise UserError(str(problem))


def suffix(path: Path) -> str:
    """The part of a file's name that says what it holds."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read(path: Path, source: str = "", report: Report = refuse) -> Iterator[Sentence]:
    """The sentences of a file. If `report` returns, what is malformed is read as blanks."""
    name = "standard input" if path == STANDARD_INPUT else str(path)
    with open_text(path) as stream:
        yield from parse(stream, name, source, report)


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    opener: Callable = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(os.dup(sys.stdin.fileno()) if path == STANDARD_INPUT else path, "rb") as stream:
            yield stream
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise UserError(f"{path} is not a whole gzip file: {error}") from None


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Bytes that are not UTF-8 come out as surrogates, for the caller to name their line."""
    with open_bytes(path) as raw, io.TextIOWrapper(raw, "utf-8", "surrogateescape") as stream:
        yield stream


def parse(
    stream: TextIO, path: str = "", source: str = "", report: Report = refuse
) -> Iterator[Sentence]:
    return forgiven(_as_typed(stream, path, source, report))


def _as_typed(stream: TextIO, path: str, source: str, report: Report) -> Iterator[Sentence]:
    old_suffix = suffix(Path(path)) in CONLLX_SUFFIXES
    comments: list[str] = []
    held = None  # until it is known whether the comments after it end the file
    layout = Layout(path)
    for line, heading, table in _tables(stream, layout, old_suffix):
        comments += heading
        if table is None:
            continue
        if held is not None:
            yield held
        cells, heads, inserts, faults = table
        for index, cause in faults:
            report(Problem.at(f"{path}:{line + index}", comments, cause))
        held = Sentence(
            cells[1::COLUMNS],
            cells[2::COLUMNS],
            cells[3::COLUMNS],
            cells[4::COLUMNS],
            cells[5::COLUMNS],
            heads,
            cells[7::COLUMNS],
            cells[8::COLUMNS],
            cells[9::COLUMNS],
            tuple(comments),
            inserts,
            (old_suffix or CONLLX_MARK in comments) and "ROOT" in cells[7::COLUMNS],
            source,
            path,
            line,
        )
        if layout.names:
            held = replace(held, own_columns=layout.own_columns(len(heads) + len(inserts)))
        held, comments = held if cells else None, []
    if held is not None:
        yield replace(held, trailer=tuple(comments)) if comments else held


def encoding_fault(text: str) -> Fault | None:
    """The first line that was not UTF-8 text, if any was not."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        return text.count("\n", 0, error.start), NOT_UTF8
    # The ASCII letters of UTF-16 pass for UTF-8.
    return None if (start := text.find("\0")) < 0 else (text.count("\n", 0, start), HAS_NUL)


def _tables(
    stream: TextIO, layout: Layout, conllx: bool
) -> Iterator[tuple[int, Sequence[str], Table | None]]:
    """The number of each table's first line, the comments above it, and the table, if any."""
    for line, paragraph in paragraphs(stream, layout.path):
        if fault := encoding_fault(paragraph):
            legible = paragraph.encode(errors="replace").decode().split("\n")
            yield line, legible, Table((), (), (), [fault])
            continue
        if layout.names or MARK in paragraph:
            paragraph = layout.standardised(paragraph, line)
        start = COMMENTS.match(paragraph).end()  # type: ignore[union-attr]  # it always matches
        if table := read_tidy(paragraph[start:]):
            comments = paragraph[:start].split("\n")[:-1]
            yield line + len(comments), comments, table
            continue
        for first, comments, rows in blocks(paragraph, line):
            yield first, comments, read_untidy(rows, conllx) if rows else None
