"""How a term depends on some names: as a polynomial of known degree, or along a line as a rational function.

Both are bounds that a verdict rests on, so an operation that is not listed here is refused.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from itertools import count, islice
from math import prod
from typing import Any, NamedTuple

from flint import fmpq, fmpq_mat, fmpq_poly

from proofs_checks.exact import matrices as mx
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.graph import Graph, Node
from proofs_checks.exact.instance import Undecided
from proofs_checks.exact.tangents import UNWRITTEN, written_out
from theory.language.operators import DERIVATIVES

HIGHEST_DEGREE = 60  # of a polynomial that is interpolated
_LINEAR = {"add", "neg", "transpose", "tr", "vec", "diagvec", "block", "diag", "sum", "each", "E", "Bias"}
_PRODUCTS = {"mul", "scale", "kron", "hadamard", "select"}
_ONE = fmpq_poly([1])

Polynomial = Any  # an fmpq_poly


class GrowthBound(NamedTuple):
    """Times this denominator, each entry is a polynomial whose degree exceeds its own by at most `excess`."""

    denominator: Polynomial
    excess: int


def _sum(forms: Sequence[GrowthBound]) -> GrowthBound:
    common = reduce(lambda a, b: a * b // a.gcd(b), (form.denominator for form in forms))
    return GrowthBound(common, max(form.excess for form in forms))


def _product(forms: Sequence[GrowthBound]) -> GrowthBound:
    return GrowthBound(
        prod((form.denominator for form in forms), start=_ONE), sum(form.excess for form in forms)
    )


class Growth:
    """The forms of nodes that are polynomials in the entries of some names."""

    def __init__(self, graph: Graph, names: frozenset[str]) -> None:
        self.graph, self.names = graph, names
        self._forms: dict[tuple[Node, bool], GrowthBound] = {}

    def form(self, node: Node, averaged: bool = False) -> GrowthBound:
        """Under a moment (`averaged`), a random vector counts as its mean times its covariance."""
        if self.names.isdisjoint(node.averaged if averaged else node.reads):
            return GrowthBound(_ONE, 0)
        if (node, averaged) not in self._forms:
            self._forms[node, averaged] = self._computed(node, averaged)
        return self._forms[node, averaged]

    def _computed(self, node: Node, averaged: bool) -> GrowthBound:
        op = node.op
        if op == "var" and averaged and node.random:
            law = [self.form(part, True) for part in self.graph.laws[node.value]]
            return GrowthBound(_product(law).denominator, max(0, *(form.excess for form in law)))
        if op == "var":
            return GrowthBound(_ONE, 1)
        if op == "coefficients" and node.value.is_linear_over(self.graph, self.names):
            return _sum([self.form(part) for part in node.value.nodes])
        if op not in (*_LINEAR, *_PRODUCTS, "power", "div", "Cov", "Var", "MSE", "MSEM"):
            return self.other(node, averaged)
        if op == "div":
            return _product([self.form(node.args[0], averaged), self.inverse(node.args[1])])
        parts = [self.form(arg, averaged or node.is_moment) for arg in node.args]
        if op == "power":
            return _product(parts * node.value)
        if op in ("Cov", "Var"):
            return _product([parts[0], parts[-1]])
        if op in ("MSE", "MSEM"):
            return _product([_sum(parts)] * 2)
        return _sum(parts) if op in _LINEAR else _product(parts)

    def inverse(self, node: Node) -> GrowthBound:
        if node.random or not self.names.isdisjoint(node.reads):
            raise Undecided("this is no polynomial")
        return GrowthBound(_ONE, 0)

    def other(self, node: Node, averaged: bool) -> GrowthBound:
        if node.op not in DERIVATIVES:
            raise Undecided("this is no polynomial")
        return self.form(node.args[0], averaged)


@lru_cache(maxsize=1024)
def degree_in(graph: Graph, node: Node, names: frozenset[str]) -> int | None:
    """A bound on its total degree in the entries of these names, or None if it may be no polynomial."""
    try:
        return Growth(graph, names).form(node).excess
    except Undecided:
        return None


def interpolated(places: Sequence[int], rows: Sequence[Sequence[fmpq]]) -> list[Polynomial]:
    """For each column of the rows, the polynomial of the least degree with those values at the places."""
    powers = fmpq_mat([[t**k for k in range(len(places))] for t in places])
    return [fmpq_poly(column) for column in powers.solve(fmpq_mat(rows)).transpose().tolist()]


class PolynomialMatrix(NamedTuple):
    rows: int
    cols: int
    entries: list[Polynomial]

    @property
    def degree(self) -> int:
        return max(0, *(entry.degree() for entry in self.entries))

    def at(self, t: int) -> fmpq_mat:
        return fmpq_mat(self.rows, self.cols, [entry(t) for entry in self.entries])


def _places(degree: int, is_fit: Callable[[int], bool] = lambda t: True) -> list[int]:
    if degree > HIGHEST_DEGREE:
        raise Undecided("a degree is too high")
    return list(islice(filter(is_fit, count(1)), max(degree, 0) + 1))


class AlongLine(Growth):
    """Nodes as rational functions of t at the points `at(t)` of a line, away from the `poles`."""

    def __init__(self, names: frozenset[str], at: Callable[[int], Point]) -> None:
        self.at, self.poles = at, list[Polynomial]()
        super().__init__(at(1).graph, names)

    def numerators(self, node: Node) -> PolynomialMatrix:
        denominator, excess = self.form(node)
        places = _places(denominator.degree() + excess, lambda t: all(pole(t) for pole in self.poles))
        values = [self.at(t).value(node) for t in places]
        if not all(map(mx.is_exact, values)):
            raise Undecided("a coefficient is irrational")
        self.at(1).meter.work += len(places) ** 2 * len(values[0].entries()) / 4
        rows = [(value * denominator(t)).entries() for t, value in zip(places, values, strict=True)]
        return PolynomialMatrix(*mx.shape(values[0]), interpolated(places, rows))

    def coefficients(self, P: PolynomialMatrix, of_gram: bool) -> list[Polynomial]:
        """Those of the characteristic polynomial of P, or of its smaller Gram matrix, the constant first."""
        places = _places(min(P.rows, P.cols) * P.degree * (2 if of_gram else 1))
        self.at(1).meter.work += len(places) * (5 + len(places) * P.rows / 4)
        values = [P.at(t) if P.rows >= P.cols else P.at(t).transpose() for t in places]
        return interpolated(
            places, [(A.transpose() * A if of_gram else A).charpoly().coeffs() for A in values]
        )

    def where_rank_falls(self, P: PolynomialMatrix, is_symmetric: bool = False) -> Polynomial:
        return next(filter(None, self.coefficients(P, of_gram=not is_symmetric)))

    def inverse(self, node: Node) -> GrowthBound:
        """The adjugate over the determinant."""
        if node.random:
            raise Undecided("this is no rational function")
        P = self.numerators(node)
        return self._quotient(node, (P.rows - 1) * P.degree, self.coefficients(P, of_gram=False)[0])

    def _quotient(self, node: Node, degree: int, below: Polynomial) -> GrowthBound:
        if not below:
            raise Undecided("an inverse exists nowhere")
        self.poles.append(below)
        return GrowthBound(below, self.form(node).denominator.degree() + degree - below.degree())

    def other(self, node: Node, averaged: bool) -> GrowthBound:
        if node.op in UNWRITTEN and not averaged:
            if node.op in DERIVATIVES:
                self.form(node.args[0])  # for its poles
            return self.form(written_out(self.at(1), node))
        if node.random or node.op not in ("inverse", "pinv", "rank", "det"):
            raise Undecided("this is no rational function")
        [inner] = node.args
        if node.op == "inverse":
            return self.inverse(inner)
        P = self.numerators(inner)
        if node.op == "det":
            return _product([self.form(inner)] * P.rows)
        if node.op == "rank":
            self.poles.append(self.where_rank_falls(P))
            return GrowthBound(_ONE, 0)
        # Decell's formula: a polynomial in P and P', over the last coefficient for P'P that is not 0.
        return self._quotient(inner, (2 * min(P.rows, P.cols) - 1) * P.degree, self.where_rank_falls(P))
