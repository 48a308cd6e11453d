"""The order of logarithms and exponentials: both rise, and each stays on one side of its tangents."""

from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from itertools import islice, permutations, product
from typing import NamedTuple

from flint import fmpq

from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import all_letters, letters_of, proportion, sole_atom
from proofs_checks.kernel.algebra import Poly, Terms
from proofs_checks.kernel.functions import exp, log, pinv
from proofs_checks.kernel.indices import generic_numbers
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context, Tactic
from proofs_checks.prover.tactics.case_splits import from_absurdity
from proofs_checks.prover.tactics.factors import divided
from proofs_checks.prover.tactics.indices import at_index, fresh
from proofs_checks.prover.tactics.logarithms import (
    exponentiated,
    is_radical,
    logarithms,
    nonzero_by,
    two_products,
)
from proofs_checks.prover.tactics.positivity import Positive, positive, product_of
from proofs_checks.prover.tactics.summands import Spreader


class Ratio(NamedTuple):
    """weight (log(above) - log(below)), where the weight is nonnegative."""

    weight: Step
    above: Positive
    below: Positive

    @property
    def gap(self) -> Poly:
        return log(self.above.poly) - log(self.below.poly)


class Bound(NamedTuple):
    """A lower bound on the gap of a ratio, by the law of this name at these values."""

    least: Poly
    law: str
    values: dict[str, Poly]


def _by_logarithm(poly: Poly) -> tuple[dict[Poly, Poly], Poly]:
    """The coefficient of the logarithm of each scalar, and what is left."""
    algebra, parts = poly.algebra, defaultdict[str, Terms](dict)
    for (scalars, _), c in poly.terms.items():
        logs = [x for x in scalars if algebra.atoms[x].kind == "log"]
        x = logs[0] if len(logs) == 1 else ""
        parts[x][scalars.replace(x, "", 1), ""] = c
    rest = poly.like(parts.pop("", {}))
    return {algebra.atoms[x].args[0]: poly.like(terms) for x, terms in parts.items()}, rest


def _taken_apart(s: Poly) -> Poly:
    """log(s), by the letters of a product."""
    algebra = s.algebra
    if atom := sole_atom(s, "pinv"):
        return -_taken_apart(atom.args[0])
    if len(s.terms) != 1 or min(s.terms.values()) < 0:
        return log(s)
    [((scalars, _), c)] = s.terms.items()
    factors = [algebra.number(c)] if c != 1 else []
    factors += map(algebra.word, scalars)
    return log(s) if factors == [s] else algebra.sum(s.rows, s.cols, map(_taken_apart, factors))


def _forms(context: Context, poly: Poly) -> list[Poly]:
    logs, rest = _by_logarithm(poly)
    apart = sum((weight * _taken_apart(s) for s, weight in logs.items()), rest)
    return list(dict.fromkeys([apart, poly, context.normal(poly)]))


def _ratio(context: Context, weight: Poly, counts: dict[Poly, int], level: int) -> Ratio | None:
    """The weight times the sum of count log(s)."""
    sign = context.semidefinite(weight, level) or context.semidefinite(-weight, level)
    if not sign or sum(map(abs, counts.values())) > limits.MOST_LOGGED_FACTORS:
        return None
    sides: tuple[list[Positive], list[Positive]] = [], []
    for s, count in counts.items():
        if not (factor := positive(context, s, level)):
            return None
        side = sides[0] if (count > 0) == (sign.poly == weight) else sides[1]
        side += [factor] * abs(count)
    return Ratio(sign, *(product_of(context, side) for side in sides))


def _by_weight(context: Context, logs: dict[Poly, Poly], level: int) -> list[Ratio | None]:
    """The logarithms whose coefficients are in a rational proportion make one ratio."""
    groups: dict[Poly, dict[Poly, fmpq]] = {}
    for s, weight in logs.items():
        first = next((other for other in groups if proportion(weight, other)), weight)
        groups.setdefault(first, {})[s] = proportion(weight, first) or fmpq(1)
    found = []
    for weight, parts in groups.items():
        unit = reduce(fmpq.gcd, parts.values(), fmpq(0))
        found.append(
            _ratio(context, weight.scaled(unit), {s: int(c / unit) for s, c in parts.items()}, level)
        )
    return found


