"""Why no weights exist: a certificate, a small set of totals in conflict, and the bounds that would work."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from numeric.inputs import Array
from numeric.survey.basis import ColumnBasis
from numeric.survey.columns import Columns
from numeric.survey.distances import Distance
from numeric.survey.parts import Positions
from numeric.survey.separation import least_half_width, one_sided
from numeric.survey.weight_bounds import UNLIMITED, Limits
from numeric.survey.wide import find_basis

NARROWING_WORK = 2e9  # rows times columns squared, summed over the trials that shrink a conflict
NAMED = 12  # the most totals that a message lists


class Infeasible(ValueError):
    """No admissible weights meet the exact totals.

    `certificate` is a vector v, one entry for each exact total. With z = X v and bounds c1 and c2, the
    `margin` v't - sum w0 max(c1 z, c2 z) is positive, and weights within the bounds would make it zero or
    less. If the totals contradict each other whatever the bounds, z = 0. `conflicts` names the totals
    that v involves. `narrowest_half_width` is the least h for which 1 - h <= w / w0 <= 1 + h can meet
    all the exact totals, or infinity.

    Only exact totals cause it, and `weight_bounds` plays no part in h. Totals are dropped from `conflicts`
    until a fixed amount of work is spent, so on a large problem the set may not be the smallest.
    """

    def __init__(
        self,
        message: str,
        certificate: Array,
        margin: float,
        conflicts: tuple[str, ...],
        narrowest_half_width: float,
    ) -> None:
        super().__init__(message)
        self.certificate = certificate
        self.margin = margin
        self.conflicts = conflicts
        self.narrowest_half_width = narrowest_half_width

    @property
    def narrowest_bounds(self) -> tuple[float, float]:
        return 1 - self.narrowest_half_width, 1 + self.narrowest_half_width

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (
            str(self),
            self.certificate,
            self.margin,
            self.conflicts,
            self.narrowest_half_width,
        )


@dataclass(frozen=True, eq=False)
class ExactTotals:
    """The exact part of a problem, which alone decides whether weights exist."""

    X: Columns
    w0: Array
    totals: Array

    @cached_property
    def lengths(self) -> Array:
        return np.sqrt(self.X.squares(self.w0))

    def basis(self, which: Positions) -> ColumnBasis:
        return find_basis(self.X.select(which), self.w0, self.totals[which], np.zeros(len(which)))

    def sizes(self, v: Array) -> Array:
        """How much each column adds to X v."""
        return np.abs(v) * self.lengths

    def reach(self, distance: Distance, sign: float) -> Array:
        """The most that admissible weights can make sign times each column's total."""
        most = np.zeros(len(self.totals))
        for side, bound in ((1.0, distance.upper), (-1.0, distance.lower)):
            part = self.X.positive_part(side * sign)
            if np.all(np.isfinite(bound)):
                most += side * part.totals(self.w0 * bound)
            else:
                most[part.totals(self.w0) > 0] = np.inf
        return most


def explain(exact: ExactTotals, distance: Distance, limits: Limits) -> Infeasible | None:
    """The error for totals that cannot be met, or None if no certificate is found."""
    p = len(exact.totals)
    if p == 0:
        return None
    basis = exact.basis(np.arange(p))
    if basis.contradiction is not None:
        return contradiction(exact.X.names, exact.totals, basis.contradiction)
    if not (distance.bounded and len(basis.kept)):
        return None
    v = _one_total(exact, distance)
    if v is None:
        v = _separate(exact, distance, np.arange(p))
        if v is None:
            return None
        v = _narrowed(exact, distance, v)
    v = v / np.abs(v).max()
    names = tuple(exact.X.names[j] for j in _involved(exact, v))
    half_width = least_half_width(basis, 1.0)[0]
    reason = f"no weights {limits} meet the total{'s' if len(names) > 1 else ''} of {_listed(names)}"
    if len(names) == 1:
        j = int(np.abs(v).argmax())
        end = v[j] * exact.reach(distance, v[j])[j] + 0.0
        reason += (
            f": it is {exact.totals[j]:.10g}, and they give at {'most' if v[j] > 0 else 'least'} {end:.10g}"
        )
    else:
        reason += " together"
    if limits.ratio != UNLIMITED and limits.weight == UNLIMITED:
        reason += f". {_advice(half_width)}"
    return Infeasible(reason, v, _margin(exact, distance, v), names, half_width)


