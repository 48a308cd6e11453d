"""Labels of strata, clusters, households and groups, read as one code a row."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from numeric import inputs
from numeric.survey.parts import Positions


def label_columns(data: Any, name: str, n: int | None = None) -> list[NDArray[Any]]:
    """The columns of a vector, a matrix or a pandas object, each with its own type."""
    if inputs.is_pandas(data):
        columns = [np.asarray(data)] if data.ndim == 1 else [np.asarray(column) for _, column in data.items()]
    else:
        array = np.asarray(data)
        if array.dtype.kind == "U" and not isinstance(data, np.ndarray):
            array = np.asarray(data, dtype=object)  # or a NaN among strings would become the label "nan"
        if array.ndim not in (1, 2):
            raise ValueError(f"{name} must have a row for each weight, but its shape is {array.shape}")
        columns = [array] if array.ndim == 1 else list(array.T)
    if not columns:
        raise ValueError(f"{name} has no columns")
    if n is not None and len(columns[0]) != n:
        raise ValueError(f"{name} has {len(columns[0])} rows, but there are {n} weights")
    return columns


def cross(*columns: Any) -> Any:
    """One label a row, the tuple of its labels in `columns`. It keeps the row labels of pandas input."""
    named = {f"column {j}": column for j, column in enumerate(columns)}
    if not named:
        raise ValueError("cross needs at least one column")
    inputs.require_same_rows(**named)
    arrays = [array for name, column in named.items() for array in label_columns(column, name)]
    if len({len(array) for array in arrays}) > 1:
        raise ValueError(f"the columns to cross differ in length: {', '.join(str(len(a)) for a in arrays)}")
    return inputs.labelled(tuples(arrays), inputs.first_row_labels(*columns))


def tuples(columns: list[NDArray[Any]]) -> NDArray[Any]:
    """Each row's labels as a tuple."""
    distinct, codes = encode_crossed(columns)
    return np.fromiter(distinct, dtype=object, count=len(distinct))[codes]


def encode(values: NDArray[Any]) -> tuple[list[Any], Positions]:
    """The distinct labels, and the position of each row's among them. Missing ones are None, the last."""
    if values.dtype.kind == "i":
        unique, codes = ranked(values)
        return unique.tolist(), codes
    if values.dtype == object:
        seen: dict[Any, int] = {}
        codes = np.fromiter((seen.setdefault(value, len(seen)) for value in values), np.intp, len(values))
        distinct = list(seen)
    else:
        unique, codes = np.unique(values, return_inverse=True)
        distinct = unique.tolist()
    known = np.array([not _is_missing(label) for label in distinct], dtype=bool)
    if known.all():
        return distinct, codes
    recode = np.where(known, np.cumsum(known) - 1, known.sum())
    return [*(label for label in distinct if not _is_missing(label)), None], recode[codes]


def _is_missing(label: Any) -> bool:
    return label is None or str(label) in ("", "<NA>") or bool(label != label)


def encode_crossed(columns: list[NDArray[Any]]) -> tuple[list[tuple[Any, ...]], Positions]:
    """The combinations of labels that occur, and the position of each row's among them."""
    combinations: list[tuple[Any, ...]] = [()]
    codes = np.zeros(len(columns[0]), dtype=np.intp)
    for distinct, own in map(encode, columns):
        cells, codes = ranked(codes * len(distinct) + own)
        pairs = (divmod(cell, len(distinct)) for cell in cells.tolist())
        combinations = [(*combinations[before], distinct[last]) for before, last in pairs]
    return combinations, codes


def encode_complete(values: NDArray[Any], name: str, rows: inputs.Labels) -> tuple[list[Any], Positions]:
    """`encode`, but a missing label, or a tuple with one, is refused. `rows` labels the rows."""
    distinct, codes = encode(values)
    for code, label in enumerate(distinct):
        if label is None or (isinstance(label, tuple) and None in label):
            row = inputs.label_of(int((codes == code).argmax()), rows)
            raise ValueError(f"{name} has a missing value in row {row}")
    return distinct, codes


def ranked(numbers: NDArray[Any]) -> tuple[NDArray[Any], Positions]:
    """The distinct whole numbers and the rank of each: by counting where they are dense, else by sorting."""
    if not len(numbers) or int(numbers.max()) - int(numbers.min()) > 4 * len(numbers):
        return np.unique(numbers, return_inverse=True)
    low = int(numbers.min())
    offsets = numbers.astype(np.int64, copy=False) - low
    present = np.bincount(offsets) > 0
    return np.flatnonzero(present) + low, (np.cumsum(present) - 1)[offsets]


def one_each(codes: Positions, values: NDArray[Any]) -> NDArray[Any]:
    """One of the values that each code has."""
    result = np.empty(codes.max() + 1, dtype=values.dtype)
    result[codes] = values
    return result
