"""Newton's method on the dual problem, for every distance, with bounds and penalties.

It is semismooth at the bounds. The residual is always taken in the original columns and the predictor
is moved by increments, so the last steps are iterative refinement.
"""

from dataclasses import dataclass

import numpy as np

from numeric.inputs import Array
from numeric.survey.basis import ColumnBasis, DenseBasis, solve_flat
from numeric.survey.distances import Distance
from numeric.survey.wide import WideBasis

GOAL = 1e-14  # times root n, as rounding in a sum grows: the relative error in g at which to stop
ACCEPTED = 1e-11  # the relative miss on each total within which a stall is rounding error
MOST_STEPS = 400
COSTLY_HESSIAN = 2e6  # rows times columns squared, above which a Hessian is updated while that works


@dataclass(frozen=True, eq=False)
class Multipliers:
    """The ratios g = w / w0 at eta = start + X mu, for multipliers mu on the basis, and the totals X'w."""

    g: Array
    eta: Array
    mu: Array
    achieved: Array
    steps: int


def solve(basis: ColumnBasis, distance: Distance, start: Multipliers | None = None) -> Multipliers | None:
    """Start from the design weights, or from `start`. None means that the totals were not met."""
    X, w0, T, root = basis.X, basis.w0, basis.T, basis.root
    eta, mu = (start.eta, start.mu) if start else (np.full(len(w0), distance.start), np.zeros(X.shape[1]))
    g = distance.ratio(eta)
    curvature = _Curvature(basis, distance) if isinstance(basis, DenseBasis) else None
    floor = 1e-3 * np.sqrt(w0.sum())
    previous = np.inf
    for steps in range(MOST_STEPS):
        if isinstance(basis, WideBasis) and distance.bounded:
            if (settled := basis.settle(distance, eta, mu)) is None:
                return None
            eta, mu = settled
            g = distance.ratio(eta)
        w = w0 * g
        achieved = X.totals(w)
        residual = basis.totals - achieved - root.T @ (root @ mu)
        descent = T.T @ residual
        error, size = np.linalg.norm(descent), np.sqrt(w @ g)
        met = np.all(np.abs(residual) <= ACCEPTED * (basis.lengths * (size + floor) + np.abs(basis.totals)))
        if met and (error <= GOAL * np.sqrt(len(g)) * size or error > previous / 2):
            return Multipliers(g, eta, mu, achieved, steps)
        if steps >= 4 and steps % 2 == 0 and _runs_away(basis, distance, mu):
            return None
        previous = float(error)
        if not distance.bounded:
            step = descent
        elif curvature is None:
            step = basis.hessian(w0 * distance.slope(g)).solve(descent)
        else:
            step = curvature.step(g, descent)
        direction = T @ step
        z = X.times(direction)
        bend = float(np.square(root @ direction).sum())
        found = _search(distance, w0, eta, g, z, float(descent @ step), bend)
        if found is None:
            return Multipliers(g, eta, mu, achieved, steps) if met else None
        length, eta, g = found
        mu = mu + length * direction
        if curvature is not None:
            curvature.moved(length * step)
    return None


class _Curvature:
    """The Hessian in the basis's coordinates, kept up to date as cheaply as the distance allows."""

    def __init__(self, basis: DenseBasis, distance: Distance) -> None:
        self.basis, self.distance = basis, distance
        self.hessian: Array = np.eye(len(basis.T))
        self.slope: Array = np.ones(len(basis.w0))
        self.descent: Array | None = None
        self.move: Array = np.zeros(len(basis.T))
        self.costly = len(basis.w0) * len(basis.T) ** 2 > COSTLY_HESSIAN

    def moved(self, move: Array) -> None:
        self.move = move

    def step(self, g: Array, descent: Array) -> Array:
        """The Newton step at ratios g."""
        if self.distance.piecewise_linear:
            self._follow_bounds(self.distance.slope(g))
        elif self.descent is None:
            if np.any(g != 1):
                self._rebuild(self.distance.slope(g))
        elif not self._secant(self.descent, descent):
            self._rebuild(self.distance.slope(g))
        self.descent = descent
        return solve_flat(self.hessian, descent)

    def _rebuild(self, slope: Array) -> None:
        self.hessian = self.basis.gram(self.basis.w0 * slope) + self.basis.penalty

    def _follow_bounds(self, slope: Array) -> None:
        """Add the rows that left a bound and take away those that reached one, if they are few."""
        change, self.slope = slope - self.slope, slope
        changed, free = np.count_nonzero(change), np.count_nonzero(slope)
        if changed and (not self.costly or changed > free or 20 * free < len(slope)):
            self._rebuild(slope)
        elif changed:
            change *= self.basis.w0
            self.hessian += self.basis.gram(np.maximum(change, 0)) - self.basis.gram(np.maximum(-change, 0))

    def _secant(self, before: Array, after: Array) -> bool:
        """Make the BFGS update in place of a pass over the rows, if the last step went well enough."""
        gain, pushed = before - after, self.hessian @ self.move
        if not self.costly or 3 * np.linalg.norm(after) > np.linalg.norm(before) or self.move @ pushed <= 0:
            return False
        self.hessian += np.outer(gain, gain) / (gain @ self.move) - np.outer(pushed, pushed) / (
            pushed @ self.move
        )
        return True


def _search(
    distance: Distance, w0: Array, eta: Array, g: Array, z: Array, fall: float, bend: float
) -> tuple[float, Array, Array] | None:
    """A length along z at which the dual's slope, `-fall` at the start, is near zero, with its eta and g.

    The slope only rises, so a bracket is safe where halving the step can cycle between sets of bounds.
    None means that the dual falls without end, or that rounding hides its slope.
    """
    if not fall > 0:
        return None
    if not distance.bounded:
        moved = eta + z
        return 1.0, moved, moved
    wz = w0 * z

    def probe(length: float) -> tuple[float, Array, Array]:
        moved = eta + length * z
        ratios = distance.ratio(moved)
        return float(wz @ (ratios - g)) + length * bend - fall, moved, ratios

    low, high, at_low, at_high, length = 0.0, np.inf, -fall, np.inf, 1.0
    for trial in range(200):
        slope, moved, ratios = probe(length)
        near = -0.05 * fall <= slope <= (0.05 if trial == 0 else 0.001) * fall
        # Past the minimum, the slope halfway shows that the dual has still gone down, as it is convex.
        if (near and (slope <= 0 or probe(length / 2)[0] < -slope)) or high - low <= 1e-12 * length:
            return length, moved, ratios
        if slope < 0:
            low, at_low = length, slope
        else:
            high, at_high = length, slope
        if high < np.inf:
            share = 0.5 if trial % 3 == 2 else min(max(at_low / (at_low - at_high), 0.02), 0.98)
            length = low + share * (high - low)
        elif length > 1e15:
            break
        else:
            length *= 2 if trial < 2 else 8
    return None


def _runs_away(basis: ColumnBasis, distance: Distance, mu: Array) -> bool:
    """Whether the exact totals' multipliers already show that no admissible weights exist."""
    v = mu * basis.exact
    if not (distance.bounded and v.any()):
        return False
    if isinstance(basis, WideBasis) and not all(distance.finite):
        v = basis.levelled(v, 1.0 if distance.finite[0] else -1.0)
    z = basis.X.times(v)
    z[np.abs(z) <= 1e-14 * np.abs(z).max()] = 0.0
    margin = v @ basis.totals - distance.support(basis.w0, z)
    return bool(margin > 1e-10 * np.sqrt(basis.w0.sum()) * (np.abs(v) @ basis.lengths))
