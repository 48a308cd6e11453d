"""Slips are found where they are, and nothing else is held against the author."""

from pathlib import Path

import pytest

from proofs_checks import check
from proofs_checks.notes import check_notes, draft, files_read
from theory import parse
from theory.language import show

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures/notes"
MODEL = r"""Let $y = X\beta + \epsilon$ with $\epsilon \sim (0, \sigma^2 I)$, where $X$ is an
$n \times p$ matrix of full column rank, and let $b = (X'X)^{-1}X'y$.

"""


@pytest.fixture
def notes(tmp_path):
    def report(text, name="notes.md"):
        (tmp_path / name).write_bytes(text.encode())
        return check_notes(tmp_path / name)

    return report


def flagged(report):
    return [(result.claim.span.line, result.verdict) for result in report if not result.passes()]


def verdicts(report):
    return [result.verdict for result in report]


@pytest.mark.parametrize(("name", "links"), [("regression.tex", 20), ("filtering.qmd", 11)])
def test_a_sound_chapter_is_proved(name, links):
    report = check_notes(FIXTURES / name)
    assert len(report) == links
    assert set(verdicts(report)) <= {"proved", "conditional"}
    assert all("read as" in skipped.reason for skipped in report.skipped)


@pytest.mark.parametrize(
    ("name", "right", "wrong", "verdict"),
    [
        ("regression.tex", r"\y\T\y - 2\bb", r"\y\T\y + 2\bb", "refuted"),
        ("regression.tex", r"-2\X\T\y + 2", r"-2\X\T\y - 2", "refuted"),
        ("regression.tex", r"\bhat &= (\X\T\X)^{-1}", r"\bhat &= (\X\T\X)", "refuted"),
        ("regression.tex", r"\Var(\y) \X(", r"\Var(\y) \X\T(", "ill-formed"),
        ("regression.tex", r"\sigma^2 (n - p)", r"\sigma^2 (n + p)", "refuted"),
        ("filtering.qmd", r"P (I - K H)^\top + K R", r"P (I - K H) + K R", "refuted"),
        ("filtering.qmd", r"P - P H^\top S^{-1} H P", r"P - P H^\top S H P", "refuted"),
        ("filtering.qmd", r"- n \bar z \bar z", r"- \bar z \bar z", "refuted"),
    ],
)
def test_one_bad_line_is_flagged_and_no_other(notes, name, right, wrong, verdict):
    text = (FIXTURES / name).read_text()
    line = text[: text.index(right)].count("\n") + 1
    assert flagged(notes(text.replace(right, wrong), name)) == [(line, verdict)]


def test_a_definition_that_is_restated_wrongly_is_a_slip(notes):
    text = "Let $G = A (A'WA)^{-1} A'W$. Recall that we defined $$G = %s.$$"
    assert verdicts(notes(text % "A (A'WA) A'W")) == ["refuted"]
    assert not len(notes(text % "A (A'A)^{-1} A' + W"))


def test_a_stated_rank_is_a_hypothesis(notes):
    text = r"Let $X \in R^{n \times p}$ have $rank(X) = p$. Then $$(X'X)^{-1} X'X = I.$$"
    assert verdicts(notes(text)) == ["proved"]


def test_a_repair_is_given_in_the_authors_notation(notes):
    text = r"\newcommand{\X}{\mathbf X} For an $n \times p$ matrix $\X$, $$\X (\X^T \X)^{-1} \X \X = \X.$$"
    ((repair,),) = (result.repairs for result in notes(text))
    assert repair.text == "X (X' X)^-1 X' X = X"
    assert repair.written == r"\X (\X^{T} \X)^{-1} \X^{T} \X = \X"


@pytest.mark.parametrize(
    "text",
    [
        "$$A B = B A$$",
        "$$(A B)' = A' B'$$",
        "With $Q$ from the last chapter, $$Q'Q = I, \\quad Q Q' x = x.$$",
        MODEL + r"The normal equations are $$X'X\beta = X'y.$$",
        MODEL + r"If the design is orthonormal, $$X'X = I$$ and so $$b = X'y.$$",
        MODEL + r"For ridge regression we use $$b = (X'X + \lambda I)^{-1}X'y$$ instead.",
        MODEL + r"It is wrong to think that $$Var(b) = \sigma^2 X'X.$$",
        MODEL + r"With correlated errors, $$Var(b) = (X'X)^{-1}X'\Omega X(X'X)^{-1}.$$",
        MODEL + r"Now $\epsilon \sim (0, V)$ and $b$ is the GLS estimator. $$Var(b) = (X'V^{-1}X)^{-1}$$",
        r"For a vector $v$ and its eigenvalue $e$, $$v'Av = v'ev = e v'v.$$",
        r"One contrast is $$C = [1, 2, 3]$$ and another is $$C = [1, 2, 4].$$",
        r"Given $B = b$ all is fixed. Without that, $$B \sim N(0, \Sigma).$$",
        MODEL + r"Gradient descent sets $$w = w - \eta X'(X w - y).$$",
        MODEL + r"$$X'X + \lambda = X'X + \lambda I$$",
        r"$$\frac{1}{3} + \frac{1}{3} = 0.66$$",
    ],
)
def test_no_alarm_is_raised(notes, text):
    report = notes(text)
    assert not flagged(report)
    assert report.skipped or report.queries


def test_a_link_with_an_unknown_symbol_is_skipped_and_says_what_would_unlock_it(notes):
    report = notes(MODEL + "$$X' r = X'(y - X b) + z$$")
    assert not report.queries
    assert any(each.line == 4 and "`define r = ...`" in each.reason for each in report.skipped)


