"""The residual and the gradient of least squares with about 36 more bits than float64, on any platform.

Each factor is cut into slices so short that BLAS multiplies and adds them without rounding (Ozaki's
scheme), and the partial products are then added with their rounding errors kept.
"""

import numpy as np

from numeric.gram import row_blocks
from numeric.inputs import Array

Slices = tuple[Array, Array, Array]


def compensated_gradient(
    X: Array, y: Array, weights: Array | None, coef: Array, units: Array
) -> tuple[Array, float]:
    """Z'W r and r'W r, for Z = X / units and r = y - Z coef.

    `units` are powers of two that bring the entries of each column into [-1, 1].
    """
    n, p = X.shape
    gradient, gradient_low, rss = np.zeros(p), np.zeros(p), 0.0
    for rows in row_blocks(n, p):
        block = X[rows] / units
        bits = (52 - max(block.shape).bit_length()) // 2
        first, second, rest = _slices(block, 1.0, bits)
        residual, low = _add_product(y[rows], 0.0, (first.T, second.T, rest.T), -coef, 0.0, bits)
        weight = 1.0 if weights is None else weights[rows]
        weighted = weight * residual
        gradient, gradient_low = _add_product(
            gradient, gradient_low, (first, second, rest), weighted, weight * low, bits
        )
        rss += float(weighted @ residual)
    return gradient, rss


def power_of_two_above(values: Array | float) -> Array:
    """For each value, the least power of two that exceeds its size, as far as float64 goes."""
    return np.asarray(np.ldexp(1.0, np.minimum(np.frexp(values)[1], 1023)))


def _slices(values: Array, bound: Array | float, bits: int) -> Slices:
    """Three arrays that add up to `values`: the `bits` bits below `bound`, the next as many, the rest."""
    # Adding and subtracting a large constant rounds to that constant's last place.
    rounder = bound * 1.5 * 2.0 ** (52 - bits)
    first = values + rounder
    first -= rounder
    rest = values - first
    rounder = rounder / 2.0**bits
    second = rest + rounder
    second -= rounder
    rest -= second
    return first, second, rest


def _add_product(
    high: Array, low: Array | float, matrix: Slices, vector: Array, vector_low: Array | float, bits: int
) -> tuple[Array, Array]:
    """(high + low) + (vector + vector_low) @ matrix, as a rounded value and its rounding error."""
    parts = np.array(_slices(vector, power_of_two_above(np.abs(vector).max()), bits))
    parts[2] += vector_low
    first, second = parts @ matrix[0], parts @ matrix[1]
    high, error = _two_sum(high, first[0])
    high, next_error = _two_sum(high, first[1] + second[0])
    rounded_terms = first[2] + second[1] + second[2] + vector @ matrix[2]
    return _two_sum(high, low + error + next_error + rounded_terms)


def _two_sum(a: Array, b: Array) -> tuple[Array, Array]:
    """a + b rounded, and exactly what the rounding lost (Knuth)."""
    total = a + b
    b_part = total - a
    return total, (a - (total - b_part)) + (b - b_part)
