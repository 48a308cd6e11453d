"""Each proof shows the step that makes it work, and names its idea."""

import pytest

from proofs_checks import check
from proofs_checks.engine.checking import check_claim
from proofs_checks.lessons import proof
from proofs_checks.lessons.proofs import UNWRITTEN
from proofs_checks.lessons.prose import pieces
from theory import parse
from theory.language import show

REGRESSION = """
let X : n x p, full column rank
let L : p x n
let beta, c : p x 1
let sigma, k : scalar, positive
let i : index of n
let j : index of p
let y ~ N(X beta, sigma^2 I)
assume n > p
define S = X'X
define b = S^-1 X'y
define H = X S^-1 X'
define e = y - X b
define s2 = e'e / (n - p)
define ridge = (S + k I)^-1 X'y
define bi = (X[-i, :]' X[-i, :])^-1 X[-i, :]' y[-i]
"""
MATRICES = """
let A : n x n, positive definite
let B : n x m
let D : m x m, symmetric
let x, mu : n x 1
let i : index of n
let z ~ N(mu, A)
define avg(v) = sum(i, v[i]) / n
define cross(v, w) = sum(i, (v[i] - avg(v)) (w[i] - avg(w)))
"""
PARTITIONED = """
let X1 : n x p
let X2 : n x q
let sigma : scalar, positive
let y : n x 1, random, mean 0, cov sigma^2 I
define X = [X1, X2]
assume X is full column rank
define M = I - X1 (X1'X1)^-1 X1'
define b = (X'X)^-1 X'y
"""
PAIR = """
let S1 : p x p, positive definite
let S2 : q x q, positive definite
let C : p x q
let u ~ N(0, S1)
let v ~ N(0, S2)
assume Cov[u, v] = C
"""
SAMPLE = """
let mu : p x 1
let S : p x p, positive definite
let Y : n x p, random, normal, mean ones(n) mu', row cov S
define ybar = Y' ones(n) / n
"""
HALVES = """
let S1 : p x p, positive definite
let S2 : q x q, positive definite
let C : p x q
define S = [S1, C; C', S2]
assume S is positive definite
let y ~ N(0, S)
define u = y[1:p]
define v = y[p+1:p+q]
"""
LINE = """
let x : n x 1
let a, b : scalar
let y : n x 1, random, mean a ones(n) + b x, cov I
define xbar = ones(n)'x / n
define Sxx = norm(x - xbar ones(n))^2
assume Sxx > 0
"""
# The model, the claim, words of its idea, and the line that makes it work.
RESULTS = [
    (REGRESSION, "E[s2] = sigma^2", "trace trick", "tr(I - H) = "),
    (REGRESSION, "L X = I => Cov[b] <= Cov[L y]", "uncorrelated with the difference", "Cov[L y - b] >= 0"),
    (REGRESSION, "norm(y - X b)^2 <= norm(y - X c)^2", "Pythagoras", "norm(X (b - c))^2"),
    (REGRESSION, "H[i, i] <= 1", "idempotent", "(I - H)' (I - H)"),
    (
        REGRESSION,
        "k beta'beta <= 2 sigma^2 => MSEM[ridge, beta] <= MSEM[b, beta]",
        "clears its inverses",
        "beta' beta I - beta beta' >= 0",
    ),
    (REGRESSION, "(b[j] - beta[j]) / sqrt(s2 S^-1[j, j]) ~ t(n - p)", "standard normal", "Cov[b, e] = "),
    (REGRESSION, "grad(norm(y - X c)^2, c) = 0 <=> c = b", "first-order change", "df = -2 (y - X c)' X h"),
    (
        REGRESSION,
        "H[i, i] < 1 => y[i] - X[i, :] bi = e[i] / (1 - H[i, i])",
        "Sherman and Morrison",
        "X[-i, :]' X[-i, :] = S - x x'",
    ),
    (REGRESSION, "MSE[b, beta] = sigma^2 sum(j, 1 / eig(S)[j])", "spectral theorem", "tr(S^-1)"),
    (REGRESSION, "(for all beta: E[L y] = beta) => L X = I", "coefficients agree", "L X beta"),
    (REGRESSION, "MSEM[L y, beta] = Cov[L y] + Bias[L y, beta] Bias[L y, beta]'", "cross terms", "E[d d']"),
    (MATRICES, "Var[z'A z] = 2 tr(A^4) + 4 mu'A^3 mu", "Isserlis", "Var[d' A d]"),
    (MATRICES, "z'A^-1 z ~ chi2(n, mu'A^-1 mu)", "Standardise", "= I"),
    (MATRICES, "(A + x x')^-1 = A^-1 - A^-1 x x'A^-1 / (1 + x'A^-1 x)", "Multiply the proposed", "= I"),
    (MATRICES, "det([A, B; B', D]) = det(A) det(D - B'A^-1 B)", "Schur complement", "[I, 0; B' A^-1, I]"),
    (MATRICES, "[A, B; B', D] >= 0 <=> D >= B'A^-1 B", "Schur complement", "[A, 0; 0, D - B' A^-1 B]"),
    (MATRICES, "x'A x - 2 x'mu >= -mu'A^-1 mu", "Complete the square", "A (A^-1 mu - x)"),
    (MATRICES, "x'A x <= lmax(A) x'x", "spectral theorem", "lmax(A) I - A >= 0"),
    (MATRICES, "cross(x, mu) = sum(i, x[i] mu[i]) - n avg(x) avg(mu)", "under the sum", "(x[i] - avg(x))"),
    (PARTITIONED, "b[p+1:p+q] = (X2'M X2)^-1 X2'M y", "Partial out", "M e = e"),
    (PAIR, "u | v ~ N(C S2^-1 v, S1 - C S2^-1 C')", "regression", "Cov[w, v] = "),
    (SAMPLE, "E[Y'Y - n ybar ybar'] = (n - 1) S", "rows are uncorrelated", "tr(C) S"),
    (MATRICES, "E[z z'] = A + mu mu'", "cross terms", "E[d d']"),
    (
        MATRICES + "let G : k x n\nlet K : m x n\n",
        "Cov[G z, K z] = G A K'",
        "Subtract the mean",
        "(z - E[z])'",
    ),
    (HALVES, "u | v ~ N(C S2^-1 v, S1 - C S2^-1 C')", "regression", "Cov[u, v] = C"),
    (LINE, "E[(x - xbar ones(n))'y / Sxx] = b", "linear", "Sxx = (x - xbar ones(n))' (x - xbar ones(n))"),
    (REGRESSION, "ones(n) in col(X) => H[i, i] >= 1 / n", "idempotent", "H ones(n) = "),
]


