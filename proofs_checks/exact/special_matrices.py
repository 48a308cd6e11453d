"""Matrices that textbooks single out, and that a random draw would never be."""

from collections.abc import Callable

from flint import fmpq, fmpq_mat

from proofs_checks.exact import matrices as mx
from proofs_checks.exact.choices import chance, pick, shuffled
from proofs_checks.exact.elements import Elements
from proofs_checks.exact.matrices import Matrix

Pattern = Callable[[Elements, int, int], Matrix]


def _indicator(draw: Elements, rows: int, cols: int) -> Matrix:
    balanced = chance(draw.choices, 1, 2)
    groups = [i % cols if balanced or i < cols else draw.choices.choose(cols) for i in range(rows)]
    return fmpq_mat(rows, cols, [int(group == j) for group in groups for j in range(cols)])


def _triangular(draw: Elements, rows: int, cols: int) -> Matrix:
    above, middle = draw.numbers(rows * cols), pick(draw.choices, (0, 0, 1, -1))
    entries = [above[i * cols + j] if i < j else 0 for i in range(rows) for j in range(cols)]
    return fmpq_mat(rows, cols, entries) + mx.eye(rows, cols) * middle


def _shift(draw: Elements, rows: int, cols: int) -> Matrix:
    corner = pick(draw.choices, (0, 1, -1))
    matrix = fmpq_mat(rows, cols, [int(j == i + 1) for i in range(rows) for j in range(cols)])
    matrix[rows - 1, 0] = corner
    return matrix


def _unit(draw: Elements, rows: int, cols: int) -> Matrix:
    matrix = fmpq_mat(rows, cols)
    matrix[draw.choices.choose(rows), draw.choices.choose(cols)] = draw.numbers(1, nonzero=True)[0]
    return matrix


def _rotations(draw: Elements, rows: int, cols: int) -> Matrix:
    a, b = pick(draw.choices, ((0, 1), (1, 1), (fmpq(3, 5), fmpq(4, 5))))
    turns = mx.block_diagonal([fmpq_mat([[a, -b], [b, a]])] * max(rows, cols))
    return mx.part(turns, range(rows), range(cols))


def _on_one_factor(draw: Elements, rows: int, cols: int) -> Matrix:
    """kron(A, I) or kron(I, A): matrices of the two kinds commute."""
    small, identity = _triangular(draw, 2, 2), mx.eye((max(rows, cols) + 1) // 2)
    whole = mx.kron(small, identity) if chance(draw.choices, 1, 2) else mx.kron(identity, small)
    return mx.part(whole, range(rows), range(cols))


def _factorial(draw: Elements, rows: int, cols: int) -> Matrix:
    """Columns of Sylvester's Hadamard matrix: orthogonal contrasts, if the rows number a power of two."""
    first = draw.choices.choose(2)
    signs = [(-1) ** (i & (j + first)).bit_count() for i in range(rows) for j in range(cols)]
    return fmpq_mat(rows, cols, signs) / (2 if rows == 4 and chance(draw.choices, 1, 3) else 1)


def _unit_columns(draw: Elements, rows: int, cols: int) -> Matrix:
    return mx.block([draw.orthonormal(rows, 1) for _ in range(cols)], cols)


def _with_intercept(draw: Elements, rows: int, cols: int) -> Matrix:
    return fmpq_mat([[1, *row[1:]] for row in draw.dense(rows, cols).tolist()])


def _stochastic(draw: Elements, rows: int, cols: int) -> Matrix:
    counts = [[abs(x) for x in (draw.numbers(1, nonzero=True) + draw.numbers(cols - 1))] for _ in range(rows)]
    return fmpq_mat([[fmpq(x, sum(row)) for x in shuffled(draw.choices, row)] for row in counts])


def _entries_from(*options: int) -> Pattern:
    return lambda draw, rows, cols: fmpq_mat(
        rows, cols, [pick(draw.choices, options) for _ in range(rows * cols)]
    )


# These stay cheap however many rows there are.
LONG_PATTERNS: tuple[Pattern, ...] = (_indicator, _factorial, _with_intercept, _stochastic, _unit)
PATTERNS: tuple[Pattern, ...] = (
    lambda draw, rows, cols: mx.eye(rows, cols) * draw.spectrum(1, ())[0],
    lambda draw, rows, cols: mx.eye(rows, cols),
    lambda draw, rows, cols: mx.diagonal(draw.spectrum(min(rows, cols), ()), rows, cols),
    lambda draw, rows, cols: draw.of_rank(rows, cols, 1),
    lambda draw, rows, cols: draw.of_rank(rows, cols, max(min(rows, cols) - 1, 1)),
    lambda draw, rows, cols: mx.part(draw.orthogonal(max(rows, cols)), range(rows), range(cols)),
    lambda draw, rows, cols: draw.permutation(rows, (1,)) * mx.eye(rows, cols),
    lambda draw, rows, cols: draw.idempotent(rows, chance(draw.choices, 1, 2)) * mx.eye(rows, cols),
    lambda draw, rows, cols: draw.similar(_shift(draw, rows, rows)) * mx.eye(rows, cols),
    lambda draw, rows, cols: draw.spectral(rows, ()) * mx.eye(rows, cols),
    _entries_from(1),
    _entries_from(1, -1),
    _entries_from(0, 1),
    _unit_columns,
    lambda draw, rows, cols: _unit_columns(draw, cols, rows).transpose(),
    lambda draw, rows, cols: fmpq_mat(pick(draw.choices, LONG_PATTERNS)(draw, 1, cols).tolist() * rows),
    _triangular,
    _on_one_factor,
    _shift,
    *LONG_PATTERNS,
    _rotations,
    *[lambda draw, rows, cols: draw.dense(rows, cols)] * 2,
)
