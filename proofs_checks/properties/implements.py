"""Testing a function against a formula."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NoReturn

from proofs_checks.exact import Seeded
from proofs_checks.exact.enclosures import precisely
from proofs_checks.properties.calling import Formulas
from proofs_checks.properties.shrinking import smallest
from proofs_checks.properties.trial import Failure, Trial

CASES = 300
_FEWEST = 60  # where instances are dear, the default stops at so many once the work is spent
_WORK = 400_000
_DRAWS = 10  # for each case that is wanted, before the model is said to have too few instances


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
    trial, choices = Trial(function, formula, sizes, 6 if largest is None else largest), Seeded(seed)
    wanted, needed, passed, drawn = cases or CASES, cases or _FEWEST, 0, 0
    with precisely():
        while passed < wanted and (passed < needed or trial.generator.meter.work < _WORK):
            drawn += 1
            if drawn > _DRAWS * (passed + 20):
                raise ValueError(
                    f"only {passed} of {drawn - 1} draws met the hypotheses with the formula defined and "
                    "well-conditioned, which is too few to test with. The hypotheses may contradict each "
                    "other or the given sizes, or an inverse may never exist"
                )
            sample = trial.draw(choices, 12 if largest is None and drawn % 16 == 0 else 0)
            outcome = sample and trial.judge(sample)
            if isinstance(outcome, Failure):
                fail(trial, outcome)
            passed += outcome == "passed"
    return Agreement(passed, drawn - passed, trial.margin)


def fail(trial: Trial, failure: Failure) -> NoReturn:
    __tracebackhide__ = True
    failure = smallest(trial, failure)
    raise AssertionError(trial.report(failure)) from failure.error
