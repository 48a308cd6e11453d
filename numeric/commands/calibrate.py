"""`loewner calibrate`: survey weights from a data file and known totals."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from numeric.commands.options import (
    FILE,
    DesignColumns,
    Files,
    Output,
    Survey,
    check_outputs,
    data_and_totals,
    design_options,
    file_options,
    given_once,
    load_survey,
    one_line_errors,
    output_options,
    population_options,
    split_names,
)
from numeric.output import aligned, whole_file

if TYPE_CHECKING:
    from numeric.survey import Calibrated, Design
    from numeric.tables import Table

EXAMPLE_ROWS = 400


@click.command()
@data_and_totals
@output_options
@design_options
@click.option(
    "--distance",
    type=click.Choice(["linear", "raking", "logit"], case_sensitive=False),
    default="linear",
    show_default=True,
    help="Raking keeps weights positive. Logit needs --bounds.",
)
@click.option(
    "--bounds", type=(float, float), metavar="LOW HIGH", help="Limits on new weight / design weight."
)
@population_options
@click.option(
    "--estimate",
    "-y",
    "outcomes",
    metavar="COLUMN",
    multiple=True,
    callback=split_names,
    help="Print this variable's total and mean, with standard errors. May be repeated.",
)
@click.option("--by", metavar="COLUMN", help="Also estimate within each level of this variable.")
@click.option("--jackknife", is_flag=True, help="Standard errors from replicates, each calibrated afresh.")
@click.option("--plot", type=FILE, help="Draw the weights and the misses (.png, .svg, .pdf).")
@file_options
def calibrate(
    data: Path | None,
    totals: Path | None,
    named_totals: Path | None,
    output: Output,
    columns: DesignColumns,
    distance: str,
    bounds: tuple[float, float] | None,
    population: float | None,
    rescale: bool,
    outcomes: tuple[str, ...],
    by: str | None,
    jackknife: bool,
    plot: Path | None,
    files: Files,
) -> None:
    """Adjust survey weights to meet known totals.

    DATA is a CSV, Excel, Parquet, Stata or SAS file. TOTALS has the columns variable, level (empty for a
    numeric variable) and total, share or percent. A row with a standard error in the column se, or a
    penalty in the column a, is met only roughly. With no files, a simulated sample is calibrated.
    """
    totals = given_once(totals, named_totals)
    if (data is None) != (totals is None) or (data is None and columns.names):
        raise click.UsageError("give both DATA and TOTALS, or neither for a simulated example")
    if data and (by or jackknife) and not outcomes:
        raise click.UsageError("--by and --jackknife apply to estimates: name a variable with --estimate")
    from rich.console import Console

    with one_line_errors(), Console(stderr=True).status("Reading") as status:
        check_outputs(output.path, plot, [data, totals])
        if data and totals:
            survey = load_survey(
                data, totals, columns, files, numeric=outcomes, population=population, rescale=rescale
            )
        else:
            survey, outcomes = _example(), outcomes or ("y",)
        table = survey.table
        output.check_room(table)
        status.update("Calibrating")
        design = survey.design.jackknife() if jackknife else survey.design
        X, targets, soft = survey.margins.blocks()
        done = design.calibrate(X, targets, distance, bounds, soft)
        report = [f"Calibrated {len(table):,} rows of {table.source}, with the {distance} distance."]
        if data and not columns.weights:
            report.append("No --weights were named, so every design weight is 1.")
        report += [*survey.margins.notes, "", str(done.diagnostics)]
        if done.diagnostics.negative:
            report.append("To keep the weights from going negative, use --distance raking or --bounds.")
        if outcomes:
            report += ["", *_estimates(table, design, done, outcomes, by)]
        report[1:1] = table.notes
        status.update("Writing")
        report += ["", *_write(table, done, output, plot)]
    click.echo("\n".join(report))


def _write(table: "Table", done: "Calibrated", output: Output, plot: Path | None) -> list[str]:
    if plot:
        with whole_file(plot) as scratch:
            done.diagnostics.plot().savefig(scratch)
    saved = output.write(table, {output.name: done.weights}, f"the new column {output.name}")
    return [*saved, *([f"Drew {plot}."] if plot else [])]


def _estimates(
    table: "Table", design: "Design", done: "Calibrated", outcomes: tuple[str, ...], by: str | None
) -> list[str]:
    """A table of totals and means. A categorical outcome gives the count and share of each level."""
    domains: dict[str, Any] = {"": None}
    if by:
        labels, codes = table.categories(by)
        domains |= {f" | {by}={label}": codes == labels.index(label) for label in sorted(labels)}
    rows = [["Estimate", "total", "se", "mean", "se", "95% interval of the mean", "se before"]]
    notes = []
    for outcome in outcomes:
        for variable, y in table.measures(outcome):
            for where, domain in domains.items():
                try:
                    total, mean = (f(y, domain=domain, missing="omit") for f in (done.total, done.mean))
                    before = design.mean(y, domain=domain, missing="omit")
                except ValueError as error:
                    raise ValueError(f"{variable}{where}: {error}") from None
                figures = map(_figure, [total.value, total.se, mean.value, mean.se])
                interval = " to ".join(map(_figure, mean.interval()))
                rows.append([variable + where, *figures, interval, _figure(before.se)])
                if total.omitted and domain is None:
                    notes.append(
                        f"{outcome} is missing in {total.omitted:,} row(s): its estimates are for the others."
                    )
    return [*aligned(rows), *dict.fromkeys(notes)]


def _figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1e5 else f"{round(value, 9) + 0.0:,.6g}"


def _example() -> Survey:
    """A simulated sample, with exact totals for five variables and a rough one for a sixth."""
    import numpy as np
    import pandas

    from numeric.studies.populations import simulate
    from numeric.survey import Design
    from numeric.tables import Table, Total, code_margins

    population = simulate(size=20_000, candidates=6)
    frame = pandas.DataFrame(population.X, columns=population.names).assign(y=population.y)
    frame["group"] = pandas.qcut(frame.pop("x6"), 3, labels=["low", "middle", "high"])
    totals = [
        Total("group", level, count) for level, count in frame["group"].value_counts(sort=False).items()
    ]
    totals += [Total(name, None, frame[name].sum()) for name in population.names[:5]]
    rng = np.random.default_rng(0)
    totals[-1] = replace(totals[-1], value=totals[-1].value + rng.normal(0, 500), se=500.0)
    sample = population.draw(EXAMPLE_ROWS, rng)
    table = Table.from_frame(frame.iloc[sample.rows].assign(weight=sample.weights), "a simulated sample")
    margins = code_margins(table, totals)
    note = f"In the population of {population.size:,}, the mean of y is {population.y.mean():.6g}."
    return Survey(table, Design(sample.weights, fpc=sample.fpc), replace(margins, notes=(note,)))
