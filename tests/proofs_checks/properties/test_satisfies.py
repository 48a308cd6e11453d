from types import SimpleNamespace

import numpy as np
import pytest
import scipy.linalg as sl
from numpy.linalg import cholesky, eigh, inv, pinv, qr, svd

from proofs_checks import assert_satisfies
from proofs_checks.exact.conditions import SYNONYMS
from proofs_checks.properties.shortfalls import RESIDUALS
from theory import parse
from theory.language.properties import PROPERTIES

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

MODEL = parse("""
section Cholesky
let S : n x n, positive definite
let L : n x n, lower triangular
let i : index of n
claim L L' = S and L[i, i] > 0

section Eigenvectors
let A : n x n, symmetric
let V : n x n, orthogonal
let w : n x 1
let i, j : index of n
claim A V = V diag(w)
claim for all i, j: i < j => w[i] <= w[j]

section QR
let X : n x p, full column rank
let Q : n x p, orthonormal columns
let R : p x p, upper triangular
assume Q R = X

section Whitening
let S : n x n, positive definite
let W : n x n
claim W S W' = I

section Generalised inverse
let A : m x n
let G : n x m
claim A G A = A

section Null space
let A : m x n
let N : n x k, orthonormal columns
claim A N = 0 and k = n - rank(A)

section Range
let A : m x n, nonzero
let B : m x k, full column rank
claim col(B) = col(A)
""")


def gram_schmidt(X, n, p):
    Q, R = np.zeros((n, p)), np.zeros((p, p))
    for j in range(p):
        R[:j, j] = Q[:, :j].T @ X[:, j]
        rest = X[:, j] - Q[:, :j] @ R[:j, j]
        R[j, j] = np.linalg.norm(rest)
        Q[:, j] = rest / R[j, j]
    return Q, R


@pytest.mark.parametrize("options", [{}, {"hard": True}, {"dtype": np.float32}, {"largest": 40}], ids=str)
@pytest.mark.parametrize(
    ("function", "returns"),
    [
        (lambda S: cholesky(S), "L"),
        (lambda A: eigh(A), ("w", "V")),
        (lambda X: qr(X), {"Q": "Q", "R": "R"}),
        (lambda S: inv(cholesky(S)), "W"),
        (lambda A: sl.pinv(A), "G"),
        (lambda A: sl.null_space(A), "N"),
        (lambda A: sl.orth(A), "B"),
    ],
)
def test_library_factors_meet_their_facts(function, returns, options):
    assert assert_satisfies(function, MODEL, returns, cases=30, **options).cases >= 30


@pytest.mark.parametrize(
    ("function", "returns", "cause"),
    [
        (lambda S: sl.sqrtm(S), "L", "meet L is lower triangular"),
        (lambda S: -cholesky(S), "L", r"meet L\[i, i\] > 0"),
        (lambda S, n: cholesky(S + 1e-10 * np.eye(n)), "L", "meet L L' = S"),
        (lambda A: (eigh(A)[0][::-1], eigh(A)[1][:, ::-1]), ("w", "V"), r"meet w\[i\] <= w\[j\]"),
        (lambda A: (eigh(A)[0], 0 * A), ("w", "V"), "meet V is orthogonal"),
        (lambda X: qr(X, mode="complete"), ("Q", "R"), "as Q, its result has shape"),
        (lambda S: 1e20 * S, "W", "meet W S W' = I"),
        (lambda S: S * np.nan, "W", "W holds NaN"),
        (lambda S: 1j * S, "W", "W is not real"),
        (lambda A: pinv(A, rtol=0), "G", "meet A G A = A"),
        (lambda A: svd(A, full_matrices=False)[2][np.linalg.matrix_rank(A) :].T, "N", "meet k = n - rank"),
        (lambda A: A, "B", "it is singular or zero"),
    ],
)
def test_the_fact_that_fails_is_named(function, returns, cause):
    with pytest.raises(AssertionError, match=cause):
        assert_satisfies(function, MODEL, returns)


def test_gram_schmidt_loses_orthogonality_on_hard_cases_only():
    assert_satisfies(gram_schmidt, MODEL, ("Q", "R"), cases=100)
    with pytest.raises(AssertionError, match="orthonormal columns"):
        assert_satisfies(gram_schmidt, MODEL, ("Q", "R"), hard=True)


def test_a_large_branch_is_reached():
    with pytest.raises(AssertionError, match="meet L L' = S"):
        assert_satisfies(lambda S, n: cholesky(S if n < 50 else np.diag(np.diag(S))), MODEL, "L", largest=60)


def test_attributes_are_results_and_a_result_is_no_argument():
    assert_satisfies(
        lambda **names: SimpleNamespace(root=cholesky(names["S"])), MODEL, {"root": "L"}, cases=5
    )
    with pytest.raises(TypeError, match="which is the result to be tested"):
        assert_satisfies(lambda S, L: L, MODEL, "L")


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("let B : n x n", "no claim says anything of B"),
        ("let C : n x n", "no section declares B"),
        ("let B, C : n x n\nclaim for some C: B = C A", "cannot be tested"),
        ("let B : n x (2 k)\nclaim B B' = A", "give `sizes=`"),
    ],
)
def test_a_specification_that_tests_nothing_is_refused(lines, cause):
    with pytest.raises(ValueError, match=cause):
        assert_satisfies(lambda A: A, parse(f"let A : n x n\n{lines}"), "B")


def test_a_faulty_claim_is_not_passed_over():
    with pytest.raises(Exception, match="C"):
        assert_satisfies(lambda A: A, parse("let A, B : n x n\nclaim B = A\nclaim B = C"), "B")


def test_every_property_has_a_residual():
    assert {SYNONYMS.get(name, name) for name in PROPERTIES} <= RESIDUALS.keys()
