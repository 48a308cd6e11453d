"""Notes to a report. Every verdict comes from the same two witnesses as that of a `.claims` file."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from proofs_checks.engine.checking import check_claim
from proofs_checks.engine.results import Hypothesis, Query, Repair, Report, Result, Skipped, Verdict
from proofs_checks.notes.drafting import declarations
from proofs_checks.notes.findings import Finding
from proofs_checks.notes.walking import Walked, walk
from proofs_checks.reports.display import shown
from theory.language import Claim, show
from theory.notes.symbols import Notation
from theory.notes.writing import write

_FULL_EFFORTS = 3  # links that may get the full budget at first; then one more in every so many
_LINKS_PER_EFFORT = 50
_REPAIR_SEARCHES = 3  # slips in one set of notes
_PROVED = (Verdict.PROVED, Verdict.CONDITIONAL)
_FAULTS = (Verdict.REFUTED, Verdict.ILL_FORMED)


class _Verdicts:
    """Notes repeat themselves, so each distinct claim is checked once. Only a few get the full budget."""

    def __init__(self) -> None:
        self.effort = _FULL_EFFORTS * _LINKS_PER_EFFORT
        self.searches = _REPAIR_SEARCHES
        self.known: dict[tuple[str, ...], Result] = {}

    def of(self, claim: Claim, insist: bool = False) -> Result:
        if claim.statement is None:
            return check_claim(claim)
        scope = claim.scope
        key = (show(claim.statement), *declarations(scope).values(), *map(show, scope.assumptions))
        if key not in self.known:
            result = check_claim(claim, "light")
            self.effort += 1
            if result.verdict in (Verdict.TESTED, Verdict.UNKNOWN) and (
                insist or self.effort >= _LINKS_PER_EFFORT
            ):
                self.effort -= _LINKS_PER_EFFORT * (not insist)
                result = check_claim(claim)
            self.known[key] = result
        return replace(self.known[key], claim=claim)

    def repairs(self, result: Result, finding: Finding, notation: Notation) -> tuple[Repair, ...]:
        """The edit that showed the link to be a slip, if it is proved; or else what a wider search finds."""
        meant = finding.meant
        if meant and meant.raw and (mended := self.of(meant)).verdict in _PROVED:
            conditions = (*finding.assuming, *mended.conditions)
            return (Repair("edit", show(meant.raw), write(meant.raw, notation), conditions),)
        if not self.searches or not result.claim.scope.names or result.claim.scope.assumptions:
            return ()
        from proofs_checks.repairs.search import repaired  # most notes have no slip, and need not load it

        self.searches -= 1
        found = (each for each in repaired(result, deriving=False) if each.claim.raw and not each.assumed)
        return tuple(
            replace(m.repair, written=write(m.claim.raw, notation), conditions=finding.assuming)
            for m in found
            if m.claim.raw
        )


def _hypotheses(finding: Finding, walked: Walked) -> tuple[Hypothesis, ...]:
    places = ((ground.statement, ground.span.source.name, ground.span.line) for ground in finding.grounds)
    return tuple(
        Hypothesis(statement, file, line, walked.cells.get((file, line)))
        for statement, file, line in sorted(dict.fromkeys(places), key=lambda place: place[1:])
    )


def _result(finding: Finding, verdicts: _Verdicts, walked: Walked) -> Result | Query | Skipped:
    file, line, cell = finding.span.source.name, finding.span.line, finding.cell
    if finding.claim is None:
        return (Query if finding.query else Skipped)(file, line, finding.reason, cell)
    result = verdicts.of(finding.claim, insist=finding.slip)
    result = replace(result, cell=cell, hypotheses=_hypotheses(finding, walked))
    if finding.math is not None:  # else it is the author's own claim
        if finding.slip and result.verdict in _FAULTS:
            return replace(result, repairs=verdicts.repairs(result, finding, walked.notation))
        if result.verdict == Verdict.UNKNOWN:
            return Skipped(file, line, "no instance of its hypotheses was found", cell)
        if finding.slip or result.verdict in _FAULTS:
            return Query(
                file, line, "it holds for some values and not for others, so it may be an assumption", cell
            )
    if finding.assuming:
        verdict = Verdict.CONDITIONAL if result.verdict in _PROVED else result.verdict
        return replace(result, verdict=verdict, assuming=finding.assuming)
    return result


def check_notes(path: str | Path, macros: Iterable[str | Path] = ()) -> Report:
    """Judges each link of the notes, and lists what was skipped.

    `macros` are files that hold macro definitions. A `.claims` file among them, or else one beside the notes
    with the same name, adds the author's own declarations. Raises OSError, or a Problem that names a file.
    """
    walked, verdicts = walk(path, macros), _Verdicts()
    results: list[Result] = []
    skipped: list[Skipped] = []
    queries: list[Query] = []
    for finding in walked.findings:
        result = _result(finding, verdicts, walked)
        if isinstance(result, Result):
            results.append(result)
        elif isinstance(result, Query):
            queries.append(result)
        elif finding.listed:
            skipped.append(result)
    once = tuple(dict.fromkeys(skipped)), tuple(dict.fromkeys(queries))
    return shown(Report(tuple(results), tuple(walked.problems), *once))
