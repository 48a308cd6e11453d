"""Moments, from polynomials in the entries of the noise and Isserlis' theorem.

A random vector is its mean plus noise. A random term is then a polynomial in the entries of the noise,
with a matrix for each monomial, and its mean is the sum of those matrices weighted by the monomials' means.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from flint import fmpq_mat

from proofs_checks.exact import matrices as mx
from proofs_checks.exact.graph import Evaluator, Node, degree_of
from proofs_checks.exact.instance import Undecided
from proofs_checks.exact.matrices import Matrix, Number
from proofs_checks.exact.tangents import UNWRITTEN, written_out
from theory.language.operators import Degree

Entry = tuple[str, int]  # of the noise of a random vector
Monomial = tuple[Entry, ...]  # sorted
Polynomial = dict[Monomial, Matrix]  # always has the constant term, which gives the shape
Loadings = dict[str, Matrix]  # of an affine column: the matrix that multiplies each vector's noise
Product = Callable[[Matrix, Matrix], Matrix]

_MOST_PAIRS = 500_000  # of monomials, in one product
_MOST_ENTRIES = 10_000_000  # in all the coefficients of one polynomial


def _outer(u: Matrix, v: Matrix) -> Matrix:
    return u * v.transpose()


def _inner(u: Matrix, v: Matrix) -> Matrix:
    return u.transpose() * v


class Expansions(NamedTuple):
    """What a point remembers of its random terms."""

    polynomials: dict[Node, Polynomial]
    loadings: dict[Node, Loadings | None]
    covariances: dict[str, list[list[Number]]]


class Noise:
    """The polynomials and moments at one point."""

    def __init__(self, point: Evaluator, known: Expansions) -> None:
        self.point = point
        self.polynomials, self.affine, self.covariances = known

    def loadings(self, node: Node) -> Loadings | None:
        """None unless it is plainly an affine column. Most are, and their moments need no polynomial."""
        if not node.random:
            return {}
        if node not in self.affine:
            self.affine[node] = self._load(node)
        return self.affine[node]

    def _load(self, node: Node) -> Loadings | None:
        point, op = self.point, node.op
        point.meter.work += 2
        if op == "var":
            return {node.value: mx.eye(point.value(point.graph.laws[node.value][0]).nrows())}
        if op in UNWRITTEN:
            return self.loadings(written_out(point, node))
        if op == "add":
            total: Loadings = {}
            for part in map(self.loadings, node.args):
                if part is None:
                    return None
                total |= {name: total[name] + a if name in total else a for name, a in part.items()}
            return total
        is_rows = op == "select" and node.value == "rows"
        if op == "neg" or is_rows or (op in ("mul", "scale") and not node.args[0].random):
            fixed, part = [point.value(arg) for arg in node.args[:-1]], self.loadings(node.args[-1])
            return None if part is None else {name: point.apply(node, *fixed, a) for name, a in part.items()}
        return None

    def _between(self, left: Loadings, right: Loadings, start: Matrix) -> Matrix:
        """`start` plus the covariance of two affine columns."""
        for name, matrix in left.items():
            if name in right:
                self.point.meter.work += 3
                start = (
                    start
                    + matrix * self.point.value(self.point.graph.laws[name][1]) * right[name].transpose()
                )
        return start

    def weight(self, monomial: Monomial) -> Number:
        """The mean of a product of entries: the sum over its pairings. Degrees 3 and 4 are normal."""
        if len(monomial) == 2:
            (name, i), (other, j) = monomial
            return self.covariances[name][i][j] if name == other else 0
        if len(monomial) != 4:
            return 0 if monomial else 1
        a, b, c, d = monomial
        pair = self.weight
        return pair((a, b)) * pair((c, d)) + pair((a, c)) * pair((b, d)) + pair((a, d)) * pair((b, c))

    def polynomial(self, node: Node) -> Polynomial:
        if not node.random:
            return {(): self.point.value(node)}
        if node not in self.polynomials:
            self.polynomials[node] = self._expand(node)
        return self.polynomials[node]

    def _expand(self, node: Node) -> Polynomial:
        if node.op == "var":
            mean, cov = map(self.point.value, self.point.graph.laws[node.value])
            self.covariances[node.value] = cov.tolist()
            result: Polynomial = {(): mean}
            for i in range(mean.nrows()):
                unit = result[((node.value, i),)] = fmpq_mat(mean.nrows(), 1)
                unit[i, 0] = 1
            return result
        if node.op in UNWRITTEN:
            return self.polynomial(written_out(self.point, node))
        parts = [self.polynomial(arg) for arg in node.args]
        apply = partial(self.point.apply, node)
        if degree_of(node) is Degree.PRODUCT:
            return self.product(parts[0], parts[1], apply)
        if node.op == "power":
            result = {(): mx.eye(parts[0][()].nrows())}
            for _ in range(node.value):
                result = self.product(result, parts[0], lambda a, b: a * b)
            return result
        if node.op == "div":
            return {monomial: apply(matrix, parts[1][()]) for monomial, matrix in parts[0].items()}
        return self.linear(parts, apply)

    def linear(self, parts: list[Polynomial], apply: Callable[..., Matrix]) -> Polynomial:
        padded = [(part, fmpq_mat(*mx.shape(part[()]))) for part in parts]
        monomials = dict.fromkeys(monomial for part in parts for monomial in part)
        self._charge(len(monomials))
        return {m: apply(*[part.get(m, zero) for part, zero in padded]) for m in monomials}

    def _charge(self, pairs: int) -> None:
        if pairs > _MOST_PAIRS:
            raise Undecided("a moment has too many terms")
        self.point.meter.work += pairs

    def product(self, left: Polynomial, right: Polynomial, times: Product) -> Polynomial:
        self._charge(len(left) * len(right))
        rows, cols = mx.shape(times(left[()], right[()]))
        if rows * cols * len(left) * len(right) > _MOST_ENTRIES:
            raise Undecided("a moment has too many terms")
        zero = fmpq_mat(rows, cols)
        result: Polynomial = {(): zero}
        for first, a in left.items():
            for second, b in right.items():
                matrix = times(a, b)
                if not (mx.is_exact(matrix) and matrix == zero):
                    monomial = tuple(sorted(first + second))
                    result[monomial] = result[monomial] + matrix if monomial in result else matrix
        return result

    def average(self, polynomial: Polynomial, factor: Monomial = ()) -> Matrix | None:
        """The mean of the polynomial times a monomial; None stands for zero."""
        total = None
        for monomial, matrix in polynomial.items():
            weight = self.weight(factor + monomial)
            if not weight == 0:  # noqa: SIM201 (an enclosure may be neither equal nor unequal)
                matrix = mx.scaled(matrix, weight)
                total = matrix if total is None else total + matrix
        return total

    def mean_of_product(self, left: Polynomial, right: Polynomial, times: Product) -> Matrix:
        self._charge(len(left) * len(right))
        parts = [(a, self.average(right, monomial)) for monomial, a in left.items()]
        first, *rest = (pair for pair in parts if pair[1] is not None)
        return sum((times(a, b) for a, b in rest), times(*first))

    def mean(self, node: Node) -> Matrix:
        if not node.random:
            return self.point.value(node)
        if node.op == "var":
            return self.point.value(self.point.graph.laws[node.value][0])
        if node.op in UNWRITTEN:
            return self.mean(written_out(self.point, node))
        if node.op == "power":
            return self.average(self.polynomial(node))
        if degree_of(node) is Degree.PRODUCT and all(arg.random for arg in node.args):
            left, right = map(self.polynomial, node.args)
            return self.mean_of_product(left, right, partial(self.point.apply, node))
        return self.point.apply(node, *map(self.mean, node.args))

    def covariance(self, node: Node) -> Matrix:
        u, v = node.args[0], node.args[-1]
        if (first := self.loadings(u)) is not None and (second := self.loadings(v)) is not None:
            return self._between(first, second, fmpq_mat(self.mean(u).nrows(), self.mean(v).nrows()))
        left, right = self.polynomial(u), self.polynomial(v)
        return self.mean_of_product(left, right, _outer) - _outer(self.average(left), self.average(right))

    def squared_error(self, node: Node, times: Product) -> Matrix:
        error = self.point.graph.difference(*node.args)
        if (loadings := self.loadings(error)) is None:
            return self.mean_of_product(self.polynomial(error), self.polynomial(error), times)
        bias = self.mean(error)
        matrix = self._between(loadings, loadings, _outer(bias, bias))
        return matrix if times is _outer else mx.scalar(mx.trace(matrix))


MOMENT_VALUES: dict[str, Callable[[Noise, Node], Matrix]] = {
    "E": lambda noise, node: noise.mean(node.args[0]),
    "Bias": lambda noise, node: noise.mean(node.args[0]) - noise.mean(node.args[1]),
    "Var": Noise.covariance,
    "Cov": Noise.covariance,
    "MSEM": lambda noise, node: noise.squared_error(node, _outer),
    "MSE": lambda noise, node: noise.squared_error(node, _inner),
}
