"""Scalar mathematics in notes: each right line passes, and its twin with one slip is found."""

import pytest

from proofs_checks.notes import check_notes
from theory.language import show


@pytest.fixture
def outcomes(tmp_path):
    def of(formula, lead="It follows that"):
        (tmp_path / "notes.md").write_text(f"{lead}\n$$ {formula} $$\n")
        report = check_notes(tmp_path / "notes.md", cache=False)
        assert not report.problems
        verdicts = [result.verdict.value for result in report]
        slips = ["slip" if verdict in ("refuted", "ill-formed") else verdict for verdict in verdicts]
        return slips + ["query" for _ in report.queries]

    return of


# A right formula and its verdict; then a part of it, that part with a slip, and the alarm.
PAIRS = [
    (r"\frac{2}{7} = 0.286", "proved", "0.286", "0.268", "slip"),
    (r"\frac{2}{7} = 0.2857", "proved", "0.2857", "0.2875", "query"),
    (r"\frac{45}{260} \approx 17\%", "proved", "17", "71", "slip"),
    (r"0.3 \times 0.8 + 0.7 \times 0.16 = 0.35", "proved", "0.35", "0.45", "slip"),
    (r"2.5 \sqrt{\frac{0.21}{80}} = 0.128", "proved", "0.128", "0.182", "slip"),
    (r"1 - 3 / 7 - 1 = -0.43", "proved", "-0.43", "0.43", "slip"),
    (r"e^{-2} \frac{2^3}{3!} = 0.180", None, "0.180", "0.271", "slip"),
    (r"2^{12} + 1{,}000 = 5,096", "proved", "5,096", "5,069", "slip"),
    (r"\frac{7.4 - 7}{1.1 / \sqrt{40}} = 2.30", "proved", "2.30", "3.20", "slip"),
    (r"\frac{1}{700} = 1.43 \times 10^{-3}", "proved", "-3", "-4", "slip"),
    (r"\int_0^t r e^{-r u} du = 1 - e^{-r t}", "conditional", "1 - e", "1 + e", "slip"),
    (r"\int_0^q (c_0 + c_1 u) du = c_0 q + c_1 q^2 / 2", "proved", "/ 2", "/ 2 + w q", "slip"),
    (r"\binom{7}{3} = 35", "proved", "35", "21", "slip"),
    (r"k \binom{n}{k} = n \binom{n-1}{k-1}", "conditional", "{k-1}", "{k+1}", "slip"),
    (r"\frac{\Gamma(a+2)}{\Gamma(a)} = a (a+1)", "proved", "a+1", "a-1", "slip"),
    (r"\sum_{j=1}^4 j^2 \frac{1}{4} = \frac{15}{2}", "proved", "15", "13", "slip"),
    (r"\int_0^2 (3 u^2 + c u) \, du = 8 + 2 c", "proved", "+ 2 c", "+ 4 c", "slip"),
    (r"\int_0^1 \int_0^v 8 u v \, du \, dv = \int_0^1 4 v^3 \, dv", "proved", "v^3", "v^4", "slip"),
    (r"\int_1^b e^{2u} du = \left[ \frac{e^{2u}}{2} \right]_1^b", "proved", "}{2}", "}{4}", "slip"),
    (r"\frac{u^3}{3} + u \Big|_{u=0}^{3} = 12", "proved", "12", "10", "slip"),
    (r"\int_0^\infty u^2 r e^{-r u} du = \frac{2}{r^2}", None, "{r^2}", "{r^3}", "slip"),
    (r"\int_0^{2\pi} \sin^2 u \, du = \pi", None, r"= \pi", r"= 2 \pi", "slip"),
    (r"\frac{d}{du} \cos(a u) = -a \sin(a u)", None, "-a", "a", "slip"),
    (r"\sum_{k=0}^\infty \frac{m^k}{k!} = e^m", None, "e^m", "e^{-m}", "slip"),
    (r"\sum_{k=0}^\infty a r^{k+2} = r^2 \frac{a}{1 - r}", "conditional", "k=0", "k=1", "slip"),
    (r"P(A \cup B) + P(A \cap B) = P(A) + P(B)", "proved", r"B) + P(A \cap", r"B) - P(A \cap", "slip"),
    (r"P(A \cap B^c) + P(A \cap B) = P(A)", "proved", r"+ P(A \cap", r"+ P(A \cup", "slip"),
    (r"P(A) = P(A | B) P(B) + P(A | \bar B) P(\bar B)", "conditional", r"P(\bar B)", "P(B)", "slip"),
    (r"p(a | b, c) = \frac{p(b | a, c) p(a | c)}{p(b | c)}", "proved", "{p(b | c)}", "{p(a | c)}", "slip"),
]  # fmt: skip


@pytest.mark.parametrize(("formula", "verdict", "part", "wrong", "alarm"), PAIRS)
def test_a_right_line_passes_and_its_twin_is_found(outcomes, formula, verdict, part, wrong, alarm):
    assert outcomes(formula) == ([verdict] if verdict else [])
    assert formula.count(part) == 1
    assert outcomes(formula.replace(part, wrong)) == [alarm]


