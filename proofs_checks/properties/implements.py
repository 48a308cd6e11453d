"""Testing a function against a formula."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NoReturn

from proofs_checks.exact import Choices, Seeded
from proofs_checks.exact.enclosures import precisely
from proofs_checks.properties.calling import Formulas
from proofs_checks.properties.harness import Harness, Mismatch
from proofs_checks.properties.reproduction import smallest
from proofs_checks.properties.twins import Twins

CASES = 300
_FEWEST = 60  # where instances are dear, the default stops at so many once the work is spent
_WORK = 400_000
_DRAWS = 10  # for each case that is wanted, before the model is said to have too few instances
_SPARE_DRAWS = 200
LARGEST, _NOW_AND_THEN = 6, 12  # sizes


@dataclass(frozen=True)
class Agreement:
    """What a passing function was tried on. `margin` is the largest share of the tolerance that it used."""

    cases: int
    set_aside: int
    margin: float


def assert_implements(
    function: Callable[..., Any],
    formula: Formulas,
    *,
    cases: int | None = None,
    seed: int = 0,
    sizes: Mapping[str, int] | None = None,
    largest: int | None = None,
) -> Agreement:
    """Raises AssertionError, with the smallest failing input, unless `function` computes `formula`.

    Its parameters are matched by name to the model's `let` names, sizes and `define`s. A tuple of formulas
    matches a tuple of results, and a dict matches keys or attributes. `sizes` fixes some sizes. The others
    run from 1 to `largest`: by default 6, and 12 in one case of sixteen.
    """
    __tracebackhide__ = True
    if cases is not None and cases < 1:
        raise ValueError(f"cases must be at least 1, not {cases}")
    harness = Harness(function, formula, sizes, LARGEST if largest is None else largest)
    choices = Seeded(seed)
    with precisely():
        passed, drawn = try_cases(harness, choices, cases, _NOW_AND_THEN if largest is None else largest)
        twins = Twins(harness, choices)
        if mismatch := twins.gather():
            _fail(harness, mismatch)
        if sizes or largest is not None:
            twins.refuse_constants(Harness(function, formula))
    return Agreement(passed, drawn - passed, harness.margin)


def try_cases(harness: Harness, choices: Choices, cases: int | None, largest: int) -> tuple[int, int]:
    """How many cases passed, and how many were drawn. Sizes go up to `largest` in one case of sixteen."""
    __tracebackhide__ = True
    wanted, needed, passed, drawn = cases or CASES, cases or _FEWEST, 0, 0
    while passed < wanted and (passed < needed or harness.generator.meter.work < _WORK):
        drawn += 1
        if drawn > _DRAWS * passed + _SPARE_DRAWS:
            raise ValueError(
                f"only {passed} of {drawn - 1} draws met the hypotheses with the formula defined and "
                "well-conditioned, which is too few to test with. The hypotheses may contradict each "
                "other or the given sizes, or an inverse may never exist"
            )
        case = harness.draw(choices, 0 if drawn % 16 else largest)
        outcome = None if case is None else harness.judge(case)
        if isinstance(outcome, Mismatch):
            _fail(harness, outcome)
        if outcome is not None:
            passed += 1
    return passed, drawn


def _fail(harness: Harness, mismatch: Mismatch) -> NoReturn:
    __tracebackhide__ = True
    mismatch = smallest(harness, mismatch)
    raise AssertionError(harness.report(mismatch)) from mismatch.error
