"""Expectations of polynomials in noise of mean zero, by Isserlis' theorem.

Second moments need only the covariances. Any higher one is refused unless every vector in it is normal.
"""

from collections.abc import Callable, Hashable, Iterator
from functools import reduce
from math import prod
from operator import mul
from typing import NamedTuple

from proofs_checks.kernel.algebra import UNIT, Algebra, Atom, Poly, Rejected, require
from proofs_checks.kernel.derivatives import fresh
from proofs_checks.kernel.functions import FUNCTIONS, hadamard, kron, ones, pinv, vec
from proofs_checks.kernel.indices import letters, opened, replaced, summation
from theory.language import ONE

_LINEAR = {"tr", "transpose", "kron", "hadamard", "diagvec", "vec", "summation"}
_ROWS, _COLS = "rows", "cols"
_UNSUPPORTED = "this moment of entrywise products is not supported"


class Strand(NamedTuple):
    """A matrix, with what each end is joined to: a side of a noise letter, or that of the result."""

    left: Hashable
    body: Poly
    right: Hashable

    def turned(self) -> "Strand":
        return Strand(self.right, self.body.T, self.left)


def _joined(strands: list[Strand], one: Hashable, between: Poly, other: Hashable) -> list[Strand]:
    """With a matrix between two ends. A ring is a trace."""
    first = next(way for s in strands for way in (s, s.turned()) if way.right == one)
    rest = [s for s in strands if one not in (s.left, s.right) and other not in (s.left, s.right)]
    if first.left == other:
        return [*rest, Strand(None, between.algebra.trace(first.body * between), None)]
    second = next(way for s in strands for way in (s, s.turned()) if way.left == other)
    return [*rest, Strand(first.left, first.body * between * second.body, second.right)]


class Noise(NamedTuple):
    """Its entries (i, a) and (j, b) have the covariance R[i, j] S[a, b]."""

    name: str
    normal: bool
    R: Poly
    S: Poly
    stacking: str = ""  # if it is the vec of the noise matrix of that name: by rows or by columns


