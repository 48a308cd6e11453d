"""Read a CSV, Excel, Parquet, Stata or SAS file, every cell as it stands."""

import csv
import io
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from importlib import import_module
from itertools import chain, islice
from pathlib import Path
from typing import Any

from numeric.tables.cells import Cells, TypedCells
from numeric.tables.decoding import decode
from numeric.tables.rows import HEAD, Row, filled, named, to_columns
from numeric.tables.table import Table
from numeric.tables.text import cell_text, loose, suggestion

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
STATISTICAL = {".dta": "read_dta", ".xpt": "read_xport", ".sas7bdat": "read_sas7bdat"}
SNIFFED = 20_000  # characters


@dataclass(frozen=True)
class FileOptions:
    """What a file cannot always say for itself. `decimal` is "." or ","."""

    encoding: str | None = None
    decimal: str | None = None
    sheet: str | None = None


def extra(module: str, purpose: str) -> Any:
    """A module of the `files` extra, or a one-line error."""
    try:
        return import_module(module)
    except ImportError:
        raise ValueError(f"{purpose} needs the files extra: pip install 'loewner[files]'") from None


def read_table(
    path: str | Path,
    wanted: Collection[str] = (),
    options: FileOptions | None = None,
    *,
    ragged: bool = False,
) -> Table:
    """The table in a file, whose extension gives its format; any other is read as delimited text.

    `wanted` holds names that the header should have, which tell it from a title and choose the sheet.
    """
    path, options = Path(path), options or FileOptions()
    suffix = path.suffix.lower()
    if suffix in WORKBOOKS:
        table = _workbook(path, wanted, options)
    elif suffix in PARQUET:
        table = _parquet(path)
    elif suffix in STATISTICAL:
        table = _statistical(path, options)
    else:
        table = _delimited(path, wanted, options, ragged)
    if not table.columns or not len(table):
        raise ValueError(f"{path} has no rows")
    return replace(table, decimal=options.decimal)


def _delimited(path: Path, wanted: Collection[str], options: FileOptions, ragged: bool) -> Table:
    from clevercsv import Sniffer

    file = io.StringIO(decode(path, options.encoding).text, newline="")
    head = file.readlines(SNIFFED)
    sample = "".join(head).replace("\0", "")[: 5 * SNIFFED]
    dialect = Sniffer().sniff(sample, delimiters=[",", ";", "\t", "|"])
    separator = (dialect and dialect.delimiter) or ","
    padded = f'{separator} "' in sample and f'{separator}"' not in sample
    rows = _records(path, chain(head, file), separator, padded)
    return Table(str(path), *to_columns(rows, wanted, f"{path}, line", ragged=ragged), separator)


def _records(path: Path, lines: Iterator[str], separator: str, padded: bool) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=padded, strict=True)
    done = 0
    try:
        for cells in reader:
            yield done + 1, cells
            done = reader.line_num
    except csv.Error as error:
        raise ValueError(
            f"{path}, line {done + 1}: a quotation mark is unmatched or misplaced ({error})"
        ) from None


def _workbook(path: Path, wanted: Collection[str], options: FileOptions) -> Table:
    calamine = extra("python_calamine", "reading Excel")
    try:
        with path.open("rb") as file:
            book = calamine.CalamineWorkbook.from_filelike(file)
        titles = [name for name in book.sheet_names if options.sheet and loose(name) == loose(options.sheet)]
        if options.sheet and not titles and len(book.sheet_names) > 1:
            raise ValueError(
                f"{path} has no sheet {options.sheet!r}: {suggestion(options.sheet, book.sheet_names)}"
            )
        titles = titles or book.sheet_names
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in titles}
    except calamine.CalamineError as error:
        raise ValueError(f"{path} cannot be read as a workbook: {error}") from None
    scores = {
        name: max((named(row, wanted) for row in islice(filled(_sheet_rows(sheet)), HEAD)), default=-1)
        for name, sheet in sheets.items()
    }
    best = [name for name, score in scores.items() if score == max(scores.values())]
    if len(best) > 1 and scores[best[0]] > 0:
        raise ValueError(
            f"{path} has such a table on the sheets {', '.join(map(repr, best))}: choose one by name"
        )
    return Table(str(path), *to_columns(_sheet_rows(sheets[best[0]]), wanted, f"{path}, row", ragged=True))


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    if sheet.start is not None:
        for line, values in enumerate(sheet.iter_rows(), 1):
            yield line, list(map(cell_text, values))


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
    keywords = {"encoding": options.encoding} if reader != "read_dta" else {"user_missing": True}
    path.open("rb").close()  # for the system's own words, if the file cannot be opened
    try:
        frame, about = getattr(readstat, reader)(str(path), **keywords)
    except (readstat.ReadstatError, readstat.PyreadstatError, UnicodeError) as error:
        raise ValueError(f"{path} cannot be read as a {path.suffix} file: {error}") from None
    columns = []
    for name, column in frame.items():
        if about.readstat_variable_types[name] != "string" and column.dtype.kind == "O":
            # Stata's missing values .a to .z arrive as bare letters among the numbers.
            column = column.map(lambda value: f".{value}" if isinstance(value, str) else value)
            cells = Cells.of([cell_text(value) for value in column])
        else:
            cells = TypedCells(column)
        labels = about.variable_value_labels.get(name, {})
        cells.aliases = {cell_text(code): label for code, label in labels.items()}
        columns.append(cells)
    return Table(str(path), list(frame.columns), columns)
