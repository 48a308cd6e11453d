"""Building typed terms, and taking a product apart into its number, its scalars and its matrices."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from typing import NamedTuple

from theory.language import ONE, SCALAR, Relation, Scope, Shape, Size, Term, subterms
from theory.language.builders import is_zero, negated, number, rebuilt, summands
from theory.language.operators import DERIVATIVES, MOMENTS, SELECTORS
from theory.language.terms import Use

UNIT = number(1)
OPEN = MOMENTS | DERIVATIVES | {"given"}
HIGHEST_UNROLLED = 4  # a power of a matrix that is treated as a product


def eye(size: Size) -> Term:
    return UNIT if size is ONE else Term("identity", (), (size,), Shape(size, size))


def ones(size: Size) -> Term:
    return Term("ones", (), (size,), Shape(size, ONE))


def zero(shape: Shape) -> Term:
    return number(0) if shape.is_scalar else Term("zeros", (), tuple(shape), shape)


def count(size: Size) -> Term:
    """A size as a number."""
    parts = []
    for names, c in sorted(size.terms, key=lambda term: (term[1] < 0, not term[0])):
        parts.append(Monomial(Fraction(c), tuple(Term("size", value=name) for name in names)).term)
    return plus(*parts)


@lru_cache(maxsize=1 << 14)
def _pair(left: Term, right: Term) -> Term:
    """Remembered, so that equal products are one object, and are compared at a glance."""
    if left.shape.is_scalar or right.shape.is_scalar:
        return Term("scale", (left, right), None, right.shape if left.shape.is_scalar else left.shape)
    return Term("mul", (left, right), None, Shape(left.shape.rows, right.shape.cols))


def times(*parts: Term) -> Term:
    return reduce(_pair, parts) if parts else UNIT


def plus(*parts: Term) -> Term:
    flat = [summand for part in parts for summand in summands(part) if not is_zero(summand)]
    if len(flat) < 2:
        return flat[0] if flat else parts[0]
    return Term("add", tuple(flat), None, flat[0].shape)


def negative(term: Term) -> Term:
    return term if is_zero(term) else term.args[0] if term.op == "neg" else negated(term)


def minus(left: Term, right: Term) -> Term:
    return plus(left, negative(right))


@lru_cache(maxsize=1 << 14)
def over(top: Term, bottom: Term) -> Term:
    return Term("div", (top, bottom), None, top.shape)


def call(op: str, term: Term) -> Term:
    """A function of one argument, whose value is a scalar or has the argument's shape."""
    is_scalar = op in ("tr", "det", "rank", "norm", "lmax", "lmin")
    return Term(op, (term,), None, SCALAR if is_scalar else term.shape)


def inverse(term: Term) -> Term:
    return over(UNIT, term) if term.shape.is_scalar else call("inverse", term)


def power(term: Term, exponent: int) -> Term:
    return term if exponent == 1 else Term("power", (term,), exponent, term.shape)


@lru_cache(maxsize=1 << 14)
def flip(term: Term) -> Term:
    """The transpose."""
    if term.shape.is_scalar or term.op == "identity":
        return term
    shape = Shape(term.shape.cols, term.shape.rows)
    if term.op == "zeros":
        return zero(shape)
    return term.args[0] if term.op == "transpose" else Term("transpose", (term,), None, shape)


def mean(term: Term) -> Term:
    return call("E", term)


def covariance(u: Term, v: Term | None = None) -> Term:
    if v is None or v == u:
        return Term("Var" if u.shape.is_scalar else "Cov", (u,), None, Shape(u.shape.rows, u.shape.rows))
    return Term("Cov", (u, v), None, Shape(u.shape.rows, v.shape.rows))


def block(rows: Sequence[Sequence[Term]]) -> Term:
    if len(rows) == len(rows[0]) == 1:
        return rows[0][0]
    height = reduce(Size.__add__, (row[0].shape.rows for row in rows))
    width = reduce(Size.__add__, (cell.shape.cols for cell in rows[0]))
    cells = tuple(cell for row in rows for cell in row)
    return Term("block", cells, (len(rows), len(rows[0])), Shape(height, width))