def _ratios(context: Context, logs: dict[Poly, Poly], level: int) -> Iterator[list[Ratio]]:
    """Ways to write a sum of logarithms: by equal weights, each against one of them, or each against 1."""
    ways = [_by_weight(context, logs, level)]
    for pivot, sign in product(logs, (-1, 1)) if len(logs) > 2 else ():
        others = {s: weight for s, weight in logs.items() if s != pivot}
        if not context.normal(sum(others.values(), logs[pivot].scaled(-sign))):
            ways.append([_ratio(context, weight, {s: 1, pivot: sign}, level) for s, weight in others.items()])
    if len(logs) > 1:
        ways.append([_ratio(context, weight, {s: 1}, level) for s, weight in logs.items()])
    return (list(filter(None, way)) for way in ways if all(way))


def _matrices(a: Poly, b: Poly) -> tuple[Poly, Poly] | None:
    """The matrices whose determinants these are, where 1 is that of I."""
    found = [atom.args[0] if (atom := sole_atom(s, "det")) else None for s in (a, b)]
    if size := next((M.rows for M in found if M), None):
        A, B = (M or a.algebra.identity(size) for M in found)
        if A.conforms(B) and all(M or s == s.algebra.number(1) for M, s in zip(found, (a, b), strict=True)):
            return A, B
    return None


def _bounds(context: Context, ratio: Ratio) -> Iterator[Bound]:
    a, b, one = ratio.above.poly, ratio.below.poly, context.logic.one
    if context.oracle.allows_semidefinite(a - b):
        yield Bound(one.scaled(0), "log_keeps_order", {"s": b, "t": a})
    if pair := _matrices(a, b):
        A, B = pair
        least = context.algebra.count(A.rows) - context.algebra.trace(pinv(A) * B)
        yield Bound(least, "log_determinant_inequality", {"A": B, "B": A})
    yield Bound(one - b * pinv(a), "log_below_tangent", {"s": b, "t": a})


def _slack(context: Context, ratio: Ratio, bound: Bound, level: int) -> Step | None:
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


class Estimate(NamedTuple):
    """A scalar as the `rest` plus each weight times its slack, all of which are nonnegative."""

    parts: list[tuple[Ratio, Bound, Step]]
    rest: Step

    def terms(self, context: Context) -> list[Step]:
        return [
            *(context.logic.apply("scale", ratio.weight, slack) for ratio, _, slack in self.parts),
            self.rest,
        ]


def _estimates(context: Context, poly: Poly, level: int) -> Iterator[Estimate]:
    for form in _forms(context, poly):
        logs, rest = _by_logarithm(form)
        for ratios in _ratios(context, logs, 0) if 0 < len(logs) <= limits.MOST_PAIRED else ():
            choices = product(*(list(_bounds(context, ratio)) for ratio in ratios))
            for bounds in islice(choices, limits.MOST_PAIRED):
                pairs = list(zip(ratios, bounds, strict=True))
                least = sum((ratio.weight.poly * bound.least for ratio, bound in pairs), rest)
                if context.oracle.allows_semidefinite(least) and context.untried(
                    level, "estimate", poly, least
                ):
                    slacks = [_slack(context, *pair, level) for pair in pairs]
                    if all(slacks) and (sign := context.attack(SEMIDEFINITE, least, level)):
                        yield Estimate([(*pair, x) for pair, x in zip(pairs, slacks, strict=True) if x], sign)


def _has_logarithm(poly: Poly) -> bool:
    return poly.is_scalar and bool(_by_logarithm(poly)[0])


def by_tangents(context: Context, goal: Poly, level: int) -> Step | None:
    """Puts a lower bound in the place of each logarithm of a ratio."""
    if not _has_logarithm(goal) or (context.nested and not level):
        return None
    inner = context.fork()
    for estimate in _estimates(inner, goal, level):
        if step := inner.restated(inner.logic.add(estimate.terms(inner)), goal, level):
            return step
    return None


def _where_tight(context: Context, bound: Bound, zero: Step) -> Step | None:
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


def _equality_case(context: Context, fact: Step, level: int) -> None:
    """Where a sum of slacks is at most zero, each is zero."""
    logic, inner = context.logic, context.fork()
    for estimate in _estimates(inner, -fact.poly, level):
        terms = estimate.terms(inner)
        if not (total := inner.restated(fact, -logic.add(terms).poly, level)):
            continue
        opposites = (logic.add([total, *terms[:i], *terms[i + 1 :]]) for i in range(len(terms)))
        *zeros, rest = (
            logic.law("order_is_antisymmetric", term, opposite, A=term.poly)[0]
            for term, opposite in zip(terms, opposites, strict=True)
        )
        for (ratio, bound, slack), zero in zip(estimate.parts, zeros, strict=True):
            if nonzero := inner.invertible(ratio.weight.poly):
                if equal := _where_tight(inner, bound, logic.cancel(nonzero, zero, slack.poly)):
                    context.assume(equal)
        return context.assume(context.system.reduced(rest))
    return None


