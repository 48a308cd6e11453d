"""Derivatives, logarithms and powers at values that were worked out by hand, and in floating point."""

import numpy as np
import pytest
from flint import fmpq, fmpq_mat

from proofs_checks.exact import Instance, Point, Search, Undecided, Undefined, enclosures, evaluate, holds
from proofs_checks.exact.graph import Graph
from proofs_checks.exact.numerical import portable
from proofs_checks.exact.numerical.floats import Batch, to_array
from theory import parse
from theory.language import parse_statement, type_fact

LINES = """let A : n x n
let S : n x n, symmetric
let x : n x 1
let t : scalar
let Y ~ N(x, t S)
"""
MODEL = parse(LINES)
VALUES = {"A": [[1, 2], [2, 4]], "S": [[2, 1], [1, 1]], "x": [[3], [4]], "t": [[2]], "Y": [[1], [0]]}
INSTANCE = Instance({"n": 2}, {name: fmpq_mat(rows) for name, rows in VALUES.items()})
EXPECTED = {
    "grad(det(A), A)": [[4, -2], [-2, 1]],  # A is singular
    "grad(log(det(2 pi S)), S)": [[1, -1], [-1, 2]],
    "grad(x' S Y, S)": [[3, 0], [4, 0]],
    "grad(norm(x), x)": [[fmpq(3, 5)], [fmpq(4, 5)]],
    "hessian((x'x)^2, x)": [[172, 96], [96, 228]],
    "jacobian(hadamard(x, A x), x)": [[14, 6], [8, 38]],
    "diff(diff(log(2 pi t), t), t)": [[fmpq(-1, 4)]],
    "diff(t^(-n), t)": [[fmpq(-1, 4)]],
    "diff((4 t)^(1/3), t)": [[fmpq(1, 3)]],
    "grad(E[Y'Y], x)": [[6], [8]],
    "diff(Var[Y'Y], t)": [[288]],
    "E[grad(norm(Y - x)^2, x)]": [[0], [0]],
    "abs(1 - t) + log(t - 1) + exp(t - 2) + (t / 8)^(t / 4)": [[fmpq(5, 2)]],
}


def value(text, instance=INSTANCE):
    return evaluate(MODEL.formula(text).term, instance, MODEL.scope)


@pytest.mark.parametrize("text", EXPECTED)
def test_a_rational_value_is_exact_and_floats_agree(text):
    assert value(text) == fmpq_mat(EXPECTED[text])
    point = Point(Graph(MODEL.scope), INSTANCE.sizes, INSTANCE.values)
    batch = Batch(point, {name: to_array(matrix)[None] for name, matrix in INSTANCE.values.items()}, {})
    with enclosures.precisely():
        found = batch.value(point.graph.node(MODEL.formula(text).term))
    assert np.allclose(found, to_array(value(text)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("log(3 t) = log(3) + log(t)", True),
        ("log(3 t) > log(3) + log(t)", False),
        ("log(sqrt(2 pi t)) = log(t) + log(pi) / 2", True),
        ("exp(t) exp(log(3) - t) = 3", True),
        ("(2 pi)^(-n/2) pi = 1 / 2", True),
        ("log(1 + t) = log(t)", False),
        ("log(2^60 + 1) = 60 log(t)", False),
        ("exp(pi) > pi^(exp(1))", True),
    ],
)
def test_logarithms_of_rationals_compare_exactly(text, expected):
    fact = type_fact(parse_statement(text, MODEL.scope.names).facts[0], MODEL.scope)
    assert holds(fact, INSTANCE, MODEL.scope) is expected


@pytest.mark.parametrize(
    "text", ["log(t - 2)", "(1 - t)^(1/3)", "diff(t + log(-1), t)", "E[grad(Y'x / det(A), x)]"]
)
def test_what_does_not_exist_has_no_value_and_no_derivative(text):
    with pytest.raises(Undefined) as caught:
        value(text)
    assert caught.type is Undefined


def test_what_is_too_large_is_undecided():
    large = {name: fmpq_mat(40, 40 if name in "AS" else 1) for name in "ASxY"}
    with pytest.raises(Undecided):
        value("grad(tr(A), A)", Instance({"n": 40}, {**INSTANCE.values, **large}))
    with pytest.raises(Undecided):
        value("exp(10000 t)")


def test_the_portable_logarithm_and_exponential_are_accurate():
    points = np.linspace(-60, 60, 1001)
    assert np.allclose(portable.exp(points), np.exp(points), rtol=1e-13, atol=0)
    assert np.allclose(portable.log(np.exp(points)), points, rtol=0, atol=1e-13)
    assert np.isnan(portable.log(np.array([0.0, -1.0]))).all()


@pytest.mark.parametrize(
    "premise",
    [
        "grad(norm(x - S Y)^2, x) = 0",
        "diff(log(2 pi t) + x'x / t, t) = 0",
        "log(t) + log(x'x) = log(12)",
        "log(det(A)) - log(det(S)) = tr(S^-1 A) - n",
    ],
)
def test_a_hypothesis_is_met_at_several_instances(premise):
    [claim] = parse(f"{LINES}claim {premise} => t = t").claims
    assert Search(claim, claim.statement.links[0], work=60_000).run("thorough").instances >= 3
