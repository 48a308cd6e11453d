"""The Loewner order between floating-point matrices."""

from typing import Any

import numpy as np

from proofs_checks.exact.numerical.floats import Array
from proofs_checks.properties.cases import as_code


class OrderError(AssertionError):
    """A <= B is false. `direction` is a unit vector x with x'Ax > x'Bx (or >=, for the strict order)."""

    direction: Array


def assert_loewner(
    A: Any, B: Any, *, strict: bool = False, rtol: float | None = None, atol: float = 0
) -> None:
    """Asserts that A <= B: that B - A is positive semidefinite, or with `strict` definite, beyond rounding.

    Each coordinate is measured against its own entries on the two diagonals, of which it is allowed the share
    `rtol` (by default 1e-9, and 1e-4 in single precision), plus `atol`. A bare 0 is the zero matrix.

    Unless both are clearly definite, each may also miss by 16 n eps of the largest entry, which cancellation
    leaves. Give `atol` if both may be nothing but rounding. A matrix that is not symmetric, or holds NaN,
    fails.
    """
    __tracebackhide__ = True
    given = [np.asarray(matrix) for matrix in (A, B)]
    single = any(matrix.dtype == np.float32 for matrix in given)
    rtol = (1e-4 if single else 1e-9) if rtol is None else rtol
    if not (rtol >= 0 and atol >= 0):
        raise ValueError(f"rtol and atol must be at least 0, not {rtol} and {atol}")
    A, B = _square(*given)
    size = max(np.abs(A).max(), np.abs(B).max()) or 1.0
    a, b, eps = A / size, B / size, float(np.finfo(np.float32 if single else np.float64).eps)

    # Entries far below the largest may be what cancellation left. In two definite matrices they are units.
    floor = 0 if _is_definite(a) and _is_definite(b) else 16 * len(a) * eps
    own = np.maximum(np.abs(np.diag(a)), np.abs(np.diag(b)))
    slack = rtol * own + floor + atol / size
    root = np.sqrt(np.maximum(slack, eps * own))
    for name, matrix, original in (("A", a, A), ("B", b, B)):
        excess = np.abs(matrix - matrix.T) / root / root[:, None]
        if excess.max() > 2:
            i, j = np.unravel_index(excess.argmax(), excess.shape)
            raise AssertionError(
                f"{name} is not symmetric: {name}[{i}, {j}] is {original[i, j]}, "
                f"and {name}[{j}, {i}] is {original[j, i]}"
            )
    gap = (b - a + (b - a).T) / 2 + np.diag(-slack if strict else slack)
    scaled = gap / root / root[:, None]
    if _has_cholesky(scaled):
        return
    values, vectors = np.linalg.eigh(scaled)
    if values[0] < 0 or (strict and values[0] == 0):
        raise _refutation(A, B, vectors[:, 0] / root, strict)


def _square(A: Array, B: Array) -> tuple[Array, Array]:
    __tracebackhide__ = True
    if A.dtype.kind == "c" or B.dtype.kind == "c":
        raise ValueError("the matrices must be real")
    A, B = (
        np.zeros(other.shape) if not own.ndim and own == 0 else own.astype(float)
        for own, other in ((A, B), (B, A))
    )
    A, B = (matrix.reshape(1, 1) if matrix.size == 1 else matrix for matrix in (A, B))
    if A.ndim != 2 or A.shape != B.shape or A.shape[0] != A.shape[1] or not A.size:
        raise ValueError(
            f"A and B must be square and of one size, but their shapes are {A.shape} and {B.shape}"
        )
    for name, matrix in (("A", A), ("B", B)):
        if not np.isfinite(matrix).all():
            i, j = np.argwhere(~np.isfinite(matrix))[0]
            raise AssertionError(f"{name}[{i}, {j}] is {matrix[i, j]}")
    return A, B


def _is_definite(matrix: Array) -> bool:
    """Whether it is clearly so, once its diagonal is scaled to 1."""
    if np.diag(matrix).min() <= 0:
        return False
    root = np.sqrt(np.diag(matrix))
    return _has_cholesky((matrix + matrix.T) / 2 / root / root[:, None] - 1e-6 * np.eye(len(root)))


def _has_cholesky(matrix: Array) -> bool:
    """Whether it is positive definite, at a fraction of the cost of its eigenvalues."""
    try:
        return bool(np.isfinite(np.linalg.cholesky(matrix).diagonal()).all())
    except np.linalg.LinAlgError:
        return False


def _refutation(A: Array, B: Array, x: Array, strict: bool) -> OrderError:
    x = x / x[np.abs(x).argmax()]
    x = x / np.linalg.norm(x) + 0.0
    error = OrderError(
        f"A {'<' if strict else '<='} B is false in the Loewner order: "
        f"x'Ax = {x @ A @ x:.12g} and x'Bx = {x @ B @ x:.12g} in the direction\n\n    x = {as_code(x)}"
    )
    error.direction = x
    return error
