"""Scalar factors that are sums: taking them out of goals, and putting them in."""

from collections.abc import Iterator

from proofs_checks.algebra.factoring import ScalarRing, coefficients, scalar_factors
from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import UNKNOWNS, scalar
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import pinv
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, Judgement
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context
from proofs_checks.prover.tactics.case_splits import where_zero
from proofs_checks.prover.tactics.cauchy_schwarz import by_cauchy_schwarz
from proofs_checks.prover.tactics.loewner_order import by_squares
from theory.language import ONE


def _cofactor(context: Context, product: Poly, goal: Poly) -> Poly | None:
    """h with product = h goal. Reciprocals of letters are first multiplied away."""
    units, algebra = context.system.units, context.algebra

    def denominator(poly: Poly) -> Poly:
        reciprocals = {
            x for s, _ in poly.terms for x in s if units.get(x) and algebra.atoms[x].kind == "pinv"
        }
        return scalar(
            algebra, "".join(sorted(units[x] * max(s.count(x) for s, _ in poly.terms) for x in reciprocals))
        )

    below, other = denominator(product), denominator(goal)
    dividend, divisor = context.normal(below * product), context.normal(other * goal)
    if not (ring := ScalarRing(dividend, divisor)).small or not dividend or not divisor:
        return None
    quotient, remainder = divmod(ring.exact(dividend), ring.exact(divisor))
    return None if remainder else context.normal(goal.like(ring.terms(quotient)) * other * pinv(below))


def _test_vectors(context: Context, F: Poly, goal: Poly) -> Iterator[Poly]:
    """Where F has a part -(L a)(L a)' and the goal a part a' H a, the vector L'^-1 H a."""
    algebra, atoms = context.algebra, context.algebra.atoms
    columns = dict.fromkeys(pieces[0] for _, word in F.terms if len(pieces := algebra.pieces(word)) > 1)
    for column in columns:
        for i in range(len(column)):
            row, parts = algebra.mirror(column[i:]), []
            for (scalars, _), c in goal.terms.items():
                for x in (x for x in scalars if atoms[x].kind == "tr"):
                    if (
                        (word := atoms[x].args[0]).startswith(row)
                        and word.endswith(column[i:])
                        and word != row
                    ):
                        parts.append(
                            (
                                scalar(algebra, scalars.replace(x, "", 1)) * algebra.word(word[len(row) :])
                            ).scaled(c)
                        )
            if parts:
                w = algebra.sum(parts[0].rows, ONE, parts)
                for letter in reversed(column[:i]):
                    L = algebra.word(letter)
                    if context.at_hand(INVERTIBLE, L):
                        w = pinv(L.T) * w
                    else:
                        w = L * (pinv(L.T * L) * w if context.at_hand(INVERTIBLE, L.T * L) else w)
                yield context.normal(w)


def by_dividing(context: Context, goal: Poly, level: int) -> Step | None:
    """A nonnegative scalar is h times the goal, with h >= 0: divide by h, or else h = 0."""
    if not goal.is_scalar:
        return None
    logic, rest = context.logic, context.normal(goal)
    for fact in map(context.system.reduced, reversed(list(context.facts))):
        forms = [logic.apply("sandwich", fact, w) for w in _test_vectors(context, fact.poly, rest)]
        forms += [
            logic.apply("sandwich", fact, Z)
            for v, _ in context.atoms("eigenvector")
            for Z in _images(context, v, fact)
        ]
        for form in [fact] if fact.poly.is_scalar else forms:
            h = _cofactor(context, context.normal(form.poly), rest)
            if (
                h
                and not _cofactor(context, h, rest)  # or its sign would be as hard to show as the goal's
                and (sign := context.semidefinite(h, level))
                and (product := context.restated(form, h * goal))
            ):
                if step := divided(context, product, sign, goal):
                    return step
                nonzero = context.fork()
                nonzero.known[Judgement(INVERTIBLE, h)] = logic.apply("suppose", INVERTIBLE, h)
                first = (
                    where_zero(context, h, 0).attack(SEMIDEFINITE, goal, level)
                    if context.depth < limits.DEEPEST_CASE
                    else None
                )
                if first and (second := divided(nonzero, product, sign, goal)):
                    return logic.apply("cases", h, 0, first, second)
    return None


def _images(context: Context, v: Poly, fact: Step) -> list[Poly]:
    """The vector, and each variable times it, where the fact applies to that."""
    maps = [way for A, _ in context.atoms(*UNKNOWNS) for way in dict.fromkeys((A, A.T)) if way.cols is v.rows]
    return [
        w
        for w in (v, *(A * v for A in maps[: limits.MOST_WEIGHTS]))
        if w.rows is fact.poly.cols and not w.is_scalar
    ]


def _signed(context: Context, s: Poly, rest: Poly, level: int) -> tuple[Step, Poly] | None:
    for sign in (1, -1):
        if step := context.semidefinite(s.scaled(sign), level):
            return step, rest.scaled(sign)
    return None


def by_scalar_factors(context: Context, goal: Poly, level: int) -> Step | None:
    for s, rest in scalar_factors(context.normal(goal))[: limits.MOST_FACTORS]:
        if (signed := _signed(context, s, rest, level)) and (other := context.semidefinite(signed[1], level)):
            return context.restated(context.logic.apply("scale", signed[0], other), goal)
    return None


def divided(context: Context, product: Step, factor: Step, rest: Poly) -> Step | None:
    """A >= 0, from s A >= 0, s >= 0 and s != 0."""
    logic, s = context.logic, factor.poly
    if not (invertible := context.invertible(s)):
        return None
    scaled = logic.apply("scale", logic.apply("sandwich", factor, pinv(s)), product)
    one = logic.inverse(invertible)[0]
    return logic.changed(scaled, logic.times(-(s * pinv(s) + logic.one) * rest, one))


def by_multiplying(context: Context, goal: Poly, level: int) -> Step | None:
    """Proves s times the goal, for a positive sum s that multiplies a matrix in the goal or in a fact."""
    polys = [context.normal(goal), *(context.normal(fact.poly) for fact in reversed(context.facts))]
    sums = [
        s
        for poly in polys
        if not poly.is_scalar
        for s in coefficients(poly).values()
        if 1 < len(s.terms) <= limits.SHORT
    ]
    sums += [
        poly
        for poly in polys[1:]
        if poly.is_scalar and len(poly.terms) == 2 and context.at_hand(INVERTIBLE, poly)
    ]
    for s in list(dict.fromkeys(sums))[: limits.MOST_FACTORS]:
        if (signed := _signed(context, s, goal, 0)) and context.invertible(signed[0].poly):
            with context.meter.attempt(limits.SUBGOAL_WORK[level]):
                product = signed[0].poly * goal
                if step := by_squares(context, product, level) or by_cauchy_schwarz(context, product, level):
                    return divided(context, step, signed[0], goal)
    return None
