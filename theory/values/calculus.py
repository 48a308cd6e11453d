"""Putting a value in the place of a symbol, and the derivative in one direction."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache

from theory.values import algebra as al
from theory.values import indices
from theory.values.algebra import Expr

_BUILDERS: dict[str, Callable[..., Expr]] = {
    "add": al.add,
    "chain": al.product,
    "transpose": lambda x: x.T,
    "diagonal": al.diagonal,
    "diagonal_of": al.diagonal_of,
    "kron": al.kron,
    "vec": al.vec,
    "inverse": al.inverse,
    "columns": indices.columns,
    "total": indices.total,
}
_LINEAR_IN_EACH = ("scale", "chain", "hadamard", "kron", "transpose", "diagonal", "diagonal_of", "vec")


def _rebuilt(x: Expr, args: Sequence[Expr]) -> Expr:
    if x.op == "scale":
        return al.product(al.number(x.value), *args)
    if x.op in al.ENTRYWISE:
        return al.entrywise(x.op, *args)
    return _BUILDERS[x.op](*args) if x.op in _BUILDERS else al.make(x.op, *args, value=x.value, shape=x.shape)


def substituted(x: Expr, values: Mapping[Expr, Expr]) -> Expr:
    @cache
    def visit(part: Expr) -> Expr:
        if part.free.isdisjoint(values):
            return part
        return values.get(part) or _rebuilt(part, [visit(arg) for arg in part.args])

    return visit(x)


class Tangent:
    """The derivatives of expressions as one symbol moves in one direction.

    That of a determinant is taken through the inverse, unless it `may_be_singular`.
    """

    def __init__(self, symbol: Expr, direction: Expr, may_be_singular: bool = False) -> None:
        self.symbol, self.may_be_singular = symbol, may_be_singular
        self.known = {symbol: direction}

    def __call__(self, x: Expr) -> Expr:
        if self.symbol not in x.free:
            return al.zeros(*x.shape)
        if x not in self.known:
            self.known[x] = al.add(al.zeros(*x.shape), *self._terms(x))
        return self.known[x]

    def _terms(self, x: Expr) -> Iterator[Expr]:
        for k, arg in enumerate(x.args):
            if (moved := self(arg)).op == "zeros":
                continue
            if x.op in _LINEAR_IN_EACH or x.op in al.LOOPS:
                yield _rebuilt(x, [*x.args[:k], moved, *x.args[k + 1 :]])
            elif x.op in ("add", "clamped"):
                yield moved
            elif x.op in al.ENTRYWISE:
                yield al.hadamard(_slope(x, k), moved)
            elif x.op == "block":
                heights, widths = [a.rows for a in x.args[:: x.value]], [a.cols for a in x.args[: x.value]]
                row, col = divmod(k, x.value)
                yield al.product(al.injections(heights)[row], moved, al.injections(widths)[col].T)
            else:
                yield self._of_function(x, arg, moved)

    def _of_function(self, x: Expr, A: Expr, dA: Expr) -> Expr:
        if x.op == "inverse":
            return al.product(al.number(-1), x, dA, x)
        if x.op == "power":
            return self(al.product(al.power(A, x.value // 2), al.power(A, x.value - x.value // 2)))
        if x.op == "det" and self.may_be_singular:
            # A determinant is linear in each column.
            units, change = al.injections([1] * A.rows), al.subtract(dA, A)
            return al.add(*(al.det(al.add(A, al.product(change, e, e.T))) for e in units))
        if x.op in ("det", "logdet"):
            rate = al.trace(al.product(al.inverse(A), dA))
            return al.product(x, rate) if x.op == "det" else rate
        raise ValueError(f"a derivative cannot pass through `{x.op}`")


def _slope(x: Expr, place: int) -> Expr:
    """Of a function of each entry, in one of its arguments."""
    match x.op, place:
        case "exp", _:
            return x
        case "log", _:
            return al.entrywise("reciprocal", *x.args)
        case "reciprocal", _:
            return al.product(al.number(-1), al.hadamard(x, x))
        case "root", _:
            return al.product(al.number(Fraction(1, 2)), al.entrywise("reciprocal", x))
        case "realpower", 0:
            return al.hadamard(x, al.entrywise("log", x.args[1]))
        case "realpower", 1:
            return al.hadamard(al.hadamard(x, x.args[0]), al.entrywise("reciprocal", x.args[1]))
    raise ValueError(f"a derivative cannot pass through `{x.op}`")
