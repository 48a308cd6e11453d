"""What is trusted of the eigenvalues of (A + A') / 2: the spectral theorem, and their order."""

from flint import fmpq

from proofs_checks.kernel.algebra import Poly, require
from proofs_checks.kernel.functions import diagvec, eig, eigenbasis, place, rank, sqrt
from proofs_checks.kernel.indices import is_unit


def decomposition(A: Poly) -> list[Poly]:
    """Two zeros: the matrix is Q diag(eig(A)) Q' for its eigenbasis Q, and Q'Q = I."""
    Q = eigenbasis(A)
    return [(A + A.T).scaled(fmpq(1, 2)) - Q * diagvec(eig(A)) * Q.T, Q.T * Q - A.algebra.identity(A.rows)]


def position(unit: Poly) -> Poly:
    """The place of a column of the identity, from 1. Each injection before it adds its offset."""
    algebra, total = unit.algebra, unit.algebra.number(1)
    require(is_unit(unit), "a place needs a column of the identity")
    for letter in "".join(word for _, word in unit.terms):
        kind, args, _, _ = algebra.atoms[letter]
        total += (
            algebra.count(args[0]) if kind == "injection" else place(algebra.word(letter)) - algebra.number(1)
        )
    return total


def counts(A: Poly, unit: Poly) -> list[Poly]:
    """Two nonnegative numbers: at most j - 1 eigenvalues are above the j-th, and at most n - j below it."""
    algebra, j = A.algebra, position(unit)
    require(unit.rows is A.rows, "the place is not one of this matrix")
    M = (A + A.T).scaled(fmpq(1, 2)) - unit.T * eig(A) * algebra.identity(A.rows)
    size = sqrt(M * M)
    return [j - algebra.number(1) - rank(size + M), algebra.count(A.rows) - j - rank(size - M)]
