"""Entries of `eig`: the first is lmax and the last lmin, and each has its column of the eigenbasis."""

from collections.abc import Iterator, Sequence
from itertools import permutations

from flint import fmpq

from proofs_checks.algebra.steps import Logic, Multiple, Step
from proofs_checks.algebra.words import all_letters, sole_atom, sole_letter
from proofs_checks.kernel.algebra import Algebra, Poly
from proofs_checks.kernel.functions import diagvec, eig, eigenbasis, pinv, sqrt
from proofs_checks.kernel.indices import is_unit
from proofs_checks.kernel.spectra import position
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO, Judgement
from proofs_checks.prover.context import Context
from theory.language import ONE

HALF = fmpq(1, 2)


def as_eigenvalue(algebra: Algebra, word: str) -> tuple[Poly, Poly] | None:
    """A and a column e of the identity, if the word of a trace is e' eig(A)."""
    for way in (word, algebra.mirror(word)):
        if (
            len(way) > 1
            and algebra.atoms[way[-1]].kind == "eig"
            and is_unit(unit := algebra.word(way[:-1]).T)
        ):
            return algebra.atoms[way[-1]].args[0], unit
    return None


def eigenvalues_in(*polys: Poly) -> dict[str, tuple[Poly, Poly]]:
    """The letters that are one eigenvalue, each with its matrix and its column of the identity."""
    algebra = polys[0].algebra
    traces = [x for x in sorted(all_letters(polys)) if algebra.atoms[x].kind == "tr"]
    return {x: found for x in traces if (found := as_eigenvalue(algebra, algebra.atoms[x].args[0]))}


def eigenequation(logic: Logic, S: Poly, symmetry: Step, e: Poly) -> tuple[Step, Step]:
    """S Q e = (e' eig(S)) Q e, and Q'Q = I."""
    Q = eigenbasis(S)
    decomposition, orthogonal = (logic.apply("spectral_theorem", S, part) for part in (0, 1))
    [entry] = logic.law("diag_at_index", u=eig(S), i=e)
    terms: list[Multiple] = [(1, None, decomposition, Q * e), (HALF, None, symmetry, Q * e)]
    terms += [(1, Q * diagvec(eig(S)), orthogonal, e), (1, Q, entry, None)]
    return logic.combine(terms), orthogonal


def as_extreme(context: Context, A: Poly, unit: Poly) -> Step | None:
    """That the eigenvalue at this place is lmax(A) or lmin(A), if it is the first or the last."""
    titles = {context.logic.one: "first_eigenvalue", context.algebra.count(A.rows): "last_eigenvalue"}
    title = titles.get(position(unit))
    return next(reversed(context.use(title, A=A)), None) if title else None


def eigenvalue_laws(context: Context, goal: Poly, level: int) -> None:
    logic, algebra = context.logic, context.algebra
    for letter, (A, unit) in eigenvalues_in(goal, *(step.poly for step in context.theorems)).items():
        value = algebra.word(letter)
        if context.first("extreme", letter) and (equation := as_extreme(context, A, unit)):
            context.learn(equation)
            if sole_letter(pinv(value)) in context.met:
                context.learn(logic.substituted("pinv", value, equation))
        shifted = [M for _, (M,) in context.atoms("det") if M.conforms(A) and letter in all_letters([M])]
        wanted = shifted or "eigenbasis" in context.topics
        if wanted and context.first("eigenvector", letter) and (symmetry := context.prove(ZERO, A - A.T)):
            context.learn(*eigenequation(logic, A, symmetry, unit))
            for M in shifted:
                context.learn(*context.use("det_with_null_vector", A=M, v=eigenbasis(A) * unit))


def decompositions(context: Context, goal: Poly, level: int) -> None:
    """The spectral theorem, where an eigenbasis is a witness."""
    logic = context.logic
    for Q, (A,) in context.atoms("eigenbasis"):
        if context.first("decomposed", A):
            decomposition, orthogonal = (logic.apply("spectral_theorem", A, part) for part in (0, 1))
            context.learn(orthogonal, logic.law("inverse_commutes", orthogonal, A=Q.T, B=Q)[-1])
            context.learn(decomposition, logic.times(Q.T, decomposition, Q))
            context.learn(*context.use("diag_is_diagonal", u=eig(A)))


def _joint_bases(context: Context, matrices: list[Poly]) -> Iterator[Poly]:
    """What takes a definite A to B, what takes A to I and B to a diagonal, and what undoes that."""
    for A, B in permutations(matrices, 2):
        if A.conforms(B) and context.at_hand(SEMIDEFINITE, A) and context.at_hand(INVERTIBLE, A):
            T = pinv(sqrt(A))
            Q = eigenbasis(T * B * T)
            yield from (T * sqrt(B), sqrt(B) * T, T * Q, Q.T * T, sqrt(A) * Q, Q.T * sqrt(A))
            yield from (diagvec(eig(T * B * T)), eig(T * B * T))


def spectral_witnesses(context: Context, x: Poly, thens: Sequence[Judgement]) -> Iterator[Poly]:
    """Eigenvectors where a statement holds an eigenvalue, and a decomposition where it asks for a basis."""
    algebra, polys = context.algebra, [context.logic.one, *(then.poly for then in thens)]
    yield from (eigenbasis(A) * unit for A, unit in eigenvalues_in(*polys).values())
    letters = [algebra.word(y) for y in sorted(all_letters(polys))]
    squares = [Q for Q in letters if Q.is_square and Q.rows is not ONE]
    yield from _joint_bases(context, [A for A in squares if A == A.T and sole_atom(A, "var")])
    if any(
        Q.T * Q - algebra.identity(Q.cols) in polys for Q in letters if Q.rows is x.rows and Q.cols is not ONE
    ):
        matrices = [atom.args[0] for y in letters if (atom := sole_atom(y, "eig"))]
        matrices += [A for A in squares if A == A.T and algebra.atoms[sole_letter(A)].kind == "var"]
        places = [J for J in letters if sole_atom(J, "injection")]
        yield from (eigenbasis(A) * J for A in matrices for J in places if J.rows is A.rows)
        for A in matrices:
            is_basis = x.T * x - algebra.identity(x.cols) in polys
            yield from [eigenbasis(A)] if is_basis else [diagvec(eig(A)), eig(A)]
