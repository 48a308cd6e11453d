"""Draws that meet some hypotheses, kept for every link that has the same ones.

To meet the hypotheses is most of the cost of an instance, and the claims of a section and the candidates of a
repair mostly share them. A draw and the work that it is charged depend on its plan alone, never on who asks.
"""

from functools import lru_cache
from typing import NamedTuple

from flint import fmpq

from proofs_checks.exact.adjusting import RIGID
from proofs_checks.exact.choices import Seeded, pick
from proofs_checks.exact.generator import Generator
from proofs_checks.exact.matrices import Matrix
from theory.language import Fact, Scope, Variable
from theory.language.scope import Correlation

_SHELVES = 64  # that are remembered
# Whole entries alone make too much at least I. The factors are squares, which keep a rational root rational.
UNITS = {
    "near": (fmpq(1, 16), fmpq(1, 4), fmpq(1), fmpq(4)),
    "far": (fmpq(1, 1024), fmpq(1, 64), fmpq(1, 64), fmpq(1), fmpq(1), fmpq(16)),
}


class DrawPlan(NamedTuple):
    """How to draw. The variables in `idle` start as 0 or I, and the others may be put in `UNITS`."""

    sizes: tuple[tuple[str, int], ...]
    style: str
    tries: int
    idle: frozenset[str]
    units: str = ""


class Shelf:
    def __init__(self, generator: Generator, seed: int) -> None:
        self.generator, self.seed = generator, seed
        self._draws: dict[tuple[DrawPlan, int], tuple[dict[str, Matrix] | None, float]] = {}

    def take(self, plan: DrawPlan, place: int) -> tuple[dict[str, Matrix] | None, float]:
        """The values of one draw of a plan, if it met the hypotheses, and the work that it took."""
        if (plan, place) not in self._draws:
            self._draws[plan, place] = self._draw(plan, place)
        return self._draws[plan, place]

    def _draw(self, plan: DrawPlan, place: int) -> tuple[dict[str, Matrix] | None, float]:
        generator, sizes = self.generator, dict(plan.sizes)
        generator.meter.work = 0
        choices = Seeded(f"{self.seed} {list(sizes.values())} {plan.style} {plan.tries} {plan.units} {place}")
        adjuster = generator.adjuster(choices, plan.style)
        point = generator.drawn(
            adjuster, sizes, {name: generator.simplest(name, sizes) for name in plan.idle}
        )
        if plan.units:
            free = [name for name, kinds in generator.kinds.items() if kinds.isdisjoint(RIGID)]
            point = point.changed({x: point.values[x] * pick(choices, UNITS[plan.units]) for x in free})
        met = adjuster.run(point, plan.tries)
        return None if met is None else met.values, generator.meter.work


@lru_cache(maxsize=_SHELVES)
def shelf_of(
    variables: tuple[Variable, ...],
    facts: tuple[Fact, ...],
    correlations: tuple[Correlation, ...],
    has_roots: bool,
    seed: int,
) -> Shelf:
    """`has_roots` asks for semidefinite matrices whose roots are rational."""
    generator = Generator(Scope(variables=variables, assumptions=facts, correlations=correlations))
    generator.has_roots = has_roots
    return Shelf(generator, seed)
