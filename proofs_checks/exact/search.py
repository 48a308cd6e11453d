"""The search of one link for instances and counterexamples. It is the same every time: budgets count work.

The thorough search takes turns at draws of sizes up to 6 in every style; variations of an instance (to the
edge of a hypothesis, against a conclusion, scaled by up to 1e16, in another basis, or as a direct sum); a
sweep of small sizes, while there is no instance; a ladder of larger ones, above all just past a number that
the claim writes; and searches in floating point. A counterexample is shrunk, though not surely to the
smallest, and checked again from scratch. `work` and `seed` change the budget and the seed.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import Literal

from proofs_checks.exact import matrices as mx
from proofs_checks.exact.enclosures import precisely
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.instance import Instance
from proofs_checks.exact.opening import parts
from proofs_checks.exact.refutation import Refutation
from proofs_checks.exact.shrinking import Shrinker
from proofs_checks.exact.sizing import Sizes
from proofs_checks.exact.sources import Sources
from theory.language.facts import Fact, Link
from theory.language.scope import Claim

Depth = Literal["quick", "thorough", "witness"]

# A unit of work is about one operation on small exact matrices: about a microsecond.
THOROUGH_WORK = 450_000
SHRINKING_WORK, _MOST_SHRINKING_WORK = 20_000, 120_000
_WORK_PER_EFFORT, _MOST_EFFORT = 5_000, 8  # what was hard to find is shrunk for longer
_EXAMPLES = 50  # the example is the best of the first so many instances


@dataclass(frozen=True)
class Finding:
    """What the search has seen so far. `sizes` are those at which it met an instance, smallest first."""

    counterexample: Instance | None
    failed: Fact | None
    example: Instance | None
    instances: int
    sizes: tuple[dict[str, int], ...]


def _while(points: Iterator[Point | None], is_wanted: Callable[[], bool]) -> Iterator[Point | None]:
    """Draws no point once they are no longer wanted, so that a later call can go on."""
    while is_wanted():
        try:
            yield next(points)
        except StopIteration:
            return


class Search:
    """Looks for instances of one link of a claim, and for one at which a conclusion is false."""

    def __init__(self, claim: Claim, link: Link, *, work: float = THOROUGH_WORK, seed: int = 0) -> None:
        opened = parts(claim.scope, link)
        self._searches = [
            _PartSearch(Refutation(claim, link, part), work / len(opened), seed) for part in opened
        ]

    def run(self, depth: Depth, until: float = inf) -> Finding:
        """Goes on from where the last run stopped, until a counterexample or the end of the budget.

        "quick" tries a few generic instances. "thorough" adds all the rest, and "witness" is "thorough"
        stopped as soon as there is one instance. A run also pauses once the search has done `until` work.
        """
        if depth not in ("quick", "thorough", "witness"):
            raise ValueError(f"the depth is quick, thorough or witness, not {depth!r}")
        findings = []
        for search in self._searches:
            findings.append(search.run(depth, until / len(self._searches)))
            if findings[-1].counterexample:
                return findings[-1]
        return max(findings, key=lambda finding: finding.instances)


class _PartSearch:
    def __init__(self, problem: Refutation, work: float, seed: int) -> None:
        self._problem = problem
        self._sources = Sources(self._problem, seed)
        self._meter = self._problem.generator.meter
        self._seen: set[tuple[tuple[int, ...], ...]] = set()
        self._sizes: dict[tuple[int, ...], Sizes] = {}
        self._example: tuple[tuple[int, ...], Instance] | None = None
        self._refuted: tuple[Instance, Fact] | None = None
        self._quick, self._thorough = self._sources.generic(), self._schedule(work)

    def run(self, depth: Depth, until: float) -> Finding:
        def is_wanted() -> bool:
            paused = self._meter.work > until or (depth == "witness" and bool(self._seen))
            return self._refuted is None and not paused

        with precisely():
            for points in (self._quick,) if depth == "quick" else (self._quick, self._thorough):
                for point in _while(points, is_wanted):
                    if point is not None:
                        self._record(point)
        counterexample, failed = self._refuted or (None, None)
        sizes = tuple(dict(self._sizes[key]) for key in sorted(self._sizes, key=lambda key: (sum(key), key)))
        return Finding(counterexample, failed, self._example and self._example[1], len(self._seen), sizes)

    def _schedule(self, work: float) -> Iterator[Point | None]:
        """Each strategy for its share of the work. The draws take over what the others leave."""
        sources, meter = self._sources, self._meter
        draws, ladder, numerical = sources.draws(), sources.ladder(), sources.numerical()
        sweep, start = sources.sweep(), meter.work
        turns = [
            (draws, 0.065),
            (sweep, 0.155),
            (ladder, 0.12),
            (draws, 0.18),
            (numerical, 0.4),
            (ladder, 0.46),
            (sweep, 0.64),
            (draws, 0.75),
            (numerical, 0.86),
            (draws, 1),
        ]
        for points, share in turns:
            yield from _while(points, partial(meter.is_below, start + share * work))
        if not self._seen:
            yield from sources.simplest()

    def _record(self, point: Point) -> None:
        problem = self._problem
        key, values = tuple(point.sizes.values()), [point.values[name] for name in problem.active]
        self._meter.work += 4 * len(values) * point.weight
        fingerprint = (key, *map(mx.fingerprint, values))
        if fingerprint in self._seen:
            return
        self._seen.add(fingerprint)
        self._sizes[key] = point.sizes
        problem.remember(point)
        if len(self._seen) <= _EXAMPLES:
            trivial = sum(map(mx.is_zero, values)) + all(mx.shape(value) == (1, 1) for value in values)
            rank = (trivial, sum(key), sum(map(mx.height, values)))
            if self._example is None or rank < self._example[0]:
                self._example = rank, point.instance()
        self._sources.keep(point)
        if problem.fails(point):
            effort = min(1 + int(self._meter.work / _WORK_PER_EFFORT), _MOST_EFFORT)
            budget = min(SHRINKING_WORK * effort, _MOST_SHRINKING_WORK)
            instance = Shrinker(self._sources, point, budget, effort).run().instance()
            self._refuted = instance, problem.confirm(instance)
