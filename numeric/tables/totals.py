"""The file of known totals: one row for each level of a categorical variable, or for a numeric variable."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from numeric.tables.cell_text import loose, number, tidy
from numeric.tables.cells import MixedCells
from numeric.tables.reading import FileOptions, read_table
from numeric.tables.table import Table
from numeric.tables.workbooks import WITH_FORMATS, WORKBOOKS

# Each role with the headings that it goes by, the preferred one first.
HEADINGS = {
    "variable": ("variable", "var", "margin", "column", "name"),
    "level": ("level", "category"),
    "within": ("within",),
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
FIGURES = (*KINDS, "se", "a")
LARGEST_SE = 0.5  # of a share, as a fraction
POPULATION = ("1", "(intercept)", "intercept", "n", "population", "population size", "total", "all")


class Group(NamedTuple):
    """The rows in which a variable has this level."""

    variable: str
    level: str


@dataclass(frozen=True)
class Total:
    """One known figure. `level` is None for a numeric variable, and `kind` is one of KINDS.

    With `se` (in the figure's own unit) or `a`, it is met only roughly. `place` starts a message about it.
    The figure is of the population, or of the group that it is `within`.
    """

    variable: str
    level: str | None
    value: float
    kind: str = "total"
    se: float | None = None
    a: float | None = None
    place: str = "totals"
    within: Group | None = None
    percent_sign: bool = False

    @property
    def name(self) -> str:
        own = self.variable if self.level is None else f"{self.variable}={self.level}"
        return f"{own} | {self.within.variable}={self.within.level}" if self.within else own

    @property
    def margin(self) -> str:
        """The name of all the figures of this variable."""
        return f"{self.variable} | {self.within.variable}" if self.within else self.variable

    @property
    def exact(self) -> bool:
        return self.a is None and not self.se


def read_totals(path: str | Path, options: FileOptions | None = None) -> list[Total]:
    """The rows of a totals file, in any format that `read_table` reads."""
    return totals_in(read_totals_table(path, options), Path(path))


def read_totals_table(path: str | Path, options: FileOptions | None = None) -> Table:
    """A totals file whose numbers are not yet read."""
    wanted = [heading for headings in HEADINGS.values() for heading in headings]
    figures = [heading for role in FIGURES for heading in HEADINGS[role]]
    table = read_table(path, wanted, options, ragged=True, percent_columns=figures)
    if _heading(table, "variable") is None or not any(_heading(table, kind) for kind in KINDS):
        raise ValueError(
            f"{table.source} must have the columns variable, level and total (or share, percent or mean), "
            f"but it has {', '.join(map(repr, table.names[:12]))}"
        )
    return table


def columns_named(table: Table) -> list[str]:
    """The names in a totals file that may be those of columns in the data."""
    cells = {*_texts(table, "variable"), *_texts(table, "within")} - {""}
    return [name for cell in cells for name in (cell, *cell.partition("=")[0].split(":"))]


def totals_in(table: Table, path: Path) -> list[Total]:
    """The rows of a table from `read_totals_table`."""
    headings = {role: name for role in FIGURES if (name := _heading(table, role))}
    signs = {role: [cell.endswith("%") for cell in _texts(table, role)] for role in headings}
    table = _without_percent_signs(table, list(headings.values())).using_numbers(headings.values())
    figures = {role: table.numbers(name, allow_missing=True).tolist() for role, name in headings.items()}
    labels = zip(*(_texts(table, role) for role in ("variable", "level", "within")), strict=True)
    totals: list[Total] = []
    for row, (variable, level, group) in enumerate(labels):
        place = table.place(row)
        within = _group(group, place)
        given = {role: values[row] for role, values in figures.items() if not math.isnan(values[row])}
        if not variable:
            if not (totals and (level or within)):
                raise ValueError(f"{place}: the variable is missing")
            # Merged cells, or a name written once above its levels.
            variable, within = totals[-1].variable, within or totals[-1].within
        elif not level and "=" in variable:
            variable, level = map(tidy, variable.split("=", 1))
        kind = next((kind for kind in KINDS if kind in given), "total")
        total = Total(variable, level or None, math.nan, kind, given.get("se"), given.get("a"), place, within)
        if kind not in given:
            raise ValueError(f"{place}: {total.name} has no total")
        if min(given.get("se", 0), given.get("a", 0)) < 0:
            raise ValueError(f"{place}: se and a must not be negative")
        total = replace(total, value=given[kind])
        if signs[kind][row]:
            total = replace(total, kind="percent", percent_sign=True)
        if total.se:
            _require_same_unit(total, signs["se"][row])
        totals.append(total)
    if path.suffix.lower() in WORKBOOKS and path.suffix.lower() not in WITH_FORMATS:
        _refuse_unseen_percentages(totals)
    return totals


def _heading(table: Table, role: str) -> str | None:
    return next((heading for heading in HEADINGS[role] if table.find(heading) is not None), None)


def _texts(table: Table, role: str) -> list[str]:
    """Each row's cell in a column that may be absent."""
    name = _heading(table, role)
    if name is None:
        return [""] * len(table)
    labels, codes = table.labels(name)
    return [labels[code] for code in codes]


def _group(cell: str, place: str) -> Group | None:
    variable, _, level = map(tidy, cell.partition("="))
    if cell and not (variable and level):
        raise ValueError(
            f"{place}: within is {cell!r}, but must name a column and a level, as in region=North"
        )
    return Group(variable, level) if cell else None


def _without_percent_signs(table: Table, names: list[str]) -> Table:
    """The table with 12.5% as the number 12.5 in these columns. A percentage has no thousands to separate."""
    columns = list(table.columns)
    for j, cells in enumerate(columns):
        if loose(table.names[j]) in names and not cells.holds_numbers():
            values = list(cells.typed_values() or cells.texts.tolist())
            for code, cell in enumerate(map(str.strip, cells.texts.tolist())):
                if cell.endswith("%") and not math.isnan(value := number(cell[:-1].replace(",", "."), ".")):
                    values[code] = value
            columns[j] = MixedCells([values[code] for code in cells.codes])
    return replace(table, columns=columns)


def _require_same_unit(total: Total, se_has_sign: bool) -> None:
    """Beside 40%, an se of 0.01 may be meant as 1%. Beside a count, one of 2% may be relative."""
    if se_has_sign:
        unclear = total.kind != "percent" or (total.value <= 1 and not total.percent_sign)
    else:
        unclear = total.percent_sign and (total.se or 0) <= LARGEST_SE
    if unclear:
        raise ValueError(
            f"{total.place}: the unit of the se of {total.name} is not clear. "
            "Write both the figure and its se with a percent sign, or neither"
        )


def _refuse_unseen_percentages(totals: list[Total]) -> None:
    """Where number formats cannot be read, 0.24 may be shown as 24%. Levels that add up to 1 settle it."""
    bare = [total for total in totals if total.kind == "percent" and not total.percent_sign]
    if max((total.value for total in bare if total.level), default=math.inf) > 1:
        for total in bare:
            if total.level is None and 0 < total.value <= 1:
                raise ValueError(
                    f"{total.place}: {total.name} is {total.value:g}, which could be {total.value:g}% or "
                    f"{100 * total.value:g}%. Save the workbook as .xlsx, or head the column share"
                )
