"""A false distribution is mended by the one that its subject has."""

import pytest

from proofs_checks import check
from proofs_checks.lessons import lesson
from proofs_checks.reports.text import lesson_lines
from theory import parse

MODEL = """
let X : n x p
let mu : scalar
let sigma : scalar, positive
let Y ~ N(mu ones(n), sigma^2 I)
let Z ~ N(0, I(n))
assume n > 1
define ybar = ones(n)'Y / n
define SS = norm(Y - ybar ones(n))^2
claim """


@pytest.mark.parametrize(
    ("slip", "mended"),
    [
        ("ybar ~ N(mu, sigma^2)", "ybar ~ N(mu, sigma^2 / n)"),
        ("SS / sigma^2 ~ chi2(n)", "SS / sigma^2 ~ chi2(n - 1)"),
        ("SS ~ chi2(n - 1)", "SS / sigma^2 ~ chi2(n - 1)"),
        ("Z'X X^+ Z ~ chi2(p)", "Z' X X^+ Z ~ chi2(rank(X))"),
        ("(ybar - mu) / sqrt(SS / (n (n - 1))) ~ t(n)", "(ybar - mu) / (SS / (n (n - 1)))^(1/2) ~ t(n - 1)"),
    ],
)
def test_the_right_parameters_or_scale_are_offered(slip, mended):
    [result] = check(parse(MODEL + slip))
    assert mended in [repair.text for repair in result.repairs]


def test_a_t_is_explained_by_its_three_parts():
    [result] = check(parse(MODEL + "(ybar - mu) / sqrt(SS / (n (n - 1))) ~ t(n - 1)"))
    text = " ".join(map(str, lesson_lines(lesson(result))))
    assert all(part in text for part in ("~ N(0, 1)", "~ chi2(n - 1)", "independent(", "idempotent"))
