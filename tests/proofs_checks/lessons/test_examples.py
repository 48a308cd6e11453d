import pytest

from proofs_checks import Verdict
from proofs_checks.exact import holds
from proofs_checks.lessons import Outcome, failure, lesson, needs, worked_example
from proofs_checks.lessons.weakening import variant
from proofs_checks.reports.evidence import failing
from proofs_checks.reports.outline import outline
from theory.language import show


def outcomes(result):
    return {(show(x.hypothesis), x.weaker and show(x.weaker)): x.outcome for x in needs(result)}


def test_a_worked_example_meets_the_hypotheses_and_the_claim(lecture_claims):
    for result in lecture_claims:
        if result.verdict == Verdict.PROVED:
            example, scope = worked_example(result), result.claim.scope
            assert all(holds(x, example.instance, scope) for x in scope.hypotheses), result.name
            assert all(holds(x, example.instance, scope) is not False for x in example.facts), result.name


def test_a_worked_example_is_small_but_not_trivial(lecture_claims):
    example = worked_example(lecture_claims["ols_cov"])
    assert example.sizes == (("n", 3), ("p", 2))
    assert all(x.q == 1 and abs(x) < 10 for value in example.variables for x in value.matrix.entries())
    left, right = (side.matrix for side in example.sides)
    assert left == right and left.rank() == 2


def test_each_hypothesis_is_dropped_and_weakened(lecture_claims):
    assert outcomes(lecture_claims["congruence"]) == {
        ("A is symmetric", None): Outcome.PROVED,
        ("B is symmetric", None): Outcome.PROVED,
        ("A <= B", None): Outcome.FAILS,
    }
    found = outcomes(lecture_claims["calibration_meets_totals"])
    assert found["X is full column rank", None] == Outcome.UNDEFINED
    assert found["D is diagonal", None] == Outcome.PROVED
    assert found["D is positive definite", "D is positive semidefinite"] == Outcome.UNDEFINED


def test_a_counterexample_meets_the_other_hypotheses(lecture_claims):
    broken = [(x.claim, need) for x in lecture_claims.results[::7] for need in needs(x) if need.example]
    assert len(broken) > 10
    for claim, need in broken:
        scope, instance = variant(claim, need.hypothesis, need.weaker).scope, need.example.instance
        assert all(holds(fact, instance, scope) for fact in scope.hypotheses)
        assert holds(need.example.facts[0], instance, scope) is False


def test_the_first_broken_step_of_a_chain_is_named(result_of):
    chain = "claim (A + B)^2 = A^2 + A B + B A + B^2 = A^2 + 2 A B + B^2 = A^2 + B^2"
    found = failure(result_of("let A, B : n x n", chain))
    assert (found.step, len(found.sound), show(found.fact.right)) == (1, 1, "A^2 + 2 A B + B^2")
    assert found.example.sides[0].matrix != found.example.sides[1].matrix


def test_a_lesson_has_the_parts_that_its_verdict_allows(lecture_claims):
    true, false = lesson(lecture_claims["ols_mean"]), lesson(lecture_claims["slip_weights_sum"])
    assert true.proof and true.example and true.needs and not (true.failure or true.repairs)
    assert false.failure and false.repairs and not (false.proof or false.example or false.needs)


RIDGE = (
    "let X : n x p, full column rank",
    "let beta : p x 1",
    "let sigma, k : scalar, positive",
    "let y : n x 1, random, mean X beta, cov sigma^2 I",
    "define H = X (X'X)^-1 X'",
    "define b = (X'X)^-1 X'y",
    "define ridge = (X'X + k I)^-1 X'y",
)


def names(values):
    return [show(value.term) for value in values]


def test_an_example_of_a_risk_has_a_bias_and_no_vector_of_zeros(result_of):
    example = worked_example(
        result_of(*RIDGE, "claim k beta'beta <= 2 sigma^2 => MSEM[ridge, beta] <= MSEM[b, beta]")
    )
    assert names(example.biases)[0] == "Bias[ridge, beta]" and any(example.biases[0].matrix.entries())
    assert all(any(value.matrix.entries()) for value in (*example.variables, *example.definitions))
    assert "k beta' beta" in names(example.sides)


