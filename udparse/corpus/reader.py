"""The one reader of CoNLL-U and CoNLL-X. It streams, and forgives what editors do to files."""

import gzip
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path
from string import ascii_letters
from typing import TextIO

from udparse.corpus.labels import BLANK, tidy_relation, tidy_tag
from udparse.corpus.sentence import CONLLX_MARK, NO_HEAD, Sentence
from udparse.errors import UserError

COLUMNS = 10
STANDARD_INPUT = Path("-")
CONLLX_SUFFIXES = (".conll", ".conllx")
SUFFIXES = (".conllu", *CONLLX_SUFFIXES)
INSERT_ID = re.compile(r"[0-9]+[-.][0-9]+")
SENTENCE_ID = re.compile(r"#\s*sent_id\s*=\s*(.*\S)")
NOT_UTF8 = "the file is not UTF-8. Save it again with that encoding."
# Comments, even if blank lines follow them, and then word lines up to a blank line, a comment or
# a byte-order mark: files get joined without their last blank line.
SENTENCE = re.compile(
    r"[\s\ufeff]*+((?:#.*+[\s\ufeff]*+)*+)(.++(?:\n(?![^\S\n]*+(?:[#\n\ufeff]|\Z)).++)*+)"
)
BLANK_LINE = re.compile(r"(?s:.*)\n[^\S\n]*\n")
LONGEST_SENTENCE = 50_000_000  # characters


@dataclass(frozen=True)
class Problem:
    place: str
    sentence_id: str | None
    cause: str

    @classmethod
    def at(cls, place: str, lines: Iterable[str], cause: str) -> "Problem":
        """A problem in the sentence that has these lines, or these comments."""
        ids = (found[1] for line in lines if (found := SENTENCE_ID.match(line)))
        return cls(place, next(ids, None), cause)

    def __str__(self) -> str:
        sentence = f" (sentence {self.sentence_id})" if self.sentence_id else ""
        return f"{self.place}{sentence}: {self.cause}"


Report = Callable[[Problem], None]


def refuse(problem: Problem) -> None:
    raise UserError(str(problem))


def suffix(path: Path) -> str:
    """The part of a file's name that says what it holds."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read(path: Path, source: str = "", report: Report = refuse) -> Iterator[Sentence]:
    """The sentences of a file. If `report` returns, a malformed sentence is left out."""
    name = "standard input" if path == STANDARD_INPUT else str(path)
    with open_text(path) as stream:
        yield from parse(stream, name, source, report)


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Bytes that are not UTF-8 come out as surrogates, for the caller to name their line."""
    file = sys.stdin.fileno() if path == STANDARD_INPUT else path
    opener: Callable = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(file, "rt", encoding="utf-8", errors="surrogateescape") as stream:
            yield stream
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise UserError(f"{path} is not a whole gzip file: {error}") from None


def parse(
    stream: TextIO, path: str = "", source: str = "", report: Report = refuse
) -> Iterator[Sentence]:
    old_suffix = suffix(Path(path)) in CONLLX_SUFFIXES
    for line, heading, body in _blocks(stream, path):
        lines = heading.split("\n")[:-1]
        comments = tuple(filter(None, [comment.strip(" \t\ufeff") for comment in lines]))
        causes: list[tuple[int, str]] = []
        inserts: list[tuple[int, str]] = []
        if (offset := undecodable_line(heading + body)) is not None:
            report(Problem(f"{path}:{line - len(lines) + offset}", None, NOT_UTF8))
            continue
        cells = _clean_cells(body) or _tidied_cells(body, old_suffix, inserts, causes)
        for offset, cause in causes:
            report(Problem.at(f"{path}:{line + offset}", comments, cause))
        if not causes:
            yield Sentence(
                cells[1::COLUMNS],
                cells[2::COLUMNS],
                tuple(map(tidy_tag, cells[3::COLUMNS])),
                cells[4::COLUMNS],
                cells[5::COLUMNS],
                tuple(map(_head, cells[6::COLUMNS])),
                tuple(map(tidy_relation, cells[7::COLUMNS])),
                cells[8::COLUMNS],
                cells[9::COLUMNS],
                comments,
                tuple(inserts),
                (old_suffix or CONLLX_MARK in comments) and "ROOT" in cells[7::COLUMNS],
                source,
                path,
                line,
            )


