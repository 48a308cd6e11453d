"""The file of known totals: one row for each level of a categorical variable, or for a numeric variable."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from numeric.tables.cells import Cells
from numeric.tables.reading import FileOptions, read_table
from numeric.tables.table import Table
from numeric.tables.text import loose, tidy

# Each role with the headings that it goes by, the preferred one first.
HEADINGS = {
    "variable": ("variable", "var", "margin", "column", "name"),
    "level": ("level", "category"),
    "total": ("total", "count", "freq", "frequency", "target", "population", "n"),
    "share": ("share", "proportion", "prop"),
    "percent": ("percent", "percentage", "pct", "%"),
    "mean": ("mean",),
    "se": (
        "se",
        "standard error",
        "standard_error",
        "s.e.",
        "std error",
        "std. error",
        "std_error",
        "stderr",
    ),
    "a": ("a", "penalty"),
}
KINDS = ("total", "share", "percent", "mean")
POPULATION = ("1", "(intercept)", "intercept", "n", "population", "population size", "total", "all")


@dataclass(frozen=True)
class Total:
    """One known figure. `level` is None for a numeric variable, and `kind` is one of KINDS.

    With `se` (in the figure's own unit) or `a`, it is met only roughly. `place` starts a message about it.
    """

    variable: str
    level: str | None
    value: float
    kind: str = "total"
    se: float | None = None
    a: float | None = None
    place: str = "totals"

    @property
    def name(self) -> str:
        return self.variable if self.level is None else f"{self.variable}={self.level}"


def read_totals(path: str | Path, options: FileOptions | None = None) -> list[Total]:
    """The rows of a totals file, in any format that `read_table` reads."""
    wanted = [heading for headings in HEADINGS.values() for heading in headings]
    table = read_table(path, wanted, options, ragged=True)
    found = {role: _heading(table, headings) for role, headings in HEADINGS.items()}
    if found["variable"] is None or not any(found[kind] for kind in KINDS):
        raise ValueError(
            f"{path} must have the columns variable, level and total (or share, percent or mean), "
            f"but it has {', '.join(map(repr, table.names[:12]))}"
        )
    table, signed = _without_percent_signs(table)
    figures = {
        role: table.numbers(name, allow_missing=True) for role in (*KINDS, "se", "a") if (name := found[role])
    }
    totals: list[Total] = []
    for row in range(len(table)):
        place = table.place(row)
        variable = tidy(table.cells(found["variable"]).text(row))
        level = tidy(table.cells(found["level"]).text(row)) if found["level"] else ""
        given = {role: float(values[row]) for role, values in figures.items() if not math.isnan(values[row])}
        if not variable:
            if not (totals and level):
                raise ValueError(f"{place}: the variable is missing")
            variable = totals[-1].variable  # merged cells, or a name written once above its levels
        elif not level and "=" in variable:
            variable, level = map(tidy, variable.split("=", 1))
        kind = next((kind for kind in KINDS if kind in given), None)
        if kind is None:
            raise ValueError(f"{place}: {variable}{'=' * bool(level)}{level} has no total")
        if min(given.get("se", 0), given.get("a", 0)) < 0:
            raise ValueError(f"{place}: se and a must not be negative")
        unit = "percent" if (table.find(str(found[kind])), row) in signed else kind
        totals.append(
            Total(variable, level or None, given[kind], unit, given.get("se"), given.get("a"), place)
        )
    return totals


def _heading(table: Table, headings: tuple[str, ...]) -> str | None:
    return next((heading for heading in headings if table.find(heading) is not None), None)


def _without_percent_signs(table: Table) -> tuple[Table, set[tuple[int, int]]]:
    """The table with 12% as 12 in its columns of figures, and the column and row of each such cell."""
    columns, signed = list(table.columns), set()
    figures = {heading for role in (*KINDS, "se") for heading in HEADINGS[role]}
    for j, cells in enumerate(columns):
        if loose(table.names[j]) in figures and cells.floats() is None:
            texts = np.strings.strip(cells.texts)
            signed |= {(j, int(row)) for row in np.flatnonzero(np.strings.endswith(texts, "%")[cells.codes])}
            columns[j] = Cells(cells.codes, np.strings.rstrip(texts, "% "))
    return replace(table, columns=columns), signed


def columns_named(totals: list[Total]) -> list[str]:
    """The names that the totals may refer to in the data."""
    return [name for total in totals for name in (total.variable, *total.variable.split(":"))]
