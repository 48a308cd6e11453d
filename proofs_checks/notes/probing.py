"""A quick test of a claim at a few instances. It only steers the reading, and gives no verdict."""

from collections.abc import Container, Iterator
from contextlib import suppress
from functools import cached_property

from proofs_checks.exact import Point, Pool, Screen, Undefined, truth
from theory.language import Claim, Link, Problem, Relation, type_fact

_POINTS, _DELICATE_POINTS = 2, 10


class Probe:
    """One link at some instances of its hypotheses. The size names in `tall` are drawn larger."""

    def __init__(self, claim: Claim, link: Link, tall: Container[str] = ()) -> None:
        self.claim, self.link, self.pool = claim, link, Pool(claim, link, tall)
        equations = all(isinstance(fact, Relation) and fact.op == "=" for fact in link.conclusions)
        # An order, a rank and a pseudo-inverse can be right at generic values and wrong at special ones.
        delicate = not equations or any(term.op in ("pinv", "rank") for term in claim.terms)
        self.wanted = _DELICATE_POINTS if delicate else _POINTS

    def __iter__(self) -> Iterator[Point]:
        return self.pool.assorted(self.wanted)

    def truth(self) -> bool | None:
        """None where no instance was found."""
        seen = None
        for point in self:
            with suppress(Undefined):
                if any(truth(point, fact) is False for fact in self.link.conclusions):
                    return False
                seen = True
        return seen

    @cached_property
    def _screen(self) -> Screen:
        return Screen(next(iter(self)), self.claim.scope)

    def satisfies(self, raw: Relation) -> bool:
        """Whether another relation between the same symbols holds at these instances."""
        if self._screen.spoils(Link((), (raw,))):
            return False
        try:
            fact = type_fact(raw, self.claim.scope)
            return all(truth(point, fact) for point in self)
        except (Problem, Undefined):
            return False
