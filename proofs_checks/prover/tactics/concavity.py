"""The order of logarithms and exponentials: both rise, and each stays on one side of its tangents."""

from collections.abc import Iterator
from itertools import islice, permutations, product
from typing import NamedTuple

from flint import fmpq

from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import all_letters, letters_of, sole_atom
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import exp, log, pinv
from proofs_checks.kernel.indices import generic_numbers
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context, Tactic
from proofs_checks.prover.tactics.case_splits import absurdity, from_absurdity
from proofs_checks.prover.tactics.factors import divided
from proofs_checks.prover.tactics.indices import at_index, fresh
from proofs_checks.prover.tactics.loewner_order import by_squares
from proofs_checks.prover.tactics.log_ratios import (
    LogRatio,
    as_ratios,
    by_weight,
    log_coefficients,
    log_forms,
    one_ratio,
)
from proofs_checks.prover.tactics.logarithms import (
    exponentiated,
    is_radical,
    logarithms,
    nonzero_by,
    two_products,
)
from proofs_checks.prover.tactics.positivity import positive, product_of
from proofs_checks.prover.tactics.spreading import Spreader

_MARGIN = fmpq(1, 10**7)  # by which digits show that a number is not zero


class GapBound(NamedTuple):
    """A lower bound on the gap of a ratio, by the law of this name at these values."""

    least: Poly
    law: str
    values: dict[str, Poly]


def _matrices(a: Poly, b: Poly) -> tuple[Poly, Poly] | None:
    """The matrices whose determinants these are, where 1 is that of I."""
    found = [atom.args[0] if (atom := sole_atom(s, "det")) else None for s in (a, b)]
    if size := next((M.rows for M in found if M), None):
        A, B = (M or a.algebra.identity(size) for M in found)
        if A.conforms(B) and all(M or s == s.algebra.number(1) for M, s in zip(found, (a, b), strict=True)):
            return A, B
    return None


def _bounds(context: Context, ratio: LogRatio) -> Iterator[GapBound]:
    a, b, one = ratio.above.poly, ratio.below.poly, context.logic.one
    if context.oracle.allows_semidefinite(a - b):
        yield GapBound(one.scaled(0), "log_keeps_order", {"s": b, "t": a})
    if pair := _matrices(a, b):
        A, B = pair
        least = context.algebra.count(A.rows) - context.algebra.trace(pinv(A) * B)
        yield GapBound(least, "log_determinant_inequality", {"A": B, "B": A})
    yield GapBound(one - b * pinv(a), "log_below_tangent", {"s": b, "t": a})


def _slack(context: Context, ratio: LogRatio, bound: GapBound, level: int) -> Step | None:
    """That the gap of a ratio is at least its bound."""
    context.learn(*(context.at_hand(INVERTIBLE, x) for x in bound.values.values()))
    found = context.logic.using(bound.law, lambda need: context.attack(*need, level), bound.values)
    if not found:
        return None
    for M in bound.values.values():
        if nonzero := context.at_hand(INVERTIBLE, M):
            context.learn(nonzero)
        if M == context.algebra.identity(M.rows) and not M.is_scalar:
            context.learn(*context.use("det_of_multiple", s=context.logic.one, n=M.rows))
    context.meet(found[0].poly)
    logarithms(context, context.logic.one, 0)
    return found[0]


class SlackSum(NamedTuple):
    """A scalar as the `rest` plus each weight times its slack, all of which are nonnegative."""

    parts: list[tuple[LogRatio, GapBound, Step]]
    rest: Step

    def terms(self, context: Context) -> list[Step]:
        return [
            *(context.logic.apply("scale", ratio.weight, slack) for ratio, _, slack in self.parts),
            self.rest,
        ]


def _estimates(context: Context, poly: Poly, level: int) -> Iterator[SlackSum]:
    for form in log_forms(context, poly):
        logs, rest = log_coefficients(form)
        if not 0 < len(logs) <= limits.MOST_PAIRED:
            continue
        for ratios in as_ratios(context, logs, 0):
            choices = product(*(list(_bounds(context, ratio)) for ratio in ratios))
            for bounds in islice(choices, limits.MOST_PAIRED):
                pairs = list(zip(ratios, bounds, strict=True))
                least = sum((ratio.weight.poly * bound.least for ratio, bound in pairs), rest)
                if context.oracle.allows_semidefinite(least) and context.untried(
                    level, "estimate", form, least
                ):
                    slacks = [_slack(context, *pair, level) for pair in pairs]
                    if all(slacks) and (sign := context.attack(SEMIDEFINITE, least, level)):
                        yield SlackSum([(*pair, x) for pair, x in zip(pairs, slacks, strict=True) if x], sign)


