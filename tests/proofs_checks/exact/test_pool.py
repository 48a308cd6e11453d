from pathlib import Path

import pytest
from flint import fmpq_mat

import theory
from proofs_checks.exact import Instance, Pool, Screen, Sifted, Undefined, completed, first_false, truth
from proofs_checks.exact.shelf import shelf_of
from theory.language import parse_statement

LETS = """let X : n x p, full column rank
let S : n x n, positive definite
let y : n x 1, random, mean 0, cov S
"""


def claim_of(statement):
    return theory.parse(f"{LETS}claim {statement}").claims[0]


def pool_of(statement):
    claim = claim_of(statement)
    return Pool(claim, claim.statement.links[0])


def test_every_point_meets_the_hypotheses_and_premises():
    pool = pool_of("X X' <= S => X'S^-1 X <= I")
    facts = (*pool.claim.scope.hypotheses, *pool.link.premises)
    for stream in (pool.generic(), pool.assorted(12), pool.hostile(3000), pool.at({"n": 2, "p": 1}, 5)):
        points = list(stream)
        assert len(points) >= 3
        assert all(truth(point, fact) for point in points for fact in facts)
    assert pool.counterexample(3000) is None


def test_a_stream_gives_the_same_points_again_and_no_more_for_less_work():
    pool = pool_of("S >= 0")
    few, many = list(pool.hostile(500)), list(pool.hostile(2000))
    assert few == list(pool.hostile(500)) == many[: len(few)] != many


def test_points_do_not_depend_on_what_was_drawn_for_other_claims():
    def drawn():
        pool = pool_of("X X' <= S => X'S^-1 X <= I")
        return [point.instance() for point in (*pool.hostile(2000), *pool.assorted(8))], pool.meter.work

    shelf_of.cache_clear()
    alone = drawn()
    shelf_of.cache_clear()
    other = pool_of("X X' <= S => S^-1 X != 0")
    assert list(other.assorted(20)) and other.counterexample(9000) is None
    assert drawn() == alone


def test_assorted_points_are_not_all_above_the_identity():
    pool, order = pool_of("S = S"), claim_of("S >= I").statement.facts[0]
    assert {truth(point, order) for point in pool.assorted(8)} == {True, False}


def test_a_counterexample_that_generic_points_miss_is_found_and_shrunk():
    pool = pool_of("X'X != I")
    assert pool.counterexample() is None
    instance = pool.shrunk(pool.counterexample(5000), 2000)
    assert instance.sizes == {"n": 1, "p": 1}
    assert first_false(pool.claim, pool.link, instance) == pool.link.conclusions[0]


@pytest.mark.parametrize(
    ("sizes", "values"),
    [
        ({"n": 1}, {}),
        ({"n": 1, "p": 0}, {}),
        ({"n": 1, "p": 1.0}, {}),
        ({"n": 2, "p": 1}, {}),
        ({"n": 10**9, "p": 1}, {}),
        ({"n": 1, "p": 1}, {"S": fmpq_mat([[-1]])}),
        ({"n": 1, "p": 1}, {"S": None}),
    ],
)
def test_what_is_no_instance_refutes_nothing(sizes, values):
    claim = claim_of("S < 0")
    good = completed(Instance({}, {}), claim)
    assert first_false(claim, claim.statement.links[0], good)
    with pytest.raises(ValueError, match=r"size|shape|hypothesis"):
        first_false(claim, claim.statement.links[0], Instance(sizes, good.values | values))


@pytest.mark.parametrize(
    ("statement", "outcome"),
    [
        ("Var[X'y] = X'S X", Sifted.HOLDS),
        ("E[norm(y)^2] = tr(S)", Sifted.HOLDS),
        ("(2 I - X (X'X)^-1 X') X - X = 0", Sifted.HOLDS),
        ("[S, 0; 0, I(p)] > 0", Sifted.HOLDS),
        ("Var[X'y] = X'X", Sifted.FAILS),
        ("(X X')^-1 X = X", Sifted.FAILS),
        ("X X = X", Sifted.MISSHAPEN),
        ("X + I = X", Sifted.MISSHAPEN),
        ("X'X + 1 = X'X", Sifted.MISSHAPEN),
        ("I = 2 I", Sifted.UNSURE),
    ],
)
def test_a_raw_fact_is_sifted(statement, outcome):
    claim = claim_of("S = S")
    screen = Screen(next(Pool(claim).assorted(1)), claim.scope)
    assert screen.sift(parse_statement(statement).facts[0]) is outcome


@pytest.mark.parametrize(
    ("statement", "outcome"),
    [
        ("sum(i, X[i, :]' X[i, :]) = X'X", Sifted.HOLDS),
        ("sum(i, row' row) = X'X", Sifted.HOLDS),
        ("sum(i, sum(j, S[i, j] S[j, i])) = tr(S S)", Sifted.HOLDS),
        ("sum(i, S[i, i] sum(i, S[i, i])) = tr(S)^2", Sifted.HOLDS),
        ("sum(i, E[y[i]^2]) = tr(S)", Sifted.HOLDS),
        ("prod(i, 2 S[i, i]) = 2^n prod(j, S[j, j])", Sifted.HOLDS),
        ("sum(i, S[i, i]) = n S[i, i]", Sifted.FAILS),
        ("sum(i, S[i, :] S[i, :]) = S", Sifted.MISSHAPEN),
        ("prod(i, S) = S", Sifted.MISSHAPEN),
    ],
)
def test_a_sum_is_sifted_term_by_term(statement, outcome):
    claim = theory.parse(f"{LETS}let i, j : index of n\ndefine row = X[i, :]\nclaim S = S").claims[0]
    screen = Screen(next(Pool(claim).assorted(1)), claim.scope)
    assert screen.sift(parse_statement(statement).facts[0]) is outcome


def test_sifting_a_raw_fact_agrees_with_evaluating_the_typed_one():
    sure = 0
    for path in sorted((Path(__file__).parents[2] / "claims").glob("*.claims")):
        for claim in theory.load(path).claims:
            for point in Pool(claim).assorted(2, work=300) if claim.statement else ():
                screen = Screen(point, claim.scope)
                for raw, typed in zip(claim.raw.facts, claim.statement.facts, strict=True):
                    try:
                        expected = {True: Sifted.HOLDS, False: Sifted.FAILS}.get(truth(point, typed))
                    except Undefined:
                        expected = Sifted.FAILS
                    if expected and screen.sift(raw) is not Sifted.UNSURE:
                        assert screen.sift(raw) is expected, claim.name
                        sure += 1
    assert sure > 1500
