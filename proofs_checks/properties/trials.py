"""The run of cases that a function must pass."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import Any, NamedTuple

from proofs_checks.exact import Choices
from proofs_checks.exact import matrices as mx
from proofs_checks.exact.enclosures import precisely
from proofs_checks.exact.sizing import MOST_TERMS
from proofs_checks.properties.array_forms import argument
from proofs_checks.properties.harness import Harness, Mismatch, PassedInstance
from proofs_checks.properties.large import MOST_ENTRIES, large_sizes
from proofs_checks.properties.options import MOST_EXACT
from proofs_checks.properties.reproduction import smallest

CASES = 300
_FEWEST = 60  # where instances are dear, the default stops at so many once the work is spent
_WORK = 400_000
_DRAWS = 10  # for each case that is wanted, before the model is said to have too few instances
_SPARE_DRAWS = 200
_LARGE_CASES, _LARGE_DRAWS, _FEWEST_LARGE = 24, 72, 6
_ITERATION_SIZE = 20  # far below it an iteration ends exactly, and above it SciPy's GMRES restarts
_HARD_SHARE = 0.35  # hard cases that are drawn, for each ordinary one


@dataclass(frozen=True)
class Agreement:
    """What a passing function was tried on. `margin` is the largest share of the tolerance that it used."""

    cases: int
    set_aside: int
    margin: float


class Tally(NamedTuple):
    passed: int
    drawn: int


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


def _ordinary(harness: Harness, choices: Choices, largest: int) -> Tally:
    """Sizes go up to `largest` in one case of sixteen."""
    cases = harness.options.cases
    wanted, needed, passed, drawn = cases or CASES, cases or _FEWEST, 0, 0
    while passed < wanted and (passed < needed or harness.generator.meter.work < _WORK):
        if drawn >= _DRAWS * passed + _SPARE_DRAWS:
            raise too_few(passed, drawn)
        drawn += 1
        case = harness.draw(choices, harness.usual if drawn % 16 else largest)
        if case is not None and harness.judge(case):
            passed += 1
    return Tally(passed, drawn)


def _until(harness: Harness, draw: Callable[[], PassedInstance | None], wanted: int, most: int) -> Tally:
    """Until so many cases have passed, or the most have been drawn."""
    passed = drawn = 0
    while passed < wanted and drawn < most:
        drawn += 1
        case = draw()
        if case is not None and harness.judge(case):
            passed += 1
    return Tally(passed, drawn)


def _large(harness: Harness, choices: Choices) -> Tally:
    """Dense cases, or patterned exact ones where dense draws do not meet the hypotheses."""
    if large_sizes(harness.generator, choices, harness.sampler.sizes, harness.sampler.largest) is None:
        raise ValueError(
            f"the sizes break the hypotheses, or are too large: a term may have {MOST_ENTRIES:,} entries, "
            f"and a sum {MOST_TERMS:,} terms"
        )
    for draw in (harness.draw_large, harness.draw):
        tally = _until(harness, partial(draw, choices), _LARGE_CASES, _LARGE_DRAWS)
        if tally.passed >= _FEWEST_LARGE:
            return tally
    raise too_few(*tally)


def _hard_and_long(harness: Harness, choices: Choices) -> Tally:
    tally = _until(harness, partial(harness.draw_hard_and_long, choices), _LARGE_CASES, _LARGE_CASES)
    if harness.options.is_only_large and not tally.passed:
        raise ValueError(
            "no hard case was found at these sizes. They are worked exactly, so each input and each inverted "
            f"matrix needs a side of {MOST_EXACT} at most: leave out `sizes=` or `hard=`"
        )
    return tally


def try_cases(harness: Harness, choices: Choices) -> Agreement:
    """Use it under `reporting`."""
    options, tallies = harness.options, []
    if not options.is_only_large:
        tallies.append(_ordinary(harness, choices, min(options.largest or mx.SMALL, mx.SMALL)))
        if options.hard:
            draws = ceil(_HARD_SHARE * (options.cases or CASES))
            tallies.append(_until(harness, partial(harness.draw_hard, choices), draws, draws))
    if max([options.largest or 1, *(options.sizes or {}).values()]) > mx.SMALL:
        tallies.append(_large(harness, choices))
        if options.hard:
            tallies.append(_hard_and_long(harness, choices))
    elif options.rtol and options.largest is None:
        draw = partial(harness.draw_large, choices, _ITERATION_SIZE)
        tallies.append(_until(harness, draw, _LARGE_CASES, _LARGE_DRAWS))
    passed, drawn = map(sum, zip(*tallies, strict=True))
    return Agreement(passed, drawn - passed, float(harness.margin))
