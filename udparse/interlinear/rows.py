"""The rows of a table that was saved as CSV, TSV or an Excel workbook."""

import csv
import io
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from xml.etree.ElementTree import ParseError

from udparse.corpus.reader import suffix
from udparse.errors import UserError
from udparse.interlinear.opening import MOST_BYTES, read_bytes, read_text, require_size

DELIMITERS = "\t,;|"
WORKBOOK = ".xlsx"
TOP = 20  # the rows that may be the header; those above it are titles

Cells = tuple[int, list[str]]  # with the number of their line
Row = tuple[int, dict[str, str]]
Known = Callable[[str], bool]  # whether a cell is the name of a column


def read_rows(path: Path, encoding: str | None, known: Known) -> list[Row]:
    """Each row's cells by column. The header is the row with the most known names."""
    if suffix(path) == WORKBOOK:
        sheets = _sheets(path)
        table = max(sheets, key=lambda sheet: _rank(_header(sheet, known), known), default=[])
    else:
        text = read_text(path, encoding)
        table = _split(text, header_of(text, known)[0], path)
    header_line, header = _header(table, known)
    names = [name.strip() or f"column_{number}" for number, name in enumerate(header, 1)]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise UserError(f"{path}:{header_line}: two columns are named {twice}. Rename one.")
    rows = []
    for line, cells in table:
        if line <= header_line or cells == header or not "".join(cells).strip().strip("`"):
            continue
        if "".join(cells[len(names) :]).strip():
            raise UserError(
                f"{path}:{line}: {len(cells)} cells under {len(names)} column names. "
                "A cell that holds the separator needs quotes around it."
            )
        rows.append((line, dict(zip(names, cells, strict=False))))
    return rows


def header_of(text: str, known: Known) -> tuple[str, list[str]]:
    """The delimiter that gives the best header, and that header."""
    top = text[: 1 << 14].split("\n")[:TOP]
    headers = {}
    for delimiter in DELIMITERS:
        table = [(0, next(csv.reader([line], delimiter=delimiter), [])) for line in top]
        headers[delimiter] = _header(table, known)
    best = max(headers, key=lambda delimiter: _rank(headers[delimiter], known))
    return best, headers[best][1]


def _header(table: list[Cells], known: Known) -> Cells:
    """Where no name is known, it is the first row that has several cells."""
    return max(table[:TOP], key=lambda row: _rank(row, known), default=(0, []))


def _rank(row: Cells, known: Known) -> tuple[int, bool]:
    names = [cell.strip() for cell in row[1] if cell.strip()]
    return sum(map(known, names)), len(names) > 1


def _split(text: str, delimiter: str, path: Path) -> list[Cells]:
    """Spreadsheets quote cells. Between tabs, people and scripts leave quotes as they are."""
    csv.field_size_limit(MOST_BYTES)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True, skipinitialspace=True)
    table: list[Cells] = []
    line = 1
    try:
        for cells in reader:
            if delimiter == "\t" and any("\n" in cell and "\t" in cell for cell in cells):
                raise csv.Error("a quote that takes in other rows")
            table.append((line, cells))
            line = reader.line_num + 1
    except csv.Error:
        if delimiter != "\t":
            cause = "a quote is not closed at the end of its cell. Inside a cell, double it."
            raise UserError(f"{path}:{line}: {cause}") from None
        return [(number, row.split("\t")) for number, row in enumerate(text.split("\n"), 1)]
    return table


def _sheets(path: Path) -> Iterator[list[Cells]]:
    from openpyxl import load_workbook

    data = io.BytesIO(read_bytes(path))
    try:
        require_size(path, sum(part.file_size for part in zipfile.ZipFile(data).infolist()))
        for sheet in load_workbook(data, read_only=True, data_only=True):
            sheet.reset_dimensions()  # some programs write wrong ones
            cells = (["" if cell is None else str(cell) for cell in row] for row in sheet.values)
            yield list(enumerate(cells, 1))
    except (zipfile.BadZipFile, KeyError, ValueError, ParseError) as error:
        raise UserError(f"{path} is not a whole Excel workbook ({error}). Save it again.") from None
