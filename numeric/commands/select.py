"""`loewner select`: which variables to calibrate on, and what each further one costs."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

import click

from numeric.commands.candidates import (
    Candidates,
    candidate_options,
    from_columns,
    from_margins,
    missing_outcomes,
    numeric_names,
    read_outcome,
    simulated_positions,
)
from numeric.commands.errors import one_line_errors
from numeric.commands.file_options import Files, Output, check_outputs, file_options, output_options
from numeric.commands.options import FILE
from numeric.commands.surveys import (
    DesignColumns,
    data_and_totals,
    design_options,
    given_once,
    load_survey,
    population_options,
)
from numeric.output import aligned, whole_file

if TYPE_CHECKING:
    from numeric.inputs import Array
    from numeric.selection import Selector
    from numeric.selection.tradeoff import TradeoffStep
    from numeric.survey import Design

EXAMPLE_ROWS = 200
USUAL_MOST = 50
RECOMMENDER = "lasso"  # of the rules that give a set, the best in the studies of docs/benchmarks.md


@click.command()
@data_and_totals
@candidate_options
@design_options
@click.option(
    "--method",
    type=click.Choice(["forward", "backward", "exhaustive"], case_sensitive=False),
    default="forward",
    show_default=True,
    help="How the set of each size is found.",
)
@click.option(
    "--max-added", type=click.IntRange(0), help=f"Add at most this many columns.  [default: {USUAL_MOST}]"
)
@population_options
@output_options
@click.option("--strategy", default="adaptive", show_default=True, help="Whose weights to write.")
@click.option("--bounds", type=(float, float), metavar="LOW HIGH", help="Limits on each strategy's w / w0.")
@click.option("--plot", type=FILE, help="Draw the standard error and the spread against q.")
@file_options
def select(
    data: Path | None,
    totals: Path | None,
    named_totals: Path | None,
    outcome: str | None,
    variables: tuple[str, ...],
    force: tuple[str, ...],
    categorical: tuple[str, ...],
    columns: DesignColumns,
    method: str,
    max_added: int | None,
    population: float | None,
    rescale: bool,
    output: Output,
    strategy: str,
    bounds: tuple[float, float] | None,
    plot: Path | None,
    files: Files,
) -> None:
    """Choose the variables to calibrate on.

    Shows the standard error of an outcome's total and the spread of the weights against the number q of
    totals met, and recommends a set. The candidates are the variables of TOTALS, or without that file those
    named by --variables. With no files, the sample is simulated: x1 to x5 matter, and x6 to x50 do not.

    The recommended set is that of the lasso. Each level of a categorical variable but the commonest is a
    candidate, and one that is left out is merged with the commonest. Files are read as by `calibrate`, but a
    total with an se or a penalty is refused. The limits are 2,000 columns and 200 million cells.
    """
    totals = given_once(totals, named_totals)
    if data is None and (
        totals or outcome or variables or categorical or columns.names or output.path or population
    ):
        raise click.UsageError("give DATA: only --force and the options of the search apply to the example")
    if data and not (outcome and (totals or variables)):
        raise click.UsageError("name the outcome with -y, and the candidates with TOTALS or --variables")
    if data and not totals and (output.path or bounds or rescale):
        raise click.UsageError("--output, --bounds and --rescale need TOTALS")

    import pandas

    from numeric.selection import Selector
    from numeric.selection.strategies import STRATEGIES
    from numeric.selection.tradeoff import plot_tradeoff, tradeoff

    with one_line_errors():
        if strategy not in STRATEGIES:
            raise ValueError(f"--strategy must be one of {', '.join(STRATEGIES)}, not {strategy!r}")
        check_outputs(output.path, plot, [data, totals])
        if data and outcome:
            wanted, notes = (outcome, *variables, *force), list[str]()
            numeric = numeric_names(outcome, [] if totals else [*variables, *force], categorical)
            if totals:
                survey = load_survey(
                    data,
                    totals,
                    columns,
                    files,
                    wanted=wanted,
                    numeric=numeric,
                    population=population,
                    rescale=rescale,
                )
                table, design, margins = survey.table, survey.design, survey.margins
                found, population = from_margins(margins, variables, force), margins.population
                notes += margins.notes
            else:
                table = files.table(data, [*columns.names, *wanted], [*columns.numeric, *numeric])
                design, found = columns.design(table), from_columns(table, variables, force, categorical)
                notes.append("With no TOTALS, the spread is what sampling error would give on average.")
            output.check_room(table)
            y = read_outcome(table, outcome, [*found.names, *(c.partition("=")[0] for c in found.names)])
            notes[:0] = [f"The total of {outcome}, from {len(table):,} rows of {table.source}.", *table.notes]
            notes += missing_outcomes(outcome, y)
            if not columns.weights:
                notes.append("No --weights were named, so every design weight is 1.")
            if population is None:
                population = float(design.weights.sum())
                notes.append(
                    f"The population size is taken as the sum of the design weights, {population:,.10g}."
                )
        else:
            design, found, y, population, notes = _example(force)
        selector = Selector(
            design, pandas.DataFrame(found.X, columns=found.names), y, found.forced, missing="omit"
        )
        problem = selector.problem
        most = min(USUAL_MOST, (problem.n - problem.fixed) // 2) if max_added is None else max_added
        steps = tradeoff(selector, found.totals, population, method, most)
        report = [*notes, *_unusable(selector), "", *_curve(steps)]
        if most < len(problem.free):
            report.append(f"The search stopped at {most} of {len(problem.free)} columns: see --max-added.")
        chosen = sorted([*problem.forced, *problem.free[STRATEGIES[RECOMMENDER](problem).variances > 0]])
        listed = ", ".join(found.names[j] for j in chosen) or "the population size alone"
        report += ["", f"Recommended set (kept by the lasso): {listed}"]
        if found.totals is not None:
            report += ["", *_strategies(selector, found.totals, population, bounds)]
        if output.path:
            done = selector.calibrate(found.totals, population, strategy, bounds)
            what = f"the {strategy} weights as {output.name}"
            report += ["", *output.write(table, {output.name: done.weights}, what)]
        if plot:
            with whole_file(plot) as scratch:
                plot_tradeoff(steps).savefig(scratch)
            report.append(f"Drew {plot}.")
    click.echo("\n".join(report))


def _example(force: tuple[str, ...]) -> "tuple[Design, Candidates, Array, float, list[str]]":
    import numpy as np

    from numeric.studies.populations import simulate
    from numeric.survey import Design

    population = simulate()
    sample = population.draw(EXAMPLE_ROWS, np.random.default_rng(1))
    forced = simulated_positions(population.names, force)
    found = Candidates(population.X[sample.rows], population.names, forced, population.totals)
    note = (
        f"A simulated sample of {EXAMPLE_ROWS}, in which x1 to x5 matter. "
        f"The true total of y is {population.y.sum():,.0f}."
    )
    return Design(sample.weights, fpc=sample.fpc), found, population.y[sample.rows], population.size, [note]


def _unusable(selector: "Selector") -> list[str]:
    usable = {*selector.problem.free, *selector.problem.forced}
    names = ", ".join(str(name) for j, name in enumerate(selector.names) if j not in usable)
    return [f"Left out, as constant or implied by the forced variables: {names}."] if names else []


def _curve(steps: "list[TradeoffStep]") -> list[str]:
    """One line for each q, with what entered and left the set."""
    least = {"least Cp": min(steps, key=lambda s: s.cp), "least BIC": min(steps, key=lambda s: s.bic)}
    digits = _digits(steps[0].se)
    rows = [["q", "se", "naive se", "sd of w/w0", "negative", "Cp", "change"]]
    for before, step in zip([None, *steps], steps, strict=False):
        change = ["population size", *(["and forced variables"] if step.columns else [])]
        if before is not None:
            change = [f"+{name}" for name in step.columns if name not in before.columns]
            change += [f"-{name}" for name in before.columns if name not in step.columns]
        change += [f"({mark})" for mark, best in least.items() if best is step and not math.isnan(step.cp)]
        errors = (f"{se:,.{digits}f}" for se in (step.se, step.naive_se))
        negative = "-" if step.negative is None else str(step.negative)
        cp = "-" if math.isnan(step.cp) else f"{step.cp:,.1f}"
        rows.append([str(step.q), *errors, f"{step.spread:.3f}", negative, cp, " ".join(change)])
    return [
        *aligned(rows, text_columns=[6]),
        "q counts the totals met. se repeats the search without each fold; naive se ignores the search.",
    ]


def _strategies(
    selector: "Selector", totals: "Array", size: float, bounds: tuple[float, float] | None
) -> list[str]:
    from numeric.selection.strategies import DEFAULT, STRATEGIES
    from numeric.survey import Infeasible

    base = selector.calibrate(totals, size, "none", bounds)
    digits = _digits(base.total.se)
    rows = [["Strategy", "total", "se", "sd of w/w0", "negative"]]
    for strategy in STRATEGIES:
        label = strategy + {DEFAULT: " (default)", RECOMMENDER: " (the set)"}.get(strategy, "")
        try:
            done = selector.calibrate(totals, size, strategy, bounds)
        except Infeasible:
            rows.append([label, "no weights", "-", "-", "-"])
            continue
        figures = (f"{value:,.{digits}f}" for value in (done.total.value, done.total.se))
        rows.append([label, *figures, f"{done.spread:.3f}", str((done.weights < 0).sum())])
    return aligned(rows)


def _digits(se: float) -> int:
    """The decimals that show a standard error to four figures."""
    return min(max(3 - math.floor(math.log10(se)), 0), 12) if se > 0 else 0
