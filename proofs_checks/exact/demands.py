"""What a value of some bound names is asked to do, and the affine spaces of such values."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations_with_replacement
from math import comb
from typing import NamedTuple

from flint import fmpq, fmpq_mat

from proofs_checks.exact import matrices as mx
from proofs_checks.exact.affine import directions
from proofs_checks.exact.conditions import RESIDUALS, SYNONYMS, decide
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.graph import Condition, Node
from proofs_checks.exact.instance import Undecided, Undefined
from proofs_checks.exact.matrices import Matrix
from theory.language.scope import Variable

MOST_ENTRIES = 128  # in the names of one quantifier
MOST_POINTS = 600  # that settle one polynomial


def all_hold(truths: Iterable[bool | None]) -> bool | None:
    found: bool | None = True
    for truth in truths:
        if truth is False:
            return False
        found = found and truth
    return found


def any_holds(truths: Iterable[bool | None]) -> bool | None:
    return opposite(all_hold(map(opposite, truths)))


def opposite(truth: bool | None) -> bool | None:
    return None if truth is None else not truth


class Demand(NamedTuple):
    """That all in a condition exists and it is true, or is false. `names` are the bound ones."""

    condition: Condition
    wanted: bool
    names: frozenset[str]

    def status(self, point: Point) -> bool | None:
        """A conclusion that does not exist is not settled, nor is what exists at no value of the names."""
        try:
            truth = decide(point, self.condition)
        except Undecided:
            return None
        except Undefined as error:
            is_own = error.node is not None and not self.names.isdisjoint(error.node.reads)
            return False if self.wanted and is_own else None
        return truth if self.wanted else opposite(truth)


def kinds_of(variable: Variable) -> set[str]:
    return {SYNONYMS.get(said, said) for said in variable.properties}


class Space:
    """The values `origin` + sum of t[k] `basis[k]` of some names, whose entries are listed in one column."""

    def __init__(self, point: Point, names: Sequence[str], origin: Matrix, basis: Sequence[Matrix]) -> None:
        self.point, self.names, self.origin, self.basis = point, names, origin, basis
        self._points: dict[tuple[int, ...], Point] = {}

    @staticmethod
    def around(point: Point, names: Sequence[str]) -> "Space":
        """One that holds all that the `let` lines allow."""
        variables = [point.graph.variables[name] for name in names]
        shapes = [(v.shape.rows.at(point.sizes), v.shape.cols.at(point.sizes)) for v in variables]
        total, start, basis = sum(rows * cols for rows, cols in shapes), 0, []
        if total > MOST_ENTRIES:
            raise Undecided("a bound name is too large")
        for variable, (rows, cols) in zip(variables, shapes, strict=True):
            for direction in directions(rows, cols, kinds_of(variable)):
                basis.append(fmpq_mat(total, 1))
                for i, j, sign in direction:
                    basis[-1][start + i * cols + j, 0] = sign
            start += rows * cols
        return Space(point, names, fmpq_mat(total, 1), basis)

    def moved(self, steps: Sequence[fmpq | int]) -> Matrix:
        parts = (direction * step for direction, step in zip(self.basis, steps, strict=True) if step)
        return sum(parts, self.origin * 0)

    def at(self, steps: Sequence[fmpq | int]) -> Point:
        entries, values = (self.origin + self.moved(steps)).entries(), {}
        for name in self.names:
            rows, cols = (size.at(self.point.sizes) for size in self.point.graph.variables[name].shape)
            values[name], entries = fmpq_mat(rows, cols, entries[: rows * cols]), entries[rows * cols :]
        self.point.meter.work += 6
        return self.point.changed(values)

    def corner(self, *axes: int) -> Point:
        """One step from the origin along each of these axes."""
        if axes not in self._points:
            self._points[axes] = self.at([axes.count(k) for k in range(len(self.basis))])
        return self._points[axes]

    def lattice(self, degree: int) -> Iterator[Point]:
        """Points whose values settle a polynomial of this degree."""
        if comb(len(self.basis) + degree, degree) > MOST_POINTS:
            raise Undecided("a polynomial has too many terms")
        for steps in range(degree + 1):
            for axes in combinations_with_replacement(range(len(self.basis)), steps):
                yield self.corner(*axes)

    def where(self, system: Matrix) -> "Space | None":
        """The part in which `system` times the column (1, t) is zero, or None if that is empty."""
        size = len(self.basis)
        self.point.meter.work += system.nrows() * size / 4
        turned = mx.part(system, range(system.nrows()), [*range(1, size + 1), 0])
        null = list(mx.null_space(turned))
        if not null or not null[-1][size]:
            return None
        *free, particular = (self.moved(vector[:size]) for vector in null)
        return Space(self.point, self.names, self.origin + particular, free)

    def system(self, equations: Sequence[Condition]) -> Matrix:
        """The matrix that gives the residuals of equations of degree at most 1, from the column (1, t)."""
        start, *others = (_exact(residuals(point, equations)) for point in self.lattice(1))
        return mx.block([start, *(column - start for column in others)], 1 + len(others))

    def solving(self, equations: Sequence[Condition]) -> "Space | None":
        return self.where(self.system(equations)) if equations else self

    def bordered(self, node: Node) -> Matrix:
        """The symmetric H for which a scalar of degree at most 2 is (1, t)' H (1, t)."""
        for point in self.lattice(2):
            _exact(point.value(node))
        size = len(self.basis)
        H = fmpq_mat(size + 1, size + 1)

        def q(*axes: int) -> fmpq:
            return self.corner(*axes).value(node)[0, 0]

        H[0, 0] = q()
        for i, j in combinations_with_replacement(range(size), 2):
            H[i + 1, j + 1] = H[j + 1, i + 1] = (q(i, j) - q(i) - q(j) + q()) / 2
        for i in range(size):
            H[0, i + 1] = H[i + 1, 0] = (q(i) - q() - H[i + 1, i + 1]) / 2
        return H


def residuals(point: Point, equations: Sequence[Condition]) -> Matrix:
    """All that they say is zero, in one column."""
    return mx.block([mx.vec(RESIDUALS[one.kind](point.value(one.node))) for one in equations], 1)


def _exact(matrix: Matrix) -> Matrix:
    if not mx.is_exact(matrix):
        raise Undecided("a coefficient is irrational")
    return matrix
