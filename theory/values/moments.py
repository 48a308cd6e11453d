"""Moments of polynomials in the noise, in closed form, from their derivatives at zero.

With D = sum of Cov[z_a, z_b] d/dz_a d/dz_b, a mean is u + D u / 2 + D^2 u / 8 at z = 0. The last term
and the second one of a covariance hold for normal noise, which is where the language allows their degrees.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from theory.values import algebra as al
from theory.values import indices
from theory.values.algebra import Expr
from theory.values.calculus import Tangent, substituted

_HALF = al.number(Fraction(1, 2))


class CrossCovariance(NamedTuple):
    """The covariance between two noises. That of a random matrix is the one of each of its rows."""

    first: Expr
    second: Expr
    covariance: Expr
    by_rows: bool = False


class _Pairing(NamedTuple):
    """Two derivatives, whose product over all values of the indices is the part of D for one link."""

    first: Tangent
    second: Tangent
    over: tuple[Expr, ...]

    def total(self, x: Expr) -> Expr:
        return reduce(lambda summed, index: indices.total(index, summed), self.over, x)


class Noise:
    def __init__(self, links: list[CrossCovariance], new_index: Callable[[int], Expr]) -> None:
        self.links, self.new_index = links, new_index

    def _pairings(self) -> Iterator[_Pairing]:
        for first, second, C, by_rows in self.links:
            over: tuple[Expr, ...] = (self.new_index(C.cols),)
            e = indices.unit(over[0])
            directions = [al.product(C, e), e]
            if by_rows:
                row = self.new_index(first.rows)
                over, directions = (*over, row), [al.product(indices.unit(row), d.T) for d in directions]
            yield _Pairing(Tangent(first, directions[0]), Tangent(second, directions[1]), over)

    def _spread(self, u: Expr) -> Expr:
        """D u / 2."""
        terms = (pair.total(pair.first(pair.second(u))) for pair in self._pairings())
        return al.product(_HALF, al.add(al.zeros(*u.shape), *terms))

    def mean(self, u: Expr) -> Expr:
        second = self._spread(u)
        whole = al.add(u, second, al.product(_HALF, self._spread(second)))
        return substituted(whole, {link.first: al.zeros(*link.first.shape) for link in self.links})

    def covariance(self, u: Expr, v: Expr) -> Expr:
        terms = [al.zeros(u.rows, v.rows)]
        for pair in self._pairings():
            du, dv = pair.first(u), pair.second(v)
            terms.append(pair.total(al.product(self.mean(du), self.mean(dv).T)))
            for inner in self._pairings():
                ddu, ddv = self.mean(inner.first(du)), self.mean(inner.second(dv))
                terms.append(pair.total(inner.total(al.product(_HALF, ddu, ddv.T))))
        return al.add(*terms)

    def moment(self, op: str, u: Expr, v: Expr) -> Expr:
        if op == "E":
            return self.mean(u)
        if op in ("Cov", "Var"):
            return self.covariance(u, v)
        error = al.subtract(u, v)
        bias = self.mean(error)
        if op == "Bias":
            return bias
        matrix = al.add(self.covariance(error, error), al.product(bias, bias.T))
        return matrix if op == "MSEM" else al.trace(matrix)

    def shifts(self, condition: Expr, weights: Expr) -> dict[Expr, Expr]:
        """Each noise z plus Cov[z, condition] weights."""
        found = {link.first: link.first for link in self.links}
        for pair in self._pairings():
            z = pair.first.symbol
            size = al.product(self.mean(pair.second(condition)).T, weights)
            found[z] = al.add(found[z], pair.total(al.product(size, pair.first(z))))
        return found
