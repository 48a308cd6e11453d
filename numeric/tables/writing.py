"""Write a table with new columns beside it, to a file that appears whole or not at all."""

import csv
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from numeric.inputs import Array
from numeric.output import whole_file
from numeric.tables.reading import PARQUET, extra
from numeric.tables.rows import BATCH_CELLS
from numeric.tables.table import Table

DELIMITED = (".csv", ".tsv", ".txt")


def check_format(path: Path) -> None:
    """Refuse a name that `write_table` cannot write."""
    if path.suffix.lower() in PARQUET:
        extra("pyarrow.parquet", "writing Parquet")
    elif path.suffix.lower() not in DELIMITED:
        raise ValueError(f"cannot write {path}: its name must end in .csv, .tsv, .txt or .parquet")


def write_table(path: str | Path, table: Table, added: Mapping[str, Array]) -> None:
    """Every row and column of the table, then the added columns, as CSV or Parquet."""
    path = Path(path)
    check_format(path)
    for name in added:
        if table.find(name) is not None:
            raise ValueError(f"{table.source} already has a column {name!r}")
    table = replace(table, columns=[cells.labelled() for cells in table.columns])
    with whole_file(path) as scratch:
        (_parquet if path.suffix.lower() in PARQUET else _delimited)(scratch, table, added)


def _parquet(path: Path, table: Table, added: Mapping[str, Array]) -> None:
    import pyarrow.parquet

    columns = [*(cells.to_arrow() for cells in table.columns), *added.values()]
    pyarrow.parquet.write_table(pyarrow.table(columns, names=[*table.names, *added]), str(path))


def _delimited(path: Path, table: Table, added: Mapping[str, Array]) -> None:
    """In the input's own separator and decimal mark, so that the new columns read like the old."""
    separator = "\t" if path.suffix.lower() == ".tsv" else table.separator or ","
    mark = "." if table.separator in (None, ",") else table.mark or table.decimal or "."
    step = max(BATCH_CELLS // len(table.columns), 1000)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow([*table.names, *added])
        for start in range(0, len(table), step):
            rows = slice(start, start + step)
            old = [cells.listed(rows) for cells in table.columns]
            new = [[repr(x).replace(".", mark) for x in values[rows].tolist()] for values in added.values()]
            writer.writerows(zip(*old, *new, strict=True))
