"""Quick trials of the many variants of a claim that a lesson looks at."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any

from proofs_checks.instances import Instance, Undecided, Undefined
from proofs_checks.instances.conditions import condition, decide
from proofs_checks.instances.enclosures import precisely
from proofs_checks.instances.evaluation import Meter, Point
from proofs_checks.instances.graph import Graph
from proofs_checks.instances.refutation import Refutation
from proofs_checks.instances.strategies import Strategies
from proofs_checks.kernel import Rejected, verify
from proofs_checks.prover import Stuck, prove
from proofs_checks.prover.budget import Budget, TimedOut
from theory.language import Claim, Fact, Link, Property, Scope, Statement


def links(claim: Claim) -> list[Link]:
    return claim.statement.links if claim.statement else []


def stating(claim: Claim, premises: Iterable[Fact], *conclusions: Fact) -> Claim:
    """One implication between typed facts, in the claim's scope."""
    given = tuple(premises)
    statement = Statement((given, conclusions), ("=>",)) if given else Statement((conclusions,))
    return replace(claim, raw=None, statement=statement)


class Bench:
    """Instances of one scope's variables that remember what has been evaluated at them."""

    def __init__(self, scope: Scope, graph: Graph | None = None) -> None:
        self.graph, self.meter = graph or Graph(scope), Meter()
        self.points: list[Point] = []

    def add(self, instance: Instance) -> None:
        self.points.append(Point(self.graph, instance.sizes, instance.values, self.meter))

    def truth(self, fact: Fact, point: Point) -> bool | None:
        """None where it cannot be told, or where something in the fact does not exist."""
        try:
            with precisely():
                return decide(point, condition(self.graph, fact))
        except Undefined:
            return None

    def refutes(self, fact: Fact, point: Point) -> bool:
        """Whether it is surely false there, or writes something that surely does not exist."""
        try:
            with precisely():
                return decide(point, condition(self.graph, fact)) is False
        except Undefined as error:
            return not isinstance(error, Undecided)

    def sides(self, claim: Claim) -> list[str]:
        """The relations of a claim and the values of their sides, to tell whether two claims say the same."""
        found = []
        for fact in claim.statement.facts if claim.statement else ():
            found.append(fact.name if isinstance(fact, Property) else fact.op)
            for term, point in product(fact.terms, self.points):
                with suppress(Undefined), precisely():
                    found.append(repr(point.value(self.graph.node(term))))
        return found

    def spoils(self, link: Link, point: Point) -> bool:
        """Whether the point meets the premises, and a conclusion is false or does not exist there."""
        meets = all(self.truth(fact, point) for fact in link.premises)
        return meets and any(self.refutes(fact, point) for fact in link.conclusions)

    def broken(self, link: Link, point: Point) -> Fact | None:
        """The first conclusion that is false at a point that meets the premises."""
        if not all(self.truth(fact, point) for fact in link.premises):
            return None
        return next((fact for fact in link.conclusions if self.truth(fact, point) is False), None)


class Trial:
    """Draws instances of one link until one fails. It does not shrink that one, as the full search does."""

    def __init__(self, claim: Claim, link: Link) -> None:
        self.problem = Refutation(claim, link)
        self.strategies = Strategies(self.problem)
        self.meter = self.problem.generator.meter
        self.passed: list[Point] = []
        self.failed: Point | None = None
        self._generic, self._draws = self.strategies.generic(), self.strategies.draws()

    def generic(self) -> bool:
        """Whether the link survives a few dense instances."""
        return self._survives(self._generic, float("inf"))

    def varied(self, work: float) -> bool:
        """Whether it survives so much more work on sparse, singular and other special instances."""
        return self._survives(self._draws, self.meter.work + work)

    def _survives(self, points: Iterator[Point | None], until: float) -> bool:
        with precisely():
            for point in points if self.failed is None else ():
                if point is not None:
                    if self.problem.fails(point):
                        self.failed = point
                        break
                    self.passed.append(point)
                    if len(self.strategies.pool) < 20:
                        self.strategies.pool.append(point)
                if self.meter.work >= until:
                    break
        return self.failed is None


def accepts(claim: Claim, certificate: dict[str, Any]) -> bool:
    """Whether the kernel accepts the certificate as an outright proof."""
    try:
        return not verify(claim, certificate).conditions
    except Rejected:
        return False


def is_proved(claim: Claim, budget: Budget) -> bool:
    """Whether an outright proof is found. The caller has seen the claim hold at an instance."""
    try:
        return accepts(claim, prove(claim, budget))
    except (Stuck, TimedOut, Rejected):
        return False
