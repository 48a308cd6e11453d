"""Probability in notes: each right line passes, and each has a twin with one slip that is found."""

import re
from pathlib import Path

import pytest

from proofs_checks.notes import check_notes, rules
from theory.language import show

MODEL = r"""Let $y = X\beta + \epsilon$ with $\epsilon \sim N(0, \sigma^2 I)$,
where $X$ is an $n \times p$ matrix of
full column rank. Let $b = (X'X)^{-1}X'y$ and $Q = (y - Xb)'(y - Xb)$. Then"""
SAMPLE = r"""Let $X_1, \dots, X_n \sim N(\mu, \sigma^2)$,
and let $S^2 = \frac{1}{n-1} \sum_{i=1}^n (X_i - \bar X)^2$. Then"""
JOINT = r"""Let
$$\begin{pmatrix} u \\ v \end{pmatrix} \sim N\left(\begin{pmatrix} a \\ b \end{pmatrix},
\begin{pmatrix} A & C \\ C^\top & B \end{pmatrix}\right).$$ Then"""
DENSITY = "The density is"


@pytest.fixture
def notes(tmp_path):
    def report(lead, formula):
        (tmp_path / "notes.md").write_text(f"{lead}\n$$ {formula} $$\n")
        return check_notes(tmp_path / "notes.md", cache=False)

    return report


def alarms(report):
    return ["slip" for result in report if not result.passes()] + ["query" for _ in report.queries]


