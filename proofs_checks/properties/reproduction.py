"""The smallest input at which a function still fails: the refuter's shrinker, then the plainest units."""

from collections.abc import Callable, Iterator

from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.refutation import Refutation
from proofs_checks.exact.shrinking import Shrinker
from proofs_checks.exact.sources import Sources
from proofs_checks.properties.harness import Harness, Mismatch, Scaled
from proofs_checks.properties.reference import exact_parts
from proofs_checks.properties.scaling import Exponents
from theory.language import Claim, Relation, Statement

_CALL_WORK = 400  # what one judgement counts as
_WORK = 300_000
_PLAIN = 1e6  # an error of so many allowances shows at a glance


def _length(exponents: Exponents) -> int:
    return sum(map(abs, exponents.values()))


class _Reproduction(Refutation):
    """To the shrinker, a claim about the harness's terms that is false wherever the function fails."""

    def __init__(self, harness: Harness, failure: Mismatch) -> None:
        facts = tuple(Relation("=", term, term) for term in exact_parts(harness.terms))
        statement = Statement((facts,))
        super().__init__(Claim(harness.call.name, harness.outputs.scope, None, statement), statement.links[0])
        self.harness, self.failure = harness, failure

    def again(self, case: Scaled) -> Mismatch | None:
        """The same kind of failure at another case."""
        sampler, instance = self.harness.sampler, case.instance
        if any(instance.sizes[name] != size for name, size in sampler.sizes.items()):
            return None
        self.generator.meter.work += _CALL_WORK
        if not sampler.in_range(self.harness.point(instance)):
            return None
        outcome = self.harness.judge(case)
        return outcome if isinstance(outcome, Mismatch) and outcome.kind == self.failure.kind else None

    def fails(self, point: Point) -> bool:
        return self.again(Scaled(point.instance(), self.failure.case.exponents)) is not None

    def _in_other_units(self, wanted: Callable[[Exponents], bool]) -> Iterator[Mismatch]:
        instance, exponents = self.failure.case
        options = self.harness.sampler.units.neighbours(self.harness.point(instance), exponents)
        return filter(None, (self.again(Scaled(instance, option)) for option in options if wanted(option)))

    def choose_units(self) -> None:
        """The plainest units in which the fault is about as clear as units can make it."""
        for _ in range(2):
            if self.failure.excess < _PLAIN:
                clearest = max(self._in_other_units(bool), key=lambda x: x.excess, default=self.failure)
                self.failure = clearest if clearest.excess > 100 * self.failure.excess else self.failure
        least = min(self.failure.excess / 100, _PLAIN)
        while True:
            plainer = self._in_other_units(lambda x: _length(x) < _length(self.failure.case.exponents))
            found = next((failure for failure in plainer if failure.excess >= least), None)
            if found is None:
                return
            self.failure = found

    def shrink_instance(self) -> None:
        instance, exponents = self.failure.case
        start = self.generator.point(instance.sizes, instance.values)
        best = Shrinker(Sources(self, 0), start, _WORK, 1).run()
        self.failure = self.again(Scaled(best.instance(), exponents)) or self.failure


def smallest(harness: Harness, failure: Mismatch) -> Mismatch:
    reproduction = _Reproduction(harness, failure)
    reproduction.choose_units()
    reproduction.shrink_instance()
    reproduction.choose_units()
    return reproduction.failure
