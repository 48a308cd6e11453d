"""Quick trials of the many variants of a claim that a lesson looks at."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any

from flint import fmpq

from proofs_checks.algebra.relevance import variables_of
from proofs_checks.exact import Generator, Instance, Seeded, Undecided, Undefined
from proofs_checks.exact.choices import pick
from proofs_checks.exact.conditions import condition, decide
from proofs_checks.exact.enclosures import precisely
from proofs_checks.exact.evaluation import Meter, Point
from proofs_checks.exact.graph import Graph
from proofs_checks.exact.refutation import Refutation
from proofs_checks.exact.repair import RIGID
from proofs_checks.exact.strategies import Strategies
from proofs_checks.kernel import Rejected, verify
from proofs_checks.prover import Budget, Stuck, TimedOut, prove
from theory.language import Claim, Fact, Link, Property, Scope, Statement, Variable, terms_of

_RESCALED = 24
_UNITS = (fmpq(1, 1024), fmpq(1, 64), fmpq(1, 64), fmpq(1), fmpq(1), fmpq(16))  # squares keep roots rational


def links(claim: Claim) -> list[Link]:
    return claim.statement.links if claim.statement else []


def stating(claim: Claim, premises: Iterable[Fact], *conclusions: Fact) -> Claim:
    """One implication between typed facts, in the claim's scope."""
    given = tuple(premises)
    statement = Statement((given, conclusions), ("=>",)) if given else Statement((conclusions,))
    return replace(claim, raw=None, statement=statement)


def bearing(claim: Claim, facts: Iterable[Fact]) -> list[Variable]:
    """The variables of some facts, with those that assumptions tie to them."""
    names = variables_of(claim, terms_of(facts))
    ties = [variables_of(claim, fact.terms) for fact in claim.scope.assumptions]
    while more := set().union(*(tie for tie in ties if tie & names)) - names:
        names |= more
    return [variable for variable in claim.scope.variables if variable.name in names]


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


def rescaled(generator: Generator, work: float) -> Iterator[Instance]:
    """Small instances with the variables in units far apart. Whole entries alone make too much at least 1."""
    choices, until = Seeded(), generator.meter.work + work
    free = [name for name, kinds in generator.kinds.items() if kinds.isdisjoint(RIGID)]
    for _ in range(_RESCALED):
        if generator.meter.work > until:
            return
        with precisely():
            sizes = generator.sizing.fit([1 + choices.choose(2) for _ in generator.sizing.names])
            if sizes is None:
                continue
            repair = generator.repair(choices, "generic")
            point = generator.drawn(repair, sizes, {})
            moved = repair.run(point.changed({x: point.values[x] * pick(choices, _UNITS) for x in free}), 3)
        if moved is not None:
            yield moved.instance()


class Trial:
    """Draws instances of one link until one fails. It does not shrink that one, as the full search does."""

    def __init__(self, claim: Claim, link: Link) -> None:
        self.problem = Refutation(claim, link)
        self.strategies = Strategies(self.problem)
        self.meter = self.problem.generator.meter
        self.passed: list[Point] = []
        self.failed: Point | None = None
        self._generic, self._draws = self.strategies.generic(), self.strategies.draws()

    def has_sizes(self) -> bool:
        """Whether some sizes suit the hypotheses. None do if a tall matrix is to have full row rank."""
        sizing = self.strategies.sizing
        return any(sizing.fit([size] * len(sizing.names)) is not None for size in (2, 1, 3))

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
