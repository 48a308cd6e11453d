"""Factoring before expanding: the goal Z' N Z comes down to N, and D + u u' to D."""

from collections.abc import Iterator
from functools import reduce
from itertools import combinations

from proofs_checks.algebra.factoring import by_word, coefficients
from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import all_letters, common_prefix, letters_of
from proofs_checks.kernel.algebra import UNIT, Poly
from proofs_checks.kernel.functions import kron
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO
from proofs_checks.prover import limits
from proofs_checks.prover.methods.bounds import definite_sum, scaled_by
from proofs_checks.prover.methods.cancelling import left_inverse
from proofs_checks.prover.methods.outer_products import content, has_outer_product, quotient, without_outer
from proofs_checks.prover.methods.planning import Planner

Factoring = tuple[Poly, Poly, Step]  # F, N, and that a matrix less F N F' is zero


def left_quotient(M: Poly, F: Poly) -> Poly | None:
    """N with M = F N as they are written, by long division."""
    algebra, divisor = M.algebra, coefficients(F)
    lead = max(divisor, key=lambda word: (len(word), word))
    found = algebra.zero(F.cols, M.cols)
    while M and lead:
        parts = coefficients(M)
        word = max(parts, key=lambda word: (len(word), word))
        if not word.startswith(lead) or not (factor := quotient(parts[word], divisor[lead])):
            return None
        term = factor * found.like({("", word[len(lead) :]): UNIT})
        found, M = found + term, M - F * term
    return found if lead else None


def left_factors(planner: Planner, M: Poly) -> Iterator[tuple[Poly, Poly]]:
    """F and W with M = F W, for the sums that the author wrote and the letters that start every term."""
    algebra, prefix = planner.algebra, common_prefix(M)
    sums = [F for A in planner.written if len(A.terms) > 1 and not A.is_scalar for F in (A, A.T)]
    sums.sort(key=lambda F: -len(F.terms))
    for F in dict.fromkeys([*sums, *(algebra.word(prefix[:k]) for k in range(len(prefix), 0, -1))]):
        if F.rows is M.rows and len(F.terms) <= len(M.terms) and not has_outer_product(F):
            planner.meter.spend(len(M.terms))
            if W := left_quotient(M, F):
                yield F, W


def outer_factors(planner: Planner, M: Poly) -> Iterator[Factoring]:
    for F, W in left_factors(planner, M):
        if N := left_quotient(W.T, F):
            yield F, N.T, planner.logic.given(ZERO, M.like({}))


def sandwiched(planner: Planner, kind: str, F: Poly, N: Poly) -> Step | None:
    """That F N F' is semidefinite, or invertible, because N is."""
    logic = planner.logic
    if not (inner := planner.show(kind, N)):
        return None
    if kind == SEMIDEFINITE:
        return logic.apply("sandwich", inner, F.T)
    if F.is_square:
        outer = planner.show(INVERTIBLE, F)
        return outer and reduce(logic.invertible_product, (outer, inner, logic.invertible_transpose(outer)))
    undoing = left_inverse(planner, F.T)
    return undoing and planner.use("definite_compression", inner, undoing[1], A=N, Z=F.T, K=undoing[0])


def _kronecker_factors(planner: Planner, M: Poly) -> Iterator[Factoring]:
    """X' kron(A, Z M Z') X has the outer factor X' kron(I, Z), as in three-stage least squares."""
    algebra, [word, *others] = planner.algebra, coefficients(M)
    half = len(word) // 2
    if others or not len(word) % 2 or algebra.atoms[word[half]].kind != "kron":
        return
    A, B = algebra.atoms[word[half]].args
    [inner] = coefficients(B)
    if len(inner) > 1 and inner == algebra.mirror(inner):
        Z = algebra.word(inner[0])
        F = algebra.word(word[:half], M.rows) * kron(algebra.identity(A.rows), Z)
        N = coefficients(M)[word] * kron(A, algebra.word(inner[1:-1], Z.cols))
        if equation := planner.show(ZERO, M - F * N * F.T):
            yield F, N, equation


def _stripped(planner: Planner, M: Poly, G: str, invertible: Step) -> tuple[Poly, Step]:
    """N, and that M less G N is zero. A term that does not start with G = A^-1 is multiplied by A."""
    others = M.like({(s, word): c for (s, word), c in M.terms.items() if not word.startswith(G)})
    N = M.like({(s, word[1:]): c for (s, word), c in M.terms.items() if word.startswith(G)})
    left = planner.logic.inverse(invertible)[1]
    return N + invertible.poly * others, planner.logic.times(None, left, -others)


