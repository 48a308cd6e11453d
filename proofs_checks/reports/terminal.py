"""Diagnostics and summaries as lines of text."""

from collections.abc import Iterable, Iterator, Sequence

from proofs_checks.engine.results import Report, Result, Verdict
from proofs_checks.reports import wording
from proofs_checks.reports.excerpts import (
    coloured,
    excerpt,
    headline,
    labelled,
    place,
    plural,
    printable,
    problem_lines,
)


def result_lines(result: Result, hypotheses: bool = False) -> list[str]:
    """A proved claim takes one line, and any other gets a diagnostic."""
    lines = [wording.result_headline(result)]
    if result.verdict != Verdict.PROVED or not result.passes():
        lines += excerpt(wording.blamed(result))
    return lines + detail_lines(result, hypotheses)


def detail_lines(result: Result, hypotheses: bool = False) -> list[str]:
    """What a diagnostic says below its excerpt."""
    lines: list[str] = []
    if result.counterexample:
        # Only a false claim pays for these imports.
        from proofs_checks.reports.evidence import counterexample, failing
        from proofs_checks.reports.text import evidence_lines

        example = counterexample(result)
        if example:
            evidence = failing(example)
            lines += evidence_lines(evidence.only_given() if result.is_withheld else evidence)
    lines += [labelled(label, text) for label, text in wording.remarks(result)]
    if hypotheses:
        for each in result.hypotheses or ():
            lines.append(labelled("using", f"`{each.statement}` ({wording.origin(each, result)})"))
    if result.claim.note and result.verdict != Verdict.PROVED:
        lines.append(labelled("note", result.claim.note))
    return lines + [labelled("help", wording.advice(repair)) for repair in result.repairs]


def spaced(groups: Iterable[list[str]]) -> Iterator[str]:
    """The lines of each group, with an empty line around those that are diagnostics, and one at the end."""
    empty = True
    for lines in groups:
        long = len(lines) > 2
        if long and not empty:
            yield ""
        yield from lines
        if long:
            yield ""
        empty = long
    if not empty:
        yield ""


def late_repair_lines(result: Result) -> list[str]:
    """What was found after the verdict had been shown."""
    lines = [labelled("help", wording.advice(repair)) for repair in result.repairs]
    if result.remark:
        lines.append(labelled("note", result.remark))
    if not lines:
        return []
    title = headline(place(result.claim.span), "repair", result.name, "tested")
    return [title, *excerpt(wording.blamed(result)), *lines]


def report_lines(report: Report) -> Iterator[str]:
    return spaced(report_groups(report))


def report_groups(
    report: Report, strict: bool = False, quiet: bool = False, hypotheses: bool = False
) -> list[list[str]]:
    """Every problem, result, query and skipped display, or if `quiet` only what fails or is narrowed."""
    groups = [problem_lines(problem) for problem in report.problems]
    listed = (result for result in report if not quiet or result.narrowed or not result.passes(strict))
    groups += [result_lines(result, hypotheses) for result in listed]
    if strict or not quiet:
        groups += [[headline(wording.whereabouts(each), "query", each.reason)] for each in report.queries]
    if not quiet:
        groups += [[headline(wording.whereabouts(each), "skipped", each.reason)] for each in report.skipped]
    return groups


def counts(report: Report) -> str:
    return ", ".join(coloured(f"{count:,} {words}", kind) for count, words, kind in wording.tally(report))


def summary(report: Report, strict: bool = False) -> str:
    line = plural(len(report), "claim")
    if counted := counts(report):
        line += f": {counted}"
    if report.passes() and not report.passes(strict):
        wanted = "every claim proved, and no query" if report.queries else "every claim proved"
        return f"{line} (--strict wants {wanted})"
    return line


def lecture_lines(
    lectures: Sequence[tuple[str, Report]], tests: Sequence[tuple[str, bool, str]], strict: bool, quiet: bool
) -> Iterator[str]:
    """The built-in lectures at a glance: the slips, the tests, what went wrong, and a line for each."""
    whole = Report.joined(report for _, report in lectures)
    if not quiet and (slips := list(filter(wording.caught, whole))):
        yield "Slips as printed"
        width = max(len(result.name) for result in slips)
        for result in slips:
            verdict = coloured(f"{result.verdict:10}", "caught")
            yield f"  {verdict}  {result.name:{width}}  {result.claim.note}"
        yield ""
    yield from _test_lines([test for test in tests if not (quiet and test[1])])
    yield from spaced(result_lines(result) for result in whole if result.narrowed or not result.passes(True))
    yield "Lectures"
    width = max(len(title) for title, _ in lectures)
    for title, report in lectures:
        yield f"  {title:{width}}  {counts(report)}"
    yield ""
    passed = sum(ok for _, ok, _ in tests)
    good = whole.passes(strict) and passed == len(tests)
    verdict = coloured("All as expected.", "passed") if good else coloured("Not all came out as expected.")
    yield f"{verdict} {summary(whole, strict)}. Tests of the estimators: {passed} of {len(tests)} passed."


def _test_lines(tests: Sequence[tuple[str, bool, str]]) -> Iterator[str]:
    """Each property test, as its name, whether it passed, and what it said."""
    if tests:
        yield "Estimators against the formulas"
        width = max(len(name) for name, _, _ in tests)
        for name, passed, message in tests:
            first, *rest = map(printable, message.splitlines() or [""])
            yield f"  {coloured('passed' if passed else 'failed')}  {name:{width}}  {first}"
            yield from (f"      {line}" for line in rest)
        yield ""