def as_block(term: Term) -> Term:
    """A block diagonal, with its zeros written. Any other term is left as it is."""
    if term.op != "diag":
        return term
    parts = list(enumerate(term.args))
    return block(
        [[x if i == j else zero(Shape(x.shape.rows, y.shape.cols)) for j, y in parts] for i, x in parts]
    )


def cells_of(term: Term) -> list[list[Term]]:
    """The rows of a block matrix. Any other matrix is one block."""
    if term.op != "block":
        return [[term]]
    width = term.value[1]
    return [list(term.args[start : start + width]) for start in range(0, len(term.args), width)]


def everything(size: Size) -> Term:
    """The selector `:`."""
    return Term("all", shape=Shape(size, size))


def selected(term: Term, rows: Term | None, cols: Term | None = None) -> Term:
    """Some rows and columns, each given by a selector, or by None for all."""
    rows, cols = rows or everything(term.shape.rows), cols or everything(term.shape.cols)
    if rows.op == cols.op == "all":
        return term
    side = "rows" if term.shape.cols is ONE else "cols" if term.shape.rows is ONE else None
    return Term("select", (term, rows, cols), side, Shape(rows.shape.cols, cols.shape.cols))


def equal(left: Term, right: Term) -> Relation:
    return Relation("=", left, right)


def with_args(term: Term, args: Iterable[Term]) -> Term:
    new = tuple(args)
    return term if new == term.args else Term(term.op, new, term.value, term.shape)


def is_leaf(term: Term) -> bool:
    """Whether a calculation leaves its inside alone."""
    return not term.args or term.op in ("ref", "ginv", "given") or term.op in _WHOLE


_WHOLE = MOMENTS | DERIVATIVES | SELECTORS


def replaced(term: Term, change: Callable[[Term], Term | None]) -> Term:
    """With each outermost part replaced that `change` answers for."""
    if (new := change(term)) is not None:
        return new
    return term if is_leaf(term) else with_args(term, (replaced(arg, change) for arg in term.args))


@lru_cache(maxsize=1 << 14)
def visible(term: Term) -> tuple[Term, ...]:
    """The parts that a reader sees, the whole first. Those inside a name are not among them."""
    inner = [] if is_leaf(term) else [part for arg in term.args for part in visible(arg)]
    return tuple(dict.fromkeys([term, *inner]))


def meaning(term: Term) -> Term:
    """What a name stands for."""
    while term.op == "ref":
        term = term.args[0]
    return term


def truly_named(term: Term, scope: Scope, arguments: Mapping[str, Term] | None = None) -> Term:
    """In a define with parameters, the use of another is named by them. This puts in their values."""
    if term.op == "ref" and isinstance(term.value, Use):
        given = arguments or {}
        raw = tuple(
            rebuilt(x, lambda y: given.get(y.value) if y.op == "name" else None) for x in term.value.arguments
        )
        inner = dict(zip(getattr(scope.names[term.value.name], "parameters", ()), raw, strict=True))
        return Term("ref", (truly_named(term.args[0], scope, inner),), Use(term.value.name, raw), term.shape)
    return with_args(
        term, (truly_named(x, scope, None if term.op == "ref" else arguments) for x in term.args)
    )


def holds_any(term: Term, ops: Iterable[str]) -> bool:
    wanted = set(ops)
    return any(part.op in wanted for part in subterms([term]))


def is_open(*terms: Term) -> bool:
    """Whether they hold a moment or a derivative."""
    return any(holds_any(term, OPEN) for term in terms)


@lru_cache(maxsize=1 << 14)
def length(term: Term) -> int:
    """About the number of symbols that are written."""
    if term.op in SELECTORS:
        return 0
    if term.op in ("ref", "ginv") or not term.args:
        return 1
    return sum(map(length, term.args)) + (0 if term.op in ("mul", "scale", "transpose", "neg") else 1)


