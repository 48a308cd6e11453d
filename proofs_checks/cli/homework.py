"""`loewner check --against`."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from proofs_checks.cli import Refusal
from proofs_checks.cli.named_files import files_inside, is_notes, not_checked, require, say_passed_over
from proofs_checks.cli.output import echo_lines, progress_bar
from proofs_checks.engine.results import Report
from proofs_checks.engine.workers import spread
from proofs_checks.homework import Exercise, mark
from proofs_checks.reports import terminal
from proofs_checks.reports.excerpts import coloured, printable
from theory.language import Problem, read_source
from theory.language.source import suggestion


def _marked(
    path: Path, exercise: Exercise, only: Collection[str], show_answers: bool, jobs: int | None, cache: bool
) -> Report:
    """One student's file never costs the others their marks."""
    try:
        return mark(read_source(path), exercise, only, show_answers=show_answers, jobs=jobs, use_cache=cache)
    except Problem as problem:
        return Report(problems=(problem,))
    except OSError as error:
        return Report(problems=(Problem("syntax", f"{path} cannot be read: {error.strerror}"),))
    except Exception as error:
        return Report(problems=(not_checked(path, error),))


def _answer_files(paths: Sequence[Path], exercise: Exercise) -> list[Path]:
    """A folder stands for its claims files, other than the exercise's. No settings in it are read."""
    own, files, passed_over = set(map(os.path.realpath, exercise.files)), list[Path](), dict[Path, str]()

    def keeps(path: Path) -> bool:
        return not is_notes(path) and os.path.realpath(path) not in own

    for path in paths:
        found = files_inside(path, keeps, passed_over) if path.is_dir() else [path]
        if not found:
            raise Refusal(f"{path} holds no claims files of answers")
        files += found
    say_passed_over(passed_over)
    return list(dict.fromkeys(files))


def marked(
    paths: Sequence[Path],
    against: Path,
    only: Collection[str],
    show_answers: bool,
    jobs: int | None,
    cache: bool,
) -> Iterator[tuple[Path, Report]]:
    if not paths:
        raise Refusal(f"name the answers too: `loewner check answers.claims --against {against}`")
    require([*paths, against])
    for path in (*paths, against):
        if not path.is_dir() and (is_notes(path) or path.suffix.lower() == ".py"):
            raise Refusal(f"{path} is no claims file, as an exercise and its answers have to be")
    exercise = Exercise(against)
    for name in sorted(set(only).difference(exercise.named)):
        near = suggestion(name, exercise.named)
        raise Refusal(f"no question is named {name!r}" + (f" ({near})" if near else ""))
    files = _answer_files(paths, exercise)
    each = partial(
        _marked,
        exercise=exercise,
        only=only,
        show_answers=show_answers,
        jobs=1 if files[1:] else jobs,
        cache=cache,
    )
    with closing(spread(each, files, jobs)) as reports, progress_bar("Marking", len(files)) as advance:
        for report, file in zip(reports, files, strict=True):
            advance(report)
            yield file, report


def echo_marks(marks: Iterable[tuple[Path, Report]], strict: bool, quiet: bool) -> list[Report]:
    """Each file's verdicts as they are reached and, for several files, a line for each at the end."""
    reports = {}
    for path, report in marks:
        reports[path] = report
        echo_lines(terminal.spaced(terminal.report_groups(report, strict, quiet)))
    if len(reports) > 1:
        width = max(len(str(path)) for path in reports)
        for path, report in reports.items():
            outcome = coloured("passed" if report.passes(strict) else "failed")
            echo_lines([f"{printable(str(path)):{width}}  {outcome}  {terminal.counts(report)}"])
        echo_lines([""])
    return list(reports.values())
