"""`loewner calibrate`: survey weights from a data file and known totals."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from numeric.commands.errors import one_line_errors
from numeric.commands.file_options import Files, Output, check_outputs, file_options, output_options
from numeric.commands.options import FILE, crossed_option, parts, split_names
from numeric.commands.replicates import Replication, replicate_options
from numeric.commands.surveys import (
    DesignColumns,
    Survey,
    data_and_totals,
    design_options,
    given_once,
    load_survey,
    population_options,
    read_labels,
)
from numeric.output import whole_file

if TYPE_CHECKING:
    from numeric.survey import Calibrated, Design
    from numeric.tables import Margins, Table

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
    help="Raking keeps weights positive. Logit needs bounds.",
)
@click.option(
    "--bounds", type=(float, float), metavar="LOW HIGH", help="Limits on new weight / design weight."
)
@click.option(
    "--weight-bounds", type=(float, float), metavar="LOW HIGH", help="Limits on the new weight itself."
)
@crossed_option("--equal-within", "One weight for all the rows of a household, which this identifies.")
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
@click.option(
    "--ratio",
    "ratios",
    metavar="Y/X",
    multiple=True,
    callback=split_names,
    help="Print the total of Y over that of X. May be repeated.",
)
@crossed_option("--by", "Also estimate within each level of this variable. Several are crossed.")
@replicate_options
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
    weight_bounds: tuple[float, float] | None,
    equal_within: tuple[str, ...],
    population: float | None,
    rescale: bool,
    outcomes: tuple[str, ...],
    ratios: tuple[str, ...],
    by: tuple[str, ...],
    replication: Replication,
    plot: Path | None,
    files: Files,
) -> None:
    """Adjust survey weights to meet known totals.

    DATA is a CSV, Excel, Parquet, Stata or SAS file. TOTALS has the columns variable, level (empty for a
    numeric variable) and total, share or percent. A row with a standard error in the column se, or a
    penalty in the column a, is met only roughly. With no files, a simulated sample is calibrated.

    Without --weights each row has weight 1, and `inf` leaves a bound open. With no --psu or --fpc, the
    households of --equal-within are also the clusters, unless a stratum splits one; write PSU:HOUSEHOLD if
    they are numbered within PSUs. -y and --ratio take COLUMN=LEVEL for a count, and leave out rows with a
    missing outcome as a domain. --replicate-weights are whole weights, and --replicate-scales is R's scale
    times rscales.

    `python -m pydoc numeric.tables` has the rules by which files are read and written.
    """
    totals = given_once(totals, named_totals)
    if (data is None) != (totals is None) or (data is None and columns.names):
        raise click.UsageError("give both DATA and TOTALS, or neither for a simulated example")
    if data and (by or replication.jackknife) and not (outcomes or ratios):
        option = "--by" if by else "--jackknife"
        raise click.UsageError(f"{option} applies to estimates: name a variable with --estimate or --ratio")
    if any("/" not in ratio for ratio in ratios):
        raise click.UsageError("--ratio takes two columns, as in --ratio rent/income")
    from rich.console import Console

    from numeric.commands.estimates import Estimates

    with one_line_errors(), Console(stderr=True).status("Reading") as status:
        check_outputs(output.path, plot, [data, totals])
        if data and totals:
            wanted = parts([*by, *equal_within, *outcomes])
            numeric = [*outcomes, *(term.strip() for ratio in ratios for term in ratio.split("/"))]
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
        else:
            survey, outcomes = _example(), outcomes or ("y",)
        table, design, notes = survey.table, survey.design, list(survey.margins.notes)
        if data and not columns.weights:
            notes.insert(0, "No --weights were named, so every design weight is 1.")
        estimates = Estimates(table, outcomes, ratios, by)
        households = read_labels(table, equal_within) if equal_within else None
        if data and equal_within and not replication.supplied and _are_clusters(table, columns, equal_within):
            design = columns.design(table, households)
            notes.append("No --psu was named, so the households are taken as the clusters.")
        if weight_bounds:  # so that a message can name a row whose limits clash as the file numbers it
            design.row_labels = table.row_labels()
        design = replication.applied(design, table, columns.weights)
        replicates = replication.new_columns(design, output.name) if output.path else []
        output.check_room(table, replicates)
        status.update("Calibrating")
        done = _calibrated(
            design, survey.margins, distance, bounds, equal_within=households, weight_bounds=weight_bounds
        )
        report = [f"Calibrated {len(table):,} rows of {table.source}, with the {distance} distance."]
        report += [*table.notes, *notes, "", *_diagnostics(done), *estimates.report(done)]
        status.update("Writing")
        report += ["", *_write(table, done, output, replicates, plot)]
    click.echo("\n".join(report))


def _are_clusters(table: "Table", columns: DesignColumns, households: tuple[str, ...]) -> bool:
    """Whether households can be the PSUs: the design names no other units, and no stratum splits one."""
    if columns.psu or columns.fpc:
        return False
    return not columns.strata or len(set(read_labels(table, households))) == len(
        set(read_labels(table, [*households, *columns.strata]))
    )


def _calibrated(
    design: "Design", margins: "Margins", distance: str, bounds: Any, **limits: Any
) -> "Calibrated":
    from numeric.survey import Infeasible
    from numeric.tables.overlaps import reconciled

    X, targets, soft = margins.blocks()
    try:
        return design.calibrate(X, targets, distance, bounds, soft, **limits)
    except Infeasible:
        reconciled(margins.variables, False, [])  # has the plainer message, if margins overlap and differ
        raise


def _diagnostics(done: "Calibrated") -> list[str]:
    lines = [str(done.diagnostics)]
    if done.diagnostics.negative:
        lines.append("To keep the weights from going negative, use --distance raking or --bounds.")
    if done.replicates is not None:
        lines.append(
            f"Standard errors come from {len(done.replicates.scales):,} {done.replicates.method} replicates, "
            "each calibrated afresh."
        )
    return lines


def _write(
    table: "Table", done: "Calibrated", output: Output, replicates: list[str], plot: Path | None
) -> list[str]:
    """Write the weights, with the replicates under these names, and then the plot."""
    added, what = {output.name: done.weights}, f"the new column {output.name}"
    instructions = []
    if replicates and done.replicates is not None:
        added |= zip(replicates, (weights for _, weights in done.replicate_weights()), strict=True)
        what += f", and the replicates {replicates[0]} to {replicates[-1]}"
        instructions = done.replicates.instructions(output.name, replicates)
    lines = [*output.write(table, added, what), *instructions]
    if plot:
        with whole_file(plot) as scratch:
            done.diagnostics.plot().savefig(scratch)
        lines.append(f"Drew {plot}.")
    return lines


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
