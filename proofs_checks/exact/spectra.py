"""All the eigenvalues of a symmetric matrix: exact where they are rational, and rigorous balls elsewhere."""

from itertools import pairwise

from flint import arb, arb_mat, fmpq, fmpq_mat, fmpq_poly

from proofs_checks.exact import enclosures
from proofs_checks.exact import matrices as mx
from proofs_checks.exact.instance import Undecided
from proofs_checks.exact.matrices import Matrix, Number


def _count_above(characteristic: fmpq_poly, bound: fmpq) -> int:
    """By Descartes' rule of signs, which is exact where all the roots are real."""
    signs = [c > 0 for c in characteristic(fmpq_poly([bound, 1])).coeffs() if c]
    return sum(a != b for a, b in pairwise(signs))


def _bracketed(matrix: Matrix, radius: fmpq) -> list[Number]:
    """Guesses that counting confirms, each widened by the radius. Isolating roots is slow near a tie."""
    blocks = mx.diagonal_blocks(matrix)
    guesses = sorted((x for block in blocks for x in enclosures.approximate_eigenvalues(block)), reverse=True)
    margin = (max(map(abs, guesses)) or fmpq(1)) / 2 ** (enclosures.PRECISION - 32)
    polynomial = matrix.charpoly()
    for place, guess in enumerate(guesses):
        if not _count_above(polynomial, guess + margin) <= place < _count_above(polynomial, guess - margin):
            raise Undecided("an eigenvalue was not found")
    return [arb(guess) + arb(0, arb(margin + radius).upper()) for guess in guesses]


def descending(matrix: Matrix) -> list[Number]:
    """With their repetitions, largest first. By Weyl's inequality none moves further than the matrix does."""
    if not mx.is_exact(matrix):
        return _bracketed(*enclosures.symmetric_centre(matrix))
    polynomial = matrix.charpoly()
    rational = {
        _count_above(polynomial, root) + repeat: root
        for root, count in polynomial.roots()
        for repeat in range(count)
    }
    balls = _bracketed(matrix, fmpq(0)) if len(rational) < matrix.nrows() else []
    return [rational[place] if place in rational else balls[place] for place in range(matrix.nrows())]


def eigenvalue_column(matrix: Matrix) -> Matrix:
    values = descending(matrix)
    kind = fmpq_mat if all(type(x) is fmpq for x in values) else arb_mat
    return kind(len(values), 1, values)
