"""An eigenvector of one symmetric matrix, or of a pair, at which every rational function of it is a number.

For a definite A and a symmetric B there are square U and V with U = A V, V'U = I and B V = U diag(d). Their
columns v and u have A v = u and B v = d u. For one matrix, A is I and both are its eigenbasis.
"""

from collections.abc import Iterable, Iterator

from proofs_checks.algebra.completion import RuleSystem
from proofs_checks.algebra.factoring import coefficients
from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import all_letters, sole_letter
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import eig, eigenbasis, eigenvector, lmax, name, pinv, sqrt
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO
from proofs_checks.prover.methods.planning import Planner
from proofs_checks.prover.methods.rational_signs import note_nonzero
from proofs_checks.prover.tactics.eigenvalues import (
    HALF,
    as_eigenvalue,
    as_extreme,
    eigenequation,
    eigenvalues_in,
)
from proofs_checks.prover.tactics.indices import at_index


class Frame:
    """The columns v and u, with the rules that say what matrices do to them."""

    def __init__(
        self, planner: Planner, bases: list[Poly], v: Poly, u: Poly, equations: Iterable[Step]
    ) -> None:
        self.planner, self.logic, self.algebra = planner, planner.logic, planner.algebra
        self.bases, self.v, self.u = bases, v, u
        self.sides = list(dict.fromkeys([(v, u), (u, v)]))
        self.rules = RuleSystem(self.logic, planner.meter)
        self.rules.add(*equations)
        self._met: set[str] = set()

    def multiple(self, M: Poly) -> tuple[Poly, Poly, Poly, Step] | None:
        """x, s and y with M x = s y, and that equation, where x and y are the two columns."""
        if M.is_square and M.cols is self.v.rows:
            for x, y in self.sides:
                rest, step = self.rules.to_normal(M * x)
                parts = coefficients(rest)
                if parts.keys() == coefficients(y).keys():
                    return x, *parts.values(), y, step  # type: ignore[return-value]
        return None

    def _invert(self, M: Poly, G: Poly, product: Step) -> bool:
        """From M x = s y and G M = I: s is not zero, and G y = x / s."""
        if not (found := self.multiple(M)):
            return False
        logic, (x, s, y, step) = self.logic, found
        back = logic.combine([(1, G, step, None), (-1, None, product, x)])
        length = self.rules.to_normal(y.T * x)[1]
        nonzero = logic.invertible_by(
            logic.combine([(-1, y.T, back, None), (1, None, length, None)]), s, y.T * G * y
        )
        note_nonzero(self.planner.plain, nonzero)
        self.rules.add(
            logic.combine([(-1, pinv(s), back, None), (-1, G * y, logic.inverse(nonzero)[0], None)])
        )
        return True

    def _root(self, M: Poly) -> None:
        if (found := self.multiple(M)) and (sign := self.planner.show(SEMIDEFINITE, M, 0)):
            value = self.rules.reduced(self.logic.apply("sandwich", sign, self.v))
            self.rules.add(
                self.logic.law("root_at_eigenvector", sign, value, found[3], A=M, v=self.v, s=found[1])[-1]
            )

    def meet(self, *polys: Poly) -> None:
        """Learns what their inverses and roots do."""
        for letter in sorted(all_letters(polys) - self._met):
            self._met.add(letter)
            kind, args, rows, cols = self.algebra.atoms[letter]
            G = self.algebra.word(letter)
            if kind == "sqrt" and self.u == self.v:
                self._root(args[0])
            if kind != "pinv" or G.is_scalar or rows is not cols:
                continue
            if invertible := self.planner.plain.at_hand(INVERTIBLE, args[0]):
                right, left = self.logic.inverse(invertible)
                explained = self._invert(args[0], G, left) or self._invert(G, args[0], right)
                if not explained and len(args[0].terms) == 1:
                    self.rules.add(right, left)

    def _known_signs(self, goal: Poly) -> Iterator[tuple[Step, Step | None]]:
        """The semidefinite matrices of this size, each with the step that it is invertible, if it is."""
        planner, polys = self.planner, [goal, *(fact.poly for fact in self.planner.facts)]
        held = all_letters(polys)
        for fact in planner.facts:
            if fact.poly.rows is self.v.rows:
                yield fact, planner.plain.at_hand(INVERTIBLE, fact.poly)
        for B in self.bases:
            if sign := planner.show(SEMIDEFINITE, B, 0):
                yield sign, planner.show(INVERTIBLE, B, 0)
            for A in (B, -B):
                if sole_letter(lmax(A)) in held and (bound := planner.use("largest_eigenvalue", A=A)):
                    yield bound, None
            for A, unit in eigenvalues_in(*polys).values():
                if A == B and (extreme := as_extreme(planner.plain, A, unit)):
                    side = 1 if sole_letter(lmax(A)) in all_letters([extreme.poly]) else -1
                    change = self.logic.times(self.algebra.identity(A.rows).scaled(side), extreme)
                    if bound := planner.use("largest_eigenvalue", A=A.scaled(side)):
                        yield self.logic.changed(bound, change), None

    def facts(self, goal: Poly, extra: Iterable[tuple[Step, Step | None]] = ()) -> Iterator[Step]:
        """What the semidefinite matrices say at the columns."""
        for sign, nonzero in (*self._known_signs(goal), *extra):
            self.meet(sign.poly)
            x, y = min(
                self.sides, key=lambda side: self.heft(self.rules.normal(side[0].T * sign.poly * side[0]))
            )
            form = self.logic.apply("sandwich", sign, x)
            if nonzero:
                premises = sign, nonzero, self.rules.to_normal(y.T * x)[1]
                strict = self.logic.law("definite_at_column", *premises, A=sign.poly, v=x, u=y)[-1]
                note_nonzero(self.planner.plain, self.rules.reduced(strict))
            yield self.rules.reduced(form)

    def equations(self) -> Iterator[Step]:
        """What the equations of the matrix, or of its column of eigenvalues, say at the columns."""
        for step in self.planner.theorems:
            if step.kind == ZERO and step.poly.rows is self.v.rows:
                self.meet(step.poly)
                rest = self.rules.reduced(self._at_columns(step))
                if rest.poly and rest.poly.is_scalar and not self.heft(rest.poly):
                    yield rest

    def _at_columns(self, equation: Step) -> Step:
        return self.logic.times(self.v.T, equation, self.v if equation.poly.is_square else None)

    def heft(self, poly: Poly) -> int:
        """The letters that are left, in traces too. It is least where the most has become numbers."""
        atoms = self.algebra.atoms
        traced = {x for scalars, _ in poly.terms for x in scalars if atoms[x].kind == "tr"}
        words = {word for _, word in poly.terms} | {atoms[x].args[0] for x in traced}
        return sum(len(word) for word in words if not word or not as_eigenvalue(self.algebra, word))


