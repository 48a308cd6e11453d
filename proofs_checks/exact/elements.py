"""The elementary draws, from which the patterns and the families of matrices are built."""

from collections.abc import Collection
from typing import Any

from flint import fmpq, fmpq_mat

from proofs_checks.exact import matrices as mx
from proofs_checks.exact.choices import Choices, chance, pick, shuffled
from proofs_checks.exact.conditions import FULL_RANKS
from proofs_checks.exact.matrices import Matrix
from theory.language.properties import DEFINITE, SEMIDEFINITE

_ENTRIES = {
    "generic": (1, -1, 2, -2, 3, -3, 4, -4, 5, -5),
    "sparse": (0, 1, 0, 1, -1),
    "aligned": (0, 1, -1, 2, 1, 0),
    "special": (0, 1, -1, 2, -2, 1),
    "scaled": (0, 1, -1, 2, -2, 3, -3),
    "binary": (0, 1),
    "extreme": (1, 1, 1, 0, -1, 2),
}
REGULAR = frozenset({DEFINITE, *FULL_RANKS})
_PLAIN = [(0, *(sign * k for k in range(1, bound + 1) for sign in (1, -1))) for bound in (1, 3, 9)]
_SCALES = (1, 1, 2, fmpq(1, 2), 4, fmpq(1, 4), 10, fmpq(1, 10), 100, fmpq(1, 100))
_FAR_SCALES = (1000, fmpq(1, 1000), 10**7, fmpq(1, 10**7), 10**14, fmpq(1, 10**14))


class Elements:
    """Draws in one style. With `squares`, semidefinite matrices have rational roots."""

    def __init__(self, choices: Choices, style: str, squares: bool = False) -> None:
        self.choices: Choices = choices
        self.style, self.squares = style, squares
        self.bases: dict[int, Matrix] = {}

    def numbers(self, count: int, nonzero: bool = False) -> list[Any]:
        options = _ENTRIES.get(self.style) or pick(self.choices, _PLAIN)
        if nonzero:
            options = tuple(x for x in options if x)
        choose, many = self.choices.choose, len(options)
        return [options[choose(many)] for _ in range(count)]

    def dense(self, rows: int, cols: int) -> Matrix:
        return fmpq_mat(rows, cols, self.numbers(rows * cols))

    def scale(self) -> Any:
        return pick(self.choices, _FAR_SCALES if chance(self.choices, 1, 12) else _SCALES)

    def rank(self, full: int) -> int:
        if self.style == "generic" or not chance(self.choices, 4, 10):
            return full
        rank = self.choices.choose(full)
        return 1 if rank == 0 and full > 1 and chance(self.choices, 2, 3) else rank

    def of_rank(self, rows: int, cols: int, rank: int) -> Matrix:
        if rank == 0:
            return fmpq_mat(rows, cols)
        if rank == min(rows, cols):
            return self.full(rows, cols)
        return self.full(rows, rank) * self.full(rank, cols)

    def full(self, rows: int, cols: int) -> Matrix:
        return of_full_rank(self.dense(rows, cols))

    def basis(self, size: int) -> Matrix:
        if size not in self.bases:
            self.bases[size] = self.orthogonal(size) if chance(self.choices, 1, 2) else mx.eye(size)
        return self.bases[size]

    def in_bases(self, matrix: Matrix) -> Matrix:
        if max(mx.shape(matrix)) > mx.SMALL:
            return matrix
        return self.basis(matrix.nrows()) * matrix * self.basis(matrix.ncols()).transpose()

    def permutation(self, size: int, signs: tuple[int, ...] = (1, -1)) -> Matrix:
        result = fmpq_mat(size, size)
        for i, j in enumerate(shuffled(self.choices, range(size))):
            result[i, j] = pick(self.choices, signs)
        return result

    def orthogonal(self, size: int) -> Matrix:
        """A signed permutation times reflections."""
        result = self.permutation(size)
        if size == 1 or size > mx.SMALL or (self.style != "generic" and not chance(self.choices, 2, 3)):
            return result
        for _ in range(2 if size > 2 and chance(self.choices, 1, 2) else 1):
            v = fmpq_mat(size, 1, [pick(self.choices, (1, 2, -1, -2, 3, 0)) for _ in range(size)])
            if length := mx.squared_norm(v):
                result -= (result * v) * v.transpose() * (2 / length)
        return result

    def orthonormal(self, rows: int, cols: int) -> Matrix:
        if rows > mx.SMALL:
            return mx.eye(rows, cols) * self.orthogonal(cols)
        if self.style == "aligned":
            return self.basis(rows) * self.permutation(rows) * mx.eye(rows, cols)
        return self.orthogonal(rows) * mx.eye(rows, cols)

    def spectrum(self, count: int, kinds: Collection[str]) -> list[Any]:
        """Eigenvalues or singular values that suit these properties."""
        if "orthogonal" in kinds or "orthonormal columns" in kinds:
            return [pick(self.choices, (1, -1)) for _ in range(count)]
        if "projector" in kinds or "idempotent" in kinds:
            return [self.choices.choose(2) for _ in range(count)]
        values = self.numbers(count, not REGULAR.isdisjoint(kinds))
        if self.style == "scaled":
            values = [x * self.scale() for x in values]
        elif self.style in ("special", "aligned") and chance(self.choices, 1, 4):
            values = [fmpq(x, pick(self.choices, (2, 3, 1))) for x in values]
        if DEFINITE in kinds or SEMIDEFINITE in kinds:
            return [x * x if self.squares else abs(x) for x in values]
        return values

    def spectral(self, size: int, kinds: Collection[str]) -> Matrix:
        q = self.orthogonal(size)
        return q * mx.diagonal(self.spectrum(size, kinds)) * q.transpose()

    def idempotent(self, size: int, symmetric: bool) -> Matrix:
        rank = self.choices.choose(size + 1)
        if size > 1 and (self.style == "generic" or chance(self.choices, 1, 2)):
            rank = 1 + self.choices.choose(size - 1)
        if symmetric:
            span = self.of_rank(size, rank or 1, rank)
            return span * mx.pinv(span)
        return self.similar(mx.diagonal([1] * rank, size, size))

    def similar(self, matrix: Matrix) -> Matrix:
        change = self.full(*mx.shape(matrix))
        return change * matrix * change.inv()


def of_full_rank(matrix: Matrix) -> Matrix:
    """The matrix plus the first multiple of I that has full rank; only its eigenvalues can fail."""
    while matrix.rank() < min(mx.shape(matrix)):
        matrix = matrix + mx.eye(*mx.shape(matrix))
    return matrix
