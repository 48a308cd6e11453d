"""Tactics that show a polynomial to be zero."""

from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import traced_words
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context


def by_rewriting(context: Context, goal: Poly, level: int) -> Step | None:
    """Reduces the goal by the equations, and by what follows from their overlaps."""
    rest, step = context.system.to_normal(goal)
    if not rest:
        return step
    for _ in context.system.completing(level):
        rest, further = context.system.to_normal(rest)
        step = context.logic.changed(step, further)
        if not rest:
            return step
    return None


def by_outer_products(context: Context, goal: Poly, level: int) -> Step | None:
    """A rule for u v' also says what (v' w) u is, for each trace v' w in the goal."""
    algebra, system = context.algebra, context.system
    outer = [
        (rule, pieces[1]) for rule in system.plain.values() if len(pieces := algebra.pieces(rule.word)) > 1
    ]
    words = traced_words(context.normal(goal))[: limits.MOST_PAIRED]
    for rule, row in outer[: limits.MOST_PAIRED_LETTERS]:
        for word in dict.fromkeys([*words, *map(algebra.mirror, words)]):
            if word.startswith(row) and context.first("outer", rule.word, word):
                system.add(context.logic.times(None, rule.step, algebra.word(word[len(row) :])))
    return by_rewriting(context, goal, level) if outer else None


def by_cyclic_overlaps(context: Context, goal: Poly, level: int) -> Step | None:
    if (context.nested and not level) or not traced_words(context.normal(goal)):
        return None
    context.system.close_traces([goal], rounds=2 + level)
    return by_rewriting(context, goal, level)


def _cleared(context: Context, poly: Poly, depth: int, flipped: bool = False) -> Step | None:
    logic, atoms = context.logic, context.algebra.atoms
    rest, step = context.system.to_normal(poly)
    if not rest or not depth:
        return None if rest else step
    letters = sorted({x for s, w in rest.terms for x in s + w[:1] if atoms[x].kind == "pinv"}, reverse=True)
    for letter in letters[: limits.MOST_FACTORS]:
        if invertible := context.at_hand(INVERTIBLE, atoms[letter].args[0]):
            if product := _cleared(context, invertible.poly * rest, depth - 1):
                return logic.changed(logic.cancel(invertible, product, rest), step)
    proof = None if flipped else _cleared(context, rest.T, depth - 1, flipped=True)
    return proof and logic.changed(logic.transposed(proof), step)


def by_clearing_inverses(context: Context, goal: Poly, level: int) -> Step | None:
    """Multiplies the goal by matrices whose inverses its words start or end with, and by its denominators."""
    return _cleared(context, goal, limits.DEEPEST_CLEARING)


def by_two_bounds(context: Context, goal: Poly, level: int) -> Step | None:
    """A = 0, from A >= 0 and -A >= 0."""
    ordered = any(not fact.poly.is_scalar or len(fact.poly.terms) > 1 for fact in context.facts)
    if not goal.is_square or not (ordered or "sqrt" in context.topics):
        return None
    with context.meter.attempt(limits.BOUNDS_WORK[level]):
        above = context.prove(ZERO, goal - goal.T) and context.prove(SEMIDEFINITE, goal, level)
        if above and (below := context.prove(SEMIDEFINITE, -goal, level)):
            return context.logic.law("order_is_antisymmetric", above, below, A=goal)[0]
    return None
