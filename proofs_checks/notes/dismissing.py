"""Alarms that an author has put aside: by a comment, or in a baseline file."""

import json
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from proofs_checks.engine.results import Query, Report, Result, Skipped, Verdict
from theory.language import Problem, Source, Span
from theory.notes.books import Chapter
from theory.notes.document import Math
from theory.notes.files import read_passages

Alarm = Result | Query
_COMMENT = re.compile(r"(?i)(?:(?<!\\)%+|<!--+)\s*loewner:?\s*ignore\b")
_FORMAT = "loewner baseline"
_KINDS = ("slip", "query")
_LONGEST_QUOTATION = 300  # characters of a formula in a baseline


def alarms(report: Report) -> Iterator[Alarm]:
    """The slips and the queries."""
    slips = (result for result in report if result.verdict in (Verdict.REFUTED, Verdict.ILL_FORMED))
    yield from (slip for slip in slips if slip.claim.span and not slip.passes())
    yield from (query for query in report.queries if query.span)


def span_of(alarm: Alarm) -> Span:
    span = alarm.span if isinstance(alarm, Query) else alarm.claim.span
    assert span
    return span


def _without(report: Report, dismissed: Callable[[Alarm], bool], reason: str) -> Report:
    gone = {id(alarm): alarm for alarm in alarms(report) if dismissed(alarm)}
    places = ((span_of(alarm), alarm.cell) for alarm in gone.values())
    skipped = (Skipped(span.source.name, span.line, reason, cell, span, True) for span, cell in places)
    return replace(
        report,
        results=tuple(result for result in report if id(result) not in gone),
        queries=tuple(query for query in report.queries if id(query) not in gone),
        skipped=(*report.skipped, *skipped),
    )


def _lines(math: Math) -> range:
    return range(math.span.line, math.span.source.line_at(math.span.end) + 1)


def _lines_dismissed(source: Source, formulas: list[Math], alarmed: set[int]) -> Iterator[int]:
    """A comment speaks of its own line, or if it stands alone, of the next one that has any text.

    Where that line has no alarm, it speaks of the whole of the display that the line belongs to.
    """
    displays = {line: math for math in formulas if math.display for line in _lines(math)}
    for comment in _COMMENT.finditer(source.text):
        line = source.line_at(comment.start())
        alone = not source.text[source.line_starts[line - 1] : comment.start()].strip(' \t>"')
        if alone and line not in displays:
            later = range(line + 1, len(source.line_starts) + 1)
            line = next((n for n in later if source.line_text(n).replace("\\n", "").strip(' \t>",')), line)
            if source.line_text(line).lstrip().startswith("```"):  # the fence of a display
                line += 1
        yield from _lines(displays[line]) if line in displays and line not in alarmed else [line]


def after_comments(report: Report, chapter: Chapter) -> Report:
    """The alarms that a comment `loewner: ignore` dismisses become skipped links."""
    alarmed: dict[Source, set[int]] = {}
    for span in map(span_of, alarms(report)):
        alarmed.setdefault(span.source, set()).add(span.line)
    if not alarmed:
        return report
    formulas = [piece for piece in chapter.pieces() if isinstance(piece, Math)]
    lines = {
        source: set(_lines_dismissed(source, [each for each in formulas if each.span.source is source], own))
        for source, own in alarmed.items()
    }
    return _without(
        report, lambda alarm: span_of(alarm).line in lines[span_of(alarm).source], "a comment dismisses it"
    )


class Baseline:
    """Alarms that are known, by their file, their kind and their words, so that their lines may move."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.known: Counter[tuple[str, str, str]] = Counter()

    @classmethod
    def read(cls, path: Path) -> "Baseline":
        """Raises OSError, or a Problem that names the file."""
        baseline, text = cls(path), "".join(passage.text for passage in read_passages(path))
        try:
            data = json.loads(text)
            if (data["format"], data["version"]) != (_FORMAT, 1):
                raise KeyError
            baseline.known.update((each["file"], each["kind"], each["formula"]) for each in data["alarms"])
            if not all(
                kind in _KINDS and type(file) is type(words) is str for file, kind, words in baseline.known
            ):
                raise TypeError
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            cause = f": {error}" if isinstance(error, json.JSONDecodeError) else ""
            advice = "`loewner check --write-baseline` writes one"
            raise Problem("syntax", f"{path} is not a baseline of version 1{cause}", advice=advice) from None
        return baseline

    def _file(self, name: str | Path) -> str:
        return Path(os.path.relpath(os.path.realpath(name), self.path.resolve().parent)).as_posix()

    def _entry(self, alarm: Alarm, chapter: Chapter) -> tuple[str, str, str]:
        """The words are those of its formula, up to the end of its link."""
        span = span_of(alarm)
        math = chapter.formula_at(span)
        words = " ".join(Span(span.source, math.span.start if math else span.start, span.end).text.split())
        kind = "query" if isinstance(alarm, Query) else "slip"
        return self._file(span.source.name), kind, words[-_LONGEST_QUOTATION:]

    def forget(self, chapter: Chapter) -> None:
        """Drops what is known of the files of a chapter."""
        files = set(map(self._file, chapter.files))
        self.known = Counter({entry: count for entry, count in self.known.items() if entry[0] not in files})

    def add(self, report: Report, chapter: Chapter) -> None:
        self.known.update(self._entry(alarm, chapter) for alarm in alarms(report))

    def applied(self, report: Report, chapter: Chapter) -> Report:
        """Each entry excuses one alarm, and is then used up."""

        def is_known(alarm: Alarm) -> bool:
            entry = self._entry(alarm, chapter)
            self.known[entry] -= 1
            return self.known[entry] >= 0

        return _without(report, is_known, "it is in the baseline")

    def text(self) -> str:
        entries = (
            dict(zip(("file", "kind", "formula"), each, strict=True))
            for each in sorted(self.known.elements())
        )
        lines = ",\n".join(map(json.dumps, entries))
        return f'{{"format": "{_FORMAT}", "version": 1, "alarms": [\n{lines}\n]}}\n'
