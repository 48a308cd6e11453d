"""Sizes: polynomials with integer coefficients in the size names, kept in normal form."""

from collections.abc import Iterable, Mapping
from enum import Enum
from functools import lru_cache, total_ordering
from math import prod
from typing import Any, NamedTuple

from theory.language import limits
from theory.language.source import Problem, Span

Monomial = tuple[str, ...]
Terms = tuple[tuple[Monomial, int], ...]
_REMEMBERED = 4096  # results of arithmetic on sizes
_INTERNED: dict[Terms, "Size"] = {}


@total_ordering
class Size:
    """There is one object for each size, so comparing and hashing sizes and shapes costs nothing."""

    __slots__ = ("constant", "names", "surely_positive", "terms")
    terms: Terms  # each product of names (sorted, with repeats), with its nonzero coefficient
    names: frozenset[str]
    constant: int | None  # the number that it is, if it holds no name
    surely_positive: bool  # it is at least 1 as soon as each name is

    def __new__(cls, terms: Terms) -> "Size":
        if known := _INTERNED.get(terms):
            return known
        size, at_ones = super().__new__(cls), sum(c for _, c in terms)
        size.terms = terms
        size.names = frozenset(name for names, _ in terms for name in names)
        size.constant = None if size.names else at_ones
        size.surely_positive = at_ones > 0 and all(c > 0 for names, c in terms if names)
        return _INTERNED.setdefault(terms, size)

    def __reduce__(self) -> tuple[Any, ...]:
        return Size, (self.terms,)

    def __lt__(self, other: "Size") -> bool:
        return self.terms < other.terms

    def __repr__(self) -> str:
        return f"Size({self})"

    @staticmethod
    def of(value: "Size | int | str") -> "Size":
        if isinstance(value, Size):
            return value
        if isinstance(value, str):
            return Size((((value,), 1),))
        return Size((((), value),) if value else ())

    @staticmethod
    def sum(terms: Iterable[tuple[Monomial, int]]) -> "Size":
        total: dict[Monomial, int] = {}
        for names, coefficient in terms:
            total[names] = total.get(names, 0) + coefficient
        return Size(tuple(sorted(term for term in total.items() if term[1])))

    def __add__(self, other: "Size") -> "Size":
        return _combined(self, other, 1)

    def __sub__(self, other: "Size") -> "Size":
        return _combined(self, other, -1)

    def __neg__(self) -> "Size":
        return _combined(Size(()), self, -1)

    def __mul__(self, other: "Size") -> "Size":
        return _product(self, other)

    def at(self, sizes: Mapping[str, int]) -> int:
        total = 0
        for names, value in self.terms:
            for name in names:
                value *= sizes[name]
            total += value
        return total

    def substitute(self, sizes: Mapping[str, "Size"]) -> "Size":
        match self.terms:
            case [((name,), 1)]:
                return sizes.get(name, self)
        total = Size(())
        for names, c in self.terms:
            total += prod((sizes.get(name) or Size.of(name) for name in names), start=Size.of(c))
        return total

    def __str__(self) -> str:
        text = ""
        for names, c in sorted(self.terms, key=lambda term: (term[1] < 0, not term[0])):
            factors = " ".join(names if names and abs(c) == 1 else (str(abs(c)), *names))
            if text:
                text += f" - {factors}" if c < 0 else f" + {factors}"
            else:
                text = f"-{factors}" if c < 0 else factors
        return text or "0"

    @property
    def bracketed(self) -> str:
        """As it is written in a shape or an exponent."""
        text = str(self)
        return f"({text})" if " " in text or "-" in text else text


@lru_cache(maxsize=_REMEMBERED)
def _combined(left: Size, right: Size, sign: int) -> Size:
    return Size.sum([*left.terms, *((names, sign * c) for names, c in right.terms)])


@lru_cache(maxsize=_REMEMBERED)
def _product(left: Size, right: Size) -> Size:
    return Size.sum((tuple(sorted(a + b)), c * d) for a, c in left.terms for b, d in right.terms)


ONE = Size.of(1)


class Shape(NamedTuple):
    rows: Size
    cols: Size

    @staticmethod
    def of(rows: Size | int | str, cols: Size | int | str) -> "Shape":
        return Shape(Size.of(rows), Size.of(cols))

    @property
    def is_scalar(self) -> bool:
        return self.rows is ONE and self.cols is ONE

    @property
    def is_square(self) -> bool:
        return self.rows is self.cols

    def __str__(self) -> str:
        return f"{self.rows.bracketed} x {self.cols.bracketed}"


SCALAR = Shape(ONE, ONE)


class ShapePattern(Enum):
    """The shapes that an operator takes, or that a property may be said of."""

    ANY = "any matrix"
    SQUARE = "a square matrix"
    COLUMN = "a column vector"
    SCALAR = "a scalar"

    def equations(self, shape: Shape) -> list[tuple[Size, Size]]:
        """The pairs of sizes that are equal where the shape has this form."""
        if self is ShapePattern.ANY:
            return []
        if self is ShapePattern.SQUARE:
            return [(shape.rows, shape.cols)]
        if self is ShapePattern.COLUMN:
            return [(shape.cols, ONE)]
        return [(shape.rows, ONE), (shape.cols, ONE)]

    def fits(self, shape: Shape) -> bool:
        return all(left is right for left, right in self.equations(shape))


def check_size(size: Size, span: Span | None) -> None:
    """Refuses a size past the stated limits."""
    if len(size.terms) > limits.SIZE_TERMS or any(len(names) > limits.SIZE_DEGREE for names, _ in size.terms):
        message = f"a size may have {limits.SIZE_TERMS} terms, each a product of {limits.SIZE_DEGREE} names"
        raise Problem("limit", message, span)
    if sum(abs(coefficient) for _, coefficient in size.terms) > limits.FIXED_SIZE:
        message = f"the size {size} is past the limit of {limits.FIXED_SIZE}"
        raise Problem("limit", message, span, "write a name: the result is then checked for every size")


def check_shape(shape: Shape, span: Span | None) -> Shape:
    for size in shape:
        check_size(size, span)
        if all(coefficient < 0 for names, coefficient in size.terms if names) and (
            sum(coefficient for _, coefficient in size.terms) < 1
        ):
            raise Problem("shape", f"every size is at least 1, and {size} is not", span)
    return shape
