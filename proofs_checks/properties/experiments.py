"""Calling a function many times at one case, with its random inputs drawn anew each time."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from flint import fmpq

from proofs_checks.exact import Choices
from proofs_checks.exact import matrices as mx
from proofs_checks.exact.choices import chance, pick
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.graph import Node
from proofs_checks.exact.numerical.floats import Array, Batch
from proofs_checks.properties.calling import Misfit, NamedCall, Outputs, as_array, as_matrix
from proofs_checks.properties.harness import Harness, Mismatch, PassedInstance
from proofs_checks.properties.options import Options
from proofs_checks.properties.rounding_errors import UNJUDGED
from proofs_checks.properties.scaling import UnitSpace
from proofs_checks.properties.standardising import Normal, OutOfRange, StatedLaw, scoring
from theory.language import ONE, Scope

_STYLES = ("generic", "generic", "plain")
_FEW_DRAWS = 8  # enough to show that the function runs


class Simulation(Harness):
    """The random `let` names that the law's parameters hold are conditions, and stay as the case has them."""

    def __init__(self, function: Callable[..., Any], scope: Scope, law: StatedLaw, options: Options) -> None:
        call = NamedCall(function, scope, (), extras=("rng", "size"))
        super().__init__(call, Outputs(law, StatedLaw, "a distribution"), scope, law.parameters, options)
        self.law, self.duty, self.random = law, f"follow {law}", np.random.default_rng(options.seed)
        self.graph = graph = self.generator.graph
        self.parameters = [graph.node(term) for term in law.parameters]
        self.arguments = {name: graph.node(term) for name, term in call.terms.items()}
        conditions = scope.random & {name for node in self.parameters for name in node.reads}
        read = {name for node in self.arguments.values() for name in node.reads}
        self.conditions, self.redrawn = sorted(conditions), sorted(read & scope.random - conditions)
        if self.redrawn and "size" in call.extras:
            raise TypeError(f"{call.name} takes `size`, but {self.redrawn[0]} is drawn anew for each call")
        self.sampler.units = UnitSpace(self.generator, self._balanced())

    def _stacked(self, names: list[str]) -> Node:
        graph = self.graph
        parts = [graph.make("var", value=name) for name in names]
        columns = [x if graph.variables[x.value].shape.cols == ONE else graph.make("vec", x) for x in parts]
        return graph.make("block", *columns, value=(len(columns), 1)) if columns[1:] else columns[0]

    def _balanced(self) -> list[Node]:
        """Sums that a change of units must keep in balance: a mean and its spread, a parameter and 1."""
        make = self.graph.make
        if self.law.family == "N":
            sums = [make("add", self.parameters[0], make("sqrt", self.parameters[1]))]
        else:
            sums = [make("add", node, make("number", value=fmpq(1))) for node in self.parameters]
        means = [make("E", make("var", value=name)) for name in (*self.redrawn, *self.conditions)]
        return [*sums, *means, *self.arguments.values()]

    def draw(self, choices: Choices, largest: int = 0) -> PassedInstance | None:
        point = self.sampler.draw(choices, largest, pick(choices, _STYLES))
        if point is None:
            return None
        return PassedInstance(
            point.instance(), self.units(choices, point) if chance(choices, 1, 2) else {}, {}
        )

    def judge(self, case: PassedInstance) -> bool:
        """Only for the faults that are no matter of chance."""
        try:
            Experiment(self, case).scores(_FEW_DRAWS)
        except UNJUDGED:
            return False
        return True

    def noise(self, point: Point) -> Normal:
        """The law of the inputs that are drawn anew, stacked by columns, given the conditions."""
        make, u = self.graph.make, self._stacked(self.redrawn)
        mean, cov = point.value(make("E", u)), point.value(make("Cov", u))
        if self.conditions:
            v = self._stacked(self.conditions)
            cross = point.value(make("Cov", u, v))
            gain = cross * point.value(make("inverse", make("Cov", v)))
            mean, cov = (
                mean + gain * (point.value(v) - point.value(make("E", v))),
                cov - gain * cross.transpose(),
            )
        return Normal(mean, cov)


class Experiment:
    """One case of a simulation. Making it raises one of `UNJUDGED` if the case is unfit."""

    def __init__(self, simulation: Simulation, case: PassedInstance) -> None:
        point = simulation.in_units(case)
        self.simulation, self.case, self.point = simulation, case, point
        self.scoring = scoring(simulation.law, [point.value(node) for node in simulation.parameters])
        self.noise = simulation.noise(point) if simulation.redrawn else None
        self.inputs = simulation.inputs(case)

    def _drawn_inputs(self, count: int) -> Iterator[dict[str, Any]]:
        simulation = self.simulation
        if self.noise is None:
            yield from [self.inputs] * count
            return
        stacked, values = self.noise.draws(simulation.random, count), {}
        for name in simulation.redrawn:
            rows, cols = mx.shape(self.point.values[name])
            values[name], stacked = (
                stacked[:, : rows * cols].reshape(-1, cols, rows).mT,
                stacked[:, rows * cols :],
            )
        batch = Batch(self.point, values, {})
        moving = {
            name: batch.value(x) for name, x in simulation.arguments.items() if not x.reads.isdisjoint(values)
        }
        for k in range(count):
            yield self.inputs | simulation.inputs_from({name: array[k] for name, array in moving.items()})

    def _call(self, inputs: dict[str, Any], read: Callable[[Any], Array], **extras: Any) -> Array:
        simulation = self.simulation
        extras = {
            name: x
            for name, x in (extras | {"rng": simulation.random}).items()
            if name in simulation.call.extras
        }
        (result,) = simulation.results(self.case, inputs, extras)
        try:
            draws = read(result)
        except Misfit as misfit:
            raise Mismatch("shape", str(misfit), self.case, inputs) from None
        if draws.dtype.kind == "c" or not np.isfinite(draws).all():
            raise Mismatch("finite", "a draw holds NaN, infinity or a complex number", self.case, inputs)
        return draws

    def _draws(self, count: int) -> Array:
        length, shape = self.scoring.length, self.simulation.law.shape

        def one(result: Any) -> Array:
            return as_matrix(result, shape, (length, 1))[:, 0]

        def many(result: Any) -> Array:
            array = as_array(result)
            if array.shape != (count, length) and (length, array.shape) != (1, (count,)):
                raise Misfit(f"its result has shape {array.shape}, for {count} draws of length {length}")
            return array.reshape(count, length)

        if "size" in self.simulation.call.extras:
            return self._call(self.inputs, many, size=count)
        return np.array([self._call(inputs, one) for inputs in self._drawn_inputs(count)])

    def scores(self, count: int) -> Array:
        """Of so many new draws."""
        try:
            return self.scoring.scores(self._draws(count))
        except OutOfRange as error:
            raise Mismatch("range", str(error), self.case, self.inputs) from None