def _without_logarithms(context: Context, fact: Step) -> None:
    """From w (log(a) - log(b)) + r >= 0, or = 0, the same of a exp(r / w) - b."""
    logic, (logs, rest) = context.logic, _by_logarithm(fact.poly)
    ratios = _by_weight(context, logs, 0)
    if len(ratios) != 1 or not (ratio := ratios[0]) or not (w := positive(context, ratio.weight.poly)):
        return
    context.learn(w.nonzero)
    context.activate(w.nonzero)
    a, b = ratio.above, ratio.below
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
                    _equality_case(context, way, 0)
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
        if (zero := context.equal(slack)) and (
            equal := _by_strictness(context, "exp_leaves_tangent", s, t, zero)
        ):
            context.assume(equal)


def tangents(context: Context, goal: Poly, level: int) -> None:
    """For each two exponentials or logarithms, their order if it can be shown, and their tangents."""
    if not goal.is_scalar or context.oracle.allows_zero(goal):
        return
    points = [s for x, (s,) in context.atoms("log") if x in context.written and positive(context, s)]
    for laws, places in (
        (("exp_keeps_order", "exp_above_tangent"), _exponents(context)),
        (("log_keeps_order", "log_below_tangent"), [*points[: limits.MOST_TANGENTS], context.logic.one]),
    ):
        for s, t in permutations(places, 2):
            if context.untried(level, *laws, s, t):
                with context.meter.attempt(limits.GUESS_WORK[level]):
                    if context.semidefinite(t - s, level - 1):
                        context.learn(*context.use(laws[0], s=s, t=t))
                    if level > 1 or laws[1] == "exp_above_tangent":
                        context.learn(*context.use(laws[1], s=s, t=t))
    if "exp" in context.topics and context.first("exp_of_zero"):
        context.learn(*context.use("exp_of_zero"))


def summed_tangents(context: Context, goal: Poly, level: int) -> None:
    """Sums the tangent to each term w log(a / b), taken at 1 and at what the other logarithms are of."""
    logic, translator = context.logic, context.logic.setting.translator
    outer = [s for x, (s,) in context.atoms("log") if x in context.written and not generic_numbers(s)]
    scales = [logic.one, *(way for s in outer[: limits.MOST_TANGENTS] for way in (s, pinv(s)))]
    for term in context.written.with_operator("sum") if goal.is_scalar else ():
        if not term.shape.is_scalar or not context.first("summed tangents", term):
            continue
        e = fresh(context, term.args[0].shape.rows, translator.poly(term), goal)
        summand = Spreader(translator, e.rows).summand(term, [e])
        at_index(context, summand)
        for ratio in filter(None, _by_weight(context, _by_logarithm(summand)[0], 0)):
            for (a, b), c in product(permutations(ratio[1:]), scales):
                if scale := positive(context, c):
                    b = product_of(context, [b, scale])
                    [slack] = logic.law("log_below_tangent", *a, *b, s=b.poly, t=a.poly)
                    context.meet(slack.poly)
                    logarithms(context, logic.one, 0)
                    bound = context.system.reduced(logic.apply("scale", ratio.weight, slack))
                    context.learn(logic.apply("summed", bound, e))


def by_injectivity(context: Context, goal: Poly, level: int) -> Step | None:
    """log(a) != log(b) where a != b."""
    logs, rest = _by_logarithm(goal) if goal.is_scalar else ({}, goal)
    ratios = _by_weight(context, logs, 0) if logs and not rest else []
    if len(ratios) != 1 or not (ratio := ratios[0]) or not (w := context.invertible(ratio.weight.poly)):
        return None
    a, b = ratio.above, ratio.below
    if not (apart := context.invertible(a.poly - b.poly, level)):
        return None
    context.meet(ratio.gap)
    logarithms(context, context.logic.one, 0)
    nonzero = nonzero_by(context, ratio.gap, apart, lambda zero: exponentiated(context, a, b, zero))
    return context.restated(context.logic.invertible_product(w, nonzero), goal)


def by_digits(kind: str) -> Tactic:
    def tactic(context: Context, goal: Poly, level: int) -> Step | None:
        """A sum that holds nothing but pi, from its digits."""
        kinds = {context.algebra.atoms[x].kind for x in all_letters([goal])}
        if len(goal.terms) < 2 or not {"pi"} <= kinds <= {"pi", "pinv", "sqrt"} or context.done("digits"):
            return None
        inner = context.fork()
        inner.first("digits")
        inner.reopen()
        inner.learn(*inner.use("digits_of_pi"))
        return inner.prove(kind, goal, 1)

    return tactic
