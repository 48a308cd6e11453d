"""Polynomials by their values modulo a prime, at a few instances. That only guides the search."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from random import Random

from flint import fmpq, fmpq_mat, nmod, nmod_mat

from proofs_checks.algebra.writing import letter_term
from proofs_checks.exact import Instance, Undefined, evaluate
from proofs_checks.kernel.algebra import Algebra, Poly
from proofs_checks.questions import limits
from theory.language import Problem, Scope, Size, Term, type_term

PRIME = 2**61 - 1
Numbers = tuple[int, ...]  # a scalar at each instance


def reciprocal(x: int) -> int:
    return int(~nmod(x, PRIME)) if x % PRIME else 0


def residue(x: fmpq) -> int:
    return int(x.p) % PRIME if x.q == 1 else int(x.p) * reciprocal(int(x.q)) % PRIME


def small_fraction(x: int) -> fmpq | None:
    for below in range(1, limits.LARGEST_NUMBER):
        above = (x * below + limits.LARGEST_NUMBER) % PRIME - limits.LARGEST_NUMBER
        if above <= limits.LARGEST_NUMBER:
            return fmpq(above, below)
    return None


def _arbitrary(rows: int, cols: int, seed: str) -> nmod_mat:
    uniform = Random(seed).random
    return nmod_mat(rows, cols, [int(uniform() * PRIME) for _ in range(rows * cols)], PRIME)


@lru_cache(maxsize=256)
def _probes(rows: int, cols: int) -> tuple[nmod_mat, nmod_mat]:
    return _arbitrary(3, rows, "left"), _arbitrary(cols, 3, "right")


def probed(matrix: nmod_mat) -> tuple[int, int, int]:
    """Three linear functions of a matrix."""
    left, right = _probes(matrix.nrows(), matrix.ncols())
    small = left * matrix * right
    return int(small[0, 0]), int(small[1, 1]), int(small[2, 2])


@lru_cache(maxsize=64)
def _identity(size: int) -> nmod_mat:
    return nmod_mat(size, size, [int(i == j) for i in range(size) for j in range(size)], PRIME)


def pseudo_inverse(matrix: nmod_mat) -> nmod_mat:
    echelon, rank = matrix.rref()
    if rank == matrix.nrows() == matrix.ncols():
        return matrix.inv()
    if not rank:
        return matrix.transpose()
    rows = nmod_mat(echelon.tolist()[:rank], PRIME).transpose()
    columns = (matrix * rows).transpose()
    return rows * (columns * matrix * rows).inv() * columns


class Fingerprints:
    """A letter with no rational value, such as a logarithm, is given an arbitrary one."""

    def __init__(self, algebra: Algebra, scope: Scope, instances: Sequence[Instance]) -> None:
        self.algebra, self.scope, self.instances = algebra, scope, instances
        self.places = range(len(instances))
        self._words: list[dict[str, nmod_mat]] = [{} for _ in instances]
        self._scalars: list[dict[str, int]] = [{"": 1} for _ in instances]
        self._values: list[dict[Poly, nmod_mat]] = [{} for _ in instances]
        self._numbers: dict[Poly, Numbers] = {}

    def size(self, size: Size, place: int) -> int:
        return size.at(self.instances[place].sizes)

    def of_term(self, raw: Term, place: int) -> nmod_mat | None:
        with suppress(Problem, Undefined, KeyError):
            value = evaluate(type_term(raw, self.scope), self.instances[place], self.scope)
            if isinstance(value, fmpq_mat):
                return nmod_mat(value.nrows(), value.ncols(), list(map(residue, value.entries())), PRIME)
        return None

    def _letter(self, letter: str, place: int) -> nmod_mat:
        kind, args, rows, cols = self.algebra.atoms[letter]
        match kind:
            case "transpose":
                return self.word(args[0], place).transpose()
            case "tr":
                square = self.word(args[0], place)
                return nmod_mat(1, 1, [sum(int(square[i, i]) for i in range(square.nrows()))], PRIME)
            case "pinv":
                return pseudo_inverse(self.value(args[0], place))
            case "adjugate" if determinant := self.value(args[0], place).det():
                return self.value(args[0], place).inv() * determinant
            case "det":
                return nmod_mat(1, 1, [self.value(args[0], place).det()], PRIME)
            case "named" | "bracket" | "name":
                return self.value(args[0], place)
        mirror = self.algebra.mirror(letter)
        if mirror < letter:
            return self.word(mirror, place).transpose()
        value = self.of_term(letter_term(self.algebra, letter), place)
        if value is not None:
            return value
        value = _arbitrary(self.size(rows, place), self.size(cols, place), f"{ord(letter)} {place}")
        return value + value.transpose() if mirror == letter else value

    def word(self, word: str, place: int = 0) -> nmod_mat:
        known = self._words[place]
        if word not in known:
            if len(word) == 1:
                known[word] = self._letter(word, place)
            else:
                known[word] = self.word(word[:-1], place) * self.word(word[-1], place)
        return known[word]

    def scalars(self, letters: str, place: int) -> int:
        known = self._scalars[place]
        if letters not in known:
            known[letters] = (
                self.scalars(letters[:-1], place) * int(self.word(letters[-1], place)[0, 0]) % PRIME
            )
        return known[letters]

    def value(self, poly: Poly, place: int = 0) -> nmod_mat:
        known = self._values[place]
        if (found := known.get(poly)) is None:
            found = known[poly] = self._value(poly, place)
        return found

    def _value(self, poly: Poly, place: int) -> nmod_mat:
        rows = self.size(poly.rows, place)
        total = nmod_mat(rows, self.size(poly.cols, place), PRIME)
        for (scalars, word), c in poly.terms.items():
            matrix = self.word(word, place) if word else _identity(rows)
            total += matrix * (residue(c) * self.scalars(scalars, place) % PRIME)
        return total

    def values(self, poly: Poly) -> list[nmod_mat]:
        return [self.value(poly, place) for place in self.places]

    def numbers(self, scalar: Poly) -> Numbers:
        if (found := self._numbers.get(scalar)) is None:
            terms = [(residue(c), letters) for (letters, _), c in scalar.terms.items()]
            sums = (sum(c * self.scalars(x, place) for c, x in terms) for place in self.places)
            found = self._numbers[scalar] = tuple(total % PRIME for total in sums)
        return found

    def equal(self, left: Poly, right: Poly) -> bool:
        return left.conforms(right) and all(self.value(left, k) == self.value(right, k) for k in self.places)

    def is_zero(self, poly: Poly) -> bool:
        return self.equal(poly, poly.like({}))

    def is_invertible(self, poly: Poly) -> bool:
        return poly.is_square and all(self.value(poly, place).det() for place in self.places)

    def key(self, poly: Poly) -> tuple[object, ...]:
        """The same for equal polynomials."""
        if poly.is_scalar:
            return self.numbers(poly)
        return poly.rows, poly.cols, *(probed(value)[0] for value in self.values(poly))
