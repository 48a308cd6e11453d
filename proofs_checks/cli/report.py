"""`loewner report`."""

import os
from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import click

from proofs_checks.cli import options
from proofs_checks.cli.named_files import CommandInput, gather, sources
from proofs_checks.cli.output import check_output, echo_lines, progress_bar, write_output
from proofs_checks.settings import Configuration
from theory.lectures import NAMES

if TYPE_CHECKING:
    from proofs_checks.engine.results import Report
    from proofs_checks.reports.page import PageChapter


def _is_page(path: Path) -> bool:
    with open(path, "rb") as file:
        return any(line.strip() == b'<body class="loewner">' for line in file)


def _chapters(
    inputs: Sequence[CommandInput], reports: Sequence["Report"], whole: bool
) -> Iterator["PageChapter"]:
    """Notes are shown formula by formula, if the `whole` of them was checked."""
    from proofs_checks.reports.page import PageChapter

    alone = len({each.chapter.path.parent for each in inputs if each.chapter}) == 1
    for number, (each, report) in enumerate(zip(inputs, reports, strict=True)):
        if not (report.results or report.problems or report.skipped or report.queries):
            continue
        if each.chapter:
            from proofs_checks.reports.sheets import sheet

            title = each.title.removeprefix(f"{each.chapter.path.parent}{os.sep}") if alone else each.title
            yield PageChapter(title, report, notes=True, sheet=sheet(each.chapter, report) if whole else None)
        elif each.path:
            yield PageChapter(each.path.name if each.title == str(each.path) else each.title, report)
        else:
            from proofs_checks.reports.pictures import FIGURES

            introduction = (import_module(f"theory.{NAMES[number]}").__doc__ or "").partition("\n\n")[2]
            yield PageChapter(
                each.title, report, introduction, [draw() for draw in FIGURES.get(NAMES[number], ())]
            )


@click.command()
@options.files
@click.option(
    "--output", "-o", type=options.PATH, metavar="OUT.html", required=True, help="The page to write."
)
@click.option("--title", help="The title of the page.")
@options.only
@options.settings
@options.no_cache
@options.jobs
@click.pass_context
def report(
    context: click.Context,
    files: tuple[Path, ...],
    output: Path,
    title: str | None,
    only: tuple[str, ...],
    configuration: Configuration,
    no_cache: bool,
    jobs: int | None,
) -> None:
    """Write the lessons of whole files as one offline page.

    FILE is as for `check`, and with none the page is of the built-in lectures. It exits 0 even if it shows
    false claims, and 1 if a declaration is faulty or a file gave no claims.
    """
    from proofs_checks.cli.judging import Judging
    from proofs_checks.engine.results import Report
    from proofs_checks.reports import page, terminal

    inputs = gather(files, configuration)
    check_output(output, sources(inputs, configuration), _is_page)
    reports = Judging(inputs, only, jobs=jobs, cache=not no_cache).reports()
    whole = Report.joined(reports)
    echo_lines(terminal.report_lines(Report(problems=whole.problems)))
    if not (whole.results or whole.skipped or whole.queries):
        raise click.ClickException(f"there is no claim to report, so {output} was not written")
    chapters = list(_chapters(inputs, reports, not only))
    usual = "Checked claims" if files else "The matrix results of linear estimation"
    with progress_bar("Writing the lessons", len(whole)) as advance:
        title = title or (chapters[0].title if len(chapters) == 1 else usual)
        text = page.page(title, chapters, advance, jobs, cache=not no_cache)
    write_output(output, text)
    echo_lines([f"Wrote {output}. {terminal.summary(whole)}"])
    context.exit(1 if whole.problems else 0)
