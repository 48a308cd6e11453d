"""The two sides of a link at some points, within the rounding of their decimals."""

from fractions import Fraction

import numpy as np

from proofs_checks.notes.looks.values import Value
from proofs_checks.notes.scalars.values import Points
from theory.language import Term, subterms
from theory.notes.scalars.events import by_intersections
from theory.notes.scalars.trees import BINDING, operators

_TOLERANCE, _OF_CALCULUS, _NOUGHT = 1e-10, 2e-6, 1e-11
_FEWEST_POINTS = 3
_MOST_DECIMALS = 40


def may_be_rounded(decimal: Term) -> bool:
    """A factor such as 0.3 or 2.5 is meant exactly."""
    value, unit = decimal.value
    is_long = value >= 10 * unit or unit < Fraction(1, 10)
    return bool(is_long and ((4 * value) % 1 or value > 100 * unit or not value % 1))


class Comparison:
    def __init__(self, left: Term, right: Term) -> None:
        self.sides = by_intersections(left), by_intersections(right)
        self.points = Points.of(list(self.sides))
        self.left, self.right = map(self.points.at_each, self.sides)
        written = operators(left, right)
        self.has_chances = "chance" in written
        self.slack = self.rounding() if "decimal" in written else 0
        is_inexact = not written.isdisjoint((*BINDING, "derivative"))
        self.tolerance = _OF_CALCULUS if is_inexact else _TOLERANCE

    def value(self, side: Term) -> Value:
        return self.points.at_each(by_intersections(side) if self.has_chances else side)

    def rounding(self) -> Value:
        """By how much the sides may differ if each decimal is rounded. A result may be cut off."""
        slack = np.float64(0)
        for decimal in [part for part in subterms(self.sides) if part.op == "decimal"][:_MOST_DECIMALS]:
            if decimal in self.sides:
                slack = slack + 0.999 * float(decimal.value[1])
            elif may_be_rounded(decimal):
                moved = self.points.moved(decimal, float(decimal.value[1]) / 2)
                shifts = (abs(moved.at_each(side) - self.points.at_each(side)) for side in self.sides)
                slack = slack + 1.1 * sum(shifts)
        return slack

    def agreement(self, left: Value, right: Value) -> Value:
        """At each point where both have a value, whether it is the same."""
        size = np.maximum(abs(left), abs(right))
        nought = np.where((left == 0) | (right == 0), _NOUGHT, 0)
        return (abs(left - right) <= self.tolerance * size + nought + self.slack)[np.isfinite(left + right)]

    @property
    def has_values(self) -> bool:
        return len(self.agreement(self.left, self.right)) >= _FEWEST_POINTS

    @property
    def agrees(self) -> bool:
        """Where they have a value, and that is at enough points."""
        return self.has_values and bool(self.agreement(self.left, self.right).all())

    @property
    def is_exact(self) -> bool:
        """Whether two numbers are the same to the last digit."""
        return bool(np.isclose(self.left[0], self.right[0], 1e-14, 1e-15))

    @property
    def differs(self) -> bool:
        """Whole numbers may make them the same at a point or two, by chance."""
        same = self.agreement(self.left, self.right)
        return int((~same).sum()) >= max(_FEWEST_POINTS, len(same) - 2)

    def is_mended(self, place: int, new: Term) -> bool:
        """Whether they agree with a new side, and not merely as 0 = 0."""
        value, other = self.value(new), (self.right, self.left)[place]
        if not self.agreement(value, other).all():
            return False
        size = abs(self.left) + abs(self.right)
        is_telling = (abs(self.left - self.right) > 100 * self.tolerance * size + 3 * self.slack) & (
            value != 0
        )
        is_enough = (is_telling & np.isfinite(value) & (abs(value) > _NOUGHT)).sum() >= _FEWEST_POINTS
        return bool(is_enough)
