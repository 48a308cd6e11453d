"""Solving nonlinear hypotheses: Levenberg-Marquardt steps, then one entry at a time made rational."""

from collections.abc import Iterator

import numpy as np
from flint import fmpq_mat

from proofs_checks.exact import matrices as mx
from proofs_checks.exact.affine import directions, moved
from proofs_checks.exact.conditions import FULL_RANKS, ORDERS
from proofs_checks.exact.entries import INDEX
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.graph import Condition, Node
from proofs_checks.exact.numerical import goals
from proofs_checks.exact.numerical.floats import Array, Batch, length
from proofs_checks.exact.numerical.portable import noise, product, solve_definite
from proofs_checks.exact.refutation import Refutation
from theory.language.properties import DEFINITE, SEMIDEFINITE

_MOST_UNKNOWNS = 60
_FIRST_STEPS, _LATER_STEPS = 50, 25
_PATIENCE = 6  # steps in which the error must halve
_STEP = 1e-7
_SOLVED = 1e-20  # the sum of the squared residuals


class Residuals:
    """The hypotheses, and the failure of one conclusion, as residuals in the entries of the variables."""

    def __init__(self, problem: Refutation, start: Point, against: Condition | None, seed: int) -> None:
        self.rng, self.against = np.random.default_rng(seed), against
        kinds, conditions = problem.generator.kinds, problem.generator.conditions
        wanted = [goal for goal in conditions if goal.is_smooth]
        names = [name for name in kinds if name in problem.active or against is None]
        names = [x for x in names if x in problem.active or any(x in goal.node.reads for goal in wanted)]
        names = [name for name in names if INDEX not in kinds[name]]
        wanted = [goal for goal in wanted if not goal.node.reads.isdisjoint(names)]
        shapes = {name: mx.shape(start.values[name]) for name in names}
        self.origin = start.changed({name: fmpq_mat(*shapes[name]) for name in names})
        self.unknowns = [(name, d) for name in names for d in directions(*shapes[name], kinds[name])]
        self.count = len(self.unknowns)
        if not 0 < self.count <= _MOST_UNKNOWNS:
            raise OverflowError("too many unknowns")
        # Each entry of a variable is plus or minus one unknown, or zero.
        self.places = {name: np.zeros(shapes[name], dtype=int) for name in names}
        self.signs = {name: np.zeros(shapes[name]) for name in names}
        for k, (name, direction) in enumerate(self.unknowns):
            for i, j, sign in direction:
                self.places[name][i, j], self.signs[name][i, j] = k, sign
        self.constants: dict[Node, Array] = {}
        self.equations = goals.binding(self.batch(noise(self.rng, 3, self.count)), wanted)
        self.limits = [goal for goal in wanted if goal.kind in (*ORDERS, *FULL_RANKS, "nonzero")]
        self.room = float(self.rng.choice([0.3, 0.1, 0.02]))

    def batch(self, points: Array) -> Batch:
        values = {name: points[:, places] * self.signs[name] for name, places in self.places.items()}
        return Batch(self.origin, values, self.constants)

    def _failure(self, batch: Batch, goal: Condition) -> Array:
        """Residuals that vanish where a conclusion is clearly false."""
        if goal.kind in ORDERS:
            room = 0 if goal.kind == DEFINITE else self.room / 4
            return np.maximum(goals.margin(batch, goal) + room, 0)[..., None]
        if goal.kind in goals.RESIDUALS:
            error = length(goals.residual(batch, goal)[..., None])
            return np.maximum(2 * self.room - error, 0)[..., None]
        if goal.kind == "nonzero":
            return goals.residual(batch, goal._replace(kind="zero"))
        if goal.kind == "invertible":
            return batch.value(self.origin.graph.make("det", goal.node))[..., 0]
        return goals.margin(batch, goal)[..., None]

    def residuals(self, points: Array) -> Array:
        self.origin.meter.work += 40 + 3 * self.count + 10 * len(self.limits)
        batch = self.batch(points)
        parts = [goals.residual(batch, goal) for goal in self.equations]
        for goal in self.limits:
            room = 0 if goal.kind == SEMIDEFINITE else self.room
            parts.append(np.minimum(goals.margins(batch, goal) - room, 0))
        if self.against is not None:
            parts.append(self._failure(batch, self.against))
        return np.concatenate([np.broadcast_to(a, (len(points), a.shape[-1])) for a in parts], axis=-1)

    def solve(self, x: Array, free: Array, steps: int) -> Array | None:
        """A solution near x in which only the `free` entries have moved."""
        probes = np.vstack([np.zeros(self.count), np.eye(self.count)[free] * _STEP])
        damping, errors = 1e-2, [np.inf]
        best = x, x, x
        for _ in range(steps):
            values = self.residuals(x + probes)
            error = (values[0] * values[0]).sum()
            if error < _SOLVED:
                return x
            if error < errors[-1] and np.isfinite(values).all():
                best, damping = (x, values[0], (values[1:] - values[0]) / _STEP), damping / 4
            elif len(errors) == 1:
                return None
            else:
                error, damping = errors[-1], damping * 10
            errors.append(error)
            if not free.any() or (len(errors) > _PATIENCE + 1 and error > 0.5 * errors[-_PATIENCE]):
                return None
            x, value, slopes = best[0].copy(), best[1], best[2]
            normal = product(slopes, slopes.T)
            ridge = damping * min(np.sqrt(error), 1) * 10 + 1e-13 * normal.max() + 1e-30
            x[free] -= solve_definite(normal + ridge * np.eye(len(normal)), (slopes * value).sum(axis=1))
        return None

    def exact(self, x: Array, denominator: int) -> Point:
        return moved(self.origin, self.unknowns, [goals.fraction(entry, denominator) for entry in x])


def solve(
    problem: Refutation, start: Point, against: Condition | None, seed: int, budget: float
) -> Iterator[Point]:
    """Exact points at or near a solution of the hypotheses at which the conclusion `against` is false."""
    system, end = Residuals(problem, start, against, seed), start.meter.work + budget
    if not (system.equations or system.limits or against):
        return
    free = np.ones(system.count, dtype=bool)
    x: Array = noise(system.rng, system.count)
    for k, (_, direction) in enumerate(system.unknowns):
        if seed % 2 and direction[0][0] == direction[0][1]:
            x[k] += 1  # every other start is near I
    if (x := system.solve(x, free, _FIRST_STEPS)) is None:
        return
    yield from (system.exact(x, denominator) for denominator in (1, 2, 12, 1000))
    # Pin entries to simple numbers while a solution remains. What is left is then often rational.
    for grid in (0, 1, 2, 6):
        for k in np.argsort(np.abs(x) + system.rng.random(system.count), kind="stable"):
            if start.meter.work > end:
                return
            if not free[k]:
                continue
            trial, rest = x.copy(), free.copy()
            trial[k], rest[k] = (round(x[k] * grid) or np.sign(x[k])) / grid if grid else 0, False
            if (solution := system.solve(trial, rest, _LATER_STEPS)) is not None:
                x, free = solution, rest
        yield from (system.exact(x, denominator) for denominator in (12, 1000))
