"""No false line of notes passes, no equation vanishes, and each verdict says what it rests on."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from proofs_checks import check
from proofs_checks.cli import main
from proofs_checks.notes import check_notes, draft
from theory import parse
from theory.language import show

FAULTS = Path(__file__).resolve().parents[2] / "fixtures/faults"
PASSING = ("proved", "conditional", "tested")
SQUARES = r"Let $A$ and $B$ be $n \times n$ matrices. "
# For each file, its false lines and the true lines that are proved.
ACCEPTED = {
    "announced-result.md": ({10}, set()),
    "circular-false-integral.md": ({6}, set()),
    "circular-restated-model.md": ({5}, set()),
    "conditional-as-constants.md": ({6}, set()),
    "conditional-lost-two.md": ({8}, {7, 9}),
    "f-ratio-stale-definition.md": ({19}, set()),
    "inline-r.Rmd": ({2, 6}, set()),
    "lost-plus-variance-of-sum.md": ({10}, set()),
    "more-phrases.md": ({*range(4, 75, 5), 78}, set()),
    "proved-as-zero-equals-zero.md": ({10}, {6}),
    "proved-with-shape-of-other-case.md": ({10}, set()),
    "sexpr.Rnw": ({2, 4}, set()),
    "stated-covariance.tex": ({5}, {3}),
}


@pytest.fixture
def write(tmp_path):
    def path(text, name="notes.md"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return path


def lines(report, verdicts):
    return {result.claim.span.line for result in report if result.verdict in verdicts}


@pytest.mark.parametrize("name", sorted(path.name for path in (FAULTS / "notes").iterdir()))
def test_a_false_line_is_flagged_queried_or_skipped(name):
    false, true = ACCEPTED.get(name, ({2}, set()))
    report = check_notes(FAULTS / "notes" / name)
    listed = {each.line for each in (*report.queries, *report.skipped)}
    assert not false & lines(report, PASSING)
    assert false <= listed | lines(report, ("refuted", "ill-formed"))
    assert true <= lines(report, ["proved"])


def test_an_announced_result_is_judged_and_supports_nothing():
    report = check_notes(FAULTS / "notes/announced-result.md")
    assert [show(result.claim.raw) for result in report if result.passes()] == ["E[beta_hat] = beta"]


def last_results(write, text):
    """Those of the last display of a one-line note, in which ` // ` parts paragraphs."""
    before, display, after = text.replace(" // ", "\n\n").rsplit("$$", 2)
    report = check_notes(write(f"{before}\n$${display}$${after}", "a.tex" if "\\begin" in text else "a.md"))
    return [result for result in report if result.claim.span.line == before.count("\n") + 2]


def last_verdicts(write, text):
    return {result.verdict for result in last_results(write, text)}


@pytest.mark.parametrize("text", (FAULTS / "misleading-notes.txt").read_text().splitlines())
def test_a_misleading_note_does_not_pass(write, text):
    assert last_verdicts(write, text).isdisjoint(PASSING)


@pytest.mark.parametrize("line", (FAULTS / "conditional-notes.txt").read_text().splitlines())
def test_what_unread_words_may_deny_is_shown_as_a_condition(write, line):
    text, condition = line.split(" ==> ")
    (result,) = last_results(write, text)
    assert result.verdict == "conditional"
    assert condition in map(show, result.assuming)


@pytest.mark.parametrize("text", (FAULTS / "plain-notes.txt").read_text().splitlines())
def test_what_is_plainly_said_is_a_hypothesis(write, text):
    assert last_verdicts(write, text) == {"proved"}


def test_a_restated_definition_is_listed_and_is_no_result(write):
    report = check_notes(write(SQUARES + "Let $C = A B$.\nRecall that $C = A B$."))
    assert not len(report)
    assert [(each.line, each.reason) for each in report.skipped] == [(2, "it restates the definition of `C`")]


def test_a_later_line_proves_nothing(write):
    report = check_notes(write(SQUARES + "Then $$(AB)^2 = A^2 B^2.$$\nNow let $B = A^2$."))
    assert not lines(report, PASSING)


def test_nothing_follows_from_a_queried_row(write):
    report = check_notes(write(SQUARES + "Clearly $$A B = A + B.$$ So\n$$A A B = A^2 + A B.$$"))
    assert 1 in [query.line for query in report.queries]
    assert not len(report)


def test_a_row_that_follows_from_an_undecided_one_is_conditional_on_it(write):
    report = check_notes(write("We find $$A B = A + B.$$ So\n$$A A B = A^2 + A B.$$"))
    assert [(result.verdict, len(result.assuming)) for result in report] == [("conditional", 1)]


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def test_a_repair_that_needs_a_guess_is_conditional(write, tmp_path):
    path = write(SQUARES + "Then $$(x - y)'B(x - y) = x'B x - 2 x'B y - y'B y.$$")
    ((repair,),) = (claim["repairs"] for claim in json.loads(run("check", path, "--json").stdout)["claims"])
    assert repair["verdict"] == "conditional"
    assert repair["assuming"] == ["B is symmetric"]
    assert "That is proved" not in run("check", path).stdout
    run("report", path, "-o", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "That is conditional" in page and "That is proved" not in page


def test_the_draft_marks_a_guess(write):
    text = draft(write(r"$$x' \Sigma y + y' \Sigma x = 2 x' \Sigma y$$"))
    assert "guess, which was not found in the notes: Sigma is symmetric" in text


def test_hypotheses_come_with_their_lines_in_every_output(write, tmp_path):
    path = write("Let $S$ be an $n \\times n$ matrix.\nAssume $S$ is symmetric.\nLet $C = S S$.\n$$C' = C$$")
    (claim,) = json.loads(run("check", path, "--json").stdout)["claims"]
    found = [(each["statement"], each["line"]) for each in claim["hypotheses"]]
    assert found == [("S : n x n", 1), ("S is symmetric", 2), ("C = S S", 3)]
    assert "`S is symmetric` (line 2)" in run("check", path, "--hypotheses").stdout
    assert "line 2" not in run("check", path).stdout
    run("report", path, "-o", tmp_path / "page.html")
    assert "S is symmetric</code> (line 2)" in (tmp_path / "page.html").read_text()


def test_an_inline_equation_that_is_false_is_a_query_and_fails_only_when_strict(write, tmp_path):
    path = write(SQUARES + "Then $(A')' = A$, and\nalso $A B A = B + I$.")
    outcome = run("check", path, "--json")
    assert outcome.exit_code == 0
    assert [(each["file"], each["line"]) for each in json.loads(outcome.stdout)["queries"]] == [
        (str(path), 2)
    ]
    strict = run("check", path, "--strict", "--quiet")
    assert strict.exit_code == 1
    assert "notes.md:2: query:" in strict.stdout
    run("report", path, "-o", tmp_path / "page.html")
    assert 'class="written query"' in (tmp_path / "page.html").read_text()


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("a.tex", r"\include{gone}"),
        ("a.tex", r"\begin{document} \input{binary}"),
        ("a.tex", r"\import{parts/}{gone}"),
        ("a.qmd", "{{< include gone.qmd >}}"),
        ("a.Rmd", "```{r, child='gone.Rmd'}\n```"),
        ("a.Rnw", '<<two, child="gone.Rnw">>=\n@'),
    ],
)
def test_a_chapter_that_is_missing_or_unreadable_fails_the_run(write, name, command):
    write("\0\1\2", "binary.tex")
    path = write(f"$$(A')' = A$$\n\n{command}\n", name)
    assert [problem.span.line for problem in check_notes(path).problems] == [3]
    assert run("check", path).exit_code == 1


def test_a_child_document_is_read(write):
    write("$$(A')' = A$$", "two.Rmd")
    assert len(check_notes(write("```{r child = 'two.Rmd'}\n```\n", "a.Rmd"))) == 1


def test_an_input_of_the_preamble_is_no_chapter(write):
    report = check_notes(write(r"\input{glyphtounicode} \begin{document} $$(A')' = A$$", "a.tex"))
    assert report.passes()
    assert "glyphtounicode" in report.skipped[0].reason


NAMES = """let A, B : n x n
let S : n x n, positive definite
let X : n x p
let v, w : n x 1
let a, b, c, s, m : scalar
let Y : scalar, random, mean m, cov s^2
let u : n x 1, random, mean w, cov S
define f = v'A v
"""
PROSE = r"""Let $A$ and $B$ be $n \times n$ matrices, and let $S$ be an $n \times n$ positive definite matrix.
Let $X$ be an $n \times p$ matrix. Let $v$ and $w$ be $n \times 1$ vectors. Let $a$, $b$, $c$, $s$ and $m$ be
scalars. Let $Y \sim (m, s^2)$ and $u \sim (w, S)$. Let $f$ be a function.
"""


@pytest.mark.parametrize(
    ("line", "true"),
    [
        ("v[2] = 2 v", False),
        ("(A v)[1] = A v", False),
        ("A^t A = A A^t", False),
        ("rank([A B]) <= rank(A)", False),
        ("rank[A B] <= rank(A)", False),
        ("(2 S)^1/2 = 2 S^1/2", False),
        ("E(Y - m)^2 = 0", False),
        ("E[Y - m]^2 = 0", False),
        ("E(Y - m)^3 = 0", False),
        ("E(u - w)(u - w)' = 0", False),
        ("E(u - w)' A (u - w) = 0", False),
        ("s^2/2n = n s^2/2", False),
        ("1/2n = n/2", False),
        ("a/b c = a c/b", False),
        ("det 2A = 2 det A", False),
        ("f(v + w) = f(2 v) + f(w - v)", False),
        ("f'(v) = f(v)", False),
        ("X'1 = X'", False),
        ("tr(S S)^{-1} tr(S S) = 1", False),
        ("(1 - a)^+ (1 - a)^2 = 1 - a", False),
        ("1/2 v'A v + 1/2 v'A v = v'A v", True),
        ("s^2/2 + s^2/2 = s^2", True),
        ("E[Y]^2 = m^2", True),
        ("[S' S]^{-1} S' S = I", True),
    ],
)
def test_claims_and_notes_agree_on_ordinary_notation(write, line, true):
    (claimed,) = check(parse(f"{NAMES}claim {line}"), repairs=False)
    noted = check_notes(write(f"{PROSE}$${line}$$"))
    assert (claimed.verdict in PASSING) == true
    assert bool(lines(noted, PASSING)) == true


@pytest.mark.parametrize(
    ("opening", "closing", "depth"),
    [(r"\log ", "", 2000), (r"\sum_{i=1}^n ", "", 500), (r"\nabla_x ", "", 2000), ("E_p[", "]", 30)],
)
def test_operators_deep_inside_each_other_are_skipped(write, opening, closing, depth):
    report = check_notes(write(f"$${opening * depth} x {closing * depth} = 1$$"))
    assert not len(report)
    assert [each.line for each in report.skipped] == [1]


@pytest.mark.parametrize("operator", [r"\sum_{j=0}^\infty {}", r"\int_0^1 {} \, dj"])
def test_a_series_or_an_integral_is_split_only_if_its_parts_are_finite(write, operator):
    whole, one, other = (operator.replace("{}", term) for term in ("(f(j) - g(j))", "f(j)", "g(j)"))
    (result,) = check_notes(write(f"$${whole} = {one} - {other}$$"))
    assert result.verdict == "conditional"
    assert [show(fact) for fact in result.assuming] == [f"abs({part}) < infinity" for part in (one, other)]


def test_a_series_that_is_read_as_numbers_is_split_only_if_its_parts_are_finite(write):
    whole = r"\sum_{k=1}^\infty \left(\frac{(k+1)!}{k!} a_k - k a_k\right)"
    (result,) = check_notes(
        write(rf"$${whole} = \sum_{{k=1}}^\infty (k+1) a_k - \sum_{{k=1}}^\infty k a_k$$")
    )
    assert result.verdict == "conditional"
    assert sum("infinity" in show(fact) for fact in result.assuming) == 2


LEAST_SQUARES = r"""Let $X$ be an $n \times p$ matrix of full column rank.
Let $y = X\beta + u$ with $E[u] = 0$, and $\hat\beta = (X'X)^{-1} X'y$.

"""


@pytest.mark.parametrize(
    ("turn", "verdict"),
    [
        ("# The lasso\n\nThe lasso estimate $\\hat\\beta$ minimises a penalised loss.", "conditional"),
        ("Suppose instead that wages are censored.", "conditional"),
        ("In a panel of firms, we find the same.", "conditional"),
        ("# The mean of the estimator", "proved"),
        ("The estimator is linear.", "proved"),
    ],
)
def test_a_hypothesis_from_another_setting_is_shown_as_one(write, turn, verdict):
    path = write(LEAST_SQUARES + turn + "\n\nThen $$E[\\hat\\beta] = \\beta$$")
    assert [result.verdict for result in check_notes(path)] == [verdict]
    assert ("`E[u] = 0`, which was said earlier" in run("check", path, "--hypotheses").stdout) == (
        verdict == "conditional"
    )


@pytest.mark.parametrize(
    ("text", "assuming"),
    [
        ("$$E[X Y] = X E[Y]$$", ["Var[X] = 0"]),
        ("$$Var(x y) = x^2 Var(y)$$", ["Var[x] = 0"]),
        ("$$E[X Y | Z] = X E[Y | Z]$$", ["Var[X] = 0"]),
        ("$$E[S^2] = S^2$$", ["Var[S] = 0"]),
        ("$$E[X Y | X] = X E[Y | X]$$", []),
        ("$$E[c Y] = c E[Y]$$", []),
        ("Let $x$ be a fixed scalar. Then $$E[x y] = x E[y]$$", []),
    ],
)
def test_what_is_taken_for_a_constant_is_shown(write, text, assuming):
    (result,) = check_notes(write(text))
    assert [show(fact) for fact in result.assuming] == assuming
    assert result.verdict == ("conditional" if assuming else "proved")
