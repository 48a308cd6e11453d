"""Strata, clusters and sampling fractions, stage by stage, and the variance that they give a total."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numeric import inputs
from numeric.inputs import Array
from numeric.survey.columns import Positions

LONELY = ("error", "certainty", "adjust", "average")


@dataclass(frozen=True, eq=False)
class Stage:
    """Units drawn within groups. A group is a stratum, and at later stages lies within one earlier unit."""

    unit: Positions  # of each row
    group: Positions  # of each unit
    counts: Positions  # the units sampled in each group
    fraction: Array  # of each group: 0 without a finite population correction
    reach: Array  # of each group: the product of the fractions above it
    labels: tuple[tuple[str, NDArray[Any]], ...]  # the columns that define the groups, for messages
    first: bool

    def describe(self, group: int) -> str:
        """A group as the user's own labels name it."""
        row = int((self.group[self.unit] == group).argmax())
        return ", ".join(f"{kind} {_label(values, row)}" for kind, values in self.labels) or "the sample"

    def lonely(self, rule: str) -> NDArray[np.bool_]:
        """The groups whose one unit gives no estimate of a variance that they do have."""
        alone = (self.counts == 1) & (self.fraction < 1) & (self.reach > 0)
        if alone.any() and (rule == "error" or (self.first and len(alone) == 1)):
            others = f" (as do {alone.sum() - 1} more)" if alone.sum() > 1 else ""
            raise ValueError(
                f"{self.describe(int(alone.argmax()))} has only one {'PSU' if self.first else 'sampled unit'}"
                f"{others}, so its variance cannot be estimated. Merge it with another, "
                "or set lonely to 'adjust', 'average' or 'certainty'"
            )
        return np.asarray(alone)

    def variance(self, scores: Array, rule: str) -> Array:
        """This stage's term in the variance of each column's sum."""
        alone = self.lonely(rule)
        sums = group_sums(self.unit, scores)
        centres = group_sums(self.group, sums) / self.counts[:, None]
        if rule == "adjust":
            centres[alone] = sums.mean(axis=0)
        factor = self.reach * (1 - self.fraction) * self.counts / np.maximum(self.counts - 1, 1)
        return np.asarray(factor[self.group] @ np.square(sums - centres[self.group]) * self.inflation(rule))

    def inflation(self, rule: str) -> float:
        """The factor by which "average" gives each lonely group the mean term of the others."""
        alone = self.lonely(rule)
        if rule != "average" or not alone.any():
            return 1.0
        if alone.all():
            raise ValueError("every stratum has only one sampled unit, so there is no variance to average")
        return len(alone) / int((~alone).sum())


def group_sums(codes: Positions, values: Array) -> Array:
    """The sum of each column within each code."""
    return np.column_stack([np.bincount(codes, column) for column in values.T]).astype(np.float64, copy=False)


def build_stages(n: int, strata: Any, psu: Any, fpc: Any) -> tuple[Stage, ...]:
    """The stages that add to the variance. Cluster labels need only be distinct within their group."""
    layers, clusters = _columns(strata, "strata", n), _columns(psu, "psu", n)
    sizes = [inputs.as_vector(column, "fpc") for column in _columns(fpc, "fpc", n)]
    depth = max(len(clusters), 1)
    if len(layers) > depth or len(sizes) not in (0, depth):
        name, count = ("strata", len(layers)) if len(layers) > depth else ("fpc", len(sizes))
        raise ValueError(f"{name} has {count} column(s), but the design has {depth} stage(s): psu sets that")
    stages: list[Stage] = []
    above, reach = np.zeros(n, dtype=np.intp), np.ones(n)
    labels: tuple[tuple[str, NDArray[Any]], ...] = ()
    for s in range(depth if sizes else 1):
        if s < len(layers):
            above, labels = _nested(above, layers[s], "strata"), (*labels, ("stratum", layers[s]))
        unit = _nested(above, clusters[s], "psu") if clusters else np.arange(n)
        group = _one_each(unit, above)
        counts = np.bincount(group)
        stage = Stage(unit, group, counts, np.zeros(len(counts)), _one_each(above, reach), labels, s == 0)
        if sizes:
            stage.fraction[:] = _fractions(stage, above, sizes[s])
        stages.append(stage)
        if clusters:
            labels = (*labels, ("cluster" if s else "PSU", clusters[s]))
        above, reach = unit, reach * stage.fraction[above]
    return tuple(stages)


