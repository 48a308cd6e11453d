"""What all fitted models share: rows to predict, and tables of text."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from numeric.inputs import Array, Labels, as_matrix, in_column_order, is_pandas, row_labels
from numeric.output import aligned


def new_rows(X: Any, p: int, columns: Labels) -> tuple[Array, Labels]:
    """Rows to predict, in the fit's column order, and their labels. Unless p is 1, a vector is one row."""
    if is_pandas(X) and (X.ndim == 2 or p > 1):
        X = in_column_order(X if X.ndim == 2 else X.to_frame().T, columns, "X")
    values = as_matrix(X)
    if values.shape == (p, 1) and np.ndim(X) == 1:
        values = values.T
    if values.shape[1] != p:
        raise ValueError(f"X has {values.shape[1]} columns, but the model was fitted to {p}")
    return values, row_labels(X)


def column_names(p: int, columns: Labels) -> list[str]:
    """The labels of the columns as text, or x0, x1, ... if they have none."""
    return [f"x{j}" for j in range(p)] if columns is None else [str(label) for label in columns]


def text_table(columns: Mapping[str, Iterable[Any]]) -> str:
    """Columns under their headings: the first aligned left, the others right, numbers to six digits."""
    cells = [
        [heading, *(value if isinstance(value, str) else f"{value:.6g}" for value in values)]
        for heading, values in columns.items()
    ]
    return "\n".join(aligned(list(zip(*cells, strict=True))))


def require_probability(value: float, name: str) -> None:
    """Refuse a level that is not strictly between 0 and 1."""
    if not 0 < value < 1:
        raise ValueError(f"{name} must be between 0 and 1, but it is {value}")
