"""Write a table with new columns beside it, to a file that appears whole or not at all."""

import csv
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from numeric.inputs import Array
from numeric.tables.reading import PARQUET, extra
from numeric.tables.rows import BATCH_CELLS
from numeric.tables.table import Table

DELIMITED = (".csv", ".tsv", ".txt")


def check_destination(path: Path, inputs: Iterable[Path | None] = ()) -> None:
    """Refuse, before any work is done, a path that is an input or that cannot be written."""
    if path.exists() and any(other and other.exists() and path.samefile(other) for other in inputs):
        raise ValueError(f"{path} is an input file, and is not overwritten: choose another name")
    if path.exists() and not path.is_file():
        raise ValueError(f"cannot write {path}: it is not an ordinary file")
    folder = path.resolve().parent
    if not folder.is_dir():
        raise ValueError(f"cannot write {path}: there is no folder {path.parent}")
    if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise ValueError(f"cannot write {path}: permission denied")


def check_format(path: Path) -> None:
    """Refuse a name that `write_table` cannot write."""
    if path.suffix.lower() in PARQUET:
        extra("pyarrow.parquet", "writing Parquet")
    elif path.suffix.lower() not in DELIMITED:
        raise ValueError(f"cannot write {path}: its name must end in .csv, .tsv, .txt or .parquet")


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A scratch path of the same name, which replaces `path` only if the block ends without an error."""
    check_destination(path)
    target = path.resolve()
    with TemporaryDirectory(prefix=".loewner-", dir=target.parent) as folder:
        scratch = Path(folder, path.name)
        yield scratch
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)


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
