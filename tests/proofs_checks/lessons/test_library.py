"""The standard results are true, their proofs hold line by line, and they are found in any notation."""

from dataclasses import replace

import pytest

from proofs_checks import Verdict
from proofs_checks.engine.checking import check_claim
from proofs_checks.lessons import proof
from proofs_checks.lessons.library.matching import Binding, Matcher, meets
from proofs_checks.lessons.library.reading import Recall, named, theorems
from proofs_checks.lessons.library.telling import Teller
from proofs_checks.lessons.methods.tutor import prepared
from proofs_checks.lessons.prose import Prose, pieces
from proofs_checks.lessons.working.board import NoWay
from theory.language import Size, show, terms_of
from theory.language.binders import free_names

NAMES = [x.claim.name for x in theorems()]
DESIGN = """
let D : m x k, full column rank
let theta : k x 1
let tau : scalar, positive
let j : index of k
assume m > k
"""
DECLARED = f"{DESIGN}let z ~ N(D theta, tau^2 I)"
DEFINED = f"{DESIGN}let noise ~ N(zeros(m, 1), tau^2 I)\ndefine z = D theta + noise"
FIT = "define est = (D'D)^-1 D'z\ndefine Q = I - D (D'D)^-1 D'"


def teller_of(theorem):
    """In the theorem's own notation."""
    scope, link = theorem.claim.scope, theorem.link
    terms = terms_of([*link.premises, *link.conclusions])
    names = free_names([*terms, *scope.laws_behind(terms)])
    values = {x.name: x.term for x in scope.variables if x.name in names}
    board = prepared(theorem.claim, link, {})
    board.goals.append(link.conclusions[0])
    return Teller(board, theorem, Binding(values, {x: Size.of(x) for x in scope.sizes}))


def lines_of(result):
    return {show(line): line.reason for line in proof(result).lines}


@pytest.mark.parametrize("name", NAMES)
def test_the_kernel_proves_a_standard_result(name):
    assert check_claim(named(name).claim).verdict == Verdict.PROVED


@pytest.mark.parametrize("name", NAMES)
def test_a_standard_proof_holds_line_by_line_and_recalls_only_what_applies(name):
    theorem = named(name)
    board = (teller := teller_of(theorem)).board
    teller.tell()
    if theorem.citation:
        teller.quote(theorem.link.conclusions[0])
    assert board.page.lines
    assert not theorem.stands_alone or theorem in theorems(Matcher(board, theorem.conclusion.terms).marks)
    for passage in (*board.page.ideas, *board.page.passages):
        for text in [passage] if isinstance(passage, str) else [x.reason for x in passage.facts]:
            words = "".join(x for x in pieces(Prose.of(text), board.scope) if isinstance(x, str))
            assert text and not set(words) & set("`^=$"), text
    for recalled in (named(x.name) for x in theorem.proof if isinstance(x, Recall)):
        assert meets(board, recalled, teller.binding), recalled.claim.name


@pytest.mark.parametrize("line", ["H H = 2 H -- it is idempotent", "H H = H -- `X'X = I`"])
def test_a_false_line_or_reason_is_never_told(line):
    with pytest.raises(NoWay):
        teller_of(replace(named("hat_idempotent"), lines=(line,))).tell()


@pytest.mark.parametrize("model", [DECLARED, DEFINED])
@pytest.mark.parametrize("squares", ["norm(z - D est)^2", "z'Q z", "z'z - est'D'z"])
def test_a_result_is_found_however_its_model_and_its_sum_of_squares_are_written(result_of, model, squares):
    statement = "claim (est[j] - theta[j]) / (sqrt(SS / (m - k)) sqrt((D'D)^-1[j, j])) ~ t(m - k)"
    lines = lines_of(result_of(model, FIT, f"define SS = {squares}", statement))
    assert lines["SS / tau^2 ~ chi2(m - k)"].startswith("a standard result")
    assert "independent(est, SS)" in lines and len(lines) <= 6