class Monomial(NamedTuple):
    """`weight` times the scalars `above` and the matrices of `word`, over the scalars `below`.

    An inner product, such as x' A y, is one scalar. An empty word is the identity.
    """

    weight: Fraction
    above: tuple[Term, ...] = ()
    below: tuple[Term, ...] = ()
    word: tuple[Term, ...] = ()
    shape: Shape = SCALAR

    @property
    def matrix(self) -> Term:
        return times(*self.word) if self.word else eye(self.shape.rows)

    @property
    def scalar(self) -> Term:
        if self.weight == 1 and not (self.above or self.below):
            return UNIT
        return Monomial(self.weight, self.above, self.below).term

    @property
    def term(self) -> Term:
        if not self.weight:
            return zero(self.shape)
        top, bottom = ([number(abs(n))] if abs(n) > 1 else [] for n in self.weight.as_integer_ratio())
        scalars, word = _powers(self.above), list(self.word)
        inner = [x for x in scalars if x.op == "mul"]
        top += [x for x in scalars if x.op != "mul"]
        if not word and not self.shape.is_scalar:
            word = [eye(self.shape.rows)]
        if len(inner) == 1 and not word:
            whole = times(*top, *letters(inner[0]))
        else:
            whole = times(*top, *inner, *word) if top else times(*word, *inner)
        if bottom := bottom + _powers(self.below):
            whole = over(whole, times(*bottom))
        return whole if self.weight > 0 else negated(whole)

    def around(self, matrix: Term) -> Term:
        """With another matrix in the place of its word."""
        return monomial(times(self.scalar, matrix)).term


def _powers(scalars: Sequence[Term]) -> list[Term]:
    return [power(x, scalars.count(x)) for x in dict.fromkeys(scalars)]


def letters(term: Term) -> list[Term]:
    """The factors of a product of matrices alone."""
    return [x for arg in term.args for x in letters(arg)] if term.op == "mul" else [term]


def is_squared_norm(term: Term) -> bool:
    return term.op == "power" and term.value == 2 and term.args[0].op == "norm"


@lru_cache(maxsize=1 << 14)
def monomial(term: Term) -> Monomial:
    """A term as one product. Brackets around sums are kept."""
    args = term.args
    match term.op:
        case "number":
            return Monomial(term.value)
        case "zeros" | "identity":
            return Monomial(Fraction(term.op == "identity"), shape=term.shape)
        case "neg":
            inner = monomial(args[0])
            return inner._replace(weight=-inner.weight)
        case "mul" | "scale":
            return _product(monomial(args[0]), monomial(args[1]), term.shape)
        case "div":
            return _product(monomial(args[0]), _reciprocal(monomial(args[1])), term.shape)
        case "inverse" if term.shape.is_scalar:
            return _reciprocal(monomial(args[0]))
        case "transpose":
            inner = monomial(args[0])
            return inner._replace(word=tuple(map(flip, reversed(inner.word))), shape=term.shape)
        case "power" if 0 < term.value <= HIGHEST_UNROLLED and not is_squared_norm(term):
            return monomial(times(*[args[0]] * term.value))
    if term.shape.is_scalar:
        return Monomial(Fraction(1), (term,))
    return Monomial(Fraction(1), word=(term,), shape=term.shape)


def _reciprocal(scalar: Monomial) -> Monomial:
    return Monomial(1 / scalar.weight if scalar.weight else scalar.weight, scalar.below, scalar.above)


def _product(left: Monomial, right: Monomial, shape: Shape) -> Monomial:
    if not left.weight or not right.weight:
        return Monomial(Fraction(0), shape=shape)
    word, above = [*left.word, *right.word], left.above + right.above
    starts = [place for place, x in enumerate(left.word) if x.shape.rows is ONE]
    ends = [place for place, x in enumerate(word) if x.shape.cols is ONE and starts and place > starts[-1]]
    if ends:
        above += (times(*word[starts[-1] : ends[0] + 1]),)
        del word[starts[-1] : ends[0] + 1]
    return Monomial(left.weight * right.weight, above, left.below + right.below, tuple(word), shape)


def factors_of(term: Term) -> tuple[Term, list[Term]]:
    """A product as a scalar and matrices. Those of a scalar are the ones of its last inner product."""
    one = monomial(term)
    inner = [x for x in one.above if x.op == "mul"]
    if one.word or not inner or not term.shape.is_scalar:
        return one.scalar, list(one.word)
    rest = list(one.above)
    rest.remove(inner[-1])
    return one._replace(above=tuple(rest)).scalar, letters(inner[-1])
