"""The lectures' inequalities, between the floating-point results of `numeric`."""

from collections import Counter
from collections.abc import Callable
from itertools import islice
from typing import Any

import numpy as np
from flint import fmpq

import numeric
from proofs_checks.exact import Instance, Seeded, evaluate, holds
from proofs_checks.exact import matrices as mx
from proofs_checks.exact.enclosures import precisely
from proofs_checks.exact.numerical.floats import Array
from proofs_checks.properties.cases import Case
from proofs_checks.properties.order import OrderError, assert_loewner
from proofs_checks.properties.precision import TAME
from proofs_checks.properties.sampler import Sampler
from theory.language import Claim, Scope
from theory.lectures import lecture

_DRAWS = 10  # for each case that is wanted
_CLEAR = 1e-7  # a strict order by a smaller share than this may not show in floating point
_NEAR = (0.97, 1.03)  # times the sigma at which the principal component estimator starts to dominate


def claim_of(home: str, name: str) -> Claim:
    return next(claim for claim in lecture(home).claims if claim.name == name)


def tally(
    scope: Scope,
    test: Callable[[Case], str],
    cases: int,
    vary: Callable[[Instance], list[Instance]] | None = None,
    largest: int = 5,
) -> Counter[str]:
    """How often the test gave each outcome, on instances of a scope and the variations of each."""
    sampler, outcomes = Sampler(scope, TAME, largest=largest), Counter[str]()

    choices = Seeded()
    with precisely():
        points = filter(None, (sampler.draw(choices) for _ in range(_DRAWS * cases)))
        drawn = [point.instance() for point in islice(points, cases)]
    if len(drawn) < cases:
        raise AssertionError(f"only {len(drawn)} of {cases} cases were found")
    if vary:
        drawn += [varied for instance in drawn for varied in vary(instance)]
    for instance in drawn:
        case = Case(instance, scope)
        try:
            outcomes[test(case)] += 1
        except Exception as error:
            raise AssertionError(f"{error}\n\nat {case!r}") from error
    return outcomes


def _is_below(A: Array, B: Array, **options: Any) -> bool:
    try:
        assert_loewner(A, B, **options)
    except OrderError:
        return False
    return True


def pc_domination() -> str:
    """The matrix risks are in order exactly where the lecture's scalar condition holds."""
    scope = lecture("principal_components")["bq"].scope
    statement = claim_of("principal_components", "pc_dominates_scalar").statement
    assert statement is not None
    (condition,) = statement.parts[-1]

    def near_the_boundary(instance: Instance) -> list[Instance]:
        edge = float(evaluate(condition.terms[0], instance, scope)[0, 0]) ** 0.5
        sigmas = [mx.scalar(fmpq(*(edge * share).as_integer_ratio())) for share in _NEAR if edge]
        return [Instance(instance.sizes, {**instance.values, "sigma": sigma}) for sigma in sigmas]

    def test(case: Case) -> str:
        X, sigma, expected = case["X"], case["sigma"], holds(condition, case.exact, scope)
        risk = numeric.pc_moments(X, case["q"], case["beta"], sigma)
        of_ols = sigma**2 * numeric.ols(X, case["Y"]).cov_unscaled
        lost, allowed = (float(evaluate(term, case.exact, scope)[0, 0]) for term in condition.terms)
        if expected:
            assert_loewner(risk.cov, risk.msem)
            assert_loewner(risk.msem, of_ols)
        if abs(lost - allowed) > 1e-3 * allowed:
            if _is_below(risk.msem, of_ols) != expected:
                raise AssertionError("the condition is false, and yet the matrix risks are in order")
            if risk.dominates != expected:
                raise AssertionError(f"the condition is {expected}, and yet `dominates` is {risk.dominates}")
        assert_loewner(risk.cov, of_ols)
        return "dominates" if expected else "does not"

    seen = tally(scope, test, 22, near_the_boundary, largest=3)
    account = f"{seen.total()} cases: {seen['dominates']} dominate, {seen['does not']} do not"
    if len(seen) < 2:
        raise AssertionError(f"one side of the boundary was not reached in {account}")
    return account


def mixed_domination() -> str:
    """The mixed BLUE beats both single BLUEs, and their plain average, which need not beat either."""
    of_mixed, *of_singles = map(lecture("mixed_blue").formula, ("W^-1", "W1^-1", "W2^-1"))

    def test(case: Case) -> str:
        parts = [(case[f"X{i}"], case[f"Y{i}"], case[f"S{i}"]) for i in (1, 2)]
        mixed = numeric.mixed_blue(parts).cov_unscaled
        first, second = (numeric.gls(*part).cov_unscaled for part in parts)
        for single, formula in zip((first, second), of_singles, strict=True):
            is_clear = _is_below(case.value(of_mixed), case.value(formula), strict=True, rtol=_CLEAR)
            assert_loewner(mixed, single, strict=is_clear)
        assert_loewner(mixed, (first + second) / 4)
        return "helps" if _is_below((first + second) / 4, first) else "spoils"

    seen = tally(claim_of("mixed_blue", "mixed_dominates_first").scope, test, 40)
    return (
        f"{seen.total()} cases: it beats both BLUEs in all, where a plain average fails in {seen['spoils']}"
    )


def loss_grows_with_constraints() -> str:
    """Calibrating on more variables moves the weights further."""

    def test(case: Case) -> str:
        w0 = np.diag(case["D"])
        both = np.hstack([case["X0"], case["X1"]]), np.concatenate([case["d0"], case["d1"]])
        fewer, more = (
            np.sum((numeric.Design(w0).calibrate(X, w0 @ X + miss).weights - w0) ** 2 / w0)
            for X, miss in ((case["X0"], case["d0"]), both)
        )
        assert_loewner(fewer, more, atol=1e-20 * w0.sum())
        return "grows" if more > fewer * (1 + 1e-9) + 1e-20 * w0.sum() else "stays"

    seen = tally(claim_of("calibration", "loss_grows_with_constraints").scope, test, 30)
    return f"{seen.total()} cases: the loss grows in {seen['grows']}, and stays the same in {seen['stays']}"
