"""What holds of each term holds of the sum."""

from itertools import combinations, product

from flint import fmpq

from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import letters_of, sole_atom, sole_letter
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.indices import generic_numbers, letters, replaced, summation
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, Judgement
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context, Tactic
from proofs_checks.prover.tactics.factors import divided
from proofs_checks.prover.tactics.indices import at_index, fresh, generic_letters, unit_laws, units
from proofs_checks.prover.tactics.spreading import summands, written_sums
from proofs_checks.prover.tactics.sums import sum_laws


def _above_term(context: Context, sign: Step, e: Poly) -> Step:
    """That the sum of semidefinite terms is at least the one at e, since 1 - e'f is nonnegative."""
    logic, f = context.logic, fresh(context, e.rows, sign.poly, e)
    share = logic.law("overlap_of_units", unit_laws(context, e)[0], unit_laws(context, f)[0], u=e, v=f)[0]
    others = logic.apply("summed", logic.apply("scale", share, sign), e)
    return logic.specialised(logic.changed(others, logic.apply("single_term", e, f, sign.poly)), [f], [e])


def _definite_sum(context: Context, sign: Step, invertible: Step, e: Poly) -> Step:
    """That the sum of definite terms is invertible."""
    values = {"A": sign.poly, "B": summation(e, sign.poly)}
    return context.logic.law("above_definite", sign, invertible, _above_term(context, sign, e), **values)[0]


def _bears_on(fact: Poly, summand: Poly) -> bool:
    """Whether a fact holds no other generic index, and no other sum, than the summand."""
    others = letters(fact) - letters(summand)
    return not any(fact.algebra.atoms[x].kind in ("index", "summation") for x in others)


def _summed(context: Context, kind: str, indices: list[Poly], summand: Poly, level: int) -> Step | None:
    """The judgement of the sum. A double sum may have it only of the mean of two mirrored terms."""
    logic, inner, wanted = context.logic, context.fork(), summand
    if len(indices) == 2:
        e, f = indices
        wanted = (summand + replaced(summand, {sole_letter(e): f, sole_letter(f): e})).scaled(fmpq(1, 2))
    if not context.oracle.allows(Judgement(kind, wanted)):
        return None
    if kind == INVERTIBLE and (len(indices) > 1 or not context.oracle.allows_semidefinite(summand)):
        return None
    inner.reopen()
    inner.first("summands")
    inner.facts = [fact for fact in inner.facts if _bears_on(fact.poly, wanted)]
    if not (step := inner.attack(kind, wanted, level)):
        return None
    if kind == INVERTIBLE:
        sign = inner.attack(SEMIDEFINITE, summand, level)
        return sign and _definite_sum(context, sign, step, indices[0])
    for index in reversed(indices):
        step = logic.apply("summed", step, index)
    if len(indices) == 2:
        step = logic.changed(step, logic.scaled(logic.apply("interchange", e, f, summand), fmpq(1, 2)))
    return step


def _gathered(context: Context, step: Step, goal: Poly) -> Step | None:
    if step.poly != goal:
        context.meet(step.poly)
        sum_laws(context, step.poly - goal, 0)
    return context.restated(step, goal)


def _by_summands(context: Context, kind: str, goal: Poly, level: int) -> Step | None:
    for indices, summand in summands(context, goal, level):
        if context.untried(level, "summand", kind, summand):
            with context.meter.attempt(limits.SUMMAND_WORK[level]):
                step = _summed(context, kind, indices, summand, level)
                if step and (found := _gathered(context, step, goal)):
                    return found
    return None


def _without_denominator(context: Context, goal: Poly, level: int) -> Step | None:
    """A quotient of sums is no sum, but its multiple by the denominator may be."""
    held = letters_of(context.normal(goal))
    for G, (s,) in context.atoms("pinv"):
        if s.is_scalar and sole_letter(G) in held and not sole_atom(s, "size") and not generic_numbers(s):
            if context.at_hand(INVERTIBLE, s) and (sign := context.semidefinite(s)):
                step = _by_summands(context, SEMIDEFINITE, s * goal, level)
                return step and divided(context, step, sign, goal)
    return None


def by_summands(kind: str) -> Tactic:
    def tactic(context: Context, goal: Poly, level: int) -> Step | None:
        if context.done("summands") or context.blind or len(generic_numbers(goal)) >= limits.MOST_GENERIC:
            return None
        step = _without_denominator(context, goal, level) if level and kind == SEMIDEFINITE else None
        return step or _by_summands(context, kind, goal, level)

    return tactic


def terms_below_sums(context: Context, goal: Poly, level: int) -> None:
    """A written sum of semidefinite terms is semidefinite, and at least each of them."""
    logic = context.logic
    if not context.done("summands"):
        for e, summand in written_sums(context):
            if context.done("bounded", summand) or not context.untried(
                level, "terms", summand, len(context.known)
            ):
                continue
            with context.meter.attempt(limits.GUESS_WORK[level]):
                at_index(context, summand)
                if sign := context.semidefinite(summand, level - 1):
                    context.first("bounded", summand)
                    context.learn(logic.apply("summed", sign, e), bound := _above_term(context, sign, e))
                    for u in units(context):
                        if u.conforms(e) and not generic_numbers(u):
                            context.learn(logic.specialised(bound, [e], [u]))


def summed_hypotheses(context: Context, goal: Poly, level: int) -> None:
    """The sums of the inequalities that hold at every index, and of their products, if these are plain."""
    logic = context.logic
    stated = [context.known.get(one) for one in context.universals if one.kind == SEMIDEFINITE]
    signs = [step for step in stated if step and step.poly.is_scalar][: limits.MOST_WEIGHTS]
    if context.done("summands") or not context.first("summed hypotheses", len(signs)):
        return
    for step in (*signs, *(logic.apply("scale", *pair) for pair in combinations(signs, 2))):
        if len(indices := generic_letters(step.poly)) == 1:
            total = logic.apply("summed", step, indices[0])
            if not any(context.algebra.atoms[x].kind == "summation" for x in letters(total.poly)):
                context.learn(total)


def cauchy_schwarz_sums(context: Context, goal: Poly, level: int) -> None:
    """Where b^2 = a c in each term, the square of the sum of b is at most the product of the other sums."""
    if context.done("summands") or not goal.is_scalar:
        return
    logic, sums = context.logic, [pair for pair in written_sums(context) if pair[1].is_scalar]
    for e in dict.fromkeys(e for e, _ in sums):
        terms = [logic.one, *(summand for f, summand in sums if f == e)][: limits.MOST_PAIRED]
        for b, (a, c) in product(terms, combinations(terms, 2)):
            if b in (a, c) or not context.untried(level, "cauchy", a, b, c):
                continue
            with context.meter.attempt(limits.SUBGOAL_WORK[level]):
                if context.oracle.allows_zero(b * b - a * c):
                    for gram in context.use("gram_of_two", a=a, b=b, c=c):
                        values = {"a": summation(e, a), "b": summation(e, b), "c": summation(e, c)}
                        context.learn(*logic.law("minor_of_two", logic.apply("summed", gram, e), **values))