def undecodable_line(text: str) -> int | None:
    """How many lines come before the first bytes that were not UTF-8, if any were not."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        return text.count("\n", 0, error.start)
    return None


def _blocks(stream: TextIO, path: str) -> Iterator[tuple[int, str, str]]:
    """Each sentence's comment lines and word lines, with the number of its first word line."""
    text, line = "", 1
    while True:
        more = stream.read(max(1 << 16, len(text)))
        text += more
        whole = BLANK_LINE.match(text)
        end = len(text) if not more else whole.end() if whole else 0
        position = 0
        while found := SENTENCE.match(text, position, end):
            line += text.count("\n", position, found.start(2))
            yield line, found[1], found[2]
            line += found[2].count("\n")
            position = found.end()
        text = text[position:]
        if not more:
            return
        if len(text) > LONGEST_SENTENCE:
            raise UserError(f"{path}:{line}: no sentence ends here. Is this a CoNLL-U file?")


def _clean_cells(body: str) -> tuple[str, ...] | None:
    """All the cells, row after row, if the lines are well-formed words and nothing else."""
    cells = tuple(body.replace("\n", "\t\n").split("\t"))
    length, left_over = divmod(len(cells), COLUMNS)
    if left_over or "".join(cells[::COLUMNS]) != _id_column(length) or not all(cells):
        return None
    if " " in body and (" \t" in body or "\t " in body or " \n" in body or body[-1] == " "):
        return None
    return cells if _heads(length).issuperset(cells[6::COLUMNS]) else None


def _tidied_cells(
    body: str, conllx: bool, inserts: list[tuple[int, str]], causes: list[tuple[int, str]]
) -> tuple[str, ...]:
    """The words' cells, line by line. Fills `inserts` with other lines and `causes` with faults."""
    words: list[tuple[int, list[str]]] = []
    expected = 1
    for offset, line in enumerate(body.split("\n")):
        cells = line.split("\t")
        if len(cells) != COLUMNS or " " in line or not all(cells):
            cells = _tidy(cells)
        # The Italian file of the Universal Dependency Treebank starts with the id `o1`.
        number = cells[0].lstrip(ascii_letters) if conllx else cells[0]
        if len(cells) != COLUMNS:
            causes.append((offset, _width_cause(line, len(cells))))
            expected += not INSERT_ID.match(number)
        elif number != str(expected) and INSERT_ID.fullmatch(number):
            inserts.append((len(words), "\t".join(cells)))
        else:
            if number != str(expected):
                hint = " Is a blank line missing above?" if number == "1" else ""
                causes.append((offset, f"the id is '{number}', where {expected} comes next.{hint}"))
                expected = int(number) if re.fullmatch("[0-9]{1,5}", number) else expected
            words.append((offset, cells))
            expected += 1
    length = max(len(words), expected - 1)
    for offset, cells in words:
        if cells[6] not in _heads(length):
            causes.append((offset, f"the head '{cells[6]}' is out of range: 0 to {length}, or _."))
    if not words and not causes:
        causes.append((0, "a sentence with no words."))
    return tuple(chain.from_iterable(cells for _, cells in words))


def _tidy(cells: list[str]) -> list[str]:
    """Cells without the spaces around them, with `_` for the empty ones, and no trailing tabs."""
    tidied = [cell.strip(" ") for cell in cells]
    tidied[1:3] = [new or old for new, old in zip(tidied[1:3], cells[1:3], strict=True)]
    while len(tidied) > COLUMNS and not tidied[-1]:
        tidied.pop()
    return [cell or BLANK for cell in tidied]


def _width_cause(line: str, width: int) -> str:
    if "\0" in line:
        return NOT_UTF8
    if width < COLUMNS <= len(line.split()) and line.lstrip()[0].isdigit():
        return "columns are separated by spaces here. CoNLL-U needs tabs between them."
    return f"{width} column{'s' * (width != 1)}, where CoNLL-U has {COLUMNS}, separated by tabs."


@lru_cache(maxsize=4096)
def _head(cell: str) -> int:
    return NO_HEAD if cell == BLANK else int(cell)


@lru_cache(maxsize=128)
def _heads(length: int) -> frozenset[str]:
    return frozenset([BLANK, *map(str, range(length + 1))])


@lru_cache(maxsize=128)
def _id_column(length: int) -> str:
    return "\n".join(map(str, range(1, length + 1)))
