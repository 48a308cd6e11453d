"""What derivatives leave behind: adjugates, and gradients that are given entry by entry."""

from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import sole_letter
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import pinv
from proofs_checks.kernel.indices import generic_numbers, is_unit
from proofs_checks.kernel.translation import ZERO
from proofs_checks.prover.context import Context
from proofs_checks.prover.tactics.indices import at_index, fresh
from theory.language import ONE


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
            for way in (letter, letter.T):
                context.first("adjugate", way)
            value = logic.combine(
                [(1, pinv(A), product, None), (-1, None, logic.inverse(invertible)[1], letter)]
            )
            context.meet(value.poly)
            context.system.eliminate(sole_letter(letter), value)
        else:
            context.learn(product)


def _diagonal_of_unit(context: Context, u: Poly) -> Step:
    """diag(u) = u u'."""
    logic, e = context.logic, fresh(context, u.rows, u)
    [column] = logic.law("diag_at_index", u=u, i=e)
    total = logic.apply("summed", logic.times(None, column, e.T), e)
    return logic.changed(total, logic.apply("single_term", e, u, e * e.T))


def by_partial_derivatives(context: Context, goal: Poly, level: int) -> Step | None:
    """A gradient through `kron`, `vec` or `hadamard` is a sum of entries, to which their laws apply."""
    if context.nested or goal.is_scalar or generic_numbers(goal) or "summation" not in context.topics:
        return None
    logic, inner = context.logic, context.fork()
    inner.reopen()
    f = fresh(inner, goal.cols, goal)
    is_stacked = goal.rows is ONE or any(len(names) > 1 for names, _ in goal.rows.terms)
    e = logic.one if is_stacked else fresh(inner, goal.rows, goal, f)
    rest, step = at_index(inner, e.T * goal * f)
    inner.extend(rest, 0)
    for _, (u,) in inner.atoms("diagvec"):
        if is_unit(u):
            inner.learn(_diagonal_of_unit(inner, u))
    if not (zero := inner.attack(ZERO, rest, 0)):
        return None
    step = logic.times(e, logic.changed(step, zero), f.T)
    for index in (f, e):
        step = step if index.is_scalar else logic.apply("summed", step, index)
    return step
