"""One claim to its verdict, by two witnesses: exact instances, and the kernel's replay of a certificate."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import inf
from typing import Any, Literal

from numeric.collector import collector_paused
from proofs_checks.engine.internal_errors import fault_remark
from proofs_checks.engine.results import Result, Verdict
from proofs_checks.exact import Finding, Search, completed
from proofs_checks.exact.search import THOROUGH_WORK, Depth
from proofs_checks.kernel import Rejected, TooLarge, verify
from proofs_checks.prover import FULL, LIGHT, MODERATE, Doubt, Lemma, Stuck, TimedOut, prove
from theory.language import Claim, core_of

Effort = Literal["full", "moderate", "light"]
Earlier = Callable[[], Sequence[Lemma]]
_MODERATE_SEARCH = THOROUGH_WORK // 4


class _Refuted(Exception):
    """Stops the prover, once a counterexample has been found."""


def check_claim(claim: Claim, effort: Effort = "full") -> Result:
    """A claim on its own. `light` is a small budget, for trying many candidates.

    `moderate` tries all that `full` does, but gives up sooner.
    """
    start = time.perf_counter()
    with collector_paused():
        result = widened(decide(core_of(claim), effort), claim)
    return replace(result, seconds=time.perf_counter() - start)


def widened(result: Result, claim: Claim) -> Result:
    """The result of a claim, from that of its core. A counterexample gives every name in scope a value."""
    if result.counterexample:
        return replace(result, claim=claim, counterexample=completed(result.counterexample, claim))
    return replace(result, claim=claim)


def decide(claim: Claim, effort: Effort = "full", earlier: Earlier = tuple) -> Result:
    """`earlier` gives lemmas, if they are needed."""
    if claim.statement is None:
        return Result(claim, Verdict.ILL_FORMED)
    work = _MODERATE_SEARCH if effort == "moderate" else THOROUGH_WORK
    searches = [Search(claim, link, work=work) for link in claim.statement.links]
    findings: list[Finding] = []

    def look(depth: Depth, until: float = inf) -> None:
        findings.clear()
        for search in searches:
            findings.append(search.run(depth, until))
            if findings[-1].counterexample:
                raise _Refuted

    try:
        look("quick")
        if effort != "light":
            look("witness")
        result = Result(claim, Verdict.UNKNOWN)
        if all(finding.instances for finding in findings):
            result = _attempt(
                claim, effort, earlier, partial(look, "thorough") if effort != "light" else None
            )
        if effort != "light" and result.certificate is None:
            look("thorough")
    except _Refuted:
        return Result(
            claim, Verdict.REFUTED, counterexample=findings[-1].counterexample, failed=findings[-1].failed
        )
    least = min(findings, key=lambda finding: finding.instances)
    examples = tuple(finding.example for finding in findings if finding.example)
    return replace(result, examples=examples, instances=least.instances, sizes=least.sizes)


def accepted(claim: Claim, certificate: Any) -> Result:
    """Of a claim whose every link held at an instance. Raises Rejected unless the kernel accepts it."""
    conditions, rests_on = verify(claim, certificate)
    verdict = Verdict.CONDITIONAL if conditions else Verdict.PROVED
    return Result(claim, verdict, certificate=certificate, conditions=conditions, rests_on=rests_on)


def _attempt(claim: Claim, effort: Effort, earlier: Earlier, doubt: Doubt | None) -> Result:
    budget = {"full": FULL, "moderate": MODERATE, "light": LIGHT}[effort]
    try:
        return accepted(claim, prove(claim, budget, earlier, doubt))
    except Stuck as stuck:
        return Result(claim, Verdict.TESTED, failed=stuck.fact, remaining=stuck.remaining)
    except TimedOut:
        remark = "the search for a proof was stopped by the limit on time"
    except Rejected as refusal:
        cause = "no proof was attempted" if isinstance(refusal, TooLarge) else "no proof was found"
        remark = f"{cause}: {refusal}"
    except _Refuted:
        raise
    except Exception as error:
        remark = f"the search for a proof ended in {fault_remark(error)}"
    return Result(claim, Verdict.TESTED, remark=remark)
