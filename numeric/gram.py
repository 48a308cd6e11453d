"""Weighted Gram matrices in one pass over the rows, a block at a time, so that X is never copied."""

from collections.abc import Iterator

import numpy as np

from numeric.inputs import Array

BLOCK_ENTRIES = 2**16  # half a megabyte: a block stays in cache between its products
LEAST_BLOCK_ROWS = 256  # with fewer, adding up the p x p products costs more than forming them


def row_blocks(n: int, p: int) -> Iterator[slice]:
    """Slices that cover the rows of an n x p matrix, each small enough to stay in cache."""
    step = max(BLOCK_ENTRIES // max(p, 1), LEAST_BLOCK_ROWS)
    return (slice(start, start + step) for start in range(0, n, step))


def gram(X: Array, y: Array | None = None, weights: Array | None = None, shift: Array | None = None) -> Array:
    """Z' diag(weights) Z for Z = [X, y] - shift: p x p, or with y as one more last row and column.

    The weights must not be negative. `shift` has one entry for each column of Z. NaN, infinity and
    overflow raise no warning: they show as a diagonal entry that is not finite.
    """
    n, p = X.shape
    result = np.zeros((p + (y is not None),) * 2)
    with np.errstate(over="ignore", invalid="ignore"):
        for rows in row_blocks(n, p):
            root = None if weights is None else np.sqrt(weights[rows])
            block = _prepared(X[rows], None if shift is None else shift[:p], root)
            result[:p, :p] += block.T @ block
            if y is not None:
                response = _prepared(y[rows, None], None if shift is None else shift[p:], root)[:, 0]
                result[p, :p] += response @ block
                result[p, p] += response @ response
    if y is not None:
        result[:p, p] = result[p, :p]
    return result


def _prepared(block: Array, shift: Array | None, root: Array | None) -> Array:
    """(block - shift) * root, laid out so that BLAS can take it."""
    if shift is not None:
        block = block - shift
        if root is not None:
            block *= root[:, None]
        return block
    if root is not None:
        return block * root[:, None]
    return block if block.itemsize in block.strides and min(block.strides) > 0 else block.copy()


def centred_gram(X: Array, y: Array | None = None, weights: Array | None = None) -> tuple[Array, Array]:
    """The Gram matrix of [X, y] about its weighted column means, and those means.

    The means are subtracted before the products are taken, so a large offset costs no digits.
    """
    shares = np.full(len(X), 1 / len(X)) if weights is None else weights / weights.sum()
    with np.errstate(over="ignore", invalid="ignore"):
        means = shares @ X if y is None else np.append(shares @ X, shares @ y)
    return gram(X, y, weights, means), means
