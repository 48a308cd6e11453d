"""The ways in which a search comes by instances, from the cheapest to the dearest."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from itertools import count, islice, product
from math import inf

from proofs_checks.exact.adjusting import TRIES, unmet
from proofs_checks.exact.choices import Seeded, chance, pick
from proofs_checks.exact.conditions import ORDERS, RESIDUALS
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.refutation import Refutation
from proofs_checks.exact.shelf import DrawPlan, shelf_of
from proofs_checks.exact.sizing import HEAVY, LIGHT, VAST, Sizes
from proofs_checks.exact.variations import Variations

QUICK_INSTANCES = 3
QUICK_WORK, _SECOND_DRAW_WORK = 2_500, 10_000

_STYLES = (
    *("sparse", "special", "aligned", "plain", "scaled", "binary"),
    *("special", "sparse", "generic", "scaled", "extreme"),
)
_SMALL_STYLES = ("sparse", "special", "plain", "sparse", "aligned", "scaled", "generic", "extreme", "binary")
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
_TALLER = 3
# Until so many draws have been made, the largest size is one of these.
_LARGEST_SIZES = ((6, (1,)), (40, (2, 2, 3)), (inf, (2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 6)))
_MORE_TRIES, _MOST_TRIES = 4, 6
_UNVARIED_DRAWS = 4  # at given sizes
_SWEPT_SIZES, _MOST_SWEPT = (1, 12, 8, 5, 3), 300  # the largest size, by the number of names
_HIGHEST_MARK, _HIGHEST_RUNG = 10**6, 30  # of a number that is written, and of a size made from one
_HEAVY_DRAW_WORK = 1_000  # the most that one counts as
_MOST_STARTS = 200
_FLOAT_WORK = 50_000  # for one start
_HEAVIEST = 4500  # the total weight of the heavy sizes on the ladder: three draws of 100 x 100


class Sources:
    """Each public method yields instances of the link, and None after a try that gave none."""

    def __init__(self, problem: Refutation, seed: int = 0) -> None:
        self.problem, self.generator, self.choices = problem, problem.generator, Seeded(seed)
        self.sizing, self.meter = self.generator.sizing, self.generator.meter
        self.many = len(problem.sizes)
        self.starts: list[Point] = []  # distinct instances, to start from
        self.ties = problem.ties
        scope = problem.claim.scope
        facts = (*scope.hypotheses, *problem.link.premises)
        self._shelf = shelf_of(
            tuple(self.generator.graph.variables.values()),
            facts,
            scope.correlations,
            self.generator.has_roots,
            seed,
        )
        self._idle, self._taken = (
            frozenset(self.generator.kinds).difference(problem.active),
            Counter[DrawPlan](),
        )
        self._planning = Seeded(seed + 1)  # apart from `choices`, so that links ask the shelf for the same
        self.variations = Variations(problem, self.choices)
        self.targets = [goal for goal in problem.conclusions if goal.is_smooth]
        self.orders = [goal for goal in self.targets if goal.kind in ORDERS]
        self.has_equations = any(goal.kind in RESIDUALS and not goal.defines for goal in self.ties)

    def _draw(self, sizes: Sizes | None, style: str, tries: int = TRIES) -> Point | None:
        """A draw of the variables that bear on the link."""
        if sizes is None:
            self.meter.work += 100
            return None
        if self.problem.has_idle_ties:  # these are met once at each size, and then kept
            adjuster = self.generator.adjuster(self.choices, style)
            return self.generator.attempt(adjuster, sizes, self.problem.idle(sizes), tries)
        return self._from_shelf(DrawPlan(tuple(sizes.items()), style, tries, self._idle))

    def _from_shelf(self, plan: DrawPlan) -> Point | None:
        """The next draw of a plan, adjusted where something in a conclusion does not exist at it."""
        generator, sizes = self.generator, dict(plan.sizes)
        if self.sizing.weight(sizes) > HEAVY:  # the conclusions may be so, where the hypotheses are not
            given = {name: generator.simplest(name, sizes) for name in plan.idle}
            return generator.attempt(generator.adjuster(self.choices, plan.style), sizes, given, plan.tries)
        values, work = self._shelf.take(plan, self._taken[plan])
        self._taken[plan] += 1
        self.meter.work += work
        if values is None:
            return None
        point = generator.point(sizes, values)
        point.met.update(generator.hypotheses)
        if unmet(point, generator.conditions) is None:
            return point
        return generator.adjuster(self.choices, plan.style).run(point, plan.tries)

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
        found, start = 0, self.meter.work
        for index, plan in enumerate(plans):
            allowed = QUICK_WORK if index > 1 else _SECOND_DRAW_WORK
            if found == QUICK_INSTANCES or self.meter.work - start > allowed:
                return
            wanted = [plan[min(i, len(plan) - 1)] for i in range(self.many)]
            sizes = self._affordable(wanted, HEAVY)
            point = self._draw(sizes, "generic")
            if point is None and sizes is not None:
                point = self._draw(self.sizing.roomier(sizes), "generic")
            if point is not None:
                found += 1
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
            plan = DrawPlan(tuple(sizes.items()), style, _MORE_TRIES, frozenset(), units if step else "")
            point = self._from_shelf(plan)
            if point is None and (roomier := self.sizing.roomier(sizes)):
                point = self._from_shelf(plan._replace(sizes=tuple(roomier.items())))
            yield point

    def keep(self, point: Point) -> None:
        """Takes an instance as a start for variations."""
        if len(self.starts) < QUICK_INSTANCES or (len(self.starts) < _MOST_STARTS and point.weight < LIGHT):
            self.starts.append(point)

    def simplest(self) -> Iterator[Point | None]:
        """The last resort, which stays cheap at a large fixed size: identities and zeros, adjusted."""
        sizes = self._fit([1] * self.many)
        if sizes is None:
            return
        for style in ("extreme", "sparse"):
            values = {name: self.generator.simplest(name, sizes) for name in self.generator.kinds}
            yield self.generator.adjuster(self.choices, style).run(self.generator.point(sizes, values))

    def _wanted(self, tops: tuple[int, ...]) -> list[int]:
        choices = self._planning
        top = pick(choices, tops)
        if chance(choices, 1, 4):
            return [top] * self.many
        return [top if chance(choices, 1, 3) else 1 + choices.choose(top) for _ in range(self.many)]

    def draws(self) -> Iterator[Point | None]:
        """Draws in every style at sizes up to 6, each followed by some variations."""
        for step in count():
            tops = next(tops for until, tops in _LARGEST_SIZES if step < until)
            wanted = [1] * self.many if chance(self._planning, 1, 25) else self._wanted(tops)
            style = _STYLES[step % len(_STYLES)]
            point = self._draw(self._affordable(wanted, HEAVY if step % 20 else VAST), style, _MOST_TRIES)
            yield point
            if point is None and self.starts:
                point = self.variations.neighbour(style, self.starts)
                yield point
            if point is not None:
                yield from self.variations.of(point, style)

    def at(self, sizes: Sizes, draws: int) -> Iterator[Point | None]:
        """So many draws at these sizes, in the styles that give small numbers, with their variations."""
        found: list[Point] = []
        for step in range(draws):
            style = _SMALL_STYLES[step % len(_SMALL_STYLES)]
            point = self._draw(sizes, style, _MORE_TRIES)
            if point is None and found:
                point = self.variations.neighbour(style, found)
            if point is None or point.sizes != sizes:
                yield None
                continue
            found.append(point)
            yield point
            if step >= _UNVARIED_DRAWS:
                yield from self.variations.of(point, style)

    def sweep(self) -> Iterator[Point | None]:
        """While there is no instance, every small size in turn, since hypotheses may hold at few."""
        top = _SWEPT_SIZES[min(self.many, len(_SWEPT_SIZES) - 1)]
        for wanted in sorted(islice(product(range(1, top + 1), repeat=self.many), _MOST_SWEPT), key=sum):
            if self.starts:
                return
            sizes = self._fit(wanted)
            if sizes is not None and self.sizing.weight(sizes) < HEAVY:
                fresh = all(sizes[name] == n for name, n in zip(self.problem.sizes, wanted, strict=True))
                yield self._draw(sizes, "special", tries=1) if fresh else None

    def ladder(self) -> Iterator[Point | None]:
        """Larger sizes, above all those near a number that the claim writes."""
        marks = [mark for mark in self.sizing.landmarks if mark <= _HIGHEST_MARK]
        near = [mark + 1 for mark in marks if mark > 3]
        rungs = [*near, *near, 5, 6, 7, 8, 9, 12, 16]
        rungs += [
            n for mark in marks for n in (mark, 2 * mark + 1, mark * mark + 1) if 4 < n <= _HIGHEST_RUNG
        ]
        if not self.many:
            return
        heavy = 0.0
        for step in count():
            rung = rungs[step // 4 % len(rungs)]
            wanted = [pick(self.choices, (1, 1, 2, rung - 1, rung)) for _ in range(self.many)]
            wanted[(step + step // 4) % self.many] = rung
            sizes = self._fit(wanted)
            weight = self.sizing.weight(sizes) if sizes else 0
            if weight > HEAVY:
                # Heavy sizes have a budget of their own, lest one of them use up the rest.
                if heavy + weight <= _HEAVIEST:
                    heavy, before = heavy + weight, self.meter.work
                    yield self._draw(sizes, "extreme", tries=2)
                    self.meter.work = min(self.meter.work, before + _HEAVY_DRAW_WORK)
                self.meter.work += 100
                yield None
            else:
                yield self._draw(sizes, pick(self.choices, ("extreme", "extreme", "special", "generic")))

    def numerical(self) -> Iterator[Point | None]:
        """Float searches from many starts, rounded and then adjusted."""
        if not (self.targets or self.ties):
            return
        for step in count():
            if self.starts and not self.orders and not (self.ties and self.targets):
                return
            descend = bool(self.orders and self.starts) and step % 6 < (2 if self.has_equations else 5)
            sizes = self._affordable(self._wanted((2, 2, 2, 3, 3, 4) if step > 1 else (2,)), LIGHT)
            yield from self._float_search(sizes, descend, "generic" if step % 3 < 2 else "plain")

    def descents(self, sizes: Sizes, starts: int) -> Iterator[Point | None]:
        """So many float searches at these sizes, if the conclusion is an inequality."""
        if self.orders:
            for _ in range(starts):
                yield from self._float_search(sizes, not self.has_equations, "generic")

    def _float_search(self, sizes: Sizes | None, descend: bool, style: str) -> Iterator[Point | None]:
        self.meter.work += 300
        if sizes is not None and self.sizing.weight(sizes) <= LIGHT:
            from proofs_checks.exact.numerical.proposals import proposals

            adjuster = self.generator.adjuster(self.choices, style)
            start = self.generator.drawn(adjuster, sizes, self.problem.idle(sizes))
            targets = self.orders if descend else self.targets
            against = pick(self.choices, targets) if self.starts and targets else None
            seed = self.choices.choose(1 << 30)
            for point in proposals(self.problem, start, against, descend, seed, _FLOAT_WORK):
                yield self.generator.adjuster(self.choices, "sparse").run(point)
        yield None
