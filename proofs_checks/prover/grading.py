"""The scalings and sign changes of letters that leave a problem as it is.

A sum of squares for a homogeneous goal may be taken homogeneous, and a sign symmetry splits it into blocks.
"""

from collections import Counter
from collections.abc import Iterable
from functools import cache, reduce
from operator import xor
from random import Random
from typing import NamedTuple

from flint import fmpz_mat

from proofs_checks.kernel.algebra import Algebra, Poly

Ratio = tuple[tuple[str, int], ...]  # of two monomials, as the power of each letter


class _Balance(NamedTuple):
    """The ratios between the terms of a polynomial, and the letters of odd power in each and in one term."""

    ratios: frozenset[Ratio]
    odd: frozenset[int]
    odd_in_term: int


class Gradings:
    """Finds the gradings of one proof's problems. Most of them recur, and so do their polynomials."""

    def __init__(self, algebra: Algebra) -> None:
        self.algebra = algebra
        self.root = cache(self._root)
        self._balances: dict[Poly, _Balance] = {}
        self._found: dict[tuple[frozenset[Ratio], frozenset[int]], Grading] = {}

    def _root(self, letter: str) -> str:
        """A trace is opened, a letter and its transpose are one, and an injection is nothing but a sign."""
        kind, args, _, _ = self.algebra.atoms[letter]
        return "".join(map(self.root, args[0])) if kind == "tr" else min(letter, self.algebra.mirror(letter))

    def scales(self, letter: str) -> bool:
        return self.algebra.atoms[letter].kind not in ("size", "injection")

    def odd(self, roots: str) -> int:
        """One bit for each letter that occurs an odd number of times, and whose sign could change."""
        atoms = self.algebra.atoms
        return reduce(xor, [1 << ord(x) for x in roots if atoms[x].kind != "size"], 0)

    def _balance(self, poly: Poly) -> _Balance:
        if poly not in self._balances:
            first, *others = sorted({"".join(sorted("".join(map(self.root, s + w)))) for s, w in poly.terms})
            ratios = set()
            for other in others:
                powers = Counter(other)
                powers.subtract(first)
                ratios.add(tuple(sorted((x, k) for x, k in powers.items() if k and self.scales(x))))
            odd = frozenset(self.odd(first + other) for other in others)
            self._balances[poly] = _Balance(frozenset(ratios), odd, self.odd(first))
        return self._balances[poly]

    def of(self, equations: Iterable[Poly], signed: Iterable[Poly]) -> "Grading":
        """A sign change may negate one of the `equations`, but none of the `signed` polynomials."""
        kept = list(map(self._balance, signed))
        balances = [*map(self._balance, equations), *kept]
        ratios = frozenset().union(*[balance.ratios for balance in balances])
        even = frozenset([each.odd_in_term for each in kept]).union(*[each.odd for each in balances])
        if (ratios, even) not in self._found:
            self._found[ratios, even] = Grading(self, ratios, even)
        return self._found[ratios, even]


class Grading:
    """`degree` folds every scaling that keeps the ratios into one integer, and `parity` every sign change."""

    def __init__(self, gradings: Gradings, ratios: frozenset[Ratio], even: frozenset[int]) -> None:
        self._gradings, self._root_degrees = gradings, _null_vector(ratios)
        self._even: list[int] = []
        for bits in sorted(even):
            if bits := self._reduced(bits):
                self._even.append(bits)
        self._degree, self._parity = cache(self._letter_degree), cache(self._letter_parity)

    def _reduced(self, bits: int) -> int:
        for row in self._even:
            if bits ^ row < bits:
                bits ^= row
        return bits

    def _letter_degree(self, letter: str) -> int:
        roots = filter(self._gradings.scales, self._gradings.root(letter))
        return sum(self._root_degrees.get(x, _generic(-ord(x))) for x in roots)

    def _letter_parity(self, letter: str) -> int:
        return self._reduced(self._gradings.odd(self._gradings.root(letter)))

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
