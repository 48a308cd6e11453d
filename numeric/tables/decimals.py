"""Read a column of text as numbers under each decimal mark, and see which marks its spelling allows."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from numeric.inputs import Array
from numeric.tables import cell_text
from numeric.tables.cells import Cells

MARKS = {".": "point", ",": "comma"}
LOOKED_AT = 1000  # distinct texts of a column


def read_with(cells: Cells, mark: str) -> tuple[Array, NDArray[np.bool_]]:
    """The value of each distinct text, and whether it is neither a number nor a missing value."""
    values = cell_text.numbers(cells.texts, mark)
    stored = cells.stored_numbers()
    if stored is not None:
        values = np.where(np.isnan(stored), values, stored)
    wrong = np.isnan(values)
    wrong[wrong] = [not cell_text.is_missing(cell) for cell in cells.texts[wrong]]
    return values, wrong


def marks_shown(columns: Iterable[Cells]) -> set[str]:
    """The marks of those numbers that can be read in one way only, as 0.125 can and 1.250 cannot."""
    shown = set()
    for cells in columns:
        if cells.holds_numbers():
            continue
        marked = (np.strings.find(cells.texts, ".") >= 0) | (np.strings.find(cells.texts, ",") >= 0)
        stored = cells.stored_numbers()
        if stored is not None:
            marked &= np.isnan(stored)
        for cell in cells.texts[np.flatnonzero(marked)[:LOOKED_AT]].tolist():
            fitting = [mark for mark in MARKS if math.isfinite(cell_text.number(cell, mark))]
            if len(fitting) == 1:
                shown.update(fitting)
    return shown
