import pytest

from theory import parse
from theory.language import content_key, core_of


def last(lines):
    return parse(lines.replace(" | ", "\n")).claims[-1]


@pytest.mark.parametrize(
    ("lines", "kept"),
    [
        ("let A, B : n x n | define C = A B | claim A = A", "A"),
        ("let A, B, D : n x n | define C = A B | claim C = C", "A B C"),
        ("let A, B : n x n | assume B > 0 | claim A = A", "A B"),
        ("let A : n x p | let X, Z : n x p, full column rank | claim A = A", "A X"),
        ("let X, Z : n x p, full column rank | claim Z = Z", "Z"),
        ("let A : n x n | let X : m x p, full column rank | claim A = A", "A"),
        ("let A : n x n | let X : m x 2, full column rank | claim A = A", "A X"),
        ("let A : n x n | let Z : n x (n - p) | let W : q x p, full row rank | claim A = A", "A Z W"),
        ("let A : n x n | let K : n x n, skew, invertible | claim A = A", "A K"),
        ("let A, B : n x n | let u : n x 1, random, mean 0, cov B B' | claim A = A", "A"),
        ("let A, B : n x n | let u : n x 1, random, mean 0, cov B | claim A = A", "A B u"),
        ("let A : n x n | let v : n x 1 | let u : n x 1, random, mean A^-1 v, cov I | claim A = A", "A v u"),
        ("let A : n x n | let v : n x 1 | let u : n x 1, random, mean v, cov I | claim u = u", "v u"),
    ],
)
def test_a_core_keeps_what_can_bear_on_the_claim(lines, kept):
    assert list(core_of(last(lines)).scope.names) == kept.split()


def test_a_key_survives_edits_that_cannot_bear_on_the_claim():
    key = content_key(core_of(last("let A : n x n | claim a: A' = A")))
    assert content_key(core_of(last("let v : m x 1 | let A: n x n | claim v = v | claim b: A^T=A"))) == key
    assert content_key(core_of(last("let A : n x n, symmetric | claim a: A' = A"))) != key
    assert content_key(core_of(last("let A : n x n | assume n > 1 | claim a: A' = A"))) != key


def test_sections_with_one_title_are_two():
    model = parse("section S\nlet A : n x n\nclaim A = A\nclaim A' = A'\nsection S\nclaim 1 = 1\n")
    assert [len(section.claims) for section in model.sections] == [2, 1]
    assert all(claim in claim.scope.section.claims for claim in model.claims)


@pytest.mark.parametrize(
    ("line", "statement", "spoilt"),
    [
        ("let C : n x n, symetric", "A = A", False),
        ("let C : n x n, symetric", "C = C", True),
        ("let C : m x q, ful column rank", "A = A", False),
        ("let C : n x q, ful column rank", "A = A", True),
        ("let C : n x n, skew, invertble", "A = A", True),
        ("let C : n x (n - q), symetric", "A = A", True),
        ("let u : n x 1, random, cov B", "A = A", False),
        ("let u : n x 1, random, cov B", "B = B", True),
        ("let u : n x 1, random, cov D", "B = B", True),
        ("let u : n x 1, random, mean 0, cov AB", "A = A", True),
        ("let B : n x n, symmetric", "D = D", True),
        ("let I : n x n, symetric", "A I = A", True),
        ("let k : scalar, postive", "A^k = A^k", True),
        ("let C : n x n, $", "A = A", True),
    ],
)
def test_a_faulty_let_spoils_what_it_could_bear_on(line, statement, spoilt):
    claim = last(f"let A, B : n x n | define D = 2 B | {line} | claim {statement}")
    assert (claim.problem and claim.problem.kind) == ("scope" if spoilt else None)
