"""The scalings and sign changes of letters that leave a problem as it is.

A sum of squares for a homogeneous goal may be taken homogeneous, and a sign symmetry splits it into blocks.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache, partial, reduce
from operator import xor
from random import Random
from typing import NamedTuple, TypeVar

from flint import fmpz_mat

from proofs_checks.kernel.algebra import Algebra, Poly

Value = TypeVar("Value")
Ratio = tuple[tuple[str, int], ...]  # of two monomials, as the power of each letter


class _Balance(NamedTuple):
    """The ratios between the terms of a polynomial, and the letters of odd power in each and in one term."""

    ratios: frozenset[Ratio]
    odd: frozenset[int]
    odd_in_term: int


class _ByLetter(dict[str, Value]):
    """Works out the entry of a letter when it is first asked for."""

    def __init__(self, compute: Callable[[str], Value]) -> None:
        self.compute = compute

    def __missing__(self, letter: str) -> Value:
        return self.setdefault(letter, self.compute(letter))


def _roots(algebra: Algebra, letters: str) -> str:
    """The letters with traces opened, and each letter and its transpose made one."""
    atoms = algebra.atoms
    return "".join(
        [
            _roots(algebra, atoms[x].args[0]) if atoms[x].kind == "tr" else min(x, algebra.mirror(x))
            for x in letters
        ]
    )


def _scales(algebra: Algebra, letter: str) -> bool:
    return algebra.atoms[letter].kind not in ("size", "injection")


def _odd(algebra: Algebra, roots: str) -> int:
    """One bit for each letter that occurs an odd number of times, and whose sign could change."""
    return reduce(xor, [1 << ord(x) for x in roots if algebra.atoms[x].kind != "size"], 0)


def _reduced(rows: list[int], bits: int) -> int:
    for row in rows:
        if bits ^ row < bits:
            bits ^= row
    return bits


class Gradings:
    """Finds the gradings of one proof's problems. Most of them recur, and so do their polynomials."""

    def __init__(self, algebra: Algebra) -> None:
        self.algebra, self._roots = algebra, _ByLetter(partial(_roots, algebra))
        self._balances: dict[Poly, _Balance] = {}
        self._found: dict[tuple[frozenset[Ratio], frozenset[int]], Grading] = {}

    def _balance(self, poly: Poly) -> _Balance:
        if poly not in self._balances:
            first, *others = sorted(
                {"".join(sorted("".join(map(self._roots.__getitem__, s + w)))) for s, w in poly.terms}
            )
            ratios = set()
            for other in others:
                powers = Counter(other)
                powers.subtract(first)
                ratios.add(tuple(sorted((x, k) for x, k in powers.items() if k and _scales(self.algebra, x))))
            odd = frozenset(_odd(self.algebra, first + other) for other in others)
            self._balances[poly] = _Balance(frozenset(ratios), odd, _odd(self.algebra, first))
        return self._balances[poly]

    def of(self, equations: Iterable[Poly], signed: Iterable[Poly]) -> "Grading":
        """A sign change may negate one of the `equations`, but none of the `signed` polynomials."""
        kept = list(map(self._balance, signed))
        balances = [*map(self._balance, equations), *kept]
        ratios = frozenset().union(*[balance.ratios for balance in balances])
        even = frozenset([each.odd_in_term for each in kept]).union(*[each.odd for each in balances])
        if (ratios, even) not in self._found:
            self._found[ratios, even] = Grading(self.algebra, self._roots, ratios, even)
        return self._found[ratios, even]


class Grading:
    """`degree` folds every scaling that keeps the ratios into one integer, and `parity` every sign change."""

    def __init__(
        self, algebra: Algebra, roots: dict[str, str], ratios: frozenset[Ratio], even: frozenset[int]
    ) -> None:
        degrees, rows = _null_vector(ratios), list[int]()
        for bits in sorted(even):
            if bits := _reduced(rows, bits):
                rows.append(bits)

        def degree(letter: str) -> int:
            return sum(degrees.get(x, _generic(-ord(x))) for x in roots[letter] if _scales(algebra, x))

        self._degree = _ByLetter(degree).__getitem__
        self._parity = _ByLetter(lambda letter: _reduced(rows, _odd(algebra, roots[letter]))).__getitem__

    def degree(self, letters: str) -> int:
        return sum(map(self._degree, letters))

    def parity(self, letters: str) -> int:
        return reduce(xor, map(self._parity, letters), 0)


@cache
def _generic(seed: int) -> int:
    return Random(str(seed)).getrandbits(40)


def _null_vector(ratios: frozenset[Ratio]) -> dict[str, int]:
    """Generic whole degrees of letters that give each ratio the degree 0."""
    zero = {ratio[0][0] for ratio in ratios if len(ratio) == 1}
    rows = {tuple([power for power in ratio if power[0] not in zero]) for ratio in ratios} - {()}
    places = {x: place for place, x in enumerate(sorted({x for row in rows for x, _ in row}))}
    matrix = fmpz_mat(len(rows), len(places))
    for i, row in enumerate(sorted(rows)):
        for x, k in row:
            matrix[i, places[x]] = k
    basis, nullity = (matrix.transpose() * matrix).nullspace()
    weights = fmpz_mat(len(places), 1, [_generic(k) if k < nullity else 0 for k in range(len(places))])
    return dict.fromkeys(zero, 0) | dict(zip(places, map(int, (basis * weights).entries()), strict=True))
