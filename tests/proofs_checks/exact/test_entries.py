"""Subscripts, sums and indices at exact instances."""

import pytest
from flint import fmpq, fmpq_mat

from proofs_checks.exact import Instance, Search, Undefined, evaluate, first_false
from proofs_checks.exact.choices import Seeded
from proofs_checks.exact.generator import Generator
from theory import parse

LINES = "let A : n x n\nlet u : n x 1\nlet i, j : index of n\n"
MODEL = parse(LINES + "claim u[i] = u[j]")
VALUES = {"A": fmpq_mat([[1, 2, 3], [4, 5, 6], [7, 8, 10]]), "u": fmpq_mat([[2], [0], [-1]])}


def at(i=1, j=3):
    return Instance({"n": 3}, {**VALUES, "i": fmpq_mat([[i]]), "j": fmpq_mat([[j]])})


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("A[i, j]", [[3]]),
        ("A[n, 1]", [[7]]),
        ("A[j, :]", [[7, 8, 10]]),
        ("A[2:n, 1:n-1]", [[4, 5], [7, 8]]),
        ("A[-i, -j]", [[4, 5], [7, 8]]),
        ("u'[-2]", [[2, -1]]),
        ("sum(i, A[i, j]) + u[i]", [[21]]),
        ("sum(i, sum(i, u[i]) A[i, i])", [[16]]),
        ("sum(i, sum(j, A[i, j] u[j]))", [[5]]),
        ("prod(i, A[i, i])", [[50]]),
    ],
)
def test_a_term_has_its_value(text, rows):
    assert evaluate(MODEL.formula(text).term, at(), MODEL.scope) == fmpq_mat(rows)


def test_a_sum_does_not_exist_if_one_term_does_not():
    with pytest.raises(Undefined):
        evaluate(MODEL.formula("sum(i, 1 / u[i])").term, at(), MODEL.scope)


@pytest.mark.parametrize("place", [0, 4, -1, fmpq(3, 2)])
def test_an_index_out_of_its_range_is_no_counterexample(place):
    claim = MODEL.claims[0]
    with pytest.raises(ValueError, match="from 1 to n"):
        first_false(claim, claim.statement.links[0], at(i=place))


def test_indices_are_drawn_all_over_their_range_and_both_equal_and_apart():
    generator = Generator(MODEL.scope)
    draws = [generator.draw(Seeded(seed), sizes={"n": 3}).values for seed in range(80)]
    assert len({(str(values["i"]), str(values["j"])) for values in draws}) == 9
    assert {int(values["i"][0, 0]) for values in draws} == {1, 2, 3}


@pytest.mark.parametrize(
    ("statement", "size"),
    [
        ("u[i] = u[j]", 2),
        ("I(n)[i, j] = 0", 1),
        ("i < j => A[i, j] = A[j, i]", 2),
        ("(for all i: u[i] > 0) => sum(i, u[i]^2) >= sum(i, u[i])^2", 2),
        ("i != j => sum(i, u[i]) = u[i] + u[j]", 3),
    ],
)
def test_a_counterexample_is_shrunk_to_the_least_size(statement, size):
    claim = parse(f"{LINES}claim {statement}").claims[0]
    assert Search(claim, claim.statement.links[0]).run("thorough").counterexample.sizes == {"n": size}


def test_a_sum_with_too_many_terms_is_not_written_out():
    claim = parse("let A : 200 x 200\nlet i, j : index of 200\nclaim sum(i, sum(j, A[i, j]^3)) = 0").claims[0]
    assert Search(claim, claim.statement.links[0]).run("thorough").instances == 0
