from fractions import Fraction

import numpy as np
import pytest
from hypothesis import HealthCheck, find, given, settings
from hypothesis import strategies as st

from proofs_checks import (
    definite_matrices,
    instances,
    matrices_of_rank,
    ordered_pairs,
    orthogonal_matrices,
    semidefinite_matrices,
)
from proofs_checks.exact import holds
from theory import parse
from theory.lectures import lecture

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=100)
FEW = settings(SEEDED, max_examples=30)
OLS = parse("let X : n x p, full column rank\nlet y : n x 1\nlet s : scalar\ndefine b = (X'X)^-1 X'y")
FREE = parse("let A : m x n\nlet S : n x n, positive semidefinite")


def drawn(strategy, options=SEEDED):
    found = []
    options(given(strategy)(lambda value: found.append(value)))()
    return found


def test_values_arrive_in_their_declared_forms_and_as_fresh_copies():
    for case in drawn(instances(OLS), FEW):
        assert set(case) == {"n", "p", "X", "y", "s"}
        assert case["X"].shape == (case["n"], case["p"]) and case["y"].shape == (case["n"],)
        assert type(case["s"]) is float and type(case["n"]) is int
        assert case["y"].tolist() == [float(Fraction(str(x))) for x in case.exact.values["y"].entries()]
        assert np.array_equal(case["b"], case.value(OLS["b"]))
        case["X"][:] = np.nan
        assert np.isfinite(case["X"]).all()


def test_an_absolute_tolerance_keeps_its_meaning():
    for case in drawn(instances(OLS), settings(SEEDED, max_examples=300)):
        X, y = case["X"], case["y"]
        assert np.allclose(X.T @ (y - X @ np.linalg.lstsq(X, y)[0]), 0)


def test_singular_wide_tied_and_badly_scaled_cases_are_reached():
    cases = drawn(instances(FREE), settings(SEEDED, max_examples=200))
    spectra = [np.linalg.eigvalsh(case["S"]) for case in cases]
    entries = [np.abs(case["A"][case["A"] != 0]) for case in cases if case["A"].any()]
    assert any(case["m"] < case["n"] for case in cases) and any(case["m"] > case["n"] for case in cases)
    assert any(0 < np.linalg.matrix_rank(case["A"]) < min(case["A"].shape) for case in cases)
    assert any(len(x) > 1 and x[-1] > 0 and x[-2] > x[-1] * (1 - 1e-12) for x in spectra)
    assert any(x.max() < 1e-3 for x in entries) and any(x.max() > 1e3 * x.min() for x in entries)


def test_assumed_equations_hold_exactly():
    model = lecture("principal_components")
    options = settings(FEW, max_examples=15, suppress_health_check=[HealthCheck.too_slow])
    for case in drawn(instances(model, largest=3), options):
        assert all(holds(fact, case.exact, model.scope) for fact in model.scope.hypotheses)


def test_a_failure_shrinks_to_a_small_case():
    case = find(instances(OLS), lambda case: case["p"] > 1 and case["y"].any(), settings=SEEDED)
    assert case.sizes == {"n": 2, "p": 2}
    assert np.abs(case["X"]).max() == np.abs(case["y"]).max() == 1


def test_a_formula_exists_at_its_instances():
    formula = parse("let A : n x n\ndefine B = A^-1")["B"]
    assert all(case.exact.values["A"].det() for case in drawn(instances(formula), FEW))


def test_sizes_and_sections_can_be_chosen():
    model = parse("section One\nlet A : m x n\nsection Two\nlet v : k x 1")
    assert {case["A"].shape[0] for case in drawn(instances(model, section="One", sizes={"m": 9}), FEW)} == {9}
    assert {case["k"] for case in drawn(instances(model, largest=2), FEW)} == {1, 2}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: instances(OLS, sizes={"k": 2}), "'k' is not a size of the model"),
        (lambda: instances(OLS, sizes={"n": 0}), "n must be a whole number"),
        (lambda: instances(OLS, sizes={"n": 2, "p": 3}), "break the hypotheses"),
        (lambda: instances(OLS, section="Other"), "no section is titled 'Other'"),
        (lambda: instances(parse("let A : n x n\nassume A = B")), "`B`"),
        (lambda: matrices_of_rank(2, 3, 3), "at least 3"),
        (lambda: ordered_pairs(lower="skew"), "lower must be"),
    ],
)
def test_a_wrong_request_names_its_cause(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_definite_matrices_have_a_cholesky_factor():
    for A in drawn(definite_matrices()):
        assert np.array_equal(A, A.T) and np.diag(np.linalg.cholesky(A)).min() > 0


def test_semidefinite_matrices_have_every_rank():
    matrices = drawn(semidefinite_matrices(3))
    assert {np.linalg.matrix_rank(A) for A in matrices} == {0, 1, 2, 3}
    assert all(np.linalg.eigvalsh(A)[0] >= -1e-14 * A.max() for A in matrices)


def test_orthogonal_matrices_are_more_than_permutations():
    matrices = drawn(orthogonal_matrices(st.integers(2, 4)), FEW)
    assert all(np.abs(Q.T @ Q - np.eye(len(Q))).max() < 1e-15 for Q in matrices)
    assert any(np.count_nonzero(Q) > len(Q) for Q in matrices)


@pytest.mark.parametrize("rank", [0, 2, 4])
def test_matrices_have_the_rank_that_was_asked_for(rank):
    for A in drawn(matrices_of_rank(5, 4, rank), FEW):
        assert A.shape == (5, 4) and np.linalg.matrix_rank(A) == rank


@pytest.mark.parametrize("strict", [False, True])
def test_pairs_are_in_order(strict):
    least = [np.linalg.eigvalsh(B - A)[0] / (B.max() or 1) for A, B in drawn(ordered_pairs(strict=strict))]
    assert min(least) > 0 if strict else -1e-14 < min(least) <= 0
