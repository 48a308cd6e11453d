"""A variable of the data with its known figures, as columns to calibrate on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from numeric.inputs import Array
from numeric.survey import Block, Columns
from numeric.survey.parts import Indicators
from numeric.tables.cell_text import loose
from numeric.tables.levels import code_groups, code_levels, code_levels_within
from numeric.tables.table import Table
from numeric.tables.totals import Total

SIZE = "population size"
SUBTOTALS = ("total", "all", "sum", "overall", "subtotal")
MOST_ROUNDING = 0.02  # in the sum of a variable's shares


@dataclass(frozen=True, eq=False)
class Margin:
    """One variable: its columns (an indicator for each level, if categorical) and their known figures.

    If the figures are within groups, `groups` codes the rows' groups, in the order of `by_group(rows)`.
    """

    name: str
    X: Columns
    rows: tuple[Total, ...]
    groups: Indicators | None = None

    @property
    def totals(self) -> Array:
        return np.array([row.value for row in self.rows])

    @property
    def categorical(self) -> bool:
        return isinstance(self.X.parts[0], Indicators)

    @property
    def complete(self) -> bool:
        """Whether it is categorical and has every row in a level, so that its counts add up to the size."""
        return self.categorical and (self.groups is None or self.groups.codes.max() < self.groups.levels)

    @property
    def exact(self) -> bool:
        return all(row.exact for row in self.rows)

    def scaled(self, factors: float | Array) -> "Margin":
        """The margin with its figures multiplied, as totals."""
        rows = (
            replace(row, value=row.value * factor, se=row.se and row.se * factor, kind="total")
            for row, factor in zip(self.rows, np.broadcast_to(factors, len(self.rows)).tolist(), strict=True)
        )
        return replace(self, rows=tuple(rows))


@dataclass(frozen=True, eq=False)
class Margins:
    """All the variables, the population size if it is known, and notes on what was assumed or changed."""

    variables: tuple[Margin, ...]
    population: float | None
    notes: tuple[str, ...]

    def blocks(self) -> tuple[Columns | None, Array | None, list[Block]]:
        """The X, totals and soft of `Design.calibrate`."""
        X = Columns.join([margin.X for margin in self.variables])
        rows = [row for margin in self.variables for row in margin.rows]
        totals = np.array([row.value for row in rows])
        exact = np.array([row.exact for row in rows])
        se, a = (np.array([getattr(row, role) for row in rows], dtype=float) for role in ("se", "a"))
        soft = []
        for which, penalties in ((~exact & np.isnan(a), None), (~np.isnan(a), a)):
            if len(at := np.flatnonzero(which)):
                penalty = None if penalties is None else penalties[at]
                soft.append(Block(X.select(at), totals[at], a=penalty, se=np.nan_to_num(se[at])))
        return (X.select(np.flatnonzero(exact)), totals[exact], soft) if exact.any() else (None, None, soft)


def by_group(rows: Sequence[Total]) -> list[list[int]]:
    """The positions of each group's figures. Those that are within no group form one."""
    groups: dict[str | None, list[int]] = {}
    for j, row in enumerate(rows):
        groups.setdefault(row.within and row.within.level, []).append(j)
    return list(groups.values())


def code_margin(table: Table, rows: Sequence[Total], notes: list[str]) -> Margin:
    """The columns for one variable's figures, which may still be shares or means."""
    first = rows[0]
    for row in rows:
        if row.level is not None and row.value < 0:
            raise ValueError(f"{row.place}: {row.name} is {row.value:g}, and a count cannot be negative")
        if row.kind != first.kind:
            raise ValueError(f"{row.place}: {row.name} is a {row.kind}, but {first.name} is a {first.kind}")
    groups = code_groups(table, rows) if first.within else None
    if groups is not None and (outside := int(np.count_nonzero(groups.codes == groups.levels))):
        notes.append(
            f"{outside:,} row(s) are in none of the groups of {first.margin}, which leaves them free."
        )
    return _numeric(table, rows, groups) if first.level is None else _categorical(table, rows, groups, notes)


def _numeric(table: Table, rows: Sequence[Total], groups: Indicators | None) -> Margin:
    for group in by_group(rows):
        if len(group) > 1:
            raise ValueError(f"{rows[group[1]].place}: {rows[group[1]].name} is given twice with no level")
    values = table.numbers(rows[0].variable)
    part = values[:, None] if groups is None else (sparse.diags_array(values) @ groups.tocsr()).tocsr()
    return Margin(rows[0].margin, Columns([part], [row.name for row in rows]), tuple(rows), groups)


def _categorical(table: Table, rows: Sequence[Total], groups: Indicators | None, notes: list[str]) -> Margin:
    name = rows[0].margin
    factor = code_levels(table, rows) if groups is None else code_levels_within(table, rows, groups)
    sampled = np.bincount(factor.codes, minlength=factor.levels + 1)[:-1] > 0
    kept: list[int] = []
    for group in by_group(rows):
        whole = sum(rows[j].value for j in group)
        for row in (rows[j] for j in group if not sampled[j]):
            subtotal = loose(str(row.level)) in SUBTOTALS and math.isclose(2 * row.value, whole, rel_tol=0.01)
            if row.value and not subtotal:
                raise ValueError(
                    f"{row.place}: {row.name} is {row.value:g}, but no row of {table.source} has that level. "
                    "Merge it with another level"
                )
        kept += [j for j in group if sampled[j]]
    if kept != list(range(len(rows))):  # group by group, so that `groups` keeps its order
        recode = np.full(factor.levels + 1, len(kept), dtype=factor.codes.dtype)
        recode[kept] = np.arange(len(kept))
        factor, rows = Indicators(recode.take(factor.codes), len(kept)), [rows[j] for j in kept]
    sums = [sum(rows[j].value for j in group) for group in by_group(rows)]
    if rows[0].kind == "total" and all(abs(whole - 1) <= MOST_ROUNDING for whole in sums):
        notes.append(f"The totals of {name} add up to 1, and are read as shares.")
        rows = [replace(row, kind="share") for row in rows]
    return Margin(name, Columns([factor], [row.name for row in rows]), tuple(rows), groups)