@pytest.mark.parametrize(
    ("formula", "verdict"),
    [
        (r"p(w \mid D) \propto p(D \mid w) p(w)", "proved"),
        (r"\pi(w \mid D) \propto f(D \mid w) \pi(w)", "conditional"),
        (r"p(w \mid D) = \frac{p(D \mid w) p(w)}{\int p(D \mid w') p(w') dw'}", "proved"),
        (r"p(u \mid w) = \sum_{z_1} p(u \mid z_1, w) p(z_1 \mid w)", "proved"),
        (r"\log p(u) = \log p(u, z) - \log p(z \mid u)", "proved"),
    ],
)
def test_the_rules_of_probability_are_proved(outcomes, formula, verdict):
    assert outcomes(formula) == [verdict]


@pytest.mark.parametrize(
    "formula",
    [
        r"P(A \cap B) = P(A) P(B)",
        r"P(A \cup B) = P(A) + P(B)",
        r"P(B) = P(A) + P(B \cap A^c)",
        r"P(A | B) + P(A | B^c) = 1",
        r"p(u, v | w) = p(u | w) p(v | w)",
        r"p(w | D) \propto p(D | w)",
        r"p(u) p(u' | u) = p(u') p(u | u')",
        r"\sum_{u \in S} p(u | w) = 1",
        r"\int_0^1 p(u | w) p(w) dw = p(u)",
        r"\sum_w p(u | w) = p(u)",
        r"q(u | w) p(w) = p(u, w)",
        r"g(u + v) = g(u) + g(v)",
        r"\frac{2}{3} = 0.66",
        r"0.31 \times 100 = 31\%",
        r"\frac{1}{4} = 0,25",
        r"3 \times 400 = 1.2 \text{ km}",
        r"7 \times 4 = 3 \pmod 5",
        r"\log 1000 = 3",
        r"\sum_{k=0}^\infty 2^k = \frac{1}{1 - 2}",
        r"\frac{\pi}{1 - \pi} = 0.25",
        r"e^2 + 1 = 5",
        r"\sin 30 = \frac{1}{2}",
        r"(u + i v)(u - i v) w = w u^2 + w v^2",
        r"(2 \times 3)(3 \times 5) = 2 \times 5",
        r"(12)(23) = (123)",
        r"3 : 2 = 6 / 4",
        r"2 \frac{1}{2} = 2.5",
        r"2^{20} \approx 10^6",
        r"12.3 \times 45.6 = 562.1",
        r"\int 6 u (1 - u) du = 1",
        r"1 + 3 + 5 + \dots + (2n - 1) = n^2",
        r"1 - r + r^2 - \dots = \frac{1}{1 + r}",
        r"\int_{-1}^1 u^{-2} du = \left[ -u^{-1} \right]_{-1}^1",
        r"\binom{n}{k} = \frac{n!}{k! (n - k)!}",
    ],
)
def test_what_may_be_right_or_wrong_gets_neither_a_proof_nor_an_alarm(outcomes, formula):
    assert outcomes(formula, "We have") == []


@pytest.mark.parametrize(
    "formula",
    [
        r"\int_0^1 A B u \, du = \frac{1}{2} B A",
        r"\sum_{k=1}^2 (A + B)^k = A + B + A^2 + 2 A B + B^2",
        r"\int_0^1 e^A e^B u \, du = e^{A + B} / 2",
    ],
)
def test_capitals_are_not_taken_to_commute(outcomes, formula):
    assert not {"proved", "conditional"} & set(outcomes(formula))


def test_a_line_that_the_text_denies_gets_no_alarm(outcomes):
    assert outcomes(r"\binom{7}{3} = 21", "It is a mistake to write") == []


# The words before, a right formula, a part of it, that part with a slip, and the alarm.
STEPS = [
    (r"Let $f(u) = \sin(u^2)$. Then", r"f'(u) = 2 u \cos(u^2)", "2 u", "u", "slip"),
    (r"Let $g(u, v) = u v + \cos v$. So", r"\frac{\partial g}{\partial v} = u - \sin v", "-", "+", "slip"),
    (
        r"Let $\ell(r) = -n r + \sum x_i \log r - \sum \log(x_i!)$. Then",
        r"\frac{d\ell}{dr} = -n + \frac{1}{r} \sum x_i", "-n", "n", "slip",
    ),
]  # fmt: skip


@pytest.mark.parametrize(("lead", "formula", "part", "wrong", "alarm"), STEPS)
def test_a_step_is_compared_with_what_came_before(outcomes, lead, formula, part, wrong, alarm):
    assert set(outcomes(formula, lead)) <= {"proved", "conditional"}
    assert formula.count(part) == 1
    assert outcomes(formula.replace(part, wrong), lead) == [alarm]


def test_a_finite_geometric_series_needs_a_ratio_other_than_1(tmp_path):
    (path := tmp_path / "notes.md").write_text(r"Then $$\sum_{j=0}^{m-1} r^j = \frac{1 - r^m}{1 - r}$$")
    (result,) = check_notes(path)
    assert "r != 1" in map(show, result.assuming)
