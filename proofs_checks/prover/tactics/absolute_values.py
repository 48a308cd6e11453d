"""Absolute values, which the kernel writes as roots of squares."""

from collections.abc import Iterator

from flint.utils.flint_exceptions import DomainError

from proofs_checks.algebra.factoring import ScalarRing
from proofs_checks.kernel.algebra import Poly
from proofs_checks.prover.context import Context


def _arguments(context: Context) -> Iterator[Poly]:
    """Each s whose absolute value is in play, up to its sign."""
    for _, (square,) in context.atoms("sqrt"):
        if square.is_scalar and (ring := ScalarRing(square)).small:
            try:
                yield square.like(ring.terms(ring.exact(square).sqrt()))
            except DomainError:
                continue


def absolute_values(context: Context, goal: Poly, level: int) -> None:
    """An absolute value is replaced where the sign is known, and otherwise lies above both s and -s."""
    for s in _arguments(context):
        if not context.done("signed", s) and context.untried(level, "signed", s):
            if sign := context.semidefinite(s) or context.semidefinite(-s):
                context.first("signed", s)
                context.learn(*context.use("abs_of_nonnegative", s=sign.poly))
            else:
                context.learn(*context.use("below_abs", s=s), *context.use("below_abs", s=-s))
