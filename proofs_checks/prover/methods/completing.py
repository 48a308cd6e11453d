"""Completing a square whose side has to be guessed: by a pivot among blocks, or as Gauss and Markov do."""

from collections.abc import Iterator

from proofs_checks.algebra.factoring import coefficients
from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import UNKNOWNS, all_letters, halves, letters_of, sole_atom
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import pinv
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE
from proofs_checks.prover.methods.bounds import over
from proofs_checks.prover.methods.outer_products import content, quotient
from proofs_checks.prover.methods.planning import Planner


def _around(goal: Poly, cross: str) -> dict[tuple[str, str], Poly]:
    """The coefficient of each word that holds these letters once, by what stands before and after them."""
    found = {word: word.partition(cross) for word in coefficients(goal) if word.count(cross) == 1}
    return {(before, after): coefficients(goal)[word] for word, (before, _, after) in found.items()}


def _pivots(planner: Planner, F: Poly, goal: Poly) -> Iterator[tuple[Poly, Poly]]:
    """a and Z, for which a times the goal and Z' F Z have the same first block and cross term of F."""
    algebra, (J, K) = planner.algebra, halves(F)
    for cross in filter(None, coefficients(J.T * F * K)):
        if not (terms := _around(goal, cross)):
            continue
        before, after = max(terms, key=lambda ends: len("".join(ends)))
        lefts = (c * algebra.word(x, goal.rows) for (x, y), c in terms.items() if y == after)
        rights = (c * algebra.word(y, goal.rows) for (x, y), c in terms.items() if x == before)
        L, R = (
            content(algebra.sum(goal.rows, J.cols, lefts))[1],
            content(algebra.sum(K.cols, goal.rows, rights))[1],
        )
        corner = coefficients(planner.normal(L * J.T * F * J * L.T)[0])
        lead = max(corner, key=len, default="")
        a = (
            quotient(coefficients(goal)[lead], corner[lead])
            if lead in corner and lead in coefficients(goal)
            else None
        )
        if a and (c := quotient(terms[before, after], coefficients(L)[before] * coefficients(R)[after])):
            yield a, a * J * L.T + c * K * R


def by_block_pivot(planner: Planner, kind: str, goal: Poly) -> Step | None:
    """The off-diagonal block of a semidefinite matrix, such as an unknown cross-covariance, is eliminated."""
    logic = planner.logic
    for fact in planner.facts if kind == SEMIDEFINITE and not goal.is_scalar else ():
        if not halves(fact.poly):
            continue
        rest, change = planner.normal(goal)
        for a, Z in _pivots(planner, fact.poly, rest):
            square = logic.apply("sandwich", fact, Z)
            gap = a * rest - square.poly
            if not (left := planner.show_zero_or_semidefinite(gap)):
                continue
            if (sign := planner.show(SEMIDEFINITE, a)) and (nonzero := planner.show(INVERTIBLE, a)):
                return logic.changed(over(logic, logic.add([square, left]), sign, nonzero, rest), change)
    return None


def by_best_weight(planner: Planner, kind: str, goal: Poly) -> Step | None:
    """Z'F Z - N^-1 is (Z - Y N^-1)' F (Z - Y N^-1), for an end Y of N with Y'F Y = N and Z'F Y = I."""
    algebra, parts = planner.algebra, coefficients(goal)
    if kind != SEMIDEFINITE or len(parts) != 2:
        return None
    inverse, word = sorted(parts, key=len)
    if not (atom := sole_atom(algebra.word(inverse), "pinv")) or word != algebra.mirror(word):
        return None
    ends = [end[k:] for end in coefficients(atom.args[0]) for k in range(len(end))]
    for k in range(1, (len(word) + 1) // 2):
        F, Z = algebra.word(word[k:-k]), algebra.word(word[-k:])
        for Y in (algebra.word(end) * algebra.word(inverse) for end in ends):
            square = parts[word] * (Z - Y).T * F * (Z - Y) if Y.conforms(Z) else None
            if square and planner.oracle.allows_zero(goal - square):
                sign = planner.show(SEMIDEFINITE, parts[word] * F)
                if step := planner.restated(sign and planner.logic.apply("sandwich", sign, Z - Y), goal):
                    return step
    return None


def by_best_gain(planner: Planner, kind: str, goal: Poly) -> Step | None:
    """For a free K: K W K' + K B + B'K' + C is (K + B'W^-1) W (K + B'W^-1)' + C - B'W^-1 B."""
    algebra, logic = planner.algebra, planner.logic
    bound = all_letters(step.poly for step in planner.theorems)
    free = [x for x in letters_of(goal) if algebra.atoms[x].kind in UNKNOWNS and x not in bound]
    for x in (y for letter in free for y in (letter, algebra.mirror(letter))) if kind == SEMIDEFINITE else ():
        K, end = algebra.word(x), algebra.mirror(x)
        starting = {(s, word[1:]): c for (s, word), c in goal.terms.items() if word.startswith(x)}
        W = Poly(
            algebra, K.cols, K.cols, {(s, w[:-1]): c for (s, w), c in starting.items() if w.endswith(end)}
        )
        B = Poly(
            algebra, K.cols, goal.cols, {(s, w): c for (s, w), c in starting.items() if not w.endswith(end)}
        )
        C = goal - K * W * K.T - K * B - B.T * K.T if W and B and x != end else K
        if x in all_letters([W, B, C]):
            continue
        if not (sign := planner.show(kind, W)) or not (nonzero := planner.show(INVERTIBLE, W)):
            continue
        planner.keep(nonzero)
        if rest := planner.show_zero_or_semidefinite(C - B.T * pinv(W) * B):
            square = logic.apply("sandwich", sign, K.T + pinv(W) * B)
            return planner.restated(logic.add([square, rest]), goal)
    return None
