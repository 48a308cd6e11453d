"""The instances that all the candidates for one claim share. Most fail at one before they are typed."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from proofs_checks.exact import Instance, Point, Pool, Screen, Undefined
from proofs_checks.exact import matrices as mx
from proofs_checks.exact.enclosures import precisely
from proofs_checks.repairs import limits
from proofs_checks.repairs.variants import facts_of, is_order, nullable
from theory.language import Claim, Fact, Link, Property, show
from theory.language.builders import is_zero
from theory.language.facts import PlainFact


def _is_null_hypothesis(fact: Fact, claim: Claim) -> bool:
    return fact.kind == "zero" and is_zero(fact.terms[-1]) and fact.terms[0] in nullable(claim)


def _in_play(pool: Pool) -> list[str]:
    """The variables that bear on the pool's link, and that no null hypothesis sets to zero."""
    facts = (*pool.claim.scope.assumptions, *pool.link.premises)
    nulls = {x.terms[0].value for x in facts if _is_null_hypothesis(x, pool.claim)}
    return [name for name in pool.problem.active if name not in nulls]


def is_lively(pool: Pool) -> bool:
    """Whether at some instance some size is above 1, and no variable is zero but by a null hypothesis."""
    names, sizes = _in_play(pool), pool.problem.sizes
    return any(
        not any(mx.is_zero(point.values[name]) for name in names)
        and (not sizes or any(point.sizes[name] > 1 for name in sizes))
        for point in pool.seen
    )


def lively_counterexample(pool: Pool, work: int) -> Point | None:
    """Draws tend to meet A B = 0 with a zero matrix. If all did, more are drawn with no variable zero."""
    failed = pool.counterexample(work)
    if failed or not pool.seen or is_lively(pool):
        return failed
    variables = map(pool.claim.scope.variable, _in_play(pool))
    nonzero = (Property(variable.term, "nonzero") for variable in variables if not variable.index_of)
    livelier = Pool(pool.claim, Link((*pool.link.premises, *nonzero), pool.link.conclusions))
    failed = livelier.counterexample(limits.FIRST_LOOK)
    pool.seen |= dict.fromkeys(pool.point(point.instance()) for point in livelier.seen)
    pool.meter.work += livelier.meter.work
    return failed


class Bench:
    """Points that meet the claim's hypotheses. The one that last spoilt a candidate is tried first."""

    def __init__(self, claim: Claim, counterexample: Instance | None) -> None:
        self.scope, self.start, self.pool = claim.scope, counterexample, Pool(claim)
        self.meter = self.pool.meter
        self.counterexample = self.pool.point(counterexample) if counterexample else None
        self._reserve = self.pool.assorted(limits.FAR_POINTS, limits.BENCH_WORK)
        near = list(islice(self._reserve, limits.NEAR_POINTS))
        self.dense = near[:2]
        self.screens = [Screen(point, self.scope) for point in (self.counterexample, *near) if point]

    @property
    def points(self) -> list[Point]:
        return [screen.point for screen in self.screens]

    def widen(self) -> None:
        """Adds points in units far apart, since a false order may hold at whole numbers."""
        self.screens += [Screen(point, self.scope) for point in self._reserve]

    def spoils(self, links: Sequence[Link]) -> bool:
        """Whether one of these raw links is surely false or ill-shaped."""
        self.meter.work += limits.SCREENING_WORK
        for place, screen in enumerate(self.screens):
            if any(map(screen.spoils, links)):
                self.screens.insert(0, self.screens.pop(place))
                return True
        return False

    def survives(self, pool: Pool, work: int) -> bool:
        """Whether a candidate holds at its own instances. There are none if no sizes suit its hypotheses."""
        if all(pool.sizing.fit([size] * len(pool.sizing.names)) is None for size in (2, 1, 3)):
            return False
        before, failed = pool.meter.work, pool.counterexample(work)
        if failed is None and pool.seen and not (is_lively(pool) and any(pool.generic())):
            failed = lively_counterexample(pool, limits.LONGER_IF_SCARCE * work)
        return self._noted(failed, pool.meter.work - before)

    def survives_nearby(self, pool: Pool) -> bool:
        """Whether it holds about the counterexample, where one that is nearly as false fails too."""
        before, points = pool.meter.work, pool.near(self.start, limits.NEAR_DRAWS) if self.start else ()
        with precisely():
            return self._noted(next(filter(pool.problem.fails, points), None), pool.meter.work - before)

    def _noted(self, failed: Point | None, work: float) -> bool:
        """An instance that kills one candidate is tried on the next."""
        self.meter.work += limits.POOL_WORK + work
        if failed and len(self.screens) < limits.MOST_POINTS:
            self.screens.insert(0, Screen(self.pool.point(failed.instance()), self.scope))
        return failed is None


def says(claim: Claim, points: Sequence[Point]) -> tuple[str, ...]:
    """Equal for claims whose sides have the same values at these points, or proportional ones in an order."""
    found = []
    for fact in facts_of(claim):
        if not isinstance(fact, PlainFact):
            found.append(show(fact))
            continue
        found.append(fact.kind)
        for point in points:
            with suppress(Undefined), precisely():
                sides = [point.value(point.graph.node(term)) for term in fact.operands]
                if is_order(fact) and all(mx.is_exact(side) and not mx.is_zero(side) for side in sides):
                    unit = max(map(abs, sides[0].entries()))
                    sides = [side / unit for side in sides]
                found += map(repr, sides)
    return tuple(found)
