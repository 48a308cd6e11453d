"""Inverses that nobody wrote: of a product, and from the left of a matrix of full column rank."""

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import count
from math import prod

from proofs_checks.algebra.factoring import coefficients
from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import all_letters
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import pinv
from proofs_checks.kernel.translation import INVERTIBLE, ZERO
from proofs_checks.prover import limits
from proofs_checks.prover.methods.planning import Planner


def inverse_by_factors(planner: Planner, H: Poly) -> Poly | None:
    """A guess at the inverse of a multiple of a product of square matrices."""
    algebra, parts = planner.algebra, coefficients(H)
    if len(parts) != 1:
        return None
    [(word, s)] = parts.items()
    letters = list(map(algebra.word, word))
    if not all(x.is_square for x in letters):
        return None
    if len(s.terms) > 1:
        if not (nonzero := planner.show(INVERTIBLE, s)):
            return None
        planner.keep(nonzero)
    return prod(map(pinv, reversed(letters)), start=algebra.identity(H.rows)) * pinv(s)


def inverse_of(planner: Planner, H: Poly) -> Poly | None:
    """A guess at the inverse, in the plainest letters."""
    if len(H.terms) == 1 and (inverse := inverse_by_factors(planner, H)):
        return inverse
    if not (invertible := planner.show(INVERTIBLE, H)):
        return None
    planner.keep(invertible)
    return pinv(H)


def _undoings(planner: Planner, K: Poly) -> Iterator[Poly]:
    """Matrices that may make K simpler from the left."""
    algebra = planner.algebra
    for letter in sorted(all_letters([K])):
        kind, args, rows, _ = algebra.atoms[letter]
        if kind == "pinv" and rows is K.rows:
            yield from (args[0], algebra.word(letter))
    for X in dict.fromkeys(algebra.word(word[0]) for _, word in K.terms if word):
        if X.is_square and planner.plain.at_hand(INVERTIBLE, X):
            yield pinv(X)
        elif planner.plain.at_hand(INVERTIBLE, X.T * X):
            yield pinv(X.T * X) * X.T


def left_inverse(planner: Planner, K: Poly) -> tuple[Poly, Step] | None:
    """L, and L K = I. The factors are taken off one at a time, the simplest remainder first."""
    logic, order = planner.logic, count()
    if gram := planner.plain.at_hand(INVERTIBLE, K.T * K):
        return pinv(gram.poly) * K.T, logic.inverse(gram)[1]
    identity = planner.algebra.identity(K.rows)
    waiting = [(0, next(order), K, identity, logic.given(ZERO, K.like({})))]
    seen = {K}
    for _ in range(limits.MOST_UNDOINGS):
        if not waiting:
            break
        _, _, rest, L, equation = heappop(waiting)  # L K less the rest is zero
        if list(parts := coefficients(rest)) == [""] and (
            nonzero := planner.show(INVERTIBLE, s := parts[""])
        ):
            terms = [
                (1, pinv(s), equation, None),
                (1, planner.algebra.identity(K.cols), logic.inverse(nonzero)[0], None),
            ]
            return pinv(s) * L, logic.combine(terms)
        for A in dict.fromkeys(
            [*_undoings(planner, rest), *(x for x in _undoings(planner, K) if x.cols is rest.rows)]
        ):
            simpler, change = planner.normal(A * rest)
            if simpler and simpler not in seen:
                seen.add(simpler)
                step = logic.changed(logic.times(A, equation), change)
                heappush(waiting, (sum(map(len, coefficients(simpler))), next(order), simpler, A * L, step))
    if K.is_square and (invertible := planner.show(INVERTIBLE, K)):
        return pinv(K), logic.inverse(invertible)[1]
    if not K.is_square and (gram := planner.show(INVERTIBLE, K.T * K, 0)):
        return pinv(gram.poly) * K.T, logic.inverse(gram)[1]
    return None
