"""Margins that count the same part of the population, and differ on it by rounding.

sex:age and sex:region both count the women, and region and district both count the north. The data show such
a part whatever the variables are called: it is a set of levels of one margin that holds the same rows as a
set of levels of the other.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from numeric.inputs import Array
from numeric.survey.basis import AGREEMENT
from numeric.survey.parts import Indicators, Positions
from numeric.tables.margins import Margin

ROUNDING_OF_PART = 0.05  # a larger difference is no rounding,
ROUNDING_OF_ALL = 0.001  # unless it is below this share of the whole margin
MOST_SWEEPS = 1000
FITTED = 1e-14
SOME_ROWS = 5000


@dataclass(frozen=True, eq=False)
class Overlap:
    """Level j of a margin lies in part `parts[j]`, to which the margin `other` gives the count in `sizes`.

    A size is NaN if the part has rows that one of the two does not count.
    """

    other: Margin
    parts: Positions
    other_parts: Positions
    sizes: Array

    def sums(self, totals: Array) -> Array:
        return np.asarray(np.bincount(self.parts, totals, len(self.sizes)), dtype=np.float64)

    def differing(self, totals: Array) -> Positions:
        sums = self.sums(totals)
        return np.flatnonzero(np.abs(sums - self.sizes) > AGREEMENT * np.maximum(sums, self.sizes))

    def difference(self, margin: Margin, part: int) -> str:
        """The start of a message about one part."""
        own, other = np.flatnonzero(self.parts == part), np.flatnonzero(self.other_parts == part)
        return (
            f"{margin.rows[own[0]].place}: {_listed(margin, own)} and {_listed(self.other, other)} count "
            f"the same rows, but as {self.sums(margin.totals)[part]:.12g} and {self.sizes[part]:.12g}"
        )


def reconciled(margins: Sequence[Margin], rescale: bool, notes: list[str]) -> list[Margin]:
    """The margins, each scaled to agree with those that have fewer levels. Without `rescale`, an error."""
    result = list(margins)
    counted = [j for j, margin in enumerate(margins) if margin.categorical and margin.exact]
    counted.sort(key=lambda j: (margins[j].groups is not None, len(margins[j].rows)))
    for position, j in enumerate(counted):
        margin = margins[j]
        overlaps = [_overlap(margin, result[earlier]) for earlier in counted[:position]]
        differing = [overlap for overlap in overlaps if len(overlap.differing(margin.totals))]
        for overlap in differing:
            _require_rounding(margin, overlap, rescale)
        if differing:
            factors = _fitted(margin, overlaps)
            result[j] = margin.scaled(factors)
            most = int(np.abs(factors - 1).argmax())
            notes.append(
                f"The totals of {margin.name} are scaled to agree with those of "
                f"{' and '.join(overlap.other.name for overlap in differing)}. The largest change is "
                f"{100 * (factors[most] - 1):+.3g}%: {margin.rows[most].name} goes from "
                f"{margin.rows[most].value:,.10g} to {result[j].rows[most].value:,.10g}."
            )
    return result


def _overlap(margin: Margin, other: Margin) -> Overlap:
    own, theirs = margin.X.parts[0], other.X.parts[0]
    # Most pairs share only the whole, which a few rows are enough to show.
    parts = _linked(own, theirs, slice(None, None, max(len(own.codes) // SOME_ROWS, 1)))
    own_levels, their_levels = slice(own.levels), slice(own.levels + 1, -1)
    if np.ptp(np.concatenate([parts[own_levels], parts[their_levels]])) or not (
        margin.complete and other.complete
    ):
        parts = _linked(own, theirs, slice(None))
    sizes = np.bincount(parts[their_levels], other.totals, parts.max() + 1).astype(np.float64)
    sizes[[parts[own.levels], parts[-1]]] = np.nan
    return Overlap(other, parts[own_levels], parts[their_levels], sizes)


def _linked(first: Indicators, second: Indicators, rows: slice) -> Positions:
    """The part of each code of the first and then of the second, where a row joins its two codes."""
    size = first.levels + second.levels + 2
    ends = first.codes[rows], second.codes[rows].astype(np.intp) + first.levels + 1
    links = sparse.csr_array((np.ones(len(ends[0]), dtype=bool), ends), shape=(size, size))
    return np.asarray(connected_components(links, directed=False)[1], dtype=np.intp)


def _require_rounding(margin: Margin, overlap: Overlap, rescale: bool) -> None:
    parts, sums = overlap.differing(margin.totals), overlap.sums(margin.totals)
    slack = np.maximum(ROUNDING_OF_PART * overlap.sizes, ROUNDING_OF_ALL * sums.sum())
    for part in parts:
        if abs(sums[part] - overlap.sizes[part]) > slack[part] or not sums[part]:
            raise ValueError(
                f"{overlap.difference(margin, part)}. That is more than rounding: correct them, "
                "or merge levels if the sample is too thin to tell them apart"
            )
    if not rescale:
        raise ValueError(
            f"{overlap.difference(margin, parts[0])}. Correct them, or scale them to agree with --rescale"
        )


def _fitted(margin: Margin, overlaps: Sequence[Overlap]) -> Array:
    """The factor for each total, by iterative proportional fitting. A count of zero stays zero."""
    totals, factors = margin.totals, np.ones(len(margin.rows))
    for _ in range(MOST_SWEEPS):
        change = 0.0
        for overlap in overlaps:
            sums = overlap.sums(totals * factors)
            known = (sums > 0) & ~np.isnan(overlap.sizes)
            ratios = np.divide(overlap.sizes, sums, out=np.ones(len(sums)), where=known)
            factors *= ratios[overlap.parts]
            change = max(change, float(np.abs(ratios - 1).max()))
        if change < FITTED:
            break
    for overlap in overlaps:
        for part in overlap.differing(totals * factors):
            raise ValueError(f"{overlap.difference(margin, part)}, and no scaling meets all the other totals")
    return np.where(totals > 0, factors, 1.0)


def _listed(margin: Margin, levels: Positions) -> str:
    more = f" (with {len(levels) - 1:,} more)" if len(levels) > 1 else ""
    return margin.rows[int(levels[0])].name + more
