"""Join data and totals into calibration variables that agree on the size of the population."""

import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from numeric.inputs import Array
from numeric.survey import Columns
from numeric.survey.basis import AGREEMENT
from numeric.tables.cell_text import loose, suggestion, tidy
from numeric.tables.margins import MOST_ROUNDING, SIZE, Margin, Margins, by_group, code_margin
from numeric.tables.overlaps import reconciled
from numeric.tables.shares import per_unit, within_groups
from numeric.tables.table import Table
from numeric.tables.totals import POPULATION, Group, Total

WRONG_UNIT = 500  # design weights that add up to this many times the population size


def code_totals(
    data: Any, totals: Mapping[str, Any], population: float | None = None, *, rescale: bool = False
) -> tuple[Columns, Array]:
    """The X and totals of `Design.calibrate`, from a DataFrame and {variable: total or {level: count}}.

    With `population` or a margin of counts, a variable's levels may hold shares that add up to 1. The key
    "sex | region" takes {group: total or {level: count or share}}. With `rescale`, margins that disagree
    are scaled to agree, and a warning reports each change and assumption.
    """
    rows = [row for variable, known in totals.items() for row in _listed(data, str(variable), known)]
    margins = code_margins(Table.from_frame(data), rows, population=population, rescale=rescale)
    if rescale:
        for note in margins.notes:
            warnings.warn(note, stacklevel=2)
    X = Columns.join([margin.X for margin in margins.variables])
    return Columns(X.parts, X.names, data.index), np.concatenate(
        [margin.totals for margin in margins.variables]
    )


def _listed(data: Any, variable: str, known: Any, within: Group | None = None) -> Iterator[Total]:
    if "|" in variable and variable not in data.columns:
        variable, _, by = map(str.strip, variable.partition("|"))
        if not hasattr(known, "items"):
            raise ValueError(f"{variable} | {by} needs the figures of each group, as {{group: ...}}")
        for group, figures in known.items():
            yield from _listed(data, variable, figures, Group(by, _level(group)))
    elif hasattr(known, "items"):
        for level, value in known.items():
            yield Total(variable, _level(level), float(value), within=within)
    else:
        yield Total(variable, None, float(known), within=within)


def _level(key: Any) -> str:
    return ":".join(tidy(str(part)) for part in key) if isinstance(key, tuple) else tidy(str(key))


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
    unless `rescale`, which also reconciles margins that overlap.
    """
    groups, size = _grouped(table, totals)
    if population is not None:
        size = Total(SIZE, None, population, place="--population")
    if size is not None and not 0 < size.value < math.inf:
        raise ValueError(f"{size.place}: the population size must be positive, not {size.value:g}")
    notes: list[str] = []
    margins = [code_margin(table, rows, notes) for rows in groups]
    counted = [margin for margin in margins if margin.categorical and margin.rows[0].kind == "total"]
    complete = sorted((margin for margin in counted if margin.complete), key=lambda margin: not margin.exact)
    if size is not None:
        known, origin = size.value, "the population size is"
    elif complete:
        known, origin = float(complete[0].totals.sum()), f"those of {complete[0].name} add up to"
    else:
        known, origin = weight_sum or math.nan, ""
    if size is None and weight_sum:
        for margin in counted:
            _refuse_other_unit(margin, weight_sum, len(table))
    relative = [margin for margin in margins if margin.rows[0].kind != "total"]
    if relative and not origin:
        if math.isnan(known):
            raise ValueError(f"{relative[0].name} is given as shares, which need the population size")
        notes.append(f"The population size is taken as the sum of the design weights, {known:,.10g}.")
    settled = size is None or size.exact
    margins = _as_totals(margins, known, origin if settled else "", rescale, notes)
    if rescale:
        margins = reconciled(margins, rescale, notes)
    implied = any(margin.complete and margin.exact for margin in margins)
    if (size is not None or relative) and not (implied and settled):
        row = replace(size or Total(SIZE, None, known), variable=SIZE)
        margins.insert(0, Margin(SIZE, Columns([np.ones((len(table), 1))], [SIZE]), (row,)))
    return Margins(tuple(margins), known if origin or relative else None, tuple(notes))


def _grouped(table: Table, totals: Sequence[Total]) -> tuple[list[list[Total]], Total | None]:
    """The totals of each variable, and the row that gives the population size, if there is one."""
    groups: dict[tuple[Any, ...], list[Total]] = {}
    size = None
    for total in totals:
        if not math.isfinite(total.value):
            raise ValueError(f"{total.place}: {total.name} is {total.value}")
        names_size = loose(total.variable) in POPULATION and loose(total.level or "all") in POPULATION
        if names_size and not total.within and table.find(total.variable) is None:
            if size is not None and size.value != total.value:
                raise ValueError(f"{total.place}: the population size is given twice")
            size = replace(total, level=None) if total.kind == "total" else size
        else:
            own = _columns(table, total.variable, total.place, may_cross=total.level is not None)
            by = total.within and _columns(table, total.within.variable, total.place, may_cross=True)
            groups.setdefault((own, by, total.level is None), []).append(total)
    column_sum = sum(total.value for total in totals if total.kind == "total")
    if size and len(groups) > 1 and math.isclose(2 * size.value, column_sum, rel_tol=1e-4):
        size = None  # a spreadsheet's sum of the whole column
    if not groups and size is None:
        raise ValueError("there are no totals")
    return list(groups.values()), size


def _columns(table: Table, variable: str, place: str, *, may_cross: bool) -> tuple[int | None, ...]:
    """The position of a variable's column, or of each that it crosses."""
    positions = (table.find(variable),)
    crossed = tuple(map(table.find, variable.split(":"))) if None in positions and may_cross else positions
    if None in crossed:
        hint = suggestion(variable, table.names)
        raise ValueError(f"{place}: {table.source} has no column {variable!r}: {hint}")
    return crossed


