"""Notation as people write it is read into the tree that they mean."""

import random

import pytest

from theory.language import parse_term, show
from theory.notes import trees
from theory.notes.books import read_chapters
from theory.notes.reading import read_notes
from theory.notes.statements import Chain, Declaration
from theory.notes.writing import write


@pytest.fixture
def read(tmp_path):
    def steps(text, name="notes.md"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read_notes(*read_chapters(tmp_path / name))

    return steps


def chains(notes):
    return [
        [show(trees.shown(side.term)) if side.term else None for side in step.sides]
        for step in notes.steps
        if isinstance(step, Chain)
    ]


@pytest.mark.parametrize(
    ("latex", "meant"),
    [
        *((f"X{sign} y", "X' y") for sign in ("'", "^T", r"^\top", r"^{\mathsf{T}}", r"^\prime", "^t", "′")),
        (r"\mathbf{(X^TX)^{-1}X^T} {\bf y}", "(X' X)^-1 X' y"),
        (r"\mathbf{HPH}^\mathsf T", "H P H'"),
        (r"\widehat{\boldsymbol\beta}_1 - \hat{\bm{\beta}_1}", "beta_hat_1 - beta_hat_1"),
        (r"P'_{II} P_{II}^{-T} Σ^{-1/2}", "P_II' P_II^-1' Sigma^(-1/2)"),
        (r"\Bigl[ A \left. + B \right\} \Bigr.", None),
        (r"\bigl\{ A + B \bigr\} \left[ C \right]^{-1}", "(A + B) C^-1"),
        (r"\frac12 x + \tfrac{A}{n - p} - 1/2 B", "(1 / 2) x + A / (n - p) - (1 / 2) B"),
        (r"\left[\begin{array}{c|c} A & B \\ \hline C & 0 \end{array}\right]", "[A, B; C, 0]"),
        (
            r"\begin{vmatrix} A & B \\ C & D \end{vmatrix} + |A + \lambda I|",
            "det([A, B; C, D]) + det(A + lambda I)",
        ),
        (r"\mathbb{E}[y \mid X] + \operatorname{var}(y|X) + Cov(x, y)", "E[y] + Var[y] + Cov[x, y]"),
        (r"E(x - m)(x - m)'", "E[(x - m) (x - m)']"),
        (r"\|y\|_2^2 + \lVert A \rVert_F^2", "norm(y)^2 + tr(A' A)"),
        (r"\Sigma^{12} X^{(k)} \hat\beta(q) X(X'X)", "Sigma_sup12 X_k beta_hat_q X (X' X)"),
        (r"I_n \mathbf{1}_n + 0_{n \times 1}", "I(n) ones(n) + zeros(n, 1)"),
        (r"\underbrace{A B}_{=\,0} + \textcolor{red}{C} \label{eq} \nonumber .", "A B + C"),
        (r"A B \quad \text{since } B \text{ is fixed}", "A B"),
        (r"\sum_{i=1}^n x_i x_i' + A", "sum(i n, x_i x_i') + A"),
        (r"[X_1 \ \ X_2] + [X_1 X_2] + [A | B] + [AB]", "[X_1, X_2] + [X_1, X_2] + [A, B] + A B"),
        (r"a / b c", None),
        (r"x_1 + \dots + x_n", "sum(i n, x_i)"),
    ],
)
def test_a_side_is_read_as_meant(read, latex, meant):
    assert chains(read(f"$$ Z = {latex} $$"))[0] == ["Z", meant]


def test_rows_form_a_chain_without_their_remarks(read):
    text = r"""\begin{align*} Z &= A + \left( B \right. \\ &\quad \left. + C \right) && (A = D) \\
        &= D, \qquad F = G \\ &= H & \text{by (2)} \end{align*} and so $= K$"""
    assert chains(read(text))[0] == ["Z", "A + (B + C)", "D", "H", "K"]


def test_a_chain_goes_on_after_a_display_that_ends_in_a_relation(read):
    assert chains(read("$$Z = A = $$\n\n$$B = $$\n\n$$C$$")) == [["Z", "A", "B", "C"]]


def test_a_law_is_a_mean_and_a_covariance(read):
    assert chains(read(r"$y \mid X \sim \mathcal N_n(m, V)$")) == [["E[y]", "m"], ["Cov[y]", "V"]]


@pytest.mark.parametrize(
    ("sentence", "shape", "properties"),
    [
        (r"where $X$ is an $n \times p$ matrix of full column rank.", "n x p", {"full column rank"}),
        (r"The $n\times (p+1)$ full-rank design matrix $X$ is known.", "n x (p + 1)", {"full rank"}),
        (
            r"Let $X \in \mathbb{R}^{k \times k}$ be symmetric and idempotent.",
            "k x k",
            {"symmetric", "idempotent"},
        ),
        (r"Both $W$ and $X$ are $m$ by $n$ matrices.", "m x n", set()),
        (r"The inverse of $X$ is symmetric, but $X_{2 \times 3}$ is not invertible.", "2 x 3", set()),
    ],
)
def test_prose_declares(read, sentence, shape, properties):
    said = [s for s in read(sentence).steps if isinstance(s, Declaration) and s.term.value == "X"]
    assert {str(s.shape) for s in said if s.shape} == {shape}
    assert {name for s in said for name in s.properties} == properties


def test_terms_are_written_back_with_the_authors_macros(read):
    notes = read(r"\newcommand{\bX}{\mathbf X} $Z = \bX_1^\top \hat{\beta}$")
    term = parse_term("(X_1' X_1)^-1 beta_hat")
    assert write(term, notes.notation) == r"(\bX_1^\top \bX_1)^{-1} \hat{\beta}"


def test_what_is_written_reads_back_the_same(read):
    rng = random.Random(0)

    def text(depth):
        if not depth:
            return rng.choice(("A", "B", "C", "I"))
        forms = (
            "({} + {})",
            "({} - {})",
            "({} + A) ({} + B)",
            "({} + C)'",
            "({} + A)^-1",
            "tr({})",
            "[{}, {}]'",
        )
        return rng.choice(forms).format(text(depth - 1), text(rng.randrange(depth)))

    notation = read("$A'$").notation
    terms = [parse_term(text(3)) for _ in range(60)]
    notes = read("\n\n".join(f"$$Z = {write(term, notation)}$$" for term in terms))
    assert [chain[1] for chain in chains(notes)] == [show(term) for term in terms]
