"""Checks whole models, on every core when the job is long."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import replace
from typing import Generic

from proofs_checks.engine.checking import Checker
from proofs_checks.engine.results import Report, Result, Verdict
from proofs_checks.engine.workers import Outcome, spread
from theory.language import Claim, Document

Place = tuple[int, int]  # of a model among the models, and of a claim in it
Step = Callable[[Checker, int], Outcome]
_BATCH = 24  # claims; the claims of a section stay together up to this many, since they share lemmas


def decided(checker: Checker, place: int) -> Result:
    return checker.result(place)


def repaired(checker: Checker, place: int) -> Result:
    """The result, with the repairs of a claim that is false or ill-formed."""
    result = checker.result(place)
    if result.verdict not in (Verdict.REFUTED, Verdict.ILL_FORMED):
        return result
    from proofs_checks.repairs import repairs

    return replace(result, repairs=repairs(result))


class _Task(Generic[Outcome]):
    """A step at any place. A worker is sent the claims, and none of what has been found about them."""

    def __init__(self, claims: Sequence[Sequence[Claim]], step: Step[Outcome]) -> None:
        self.claims, self.step = claims, step
        self.checkers = [Checker(each) for each in claims]

    def __call__(self, place: Place) -> tuple[int, Outcome]:
        return place[0], self.step(self.checkers[place[0]], place[1])

    def __reduce__(self) -> tuple[object, ...]:
        return _Task, (self.claims, self.step)


def _batches(models: Sequence[Document], only: Container[str] | None) -> Iterator[list[Place]]:
    for number, model in enumerate(models):
        batch: list[Place] = []
        section = None
        for place, claim in enumerate(model.claims):
            if batch and (claim.scope.section != section or len(batch) == _BATCH):
                yield batch
                batch = []
            section = claim.scope.section
            if only is None or claim.name in only:
                batch.append((number, place))
        if batch:
            yield batch


def run(
    models: Sequence[Document],
    step: Step[Outcome],
    only: Container[str] | None = None,
    progress: Callable[[Outcome], None] | None = None,
    jobs: int | None = None,
) -> list[list[Outcome]]:
    """For each model, what `step` makes of each of its claims, in order."""
    claims = [claim for model in models for claim in model.claims]
    sources = {claim.span.source for claim in claims if claim.span}
    outcomes: list[list[Outcome]] = [[] for _ in models]
    for number, outcome in spread(
        _Task([model.claims for model in models], step),
        list(_batches(models, only)),
        (lambda pair: progress(pair[1])) if progress else None,
        jobs,
        [*claims, *sources],
    ):
        outcomes[number].append(outcome)
    return outcomes


def check(
    model: Document,
    only: Container[str] | None = None,
    progress: Callable[[Result], None] | None = None,
    *,
    repairs: bool = True,
    jobs: int | None = None,
) -> Report:
    """Gives each claim of the model, or each that is named in `only`, its verdict.

    `progress` is called with each result as it is found. A long run uses up to `jobs` processes, by default
    one for each core, and gives the same results in the same order.
    """
    if not isinstance(model, Document):
        kind = type(model).__name__
        raise TypeError(f"check takes a Model, not a {kind}: use theory.parse(text) or theory.load(path)")
    names = {only} if isinstance(only, str) else only
    (results,) = run([model], repaired if repairs else decided, names, progress, jobs)
    return Report(tuple(results), tuple(model.problems))
