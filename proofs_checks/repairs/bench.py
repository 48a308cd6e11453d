"""The instances that all the candidates for one claim share. Most fail at one before they are typed."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from proofs_checks.exact import Instance, Point, Pool, Screen, Undefined
from proofs_checks.exact import matrices as mx
from proofs_checks.exact.enclosures import precisely
from proofs_checks.repairs import limits
from proofs_checks.repairs.variants import facts_of, is_order
from theory.language import Claim, Link


class Bench:
    """Points that meet the claim's hypotheses. The one that last spoilt a candidate is tried first."""

    def __init__(self, claim: Claim, counterexample: Instance | None) -> None:
        self.scope, self.pool = claim.scope, Pool(claim)
        self.counterexample = self.pool.point(counterexample) if counterexample else None
        self.screens = [Screen(self.counterexample, self.scope)] if self.counterexample else []
        self.screens += [Screen(point, self.scope) for point in self.near()]
        self._reserve = islice(
            self.pool.assorted(limits.FAR_POINTS, limits.BENCH_WORK), len(self.near()), None
        )
        self._far: list[Screen] = []

    def near(self) -> list[Point]:
        return list(self.pool.assorted(limits.NEAR_POINTS, limits.BENCH_WORK))

    @property
    def points(self) -> list[Point]:
        return [screen.point for screen in self.screens]

    def add(self, point: Point) -> None:
        if len(self.screens) < limits.MOST_POINTS:
            self.screens.append(Screen(self.pool.point(point.instance()), self.scope))

    def spoils(self, links: Sequence[Link]) -> bool:
        """Whether one of these raw links is surely false or ill-shaped."""
        for place, screen in enumerate(self.screens):
            if any(map(screen.spoils, links)):
                self.screens.insert(0, self.screens.pop(place))
                return True
        return False

    def spoils_in_other_units(self, links: Sequence[Link]) -> bool:
        """For an order, which may hold at whole numbers only. These points are drawn when first needed."""
        if not any(is_order(fact) for link in links for fact in link.conclusions):
            return False
        self._far += [Screen(point, self.scope) for point in self._reserve]
        for screen in self._far:
            if any(map(screen.spoils, links)):
                self._far.remove(screen)
                self.screens.insert(0, screen)
                return True
        return False


def says(claim: Claim, points: Sequence[Point]) -> tuple[str, ...]:
    """Equal for claims whose sides have the same values at these points, or proportional ones in an order."""
    found = []
    for fact in facts_of(claim):
        found.append(fact.kind)
        for point in points:
            with suppress(Undefined), precisely():
                sides = [point.value(point.graph.node(term)) for term in fact.operands]
                if is_order(fact) and all(mx.is_exact(side) and not mx.is_zero(side) for side in sides):
                    unit = max(map(abs, sides[0].entries()))
                    sides = [side / unit for side in sides]
                found += map(repr, sides)
    return tuple(found)
