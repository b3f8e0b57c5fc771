"""CoNLL-U Plus, whose first line names its columns: any of CoNLL-U's, and others, in any order."""

import re
from collections import deque
from typing import TextIO

from udparse.corpus.blocks import BOM
from udparse.corpus.labels import BLANK
from udparse.corpus.sentence import OwnColumns, Sentence
from udparse.errors import UserError

STANDARD = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
MARK = "global.columns"
DECLARATION = re.compile(rf"\s*#\s*{re.escape(MARK)}\s*=(.*)")


class Layout:
    """Puts a file's lines into the standard columns, and holds the other cells meanwhile."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.names: tuple[str, ...] = ()  # none, in plain CoNLL-U
        self._held: deque[tuple[str, tuple[str, ...]]] = deque()

    def standardised(self, paragraph: str, first: int) -> str:
        lines = paragraph.split("\n")
        word = 0
        for index, line in enumerate(lines):
            line = line.lstrip(BOM)
            place = f"{self.path}:{first + index}"
            if declared := DECLARATION.match(line):
                was_plus = bool(self.names)
                self._declare(declared[1].split(), place)
                if self.names or was_plus:
                    lines[index] = ""  # a blank keeps the lines' numbers
            elif self.names and self._is_row(line):
                word += 1
                lines[index] = self._standard_row(line, word, place)
            else:
                word = 0
        return "\n".join(lines)

    def own_columns(self, rows: int) -> OwnColumns:
        """What was held back from the next sentence, which has so many rows."""
        held = [self._held.popleft() for _ in range(min(rows, len(self._held)))]
        return OwnColumns(self.names, tuple(held))

    def _declare(self, names: list[str], place: str) -> None:
        names = [name.upper() if name.upper() in STANDARD else name for name in names]
        if "FORM" not in names or len(set(names)) < len(names):
            raise UserError(f"{place}: {MARK} must name FORM, and no column twice.")
        self.names = () if tuple(names) == STANDARD else tuple(names)

    def _is_row(self, line: str) -> bool:
        """Where the id does not come first, a row too can start with `#`."""
        if line.lstrip().startswith("#"):
            return self.names[0] != "ID" and line.rstrip().count("\t") == len(self.names) - 1 > 0
        return bool(line.strip())

    def _standard_row(self, line: str, word: int, place: str) -> str:
        cells = line.split("\t")
        if len(cells) < len(self.names) or "".join(cells[len(self.names) :]).strip():
            raise UserError(
                f"{place}: {MARK} names {len(self.names)} columns, and this line has "
                f"{len(cells)}. Tabs must separate them."
            )
        row = {"ID": str(word)} | dict(zip(self.names, cells, strict=False))
        own = tuple(row[name].strip(" ") or BLANK for name in self.names if name not in STANDARD)
        self._held.append((row["ID"].strip(), own))
        return "\t".join(row.get(name, BLANK) for name in STANDARD)


class Writer:
    """Writes sentences in their file's columns, followed by the standard ones that it lacked."""

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream
        self.names: tuple[str, ...] = STANDARD

    def write(self, sentence: Sentence) -> None:
        own = sentence.own_columns
        names = tuple(dict.fromkeys(own.names + STANDARD)) if own else STANDARD
        if names != self.names:
            self.names = names
            self.stream.write(f"# {MARK} = {' '.join(names)}\n")
        self.stream.write(_in_columns(sentence, own, names) if own else sentence.to_conllu())


def _in_columns(sentence: Sentence, own: OwnColumns, names: tuple[str, ...]) -> str:
    own_names = [name for name in names if name not in STANDARD]
    own_cells = dict(own.cells)
    lines = sentence.to_conllu().split("\n")
    first = len(sentence.comments)
    for index in range(first, first + len(sentence) + len(sentence.inserts)):
        row = dict(zip(STANDARD, lines[index].split("\t"), strict=True))
        row |= zip(own_names, own_cells.get(row["ID"], ()), strict=False)
        lines[index] = "\t".join(row.get(name, BLANK) for name in names)
    return "\n".join(lines)
