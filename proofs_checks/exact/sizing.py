"""Numbers for the size names that meet the conditions on sizes alone."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from itertools import count, islice
from math import prod
from typing import NamedTuple

from proofs_checks.exact.conditions import is_met
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.graph import LOOPS, Condition, Graph, Meter, Node
from theory.language.graphs import below
from theory.language.sizes import ONE, Size

Sizes = dict[str, int]
# Weights, or costs of one operation: a 4 x 4 matrix has 1.3, and these about 14 x 14, 23 x 23 and 58 x 58.
LIGHT, HEAVY, VAST = 10, 30, 300
MOST_TERMS = 1_000  # of a sum, with those of the sums inside it
MOST_ENTRIES = 250_000  # in one matrix
_MOST_MENDED = 3  # broken rules that one step looks at
_REACH, _LONG_REACH = (
    14,
    210,
)  # how far a size is moved: further for a rule on it alone, or with large numbers
_SMALL_MARK, _SMALL_COEFFICIENT, _SMALL_RISE = 8, 4, 3


class SizeRule(NamedTuple):
    names: frozenset[str]
    test: Callable[[Sizes], bool]


def _at_least_one(size: Size) -> SizeRule:
    return SizeRule(size.names, lambda sizes: size.at(sizes) >= 1)


def _nest(node: Node) -> tuple[Size, ...]:
    """The ranges of a sum and of the deepest run of sums inside it."""
    return (node.value[1], *max(map(_nest, below(node.args)), key=len)) if node.op in LOOPS else ()


def _few_terms(nest: tuple[Size, ...]) -> SizeRule:
    names = frozenset().union(*(size.names for size in nest))
    return SizeRule(names, lambda sizes: prod(size.at(sizes) for size in nest) <= MOST_TERMS)


class Sizing:
    """The size names of a problem, and the rules that they must meet."""

    def __init__(
        self,
        graph: Graph,
        names: Sequence[str],
        dimensions: Collection[Size],
        conditions: Iterable[Condition],
        meter: Meter,
    ) -> None:
        self.graph, self.names, self.meter = graph, tuple(names), meter
        self.shapes = set(graph.shapes.values()) | {variable.shape for variable in graph.variables.values()}
        self.rules = [_at_least_one(size) for size in dimensions if not size.surely_positive]
        self.rules += [_few_terms(nest) for nest in dict.fromkeys(map(_nest, graph.nodes.values())) if nest]
        for goal in conditions:
            self.rules += self._rules(goal)
        self._fitted: dict[tuple[int, ...], Sizes | None] = {}
        self._weights: dict[tuple[int, ...], float] = {}

    def _rules(self, goal: Condition) -> list[SizeRule]:
        if goal.kind in ("full column rank", "orthonormal columns", "full row rank"):
            rows, cols = self.graph.shapes[goal.node]
            return [_at_least_one((cols - rows if goal.kind == "full row rank" else rows - cols) + ONE)]
        if goal.node.reads:
            return []
        nodes = below([goal.node])
        names = {node.value for node in nodes if node.op == "size"}
        if not names or any(node.op in ("identity", "zeros", "ones") for node in nodes):
            return []
        return [
            SizeRule(frozenset(names), lambda sizes: is_met(Point(self.graph, sizes, {}, self.meter), goal))
        ]

    @cached_property
    def landmarks(self) -> list[int]:
        """The whole numbers that the problem writes, near which a size may change the answer."""
        numbers = [node.value for node in self.graph.nodes.values() if node.op == "number" and node.value]
        return sorted({int(max(x, 1 / x).floor()) for x in numbers})

    def weight(self, sizes: Sizes) -> float:
        """The cost of one operation at these sizes, in operations on small matrices."""
        key = tuple(sizes.values())
        if key not in self._weights:
            shapes = [(rows.at(sizes), cols.at(sizes)) for rows, cols in self.shapes]
            entries = max((rows * cols for rows, cols in shapes), default=1)
            inner = max(map(min, shapes), default=1)
            weight = 0.7 + entries / 30 + entries * inner / 1000
            self._weights[key] = weight if entries <= MOST_ENTRIES else float("inf")
        return self._weights[key]

    def allows(self, sizes: Sizes) -> bool:
        return self.weight(sizes) < float("inf") and all(rule.test(sizes) for rule in self.rules)

    def fit(self, wanted: Sequence[int]) -> Sizes | None:
        """Sizes near the wanted ones that meet the rules."""
        key = tuple(wanted)
        if key not in self._fitted:
            self._fitted[key] = self._fit(dict(zip(self.names, wanted, strict=True)))
        return self._fitted[key]

    def roomier(self, sizes: Sizes) -> Sizes | None:
        """With more observations than all else together, which hypotheses on ranks often need; or None."""
        oblong = [
            variable.shape for variable in self.graph.variables.values() if not variable.shape.is_square
        ]
        tall = {name for shape in oblong for name in shape.rows.names}
        tall -= {name for shape in oblong for name in shape.cols.names}
        room = 1 + sum(size for name, size in sizes.items() if name not in tall)
        fitted = self.fit([max(size, room) if name in tall else size for name, size in sizes.items()])
        return fitted if fitted and fitted != sizes and self.weight(fitted) <= HEAVY else None

    def _fit(self, sizes: Sizes) -> Sizes | None:
        # Mend a broken rule by moving one name, upwards if possible, and move on through the other rules.
        visited = [sizes]
        for _ in range(2 * len(self.rules) + 2):
            self.meter.work += 2 * len(self.rules)
            broken = [rule for rule in self.rules if not rule.test(sizes)]
            if not broken:
                return sizes if self.allows(sizes) else None
            moves = [
                moved
                for name in self.names
                for rule in broken[:_MOST_MENDED]
                if name in rule.names
                for moved in self._mended(sizes, name, rule)
                if moved not in visited
            ]
            if not moves:
                return None
            total = sum(sizes.values())
            sizes = min(moves, key=lambda moved: (self._faults(moved), *_distance(moved, total)))
            visited.append(sizes)
        return None

    def _faults(self, sizes: Sizes) -> int:
        self.meter.work += 2 * len(self.rules)
        return sum(not rule.test(sizes) for rule in self.rules)

    def _mended(self, sizes: Sizes, name: str, rule: SizeRule) -> Iterable[Sizes]:
        far = [mark + step for mark in self.landmarks for step in (0, 1) if mark > _SMALL_MARK]
        reach = _LONG_REACH if len(rule.names) == 1 or far or self._has_long_side else _REACH
        upwards = (*islice(count(sizes[name] + 1), reach), *far)
        for values in (upwards, range(min(sizes[name] - 1, reach), 0, -1)):
            self.meter.work += len(values) / 4
            yield from islice(filter(rule.test, ({**sizes, name: value} for value in values)), 1)

    @cached_property
    def _has_long_side(self) -> bool:
        return any(
            abs(c) > _SMALL_COEFFICIENT for shape in self.shapes for size in shape for _, c in size.terms
        )


def _distance(sizes: Sizes, total: int) -> tuple[int, int]:
    """Ranks a small rise before a fall, and a fall before a large rise."""
    change = sum(sizes.values()) - total
    if change < 0:
        return 1, -change
    return (0 if change <= _SMALL_RISE else 2), change
