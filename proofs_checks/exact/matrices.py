"""Matrix operations that python-flint lacks. A `Matrix` is exact (`fmpq_mat`) or an enclosure (`arb_mat`)."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from flint import arb, arb_mat, fmpq, fmpq_mat

SMALL = 12  # rows; a larger matrix is drawn sparse and taken apart, so that exact arithmetic stays quick

Matrix = Any
Number = Any  # an int, an fmpq or an arb


def is_exact(matrix: Matrix) -> bool:
    return type(matrix) is fmpq_mat


def shape(matrix: Matrix) -> tuple[int, int]:
    return matrix.nrows(), matrix.ncols()


def scalar(number: Number) -> Matrix:
    return (arb_mat if type(number) is arb else fmpq_mat)(1, 1, [number])


def unknown() -> Matrix:
    """A scalar that may be zero, and may not."""
    return scalar(arb(0, 1))


def of_rows(rows: Sequence[Sequence[Number]]) -> Matrix:
    return (arb_mat if any(type(x) is arb for row in rows for x in row) else fmpq_mat)(rows)


def diagonal(entries: Sequence[Number], rows: int = 0, cols: int = 0) -> Matrix:
    kind = arb_mat if entries and type(entries[0]) is arb else fmpq_mat
    result = kind(rows or len(entries), cols or len(entries))
    for i, entry in enumerate(entries):
        result[i, i] = entry
    return result


@lru_cache(maxsize=64)
def eye(rows: int, cols: int = 0) -> Matrix:
    """It is shared, so never change it."""
    return diagonal([1] * min(rows, cols or rows), rows, cols or rows)


@lru_cache(maxsize=64)
def zeros(rows: int, cols: int) -> Matrix:
    """It is shared, so never change it."""
    return fmpq_mat(rows, cols)


def is_zero(matrix: Matrix) -> bool:
    """Whether an exact matrix is zero."""
    return not matrix


def scaled(matrix: Matrix, number: Number) -> Matrix:
    return (arb_mat(matrix) if type(number) is arb else matrix) * number


def trace(matrix: Matrix) -> Number:
    return sum([matrix[i, i] for i in range(1, matrix.nrows())], matrix[0, 0])


def reshaped(matrix: Matrix, rows: int, cols: int) -> Matrix:
    return type(matrix)(rows, cols, matrix.entries())


def vec(matrix: Matrix) -> Matrix:
    return reshaped(matrix.transpose(), matrix.nrows() * matrix.ncols(), 1)


def squared_norm(matrix: Matrix) -> Number:
    return sum(x * x for x in matrix.entries())


def part(matrix: Matrix, rows: Iterable[int], cols: Sequence[int]) -> Matrix:
    return type(matrix)([[matrix[i, j] for j in cols] for i in rows])


def _kind(matrices: Iterable[Matrix]) -> Any:
    return fmpq_mat if all(map(is_exact, matrices)) else arb_mat


def block(parts: Sequence[Matrix], width: int) -> Matrix:
    """The matrix of these blocks, given row by row with `width` in each."""
    rows: list[list[Number]] = []
    for start in range(0, len(parts), width):
        band = parts[start].tolist()
        for matrix in parts[start + 1 : start + width]:
            band = [left + right for left, right in zip(band, matrix.tolist(), strict=True)]
        rows += band
    return _kind(parts)(rows)


def block_diagonal(parts: Sequence[Matrix]) -> Matrix:
    result = _kind(parts)(sum(a.nrows() for a in parts), sum(a.ncols() for a in parts))
    top = left = 0
    for matrix in parts:
        for i, row in enumerate(matrix.tolist(), top):
            for j, entry in enumerate(row, left):
                result[i, j] = entry
        top, left = top + matrix.nrows(), left + matrix.ncols()
    return result


def kron(a: Matrix, b: Matrix) -> Matrix:
    lower = b.tolist()
    return _kind((a, b))([[x * y for x in upper for y in row] for upper in a.tolist() for row in lower])


def hadamard(a: Matrix, b: Matrix) -> Matrix:
    return _kind((a, b))(*shape(a), [x * y for x, y in zip(a.entries(), b.entries(), strict=True)])


def above_diagonal(matrix: Matrix) -> Matrix:
    result = type(matrix)(matrix)
    for i in range(matrix.nrows()):
        for j in range(min(i + 1, matrix.ncols())):
            result[i, j] = 0
    return result


def below_diagonal(matrix: Matrix) -> Matrix:
    return above_diagonal(matrix.transpose()).transpose()


def off_diagonal(matrix: Matrix) -> Matrix:
    result = type(matrix)(matrix)
    for i in range(matrix.nrows()):
        result[i, i] = 0
    return result


def power(matrix: Matrix, exponent: int) -> Matrix:
    if exponent < 2:
        return matrix if exponent else eye(matrix.nrows())
    half = power(matrix * matrix, exponent // 2)
    return half * matrix if exponent % 2 else half


def echelon(matrix: Matrix) -> tuple[list[list[fmpq]], list[int]]:
    """The nonzero rows of the reduced echelon form of an exact matrix, and their pivot columns."""
    reduced, rank = matrix.rref()
    rows = reduced.tolist()[:rank]
    return rows, [next(j for j, x in enumerate(row) if x) for row in rows]


def null_space(matrix: Matrix) -> Iterator[list[fmpq]]:
    """A basis, with one vector for each column that depends on the columns before it."""
    reduced, rank = matrix.rref()
    pivots: list[int] = []
    for column in range(matrix.ncols()):
        if len(pivots) < rank and reduced[len(pivots), column]:
            pivots.append(column)
            continue
        vector = [fmpq(0)] * matrix.ncols()
        vector[column] = fmpq(1)
        for row, pivot in enumerate(pivots):
            vector[pivot] = -reduced[row, column]
        yield vector


def full_rank_pinv(matrix: Matrix) -> Matrix:
    """Raises ZeroDivisionError unless the rank is shown to be full."""
    rows, cols = shape(matrix)
    if rows == cols:
        return matrix.inv()
    flipped = matrix.transpose()
    return (flipped * matrix).inv() * flipped if rows > cols else flipped * (matrix * flipped).inv()


def pinv(matrix: Matrix) -> Matrix:
    """The Moore-Penrose inverse of an exact matrix A: R' (A R')^+, where the rows of R span those of A."""
    rank = matrix.rank()
    if rank == min(shape(matrix)):
        return full_rank_pinv(matrix)
    if not rank:
        return matrix.transpose()
    basis = fmpq_mat(matrix.rref()[0].tolist()[:rank]).transpose()
    return basis * full_rank_pinv(matrix * basis)


def components(matrix: Matrix) -> list[list[int]]:
    """The index sets of the diagonal blocks of a large exact symmetric matrix; a small one stays whole."""
    size = matrix.nrows()
    if size <= SMALL:
        return [list(range(size))]
    rows, left, groups = matrix.tolist(), dict.fromkeys(range(size)), []
    while left:
        group = [left.popitem()[0]]
        for i in group:
            joined = [j for j in left if rows[i][j]]
            group += joined
            for j in joined:
                del left[j]
        groups.append(sorted(group))
    return groups


def diagonal_blocks(matrix: Matrix) -> list[Matrix]:
    groups = components(matrix)
    return [matrix] if len(groups) == 1 else [part(matrix, group, group) for group in groups]


def is_semidefinite(matrix: Matrix, strictly: bool = False) -> bool:
    """For an exact symmetric A: the coefficients of det(x I + A) are all nonnegative, or all positive."""
    size = matrix.nrows()
    corner = matrix[0, 0].p
    if corner < 0 or (strictly and not corner):
        return False
    if size == 1:
        return True
    if size > SMALL and len(blocks := diagonal_blocks(matrix)) > 1:
        return all(is_semidefinite(block, strictly) for block in blocks)
    coefficients = (-matrix).charpoly().numer().coeffs()
    return bool(min(coefficients) >= 0 and (coefficients[0] > 0 or not strictly))


def nearest(x: fmpq) -> fmpq:
    """The nearest integer; `fmpq.round` is twenty times slower."""
    return fmpq((2 * x + 1).floor() // 2)


def height(matrix: Matrix) -> int:
    """The bits in the longest numerator or denominator of an exact matrix."""
    return int(max(map(fmpq.height_bits, matrix.entries())))


def fingerprint(matrix: Matrix) -> tuple[int, ...]:
    """Numbers that differ between exact matrices of one shape. To hash an `fmpq` is far slower."""
    whole, denominator = matrix.numer_denom()
    return int(denominator), *map(int, whole.entries())