def _has_logarithm(poly: Poly) -> bool:
    return poly.is_scalar and bool(log_coefficients(poly)[0])


def by_tangents(context: Context, goal: Poly, level: int) -> Step | None:
    """Puts a lower bound in the place of each logarithm of a ratio."""
    if not _has_logarithm(goal) or (context.nested and not level):
        return None
    inner = context.fork()
    for estimate in _estimates(inner, goal, level):
        if step := inner.restated(inner.logic.add(estimate.terms(inner)), goal, level):
            return step
    return None


def _where_tight(context: Context, bound: GapBound, zero: Step) -> Step | None:
    """The two values of a bound are equal, where its slack is zero."""
    logic, (s, t) = context.logic, bound.values.values()
    if bound.law == "log_determinant_inequality":
        opposite = logic.scaled(zero, -1)
        context.known[opposite.judgement] = opposite
        return next(iter(context.use("log_determinant_equality", **bound.values)), None)
    if bound.law == "log_keeps_order":
        a, b = positive(context, t), positive(context, s)
        return a and b and exponentiated(context, a, b, zero)
    return _by_strictness(context, "log_leaves_tangent", s, t, logic.scaled(zero, -1))


def _by_strictness(context: Context, law: str, s: Poly, t: Poly, zero: Step) -> Step | None:
    """s = t, by a law which says that otherwise this would not be zero."""
    logic, inner = context.logic, context.fork()
    apart = logic.apply("suppose", INVERTIBLE, s - t)
    inner.known[apart.judgement] = apart
    for nonzero in inner.use(law, s=s, t=t):
        second = from_absurdity(context.logic, logic.cancel(nonzero, zero, logic.one), ZERO, s - t)
        return logic.apply("cases", s - t, 0, logic.apply("suppose", ZERO, s - t), second)
    return None


def _equality_case(context: Context, fact: Step, estimate: SlackSum) -> None:
    """Where a sum of slacks is at most zero, each is zero."""
    logic, terms = context.logic, estimate.terms(context)
    context.meet(total := logic.add(terms).poly)
    logarithms(context, logic.one, 0)
    if not (below := context.restated(fact, -total)):
        return
    opposites = (logic.add([below, *terms[:i], *terms[i + 1 :]]) for i in range(len(terms)))
    *zeros, rest = (
        logic.law("order_is_antisymmetric", term, opposite, A=term.poly)[0]
        for term, opposite in zip(terms, opposites, strict=True)
    )
    for (ratio, bound, slack), zero in zip(estimate.parts, zeros, strict=True):
        if nonzero := context.invertible(ratio.weight.poly):
            if equal := _where_tight(context, bound, logic.cancel(nonzero, zero, slack.poly)):
                context.assume(equal)
    context.assume(context.system.reduced(rest))


def by_strict_tangents(context: Context, goal: Poly, level: int) -> Step | None:
    """A sum of slacks is not zero, if their cases of equality are absurd."""
    if context.nested or not _has_logarithm(goal):
        return None
    logic, outer = context.logic, context.fork()
    for sign in (1, -1):
        for estimate in _estimates(outer, goal.scaled(sign), 0):
            zero, inner = logic.apply("suppose", ZERO, goal), outer.fork()
            _equality_case(inner, logic.add([logic.scaled(zero, -sign)]), estimate)
            inner.reopen(blind=True)
            inner.oracle = inner.oracle.where(zero.judgement)
            inner.extend(logic.one, 0)
            if absurd := absurdity(inner, level):
                first = from_absurdity(logic, absurd, INVERTIBLE, goal)
                return logic.apply("cases", goal, 0, first, logic.apply("suppose", INVERTIBLE, goal))
    return None


