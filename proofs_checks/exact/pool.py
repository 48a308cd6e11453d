"""The instances of one link, drawn when first asked for and kept with all that has been evaluated at them."""

from collections.abc import Container, Iterator
from itertools import chain, count, islice
from math import inf

from proofs_checks.exact.enclosures import precisely
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.graph import Meter
from proofs_checks.exact.instance import Instance
from proofs_checks.exact.refutation import Refutation
from proofs_checks.exact.shrinking import Shrinker
from proofs_checks.exact.sizing import Sizes
from proofs_checks.exact.sources import Sources
from theory.language import Claim, Link

ASSORTED_WORK = 20_000
_NO_LINK = Link((), ())


class _Stream:
    """Remembers each point of a source, with the work that had been spent before it was asked for."""

    def __init__(self, source: Iterator[Point | None], meter: Meter) -> None:
        self.source, self.meter, self.spent = source, meter, 0.0
        self.tries: list[tuple[float, Point | None]] = []

    def within(self, work: float) -> Iterator[Point]:
        for place in count():
            if place == len(self.tries) and (self.spent >= work or not self._extend()):
                return
            spent, point = self.tries[place]
            if spent >= work:
                return
            if point is not None:
                yield point

    def _extend(self) -> bool:
        before = self.meter.work
        with precisely():
            for point in islice(self.source, 1):
                self.tries.append((self.spent, point))
                self.spent += self.meter.work - before
                return True
        return False


class Pool:
    """Points that meet a claim's hypotheses and a link's premises, and at which its conclusions exist.

    With no link they meet the hypotheses alone. Each stream starts again from its first point whenever it is
    asked for, and draws only what it has not drawn yet. The size names in `tall` are drawn larger.
    """

    def __init__(self, claim: Claim, link: Link = _NO_LINK, tall: Container[str] = ()) -> None:
        self.claim, self.link, self.problem = claim, link, Refutation(claim, link)
        self.generator = self.problem.generator
        self.graph, self.sizing = self.generator.graph, self.generator.sizing
        self.meter = self.generator.meter
        self.seen: dict[Point, None] = {}  # where `counterexample` found the conclusions to hold
        self._sources = Sources(self.problem)
        self._generic = _Stream(self._sources.generic(), self.meter)
        self._assorted = _Stream(self._sources.assorted(tall), self.meter)
        self._hostile = _Stream(self._sources.draws(), self.meter)

    def generic(self) -> Iterator[Point]:
        """Up to three dense points of full rank. Variables with no bearing on the link are 0 or I."""
        return self._generic.within(inf)

    def assorted(self, most: int, work: float = ASSORTED_WORK) -> Iterator[Point]:
        """Draws of every variable: two dense ones, then in mixed styles, in ever more different units."""
        return islice(self._assorted.within(work), most)

    def hostile(self, work: float) -> Iterator[Point]:
        """The refuter's draws: small, sparse, singular, at the edge of a premise, against a conclusion."""
        return self._hostile.within(work)

    def at(self, sizes: Sizes, draws: int) -> Iterator[Point]:
        """So many new draws at these sizes, in small numbers, with their variations."""
        return _Stream(self._sources.at(sizes, draws), self.meter).within(inf)

    def near(self, instance: Instance, draws: int) -> Iterator[Point]:
        """So many new draws about an instance of a like claim, such as its counterexample."""
        if instance.sizes.keys() != set(self.sizing.names) or not self.sizing.allows(instance.sizes):
            return iter(())
        return _Stream(self._sources.variations.near(self.point(instance), draws), self.meter).within(inf)

    def padded(self, point: Point, sizes: Sizes) -> Point | None:
        """An instance that extends one of the pool to sizes that are no smaller, if that is easy."""
        with precisely():
            return self._sources.variations.padded(point, sizes)

    def point(self, instance: Instance) -> Point:
        """An instance from elsewhere, to evaluate at. Nothing checks that it meets the hypotheses."""
        return self.generator.point(instance.sizes, instance.values)

    def counterexample(self, work: float = 0) -> Point | None:
        """The first point at which a conclusion is false, of the generic ones and so much of the hostile."""
        with precisely():
            for point in chain(self.generic(), self.hostile(work)):
                if point not in self.seen:
                    if self.problem.fails(point):
                        return point
                    self.seen[point] = None
                    self._sources.keep(point)
        return None

    def shrunk(self, counterexample: Point, work: float) -> Instance:
        with precisely():
            return Shrinker(self._sources, counterexample, work, 1).run().instance()
