"""Driving down the margin of an inequality, by an evolution strategy with covariance adaptation."""

from collections.abc import Callable, Iterator
from functools import partial
from math import frexp, log

import numpy as np
from flint import fmpq, fmpq_mat

from proofs_checks.exact import matrices as mx
from proofs_checks.exact.conditions import FULL_RANKS, ORDERS, RESIDUALS
from proofs_checks.exact.enclosures import nearby
from proofs_checks.exact.entries import INDEX
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.graph import Condition, Node
from proofs_checks.exact.numerical import goals
from proofs_checks.exact.numerical.floats import Array, Batch, length
from proofs_checks.exact.numerical.portable import noise, product
from proofs_checks.exact.refutation import Refutation
from theory.language.properties import SEMIDEFINITE, TRIANGLES

_LOOSE = frozenset({"symmetric", "nonzero", *ORDERS, *FULL_RANKS})
_POPULATION = 48
_MOST_PARAMETERS = 80
_LONGEST_STEP = 3
_PATIENCE = 25  # generations without progress
_REACH = 10  # of a parameter; its entry is then about 2,000
_WEIGHTS = np.array([round(log((_POPULATION + 1) / 2 / rank), 6) for rank in range(1, _POPULATION // 2 + 1)])
_WEIGHTS /= _WEIGHTS.sum()


def _growth(x: Array) -> Array:
    """Near exp(x), and like it the reciprocal of its value at -x."""
    y = x / 8 + np.sqrt(1 + x * x / 64)
    return np.square(np.square(np.square(y)))


def _stretched(parameters: Array) -> Array:
    """Near sinh, so that entries span many scales."""
    growth = _growth(np.clip(parameters, -_REACH, _REACH))
    return (growth - 1 / growth) / 2


def _flattened(x: Array) -> Array:
    """x near 0, and its eighth root far from it."""
    size = np.sqrt(1 + x * x)
    return x / size * np.sqrt(np.sqrt(np.sqrt(size)))


def _to_bits(bits: int, a: Array) -> list[fmpq]:
    unit = fmpq(2) ** (frexp(np.abs(a).max() + 1e-30)[1] - 1 - bits)
    return [round(x / float(unit)) * unit for x in a.flat]


def _to_fractions(denominator: int, a: Array) -> list[fmpq]:
    return [goals.fraction(x, denominator) for x in a.flat]


_ROUNDINGS = (
    partial(_to_fractions, 1),
    *(partial(_to_bits, bits) for bits in (2, 4, 6, 9, 14)),
    partial(_to_fractions, 1000),
    *(partial(_to_bits, bits) for bits in (26, 44)),
)


class Chart:
    """Each variable as a term in free matrices, which has its properties and the rank of a start."""

    def __init__(self, problem: Refutation, start: Point, limits: list[Condition]) -> None:
        self.graph, self.start = start.graph, start
        self.free: dict[str, tuple[int, int]] = {}
        kinds = problem.generator.kinds
        self.terms = {
            name: self._term(name, kinds[name]) for name in problem.active if INDEX not in kinds[name]
        }
        self._build_in(limits, kinds)
        self.free = {
            x: shape for x, shape in self.free.items() if any(x in t.reads for t in self.terms.values())
        }
        self.count = sum(rows * cols for rows, cols in self.free.values())
        self.constants: dict[Node, Array] = {}

    def _build_in(self, limits: list[Condition], kinds: dict[str, frozenset[str]]) -> None:
        """Where a hypothesis says that a variable B is A, or at least A, lets B be A, or A + G G'."""
        used: set[str] = set()
        for limit in limits:
            for side, other in zip(limit.sides, reversed(limit.sides), strict=True):
                name = side.value if side.op == "var" else None
                if name is None or name in used | other.reads or not kinds[name] <= _LOOSE:
                    continue
                if limit.kind in ORDERS:
                    if side is not limit.sides[0]:
                        continue
                    factor = self._new(*mx.shape(self.start.values[name]))
                    other = self.graph.make(
                        "add", other, self.graph.make("mul", factor, self.graph.transposed(factor))
                    )
                del self.terms[name]  # it now comes after the variables that it is made from
                self.terms[name] = other
                used |= other.reads | {name}

    def _new(self, rows: int, cols: int) -> Node:
        name = f"#{len(self.free)}"
        self.free[name] = rows, cols
        return self.graph.unknown(name)

    def _term(self, name: str, kinds: frozenset[str]) -> Node:
        make, flip, value = self.graph.make, self.graph.transposed, self.start.values[name]
        (rows, cols), rank = mx.shape(value), max(value.rank(), 1)
        own, positive = self.graph.constant(value), not kinds.isdisjoint(ORDERS)
        if not kinds.isdisjoint(TRIANGLES):
            if not kinds <= {*TRIANGLES, "nonzero", *FULL_RANKS}:
                return own
            free = fmpq_mat(rows, cols, [1] * (rows * cols))
            for kind in kinds.intersection(TRIANGLES):
                free -= RESIDUALS[kind](free)
            return make("hadamard", self.graph.constant(free), self._new(rows, cols))
        if not kinds.isdisjoint(("orthogonal", "orthonormal columns", "projector", "idempotent")):
            if "diagonal" in kinds:
                return own
            change = self._new(rows, rows)
            if kinds.isdisjoint(("idempotent",)) or positive or "symmetric" in kinds:
                # Cayley's transform of a skew matrix is orthogonal.
                skew, identity = (
                    self.graph.difference(change, flip(change)),
                    self.graph.constant(mx.eye(rows)),
                )
                change = make(
                    "mul", self.graph.difference(identity, skew), make("inverse", make("add", identity, skew))
                )
            turned = make("mul", change, own)
            if kinds.isdisjoint(("projector", "idempotent", "symmetric", "skew")) and not positive:
                return turned
            return make("mul", turned, make("inverse", change))
        if "diagonal" in kinds:
            entries = self._new(rows, 1)
            return make("diagvec", make("hadamard", entries, entries) if positive else entries)
        if positive:
            factor = self._new(rows, rank)
            return make("mul", factor, flip(factor))
        if "symmetric" in kinds or "skew" in kinds:
            half = self._new(rows, rows)
            return (
                make("add", half, flip(half))
                if "symmetric" in kinds
                else self.graph.difference(half, flip(half))
            )
        if rank < min(rows, cols):
            return make("mul", self._new(rows, rank), self._new(rank, cols))
        return self._new(rows, cols)

    def _split(self, parameters: Array) -> dict[str, Array]:
        entries, values, at = _stretched(parameters), {}, 0
        for name, (rows, cols) in self.free.items():
            values[name] = entries[..., at : (at := at + rows * cols)].reshape(
                *entries.shape[:-1], rows, cols
            )
        return values

    def batch(self, parameters: Array) -> Batch:
        batch = Batch(self.start, self._split(parameters), self.constants)
        for name, term in self.terms.items():
            batch.values[name] = batch.value(term)
        return batch

    def rounded(self, parameters: Array) -> Iterator[Point]:
        """Exact points near these parameters, the coarsest first."""
        free = self._split(parameters)

        for rounding in _ROUNDINGS:
            point = self.start.changed({name: fmpq_mat(*a.shape, rounding(a)) for name, a in free.items()})
            for name, term in self.terms.items():
                point = point.changed({name: nearby(point.value(term))})
            yield self.start.changed({name: point.values[name] for name in self.terms})


def _relative(batch: Batch, goal: Condition, way: int) -> Array:
    """The margin as a share of a scale, lest the search settle where both sides merely vanish or agree."""
    gap = batch.value(goal.node)
    if way == 0 and gap.shape[-1] > 1:
        return goals.margin(batch, goal) / (length(gap) + 1e-300)
    if way == 3 or (goal.node.op != "add" and gap.shape[-1] == 1):
        return _flattened(goals.margin(batch, goal))
    parts = goal.node.args if goal.node.op == "add" else [goal.node]
    return goals.margin(batch, goal) / (sum(length(batch.value(part)) for part in parts) + 1e-300)


def minimise(
    score: Callable[[Array], Array],
    count: int,
    rng: np.random.Generator,
    spent: Callable[[], bool],
    enough: float,
) -> tuple[Array, float]:
    """The best parameters met and their score. It stops below `enough`, or when progress has stopped."""
    first = noise(rng, 3 * _POPULATION, count) * rng.choice([0.7, 1.2, 2.0])
    scores = score(first)
    mean, best = first[scores.argmin()], float(scores.min())
    winner, history = mean, [best]
    mass = 1 / (_WEIGHTS * _WEIGHTS).sum()
    learning, memory = min(0.6, 4 * mass / ((count + 2) ** 2 + mass)), (mass + 2) / (count + mass + 5)
    step, shape, path = 0.5, np.eye(count), np.zeros(count)
    while best >= enough and not spent() and step > 1e-12:
        draws = noise(rng, _POPULATION, count)
        strides = product(draws, shape.T)
        population = mean + step * strides
        scores = score(population)
        order = scores.argsort(kind="stable")[: len(_WEIGHTS)]
        if scores[order[0]] < best:
            winner, best = population[order[0]], float(scores[order[0]])
        chosen, mean = _WEIGHTS[:, None] * draws[order], (_WEIGHTS[:, None] * population[order]).sum(axis=0)
        path = (1 - memory) * path + np.sqrt(memory * (2 - memory) * mass) * chosen.sum(axis=0)
        shape = shape + learning / 2 * (product(strides[order].T, chosen) - shape)
        step = min(step * _growth(memory / 4 * ((path * path).sum() / count - 1)), _LONGEST_STEP)
        history.append(best)
        if len(history) > _PATIENCE:
            earlier = history[-_PATIENCE]
            if best > 0.8 * earlier > 0 or 0 <= best < 1e-17 or earlier == best:
                break
    return winner, best


def descend(problem: Refutation, start: Point, goal: Condition, seed: int, budget: float) -> Iterator[Point]:
    """Exact points at which the order `goal` may fail, and which nearly meet the hypotheses."""
    rng, meter = np.random.default_rng(seed), start.meter
    ties = [x for x in problem.ties if x.is_smooth]
    limits = [x for x in ties if x.kind in ORDERS]
    chart = Chart(problem, start, [x for x in ties if x.defines] + (limits if rng.random() < 0.75 else []))
    if not 0 < chart.count <= _MOST_PARAMETERS:
        return
    way, end = int(rng.integers(4)), meter.work + budget

    def score(parameters: Array) -> Array:
        meter.work += 50 + chart.count
        batch = chart.batch(parameters)
        shortfall = sum(np.maximum(-_relative(batch, limit, 1) - 1e-13, 0) for limit in limits)
        scores = np.where(shortfall > 0, 1000 * (shortfall + 0.1), _relative(batch, goal, way) + shortfall)
        return np.where(np.isfinite(scores), scores, np.full(len(parameters), 1e9))

    parameters, best = minimise(score, chart.count, rng, lambda: meter.work > end, enough=-1e-3)
    if best < (-1e-15 if goal.kind == SEMIDEFINITE else 1e-9):
        yield from chart.rounded(parameters)
