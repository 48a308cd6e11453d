"""The scalings and sign changes of letters that leave a problem as it is.

A sum of squares for a homogeneous goal may be taken homogeneous, and a sign symmetry splits it into blocks.
"""

from collections import Counter
from collections.abc import Iterable
from random import Random

from flint import fmpz_mat

from proofs_checks.kernel.algebra import Algebra, Poly


class Grading:
    """`degree` folds every scaling that keeps the polynomials homogeneous into one integer."""

    def __init__(self, algebra: Algebra, equations: Iterable[Poly], signed: Iterable[Poly]) -> None:
        """A sign change may negate one of the `equations`, but none of the `signed` polynomials."""
        self.algebra = algebra
        self._roots: dict[str, str] = {}
        rows: set[tuple[tuple[str, int], ...]] = set()
        even: set[int] = set()
        for must_be_even, polys in ((False, equations), (True, signed)):
            for poly in polys:
                monomials = sorted({"".join(sorted(self._flat(s + w))) for s, w in poly.terms})
                for other in monomials[1:]:
                    row = Counter(other)
                    row.subtract(monomials[0])
                    rows.add(tuple((x, k) for x, k in row.items() if k))
                    even.add(_bits(other) ^ _bits(monomials[0]))
                even.update(map(_bits, monomials[: int(must_be_even)]))
        self._degrees = _null_vector(sorted(rows), {x for x in self._roots.values() if self._fixed(x)})
        self._even: list[int] = []
        for bits in sorted(
            even | {_bits(x) for x in self._roots.values() if len(x) == 1 and algebra.atoms[x].kind == "size"}
        ):
            if bits := self._reduced(bits):
                self._even.append(bits)

    def _fixed(self, letter: str) -> bool:
        return len(letter) == 1 and self.algebra.atoms[letter].kind in ("size", "injection")

    def _flat(self, letters: str) -> str:
        """The letters with traces opened, and each letter and its transpose made one."""
        for letter in letters:
            if letter not in self._roots:
                kind, args, _, _ = self.algebra.atoms[letter]
                self._roots[letter] = (
                    self._flat(args[0]) if kind == "tr" else min(letter, self.algebra.mirror(letter))
                )
        return "".join([self._roots[letter] for letter in letters])

    def _reduced(self, bits: int) -> int:
        for row in self._even:
            bits = min(bits, bits ^ row)
        return bits

    def degree(self, letters: str) -> int:
        flat = self._flat(letters)
        for letter in flat:
            if letter not in self._degrees:
                self._degrees[letter] = 0 if self._fixed(letter) else Random(ord(letter)).getrandbits(40)
        return sum(map(self._degrees.__getitem__, flat))

    def parity(self, letters: str) -> int:
        return self._reduced(_bits(self._flat(letters)))


def _bits(letters: str) -> int:
    bits = 0
    for letter in letters:
        bits ^= 1 << ord(letter)
    return bits


def _null_vector(rows: list[tuple[tuple[str, int], ...]], fixed: set[str]) -> dict[str, int]:
    """A generic integer solution of the rows that is zero on the fixed letters."""
    letters = sorted({x for row in rows for x, _ in row} - fixed)
    if not letters:
        return {}
    basis, nullity = fmpz_mat(
        [[entries.get(x, 0) for x in letters] for entries in map(dict, rows)]
    ).nullspace()
    random = Random(0)
    weights = [[random.getrandbits(40) * (k < nullity)] for k in range(len(letters))]
    return dict(zip(letters, map(int, (basis * fmpz_mat(weights)).entries()), strict=True))
