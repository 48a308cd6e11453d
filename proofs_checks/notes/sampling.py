"""A quick test of a claim at a few generic instances. It only steers the reading, and gives no verdict."""

from collections.abc import Container, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import cycle

from proofs_checks.exact import Generator, Seeded, Undecided, Undefined
from proofs_checks.exact.conditions import condition, decide
from proofs_checks.exact.enclosures import precisely
from proofs_checks.exact.evaluation import Point
from proofs_checks.notes.screening import Screen
from theory.language import Claim, Fact, Link, Problem, Relation, terms_of, type_fact

_PLANS = ((2, 3), (3, 2, 2), (2, 2, 3), (4, 2, 3), (2, 1), (1,))


def _holds(fact: Fact, point: Point) -> bool | None:
    """The point has kept the values of the link's terms, which had to exist."""
    with precisely(), suppress(Undecided):
        return decide(point, condition(point.graph, fact))
    return None


class Sample:
    """Instances of one link's hypotheses, at unequal sizes where that is possible."""

    def __init__(self, claim: Claim, link: Link, tall: Container[str] = ()) -> None:
        self.claim, self.link, self.tall = claim, link, tall
        equations = all(isinstance(fact, Relation) and fact.op == "=" for fact in link.conclusions)
        # An order, a rank and a pseudo-inverse can be right at generic values and wrong at special ones.
        self.delicate = not equations or any(term.op in ("pinv", "rank") for term in claim.terms)
        self.wanted = 10 if self.delicate else 2
        self.points: list[Point] = []
        self.source = self._draw()

    def _draw(self) -> Iterator[Point]:
        claim, choices = self.claim, Seeded()
        generator = Generator(
            claim.scope, self.link.premises, terms_of(self.link.conclusions), claim.dimensions, claim.sizes
        )
        names = generator.sizing.names
        styles = ("generic", "sparse", "scaled") if self.delicate else ("generic",)
        for style, plan in zip(cycle(styles), _PLANS * (2 if self.delicate else 1)):
            with precisely():
                wanted = [
                    plan[i % len(plan)] + 3 * (name in self.tall and len(plan) > 1 and style == "generic")
                    for i, name in enumerate(names)
                ]
                sizes = generator.sizing.fit(wanted)
                point = None
                if sizes is not None and generator.sizing.weight(sizes) < 2500:
                    point = generator.attempt(generator.repair(choices, style), sizes, {}, tries=3)
            if point is not None:
                yield point

    def __iter__(self) -> Iterator[Point]:
        for number in range(self.wanted):
            if number == len(self.points):
                if (point := next(self.source, None)) is None:
                    return
                self.points.append(point)
            yield self.points[number]

    def truth(self) -> bool | None:
        """None where no instance was found."""
        seen = None
        for point in self:
            with suppress(Undefined):
                if any(_holds(fact, point) is False for fact in self.link.conclusions):
                    return False
                seen = True
        return seen

    @cached_property
    def screen(self) -> Screen:
        return Screen(next(iter(self)), self.claim.scope)

    def satisfies(self, raw: Relation) -> bool:
        """Whether another relation between the same symbols holds at these instances."""
        if not self.screen.passes(raw):
            return False
        try:
            fact = type_fact(raw, self.claim.scope)
            return all(_holds(fact, point) for point in self)
        except (Problem, Undefined):
            return False