# The words before, the formula, a part of it, that part with a slip, and the alarm.
PAIRS = [
    (MODEL, r"Q / \sigma^2 \sim \chi^2_{n-p}", "n-p", "n", "slip"),
    (MODEL, r"Q / \sigma^2 \sim \chi^2(n-p)", r"\sigma^2", r"\sigma", "slip"),
    (MODEL, r"Q \sim \sigma^2 \chi^2(n-p)", r"\sigma^2", "", "slip"),
    (MODEL, r"(b-\beta)'X'X(b-\beta) / \sigma^2 \mid X \sim \chi^2_p", "X'X", "(X'X)^{-1}", "slip"),
    (MODEL, r"\frac{(b-\beta)'X'X(b-\beta) / p}{Q / (n-p)} \sim F_{p, n-p}", "{p, n-p}", "{n-p, p}", "slip"),
    (SAMPLE, r"\frac{(n-1) S^2}{\sigma^2} \sim \chi^2_{n-1}", "_{n-1}", "_n", "slip"),
    (SAMPLE, r"\bar X \sim N(\mu, \sigma^2 / n)", "/ n", "/ n^2", "slip"),
    ("So", r"\frac{(k + m - 2) v^2}{\tau^2} \sim \chi^2(k + m - 2)",
     "(k + m - 2) v", "(k + m - 1) v", "slip"),
    ("So", r"\frac{U / q}{V / (n - p)} \sim F(q, n - p)", "q, n - p", "q, n - p - 1", "slip"),
    ("So", r"\frac{r \sqrt{n - 2}}{\sqrt{1 - r^2}} \sim t_{n-2}", "_{n-2}", "_{n-1}", "slip"),
    (JOINT, r"u \mid v \sim N(a + C B^{-1} (v - b), A - C B^{-1} C^\top)", "A - C", "A + C", "slip"),
    (JOINT, r"v \mid u \sim N(b + C^\top A^{-1} (u - a), B - C^\top A^{-1} C)", "(u - a)", "u", "slip"),
    (JOINT, r"E[u \mid v] = a - C B^{-1} (b - v)", "B^{-1}", "B", "slip"),
    (JOINT, r"p(u \mid v) = N(u \mid a + C B^{-1} (v - b), A - C B^{-1} C^\top)", "a + C", "a - C", "slip"),
    ("So", r"V = \Sigma_{11} - \Sigma_{12} \Sigma_{22}^{-1} \Sigma_{21}", "_{21}", "_{12}", "slip"),
    ("So", r"V = \Sigma_{11} - \Sigma_{12} \Sigma_{22}^{-1} \Sigma_{21}", "} - ", "} + ", "slip"),
    (DENSITY, r"f(x) = \frac{1}{\sqrt{2\pi}\sigma} e^{-(x-\mu)^2/2\sigma^2}", "^2/2", "/2", "slip"),
    (DENSITY, r"f(x) = \frac{1}{\sqrt{2\pi v}} \exp\left(-\frac{x^2}{2v}\right)", "{2v}", "{v}", "slip"),
    (DENSITY, r"p(x) = (2\pi)^{-d/2} |V|^{-1/2} \exp(-\frac12 x' V^{-1} x)", "V^{-1}", "V", "slip"),
    (DENSITY, r"p(x) = c \exp(-\frac12 (x - m)' V^{-1} (x - m))", ")'", ")", "slip"),
    (DENSITY, r"f(t) = \frac{b^a}{\Gamma(a)} t^{a-1} e^{-bt}", "{a-1}", "{a}", "slip"),
    (DENSITY, r"f(t) = \begin{cases} r e^{-rt} & t > 0 \\ 0 & t \le 0 \end{cases}", "-rt", "rt", "slip"),
    (DENSITY, r"f(u) = \frac{\Gamma(a+b)}{\Gamma(a)\Gamma(b)} u^{a-1} (1-u)^{b-1}", "1-u", "1+u", "slip"),
    (DENSITY, r"f(t) = \left\{ \begin{array}{ll} r e^{-rt} & t > 0 \\ 0 & t < 0 \end{array} \right.",
     "-rt", "rt", "slip"),
    (DENSITY, r"f(x) = \frac{1}{\sqrt{2\pi} \tau} \exp(-\frac{x^2}{2\tau^2})",
     r"2\tau^2", r"\sigma^2", "slip"),
    ("So", r"p(t) = (n r)^t e^{-n r} / t!", "-n r", "n r", "slip"),
    ("So", r"p(w \mid y) \propto N(y \mid w, 1) N(w \mid 0, 1) \propto \exp(-(y - w)^2/2 - w^2/2)",
     "-(y - w)^2/2 - w", "(y - w)^2/2 + w", "slip"),
    ("So", r"P(K = k) = \binom{m}{k} q^k (1-q)^{m-k}", "m-k", "m+k", "slip"),
    ("So", r"P(K = k) = \frac{\mu^k e^{-\mu}}{k!}", r"-\mu", r"\mu", "slip"),
    ("So", r"\ell(\mu) = -\frac{n}{2} \log(2\pi s^2) - \frac{1}{2s^2} \sum_{i=1}^n (y_i - \mu)^2",
     "{2s^2}", "{s^2}", "slip"),
    ("So", r"\ell(\beta) = -n \log \sigma - \frac{RSS}{2\sigma^2} + const", "- \\frac", "+ \\frac", "slip"),
    ("So", r"M = \int g(x) \frac{1}{\sqrt{2\pi}\sigma} e^{-\frac{(x-m)^2}{2\sigma^2}} dx",
     "{2\\sigma^2}", "{2\\sigma}", "slip"),
    ("So", r"p(x) \propto \exp(-\frac{(x - m)^2}{2 \sigma^2})", "(-", "(", "slip"),
    ("So", r"p(r \mid y) \propto r^y e^{-r} r^{a-1} e^{-br} \propto r^{y+a-1} e^{-(b+1)r}",
     "b+1", "b-1", "query"),
    (r"The likelihood is $$L \propto \exp(-\sum_i |r_i|),$$ so", r"-\log L \propto \sum_i |r_i|",
     r"o \sum", r"o -\sum", "query"),
    (r"Let $X_i \sim Bernoulli(p)$. Then", r"Var(\bar X) = \frac{p (1 - p)}{n}", "1 - p", "1 + p", "slip"),
    (r"Let $X_1, \dots, X_n$ be iid with mean $\mu$ and variance $\sigma^2$. Then",
     r"Var(\bar X) = \sigma^2 / n", "/ n", "/ n^2", "slip"),
    ("So", r"p(a \mid b) = \frac{p(b \mid a) p(a)}{p(b)}", "p(a)}{p(b)", "p(b)}{p(a)", "slip"),
    ("So", r"p(b) = \int p(b \mid a) p(a) da", "p(b \\mid a)", "p(a \\mid b)", "slip"),
    ("So", r"p(a \mid b, c) \propto p(b \mid a, c) p(a)", "p(b \\mid a, c)", "p(a \\mid b, c)", "query"),
    ("So", r"Var(Y) = E[Var(Y \mid X)] + Var(E[Y \mid X])", "+", "-", "slip"),
    ("So", r"M(t) = \exp(t'\mu + \frac12 t'\Sigma t)", r"\frac12", "", "query"),
    ("Up to a constant,", r"\ell(b) = -n \log \sigma - \frac{RSS}{2\sigma^2}", "{2", "{", "slip"),
    ("So", r"Var(U \mid W) = E[U^2 \mid W] - E[U \mid W]^2", "W]^2", "W]", "slip"),
    ("So", r"H(p, q) = -\sum_x p(x) \log_2 q(x)", "-", "", "slip"),
    ("So", r"s^2 = \frac{1}{n-1} \sum_{i=1}^n (x_i - \bar x)^2", ")^2", ")", "query"),
    ("So", r"logit(u) = \log \frac{u}{1 - u}", "-", "+", "slip"),
    ("So", r"J = \sum_i t_i \log a_i + (1 - t_i) \log (1 - a_i)", "+", "-", "query"),
    ("So", r"J = \prod_i a_i^{t_i} (1 - a_i)^{1 - t_i}", "1 - a", "1 + a", "query"),
    ("So", r"\hat b \sim N(b, V)", "(b", r"(\hat b", "slip"),
    ("So", r"p(\sigma \mid y) \propto \sigma^{-n-a} \exp(-b / \sigma^2)", "-n-a", "n+a", "slip"),
    ("So", r"D = \frac12 \sum_j (m_j^2 + \sigma_j^2 - \log \sigma_j^2 - 1)", r"- \log", r"+ \log", "slip"),
    ("So", r"1 / \sigma_n^2 = 1 / \sigma_0^2 + n / \sigma^2", "1 / ", "", "query"),
    ("Take", r"\hat p \pm z_{\alpha/2} \sqrt{\frac{\hat p (1 - \hat p)}{n}}", "1 - ", "1 + ", "query"),
    ("Take", r"\hat y_0 \pm t^* s \sqrt{1 + \frac1n + \frac{(x_0 - \bar x)^2}{S_{xx}}}", ")^2", ")", "query"),
    ("So", r"T = \frac{Z}{\sqrt{V / k}} \sim t_k", "t_k", "t_{k-1}", "slip"),
    ("So", r"q(w) = c (2\pi)^{-d/2} \exp(-w'w / 2)", r"(2\pi)", r"2\pi", "slip"),
]  # fmt: skip


