"""Matrix-weighted averages, and the inverse of a sum of weights."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.linalg import lapack

from numeric.inputs import (
    Array,
    as_floats,
    column_labels,
    labelled,
    require_finite,
    require_same_rows,
    row_labels,
)
from numeric.regression.definite import as_semidefinite, cholesky


def weighted_average(weights: Iterable[Any], values: Iterable[Any]) -> Any:
    """(W1 + W2 + ...)^-1 (W1 V1 + W2 V2 + ...), for vectors or matrices V of one shape.

    Each weight is symmetric and positive semidefinite, and their sum is definite.
    """
    named_weights = {f"weights[{i}]": W for i, W in enumerate(weights)}
    named_values = {f"values[{i}]": V for i, V in enumerate(values)}
    if len(named_weights) != len(named_values) or not named_weights:
        raise ValueError(
            f"there must be one weight for each value, and at least one: "
            f"got {len(named_weights)} weights and {len(named_values)} values"
        )
    Ws = _semidefinite_matrices(named_weights)
    Vs = [as_floats(V, name) for name, V in named_values.items()]
    first = named_values["values[0]"]
    for (name, source), V in zip(named_values.items(), Vs, strict=True):
        if V.ndim not in (1, 2) or len(V) != len(Ws[0]):
            raise ValueError(
                f"{name} must have {len(Ws[0])} rows, like its weight, but its shape is {V.shape}"
            )
        if V.shape != Vs[0].shape:
            raise ValueError(f"{name} has shape {V.shape}, but values[0] has shape {Vs[0].shape}")
        require_finite(V, name, source)
        own, expected = column_labels(source), column_labels(first)
        if V.ndim == 2 and own is not None and expected is not None and not own.equals(expected):
            raise ValueError(f"values[0] and {name} have different column labels")
    require_same_rows(**named_weights, **named_values)
    U = cholesky(np.sum(Ws, axis=0), "the sum of the weights", named_weights["weights[0]"])
    average = lapack.dpotrs(U, sum(W @ V for W, V in zip(Ws, Vs, strict=True)))[0]
    return labelled(average, row_labels(first), column_labels(first))


def woodbury_inverse(W1_inverse: Any, W2_inverse: Any) -> Any:
    """(W1 + W2)^-1 from A = W1^-1 and B = W2^-1, inverting neither.

    The identity A - A (A + B)^-1 A is evaluated as A (A + B)^-1 B, which is equal to it and does not
    cancel when B is far smaller than A.
    """
    named = {"W1_inverse": W1_inverse, "W2_inverse": W2_inverse}
    A, B = _semidefinite_matrices(named)
    require_same_rows(**named)
    U = cholesky(A + B, "W1_inverse + W2_inverse", W1_inverse)
    product = lapack.dtrtrs(U, A, trans=1)[0].T @ lapack.dtrtrs(U, B, trans=1)[0]
    return labelled((product + product.T) / 2, row_labels(W1_inverse), column_labels(W1_inverse))


def _semidefinite_matrices(named: dict[str, Any]) -> list[Array]:
    """The inputs as semidefinite matrices of one size."""
    matrices = [as_semidefinite(data, name) for name, data in named.items()]
    for name, matrix in zip(named, matrices, strict=True):
        if matrix.shape != matrices[0].shape:
            raise ValueError(
                f"{name} has shape {matrix.shape}, but {next(iter(named))} has shape {matrices[0].shape}"
            )
    return matrices
