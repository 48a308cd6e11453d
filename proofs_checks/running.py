"""Checks whole models."""

from collections.abc import Callable, Container

from proofs_checks.checking import Checker
from proofs_checks.results import Report, Result
from theory.language import Document


def check(
    model: Document, only: Container[str] | None = None, progress: Callable[[Result], None] | None = None
) -> Report:
    """Gives each claim of the model, or each that is named in `only`, its verdict."""
    checker, results = Checker(model.claims), []
    for place, claim in enumerate(model.claims):
        if only is None or claim.name in only:
            results.append(checker.result(place))
            if progress:
                progress(results[-1])
    return Report(tuple(results), tuple(model.problems))
