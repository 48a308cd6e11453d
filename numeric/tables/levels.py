"""Match the labels of a categorical variable in the data to its levels in the totals."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from numeric.survey.columns import Factor
from numeric.tables import text
from numeric.tables.cells import Codes
from numeric.tables.table import Table
from numeric.tables.totals import Total


def code_levels(table: Table, variable: str, totals: Sequence[Total]) -> Factor:
    """Each row's position among the totals. A row that matches none is an error.

    A variable `a:b` that is not a column is the cross-classification of `a` and `b`, with levels `x:y`.
    """
    levels = [str(total.level) for total in totals]
    first: dict[str, int] = {}
    for j, level in enumerate(levels):
        if first.setdefault(level, j) != j:
            raise ValueError(f"{totals[j].place}: {totals[j].name} is given twice")
    names = [variable] if table.find(variable) is not None else [name.strip() for name in variable.split(":")]
    if len(names) == 1:
        return Factor(_positions(table, variable, levels), len(levels))
    cells = [[text.tidy(part) for part in level.split(":")] for level in levels]
    for total, cell in zip(totals, cells, strict=True):
        if len(cell) != len(names):
            raise ValueError(f"{total.place}: a level of {variable} needs {len(names)} parts, as in a:b")
    axes = [list(dict.fromkeys(axis)) for axis in zip(*cells, strict=True)]
    shape = [len(axis) for axis in axes]
    rows = np.ravel_multi_index([_positions(table, *pair) for pair in zip(names, axes, strict=True)], shape)
    listed = np.ravel_multi_index(
        list(zip(*(map(list.index, axes, cell) for cell in cells), strict=True)), shape
    )
    order = np.argsort(listed)
    codes = order[np.searchsorted(listed[order], rows).clip(max=len(order) - 1)]
    unlisted = listed[codes] != rows
    if unlisted.any():
        row = int(unlisted.argmax())
        label = ":".join(text.tidy(table.cells(name).text(row)) for name in names)
        raise ValueError(f"{table.place(row)}: {variable} is {label!r}, which has no total")
    return Factor(codes.astype(np.min_scalar_type(len(levels))), len(levels))


def _positions(table: Table, name: str, levels: Sequence[str]) -> Codes:
    """Match exactly, then in any letter case, then by value label, then by number: 01 for 1."""
    labels, codes = table.labels(name)
    aliases = table.cells(name).aliases
    exact, loosely = _lookup(levels, str), _lookup(levels, text.loose)
    found = [exact(label) if exact(label) is not None else loosely(label) for label in labels]
    by_label = [loosely(aliases[label]) if label in aliases else None for label in labels]
    if None in found:
        found = [own if alias is None else alias for own, alias in zip(found, by_label, strict=True)]
    by_value, only_spelling = _lookup(levels, _value), _lookup(labels, _value)
    for code, label in enumerate(labels):
        if found[code] is None and only_spelling(label) is not None:
            found[code] = by_value(label)
        if found[code] is None:
            rows = codes == code
            where = f"{table.place(int(rows.argmax()))}: {name} is"
            count = f"{rows.sum():,} row{'s' * int(rows.sum() > 1)}"
            if text.is_missing(label):
                raise ValueError(f"{where} missing ({count}). Impute it, or make it a level with a total")
            shown = repr(label) + (f" ({aliases[label]})" if label in aliases else "")
            hint = text.suggestion(aliases.get(label, label), levels).replace(
                "it has", "there are totals for"
            )
            raise ValueError(f"{where} {shown} ({count}), which has no total: {hint}")
    return np.array(found, dtype=np.min_scalar_type(len(levels)))[codes]


def _value(label: str) -> str:
    number = text.number(label, ".")
    return label if math.isnan(number) or abs(number) > 2**53 else repr(number)


def _lookup(labels: Sequence[str], key: Callable[[str], str]) -> Callable[[str], int | None]:
    """A function that finds the one label with the same key, and none if there are several."""
    positions: dict[str, int | None] = {}
    for j, label in enumerate(labels):
        positions[key(label)] = None if key(label) in positions else j
    return lambda label: positions.get(key(label))
