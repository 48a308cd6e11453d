"""Expressions to steps, each of which is one operation on arrays. Costs are counted in multiplications.

A product is bracketed in the cheapest way. An inverse, a diagonal matrix, a subscript, a Kronecker product
and a sum such as I - H are applied to their neighbour, and are formed only where that costs less.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache, reduce
from math import inf
from typing import Any

from theory.values import algebra as al
from theory.values.algebra import Expr

_PASS = 8  # the cost of reading and writing one entry
_LONGEST_ORDERED = 24  # factors; the search for their order is cubic
_CONSTANTS = ("zeros", "identity", "ones", "span", "pi")


def step(op: str, *args: Expr, value: Any = None) -> Expr:
    return al.make(op, *args, value=value, shape=(0, 0))


def _is_applied(x: Expr) -> bool:
    return x.op in ("inverse", "diagonal", "pick", "kron") or x.T.op == "pick" or al.is_open_sum(x)


def _cost_to_apply(x: Expr, width: int) -> float:
    if x.op in ("identity", "diagonal") or "pick" in (x.op, x.T.op):
        return _PASS * x.rows * width
    if x.op == "kron":
        A, B = x.args
        return _cost_to_apply(A, width * B.cols) + _cost_to_apply(B, width * A.rows)
    if x.op in ("scale", "chain") or al.is_open_sum(x):
        return sum(_cost_to_apply(part, width) for part in x.args)
    return x.rows * x.cols * width


def _cost_to_form(x: Expr) -> float:
    if not _is_applied(x):
        return 0
    return _PASS * x.rows * x.cols + _cost_to_apply(x, x.cols)


def _is_centring(x: Expr) -> bool:
    e = al.ones(x.rows)
    return x.op == "add" and set(x.args) == {
        al.identity(x.rows),
        al.product(al.number(Fraction(-1, x.rows)), e, e.T),
    }


def _chain(parts: Sequence[Expr]) -> Expr:
    """These factors as they stand."""
    return parts[0] if len(parts) == 1 else al.make("chain", *parts, shape=(parts[0].rows, parts[-1].cols))


def _gathered(terms: Sequence[Expr]) -> list[Expr]:
    """X'D X + X'E X as X'(D + E) X, and X'u + X'v as X'(u + v)."""
    groups: dict[tuple[Any, ...], dict[Expr, Expr]] = {}
    for term in terms:
        coefficient, scalars, core = al.split(term)
        chain = al.factors(core)
        places = [k for k, one in enumerate(chain) if one.op == "diagonal" or one.cols == 1]
        if len(chain) == 1 or not places:
            groups[term,] = {term: term}
        else:
            k = places[0]
            part = al.product(al.number(coefficient), *scalars, chain[k])
            groups.setdefault((chain[:k], chain[k + 1 :]), {})[term] = part
    found: list[Expr] = []
    for around, group in groups.items():
        if len(group) == 1:
            found += group
        else:
            middle = al.add(*group.values())
            middle = al.diagonal(al.diagonal_of(middle)) if al.is_diagonal(middle) else middle
            found.append(al.product(*around[0], middle, *around[1]))
    return found


class Scheduler:
    """Gives the step that computes an expression. What is computed once, or its transpose, is used again."""

    def __init__(self) -> None:
        self.known: dict[Expr, Expr] = {}

    def __call__(self, x: Expr) -> Expr:
        if x not in self.known:
            self.known[x] = step("transpose", self.known[x.T]) if x.T in self.known else self._step(x)
        return self.known[x]

    def factored(self, A: Expr) -> Expr:
        return step("factor", self(A), value=A.T is A)

    def _step(self, x: Expr) -> Expr:
        if x.op in ("input", "index"):
            return x
        if x.op in ("held", "symmetric"):
            return self(x.args[0])
        if x.op in _CONSTANTS:
            return step(x.op, value=(x.value, *x.shape))
        if x.op == "add":
            first, *rest = _gathered(x.args)
            return reduce(self._added, rest, self(first))
        if x.op == "scale":
            return self._scaled(x)
        if x.op == "chain":
            return self._ordered(x.args)
        if x.op == "inverse":
            return step("solve", self.factored(x.args[0]), self(al.identity(x.rows)))
        if x.op == "pick":
            return step("scatter", self(x.args[0]), self(al.identity(x.cols)), value=x.rows)
        if x.op in ("det", "logdet"):
            return self._determinant(x)
        if x.op == "block":
            return step("block", *map(self, x.args), value=(len(x.args) // x.value, x.value))
        if x.op == "without":
            return step("without", self(x.args[0]), value=x.rows + 1)
        return step("diagvec" if x.op == "diagonal" else x.op, *map(self, x.args), value=x.value)

    def _determinant(self, x: Expr) -> Expr:
        (A,) = x.args
        if al.is_diagonal(A):
            return step("entry_product" if x.op == "det" else "entry_logdet", self(al.diagonal_of(A)))
        return step("det", self(A)) if x.op == "det" else step("logdet", self.factored(A))

    def _added(self, total: Expr, term: Expr) -> Expr:
        if term.op == "scale" and term.value == -1:
            return step("subtract", total, self(al.product(al.number(-1), term)))
        return step("add", total, self(term))

    def _scaled(self, x: Expr) -> Expr:
        coefficient, scalars, core = al.split(x)
        if not x.args:
            return step("number", value=coefficient)
        if x.is_scalar:
            return step("scale", self(al.product(al.number(coefficient), *scalars[:-1])), self(scalars[-1]))
        size = al.product(al.number(coefficient), *scalars)
        if core.op == "diagonal":
            return step("diagvec", self(al.diagonal_of(x)))
        if 1 not in core.shape and (parts := al.outer_parts(core)):
            return self(_chain([parts[0], al.held(al.product(size, parts[1]))]))
        return step("scale", self(size), self(core))

    def _ordered(self, written: Sequence[Expr]) -> Expr:
        # X'C X is taken as (C X)'(C X), which loses no digits to a large mean.
        chain = [written[0]]
        for k, factor in enumerate(written[1:], 1):
            is_inside = k + 1 < len(written) and factor not in (written[k - 1], written[k + 1])
            chain += [factor, factor] if is_inside and _is_centring(factor) else [factor]
        for factor in chain:
            if factor.op == "inverse":
                self(factor.args[0])  # its parts then cost nothing

        @cache
        def best(start: int, stop: int) -> tuple[float, int, str]:
            """The least cost of these factors, where to cut them, and which side is applied to the other."""
            x = _chain(chain[start:stop])
            if x in self.known or x.T in self.known:
                return 0, 0, ""
            if stop - start == 1:
                return _cost_to_form(x), 0, ""
            found = inf, 0, ""
            for cut in range(start + 1, stop) if stop - start <= _LONGEST_ORDERED else [(start + stop) // 2]:
                left, right = best(start, cut)[0], best(cut, stop)[0]
                both = left + right + x.rows * chain[cut].rows * x.cols
                is_gram = _chain(chain[start:cut]).T is _chain(chain[cut:stop])
                found = min(found, (both / 2 if is_gram else both, cut, ""))
                if cut == start + 1 and _is_applied(chain[start]):
                    found = min(found, (right + _cost_to_apply(chain[start], x.cols), cut, "left"))
                if cut == stop - 1 and _is_applied(chain[cut]):
                    found = min(found, (left + _cost_to_apply(chain[cut].T, x.rows), cut, "right"))
            return found

        def build(start: int, stop: int) -> Expr:
            x = _chain(chain[start:stop])
            if stop - start > 1 and x not in self.known and x.T not in self.known:
                _, cut, applied = best(start, stop)
                if applied == "left":
                    self.known[x] = self._applied(chain[start], build(cut, stop))
                elif applied == "right":
                    self.known[x] = step("transpose", self._applied(chain[cut].T, build(start, cut).T))
                else:
                    self.known[x] = self._multiplied(build(start, cut), build(cut, stop))
            self(x)
            return x

        return self(build(0, len(chain)))

    def _multiplied(self, left: Expr, right: Expr) -> Expr:
        shape = left.rows, right.cols
        if left.op == "ones" or (right.T.op == "ones" and left.cols == 1):
            return step("repeat", self(right if left.op == "ones" else left), value=shape)
        return step("mul", self(left), self(right))

    def _applied(self, x: Expr, B: Expr) -> Expr:
        if x.op == "inverse":
            return step("solve", self.factored(x.args[0]), self(B))
        if x.op == "diagonal":
            return step("hadamard", self(x.args[0]), self(B))
        if x.op == "pick":
            return step("scatter", self(x.args[0]), self(B), value=x.rows)
        if x.op == "transpose":
            return step("select", self(x.T.args[0]), self(B), value="rows")
        if x.op == "kron":
            return self._by_each_factor(x, B)
        return self(al.add(*(al.product(term, al.held(B)) for term in x.args)))

    def _by_each_factor(self, x: Expr, B: Expr) -> Expr:
        """The rows of B have two subscripts. Each factor works on the first, which then goes last."""
        for factor in x.args:
            rest = B.rows // factor.cols
            wide = al.make("reshape", B, value=(factor.cols, -1), shape=(factor.cols, rest * B.cols))
            shape = rest * factor.rows, B.cols
            B = al.make("swap", al.product(factor, wide), value=(factor.rows, rest, B.cols), shape=shape)
        return self(B)