def contradiction(columns: Sequence[str], totals: Array, v: Array) -> Infeasible:
    """The error for totals that break a dependency X v = 0."""
    involved = np.flatnonzero(v).tolist()
    v = v / np.abs(v).max()
    names = tuple(columns[j] for j in involved)
    if len(names) == 1:
        total = totals[involved[0]]
        reason = f"{names[0]} is zero in every sampled row, so no weights give it a total of {total:.10g}"
    else:
        sides = [np.maximum(v, 0), np.maximum(-v, 0)]
        left, right = (_combination(side, columns) for side in sides)
        reason = (
            f"the totals disagree: in every sampled row {left} equals {right}, but their totals are "
            f"{sides[0] @ totals:.12g} and {sides[1] @ totals:.12g}"
        )
    return Infeasible(reason, v, float(v @ totals), names, math.inf)


def _combination(v: Array, names: Sequence[str]) -> str:
    terms = [f"{v[j]:.6g} * {names[j]}".removeprefix("1 * ") for j in np.flatnonzero(v).tolist()]
    return _listed(terms, " + ") or "zero"


def _listed(names: Sequence[str], between: str = ", ") -> str:
    return between.join([*names[:NAMED], f"{len(names) - NAMED} more"] if len(names) > NAMED else names)


def _advice(half_width: float) -> str:
    shown = math.floor(half_width * 1e4 + 1) / 1e4  # rounded outwards, so that the bounds as printed work
    bounds = f"The narrowest bounds about 1 that meet all the totals are {1 - shown:.4f} and {1 + shown:.4f}"
    return bounds + (", with the linear distance and negative weights allowed" if shown > 1 else "")


def _margin(exact: ExactTotals, distance: Distance, v: Array) -> float:
    z = exact.X.times(v)
    z[np.abs(z) <= 1e-12 * exact.sizes(v).sum() / math.sqrt(exact.w0.sum())] = 0.0
    return float(v @ exact.totals) - distance.support(exact.w0, z)


def _proves(exact: ExactTotals, distance: Distance, v: Array) -> bool:
    return bool(_margin(exact, distance, v) > 1e-12 * exact.sizes(v).sum() * math.sqrt(exact.w0.sum()))


def _involved(exact: ExactTotals, v: Array) -> Positions:
    """The totals that v uses: in their own order or, if too many to list, the most involved first."""
    sizes = exact.sizes(v)
    involved = np.flatnonzero(sizes > 1e-9 * sizes.max())
    return involved if len(involved) <= NAMED else involved[np.argsort(-sizes[involved])]


def _one_total(exact: ExactTotals, distance: Distance) -> Array | None:
    """A certificate that one total is out of reach by itself: the one that is furthest out."""
    above, below = (sign * exact.totals - exact.reach(distance, sign) for sign in (1.0, -1.0))
    excess = np.maximum(above, below) / np.where(exact.lengths > 0, exact.lengths, 1.0)
    j, v = excess.argmax(), np.zeros(len(excess))
    v[j] = 1.0 if above[j] > below[j] else -1.0
    return v if _proves(exact, distance, v) else None


def _separate(exact: ExactTotals, distance: Distance, which: Positions) -> Array | None:
    """A certificate that uses only these totals, if they cannot be met."""
    basis = exact.basis(which)
    if not len(basis.kept):
        return None
    lower, upper = distance.lower, distance.upper
    if all(distance.finite):
        widths = np.maximum(upper - lower, 0)
        found = least_half_width(basis, (lower + upper) / 2, widths / np.max(widths))[1]
    elif distance.finite[0]:
        found = one_sided(basis, lower, 1.0)
    else:
        found = one_sided(basis, upper, -1.0)
    v = np.zeros(len(exact.totals))
    v[which] = basis.spread(found)
    return v if _proves(exact, distance, v) else None


def _narrowed(exact: ExactTotals, distance: Distance, v: Array) -> Array:
    """Drop totals, the least involved first and many at a time, while the rest still conflict."""
    queue = np.argsort(exact.sizes(v))
    needed = np.empty(0, dtype=np.intp)
    work, batch = 0.0, max(len(queue) // 2, 1)
    while len(queue) and len(queue) + len(needed) > 2:
        trial = np.sort(np.concatenate([needed, queue[batch:]]))
        work += max(len(exact.w0), 2000) * max(len(trial), 30) ** 2
        if work > NARROWING_WORK:
            break
        found = _separate(exact, distance, trial) if len(trial) else None
        if found is not None:
            v, queue = found, queue[batch:]
        elif batch > 1:
            batch //= 2
        else:
            needed, queue = np.append(needed, queue[0]), queue[1:]
    return v
