"""Each method proves a claim of its own kind, the claims above always lead, and what is left is readable."""

import re
from pathlib import Path

import pytest

from proofs_checks import check
from proofs_checks.engine.checking import check_claim
from proofs_checks.kernel import verify
from proofs_checks.prover import methods, prove
from proofs_checks.prover.link import LinkSearch, Stuck
from proofs_checks.prover.precedents import as_lemma
from theory import load, parse
from theory.language import core_of

FOLDER = Path(__file__).parents[2] / "claims"

MATRICES = """let A, B : n x n, symmetric
let P, V : n x n, positive definite
let C : n x n
let X : n x p, full column rank
let u, v : n x 1
let j : index of n
let a, b, k : scalar, positive
let t : scalar
define F = (P + I)^-1 (P + k I)
"""
MODEL = """let X : n x p, full column rank
let beta : p x 1
let sigma, k : scalar, positive
let Y : n x 1, random, mean X beta, cov sigma^2 I
let K : p x p, positive definite
define S = X'X
"""
BASIS = """let T1 : (r + s) x r
let T2 : (r + s) x s
let M : (r + s) x (r + s), positive semidefinite
assume [T1, T2] is orthogonal
"""
SYSTEM = """let Z : n x m, full column rank
let X : (2 n) x p
let W : 2 x 2, positive definite
assume kron(I(2), Z)' X is full column rank
"""
EXAMPLES = {
    "by_a_known_order": (MATRICES, "A < B => tr(X'A X) < tr(X'B X)"),
    "by_dropping_outer_products": (MATRICES, "P - (P^-1 + I)^-1 + F u u'F' > 0"),
    "by_monotone_function": (MATRICES, "norm((P + I)^-2 u) <= norm((P + I)^-1 u)"),
    "by_farebrother": (MATRICES, "F (u - v)(u - v)'F' <= k F V F' <=> (u - v)'V^-1 (u - v) <= k"),
    "by_written_eigenvalues": (MATRICES, "t P (P + I)^-1 <= I => t lmax(P) <= lmax(P) + 1"),
    "by_interlacing": (MATRICES, "eig(A + B)[j] <= eig(A)[j] + eig(B)[1]"),
    "by_ky_fan": (MATRICES, "A[1, 1] + A[2, 2] <= eig(A)[1] + eig(A)[2]"),
    "by_entries_of_a_spectrum": (MATRICES, "eig(A + t I) = eig(A) + t ones(n)"),
    "by_spectral_mapping": (MATRICES, "eig(P^3)[j] = eig(P)[j]^3"),
    "by_products_of_eigenvalues": (MATRICES, "det(A + t I) = prod(j, eig(A)[j] + t)"),
    "by_rational_function": (MATRICES, "a <= b => a / (a + k) <= b / (b + k)"),
    "by_each_eigenvalue": (MATRICES, "a <= b => (P + b V)^-1 P (P + b V)^-1 <= (P + a V)^-1 P (P + a V)^-1"),
    "by_congruence": (SYSTEM, "X' kron(W, Z (Z'Z)^-1 Z') X > 0"),
    "by_transitivity": (MATRICES, "det(P) <= a lmax(A) and lmax(A) <= b => det(P) <= a b"),
    "by_both_signs": (MATRICES, "abs(eig(A)[j] - eig(B)[j]) <= norm(A - B)"),
    "by_a_classic": (MATRICES, "det(a I + t u v') = a^(n - 1) (a + t v'u)"),
    "by_classics_together": (MATRICES, "norm(eig(A) - eig(B)) <= norm(A - B)"),
    "by_simpler_ranks": (MATRICES, "rank(C C^+ P C C^+) = rank(C)"),
    "by_inverting": (MATRICES, "a <= 1 => a (P + V)^-1 <= (P / a + V)^-1"),
    "by_paired_terms": (MATRICES, "(P + V)^-1 + (P + C C')^-1 <= V^-1 + P^-1"),
    "by_tangent_of_inverse": (MATRICES, "P - P (P + V)^-1 P <= t^2 P + (1 - t)^2 V"),
    "by_a_simpler_hypothesis": (MATRICES, "(P + V)^-1 (P + A) (P + V)^-1 <= P^-1 => A <= 2 V + V P^-1 V"),
    "by_block_pivot": (MATRICES, "[P, C; C', V] >= 0 => C + C' <= k P + V / k"),
    "by_complement": (MATRICES, "C V^-1 C' <= P => [k P, C; C', V / k] >= 0"),
    "by_best_weight": (MATRICES, "(X'V^-1 X)^-1 <= (X'X)^-1 X'V X (X'X)^-1"),
    "by_best_gain": (MATRICES, "(P^-1 + k V^-1)^-1 <= C P C' + (I - C) V (I - C)' / k"),
    "by_chord": (MATRICES, "a I <= V <= b I => 4 a b X'V X <= (a + b)^2 X'X (X'V^-1 X)^-1 X'X"),
    "by_matrix_risk": (
        MODEL,
        "beta'(2 K^-1 + S^-1)^-1 beta <= sigma^2 => MSE[(S + K)^-1 X'Y, beta] <= MSE[S^-1 X'Y, beta]",
    ),
    "by_tangent_of_determinant": (MATRICES, "2 det(2 (P^-1 + V^-1)^-1) <= det(P) + det(V)"),
    "by_blocks_of_a_basis": (BASIS, "M <= T2 T2' => M T1 = 0"),
}


