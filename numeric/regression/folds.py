"""Cross-validation of every q at about the price of one fit.

One pass reduces each fold to a Gram matrix or, where that would lose digits, to a triangle. Training
sets and test errors are then put together from those, without returning to the rows.
"""

from collections.abc import Iterator
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numeric.gram import row_blocks
from numeric.inputs import Array, label_of, require_finite, row_labels
from numeric.regression.components import (
    Components,
    Preparation,
    from_all_rows,
    from_gram,
    from_triangle,
    residual_squares,
    shift_for,
    shifted,
    shifted_blocks,
)
from numeric.regression.qr import require_enough_rows, triangle

Folds = NDArray[np.unsignedinteger[Any]]  # the fold of each row, numbered from 0 with none empty
MOST_GRAM_ENTRIES = 2**22  # many folds that need more than this in all are taken one by one, as triangles
FEW_FOLDS = 32


def as_folds(folds: Any, n: int) -> Folds:
    """The fold of each row, from a number of folds or from one label a row."""
    if np.ndim(folds) == 0:
        if not isinstance(folds, Integral) or not 2 <= int(folds) <= n:
            raise ValueError(
                f"folds must be one label a row, or a whole number from 2 to the {n} rows of X, not {folds!r}"
            )
        k = int(folds)
        return np.tile(np.arange(k, dtype=np.min_scalar_type(k)), n // k + 1)[:n]
    labels = np.asarray(folds)
    if labels.shape != (n,):
        raise ValueError(
            f"folds must have a label for each of the {n} rows of X, but its shape is {labels.shape}"
        )
    missing = np.asarray(folds.isna()) if hasattr(folds, "isna") else labels != labels
    if labels.dtype == object and not missing.any():
        missing = np.array([label is None for label in labels])
    if missing.any():
        raise ValueError(f"folds has no label in row {label_of(int(missing.argmax()), row_labels(folds))}")
    if labels.dtype == object:
        labels = labels.astype(str)
    names = np.unique(labels)
    if len(names) < 2:
        raise ValueError("folds must have at least two different labels")
    return np.searchsorted(names, labels).astype(np.min_scalar_type(len(names)))


def cross_validate(
    X: Array, y: Array, folds: Folds, how: Preparation, source: Any
) -> tuple[Components, float, Array]:
    """What `decompose` gives, and for each q the sum of squared errors on the rows that were left out."""
    n, p = X.shape
    require_enough_rows(n, p, centred=how.center)
    k, shift = int(folds.max()) + 1, shift_for(X, y, how)
    if k <= FEW_FOLDS or k * (p + 2) ** 2 <= MOST_GRAM_ENTRIES:
        with np.errstate(over="ignore", invalid="ignore"):
            result = _by_grams(_fold_grams(X, y, folds, k, shift), shift, how)
        if result is not None:
            return result
    require_finite(X, "X", source)
    return _by_triangles(X, y, folds, shift, how, source)


def _fold_grams(X: Array, y: Array, folds: Folds, k: int, shift: Array) -> Array:
    """The Gram matrix of each fold's `shifted` rows, and a last one of zeros for leaving nothing out."""
    n, p = X.shape
    grams = np.zeros((k + 1, p + 2, p + 2))
    for rows in row_blocks(n, p // 2):  # longer blocks, since each is shared among the folds
        block = shifted(X[rows], y[rows], shift).take(folds[rows].argsort(kind="stable"), axis=0)
        start = 0
        for fold, count in enumerate(np.bincount(folds[rows]).tolist()):
            if count:
                own = block[start : start + count]
                grams[fold] += own.T @ own
                start += count
    return grams


def _by_grams(grams: Array, shift: Array, how: Preparation) -> tuple[Components, float, Array] | None:
    total = grams.sum(axis=0)
    found = from_gram(total - grams, total.diagonal(), shift, how)
    if found is None:
        return None
    # The last set is all the rows: it has no test errors, but its own give the residual sum of squares.
    errors = _error_forms(found)
    rss = residual_squares(errors[-1, -1], total)
    if rss is None:
        return None
    whole = Components(found.eigenvalues[-1], found.directions[-1], found.gamma[-1], found.means[-1] + shift)
    return whole, rss, np.einsum("kqi,kqi->q", errors @ grams, errors)


def _by_triangles(
    X: Array, y: Array, folds: Folds, shift: Array, how: Preparation, source: Any
) -> tuple[Components, float, Array]:
    n, p = X.shape
    members = np.split(folds.argsort(kind="stable"), np.bincount(folds).cumsum()[:-1])
    tests = [
        shifted(X[rows], y[rows], shift)
        if len(rows) <= p + 2
        else triangle(shifted_blocks(X, y, shift, rows), p + 2)
        for rows in members
    ]
    whole, rss = from_all_rows(_merged(tests), shift, n, how, source)
    press = np.zeros(p)
    for rows, test, training in zip(
        members, tests, _without_each(tests, np.zeros((p + 2, p + 2))), strict=True
    ):
        found = from_triangle(training, shift, n - len(rows), how)
        press += ((_error_forms(found) @ test.T) ** 2).sum(axis=1)
    return whole, rss, press


def _without_each(folds: list[Array], outside: Array) -> Iterator[Array]:
    """For each fold, the triangle of `outside` and all the other folds. Halving shares the work."""
    if len(folds) == 1:
        yield outside
        return
    first, second = folds[: len(folds) // 2], folds[len(folds) // 2 :]
    yield from _without_each(first, _merged([outside, *second]))
    yield from _without_each(second, _merged([outside, *first]))


def _merged(factors: list[Array]) -> Array:
    return triangle([np.vstack(factors)], factors[0].shape[1])


def _error_forms(found: Components) -> Array:
    """For each q, the vector whose product with a row [1, x, y] is the error of predicting y."""
    coefs = found.coefs()
    forms = np.empty((*coefs.shape[:-1], coefs.shape[-1] + 2))
    forms[..., 0], forms[..., 1:-1], forms[..., -1] = found.intercepts(coefs), coefs, -1
    return forms
