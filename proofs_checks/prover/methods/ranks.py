"""Each rank is traded for that of a simpler matrix, by taking off the outer factors that do not lower it."""

from collections.abc import Iterator

from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import halves, letters_of, sole_atom
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import pinv, rank
from proofs_checks.kernel.translation import ZERO
from proofs_checks.prover import limits
from proofs_checks.prover.methods.planning import Planner
from proofs_checks.prover.methods.sandwiches import left_factors, left_quotient
from proofs_checks.prover.methods.substituting import scalar_rules

Trade = tuple[Poly, Step | None]  # a matrix, and that the rank in hand less its rank is zero


def _trades(planner: Planner, M: Poly) -> Iterator[Trade]:
    rest, change = planner.normal(M)
    if len(rest.terms) < len(M.terms):
        yield rest, planner.logic.substituted("rank", M, change)
    for way in dict.fromkeys((M, M.T)):
        for F, W in left_factors(planner, way):
            if planner.oracle.allows_zero(rank(W) - rank(M)):
                if N := left_quotient(W.T, F):
                    yield W, planner.use("rank_of_form", F=F, N=N.T)
                yield W, planner.use("rank_without_factor", F=F, W=W)
            if atom := sole_atom(F, "pinv"):
                yield atom.args[0].T * W, planner.use("rank_by_transpose", A=atom.args[0], W=W)


def _simplest(planner: Planner, M: Poly) -> Step:
    """That the rank less that of the simplest matrix is zero."""
    seen, total = {rank(M)}, planner.logic.given(ZERO, rank(M) - rank(M))
    for _ in range(limits.MOST_SIMPLIFICATIONS):
        trades = ((N, step) for N, step in _trades(planner, M) if step and rank(N) not in seen)
        if not (found := next(trades, None)):
            break
        M, total = found[0], planner.logic.changed(total, found[1])
        seen.add(rank(M))
    return total


def _by_halves(planner: Planner, M: Poly, first: int) -> Step | None:
    """rank([A, B]) is that of one block, and that of the other off its range."""
    for way in (M, M.T):
        if not halves(way) and (places := halves(way.T)):
            blocks = [way * J for J in places]
            A, B = blocks[first], blocks[1 - first]
            G = planner.algebra.identity(A.rows)
            if not A.is_square or not planner.oracle.allows_zero(A * A - A):
                G = pinv(A)
            split = planner.use(("rank_beside", "rank_beside_swapped")[first], A=A, B=B, G=G)
            parts = [_simplest(planner, N) for N in (A, B - A * G * B)]
            return split and planner.logic.combine([(1, None, step, None) for step in (split, *parts)])
    return None


def by_simpler_ranks(planner: Planner, kind: str, goal: Poly) -> Step | None:
    """Two blocks are left whole, and then taken apart from each side."""
    atoms, tried = planner.algebra.atoms, {goal}
    if planner.is_nested or not any(atoms[x].kind == "rank" for x in letters_of(goal)):
        return None
    for first in (None, 0, 1):

        def value(letter: str, first: int | None = first) -> Step | None:
            if atoms[letter].kind != "rank":
                return None
            [M] = atoms[letter].args
            return (first is not None and _by_halves(planner, M, first)) or _simplest(planner, M)

        rest, change = scalar_rules(planner, [goal], value).to_normal(goal)
        if rest not in tried and (step := planner.show(kind, rest)):
            return planner.logic.changed(step, change)
        tried.add(rest)
    return None
