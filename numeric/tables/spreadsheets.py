"""Write an Excel workbook, in which no text becomes a formula, a link or a date."""

import datetime
import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from numeric.inputs import Array
from numeric.tables.cell_text import cell_text, is_missing
from numeric.tables.cells import Cells
from numeric.tables.extras import extra
from numeric.tables.table import Table

MOST_ROWS, MOST_COLUMNS, LONGEST_TEXT = 1_048_575, 16_384, 32_767  # Excel's, below a header
EXACT_DIGITS = 15
FIRST_DAY = datetime.date(1900, 3, 1)  # before it, Excel's calendar is wrong
TIME_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}
Entry = tuple[Any, str | None]  # a cell's value and its number format


def check_size(table: Table, added: int) -> None:
    """Refuse a table that a worksheet cannot hold."""
    width = len(table.columns) + added
    if len(table) > MOST_ROWS or width > MOST_COLUMNS:
        raise ValueError(
            f"a worksheet holds {MOST_ROWS:,} rows of {MOST_COLUMNS:,} columns, not {len(table):,} of "
            f"{width:,}: write .csv or .parquet"
        )


def write_workbook(path: Path, table: Table, added: Mapping[str, Array]) -> None:
    """One sheet, with the header in its first row."""
    xlsxwriter = extra("xlsxwriter", "writing Excel")
    check_size(table, len(added))
    columns = [_entries(table, j) for j in range(len(table.columns))]
    book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True})
    sheet = book.add_worksheet("data")
    # With constant_memory, a text that begins with <r> and ends with </r> would be written as markup.
    sheet.add_write_handler(str, _write_text)
    styles = {
        style: book.add_format({"num_format": style})
        for style in {style for entries, _ in columns for _, style in entries if style}
    }
    sheet.write_row(0, 0, [*table.names, *added])
    for row in range(len(table)):
        for j, (entries, codes) in enumerate(columns):
            value, style = entries[codes[row]]
            sheet.write(row + 1, j, value, styles.get(style))
        sheet.write_row(row + 1, len(columns), [float(values[row]) for values in added.values()])
    try:
        book.close()
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None


def _write_text(sheet: Any, row: int, column: int, text: str, _style: Any = None) -> Any:
    if text.startswith("<r>") and text.endswith("</r>"):
        return sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
    return sheet.write_string(row, column, text) if text else 0


def _entries(table: Table, position: int) -> tuple[list[Entry], Any]:
    """A column's distinct entries, and the position of each row's among them."""
    cells, name = table.columns[position], table.names[position]
    too_long = cells.first_row(np.strings.str_len(cells.texts) > LONGEST_TEXT)
    if too_long is not None:
        raise ValueError(
            f"{table.place(too_long)}: {name} is longer than the {LONGEST_TEXT:,} characters of a cell "
            "in Excel: write .csv or .parquet"
        )
    values = cells.typed_values()
    if values is not None:
        return list(map(_typed, values)), cells.codes
    mark = table.mark_of(cells) or table.given_mark
    entries = _as_numbers(cells, mark) if mark else None
    return entries or [(text, None) for text in cells.texts.tolist()], cells.codes


def _typed(value: Any) -> Entry:
    """A value that has a type keeps it, if Excel can hold it."""
    if isinstance(value, int | float) and math.isfinite(value):
        whole = value == int(value)
        if not (whole and abs(value) >= 10**EXACT_DIGITS):
            return value, None
    for kind, style in TIME_FORMATS.items():
        if isinstance(value, kind):
            early = isinstance(value, datetime.date) and value.toordinal() < FIRST_DAY.toordinal()
            if not (early or getattr(value, "tzinfo", None)):
                return value, style
            break
    return cell_text(value), None


def _as_numbers(cells: Cells, mark: str) -> list[Entry] | None:
    """A column of text as numbers shown with their own decimals, if that respells none: 007 stays text."""
    plain = re.compile(rf"-?(0|[1-9][0-9]{{0,{EXACT_DIGITS - 1}}})(?:[{mark}]([0-9]{{1,20}}))?")
    entries: list[Entry] = []
    for text in cells.texts.tolist():
        if match := plain.fullmatch(text):
            style = "0." + "0" * len(match[2]) if match[2] else "0"
            entries.append((float(text.replace(mark, ".")), style))
        elif is_missing(text):
            entries.append((text, None))
        else:
            return None
    return entries
