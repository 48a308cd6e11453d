"""Weighted Gram matrices in one pass over the rows, a block at a time, so that X is never copied."""

from collections.abc import Iterator

import numpy as np

from numeric.inputs import Array

BLOCK_ENTRIES = 2**16  # half a megabyte: a block stays in cache between its products
LEAST_BLOCK_ROWS = 256  # with fewer, or fewer than 2 p, adding up the p x p products is slow


def row_blocks(n: int, p: int) -> Iterator[slice]:
    """Slices that cover the rows of an n x p matrix, each small enough to stay in cache."""
    step = max(BLOCK_ENTRIES // max(p, 1), LEAST_BLOCK_ROWS, 2 * p)
    return (slice(start, start + step) for start in range(0, n, step))


def gram(
    X: Array,
    y: Array | None = None,
    weights: Array | None = None,
    shift: Array | None = None,
    *,
    ones: bool = False,
) -> Array:
    """Z' diag(weights) Z for Z = [X, y] - shift: p x p, or with y as one more last row and column.

    The weights must not be negative. `shift` has one entry for each column of Z. `ones` puts a column
    of ones before the others, so that the first row holds the total weight and the column sums.
    NaN, infinity and overflow raise no warning: they show as a diagonal entry that is not finite.
    """
    n, p = X.shape
    first = 1 if ones else 0
    own = slice(first, first + p)
    width = own.stop if y is None else own.stop + 1
    result = np.zeros((width, width))
    with np.errstate(over="ignore", invalid="ignore"):
        for rows in row_blocks(n, p):
            root = None if weights is None else np.sqrt(weights[rows])
            block = _prepared(X[rows], None if shift is None else shift[:p], root)
            result[own, own] += block.T @ block
            if ones:
                constant = np.ones(len(block)) if root is None else root
                result[0, own] += constant @ block
                result[0, 0] += constant @ constant
            if y is not None:
                response = _prepared(y[rows, None], None if shift is None else shift[p:], root)[:, 0]
                result[-1, own] += response @ block
                result[-1, -1] += response @ response
                if ones:
                    result[0, -1] += constant @ response
    if y is not None:
        result[own, -1] = result[-1, own]
    if ones:
        result[:, 0] = result[0]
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
