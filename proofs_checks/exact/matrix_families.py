"""Families of rational matrices that have a property by construction."""

from collections.abc import Collection

from flint import fmpq, fmpq_mat

from proofs_checks.exact import matrices as mx
from proofs_checks.exact.choices import Choices, chance, pick
from proofs_checks.exact.conditions import FULL_RANKS
from proofs_checks.exact.elements import REGULAR, Elements, of_full_rank
from proofs_checks.exact.matrices import Matrix
from proofs_checks.exact.special_matrices import PATTERNS
from theory.language.properties import DEFINITE, LOWER, SEMIDEFINITE, UPPER

# generic  dense and of full rank
# plain    integers up to 1, 3 or 9, of lower rank four times in ten
# sparse   entries 0, 1 and -1
# aligned  one basis for each dimension, and few distinct singular values: ties, commuting, nested ranges
# special  patterns, and copies of earlier matrices
# scaled   rows and columns of very different scales
# binary   as aligned, with singular values 0 and 1; the basis of a free square matrix may be oblique
# extreme  multiples of I, of all ones and of one entry, which meet the bounds that grow with the size
STYLES = ("plain", "generic", "sparse", "aligned", "special", "scaled", "binary", "extreme")

CORNER = 4  # rows in the dense corner of a large matrix

_OBLIQUE_KINDS = ("idempotent", "nonzero", *FULL_RANKS)
_EXTREME_KINDS = ("symmetric", "nonzero", DEFINITE, SEMIDEFINITE, *FULL_RANKS)


