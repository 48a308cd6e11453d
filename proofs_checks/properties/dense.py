"""Dense matrices of floats with given properties, for sizes at which exact arithmetic is too slow."""

from collections.abc import Collection

import numpy as np

from proofs_checks.exact.elements import REGULAR
from proofs_checks.exact.numerical.floats import Array
from theory.language.properties import DEFINITE, LOWER, SEMIDEFINITE, UPPER

_SPREAD = 8.0  # of the singular values


def _orthonormal(random: np.random.Generator, rows: int, cols: int) -> Array:
    return np.linalg.qr(random.standard_normal((rows, cols)))[0]


def _singular_values(random: np.random.Generator, count: int) -> Array:
    return _SPREAD ** random.uniform(-0.5, 0.5, count)


def _symmetric(vectors: Array, values: Array) -> Array:
    product = (vectors * values) @ vectors.T
    return (product + product.T) / 2


def dense(random: np.random.Generator, rows: int, cols: int, kinds: Collection[str]) -> Array:
    """It may miss one of an unusual combination of properties, so check it."""
    side = min(rows, cols)
    is_positive, is_regular = DEFINITE in kinds or SEMIDEFINITE in kinds, not REGULAR.isdisjoint(kinds)
    values = _singular_values(random, side) * (1 if is_positive else random.choice([-1, 1], side))
    if "diagonal" in kinds:
        return np.diag(values)
    if "orthogonal" in kinds or "orthonormal columns" in kinds:
        return _orthonormal(random, rows, cols)
    if "projector" in kinds or "idempotent" in kinds:
        return _symmetric(_orthonormal(random, rows, int(random.integers(1, rows + 1))), np.ones(1))
    if LOWER in kinds or UPPER in kinds:
        longer = max(rows, cols)
        square = _symmetric(_orthonormal(random, longer, longer), _singular_values(random, longer))
        return np.linalg.cholesky(square, upper=UPPER in kinds)[:rows, :cols]
    if is_positive and not is_regular and random.random() < 0.25:
        factor = random.integers(-2, 3, (rows, (rows + 1) // 2)).astype(float)
        return factor @ factor.T  # exactly singular
    if is_positive or "symmetric" in kinds:
        return _symmetric(_orthonormal(random, rows, rows), values)
    if "skew" in kinds:
        upper = np.triu(random.standard_normal((rows, rows)), 1)
        return upper - upper.T
    if side > 1 and (is_regular or random.random() < 0.5):
        return (_orthonormal(random, rows, side) * values) @ _orthonormal(random, cols, side).T
    return random.standard_normal((rows, cols))
