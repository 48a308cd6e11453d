"""Roots, extreme eigenvalues and commuting families."""

from collections.abc import Iterator
from itertools import combinations, combinations_with_replacement

from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import UNKNOWNS, letters_of, sole_letter, solved_for
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import eigenvector, lmax, sqrt
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context


def eigenvectors(context: Context, goal: Poly, level: int) -> None:
    for value, (A,) in context.atoms("lmax"):
        if context.first("eigenvector", value):
            length, equation = (context.logic.apply("eigenvector", A, which) for which in (1, 0))
            context.learn(length, equation, context.logic.times(eigenvector(A).T, equation))
            if len((rest := context.system.to_normal(A))[0].terms) == 1:
                context.learn(context.logic.substituted("lmax", A, rest[1]))


def _linking(context: Context, R: Poly, S: Poly) -> Iterator[Poly]:
    """Matrices X for which R X = X S may hold."""
    if R.conforms(S) and R != S:
        yield context.algebra.identity(R.rows)
    letters = [X for X, _ in context.atoms(*UNKNOWNS, "pinv", "sqrt", "injection")]
    for X in dict.fromkeys([*letters, *(X.T for X in letters), *context.written]):
        if (
            X.rows is R.rows
            and X.cols is S.rows
            and X not in (R, S)
            and not R.is_scalar
            and len(X.terms) == 1
        ):
            yield X


def equal_roots(context: Context, goal: Poly, level: int) -> None:
    """R X = X S wherever R^2 X = X S^2, for semidefinite R and S. With X = I, a root is unique."""
    roots = [(R, A) for R, (A,) in context.atoms("sqrt")]
    for R, A in roots:
        if (
            not context.at_hand(INVERTIBLE, R)
            and context.at_hand(INVERTIBLE, A)
            and context.untried(level, "unit", R)
        ):
            context.learn(context.prove(INVERTIBLE, R))
    if not roots and not any(len(set(rule.word)) == 1 < len(rule.word) for rule in context.system.rules):
        return
    facts = [fact.poly for fact in context.facts if sole_letter(fact.poly)]
    pairs = [(sqrt(A), Y) for A, Y in solved_for(goal, "sqrt")]
    pairs += [(R, Y) for R, _ in roots for Y in context.written if Y.conforms(R) and Y != R]
    scalars = [R for R, _ in roots if R.is_scalar]
    pairs += [
        (R, S * T)
        for R, _ in roots
        for S, _ in roots
        for T in (*scalars, S)
        if S.conforms(R) and R not in (S, T)
    ]
    guesses = [(R, Y, context.algebra.identity(R.rows)) for R, Y in pairs]
    guesses += [
        (R, S, X) for R, S in combinations_with_replacement(facts, 2) for X in _linking(context, R, S)
    ]
    for R, S, X in guesses:
        if context.untried(level, "roots", R, S, X) and context.oracle.allows_zero(R * X - X * S):
            if context.normal(R * X - X * S) and context.prove(ZERO, R * R * X - X * S * S):
                with context.meter.attempt(limits.LETTER_WORK):
                    context.learn(*context.use("roots_intertwine", level, R=R, S=S, X=X))


def _factor_count(context: Context, fact: Step) -> int:
    counts = range(2, limits.MOST_COMMUTING_FACTORS + 1)
    return next((count for count in counts if context.done("product of", count, fact.poly)), 1)


def commuting_products(context: Context, goal: Poly, level: int) -> None:
    """The product of commuting semidefinite matrices is semidefinite."""
    facts = [
        fact for fact in context.facts if not fact.poly.is_scalar and len(fact.poly.terms) <= limits.MEDIUM
    ]
    seen = {context.normal(fact.poly) for fact in facts}
    made = sum(_factor_count(context, fact) > 1 for fact in context.facts)
    for F, G in combinations(facts, 2):
        if F.poly.conforms(G.poly) and context.untried(1, "commute", F, G):
            factors = _factor_count(context, F) + _factor_count(context, G)
            if factors > limits.MOST_COMMUTING_FACTORS or made >= limits.MOST_PRODUCTS[level]:
                continue
            if (product := context.normal(F.poly * G.poly)) in seen:
                continue
            if _evidently_square(product) or product != context.normal(G.poly * F.poly):
                continue
            for step in context.use("commuting_product", A=F.poly, B=G.poly):
                seen.add(product)
                made += 1
                context.first("product of", factors, product)
                context.learn(context.system.reduced(step))


def _evidently_square(poly: Poly) -> bool:
    return all(c > 0 and word == poly.algebra.mirror(word) for (_, word), c in poly.terms.items())


def by_comparing_squares(context: Context, goal: Poly, level: int) -> Step | None:
    """S >= R, where S >= 0 and S^2 >= R^2."""
    atoms, rest = context.algebra.atoms, context.normal(goal)
    rooted = {m: c for m, c in rest.terms.items() if any(atoms[x].kind == "sqrt" for x in "".join(m))}
    above = rest.like({m: c for m, c in rooted.items() if c > 0})
    below = rest.like({m: -c for m, c in rooted.items() if c < 0})
    positive = rest.like({m: c for m, c in rest.terms.items() if c > 0})
    bounded = any(len(set(word)) == 1 < len(word) for fact in context.facts for _, word in fact.poly.terms)
    if not rooted and (context.nested or not bounded):
        return None
    if any(len(word) > limits.LONGEST_DOUBLED for _, word in rest.terms):
        return None
    for S in dict.fromkeys(filter(None, [above, rest + below, positive])):
        if S != rest and context.oracle.allows_semidefinite(S * S - (S - rest) * (S - rest)):
            if found := context.use("order_of_roots", level, R=S - rest, S=S):
                return context.restated(found[-1], goal)
    return None


def by_least_eigenvalue(context: Context, goal: Poly, level: int) -> Step | None:
    """A >= lmin(A) I, and what is known may be tried on the eigenvector."""
    if goal.is_scalar or context.nested or context.depth or len(context.normal(goal).terms) > limits.SHORT:
        return None
    inner, least = context.fork(), -lmax(-goal)
    inner.reopen()
    inner.meet(least)
    bound = inner.use("largest_eigenvalue", A=-goal)
    sign = inner.attack(SEMIDEFINITE, least, 1) if bound else None
    if sign is None:
        return None
    return context.logic.add(
        [bound[0], context.logic.apply("scale", sign, context.logic.identity(goal.rows))]
    )


def bounded_traces(context: Context, goal: Poly, level: int) -> None:
    """A semidefinite matrix is below its trace, which helps where a hypothesis speaks of that."""
    stated = [*(step.poly for step, _ in context.stated), *(fact.poly for fact in context.facts)]
    mentioned = {x for poly in stated if poly.is_scalar and len(poly.terms) > 1 for x in letters_of(poly)}
    for F in [fact.poly for fact in context.facts if sole_letter(fact.poly) and not fact.poly.is_scalar]:
        if sole_letter(context.algebra.trace(F)) in mentioned and context.first("below", F):
            context.learn(*context.use("below_its_trace", A=F))
