"""Inputs to reports. Nothing passes because it was not checked."""

from collections.abc import Collection, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from proofs_checks.cli import Refusal
from proofs_checks.cli.named_files import CommandInput, emptiness, not_checked
from proofs_checks.cli.output import progress_bar
from proofs_checks.engine.cache import Cache
from proofs_checks.engine.results import Report
from proofs_checks.engine.workers import spread
from proofs_checks.running import Run
from theory import Model
from theory.language import Claim, Problem, Span, content_key, core_of
from theory.language.source import suggestion

if TYPE_CHECKING:
    from proofs_checks.notes.dismissing import Baseline
    from theory.notes.books import Chapter


class ReportPiece(NamedTuple):
    """A part of the report of the input at `source`. A `late` one repeats a result, with its repairs."""

    source: int
    report: Report
    late: bool = False


def _notes_report(chapter: "Chapter", cache: Cache) -> Report:
    from proofs_checks.notes.checking import check_chapter

    try:
        return check_chapter(chapter, cache)
    except Problem as problem:
        return Report(problems=(problem,))
    except OSError:
        raise
    except Exception as error:
        return Report(problems=(not_checked(chapter.path, error),))


class _Repeats:
    """A line of an included file counts once, unless the lines above give it another meaning."""

    def __init__(self, models: Iterable[Model]) -> None:
        self.included = {path.resolve() for model in models for path in model.included}
        self.seen: set[tuple[Path, int, str]] = set()

    def is_new(self, span: Span | None, meaning: str) -> bool:
        if (
            not self.included
            or span is None
            or (file := Path(span.source.name).resolve()) not in self.included
        ):
            return True
        is_new = (file, span.start, meaning) not in self.seen
        self.seen.add((file, span.start, meaning))
        return is_new

    def is_new_claim(self, claim: Claim) -> bool:
        return not self.included or self.is_new(claim.span, content_key(core_of(claim)))


class Judging:
    """The checking of the inputs of one command."""

    def __init__(
        self,
        inputs: Sequence[CommandInput],
        only: Collection[str] = (),
        *,
        repairs: bool = False,
        jobs: int | None = None,
        cache: bool = True,
        baseline: "Baseline | None" = None,
        allow_empty: bool = False,
    ) -> None:
        self.inputs, self.only, self.jobs = inputs, set(only) or None, jobs
        self.models = {source: each.model for source, each in enumerate(inputs) if each.model}
        self.notes = {source: each.chapter for source, each in enumerate(inputs) if each.chapter}
        self.cache, self.baseline, self.allow_empty = cache, baseline, allow_empty
        self.sources = [source for source, model in self.models.items() for _ in model.claims]
        self.run = Run([claim for model in self.models.values() for claim in model.claims], repairs, cache)
        self.names = {claim.name for claim in self.run.checker.claims}
        self.dismissed = False
        self.faulty = any(model.problems for model in self.models.values())
        self.empty = [source for source, model in self.models.items() if not (model.claims or model.problems)]

    def pieces(self) -> Generator[ReportPiece, None, None]:
        """As they are reached: the faulty lines of models, their verdicts, the notes, then slow repairs."""
        if not self.notes:
            self._require_names()
        repeats = _Repeats(self.models.values())
        for source, model in self.models.items():
            problems = [one for one in model.problems if repeats.is_new(one.span, one.message)]
            yield ReportPiece(source, Report(problems=tuple(problems)))
        claims = self.run.checker.claims
        places = [place for place in self.run.places(self.only) if repeats.is_new_claim(claims[place])]
        with progress_bar("Checking", len(places)) as advance:
            for place, result in self.run.verdicts(places, self.jobs):
                advance(result)
                yield ReportPiece(self.sources[place], Report((result,)))
        yield from self._read_notes()
        self._require_names()
        for source in self.empty:
            if self.inputs[source].named or not (self.names or self.dismissed or self.allow_empty):
                yield ReportPiece(source, Report(problems=(emptiness(self.inputs[source].title),)))
        with progress_bar("Looking for repairs", len(self.run.unfinished)) as advance:
            for place, result in self.run.slow_repairs(self.jobs):
                advance(result)
                yield ReportPiece(self.sources[place], Report((result,)), late=True)

    def _read_notes(self) -> Iterator[ReportPiece]:
        cache, chapters = Cache(self.cache), list(self.notes.values())
        reports = spread(
            partial(_notes_report, cache=cache), chapters, self.jobs, one_is_new=bool(cache.folder)
        )
        with closing(reports), progress_bar("Reading notes", len(self.notes)) as advance:
            for report, source in zip(reports, self.notes, strict=True):
                advance(report)
                self.names.update(result.name for result in report)
                self.faulty |= bool(report.problems)
                if self.baseline:
                    report = self.baseline.applied(report, self.notes[source])
                dismissed = any(each.dismissed for each in report.skipped)
                self.dismissed |= dismissed
                if not (report.results or report.queries or report.problems or dismissed):
                    self.empty.append(source)
                if self.only:
                    report = Report(tuple(each for each in report if each.name in self.only), report.problems)
                yield ReportPiece(source, report)

    def _require_names(self) -> None:
        """Where no claim could be read at all, the fault that caused it says more."""
        if self.only and (self.names or not self.faulty):
            for name in sorted(self.only - self.names):
                near = suggestion(name, self.names)
                raise Refusal(f"no claim is named {name!r}" + (f" ({near})" if near else ""))

    def reports(self, pieces: Iterable[ReportPiece] | None = None) -> list[Report]:
        """A report for each input, from the pieces if they have been reached already."""
        parts: list[list[Report]] = [[] for _ in self.inputs]
        repaired = {}
        for piece in self.pieces() if pieces is None else pieces:
            if piece.late:
                repaired.update({result.claim: result for result in piece.report})
            else:
                parts[piece.source].append(piece.report)
        return [
            replace(report, results=tuple(repaired.get(result.claim, result) for result in report))
            for report in map(Report.joined, parts)
        ]