def cleared_inverses(planner: Planner, M: Poly) -> Iterator[Factoring]:
    """M is G N G' for an inverse G that N no longer holds."""
    logic, algebra = planner.logic, planner.algebra
    for letter in reversed(letters_of(M)):
        function, args, _, _ = algebra.atoms[letter]
        if function != "pinv" or not args[0].conforms(M):
            continue
        if len(args[0].terms) < 2 and not all(word.startswith(letter) for _, word in M.terms):
            continue
        invertible = planner.plain.at_hand(INVERTIBLE, args[0])
        if len(M.terms) > limits.MOST_CLEARED_TERMS or not invertible:
            continue
        G = algebra.word(letter)
        half, first = _stripped(planner, M, letter, invertible)
        N, second = _stripped(planner, half.T, letter, invertible)
        if letter not in all_letters([N]):
            rest, change = planner.normal(N.T)
            terms = [(1, None, first, None), (1, G, logic.transposed(second), None), (1, G, change, G.T)]
            yield G, rest, logic.combine(terms)


def _by_scalar_factor(planner: Planner, kind: str, goal: Poly) -> Step | None:
    logic, (s, A) = planner.logic, content(goal)
    if s == logic.one or len(A.terms) < 2:
        return None
    for sign in (1, -1):
        if (factor := planner.show(kind, s.scaled(sign))) and (rest := planner.show(kind, A.scaled(sign))):
            return scaled_by(logic, factor, rest)
    return None


def by_congruence(planner: Planner, kind: str, goal: Poly) -> Step | None:
    """s N and F N F' come down to N."""
    if kind == ZERO or goal.is_scalar or not goal:
        return None
    if step := _by_scalar_factor(planner, kind, goal):
        return step
    ways = outer_factors, _kronecker_factors, cleared_inverses
    for F, N, equation in (found for way in ways for found in way(planner, goal)):
        if step := sandwiched(planner, kind, F, N):
            return planner.logic.changed(step, equation)
    return None


def _is_inverse(A: Poly) -> bool:
    return all(len(word) == 1 and A.algebra.atoms[word].kind == "pinv" for word in coefficients(A))


def _matrices(A: Poly) -> set[str]:
    return set("".join(coefficients(A)))


def by_paired_terms(planner: Planner, kind: str, goal: Poly) -> Step | None:
    """Two terms are in order on their own: two inverses, or two whose matrices the rest does not hold."""
    parts = by_word(goal)
    if kind == ZERO or not 2 < len(parts) <= limits.MEDIUM:
        return None
    for A, B in combinations(parts, 2):
        pair, rest = A + B, goal - A - B
        if not (_is_inverse(A) and _is_inverse(B)) and _matrices(pair) & _matrices(rest):
            continue
        first = planner.oracle.allows_semidefinite(rest) and planner.show(SEMIDEFINITE, pair)
        if first and (second := planner.show(SEMIDEFINITE, rest)):
            return summed_as(planner, kind, first, second)
    return None


def summed_as(planner: Planner, kind: str, first: Step, second: Step) -> Step | None:
    """That the sum of two semidefinite matrices is semidefinite, or invertible because one of them is."""
    if kind == SEMIDEFINITE:
        return planner.logic.add([first, second])
    for sign, rest in ((first, second), (second, first)):
        if nonzero := planner.show(INVERTIBLE, sign.poly):
            return definite_sum(planner.logic, sign, nonzero, rest)
    return None


def by_dropping_outer_products(planner: Planner, kind: str, goal: Poly) -> Step | None:
    """The outer products cancel, as those of two equal biases do, or else are semidefinite."""
    if not has_outer_product(goal):
        return None
    logic, (D, U, equation) = planner.logic, without_outer(planner, goal)
    if not U:
        step = planner.show(kind, D)
        return step and logic.changed(step, equation)
    if not D or kind == ZERO or not planner.oracle.allows_semidefinite(D):
        return None
    if not (outer := planner.show(SEMIDEFINITE, -U)) or not (sign := planner.show(SEMIDEFINITE, D)):
        return None
    total = summed_as(planner, kind, sign, outer)
    return total and logic.changed(total, equation)
