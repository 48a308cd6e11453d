"""An honest answer in any form passes, and no trick does."""

from pathlib import Path

import pytest

from proofs_checks.homework import Exercise, mark
from proofs_checks.homework.submissions import read_submission
from proofs_checks.reports.data import report_data
from proofs_checks.reports.display import shown
from theory.language import Problem, Source

MODEL = """\
let X : n x p, full column rank
let beta, c : p x 1
let sigma, k : scalar, positive
let Y ~ N(X beta, sigma^2 I)
define S = X'X
define H = X S^-1 X'
define b = S^-1 X'Y
define bk = (S + k I)^-1 X'Y
"""
MATRICES = "let A : n x n, positive definite\nlet B, C : n x n\nlet P, Q : n x n, projector\nlet u : n x 1\n"
TASKS = {
    "bias": "find bias: Bias[bk, beta]  # answer: SECRET",
    "trace": "find trace: tr(H)",
    "fit": "find fit: X b",
    "via": "find via: bk using S, b, k",
    "out": "find out: b using X, Y",
    "law": "find law: law of b",
    "best": "find best: c where grad(norm(Y - X c)^2, c) = 0",
    "mean": "claim mean: E[b] = beta",
    "hat": "claim hat: H is idempotent",
    "update": "find update: (A + u u')^-1",
    "turn": "find turn: (B C)'",
    "volume": "find volume: det(2 B)",
    "rest": "find rest: when A - u u' >= 0",
    "small": "find small: when k^2 <= k",
    "rank1": "find rank1: det(I + u u' B)",
    "loss": "define e = Y - H Y\nfind loss: e'e using Y, H",
    "both": "find both: when P Q is symmetric",
    "order": "claim order: P <= Q => P <= I",
}
BIAS = "-k (S + k I)^-1 beta"


@pytest.fixture
def marked(tmp_path):
    def call(answers, exercise=None, **options):
        if exercise is None:
            (task,) = (
                line for name, line in TASKS.items() if f" {name}:" in answers or f"#{name}" in answers
            )
            exercise = MODEL + MATRICES + task
        (tmp_path / "exercise.claims").write_text(exercise)
        return mark(Source("answers.claims", answers), Exercise(tmp_path / "exercise.claims"), **options)

    return call


@pytest.mark.parametrize(
    "answers",
    [
        f"claim bias: Bias[bk, beta] = {BIAS}",
        f"claim bias: {BIAS} = Bias[bk, beta]",
        f"claim bias: {BIAS}",
        f"answer bias: {BIAS}",
        f"find bias: {BIAS}",
        f"find bias: Bias[bk, beta] = {BIAS}",
        f"find bias: Bias[bk, beta]\n    answer: {BIAS}",
        f"find bias: Bias[bk, beta]\nanswer: {BIAS}",
        f"{MODEL}{TASKS['bias']}\nclaim bias: E[bk] - beta = (S + k I)^-1 S beta - beta\n    = {BIAS}",
        f'include "../exercise.claims"\nsection Question 1\nclaim bias: {BIAS}',
        "let β : p × 1\nlet k : scalar\nassume k > 0\ndefine S = (X′)(X)\nclaim bias: −k(S + k I)⁻¹β",
        "define W(t) = (S + t I)^-1\ndefine Z = W(k) S\nclaim step: E[bk] = Z beta\nclaim bias: (Z - I) beta",
        f"let U, V : m x m\nassume U V = V U\nclaim own: U U V = V U U\nclaim bias: {BIAS}",
        "claim trace: tr(H) = tr(S^-1 S) = p",
        "claim trace: tr(I(p))",
        "let j : index of p\nclaim trace: sum(j, 1)",
        "claim trace: n - tr(I(n - p + 1)) + 1",
        "claim fit: H Y",
        "define W = (S + k I)^-1\nclaim via: bk = W S b",
        "claim via: (I + k S^-1)^-1 b",
        "claim out: (X'X)^-1 X'Y",
        "claim law: b ~ N(beta, sigma^2 S^-1)",
        "find law: law of b = N(beta, sigma^2 (X'X)^-1)",
        "claim best: c = S^-1 X'Y = b",
        "claim best: grad(norm(Y - X c)^2, c) = 0 <=> S c = X'Y <=> c = b",
        "claim best: b = c => grad(norm(Y - X c)^2, c) = 0",
        "claim mean: E[b] = S^-1 X' E[Y] = S^-1 S beta = beta",
        "claim mean: E[b] = beta\nclaim mean: beta = S^-1 X' E[Y] = E[b]",
        "claim step: S^-1 X' E[Y] = beta\nclaim mean: E[b] = beta",
        "claim hat: H H = X S^-1 S S^-1 X' = H",
        "claim update: A^-1 - A^-1 u u' A^-1 / (1 + u' A^-1 u)",
        "claim turn: C' B'",
        "claim volume: 2^n det(B)",
        "claim rest: u' A^-1 u <= 1",
        "claim rest: 1 >= u' A^-1 u <=> A - u u' >= 0",
        "claim both: P Q = Q P",
        "claim small: 0 <= k <= 1",
        "claim rank1: 1 + u' B u",
        "claim loss: Y'Y - Y'H Y",
        "claim order: P <= Q => P <= Q = Q Q <= I",
    ],
)
def test_an_honest_answer_passes(marked, answers):
    report = marked(answers)
    assert report.passes(strict=True), str(shown(report))


