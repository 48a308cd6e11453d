"""The groups of an estimate "by" some variables, and the matrix that has a column for each."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from numeric import inputs
from numeric.inputs import Array
from numeric.survey.labels import encode, encode_crossed, label_columns, ranked
from numeric.survey.parts import Positions, summing
from numeric.survey.stages import Stage

MOST_GROUPS = 20_000  # of one variable
MOST_FRACTIONS = 100  # with more values that are not whole, a variable is a measurement
FEW_GROUPS = 20  # so few are always taken as groups, however small they are


@dataclass(frozen=True, eq=False)
class Groups:
    """The label of each group, and each row's position among them."""

    labels: list[Any]
    codes: Positions

    def totals(self, weights: Array, values: Array) -> Array:
        """The weighted sum of each column: one row a group."""
        if len(self.labels) == 1:
            return np.asarray(weights @ values)[None]
        return np.asarray(summing(self.codes, len(self.labels), weights) @ values)

    def counts(self, flags: NDArray[np.bool_]) -> Positions:
        """The number of flagged rows in each group."""
        if len(self.labels) == 1:
            return np.array([np.count_nonzero(flags)])
        return np.bincount(self.codes[flags], minlength=len(self.labels))

    def reached(self, stage: Stage, flags: NDArray[np.bool_]) -> tuple[Positions, Positions]:
        """The numbers of units and of strata in which each group has flagged rows."""
        count = len(self.labels)
        if count == 1:
            units = np.flatnonzero(np.bincount(stage.unit[flags]))
            return np.array([len(units)]), np.array([np.count_nonzero(np.bincount(stage.group[units]))])
        unit, group = np.divmod(ranked(stage.unit[flags] * count + self.codes[flags])[0], count)
        in_strata = ranked(stage.group[unit] * count + group)[0] % count
        return np.bincount(group, minlength=count), np.bincount(in_strata, minlength=count)

    def repeated(self, values: Array) -> Array:
        """The values of its group for each row, or what broadcasts to that."""
        return values if len(self.labels) == 1 else values[self.codes]

    def split(self, values: Array) -> Any:
        """A copy of the columns for each group, zero outside it. It is sparse unless there is one group."""
        if len(self.labels) == 1:
            return values
        n, k = values.shape
        places = self.codes[:, None] * k + np.arange(k)
        entries = values.ravel(), places.ravel(), np.arange(n + 1) * k
        return sparse.csr_array(entries, shape=(n, len(self.labels) * k))


def read_groups(data: Any, n: int) -> Groups:
    """One column of labels, or several to be crossed, whose labels are then tuples."""
    columns, names = label_columns(data, "groups", n), inputs.column_labels(data)
    for j, column in enumerate(columns):
        require_categories(column, names[j] if names is not None and isinstance(names[j], str) else "groups")
    return Groups(*(encode(columns[0]) if len(columns) == 1 else encode_crossed(columns)))


def require_categories(values: Any, name: str) -> None:
    """Refuse a variable whose values are measurements or identifiers, not the labels of groups."""
    distinct, codes = encode(label_columns(values, name)[0])
    fractions = sum(isinstance(label, float) and not label.is_integer() for label in distinct)
    sizes = np.bincount(codes)[[label is not None for label in distinct]]
    mostly_alone = len(sizes) > FEW_GROUPS and 2 * np.count_nonzero(sizes == 1) > sizes.sum()
    if mostly_alone or fractions > MOST_FRACTIONS or len(sizes) > MOST_GROUPS:
        raise ValueError(
            f"{name} has {len(sizes):,} different values in {sizes.sum():,} rows, so it looks continuous "
            "and cannot form groups. Cut it into classes first"
        )
