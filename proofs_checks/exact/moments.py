"""Moments, from polynomials in the entries of the noise and Isserlis' theorem.

A random vector is its mean plus noise. A random term is then a polynomial in the entries of the noise,
with a matrix for each monomial, and its mean is the sum of those matrices weighted by the monomials' means.
"""

from collections.abc import Callable
from functools import cache, partial
from itertools import product as pairs_of
from math import inf
from operator import mul
from typing import NamedTuple

from flint import fmpq_mat

from proofs_checks.exact import matrices as mx
from proofs_checks.exact.graph import Evaluator, Node, degree_of
from proofs_checks.exact.instance import Undecided, Undefined
from proofs_checks.exact.matrices import Matrix, Number
from proofs_checks.exact.tangents import UNWRITTEN, written_out
from theory.language.operators import Degree
from theory.language.sizes import ONE

Entry = tuple[str, int]  # of the noise of a random vector, or of a matrix row by row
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


def _total(first: Matrix, *rest: Matrix) -> Matrix:
    return sum(rest, first)


def noise_degree(node: Node) -> float:
    """A bound on its degree as a polynomial in the noise; infinite where it is none."""
    if not node.random or node.op == "var":
        return int(node.random)
    parts = [noise_degree(arg) for arg in node.args]
    if degree_of(node) is Degree.PRODUCT:
        return sum(parts)
    if node.op == "power":
        return parts[0] * max(int(node.value), 1)
    is_linear = degree_of(node) is Degree.LINEAR or node.op == "given" or (node.op == "div" and not parts[1])
    return max(parts) if is_linear else inf


class Expansions(NamedTuple):
    """What a point remembers of its random terms."""

    polynomials: dict[Node, Polynomial]
    loadings: dict[Node, Loadings | None]
    covariances: dict[tuple[str, str], list[list[Number]] | None]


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
            rows, cols = point.graph.variables[node.value].shape
            inherited = self.loadings(point.graph.laws[node.value][0]) if cols is ONE else None
            return None if inherited is None else {**inherited, node.value: mx.eye(rows.at(point.sizes))}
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

    def block(self, name: str, other: str) -> Matrix | None:
        """The covariance of the entries of two noises; None stands for zero."""
        graph, value = self.point.graph, self.point.value
        if name == other:
            (rows, cols), C = graph.variables[name].shape, value(graph.laws[name][1])
            return C if cols is ONE else mx.block_diagonal([C] * rows.at(self.point.sizes))
        if (other, name) in graph.correlations:
            return value(graph.correlations[other, name]).transpose()
        return value(graph.correlations[name, other]) if (name, other) in graph.correlations else None

    def _between(self, left: Loadings, right: Loadings, start: Matrix) -> Matrix:
        """`start` plus the covariance of two affine columns."""
        for name, other in pairs_of(left, right):
            if (C := self.block(name, other)) is not None:
                self.point.meter.work += 3
                start = start + left[name] * C * right[other].transpose()
        return start

    def pair(self, first: Entry, second: Entry) -> Number:
        names = first[0], second[0]
        if names not in self.covariances:
            C = self.block(*names)
            self.covariances[names] = None if C is None else C.tolist()
        return rows[first[1]][second[1]] if (rows := self.covariances[names]) else 0

    def weight(self, monomial: Monomial) -> Number:
        """The mean of a product of entries: the sum over its pairings. Degrees 3 and 4 are normal."""
        if len(monomial) == 2:
            return self.pair(*monomial)
        if len(monomial) > 4:
            raise Undecided("a moment is of too high a degree")
        if len(monomial) != 4:
            return 0 if monomial else 1
        a, b, c, d = monomial
        pair = self.pair
        return pair(a, b) * pair(c, d) + pair(a, c) * pair(b, d) + pair(a, d) * pair(b, c)

    def joint(self, entries: list[Entry]) -> Matrix:
        self.charge(len(entries) ** 2 // 4)
        return mx.of_rows([[self.pair(a, b) for b in entries] for a in entries])

    def conditioned(self, node: Node, observed: Polynomial) -> Polynomial:
        """The mean of a `given` node, where its condition has this value.

        Each entry of the noise is then its regression on the condition, plus independent noise.
        """
        u, v = map(self.polynomial, node.args)
        entries = sorted({entry for monomial in (*u, *v) for entry in monomial})
        zero = fmpq_mat(*mx.shape(v[()]))
        if not entries:
            raise Undefined("a condition has a singular covariance")
        S, B = self.joint(entries), mx.block([v.get((entry,), zero) for entry in entries], len(entries))
        gain = S * B.transpose() * self.point.call("inverse", B * S * B.transpose())
        left, place = S - gain * B * S, {entry: i for i, entry in enumerate(entries)}
        shifts = {m: gain * (a - v[()] if not m else a) for m, a in observed.items()}
        centres = {entry: {m: mx.scalar(a[i, 0]) for m, a in shifts.items()} for entry, i in place.items()}

        @cache
        def mean(monomial: Monomial) -> Polynomial:
            if not monomial:
                return {(): mx.eye(1)}
            first, rest = monomial[0], monomial[1:]
            parts = [self.product(centres[first], mean(rest), mul)]
            for k, other in enumerate(rest):
                C = left[place[first], place[other]]
                parts.append({m: mx.scaled(a, C) for m, a in mean(rest[:k] + rest[k + 1 :]).items()})
            return self.linear(parts, _total)

        parts = [{m: mx.scaled(a, s[0, 0]) for m, s in mean(monomial).items()} for monomial, a in u.items()]
        return self.linear(parts, _total)

    def polynomial(self, node: Node) -> Polynomial:
        if not node.random:
            return {(): self.point.value(node)}
        if node not in self.polynomials:
            self.polynomials[node] = self._expand(node)
        return self.polynomials[node]

    def _expand(self, node: Node) -> Polynomial:
        if node.op == "var":
            result = dict(self.polynomial(self.point.graph.laws[node.value][0]))
            rows, cols = mx.shape(result[()])
            for i in range(rows * cols):
                unit = result[((node.value, i),)] = fmpq_mat(rows, cols)
                unit[divmod(i, cols)] = 1
            return result
        if node.op == "given":
            return self.conditioned(node, self.polynomial(node.args[1]))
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
        self.charge(len(monomials))
        return {m: apply(*[part.get(m, zero) for part, zero in padded]) for m in monomials}

    def charge(self, pairs: int) -> None:
        if pairs > _MOST_PAIRS:
            raise Undecided("a moment has too many terms")
        self.point.meter.work += pairs

    def product(self, left: Polynomial, right: Polynomial, times: Product) -> Polynomial:
        self.charge(len(left) * len(right))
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
        self.charge(len(left) * len(right))
        parts = [(a, self.average(right, monomial)) for monomial, a in left.items()]
        first, *rest = (pair for pair in parts if pair[1] is not None)
        return sum((times(a, b) for a, b in rest), times(*first))

    def mean(self, node: Node) -> Matrix:
        if not node.random:
            return self.point.value(node)
        if node.op == "var":
            return self.mean(self.point.graph.laws[node.value][0])
        if node.op in UNWRITTEN:
            return self.mean(written_out(self.point, node))
        if node.op in ("power", "given"):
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
    "given": lambda noise, node: noise.conditioned(node, {(): noise.point.value(node.args[1])})[()],
    "Var": Noise.covariance,
    "Cov": Noise.covariance,
    "MSEM": lambda noise, node: noise.squared_error(node, _outer),
    "MSE": lambda noise, node: noise.squared_error(node, _inner),
}
