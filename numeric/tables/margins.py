"""Join data and totals into calibration variables, with shares turned into counts and margins reconciled."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from numeric.inputs import Array
from numeric.survey import Block, Columns
from numeric.survey.basis import AGREEMENT
from numeric.tables.levels import code_levels
from numeric.tables.table import Table
from numeric.tables.text import loose, suggestion, tidy
from numeric.tables.totals import POPULATION, Total

SIZE = "population size"
SUBTOTALS = ("total", "all", "sum", "overall", "subtotal")
ROUNDING = 0.005  # of each share, up to MOST_ROUNDING in their sum
MOST_ROUNDING = 0.02


@dataclass(frozen=True, eq=False)
class Margin:
    """One variable: its columns (an indicator for each level, if categorical) and their known figures."""

    name: str
    X: Columns
    rows: tuple[Total, ...]

    @property
    def totals(self) -> Array:
        return np.array([row.value for row in self.rows])

    @property
    def categorical(self) -> bool:
        return self.rows[0].level is not None

    @property
    def exact(self) -> bool:
        return all(map(_is_exact, self.rows))


@dataclass(frozen=True, eq=False)
class Margins:
    """All the variables, the population size if it is known, and notes on what was assumed."""

    variables: tuple[Margin, ...]
    population: float | None
    notes: tuple[str, ...]

    def blocks(self) -> tuple[Columns | None, Array | None, list[Block]]:
        """The X, totals and soft of `Design.calibrate`."""
        X = Columns.join([margin.X for margin in self.variables])
        rows = [row for margin in self.variables for row in margin.rows]
        totals = np.array([row.value for row in rows])
        exact = np.array([_is_exact(row) for row in rows])
        se, a = (np.array([getattr(row, role) for row in rows], dtype=float) for role in ("se", "a"))
        soft = []
        for which, penalties in ((~exact & np.isnan(a), None), (~np.isnan(a), a)):
            if len(at := np.flatnonzero(which)):
                penalty = None if penalties is None else penalties[at]
                soft.append(Block(X.select(at), totals[at], a=penalty, se=np.nan_to_num(se[at])))
        return (X.select(np.flatnonzero(exact)), totals[exact], soft) if exact.any() else (None, None, soft)


def _is_exact(row: Total) -> bool:
    return row.a is None and not row.se


def code_totals(
    data: Any, totals: Mapping[str, Any], population: float | None = None
) -> tuple[Columns, Array]:
    """The X and totals of `Design.calibrate`, from a DataFrame and {variable: total or {level: count}}.

    With `population`, a variable's levels may hold shares that add up to 1.
    """
    rows = []
    for variable, known in totals.items():
        pairs = known.items() if hasattr(known, "items") else [(None, known)]
        for level, value in pairs:
            rows.append(Total(str(variable), None if level is None else tidy(str(level)), float(value)))
    margins = code_margins(Table.from_frame(data), rows, population=population).variables
    return Columns.join([margin.X for margin in margins]), np.concatenate([m.totals for m in margins])


def code_margins(
    table: Table,
    totals: Sequence[Total],
    *,
    population: float | None = None,
    weight_sum: float | None = None,
    rescale: bool = False,
) -> Margins:
    """Match each total to its column and level, and turn shares and means into totals.

    The population size is `population`, or else a row of the totals, the sum of a margin of counts, or
    `weight_sum`, the sum of the design weights. Margins of counts that disagree with it are an error,
    unless `rescale`.
    """
    groups, size = _grouped(table, totals)
    if population is not None:
        size = Total(SIZE, None, population, place="--population")
    if size is not None and not 0 < size.value < math.inf:
        raise ValueError(f"{size.place}: the population size must be positive, not {size.value:g}")
    notes: list[str] = []
    margins = [_margin(table, rows, notes) for rows in groups]
    counted = [m for m in margins if m.categorical and m.rows[0].kind == "total"]
    counted.sort(key=lambda margin: not margin.exact)
    if size is not None:
        known, origin = size.value, "the population size is"
    elif counted:
        known, origin = float(counted[0].totals.sum()), f"those of {counted[0].name} add up to"
        if abs(known - 100) <= 100 * MOST_ROUNDING and (weight_sum or 0) > 200:
            raise ValueError(
                f"{counted[0].rows[0].place}: the totals of {counted[0].name} add up to {known:g}, but the "
                f"weights to {weight_sum:g}. Name the column percent, or give the population size"
            )
    else:
        known, origin = weight_sum or math.nan, ""
    relative = [margin for margin in margins if margin.rows[0].kind != "total"]
    if relative and not origin:
        if math.isnan(known):
            raise ValueError(f"{relative[0].name} is given as shares, which need the population size")
        notes.append(f"The population size is taken as the sum of the design weights, {known:,.10g}.")
    settled = size is None or _is_exact(size)
    margins = [_counts(margin, known, origin if settled else "", rescale, notes) for margin in margins]
    implied = any(margin.categorical and margin.exact for margin in margins)
    if (size is not None or relative) and not (implied and settled):
        row = replace(size or Total(SIZE, None, known), variable=SIZE)
        margins.insert(0, Margin(SIZE, Columns([np.ones((len(table), 1))], [SIZE]), (row,)))
    return Margins(tuple(margins), known if origin or relative else None, tuple(notes))


def _grouped(table: Table, totals: Sequence[Total]) -> tuple[list[list[Total]], Total | None]:
    """The totals of each variable, and the row that gives the population size, if there is one."""
    groups: dict[tuple[Any, bool], list[Total]] = {}
    size = None
    for total in totals:
        if not math.isfinite(total.value):
            raise ValueError(f"{total.place}: {total.name} is {total.value}")
        column = table.find(total.variable)
        crossed = tuple(table.find(part) for part in total.variable.split(":"))
        if (
            column is None
            and loose(total.variable) in POPULATION
            and loose(total.level or "all") in POPULATION
        ):
            if size is not None and size.value != total.value:
                raise ValueError(f"{total.place}: the population size is given twice")
            size = replace(total, level=None) if total.kind == "total" else size
        elif column is None and (None in crossed or total.level is None):
            hint = suggestion(total.variable, table.names)
            raise ValueError(f"{total.place}: {table.source} has no column {total.variable!r}: {hint}")
        else:
            groups.setdefault((crossed if column is None else column, total.level is None), []).append(total)
    if size and len(groups) > 1 and math.isclose(2 * size.value, sum(t.value for t in totals), rel_tol=1e-4):
        size = None  # a spreadsheet's sum of the whole column
    if not groups and size is None:
        raise ValueError("there are no totals")
    return list(groups.values()), size


def _margin(table: Table, rows: list[Total], notes: list[str]) -> Margin:
    name = rows[0].variable
    if rows[0].level is None:
        if len(rows) > 1:
            raise ValueError(f"{rows[1].place}: {name} is given twice with no level")
        return Margin(name, Columns([table.numbers(name)[:, None]], [name]), tuple(rows))
    for row in rows:
        if row.value < 0:
            raise ValueError(f"{row.place}: {row.name} is {row.value:g}, and a count cannot be negative")
        if row.kind != rows[0].kind:
            raise ValueError(
                f"{row.place}: {row.name} is a {row.kind}, but {rows[0].name} is a {rows[0].kind}"
            )
    factor = code_levels(table, name, rows)
    sampled = np.bincount(factor.codes, minlength=factor.levels) > 0
    whole = sum(row.value for row in rows)
    for row in (row for row, present in zip(rows, sampled, strict=True) if not present):
        subtotal = loose(str(row.level)) in SUBTOTALS and math.isclose(2 * row.value, whole, rel_tol=0.01)
        if row.value and not subtotal:
            raise ValueError(
                f"{row.place}: {row.name} is {row.value:g}, but no row of {table.source} has that level. "
                "Merge it with another level"
            )
    X = Columns([factor], [row.name for row in rows]).select(np.flatnonzero(sampled))
    rows = [row for row, present in zip(rows, sampled, strict=True) if present]
    whole = sum(row.value for row in rows)
    if rows[0].kind == "total" and abs(whole - 1) <= MOST_ROUNDING:
        notes.append(f"The totals of {name} add up to 1, and are read as shares.")
        rows = [replace(row, kind="share") for row in rows]
    return Margin(name, X, tuple(rows))


def _counts(margin: Margin, population: float, origin: str, rescale: bool, notes: list[str]) -> Margin:
    """The margin in totals. `origin` is the source of a population size that counts must agree with."""
    first, whole = margin.rows[0], float(margin.totals.sum())
    if first.kind == "total":
        if not (margin.categorical and margin.exact and origin) or math.isclose(
            whole, population, rel_tol=AGREEMENT
        ):
            return margin
        if not (rescale and whole):
            raise ValueError(
                f"{first.place}: the totals of {margin.name} add up to {whole:.12g}, but {origin} "
                f"{population:.12g}. Correct them, or scale them to agree with --rescale"
            )
        notes.append(
            f"The totals of {margin.name} add up to {whole:,.12g}, and are scaled to {population:,.12g}."
        )
        factor = population / whole
    elif margin.categorical:
        unit = 100 if whole > 10 else 1  # a spreadsheet stores 25% as 0.25, whatever the heading
        slack = min(ROUNDING * len(margin.rows), MOST_ROUNDING) + 1e-9
        if abs(whole / unit - 1) > slack and not (rescale and whole):
            raise ValueError(
                f"{first.place}: the shares of {margin.name} add up to {whole:g}, not {unit}. "
                "Correct them, or scale them with --rescale"
            )
        if abs(whole / unit - 1) > 1e-6:
            notes.append(f"The shares of {margin.name} add up to {whole:g}, and are scaled to {unit}.")
        factor = population / whole
    else:
        factor = population / (100 if first.kind == "percent" else 1)
    rows = (
        replace(row, value=row.value * factor, se=row.se and row.se * factor, kind="total")
        for row in margin.rows
    )
    return replace(margin, rows=tuple(rows))
