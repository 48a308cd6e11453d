"""The options of `loewner calibrate` that make replicate weights, or name those that come with the data."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

import click

from numeric.commands.options import gathered, split_names
from numeric.commands.surveys import read_weights

if TYPE_CHECKING:
    from numeric.survey import Design
    from numeric.tables import Table

USUAL_COUNT = 500
MOST_CELLS = 200_000_000  # of replicate weights to be written


@dataclass(frozen=True)
class Replication:
    """`replicate_options` passes one as `replication`."""

    method: str | None = None
    count: int | None = None
    seed: int | None = None
    supplied: tuple[str, ...] = ()
    scales: tuple[float, ...] = ()
    fay: float | None = None
    df: int | None = None
    jackknife: bool = False

    def __post_init__(self) -> None:
        if self.jackknife and (self.method or self.supplied):
            raise click.UsageError("give --jackknife or other replicates, not both")
        if self.supplied and not (self.method or self.scales):
            raise click.UsageError(
                "say how the --replicate-weights were made, with --replicates or --replicate-scales"
            )
        if not self.supplied and (self.method in ("brr", "sdr") or self.scales or self.df):
            raise click.UsageError(
                "brr, sdr, --replicate-scales and --replicate-df describe the --replicate-weights of the data"
            )
        if (self.count or self.seed is not None) and (self.method != "bootstrap" or self.supplied):
            raise click.UsageError("--replicate-count and --seed are for new --replicates bootstrap")
        if self.fay is not None and (self.method != "brr" or self.scales):
            raise click.UsageError("--fay is for --replicates brr, in place of --replicate-scales")

    def applied(self, design: "Design", table: "Table", weights: str | None) -> "Design":
        """The design with these replicates, if any. `weights` names the column of design weights."""
        if self.supplied:
            import pandas

            names = _matching(table, self.supplied, weights)
            if len(self.scales) not in (0, 1, len(names)):
                raise ValueError(f"there are {len(names)} replicates, but {len(self.scales)} scales")
            table = table.using_numbers(names)
            columns = pandas.DataFrame({name: read_weights(table, name) for name in names}, design.row_labels)
            scales = self.scales[0] if len(self.scales) == 1 else self.scales or None
            return design.with_replicates(columns, self.method, scales=scales, rho=self.fay or 0, df=self.df)
        if self.method == "bootstrap":
            return design.bootstrap(self.count or USUAL_COUNT, self.seed or 0)
        return design.jackknife() if self.method or self.jackknife else design

    def new_columns(self, design: "Design", name: str) -> list[str]:
        """The names under which the design's replicates are written. --jackknife alone writes none."""
        if design.replicates is None or self.jackknife:
            return []
        count, rows = len(design.replicates.scales), len(design.weights)
        if count * rows > MOST_CELLS:
            raise ValueError(
                f"{count:,} replicates of {rows:,} rows are more than the {MOST_CELLS:,} weights that can be "
                "written. Make fewer, with --replicates bootstrap and --replicate-count"
            )
        return [f"{name}_rep{r}" for r in range(1, count + 1)]


def _matching(table: "Table", patterns: tuple[str, ...], weights: str | None) -> list[str]:
    """The columns named, in order. A pattern such as rep* never matches the design weights."""
    from numeric.tables.cell_text import loose, suggestion

    others = [name for name in table.names if not weights or loose(name) != loose(weights)]
    names = []
    for pattern in patterns:
        found = [name for name in others if fnmatchcase(loose(name), loose(pattern))]
        if (position := table.find(pattern)) is not None:
            found = [table.names[position]]
        if not found:
            raise ValueError(f"{table.source} has no column {pattern!r}: {suggestion(pattern, table.names)}")
        names += found
    return list(dict.fromkeys(names))


def _numbers(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> tuple[float, ...]:
    try:
        return tuple(map(float, split_names(context, parameter, given)))
    except ValueError:
        raise click.BadParameter("give numbers with a decimal point, separated by commas") from None


replicate_options = gathered(
    Replication,
    "replication",
    [
        click.option(
            "--replicates",
            "method",
            type=click.Choice(["jackknife", "bootstrap", "brr", "sdr"], case_sensitive=False),
            help="Make jackknife or bootstrap replicates, calibrate each afresh, and write them with -o. "
            "With --replicate-weights, how those were made.",
        ),
        click.option(
            "--replicate-count",
            "count",
            type=click.IntRange(2),
            help=f"Of bootstrap replicates.  [default: {USUAL_COUNT}]",
        ),
        click.option("--seed", type=click.IntRange(0), help="Of the bootstrap.  [default: 0]"),
        click.option(
            "--replicate-weights",
            "supplied",
            metavar="COLUMNS",
            multiple=True,
            callback=split_names,
            help="Calibrate the replicate weights in these columns, such as 'rep*'.",
        ),
        click.option(
            "--replicate-scales",
            "scales",
            metavar="NUMBERS",
            multiple=True,
            callback=_numbers,
            help="Their factor in the variance, or one for each, separated by commas.",
        ),
        click.option("--fay", type=click.FloatRange(0, 1, max_open=True), help="Fay's coefficient, for brr."),
        click.option("--replicate-df", "df", type=click.IntRange(1), help="Their degrees of freedom."),
        click.option("--jackknife", is_flag=True, help="Jackknife standard errors, with no more columns."),
    ],
)
