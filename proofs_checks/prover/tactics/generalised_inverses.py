"""Generalised inverses: their equation, and the part of them that does not depend on the choice."""

from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import pinv
from proofs_checks.kernel.translation import INVERTIBLE
from proofs_checks.prover.context import Context


def meet_ginv(context: Context, letter: str) -> None:
    context.assume(context.logic.apply("generalised_inverse", *context.algebra.atoms[letter].args))


def invariants(context: Context, goal: Poly, level: int) -> None:
    """The Moore-Penrose inverse brings the column space of a sum into play, or of what it has become."""
    for _, (_, A) in context.atoms("ginv"):
        if not context.at_hand(INVERTIBLE, A):
            rest = context.normal(A)
            if len(rest.terms) > 1 or level > 1:
                context.meet(pinv(rest))
