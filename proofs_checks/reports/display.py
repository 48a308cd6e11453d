"""Results and reports as Python gives them to a user: they print, and display in a notebook."""

from collections.abc import Iterable
from dataclasses import replace

from proofs_checks.engine.results import Report, Result


def _plain(lines: Iterable[str]) -> str:
    from click import unstyle

    return unstyle("\n".join(lines))


class ShownResult(Result):
    def __str__(self) -> str:
        """What `loewner check` prints of it."""
        from proofs_checks.reports.terminal import result_lines

        return _plain(result_lines(self))

    def _repr_html_(self) -> str:
        from proofs_checks.reports.page import result_html

        return result_html(self)


class ShownReport(Report):
    def __str__(self) -> str:
        """What `loewner check` prints of it."""
        from proofs_checks.reports.terminal import report_lines, summary

        return _plain([*report_lines(self), summary(self)])

    def _repr_html_(self) -> str:
        from proofs_checks.reports.page import report_html

        return report_html(self)


def shown_result(result: Result) -> ShownResult:
    return ShownResult(**vars(result))


def shown(report: Report) -> ShownReport:
    return replace(ShownReport(**vars(report)), results=tuple(map(shown_result, report)))