def proof_of(model, statement):
    return proof(check_claim(parse(f"{model}claim {statement}").claims[0]))


@pytest.mark.parametrize(("model", "statement", "idea", "step"), RESULTS, ids=[x[1] for x in RESULTS])
def test_a_proof_names_its_idea_and_shows_its_step(methods_alone, model, statement, idea, step):
    found = proof_of(model, statement)
    assert idea in found.idea
    assert any(step in show(line) for line in found.lines)
    for part in found.derivations:
        texts = [x for x in part.passages if isinstance(x, str)]
        assert UNWRITTEN not in texts
        for text in (found.idea, part.opening, *texts, *(line.reason for line in found.lines)):
            words = "".join(x for x in pieces(text, part.scope) if isinstance(x, str))
            assert not set(words) & set("`^="), text


@pytest.mark.parametrize(
    ("model", "statement", "step"),
    [
        (REGRESSION, "H[i, i] = sum(l, H[i, l]^2)", "(H H)[i, i]"),
        (REGRESSION + "let T : p x p, invertible\n", "T (T'X'X T)^-1 T' = (X'X)^-1", "T^-1 (X' X)^-1 T'^-1"),
        (MATRICES + "let G : n x n, orthogonal\n", "det(G A G') = det(A)", "det(G' G A)"),
        (MATRICES, "[x; mu]' diag(A, A)^-1 [x; mu] = x'A^-1 x + mu'A^-1 mu", "diag(A^-1, A^-1)"),
    ],
)
def test_a_calculation_shows_its_step(model, statement, step):
    found = proof_of(model + "let l : index of n\n", statement)
    assert any(step in show(line) for line in found.lines)


def test_only_a_long_proof_has_two_routine_steps_on_a_line(methods_alone):
    short, long = (proof_of(REGRESSION, x).lines for x in ("Cov[b] = sigma^2 S^-1", "E[s2] = sigma^2"))
    assert any("Cov[y]" in show(line) for line in short)
    assert not any("Cov[y]" in show(line) for line in long)
    assert any("E[tr(" in show(line) for line in long)


def test_no_line_is_its_own_reason():
    found = proof_of("let A, T : n x n\n", "T is invertible => T^-1 T A = A")
    assert [show(line) for line in found.lines] == ["T^-1 T A = A"]


def test_no_reason_cites_a_hypothesis_that_plays_no_part():
    found = proof_of(PARTITIONED, "(X2'M X2)^-1 X2'M X2 = I")
    assert "X has full column rank" in found.lines[0].reason
    assert not any("sigma" in line.reason for line in found.lines)


def test_a_converse_does_not_cite_what_the_first_direction_supposed():
    _, converse = proof_of(REGRESSION, "grad(norm(y - X c)^2, c) = 0 <=> c = b").derivations
    assert converse.opening.startswith("Conversely")
    assert any("c = b" in line.reason for line in converse.steps.facts)


def test_a_step_that_cannot_be_written_is_said_to_be_so_and_names_one_theorem(methods_alone):
    model = parse("let A, B : n x n, symmetric\nlet j : index of n\nclaim A <= B => eig(A)[j] <= eig(B)[j]")
    (part,) = proof(check(model).results[0]).derivations
    assert all(line.reason.count(" the ") <= 2 and "more" not in line.reason for line in part.steps.facts)
    assert UNWRITTEN in part.passages or len(part.steps.facts) > 1


def test_a_row_of_an_inverse_is_not_taken_for_coefficients():
    model = "let x, y : n x 1\ndefine X = [ones(n), x]\ndefine xc = x - ones(n) ones(n)'x / n\n"
    found = proof_of(model, "xc'xc > 0 => [0, 1] (X'X)^-1 X'y = xc'y / (xc'xc)")
    assert found.lines and not found.remark
