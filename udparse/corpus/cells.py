"""From a sentence's word lines to its cells: in one sweep if they are tidy, else line by line."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain
from string import ascii_letters
from typing import NamedTuple

from udparse.corpus.labels import BLANK
from udparse.corpus.sentence import NO_HEAD

COLUMNS, HEAD = 10, 6
INSERT_ID = re.compile(r"([0-9]{1,9})([-.])([0-9]{1,9})(?![0-9])")
INSERT_LINE = re.compile(r"\n([0-9]+[-.][0-9]+\t.*)")
QUOTED_ID = re.compile(r'"[0-9][0-9.-]*"')
SEPARATORS = {"spaces": None, "semicolons": ";", "commas": ","}

Fault = tuple[int, str]  # the index of a line in the sentence, and what is wrong with it


class Table(NamedTuple):
    """What could be read of a sentence. Where there are faults, there are blanks."""

    cells: tuple[str, ...]  # the words' cells, row after row
    heads: tuple[int, ...]
    inserts: tuple[tuple[int, str], ...] = ()
    faults: Sequence[Fault] = ()


def read_tidy(body: str) -> Table | None:
    """The table, if the lines are one well-formed sentence with nothing to forgive."""
    if " " in body and (" \t" in body or "\t " in body or " \n" in body or body[-1] == " "):
        return None
    text = "\n" + body
    last_line = text[text.rindex("\n") :]
    if "#" in last_line or "\ufeff" in last_line:  # another file may start here
        return None
    text, inserts = _without_inserts(text)
    tabbed = text.replace("\n", "\t\n")  # so each id, and nothing else, starts with a newline
    cells, length = tuple(tabbed[1:].split("\t")), len(tabbed) - len(text)
    if len(cells) != length * COLUMNS or not length or not all(cells):
        return None
    if "".join(cells[::COLUMNS]) != _id_column(length):
        return None
    if inserts and not _sound_inserts(inserts, length):
        return None
    try:
        return Table(cells, tuple(map(_heads(length).__getitem__, cells[HEAD::COLUMNS])), inserts)
    except KeyError:
        return None


def read_untidy(lines: list[str], conllx: bool) -> Table:
    """The table of any lines at all."""
    words: list[tuple[int, list[str]]] = []
    inserts: list[tuple[int, str]] = []
    faults: list[Fault] = []
    expected = 1
    for index, line in enumerate(lines):
        cells = _tidied(line.split("\t"))
        if conllx:  # the Universal Dependency Treebank has a sentence whose first id is `o1`
            cells[0] = cells[0].lstrip(ascii_letters) or cells[0]
        if len(cells) != COLUMNS or QUOTED_ID.match(line):
            faults.append((index, _column_fault(line, len(cells))))
            insert = INSERT_ID.match(cells[0].lstrip('"'))
            cells = [insert[0] if insert else str(expected), *[BLANK] * (COLUMNS - 1)]
        if INSERT_ID.fullmatch(cells[0]):
            inserts.append((len(words), "\t".join(cells)))
            continue
        if cells[0] != str(expected):
            faults.append((index, _id_fault(cells[0], expected)))
            expected = int(cells[0]) if re.fullmatch("[0-9]{1,5}", cells[0]) else expected
            cells[0] = str(expected)
        words.append((index, cells))
        expected += 1
    if not faults:  # ranges cannot be judged by ids that are wrong themselves
        faults += _insert_faults(inserts, len(words)) if words else [(0, "no words, only tokens.")]
    heads = _read_heads(words, faults)
    flat = tuple(chain.from_iterable(cells for _, cells in words))
    return Table(flat, heads, tuple(inserts), sorted(faults))


def _without_inserts(text: str) -> tuple[str, tuple[tuple[int, str], ...]]:
    parts = INSERT_LINE.split(text)
    if len(parts) == 1:
        return text, ()
    before = accumulate(part.count("\n") for part in parts[::2])
    return "".join(parts[::2]), tuple(zip(before, parts[1::2], strict=False))


def _sound_inserts(inserts: Sequence[tuple[int, str]], length: int) -> bool:
    for _, line in inserts:
        cells = line.split("\t")
        if len(cells) != COLUMNS or not all(cells) or not INSERT_ID.fullmatch(cells[0]):
            return False
    return not any(_insert_faults(inserts, length))


def _insert_faults(inserts: Sequence[tuple[int, str]], length: int) -> Iterator[Fault]:
    covered = 0
    for earlier, (at, line) in enumerate(inserts):
        name = line[: line.index("\t")]
        first, last = map(int, name.replace(".", "-").split("-"))
        if "." in name:
            if first != at:
                yield at + earlier, f"the empty node {name} must come right after word {first}."
            continue
        if first != at + 1:
            yield at + earlier, f"the multiword token {name} must come right before word {first}."
        elif not first <= last <= length:
            yield at + earlier, f"the multiword token {name} is out of range: {first} to {length}."
        elif first <= covered:
            yield at + earlier, f"the multiword token {name} overlaps the one before it."
        else:
            covered = last


def _read_heads(words: list[tuple[int, list[str]]], faults: list[Fault]) -> tuple[int, ...]:
    """Heads as positions, so that a gap in the ids neither hides a cycle nor makes one."""
    positions = {cells[0]: position for position, (_, cells) in enumerate(words, 1)}
    repeated = len(positions) < len(words)
    last = max([len(words), *map(int, positions)])
    positions |= {BLANK: NO_HEAD, "0": 0}
    for index, cells in words:
        head = cells[HEAD]
        in_gap = re.fullmatch("[1-9][0-9]{0,5}", head) and int(head) <= last
        if head not in positions and not in_gap:
            faults.append((index, f"the head {head[:20]!r} is out of range: 0 to {last}, or _."))
    return tuple(NO_HEAD if repeated else positions.get(c[HEAD], NO_HEAD) for _, c in words)


def _tidied(cells: list[str]) -> list[str]:
    """Cells without the spaces around them, with `_` for the empty ones, and no trailing tabs."""
    tidied = [cell.strip(" ") for cell in cells]
    tidied[1:3] = cells[1:3]  # in a form or a lemma, any space is part of the text
    while len(tidied) > COLUMNS and not tidied[-1]:
        tidied.pop()
    return [cell or BLANK for cell in tidied]


def _column_fault(line: str, width: int) -> str:
    if QUOTED_ID.match(line):
        return "cells are in quotes here, as a spreadsheet may save them. Save it without quotes."
    for name, separator in SEPARATORS.items():
        if width < COLUMNS <= len(line.split(separator)) and line.lstrip()[0].isdigit():
            return f"columns are separated by {name} here. CoNLL-U needs tabs between them."
    return f"{width} column{'s' * (width != 1)}, where CoNLL-U has {COLUMNS}, separated by tabs."


def _id_fault(found: str, expected: int) -> str:
    cause = f"the id is {found[:20]!r}, where {expected} comes next."
    if found == "1":
        return f"{cause} Is a blank line missing above?"
    if expected == 1 and found.isdigit() and found != "0":
        return f"{cause} Is there a blank line or a comment inside the sentence?"
    return cause


@lru_cache(maxsize=256)
def _heads(length: int) -> dict[str, int]:
    return {BLANK: NO_HEAD} | {str(head): head for head in range(length + 1)}


@lru_cache(maxsize=256)
def _id_column(length: int) -> str:
    return "".join(f"\n{word}" for word in range(1, length + 1))
