"""What ridge and the lasso return: one fitted model for each penalty."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from numeric import inputs
from numeric.inputs import Array, Labels

DEFAULT_LENGTH = 100


@dataclass(frozen=True, eq=False)
class Path:
    """`intercepts[i]` and `coefs[i]`, in the units of X, are the fit at `lambdas[i]`.

    `rss` is each fit's weighted residual sum of squares, and `df` its degrees of freedom with the intercept.
    `columns` holds the labels of a DataFrame's columns.
    """

    lambdas: Array
    intercepts: Array
    coefs: Array
    rss: Array
    df: Array
    columns: Labels = None

    def predict(self, X: Any) -> Array:
        """The predictions for the rows of `X`, with one column for each lambda."""
        matrix = inputs.as_matrix(inputs.in_column_order(X, self.columns, "X"))
        if matrix.shape[1] != self.coefs.shape[1]:
            raise ValueError(f"X has {matrix.shape[1]} columns, but the path has {self.coefs.shape[1]}")
        return np.asarray(self.intercepts + matrix @ self.coefs.T)


def read_lambdas(lambdas: Any) -> Array:
    """A user's penalties, in the order given."""
    values = inputs.as_vector(np.atleast_1d(lambdas), "lambdas").copy()
    if not len(values):
        raise ValueError("lambdas is empty")
    if values.min() < 0:
        raise ValueError(f"lambdas must not be negative, but one is {values.min():g}")
    return values