def _without_logarithms(context: Context, fact: Step) -> None:
    """From w (log(a) - log(b)) + r >= 0, or = 0, the same of a exp(r / w) - b."""
    if not (single := one_ratio(context, fact.poly)):
        return
    logic, ((_, a, b), w, rest) = context.logic, single
    if shift := context.normal(rest * pinv(w.poly)):
        if not (factor := positive(context, exp(shift))):
            return
        a = product_of(context, [a, factor])
    gap = log(a.poly) - log(b.poly)
    context.meet(gap)
    logarithms(context, logic.one, 0)
    if step := context.restated(fact, w.poly * gap):
        found = logic.cancel(w.nonzero, step, gap) if fact.kind == ZERO else divided(context, step, w[0], gap)
        if found:
            context.assume(exponentiated(context, a, b, found))


def _with_logarithms(context: Context, fact: Step) -> None:
    """From a >= b, or a = b, the same of their logarithms."""
    for a, b, P in two_products(context, fact.poly, 0):
        if P == context.logic.one:
            if fact.kind == ZERO:
                context.learn(context.logic.substituted("log", a.poly, fact))
            else:
                context.learn(*context.logic.law("log_keeps_order", *a, *b, fact, s=b.poly, t=a.poly))
            logarithms(context, context.logic.one, 0)


def transcendental_facts(context: Context, goal: Poly, level: int) -> None:
    """Takes the exponential or the logarithm of each hypothesis, and looks for a case of equality."""
    logic, givens = context.logic, context.logic.setting.givens
    facts = [step for step, _ in context.stated] + [
        fact for fact in context.facts if fact.judgement in givens
    ]
    for fact in facts:
        if not fact.poly.is_scalar or not context.first("transcendental", fact.poly):
            continue
        with context.meter.attempt(limits.SUBGOAL_WORK[level]):
            if _has_logarithm(fact.poly):
                if fact.kind == ZERO:
                    ways = [logic.add([way]) for way in (fact, logic.scaled(fact, -1))]
                else:
                    ways = [fact] if context.oracle.allows_zero(fact.poly) else []
                for way in ways:
                    for estimate in islice(_estimates(context, -way.poly, 0), 1):
                        _equality_case(context, way, estimate)
                _without_logarithms(context, fact)
            elif any(is_radical(context, x) for x in letters_of(fact.poly)):
                _with_logarithms(context, fact)
                if fact.kind == ZERO:
                    _tight_exponentials(context)


def _exponents(context: Context) -> list[Poly]:
    written = [s for x, (s,) in context.atoms("exp") if x in context.written]
    return list(dict.fromkeys([*written[: limits.MOST_TANGENTS], context.logic.one.scaled(0)]))


def _tight_exponentials(context: Context) -> None:
    context.learn(*context.use("exp_of_zero"))
    for s, t in permutations(_exponents(context), 2):
        slack = exp(s) - exp(t) * (context.logic.one + s - t)
        if (zero := context.prove(ZERO, slack)) and (
            equal := _by_strictness(context, "exp_leaves_tangent", s, t, zero)
        ):
            context.assume(equal)


def _against_multiples(context: Context, points: list[Poly]) -> None:
    """The tangent to the logarithm of a determinant, at each scalar times I."""
    matrices = [atom.args[0] for s in points if (atom := sole_atom(s, "det"))]
    for M, s in product(matrices, points):
        if not sole_atom(s, "det") and context.first("multiple", M, s):
            if found := context.use(
                "log_determinant_inequality", A=M, B=s * context.algebra.identity(M.rows)
            ):
                context.learn(*found, *context.use("det_of_multiple", s=s, n=M.rows))


def _thresholds(context: Context, points: list[Poly]) -> list[Poly]:
    """The numbers that a hypothesis compares one of these with."""
    gaps = (
        s + fact.poly.scaled(sign)
        for s, sign in product(points, (1, -1))
        for fact in context.facts
        if fact.poly.is_scalar
    )
    found = [c for c in gaps if set(c.terms) == {("", "")} and c.terms["", ""] > 1]
    if found and context.first("digits_of_logarithms"):
        context.learn(*context.use("digits_of_logarithms"))
    return found