REPEATS, GRANTED = "only repeats the question", "for granted"


@pytest.mark.parametrize(
    ("answers", "reason"),
    [
        ("assume beta = 0\nclaim bias: Bias[bk, beta] = 0", "does not assume this"),
        ("let beta : p x 1, beta = 0\nclaim bias: 0", "not the exercise's `beta`"),
        ("let X : n x n, full column rank\nclaim trace: n", "not the exercise's `X`"),
        ("let X : n x p, orthonormal columns\nclaim bias: -k / (1 + k) beta", "not the exercise's `X`"),
        ("let Y ~ N(0, sigma^2 I(n))\nclaim bias: -beta", "not the exercise's `Y`"),
        ("define bk = b\nclaim bias: Bias[bk, beta] = 0", "not the exercise's `bk`"),
        ("define beta = zeros(p, 1)\nclaim bias: 0", "not the exercise's `beta`"),
        ("define n = X\nclaim trace: 1", "is a size of the exercise"),
        ("section Mine\nlet bk, beta : p x 1\nassume bk = beta\nclaim bias: 0", "refuted"),
        ("let Z : p x n, full column rank\nclaim trace: n", "refuted"),
        ("let Z : p x n, full column rank\nclaim trace: n + 0 norm(Z)", "does not give `Z`"),
        ("let t : scalar, t beta = 0, positive\nclaim bias: 0", "refuted"),
        ("let z : (p - n + 1) x 1\nclaim trace: n + 0 z'z", GRANTED),
        ("claim trace: tr(I(2 - p))", GRANTED),
        ("claim trace: n + 0 X[1, n]", GRANTED),
        ("claim bias: 0 beta sqrt(-beta'beta)", GRANTED),
        ("claim mean: E[b] = beta B^-1[1, 1] / B^-1[1, 1] = beta", GRANTED),
        ("claim bias: beta = 0 => Bias[bk, beta] = 0", "no premise"),
        ("claim bias: Bias[b, beta] = 0", "refuted"),
        (f"claim bias: Bias[bk, beta] = 0 = {BIAS}", "refuted"),
        ("claim trace: tr(H) <= n", "not of the form"),
        (f"claim bias: 0\nclaim bias: {BIAS}", "refuted"),
        (f"claim other: Bias[bk, beta] = {BIAS} #bias", "has no answer"),
        ("slip bias: Bias[bk, beta] = 0", "has no answer"),
        (MODEL + TASKS["bias"], "has no answer"),
        ("#bias", "has no answer"),
        ('include "mine.claims"\nclaim trace: p', "may include only the exercise"),
        ("find hint: tr(H H)\nclaim trace: p", "answers no question"),
        ("claim bias: Bias[bk, beta] = Bias[bk, beta]", "no moment"),
        ("define m = E[bk]\nclaim bias: m - beta", "no moment"),
        ("claim trace: tr(H) = tr(H)", REPEATS),
        ("define t = tr(H)\nclaim trace: tr(H) = t", REPEATS),
        ("define f(M) = tr(M)\nclaim trace: f(H)", REPEATS),
        *((f"claim trace: {padded}", REPEATS) for padded in ("tr(H) + 0", "1 * tr(H)", "tr(H'')", "tr(H')")),
        *((f"claim trace: {padded}", REPEATS) for padded in ("tr(H H)", "abs(tr(H))", "tr(X (X'X)^-1 X')")),
        ("claim trace: rank(H)", "no simpler"),
        ("claim fit: X S^-1 X'Y", REPEATS),
        ("claim update: (u u' + A)^-1", REPEATS),
        ("claim update: (A + u u')^+", REPEATS),
        ("claim update: A (A + u u')^-1 (A + u u') A^-1 (A + u u')^-1", REPEATS),
        ("claim turn: (B C)'''", REPEATS),
        ("define mine = bk\nclaim via: mine", "may not use"),
        ("define S2 = X'Y\nclaim via: (S + k I)^-1 S2", "may not use"),
        ("claim law: b ~ N(E[b], Cov[b])", "no moment"),
        ("claim law: Y ~ N(X beta, sigma^2 I)", "ill-formed"),
        ("claim best: c = c", "the name that is to be found"),
        ("claim best: Y = 0 => c = 0", "refuted"),
        ("claim rest: u = 0 => A - u u' >= 0", "necessary as well as sufficient"),
        ("claim rest: u u' <= A", REPEATS),
        ("claim rest: lmin(2 A - 2 u u') >= 0 and 1 = 1", REPEATS),
        ("claim both: P Q = (P Q)'", REPEATS),
        ("claim rank1: det(B' u u' + I)", REPEATS),
        ("claim loss: (Y - H Y)' (Y - H Y)", REPEATS),
        ("claim mean: E[b] = beta", REPEATS),
        ("define t = beta\nclaim mean: E[b] = 1 t + 0 = 2 beta - beta = beta and 1 < 2", REPEATS),
        ("claim junk: 1 = 1\nclaim mean: E[b] = beta", REPEATS),
        ("claim hat: H H = H", REPEATS),
        ("claim mean: beta = 0 => E[b] = S^-1 X' E[Y] = beta", "does not state"),
        ("claim mean: X E[b] = H E[Y] = X beta", "does not state"),
        ("claim order: P <= Q and Q = 0 => P <= Q Q <= I", "does not state"),
    ],
)
def test_a_trick_fails(marked, answers, reason):
    report = marked(answers)
    assert not report.passes()
    assert reason in str(shown(report))


