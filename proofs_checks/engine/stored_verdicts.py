"""The evidence for a verdict as plain data, and the verdict that the two witnesses give it again.

`tested` and `unknown` only say that nothing was found. That cannot be checked again, so it is never kept.
"""

from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from proofs_checks.engine.checking import accepted
from proofs_checks.engine.results import Result, Verdict
from proofs_checks.exact import Instance, Undefined, first_false
from proofs_checks.exact.narrowing import Narrowing
from theory.language import Claim


def evidence(result: Result) -> dict[str, Any] | None:
    if result.counterexample and result.failed and result.claim.statement:
        failed = result.claim.statement.facts.index(result.failed)
        return {"counterexample": result.counterexample.to_json(), "failed": failed}
    if result.certificate:
        examples = [example.to_json() for example in result.examples]
        narrowed = list(map(asdict, result.narrowed))
        remarks = {"instances": result.instances, "sizes": result.sizes, "narrowed": narrowed}
        return {"certificate": result.certificate, "examples": examples, **remarks}
    return None


def rechecked(claim: Claim, data: Any) -> Result | None:
    """The result that the data shows, if it shows one. It may be anything at all."""
    try:
        return _refuted(claim, data) if "counterexample" in data else _proved(claim, data)
    except Exception:
        return None


def _refuted(claim: Claim, data: Any) -> Result | None:
    assert claim.statement
    instance = Instance.from_json(data["counterexample"])
    for link in claim.statement.links:
        with suppress(ValueError, Undefined):  # it does not meet this link's premises
            failed = first_false(claim, link, instance)
            if failed == claim.statement.facts[data["failed"]]:
                return Result(claim, Verdict.REFUTED, counterexample=instance, failed=failed)
    return None


def _proved(claim: Claim, data: Any) -> Result | None:
    assert claim.statement
    examples = tuple(map(Instance.from_json, data["examples"]))
    if any(first_false(claim, *pair) for pair in zip(claim.statement.links, examples, strict=True)):
        return None
    return replace(
        accepted(claim, data["certificate"]),
        examples=examples,
        instances=int(data["instances"]),
        sizes=tuple(data["sizes"]),
        narrowed=tuple(Narrowing(**each) for each in data["narrowed"]),
    )