def test_a_customary_hypothesis_is_named(notes):
    (result,) = notes(r"$$x' \Sigma y + y' \Sigma x = 2 x' \Sigma y$$")
    assert result.verdict == "conditional"
    assert list(map(show, result.assuming)) == ["Sigma is symmetric"]


def test_an_unstated_inverse_is_a_condition(notes):
    (result,) = notes("$$(A B)^{-1} = B^{-1} A^{-1}$$")
    assert result.verdict == "conditional"
    assert result.conditions


def test_vectors_without_a_law_are_not_taken_to_be_uncorrelated(notes):
    (result,) = notes("$$Var(x + y) = Var(x) + Var(y)$$")
    assert result.verdict == "conditional"
    assert list(map(show, result.assuming)) == ["Cov[x, y] = 0"]


def test_conditioning_on_a_random_vector_is_not_dropped(notes):
    assert not len(notes(r"Let $u \sim (m, V)$ and $v \sim (0, W)$. Then $$E[u + v \mid v - u] = m + 0 v.$$"))


def test_regressors_inside_a_moment_of_their_own_are_not_taken_as_fixed(notes):
    assert not len(notes(MODEL + "$$E[X'X] = E[X]' E[X]$$"))


def test_a_result_may_come_before_its_definitions(notes):
    text = r"We show $E[\hat\beta] = \beta$. " + MODEL + r"Here $\hat\beta = b$."
    assert verdicts(notes(text)) == ["proved"]


def test_rows_that_repeat_a_left_side_form_a_chain(notes):
    text = "$$g(x) = c \\exp((x - m)'(x - m))$$ that is $$g(x) = c \\exp(x'x %s 2 m'x + m'm)$$"
    assert verdicts(notes(text % "-")) == ["proved"]
    assert verdicts(notes(text % "+")) == ["refuted"]


def test_a_spelling_that_is_defined_wins_over_the_operator(notes):
    assert verdicts(notes(r"Let $s^2 = e'e / n$. Then $n s^2 = e'e$.")) == ["proved"]


def test_a_recursion_holds_one_step_earlier(notes):
    text = "$$x_{k+1} = F x_k + B u_k$$ so that $$x_{k+1} = F (F x_{k-1} + B u_{k-1}) + B u_k$$"
    assert verdicts(notes(text)) == ["proved"]


def test_a_comment_adds_to_what_was_inferred(notes):
    link = "$$Q Q x = Q x$$"
    assert not len(notes(link))
    assert verdicts(notes("<!-- loewner: let Q : n x n, projector -->\n" + link)) == ["proved"]
    assert verdicts(notes("% let Q : n x n, idempotent\n" + link, "notes.tex")) == ["proved"]


def test_a_faulty_statement_of_the_authors_is_a_problem(notes):
    (problem,) = notes("$x$\n% loewner: let Q : n x n, projecter", "notes.tex").problems
    assert problem.span.line == 2


def test_a_file_beside_the_notes_is_read_section_by_section(notes, tmp_path):
    (tmp_path / "notes.claims").write_text(
        "section First\nlet A1 : n x n, symmetric\nclaim own: A1 A1 is symmetric\n"
        "section line 3\nlet A1 : m x n"
    )
    report = notes("# First\n$A_1 + A_1' = 2 A_1$\n# Second\n$A_1 + A_1' = 2 A_1$")
    assert [(result.name, result.verdict) for result in report] == [
        ("line_2", "proved"),
        ("line_4", "ill-formed"),
        ("own", "proved"),
    ]


@pytest.mark.parametrize(
    "change", [("\n", "\r\n"), ("\n", "\r"), ("% A chapter", "\ufeff% A chapter"), ("\n", " \t\n")]
)
def test_the_form_of_the_file_changes_nothing(notes, change):
    text = (FIXTURES / "regression.tex").read_text()
    clean, changed = ([(r.name, r.verdict) for r in notes(t, "a.TEX")] for t in (text, text.replace(*change)))
    assert clean == changed


@pytest.mark.parametrize(
    "side",
    ["(" * 300 + "A" + ")" * 300, "{" * 3000 + "A" + "}" * 3000, "A " * 3000, "(A + B)^{99}" * 20, "9" * 500],
    ids=range(5),
)
def test_a_side_past_a_limit_costs_only_its_link(notes, side):
    report = notes(f"$$A B = {side}$$\n\n$$(A')' = A$$")
    assert verdicts(report) == ["proved"]
    assert [skipped.line for skipped in report.skipped] == [1]


def test_definitions_that_double_each_other_are_refused(notes):
    rows = [f"$A_{{{i + 1}}} = A_{{{i}}} A_{{{i}}}' + B$." for i in range(28)]
    report = notes("\n".join(rows) + "\n$$A_{28} + B = B + A_{28}$$")
    assert not flagged(report)


def test_a_long_sum_is_no_reason_to_refuse(notes):
    assert verdicts(notes("$$" + " + ".join(["A B"] * 300) + " = 300 A B$$")) == ["proved"]


@pytest.mark.parametrize("name", ["regression.tex", "filtering.qmd"])
def test_the_draft_is_a_claims_file_with_the_same_verdicts(name):
    model = parse(draft(FIXTURES / name))
    assert not model.problems
    assert {r.name: r.verdict for r in check(model)} == {
        r.name: r.verdict for r in check_notes(FIXTURES / name)
    }


def test_every_file_that_notes_read_is_listed(tmp_path):
    texts = {
        "a.tex": r"\input{b}",
        "b.tex": r"\input{c.txt}",
        "c.txt": "",
        "a.claims": "",
        "m.sty": "",
        "z.tex": "",
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    found = files_read(tmp_path / "a.tex", [tmp_path / "m.sty"])
    assert {path.name for path in found} == texts.keys() - {"z.tex"}
