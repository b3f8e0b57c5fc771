"""Results from a TSV file, such as those of Gokcen's appendix."""

import csv
from collections.abc import Iterator
from pathlib import Path

from udparse.plugin import UserError, catalogue, find, find_all
from udparse_metrics.results import LeftOut, Result, join, number

SIGNIFICANCE = 0.05
COLUMNS = (
    "It needs the columns treebank and las, or else target, supplements, single_source_las and "
    "multi_source_las, separated by tabs."
)


def read_table(path: Path, left_out: LeftOut) -> Iterator[Result]:
    alone = set()
    for line, row in _rows(path):
        name = row.get("target") or row.get("treebank", "")
        supplements = [s.strip() for s in row.get("supplements", "").split(",") if s.strip()]
        if supplements == ["none"]:
            supplements = []
        try:
            single = number(row.get("single_source_las") or row["las"])
            multi = number(row["multi_source_las"]) if supplements else single
            significant = number(row.get("p_value") or "0") < SIGNIFICANCE
        except KeyError as error:
            raise UserError(f"{path}:{line}: {error} is missing. {COLUMNS}") from None
        except ValueError as error:
            raise UserError(f"{path}:{line}: {error}. Scores are numbers, such as 61.5.") from None
        try:
            treebank = find(_beside(path, name))
            others = find_all(_beside(path, other) for other in supplements)
        except UserError:
            left_out["a corpus is not on disk"].append("+".join([name, *supplements]))
            continue
        # Without both splits, this is not the treebank that the score was measured on.
        if name.lower() in catalogue() and not (treebank.train and treebank.test):
            left_out["the target lacks its training or test set here"].append(name)
            continue
        if (name, single) not in alone:
            alone.add((name, single))
            yield Result(treebank.corpus, treebank.test, single)
        if others:
            gain = round(multi - single, 9)
            yield Result(
                treebank.corpus, treebank.test, multi, join(others), gain, gain * significant
            )


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as stream:
            reader = csv.DictReader(stream, delimiter="\t")
            for row in reader:
                cells = {k.strip().lower(): v.strip() for k, v in row.items() if k and v}
                if any(cells.values()):
                    yield reader.line_num, cells
    except (UnicodeDecodeError, csv.Error):
        raise UserError(f"{path} is not a table in UTF-8. {COLUMNS}") from None


def _beside(table: Path, name: str) -> str:
    """A relative path in a table may start from the table's folder."""
    return str(table.parent / name) if name and (table.parent / name).exists() else name
