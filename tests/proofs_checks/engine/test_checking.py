import pytest

from proofs_checks import Result, Verdict, check
from proofs_checks.engine import checking
from proofs_checks.engine.checker import Checker
from proofs_checks.engine.checking import check_claim
from proofs_checks.exact import first_false
from proofs_checks.kernel import verify
from proofs_checks.prover import Budget
from theory import parse
from theory.language import show

SYMMETRIC = "let A, B : n x n, symmetric\n"
STEPS = """
claim below_norm: lmax(A - B) <= norm(A - B) and lmax(B - A) <= norm(A - B)
claim both_ways: -norm(A - B) <= lmax(A) - lmax(B) <= norm(A - B)
"""
HARD = "claim hard: (lmax(A) - lmax(B))^2 <= norm(A - B)^2"


def only(text, **options):
    return check_claim(parse(text).claims[-1], **options)


def test_a_conditional_claim_lists_only_what_was_not_shown_to_exist():
    result = only("let A : n x n\nlet P : n x n, positive definite\nclaim P^-1 A^-1 A P = I")
    assert result.verdict == "conditional"
    assert list(map(show, result.conditions)) == ["A is invertible"]


def test_the_worst_link_gives_the_verdict():
    assert only("let A, B : n x n\nclaim A = B <=> A A = B B").verdict == "refuted"


def test_contradictory_hypotheses_prove_nothing():
    result = only("let s : scalar, positive\nassume s < 0\nclaim s = s")
    assert (result.verdict, result.certificate) == ("unknown", None)


def test_a_tested_claim_says_what_was_left_and_where_it_was_tried():
    result = only("let B : n x n\nclaim B^2 = -I => tr(B) = 0")
    assert (result.verdict, result.remaining) == ("tested", "tr(B) = 0")
    assert result.instances > 10
    assert {"n": 2} in result.sizes


def test_a_trusted_theorem_is_named():
    result = only("let A, B : n x n, positive semidefinite\nclaim A <= B => det(A) <= det(B)")
    assert result.rests_on == ("minkowski_determinant_inequality",)
    assert only("let A : n x n\nclaim tr(A'A) >= 0").rests_on == ()


def test_proved_claims_lead_the_prover_to_one_that_it_cannot_reach_alone():
    report = check(parse(SYMMETRIC + STEPS + HARD), repairs=False, jobs=1)
    assert report["hard"].verdict == "proved"
    assert verify(report["hard"].claim, report["hard"].certificate).conditions == ()
    assert any(lemma["key"].startswith("claim_") for lemma in report["hard"].certificate["lemmas"])


def test_a_verdict_does_not_depend_on_which_claims_are_asked_for():
    model = parse(SYMMETRIC + STEPS + HARD)
    alone, together = check(model, "hard", repairs=False, jobs=1), check(model, repairs=False, jobs=1)
    assert alone["hard"].certificate == together["hard"].certificate


def test_a_proved_claim_serves_from_far_above_but_not_from_another_section():
    filler = "".join(f"claim {k} A + A = {k + 1} A\n" for k in range(1, 60))
    model = parse(SYMMETRIC + STEPS + filler + HARD + "\nsection\n" + SYMMETRIC + "claim A = A")
    checker = Checker(model.claims)
    assert any(lemma["key"].startswith("claim_") for lemma in checker.result(61).certificate["lemmas"])
    assert checker._lemmas_above(62) == []


def test_a_long_chain_of_claims_that_ask_for_lemmas_does_not_exhaust_the_stack(monkeypatch):
    def asking(claim, effort, earlier):
        earlier()
        return Result(claim, Verdict.UNKNOWN)

    monkeypatch.setattr("proofs_checks.engine.checker.decide", asking)
    claims = parse("let A : n x n\n" + "claim A = A\n" * 500).claims
    assert not Checker(claims).result(499).remark


def test_a_claim_that_was_not_proved_is_no_lemma():
    report = check(parse("let B : n x n\nassume B^2 = -I\nclaim a: tr(B) = 0\nclaim b: tr(2 B) = 0"), jobs=1)
    assert [result.verdict for result in report] == ["tested", "tested"]


def test_an_expansion_past_the_limit_is_refused():
    result = only("let A, B : n x n\nclaim (A + B)^40 = (B + A)^40", effort="light")
    assert result.verdict == "tested"
    assert "limit" in result.remark


@pytest.mark.parametrize(("effort", "verdict"), [("light", "tested"), ("moderate", "refuted")])
def test_a_moderate_effort_finds_the_counterexample_that_a_light_one_misses(effort, verdict):
    text = "let A : n x p\nlet G : p x n\nassume A G A = A\nclaim G A G = G"
    assert only(text, effort=effort).verdict == verdict


def test_a_long_sum_is_no_reason_to_refuse():
    terms = " + ".join(f"{k} A B" for k in range(1, 1001))
    assert only(f"let A, B : n x n\nclaim {terms} = 500500 A B").verdict == "proved"


def test_the_result_says_when_the_clock_struck(monkeypatch):
    monkeypatch.setattr(checking, "LIGHT", Budget(1, 80_000, -1))
    result = only("let A : n x n, invertible\nclaim A^-1 A = I", effort="light")
    assert result.verdict == "tested"
    assert "time" in result.remark


@pytest.mark.parametrize("certificate", [{"lemmas": [], "links": [{"assumed": [], "steps": []}]}, {}])
def test_nothing_is_proved_without_the_kernel(monkeypatch, certificate):
    monkeypatch.setattr(checking, "prove", lambda *args: certificate)
    assert only("let A : n x n, invertible\nclaim A^-1 A = I", effort="light").verdict == "tested"


def test_a_literal_matrix_may_hold_zeros():
    assert only("claim [0, 1; 0, 0]^2 = 0 and [1, 0] [0; 1] = 0").verdict == "proved"


def test_unsized_defines_that_double_each_other_are_refused():
    doubling = "".join(f"define D{k + 1} = D{k} + D{k}\n" for k in range(16))
    result = only(f"let A : n x n\ndefine D0 = I\n{doubling}claim A D16 = 65536 A")
    assert (result.verdict, result.claim.problem.kind) == ("ill-formed", "limit")


def test_a_fault_in_the_prover_fails_a_test_and_costs_a_user_one_proof(monkeypatch):
    monkeypatch.setattr(checking, "prove", lambda *args: None + 1)
    model = parse("let A : n x n\nclaim true: A'' = A\nclaim false: A' = A")
    with pytest.raises(TypeError):
        check(model, repairs=False)
    monkeypatch.delenv("LOEWNER_DEBUG")
    report = check(model, repairs=False)
    assert [result.verdict for result in report] == ["tested", "refuted"]
    assert "a bug in loewner: TypeError" in report["true"].remark


def test_only_the_core_is_searched_and_the_instances_still_give_every_name():
    idle = "let P : m x m, positive definite\nlet s : scalar, positive\nlet A : n x n\n"
    false, true = only(idle + "claim A' = A"), only(idle + "claim A'' = A")
    assert set(false.counterexample.values) == set(true.example.values) == {"P", "s", "A"}
    assert first_false(false.claim, false.claim.statement.links[0], false.counterexample) == false.failed
    assert set(true.examples[0].values) == {"A"}
