"""A model's claims as tests, with the checker's diagnostics as their failure text."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

import click

from proofs_checks.engine.results import Result
from proofs_checks.reports.display import shown_result
from proofs_checks.reports.excerpts import problem_lines
from proofs_checks.reports.terminal import result_lines
from proofs_checks.running import Run
from theory import Model
from theory.language import Problem


def _failure(lines: Iterable[str]) -> AssertionError:
    return AssertionError(click.unstyle("\n".join(lines)))


class ClaimTest:
    """One claim. The claims of a model share a run, so each is decided once."""

    def __init__(self, run: Run, place: int) -> None:
        self._run, self._place = run, place
        self.name, self.span = run.checker.claims[place].name, run.checker.claims[place].span

    def check(self, strict: bool = False) -> Result:
        """Raises AssertionError unless the claim holds or, if it is expected to be false, does not.

        With `strict`, to hold is to be proved.
        """
        __tracebackhide__ = True
        result = self._run.checker.result(self._place)
        if not result.passes(strict):
            raise _failure(result_lines(self._run.repairer.patiently(result)))
        return shown_result(result)

    def __repr__(self) -> str:
        return f"<claim {self.name}>"


class FaultyLine:
    """A faulty declaration fails as a test of its own, since no claim may come after it."""

    def __init__(self, problem: Problem) -> None:
        self._problem, self.span = problem, problem.span
        self.name = f"line_{self.span.line}" if self.span else "declaration"

    def check(self, strict: bool = False) -> Result:
        __tracebackhide__ = True
        raise _failure(problem_lines(self._problem))


def tests_of(model: Model, false: Collection[str] = ()) -> dict[str, ClaimTest | FaultyLine]:
    """The tests by their names. The second of one name is `name#2`."""
    for name in set(false) - {claim.name for claim in model.claims}:
        raise ValueError(f"the model has no claim named {name!r}")
    run = Run([replace(claim, slip=True) if claim.name in false else claim for claim in model.claims])
    tests: list[ClaimTest | FaultyLine] = [FaultyLine(problem) for problem in model.problems]
    tests += [ClaimTest(run, place) for place in range(len(model.claims))]
    seen, named = Counter[str](), {}
    for test in tests:
        seen[test.name] += 1
        named[test.name if seen[test.name] == 1 else f"{test.name}#{seen[test.name]}"] = test
    return named


def claim_tests(model: Model, false: Collection[str] = ()) -> list[Any]:
    """Values for `pytest.mark.parametrize`, one a claim, each with a `check()` for the test to call.

    The model's slips, and the claims named in `false`, are expected to be false.
    """
    import pytest

    names = [false] if isinstance(false, str) else false
    return [pytest.param(test, id=name) for name, test in tests_of(model, names).items()]
