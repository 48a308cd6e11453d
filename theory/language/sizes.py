"""Sizes: polynomials with integer coefficients in the size names, kept in normal form."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import prod
from typing import NamedTuple

Monomial = tuple[str, ...]


@dataclass(frozen=True, slots=True, order=True)
class Size:
    """`terms` pairs each product of names (sorted, with repeats) with its nonzero coefficient."""

    terms: tuple[tuple[Monomial, int], ...]

    @staticmethod
    def of(value: "Size | int | str") -> "Size":
        if isinstance(value, Size):
            return value
        return Size.sum([((value,), 1) if isinstance(value, str) else ((), value)])

    @staticmethod
    def sum(terms: Iterable[tuple[Monomial, int]]) -> "Size":
        total: dict[Monomial, int] = {}
        for names, coefficient in terms:
            total[names] = total.get(names, 0) + coefficient
        return Size(tuple(sorted(term for term in total.items() if term[1])))

    def __add__(self, other: "Size") -> "Size":
        return Size.sum(self.terms + other.terms)

    def __neg__(self) -> "Size":
        return Size(tuple((names, -c) for names, c in self.terms))

    def __sub__(self, other: "Size") -> "Size":
        return self + -other

    def __mul__(self, other: "Size") -> "Size":
        return Size.sum((tuple(sorted(a + b)), c * d) for a, c in self.terms for b, d in other.terms)

    @property
    def names(self) -> frozenset[str]:
        return frozenset(name for names, _ in self.terms for name in names)

    @property
    def constant(self) -> int | None:
        """The number that this size is, if it holds no name."""
        return None if any(names for names, _ in self.terms) else sum(c for _, c in self.terms)

    @property
    def surely_positive(self) -> bool:
        """Whether it is at least 1 as soon as each name is."""
        return all(c > 0 for names, c in self.terms if names) and sum(c for _, c in self.terms) > 0

    def at(self, sizes: Mapping[str, int]) -> int:
        return sum(c * prod(sizes[name] for name in names) for names, c in self.terms)

    def substitute(self, sizes: Mapping[str, "Size"]) -> "Size":
        total = Size(())
        for names, c in self.terms:
            total += prod((sizes.get(name) or Size.of(name) for name in names), start=Size.of(c))
        return total

    def __str__(self) -> str:
        text = ""
        for names, c in sorted(self.terms, key=lambda term: (term[1] < 0, not term[0])):
            factors = " ".join(names if names and abs(c) == 1 else (str(abs(c)), *names))
            text += (" - " if c < 0 else " + ") + factors if text else "-" * (c < 0) + factors
        return text or "0"

    @property
    def bracketed(self) -> str:
        """As it is written in a shape or an exponent."""
        text = str(self)
        return f"({text})" if " " in text or "-" in text else text


ONE = Size.of(1)


class Shape(NamedTuple):
    rows: Size
    cols: Size

    @staticmethod
    def of(rows: Size | int | str, cols: Size | int | str) -> "Shape":
        return Shape(Size.of(rows), Size.of(cols))

    @property
    def is_scalar(self) -> bool:
        return self == SCALAR

    @property
    def is_square(self) -> bool:
        return self.rows == self.cols

    def __str__(self) -> str:
        return f"{self.rows.bracketed} x {self.cols.bracketed}"


SCALAR = Shape(ONE, ONE)
