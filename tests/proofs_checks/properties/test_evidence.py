"""No wrong function passes because the cases could not have shown it wrong."""

import numpy as np
import pytest

from proofs_checks import assert_implements
from theory import parse

SHIFTED = """
let X : n x p
assume n > 1
define Z = X + 1e9 ones(n) ones(p)'
define C = I(n) - ones(n) ones(n)'/n
"""
PLAIN = "let A, B : n x n\nlet x, y : n x 1"


@pytest.mark.parametrize("cases", [None, 1])
@pytest.mark.parametrize(
    ("function", "text", "formulas"),
    [
        pytest.param(lambda Z, p: np.zeros((p, p)), SHIFTED, ["Z'C Z/(n - 1)"], id="zeros"),
        pytest.param(lambda Z, p: (Z, np.zeros((p, p))), SHIFTED, ["1 Z", "Z'C Z"], id="one of two results"),
        pytest.param(lambda n: 1e15 * np.eye(n), PLAIN, ["1e15 I + A"], id="a constant that is not zero"),
        pytest.param(lambda n: np.eye(n), PLAIN, ["(I + 1e-15 A)^-1"], id="the identity"),
        pytest.param(lambda x: x, PLAIN, ["x + 1e-20 y"], id="an ignored variable"),
        pytest.param(lambda x: np.r_[1e15 * x, 0 * x], PLAIN, ["[1e15 x; x]"], id="constant entries"),
        pytest.param(
            lambda a: 0.0, "let a, b : scalar\nassume a^2 = 2 b^2", ["a b"], id="only zero is drawn"
        ),
        pytest.param(
            lambda A: A, PLAIN, ["A' + 1e13 (n - 1) A - 1e13 (n - 1) A"], id="only size 1 is judged"
        ),
    ],
)
def test_a_wrong_function_does_not_pass_where_no_case_can_tell(function, text, formulas, cases):
    model = parse(text)
    wanted = [model.formula(formula) for formula in formulas]
    with pytest.raises(ValueError, match="too few to test with"):
        assert_implements(function, wanted if len(wanted) > 1 else wanted[0], cases=cases)


@pytest.mark.parametrize(
    ("function", "text", "formula"),
    [
        (lambda Z: Z.mean(axis=0), SHIFTED.replace("1e9", "1e6"), "Z'ones(n)/n"),
        (lambda n: np.eye(n) - 1 / n, SHIFTED, "C"),
        (lambda A: 0 * A, PLAIN, "A B - A B"),
        (lambda A: A, PLAIN, "A + B - B"),
        (lambda A: np.linalg.matrix_rank(A), PLAIN, "rank(A)"),
        (lambda x: 2 * x, "let s : scalar\nlet x : n x 1\nassume s = 2", "s x"),
        (lambda Q: Q.T @ Q, "let Q : n x n, orthogonal", "Q'Q"),
        (lambda S: 0 * S, "let S : n x n, positive definite", "sqrt(S) sqrt(S) - S"),
    ],
)
def test_a_right_function_passes_also_where_the_formula_is_constant(function, text, formula):
    assert assert_implements(function, parse(text).formula(formula), cases=10).cases == 10


@pytest.mark.parametrize("seed", range(20))
def test_one_case_at_which_a_constant_is_right_is_not_enough(seed):
    with pytest.raises(AssertionError, match="does not implement"):
        assert_implements(lambda n: n, parse(PLAIN).formula("rank(A)"), cases=1, seed=seed)


def test_a_function_is_never_given_its_answer():
    solution = parse("let A : n x n, invertible\nlet b : n x 1\ndefine x = A^-1 b")["x"]
    with pytest.raises(TypeError, match="which is the result to be tested"):
        assert_implements(lambda A, b, x: x, solution)
    with pytest.raises(AssertionError, match="does not implement"):
        assert_implements(lambda A, b, x=None: b if x is None else x, solution)


@pytest.mark.parametrize("bounds", [{"sizes": {"n": 3, "p": 3}}, {"largest": 1}])
def test_sizes_that_make_a_formula_constant_are_no_evidence(bounds):
    model = parse("let X : n x p, full column rank\ndefine M = I - X X^+")
    with pytest.raises(ValueError, match="constant at the given sizes"):
        assert_implements(lambda n: np.zeros((n, n)), model["M"], **bounds)


def test_sizes_at_which_a_variable_cancels_are_no_evidence():
    model = parse("let A : n x n\nlet x : n x 1, nonzero\ndefine q = x'A x / (x'x)")
    with pytest.raises(ValueError, match="depends on x"):
        assert_implements(lambda A: A[0, 0], model["q"], largest=1)
