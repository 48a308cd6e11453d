"""Formulas called as their users call them."""

import pickle
import tracemalloc
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from numpy.linalg import inv, solve
from numpy.testing import assert_allclose

from proofs_checks import check
from theory import Model, load, parse
from theory.language import Problem
from theory.symbolic import Cov, I

TEXT = """
let X : n x p, full column rank
let y, w : n x 1
let beta : p x 1
let k, sigma : scalar, positive
let i, j : index of n
let D : n x n, diagonal, positive definite
let Y ~ N(X beta, sigma^2 I)
define ridge = (X'X + k I)^-1 X'y
define b = (X'X)^-1 X'Y
define H = X (X'X)^-1 X'
define C = I(n) - ones(n) ones(n)' / n
define RSS(c) = norm(y - X c)^2
define proj(A) = A A^+
define leverage(i) = H[i, i]
"""
m = parse(TEXT)
random = np.random.default_rng(0)
X, y, beta = random.standard_normal((7, 3)), random.standard_normal(7), random.standard_normal(3)
RIDGE = solve(X.T @ X + 0.5 * np.eye(3), X.T @ y)


def formula(lines, text):
    return parse(lines.replace(" | ", "\n")).formula(text)


def test_a_vector_has_one_axis_and_a_scalar_is_a_float(tmp_path):
    (tmp_path / "m.claims").write_text(TEXT)
    found = load(tmp_path / "m.claims")["ridge"](X=X, y=y, k=0.5)
    assert found.shape == (3,)
    assert_allclose(found, RIDGE)
    assert m.formula("y'X")(X=X, y=y[:, None]).shape == (3,)
    assert type(m.formula("rank(X)")(X=X)) is float
    assert m["H"](X=[[2]]).shape == (1, 1)


def test_a_moment_needs_no_value_of_its_random_vector():
    assert_allclose(m.formula("Cov[b]")(X=X, sigma=2), 4 * inv(X.T @ X))
    assert m.formula("Var[Y'(I - H) Y]")(X=X, beta=beta, sigma=2) == pytest.approx(2 * 16 * 4)


def test_a_python_expression_is_a_formula_and_a_size_is_a_symbol():
    model = Model()
    n, p = model.sizes("n p")
    Z = model.matrix("X", n, p)
    r = (I - Z * (Z.T * Z).I * Z.T) * model.random("Y", n, mean=0, cov=I)
    assert_allclose(model.formula(Cov(r))(X=X), np.eye(7) - X @ np.linalg.pinv(X), atol=1e-14)
    assert model.formula(n - p)(X=X) == 4
    assert (str(n.to_sympy()), str((n - p).doit())) == ("n", "n - p")
    with pytest.raises(Problem, match="another model"):
        m.formula(r)


def test_a_define_takes_its_parameters_by_name():
    assert m["RSS"](X=X, y=y, c=beta) == pytest.approx(np.sum((y - X @ beta) ** 2))
    assert_allclose(m["proj"](A=X), m["H"](X=X))
    assert m["leverage"](X=X, i=2) == pytest.approx(m["H"](X=X)[1, 1])
    assert m["RSS"].exact(X=[[1], [2]], y=[1, 1], c=[0.1]) == Fraction(145, 100)
    with pytest.raises(ValueError, match=r"does not take c of shape \(2,\)"):
        m["RSS"](X=X, y=y, c=[1, 2])
    with pytest.raises(TypeError, match="needs a value for c"):
        m["RSS"](X=X, y=y)


def test_an_answer_is_a_formula():
    model = parse(
        TEXT + "find risk: Cov[b]\nfind law: law of b\nfind fit: beta where grad(RSS(beta), beta) = 0"
    )
    report = check(model)
    for found in (model["risk"], report["risk"].formula, report["law"].formulas[1]):
        assert_allclose(found(X=X, sigma=1), inv(X.T @ X))
    assert_allclose(report["fit"].formula(X=X, y=y), np.linalg.lstsq(X, y)[0])
    with pytest.raises(ValueError, match="no single expression"):
        _ = report["law"].formula


