"""The ways in which a search comes by instances, from the cheapest to the dearest."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from itertools import count, islice, product

from flint import fmpq, fmpq_mat

from proofs_checks.exact import matrices as mx
from proofs_checks.exact.choices import Seeded, chance, pick, shuffled
from proofs_checks.exact.conditions import FULL_RANKS, ORDERS, RESIDUALS
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.graph import Condition
from proofs_checks.exact.refutation import Refutation
from proofs_checks.exact.repair import RIGID, Repair, unmet
from proofs_checks.exact.sizing import HEAVY, Sizes
from proofs_checks.exact.stock import Plan, stock_of
from theory.language.properties import DEFINITE, SEMIDEFINITE

QUICK_INSTANCES = 3
QUICK_WORK = 2_500

_STYLES = (
    *("sparse", "special", "aligned", "plain", "scaled", "binary"),
    *("special", "sparse", "generic", "scaled", "extreme"),
)
_SMALL_STYLES = ("sparse", "special", "plain", "sparse", "aligned", "scaled", "generic", "extreme", "binary")
_FAR = [fmpq(10) ** k for k in (1, -1, 2, -2, 4, -4, 8, -8)]
# The style of each assorted draw, and the sizes that the names take in turn. Later rounds have random sizes.
_ASSORTED = (
    ("generic", (4, 2, 3)),
    ("generic", (2, 3)),
    ("sparse", (2,)),
    ("special", (3, 2, 2)),
    ("plain", (3, 3, 2)),
    ("special", (4, 3, 1)),
    ("generic", (2, 1)),
    ("binary", (3, 2)),
)
_ASSORTED_ROUNDS = 4
_BLURS = (fmpq(1, 64), fmpq(1, 1024), fmpq(0))
_BOTH_UNITS = tuple(fmpq(4) ** k for k in (-4, -2, -1, 0, 0, 1, 2, 4))
_TALLER = 3
_MOST_STARTS = 200
_FLOAT_WORK = 50_000  # for one start
_HEAVIEST = 4500  # the total weight of the heavy sizes on the ladder: three draws of 100 x 100


class Strategies:
    """Each public method yields instances of the link, and None after a try that gave none."""

    def __init__(self, problem: Refutation, seed: int = 0) -> None:
        self.problem, self.generator, self.choices = problem, problem.generator, Seeded(seed)
        self.sizing, self.meter = self.generator.sizing, self.generator.meter
        self.many = len(problem.sizes)
        self.pool: list[Point] = []  # distinct instances, to start from
        self.ties = problem.ties
        scope = problem.claim.scope
        facts = (*scope.assumptions, *problem.link.premises)
        self._stock = stock_of(scope.variables, facts, self.generator.has_roots, seed)
        self._idle, self._taken = frozenset(self.generator.kinds).difference(problem.active), Counter[Plan]()
        self._planning = Seeded(seed + 1)  # apart from `choices`, so that links ask the stock for the same
        # A long number in a claim, such as 2.000001, hints at a margin that fine.
        numbers = [node.value for node in self.generator.graph.nodes.values() if node.op == "number"]
        self.margin_bits = min(max((x.height_bits() for x in numbers), default=0), 100)
        self.targets = [goal for goal in problem.conclusions if goal.is_smooth]
        self.orders = [goal for goal in self.targets if goal.kind in ORDERS]
        self.has_equations = any(goal.kind in RESIDUALS and not goal.defines for goal in self.ties)

    def _draw(self, sizes: Sizes | None, style: str, tries: int) -> Point | None:
        """A draw of the variables that bear on the link."""
        if sizes is None:
            self.meter.work += 100
            return None
        if self.problem.has_idle_ties:  # these are met once at each size, and then kept
            repair = self.generator.repair(self.choices, style)
            return self.generator.attempt(repair, sizes, self.problem.idle(sizes), tries)
        return self._from_stock(Plan(tuple(sizes.items()), style, tries, self._idle))

    def _from_stock(self, plan: Plan) -> Point | None:
        """The next draw of a plan, adjusted where something in a conclusion does not exist at it."""
        generator, sizes = self.generator, dict(plan.sizes)
        if self.sizing.weight(sizes) > HEAVY:  # the conclusions may be so, where the hypotheses are not
            given = {name: generator.simplest(name, sizes) for name in plan.idle}
            return generator.attempt(generator.repair(self.choices, plan.style), sizes, given, plan.tries)
        values, work = self._stock.take(plan, self._taken[plan])
        self._taken[plan] += 1
        self.meter.work += work
        if values is None:
            return None
        point = generator.point(sizes, values)
        point.met.update(generator.hypotheses)
        if unmet(point, generator.conditions) is None:
            return point
        return generator.repair(self.choices, plan.style).run(point, plan.tries)

    def _fit(self, wanted: Sequence[int]) -> Sizes | None:
        """Allowed sizes near those wanted for the names that matter, and near 1 for the others."""
        chosen = dict(zip(self.problem.sizes, wanted, strict=True))
        return self.sizing.fit([chosen.get(name, 1) for name in self.sizing.names])

    def _affordable(self, wanted: list[int], weight: float) -> Sizes | None:
        """The fitted sizes, or the least that are allowed if those are too heavy."""
        sizes = self._fit(wanted)
        if sizes is not None and self.sizing.weight(sizes) > weight:
            return min(self._fit([1] * self.many) or sizes, sizes, key=self.sizing.weight)
        return sizes

    def generic(self) -> Iterator[Point | None]:
        """A few dense instances of full rank, at unequal sizes in both orders."""
        plans = [(3, 2), (2, 3, 3), (4,) if self.many == 1 else (2, 1), (4, 2, 1), (2,), (1,)]
        for index, plan in enumerate(plans):
            spent = self.meter.work > QUICK_WORK * (1 if index > 1 else 4)
            if len(self.pool) >= QUICK_INSTANCES or (index and spent):
                return
            wanted = [plan[min(i, len(plan) - 1)] for i in range(self.many)]
            sizes = self._affordable(wanted, HEAVY)
            point = self._draw(sizes, "generic", tries=3)
            if point is None and sizes is not None:
                point = self._draw(self.sizing.roomier(sizes), "generic", tries=3)
            yield point

    def assorted(self, tall: Container[str]) -> Iterator[Point | None]:
        """Draws of every variable. All but the first are rescaled."""
        choices, names = Seeded(), self.sizing.names
        for step, (style, turns) in enumerate(_ASSORTED * _ASSORTED_ROUNDS):
            wanted = [turns[place % len(turns)] for place in range(len(names))]
            if style == "generic":
                wanted = [n + _TALLER if name in tall else n for name, n in zip(names, wanted, strict=True)]
            if step >= len(_ASSORTED):
                wanted = [1 + choices.choose(min(max(turns), 3)) for _ in names]
            sizes = self.sizing.fit(wanted)
            if sizes is None or self.sizing.weight(sizes) > _HEAVIEST:
                continue
            units = "near" if step < len(_ASSORTED) else "far"
            plan = Plan(tuple(sizes.items()), style, 4, frozenset(), units if step else "")
            point = self._from_stock(plan)
            if point is None and (roomier := self.sizing.roomier(sizes)):
                point = self._from_stock(plan._replace(sizes=tuple(roomier.items())))
            yield point

    def near(self, start: Point, draws: int) -> Iterator[Point | None]:
        """Any point, blurred, rescaled or partly drawn again, and then repaired."""
        choices, active = Seeded(), self.problem.active
        free = [name for name in active if self.generator.kinds[name].isdisjoint(RIGID)]
        for step in range(draws):
            repair = self.generator.repair(choices, "generic" if step % 2 else "sparse")
            values, drawn = dict(start.values), self.generator.drawn(repair, start.sizes, {}).values
            if step % 2 == 1:
                values |= {name: values[name] + drawn[name] * pick(choices, _BLURS) for name in free}
            if step % 3 == 2 and active:
                name = pick(choices, active)
                values[name] = drawn[name]
            if step > 1:
                values |= {name: values[name] * pick(choices, _BOTH_UNITS) for name in free}
            yield repair.run(self.generator.point(start.sizes, values), tries=3)

    def keep(self, point: Point) -> None:
        """Takes an instance as a start for variations."""
        if len(self.pool) < QUICK_INSTANCES or (len(self.pool) < _MOST_STARTS and point.weight < 10):
            self.pool.append(point)

    def simplest(self) -> Iterator[Point | None]:
        """The last resort, which stays cheap at a large fixed size: identities and zeros, repaired."""
        sizes = self._fit([1] * self.many)
        if sizes is None:
            return
        for style in ("extreme", "sparse"):
            values = {name: self.generator.simplest(name, sizes) for name in self.generator.kinds}
            yield self.generator.repair(self.choices, style).run(self.generator.point(sizes, values), tries=3)

    def _wanted(self, tops: tuple[int, ...]) -> list[int]:
        choices = self._planning
        top = pick(choices, tops)
        if chance(choices, 1, 4):
            return [top] * self.many
        return [top if chance(choices, 1, 3) else 1 + choices.choose(top) for _ in range(self.many)]

    def draws(self) -> Iterator[Point | None]:
        """Draws in every style at sizes up to 6, each followed by some variations."""
        for step in count():
            tops = (1,) if step < 6 else (2, 2, 3) if step < 40 else (2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 6)
            wanted = [1] * self.many if chance(self._planning, 1, 25) else self._wanted(tops)
            style = _STYLES[step % len(_STYLES)]
            point = self._draw(self._affordable(wanted, 30 if step % 20 else 300), style, tries=6)
            yield point
            if point is None and self.pool:
                point = self._neighbour(
                    pick(self.choices, self.pool), self.generator.repair(self.choices, style)
                )
                yield point
            if point is not None:
                yield from self._variations(point, self.generator.repair(self.choices, style))

    def at(self, sizes: Sizes, draws: int) -> Iterator[Point | None]:
        """So many draws at these sizes, in the styles that give small numbers, with their variations."""
        for step in range(draws):
            style = _SMALL_STYLES[step % len(_SMALL_STYLES)]
            yield (point := self._draw(sizes, style, tries=4))
            if point is not None and step > 3:
                yield from self._variations(point, self.generator.repair(self.choices, style))

    def sweep(self) -> Iterator[Point | None]:
        """While there is no instance, every small size in turn, since hypotheses may hold at few."""
        top = {1: 12, 2: 8, 3: 5}.get(self.many, 3)
        for wanted in sorted(islice(product(range(1, top + 1), repeat=self.many), 300), key=sum):
            if self.pool:
                return
            sizes = self._fit(wanted)
            if sizes is not None and self.sizing.weight(sizes) < 30:
                fresh = all(sizes[name] == n for name, n in zip(self.problem.sizes, wanted, strict=True))
                yield self._draw(sizes, "special", tries=1) if fresh else None

    def ladder(self) -> Iterator[Point | None]:
        """Larger sizes, above all those near a number that the claim writes."""
        marks = [mark for mark in self.sizing.landmarks if mark <= 10**6]
        near = [mark + 1 for mark in marks if mark > 3]
        rungs = [*near, *near, 5, 6, 7, 8, 9, 12, 16]
        rungs += [n for mark in marks for n in (mark, 2 * mark + 1, mark * mark + 1) if 4 < n <= 30]
        heavy = 0.0
        for step in count() if self.many else ():
            rung = rungs[step // 4 % len(rungs)]
            wanted = [pick(self.choices, (1, 1, 2, rung - 1, rung)) for _ in range(self.many)]
            wanted[(step + step // 4) % self.many] = rung
            sizes = self._fit(wanted)
            weight = self.sizing.weight(sizes) if sizes else 0
            if weight > 30:
                # Heavy sizes have a budget of their own, lest one of them use up the rest.
                if heavy + weight <= _HEAVIEST:
                    heavy, before = heavy + weight, self.meter.work
                    yield self._draw(sizes, "extreme", tries=2)
                    self.meter.work = min(self.meter.work, before + 1000)
                self.meter.work += 100
                yield None
            else:
                yield self._draw(
                    sizes, pick(self.choices, ("extreme", "extreme", "special", "generic")), tries=3
                )

    def numerical(self) -> Iterator[Point | None]:
        """Float searches from many starts, rounded and then repaired."""
        for step in count() if self.targets or self.ties else ():
            if self.pool and not self.orders and not (self.ties and self.targets):
                return
            descend = bool(self.orders and self.pool) and step % 6 < (2 if self.has_equations else 5)
            sizes = self._affordable(self._wanted((2, 2, 2, 3, 3, 4) if step > 1 else (2,)), 10)
            yield from self._float_search(sizes, descend, "generic" if step % 3 < 2 else "plain")

    def descents(self, sizes: Sizes, starts: int) -> Iterator[Point | None]:
        """So many float searches at these sizes, if the conclusion is an inequality."""
        for _ in range(starts if self.orders else 0):
            yield from self._float_search(sizes, not self.has_equations, "generic")

    def _float_search(self, sizes: Sizes | None, descend: bool, style: str) -> Iterator[Point | None]:
        self.meter.work += 300
        if sizes is not None and self.sizing.weight(sizes) <= 10:
            from proofs_checks.exact.numerical.proposals import proposals

            repair = self.generator.repair(self.choices, style)
            start = self.generator.drawn(repair, sizes, self.problem.idle(sizes))
            targets = self.orders if descend else self.targets
            against = pick(self.choices, targets) if self.pool and targets else None
            seed = self.choices.choose(1 << 30)
            for point in proposals(self.problem, start, against, descend, seed, _FLOAT_WORK):
                yield self.generator.repair(self.choices, "sparse").run(point, tries=3)
        yield None

    def _neighbour(self, point: Point, repair: Repair) -> Point | None:
        """An instance from an earlier one: in another basis, doubled, or with one variable drawn again."""
        draw, kinds, way = repair.draw, self.generator.kinds, self.choices.choose(4)
        shapes = {name: mx.shape(point.values[name]) for name in self.problem.active}
        self.meter.work += 25 * len(shapes) * point.weight
        if way == 0 and point.weight < 10:
            orthogonal = any(not kinds[name] <= {"idempotent", "nonzero", *FULL_RANKS} for name in shapes)
            sides = sorted({side for shape in shapes.values() for side in shape})
            bases = {n: draw.orthogonal(n) if orthogonal else draw.full(n, n) for n in sides}
            point = point.changed(
                {x: bases[m] * point.values[x] * bases[n].inv() for x, (m, n) in shapes.items()}
            )
        elif way == 1:
            point = self._direct_sum(point, pick(self.choices, self.pool)) or point
        elif shapes:
            name = pick(self.choices, self.problem.active)
            point = point.changed({name: draw.matrix(*shapes[name], kinds[name])})
        return repair.run(point, tries=4)

    def _direct_sum(self, first: Point, second: Point) -> Point | None:
        sizes = {name: size + second.sizes[name] for name, size in first.sizes.items()}
        if not self.sizing.allows(sizes) or self.sizing.weight(sizes) > 3:
            return None
        values = {}
        for name, a in first.values.items():
            b, wanted = second.values[name], self.generator.shape(name, sizes)
            options = [a, mx.block_diagonal([a, b])]
            options += [mx.block([a, b], 1)] if a.ncols() == b.ncols() else []
            values[name] = next((x for x in options if mx.shape(x) == wanted), fmpq_mat(*wanted))
        return self.generator.point(sizes, values)

    def _variations(self, point: Point, repair: Repair) -> Iterator[Point | None]:
        """Instances near one that held: at the edge of a hypothesis, or pushed against a conclusion."""
        edges = [goal for goal in self.ties if goal.kind in ORDERS]
        fine = self.margin_bits > 8 and chance(self.choices, 1, 2)
        if self.problem.active and (fine or repair.draw.style == "scaled"):
            name = pick(self.choices, self.problem.active)
            step = fmpq(2) ** (self.margin_bits // 2 + 3)
            factor = pick(self.choices, (step, 1 / step) if fine else _FAR) ** 2
            yield (moved := repair.run(point.changed({name: point.values[name] * factor}), tries=3))
            point = moved or point
        if fine and edges:
            moved = repair.tighten(point, pick(self.choices, edges), self.margin_bits + 8)
            yield moved and repair.run(moved, tries=3)
        if edges and chance(self.choices, 1, 2):
            moved = repair.force(point, pick(self.choices, edges))
            yield (moved := moved and repair.run(moved, tries=3))
            point = moved or point
        if chance(self.choices, 1, 3):
            opposite = self._opposite(point, pick(self.choices, self.problem.conclusions), repair)
            moved = repair.force(point, opposite) if opposite else None
            yield moved and repair.run(moved, tries=3)

    def _opposite(self, point: Point, goal: Condition, repair: Repair) -> Condition | None:
        """A condition under which a conclusion fails, where a draw is unlikely to meet it unaided."""
        graph, node = self.generator.graph, goal.node
        rows, cols = mx.shape(point.value(node))
        if goal.kind == "nonzero":
            return Condition("zero", node)
        if goal.kind in ORDERS and rows == 1:
            return Condition(DEFINITE if goal.kind == SEMIDEFINITE else SEMIDEFINITE, graph.make("neg", node))
        if goal.kind not in (*ORDERS, *FULL_RANKS):
            return None
        if goal.kind == "full row rank":
            node, cols = graph.transposed(node), rows
        if goal.kind != SEMIDEFINITE and rows == cols and chance(self.choices, 1, 3):
            return Condition("zero", graph.make("det", node))
        entries = shuffled(self.choices, [1, *repair.draw.numbers(cols - 1)])
        vector = graph.constant(fmpq_mat(cols, 1, entries))
        image = graph.make("mul", node, vector)
        if goal.kind in FULL_RANKS or (goal.kind == DEFINITE and chance(self.choices, 1, 2)):
            return Condition("zero", image)
        return Condition(DEFINITE, graph.make("neg", graph.make("mul", graph.transposed(vector), image)))
