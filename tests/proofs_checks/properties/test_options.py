"""Layouts, hard cases, single precision, iterations and large sizes."""

import textwrap

import numpy as np
import pandas as pd
import pytest
import scipy.linalg
from scipy import sparse, special
from scipy.sparse.linalg import cg

from proofs_checks import assert_implements
from theory import parse

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

DATA = parse("""
let X : n x p
assume n > 1
define C = I(n) - ones(n) ones(n)'/n
define Z = X + 1e9 ones(n) ones(p)'
define S = X'C X/(n - 1)
""")
SYSTEM = parse("let A : n x n, positive definite\nlet B : n x k\nlet b : n x 1")
DESIGN = parse("let X : n x p, full column rank\nlet y : n x 1\nlet i : index of n")
LOGISTIC = parse("""
let X : n x p
let y : n x 1
let w : p x 1
let i : index of n
define loglik = sum(i, y[i] X[i, :] w - log(1 + exp(X[i, :] w)))
""")


def failure(function, formula, **options):
    with pytest.raises(AssertionError, match="does not implement") as caught:
        assert_implements(function, formula, **options)
    return caught.value


def one_pass(X, n):
    return (X.T @ X - n * np.outer(X.mean(0), X.mean(0))) / (n - 1)


def halved(A):
    out = np.empty_like(A)
    out[:] = A / 2
    return out


def by_qr(X, y):
    Q, R = np.linalg.qr(X)
    return scipy.linalg.solve_triangular(R, Q.T @ y)


def normal_equations(X, y):
    return np.linalg.solve(X.T @ X, X.T @ y)


def test_a_rounded_define_is_no_false_alarm_and_hides_no_fault():
    assert_implements(lambda Z: np.atleast_2d(np.cov(Z.T)), DATA["S"])
    failure(lambda Z, n: one_pass(Z, n), DATA["S"])
    failure(lambda Z: np.cov(Z.T, bias=True), DATA["S"])
    with pytest.raises(ValueError, match="too few to test with"):
        assert_implements(lambda Z, p: np.zeros((p, p)), DATA.formula("Z'C Z/(n - 1)"), cases=10)


def test_a_residual_passes_against_zero():
    assert_implements(lambda A, B: A @ np.linalg.solve(A, B) - B, SYSTEM.formula("zeros(n, k)"))
    assert_implements(lambda X, y: X.T @ (y - X @ np.linalg.lstsq(X, y)[0]), DESIGN.formula("zeros(p, 1)"))


@pytest.mark.parametrize(
    "function",
    [
        lambda A, B, n: A @ np.linalg.solve(A + 1e-10 * np.eye(n), B) - B,
        lambda A, B: A @ scipy.linalg.solve(np.float32(A), np.float32(B)) - B,
        lambda B: 1e-12 * B,
        lambda B: np.random.default_rng(B.ravel().copy().view(np.uint64).tolist()).normal(size=B.shape),
    ],
)
def test_what_is_more_than_rounding_fails_against_zero(function):
    failure(function, SYSTEM.formula("zeros(n, k)"))


@pytest.mark.parametrize(
    ("function", "note"),
    [
        (lambda B: B.ravel("K").reshape(B.shape), "B is in Fortran order"),
        (lambda B: B if B.flags.forc else 0 * B, "B is a strided view"),
    ],
)
def test_a_fault_of_layout_is_named_and_can_be_pasted(function, note):
    message, names = str(failure(function, SYSTEM["B"])), {"function": function}
    assert note in message
    exec(textwrap.dedent(message.split("\n\n")[1]), names)
    assert not np.array_equal(function(names["B"]), names["expected"])


@pytest.mark.parametrize(
    ("function", "formula"),
    [
        (one_pass, DATA["S"]),
        (lambda X: np.linalg.pinv(X.T @ X), DESIGN.formula("(X'X)^-1")),
        (normal_equations, DESIGN.formula("X^+ y")),
        (halved, SYSTEM.formula("A/2")),
        (lambda X, y, w: np.sum(y * (X @ w) - np.log1p(np.exp(X @ w))), LOGISTIC["loglik"]),
    ],
)
def test_a_fault_that_needs_hard_cases(function, formula):
    assert_implements(function, formula, cases=40)
    failure(function, formula, hard=True)


@pytest.mark.parametrize(
    ("function", "formula"),
    [
        (lambda X: np.cov(X.T), DATA["S"]),
        (by_qr, DESIGN.formula("X^+ y")),
        (lambda X, y: np.linalg.lstsq(X, y)[0], DESIGN.formula("X^+ y")),
        (normal_equations, DESIGN.formula("(X'X)^-1 X'y")),
        (lambda X, y, w: np.sum(y * (X @ w) - np.logaddexp(0, X @ w)), LOGISTIC["loglik"]),
    ],
)
def test_stable_code_passes_hard_cases(function, formula):
    assert assert_implements(function, formula, hard=True, cases=100).cases > 110


