"""Whether the cases that a function passed could have shown it wrong.

A function that ignores a variable, as a constant does, gives one answer at two cases that differ in that
variable alone. A case is evidence if each entry that such twins change is changed by more than the
tolerances. Each formula needs some for each of its variables, and some at which each size is above 1.
"""

from dataclasses import dataclass

import numpy as np

from proofs_checks.exact import Choices, Point, Undefined
from proofs_checks.exact import matrices as mx
from proofs_checks.exact.graph import Node
from proofs_checks.exact.numerical.floats import Array
from proofs_checks.properties.comparison import Comparison
from proofs_checks.properties.harness import PassedInstance
from proofs_checks.properties.rounding_errors import Target
from proofs_checks.properties.scaling import rescaled

ENOUGH = 3  # cases that answer a question
FEWEST_ROUNDS = 20  # before a question that has hardly arisen is dropped: the formula may be constant
MOST_ROUNDS = 200
MOST_TWINS = 12


@dataclass
class _Tally:
    """How many cases answered one question, and how many should have and could not."""

    complaint: str
    telling: int = 0
    blind: int = 0

    def count(self, telling: bool) -> None:
        if telling:
            self.telling += 1
        else:
            self.blind += 1


def _differing(point: Point, twin: Point, node: Node) -> Array:
    """Which entries of the exact value surely differ."""
    try:
        gap = point.value(node) - twin.value(node)
    except Undefined:
        return np.False_
    return np.array([[bool(x > 0 or x < 0) for x in row] for row in gap.tolist()])


def _are_apart(first: Target, second: Target) -> Array:
    return np.abs(first.value - second.value) > first.allowance + second.allowance


class Twins:
    """Use it under `precisely()`."""

    def __init__(self, harness: Comparison, choices: Choices, calls: bool = True) -> None:
        """Without `calls`, the function is left out, and only the formulas are examined."""
        self._targets = harness.compare if calls else harness.targets
        self.harness, self.choices, self.rounds = harness, choices, 0
        self.of_variables: dict[tuple[str, int], _Tally] = {}  # by name, and the place of the formula
        self.of_sizes: dict[tuple[str, int], _Tally] = {}
        for place, formula in enumerate(harness.formulas):
            for name in harness.generator.kinds:
                if name in harness.nodes[place].reads:
                    self.of_variables[name, place] = _Tally(
                        f"tell that an entry of {formula} depends on {name}"
                    )
                    for size in harness.generator.sizing.names:
                        self.of_sizes[size, place] = _Tally(
                            f"tell {formula} from a constant with {size} above 1"
                        )
        self.of_zeros = _Tally("have an input that is not zero")
        self.tallies = [*self.of_variables.values(), *self.of_sizes.values(), self.of_zeros]

    def _is_open(self, tally: _Tally) -> bool:
        return tally.telling < ENOUGH and (self.rounds < FEWEST_ROUNDS or tally.blind > tally.telling)

    def gather(self) -> None:
        """Tries pairs of cases until the function fails one. Raises ValueError if too few can tell."""
        while unanswered := next(filter(self._is_open, self.tallies), None):
            if self.rounds == MOST_ROUNDS:
                raise ValueError(
                    f"only {unanswered.telling} of {unanswered.telling + unanswered.blind} cases could "
                    f"{unanswered.complaint}, which is too few to test with. Rounding may swamp the "
                    "formula, or a part of it: test a form that cancels less, or each part by itself"
                )
            self.rounds += 1
            case = self.harness.draw(self.choices, self.harness.usual)
            if case is not None:
                self._round(case)

    def refuse_constants(self, unbounded: Comparison) -> None:
        """Raises ValueError if a formula ignores a variable only at the sizes that were asked for."""
        for (name, place), tally in self.of_variables.items():
            if not (tally.telling or tally.blind) and self._varies(unbounded, name, place):
                raise ValueError(
                    f"{self.harness.formulas[place]} depends on {name}, but is constant at the given "
                    "sizes, so no case can show that. Allow other sizes"
                )

    def _varies(self, harness: Comparison, name: str, place: int) -> bool:
        for _ in range(FEWEST_ROUNDS):
            point = harness.sampler.draw(self.choices, 0)
            twin = harness.sampler.twin(self.choices, point, name) if point else None
            if point and twin and _differing(point, twin, harness.nodes[place]).any():
                return True
        return False

    def _round(self, case: PassedInstance) -> None:
        targets = self._targets(case)
        inputs = [case.instance.values[name] for name, _ in self.of_variables]
        self.of_zeros.count(not inputs or not all(map(mx.is_zero, inputs)))
        sizes_open = {place for (_, place), tally in self.of_sizes.items() if self._is_open(tally)}
        wanted = [name for (name, _), tally in self.of_variables.items() if self._is_open(tally)]
        if not wanted:
            wanted = [name for name, place in self.of_variables if place in sizes_open]
        for name in dict.fromkeys(wanted):
            self._pairs(case, targets, name)

    def _pairs(self, case: PassedInstance, targets: list[Target] | None, name: str) -> None:
        """Pairs the case with twins in one variable: more than one while only some entries are told apart."""
        harness = self.harness
        point = harness.point(case.instance)
        places = [place for other, place in self.of_variables if other == name]
        differing, apart = dict.fromkeys(places, np.False_), dict.fromkeys(places, np.False_)
        for _ in range(MOST_TWINS):
            twin = harness.sampler.twin(self.choices, point, name)
            if twin is None:
                break
            others = self._targets(case._replace(instance=twin.instance())) if targets else None
            pair = rescaled(point, case.exponents), rescaled(twin, case.exponents)
            for place in places:
                differing[place] = differing[place] | _differing(*pair, harness.nodes[place])
                if targets and others:
                    apart[place] = apart[place] | _are_apart(targets[place], others[place])
            if not any(apart[x].any() and (differing[x] & ~apart[x]).any() for x in places):
                break
        for place in places:
            if differing[place].any():
                telling = not (differing[place] & ~apart[place]).any()
                self.of_variables[name, place].count(telling)
                for size in (size for size, number in point.sizes.items() if number > 1):
                    self.of_sizes[size, place].count(telling)
