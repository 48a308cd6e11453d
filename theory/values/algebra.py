"""Matrix expressions at known sizes, kept in a form from which a cheap order of work can be read.

A product is a flat `chain` with its scalars taken out, a transpose stands only on what it cannot enter, and
a diagonal matrix is held as its diagonal. Sums keep the order and the brackets in which they were written.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any
from weakref import WeakValueDictionary

ENTRYWISE = frozenset({"hadamard", "reciprocal", "root", "log", "exp", "abs", "realpower", "clamped"})
LOOPS = frozenset({"columns", "total"})  # (index, body): see `indices`
LONGEST_POWER = 8  # that is written out as a product
FEW_ROWS = 32  # up to which a matrix is simply formed


class Expr:
    """There is one object for each expression. `free` are the symbols in it that no loop binds."""

    __slots__ = ("__weakref__", "args", "cols", "free", "op", "rows", "turned", "value")

    def __init__(self, op: str, args: tuple["Expr", ...], value: Any, rows: int, cols: int) -> None:
        self.op, self.args, self.value, self.rows, self.cols = op, args, value, rows, cols
        self.turned: Expr | None = None
        self.free: frozenset[Expr] = frozenset().union(*(arg.free for arg in args))
        if op in ("symbol", "index"):
            self.free = frozenset([self])
        elif op in LOOPS:
            self.free -= {args[0]}

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.cols

    @property
    def is_scalar(self) -> bool:
        return self.rows == self.cols == 1

    @property
    def T(self) -> "Expr":
        if self.turned is None:
            self.turned = _transposed(self)
        return self.turned


_MADE: WeakValueDictionary[tuple[Any, ...], Expr] = WeakValueDictionary()


def make(op: str, *args: Expr, value: Any = None, shape: tuple[int, int] = (1, 1)) -> Expr:
    key = op, tuple(map(id, args)), value, shape
    return _MADE.get(key) or _MADE.setdefault(key, Expr(op, args, value, *shape))


def zeros(rows: int, cols: int) -> Expr:
    return make("zeros", shape=(rows, cols))


def number(value: int | Fraction) -> Expr:
    return make("scale", value=Fraction(value)) if value else zeros(1, 1)


def identity(size: int) -> Expr:
    return make("identity", shape=(size, size)) if size > 1 else number(1)


def ones(size: int) -> Expr:
    return make("ones", shape=(size, 1)) if size > 1 else number(1)


def pick(places: Expr, size: int) -> Expr:
    """The columns of I(size) at a column of places, which count from 1."""
    return make("pick", places, shape=(size, places.rows)) if size > 1 else number(1)


def span(first: int, count: int, size: int) -> Expr:
    return identity(size) if count == size else pick(make("span", value=first, shape=(count, 1)), size)


def held(x: Expr) -> Expr:
    """The same value, which a product takes as one factor."""
    return x if x.is_scalar else make("held", x, shape=x.shape)


def _transposed(x: Expr) -> Expr:
    shape = x.cols, x.rows
    if x.is_scalar or x.op in ("identity", "diagonal", "symmetric", "sqrt"):
        return x
    if x.op == "transpose":
        return x.args[0]
    if x.op == "chain":
        return make("chain", *(factor.T for factor in reversed(x.args)), shape=shape)
    if x.op in ENTRYWISE or x.op in ("zeros", "add", "scale", "inverse", "pinv", "power", "kron", "held"):
        return make(x.op, *(arg.T for arg in x.args), value=x.value, shape=shape)
    return make("transpose", x, shape=shape)


def split(x: Expr) -> tuple[Fraction, tuple[Expr, ...], Expr]:
    """A number, some scalars and a matrix, whose product it is. The matrix of a scalar is 1."""
    coefficient, parts = (x.value, x.args) if x.op == "scale" else (Fraction(1), (x,))
    return (coefficient, parts, number(1)) if x.is_scalar else (coefficient, parts[:-1], parts[-1])


def _scaled(coefficient: Fraction, scalars: Sequence[Expr], core: Expr) -> Expr:
    if not coefficient:
        return zeros(*core.shape)
    parts = scalars if core.is_scalar else [*scalars, core]
    if coefficient == 1 and len(parts) == 1:
        return parts[0]
    return make("scale", *parts, value=coefficient, shape=core.shape)


def factors(x: Expr) -> tuple[Expr, ...]:
    return x.args if x.op == "chain" else (x,)


def is_ones(x: Expr) -> bool:
    return x.op == "ones" or (x.op == "transpose" and x.args[0].op == "ones")


def _joined(left: Expr, right: Expr) -> Expr | None:
    """The product of two neighbours, where it is plainer than they are."""
    if left.op == right.op == "diagonal":
        return diagonal(hadamard(left.args[0], right.args[0]))
    if left.op == "diagonal" and right.op == "ones":
        return left.args[0]
    if right.op == "diagonal" and is_ones(left):
        return right.args[0].T
    if right.op in ("ones", "pick") and left is right.T:
        return number(right.rows) if right.op == "ones" else identity(right.cols)
    return None


def _shortened(chain: list[Expr]) -> list[Expr] | None:
    for k, factor in enumerate(chain):
        if k and (joined := _joined(chain[k - 1], factor)):
            return [*chain[: k - 1], joined, *chain[k + 1 :]]
        if factor.op == "inverse":
            undone = list(factors(factor.args[0]))
            after, before = k + 1 + len(undone), k - len(undone)
            if chain[k + 1 : after] == undone:
                return [*chain[:k], identity(factor.rows), *chain[after:]]
            if before >= 0 and chain[before:k] == undone:
                return [*chain[:before], identity(factor.rows), *chain[k + 1 :]]
    return None


def product(*parts: Expr) -> Expr:
    """Of matrices that conform, and of scalars anywhere among them."""
    matrices = [part for part in parts if not part.is_scalar]
    shape = (matrices[0].rows, matrices[-1].cols) if matrices else (1, 1)
    if any(part.op == "zeros" for part in parts):
        return zeros(*shape)
    coefficient, scalars, flat = Fraction(1), list[Expr](), list[Expr]()
    for times, more, core in map(split, parts):
        coefficient *= times
        scalars += more
        if not core.is_scalar and core.op != "identity":
            flat += factors(core)
    if shorter := _shortened(flat):
        return product(number(coefficient), *scalars, *shorter)
    chain: list[Expr] = []
    for factor in flat:
        chain.append(factor)
        row = next((k for k, one in enumerate(chain) if one.rows == 1), None)
        if factor.cols == 1 and row is not None:
            scalars.append(make("chain", *chain[row:]))
            del chain[row:]
    if len(chain) > 1:
        return _scaled(coefficient, scalars, make("chain", *chain, shape=shape))
    return _scaled(coefficient, scalars, chain[0] if chain else identity(shape[0]))


def add(first: Expr, *rest: Expr) -> Expr:
    counts: dict[tuple[tuple[Expr, ...], Expr], Fraction] = {}
    for coefficient, scalars, core in (split(term) for term in (first, *rest) if term.op != "zeros"):
        counts[scalars, core] = counts.get((scalars, core), 0) + coefficient
    terms = [_scaled(count, *term) for term, count in counts.items() if count]
    if len(terms) > 1:
        return make("add", *terms, shape=first.shape)
    return terms[0] if terms else zeros(*first.shape)


def subtract(left: Expr, right: Expr) -> Expr:
    return add(left, product(number(-1), right))


def distributed(chain: Sequence[Expr], place: int) -> list[Expr]:
    """The terms of a chain, with the sum at this place multiplied out."""
    return [product(*chain[:place], term, *chain[place + 1 :]) for term in chain[place].args]


def diagonal(v: Expr) -> Expr:
    coefficient, scalars, core = split(v)
    if v.op == "zeros":
        return zeros(v.rows, v.rows)
    if core.op == "ones" or v.is_scalar:
        return _scaled(coefficient, scalars, identity(v.rows))
    return _scaled(coefficient, scalars, make("diagonal", core, shape=(v.rows, v.rows)))


def is_diagonal(x: Expr) -> bool:
    """Whether its form shows that it is. A scalar does not count."""
    if x.is_scalar or x.rows != x.cols:
        return False
    if x.op in ("add", "chain"):
        return all(map(is_diagonal, x.args))
    return is_diagonal(x.args[-1]) if x.op == "scale" else x.op in ("identity", "diagonal", "zeros")


def narrowest(chain: Sequence[Expr]) -> int:
    """The place of the cut with the least inner size, and among those the one nearest the middle."""
    return min(range(1, len(chain)), key=lambda k: (chain[k].rows, abs(2 * k - len(chain))))


def _is_light(x: Expr) -> bool:
    """Whether it is held in far fewer numbers than it has entries."""
    if x.op == "scale":
        return _is_light(x.args[-1])
    if x.op == "chain" and 2 * x.args[narrowest(x.args)].rows <= min(x.shape):
        return True
    if x.op in ("add", "chain"):
        return all(map(_is_light, x.args))
    return x.op in ("identity", "diagonal", "pick", "kron") or x.T.op == "pick"


def is_open_sum(x: Expr) -> bool:
    """Whether it is a sum, such as I - H, that is better taken term by term than formed."""
    is_large = min(x.shape) > FEW_ROWS or any(symbol.op == "index" for symbol in x.free)
    return x.op == "add" and min(x.shape) > 1 and is_large and _is_light(x)


def _opened(x: Expr) -> list[Expr] | None:
    if x.op == "add":
        return list(x.args)
    chain = factors(x)
    place = next((k for k, one in enumerate(chain) if is_open_sum(one) and not is_diagonal(one)), None)
    return None if place is None else distributed(chain, place)


def diagonal_of(x: Expr) -> Expr:
    if x.is_scalar:
        return x
    if x.op in ("zeros", "identity", "diagonal"):
        return product(x, ones(x.rows))
    if x.op == "scale":
        return product(number(x.value), *x.args[:-1], diagonal_of(x.args[-1]))
    if x.op == "chain" and is_diagonal(x.args[0]):
        return hadamard(diagonal_of(x.args[0]), diagonal_of(product(*x.args[1:])))
    if x.op == "chain" and is_diagonal(x.args[-1]):
        return diagonal_of(x.T)
    if terms := _opened(x):
        return add(*map(diagonal_of, terms))
    if x.op != "chain":
        return make("diagonal_of", x, shape=(x.rows, 1))
    cut = narrowest(x.args)
    left, right = product(*x.args[:cut]), product(*x.args[cut:])
    return product(hadamard(left, right.T), ones(left.cols))


def trace(x: Expr) -> Expr:
    if x.is_scalar:
        return x
    if x.op == "scale":
        return product(number(x.value), *x.args[:-1], trace(x.args[-1]))
    if x.op == "kron" and x.args[0].rows == x.args[0].cols:
        return product(*map(trace, x.args))
    if x.op == "chain" and x.args[cut := narrowest(x.args)].rows < x.rows:
        return trace(product(*x.args[cut:], *x.args[:cut]))
    if terms := _opened(x):
        return add(*map(trace, terms))
    return product(ones(x.rows).T, diagonal_of(x))


def squared_norm(x: Expr) -> Expr:
    return trace(product(x.T, x) if x.rows >= x.cols else product(x, x.T))


def outer_parts(x: Expr) -> tuple[Expr, Expr] | None:
    """A column and a row whose product it is, where its form shows them."""
    if 1 in x.shape:
        return (x, number(1)) if x.cols == 1 else (number(1), x)
    if x.op == "chain" and x.args[cut := narrowest(x.args)].rows == 1:
        return product(*x.args[:cut]), product(*x.args[cut:])
    return None


def hadamard(a: Expr, b: Expr) -> Expr:
    if a.is_scalar:
        return product(a, b)
    for one, other in ((a, b), (b, a)):
        if one.op == "zeros" or is_ones(other):
            return one
        if one.op == "scale":
            return product(number(one.value), *one.args[:-1], hadamard(one.args[-1], other))
        if is_diagonal(one):
            return diagonal(hadamard(diagonal_of(one), diagonal_of(other)))
        if 1 not in one.shape and (parts := outer_parts(one)):
            return product(diagonal(parts[0]), other, diagonal(parts[1].T))
    return make("hadamard", a, b, shape=a.shape)


def entrywise(op: str, *args: Expr) -> Expr:
    if op == "hadamard":
        return hadamard(*args)
    if op == "reciprocal" and args[0].op == "scale" and not args[0].args:
        return number(1 / args[0].value)
    return make(op, *args, shape=args[0].shape)


def kron(a: Expr, b: Expr) -> Expr:
    shape = a.rows * b.rows, a.cols * b.cols
    if a.is_scalar or b.is_scalar:
        return product(a, b)
    return zeros(*shape) if "zeros" in (a.op, b.op) else make("kron", a, b, shape=shape)


def vec(x: Expr) -> Expr:
    if 1 in x.shape:
        return x if x.cols == 1 else x.T
    return zeros(x.rows * x.cols, 1) if x.op == "zeros" else make("vec", x, shape=(x.rows * x.cols, 1))


def block(parts: Sequence[Expr], width: int) -> Expr:
    shape = sum(part.rows for part in parts[::width]), sum(part.cols for part in parts[:width])
    return make("block", *parts, value=width, shape=shape)


def injections(lengths: Sequence[int]) -> list[Expr]:
    """The block columns of the identity, for blocks of these lengths."""
    return [span(1 + sum(lengths[:k]), length, sum(lengths)) for k, length in enumerate(lengths)]


def block_diagonal(parts: Sequence[Expr]) -> Expr:
    """As a sum, so that its zeros need not be formed."""
    if all(part.is_scalar or is_diagonal(part) for part in parts):
        return diagonal(block([diagonal_of(part) for part in parts], 1))
    left, right = injections([part.rows for part in parts]), injections([part.cols for part in parts])
    return add(*(product(J, part, K.T) for J, part, K in zip(left, parts, right, strict=True)))


def _square_parts(x: Expr) -> bool:
    return x.op == "kron" and x.args[0].rows == x.args[0].cols


def inverse(x: Expr) -> Expr:
    if x.is_scalar:
        return entrywise("reciprocal", x)
    if x.op == "identity":
        return x
    if x.op == "scale":
        return product(number(1 / x.value), *map(inverse, x.args))
    if is_diagonal(x):
        return diagonal(entrywise("reciprocal", diagonal_of(x)))
    return kron(*map(inverse, x.args)) if _square_parts(x) else make("inverse", x, shape=x.shape)


def sqrt(x: Expr) -> Expr:
    if x.is_scalar or is_diagonal(x):
        return diagonal(entrywise("root", diagonal_of(x)))
    return make("sqrt", x, shape=x.shape)


def power(x: Expr, exponent: int) -> Expr:
    if exponent < 0:
        return power(inverse(x), -exponent)
    if exponent <= LONGEST_POWER:
        return product(identity(x.rows), *[x] * exponent)
    if is_diagonal(x):
        return product(power(x, exponent // 2), power(x, exponent - exponent // 2))
    return make("power", x, value=exponent, shape=x.shape)


def det(x: Expr) -> Expr:
    return x if x.is_scalar else make("det", x)


def _positive_log(x: Expr) -> Expr | None:
    """The logarithm of a scalar that is positive by its form, without forming a number that may underflow."""
    if x.op == "exp":
        return x.args[0]
    if x.op == "realpower":
        return product(x.args[0], log(x.args[1]))
    if x.op == "root":
        return product(number(Fraction(1, 2)), log(x.args[0]))
    if x.op in ("reciprocal", "power") and (inner := _positive_log(x.args[0])):
        return product(number(x.value or -1), inner)
    return None


def log(x: Expr) -> Expr:
    """Of a scalar. That of a determinant or a density stays finite where its argument would not."""
    if x.op == "det":
        return make("logdet", *x.args)
    if x.op == "reciprocal":
        return product(number(-1), log(x.args[0]))
    coefficient, scalars, _ = split(x)
    logs = [found for found in map(_positive_log, scalars) if found]
    if not logs:
        return entrywise("log", x)
    rest = product(number(coefficient), *(one for one in scalars if not _positive_log(one)))
    return add(*logs) if rest is number(1) else add(*logs, log(rest))
