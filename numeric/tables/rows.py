"""From the rows of a text file or a worksheet to columns under their header."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TypeAlias

import numpy as np

from numeric.tables.cell_text import loose
from numeric.tables.cells import Cells

Row: TypeAlias = tuple[int, Sequence[str]]  # its line in the file, and its cells

HEAD = 50  # the header is among this many rows


def filled(rows: Iterable[Row]) -> Iterator[Row]:
    """The rows that hold anything."""
    return (row for row in rows if any(map(str.strip, row[1])))


def names_held(rows: Iterable[Row], wanted: Collection[str]) -> list[int]:
    """How many of the wanted names each row holds."""
    keys = set(map(loose, set(wanted)))
    return [len(keys.intersection(map(loose, cells))) for _, cells in rows]


def find_header(rows: Sequence[Row], wanted: Collection[str], source: str) -> int:
    """The position of the first row that holds the most of the wanted names, and has names for most columns.

    The rows above it are titles.
    """
    if not rows:
        raise ValueError(f"{source} is empty")
    head = rows[:HEAD]
    held = names_held(head, wanted)
    counts = [sum(map(bool, map(str.strip, cells))) for _, cells in head]
    at = max(range(len(head)), key=lambda i: (held[i], 2 * counts[i] > max(counts), -i))
    if at + 1 == len(rows):
        raise ValueError(f"{source} has no rows below its header")
    return at


def without_empty_columns(header: Sequence[str], columns: Iterable[Cells]) -> tuple[list[str], list[Cells]]:
    """The names and the columns, but for those that have neither a name nor a value."""
    kept = [
        (name, cells)
        for name, cells in zip(header, columns, strict=True)
        if name.strip() or (np.strings.strip(cells.texts) != "").any()
    ]
    return [name for name, _ in kept], [cells for _, cells in kept]
