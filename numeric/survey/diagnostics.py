"""What calibration did to the weights, as numbers, as text and as a plot."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from numeric.inputs import Array

if TYPE_CHECKING:
    from matplotlib.figure import Figure

QUANTILES = {"min": 0.0, "5%": 0.05, "median": 0.5, "95%": 0.95, "max": 1.0}
SHOWN = 40  # the most totals in the text or the plot: those that were furthest off


def kish(weights: Array) -> float:
    """Kish's design effect of unequal weights, n sum w^2 / (sum w)^2."""
    total = float(weights.sum())
    return len(weights) * float(weights @ weights) / total**2 if total else math.inf


def _at(values: Array, bound: float) -> int:
    return int(np.count_nonzero(np.isclose(values, bound, rtol=1e-13, atol=0)))


@dataclass(frozen=True, eq=False)
class Diagnostics:
    """One entry of `names`, `totals`, `before`, `achieved` and `exact` for each total.

    `w0` and `g` = w / w0 cover the rows whose design weight is not zero. `bounds` are the limits on g.

    `misses` are by total, `spread` has the quantiles and standard deviation of g, and `design_effect` is
    Kish's. `at_lower`, `at_upper`, `at_weight_bounds` (a pair) and `negative` count rows.
    """

    names: tuple[str, ...]
    totals: Array
    before: Array
    achieved: Array
    exact: NDArray[np.bool_]
    w0: Array
    g: Array
    bounds: tuple[float, float]
    weight_bounds: tuple[float, float]
    notes: tuple[str, ...]

    @property
    def misses(self) -> Array:
        return self.achieved - self.totals

    @property
    def spread(self) -> dict[str, float]:
        """Quantiles of w / w0, and its standard deviation."""
        quantiles = np.quantile(self.g, list(QUANTILES.values())).tolist()
        return dict(zip(QUANTILES, quantiles, strict=True)) | {"sd": float(self.g.std())}

    @property
    def design_effect(self) -> float:
        return kish(self.w0 * self.g)

    @property
    def at_lower(self) -> int:
        return _at(self.g, self.bounds[0])

    @property
    def at_upper(self) -> int:
        return _at(self.g, self.bounds[1])

    @property
    def at_weight_bounds(self) -> tuple[int, int]:
        """The numbers of rows at the lower and at the upper limit on the weight itself."""
        return _at(self.w0 * self.g, self.weight_bounds[0]), _at(self.w0 * self.g, self.weight_bounds[1])

    @property
    def negative(self) -> int:
        return int(np.count_nonzero(self.g < 0))

    def _percent(self, estimates: Array) -> Array:
        scale = np.where(self.totals != 0, np.abs(self.totals), np.abs(self.before))
        return np.asarray(100 * (estimates - self.totals) / np.where(scale > 0, scale, 1.0))

    def _shown(self) -> list[int]:
        after = np.abs(self._percent(self.achieved)).round(6)
        return sorted(np.lexsort((-np.abs(self._percent(self.before)), -after))[:SHOWN].tolist())

    def __str__(self) -> str:
        shown = self._shown()
        width = max(len(name) for name in ["Total", *(self.names[j] for j in shown)])
        lines = [f"{'Total':<{width}} {'target':>18} {'before':>18} {'after':>18} {'miss':>9}"]
        for j, miss in zip(shown, self._percent(self.achieved)[shown].round(4) + 0.0, strict=True):
            digits = 2 if max(abs(self.totals[j]), abs(self.before[j])) >= 10 else 6
            row = np.round([self.totals[j], self.before[j], self.achieved[j]], digits) + 0.0
            numbers = " ".join(f"{number:>18,.{digits}f}" for number in row)
            kind = "" if self.exact[j] else "  soft"
            lines.append(f"{self.names[j]:<{width}} {numbers} {miss:>8.4f}%{kind}")
        if len(self.names) > SHOWN:
            lines.append(f"and {len(self.names) - SHOWN:,} more totals, none of which misses by more")
        lines += [
            "",
            "w / w0: " + ", ".join(f"{name} {value:.4f}" for name, value in self.spread.items()),
            f"Kish's design effect: {kish(self.w0):.3f} before, {self.design_effect:.3f} after",
        ]
        sides = zip(("lower", "upper"), self.bounds, (self.at_lower, self.at_upper), strict=True)
        lines += [f"At the {side} bound {at:g}: {count:,}" for side, at, count in sides if math.isfinite(at)]
        for side, at, count in zip(
            ("least", "greatest"), self.weight_bounds, self.at_weight_bounds, strict=True
        ):
            if math.isfinite(at):
                lines.append(f"At the {side} weight allowed, {at:g}: {count:,}")
        lines.append(f"Negative weights: {self.negative:,} of {len(self.g):,}")
        return "\n".join([*lines, *self.notes])

    def plot(self) -> "Figure":
        """A histogram of w / w0, beside the miss on each total before and after. Save it with `savefig`."""
        from matplotlib.figure import Figure

        shown = self._shown()
        figure = Figure(figsize=(10, max(3.5, 1 + 0.22 * len(shown))), layout="constrained")
        left, right = figure.subplots(1, 2)
        left.hist(self.g, bins=40, range=(self.g.min() - 1e-3, self.g.max() + 1e-3))
        for bound in filter(math.isfinite, self.bounds):
            left.axvline(bound, color="black", linestyle="--")
        left.set(xlabel="w / w0", ylabel="rows")
        places = range(len(shown))
        right.axvline(0, color="grey", linewidth=0.8)
        right.plot(self._percent(self.before)[shown], places, "o", fillstyle="none", label="before")
        right.plot(self._percent(self.achieved)[shown], places, ".", label="after")
        right.set_yticks(places, [self.names[j] for j in shown], parse_math=False)
        right.set(xlabel="miss, % of the total")
        right.invert_yaxis()
        right.legend()
        return figure