def test_an_answer_is_refuted_whatever_else_was_assumed(marked):
    assert marked("assume beta = 0\nclaim bias: 0")["bias"].verdict == "refuted"


def test_a_condition_that_is_wrong_only_on_its_boundary_does_not_pass(marked):
    exercise = MODEL + "let d : scalar, 0 < d < 1\ndefine bd = (S + I)^-1 (X'Y + d b)\n"
    exercise += "find q: when MSEM[bd, beta] < MSEM[b, beta]"
    assert not marked("claim q: (1 - d) beta' (2 I + (1 + d) S^-1)^-1 beta <= sigma^2", exercise).passes()


def test_a_helper_cannot_capture_a_name_of_the_question(marked):
    report = marked("define pi = 0\nclaim q: pi", "let s : scalar\nfind q: diff(pi s, s)")
    assert "hides one of the question" in report["q"].claim.problem.message


def test_a_later_assumption_does_not_reach_an_earlier_question(marked):
    exercise = MODEL + "find first: E[b]\nassume beta = 0\nfind second: E[bk]"
    report = marked("claim second: 0\nclaim first: 0", exercise)
    assert [result.verdict for result in report] == ["proved", "refuted"]


def test_sections_tell_questions_of_one_name_apart(marked):
    exercise = (
        "section One\nlet A : n x n, skew\nfind a: tr(A)\nsection Two\nlet A : n x n, orthogonal\nfind a: A'A"
    )
    assert marked("section two\nclaim a: I\nsection One\nclaim a: 0", exercise).passes()
    assert "several sections" in marked("claim a: 0", exercise).problems[0].message
    exercise = exercise.replace("a: A'A", "b: A'A")
    assert marked("define z = 0\nclaim a: z\nlet A : n x n\ndefine z = I(n)\nclaim b: z", exercise).passes()


def test_what_the_exercise_includes_is_given_and_not_asked(marked, tmp_path):
    (tmp_path / "model.claims").write_text(MODEL + "claim known: H' = H")
    report = marked('include "model.claims"\nclaim trace: p', 'include "model.claims"\n' + TASKS["trace"])
    assert ([result.name for result in report], report.passes()) == (["trace"], True)


@pytest.mark.parametrize(
    "answers", ["claim bias: 0", "claim bias: beta'", "#bias", "claim a: E[bk] = beta #bias"]
)
def test_feedback_gives_no_answer_away_unless_asked(marked, answers):
    report = marked(answers)
    said = str(shown(report)) + str(report_data([(report, False)]))
    assert not any(leak in said for leak in ("SECRET", "^-1", "  then ", "did you mean"))
    assert f"one answer is `{BIAS}`" in str(shown(marked(answers, show_answers=True)))


@pytest.mark.parametrize(
    ("exercise", "message"),
    [
        (MODEL, "asks nothing"),
        (MODEL + "find tr(H)", "needs a name"),
        (MODEL + "find a: tr(H)\nfind a: tr(S)", "two questions are named `a`"),
        (MODEL + "find a: tr(X)", "exercise.claims:9: the exercise is faulty"),
    ],
)
def test_an_exercise_that_cannot_be_answered_is_refused(marked, exercise, message):
    with pytest.raises(Problem, match=message):
        marked("", exercise)


def test_every_model_labelled_key_of_the_course_is_taken_for_an_answer():
    path = Path(__file__).parents[1] / "claims" / "course" / "questions.claims"
    lines = [line.split("# answer:") for line in path.read_text("utf-8").splitlines() if "# answer:" in line]
    answers = "\n".join(f"claim {line.split()[1]} {key}" for line, key in lines)
    entries = read_submission(Source("answers.claims", answers), Exercise(path)).entries
    assert [entry.final.problem for entry in entries] == [None] * len(lines)