def test_every_method_has_an_example():
    assert set(EXAMPLES) == {method.__name__ for method in methods.METHODS}


@pytest.fixture
def by_method(monkeypatch):
    """Proves a claim so that only this method may start on a conclusion. Its parts may use anything."""

    def proof(name, claim):
        def attack(search, goal, top):
            [method] = [method for method in methods.METHODS if method.__name__ == name]
            return method(methods.Planner(search.context, methods.METHODS), *goal)

        monkeypatch.setattr(LinkSearch, "_attack", attack)
        return prove(claim)

    return proof


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_method_proves_its_example(by_method, name):
    declarations, statement = EXAMPLES[name]
    claim = core_of(*parse(f"{declarations}claim {statement}").claims)
    assert not verify(claim, by_method(name, claim)).conditions


@pytest.mark.parametrize(
    ("name", "statement"),
    [
        ("by_a_known_order", "A <= B => tr(X'A X) < tr(X'B X)"),
        ("by_farebrother", "u u' <= k V <=> u'V^-1 u < k"),
        ("by_interlacing", "eig(A + B)[j] <= eig(A)[j] + eig(B)[j]"),
        ("by_spectral_mapping", "eig(A^2)[j] = eig(A)[j]^2"),
        ("by_each_eigenvalue", "F <= I"),
        ("by_rational_function", "a <= b => a / (a + k) < b / (b + k)"),
    ],
)
def test_a_method_is_stuck_on_a_claim_that_is_nearly_its_own(by_method, name, statement):
    with pytest.raises(Stuck):
        by_method(name, core_of(*parse(f"{MATRICES}claim {statement}").claims))


@pytest.mark.parametrize(
    "name", ["course/eigenvalues", "course/shrinkage", "theorems/papers", "theorems/textbooks"]
)
def test_each_claim_gets_the_verdict_of_its_key(name):
    wrong = {}
    for claim in load(FOLDER / f"{name}.claims").claims:
        is_true = re.match(r"[^#\n]*# true", claim.span.source.text[claim.span.end :])
        if (verdict := check_claim(claim).verdict) != ("proved" if is_true else "refuted"):
            wrong[claim.name] = verdict
    assert not wrong


def test_a_proof_on_eigenvalues_names_what_it_rests_on():
    trace, order = (
        check_claim(claim)
        for claim in parse(
            f"{MATRICES}claim tr(A) = sum(j, eig(A)[j])\nclaim A <= B => eig(A)[j] <= eig(B)[j]"
        ).claims
    )
    assert trace.rests_on == ("spectral_theorem",)
    assert order.rests_on == ("eigenvalue_order_theorem",)


def test_a_classic_whose_rest_is_not_shown_leaves_the_prover_stuck():
    model = parse("let A, B : n x n\nclaim tr(A B) <= eig(A + A')' eig(B + B')")
    with pytest.raises(Stuck):
        prove(core_of(*model.claims))


def last(text):
    return list(check(parse(text), repairs=False, jobs=1))[-1]


def test_equivalences_above_are_chained_in_both_directions(monkeypatch):
    *_, first, second, whole = load(FOLDER / "course" / "leading.claims").claims
    lemmas = [as_lemma(claim, claim.name, check_claim(claim).certificate) for claim in (first, second)]

    def attack(search, goal, top):
        return methods.follow(methods.Planner(search.context, []), search.precedents(), goal)

    monkeypatch.setattr(LinkSearch, "_attack", attack)
    certificate = prove(whole, earlier=lambda: lemmas)
    assert not verify(whole, certificate).conditions
    assert {"s1", "s2"} <= {entry["key"] for entry in certificate["lemmas"]}


def test_each_step_towards_a_dominance_theorem_is_proved_alone_too():
    assert {check_claim(claim).verdict for claim in load(FOLDER / "course" / "leading.claims").claims} == {
        "proved"
    }


def test_small_steps_lead_to_a_theorem_that_is_out_of_reach():
    results = check(load(FOLDER / "theorems" / "chains.claims"), repairs=False, jobs=1)
    assert {result.claim.name: result.verdict for result in results if result.verdict != "proved"} == {}


def test_a_define_is_left_whole_where_only_its_properties_matter(monkeypatch):
    [claim] = parse(
        """let X : n x p, full column rank
let K, B : p x p, positive definite
define A = X'X + K
claim tr(A^-1 B) + tr(B^-1 A) >= 2 p"""
    ).claims
    attack = LinkSearch._attack

    def only_generalised(search, goal, top):
        return search._generalised(goal) if search.general else attack(search, goal, top)

    monkeypatch.setattr(LinkSearch, "_attack", only_generalised)
    certificate = prove(claim)
    assert not verify(claim, certificate).conditions
    assert "let A : p x p, positive definite" in certificate["lemmas"][-1]["text"]


def test_what_is_left_to_prove_is_in_the_defines_and_has_plain_inverses():
    result = last(
        """let A : n x n
let B : n x n, positive definite
define H = A + B^-1
claim H H = -I => tr(H^-1) + tr(B B^-1) = n"""
    )
    assert result.verdict == "tested"
    assert result.remaining == "tr(H) = 0"