class Draw:
    """The noise letters of one joint draw. They never leave an expectation, and others count as fixed."""

    def __init__(self, algebra: Algebra, between: Callable[[str, str], Poly | None] | None = None) -> None:
        self.algebra, self.between = algebra, between
        self.noises: dict[str, Noise] = {}
        self._held: dict[str, list[str]] = {}

    def letter(self, noise: Noise) -> Poly:
        if noise not in self.noises.values():
            new = Atom("noise", (len(self.algebra.atoms),), noise.R.rows, noise.S.rows)
            self.noises[self.algebra.letter(new)] = noise
        return self.algebra.word(next(z for z, other in self.noises.items() if other == noise))

    def covariance(self, a: Noise, b: Noise) -> tuple[Poly, Poly] | None:
        """R and S. None stands for zero."""
        if a.name == b.name:
            require(a == b, "this moment of a random matrix and its vec is not supported")
            return a.R, a.S
        return (C, a.S) if self.between and (C := self.between(a.name, b.name)) else None

    def loosened(self, poly: Poly) -> Poly:
        """With kron(B', A) vec(Z) for each vec(A Z B), unless it has a sum, in which they could be bound."""
        algebra, values = self.algebra, {}
        atoms = {x: algebra.atoms[x] for x in sorted(letters(poly))}
        for x, (kind, args, _, _) in atoms.items():
            word = "".join(*args[0].terms) if kind == "vec" else ""
            if word and len(self.held(word)) == 1 and (Z := next(filter(self._end, word), "")):
                before, _, after = word.partition(Z)
                A, B = algebra.word(before, args[0].rows), algebra.word(after, args[0].cols)
                values[x] = kron(B.T, A) * self._stacked(Z)
        is_free = values and all(atom.kind != "summation" for atom in atoms.values())
        return replaced(poly, values) if is_free else poly

    def _stacked(self, Z: str) -> Poly:
        name, normal, R, S, _ = self.noises[self._end(Z)]
        if R.is_scalar or S.is_scalar:
            return vec(self.algebra.word(Z))
        C, stacking = (kron(S, R), _COLS) if Z in self.noises else (kron(R, S), _ROWS)
        return self.letter(Noise(name, normal, C, self.algebra.number(1), stacking))

    def conditioned(self, u: Poly, conditions: list[tuple[Poly, Poly]]) -> Poly:
        """Matheron's rule: given that each v has its value, z is z plus its regression on what they miss."""
        E, shifted = self.expectation, {z: self.algebra.word(z) for z in letters(u) if z in self.noises}
        earlier: list[tuple[Poly, Poly, Poly]] = []  # what is new in each v, its precision, and its miss
        for v, value in conditions:
            new, miss = v - E(v), value - v
            for known, inverse, missed in earlier:
                gain = E(v * known.T) * inverse
                new, miss = new - gain * known, miss - gain * missed
            earlier.append((new, inverse := pinv(E(v * new.T)), miss))
            x = fresh(v)  # it stands for the weight, which is not to be averaged
            for z in sorted(shifted):
                shift = E(self.algebra.word(z) * (new.T * x))
                shifted[z] += replaced(shift, {"".join(*x.terms): inverse * miss})
        return replaced(u, shifted)

    def held(self, word: str) -> list[str]:
        """The noise letters in some letters, with repeats."""
        return [noise for letter in word for noise in self._held_by(letter)]

    def _held_by(self, letter: str) -> list[str]:
        if letter not in self._held:
            kind, args, _, _ = self.algebra.atoms[letter]
            found = [letter] if letter in self.noises else []
            for arg in args:
                if isinstance(arg, Poly):
                    found += [noise for scalars, word in arg.terms for noise in self.held(scalars + word)]
                elif kind in ("tr", "transpose"):
                    found += self.held(arg)
            require(not found or kind == "noise" or kind in _LINEAR, "this is no polynomial in the noise")
            self._held[letter] = found
        return self._held[letter]

    def expectation(self, poly: Poly) -> Poly:
        terms = self.loosened(poly).terms.items()
        parts = (self._of_monomial(poly.like({monomial: UNIT})).scaled(c) for monomial, c in terms)
        return self.algebra.sum(poly.rows, poly.cols, parts)

    def _of_monomial(self, monomial: Poly) -> Poly:
        algebra = self.algebra
        algebra.spend(10 * monomial.weight)
        [(scalars, word)] = monomial.terms
        held = [self.noises[z] for z in self.held(scalars + word)]
        require(len(held) <= 2 or all(z.normal for z in held), "this moment needs normal vectors")
        pairs = [[self.covariance(a, b) for b in held[:i] + held[i + 1 :]] for i, a in enumerate(held)]
        if not held or len(held) % 2 or not all(map(any, pairs)):
            return monomial.scaled(0 if held else 1)
        fixed = prod((algebra.word(s) for s in scalars if not self.held(s)), start=algebra.number(1))
        factors = {s: algebra.atoms[s] for s in scalars}
        noisy = [factors[s].args[0] if factors[s].kind == "tr" else s for s in scalars if self.held(s)]
        everything = "".join([*noisy, word])
        if sum(bool(self._end(letter)) for letter in everything) == len(held):
            ends: dict[int, Noise] = {}
            strands = [s for ring in noisy for s in self._strands(ring, ends)]
            strands += self._strands(word, ends, monomial)
            return fixed * algebra.sum(monomial.rows, monomial.cols, self._pairings(strands, ends))
        if sums := [x for x in everything if algebra.atoms[x].kind == "summation" and self.held(x)]:
            spreads = [R for row in pairs for C in row for R in C or ()]
            return fixed * self._of_sum(sums[0], [*noisy, word], monomial, spreads)
        require(len(noisy) == (0 if self.held(word) else 1), _UNSUPPORTED)
        if noisy:
            inner = algebra.trace(self._inside_atoms(noisy[0]))
            return fixed * inner * monomial.like({("", word): UNIT})
        return fixed * self._inside_atoms(word)

    def _of_sum(self, total: str, words: list[str], monomial: Poly, spreads: list[Poly]) -> Poly:
        """The traces of some words times the last, with all of it moved into one of its sums."""
        algebra, (_, _, rows, cols) = self.algebra, self.algebra.atoms[total]
        e, body = opened(algebra.word(total), monomial, *spreads)
        factors = [algebra.word(word, monomial.rows) for word in words]
        place = next(i for i, word in enumerate(words) if total in word)
        before, _, after = words[place].partition(total)
        factors[place] = algebra.word(before, rows) * body * algebra.word(after, cols)
        return summation(e, self.expectation(prod(map(algebra.trace, factors[:-1]), start=factors[-1])))

    def _end(self, letter: str) -> str:
        """The noise letter that this letter is, or is the transpose of."""
        return next((x for x in (letter, self.algebra.mirror(letter)) if x in self.noises), "")

    def _strands(self, word: str, ends: dict[int, Noise], result: Poly | None = None) -> list[Strand]:
        """The word of a result or of a trace, cut at its noise letters, which are numbered in `ends`."""
        algebra, strands, piece = self.algebra, [], ""
        left: Hashable = _ROWS
        for letter in word:
            if noise := self._end(letter):
                sides = (len(ends), _ROWS), None if algebra.atoms[noise].cols is ONE else (len(ends), _COLS)
                near, far = sides if letter == noise else sides[::-1]
                strands.append(Strand(left, algebra.word(piece, algebra.atoms[letter].rows), near))
                left, piece, ends[len(ends)] = far, "", self.noises[noise]
            else:
                piece += letter
        last = algebra.word(piece, algebra.atoms[word[-1]].cols if result is None else result.cols)
        if result is None:
            return [Strand(left, last * strands[0].body, strands[0].right), *strands[1:]]
        return [*strands, Strand(left, last, _COLS)]

    def _pairings(self, strands: list[Strand], ends: dict[int, Noise]) -> Iterator[Poly]:
        """The product of the strands, for each way of joining their noise letters in pairs.

        Which letter comes first decides between C and C', so saved certificates depend on it.
        """
        if not ends:
            turned = [s.turned() if s.left == _COLS or s.right == _ROWS else s for s in strands]
            yield reduce(mul, (s.body for s in sorted(turned, key=lambda s: s.right == _COLS)))
            return
        k = next(k for s in strands for end in (s.right, s.left) for k in ends if end == (k, _ROWS))
        for m, b in ends.items():
            if m != k and (C := self.covariance(ends[k], b)):
                joined = _joined(strands, (k, _ROWS), C[0], (m, _ROWS))
                if C[1].is_scalar:
                    joined.append(Strand(None, C[1], None))
                else:
                    joined = _joined(joined, (k, _COLS), C[1], (m, _COLS))
                yield from self._pairings(joined, {i: x for i, x in ends.items() if i not in (k, m)})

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
            require(sum(bool(self.held("".join(*arg.terms))) for arg in first.args) == 1, _UNSUPPORTED)
            return before * FUNCTIONS[first.kind](*map(self.expectation, first.args)) * after
        # diag(a) M diag(b) = hadamard(M, a b'), and a column b is diag(b) times ones.
        is_column = word[j] in self.noises and last.cols is ONE
        if len(places) == 2 and first.kind == "diagvec" and (last.kind == "diagvec" or is_column):
            b = last.args[0] if last.kind == "diagvec" else algebra.word(word[j])
            M = algebra.word(word[i + 1 : j], first.cols)
            middle = hadamard(M, self.expectation(first.args[0] * b.T))
            return before * (middle if last.kind == "diagvec" else middle * ones(b)) * after
        if last.kind == "diagvec" and first.kind == "transpose":
            return self._inside_atoms(algebra.mirror(word)).T
        raise Rejected(_UNSUPPORTED)
