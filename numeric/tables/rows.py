"""From the rows of a text file or a worksheet to columns under their header."""

import gc
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import TypeAlias

import numpy as np

from numeric.tables.cells import Cells, Codes
from numeric.tables.text import loose

Row: TypeAlias = tuple[int, Sequence[str]]  # its line in the file, and its cells

HEAD = 50  # the header is among this many rows
BATCH_CELLS = 200_000


def named(row: Row, wanted: Collection[str]) -> int:
    """How many of the wanted names a row holds."""
    return len(set(map(loose, row[1])) & set(map(loose, wanted)))


def filled(rows: Iterable[Row]) -> Iterator[Row]:
    """The rows that hold anything."""
    return (row for row in rows if any(map(str.strip, row[1])))


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Rows make no cycles, and searching them for some would take as long as reading them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_collector_paused()
def to_columns(
    rows: Iterable[Row], wanted: Collection[str], place: str, *, ragged: bool
) -> tuple[list[str], list[Cells], Codes]:
    """The names, the columns and each row's line. Titles above the header and empty rows are passed over.

    The header is the first row that holds the most of the wanted names, and has names for most columns.
    If `ragged`, a row may stop short.
    """
    rows = filled(rows)
    head = list(islice(rows, HEAD))
    if not head:
        raise ValueError(f"{place.rpartition(',')[0]} is empty")
    counts = [sum(map(bool, map(str.strip, cells))) for _, cells in head]
    at = max(range(len(head)), key=lambda i: (named(head[i], wanted), 2 * counts[i] > max(counts), -i))
    header_line, header = head[at]
    if at + 1 == len(head):
        raise ValueError(f"{place} {header_line}: there are no rows below the header")
    width = len(header)
    least = 0 if ragged else max(j + 1 for j, name in enumerate(header) if name.strip())
    rows = chain(head[at + 1 :], rows)
    pieces: list[list[Cells]] = [[] for _ in header]
    lines = []
    while batch := list(islice(rows, max(BATCH_CELLS // width, 1000))):
        numbers, records = map(list, zip(*batch, strict=True))
        for i in (i for i, record in enumerate(records) if len(record) != width):
            if len(records[i]) < least or any(map(str.strip, records[i][width:])):
                raise ValueError(
                    f"{place} {numbers[i]}: the row has {len(records[i])} field(s), "
                    f"but the header (line {header_line}) has {width}"
                )
            records[i] = [*records[i], *[""] * width][:width]
        lines.append(np.array(numbers, dtype=np.uint32))
        for column, texts in zip(pieces, zip(*records, strict=True), strict=True):
            column.append(Cells.of(texts))
    names, columns = [], []
    for name in header:
        cells = Cells.joined(pieces.pop(0))
        if name.strip() or (np.strings.strip(cells.texts) != "").any():
            names.append(name)
            columns.append(cells)
    return names, columns, np.concatenate(lines)