def test_exact_values_are_fractions():
    found = m["ridge"].exact(X=[[1, 0], [1, 1], [1, 2]], y=[1, Fraction(1, 3), 10**30], k=0.1)
    S = np.array([[Fraction(31, 10), 3], [3, Fraction(51, 10)]])
    assert list(S @ found) == [Fraction(4, 3) + 10**30, Fraction(1, 3) + 2 * 10**30]
    assert m.formula("norm(y)").exact(y=[3, 4]) == 5
    with pytest.raises(ValueError, match="no rational value"):
        m.formula("norm(y)").exact(y=[1, 1])


def test_sizes_come_from_the_arrays_or_by_name():
    stacked = formula("let A : (q + r) x q | let v : (q r) x 1", "tr(A'A) + r")
    assert stacked(A=np.ones((5, 2)), v=np.ones(6)) == 13
    assert_allclose(m["C"](n=2), [[0.5, -0.5], [-0.5, 0.5]])


@pytest.mark.parametrize(
    ("text", "values", "error", "words"),
    [
        ("ridge", {"X": X, "k": 1}, TypeError, "needs a value for y"),
        ("ridge", {"k": 1}, TypeError, "needs a value for X, y"),
        ("ridge", {"X": X, "y": y, "k": 1, "Beta": 1}, TypeError, "no name Beta: did you mean `beta`"),
        ("ridge", {"X": X, "y": y, "k": 1, "H": 1}, TypeError, "H is a define"),
        ("C", {}, TypeError, "pass n="),
        ("C", {"n": 2.5}, ValueError, "whole number"),
        ("ridge", {"X": X, "y": y[1:], "k": 1}, ValueError, r"y is declared n x 1.*\(6,\).*n = 7 \(from X\)"),
        ("ridge", {"X": X, "y": y[None], "k": 1}, ValueError, "y is declared n x 1"),
        ("ridge", {"X": y, "y": y, "k": 1}, ValueError, "X is declared n x p"),
        ("ridge", {"X": X, "y": y, "k": [1, 2]}, ValueError, "k is declared a scalar"),
        ("ridge", {"X": X, "y": y, "k": -1}, ValueError, "`k is positive` does not hold, with k = -1"),
        ("ridge", {"X": X[:, [0, 0]], "y": y, "k": 1}, ValueError, "`X is full column rank` does not hold"),
        ("X beta", {"X": X.T, "beta": y}, ValueError, "full column rank"),
        ("X beta", {"X": np.where(X > 1.3, np.nan, X), "beta": beta}, ValueError, r"X\[2, 0\] is missing"),
        ("y[1]", {"y": [1, np.inf]}, ValueError, r"y\[1\] is infinite"),
        ("y[1]", {"y": [1, None]}, ValueError, r"y\[1\] is missing"),
        ("y[1]", {"y": np.ma.array([1, 2], mask=[0, 1])}, ValueError, r"y\[1\] is missing"),
        ("y[1]", {"y": pd.Series([1, None], ["a", "b"], "Int64")}, ValueError, r"y.loc\['b'\] is missing"),
        ("y[1]", {"y": ["1", "a"]}, TypeError, "no real number"),
        ("y[1]", {"y": [1j]}, TypeError, "no real number"),
        ("y[1]", {"y": np.array([1], "m8[s]")}, TypeError, "no real number"),
        ("y[1]", {"y": []}, ValueError, "y is empty"),
        ("X", {"X": [[1, 2], [3]]}, ValueError, "not of one length"),
        ("y[3]", {"y": [1, 2]}, ValueError, "n - 2 >= 1, but n = 2"),
        ("y[i]", {"y": y, "i": 0}, ValueError, "whole number from 1"),
        ("y[i]", {"y": y, "i": 8}, ValueError, "from 1 to 7"),
        ("(y y')^-1 y y'", {"y": y}, ValueError, r"`\(y y'\)\^-1` has no value: the matrix is singular"),
        ("k / y[1]", {"y": [0], "k": 1}, ValueError, "divides by zero"),
        ("grad(sum(i, log(y[i])), y)", {"y": [1, -1]}, ValueError, r"`log\(y\[i\]\)` has no value"),
        ("exp(k)", {"k": 1000}, ValueError, "too large"),
    ],
)
@pytest.mark.parametrize("is_exact", [False, True])
def test_a_bad_call_is_a_clear_error(text, values, error, words, is_exact):
    if is_exact and words == "too large":
        words = "no rational value"
    with pytest.raises(error, match=words):
        (m.formula(text).exact if is_exact else m.formula(text))(**values)


