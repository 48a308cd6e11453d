"""The F test by which `pcr` chooses q, against the distribution that the lecture proves for its statistic."""

import warnings

import numpy as np
from scipy.special import ncfdtr

import numeric
from numeric.regression import TiedEigenvaluesWarning
from proofs_checks.exact import evaluate
from proofs_checks.properties.cases import Case
from proofs_checks.properties.dominations import claim_of, tally
from theory.language import Distribution, Term
from theory.lectures import lecture

_TOLERANCE = 1e-6  # of a p-value
_LEAST_RESIDUAL = 1e-8  # as a share of the sum of squares. Below it, rounding decides the statistic.


def pc_f_test() -> str:
    """Each p-value is the tail of the lecture's F, on the boundary where dropping components stops paying."""
    claim, condition = (
        claim_of("normal_theory", name) for name in ("pc_f_test", "pc_dominates_noncentrality")
    )
    assert claim.statement and condition.statement
    (law,), boundary = claim.statement.facts, condition.statement.facts[-1].terms[1]
    assert isinstance(law, Distribution)
    variance = lecture("normal_theory")["s2"].term

    def test(case: Case) -> str:
        def value(term: Term) -> float:
            return float(evaluate(term, case.exact, claim.scope)[0, 0])

        q, Y = case["q"], case["Y"]
        if value(variance) <= _LEAST_RESIDUAL * np.sum(Y**2):
            return "exact fit"
        expected = 1 - ncfdtr(*map(value, (*law.parameters[:2], boundary, law.subject)))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", TiedEigenvaluesWarning)  # of another q: this one splits no tie
            path = numeric.pcr(case["X"], Y)
        if not abs(path.p_values[q - 1] - expected) <= _TOLERANCE:
            raise AssertionError(f"the p-value is {path.p_values[q - 1]}, and the lecture's is {expected}")
        lenient, severe = expected - 2 * _TOLERANCE, expected + 2 * _TOLERANCE
        if (lenient > 0 and path.choose_q(level=lenient) > q) or (
            severe < 1 and path.choose_q(level=severe) == q
        ):
            raise AssertionError(f"the choice of q does not turn at the p-value {expected}")
        return "agrees"

    seen = tally(claim.scope, test, 36, largest=3)
    if 2 * seen["agrees"] < seen.total():
        raise AssertionError(f"only {seen['agrees']} of {seen.total()} cases had residuals to judge by")
    return f"{seen['agrees']} cases agree with the noncentral F of pc_statistic"
