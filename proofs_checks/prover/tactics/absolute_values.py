"""Absolute values, which the kernel writes as roots of squares."""

from collections.abc import Iterator

from flint.utils.flint_exceptions import DomainError

from proofs_checks.algebra.factoring import ScalarRing
from proofs_checks.algebra.steps import Step
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.translation import SEMIDEFINITE
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context, Tactic
from proofs_checks.prover.tactics.case_splits import absurdity, from_absurdity


def _arguments(context: Context) -> Iterator[Poly]:
    """Each s whose absolute value is in play, up to its sign."""
    for _, (square,) in context.atoms("sqrt"):
        if square.is_scalar and (ring := ScalarRing(square)).small:
            try:
                yield square.like(ring.terms(ring.exact(square).sqrt()))
            except DomainError:
                continue


def _resolve(context: Context, sign: Step) -> None:
    context.first("signed", sign.poly * sign.poly)
    context.known.setdefault(sign.judgement, sign)
    context.learn(*context.use("abs_of_nonnegative", s=sign.poly))


def absolute_values(context: Context, goal: Poly, level: int) -> None:
    """An absolute value is replaced where the sign is known, and otherwise lies above both s and -s."""
    for s in _arguments(context):
        if not context.done("signed", s * s) and context.untried(level, "signed", s):
            if sign := context.semidefinite(s) or context.semidefinite(-s):
                _resolve(context, sign)
            else:
                context.learn(*context.use("below_abs", s=s), *context.use("below_abs", s=-s))


def by_signs(kind: str) -> Tactic:
    def split(context: Context, goal: Poly, unsigned: list[Poly]) -> Step | None:
        if step := context.prove(kind, goal):
            return step
        if not unsigned:
            absurd = None if context.oracle.has_instances else absurdity(context, 0)
            return (
                from_absurdity(context.logic, absurd, kind, goal) if absurd else context.attack(kind, goal, 1)
            )
        s, found = unsigned[0], []
        for way in (s, -s):
            inner = context.supposing(sign := context.logic.apply("suppose", SEMIDEFINITE, way))
            _resolve(inner, sign)
            if not (step := split(inner, goal, unsigned[1:])):
                return None
            found.append(step)
        return context.logic.apply("cases", s, 1, *found)

    def tactic(context: Context, goal: Poly, level: int) -> Step | None:
        """Splits on the sign inside each absolute value."""
        unsigned = [s for s in _arguments(context) if not context.done("signed", s * s)]
        if context.nested or context.depth or not 0 < len(unsigned) <= limits.MOST_SIGNS:
            return None
        inner = context.fork()
        inner.reopen()
        inner.depth += 1
        return split(inner, goal, unsigned)

    return tactic