@pytest.mark.parametrize(("lead", "formula", "right", "wrong", "alarm"), PAIRS)
def test_a_slip_is_found_and_the_right_line_is_left_alone(notes, lead, formula, right, wrong, alarm):
    assert right in formula
    assert not alarms(notes(lead, formula))
    assert alarms(notes(lead, formula.replace(right, wrong, 1))) == [alarm]


@pytest.mark.parametrize(
    ("lead", "formula", "verdict", "guesses"),
    [
        (MODEL, r"Q / \sigma^2 \sim \chi^2_{n-p}", "proved", []),
        (MODEL.replace(r"\sim N", r"\sim"), r"Q / \sigma^2 \sim \chi^2_{n-p}", "conditional",
         ["epsilon is normal"]),
        (MODEL, r"b \perp\!\!\!\perp Q", "proved", []),
        (SAMPLE, r"(n-1) S^2 / \sigma^2 \sim \chi^2_{n-1}", "conditional",
         ["independent(X_i, the other X_i)"]),
        (JOINT, r"E[u \mid v] = a - C B^{-1} (b - v)", "conditional", ["E[u | v] = a + C B^-1 (v - b)"]),
    ],
)  # fmt: skip
def test_a_derived_law_is_proved_with_its_guesses_listed(notes, lead, formula, verdict, guesses):
    result = list(notes(lead, formula))[-1]
    assert (result.verdict, list(map(show, result.assuming))) == (verdict, guesses)


