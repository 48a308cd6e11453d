"""The functions and constants of the claim language, under the same names."""

from collections.abc import Sequence

from theory.language import Problem, Term
from theory.symbolic.expressions import Expression, Operand, apply, lift, size_of
from theory.symbolic.places import here

# It takes its size from the context, and `I(n)` has one.
I = Expression(Term("identity"))


def zeros(rows: Operand, cols: Operand) -> Expression:
    """A plain 0 takes its shape from the context."""
    return apply("zeros", value=(size_of(lift(rows)), size_of(lift(cols))))


def ones(rows: Operand) -> Expression:
    """The column of ones."""
    return apply("ones", value=(size_of(lift(rows)),))


def block(rows: Sequence[Sequence[Operand]]) -> Expression:
    """`block([[A, B], [C, D]])`."""
    if not isinstance(rows, Sequence) or not rows or not all(isinstance(r, Sequence) and r for r in rows):
        raise Problem("syntax", "a block matrix is a list of rows", here(), "write `block([[A, B], [C, D]])`")
    if len({len(row) for row in rows}) > 1:
        return vstack(*(hstack(*row) for row in rows))
    cells = [cell for row in rows for cell in row]
    return lift(cells[0]) if len(cells) == 1 else apply("block", *cells, value=(len(rows), len(rows[0])))


def hstack(*blocks: Operand) -> Expression:
    """Blocks side by side: `[A, B]`."""
    return block([blocks])


def vstack(*blocks: Operand) -> Expression:
    """Blocks one above the other: `[A; B]`."""
    return block([[cell] for cell in blocks])


def diag(first: Operand, *rest: Operand) -> Expression:
    """The diagonal matrix of one vector, or the block diagonal of several matrices."""
    return apply("diag", first, *rest)


def Cov(u: Operand, v: Operand | None = None) -> Expression:
    """The covariance matrix of a vector, or between two."""
    return apply("Cov", u) if v is None else apply("Cov", u, v)


def pinv(A: Operand) -> Expression:
    """The Moore-Penrose inverse."""
    return apply("pinv", A)


def sqrt(A: Operand) -> Expression:
    """The positive semidefinite root."""
    return apply("sqrt", A)


def tr(A: Operand) -> Expression:
    """The trace."""
    return apply("tr", A)


def det(A: Operand) -> Expression:
    """The determinant."""
    return apply("det", A)


def rank(A: Operand) -> Expression:
    """The rank, as a number."""
    return apply("rank", A)


def norm(A: Operand) -> Expression:
    """Euclidean for a vector, Frobenius for a matrix."""
    return apply("norm", A)


def lmax(A: Operand) -> Expression:
    """The largest eigenvalue of a symmetric matrix."""
    return apply("lmax", A)


def lmin(A: Operand) -> Expression:
    """The smallest eigenvalue of a symmetric matrix."""
    return apply("lmin", A)


def kron(A: Operand, B: Operand) -> Expression:
    """The Kronecker product."""
    return apply("kron", A, B)


def hadamard(A: Operand, B: Operand) -> Expression:
    """The entrywise product."""
    return apply("hadamard", A, B)


def vec(A: Operand) -> Expression:
    """The columns, stacked."""
    return apply("vec", A)


def E(u: Operand) -> Expression:
    """The mean."""
    return apply("E", u)


def Var(u: Operand) -> Expression:
    """The same as Cov(u)."""
    return apply("Var", u)


def Bias(u: Operand, target: Operand) -> Expression:
    """E[u - target]."""
    return apply("Bias", u, target)


def MSEM(u: Operand, target: Operand) -> Expression:
    """The mean squared error matrix, E[(u - target)(u - target)']."""
    return apply("MSEM", u, target)


def MSE(u: Operand, target: Operand) -> Expression:
    """The trace of the mean squared error matrix."""
    return apply("MSE", u, target)
