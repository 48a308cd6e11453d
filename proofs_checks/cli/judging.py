"""Inputs to reports. Nothing passes because it was not checked."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from proofs_checks.cli import Refusal
from proofs_checks.cli.inputs import Input, emptiness, require
from proofs_checks.cli.output import progress_bar
from proofs_checks.engine.checking import Checker
from proofs_checks.engine.results import Report, Result, Verdict
from proofs_checks.engine.running import Step, decided, repaired, run
from proofs_checks.engine.workers import spread
from proofs_checks.reports.wording import internal_error
from theory.language import Problem
from theory.language.source import suggestion


def _guarded(steps: Sequence[Step[Result]], checker: Checker, place: int) -> Result:
    """A fault of ours in one claim does not cost the user the rest of the file. It is always said."""
    result, remark = Result(checker.claims[place], Verdict.UNKNOWN), ""
    try:
        for step in steps:
            result = step(checker, place)
    except ModuleNotFoundError:
        raise
    except Exception as error:
        remark = internal_error(error)
    return replace(result, remark=remark) if remark else result


def _notes_report(path: Path, macros: Sequence[Path]) -> Report:
    from proofs_checks.notes import check_notes

    try:
        return check_notes(path, macros)
    except Problem as problem:
        return Report(problems=(problem,))


def require_names(wanted: Iterable[str], known: Collection[str]) -> None:
    for name in wanted:
        if name not in known:
            near = suggestion(name, known)
            raise Refusal(f"no claim is named {name!r}" + f" ({near})" * bool(near))


def judge(
    inputs: Sequence[Input],
    macros: Sequence[Path] = (),
    only: Collection[str] | None = None,
    repairs: bool = True,
    jobs: int | None = None,
) -> list[Report]:
    """A report for each input. A file that was named and holds no claim has that as its problem."""
    require(macros)
    notes = [each.path for each in inputs if each.model is None and each.path]
    with progress_bar("Reading notes", len(notes)) as advance:
        found = spread(partial(_notes_report, macros=macros), [[path] for path in notes], advance, jobs)
    read = dict(zip(notes, found, strict=True))
    models = [each.model for each in inputs if each.model]
    names = [claim.name for model in models for claim in model.claims]
    known = {*names, *(result.name for report in read.values() for result in report)}
    faulty = any(model.problems for model in models) or any(report.problems for report in read.values())
    if known or not faulty:
        require_names(only or (), known)
    with progress_bar("Checking", sum(only is None or name in only for name in names)) as advance:
        step = partial(_guarded, (decided, repaired) if repairs else (decided,))
        checked = iter(run(models, step, only, advance, jobs))
    reports = []
    for each in inputs:
        if each.model:
            report, empty = Report(tuple(next(checked)), tuple(each.model.problems)), not each.model.claims
        else:
            report = read[Path(each.title)]
            empty = not (report.results or report.queries)
            if only is not None:
                report = Report(tuple(result for result in report if result.name in only), report.problems)
        if empty and not report.problems and (each.named or not known):
            report = replace(report, problems=(emptiness(each.title),))
        reports.append(report)
    return reports
