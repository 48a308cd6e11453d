from pathlib import Path

import pytest

from proofs_checks.exact.narrowing import narrowings
from theory import load, parse
from theory.language import core_of
from theory.lectures import lectures


def facts(claim):
    return [narrowing.fact for narrowing in narrowings(core_of(claim))]


def test_the_three_ways_to_narrow_a_claim_are_reported():
    claims = load(Path(__file__).parents[2] / "fixtures" / "faults" / "narrowed.claims").claims
    assert list(map(facts, claims)) == [["n = p"], ["A B is symmetric and A B >= 0"], ["n > p"]]


@pytest.mark.parametrize(
    ("lines", "forced"),
    [
        ("let X : n x p, full column rank, full row rank | claim X = X", ["n = p"]),
        ("let X : n x p, full column rank | let Z : p x n, full column rank | claim X = X", ["n = p"]),
        ("let X : n x p | claim X'X = I => X = X", ["n >= p"]),
        ("let X : n x p | assume n >= p and p >= n | claim X = X", ["n = p"]),
        ("let X : n x p | let Z : n x (n - p) | claim X = X", ["n > p"]),
        ("let A : n x n | claim A = A and tr(I(n - 2)) >= 0", ["n > 2"]),
        ("let A : n x n, symmetric, skew | claim A A = A", ["A = 0"]),
        ("let A : n x n, skew, positive semidefinite | claim A A = A", ["A = 0"]),
        ("let A : n x n, skew, diagonal | claim A A = A", ["A = 0"]),
        ("let A : n x n, skew, invertible | claim A = A", ["n > 1"]),
        ("let A : n x n, positive semidefinite | assume tr(A) <= 0 | claim A A = A", ["A = 0"]),
        ("let v : n x 1, nonzero | assume v v' is invertible | claim v = v", ["n = 1"]),
        ("let P : n x n, projector | assume tr(P) = 3 | claim P = P", ["n > 2"]),
        ("let P : n x n, projector, invertible | assume tr(P) = 2 | claim P = P", ["P = I", "n = 2"]),
        ("let s : scalar | let u : scalar, random, mean 0, cov -s^2 | claim s^2 = s", ["-s^2 >= 0", "s = 0"]),
        (
            "let r : scalar | let x, e : scalar, random, mean 0, cov 1"
            " | assume Var[x + e] = 2 + 2 r | claim r r = r",
            ["r = 0"],
        ),
        ("let X : n x p, full column rank | assume n > p | claim tr(I(n - p)) = n - p", []),
        ("let X : n x p, full column rank | claim X'X = I => X = X", []),
        ("let A, B : n x n | assume A = 0 and B > 0 | claim A B = 0", []),
        ("let A : n x p | claim A'A = 0 => A = 0", []),
        ("let A : n x p | assume n = p | claim A = A", []),
        ("let A : n x n | let u : n x 1, random, mean 0, cov A A' + I | claim u = u", []),
        ("let P : n x n, projector | let u : n x 1, random, mean 0, cov I - P | claim u = u", []),
    ],
)
def test_what_is_forced_and_not_stated_is_reported(lines, forced):
    (claim,) = parse(lines.replace(" | ", "\n")).claims
    assert facts(claim) == forced


def test_a_bound_is_not_guessed_where_instances_beyond_it_are_only_rare():
    corpus = load(Path(__file__).parents[2] / "claims" / "identities.claims")
    assert facts(next(x for x in corpus.claims if x.name == "id_cookbook_176")) == ["q > 1"]


def test_nothing_false_is_said_of_the_lectures():
    found = {fact for model in lectures() for x in model.claims if not x.slip for fact in facts(x)}
    assert found <= {"n > p0", "n > p1"}  # both follow from the rank of the part of X1 outside X0
