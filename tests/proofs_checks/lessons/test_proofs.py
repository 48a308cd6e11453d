from dataclasses import replace

import pytest

from proofs_checks import Verdict, check
from proofs_checks.engine.checking import check_claim
from proofs_checks.exact import Generator, Seeded, holds
from proofs_checks.lessons import proof
from proofs_checks.repairs.variants import stating
from theory.language import make_claim, parse_statement, show, terms_of
from theory.lectures import lecture


@pytest.fixture(scope="module")
def proofs(lecture_claims):
    return [(result.claim, proof(result)) for result in lecture_claims if result.certificate]


def texts(result):
    return [(show(line), line.reason) for line in proof(result).lines]


def test_nine_in_ten_proofs_have_at_most_ten_lines(proofs):
    assert sum(len(found.lines) <= 10 for _, found in proofs) >= 0.9 * len(proofs) > 50


def test_every_line_has_a_reason_and_reads_back_as_itself(proofs):
    for claim, found in proofs:
        assert found.lines, claim.name
        for part in found.derivations:
            for line in (*part.existence, *part.steps.facts):
                assert line.reason, (claim.name, show(line))
                again = make_claim("", parse_statement(show(line)), part.scope)
                assert again.statement and show(again.statement) == show(line)


def test_every_line_holds_at_exact_instances(proofs):
    for claim, found in proofs:
        for part in found.derivations:
            generator = Generator(part.scope, part.given, terms_of(part.given), claim.dimensions)
            choices = Seeded(7)
            drawn = (generator.draw(choices, largest=2, style=x) for x in ("plain", "sparse", "generic") * 4)
            instances = [x for _, x in zip(range(2), filter(None, drawn), strict=False)]
            assert instances, claim.name
            for line in (*part.existence, *part.steps.facts):
                assert all(holds(line, x, part.scope) is not False for x in instances), show(line)


def test_lines_are_proved_by_themselves(proofs):
    for claim, found in proofs[::3]:
        for part in found.derivations:
            for line in part.steps.facts:
                assert (
                    check_claim(stating(replace(claim, scope=part.scope), part.given, line)).verdict
                    == Verdict.PROVED
                ), show(line)


def test_a_chain_keeps_the_defines_and_says_why_the_inverse_exists(lecture_claims):
    assert texts(lecture_claims["calibration_meets_totals"]) == [
        (
            "T is invertible",
            "it is positive definite, since D is positive definite and X has full column rank",
        ),
        ("X' w = X' (w0 + D X T^-1 (tx - X' w0))", "the definition of w"),
        (
            "X' (w0 + D X T^-1 (tx - X' w0)) = X' w0 + X' D X T^-1 tx - X' D X T^-1 X' w0",
            "multiply out",
        ),
        ("X' w0 + X' D X T^-1 tx - X' D X T^-1 X' w0 = tx", "X' D X T^-1 = I"),
    ]


def test_a_reason_names_the_block_of_a_hypothesis_that_is_used(lecture_claims):
    reason = texts(lecture_claims["pc_mean"])[-2][1]
    assert "P1' P2 = 0" in reason and "[P1, P2] is orthogonal" in reason


def test_the_gap_of_an_inequality_is_a_square(lecture_claims):
    assert texts(lecture_claims["congruence"])[-1] == (
        "C (B - A) C' >= 0",
        "a product Z' F Z with F semidefinite, since A <= B",
    )


def test_no_injection_or_needless_pseudoinverse_is_shown(proofs):
    for claim, found in proofs:
        text = " ".join(show(line) for line in found.lines)
        assert "zeros" not in text and "[I" not in text, claim.name
        assert "^+" not in text or "^+" in show(claim) or "rank" in show(claim), claim.name


def test_a_lecture_keeps_its_own_steps_and_reasons():
    for result in check(lecture("least_squares"), repairs=False, jobs=1):
        found = proof(result)
        assert found.authored and len(found.lines) <= 10
        steps = [(x, x.reason) for part in found.derivations for x in part.steps.facts]
        assert steps == [(x, x.reason) for x in result.claim.statement.facts]


def test_a_conditional_proof_says_what_it_assumed(result_of):
    line, reason = texts(result_of("let A : n x n", "claim A^-1 A = I"))[0]
    assert line == "A is invertible" and reason.startswith("assumed")


def test_a_false_claim_has_no_proof(lecture_claims):
    assert proof(lecture_claims["slip_weights_sum"]) is None
