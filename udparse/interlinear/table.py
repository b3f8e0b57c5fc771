"""Tables of examples: CLDF's `examples.csv`, and spreadsheets."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from udparse.errors import UserError
from udparse.interlinear.alignment import INNER_SPACE
from udparse.interlinear.conventions import CODES, convention
from udparse.interlinear.opening import Field
from udparse.interlinear.phrases import NOTHING, Phrase
from udparse.interlinear.reader import Interlinear
from udparse.interlinear.records import phrases_of
from udparse.interlinear.rows import WORKBOOK, Row, header_of, read_rows
from udparse.interlinear.tiers import Tiers

ITEM_ROLES = "words", "morphs", "gloss", "category"
TAB = re.compile(r"\t|\\t")  # CLDF puts either between a cell's words
META_LANGUAGE = re.compile(r"(?i)meta.?language.?id")


class Table(Interlinear):
    """CLDF's examples, and spreadsheets (.csv, .tsv, .xlsx)."""

    suffixes = (".csv", ".tsv", WORKBOOK)

    @staticmethod
    def recognises(start: str) -> bool:
        """Only by a header of a few short names, since prose can have commas too."""
        delimiter, header = header_of(start, _is_usual)
        full_rows = sum(line.count(delimiter) >= len(header) - 1 for line in start.split("\n"))
        roles = {convention(name).role for name in header if _is_usual(name)}
        is_glossed = roles & {"text", "words", "morphs"} and roles & {"gloss", "translation"}
        return bool(is_glossed) and full_rows > 1 and all(len(name.split()) <= 3 for name in header)

    def phrases(self, path: Path, tiers: Tiers) -> list[Phrase]:
        typed = {key.lower() for keys in tiers.keys.values() for key in keys}
        rows = read_rows(path, self.encoding, lambda name: name.lower() in typed or _is_usual(name))
        names = list(dict.fromkeys(name for _, row in rows for name in row))
        tiers.check_keys(names)
        if "headword" in map(str.lower, names) and not typed:
            raise UserError(f"{path} is a dictionary, not a text. Give it to train as dictionary=.")
        records = [list(_fields(group, tiers)) for group in _sentences(rows, names, tiers)]
        phrases = phrases_of(records, tiers, is_loose=True)
        for phrase in phrases:
            _name_the_language(phrase)
        return phrases


def _is_usual(name: str) -> bool:
    return len(name) < 40 and len(name.split()) <= 3 and bool(convention(name).role)


def _sentences(rows: list[Row], names: list[str], tiers: Tiers) -> list[list[Row]]:
    """A row is a sentence, unless every row is one word, and rows share an id."""
    ids = tiers.having("id", names)
    words = tiers.having("words", names) or tiers.having("morphs", names)
    if ids and words and all(len(TAB.sub(" ", r.get(words[0], "")).split()) <= 1 for _, r in rows):
        for name in ids:
            groups = _runs(rows, name)
            if len(groups) < len(rows) and all(row.get(name) for _, row in rows):
                return groups
    return [[row] for row in rows]


def _runs(rows: list[Row], name: str) -> list[list[Row]]:
    return [list(run) for _, run in groupby(rows, lambda row: row[1].get(name))]


def _fields(rows: list[Row], tiers: Tiers) -> Iterator[Field]:
    line = rows[0][0]
    for name in dict.fromkeys(name for _, row in rows for name in row):
        cells = [row.get(name, "") for _, row in rows]
        if tiers.role(name) not in ITEM_ROLES:
            yield Field(name, " ".join(dict.fromkeys(cells)).strip(), line)
            continue
        parts = cells if rows[1:] else TAB.split(cells[0])
        if parts[1:] and any(map(str.strip, parts)):
            parts = [INNER_SPACE.join(part.split()) or NOTHING for part in parts]
        yield Field(name, " ".join(parts).strip(), line)


def _name_the_language(phrase: Phrase) -> None:
    """CLDF says row by row what language a translation is in."""
    named = [value for name, value in phrase.values.items() if META_LANGUAGE.fullmatch(name)]
    code = CODES.get("".join(named).lower())
    for index, (key, value) in enumerate(phrase.notes):
        if code and key.startswith("text_"):
            phrase.notes[index] = f"text_{code}", value
            return
