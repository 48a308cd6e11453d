"""Roots, extreme eigenvalues and commuting families."""

from collections.abc import Iterator
from itertools import combinations, combinations_with_replacement

from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import cuts, letters_of, sole_letter, solved_for
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import eigenvector, lmax, sqrt
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO
from proofs_checks.prover.context import Context
from theory.language import ONE

MOST_PRODUCTS = 10


def meet_root(context: Context, letter: str) -> None:
    (A,) = context.algebra.atoms[letter].args
    context.learn(*context.use("root", A=A))


def meet_eigenvalue(context: Context, letter: str) -> None:
    (A,) = context.algebra.atoms[letter].args
    context.learn(*context.use("largest_eigenvalue", A=A))


def eigenvectors(context: Context, goal: Poly, level: int) -> None:
    for value, (A,) in context.atoms("lmax"):
        if context.first("eigenvector", value):
            length, equation = (context.logic.apply("eigenvector", A, which) for which in (1, 0))
            context.learn(length, equation, context.logic.times(eigenvector(A).T, equation))
        for u, row in cuts(context.normal(A)) if context.first("outer", value) else ():
            if u.cols is ONE and (same := context.equal(A - u * u.T)) and not row.is_scalar:
                context.learn(
                    context.logic.apply("substitute", "lmax", [A], 0, same),
                    *context.use("lmax_of_outer", u=u)[-1:],
                )
        if context.untried(level, "bound", value):
            context.learn(*context.use("largest_eigenvalue", level, A=A))


def _linking(context: Context, R: Poly, S: Poly) -> Iterator[Poly]:
    """Matrices X for which R X = X S may hold."""
    if R.conforms(S) and R != S:
        yield context.algebra.identity(R.rows)
    letters = [X for X, _ in context.atoms("var", "pinv", "sqrt", "injection")]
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
        if not context.at_hand(SEMIDEFINITE, R) and context.untried(level, "root", R):
            context.learn(*context.use("root", level, A=A))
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
                with context.meter.attempt(20_000):
                    context.learn(*context.use("roots_intertwine", level, R=R, S=S, X=X)[-1:])


def commuting_products(context: Context, goal: Poly, level: int) -> None:
    """The product of commuting semidefinite matrices is semidefinite."""
    facts = [fact for fact in context.facts if not fact.poly.is_scalar and len(fact.poly.terms) <= 6]
    seen = {context.normal(fact.poly) for fact in facts}
    for F, G in combinations(facts, 2):
        if F.poly.conforms(G.poly) and context.untried(1, "commute", F, G):
            factors = context.factor_counts.get(F.poly, 1) + context.factor_counts.get(G.poly, 1)
            product = context.normal(F.poly * G.poly)
            if factors > 3 or len(context.factor_counts) >= MOST_PRODUCTS * level or product in seen:
                continue
            if _evidently_square(product) or product != context.normal(G.poly * F.poly):
                continue
            for step in context.use("commuting_product", A=F.poly, B=G.poly)[-1:]:
                seen.add(product)
                context.factor_counts[product] = factors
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
    choices = [above, rest + below, positive] if rooted else [positive] * (bounded and not context.nested)
    for S in dict.fromkeys(filter(None, choices)):
        if S != rest and context.oracle.allows_semidefinite(S * S - (S - rest) * (S - rest)):
            if found := context.use("order_of_roots", level, R=S - rest, S=S):
                return context.restated(found[-1], goal)
    return None


def by_least_eigenvalue(context: Context, goal: Poly, level: int) -> Step | None:
    """A >= lmin(A) I, and what is known may be tried on the eigenvector."""
    if goal.is_scalar or context.nested or context.depth or len(context.normal(goal).terms) > 4:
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
            context.learn(*context.use("below_its_trace", A=F)[-1:])
