"""Read one sheet of an Excel or OpenDocument workbook."""

import re
import warnings
from collections.abc import Collection, Iterator
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from numeric.collector import collector_paused
from numeric.tables.cell_text import cell_text, loose, suggestion
from numeric.tables.cells import MixedCells
from numeric.tables.extras import extra
from numeric.tables.rows import HEAD, Row, find_header, names_held, without_empty_columns
from numeric.tables.table import Table

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
WITH_FORMATS = (".xlsx", ".xlsm")  # in which a cell's number format can be read
_LITERALS = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*\]')  # of a number format: a % among them scales nothing


@collector_paused()
def read_workbook(
    path: Path, wanted: Collection[str], sheet: str | None, percent_columns: Collection[str]
) -> Table:
    """The table on the named sheet, or else on the visible sheet whose header has the most wanted names.

    Under the headings in `percent_columns`, a number that is shown as a percentage is read as that text.
    """
    calamine = extra("python_calamine", "reading Excel")
    try:
        with path.open("rb") as file:
            book = calamine.CalamineWorkbook.from_filelike(file)
        titles = [name for name in book.sheet_names if sheet and loose(name) == loose(sheet)]
        if sheet and not titles and len(book.sheet_names) > 1:
            raise ValueError(f"{path} has no sheet {sheet!r}: {suggestion(sheet, book.sheet_names)}")
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False) for name in titles or book.sheet_names
        }
    except calamine.CalamineError as error:
        raise ValueError(f"{path} cannot be read as a workbook: {error}") from None
    hidden = [each.name for each in book.sheets_metadata if each.visible != calamine.SheetVisibleEnum.Visible]
    title = titles[0] if titles else _best_sheet(path, sheets, hidden, wanted)
    source = f"{path} (sheet {title!r})" if len(book.sheet_names) > 1 else str(path)
    head = _head(sheets[title])
    at = find_header(head, wanted, source)
    header = head[at][1]
    rows = dict(islice(_filled_rows(sheets[title]), at + 1, None))
    percents = [j for j, name in enumerate(header) if loose(name) in percent_columns]
    if percents and path.suffix.lower() in WITH_FORMATS:
        _show_percentages(path, sheets[title], rows, percents)
    columns = map(MixedCells, zip(*rows.values(), strict=True))
    return Table(source, *without_empty_columns(header, columns), np.array(list(rows), dtype=np.uint32))


def _best_sheet(path: Path, sheets: dict[str, Any], hidden: list[str], wanted: Collection[str]) -> str:
    scores = {name: max(names_held(_head(sheet), wanted), default=-1) for name, sheet in sheets.items()}
    best = [name for name, score in scores.items() if score == max(scores.values())]
    visible = [name for name in best if name not in hidden]
    if not visible:
        others = ", ".join(repr(name) for name in sheets if name not in hidden) or "any other"
        raise ValueError(
            f"{path} has more of the columns in use on the hidden sheet {best[0]!r} than on {others}: "
            "correct the names, or choose a sheet with --sheet or --totals-sheet"
        )
    if len(visible) > 1 and scores[visible[0]] > 0:
        raise ValueError(
            f"{path} has such a table on the sheets {', '.join(map(repr, visible))}: "
            "choose one with --sheet or --totals-sheet"
        )
    return visible[0]


def _filled_rows(sheet: Any) -> Iterator[tuple[int, list[Any]]]:
    """The number and the values of each row that holds anything, from the first column in use."""
    if sheet.start is not None:
        for line, values in enumerate(sheet.iter_rows(), 1):
            if any(not isinstance(value, str) or value.strip() for value in values):
                yield line, values


def _head(sheet: Any) -> list[Row]:
    return [(line, list(map(cell_text, values))) for line, values in islice(_filled_rows(sheet), HEAD + 1)]


def _show_percentages(path: Path, sheet: Any, rows: dict[int, list[Any]], columns: list[int]) -> None:
    """Put the text 24% in place of a 0.24 that is shown so. Calamine gives values, but no formats."""
    openpyxl = extra("openpyxl", "reading Excel")
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            styled = openpyxl.load_workbook(file, read_only=True)[sheet.name]
            grid = styled.iter_rows(1, max(rows), sheet.start[1] + 1, sheet.end[1] + 1)
            formats = [[cell.number_format or "" for cell in cells] for cells in grid]
        except Exception as error:  # openpyxl has no error class of its own for a damaged part
            raise ValueError(f"{path} cannot be read as a workbook: {error}") from None
    for line, values in rows.items():
        for j in columns:
            if type(values[j]) in (int, float) and "%" in _LITERALS.sub("", formats[line - 1][j]):
                values[j] = f"{Decimal(repr(values[j])).scaleb(2):f}%"