def test_to_refuse_a_hard_case_is_no_fault():
    def careful(X, y):
        if np.linalg.cond(X) > 1e5:
            raise np.linalg.LinAlgError("ill-conditioned")
        return by_qr(X, y)

    assert_implements(careful, DESIGN.formula("X^+ y"), hard=True, cases=100)


def test_single_precision_has_its_own_inputs_and_tolerance():
    def product(A, B):
        assert A.dtype == B.dtype == np.float32
        return A @ B

    formula = SYSTEM.formula("A B")
    assert_implements(product, formula, dtype=np.float32)
    assert_implements(lambda A, B: A.astype("f") @ B.astype("f"), formula, dtype=np.float32)
    assert "dtype=np.float32" in str(failure(lambda A, B: A.astype("f") @ B.astype("f"), formula))
    failure(lambda A, B: 1.0003 * (A @ B), formula, dtype=np.float32)
    failure(one_pass, DATA["S"], dtype=np.float32, hard=True)


def test_an_iteration_passes_at_its_own_tolerance_only():
    def solver(A, b):
        return cg(A, b, rtol=1e-5)[0]

    assert_implements(solver, SYSTEM.formula("A^-1 b"), rtol=1e-5, cases=100)
    failure(solver, SYSTEM.formula("A^-1 b"), rtol=1e-10)


def test_code_with_a_scale_of_its_own_passes_without_units():
    def floored(A, b):
        return np.linalg.solve(A, b) if np.abs(A).max() > 1e-5 else 0 * b

    assert "units=False" in str(failure(floored, SYSTEM.formula("A^-1 b")))
    assert_implements(floored, SYSTEM.formula("A^-1 b"), units=False)


@pytest.mark.parametrize(
    "kind", [sparse.csr_array, sparse.coo_matrix, pd.DataFrame, np.ma.array, np.ndarray.tolist]
)
def test_a_result_may_be_any_array(kind):
    assert_implements(lambda B: kind(B), SYSTEM["B"], cases=10)


def test_a_masked_entry_is_no_answer():
    assert "NaN" in str(failure(lambda B: np.ma.masked_less(B, 0), SYSTEM["B"]))


def test_an_index_counts_from_zero():
    assert_implements(lambda y, i: y[i], DESIGN.formula("y[i]"), cases=30)
    failure(lambda y, i: y[i - 1], DESIGN.formula("y[i]"))


def test_derivatives_and_conditional_means_are_formulas():
    gradient = LOGISTIC.formula("grad(loglik, w)")
    assert_implements(lambda X, y, w: X.T @ (y - special.expit(X @ w)), gradient, cases=30)
    failure(lambda X, y, w, n: X.T @ (y - special.expit(X @ w)) / n, gradient)
    mean = parse("let S : n x n, positive definite\nlet x ~ N(0, S)\nlet z ~ N(x, I)").formula("E[x | z]")
    assert_implements(lambda S, z, n: S @ np.linalg.solve(S + np.eye(n), z), mean, cases=30)
    failure(lambda S, z, n: np.linalg.solve(S + np.eye(n), z), mean)


def test_a_branch_for_large_sizes_is_reached_on_request():
    def switching(X, n):
        return np.cov(X.T, ddof=n <= 100)

    assert_implements(switching, DATA["S"], cases=30)
    assert_implements(lambda X: np.cov(X.T), DATA["S"], cases=30, largest=150)
    error = failure(switching, DATA["S"], cases=30, largest=150)
    assert error.inputs["X"].shape[0] == error.inputs["n"] > 100
    failure(lambda X, n: one_pass(X, n), DATA["S"], sizes={"n": 150}, hard=True)


def test_a_determinant_may_not_overflow_on_the_way_to_its_logarithm():
    formula = SYSTEM.formula("log(det(A))")
    assert_implements(lambda A: np.linalg.slogdet(A)[1], formula, sizes={"n": 120})
    assert "too long to print" in str(failure(lambda A: np.log(np.linalg.det(A)), formula, sizes={"n": 120}))


def test_large_cases_are_no_pass_where_they_cannot_tell():
    with pytest.raises(ValueError, match="too few to test with"):
        assert_implements(
            lambda n: 1e15 * np.eye(n), parse("let A : n x n").formula("1e15 I + A"), sizes={"n": 50}
        )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"dtype": np.int32}, "dtype must be"),
        ({"rtol": -1}, "rtol must"),
        ({"sizes": {"n": 40}, "hard": True}, "no hard case"),
        ({"sizes": {"n": 5000}}, "too large"),
    ],
)
def test_options_that_cannot_be_met_are_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        assert_implements(lambda A: A, SYSTEM["A"], **options)
