"""The run of cases that a function must pass."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from proofs_checks.exact import Choices
from proofs_checks.exact.enclosures import precisely
from proofs_checks.properties.forms import argument
from proofs_checks.properties.harness import Harness, Mismatch, Trial
from proofs_checks.properties.reproduction import smallest

CASES = 300
_FEWEST = 60  # where instances are dear, the default stops at so many once the work is spent
_WORK = 400_000
_DRAWS = 10  # for each case that is wanted, before the model is said to have too few instances
_SPARE_DRAWS = 200
_NOW_AND_THEN = 12  # the bound on sizes in one case of sixteen
_HARD_SHARE = 0.35  # hard cases that are drawn, for each ordinary one


@dataclass(frozen=True)
class Agreement:
    """What a passing function was tried on. `margin` is the largest share of the tolerance that it used."""

    cases: int
    set_aside: int
    margin: float


class Disagreement(AssertionError):
    """A function failed. `inputs` are the arguments at which it did."""

    def __init__(self, message: str, inputs: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.inputs = inputs


@contextmanager
def reporting(harness: Harness) -> Iterator[None]:
    """Turns a mismatch into the caller's error, at the smallest input that shows it."""
    __tracebackhide__ = True
    with precisely():
        try:
            yield
        except Mismatch as mismatch:
            failure = smallest(harness, mismatch)
            inputs = {name: argument(x, failure.case.forms.get(name)) for name, x in failure.inputs.items()}
            raise Disagreement(harness.report(failure), inputs) from failure.error


def too_few(passed: int, drawn: int) -> ValueError:
    return ValueError(
        f"only {passed} of {drawn} draws met the hypotheses with the formula defined and "
        "well-conditioned, which is too few to test with. The hypotheses may contradict each "
        "other or the given sizes, or an inverse may never exist"
    )


def _ordinary(harness: Harness, choices: Choices) -> tuple[int, int]:
    """How many cases passed, and how many were drawn."""
    cases, largest = harness.options.cases, harness.options.largest or _NOW_AND_THEN
    wanted, needed, passed, drawn = cases or CASES, cases or _FEWEST, 0, 0
    while passed < wanted and (passed < needed or harness.generator.meter.work < _WORK):
        if drawn >= _DRAWS * passed + _SPARE_DRAWS:
            raise too_few(passed, drawn)
        drawn += 1
        case = harness.draw(choices, 0 if drawn % 16 else largest)
        if case is not None and harness.judge(case):
            passed += 1
    return passed, drawn


def _passes(harness: Harness, draw: Callable[[], Trial | None], draws: int) -> int:
    return sum(map(harness.judge, filter(None, (draw() for _ in range(draws)))))


def try_cases(harness: Harness, choices: Choices) -> Agreement:
    """Use it under `reporting`."""
    passed, drawn = _ordinary(harness, choices)
    if harness.options.hard:
        draws = round(_HARD_SHARE * (harness.options.cases or CASES))
        passed, drawn = passed + _passes(harness, lambda: harness.draw_hard(choices), draws), drawn + draws
    return Agreement(passed, drawn - passed, harness.margin)
