"""Links that hold once their operators are multiplied out, or an equation of the text is put in."""

import pytest

from proofs_checks.notes import check_notes
from theory.language import show

VECTORS = "Let $u$ and $v$ be random vectors. "
# The words before it, its left side, a right side that is true, and some that are not.
LINKS = [
    ("", r"E[E[U \mid V, W] \mid W]", r"E[U \mid W]", [r"E[U \mid V]", "E[U]"]),
    ("", "E[U]", r"E[E[U \mid V]]", [r"E[E[U \mid V = v]]", r"E[E[V \mid U]]"]),
    ("", "Var(U)", r"E[Var(U \mid V)] + Var(E[U \mid V])", [r"E[Var(U \mid V)]"]),
    ("", "E[V U]", r"E[V E[U \mid V]]", [r"E[V E[U \mid W]]", r"E[E[V \mid U] E[U \mid V]]"]),
    ("", r"E[(U - \mu)^3]", r"E[U^3] - 3 \mu E[U^2] + 3 \mu^2 E[U] - \mu^3", [r"E[U^3] - \mu^3"]),
    (
        VECTORS,
        r"Cov(A u, B v \mid z = 1)",
        r"A Cov(u, v \mid z = 1) B'",
        [r"A Cov(u, v \mid z = 1) B", r"A Cov(v, u \mid z = 1) B'", r"A Cov(u, v \mid z = 0) B'"],
    ),
    ("", r"E[\sum_{i=1}^n \log f(U_i)]", r"\sum_{i=1}^n E[\log f(U_i)]", [r"\sum_{i=1}^n \log f(E[U_i])"]),
    (
        "",
        r"P((U - m)/\sigma \le z)",
        r"P(U \le m + \sigma z)",
        [r"P(U \ge m + \sigma z)", r"P(U < m + \sigma z)", r"P(U \le m + z)"],
    ),
    ("", "g = 1 - P(U > a)", r"P(U \le a)", ["P(U < a)"]),
    (
        "",
        r"g = E[e' M e \mid Z = 1]",
        r"tr(M E[e e' \mid Z = 1])",
        [r"M E[e e' \mid Z = 1]", r"tr(M) E[e' e \mid Z = 1]"],
    ),
    ("", r"g = \frac{d}{dx} \log f(x)", "f'(x) / f(x)", ["1 / f(x)"]),
    (
        "",
        r"\sum_{i=1}^N (x_i - \bar x)^2",
        r"\sum_{i=1}^N x_i^2 - N \bar x^2",
        [r"\sum_{i=1}^N x_i^2 - \bar x^2"],
    ),
    ("Let $n = k + m$. ", r"\sum_{i=1}^n (x_i - \bar x + 1)", "n", ["k"]),
    (r"Let $SE = s / \sqrt{n}$. ", "n SE^2", "s^2", ["s"]),
    ("", r"(n - k) \begin{pmatrix} n \\ k \end{pmatrix}", r"n \binom{n - 1}{k}", [r"n \binom{n}{k}"]),
    (
        "",
        r"g = (a, b) \begin{pmatrix} \frac{dr}{dt} \\ \frac{ds}{dt} \end{pmatrix}",
        r"a \frac{dr}{dt} + b \frac{ds}{dt}",
        [r"b \frac{dr}{dt} + a \frac{ds}{dt}"],
    ),
    ("", r"P(-2 U \le z)", r"P(U \ge -z/2)", [r"P(U \le -z/2)"]),
    ("", r"P(U/\sqrt{c} \le z)", r"P(U \le \sqrt{c} z)", [r"P(\sqrt{c} U \le z)"]),
    (
        "Let $s_t = a_t + w_t$. ",
        "g = h(s_j, s_t)",
        "h(a_j + w_j, a_t + w_t)",
        ["h(a_j + w_t, a_t + w_t)", "h(a_t + w_t, a_j + w_j)"],
    ),
    (
        "Let $A$ and $B$ be complex matrices. ",
        "(A + B)^2",
        "A^2 + A B + B A + B^2",
        ["A^2 + 2 A B + B^2"],
    ),
]


@pytest.fixture
def last(tmp_path):
    """The result for the right side of a display, if it passes."""

    def result(words, left, right):
        (path := tmp_path / "notes.md").write_text(f"{words}Then $${left} =\n{right}$$", encoding="utf-8")
        passing = ("proved", "conditional", "tested")
        return next((x for x in check_notes(path) if x.claim.span.line == 2 and x.verdict in passing), None)

    return result


@pytest.mark.parametrize(("words", "left", "true", "false"), LINKS)
def test_the_true_side_holds_and_no_other(last, words, left, true, false):
    assert last(words, left, true).verdict in ("proved", "conditional")
    assert [side for side in false if last(words, left, side)] == []


def test_two_infinite_sums_are_swapped_only_on_a_condition(last):
    result = last("", r"\sum_{i \ge 1} \sum_{j \ge 1} f(i, j)", r"\sum_{j \ge 1} \sum_{i \ge 1} f(i, j)")
    assert result.verdict == "conditional"
    assert [show(fact).endswith("is absolutely convergent") for fact in result.assuming] == [True]


def test_an_equation_that_is_put_in_is_listed(last):
    result = last("Let $z = a/s$. We tabulate $z$. ", r"\Phi(z) + h(z)", r"\Phi(a/s) + h(z)")
    assert (result.verdict, list(map(show, result.assuming))) == ("conditional", ["z = a / s"])


@pytest.mark.parametrize(
    ("words", "left", "right"),
    [
        ("", r"g = Cov(N, T \mid Z = 1)", "0"),
        ("", r"g = \arg\max_\theta p(x \mid \mu)", r"\arg\max_\theta p(y \mid \mu)"),
        ("Let $U$ be a random vector. ", "g = 1 - P(U > a)", r"P(U \le a)"),
        (r"Let $\sigma_i$ be signs. ", r"g = P(\sigma_i U > 0)", "P(U > 0)"),
        ("If $x = y$ we are done. That was easy. ", "g = f(x)", "f(y)"),
        ("Let $a = b c$. Now let $a = b + c$. ", "g = f(a)", "f(b c)"),
        ("All logarithms are to base 2. ", r"g = \frac{d}{dx} \log f(x)", "f'(x) / f(x)"),
        ("", r"P(U/c \le z)", r"P(U \le c z)"),
        ("", r"\int_0^c q(h) h\, dh", "E_q[h]"),
        ("", r"E_q[a + U] + \int f(h) dh", "a + E_q[U] + 1"),
        ("In a Metropolis step. ", r"E[q(x \mid y) q(y) + 1]", r"E[q(y \mid x) q(x)] + 1"),
        ("Let $A = V L V^{-1}$. ", "g = f(A)", "f(L) V V^{-1}"),
        ("Let $A$ be a complex matrix, and $c$ a complex number. ", "(c A)'", "c A'"),
    ],
)
def test_what_the_text_does_not_grant_is_not_used(last, words, left, right):
    assert last(words, left, right) is None