class MatrixFamilies(Elements):
    """Draws of matrices with any properties, in one style."""

    def __init__(self, choices: Choices, style: str, squares: bool = False) -> None:
        super().__init__(choices, style, squares)
        self.densest = mx.SMALL  # the most rows or columns of a dense matrix
        self.oblique: dict[int, Matrix] = {}
        self.drawn: list[Matrix] = []

    def full(self, rows: int, cols: int) -> Matrix:
        if max(rows, cols) > mx.SMALL:
            return self.large(rows, cols, ("invertible",))
        return super().full(rows, cols)

    def free(self, rows: int, cols: int) -> Matrix:
        if self.style == "special":
            return pick(self.choices, PATTERNS)(self, rows, cols)
        full = min(rows, cols)
        rank = full if self.style == "sparse" else self.rank(full)
        if rank < full or self.style == "generic":
            matrix = self.of_rank(rows, cols, rank)
        else:
            matrix = self.dense(rows, cols)
        if self.style == "scaled":
            side = self.choices.choose(3)
            scales = mx.diagonal([self.scale() for _ in range((rows, cols, 1)[side])])
            return scales * matrix if side == 0 else matrix * (scales if side == 1 else scales[0, 0])
        return matrix

    def semidefinite(self, size: int, definite: bool = False) -> Matrix:
        kinds = (DEFINITE if definite else SEMIDEFINITE,)
        if size == 1 or (self.style not in ("plain", "generic", "sparse") and chance(self.choices, 1, 3)):
            return self.spectral(size, kinds)
        factor = self.free(size, size)
        result = factor * factor.transpose()
        if definite and (self.style == "plain" or not result.det()):
            shift = self.scale() if self.style == "scaled" else abs(self.numbers(1, nonzero=True)[0])
            result += mx.eye(size) * shift
        return result * result if self.squares else result

    def symmetric(self, size: int, sign: int = 1) -> Matrix:
        if sign == 1 and size > 1 and self.style not in ("generic", "sparse") and chance(self.choices, 1, 2):
            if self.style != "plain" and chance(self.choices, 1, 2):
                return self.spectral(size, ())
            factor = self.free(size, size)
            return factor * mx.diagonal(self.spectrum(size, ("orthogonal",))) * factor.transpose()
        rows = self.free(size, size).tolist()
        mirrored = [rows[i][j] if i < j else sign * rows[j][i] for i in range(size) for j in range(size)]
        matrix = fmpq_mat(size, size, mirrored)
        return matrix if sign == 1 else mx.off_diagonal(matrix)

    def triangular(self, rows: int, cols: int, kinds: Collection[str]) -> Matrix:
        if "skew" in kinds:
            return fmpq_mat(rows, cols)
        diagonal = mx.diagonal(self.spectrum(min(rows, cols), kinds), rows, cols)
        others = set(kinds) - {"nonzero", *FULL_RANKS}
        if others not in ({LOWER}, {UPPER}):
            return diagonal  # most other properties leave nothing off the diagonal
        part = mx.below_diagonal if LOWER in kinds else mx.above_diagonal
        return diagonal + part(self.free(rows, cols))

    def extreme(self, rows: int, cols: int, kinds: Collection[str]) -> Matrix:
        way = self.choices.choose(4)
        if way == 0 or (way == 1 and cols > 1):
            matrix = mx.eye(rows, cols)
        else:
            matrix = (
                mx.diagonal([1], rows, cols)
                if way == 3 and cols > 1
                else fmpq_mat(rows, cols, [1] * (rows * cols))
            )
        if cols > 1 and (not REGULAR.isdisjoint(kinds)):
            matrix = matrix * pick(self.choices, (1, 9999)) + mx.eye(rows, cols) if way > 1 else matrix
        return matrix * (self.spectrum(1, kinds)[0] or 1)

    def large(self, rows: int, cols: int, kinds: Collection[str]) -> Matrix:
        """A small dense corner and a diagonal; a thin matrix also has some dense rows."""
        if not kinds or (SEMIDEFINITE in kinds and len(kinds) == 1):
            if chance(self.choices, 1, 4):
                return fmpq_mat(rows, cols, [1] * (rows * cols))
            if min(rows, cols) == 1 and not kinds:
                return self.dense(rows, cols)
        side = min(rows, cols)
        corner = self.matrix(min(side, CORNER), min(side, CORNER), kinds)
        rest = self.spectrum(3, kinds) if "skew" not in kinds else [0]
        rest = rest[:1] if chance(self.choices, 1, 2) else rest
        result = mx.diagonal([rest[i % len(rest)] for i in range(side)], rows, cols)
        for i, row in enumerate(corner.tolist()):
            for j, entry in enumerate(row):
                result[i, j] = entry
        if "skew" in kinds:
            for i in range(CORNER, side - 1, 2):
                result[i, i + 1], result[i + 1, i] = 1, -1
        if side <= mx.SMALL and all(kind in ("nonzero", *FULL_RANKS) for kind in kinds):
            tall = result if rows > cols else result.transpose()
            for i in range(side, min(tall.nrows(), 2 * mx.SMALL)):
                for j, entry in enumerate(self.numbers(side)):
                    tall[i, j] = entry
            return tall if rows > cols else tall.transpose()
        return result

    def matrix(self, rows: int, cols: int, kinds: Collection[str] = ()) -> Matrix:
        """A matrix with these properties. It may miss one of an unusual combination, so check it."""
        if self.style == "extreme" and all(kind in _EXTREME_KINDS for kind in kinds):
            return self.extreme(rows, cols, kinds)
        if max(rows, cols) > self.densest:
            return self.large(rows, cols, kinds)
        regular = not REGULAR.isdisjoint(kinds)
        result = self._structured(rows, cols, kinds, regular)
        if regular and "skew" not in kinds:
            result = of_full_rank(result)
        elif "nonzero" in kinds and "skew" not in kinds and mx.is_zero(result):
            result = mx.diagonal([1], rows, cols)
        self.drawn.append(result)
        return result

    def _structured(self, rows: int, cols: int, kinds: Collection[str], regular: bool) -> Matrix:
        positive = DEFINITE in kinds or SEMIDEFINITE in kinds
        idempotent = "idempotent" in kinds or "projector" in kinds
        orthogonal = "orthogonal" in kinds or "orthonormal columns" in kinds
        if (idempotent and (regular or orthogonal)) or (orthogonal and positive):
            return mx.eye(rows)
        if "diagonal" in kinds:
            return mx.diagonal(self.spectrum(rows, kinds))
        if LOWER in kinds or UPPER in kinds:
            return self.triangular(rows, cols, kinds)
        if "skew" in kinds:
            return self.symmetric(rows, -1)
        if self.style == "binary" and rows == cols and all(kind in _OBLIQUE_KINDS for kind in kinds):
            if rows not in self.oblique:
                self.oblique[rows] = self.full(rows, rows) if chance(self.choices, 1, 2) else self.basis(rows)
            change = self.oblique[rows]
            return change * mx.diagonal(self.spectrum(rows, kinds)) * change.inv()
        if self.style in ("aligned", "binary") and (cols > 1 or rows == 1) and chance(self.choices, 7, 8):
            return self.in_bases(mx.diagonal(self.spectrum(min(rows, cols), kinds), rows, cols))
        if orthogonal:
            return self.spectral(rows, kinds) if "symmetric" in kinds else self.orthonormal(rows, cols)
        if idempotent:
            return self.idempotent(rows, positive or "projector" in kinds or "symmetric" in kinds)
        if self.style in ("special", "scaled") and chance(self.choices, 1, 4):
            copy = self._copy(rows, cols, positive, positive or "symmetric" in kinds)
            if copy is not None:
                return copy
        if positive:
            return self.semidefinite(rows, regular)
        if "symmetric" in kinds:
            return self.symmetric(rows)
        if rows == cols == 1:
            return mx.diagonal(self.spectrum(1, kinds))
        return self.in_bases(self.free(rows, cols)) if self.style == "aligned" else self.free(rows, cols)

    def _copy(self, rows: int, cols: int, positive: bool, symmetric: bool) -> Matrix | None:
        """A multiple of an earlier matrix, of its transpose or of its pseudo-inverse."""
        earlier = [a for a in self.drawn if sorted(mx.shape(a)) == sorted((rows, cols))]
        if not earlier:
            return None
        copy = pick(self.choices, earlier)
        copy = mx.pinv(copy) if chance(self.choices, 1, 5) else copy
        if copy.nrows() != rows or (rows == cols and chance(self.choices, 1, 4)):
            copy = copy.transpose()
        copy = copy * pick(self.choices, (1, 1, 1, 2, 4, fmpq(1, 2)) if positive else (1, 1, -1, 2))
        if (symmetric and copy != copy.transpose()) or (positive and not mx.is_semidefinite(copy)):
            return None
        return copy
