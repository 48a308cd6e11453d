"""The search of one link for instances and counterexamples. It is the same every time: budgets count work."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Literal

from proofs_checks.instances import matrices as mx
from proofs_checks.instances.choices import Seeded, chance, pick, shuffled
from proofs_checks.instances.conditions import DEFINITE, FULL_RANKS, ORDERS, SEMIDEFINITE, Condition
from proofs_checks.instances.enclosures import precisely
from proofs_checks.instances.evaluation import Point
from proofs_checks.instances.instance import Instance
from proofs_checks.instances.refutation import Refutation
from proofs_checks.instances.repair import Repair
from proofs_checks.instances.shrinking import Shrinker
from proofs_checks.instances.sizing import Sizes
from theory.language.scope import Claim
from theory.language.terms import Fact, Link

Depth = Literal["quick", "thorough", "witness"]

QUICK_INSTANCES = 3
QUICK_WORK = 2_500
THOROUGH_WORK = 250_000
SHRINKING_WORK = 20_000

_STYLES = ("sparse", "special", "aligned", "plain", "scaled", "special", "sparse", "generic", "scaled")


@dataclass(frozen=True)
class Finding:
    """What the search has seen so far. `sizes` are those at which it met an instance, smallest first."""

    counterexample: Instance | None
    failed: Fact | None
    example: Instance | None
    instances: int
    sizes: tuple[dict[str, int], ...]


class Search:
    """Looks for instances of one link of a claim, and for one at which a conclusion is false."""

    def __init__(self, claim: Claim, link: Link) -> None:
        self._problem = Refutation(claim, link)
        self._generator = self._problem.generator
        self._sizing, self._meter = self._generator.sizing, self._generator.meter
        self._choices = Seeded()
        self._seen: set[int] = set()
        self._sizes: dict[tuple[int, ...], Sizes] = {}
        self._example: tuple[tuple[int, ...], Instance] | None = None
        self._refuted: tuple[Instance, Fact] | None = None
        self._quick, self._thorough = self._first_draws(), self._all_draws()

    def run(self, depth: Depth) -> Finding:
        """Goes on from where the last run stopped, until a counterexample or the end of the budget.

        "quick" tries a few generic instances. "thorough" adds all the rest, and "witness" is "thorough"
        stopped as soon as there is one instance.
        """
        if depth not in ("quick", "thorough", "witness"):
            raise ValueError(f"the depth is quick, thorough or witness, not {depth!r}")
        with precisely():
            for points in (self._quick,) if depth == "quick" else (self._quick, self._thorough):
                while self._refuted is None and not (depth == "witness" and self._seen):
                    point = next(points, None)
                    if point is None:
                        break
                    self._record(point)
        counterexample, failed = self._refuted or (None, None)
        sizes = tuple(dict(self._sizes[key]) for key in sorted(self._sizes, key=lambda key: (sum(key), key)))
        return Finding(counterexample, failed, self._example and self._example[1], len(self._seen), sizes)

    def _record(self, point: Point) -> None:
        problem = self._problem
        key, values = tuple(point.sizes.values()), [point.values[name] for name in problem.active]
        wholes = [value.numer_denom() for value in values]
        self._meter.work += 4 * len(values) * point.weight
        fingerprint = hash((key, *(str(whole.entries()) + str(denominator) for whole, denominator in wholes)))
        if fingerprint in self._seen:
            return
        self._seen.add(fingerprint)
        self._sizes[key] = point.sizes
        problem.remember(point)
        if len(self._seen) <= 50:
            trivial = sum(map(mx.is_zero, values)) + all(mx.shape(value) == (1, 1) for value in values)
            rank = (trivial, sum(key), sum(map(mx.height, values)))
            if self._example is None or rank < self._example[0]:
                self._example = rank, point.instance()
        if problem.fails(point):
            effort = 1 + min(len(self._seen) // 10, 10)
            instance = Shrinker(problem, point, SHRINKING_WORK * min(effort, 3), effort).run().instance()
            self._refuted = instance, problem.confirm(instance)

    def _draw(self, sizes: Sizes | None, style: str, tries: int) -> Point | None:
        if sizes is None:
            self._meter.work += 20
            return None
        repair = self._generator.repair(self._choices, style)
        return self._generator.attempt(repair, sizes, self._problem.idle(sizes), tries)

    def _first_draws(self) -> Iterator[Point]:
        """Generic instances, at unequal sizes in both orders."""
        many = len(self._sizing.names)
        plans = [(3, 2), (2, 3, 3), (2, 1), (4, 2, 1), (2,), (1,)]
        for index, plan in enumerate(plans):
            if len(self._seen) >= QUICK_INSTANCES or (index > 1 and self._meter.work > QUICK_WORK):
                return
            wanted = [plan[min(i, len(plan) - 1)] for i in range(many)]
            if many == 1 and index == 2:
                wanted = [4]
            sizes = self._sizing.fit(wanted)
            if sizes is not None and self._sizing.weight(sizes) > 30:
                sizes = self._sizing.fit([1] * many) or sizes
                if index and self._meter.work > QUICK_WORK:
                    return
            if point := self._draw(sizes, "generic", tries=3):
                yield point

    def _wanted(self, step: int) -> list[int]:
        """Mostly small sizes; later also up to 6, and now and then one that is far larger."""
        choices, many = self._choices, len(self._sizing.names)
        if step < 6 or chance(choices, 1, 30):
            return [1] * many
        top = pick(choices, (2, 2, 3) if step < 40 else (2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 6))
        if chance(choices, 1, 4):
            return [top] * many
        wanted = [top if chance(choices, 1, 3) else 1 + choices.choose(top) for _ in range(many)]
        if many and step >= 100 and chance(choices, 1, 25):
            marks = [mark + k for mark in self._sizing.landmarks() for k in (0, 1, 2) if 4 < mark <= 10**6]
            wanted[choices.choose(many)] = pick(choices, (7, 8, 9, 10, 12, 17, *marks))
        return wanted

    def _all_draws(self) -> Iterator[Point]:
        start = self._meter.work
        costly = 0.0  # the work spent on large sizes, which get at most a fifth of it
        for step in count():
            before = self._meter.work
            if before - start > THOROUGH_WORK and step >= 4:
                return
            sizes = self._sizing.fit(self._wanted(step))
            least = self._sizing.fit([1] * len(self._sizing.names)) or sizes
            large = bool(sizes and least and self._sizing.weight(sizes) > 4 * self._sizing.weight(least))
            if sizes and large and (costly > (before - start) / 5 or self._sizing.weight(sizes) > 2500):
                self._meter.work += 5
                continue
            style = _STYLES[step % len(_STYLES)]
            if point := self._draw(sizes, style, tries=6):
                yield point
                yield from self._variations(point, self._generator.repair(self._choices, style))
            costly += large * (self._meter.work - before)

    def _variations(self, point: Point, repair: Repair) -> Iterator[Point]:
        """Instances near one that held: at the edge of a hypothesis, or pushed against a conclusion."""
        choices = self._choices
        edges = [x for x in self._generator.conditions if x.kind in ORDERS and x.node.op != "var" and x.sides]
        if edges and chance(choices, 1, 2):
            moved = repair.force(point, pick(choices, edges))
            if moved := moved and repair.run(moved, tries=3):
                yield (point := moved)
        if chance(choices, 1, 3):
            opposite = self._opposite(point, pick(choices, self._problem.conclusions), repair)
            moved = repair.force(point, opposite) if opposite else None
            if moved := moved and repair.run(moved, tries=3):
                yield moved

    def _opposite(self, point: Point, goal: Condition, repair: Repair) -> Condition | None:
        """A condition under which a conclusion fails, where a draw is unlikely to meet it unaided."""
        graph, node = self._generator.graph, goal.node
        rows, cols = mx.shape(point.value(node))
        if goal.kind == "nonzero":
            return Condition("zero", node)
        if goal.kind in ORDERS and rows == 1:
            return Condition(DEFINITE if goal.kind == SEMIDEFINITE else SEMIDEFINITE, graph.make("neg", node))
        if goal.kind not in (*ORDERS, *FULL_RANKS):
            return None
        if goal.kind == "full row rank":
            node, cols = graph.transposed(node), rows
        if goal.kind != SEMIDEFINITE and rows == cols and chance(self._choices, 1, 3):
            return Condition("zero", graph.make("det", node))
        entries = shuffled(self._choices, [1, *repair.draw.numbers(cols - 1)])
        vector = graph.make("column", value=tuple(entries))
        image = graph.make("mul", node, vector)
        if goal.kind in FULL_RANKS or (goal.kind == DEFINITE and chance(self._choices, 1, 2)):
            return Condition("zero", image)
        return Condition(DEFINITE, graph.make("neg", graph.make("mul", graph.transposed(vector), image)))
