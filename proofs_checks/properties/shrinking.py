"""The smallest input at which a function still fails: the refuter's shrinker, then the plainest units."""

from proofs_checks.instances.evaluation import Point
from proofs_checks.instances.refutation import Refutation
from proofs_checks.instances.shrinking import Shrinker
from proofs_checks.instances.strategies import Strategies
from proofs_checks.properties.reference import exact_parts
from proofs_checks.properties.trial import Failure, Sample, Trial
from theory.language import Claim, Relation, Statement

_CALL_WORK = 400  # what one judgement counts as
_WORK = 300_000


class _Reproduction(Refutation):
    """To the shrinker, a claim about the trial's terms that is false wherever the function fails."""

    def __init__(self, trial: Trial, failure: Failure) -> None:
        facts = tuple(Relation("=", term, term) for term in exact_parts(trial.terms))
        statement = Statement((facts,))
        super().__init__(Claim(trial.call.name, trial.outputs.scope, None, statement), statement.links[0])
        self.trial, self.failure = trial, failure

    def again(self, sample: Sample) -> Failure | None:
        """The same kind of failure at another sample."""
        sampler, instance = self.trial.sampler, sample.instance
        if any(instance.sizes[name] != size for name, size in sampler.sizes.items()):
            return None
        self.generator.meter.work += _CALL_WORK
        outcome = sampler.in_range(self.trial.point(instance)) and self.trial.judge(sample)
        return outcome if isinstance(outcome, Failure) and outcome.kind == self.failure.kind else None

    def fails(self, point: Point) -> bool:
        return self.again(Sample(point.instance(), self.failure.sample.exponents)) is not None

    def shrink_units(self) -> None:
        instance = self.failure.sample.instance
        while True:
            options = self.trial.sampler.units.nearer(
                self.trial.point(instance), self.failure.sample.exponents
            )
            found = next(filter(None, (self.again(Sample(instance, option)) for option in options)), None)
            if found is None:
                return
            self.failure = found

    def shrink_instance(self) -> None:
        instance, exponents = self.failure.sample
        start = self.generator.point(instance.sizes, instance.values)
        best = Shrinker(Strategies(self, 0), start, _WORK, 1).run()
        self.failure = self.again(Sample(best.instance(), exponents)) or self.failure


def smallest(trial: Trial, failure: Failure) -> Failure:
    reproduction = _Reproduction(trial, failure)
    # A fault that needs far units shows most clearly in them, so they are kept until the entries are simple.
    reproduction.failure = reproduction.again(Sample(failure.sample.instance, {})) or failure
    reproduction.shrink_instance()
    reproduction.shrink_units()
    return reproduction.failure
