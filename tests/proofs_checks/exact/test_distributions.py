"""Ratios at an instance: true by the definition, false for a rigorous reason, or else undecided."""

import numpy as np
import pytest

from proofs_checks.exact import Point, Seeded, Undefined, draw, evaluate, holds
from proofs_checks.exact.graph import Graph
from proofs_checks.exact.numerical.floats import Batch, to_array
from theory import parse
from theory.language.ratios import Ratio

SCALARS = "let z ~ N(0, 1)\nlet x ~ N(0, 1)\nlet w ~ N(0, 1)\nclaim "


def decided(text):
    [claim] = parse(SCALARS + text).claims
    return holds(claim.statement.facts[0], draw(claim.scope, Seeded(0)), claim.scope)


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("(z + 1) / sqrt((x^2 + w^2) / 2) ~ t(2, 1)", True),
        ("(z + 1) / sqrt((x^2 + w^2) / 2) ~ t(2, -1)", False),
        ("z / x ~ t(1)", True),
        ("(z + 1) / x ~ t(1, 1)", False),
        ("sqrt(z^2) / sqrt(x^2) ~ t(1)", False),  # it is never negative
        ("-z^2 / x^2 ~ F(1, 1)", False),
        ("z^2 / (z^2 + x^2) ~ F(1, 2)", False),  # it is bounded
        ("z^2 / (x^2 + 1) ~ F(1, 1)", False),  # it has a mean
        ("z^2 / ((x^2 + 2 w^2) / 3) ~ F(1, 2)", False),  # the denominator would have to be a chi-squared
        ("(z + x)^2 / (2 x^2) ~ F(1, 1)", False),  # its tail is too light
        ("(z + x)^2 / x^2 ~ F(1, 1)", None),  # its tail is right
        ("(z^2 - x^2) / (2 z x) ~ t(1)", None),  # it is one, as the cotangent of twice a uniform angle
    ],
)
def test_a_ratio_is_denied_only_for_a_reason(text, truth):
    assert decided(text) is truth


def test_a_denominator_that_vanishes_does_not_exist():
    with pytest.raises(Undefined):
        decided("z / sqrt(x^2 - x x) ~ t(1)")


def test_a_root_of_what_may_be_negative_decides_nothing():
    assert decided("z / sqrt(x w) ~ t(1)") is None


MODEL = parse("""
let A : n x n, positive definite
let C : n x n
let R : m x m, positive definite
let a : n x 1
let c : m x 1
let u ~ N(a, A + C C')
let v ~ N(0, I(n))
assume Cov[u, v] = C
let Y : n x m, random, normal, mean u c', row cov R
""")


@pytest.mark.parametrize(
    "text",
    ["u'(v'v A)^-1 u", "(u / norm(v))' A (2 u / norm(v))", "u[1] / sqrt((v'v A)[1, 1])", "-tr(A / (u'u))"],
)
def test_taking_a_ratio_apart_keeps_its_value(text):
    formula = MODEL.formula(text)
    instance = draw(formula.scope, Seeded(0), style="generic", sizes={"n": 2, "m": 2})
    terms = formula.term, Ratio(formula.term, formula.scope.random).term
    first, second = (float(evaluate(term, instance, formula.scope)[0, 0]) for term in terms)
    assert first == pytest.approx(second)


@pytest.mark.parametrize("text", ["Cov[Y c, v]", "E[Y'A Y]", "Cov[u'v, tr(Y'Y)]", "Cov[u | Y c]", "E[v | u]"])
def test_floats_honour_correlations_means_and_rows(text):
    formula = MODEL.formula(text)
    instance = draw(formula.scope, Seeded(0), style="generic", sizes={"n": 2, "m": 2})
    point = Point(Graph(formula.scope), instance.sizes, instance.values)
    node, values = point.graph.node(formula.term), {x: to_array(A)[None] for x, A in instance.values.items()}
    assert np.allclose(Batch(point, values, {}).value(node), to_array(point.value(node)))
