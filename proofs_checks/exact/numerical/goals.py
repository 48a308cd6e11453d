"""Conditions as float residuals and margins, and the way back from floats to rationals."""

from collections.abc import Callable
from fractions import Fraction

import numpy as np
from flint import fmpq

from proofs_checks.exact.conditions import FULL_RANKS, ORDERS
from proofs_checks.exact.graph import Condition
from proofs_checks.exact.numerical.floats import Array, Batch, eigenvalues, length
from proofs_checks.exact.numerical.portable import product
from theory.language.properties import LOWER, UPPER


def _gram_error(a: Array) -> Array:
    return product(a.mT, a) - np.eye(a.shape[-1])


# What each kind says is zero. An order says that its difference is symmetric.
RESIDUALS: dict[str, Callable[[Array], Array]] = {
    "zero": lambda a: a,
    **dict.fromkeys(("symmetric", *ORDERS), lambda a: a - a.mT),
    "skew": lambda a: a + a.mT,
    "diagonal": lambda a: a * (1 - np.eye(a.shape[-1])),
    LOWER: lambda a: np.triu(a, 1),
    UPPER: lambda a: np.tril(a, -1),
    "idempotent": lambda a: product(a, a) - a,
    "projector": lambda a: product(a.mT, a) - a,
    **dict.fromkeys(("orthogonal", "orthonormal columns"), _gram_error),
}


def residual(batch: Batch, goal: Condition) -> Array:
    matrix = RESIDUALS[goal.kind](batch.value(goal.node))
    return matrix.reshape(*matrix.shape[:-2], -1)


def margins(batch: Batch, goal: Condition) -> Array:
    """Rising numbers, all positive where an order, a full rank or `nonzero` holds with room to spare."""
    matrix = batch.value(goal.node)
    batch.charge(matrix, 10 if matrix.shape[-1] > 1 else 1)
    if goal.kind in FULL_RANKS:
        gram = product(matrix, matrix.mT) if goal.kind == "full row rank" else product(matrix.mT, matrix)
        return np.sqrt(np.abs(eigenvalues(gram)))
    if goal.kind in ORDERS:
        return eigenvalues(matrix) + 0 * matrix[..., 0]  # which carries over what is not a number
    return length(matrix)[..., None]


def margin(batch: Batch, goal: Condition) -> Array:
    return margins(batch, goal)[..., 0]


def binding(batch: Batch, goals: list[Condition]) -> list[Condition]:
    """The conditions whose equation does not hold by itself at these generic points."""

    def binds(goal: Condition) -> bool:
        scale = sum(length(batch.value(side)) for side in goal.sides or (goal.node,))
        return bool(np.median(np.abs(residual(batch, goal)).max(axis=-1) / (scale + 1e-30)) > 1e-7)

    return [goal for goal in goals if goal.kind in RESIDUALS and binds(goal)]


def fraction(x: float, denominator: int) -> fmpq:
    """The nearest fraction whose denominator is at most this."""
    nearest = Fraction(x).limit_denominator(denominator)
    return fmpq(nearest.numerator, nearest.denominator)
