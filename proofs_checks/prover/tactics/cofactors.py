"""The adjugate, which the derivative of a determinant holds where the matrix may be singular."""

from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import sole_letter
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import pinv
from proofs_checks.prover.context import Context


def _product(context: Context, args: tuple[Poly, ...]) -> Step:
    """The equation for A times the adjugate of A, or times its slope."""
    if len(args) == 1:
        return context.logic.law("cofactor_expansion", A=args[0])[0]
    return context.logic.law("cofactor_slope", A=args[0], B=args[1])[0]


def adjugates(context: Context, goal: Poly, level: int) -> None:
    """Replaces those of invertible matrices. The others get their equations."""
    logic = context.logic
    for letter, args in context.atoms("adjugate", "adjugate_slope"):
        A = args[0]
        if context.done("adjugate", letter) or not context.untried(level, "adjugate", letter):
            continue
        product = _product(context, args)
        if invertible := context.invertible(A, min(level, 1)):
            context.learn(invertible)
            context.activate(invertible)
            context.first("adjugate", letter), context.first("adjugate", letter.T)
            value = logic.combine(
                [(1, pinv(A), product, None), (-1, None, logic.inverse(invertible)[1], letter)]
            )
            context.meet(value.poly)
            context.system.eliminate(sole_letter(letter), value)
        else:
            context.learn(product)
