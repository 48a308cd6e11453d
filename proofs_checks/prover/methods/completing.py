"""Completing a square whose side has to be guessed: by a pivot among blocks, or as Gauss and Markov do."""

from collections.abc import Iterator

from proofs_checks.algebra.factoring import coefficients
from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import halves, sole_atom
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE
from proofs_checks.prover.methods.bounds import over
from proofs_checks.prover.methods.planning import Planner


def _pivots(planner: Planner, F: Poly, goal: Poly) -> Iterator[tuple[Poly, Poly]]:
    """a and Z, for which a times the goal and Z' F Z have the same first block and cross term of F."""
    algebra, blocks = planner.algebra, halves(F)
    parts = coefficients(goal)
    for J, K in (blocks, blocks[::-1]) if blocks else ():
        for cross in coefficients(J.T * F * K):
            for word, c in parts.items():
                before, found, after = word.partition(cross) if cross else ("", "", "")
                if found and not after.startswith(cross):
                    L, R = algebra.word(before, goal.rows), algebra.word(after, goal.rows)
                    corner = coefficients(planner.normal(L * J.T * F * J * L.T)[0])
                    if len(corner) == 1 and (a := parts.get(min(corner))):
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
