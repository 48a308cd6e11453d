"""One claim to its verdict, by two witnesses: exact instances, and the kernel's replay of a certificate."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import inf
from typing import Literal

from proofs_checks.engine.results import Result, Verdict
from proofs_checks.exact import Finding, Search
from proofs_checks.exact.search import Depth
from proofs_checks.kernel import Rejected, TooLarge, verify
from proofs_checks.prover import FULL, LIGHT, Doubt, Lemma, Stuck, TimedOut, as_lemma, prove
from theory.language import Claim

Effort = Literal["full", "light"]
LEMMA_WINDOW = 12  # how many of the claims above one, in its section, may serve it as lemmas


class _Refuted(Exception):
    """Stops the prover, once a counterexample has been found."""


def check_claim(
    claim: Claim, effort: Effort = "full", earlier: Callable[[], Sequence[Lemma]] = tuple
) -> Result:
    """`light` is a small budget, for trying many candidates. `earlier` gives lemmas, if they are needed."""
    start = time.perf_counter()
    result = _decide(claim, effort, earlier)
    return replace(result, seconds=time.perf_counter() - start)


def _decide(claim: Claim, effort: Effort, earlier: Callable[[], Sequence[Lemma]]) -> Result:
    if claim.statement is None:
        return Result(claim, Verdict.ILL_FORMED)
    searches = [Search(claim, link) for link in claim.statement.links]
    findings: list[Finding] = []

    def look(depth: Depth, until: float = inf) -> None:
        findings.clear()
        for search in searches:
            findings.append(search.run(depth, until))
            if findings[-1].counterexample:
                raise _Refuted

    try:
        look("quick")
        if effort == "full":
            look("witness")
        result = Result(claim, Verdict.UNKNOWN)
        if all(finding.instances for finding in findings):
            result = _attempt(claim, effort, earlier, partial(look, "thorough") if effort == "full" else None)
        if effort == "full" and result.certificate is None:
            look("thorough")
    except _Refuted:
        return Result(
            claim, Verdict.REFUTED, counterexample=findings[-1].counterexample, failed=findings[-1].failed
        )
    least = min(findings, key=lambda finding: finding.instances)
    return replace(result, example=findings[0].example, instances=least.instances, sizes=least.sizes)


def _attempt(
    claim: Claim, effort: Effort, earlier: Callable[[], Sequence[Lemma]], doubt: Doubt | None
) -> Result:
    try:
        certificate = prove(claim, FULL if effort == "full" else LIGHT, earlier, doubt)
        conditions, rests_on = verify(claim, certificate)
    except Stuck as stuck:
        return Result(claim, Verdict.TESTED, failed=stuck.fact, remaining=stuck.remaining)
    except TimedOut:
        return Result(claim, Verdict.TESTED, remark="the search for a proof was stopped by the limit on time")
    except Rejected as refusal:
        cause = "no proof was attempted" if isinstance(refusal, TooLarge) else "no proof was found"
        return Result(claim, Verdict.TESTED, remark=f"{cause}: {refusal}")
    except (ArithmeticError, AssertionError, LookupError, RecursionError, ValueError) as fault:
        # Nothing trusts the prover, so a fault in it costs one proof and not the run.
        return Result(claim, Verdict.TESTED, remark=f"the search for a proof failed: {fault!r}")
    verdict = Verdict.CONDITIONAL if conditions else Verdict.PROVED
    return Result(claim, verdict, certificate=certificate, conditions=conditions, rests_on=rests_on)


class Checker:
    """The claims of one model. Each is checked once, and no verdict depends on which are asked for."""

    def __init__(self, claims: Sequence[Claim]) -> None:
        self.claims = claims
        self._results: dict[int, Result] = {}
        self._lemmas: dict[int, Lemma | None] = {}

    def result(self, place: int) -> Result:
        if place not in self._results:
            self._results[place] = check_claim(self.claims[place], earlier=lambda: self._lemmas_above(place))
        return self._results[place]

    def _lemmas_above(self, place: int) -> list[Lemma]:
        first = self.claims[place].scope.variables[:1]
        start = place
        while start and start - 1 not in self._results and self._opens_with(start - 1, first):
            start -= 1
        for other in range(start, place):
            self.result(other)
        above = [
            other for other in range(max(place - LEMMA_WINDOW, 0), place) if self._opens_with(other, first)
        ]
        for other in above:
            if other not in self._lemmas:
                result = self.result(other)
                certificate = result.certificate if result.verdict == Verdict.PROVED else None
                self._lemmas[other] = (
                    as_lemma(result.claim, f"claim_{other + 1}", certificate) if certificate else None
                )
        return [lemma for other in above if (lemma := self._lemmas[other])]

    def _opens_with(self, place: int, first: Sequence[object]) -> bool:
        """Whether a claim is in the section whose first variable this is."""
        return any(
            ours is theirs for ours, theirs in zip(first, self.claims[place].scope.variables, strict=False)
        )
