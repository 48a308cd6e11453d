"""Array-likes and pandas objects in, checked float64 arrays out, and their labels put back on results.

An array that is already float64 is not copied, so callers must not write to what they get here.
Rows and columns are counted from 0 in messages. pandas is imported only to label a result.
"""

import sys
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
Labels: TypeAlias = Any  # a pandas Index, or None for input that has no labels


def is_pandas(data: Any) -> bool:
    """Whether `data` is a Series or a DataFrame."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(data, pandas.Series | pandas.DataFrame)


def row_labels(data: Any) -> Labels:
    """The index of a pandas object, the `row_labels` of one of our own that was made from one, or None."""
    if is_pandas(data):
        return data.index
    return getattr(data, "row_labels", None)


def first_row_labels(*inputs: Any) -> Labels:
    """The row labels of the first input that has any, or None."""
    return next((labels for labels in map(row_labels, inputs) if labels is not None), None)


def column_labels(data: Any) -> Labels:
    """The columns of a DataFrame, the name of a Series as one column, or None."""
    if not is_pandas(data):
        return None
    return data.columns if data.ndim == 2 else data.to_frame().columns


def labelled(values: Any, index: Labels, columns: Labels = None) -> Any:
    """`values` as a Series or DataFrame with these labels, or unchanged if there are none."""
    if index is None and columns is None:
        return values
    import pandas

    if np.ndim(values) == 1:
        return pandas.Series(values, index=index)
    return pandas.DataFrame(values, index=index, columns=columns)


def label_of(position: int, labels: Labels) -> str:
    """A row or column as a message names it: its label if it has one, else its position."""
    return str(position) if labels is None else repr(labels[position : position + 1].tolist()[0])


def name_columns(positions: Iterable[int], labels: Labels) -> str:
    """Columns as a message names them: "column 2", or "columns 'a', 'b' and 'c'"."""
    *others, last = (label_of(int(j), labels) for j in positions)
    return f"columns {', '.join(others)} and {last}" if others else f"column {last}"


def as_floats(data: Any, name: str) -> Array:
    """`data` as a float64 array of any shape. Missing and masked entries become NaN."""
    if type(data) is np.ndarray and data.dtype == np.float64:
        return data
    if is_pandas(data):
        return _pandas_floats(data, name)
    if hasattr(data, "toarray"):
        raise ValueError(f"{name} is a sparse matrix: pass {name}.toarray()")
    try:
        array = np.asarray(data)
        if array.dtype.kind in "cmM":
            raise TypeError(f"its type is {array.dtype}")
        floats = array.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must be a rectangular array of real numbers: {error}") from None
    return np.where(np.ma.getmaskarray(data), np.nan, floats) if hasattr(data, "mask") else floats


def _pandas_floats(data: Any, name: str) -> Array:
    kinds = {dtype.kind for dtype in (data.dtypes if data.ndim == 2 else [data.dtype])}
    if kinds <= set("biuf"):
        return np.asarray(data.to_numpy(dtype=np.float64, na_value=np.nan))
    if data.ndim == 2:
        return np.column_stack(
            [_pandas_floats(column, f"column {label!r} of {name}") for label, column in data.items()]
        )
    return as_floats(
        np.where(data.isna(), np.nan, data.astype(object)) if "O" in kinds else data.values, name
    )


def require_finite(values: Array, name: str, source: Any = None) -> None:
    """Refuse NaN and infinity, naming the first one's place by the labels of `source`."""
    # The extremes are finite only if all entries are, and finding them needs no array of the same size.
    if values.size == 0 or (-np.inf < values.min() and values.max() < np.inf):
        return
    place = np.unravel_index(np.argmin(np.isfinite(values)), values.shape)
    what = "a missing value (NaN)" if np.isnan(values[place]) else "an infinite value"
    axes = zip(("row", "column"), place, (row_labels(source), column_labels(source)), strict=False)
    where = ", ".join(f"{axis} {label_of(int(position), labels)}" for axis, position, labels in axes)
    raise ValueError(f"{name} has {what} in {where}" if where else f"{name} is {what}")


def as_matrix(data: Any, name: str = "X", *, check_finite: bool = True) -> Array:
    """`data` as a matrix that is not empty. A vector is one column.

    A caller that forms the Gram matrix can save a pass with `check_finite=False`, and call
    `require_finite` only when the diagonal of that matrix is not finite.
    """
    values = as_floats(data, name)
    if values.ndim == 1:
        values = values[:, None]
    if values.ndim != 2:
        raise ValueError(f"{name} must be a matrix, but its shape is {values.shape}")
    if values.size == 0:
        raise ValueError(f"{name} is empty: its shape is {values.shape}")
    if check_finite:
        require_finite(values, name, data)
    return values


def as_vector(
    data: Any, name: str, length: int | None = None, *, against: str = "X", unit: str = "rows"
) -> Array:
    """`data` as a finite vector, with one entry for each of the `length` rows (or `unit`) of `against`."""
    values = as_floats(data, name)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1:
        raise ValueError(f"{name} must be a vector, but its shape is {values.shape}")
    if length is not None and len(values) != length:
        raise ValueError(f"{name} has {len(values)} entries, but {against} has {length} {unit}")
    require_finite(values, name, data)
    return values


def as_weights(
    data: Any, length: int | None = None, name: str = "weights", *, positive: bool = False, against: str = "X"
) -> Array:
    """`data` as a vector of weights: none negative, not all zero, and if `positive` none zero."""
    values = as_vector(data, name, length, against=against)
    bad = values <= 0 if positive else values < 0
    if bad.any():
        row = int(bad.argmax())
        raise ValueError(
            f"{name} must {'be positive' if positive else 'not be negative'}, "
            f"but row {label_of(row, row_labels(data))} is {values[row]:g}"
        )
    if not values.any():
        raise ValueError(f"{name} has no entry above zero")
    return values


def require_same_rows(**inputs: Any) -> None:
    """Refuse labelled inputs of one length whose row labels differ, since rows are paired by position."""
    indexed = [(name, index) for name, data in inputs.items() if (index := row_labels(data)) is not None]
    for name, index in indexed[1:]:
        first_name, first = indexed[0]
        if len(index) == len(first) and not index.equals(first):
            row = next((i for i in range(len(first)) if not index[i : i + 1].equals(first[i : i + 1])), 0)
            raise ValueError(
                f"{first_name} and {name} have different row labels: at position {row}, "
                f"{label_of(row, first)} and {label_of(row, index)}. Align them, or pass arrays"
            )


def require_missing_rule(missing: str) -> None:
    """Refuse any word but the two that say what to do about a missing value."""
    if missing not in ("error", "omit"):
        raise ValueError(f"missing must be 'error' or 'omit', not {missing!r}")


def in_column_order(data: Any, columns: Labels, name: str) -> Any:
    """A DataFrame's columns, or a Series's entries, in the order of `columns`, if both have labels."""
    if columns is None or not is_pandas(data):
        return data
    own = data.axes[-1]
    if own.equals(columns):
        return data
    missing = [j for j, label in enumerate(columns) if label not in own]
    if missing:
        raise ValueError(f"{name} lacks {name_columns(missing, columns)}")
    if not (own.is_unique and columns.is_unique):
        raise ValueError(f"{name} cannot be matched to the columns by label, because a label is repeated")
    return data.loc[:, columns] if data.ndim == 2 else data.loc[columns]
