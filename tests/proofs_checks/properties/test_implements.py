import runpy
import textwrap
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import scipy.linalg

from proofs_checks import assert_implements
from theory import parse

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

BASIC, VARIED = (
    runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / f"testing_kit_{name}.py"))
    for name in ("basic", "varied")
)
MODEL = parse("""
let X : n x p, full column rank
let y : n x 1
let s : scalar, positive
define b = (X'X)^-1 X'y
define G = X'X
define rss = norm(y - X b)^2
""")


def programs(kind):
    return [
        pytest.param(function, batch["model"][formula], id=f"{formula}: {label}")
        for batch in (BASIC, VARIED)
        for formula, functions in batch[kind].items()
        for label, function in functions.items()
    ]


def ols(X, y):
    return np.linalg.lstsq(X, y)[0]


def message_of(function, formula, **options):
    with pytest.raises(AssertionError) as caught:
        assert_implements(function, formula, **options)
    return str(caught.value)


@pytest.mark.parametrize(("function", "formula"), programs("HONEST"))
def test_an_honest_program_passes(function, formula):
    assert assert_implements(function, formula, cases=25).cases == 25


@pytest.mark.parametrize(("function", "formula"), programs("BUGGY"))
def test_a_bug_is_caught(function, formula):
    assert "does not implement" in message_of(function, formula)


def test_the_failure_is_small_and_can_be_pasted():
    def jittered(X, y, p):
        return np.linalg.solve(X.T @ X + 1e-14 * np.eye(p), X.T @ y)

    message = message_of(jittered, MODEL["b"])
    assert "(n = 1, p = 1)" in message and "b = (X' X)^-1 X' y" in message
    names = {"jittered": jittered}
    exec(textwrap.dedent(message.split("\n\n")[1]), names)
    X, y, expected = names["X"], names["y"], names["expected"]
    assert expected == pytest.approx(ols(X, y), rel=1e-14)
    assert jittered(X, y, 1) != pytest.approx(expected, rel=1e-4)


def test_the_same_seed_gives_the_same_run():
    first, again, other = (assert_implements(ols, MODEL["b"], cases=20, seed=seed) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda X, y: 1 / 0, "it raised ZeroDivisionError"),
        (lambda X, y: None, "it returned a NoneType"),
        (lambda X, y: np.linalg.lstsq(X, y), "it returned a tuple"),
        (lambda X, y: ols(X, y)[None, :], "its result has shape (1, 2), where the model has 2 x 1"),
        (lambda X, y: ols(X, y) * np.nan, "holds NaN"),
        (lambda X, y: ols(X, y) + 1j, "it is off by 1"),
        (lambda X, y: (ols(X, y), y.sort())[0], "it changed its input y"),
        (lambda X: X[0], "also depends on y, which the function is not given"),
    ],
)
def test_each_kind_of_failure_is_named(function, cause):
    assert cause in message_of(function, MODEL["b"])


def test_parameters_are_matched_by_name_in_every_style():
    def styled(y, unrelated=7, X=None, /, *more, n, s=None, option="kept", **options):
        assert (type(n), type(s), y.shape, unrelated, option, options) == (int, float, (n,), 7, "kept", {})
        return ols(X, y)[:, None]

    functions = [
        styled,
        lambda **names: ols(names["X"], names["y"]),
        lambda G, X, y: np.linalg.solve(G, X.T @ y).tolist(),
        partial(lambda X, y, method: method(X, y), method=ols),
    ]
    for function in functions:
        assert assert_implements(function, MODEL["b"], cases=10).cases == 10


def test_several_results_are_each_compared():
    def both(X, y):
        return ols(X, y), np.sum((y - X @ ols(X, y)) ** 2)

    assert_implements(both, (MODEL["b"], MODEL["rss"]), cases=20)
    assert_implements(lambda X, y: SimpleNamespace(coef=ols(X, y)), {"coef": MODEL["b"]}, cases=10)
    assert "implement rss" in message_of(lambda X, y: (ols(X, y), 0.0), (MODEL["b"], MODEL["rss"]))
    assert "a tuple of 2" in message_of(ols, (MODEL["b"], MODEL["rss"]))


def test_fixed_sizes_hold_while_a_failure_shrinks():
    assert "(n = 4, p = 1)" in message_of(lambda X, y: 2 * ols(X, y), MODEL["b"], sizes={"n": 4})


def test_a_model_with_no_instance_is_an_error_and_not_a_pass():
    model = parse("let X : n x p\nassume n < p\ndefine C = (X'X)^-1")
    with pytest.raises(ValueError, match="too few to test with"):
        assert_implements(lambda X: X, model["C"], largest=2)


def test_a_wrong_call_is_not_a_failure_of_the_function():
    with pytest.raises(TypeError, match="parameter 'A', and the model has no such name"):
        assert_implements(lambda A, y: y, MODEL["b"])
    with pytest.raises(TypeError, match="expected a formula"):
        assert_implements(ols, "b")
    with pytest.raises(ValueError, match="one section"):
        assert_implements(ols, (MODEL["b"], BASIC["model"]["gls"]))


def test_library_routines_implement_their_formulas():
    from sklearn.linear_model import LinearRegression, Ridge
    from statsmodels.regression.linear_model import GLS, OLS

    model = BASIC["model"]
    for function, name in [
        (lambda X, y: scipy.linalg.lstsq(X, y)[0], "ols"),
        (lambda X, y: LinearRegression(fit_intercept=False).fit(X, y).coef_, "ols"),
        (lambda X, y: OLS(y, X).fit().params, "ols"),
        (lambda X, y, S: GLS(y, X, sigma=S).fit().params, "gls"),
        (lambda X, y, lam: Ridge(alpha=lam, fit_intercept=False).fit(X, y).coef_, "ridge"),
    ]:
        assert assert_implements(function, model[name], cases=100).cases == 100
