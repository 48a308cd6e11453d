"""`loewner explain`."""

import os
from pathlib import Path

import click

from proofs_checks.cli import Refusal, options
from proofs_checks.cli.named_files import gather
from proofs_checks.cli.output import echo_lines
from proofs_checks.settings import Configuration
from theory.notes import SUFFIXES


def _is_path(first: str, others: tuple[Path, ...]) -> bool:
    """Whether the first argument names input. Before a file, a claim may share its name with a folder."""
    path = Path(first)
    if path.suffix.lower() in (".claims", ".py", *SUFFIXES):
        return True
    return os.path.isdir(path) and not others


@click.command()
@click.argument("name", metavar="[NAME]")
@options.files
@click.option("--latex", is_flag=True, help="Print LaTeX, to paste into notes.")
@options.settings
@options.no_cache
@click.pass_context
def explain(
    context: click.Context,
    name: str,
    files: tuple[Path, ...],
    latex: bool,
    configuration: Configuration,
    no_cache: bool,
) -> None:
    """Show one claim, or every claim of some files, as a lesson.

    That is its proof, a worked example and why each hypothesis is there or, if it is false, a counterexample
    and repairs. With no NAME, each claim is shown in turn. With no FILE, NAME is a claim of the built-in
    lectures.
    """
    from proofs_checks.cli.judging import Judging
    from proofs_checks.engine.results import Report
    from proofs_checks.reports.excerpts import problem_lines
    from proofs_checks.reports.latex import lesson_latex
    from proofs_checks.reports.outline import taught
    from proofs_checks.reports.text import lesson_lines

    only = {name}
    if _is_path(name, files):
        if stray := next((x for x in files if not x.suffix and not os.path.exists(x)), None):
            raise Refusal(f"the name of the claim comes first: `loewner explain {stray} {name}`")
        only, files = set(), (Path(name), *files)
    report = Report.joined(Judging(gather(files, configuration), only, cache=not no_cache).reports())
    echo_lines((line for problem in report.problems for line in problem_lines(problem)), error=True)
    for number, result in enumerate(report):
        if number:
            echo_lines([""])
        echo_lines((lesson_latex if latex else lesson_lines)(taught(result)))
    context.exit(1 if report.problems else 0)