def _columns(data: Any, name: str, n: int) -> list[NDArray[Any]]:
    if data is None:
        return []
    if inputs.is_pandas(data):
        frame = data if data.ndim == 2 else data.to_frame()
        columns = [_pandas_column(column, name) for _, column in frame.items()]
    else:
        array = np.full(n, data) if name == "fpc" and np.ndim(data) == 0 else np.asarray(data)
        if array.dtype.kind == "U" and not isinstance(data, np.ndarray):
            array = np.asarray(data, dtype=object)  # or a NaN among strings would become the label "nan"
        if array.ndim not in (1, 2):
            raise ValueError(f"{name} must have a row for each weight, but its shape is {array.shape}")
        columns = [array] if array.ndim == 1 else list(array.T)
    if columns and len(columns[0]) != n:
        raise ValueError(f"{name} has {len(columns[0])} rows, but there are {n} weights")
    return columns


def _pandas_column(column: Any, name: str) -> NDArray[Any]:
    missing = column.isna().to_numpy()
    if missing.any():
        raise ValueError(
            f"{name} has a missing value in row {inputs.label_of(missing.argmax(), column.index)}"
        )
    return np.asarray(column)


def _label(values: NDArray[Any], row: int) -> str:
    return repr(values[row : row + 1].tolist()[0])


def encode(values: NDArray[Any], name: str) -> tuple[list[Any], Positions]:
    """The distinct labels, and the position of each row's among them. A missing label is refused."""
    if values.dtype.kind == "i":
        unique, codes = _ranked(values)
        return unique.tolist(), codes
    if values.dtype == object:
        seen: dict[Any, int] = {}
        codes = np.fromiter((seen.setdefault(value, len(seen)) for value in values), np.intp, len(values))
        distinct = list(seen)
    else:
        unique, codes = np.unique(values, return_inverse=True)
        distinct = unique.tolist()
    for code, label in enumerate(distinct):
        if label is None or str(label) in ("", "<NA>") or label != label:
            raise ValueError(f"{name} has a missing value in row {int((codes == code).argmax())}")
    return distinct, codes


def _ranked(numbers: NDArray[Any]) -> tuple[NDArray[Any], Positions]:
    """The distinct whole numbers and the rank of each: by counting where they are dense, else by sorting."""
    low = int(numbers.min())
    if int(numbers.max()) - low > 4 * len(numbers):
        return np.unique(numbers, return_inverse=True)
    offsets = numbers.astype(np.int64, copy=False) - low
    present = np.bincount(offsets) > 0
    return np.flatnonzero(present) + low, (np.cumsum(present) - 1)[offsets]


def _nested(above: Positions, values: NDArray[Any], name: str) -> Positions:
    distinct, codes = encode(values, name)
    if not above.any():
        return codes
    # Where no label occurs in two groups, it is enough to order the labels and not the rows.
    homes = _one_each(codes, above)
    if np.array_equal(homes[codes], above):
        return _ranked(homes * len(distinct) + np.arange(len(distinct)))[1][codes]
    return _ranked(above * len(distinct) + codes)[1]


def _one_each(codes: Positions, values: NDArray[Any]) -> NDArray[Any]:
    """One of the values that each code has."""
    result = np.empty(codes.max() + 1, dtype=values.dtype)
    result[codes] = values
    return result


def _fractions(stage: Stage, group_of_row: Positions, fpc: Array) -> Array:
    """Sampling fractions, from a column of population sizes or, if none is above 1, of fractions."""
    given = _one_each(group_of_row, fpc)
    varies = ~np.isclose(given[group_of_row], fpc, rtol=1e-9, atol=0)
    if varies.any():
        row = int(varies.argmax())
        group = int(group_of_row[row])
        raise ValueError(
            f"fpc must be constant in {stage.describe(group)}, but is {fpc[row]:g} and {given[group]:g}"
        )
    if given.min() < 0:
        raise ValueError(f"fpc is negative in {stage.describe(int(given.argmin()))}")
    if given.max() <= 1:
        return given
    short = given < stage.counts * (1 - 1e-9)
    if short.any():
        group = int(short.argmax())
        raise ValueError(
            f"fpc gives {stage.describe(group)} a population of {given[group]:g}, "
            f"but {stage.counts[group]} units were sampled from it"
        )
    return np.asarray(np.minimum(stage.counts / given, 1.0))
