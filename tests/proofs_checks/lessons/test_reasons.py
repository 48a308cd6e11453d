"""A reason yields the line that it stands beside."""

import pytest

from proofs_checks.lessons import lesson, needs, proof
from proofs_checks.reports.outline import outline
from theory.language import show

DESIGN = """
let X : n x p, full column rank
let y : n x 1
let i, j : index of n
let beta : p x 1
let v : scalar, positive
define b = (X'X)^-1 X'y
define H = X (X'X)^-1 X'
define e = y - H y
define Xi = X[-i, :]
define bi = (Xi'Xi)^-1 Xi' y[-i]
define ridge = (X'X + v I)^-1 X'y
"""
LIKELIHOOD = f"""{DESIGN}
define loglik(c, w) = -(n / 2) log(2 pi w) - norm(y - X c)^2 / (2 w)
define vhat = norm(y - X b)^2 / n
assume vhat > 0 and n > p
"""
PRIOR = """
let X : n x p
let sigma, tau : scalar, positive
let beta ~ N(zeros(p, 1), tau^2 I)
let y ~ N(X beta, sigma^2 I)
define A = X'X + sigma^2 / tau^2 I
"""
LINE = """
let x : n x 1
let i : index of n
define xbar = ones(n)'x / n
define Sxx = norm(x - xbar ones(n))^2
assume Sxx > 0
define X = [ones(n), x]
define H = X (X'X)^-1 X'
"""
RESPONSES = """
let X : n x p, full column rank
let B : p x q
let Sigma : q x q, positive definite
let Y : n x q, random, mean X B, row cov Sigma
"""
DISTANCE = """
let a, b : p x 1
let Sigma : p x p, positive definite
define dist(m) = m'Sigma^-1 m
"""
COOK = "H[i, i] < 1 => norm(H y - X bi)^2 = e[i]^2 H[i, i] / (1 - H[i, i])^2"
# The model, the claim, words that its reasons have, and words that they must not have.
REASONS = [
    (PRIOR, "E[beta | y] = A^-1 X'y", ["multiply by A^-1 on the left"], "bracket"),
    (DESIGN, "det(Xi'Xi) = (1 - H[i, i]) det(X'X)", ["multiply out and collect terms"], "transposition"),
    (DESIGN, COOK, ["multiply out"], "take the rows"),
    (
        LIKELIHOOD,
        "loglik(beta, v) <= loglik(b, vhat)",
        ["the definition of vhat", "= 1; multiply out the squared norm", "no term is negative"],
        "sum of squares",
    ),
    (LINE, "H[i, i] = 1 / n + (x[i] - xbar)^2 / Sxx", ["define the inverse", "ones(n)[i] = 1"], "length of"),
    (DESIGN, "i != j => H[i, j]^2 <= H[i, i] (1 - H[i, i])", ["I(n)[i, i] = 1"], "ones"),
    (
        RESPONSES,
        "Cov[vec((X'X)^-1 X'Y)] = kron(Sigma, (X'X)^-1)",
        ["vec(A Y C) = kron(C', A) vec(Y)", "Cov[vec(Y)] = kron(Sigma, I)"],
        "Cov[Y]",
    ),
    (DESIGN, "norm(ridge) <= norm(b)", ["quadratic form, whose matrix is a function of S"], "the same, as"),
]


@pytest.mark.parametrize(("model", "statement", "right", "wrong"), REASONS, ids=[x[1] for x in REASONS])
def test_a_reason_names_what_its_step_does(result_of, methods_alone, model, statement, right, wrong):
    reasons = "\n".join(line.reason for line in proof(result_of(model, f"claim {statement}")).lines)
    assert all(words in reasons for words in right), reasons
    assert wrong not in reasons


@pytest.mark.parametrize(
    ("model", "statement", "implied"),
    [
        (DESIGN, "H[i, i] < 1 => H H = H", "X is full column rank"),
        (LIKELIHOOD, "loglik(b, vhat) = -(n / 2) (log(2 pi vhat) + 1)", "X is full column rank"),
        (DISTANCE, "dist(a) < dist(b) <=> (a - b)'Sigma^-1 (a + b) < 0", "Sigma is positive definite"),
    ],
)
def test_what_another_hypothesis_grants_is_implied_and_not_needless(result_of, model, statement, implied):
    result = result_of(model, f"claim {statement}")
    assert [show(x.hypothesis) for x in needs(result) if x.is_implied] == [implied]
    sentences = [x.pieces for x in outline(lesson(result))[-1].blocks if hasattr(x, "pieces")]
    (said,) = (x for x in sentences if any(not isinstance(y, str) and show(y) == implied for y in x))
    assert said[2].startswith(" is implied")
