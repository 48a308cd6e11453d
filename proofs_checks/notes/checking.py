"""Notes to a report. Every verdict comes from the same two witnesses as that of a `.claims` file."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from proofs_checks.engine.cache import Cache
from proofs_checks.engine.internal_errors import fault_remark
from proofs_checks.engine.results import Hypothesis, Query, Repair, Report, Result, Skipped, Verdict
from proofs_checks.notes.dismissing import after_comments
from proofs_checks.notes.findings import Finding
from proofs_checks.notes.recalling import recalled_walk
from proofs_checks.notes.verdicts import Verdicts
from proofs_checks.notes.walking import Walked, query_of
from proofs_checks.repairs.offers import as_read, rechecked
from proofs_checks.reports.display import shown
from theory.language import Problem, content_key, show
from theory.notes.books import Chapter, read_chapters
from theory.notes.symbols import Notation
from theory.notes.writing import write

_REPAIR_SEARCHES = 3  # slips in one chapter
_PROVED = (Verdict.PROVED, Verdict.CONDITIONAL)
_FAULTS = (Verdict.REFUTED, Verdict.ILL_FORMED)


class _Verdicts(Verdicts):
    searches = _REPAIR_SEARCHES

    def repairs(self, result: Result, finding: Finding, notation: Notation) -> tuple[Repair, ...]:
        """The edit that showed the link to be a slip, if it is proved; or else what a wider search finds."""
        blame = finding.suspicion
        assert blame is not None
        meant = blame.meant
        if meant and meant.raw and (mended := self.of(meant)).verdict in _PROVED:
            conditions = (*finding.assuming, *mended.conditions)
            return (Repair("edit", show(meant.raw), write(meant.raw, notation, blame.written), conditions),)
        if not self.searches or not result.claim.scope.names or result.claim.scope.assumptions:
            return ()
        self.searches -= 1
        return tuple(
            replace(repair, written=write(raw, notation, blame.written), conditions=finding.assuming)
            for repair in self._edits(result)
            if (raw := as_read(result.claim, repair).raw)
        )

    def _edits(self, result: Result) -> tuple[Repair, ...]:
        """Those from the cache are proved again. That there are no others is signed."""
        key = f"edits {content_key(result.claim)}"
        if (kept := rechecked(result.claim, self.signed.get(key))) is not None:
            return kept
        from proofs_checks.repairs.search import repaired  # most notes have no slip, and need not load it

        found = [each for each in repaired(result, deriving=False) if not each.assumed]
        self.signed.put(key, [each.to_json() for each in found])
        return tuple(each.repair for each in found)


def _hypotheses(finding: Finding, walked: Walked) -> tuple[Hypothesis, ...]:
    places = ((ground.statement, ground.span.source.name, ground.span.line) for ground in finding.grounds)
    return tuple(
        Hypothesis(statement, file, line, walked.cells.get((file, line)))
        for statement, file, line in sorted(dict.fromkeys(places), key=lambda place: place[1:])
    )


def _query(finding: Finding, reason: str, notation: Notation) -> Query:
    span, blame, suggestion = finding.span, finding.suspicion, None
    if blame and blame.claim.raw and blame.meant and (meant := blame.meant.raw):
        suggestion = blame.claim.raw, Repair("edit", show(meant), write(meant, notation, blame.written))
    return Query(span.source.name, span.line, reason, finding.cell, span, finding.sureness, suggestion)


def _result(finding: Finding, verdicts: _Verdicts, walked: Walked) -> Result | Query | Skipped:
    file, line, cell = finding.span.source.name, finding.span.line, finding.cell
    if finding.claim is None:
        if finding.query:
            return _query(finding, finding.reason, walked.notation)
        return Skipped(file, line, finding.reason, cell, finding.span)
    result = verdicts.of(finding.claim, insist=finding.slip or finding.math is None)
    result = replace(result, cell=cell, hypotheses=_hypotheses(finding, walked), sureness=finding.sureness)
    if finding.math is not None:  # else it is the author's own claim
        if finding.slip and result.verdict in _FAULTS:
            return replace(result, repairs=verdicts.repairs(result, finding, walked.notation))
        if result.verdict == Verdict.UNKNOWN:
            return Skipped(file, line, "no instance of its hypotheses was found", cell, finding.span)
        if finding.slip:
            return _query(finding, query_of(finding, walked.notation), walked.notation)
        if result.verdict in _FAULTS:
            reason = "it holds for some values and not for others, so it may need an assumption"
            return Skipped(file, line, reason, cell, finding.span)
    if finding.assuming:
        verdict = Verdict.CONDITIONAL if result.verdict in _PROVED else result.verdict
        return replace(result, verdict=verdict, assuming=finding.assuming)
    return result


def judged(walked: Walked, cache: Cache) -> Iterator[tuple[Finding, Result | Query | Skipped]]:
    verdicts = _Verdicts(cache)
    return ((finding, _result(finding, verdicts, walked)) for finding in walked.findings)


def check_chapter(chapter: Chapter, cache: Cache) -> Report:
    """Judges each link of one chapter, and lists what was skipped."""
    if chapter.problem:
        return Report(problems=(chapter.problem,))
    try:
        walked = recalled_walk(chapter, cache)
    except (OSError, Problem):
        raise
    except Exception as error:  # what was read so far may be withdrawn by the rest, so none of it is kept
        remark = f"{chapter.path} is not checked, after {fault_remark(error)}"
        return Report(problems=(Problem("limit", remark),))
    results: list[Result] = []
    skipped: list[Skipped] = []
    queries: list[Query] = []
    for finding, result in judged(walked, cache):
        if isinstance(result, Result):
            results.append(result)
        elif isinstance(result, Query):
            queries.append(result)
        elif finding.listed:
            skipped.append(result)
    once = tuple(dict.fromkeys(skipped)), tuple(dict.fromkeys(queries))
    return after_comments(Report(tuple(results), tuple(walked.problems), *once), chapter)


def check_notes(path: str | Path, macros: Iterable[str | Path] = (), *, cache: bool = True) -> Report:
    """Judges each link of the notes, and lists what was skipped.

    `macros` are files that hold macro definitions. A `.claims` file among them, or else one beside the notes
    with the same name, adds the author's own declarations. Raises OSError, or a Problem that names a file.
    """
    kept = Cache(cache)
    return shown(Report.joined(check_chapter(chapter, kept) for chapter in read_chapters(path, macros)))