@pytest.mark.parametrize(
    ("lead", "formula"),
    [
        (r"Let $z \sim N(0, V)$. Then", r"z' V^{-1} z \sim \chi^2_k"),
        (MODEL, r"y \perp\!\!\!\perp Q"),
        (MODEL, r"b \perp\!\!\!\perp w"),
        (MODEL + " it is wrong that", r"Q / \sigma^2 \sim \chi^2_n"),
        (MODEL + r", if $\beta = 0$,", r"b'X'X b / \sigma^2 \sim \chi^2_p"),
        ("So", r"n \hat\sigma^2 / \sigma^2 \sim \chi^2_{n-1}"),
        (DENSITY, r"f(x) = \frac{1}{2\pi |V|^{1/2}} \exp(-\frac12 x' V^{-1} x)"),
        (DENSITY, r"f(x) = \sqrt{2 / \pi} e^{-x^2/2}"),
        (DENSITY, r"f(x) = a m^a x^{-a-1}"),
        ("So", r"p(a, b \mid c) = p(a \mid c) p(b)"),
        ("So", r"Var(U \mid W) = E[U^2 \mid W]"),
        ("So", r"Bias(\hat g(u)) = g(u) - E[\hat g(u) \mid D]"),
        ("So", r"p_k(x) = P(Y = k \mid X = x)"),
        ("So", r"s^2 = RSS / (n - 3)"),
        ("So", r"AIC = 2 \log L - 2 k"),
        ("So", r"P(Y = 0 | x) = \frac{1}{1 + e^{x'b}}"),
        ("So", r"m = \mu + \sigma^2 / 2"),
        ("So", r"Var(X) > E[X]"),
        ("So", r"\sigma^2 = \mu (1 + \mu / n)"),
        ("So", r"z = \frac{\mu_0 - \bar x}{\sigma / \sqrt n}"),
        ("So", r"AIC = -2 \log L + 2 (p + 2)"),
        ("So", r"\Sigma_y = \sigma^2 \Sigma"),
        ("So", r"V(x) = \sum_y p(y | x) V(y)"),
        ("So", r"E[X] = \sum_{i=1}^n p_i"),
        ("So", r"f(x) \propto x^a e^{\eta x}"),
        (r"Let $X \sim Bernoulli(p)$. For a geometric law,", r"E[X] = 1 / p"),
        ("So", r"\log p(t | w, b) = \frac{N}{2} \log b - \frac{N}{2} \log 2 \pi - b E_D(w)"),
        ("So", r"p(y) = (2\pi)^{-n/2} |V|^{-n/2} e^{-tr[(S + n (m - \hat m)(m - \hat m)') V^{-1}] / 2}"),
        (DENSITY, r"p(w \mid a) = \prod_{i=1}^4 a^{w_i} (1 - a)^{1 - w_i}"),
        (DENSITY, r"P(W \geq 3 + u \mid W \geq 3) = \frac{e^{-\frac12 (3 + u)}}{e^{-\frac12 \times 3}}"),
        ("For this distribution,", r"g^{-1}(u) = e^u / (1 + e^u)"),
        ("So", r"t = \frac{\bar y - \mu_0}{s / \sqrt n}"),
        ("So", r"p(u) \propto \exp(-\frac12 (u - \mu_1)' \Sigma^{11} (u - \mu_1) - u' \Sigma^{12} \mu_2)"),
        (DENSITY, r"p(r^{-1} \mid y) = \frac{b^a}{\Gamma(a)} r^{a+1} \exp(-b r)"),
        ("So", r"p(\sigma^{-2}) \propto (\sigma^{-2})^{a-1} \exp(-b \sigma^{-2})"),
        ("So", r"p(x; \theta) = \exp(\theta x^2) / Z"),
        ("So", r"k(x, y) = \exp(-(x - y)^2 / \sigma^2)"),
        ("So", r"p(y \mid r) \propto r^y e^{-r} / y! \propto r^y e^{-r}"),
    ],
)
def test_what_may_be_right_gets_neither_an_alarm_nor_a_proof(notes, lead, formula):
    report = notes(lead, formula)
    assert not list(report) and not report.queries


def test_no_rule_hides_another():
    found = re.findall(r'^(\w+) = Rule\(\s*"([^"]+)"', Path(rules.__file__).read_text("utf-8"), re.MULTILINE)
    constants, names = zip(*found, strict=True)
    assert len(set(constants)) == len(set(names)) == len(found)
