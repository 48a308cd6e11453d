import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import theory
from proofs_checks.exact import Generator, Seeded, draw, evaluate, holds
from proofs_checks.exact.matrix_families import STYLES
from theory.language.properties import PROPERTIES

COMPONENTS = """let X : n x (q + r), full column rank
let P1 : (q + r) x q
let P2 : (q + r) x r
let L1 : q x q, diagonal, positive definite
let L2 : r x r, diagonal, positive definite
assume [P1, P2] is orthogonal
assume X'X = [P1, P2] diag(L1, L2) [P1, P2]'
"""


class Simplest:
    def choose(self, count):
        assert count >= 1
        return 0


def scope_of(text):
    claim = theory.parse(f"{text}\nclaim 1 = 1").claims[0]
    assert claim.problem is None
    return claim.scope


def meets(instance, scope):
    return all(holds(fact, instance, scope) for fact in scope.hypotheses)


@pytest.mark.parametrize("name", PROPERTIES)
def test_each_property_is_met_by_construction_in_every_style(name):
    shape = {"SQUARE": "n x n", "ANY": "m x n", "SCALAR": "scalar"}[PROPERTIES[name].said_of.name]
    scope = scope_of(f"let A : {shape}, {name}")
    generator, choices = Generator(scope), Seeded()
    for style in STYLES * 5:
        assert meets(generator.draw(choices, style=style), scope)


@pytest.mark.parametrize(
    "text",
    [
        COMPONENTS,
        "let A : m x n\nlet G : n x m\nassume A G A = A and G A G = G",
        "let A, B : n x n, positive definite\nassume A B = B A and A <= B",
        "let A : n x n, symmetric\nlet a, b : scalar, positive\nassume a I <= A <= b I",
        "let A : n x n, symmetric\nlet u : n x 1\nassume A u = lmax(A) u and norm(u) = 1",
        "let A : n x n\nlet P, Q : n x n, positive definite\nassume A' P + P A + Q = 0",
        "let A : m x n\nassume rank(A) = 2",
        "let B : n x n\nassume B^2 = -I",
        "let X : n x p, full column rank\nassume X X^+ ones(n) = ones(n) and n > p + 1",
        "let A : p x n\nlet m : n x 1\nlet Y : n x 1, random, mean m, cov I\nassume E[A Y] = ones(p)",
    ],
)
def test_hypotheses_are_met_often_and_beyond_size_one(text):
    scope = scope_of(text)
    generator, choices = Generator(scope), Seeded()
    found = [instance for _ in range(30) if (instance := generator.draw(choices, largest=4))]
    assert len(found) >= 20
    assert all(meets(instance, scope) for instance in found)
    assert any(min(instance.sizes.values()) > 1 for instance in found)


def test_choice_zero_gives_the_simplest_instance():
    scope = scope_of("let A : m x n\nlet S : n x n, positive definite\nlet s : scalar, positive")
    values = {"A": [["0"]], "S": [["1"]], "s": [["1"]]}
    assert draw(scope, Simplest()).to_json() == {"sizes": {"m": 1, "n": 1}, "values": values}


def test_plain_draws_are_integers_of_every_rank():
    generator, choices = Generator(scope_of("let S : n x n, positive semidefinite")), Seeded()
    matrices = [generator.draw(choices, sizes={"n": 3}).values["S"] for _ in range(200)]
    assert {matrix.rank() for matrix in matrices} == {0, 1, 2, 3}
    assert all(x.q == 1 for matrix in matrices for x in matrix.entries())


def test_premises_hold_and_terms_exist():
    claim = theory.parse("let A, B : n x n\nclaim A B = B A => (A - B)^-1 = A").claims[0]
    (link,) = claim.statement.links
    for seed in range(10):
        if instance := draw(claim.scope, Seeded(seed), link.premises, link.conclusions[0].terms, largest=3):
            assert holds(link.premises[0], instance, claim.scope)
            assert evaluate(link.conclusions[0].left, instance, claim.scope).det()
            return
    pytest.fail("no instance")


def test_what_cannot_be_met_gives_nothing():
    assert draw(scope_of("let A, B : n x n\nassume A B - B A = I"), Seeded()) is None
    assert draw(scope_of("let X : n x p, full column rank"), Seeded(), sizes={"n": 2, "p": 3}) is None


def test_a_wrong_style_or_size_is_refused():
    with pytest.raises(ValueError, match="style must be one of"):
        draw(scope_of("let A : n x n"), Seeded(), style="odd")
    with pytest.raises(ValueError, match="at least 1"):
        draw(scope_of("let A : n x n"), Seeded(), sizes={"n": 0})


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.data())
def test_hypothesis_can_drive_the_generator(data):
    class Drawn:
        def choose(self, count):
            return data.draw(st.integers(0, count - 1))

    scope = scope_of(COMPONENTS)
    instance = draw(scope, Drawn(), largest=2)
    assert instance is None or meets(instance, scope)
