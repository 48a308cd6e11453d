"""Notes to a report. Every verdict comes from the same two witnesses as that of a `.claims` file."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from proofs_checks.engine.checking import check_claim
from proofs_checks.engine.results import Repair, Report, Result, Skipped, Verdict
from proofs_checks.notes.drafting import declarations
from proofs_checks.notes.findings import Finding
from proofs_checks.notes.walking import walk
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

    def repairs(self, result: Result, meant: Claim | None, notation: Notation) -> tuple[Repair, ...]:
        """The edit that showed the link to be a slip, if it is proved; or else what a wider search finds."""
        if meant and meant.raw and self.of(meant).verdict in _PROVED:
            return (Repair("edit", show(meant.raw), write(meant.raw, notation)),)
        if not self.searches or not result.claim.scope.names or result.claim.scope.assumptions:
            return ()
        from proofs_checks.repairs.search import repaired  # most notes have no slip, and need not load it

        self.searches -= 1
        found = (mended for mended in repaired(result) if mended.claim.raw and not mended.assumed)
        return tuple(replace(m.repair, written=write(m.claim.raw, notation)) for m in found if m.claim.raw)


def _result(finding: Finding, verdicts: _Verdicts, notation: Notation) -> Result | str:
    """The result of a link, or the reason that it is skipped."""
    if finding.claim is None:
        return finding.reason
    result = replace(verdicts.of(finding.claim, insist=finding.slip), cell=finding.cell)
    if finding.math is None:  # the author's own claim
        return result
    if finding.slip and result.verdict in _FAULTS:
        return replace(result, repairs=verdicts.repairs(result, finding.meant, notation))
    if result.verdict == Verdict.UNKNOWN:
        return "no instance of its hypotheses was found"
    if finding.slip or result.verdict in _FAULTS:
        return "it holds for some values and not for others, so it may be an assumption"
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
    for finding in walked.findings:
        result = _result(finding, verdicts, walked.notation)
        if isinstance(result, Result):
            results.append(result)
        elif finding.listed:
            skipped.append(Skipped(finding.span.source.name, finding.span.line, result, finding.cell))
    return shown(Report(tuple(results), tuple(walked.problems), tuple(dict.fromkeys(skipped))))
