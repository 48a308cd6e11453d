"""Turn shares and means into totals, of the population or of its groups."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from numeric.inputs import Array
from numeric.survey import Columns
from numeric.survey.parts import Indicators
from numeric.tables.margins import MOST_ROUNDING, Margin, by_group
from numeric.tables.totals import Total

ROUNDING = 0.005  # of each share, up to MOST_ROUNDING in their sum
HEADED = {"share": 1, "percent": 100, "mean": 1}  # the figure that stands for the whole, under each heading


def per_unit(margin: Margin, others: Sequence[Margin], rescale: bool, notes: list[str]) -> Array:
    """What turns each share or mean into a total for one unit of the population, or of its group."""
    if not margin.categorical:
        return np.array([1 / _unit_of_figure(row, others, notes) for row in margin.rows])
    factors = np.empty(len(margin.rows))
    scaled = []
    for group in by_group(margin.rows):
        rows = [margin.rows[j] for j in group]
        first, whole, unit = rows[0], sum(row.value for row in rows), _unit_of_levels(rows)
        adding = f"shares of {replace(first, level=None).name} add up to {whole:g}"
        if abs(whole / unit - 1) > min(ROUNDING * len(rows), MOST_ROUNDING) + 1e-9:
            if ":" in first.variable and whole / unit > 1.5:
                raise ValueError(
                    f"{first.place}: the {adding}, not {unit}. For shares within groups, "
                    "name each group in a column headed within, as in region=North"
                )
            if not (rescale and whole):
                raise ValueError(
                    f"{first.place}: the {adding}, not {unit}. Correct them, or scale them with --rescale"
                )
        if abs(whole / unit - 1) > 1e-6:
            scaled.append((abs(whole / unit - 1), f"The {adding}, and are scaled to {unit}."))
        factors[group] = 1 / whole
    if scaled:
        more = f" So are those of {len(scaled) - 1:,} more group(s), by no more." if len(scaled) > 1 else ""
        notes.append(max(scaled)[1] + more)
    return factors


def _unit_of_levels(rows: Sequence[Total]) -> int:
    """Their sum shows it, whatever the heading: a spreadsheet may save 25% as 0.25."""
    return 100 if all(row.percent_sign for row in rows) or sum(row.value for row in rows) > 10 else 1


def _unit_of_figure(row: Total, margins: Sequence[Margin], notes: list[str]) -> int:
    """A figure for a numeric variable has no sum to show its unit, but the levels in its column have."""
    unit = HEADED[row.kind]
    if row.percent_sign or row.kind == "mean":
        return unit
    beside = {
        _unit_of_levels([margin.rows[j] for j in by_group(margin.rows)[0]])
        for margin in margins
        if margin.categorical and margin.rows[0].kind == row.kind and not margin.rows[0].percent_sign
    }
    if beside <= {unit} or row.value == 0 or (unit == 100 and row.value > 1):
        return unit
    if len(beside) > 1 or (unit == 1 and row.value <= 1):
        raise ValueError(
            f"{row.place}: {row.name} is {row.value:g}, which could be {row.value:g}% or "
            f"{100 * row.value:g}%. Write it with a percent sign"
        )
    unit = beside.pop()
    notes.append(f"{row.name} is read as {100 * row.value / unit:g}%, like the other figures in its column.")
    return unit


def within_groups(margin: Margin, factors: Array, counts: Sequence[Margin]) -> Margin:
    """Shares or means within groups: as totals if one of the margins of `counts` gives the groups' sizes.

    If none does, each column is centred on its figure within its group and has the total 0. That meets the
    figure and leaves the group's size free.
    """
    assert margin.groups is not None
    group_of = np.empty(len(margin.rows), dtype=np.intp)
    for code, group in enumerate(by_group(margin.rows)):
        group_of[group] = code
    for other in counts:
        sizes = _group_sizes(margin.groups, other)
        if sizes is not None:
            return margin.scaled(factors * sizes[group_of])
    for row in margin.rows:
        if not row.exact:
            raise ValueError(
                f"{row.place}: {row.name} has an se or a penalty, which needs the size of its group. "
                "Add exact totals for the groups"
            )
    figures = margin.totals * factors
    kept = np.arange(len(figures))
    if margin.categorical:  # a group's other shares imply its largest
        kept = np.delete(kept, [max(group, key=figures.__getitem__) for group in by_group(margin.rows)])
    centred = margin.X.parts[0].tocsr() - margin.groups.tocsr()[:, group_of] @ sparse.diags_array(figures)
    names = [f"{margin.rows[j].name}, less {figures[j]:.6g} a unit" for j in kept]
    rows = tuple(replace(margin.rows[j], value=0.0, kind="total") for j in kept)
    return Margin(margin.name, Columns([centred.tocsr()[:, kept]], names), rows)


def _group_sizes(groups: Indicators, counts: Margin) -> Array | None:
    """The size of each group, if it is made up of whole levels of this margin."""
    levels: Indicators = counts.X.parts[0]
    group_of = np.full(levels.levels + 1, groups.levels, dtype=groups.codes.dtype)
    group_of[levels.codes] = groups.codes
    if group_of[-1] != groups.levels or not np.array_equal(group_of.take(levels.codes), groups.codes):
        return None
    return np.asarray(np.bincount(group_of[:-1], counts.totals, groups.levels + 1)[:-1], dtype=np.float64)
