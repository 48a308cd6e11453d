"""Floating-point values at a few instances, to tell which guesses are worth a proof. It decides nothing."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING

from proofs_checks.exact import Instance
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.translation import SEMIDEFINITE, ZERO, Judgement

if TYPE_CHECKING:
    from proofs_checks.prover.sample import Sample


class Oracle:
    """Instances are drawn, and NumPy is imported, only when the first question is asked."""

    def __init__(self, samples: Callable[[], Sequence["Sample"]]) -> None:
        self._samples = samples

    @staticmethod
    def of(instances: Callable[[], Sequence[Instance]]) -> "Oracle":
        def samples() -> list["Sample"]:
            from proofs_checks.prover.sample import Sample

            return [Sample(instance) for instance in instances()]

        return Oracle(cache(samples))

    @cached_property
    def samples(self) -> Sequence["Sample"]:
        return self._samples()

    def allows(self, judgement: Judgement) -> bool:
        """False only if the judgement plainly fails at an instance."""
        return all(sample.holds(judgement) is not False for sample in self.samples)

    def allows_zero(self, poly: Poly) -> bool:
        return self.allows(Judgement(ZERO, poly))

    def allows_semidefinite(self, poly: Poly) -> bool:
        return self.allows(Judgement(SEMIDEFINITE, poly))

    def where(self, judgement: Judgement) -> "Oracle":
        return Oracle(lambda: [sample for sample in self.samples if sample.holds(judgement)])
