"""Triggers, the matcher that fires them, and the choice of earlier claims."""

import pytest

from proofs_checks.algebra.patterns import Written, matches
from proofs_checks.kernel import functions, library, translation, verify
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.setting import Setting
from proofs_checks.prover import Precedents, Stuck, limits, prove
from proofs_checks.prover.stock import stock_lemma
from proofs_checks.prover.triggers import Trigger, all_triggers, read_triggers
from theory import parse
from theory.language import core_of, operators, parse_term, type_term

SCOPE = "let A, B, C : n x n\nlet X : n x p\nlet u, v : n x 1\nlet s : scalar\n"


def values_of(pattern, subject, written):
    """The matches of a pattern, and a way to name what they should be."""
    [claim] = parse(f"{SCOPE}claim {subject} = {subject}").claims
    [link] = claim.statement.links
    translator = Setting(claim, link).translator

    def poly(text):
        return translator.poly(type_term(parse_term(text), claim.scope))

    known = Written(translator, link.conclusions[0].terms if written else [])
    found = matches(type_term(parse_term(pattern), claim.scope), poly(subject), known, {})
    return [{name: A for name, A in values.items() if isinstance(A, Poly)} for values in found], poly


@pytest.mark.parametrize(
    ("pattern", "subject", "expected"),
    [
        ("det(A B)", "det(C C' B)", {"A": "C C'", "B": "B"}),
        ("rank(X'X)", "rank(X' A' A X)", {"X": "A X"}),
        ("tr(A hadamard(B, C))", "tr(B hadamard(A, A) C)", {"A": "C B", "B": "A", "C": "A"}),
        ("rank([A, X])", "rank([B + C, A X])", {"A": "B + C", "X": "A X"}),
        ("lmax(u u')", "lmax(A v v' A')", {"u": "A v"}),
        ("rank(s A)", "rank(3 B)", {"s": "3", "A": "B"}),
    ],
)
def test_a_pattern_is_found_in_what_has_been_multiplied_out(pattern, subject, expected):
    found, poly = values_of(pattern, subject, written=False)
    assert {name: poly(text) for name, text in expected.items()} in found


def test_factors_that_are_sums_are_found_only_where_they_were_written():
    found, poly = values_of("det(A B)", "det((A + B) (A - C))", written=True)
    assert found == [{"A": poly("A + B"), "B": poly("A - C")}]
    assert values_of("det(A B)", "det((A + B) (A - C))", written=False)[0] == []


@pytest.mark.parametrize(("pattern", "subject"), [("rank(A)", "rank(X)"), ("det(A A)", "det(B C)")])
def test_shapes_and_repeated_variables_must_agree(pattern, subject):
    assert values_of(pattern, subject, written=True)[0] == []


def test_a_trigger_is_read_from_the_comment_below_its_claim():
    text = "claim one: A = A\n    # trigger (level 2, written 1, patient): det(A) and A^+\nclaim two: B = B\n"
    patterns = parse_term("det(A)"), parse_term("A^+")
    assert list(read_triggers(text)) == [
        Trigger("one", patterns, ("det", "pinv"), 2, written=1, patient=True)
    ]


@pytest.mark.parametrize("trigger", all_triggers(), ids=lambda trigger: trigger.name)
def test_each_trigger_is_well_formed_in_the_scope_of_its_lemma(trigger):
    lemma = {**library("laws"), **library("theorems")}.get(trigger.name) or stock_lemma(trigger.name).claim
    assert all(type_term(pattern, lemma.scope).args or pattern.op == "ones" for pattern in trigger.patterns)


def test_a_function_of_the_kernel_is_translated_with_no_entry_of_its_own():
    shared = functions.FUNCTIONS.keys() & operators.OPERATORS.keys()
    assert shared <= translation.OPERATORS.keys()
    assert functions.FUNCTIONS.keys() - shared == {
        "adjugate",
        "adjugate_slope",
        "eigenbasis",
        "eigenvector",
        "name",
        "place",
    }


def section(text):
    claims = [core_of(claim) for claim in parse(text).claims]
    asked = []

    def certificate(place):
        asked.append(place)
        return claims[place], prove(claims[place])

    return claims, Precedents(claims.__getitem__, certificate), asked


def test_a_claim_far_above_serves_as_a_lemma_and_few_are_asked_for():
    filler = "".join(f"claim tr({k} A) = {k} tr(A)\n" for k in range(2, 100))
    claims, precedents, asked = section(
        "let A, B, C, D : n x n, positive semidefinite\nclaim sqrt(A) <= sqrt(A + B)\n"
        f"{filler}claim tr(sqrt(C)) <= tr(sqrt(C + D))"
    )
    with pytest.raises(Stuck):
        prove(claims[-1])
    certificate = prove(claims[-1], earlier=lambda: precedents.lemmas(len(claims) - 1))
    assert verify(claims[-1], certificate).conditions == ()
    assert 0 in asked
    assert len(asked) == limits.MOST_PRECEDENTS


def test_the_candidates_lie_above_and_do_not_depend_on_what_is_below():
    text = "let A : n x n\n" + "".join(f"claim det({k} A) = det(A {k})\n" for k in range(2, 60))
    whole, part = section(text)[1], section(text)[1]
    whole.candidates(57)
    assert whole.candidates(40) == part.candidates(40)
    assert max(whole.candidates(40)) == 39
    assert len(whole.candidates(40)) == limits.MOST_CANDIDATES
