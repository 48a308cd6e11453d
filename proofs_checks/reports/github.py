"""Reports as the workflow commands by which GitHub Actions annotates a pull request.

Each is one line, in which users' text is escaped, so that it can neither end the command nor start another.
"""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from click import unstyle

from proofs_checks.engine.results import Report
from proofs_checks.reports import wording
from proofs_checks.reports.excerpts import headline, problem_lines
from proofs_checks.reports.terminal import result_lines
from theory.language import Span

_LEVELS = ("error", "warning", "notice")
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def _from_root(name: str) -> str:
    """GitHub finds a file from the root of the repository, wherever the step runs."""
    root, path = os.environ.get("GITHUB_WORKSPACE") or Path.cwd(), Path(os.path.abspath(name))
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


def _place(span: Span | None, cell: int | None) -> dict[str, str | int]:
    """Columns count from 1, and may be given only within one line. Those of a cell are not the file's."""
    if span is None:
        return {}
    last = span.source.line_at(max(span.start, span.end - 1))
    place: dict[str, str | int] = {"file": _from_root(span.source.name), "line": span.line, "endLine": last}
    if last == span.line and cell is None:
        place |= {"col": span.column + 1, "endColumn": span.column + max(span.end - span.start, 1)}
    return place


def _command(level: str, title: str, span: Span | None, cell: int | None, lines: Sequence[str]) -> str:
    properties = {"title": f"loewner ({title})", **_place(span, cell)}
    listed = ",".join(f"{key}={str(value).translate(_IN_PROPERTY)}" for key, value in properties.items())
    return f"::{level} {listed}::" + unstyle("\n".join(lines)).translate(_IN_MESSAGE)


def _commands(report: Report, strict: bool) -> Iterator[tuple[str, str]]:
    for problem in report.problems:
        yield "error", _command("error", "error", problem.span, None, problem_lines(problem))
    for result in sorted(report, key=lambda each: -each.sureness):
        if level := wording.level(result, strict):
            span = wording.blamed(result)
            yield level, _command(level, wording.verdict(result), span, result.cell, result_lines(result))
    for query in report.queries:
        level, line = (
            "error" if strict else "warning",
            headline(wording.whereabouts(query), "query", query.reason),
        )
        yield level, _command(level, "query", query.span, query.cell, [line])


def annotations(parts: Sequence[tuple[Report, bool]], quiet: bool = False) -> list[str]:
    """Of reports, each with whether it is judged strictly. What fails is an error, and comes first."""
    found = [each for report, strict in parts for each in _commands(report, strict)]
    levels = ("error", "notice") if quiet else _LEVELS
    return [command for wanted in levels for level, command in found if level == wanted]
