"""Strata, clusters and sampling fractions, stage by stage, and the variance that they give a total."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from numeric import inputs
from numeric.inputs import Array
from numeric.survey.labels import encode_complete, label_columns, one_each, ranked, tuples
from numeric.survey.parts import Positions, summing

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

    @property
    def df(self) -> int:
        """The number of units less the number of groups."""
        return max(len(self.group) - len(self.counts), 1)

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
                "or choose another rule for lonely strata: adjust, average or certainty"
            )
        return np.asarray(alone)

    def variance(self, scores: Array, rule: str) -> Array:
        """This stage's term in the variance of each column's sum."""
        alone = self.lonely(rule)
        sums = group_sums(self.unit, scores)
        centres = group_sums(self.group, sums) / self.counts[:, None]
        if rule == "adjust":
            centres[alone] = sums.mean(axis=0)
        return np.asarray(self._factors(rule)[self.group] @ np.square(sums - centres[self.group]))

    def squares(self, rule: str) -> list[tuple[float, Any]]:
        """`variance` as a sum of terms sign |L scores|^2, each with a sparse L."""
        adjusted = self.lonely(rule) & (rule == "adjust")
        factors = self._factors(rule) * ((self.counts > 1) | adjusted)
        units = summing(self.unit, len(self.group))
        groups = summing(self.group, len(self.counts)) @ units
        terms = [
            (1.0, sparse.diags_array(np.sqrt(factors[self.group])) @ units),
            (-1.0, sparse.diags_array(np.sqrt(factors * ~adjusted / self.counts)) @ groups),
        ]
        if adjusted.any():
            # Over lonely units, sum f (s - m)^2 = sum f s^2 + F (m - a)^2 - F a^2, if a is their mean by f.
            root = np.sqrt(factors @ adjusted)
            own = (factors * adjusted)[self.group[self.unit]] / root
            terms.append((1.0, sparse.csr_array(root / len(self.group) - own[None])))
            terms.append((-1.0, sparse.csr_array(own[None])))
        return terms

    def _factors(self, rule: str) -> Array:
        """What each group's sum of squares is multiplied by."""
        unbiased = self.counts / np.maximum(self.counts - 1, 1)
        return np.asarray(self.reach * (1 - self.fraction) * unbiased * self.inflation(rule))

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
    if fpc is not None and np.ndim(fpc) == 0:
        fpc = np.full(n, fpc)
    layers = [] if strata is None else label_columns(strata, "strata", n)
    clusters = [] if psu is None else label_columns(psu, "psu", n)
    sizes = [] if fpc is None else label_columns(inputs.as_matrix(fpc, "fpc"), "fpc", n)
    depth = max(len(clusters), 1)
    if depth == 1 and len(layers) > 1:
        layers = [tuples(layers)]
    if len(layers) > depth or len(sizes) not in (0, depth):
        name, count = ("strata", len(layers)) if len(layers) > depth else ("fpc", len(sizes))
        raise ValueError(f"{name} has {count} column(s), but the design has {depth} stage(s): psu sets that")
    stages: list[Stage] = []
    above, reach = np.zeros(n, dtype=np.intp), np.ones(n)
    labels: tuple[tuple[str, NDArray[Any]], ...] = ()
    for s in range(depth if sizes else 1):
        if s < len(layers):
            above, labels = _nested(above, layers[s], "strata", strata), (*labels, ("stratum", layers[s]))
        unit = _nested(above, clusters[s], "psu", psu) if clusters else np.arange(n)
        group = one_each(unit, above)
        counts = np.bincount(group)
        stage = Stage(unit, group, counts, np.zeros(len(counts)), one_each(above, reach), labels, s == 0)
        if sizes:
            stage.fraction[:] = _fractions(stage, above, sizes[s])
        stages.append(stage)
        if clusters:
            labels = (*labels, ("cluster" if s else "PSU", clusters[s]))
        above, reach = unit, reach * stage.fraction[above]
    return tuple(stages)


def _nested(above: Positions, values: NDArray[Any], name: str, source: Any) -> Positions:
    distinct, codes = encode_complete(values, name, inputs.row_labels(source))
    if not above.any():
        return codes
    # Where no label occurs in two groups, it is enough to order the labels and not the rows.
    homes = one_each(codes, above)
    if np.array_equal(homes[codes], above):
        return ranked(homes * len(distinct) + np.arange(len(distinct)))[1][codes]
    return ranked(above * len(distinct) + codes)[1]


def _label(values: NDArray[Any], row: int) -> str:
    return repr(values[row : row + 1].tolist()[0])


def _fractions(stage: Stage, group_of_row: Positions, fpc: Array) -> Array:
    """Sampling fractions, from a column of population sizes or, if none is above 1, of fractions."""
    given = one_each(group_of_row, fpc)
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
