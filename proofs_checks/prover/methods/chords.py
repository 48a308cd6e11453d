"""Kantorovich's chord: a B <= A <= b B gives A B^-1 A + a b B <= (a + b) A, which is compressed by each X."""

from collections.abc import Iterator
from itertools import permutations

from proofs_checks.algebra.factoring import coefficients
from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import all_letters, sole_atom, traced_words
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import pinv
from proofs_checks.kernel.translation import SEMIDEFINITE
from proofs_checks.prover import limits
from proofs_checks.prover.methods.consequences import by_a_known_order
from proofs_checks.prover.methods.planning import Planner


def _as_pair(V: Poly) -> tuple[Poly, Poly]:
    """A and B, where V is B^(-1/2) A B^(-1/2). Otherwise B is the identity."""
    algebra, [word, *others] = V.algebra, coefficients(V)
    if not others and len(word) > 2 and word[0] == word[-1]:
        A, outer = coefficients(V)[word] * algebra.word(word[1:-1]), algebra.word(word[0])
        if root := sole_atom(outer, "sqrt"):
            return A, pinv(root.args[0])
        if root := sole_atom(pinv(outer), "sqrt"):
            return A, root.args[0]
    return V, algebra.identity(V.rows)


def bounded_matrices(planner: Planner, goal: Poly) -> Iterator[tuple[Poly, Poly, Poly, Poly]]:
    """A, B, a and b for which a B <= A <= b B is stated, or is what the goal's eigenvalues mean."""
    algebra = planner.algebra
    orders = [fact.poly for fact in planner.facts if not fact.poly.is_scalar and len(fact.poly.terms) > 1]
    for x in sorted(all_letters([goal])):
        if algebra.atoms[x].kind == "lmax":
            [V] = algebra.atoms[x].args
            A, B = _as_pair(V)
            orders.append(algebra.word(x) * B - A)
    for low, high in permutations(orders[: limits.MOST_ORDERS], 2):
        if low.conforms(high) and len(width := coefficients(low + high)) == 1:
            [word] = width
            B = algebra.word(word, low.rows)
            a, b = coefficients(-low).get(word), coefficients(high).get(word)
            if a and b and all(map(planner.oracle.allows_semidefinite, (a, b))):
                yield low + a * B, B, a, b


def _words(goal: Poly) -> list[str]:
    """Those that it inverts or holds as numbers."""
    atoms = [goal.algebra.atoms[letter] for letter in sorted(all_letters([goal]))]
    inverted = [word for atom in atoms if atom.kind == "pinv" for word in coefficients(atom.args[0])]
    return list(dict.fromkeys([*inverted, *traced_words(goal)]))


def _is_in(A: Poly, goal: Poly) -> bool:
    words = [*coefficients(goal), *_words(goal)]
    return all(part and any(part in word for word in words) for part in coefficients(A))


def _compressors(planner: Planner, B: Poly, goal: Poly) -> Iterator[Poly]:
    """Each X for which the goal inverts X'B X, or holds it as a number."""
    algebra, [middle] = planner.algebra, coefficients(B)
    for word in _words(goal):
        half = word[(len(word) + len(middle)) // 2 :]
        if half and word == algebra.mirror(half) + middle + half:
            yield algebra.word(half)


def by_chord(planner: Planner, kind: str, goal: Poly) -> Step | None:
    """The bounds say the same of B and A, and of their inverses, so there are four chords."""
    if kind != SEMIDEFINITE or planner.is_nested:
        return None
    logic, found = planner.logic, list[Step]()
    for A, B, a, b in bounded_matrices(planner, goal):
        chords = {
            "chord_of_pair": (A * pinv(B) * A, B, A),
            "chord_of_swapped_pair": (A, B * pinv(A) * B, B),
            "chord_of_inverses": (pinv(B) * A * pinv(B), pinv(A), pinv(B)),
            "chord_of_swapped_inverses": (pinv(B), pinv(A) * B * pinv(A), pinv(A)),
        }
        for title, (P, Q, T) in chords.items():
            ways = [(P, logic.one, Q, a * b), (Q, a * b, P, logic.one)]
            ways = [way for way in ways if len(way[2].terms) == 1 and _is_in(way[0], goal)]
            if not ways or not (chord := planner.use(title, A=A, B=B, a=a, b=b)):
                continue
            found.append(chord)
            for first, r, second, s in ways:
                for X in _compressors(planner, second, goal):
                    values = {"A": first, "B": second, "T": T, "X": X, "r": r, "s": s, "t": a + b}
                    found += filter(None, [planner.use("compressed_chord", chord, **values)])
    if not found:
        return None
    extended = planner.holding([*planner.theorems, *found])
    return by_a_known_order(extended, kind, goal) or extended.by_tactics(kind, goal, 1)