@pytest.mark.parametrize(
    ("hypothesis", "good", "bad"),
    [
        ("A is symmetric", [[1, 2], [2, 1]], [[1, 2], [3, 1]]),
        ("A is skew", [[0, 2], [-2, 0]], [[1, 2], [-2, 0]]),
        ("A is diagonal", [[1, 0], [0, 2]], [[1, 0], [1, 2]]),
        ("A is lower triangular", [[1, 0], [1, 2]], [[1, 1], [0, 2]]),
        ("A is upper triangular", [[1, 1], [0, 2]], [[1, 0], [1, 2]]),
        ("A is invertible", [[1e-12, 1], [0, 1e12]], [[0.1, 0.3], [0.2, 0.6]]),
        ("A is full row rank", [[1, 1], [0, 2]], [[1, 1], [2, 2]]),
        ("A is orthogonal", [[0.6, 0.8], [-0.8, 0.6]], [[0.6, 0.8], [0.8, 0.6]]),
        ("A is projector", [[0.1, 0.3], [0.3, 0.9]], [[1, 1], [0, 0]]),
        ("A is positive definite", [[1e-12, 0], [0, 1e12]], [[1, 1], [1, 1]]),
        ("A is positive semidefinite", [[0.1, 0.3], [0.3, 0.9]], [[1, 2], [2, 1]]),
        ("A >= I", [[2, 1], [1, 2]], [[2, 1], [0, 2]]),
        ("A != 0", [[0, 1], [0, 0]], [[0, 0], [0, 0]]),
        ("A ones(n) = 0", [[0.3, -0.3], [0, 0]], [[0.3, -0.3], [0, 1e-6]]),
        ("ones(n) in col(A)", [[1, 2], [1, 2]], [[1, 2], [2, 4]]),
        ("n > 1", [[1, 0], [0, 1]], [[1]]),
        ("(for all i: A[i, i] > 0)", [[1, -1], [0, 1]], [[1, 1], [1, 0]]),
        ("(for all i, j: i != j => A[i, j] <= 0)", [[1, -1], [0, 1]], [[1, 1], [0, 1]]),
    ],
)
def test_a_hypothesis_is_checked_at_every_call(hypothesis, good, bad):
    trace = formula(f"let A : n x n | let i, j : index of n | assume {hypothesis}", "tr(A)")
    for call in (trace, trace.exact):
        for _ in range(2):
            assert call(A=good) == pytest.approx(np.trace(good))
            with pytest.raises(ValueError, match="does not hold"):
                call(A=bad)


def test_a_large_matrix_is_checked_too():
    S = np.cov(random.standard_normal((100, 300)))
    quadratic = formula("let S : n x n, positive definite | let v : n x 1", "v'S^-1 v")
    assert quadratic(S=S, v=S[0]) == pytest.approx(S[0, 0])
    S[3, 5] += 1e-3
    with pytest.raises(ValueError, match="does not hold"):
        quadratic(S=S, v=S[0])


def test_pandas_objects_are_taken_where_their_labels_agree():
    frame, series = pd.DataFrame(X, columns=list("abc")), pd.Series(y)
    assert_allclose(m["ridge"](X=frame, y=series, k=0.5), RIDGE)
    assert_allclose(m.formula("X beta")(X=frame, beta=pd.Series(beta)), X @ beta)
    with pytest.raises(ValueError, match="X and y have different labels along n: at position 0, 0 and 6"):
        m["ridge"](X=frame, y=series[::-1], k=0.5)
    with pytest.raises(ValueError, match="along p: at position 1, 'b' and 'c'"):
        m.formula("X beta")(X=frame, beta=pd.Series(beta, list("acb")))
    with pytest.raises(ValueError, match="different labels along p"):
        m["RSS"](X=frame, y=y, c=pd.Series(beta, list("acb")))
    with pytest.raises(ValueError, match="different orders"):
        m["D"](D=pd.DataFrame(np.eye(2), list("ab"), list("ba")))


