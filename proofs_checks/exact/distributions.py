"""Distributions and independence at an instance. Each is a node that is zero just when the fact holds.

A scalar subject is z'A z + 2 b'z + c in the entries z of the noise, which have the covariance S.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from flint import fmpq_mat

from proofs_checks.exact import enclosures
from proofs_checks.exact import matrices as mx
from proofs_checks.exact.graph import Condition, Graph, Node
from proofs_checks.exact.instance import Undecided
from proofs_checks.exact.matrices import Matrix, Number
from proofs_checks.exact.moments import Entry, Noise, Polynomial
from theory.language import ONE, Distribution, Independence, Term
from theory.language.randomness import degrees
from theory.language.ratios import Ratio

Law = Distribution | Independence


class Quadratic(NamedTuple):
    A: Matrix
    b: Matrix
    c: Number
    S: Matrix

    def scaled(self, factor: Number) -> "Quadratic":
        return Quadratic(mx.scaled(self.A, factor), mx.scaled(self.b, factor), self.c * factor, self.S)

    @property
    def slopes(self) -> Matrix:
        """Its columns span every gradient that the polynomial can have."""
        return mx.block([self.A * self.S, self.b], 2)

    def cumulants(self) -> Iterator[Number]:
        """The r-th over 2^(r-1) (r-1)!, for as many r as settle them all.

        From r = 2 on that is a sum of (a + b r) x^r over the nonzero eigenvalues x of A S, and b'S b adds a
        term at r = 2 alone. So is the k + r d of a chi-squared, with x = 1.
        """
        step = power = self.A * self.S
        row, column = self.b.transpose() * self.S, self.b
        yield mx.trace(power) + self.c
        for r in range(2, 2 * (step.rank() if mx.is_exact(step) else 1) + 5):
            power = power * step
            yield mx.trace(power) + r * (row * column)[0, 0]
            column = step * column

    def against_chi_squared(self, k: Number, d: Number) -> Matrix:
        """The first difference between its cumulants and those of chi2(k, d) that is not known to be 0."""
        doubt = mx.scalar(0)
        for r, cumulant in enumerate(self.cumulants(), 1):
            difference = mx.scalar(cumulant - k - r * d)
            if (is_zero := enclosures.is_zero(difference)) is False:
                return difference
            if is_zero is None or not mx.is_exact(difference):
                doubt = mx.unknown()
        return doubt


def entries_of(noise: Noise, nodes: Sequence[Node]) -> list[Entry]:
    """Those of all the noise behind some nodes, and at least one."""
    graph, sizes = noise.point.graph, noise.point.sizes
    shapes = {name: graph.variables[name].shape for name in graph.sources(nodes)}
    return [(name, i) for name, (rows, cols) in shapes.items() for i in range((rows * cols).at(sizes))]


def quadratics(noise: Noise, polynomial: Polynomial, entries: list[Entry]) -> list[Quadratic]:
    """One for each entry of a random matrix."""
    size, place = max(len(entries), 1), {entry: i for i, entry in enumerate(entries)}
    S = noise.joint(entries) if entries else fmpq_mat(1, 1)
    values = {monomial: matrix.entries() for monomial, matrix in polynomial.items()}
    noise.charge(len(values[()]) * (10 + len(values) + size**3 // 100))
    found = []
    for k, c in enumerate(values[()]):
        A, b = [[0] * size for _ in range(size)], [[0] for _ in range(size)]
        for monomial, numbers in values.items():
            if len(monomial) > 2:
                raise Undecided("a subject is of degree above 2")
            if len(monomial) == 2:
                i, j = map(place.__getitem__, monomial)
                A[i][j] = A[j][i] = numbers[k] if i == j else numbers[k] / 2
            elif monomial:
                b[place[monomial[0]]][0] = numbers[k] / 2
        found.append(Quadratic(mx.of_rows(A), mx.of_rows(b), c, S))
    return found


def _subjects(noise: Noise, nodes: Sequence[Node]) -> list[list[Quadratic]]:
    entries = entries_of(noise, nodes)
    return [quadratics(noise, noise.polynomial(node), entries) for node in nodes]


def _curvature(noise: Noise, node: Node) -> Matrix:
    """The fourth cumulant of an entry is a sum of squares, which is zero just when S A S is."""
    [entries] = _subjects(noise, node.args)
    return mx.block([mx.vec(q.S * q.A * q.S) for q in entries], 1)


def _dependence(noise: Noise, node: Node) -> Matrix:
    """The covariances between the directions in which two subjects vary."""
    spans = []
    subjects = _subjects(noise, node.args)
    for entries in subjects:
        span = mx.block([q.slopes for q in entries], len(entries))
        spans.append(span if len(entries) == 1 else span * span.transpose())
    return mx.vec(spans[0].transpose() * subjects[0][0].S * spans[1])


def _chi_squared(noise: Noise, node: Node) -> Matrix:
    [[q]] = _subjects(noise, node.args[:1])
    return q.against_chi_squared(*(noise.point.value(arg)[0, 0] for arg in node.args[1:]))


LAW_VALUES: dict[str, Callable[[Noise, Node], Matrix]] = {
    "curvature": _curvature,
    "dependence": _dependence,
    "chi2": _chi_squared,
}


def _column(graph: Graph, nodes: Sequence[Node]) -> Node:
    columns = [graph.make("vec", node) for node in nodes]
    return graph.make("block", *columns, value=(len(nodes), 1)) if len(nodes) > 1 else nodes[0]


def _between(graph: Graph, first: Term, second: Term) -> Node:
    """Jointly normal vectors are independent just when they are uncorrelated."""
    degree, nodes = degrees([first, second], graph.scope), [graph.node(first), graph.node(second)]
    if degree[first] > 1 or degree[second] > 1:
        return graph.make("dependence", *nodes, value=first.shape.is_scalar and second.shape.is_scalar)
    columns = (x if graph.shapes[x].cols is ONE else graph.make("vec", x) for x in nodes)
    return graph.make("Cov", *columns)


def _normal(graph: Graph, fact: Distribution) -> Condition:
    make, u, (mean, cov) = graph.make, graph.node(fact.subject), map(graph.node, fact.parameters)
    if fact.given:
        centre, spread = (graph.conditional(Term(op, (fact.subject,)), fact.given) for op in ("E", "Cov"))
        miss = graph.difference(centre, mean)
        return Condition(
            "zero", _column(graph, [make("E", miss), make("Cov", miss), graph.difference(spread, cov)])
        )
    if degrees([fact.subject], graph.scope)[fact.subject] > 1:
        misses = graph.difference(make("E", u), mean), graph.difference(make("Cov", u), cov)
        return Condition("zero", _column(graph, [*misses, make("curvature", u)]))
    sides = tuple(
        make("block", *pair, value=(1, 2)) for pair in ((make("E", u), make("Cov", u)), (mean, cov))
    )
    return Condition("zero", graph.difference(*sides), sides)


def law_condition(graph: Graph, fact: Law) -> Condition:
    if isinstance(fact, Independence):
        return Condition(
            "zero", _column(graph, [_between(graph, *two) for two in combinations(fact.terms, 2)])
        )
    if fact.family == "N":
        return _normal(graph, fact)
    parameters = [*map(graph.node, fact.parameters), graph.constant(mx.scalar(0))]
    count = 3 if fact.family == "F" else 2
    subject = fact.subject if fact.family == "chi2" else Ratio(fact.subject, graph.scope.random).term
    return Condition("zero", graph.make(fact.family, graph.node(subject), *parameters[:count]))
