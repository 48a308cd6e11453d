"""Counterexamples and declarations with the constructs of a course."""

import pytest
from flint import fmpq_mat

from proofs_checks import check, lessons
from proofs_checks.exact import Instance
from proofs_checks.lessons.examples import work_out
from proofs_checks.reports.evidence import counterexample, failing
from proofs_checks.reports.latex import lesson_latex
from proofs_checks.reports.outline import setting
from proofs_checks.reports.page import result_html
from proofs_checks.reports.text import lesson_lines
from theory import parse
from theory.language import show

NAMES = """
let v, w : n x 1
let i, j : index of n
let Y, Z ~ N(v, I)
define h = v[j]
define total(z) = sum(j, z[j])
define centred(z) = z - total(z) ones(n) / n
"""
VALUES = {"v": [[1], [0]], "w": [[0], [3]], "i": [[2]], "j": [[1]], "Y": [[0], [0]], "Z": [[0], [0]]}


def example(text):
    claim = parse(f"{NAMES}claim {text}").claims[0]
    instance = Instance({"n": 2}, {name: fmpq_mat(rows) for name, rows in VALUES.items()})
    return work_out(claim, instance, claim.statement.facts)


def labels(values):
    return [show(value.term) for value in values]


@pytest.mark.parametrize(
    ("text", "found", "reason"),
    [
        ("w in col(v)", ["w", "v"], "so the first is outside the span of the second"),
        ("Y ~ N(w, I)", ["E[Y]", "w"], "so the mean is another"),
        ("Y + Z | Z ~ N(v + Z, 2 I)", ["Cov[Y + Z | Z]", "2 I"], "so the covariance is another"),
        ("Y'Y ~ chi2(n)", ["E[Y' Y]"], "so it lacks the mean 2 of this chi-squared"),
        ("Y'Y ~ chi2(3)", ["Cov[Y' Y]"], "so it lacks the variance 6 of this chi-squared"),
        (
            "Y'Z ~ N(1, 4)",
            ["E[Y' Z]", "Cov[Y' Z]"],
            "so two moments are right, but the distribution is another",
        ),
        ("Y[1] / Z[1] ~ t(n)", ["n"], "so it does not have this t distribution"),
        ("independent(Z, Y, Y[i])", ["Cov[Y, Y[i]]"], "so they are correlated"),
        (
            "independent(Y[2], Y[2]^2)",
            ["Cov[Y[2], Y[2]^2]"],
            "so they are uncorrelated; their dependence does not show in these moments",
        ),
        ("for all w: w'v = 0", [], "it fails for some w"),
        ("for some j: h = 2", [], "it fails for every j"),
    ],
)
def test_each_kind_of_fact_is_shown_to_fail(text, found, reason):
    evidence = failing(example(text))
    assert (labels(evidence.found), evidence.reason) == (found, reason)


def test_a_name_that_is_only_bound_gets_no_value():
    assert labels(example("sum(j, h) = v[i]").variables) == ["v", "i"]
    assert labels(example("sum(j, h) = v[j]").variables) == ["v", "j"]
    assert labels(example("for all w: w'v = 0").variables) == ["v"]


def test_a_define_gets_a_value_only_where_it_has_one_and_a_name_for_it():
    assert labels(example("h = 0").definitions) == ["h"]
    assert labels(example("sum(j, h) = 0").definitions) == []
    assert labels(example("centred(w) = 0").definitions) == ["centred(w)"]


def test_a_correlation_is_among_the_declarations():
    *_, last = setting(parse(f"{NAMES}assume Cov[Y, Z] = I / 2").scope)
    assert (last.kind, show(*last.pieces)) == ("assume", "Cov[Y, Z] = I / 2")


def refuted(text):
    (result,) = check(parse(f"{NAMES}claim {text}"), repairs=False)
    assert result.verdict == "refuted"
    return result


def test_a_false_for_all_is_shown_at_values_of_its_names():
    evidence = failing(counterexample(refuted("for all w, j: w[j] > 0 => w'w <= v'v + 1")))
    given = {show(value.term): value.matrix for value in evidence.given}
    w, j = given["w"], int(given["j"][0, 0])
    assert w[j - 1, 0] > 0 and (w.transpose() * w - given["v"].transpose() * given["v"])[0, 0] > 1
    assert evidence.reason.startswith("so the left side is larger")


def test_the_choice_of_a_generalised_inverse_is_among_the_values():
    result = refuted("ginv(v v') is symmetric")
    *_, choice = failing(counterexample(result)).given
    assert (show(choice.term), choice.matrix) == ("ginv(v v')", result.counterexample.values["ginv(v v')"])


@pytest.mark.parametrize(
    "text",
    ["v[i] = h", "w in col(v)", "Y'Y ~ chi2(n)", "independent(Y, Y + Z)", "for all j: h = 0", "E[Y | Z] = Z"],
)
def test_a_false_claim_is_a_lesson_in_every_form(text):
    result = refuted(text)
    lesson = lessons.lesson(result)
    for shown in ("\n".join(lesson_lines(lesson)), "\n".join(lesson_latex(lesson)), result_html(result)):
        assert "Counterexample" in shown and "internal error" not in shown


def test_a_t_statistic_is_explained_by_its_definition():
    (result,) = check(parse("let z ~ N(0, 1)\nlet u ~ N(0, I(n))\nclaim z / sqrt(u'u / n) ~ t(n)"))
    assert "independent chi-squared" in lessons.proof(result).idea
