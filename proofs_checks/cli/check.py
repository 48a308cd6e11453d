"""`loewner check`."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from proofs_checks.cli import Refusal, options
from proofs_checks.cli.judging import Judging, ReportPiece
from proofs_checks.cli.named_files import CommandInput, gather, sources
from proofs_checks.cli.output import check_output, echo_json, echo_lines, progress_bar, write_output
from proofs_checks.cli.piped import piped
from proofs_checks.cli.watching import watched
from proofs_checks.engine.certificates import dumps, merged, read
from proofs_checks.engine.results import Report
from proofs_checks.engine.workers import spread
from proofs_checks.reports import books, terminal
from proofs_checks.reports.excerpts import plural
from proofs_checks.settings import Configuration
from theory.language import Problem

if TYPE_CHECKING:
    from proofs_checks.notes.dismissing import Baseline


def _run_test(name: str) -> tuple[str, bool, str]:
    from proofs_checks.properties.lectures import PROPERTIES

    try:
        return name, True, next(test for test in PROPERTIES if test.name == name).run()
    except AssertionError as failure:
        return name, False, str(failure)


def _test_estimators(jobs: int | None) -> list[tuple[str, bool, str]]:
    from proofs_checks.properties.lectures import PROPERTIES

    outcomes = []
    with progress_bar("Testing the estimators", len(PROPERTIES)) as advance:
        for outcome in spread(_run_test, [test.name for test in PROPERTIES], jobs):
            outcomes.append(outcome)
            advance(outcome)
    return outcomes


def _echo_as_reached(judging: Judging, quiet: bool, hypotheses: bool, brief: bool) -> list[Report]:
    """In `brief`, the notes wait until they are all checked, so that the surest slip can come first."""
    reached: list[ReportPiece] = []
    chapters: dict[int, Report] = {}

    def groups() -> Iterator[list[str]]:
        for piece in pieces:
            reached.append(piece)
            strict = judging.inputs[piece.source].strict
            if brief and piece.source in judging.notes:
                chapters[piece.source] = chapters.get(piece.source, Report()) + piece.report
            elif not piece.late:
                yield from terminal.report_groups(piece.report, strict, quiet, hypotheses)
            elif not (quiet and piece.report.passes(strict)):
                yield from filter(None, map(terminal.late_repair_lines, piece.report))
        for strict in (True, False):
            alike = (report for n, report in chapters.items() if judging.inputs[n].strict == strict)
            yield from books.alarm_groups(Report.joined(alike), strict, quiet)

    with closing(judging.pieces()) as pieces:
        echo_lines(terminal.spaced(groups()))
    if chapters and not quiet:
        echo_lines(books.unread_lines(judging.notes.values()))
        echo_lines(books.chapter_lines([(judging.inputs[n].title, each) for n, each in chapters.items()]))
    return judging.reports(reached)


def _read_baseline(path: Path) -> "Baseline":
    from proofs_checks.notes.dismissing import Baseline

    return Baseline.read(path)


def _write_baseline(path: Path, inputs: Sequence[CommandInput], jobs: int | None, cache: bool) -> Report:
    """What the file says of other notes stays. Gives the faults that kept anything from being checked."""
    from proofs_checks.notes.dismissing import Baseline

    baseline = Baseline.read(path) if path.exists() and path.stat().st_size else Baseline(path)
    notes = [each for each in inputs if each.chapter]
    if not notes:
        raise Refusal("a baseline holds the alarms of notes, and no notes were named")
    judging = Judging(notes, jobs=jobs, cache=cache)
    reports = judging.reports()
    for chapter in judging.notes.values():
        baseline.forget(chapter)
    for chapter, report in zip(judging.notes.values(), reports, strict=True):
        baseline.add(report, chapter)
    write_output(path, baseline.text())
    echo_lines([f"Wrote {path}, with {plural(baseline.known.total(), 'alarm')}."])
    return Report(problems=Report.joined(reports).problems)


def _holds_certificates(path: Path) -> bool:
    try:
        read(path)
    except Problem:
        return False
    return True


def _save(path: Path, report: Report) -> None:
    """Adds the proofs to those that the file holds."""
    proofs = [(result.claim, result.certificate) for result in report if result.certificate]
    saved = read(path) if path.exists() and path.stat().st_size else []
    write_output(path, dumps(merged(proofs, saved)))


def _echo_end(parts: Sequence[tuple[Report, bool]], form: str, quiet: bool) -> None:
    """All that is printed of these reports, each with its strictness, or in `text` the last line of it."""
    if form == "json":
        from proofs_checks.reports.data import report_data

        echo_json(report_data(parts))
        return
    if form == "github":
        from proofs_checks.reports.github import annotations

        echo_lines(annotations(parts, quiet))
    failed = not all(report.passes(strict) for report, strict in parts)
    echo_lines([terminal.summary(Report.joined(report for report, _ in parts), strict=failed)])


@click.command()
@options.files
@watched
@piped
@options.as_json
@click.option(
    "--output-format",
    type=click.Choice(["text", "json", "github"]),
    help="`github` prints annotations for GitHub Actions. [default: text]",
)
@click.option("--strict/--no-strict", default=None, help="Also fail on `conditional`, `tested` and queries.")
@options.only
@options.settings
@click.option(
    "--exclude",
    "--extend-exclude",
    metavar="PATTERN",
    multiple=True,
    help="Also leave these out. Repeatable.",
)
@click.option(
    "--force-exclude",
    is_flag=True,
    help="Treat each FILE as if it were found in a folder: it may be excluded, or hold no claim.",
)
@click.option(
    "--against",
    type=options.PATH,
    metavar="EXERCISE.claims",
    help="Hold each FILE of answers to the declarations and questions of this exercise.",
)
@click.option("--show-answers", is_flag=True, help="With --against, answer the questions that failed.")
@click.option("--certificates", type=options.PATH, metavar="OUT.json", help="Save the proofs, for `verify`.")
@click.option("--quiet", "-q", is_flag=True, help="Show only what fails or is narrowed, and the summary.")
@click.option("--all", "everything", is_flag=True, help="Show every link of notes, not only the alarms.")
@options.baseline
@click.option(
    "--write-baseline", type=options.PATH, metavar="OUT.json", help="Record the alarms of notes as known."
)
@click.option("--hypotheses", is_flag=True, help="Show what each verdict took from the notes, and where.")
@click.option("--no-repairs", is_flag=True, help="Do not look for repairs of false claims.")
@options.no_cache
@options.jobs
@click.pass_context
def check(
    context: click.Context,
    files: tuple[Path, ...],
    as_json: bool,
    output_format: str | None,
    strict: bool | None,
    only: tuple[str, ...],
    configuration: Configuration,
    exclude: tuple[str, ...],
    force_exclude: bool,
    against: Path | None,
    show_answers: bool,
    certificates: Path | None,
    quiet: bool,
    everything: bool,
    baseline: Path | None,
    write_baseline: Path | None,
    hypotheses: bool,
    no_repairs: bool,
    no_cache: bool,
    jobs: int | None,
) -> None:
    """Prove or refute each claim.

    A FILE is a .claims file, a Python module that defines a Model, notes (.tex, .md, .Rmd, .qmd, .Rnw,
    .ipynb), a folder of them, or - for standard input. With none, the built-in lectures are checked and the
    estimators are tested against their formulas.

    Exits 0 when no claim is refuted, ill-formed or unknown, 1 otherwise, and 2 on a wrong call.
    """
    if as_json and output_format not in (None, "json"):
        raise Refusal(f"--json cannot go with --output-format {output_format}")
    form = "json" if as_json else output_format or "text"
    if write_baseline and (form != "text" or only or certificates or baseline):
        raise Refusal("--write-baseline cannot go with --json, --only, --certificates or --baseline")
    known = _read_baseline(baseline) if baseline else None
    configuration = replace(configuration, strict=strict, exclude=exclude)
    if against:
        if certificates or baseline or write_baseline or exclude or force_exclude:
            raise Refusal("--against cannot go with certificates, a baseline or exclusions")
        from proofs_checks.cli.homework import echo_marks, marked

        strict = configuration.of(against).strict  # never the settings of a student's folder
        marks = marked(files, against, only, show_answers, jobs, not no_cache)
        reports = echo_marks(marks, strict, quiet) if form == "text" else [report for _, report in marks]
        _echo_end([(report, strict) for report in reports], form, quiet)
        context.exit(0 if Report.joined(reports).passes(strict) else 1)
    if show_answers:
        raise Refusal("--show-answers needs --against")
    inputs = gather(files, configuration, force_exclude)
    if write_baseline:
        check_output(write_baseline, sources(inputs, configuration), lambda path: bool(_read_baseline(path)))
        faults = _write_baseline(write_baseline, inputs, jobs, not no_cache)
        echo_lines(terminal.report_lines(faults))
        context.exit(0 if faults.passes() else 1)
    if certificates:
        check_output(certificates, sources(inputs, configuration), _holds_certificates)
    overview = not files and not only and form != "github"
    # The overview of the lectures gives each slip's own note, and no repairs.
    repairs = not no_repairs and (form == "json" or not overview)
    judging = Judging(
        inputs,
        only,
        repairs=repairs,
        jobs=jobs,
        cache=not no_cache,
        baseline=known,
        allow_empty=force_exclude,
    )
    brief = not (everything or hypotheses or only)
    if form != "text" or overview:
        reports = judging.reports()
    else:
        reports = _echo_as_reached(judging, quiet, hypotheses, brief)
    parts = [(part, each.strict) for each, part in zip(inputs, reports, strict=True)]
    report = Report.joined(reports)
    tests = _test_estimators(jobs) if overview else []
    passed = all(part.passes(its_strict) for part, its_strict in parts) and all(ok for _, ok, _ in tests)
    if certificates:
        _save(certificates, report)
    if overview and form == "json":
        from proofs_checks.reports.data import report_data

        properties = [{"name": name, "passed": ok, "message": message} for name, ok, message in tests]
        echo_json(report_data(parts) | {"properties": properties, "passed": passed})
    elif overview:
        lectures = [(each.title, part) for each, part in zip(inputs, reports, strict=True)]
        echo_lines(terminal.lecture_lines(lectures, tests, bool(strict), quiet))
    else:
        _echo_end(parts, form, quiet)
    context.exit(0 if passed else 1)
