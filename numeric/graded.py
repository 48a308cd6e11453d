"""A QR factorisation for matrices whose rows or columns are on vastly different scales.

Householder's method with pivoting in both rows and columns (Powell and Reid) keeps the digits of the small
ones. But where large ones are dependent, their rounding errors would be left over and pass for data. So the
size that each entry's error is relative to is followed through the steps, and an entry that has cancelled to
within that error is made zero.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from numeric.inputs import Array

GRADED = 1e4  # scales further apart than this need such care


class Graded(NamedTuple):
    """Q'A[:, order] is `R` over zeros. Q'right is `top` over `rest`. R has as many rows as A has rank."""

    R: Array
    order: NDArray[np.intp]
    top: Array
    rest: Array
    errors: Array  # of the entries of [R, top], with the columns of R in their first order


def graded_qr(A: Array, right: Array, errors: Array) -> Graded:
    """Factorise A and transform `right`. `errors` bounds the rounding error in each entry of [A, right]."""
    p = A.shape[1]
    M, errors, order = np.hstack([A, right]), errors.copy(), np.arange(p)
    rank = 0
    for k in range(min(len(M), p) + 1):
        block, error = M[k:, k:], errors[k:, k:]
        block[np.abs(block) <= error] = 0.0
        sizes = np.abs(block[:, : p - k])
        if not sizes.any():
            break
        i, j = np.add(np.unravel_index(sizes.argmax(), sizes.shape), k)
        for matrix in (M, errors):
            matrix[[k, i]] = matrix[[i, k]]
            matrix[:, [k, j]] = matrix[:, [j, k]]
        order[[k, j]] = order[[j, k]]
        v = block[:, 0] / block[0, 0]
        v[0] += np.linalg.norm(v)
        v *= np.sqrt(2) / np.linalg.norm(v)
        block -= np.outer(v, v @ block)
        block[1:, 0] = 0.0
        mixing = np.abs(v)[:, None] / np.sqrt(2)
        np.maximum(error, mixing * (mixing * error).max(axis=0), out=error)
        rank += 1
    errors[:, :p] = errors[:, np.argsort(order)]
    return Graded(M[:rank, :p], order, M[:rank, p:], M[rank:, p:], errors[:rank])
