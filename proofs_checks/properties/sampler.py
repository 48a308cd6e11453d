"""Instances that survive rounding: the generator's draws, less those that floating point cannot tell apart
from a breach of the hypotheses."""

from collections.abc import Mapping, Sequence

import numpy as np
from flint import fmpq

from proofs_checks.exact import Choices, Generator, Undefined
from proofs_checks.exact import matrices as mx
from proofs_checks.exact.adjusting import unmet
from proofs_checks.exact.choices import pick
from proofs_checks.exact.conditions import FULL_RANKS, is_met
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.graph import Condition
from proofs_checks.exact.matrices import Matrix
from proofs_checks.exact.numerical.floats import to_array
from proofs_checks.properties.precision import DrawRange
from proofs_checks.properties.reference import exact_parts
from proofs_checks.properties.scaling import Exponents, UnitSpace, rescaled
from theory.language import Scope, Term
from theory.language.properties import DEFINITE, SEMIDEFINITE

_LONG_DIVISORS = (3, 5, 7, 11)


def condition_number(matrix: Matrix, rank: int) -> float:
    """The largest singular value over the least that is not zero."""
    if rank < 2:
        return 1.0
    values = np.linalg.svd(to_array(matrix), compute_uv=False)
    return float(values[0] / values[rank - 1]) if values[rank - 1] else np.inf


def largest_entry(matrix: Matrix) -> float:
    return max(abs(float(x)) for x in matrix.entries())


class Sampler:
    """Draws instances of a scope at which `terms` exist. Use it under `precisely()`."""

    def __init__(
        self,
        scope: Scope,
        within: DrawRange,
        terms: Sequence[Term] = (),
        sizes: Mapping[str, int] | None = None,
        largest: int = 6,
    ) -> None:
        if scope.faults:
            raise scope.faults[0].problem
        self.scope, self.within, self.sizes, self.largest = scope, within, dict(sizes or {}), largest
        self.generator = Generator(scope, terms=exact_parts(terms))
        self.units = UnitSpace(self.generator, [self.generator.graph.node(term) for term in terms])
        names = self.generator.sizing.names
        for name in self.sizes.keys() - set(names):
            raise ValueError(f"{name!r} is not a size of the model, whose sizes are: {', '.join(names)}")
        for name, size in {**self.sizes, "largest": largest}.items():
            if not isinstance(size, int | np.integer) or size < 1:
                raise ValueError(f"{name} must be a whole number of at least 1, not {size!r}")
        self.sizes = {name: int(size) for name, size in self.sizes.items()}
        if self.sizes.keys() == set(names) and not all(
            x.test(self.sizes) for x in self.generator.sizing.rules
        ):
            raise ValueError(f"the sizes {self.sizes} break the hypotheses, or make a sum too long")

    def draw(
        self, choices: Choices, largest: int = 0, style: str = "", sizes: Mapping[str, int] | None = None
    ) -> Point | None:
        """An instance, or None if these choices lead to none that is in range."""
        style = style or pick(choices, self.within.styles)
        found = self.generator.draw(
            choices, largest=largest or self.largest, sizes=sizes or self.sizes, style=style
        )
        if found is None:
            return None
        point = self._in_binary(self.generator.point(found.sizes, found.values))
        return point if self.in_range(point) else None

    def graded(self, choices: Choices, point: Point) -> Point:
        """The point with one matrix as ill-conditioned as the range allows, by shrinking its last column."""
        names = [name for name, value in point.values.items() if min(mx.shape(value)) > 1]
        if not names:
            return point
        name = pick(choices, names)
        value = point.values[name]
        for bits in range(int(np.log2(self.within.condition)) - 1, 2, -2):
            shrink = mx.diagonal([1] * (value.ncols() - 1) + [fmpq(1, 2**bits)])
            both_sides = value == value.transpose()
            moved = point.changed({name: (shrink * value if both_sides else value) * shrink})
            if self.in_range(moved):
                return moved if self.admits(moved) else point
        return point

    def lengthened(self, choices: Choices, point: Point, bits: int) -> Point:
        """The point with entries of so many bits, which a lower precision cannot hold.

        Their products are rounded, which blurs a rank. So a formula that turns on one keeps short entries,
        unless the matrix is invertible.
        """
        ranked = [node.args[0] for node in self.generator.graph.nodes.values() if node.op in ("pinv", "rank")]
        if not all(is_met(point, Condition(kind, node)) for node in ranked for kind in FULL_RANKS):
            return point
        for name, value in point.values.items():
            moved = point.changed(
                {name: value * fmpq(2**bits + 2**bits // pick(choices, _LONG_DIVISORS), 2**bits)}
            )
            point = moved if self.admits(moved) else point
        return point

    def twin(self, choices: Choices, point: Point, name: str) -> Point | None:
        """The point with one variable drawn again, and others moved only where a hypothesis ties them."""
        adjuster = self.generator.adjuster(choices, pick(choices, ("generic", "plain")))
        value = adjuster.drawn(self.generator.graph.variables[name], point.sizes)
        moved = adjuster.run(point.changed({name: value}))
        return moved if moved is not None and self.in_range(moved) else None

    def admits(self, point: Point) -> bool:
        return unmet(point, self.generator.conditions) is None

    def in_units(self, point: Point, exponents: Exponents) -> Point | None:
        moved = rescaled(point, exponents)
        return moved if self.admits(moved) else None

    def _in_binary(self, point: Point) -> Point:
        """Clears odd denominators where the hypotheses allow it, so that rounding keeps ranks and ties."""
        for name, value in point.values.items():
            denominator = int(value.numer_denom()[1])
            odd = denominator // (denominator & -denominator)
            if odd > 1:
                moved = point.changed({name: value * fmpq(odd, 1 << odd.bit_length() - 1)})
                point = moved if self.admits(moved) else point
        return point

    def in_range(self, point: Point, within: DrawRange | None = None) -> bool:
        within = within or self.within
        for name, value in point.values.items():
            rank, kinds = value.rank(), self.generator.kinds[name]
            definite = DEFINITE in kinds or SEMIDEFINITE in kinds
            limit = within.definite_condition if definite else within.condition
            if rank and not 1 / within.magnitude <= largest_entry(value) <= within.magnitude:
                return False
            if condition_number(value, rank) > limit:
                return False
        if not within.is_clear:
            return True
        try:
            return all(
                self._is_clear(point, goal, within) for goal in self.units.hypotheses if goal.node.op != "var"
            )
        except Undefined:
            return False

    def _is_clear(self, point: Point, goal: Condition, within: DrawRange) -> bool:
        """Whether a strict hypothesis holds by a margin, measured against the sides that it compares."""
        if goal.kind not in (DEFINITE, "nonzero", *FULL_RANKS):
            return True
        values = np.linalg.svd(to_array(point.value(goal.node)), compute_uv=False)
        size = max([values[0], *(largest_entry(point.value(side)) for side in goal.sides)])
        limit = within.definite_condition if goal.kind == DEFINITE else within.condition
        return bool(values[0 if goal.kind == "nonzero" else -1] * limit >= size)
