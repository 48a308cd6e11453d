"""Write a table with new columns beside it, to a file that appears whole or not at all."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import orjson

from numeric.collector import collector_paused
from numeric.inputs import Array
from numeric.output import whole_file
from numeric.tables.cell_text import FORMULA_STARTS, is_formula, loose
from numeric.tables.cells import Codes
from numeric.tables.extras import extra
from numeric.tables.reading import PARQUET
from numeric.tables.spreadsheets import check_size, write_workbook
from numeric.tables.table import Table

DELIMITED = (".csv", ".tsv", ".txt")
BATCH_CELLS = 100_000


def check_format(path: Path) -> None:
    """Refuse a name that `write_table` cannot write."""
    suffix = path.suffix.lower()
    if suffix in PARQUET:
        extra("pyarrow.parquet", "writing Parquet")
    elif suffix == ".xlsx":
        extra("xlsxwriter", "writing Excel")
    elif suffix not in DELIMITED:
        raise ValueError(f"cannot write {path}: its name must end in .csv, .tsv, .txt, .xlsx or .parquet")


def check_room(path: Path, table: Table, added: Collection[str]) -> None:
    """Refuse new columns whose names are taken, or that the format has no room for."""
    taken = set(map(loose, table.names))
    for name in added:
        if loose(name) in taken:
            raise ValueError(f"{table.source} already has a column {name!r}: choose another with --name")
    if path.suffix.lower() == ".xlsx":
        check_size(table, len(added))


def write_table(
    path: str | Path, table: Table, added: Mapping[str, Array], *, exact_text: bool = False
) -> int:
    """Every row and column of the table, then the added columns, as CSV, Excel or Parquet.

    In CSV, a text that a spreadsheet would take for a formula gets an apostrophe in front, unless
    `exact_text`. Returns the number of cells that did.
    """
    path = Path(path)
    check_format(path)
    check_room(path, table, added)
    table = replace(table, columns=[cells.labelled() for cells in table.columns])
    suffix = path.suffix.lower()
    with whole_file(path) as scratch:
        if suffix in DELIMITED:
            return _write_delimited(scratch, table, added, exact_text)
        (_write_parquet if suffix in PARQUET else write_workbook)(scratch, table, added)
    return 0


def _write_parquet(path: Path, table: Table, added: Mapping[str, Array]) -> None:
    import pyarrow.parquet

    columns = [*(cells.to_arrow() for cells in table.columns), *added.values()]
    pyarrow.parquet.write_table(pyarrow.table(columns, names=[*table.names, *added]), str(path))


@collector_paused()
def _write_delimited(path: Path, table: Table, added: Mapping[str, Array], exact_text: bool) -> int:
    """In the input's own separator and decimal mark, so that the new columns read like the old."""
    separator = "\t" if path.suffix.lower() == ".tsv" else table.separator or ","
    mark = "." if table.separator in (None, ",") else table.mark
    names = [*table.names, *added]
    speller = _Speller(separator, exact_text)
    step = max(BATCH_CELLS // len(names), 100)
    with path.open("w", encoding="utf-8-sig" if table.bom else "utf-8", newline="") as file:
        file.write(separator.join(speller.fields(names, np.arange(len(names)))) + "\r\n")
        for start in range(0, len(table), step):
            rows = slice(start, start + step)
            columns = [speller.fields(*cells.run(rows)) for cells in table.columns]
            columns += [_figures(values[rows], mark) for values in added.values()]
            file.write("\r\n".join(map(separator.join, zip(*columns, strict=True))) + "\r\n")
    return speller.escaped


def _figures(values: Array, mark: str) -> list[str]:
    """The shortest text that reads back as each value, ten times faster than `repr`. NaN is empty."""
    listed = orjson.dumps(np.ascontiguousarray(values), option=orjson.OPT_SERIALIZE_NUMPY).decode()
    return listed[1:-1].replace("null", "").replace(",", " ").replace(".", mark).split(" ")


class _Speller:
    """Turns texts into fields as RFC 4180 asks, once for each distinct text, and counts those it escapes."""

    def __init__(self, separator: str, exact_text: bool) -> None:
        self.quoted = separator + '"\r\n'
        self.exact_text = exact_text
        self.escaped = 0

    def fields(self, texts: list[str], codes: Codes) -> list[str]:
        together = "".join(texts)
        if not self.exact_text and any(start in together for start in FORMULA_STARTS):
            formulas = list(map(is_formula, texts))
            self.escaped += int(np.array(formulas)[codes].sum())
            texts = ["'" + text if formula else text for text, formula in zip(texts, formulas, strict=True)]
        if self._needs_quotes(together):
            texts = ['"' + t.replace('"', '""') + '"' if self._needs_quotes(t) else t for t in texts]
        fields: list[str] = np.array(texts, dtype=object).take(codes).tolist()
        return fields

    def _needs_quotes(self, text: str) -> bool:
        return any(character in text for character in self.quoted)
