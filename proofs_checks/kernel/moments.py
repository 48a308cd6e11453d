"""Expectations of polynomials in independent noise vectors of mean zero, by Isserlis' theorem.

Second moments need only the covariances. Any higher one is refused unless every vector in it is normal.
"""

from collections import Counter
from collections.abc import Iterator
from math import prod
from typing import NamedTuple

from proofs_checks.kernel.algebra import UNIT, Algebra, Poly, Rejected, require
from proofs_checks.kernel.functions import FUNCTIONS, hadamard, ones
from theory.language import ONE

_LINEAR = {"tr", "transpose", "kron", "hadamard", "diagvec", "vec"}
_ROWS, _COLS = "rows", "cols"


class Strand(NamedTuple):
    """A matrix with what stands at each end: a noise letter, the result's rows or columns, or nothing."""

    left: str
    body: Poly
    right: str

    def turned(self) -> "Strand":
        return Strand(self.right, self.body.T, self.left)


class NoiseLetters:
    """The noise letters of one translation. They never leave an expectation."""

    def __init__(self, algebra: Algebra) -> None:
        self.algebra = algebra
        self.covariances: dict[str, Poly] = {}
        self.normal: set[str] = set()
        self._held: dict[str, list[str]] = {}

    def declare(self, name: str, covariance: Poly, normal: bool) -> Poly:
        noise = self.algebra.atom("noise", (name, covariance.rows), covariance.rows, ONE)
        letter = "".join(*noise.terms)
        self.covariances[letter] = covariance
        if normal:
            self.normal.add(letter)
        return noise

    def held(self, letters: str) -> list[str]:
        """The noise letters in these letters, with repeats."""
        return [noise for letter in letters for noise in self._held_by(letter)]

    def _held_by(self, letter: str) -> list[str]:
        if letter not in self._held:
            kind, args, _, _ = self.algebra.atoms[letter]
            found = [letter] if kind == "noise" else []
            for arg in args:
                if isinstance(arg, Poly):
                    found += [noise for scalars, word in arg.terms for noise in self.held(scalars + word)]
                elif kind in ("tr", "transpose"):
                    found += self.held(arg)
            require(not found or kind == "noise" or kind in _LINEAR, "this is no polynomial in the noise")
            self._held[letter] = found
        return self._held[letter]

    def expectation(self, poly: Poly) -> Poly:
        parts = (
            self._of_monomial(poly.like({monomial: UNIT})).scaled(c) for monomial, c in poly.terms.items()
        )
        return self.algebra.sum(poly.rows, poly.cols, parts)

    def _of_monomial(self, monomial: Poly) -> Poly:
        algebra = self.algebra
        algebra.spend(10 * monomial.weight)
        [(scalars, word)] = monomial.terms
        counts = Counter(self.held(scalars + word))
        require(counts.total() <= 2 or self.normal.issuperset(counts), "this moment needs normal vectors")
        if not counts or any(count % 2 for count in counts.values()):
            return monomial.scaled(0 if counts else 1)
        fixed = prod((algebra.word(s) for s in scalars if not self.held(s)), start=algebra.number(1))
        noisy = [
            algebra.atoms[s].args[0] if algebra.atoms[s].kind == "tr" else s for s in scalars if self.held(s)
        ]
        bare = "".join(letter for letter in "".join([*noisy, word]) if self._end(letter))
        if len(bare) == counts.total():
            strands = [self._strand(piece) for piece in [*noisy, *algebra.pieces(word)]]
            result = algebra.sum(monomial.rows, monomial.cols, self._pairings(strands, monomial, word))
            return fixed * result
        require(
            len(noisy) == (0 if self.held(word) else 1), "this moment of entrywise products is not supported"
        )
        if noisy:
            inner = algebra.trace(self._inside_atoms(noisy[0]))
            return fixed * inner * monomial.like({("", word): UNIT})
        return fixed * self._inside_atoms(word)

    def _end(self, letter: str) -> str:
        """The noise letter that this letter is, or is the transpose of."""
        return next((x for x in (letter, self.algebra.mirror(letter)) if x in self.covariances), "")

    def _strand(self, piece: str) -> Strand:
        rows, cols = self.algebra.atoms[piece[0]].rows, self.algebra.atoms[piece[-1]].cols
        right = self._end(piece[-1]) if cols is ONE else ""
        if right:
            piece = piece[:-1]
        left = self._end(piece[0]) if piece and rows is ONE else ""
        if left:
            piece = piece[1:]
        body = self.algebra.word(piece, self.covariances[left or right].rows if left or right else ONE)
        return Strand(left or ("" if rows is ONE else _ROWS), body, right or ("" if cols is ONE else _COLS))

    def _pairings(self, strands: list[Strand], shape: Poly, word: str) -> Iterator[Poly]:
        """The product of the strands, for each way of joining their noise ends in pairs."""
        for i, strand in enumerate(strands):
            for first in (strand, strand.turned()):
                if first.right in self.covariances:
                    others, joined = (
                        strands[:i] + strands[i + 1 :],
                        first.body * self.covariances[first.right],
                    )
                    if first.left == first.right:
                        yield from self._pairings(
                            [*others, Strand("", self.algebra.trace(joined), "")], shape, word
                        )
                    for j, other in enumerate(others):
                        for second in (other, other.turned()):
                            if second.left == first.right:
                                both = Strand(first.left, joined * second.body, second.right)
                                yield from self._pairings([*others[:j], *others[j + 1 :], both], shape, word)
                    return
        turned = [s.turned() if s.left == _COLS or s.right == _ROWS else s for s in strands]
        bodies = (strand.body for strand in sorted(turned, key=lambda strand: strand.right == _COLS))
        yield prod(bodies, start=self.algebra.identity(ONE if word else shape.rows))

    def _inside_atoms(self, word: str) -> Poly:
        """The expectation of a word whose noise is inside one linear atom, or can be moved into one."""
        algebra = self.algebra
        places = [i for i, letter in enumerate(word) if self.held(letter)]
        i, j = places[0], places[-1]
        first, last = algebra.atoms[word[i]], algebra.atoms[word[j]]
        before, after = algebra.word(word[:i], first.rows), algebra.word(word[j + 1 :], last.cols)
        if i == j:
            if first.kind == "transpose":
                return self._inside_atoms(algebra.mirror(word)).T
            noisy = [bool(self.held("".join(*arg.terms))) for arg in first.args]
            require(sum(noisy) == 1, "this moment of entrywise products is not supported")
            args = (
                self.expectation(arg) if flag else arg for arg, flag in zip(first.args, noisy, strict=True)
            )
            return before * FUNCTIONS[first.kind](*args) * after
        # diag(a) M diag(b) = hadamard(M, a b'), and a column b is diag(b) times ones.
        if (
            len(places) == 2
            and first.kind == "diagvec"
            and (last.kind == "diagvec" or self._end(word[j]) == word[j])
        ):
            b = last.args[0] if last.kind == "diagvec" else algebra.word(word[j])
            middle = hadamard(
                algebra.word(word[i + 1 : j], first.cols), self.expectation(first.args[0] * b.T)
            )
            return before * (middle if last.kind == "diagvec" else middle * ones(b)) * after
        if last.kind == "diagvec" and first.kind == "transpose":
            return self._inside_atoms(algebra.mirror(word)).T
        raise Rejected("this moment of entrywise products is not supported")
