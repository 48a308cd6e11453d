"""Factoring before expanding: the goal Z' N Z comes down to N, and D + u u' to D."""

from collections.abc import Iterator
from functools import reduce

from proofs_checks.algebra.factoring import coefficients
from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import all_letters, common_prefix, letters_of
from proofs_checks.kernel.algebra import UNIT, Poly
from proofs_checks.kernel.functions import kron
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO
from proofs_checks.prover import limits
from proofs_checks.prover.methods.bounds import definite_sum
from proofs_checks.prover.methods.cancelling import left_inverse
from proofs_checks.prover.methods.outer_products import content, has_outer_product, quotient, without_outer
from proofs_checks.prover.methods.planning import Planner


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


def _outer_factors(planner: Planner, M: Poly) -> Iterator[tuple[Poly, Poly]]:
    """F and N with M = F N F', for the sums that the author wrote and the letters that start every term."""
    algebra, prefix = planner.algebra, common_prefix(M)
    sums = [F for A in planner.written if len(A.terms) > 1 and not A.is_scalar for F in (A, A.T)]
    sums.sort(key=lambda F: -len(F.terms))
    for F in dict.fromkeys([*sums, *(algebra.word(prefix[:k]) for k in range(len(prefix), 0, -1))]):
        if F.rows is M.rows and len(F.terms) <= len(M.terms) and not has_outer_product(F):
            planner.meter.spend(len(M.terms))
            if (half := left_quotient(M, F)) and (N := left_quotient(half.T, F)):
                yield F, N.T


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


def by_outer_factors(planner: Planner, kind: str, goal: Poly) -> Step | None:
    if kind == ZERO or goal.is_scalar or not goal:
        return None
    s, A = content(goal)
    if s != planner.logic.one and len(A.terms) > 1:
        for sign in (1, -1):
            if (factor := planner.show(kind, s.scaled(sign))) and (
                rest := planner.show(kind, A.scaled(sign))
            ):
                logic = planner.logic
                return (
                    logic.apply("scale", factor, rest)
                    if kind == SEMIDEFINITE
                    else logic.invertible_product(factor, rest)
                )
    for F, N in _outer_factors(planner, goal):
        if step := sandwiched(planner, kind, F, N):
            return step
    return None


def by_kronecker_factors(planner: Planner, kind: str, goal: Poly) -> Step | None:
    """X' kron(A, Z M Z') X has the outer factor X' kron(I, Z), as in three-stage least squares."""
    algebra, [word, *others] = planner.algebra, coefficients(goal) or [""]
    half = len(word) // 2
    if kind == ZERO or others or not len(word) % 2 or algebra.atoms[word[half]].kind != "kron":
        return None
    A, B = algebra.atoms[word[half]].args
    [inner] = coefficients(B)
    if len(inner) < 2 or inner != algebra.mirror(inner):
        return None
    Z = algebra.word(inner[0])
    F = algebra.word(word[:half], goal.rows) * kron(algebra.identity(A.rows), Z)
    N = coefficients(goal)[word] * kron(A, algebra.word(inner[1:-1], Z.cols))
    return planner.restated(sandwiched(planner, kind, F, N), goal)


def _stripped(planner: Planner, M: Poly, G: str, invertible: Step) -> tuple[Poly, Step]:
    """N, and that M less G N is zero. A term that does not start with G = A^-1 is multiplied by A."""
    others = M.like({(s, word): c for (s, word), c in M.terms.items() if not word.startswith(G)})
    N = M.like({(s, word[1:]): c for (s, word), c in M.terms.items() if word.startswith(G)})
    left = planner.logic.inverse(invertible)[1]
    return N + invertible.poly * others, planner.logic.times(None, left, -others)


def by_clearing_an_inverse(planner: Planner, kind: str, goal: Poly) -> Step | None:
    """The goal is G N G' for an inverse G that N no longer holds."""
    logic, algebra = planner.logic, planner.algebra
    if kind == ZERO or goal.is_scalar:
        return None
    for letter in reversed(letters_of(goal)):
        function, args, _, _ = algebra.atoms[letter]
        if function != "pinv" or not args[0].conforms(goal) or len(args[0].terms) < 2:
            continue
        if len(goal.terms) > limits.MOST_CLEARED_TERMS or not (
            invertible := planner.plain.at_hand(INVERTIBLE, args[0])
        ):
            continue
        G = algebra.word(letter)
        half, first = _stripped(planner, goal, letter, invertible)
        N, second = _stripped(planner, half.T, letter, invertible)
        if letter in all_letters([N]):
            continue
        rest, change = planner.normal(N.T)
        if step := sandwiched(planner, kind, G, rest):
            terms = [(1, None, first, None), (1, G, logic.transposed(second), None), (1, G, change, G.T)]
            return logic.changed(step, logic.combine(terms))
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
    if kind == SEMIDEFINITE:
        return logic.changed(logic.add([sign, outer]), equation)
    nonzero = planner.show(INVERTIBLE, D)
    return nonzero and logic.changed(definite_sum(logic, sign, nonzero, outer), equation)
