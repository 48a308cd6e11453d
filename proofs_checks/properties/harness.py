"""Cases for one function, and calling it on them. What makes a result right is left to a subclass."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from proofs_checks.exact import Choices, Instance
from proofs_checks.exact import matrices as mx
from proofs_checks.exact.choices import chance, pick
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.numerical.floats import Array, to_array
from proofs_checks.exact.sizing import Sizes
from proofs_checks.properties import hardships
from proofs_checks.properties.array_forms import (
    INTEGER,
    PLAIN,
    Forms,
    argument,
    argument_code,
    form_for,
    layouts,
)
from proofs_checks.properties.calling import Misfit, NamedCall, Outputs
from proofs_checks.properties.cases import as_code, in_form
from proofs_checks.properties.large import Calculators, large_arrays, large_sizes, meeting_hypotheses
from proofs_checks.properties.options import MOST_EXACT, Options
from proofs_checks.properties.reference import SPECTRAL
from proofs_checks.properties.rounding_errors import Unfair
from proofs_checks.properties.sampler import Sampler
from proofs_checks.properties.scaling import Exponents, UnitSpace
from theory.language import Scope, Term, subterms

LARGEST = 6  # the usual bound on a size
_FACTORED = ("var", "inverse", "det", "pinv", "rank", "ginv", *SPECTRAL)
_LONG_TRIES = 8
_REFUSALS = (ValueError, Warning)  # LinAlgError is a ValueError
_MOST_PRINTED = 600  # entries of all the inputs
_HARDSHIPS = (hardships.shifted,) * 3 + (hardships.in_column_units,) * 2 + (hardships.in_integers,) * 2


class PassedInstance(NamedTuple):
    """An instance, and the units and forms in which it is passed.

    A case too large for exact arithmetic has its values in `arrays`, and only its sizes in the instance.
    """

    instance: Instance
    exponents: Exponents
    forms: Forms
    is_hard: bool = False
    arrays: dict[str, Array] | None = None

    @property
    def units(self) -> dict[str, float]:
        return {name: 2.0**e for name, e in self.exponents.items()}


@dataclass(eq=False)
class Mismatch(Exception):
    """`kind` tells one fault from another, so that shrinking keeps to the one that was found."""

    kind: str
    cause: str
    case: PassedInstance
    inputs: dict[str, Any]
    duty: str = ""  # what the function does not do, if it is one of several things
    expected: Any = None
    got: Any = None
    error: Exception | None = None
    excess: float = np.inf  # the error over its allowance
    notes: list[str] = field(default_factory=list)


class Harness(ABC):
    """Use it under `precisely()`. `margin` is the largest share of its allowance that a passing case used."""

    duty: str  # completes "it does not ..."

    def __init__(
        self, call: NamedCall, outputs: Outputs, scope: Scope, terms: Sequence[Term], options: Options
    ) -> None:
        self.call, self.outputs, self.scope, self.options = call, outputs, scope, options
        self.precision = options.precision
        self.terms = [*terms, *call.terms.values()]
        largest = LARGEST if options.largest is None else options.largest
        self.sampler = Sampler(scope, self.precision.tame, self.terms, options.sizes, largest)
        self.generator = self.sampler.generator
        self.usual = largest if largest <= mx.SMALL else LARGEST  # the bound on the sizes of an exact case
        self.margin = 0.0
        self._last: tuple[PassedInstance, Point | None] | None = None

    @abstractmethod
    def judge(self, case: PassedInstance) -> bool:
        """True if the function passes, and False if the case is set aside. Raises a `Mismatch`."""

    def draw(self, choices: Choices, largest: int = 0) -> PassedInstance | None:
        point = self.sampler.draw(choices, largest)
        if point is None:
            return None
        if chance(choices, 1, 10):
            point = self.sampler.graded(choices, point)
        elif chance(choices, 1, 6):
            point = self.sampler.lengthened(choices, point, self.precision.long_bits)
        exponents = self.units(choices, point) if chance(choices, 7, 10) else {}
        return PassedInstance(point.instance(), exponents, layouts(choices, self.call.terms))

    def draw_hard(self, choices: Choices, sizes: Sizes | None = None) -> PassedInstance | None:
        hardship, style = pick(choices, _HARDSHIPS), pick(choices, ("generic", "generic", "plain"))
        point = self.sampler.draw(choices, min(self.usual, LARGEST), style, sizes)
        point = point and hardship(self.sampler, self.precision, choices, point)
        if point is None:
            return None
        if hardship is hardships.in_integers:
            return PassedInstance(
                point.instance(), {}, {x: INTEGER for x in self.call.terms if chance(choices, 4, 5)}
            )
        return PassedInstance(point.instance(), {}, layouts(choices, self.call.terms), is_hard=True)

    @cached_property
    def calculators(self) -> Calculators:
        return Calculators(self.scope)

    def draw_large(self, choices: Choices, largest: int = 0) -> PassedInstance | None:
        sizes = large_sizes(self.generator, choices, self.sampler.sizes, largest or self.sampler.largest)
        if sizes is None:
            return None
        arrays = large_arrays(self.generator, choices, sizes)
        unfilled = Point(self.generator.graph, sizes, {})
        exponents = self.units(choices, unfilled) if chance(choices, 2, 3) else {}
        scaled = {name: np.ldexp(array, exponents.get(name, 0)) for name, array in arrays.items()}
        met = meeting_hypotheses(self.calculators, sizes, scaled)
        forms = layouts(choices, self.call.terms)
        return None if met is None else PassedInstance(Instance(sizes, {}), exponents, forms, arrays=met)

    def draw_hard_and_long(self, choices: Choices) -> PassedInstance | None:
        """Hard cases are worked exactly, so no input or factored matrix may be large on both sides."""
        factored = [(x.args or [x])[0].shape for x in subterms(self.terms) if x.op in _FACTORED]
        for _ in range(_LONG_TRIES):
            sizes = large_sizes(self.generator, choices, self.sampler.sizes, self.sampler.largest)
            is_thin = sizes and all(min(side.at(sizes) for side in x) <= MOST_EXACT for x in factored)
            if sizes and is_thin and max(sizes.values()) > mx.SMALL:
                return self.draw_hard(choices, sizes)
        return None

    def units(self, choices: Choices, point: Point) -> Exponents:
        return self.units_from(self.sampler.units, choices, point)

    def units_from(self, space: UnitSpace, choices: Choices, point: Point) -> Exponents:
        if not self.options.units:
            return {}
        if self.options.rtol:
            return space.draw_together(choices, point)
        return space.draw(choices, point, self.precision.reach)

    def point(self, instance: Instance) -> Point:
        return self.generator.point(instance.sizes, instance.values)

    def in_units(self, case: PassedInstance) -> Point:
        """Of an exact case. Raises `Unfair` if its units break a hypothesis."""
        if self._last is None or self._last[0] is not case:
            self._last = case, self.sampler.in_units(self.point(case.instance), case.exponents)
        if self._last[1] is None:
            raise Unfair
        return self._last[1]

    def inputs(self, case: PassedInstance) -> dict[str, Any]:
        """The value of each parameter."""
        terms = self.call.terms.items()
        if case.arrays is None:
            point, node = self.in_units(case), self.generator.graph.node
            return self.inputs_from({name: to_array(point.value(node(term))) for name, term in terms})
        sizes, value = case.instance.sizes, self.calculators.value
        arrays = {name: value(term, sizes, case.arrays) for name, term in terms if name not in case.arrays}
        return self.inputs_from({name: (arrays | case.arrays)[name] for name, _ in terms})

    def inputs_from(self, arrays: Mapping[str, Array]) -> dict[str, Any]:
        """From a two-dimensional array for some parameters. An index counts from 0, as Python's do."""
        inputs = {}
        for name in arrays:
            term = self.call.terms[name]
            if term.op == "size":
                inputs[name] = int(arrays[name][0, 0])
            elif term.op == "var" and self.scope.variable(name).index_of:
                inputs[name] = int(arrays[name][0, 0]) - 1
            else:
                inputs[name] = in_form(arrays[name].astype(self.precision.dtype), term.shape)
        return inputs

    def results(
        self, case: PassedInstance, inputs: dict[str, Any], extras: Mapping[str, Any] | None = None
    ) -> list[Any]:
        """Calls the function on copies of the inputs, and takes its result apart.

        To refuse a hard case is no fault, and raises `Unfair`.
        """
        passed = {name: argument(value, case.forms.get(name)) for name, value in inputs.items()}
        try:
            results = self.outputs.split(self.call({**passed, **(extras or {})}))
        except Misfit as misfit:
            raise Mismatch("shape", str(misfit), case, inputs) from None
        except Exception as error:
            if case.is_hard and isinstance(error, _REFUSALS):
                raise Unfair from None
            kind = type(error).__name__
            raise Mismatch(kind, f"it raised {kind}: {error}", case, inputs, error=error) from None
        for name, value in inputs.items():
            if not np.array_equal(passed[name], value):
                raise Mismatch(
                    "changed", f"it changed its input {name}, to {_shown(passed[name])}", case, inputs
                )
        return results

    def report(self, failure: Mismatch, heading: str = "The smallest failing input that was found") -> str:
        """What went wrong, and the input as code to paste."""
        forms, inputs = failure.case.forms, failure.inputs
        sizes = ", ".join(f"{name} = {size}" for name, size in failure.case.instance.sizes.items())
        lines = [f"{self.call.name} does not {failure.duty or self.duty}: {failure.cause}"]
        if sum(map(np.size, inputs.values())) > _MOST_PRINTED:
            lines.append(f"The input ({sizes}) is too long to print. It is the `inputs` of this error.")
        else:
            lines += [
                f"{heading}{sizes and f' ({sizes})'}:",
                "",
                "    import numpy as np",
                *(f"    {name} = {argument_code(value, forms.get(name))}" for name, value in inputs.items()),
            ]
            if failure.expected is not None:
                lines.append(f"    expected = {_shown(failure.expected)}")
            gave = "" if failure.got is None else f"  # gave {_shown(failure.got)}"
            lines.append(f"    {self.call}{gave}")
        taken = {name: form_for(value, forms.get(name)) for name, value in inputs.items()}
        notes = [f"It matters that {name} {form.said}." for name, form in taken.items() if form is not PLAIN]
        if failure.case.exponents:
            notes.append(
                "The data are in other units. If the code has a scale by design, give `units=False`."
            )
        if failure.case.is_hard:
            notes.append("This is one of the cases of `hard=True`.")
        notes += failure.notes
        return "\n".join([*lines, "", *notes] if notes else lines)


def _shown(value: Any) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(_shown, value))
    return as_code(value) if np.size(value) <= _MOST_PRINTED else "..."
