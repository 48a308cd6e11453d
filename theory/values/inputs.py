"""What a caller passes, as matrices of the declared shapes, and the sizes that follow from them."""

import sys
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from itertools import combinations
from math import isfinite, isnan
from numbers import Integral, Rational
from typing import Any

import numpy as np

from theory.language import ONE, Size, Variable
from theory.values.operations import Array


def is_pandas(data: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(data, pandas.Series | pandas.DataFrame)


def _unpacked(name: str, data: Any) -> Array:
    """With NaN for what is missing or masked."""
    if hasattr(data, "toarray"):
        raise TypeError(f"{name} is a sparse matrix: pass {name}.toarray()")
    if isinstance(data, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(data), np.nan, data.data)
    try:
        array = np.asarray(data)
    except ValueError:
        raise ValueError(f"the rows of {name} are not of one length") from None
    if array.dtype == object and is_pandas(data):
        return np.where(np.asarray(data.isna()), np.nan, array)
    return array


def _place(name: str, data: Any, place: tuple[Any, ...]) -> str:
    if is_pandas(data):
        labels = (axis[k : k + 1].tolist()[0] for axis, k in zip(data.axes, place, strict=True))
        return f"{name}.loc[{', '.join(map(repr, labels))}]"
    return f"{name}[{', '.join(map(str, place))}]" if place else name


def _not_finite(place: str, entry: Any) -> ValueError:
    return ValueError(f"{place} is {'missing (NaN)' if entry is None or isnan(entry) else 'infinite'}")


def _entries(name: str, data: Any, array: Array, convert: Any, dtype: type) -> Array:
    """One by one, so that the first that is no finite real number can be named."""
    found = np.empty(array.shape, dtype)
    for place, entry in np.ndenumerate(array):
        is_float = isinstance(entry, float | np.floating | Decimal)
        if entry is None or (is_float and not isfinite(entry)):
            raise _not_finite(_place(name, data, place), entry)
        try:
            if isinstance(entry, np.timedelta64):  # NumPy counts it as an integer, in a unit of its own
                raise TypeError
            if not (is_float or isinstance(entry, Rational | np.bool_) or getattr(entry, "is_real", False)):
                raise TypeError
            found[place] = convert(entry)
        except OverflowError:
            raise ValueError(f"{_place(name, data, place)} is too large for double precision") from None
        except (TypeError, ValueError):
            raise TypeError(
                f"{_place(name, data, place)} is {entry!r:.40}, which is no real number"
            ) from None
    return found


def as_floats(name: str, data: Any) -> Array:
    """Floats are not copied and keep their type. They may hold NaN: see `require_finite`."""
    array = np.asarray(data) if type(data) in (np.ndarray, float) else _unpacked(name, data)
    if array.dtype.kind == "f":
        return array
    return array.astype(float) if array.dtype.kind in "biu" else _entries(name, data, array, float, float)


def require_finite(name: str, data: Any, array: Array) -> None:
    if not (finite := np.isfinite(array)).all():
        place = np.unravel_index(finite.argmin(), array.shape)
        raise _not_finite(_place(name, data, place), array[place])


def _fraction(entry: Any) -> Fraction:
    """A float means the decimal that it prints as."""
    return Fraction(int(entry)) if isinstance(entry, Integral | np.bool_) else Fraction(str(entry))


def as_fractions(name: str, data: Any) -> Array:
    # NumPy would round the long integers of a list that also holds a float.
    array = _unpacked(name, data)
    if isinstance(data, list | tuple):
        array = np.array(data, dtype=object)
    return _entries(name, data, array, _fraction, object)


def whole_number(name: str, data: Any, what: str) -> int:
    if isinstance(data, bool) or not isinstance(data, Integral) or int(data) < 1:
        raise ValueError(f"{name} is {what}, so it must be a whole number from 1, not {data!r:.40}")
    return int(data)


def is_by_diagonal(variable: Variable, shape: tuple[int, ...]) -> bool:
    return len(shape) == 1 and "diagonal" in variable.properties


def matrix_shape(variable: Variable, shape: tuple[int, ...]) -> tuple[int, int]:
    """A vector may have one axis, a scalar none, and a diagonal matrix may be given by its diagonal."""
    rows, cols = variable.shape
    if len(shape) == 2:
        return shape[0], shape[1]
    if is_by_diagonal(variable, shape):
        return shape[0], shape[0]
    if len(shape) == 1 and ONE in (rows, cols):
        return (shape[0], 1) if cols is ONE else (1, shape[0])
    if not shape and variable.shape.is_scalar:
        return 1, 1
    raise ValueError(_misfit(variable, shape))


def _misfit(variable: Variable, shape: tuple[int, ...]) -> str:
    declared = "a scalar" if variable.shape.is_scalar else variable.shape
    given = f"an array of shape {shape}" if shape else "one number"
    return f"{variable.name} is declared {declared}, but was given {given}"


def _solved(size: Size, length: int, sizes: Mapping[str, int]) -> tuple[str, int] | None:
    """The value of its one unknown name at which a size is this length, or the nearest from 1."""
    unknown = size.names.difference(sizes)
    if len(unknown) != 1:
        return None
    (name,) = unknown
    if any(names.count(name) > 1 for names, _ in size.terms):
        return name, min(range(1, length + 1), key=lambda k: abs(size.at({**sizes, name: k}) - length))
    start = size.at({**sizes, name: 0})
    slope = size.at({**sizes, name: 1}) - start
    return (name, max((length - start) // slope, 1)) if slope else None


def sizes_of(shapes: Mapping[Variable, tuple[int, ...]], given: Mapping[str, int]) -> dict[str, int]:
    """The size names that are given or follow from the shapes, which must all agree."""
    sizes, origins = dict(given), dict.fromkeys(given, "as given")
    axes = []
    for variable, shape in shapes.items():
        if 0 in shape:
            raise ValueError(f"{variable.name} is empty: its shape is {shape}")
        axes += [
            (variable, *axis) for axis in zip(variable.shape, matrix_shape(variable, shape), strict=True)
        ]
    axes.sort(key=lambda axis: len(axis[1].terms))
    for _ in axes:
        for variable, size, length in axes:
            if found := _solved(size, length, sizes):
                sizes[found[0]], origins[found[0]] = found[1], f"from {variable.name}"
    for variable, size, length in axes:
        if unknown := sorted(size.names.difference(sizes)):
            raise TypeError(f"the shape of {variable.name} does not settle {unknown[0]}: pass {unknown[0]}=")
        if size.at(sizes) != length:
            known = [f"{name} = {sizes[name]} ({origins[name]})" for name in sorted(size.names)]
            raise ValueError(", and ".join([_misfit(variable, shapes[variable]), *known]))
    return sizes


def _disagreement(first: Any, second: Any) -> str:
    """Of two pandas indices of one length. Labels that were never set yield to names and dates."""
    if first.equals(second):
        return ""
    for one, other in ((first, second), (second, first)):
        is_unset = isinstance(one, sys.modules["pandas"].RangeIndex) and (one.start, one.step) == (0, 1)
        if is_unset and other.inferred_type not in ("integer", "floating"):
            return ""
    pairs = enumerate(zip(first.tolist(), second.tolist(), strict=True))
    return next((f"at position {k}, {a!r} and {b!r}" for k, (a, b) in pairs if a != b), "")


def require_same_labels(data: Iterable[tuple[Variable, Any]]) -> None:
    """Entries are paired by position, so two inputs must label the places of one size alike."""
    labels: dict[Size, dict[str, list[Any]]] = {}
    for variable, value in data:
        sizes = variable.shape[::-1] if value.ndim == 1 and variable.shape.rows is ONE else variable.shape
        for size, axis in zip(sizes, value.axes, strict=False):
            if size is not ONE:
                labels.setdefault(size, {}).setdefault(variable.name, []).append(axis)
    for size, owners in labels.items():
        for name, (rows, *cols) in owners.items():
            if cols and set(rows) == set(cols[0]) and (where := _disagreement(rows, cols[0])):
                raise ValueError(f"the rows and the columns of {name} are in different orders: {where}")
        for (name, axes), (other, others) in combinations(owners.items(), 2):
            places = [_disagreement(a, b) for a in axes for b in others]
            if all(places):
                message = f"{name} and {other} have different labels along {size}: {places[0]}"
                raise ValueError(f"{message}. Align them, or pass arrays")