def tangents(context: Context, goal: Poly, level: int) -> None:
    """For each two exponentials or logarithms, their order if it can be shown, and their tangents."""
    if not goal.is_scalar or context.oracle.allows_zero(goal):
        return
    points = [s for x, (s,) in context.atoms("log") if x in context.written and positive(context, s)]
    _against_multiples(context, points)
    points += _thresholds(context, points)
    for laws, places in (
        (("exp_keeps_order", "exp_above_tangent", "exp_leaves_tangent"), _exponents(context)),
        (
            ("log_keeps_order", "log_below_tangent", "log_leaves_tangent"),
            [*points[: limits.MOST_TANGENTS], context.logic.one],
        ),
    ):
        for s, t in permutations(places, 2):
            if context.untried(level, *laws, s, t):
                with context.meter.attempt(limits.GUESS_WORK[level]):
                    if context.semidefinite(t - s, level - 1):
                        context.learn(*context.use(laws[0], s=s, t=t))
                    if level > 1 or laws[1] == "exp_above_tangent":
                        context.learn(*context.use(laws[1], s=s, t=t))
                        if len((s - t).terms) == 1 and context.invertible(s - t):
                            context.learn(*context.use(laws[2], s=s, t=t))
    if "exp" in context.topics and context.first("exp_of_zero"):
        context.learn(*context.use("exp_of_zero"))
    logarithms(context, goal, 0)


def summed_tangents(context: Context, goal: Poly, level: int) -> None:
    """Sums the tangents to each term w log(a / b) or exp(s), taken where the others of its kind are."""
    if context.oracle.allows_zero(goal):
        return
    logic, translator = context.logic, context.logic.setting.translator
    outer = [s for x, (s,) in context.atoms("log") if x in context.written and not generic_numbers(s)]
    scales = [logic.one, *(way for s in outer[: limits.MOST_TANGENTS] for way in (s, pinv(s)))]
    if not goal.is_scalar:
        return
    for term in context.written.with_operator("sum"):
        if not term.shape.is_scalar or not context.first("summed tangents", term):
            continue
        e = fresh(context, term.args[0].shape.rows, translator.poly(term), goal)
        summand = Spreader(translator, e.rows).summand(term, [e])
        at_index(context, summand)
        for x in letters_of(summand):
            if atom := sole_atom(context.algebra.word(x), "exp"):
                for t in (t for t in _exponents(context) if not generic_numbers(t)):
                    [slack] = logic.law("exp_above_tangent", s=atom.args[0], t=t)
                    context.learn(logic.apply("summed", slack, e), *context.use("exp_of_zero"))
        for ratio in filter(None, by_weight(context, log_coefficients(summand)[0], 0)):
            for (a, b), c in product(permutations(ratio[1:]), scales):
                if scale := positive(context, c):
                    b = product_of(context, [b, scale])
                    [slack] = logic.law("log_below_tangent", *a, *b, s=b.poly, t=a.poly)
                    context.meet(slack.poly)
                    logarithms(context, logic.one, 0)
                    bound = context.system.reduced(logic.apply("scale", ratio.weight, slack))
                    context.learn(logic.apply("summed", bound, e))


def by_digits(kind: str) -> Tactic:
    def tactic(context: Context, goal: Poly, level: int) -> Step | None:
        """A sum of numbers, from the digits of pi, e and the least logarithms."""
        kinds = {context.algebra.atoms[x].kind for x in all_letters([goal])}
        if len(goal.terms) < 2 or not kinds <= {"pi", "log", "exp", "pinv", "sqrt"} or context.done("digits"):
            return None
        logic, inner = context.logic, context.fork()
        inner.first("digits")
        inner.learn(*inner.use("digits_of_pi") if "pi" in kinds else ())
        inner.learn(*inner.use("digits_of_logarithms") if kinds & {"log", "exp"} else ())
        logarithms(inner, goal, 0)
        if kind == SEMIDEFINITE:
            return by_squares(inner, goal, 1)
        sign, margin = 1 if context.oracle.allows_semidefinite(goal) else -1, logic.one.scaled(_MARGIN)
        if not (above := by_squares(inner, goal.scaled(sign) - margin, 1)):
            return None

        def vanishing(zero: Step) -> Step:
            below = logic.add([above, logic.scaled(zero, -sign)])
            return logic.law("order_is_antisymmetric", below, A=margin)[0]

        return nonzero_by(context, goal, logic.given(INVERTIBLE, margin), vanishing)

    return tactic