def _symmetry(planner: Planner, S: Poly) -> Step | None:
    return planner.show(ZERO, S - S.T, 0)


class Basis(Frame):
    """The frame at a column e of the identity. `complete` says that U V' = I."""

    def __init__(
        self,
        planner: Planner,
        bases: list[Poly],
        V: Poly,
        U: Poly,
        e: Poly,
        dual: Step,
        equations: list[Step],
    ) -> None:
        logic = planner.logic
        super().__init__(planner, bases, V * e, U * e, [dual, *logic.law("index_is_a_unit", i=e), *equations])
        self.e, self.complete = e, logic.law("inverse_commutes", dual, A=V.T, B=U)[-1]

    def _at_columns(self, equation: Step) -> Step:
        return (
            super()._at_columns(equation) if equation.poly.is_square else self.logic.times(self.e.T, equation)
        )


def of_one(planner: Planner, S: Poly, e: Poly) -> Basis | None:
    if not (symmetry := _symmetry(planner, S)):
        return None
    equation, orthogonal = eigenequation(planner.logic, S, symmetry, e)
    basis = Basis(planner, [S], eigenbasis(S), eigenbasis(S), e, orthogonal, [equation])
    words = sorted(coefficients(S), key=len)
    if len(words) > 1 and S == S.T and len(words[-1]) > 1:
        basis.rules.add(planner.logic.apply("unfold", S))  # a sum is kept whole, as one letter
    elif len(words) > 1 and S == S.T and coefficients(S)[words[-1]].terms.keys() == {("", "")}:
        basis.rules.eliminate(words[-1], planner.logic.apply("unfold", S))
    return basis


def of_diagonals(planner: Planner, matrices: list[Poly], e: Poly) -> Basis:
    """Diagonal matrices share the columns of the identity as their eigenvectors."""
    identity, context = planner.algebra.identity(e.rows), planner.plain.fork()
    dual = planner.logic.given(ZERO, identity - identity)
    equations = [at_index(context, D * e)[1] for D in matrices]
    return Basis(planner, matrices, identity, identity, e, dual, equations)


def of_pair(planner: Planner, A: Poly, B: Poly, e: Poly) -> Basis | None:
    logic, sign, nonzero = planner.logic, planner.show(SEMIDEFINITE, A, 0), planner.show(INVERTIBLE, A, 0)
    if not sign or not nonzero:
        return None
    T = pinv(sqrt(A))
    C = T * B * T
    equation, orthogonal = eigenequation(planner.logic, C, logic.given(ZERO, C - C.T), e)
    Q = eigenbasis(C)
    V = name(T * Q)
    U = name(A * V)
    premises = sign, nonzero, orthogonal, equation, logic.apply("unfold", T * Q), logic.apply("unfold", A * V)
    values = {"A": A, "B": B, "Q": Q, "V": V, "U": U, "x": e, "s": e.T * eig(C)}
    dual, action = (logic.law(title, *premises, **values)[-1] for title in ("pair_is_dual", "pair_at_column"))
    return Basis(planner, [A, B], V, U, e, dual, [premises[-1], action])


def of_largest(planner: Planner, A: Poly) -> Frame | None:
    """At the eigenvector of lmax(A)."""
    if not (symmetry := _symmetry(planner, A)):
        return None
    logic, v = planner.logic, eigenvector(A)
    equation, length = (logic.apply("eigenvector", A, which) for which in (0, 1))
    action = logic.combine([(1, None, equation, None), (HALF, None, symmetry, v)])
    return Frame(planner, [A, -A], v, v, [length, action])
