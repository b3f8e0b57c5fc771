"""Results for people and for programs. A cell is always text, never markup."""

import csv
import json
import logging
import re
import sys
from collections.abc import Mapping, Sequence
from typing import Any, TextIO

Row = Mapping[str, Any]
# What a spreadsheet would run. A number, or a sign alone, it only shows.
FORMULA = re.compile(r"(?!-?[0-9.]+(?:e[-+]?[0-9]+)?\Z)\s*[-+=@].", re.DOTALL)


def log_to_standard_error(level: int = logging.INFO) -> None:
    logging.basicConfig(format="%(message)s", force=True)
    logging.getLogger("udparse").setLevel(level)


def print_json(document: Any) -> None:
    print(json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False))


def print_tsv(rows: Sequence[Row], file: TextIO | None = None) -> None:
    write_delimited(rows, file or sys.stdout, "\t")


def write_delimited(rows: Sequence[Row], file: TextIO, delimiter: str) -> None:
    columns = _columns(rows)
    writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")
    writer.writerow(map(_as_text, columns))
    writer.writerows([_as_text(row.get(name)) for name in columns] for row in rows)


def _as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def print_table(rows: Sequence[Row], digits: int = 2, file: TextIO | None = None) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    def cell(value: Any) -> Text:
        if isinstance(value, bool):
            return Text("yes" if value else "no")
        if isinstance(value, float):
            return Text(f"{value:.{digits}f}")
        text = "" if value is None else str(value)
        return Text("".join(c if c >= " " else repr(c)[1:-1] for c in text))

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    columns = _columns(rows)
    for name in columns:
        numeric = any(type(row.get(name)) in (int, float) for row in rows)
        table.add_column(cell(name), justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*(cell(row.get(name)) for name in columns))
    file = file or sys.stdout
    Console(file=file, width=None if file.isatty() else 400).print(table)


def _columns(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(key for row in rows for key in row))
