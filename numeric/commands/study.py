"""`loewner study`: how calibration strategies do over repeated samples from a known population."""

import json
import math
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from numeric.commands.candidates import (
    candidate_options,
    from_columns,
    missing_outcomes,
    numeric_names,
    read_outcome,
    simulated_positions,
)
from numeric.commands.errors import one_line_errors
from numeric.commands.file_options import Files, file_options
from numeric.commands.options import FILE, crossed_option, parts, split_names
from numeric.output import aligned

if TYPE_CHECKING:
    from numeric.studies.summary import Inflation, Measured, Summary
    from numeric.tables import Table

MOST_CELLS = 200_000_000
SIMULATION = ("scenario", "size", "candidates")

# The heading of each figure of a summary, its multiplier, and its decimals.
COLUMNS = {
    "bias": ("bias", 1, 2),
    "variance": ("variance", 1, 2),
    "mse": ("MSE", 1, 2),
    "against_all": ("MSE / all", 1, 3),
    "gap_closed": ("gap closed", 1, 2),
    "coverage": ("cover %", 100, 1),
    "naive_coverage": ("naive %", 100, 1),
    "spread": ("sd of w/w0", 1, 3),
    "negative": ("negative %", 100, 2),
}
TABLES = (tuple(COLUMNS)[:5], tuple(COLUMNS)[5:])


