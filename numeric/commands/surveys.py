"""The options that describe a design and its totals, and the survey that they are read into."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from numeric.commands.file_options import Files
from numeric.commands.options import FILE, column_option, gathered, parts, stacked

if TYPE_CHECKING:
    from numeric.inputs import Array
    from numeric.survey import Design
    from numeric.tables import Margins, Table


@dataclass(frozen=True)
class DesignColumns:
    """The columns that describe the design. `design_options` passes one as `columns`."""

    weights: str | None = None
    strata: tuple[str, ...] = ()
    psu: tuple[str, ...] = ()
    fpc: tuple[str, ...] = ()
    lonely: str = "error"

    @property
    def names(self) -> list[str]:
        return [*filter(None, [self.weights]), *parts([*self.strata, *self.psu]), *self.fpc]

    @property
    def numeric(self) -> list[str]:
        return [*filter(None, [self.weights]), *self.fpc]

    def design(self, table: "Table", clusters: Any = None) -> "Design":
        """The design in a table. With no column of weights, every row has weight 1.

        `clusters` labels the rows, if no column of PSUs is named.
        """
        import numpy as np

        from numeric.survey import Design

        weights = read_weights(table, self.weights) if self.weights else np.ones(len(table))

        def labels(stages: tuple[str, ...]) -> Any:
            return np.column_stack([read_labels(table, [stage]) for stage in stages]) if stages else None

        fpc = np.column_stack([table.numbers(name) for name in self.fpc]) if self.fpc else None
        return Design(
            weights, labels(self.strata), labels(self.psu) if self.psu else clusters, fpc, lonely=self.lonely
        )


@dataclass(frozen=True)
class Survey:
    """A data file, its design, and the totals matched to its columns."""

    table: "Table"
    design: "Design"
    margins: "Margins"


def load_survey(
    data: Path,
    totals: Path,
    columns: DesignColumns,
    files: Files,
    *,
    wanted: Sequence[str] = (),
    numeric: Sequence[str] = (),
    population: float | None = None,
    rescale: bool = False,
) -> Survey:
    """Read and join the two files. `wanted` and `numeric` name more columns, as for `Files.table`."""
    from numeric.tables import code_margins

    table, known = files.table_and_totals(
        data, totals, [*columns.names, *wanted], [*columns.numeric, *numeric]
    )
    design = columns.design(table)
    weight_sum = float(design.weights.sum())
    margins = code_margins(table, known, population=population, weight_sum=weight_sum, rescale=rescale)
    return Survey(table, design, margins)


def given_once(totals: Path | None, named_totals: Path | None) -> Path | None:
    if totals and named_totals:
        raise click.UsageError("give the totals once: as TOTALS or with --totals")
    return totals or named_totals


def read_weights(table: "Table", name: str) -> "Array":
    """A column of numbers, none of them negative."""
    weights = table.numbers(name)
    if weights.min() < 0:
        row = int((weights < 0).argmax())
        raise ValueError(f"{table.place(row)}: {name} is {weights[row]:g}, a negative weight")
    return weights


def read_labels(table: "Table", variables: Sequence[str]) -> Any:
    """Each row's label in one column, or its tuple of labels in several that are crossed."""
    import numpy as np

    from numeric.survey import cross

    found = [table.categories(name) for variable in variables for name in table.crossed(variable)]
    columns = [np.array(labels, dtype=object)[codes] for labels, codes in found]
    return columns[0] if len(columns) == 1 else cross(*columns)


data_and_totals = stacked(
    click.argument("data", type=FILE, required=False),
    click.argument("totals", type=FILE, required=False),
    click.option("--totals", "-t", "named_totals", type=FILE, help="The same as TOTALS."),
)


population_options = stacked(
    click.option("--population", type=float, help="The population size, which turns shares into counts."),
    click.option("--rescale", is_flag=True, help="Scale margins that disagree, so that they agree."),
)


design_options = gathered(
    DesignColumns,
    "columns",
    [
        click.option("--weights", "--weight", "-w", metavar="COLUMN", help="The design weights."),
        column_option("--strata", "The strata. Several are crossed, or one a stage; A:B is always crossed."),
        column_option("--psu", "The clusters. Repeat it for each later stage."),
        column_option("--fpc", "Population sizes or sampling fractions, one column a stage."),
        click.option(
            "--lonely",
            type=click.Choice(["error", "adjust", "average", "certainty"], case_sensitive=False),
            default="error",
            show_default=True,
            help="What a stratum with one PSU adds to a variance.",
        ),
    ],
)
