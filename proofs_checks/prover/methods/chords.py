"""Kantorovich's chord: a I <= V <= b I gives V + a b V^-1 <= (a + b) I, which is compressed by each X."""

from collections.abc import Iterator

from proofs_checks.algebra.factoring import coefficients
from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import all_letters, traced_words
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import lmax, pinv
from proofs_checks.kernel.translation import SEMIDEFINITE
from proofs_checks.prover.methods.consequences import by_a_known_order
from proofs_checks.prover.methods.planning import Planner


def _ends(planner: Planner, V: Poly, letters: set[str]) -> Iterator[Poly]:
    """Each b for which V <= b I is stated, or is what a written eigenvalue means."""
    if all_letters([lmax(V)]) <= letters:
        yield lmax(V)
    for fact in planner.facts:
        if fact.poly.conforms(V) and list(parts := coefficients(fact.poly + V)) == [""]:
            yield parts[""]


def _compressors(planner: Planner, B: Poly, goal: Poly) -> Iterator[Poly]:
    """Each X for which the goal inverts X'B X, or holds it as a number."""
    algebra, [middle] = planner.algebra, coefficients(B)
    atoms = [algebra.atoms[letter] for letter in sorted(all_letters([goal]))]
    inverted = [word for atom in atoms if atom.kind == "pinv" for word in coefficients(atom.args[0])]
    for word in dict.fromkeys([*inverted, *traced_words(goal)]):
        half = word[(len(word) + len(middle)) // 2 :]
        if half and word == algebra.mirror(half) + middle + half:
            yield algebra.word(half)


def by_chord(planner: Planner, kind: str, goal: Poly) -> Step | None:
    algebra, letters, one = planner.algebra, all_letters([goal]), planner.logic.one
    inverted = [algebra.atoms[x].args[0] for x in sorted(letters) if algebra.atoms[x].kind == "pinv"]
    before = len(planner.theorems)
    for V in inverted if kind == SEMIDEFINITE else ():
        if V.is_scalar or not V.is_square or len(V.terms) > 1:
            continue
        low, high = (next(_ends(planner, A, letters), None) for A in (-V, V))
        if not low or not high or not (chord := planner.use("chord", V=V, a=-low, b=high)):
            continue
        planner.keep(chord)
        for A, r, B, s in ((V, one, pinv(V), -low * high), (pinv(V), -low * high, V, one)):
            for X in _compressors(planner, B, goal):
                if bound := planner.use("compressed_chord", A=A, B=B, X=X, r=r, s=s, t=high - low):
                    planner.keep(bound)
    if len(planner.theorems) == before:
        return None
    return by_a_known_order(planner, kind, goal) or planner.by_tactics(kind, goal, 1)
