"""Match the labels of a categorical variable in the data to its levels in the totals."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from numeric.survey.parts import Indicators
from numeric.tables import cell_text
from numeric.tables.cells import Cells, Codes
from numeric.tables.table import Table
from numeric.tables.totals import Total


def code_levels(table: Table, totals: Sequence[Total]) -> Indicators:
    """Each row's position among the totals of one variable. A row that matches none is an error.

    A variable `a:b` that is not a column is the cross-classification of `a` and `b`, with levels `x:y`.
    """
    _refuse_repeats(totals)
    variable = totals[0].variable
    factor = _coded(table, variable, {str(total.level): total.place for total in totals}, strict=True)
    _refuse_unlisted(table, factor.codes == factor.levels, variable)
    return factor


def code_groups(table: Table, totals: Sequence[Total]) -> Indicators:
    """Each row's position among the groups that the totals are within. A row may be in none."""
    places = {total.within.level: total.place for total in totals if total.within}
    variable = next(total.within.variable for total in totals if total.within)
    factor = _coded(table, variable, places, strict=False)
    sizes = np.bincount(factor.codes, minlength=factor.levels)
    for (level, place), size in zip(places.items(), sizes, strict=False):
        if not size:
            raise ValueError(f"{place}: no row of {table.source} has {variable}={level}")
    return factor


def code_levels_within(table: Table, totals: Sequence[Total], groups: Indicators) -> Indicators:
    """Each row's position among totals within groups. A row in a group must match one."""
    _refuse_repeats(totals)
    variable, within = totals[0].variable, [total.within for total in totals if total.within]
    levels = _coded(table, variable, {str(total.level): total.place for total in totals}, strict=False)
    listed = [Cells.of([group.level for group in within]), Cells.of([str(total.level) for total in totals])]
    factor = _crossed([groups, levels], [axis.codes for axis in listed])
    unlisted = (factor.codes == factor.levels) & (groups.codes < groups.levels)
    _refuse_unlisted(table, unlisted, variable, within[0].variable)
    return factor


def _refuse_repeats(totals: Sequence[Total]) -> None:
    seen = set()
    for total in totals:
        key = total.level, total.within and total.within.level
        if key in seen:
            raise ValueError(f"{total.place}: {total.name} is given twice")
        seen.add(key)


def _refuse_unlisted(table: Table, unlisted: NDArray[np.bool_], *variables: str) -> None:
    if unlisted.any():
        row = int(unlisted.argmax())
        labels = (
            ":".join(cell_text.tidy(table.cells(name).text(row)) for name in table.crossed(variable))
            for variable in variables
        )
        found = " and ".join(f"{name} is {label!r}" for name, label in zip(variables, labels, strict=True))
        raise ValueError(f"{table.place(row)}: {found}, which has no total")


def _coded(table: Table, variable: str, places: Mapping[str, str], *, strict: bool) -> Indicators:
    """Each row's position among the levels that are the keys of `places`."""
    names = table.crossed(variable)
    if len(names) == 1:
        return _matched(table, variable, list(places), strict)
    cells = [[cell_text.tidy(part) for part in level.split(":")] for level in places]
    for place, cell in zip(places.values(), cells, strict=True):
        if len(cell) != len(names):
            raise ValueError(f"{place}: a level of {variable} needs {len(names)} parts, as in a:b")
    axes = [Cells.of(axis) for axis in zip(*cells, strict=True)]
    factors = [_matched(table, n, axis.texts.tolist(), strict) for n, axis in zip(names, axes, strict=True)]
    return _crossed(factors, [axis.codes for axis in axes])


def _crossed(factors: Sequence[Indicators], listed: Sequence[Codes]) -> Indicators:
    """Each row's position among the cells, which are `listed` by their code in each factor."""
    shape = [factor.levels + 1 for factor in factors]
    rows = np.ravel_multi_index([factor.codes for factor in factors], shape)
    cells = np.ravel_multi_index(listed, shape)
    order = np.argsort(cells)
    codes = order[np.searchsorted(cells[order], rows).clip(max=len(order) - 1)]
    codes[cells[codes] != rows] = len(cells)
    return Indicators(codes.astype(np.min_scalar_type(len(cells))), len(cells))


def _matched(table: Table, name: str, levels: Sequence[str], strict: bool) -> Indicators:
    """Match exactly, then in any letter case, then by value label, then by number: 01 for 1.

    If `strict`, a label that matches nothing is an error.
    """
    labels, codes = table.labels(name)
    aliases = table.cells(name).aliases
    exact, loosely = _lookup(levels, str), _lookup(levels, cell_text.loose)
    found = [exact(label) if exact(label) is not None else loosely(label) for label in labels]
    by_label = [loosely(aliases[label]) if label in aliases else None for label in labels]
    if None in found:
        found = [own if alias is None else alias for own, alias in zip(found, by_label, strict=True)]
    by_value, only_spelling = _lookup(levels, _value), _lookup(labels, _value)
    for code, label in enumerate(labels):
        if found[code] is None and only_spelling(label) is not None:
            found[code] = by_value(label)
        if found[code] is None and strict:
            rows = codes == code
            where = f"{table.place(int(rows.argmax()))}: {name} is"
            count = f"{rows.sum():,} row{'s' * int(rows.sum() > 1)}"
            if cell_text.is_missing(label):
                raise ValueError(f"{where} missing ({count}). Impute it, or make it a level with a total")
            shown = repr(label) + (f" ({aliases[label]})" if label in aliases else "")
            hint = cell_text.suggestion(aliases.get(label, label), levels).replace(
                "it has", "there are totals for"
            )
            raise ValueError(f"{where} {shown} ({count}), which has no total: {hint}")
    positions = [len(levels) if position is None else position for position in found]
    return Indicators(np.array(positions, dtype=np.min_scalar_type(len(levels))).take(codes), len(levels))


def _value(label: str) -> str:
    number = cell_text.number(label, ".")
    return label if math.isnan(number) or abs(number) > 2**53 else repr(number)


def _lookup(labels: Sequence[str], key: Callable[[str], str]) -> Callable[[str], int | None]:
    """A function that finds the one label with the same key, and none if there are several."""
    positions: dict[str, int | None] = {}
    for j, label in enumerate(labels):
        positions[key(label)] = None if key(label) in positions else j
    return lambda label: positions.get(key(label))
