"""The estimates that `loewner calibrate` prints: totals, means and ratios, overall and by group."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from numeric.commands.candidates import read_outcome
from numeric.inputs import Array
from numeric.output import aligned
from numeric.survey import Calibrated, Estimate
from numeric.survey.groups import require_categories
from numeric.tables import Table
from numeric.tables.cell_text import is_missing, number
from numeric.tables.cells import Codes

MISSING = "(missing)"
UNKNOWN = "-"


@dataclass(frozen=True, eq=False)
class Grouping:
    """A column of `codes` for each variable, and the `titles` of its codes. No titles: one group of all."""

    codes: Codes
    titles: list[list[str]]

    def named(self, variable: str, estimates: dict[Any, Estimate]) -> Iterator[tuple[str, Estimate]]:
        for key in sorted(estimates):
            codes = key if isinstance(key, tuple) else (key,)
            where = ", ".join(titles[code] for titles, code in zip(self.titles, codes, strict=False))
            yield f"{variable} | {where}" if where else variable, estimates[key]


class Estimates:
    """What is to be estimated. It is read first, so that a fault in it shows before any work is done."""

    def __init__(
        self, table: Table, outcomes: Sequence[str], ratios: Sequence[str], by: Sequence[str]
    ) -> None:
        self.outcomes = {outcome: _measures(table, outcome) for outcome in outcomes}
        self.ratios = {ratio: _terms(table, ratio) for ratio in ratios}
        self.groupings = [Grouping(np.zeros(len(table), dtype=np.intp), [])]
        if by:
            names = dict.fromkeys(name for variable in by for name in table.crossed(variable))
            titles, codes = zip(*(_groups(table, name) for name in names), strict=True)
            self.groupings.append(Grouping(np.column_stack(codes), list(titles)))

    def report(self, done: Calibrated) -> list[str]:
        """A table of totals and means, and one of ratios. A level of a category gives a count and a share."""
        means = [["Estimate", "total", "se", "mean", "se", "95% interval of the mean", "se before", ""]]
        ratios = [["Ratio", "value", "se", "95% interval", "se before", ""]]
        omitted = {}
        for outcome, measures in self.outcomes.items():
            for variable, y in measures:
                means += self._means(done, variable, y)
                omitted[outcome] = int(np.isnan(y).sum())
        for ratio, (y, x) in self.ratios.items():
            ratios += self._ratios(done, ratio, y, x)
            omitted[ratio] = int(np.isnan(y + x).sum())
        lines = []
        for rows in (means, ratios):
            if len(rows) > 1:
                lines += ["", *aligned(rows, text_columns=[0, len(rows[0]) - 1])]
        return lines + [
            f"{name} is missing in {count:,} row(s): its estimates are for the others."
            for name, count in omitted.items()
            if count
        ]

    def _means(self, done: Calibrated, variable: str, y: Array) -> Iterator[list[str]]:
        for grouping in self.groupings:
            found = [
                grouping.named(variable, estimate(y, grouping.codes, missing="omit"))
                for estimate in (done.totals_by, done.means_by, done.design.means_by)
            ]
            for (title, total), (_, mean), (_, before) in zip(*found, strict=True):
                yield [title, _figure(total.value), _figure(total.se), *_cells(mean, before)]

    def _ratios(self, done: Calibrated, ratio: str, y: Array, x: Array) -> Iterator[list[str]]:
        for grouping in self.groupings:
            found = [
                grouping.named(ratio, sample.ratios_by(y, x, grouping.codes, missing="omit"))
                for sample in (done, done.design)
            ]
            for (title, after), (_, before) in zip(*found, strict=True):
                yield [title, *_cells(after, before)]


def _measures(table: Table, outcome: str) -> Iterable[tuple[str, Array]]:
    if table.find(outcome) is None and "=" in outcome:
        return [(outcome, read_outcome(table, outcome))]
    return table.measures(outcome)


def _terms(table: Table, ratio: str) -> tuple[Array, Array]:
    """The numerator and denominator of Y/X. A name may itself have a slash."""
    splits = [(ratio[:at].strip(), ratio[at + 1 :].strip()) for at, sign in enumerate(ratio) if sign == "/"]
    known = (pair for pair in splits if all(table.find(name.partition("=")[0]) is not None for name in pair))
    above, below = next(known, splits[0])
    return read_outcome(table, above), read_outcome(table, below)


def _groups(table: Table, name: str) -> tuple[list[str], Codes]:
    """The groups of one variable in their natural order, with missing values last, and each row's group."""
    labels, codes = table.categories(name, allow_missing=True)
    values = np.array([number(label.replace(",", "."), ".") for label in labels])
    if not np.isnan(values).all():
        require_categories(values[codes], name)
    present = [code for code, label in enumerate(labels) if not is_missing(label)]
    present.sort(key=lambda code: (math.inf if math.isnan(values[code]) else values[code], labels[code]))
    rank = np.full(len(labels), len(present))
    rank[present] = np.arange(len(present))
    require_categories(rank[codes], name)
    aliases = table.cells(name).aliases
    shown = [aliases.get(labels[code], labels[code]) for code in present]
    return [f"{name}={label}" for label in [*shown, MISSING]], rank[codes]


def _cells(estimate: Estimate, before: Estimate) -> list[str]:
    """The value, its se, its interval, the se before calibration, and why any of them is unknown."""
    interval, remark = UNKNOWN, ""
    if math.isnan(estimate.value) and not estimate.rows:
        remark = "no value in this group" if estimate.omitted else "no weight in this group"
    elif math.isnan(estimate.value):
        remark = "the denominator is zero"
    elif math.isnan(estimate.se):
        remark = "in one PSU: replicates give no se"
    else:
        interval = " to ".join(map(_figure, estimate.interval()))
    return [_figure(estimate.value), _figure(estimate.se), interval, _figure(before.se), remark]


def _figure(value: float) -> str:
    if math.isnan(value):
        return UNKNOWN
    return f"{value:,.0f}" if abs(value) >= 1e5 else f"{round(value, 9) + 0.0:,.6g}"
