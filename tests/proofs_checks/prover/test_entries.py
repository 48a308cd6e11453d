"""Claims with subscripts, sums and defines with parameters, from the verdict to the lemma and the repair."""

import pytest

from proofs_checks import check
from proofs_checks.engine.checking import check_claim
from proofs_checks.kernel import verify
from proofs_checks.prover.precedents import as_lemma
from proofs_checks.repairs.search import repairs
from theory import parse
from theory.language import show


def last(text):
    return list(check(parse(text), repairs=False, jobs=1))[-1]


def test_a_lemma_is_applied_at_another_index_and_carries_its_defines_and_conditions():
    text = """let A : n x n, symmetric
define gap(A, k) = lmax(A) - A[k, k]
define own(z) = z
let d : scalar, 0 < own(d) < 1
let Y : 1 x 1, random, mean own(d), cov 1
let i, j : index of n
define k = gap(A, i)
claim k >= 0 and E[Y] < 1
"""
    result = last(text)
    lemma = as_lemma(result.claim, "lemma", result.certificate)
    assert list(map(show, lemma.claim.scope.hypotheses)) == list(map(show, result.claim.scope.hypotheses))
    later = parse(text + "claim gap(A, j) >= 0").claims[-1]
    steps = [["size", [["1", ["n"]]]], ["var", "A"], ["var", "j"], ["var", "d"], ["identity", 0]]
    steps += [["size", [["1", []]]], ["identity", 5], ["sum", 5, 5, [["1", 6], ["-1", 3]]]]
    steps += [["given", kind, poly] for poly in (3, 7) for kind in ("semidefinite", "invertible")]
    steps.append(["instance", "lemma", 0, {"n": 0}, {"A": 1, "i": 2, "d": 3}, [8, 9, 10, 11], 0])
    assert verify(later, {"lemmas": lemma.entries, "links": [{"assumed": [], "steps": steps}]}) == ((), ())


def test_a_quotient_under_a_sum_has_to_exist_at_every_index():
    result = last("let u : n x 1\nlet i : index of n\nclaim u[i] != 0 => sum(i, u[i] / u[i]) = n")
    assert result.verdict == "conditional"
    assert list(map(show, result.conditions)) == ["(for all i: u[i] is invertible)"]


def test_what_is_left_to_prove_is_shown_with_subscripts():
    text = "let A : n x n\nlet i, j : index of n\nclaim A A = -I => tr(A) A[i, j] = 0"
    assert last(text).remaining == "tr(A) A[i, j] = 0"


@pytest.mark.parametrize(
    ("statement", "repair"),
    [
        ("S'[i, j] = S[i, j]", "S'[i, j] = S[j, i]"),
        ("diag(u)[i, j] = 0", "i != j"),
        ("tr(S) = sum(i, S[i, j])", "tr(S) = sum(i, S[i, i])"),
        ("sum(i, (u[i] - mean(u))^2) = u'u - mean(u)^2", "sum(i, (u[i] - mean(u))^2) = u' u - n mean(u)^2"),
        ("mean(u + v) = mean(u) + mean(u)", "mean(u + v) = mean(u) + mean(v)"),
        ("S'S = sum(i, S[i, :] S[i, :]')", "S' S = sum(i, S[i, :]' S[i, :])"),
    ],
)
def test_a_slip_in_a_subscript_a_sum_or_a_use_is_repaired(statement, repair):
    lines = "let S : n x n\nlet u, v : n x 1\nlet i, j : index of n\ndefine mean(z) = sum(i, z[i]) / n\n"
    assert repairs(check_claim(parse(f"{lines}claim {statement}").claims[0]))[0].text == repair