def test_an_example_evaluates_the_condition_at_the_end_of_a_chain(result_of):
    example = worked_example(result_of("let a, b : scalar", "claim a + 1 <= b + 1 <=> a <= b <=> 2 a <= 2 b"))
    assert names(example.sides) == ["a + 1", "b + 1", "2 a", "2 b"]


def test_a_counterexample_shows_the_defines_and_nothing_that_plays_no_part(result_of):
    evidence = failing(failure(result_of(*RIDGE, "claim Cov[y - H y] = sigma^2 I")).example)
    assert names(evidence.given) == ["X", "sigma", "H"]
    assert max(size for _, size in evidence.sizes) <= 2


def test_the_hypotheses_that_matter_come_first_and_the_others_share_a_sentence(result_of):
    result = result_of("let A, B : n x n, symmetric", "claim A B = B A => (A + B) (A - B) = A A - B B")
    first, rest = outline(lesson(result))[-1].blocks
    assert first.title.kind == "fails" and rest.pieces[0].startswith("It also holds without any one")


def test_a_covariance_is_not_said_to_do_without_being_semidefinite(result_of):
    model = "let S : n x n, positive semidefinite", "let y : n x 1, random, mean 0, cov S"
    assert needs(result_of(*model, "claim E[y y'] = S")) == ()


def test_a_divisor_must_be_nonzero_and_not_invertible(result_of):
    need = needs(result_of("let a : scalar, positive", "claim a / a = 1"))[0]
    assert [show(fact) for fact in need.example.facts] == ["a is nonzero"]


def test_a_hypothesis_that_the_others_imply_is_not_called_spare(result_of):
    model = "let U : n x r, full column rank\nlet W : n x s\ndefine Z = [U, W]"
    (_, implied) = sorted(
        needs(result_of(model, "claim Z is full column rank => Z'Z > 0")), key=lambda x: x.is_implied
    )
    assert show(implied.hypothesis) == "U is full column rank" and implied.is_implied


def test_a_counterexample_to_a_weaker_hypothesis_is_shown_once(result_of):
    blocks = outline(lesson(result_of("let A : n x n, positive definite", "claim tr(A) > 0")))[-1].blocks
    assert [x.title.pieces[0] for x in blocks] == ["Assuming only that "]


@pytest.mark.parametrize(
    "lines",
    [
        ("let X : n x k", "claim tr(I - X (X'X)^- X') = n - rank(X)"),
        ("let P, Q : n x n, projector", "claim Q in col(P) => rank(P - Q) = rank(P) - rank(Q)"),
        ("let A : a x a\nlet B : b x b", "claim tr(kron(I - A, B)) = (a - tr(A)) tr(B)"),
    ],
)
def test_an_example_has_no_size_of_1_and_no_side_that_vanishes(result_of, lines):
    example = worked_example(result_of(*lines))
    assert all(size > 1 for _, size in example.sizes)
    assert all(any(value.matrix.entries()) for value in example.sides)
    assert all(x.matrix.nrows() >= x.matrix.ncols() for x in example.variables)


def test_an_example_of_a_conditional_law_gives_the_condition(result_of):
    model = "let x ~ N(zeros(n, 1), I)\nlet y ~ N(x, I)"
    assert "y" in names(worked_example(result_of(model, "claim x | y ~ N(y / 2, I / 2)")).variables)


def test_uncorrelated_terms_are_shown_to_be_dependent_by_a_square(result_of):
    example = failure(result_of("let x ~ N(0, 1)", "claim independent(x, x^2)")).example
    assert names(failing(example).found) == ["Cov[x, x^2]", "Cov[x^2, x^2]"]


def test_what_the_kernel_trusts_is_said_last(result_of):
    blocks = outline(lesson(result_of("let x ~ N(zeros(n, 1), I)", "claim x'x ~ chi2(n)")))
    assert blocks[0].title.kind == "proof" and "normal quadratic form theorem" in blocks[-1].pieces[0]