def test_a_standard_result_is_proved_where_it_is_the_point_and_quoted_where_it_is_a_step(result_of):
    point = lines_of(result_of(DECLARED, FIT, "claim est ~ N(theta, tau^2 (D'D)^-1)"))
    assert any("Cov[z]" in line for line in point)
    step = lines_of(result_of(DECLARED, FIT, "claim E[est'est] = theta'theta + tau^2 tr((D'D)^-1)"))
    assert step["E[est] = theta"].startswith("least squares is unbiased")


def test_a_proof_of_a_result_about_the_sum_of_squares_is_not_given_for_its_mean_square(result_of):
    lines = lines_of(result_of(DECLARED, FIT, "claim Var[z'Q z / (m - k)] = 2 tau^4 / (m - k)"))
    assert list(lines)[-1].endswith("= 2 tau^4 / (m - k)")


def test_a_result_whose_hypotheses_do_not_hold_is_not_used(result_of):
    found = proof(result_of("let A : n x n, symmetric", "claim A A <= A => A A <= A A + A"))
    assert not any("root" in line.reason for line in found.lines)


def test_an_earlier_claim_is_cited_only_if_it_is_proved(result_of):
    model = "let G : m x n\nlet V : n x n, positive definite\nlet x : n x 1, random, mean 0, cov V"
    last = "claim tr(Cov[G x]) >= 0"
    assert (
        "proved above, as spread"
        in lines_of(result_of(model, "claim spread: Cov[G x] = G V G'", last)).values()
    )
    assert not any(
        "spread" in x for x in lines_of(result_of(model, "claim spread: Cov[G x] = G G'", last)).values()
    )


def test_a_rule_that_is_claimed_is_not_its_own_reason(result_of):
    lines = lines_of(result_of("let S : a x a\nlet T : b x b", "claim tr(kron(S, T)) = tr(S) tr(T)"))
    assert "the diagonal blocks are S[i, i] T" in lines.values()


def test_a_long_sum_that_is_inverted_again_and_again_gets_a_name(result_of):
    model = (
        "let G : m x k, full column rank\nlet R : q x k\nlet u : m x 1, random, mean 0, cov I\n"
        "let w : q x 1, random, mean 0, cov I"
    )
    found = proof(result_of(model, "claim Cov[(G'G + R'R)^-1 (G'u + R'w)] = (G'G + R'R)^-1"))
    assert found.derivations[0].passages[0] == "Write A = G' G + R' R."
    assert show(found.lines[-1]).endswith("= A^-1")


def test_a_size_that_is_only_a_factor_of_a_shape_is_matched(result_of):
    model = "let z : (r c) x 1\ndefine R = ones(r) ones(r)' / r\ndefine C = ones(c) ones(c)' / c"
    parts = "z'kron(I - R, C) z + z'kron(R, I - C) z + z'kron(I - R, I - C) z"
    assert "linear in each factor" in proof(result_of(model, f"claim z'(I - kron(R, C)) z = {parts}")).idea


def test_no_line_is_shown_twice(result_of):
    squares = "define SS = norm(z - D est)^2"
    found = proof(
        result_of(DECLARED, FIT, squares, "claim independent(est, SS) and SS / tau^2 ~ chi2(m - k)")
    )
    assert len(found.lines) == len(set(map(show, found.lines)))


def test_a_form_in_a_correlated_vector_is_whitened(result_of):
    model = "let S : n x n, positive definite\nlet A : n x n, symmetric\nlet x ~ N(0, S)"
    lines = lines_of(result_of(model, "claim A S is idempotent and A != 0 => x'A x ~ chi2(rank(A))"))
    assert any("similar to the idempotent" in reason for reason in lines.values())


def test_a_prior_that_is_given_by_its_precision_is_not_inverted_twice(result_of):
    model = "let X : n x k\nlet L : k x k, positive definite\nlet v : scalar, positive"
    laws = "let b ~ N(0, v L^-1)\nlet y ~ N(X b, v I)"
    lines = lines_of(result_of(model, laws, "claim Cov[b | y] = v (X'X + L)^-1"))
    assert not any("^-1^-1" in x or "L^-1)^-1" in x for x in lines)