def test_a_result_is_the_callers_own_and_a_formula_can_be_sent_to_a_worker():
    assert not np.shares_memory(m["X"](X=X), X)
    m.formula("I(p)")(p=2)[:] = 7
    assert m.formula("I(p)")(p=2).sum() == 2
    m["ridge"](X=X, y=y, k=0.5)
    assert_allclose(pickle.loads(pickle.dumps(m["ridge"]))(X=X, y=y, k=0.5), RIDGE)


@pytest.mark.parametrize(
    "text",
    [
        *("(I - H) y", "y'(I - H) y", "tr(H)", "H[i, i]", "sum(i, H[i, i]^2)", "hadamard(H, I) ones(n)"),
        *("X'C X", "Cov[b]", "E[Y'(I - H) Y]", "Var[Y'(I - H) Y]", "MSE[H Y, X beta]", "E[b | X'Y]"),
        *("(X'D^-1 X)^-1 X'D^-1 y", "D^(1/2) X", "log(det(sigma^2 D))", "X' diag(w) X", "norm(I - H)"),
        *("sum(i, w[i] X[i, :]' X[i, :])", "hessian(sum(i, exp(X[i, :] beta)), beta)", "grad(y'H y, y)"),
        *("grad(log(det(X'X)), X)", "sum(i, sum(j, H[i, j] y[i] y[j]))", "X[-i, :]'X[-i, :]"),
        *("kron(X'X, I(n)) vec(X)", "[X; I(p)]' diag(D, X'X)^-1 [y; beta]", "tr(Cov[(I - H) Y])"),
    ],
)
def test_no_needless_square_matrix_is_formed(text):
    n = 2000
    v = np.linspace(1, 2, n)
    values = {"X": random.standard_normal((n, 3)), "y": v, "Y": v, "w": v, "D": v, "beta": beta}
    m["X"](X=X)
    tracemalloc.start()
    try:
        m.formula(text)(**values, sigma=1, i=2)
        assert tracemalloc.get_traced_memory()[1] < n * n
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("n", [8, 500])
def test_a_covariance_loses_no_digits_to_a_large_mean(n):
    Z = random.standard_normal((n, 3))
    lines = "let X : n x p | define Z = X + 1e9 ones(n) ones(p)' | define C = I(n) - ones(n) ones(n)'/n"
    assert_allclose(formula(lines, "X'C X/(n - 1)")(X=Z + 1e9), np.cov(Z.T), atol=1e-5)
    assert_allclose(formula(lines, "Z'C Z/(n - 1)")(X=Z), np.cov(Z.T), atol=1e-5)


def test_the_units_of_the_columns_cause_no_cut_off():
    units = np.array([1e-9, 1, 1e9])
    assert_allclose(m.formula("(X'X)^-1")(X=X * units), inv(X.T @ X) / np.outer(units, units))


def test_any_type_and_order_of_array_gives_doubles():
    half, A = formula("let A : n x p", "A / 2"), np.arange(6).reshape(2, 3)
    for given in (A, A.astype("f"), A.astype("u1"), np.asfortranarray(A / 1), np.repeat(A / 1, 2, 1)[:, ::2]):
        assert half(A=given).dtype == float and (half(A=given) == A / 2).all()
    Q = np.linalg.qr(X)[0].astype("f")
    assert formula("let Q : n x p, orthonormal columns", "tr(Q'Q)")(Q=Q) == pytest.approx(3)


def test_a_residual_is_zero():
    residual = formula("let A : n x n, positive definite | let B : n x k", "A A^-1 B - B")
    assert not residual(A=X.T @ X, B=X.T).any()


def test_the_logarithm_of_a_density_does_not_underflow():
    density = m.formula("log((2 pi)^(-n/2) det(D)^(-1/2) exp(-y'D^-1 y / 2))")
    n = 3000
    assert density(D=np.full(n, 0.01), y=np.ones(n)) == pytest.approx(-n / 2 * (np.log(0.02 * np.pi) + 100))
