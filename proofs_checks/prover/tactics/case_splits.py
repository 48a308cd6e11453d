"""Splitting on a scalar: zero or not, nonnegative or nonpositive."""

from collections.abc import Iterator

from proofs_checks.algebra.factoring import scalar_factors
from proofs_checks.algebra.steps import Logic, Step
from proofs_checks.algebra.words import all_letters, sole_letter
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import pinv
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context, Tactic
from proofs_checks.prover.tactics.loewner_order import by_squares
from proofs_checks.prover.tactics.reals import split_zero_sum


def absurdity(context: Context, level: int) -> Step | None:
    """1 = 0: by rewriting, or because something definite is at most zero."""
    system, one = context.system, context.logic.one
    for effort in range(level + 1):
        if effort:
            context.extend(one, effort)
        system.complete(effort)
        if system.absurd or (not level and all(len(fact.poly.terms) == 1 for fact in context.facts)):
            return system.absurd
        strict = [fact for fact in context.facts if context.at_hand(INVERTIBLE, fact.poly)]
        strict.sort(key=lambda fact: -len(fact.poly.terms))
        for fact in (context.logic.identity(one.rows), *strict[: limits.MOST_STRICT_FACTS[effort]]):
            with context.meter.attempt(limits.ABSURDITY_WORK[effort]):
                if below := by_squares(context, -fact.poly, effort):
                    [zero] = context.logic.law("order_is_antisymmetric", fact, below, A=fact.poly)
                    invertible = context.at_hand(INVERTIBLE, fact.poly)
                    assert invertible
                    system.add(
                        context.logic.cancel(invertible, zero, context.algebra.identity(fact.poly.rows))
                    )
                    return system.absurd
    return system.absurd


def from_absurdity(logic: Logic, absurd: Step, kind: str, goal: Poly) -> Step:
    if kind == INVERTIBLE:
        product = logic.times(goal * pinv(goal) - logic.algebra.identity(goal.rows), absurd)
        return logic.invertible_by(product, goal, pinv(goal))
    return logic.times(goal, absurd) if kind == ZERO else logic.add([logic.times(goal, absurd)])


def where_zero(context: Context, s: Poly, level: int) -> Context:
    """Supposes s = 0. Factors that are known to be nonzero are cancelled, and a sum of squares is split."""
    zero = context.logic.apply("suppose", ZERO, s)
    inner = context.supposing(zero)
    split_zero_sum(context.fork(), inner, zero, level)
    for factor, rest in scalar_factors(s)[: limits.MOST_FACTORS]:
        if invertible := context.invertible(factor):
            split_zero_sum(
                context.fork(), inner, cancelled := context.logic.cancel(invertible, zero, rest), level
            )
            inner.learn(cancelled)
    return inner


def by_contradiction(context: Context, s: Poly, level: int) -> Step | None:
    """A scalar is not zero if that leads to 1 = 0."""
    if not s.is_scalar or context.depth > limits.DEEPEST_CASE:
        return None
    absurd = absurdity(where_zero(context, s, level), level)
    if absurd is None:
        return None
    first, second = (
        from_absurdity(context.logic, absurd, INVERTIBLE, s),
        context.logic.apply("suppose", INVERTIBLE, s),
    )
    return context.logic.apply("cases", s, 0, first, second)


def _splits(context: Context, goal: Poly) -> Iterator[tuple[Poly, int]]:
    """Scalars that may be zero and that one would like to divide by, then those of unknown sign."""
    algebra = context.algebra
    yield from ((s, 0) for _, (s,) in context.atoms("pinv") if s.is_scalar)
    polys = [context.normal(goal), *(context.normal(fact.poly) for fact in context.facts)]
    letters = [x for poly in polys for s, w in poly.terms for x in s if w or len(s) > 1]
    letters += [
        x for rule in context.system.rules for x in rule.scalars if rule.word or len(rule.scalars) > 1
    ]
    letters += sorted(x for x in all_letters([goal]) if algebra.atoms[x].kind in ("det", "lmax"))
    scalars = [
        algebra.word(x) for x in dict.fromkeys(letters) if algebra.atoms[x].kind not in ("pinv", "size")
    ]
    yield from ((s, 0) for s in scalars)
    for s in scalars:
        signed = context.at_hand(SEMIDEFINITE, s) or context.at_hand(SEMIDEFINITE, -s)
        if not signed and algebra.atoms[sole_letter(s)].kind != "tr":
            yield s, 1


def by_cases(kind: str) -> Tactic:
    def tactic(context: Context, goal: Poly, level: int) -> Step | None:
        if context.depth >= limits.DEEPEST_CASE or context.nested or context.blind:
            return None
        logic = context.logic

        def solve(inner: Context) -> Step | None:
            if not inner.oracle.has_instances and (absurd := absurdity(inner, 1)):
                return from_absurdity(logic, absurd, kind, goal)
            return inner.attack(kind, goal, level - 1)

        splits = [
            (s, sign) for s, sign in _splits(context, goal) if sign or not context.at_hand(INVERTIBLE, s)
        ]
        for s, sign in list(dict.fromkeys(splits))[: limits.MOST_CASES]:
            with context.meter.attempt(limits.CASE_WORK[level]):
                other = (
                    logic.apply("suppose", SEMIDEFINITE, -s)
                    if sign
                    else logic.apply("suppose", INVERTIBLE, s)
                )
                if second := solve(context.supposing(other)):
                    one = context.supposing(logic.apply("suppose", SEMIDEFINITE, s)) if sign else None
                    if first := solve(one or where_zero(context, s, 0)):
                        return logic.apply("cases", s, sign, first, second)
        return None

    return tactic
