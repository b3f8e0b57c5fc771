"""Results from a TSV file, such as those of Gokcen's appendix."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from udparse.plugin import UserError, catalogue, find, find_all
from udparse_metrics.results import SIGNIFICANCE, LeftOut, Result, join, number

COLUMNS = (
    "It needs the columns treebank and las, or else target, supplements, single_source_las and "
    "multi_source_las, separated by tabs."
)


def read_table(path: Path, left_out: LeftOut) -> Iterator[Result]:
    alone = set()
    for place, row in _rows(path):
        name = _cell(place, row, "target", "treebank")
        supplements = [s.strip() for s in row.get("supplements", "").split(",") if s.strip()]
        if supplements == ["none"]:
            supplements = []
        single = _score(place, row, "single_source_las", "las")
        multi = _score(place, row, "multi_source_las") if supplements else single
        significant = not row.get("p_value") or _score(place, row, "p_value") < SIGNIFICANCE
        try:
            treebank = find(_beside(path, name))
            others = find_all(_beside(path, other) for other in supplements)
        except UserError:
            left_out["A corpus is not on disk"].append("+".join([name, *supplements]))
            continue
        # Without both splits, this is not the treebank that the score was measured on.
        if name.lower() in catalogue() and not (treebank.train and treebank.test):
            left_out["The target lacks its training or test set here"].append(name)
            continue
        if (name, single) not in alone:
            alone.add((name, single))
            yield Result(treebank.corpus, treebank.test, single)
        if others:
            gain = round(multi - single, 9)
            yield Result(
                treebank.corpus, treebank.test, multi, join(others), gain, gain * significant
            )


def _cell(place: str, row: dict[str, str], *columns: str) -> str:
    """The cell of the first of the columns that the table has."""
    column = next((column for column in columns if column in row), None)
    if column is None:
        found = ", ".join(map(repr, row))[:200]
        raise UserError(f"{place}: no column is {' or '.join(columns)}, of {found}. {COLUMNS}")
    if not row[column]:
        raise UserError(f"{place}: {column} is empty. Fill it in, or delete the row.")
    return row[column]


def _score(place: str, row: dict[str, str], *columns: str) -> float:
    text = _cell(place, row, *columns)
    try:
        return number(text)
    except ValueError:
        raise UserError(f"{place}: {text!r} is not a plain number, such as 61.5.") from None


def _rows(path: Path) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row's `file:line` and cells."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as stream:
            reader = csv.reader(stream, delimiter="\t")
            rows = ([cell.strip() for cell in row] for row in reader if "".join(row).strip())
            header = list(map(_column, next(rows, [])))
            for row in rows:
                cells = dict.fromkeys(header, "") | dict(zip(header, row, strict=False))
                yield f"{path}:{reader.line_num}", cells
    except (UnicodeDecodeError, csv.Error):
        raise UserError(f"{path} is not a table in UTF-8. {COLUMNS}") from None


def _column(heading: str) -> str:
    """`Single-source LAS` heads `single_source_las`, and `p` or `p.val` heads `p_value`."""
    name = re.sub(r"[\s.-]+", "_", heading.lower())
    return "p_value" if re.fullmatch(r"p_?(?:val|value)?", name) else name


def _beside(table: Path, name: str) -> str:
    """A relative path in a table may start from the table's folder."""
    return str(table.parent / name) if name and (table.parent / name).exists() else name