@click.command()
@click.argument("population", type=FILE, required=False)
@candidate_options
@crossed_option("--strata", "Sample within these, in proportion to their sizes. Several are crossed.")
@click.option("--psu", metavar="COLUMN", help="Sample whole clusters. -n then counts clusters.")
@click.option(
    "--scenario", default="sparse", show_default=True, help="sparse, weak, aligned, noise or skewed."
)
@click.option("--size", type=click.IntRange(3), default=100_000, show_default=True, help="Simulated units.")
@click.option(
    "--candidates", type=click.IntRange(1, 2000), default=50, show_default=True, help="Simulated variables."
)
@click.option(
    "--sample-size",
    "-n",
    "n",
    type=click.IntRange(2),
    default=200,
    show_default=True,
    help="Units in each sample.",
)
@click.option(
    "--replicates",
    "-r",
    type=click.IntRange(2, 10**7),
    default=200,
    show_default=True,
    help="Samples to draw.",
)
@click.option(
    "--strategies",
    "--strategy",
    "strategies",
    metavar="NAMES",
    multiple=True,
    callback=split_names,
    help="Of none, all, cp, bic, lasso, components, ridge, adaptive, true and first:K.",
)
@click.option(
    "--bounds", type=(float, float), metavar="LOW HIGH", help="Limits on new weight / design weight."
)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True, help="Of all random draws.")
@click.option("--jobs", "-j", type=click.IntRange(1), help="The number of processes.  [default: one a core]")
@click.option("--scheduler", "--dask", "scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
@file_options
@click.pass_context
def study(
    context: click.Context,
    population: Path | None,
    outcome: str | None,
    variables: tuple[str, ...],
    force: tuple[str, ...],
    categorical: tuple[str, ...],
    strata: tuple[str, ...],
    psu: str | None,
    scenario: str,
    size: int,
    candidates: int,
    n: int,
    replicates: int,
    strategies: tuple[str, ...],
    bounds: tuple[float, float] | None,
    seed: int,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
    files: Files,
) -> None:
    """Compare calibration strategies over repeated samples.

    Reports bias, variance, coverage and the spread of the weights, each with its Monte Carlo error.
    POPULATION is a file with one row for every unit. Without it, the population is simulated.

    In a simulated one, x1 to x5 matter (sparse, and skewed with log-normal candidates), or all do with random
    effects (weak) or equal ones (aligned), or none does (noise). The strategy `true` calibrates on those that
    matter, and first:K on the first K. Samples are drawn without replacement, and those in which a strategy
    has no weights are counted and left out. Each has its own seed, so any number of workers gives the same
    figures. A Dask cluster needs loewner on each worker.
    """
    given = [
        name
        for name in SIMULATION
        if context.get_parameter_source(name) != click.core.ParameterSource.DEFAULT
    ]
    if population and given:
        raise click.UsageError(f"--{given[0]} is for a simulated population, not for a file")
    if population and not (outcome and variables):
        raise click.UsageError("name the outcome with -y, and the candidates with --variables")
    if not population and (outcome or variables or categorical or strata or psu):
        raise click.UsageError("-y, --variables, --categorical, --strata and --psu need a POPULATION file")
    if size * candidates > MOST_CELLS:
        raise click.UsageError(f"--size times --candidates must be at most {MOST_CELLS:,}")

    from numeric.selection.strategies import STRATEGIES
    from numeric.studies.populations import SCENARIOS, Population, simulate
    from numeric.studies.study import Plan, run_study
    from numeric.studies.summary import inflation, residual_variance, summarise

    with one_line_errors():
        if population and outcome:
            wanted = [*variables, *force, *parts(strata), *filter(None, [psu])]
            table = files.table(population, wanted, numeric_names(outcome, [*variables, *force], categorical))
            found = from_columns(table, variables, force, categorical)
            y = read_outcome(table, outcome, [*variables, *force])
            groups = [_codes(table, names) if names else None for names in (strata, [psu] if psu else [])]
            known, forced = Population(found.X, y, found.names, None, *groups), found.forced
            about = f"{outcome} in {table.source}"
            for note in [*table.notes, *missing_outcomes(outcome, y)]:
                click.echo(note, err=True)
        else:
            known = simulate(scenario, size, candidates, seed)
            forced, about = simulated_positions(known.names, force), SCENARIOS[scenario]
        usual = [*STRATEGIES, *([] if population else ["true"])]
        plan = Plan(known, n, list(dict.fromkeys(strategies or usual)), forced, seed, bounds)
        residual_variance(known, range(len(known.names)))  # refuses an exact fit before the work, not after
        with _progress(replicates) as advance:
            done = run_study(plan, replicates, jobs or -1, scheduler, advance)
        summaries, inflations = summarise(done), inflation(done)
    if as_json:
        figures = {"strategies": list(map(_plain, summaries)), "inflation": list(map(_plain, inflations))}
        click.echo(json.dumps({"N": known.size, "n": n, "replicates": replicates, **figures}, indent=1))
        return
    title = (
        f"{replicates:,} samples of {n:,}{' clusters' if psu else ''} from {known.size:,} units, with "
        f"{len(known.names)} candidates ({len(forced)} forced): {about}."
    )
    click.echo("\n".join([title, *_tables(summaries), *_inflation_table(inflations)]))


def _codes(table: "Table", variables: Sequence[str]) -> Any:
    """A number for each combination of these variables."""
    import numpy as np

    codes = [table.categories(name)[1] for variable in variables for name in table.crossed(variable)]
    return np.unique(np.column_stack(codes), axis=0, return_inverse=True)[1].ravel()


@contextmanager
def _progress(total: int) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal, and otherwise a line for each tenth of the work. Both go to standard error."""
    from rich.console import Console
    from rich.progress import Progress

    piped = not sys.stderr.isatty()
    with Progress(console=Console(stderr=True), transient=True, disable=piped) as bar:
        task = bar.add_task("Sampling", total=total)

        def advance(count: int) -> None:
            bar.advance(task, count)
            done = int(bar.tasks[0].completed)
            if piped and 10 * done // total > 10 * (done - count) // total:
                click.echo(f"{done:,} of {total:,} samples", err=True)

        yield advance


def _tables(summaries: "list[Summary]") -> list[str]:
    lines = []
    for fields in TABLES:
        shown = [f for f in fields if any(math.isfinite(getattr(row, f).value) for row in summaries)]
        rows = [
            [row.strategy, *(_shown(getattr(row, f), *COLUMNS[f][1:]) for f in shown)] for row in summaries
        ]
        lines += ["", *aligned([["Strategy", *(COLUMNS[f][0] for f in shown)], *rows])] if shown else []
    lines += [
        "",
        "In brackets: Monte Carlo standard errors. Bias, variance and MSE are in units of the ideal:",
        "a simple random sample of this size, with the population's regression on all candidates known.",
        "The 95% intervals allow for the selection; the naive ones do not.",
    ]
    return lines + [
        f"{row.strategy} had no weights in {row.infeasible:,} samples, which its figures leave out."
        for row in summaries
        if row.infeasible
    ]


def _inflation_table(inflations: "list[Inflation]") -> list[str]:
    rows = [
        [str(row.k), _shown(row.observed), f"{row.normal:.2f}", f"{row.finite:.2f}", _shown(row.from_weights)]
        for row in inflations
    ]
    header = ["k", "inflation", "(n-2)/(n-k-2)", "times (N-1)/(N-k-1)", "from the weights"]
    return ["", *aligned([header, *rows], text_columns=[])] if rows else []


def _shown(figure: "Measured", times: float = 1, digits: int = 2) -> str:
    value, error = (round(times * x, digits) + 0.0 for x in figure)
    return "-" if math.isnan(value) else f"{value:.{digits}f} ({error:.{digits}f})"


def _plain(record: Any) -> dict[str, Any]:
    """A record for JSON, in which a figure that is not known is null."""
    plain = dict(vars(record))
    for name, field in plain.items():
        if isinstance(field, tuple):
            plain[name] = {"value": field[0], "error": field[1]} if math.isfinite(field[0]) else None
    return plain
