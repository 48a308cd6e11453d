"""Read a CSV, Excel, Parquet, Stata or SAS file, every cell as it stands."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from numeric.tables.cell_text import cell_text
from numeric.tables.cells import Cells, TypedCells
from numeric.tables.delimited import read_delimited
from numeric.tables.extras import extra
from numeric.tables.table import Table
from numeric.tables.workbooks import WORKBOOKS, read_workbook

PARQUET = (".parquet", ".pq")
STATISTICAL = {".dta": "read_dta", ".xpt": "read_xport", ".sas7bdat": "read_sas7bdat"}
UNICODE_STATA = re.compile(rb"<stata_dta><header><release>(?!117)")  # Stata 14 and later write UTF-8


@dataclass(frozen=True)
class FileOptions:
    """What a file cannot always say for itself. `decimal` is "." or ","."""

    encoding: str | None = None
    decimal: str | None = None
    sheet: str | None = None


def read_table(
    path: str | Path,
    wanted: Collection[str] = (),
    options: FileOptions | None = None,
    *,
    ragged: bool = False,
    percent_columns: Collection[str] = (),
) -> Table:
    """The table in a file, whose extension gives its format; any other is read as delimited text.

    `wanted` holds names that the header should have, which tell it from a title and choose the sheet.
    If `ragged`, a row may stop short. `percent_columns` is as in `read_workbook`.
    """
    path, options = Path(path), options or FileOptions()
    suffix = path.suffix.lower()
    if suffix in WORKBOOKS:
        table = read_workbook(path, wanted, options.sheet, percent_columns)
    elif suffix in PARQUET:
        table = _parquet(path)
    elif suffix in STATISTICAL:
        table = _statistical(path, options)
    else:
        table = read_delimited(path, wanted, options.encoding, ragged)
    if not table.columns or not len(table):
        raise ValueError(f"{path} has no rows")
    return replace(table, decimal=options.decimal)


def _parquet(path: Path) -> Table:
    import pandas

    parquet, pyarrow = extra("pyarrow.parquet", "reading Parquet"), extra("pyarrow", "reading Parquet")
    with path.open("rb") as file:
        try:
            stored = parquet.ParquetFile(file).read()
        except (pyarrow.ArrowException, OSError) as error:
            raise ValueError(f"{path} cannot be read as Parquet: {error}") from None
    columns = []
    for column in stored.columns:
        plain = column.cast(column.type.value_type) if pyarrow.types.is_dictionary(column.type) else column
        columns.append(TypedCells(pandas.Series(pandas.arrays.ArrowExtensionArray(plain)), column))
    return Table(str(path), stored.column_names, columns)


def _statistical(path: Path, options: FileOptions) -> Table:
    readstat = extra("pyreadstat", "reading Stata and SAS files")
    reader = STATISTICAL[path.suffix.lower()]
    with path.open("rb") as file:
        encoding = None if UNICODE_STATA.match(file.read(64)) else options.encoding
    keywords: dict[str, Any] = {"encoding": encoding}
    if reader == "read_dta":
        keywords["user_missing"] = True
    try:
        frame, about = getattr(readstat, reader)(str(path), **keywords)
    except (readstat.ReadstatError, readstat.PyreadstatError, UnicodeError) as error:
        raise ValueError(f"{path} cannot be read as a {path.suffix} file: {error}") from None
    columns = []
    for name, column in frame.items():
        if about.readstat_variable_types[name] != "string" and column.dtype.kind == "O":
            cells = Cells.of([_code_text(value) for value in column])
        else:
            cells = TypedCells(column)
        labels = about.variable_value_labels.get(name, {})
        cells.aliases = {_code_text(code): label for code, label in labels.items()}
        columns.append(cells)
    notes = [f"{path} is read as {encoding}."] if encoding else []
    return Table(str(path), list(frame.columns), columns, notes=notes)


def _code_text(value: Any) -> str:
    """Stata's missing values .a to .z arrive as bare letters among the numbers."""
    return f".{value}" if isinstance(value, str) else cell_text(value)
