"""The smallest input at which a function still fails: the refuter's shrinker, then the plainest units."""

from collections.abc import Callable, Iterator

from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.refutation import Refutation
from proofs_checks.exact.shrinking import Shrinker
from proofs_checks.exact.sources import Sources
from proofs_checks.properties.harness import Harness, Mismatch, PassedInstance
from proofs_checks.properties.reference import exact_parts
from proofs_checks.properties.scaling import Exponents
from theory.language import Claim, Relation, Statement

_CALL_WORK = 400  # what one judgement counts as
_WORK = 300_000
_PLAIN = 1e6  # an error of so many allowances shows at a glance


def _length(exponents: Exponents) -> int:
    return sum(map(abs, exponents.values()))


def _same_failure(harness: Harness, failure: Mismatch, case: PassedInstance) -> Mismatch | None:
    try:
        harness.judge(case)
    except Mismatch as other:
        return other if other.kind == failure.kind else None
    return None


def _in_plainest_forms(harness: Harness, failure: Mismatch) -> Mismatch:
    """So that each form that is left matters."""
    for name in failure.case.forms:
        forms = {other: form for other, form in failure.case.forms.items() if other != name}
        failure = _same_failure(harness, failure, failure.case._replace(forms=forms)) or failure
    return failure


class _Reproduction(Refutation):
    """To the shrinker, a claim about the harness's terms that is false wherever the function fails."""

    def __init__(self, harness: Harness, failure: Mismatch) -> None:
        facts = tuple(Relation("=", term, term) for term in exact_parts(harness.terms))
        statement = Statement((facts,))
        super().__init__(Claim(harness.call.name, harness.scope, None, statement), statement.links[0])
        self.harness, self.failure = harness, failure

    def again(self, case: PassedInstance) -> Mismatch | None:
        """The same kind of failure at another case."""
        sampler, instance = self.harness.sampler, case.instance
        if any(instance.sizes[name] != size for name, size in sampler.sizes.items()):
            return None
        self.generator.meter.work += _CALL_WORK
        within = self.harness.precision.hard if case.is_hard else None
        if not sampler.in_range(self.harness.point(instance), within):
            return None
        return _same_failure(self.harness, self.failure, case)

    def fails(self, point: Point) -> bool:
        return self.again(self.failure.case._replace(instance=point.instance())) is not None

    def _in_other_units(self, wanted: Callable[[Exponents], bool]) -> Iterator[Mismatch]:
        case = self.failure.case
        options = self.harness.sampler.units.neighbours(self.harness.point(case.instance), case.exponents)
        return filter(None, (self.again(case._replace(exponents=x)) for x in options if wanted(x)))

    def choose_units(self) -> None:
        """The plainest units in which the fault is about as clear as units can make it."""
        if self.failure.case.is_hard or self.harness.options.rtol or not self.harness.options.units:
            return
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
        case = self.failure.case
        start = self.generator.point(case.instance.sizes, case.instance.values)
        best = Shrinker(Sources(self, 0), start, _WORK, 1).run()
        self.failure = self.again(case._replace(instance=best.instance())) or self.failure


def smallest(harness: Harness, failure: Mismatch) -> Mismatch:
    failure = _in_plainest_forms(harness, failure)
    if failure.case.arrays is not None:
        return failure
    reproduction = _Reproduction(harness, failure)
    reproduction.choose_units()
    reproduction.shrink_instance()
    reproduction.choose_units()
    return _in_plainest_forms(harness, reproduction.failure)