def _refuse_other_unit(margin: Margin, weight_sum: float, rows: int) -> None:
    """Refuse counts that must be percentages or thousands, unless the population size is given."""
    sums = np.array([sum(margin.rows[j].value for j in group) for group in by_group(margin.rows)])
    start = f"{margin.rows[0].place}: the totals of {margin.name} add up to"
    if np.all(np.abs(sums - 100) <= 100 * MOST_ROUNDING) and weight_sum > 2 * sums.sum():
        advice = f"{sums[0]:g}, but the weights to {weight_sum:g}. Name the column percent"
    elif margin.complete and sums.sum() < min(rows, weight_sum / WRONG_UNIT):
        advice = (
            f"{sums.sum():g}, less than the {rows:,} rows, and the weights to {weight_sum:g}. "
            "Check their unit and decimal mark"
        )
    else:
        return
    raise ValueError(f"{start} {advice}, or give the population size")


def _as_totals(
    margins: list[Margin], population: float, origin: str, rescale: bool, notes: list[str]
) -> list[Margin]:
    """The margins in totals. `origin` is the source of a population size that counts must agree with."""
    result = {}
    factors = {m: per_unit(m, margins, rescale, notes) for m in margins if m.rows[0].kind != "total"}
    for margin in margins:
        if margin not in factors:
            result[margin] = _agreeing(margin, population, origin, rescale, notes)
        elif margin.groups is None:
            result[margin] = margin.scaled(population * factors[margin])
        if margin in result and not margin.categorical and margin.groups is None:
            _refuse_impossible_count(margin, result[margin].rows[0].value, population)
    counts = [margin for margin in result.values() if margin.categorical and margin.exact]
    every = (result[m] if m in result else within_groups(m, factors[m], counts) for m in margins)
    return [margin for margin in every if margin.rows]


def _agreeing(margin: Margin, population: float, origin: str, rescale: bool, notes: list[str]) -> Margin:
    whole = float(margin.totals.sum())
    if not (margin.complete and margin.exact and origin) or math.isclose(
        whole, population, rel_tol=AGREEMENT
    ):
        return margin
    if not (rescale and whole):
        raise ValueError(
            f"{margin.rows[0].place}: the totals of {margin.name} add up to {whole:.12g}, but {origin} "
            f"{population:.12g}. Correct them, or scale them to agree with --rescale"
        )
    notes.append(
        f"The totals of {margin.name} add up to {whole:,.12g}, and are scaled to {population:,.12g}."
    )
    return margin.scaled(population / whole)


def _refuse_impossible_count(margin: Margin, count: float, population: float) -> None:
    """The total of a 0/1 variable is a count, so a figure in the wrong unit shows."""
    row, values = margin.rows[0], margin.X.parts[0]
    wrong = 0 < count < 1 and population > 100 if row.kind == "total" else count > population
    if wrong and np.all((values == 0) | (values == 1)):
        raise ValueError(
            f"{row.place}: {row.name} holds only 0 and 1, so its {row.kind} cannot be {row.value:g}. "
            "Write a percentage with its sign, as in 24%"
        )
