"""A quantifier is decided by an example or by an argument, and each `ginv` is part of an instance."""

import random
from functools import cache
from itertools import product

import pytest
from flint import fmpq, fmpq_mat

from proofs_checks.engine.checking import check_claim
from proofs_checks.engine.stored_verdicts import evidence, rechecked
from proofs_checks.exact import Instance, Search, Undefined, first_false, holds
from theory import parse

DECLARATIONS = """let A : n x n
let S : n x n, symmetric
let x, y, b : n x 1
let s, t : scalar
let k : scalar, positive
let d : scalar, 0 < d < 1
let i : index of n
let Y : n x 1, random, mean A x, cov k I
"""


@cache
def claim_of(text):
    [claim] = parse(f"{DECLARATIONS}claim {text}").claims
    assert claim.statement, claim.problem
    return claim


def truth_of(text, **given):
    values = {"A": [[1, 0], [0, 0]], "S": [[2, 1], [1, 2]], "x": [[1], [2]], "y": [[0], [1]], "b": [[1], [0]]}
    values |= {"s": [[2]], "t": [[3]], "k": [[1]], "d": [[fmpq(1, 2)]], "i": [[1]], "Y": [[0], [0]]} | given
    claim = claim_of(text)
    instance = Instance({"n": 2}, {name: fmpq_mat(rows) for name, rows in values.items()})
    return holds(claim.statement.facts[0], instance, claim.scope)


DECIDED = {
    "for all x: A A x = A x": True,
    "for all x: x[1] (x[1] - 1) (x[1] + 1) x[2] = 0": False,
    "for all x: E[Y] = A x": True,
    "for all x, k: E[Y'Y] = x'A x + 2 k": True,
    "for all S: tr(S (b y' - y b')) = 0": True,
    "for all A: tr(A (b y' - y b')) = 0": False,
    "for all x: A x = 0 => b'x = 0": True,
    "for all x: A x = 0 => y'x = 0": False,
    "for all x: A x = y => x = 0": True,
    "for all x: x'S x - 2 b'x + 2/3 >= 0": True,
    "for all x: x'S x - 2 b'x + 2/3 > 0": False,
    "for all x: x'S x - 2 b'x + 0.666 >= 0": False,
    "for all x: x'A x + y'x / 1000000 + 1000000 >= 0": False,
    "for all x: x != 0 => x'S x > 0": True,
    "for all x: x != 0 => x'A x > 0": False,
    "for all x: x'x = 1 => x'S x <= 3": True,
    "for all x: x'x <= 1 => x'S x <= 3": True,
    "for all x: norm(b - A b) <= norm(b - A x)": True,
    "for all y: (for some x: S x = y)": True,
    "for all y: (for some x: A x = y)": False,
    "for some x: (for all y: x'A y = b'y)": True,
    "for some x: (for all b: x'A b = y'b)": False,
    "for some x: x != 0 and S x = 0": False,
    "for some x: x != 0 and A x = 0": True,
    "for some x: x'x < 0": False,
    "for some t: t^2 = 2": True,
    "for some t: t^2 = 2 and t^3 > 3": False,
    "for some t: t^2 = 2 and t^3 < -2": True,
    "for all t: (t^2 - 2)^2 > 0": False,
    "for all t: (t^2 - 2)^2 >= 0": True,
    "for all t: (t - 1000)^2 > 1 / 1000000": False,
    "for all t: S + t I is invertible": False,
    "for all k: S + k I is invertible": True,
    "for all t: rank(S + t A) = 2": False,
    "for all t: t t^+ = 1": False,
    "for all k: tr((S + k I)^-1) < 4/3": True,
    "for all k: tr((S + k I)^-1) < 1.333": False,
    "for some t: t^-1 = 0": False,
    "for all d: d^2 < d": True,
    "for some d: d^2 = d": False,
    "for some k: (for all x: x'S x >= k x'x + k x'x)": True,
    "for some k: (for all x: x'A x >= k x'x)": False,
    "for some k: (for all x: k x x' < I)": False,
    "for some s: s > 0 and (for all k: s < k)": False,
    "for some i: y[i] = 1": True,
    "for some i: y[i] = 2": False,
    "for all i: y[i] = 0 => b[i] = 1": True,
    "for some t: t = 1 => s = 1": True,
}
# Each is true at every value that is tried, or false at every one, which shows nothing.
UNDECIDED = [
    "for all x: (x'x)^2 - x'x + 1 >= 0",
    "for some x: (x'x)^2 + 1 = 0",
    "for all t: exp(t) > 0",
    "for all t: t^-1 t = 1",
    "for all t: (t^2 - 2)^-1 != 0",
    "for some x: A^-1 x = b",
    "for some t: A^-1 = t^2 I",
]


@pytest.mark.parametrize("text", DECIDED)
def test_a_quantifier_is_decided_over_its_whole_range(text):
    assert truth_of(text) is DECIDED[text]


@pytest.mark.parametrize("text", UNDECIDED)
def test_no_quantifier_is_decided_by_sampling_or_by_what_does_not_exist(text):
    assert truth_of(text) is None


def random_fact(rng, name):
    """In one scalar t, or in a vector x."""
    atoms = {
        "t": [
            "t",
            "t^2",
            "t^3",
            "s t",
            "(t - s)^-1",
            "det(S + t A)",
            "tr((S + t I)^-1)",
            "(t A + S)^+[1, 1]",
        ],
        "x": ["b'x", "y'x", "x'A x", "x'S x", "x'x", "E[Y'Y]", "(b'x)^2", "y'E[Y]"],
    }[name]
    terms = [f"({rng.choice([-2, -1, 1, 1, 2])}) {atom}" for atom in rng.sample(atoms, rng.randint(1, 2))]
    return f"{' + '.join(terms)} {rng.choice(['=', '!=', '<=', '<', '>=', '>'])} {rng.choice([0, 0, 1, 2])}"


@pytest.mark.parametrize("name", "tx")
def test_no_value_on_a_grid_contradicts_an_argument(name):
    rng, argued = random.Random(name), 0
    line = [fmpq(k, 4) for k in range(-16, 17)]
    grid = [[[a]] for a in line] if name == "t" else [[[a], [c]] for a, c in product(line[8:-8:2], repeat=2)]
    for _ in range(60):
        first, second = random_fact(rng, name), random_fact(rng, name)
        a, c, e = (rng.randint(-1, 2) for _ in range(3))
        given = {"S": [[a, c], [c, e]], "A": [rng.choices([-1, 0, 0, 1], k=2) for _ in range(2)]}
        never_both = truth_of(f"for some {name}: {first} and {second}", **given) is False
        implies = truth_of(f"for all {name}: {first} => {second}", **given) is True
        argued += never_both or implies
        for value in rng.sample(grid, 25) if never_both or implies else ():
            found = []
            for text in (first, second):
                try:
                    found.append(truth_of(text, **given, **{name: value}))
                except Undefined:
                    found.append(None)
            assert not (never_both and found == [True, True]), (first, second, given, value)
            assert not (implies and found[0] and not found[1]), (first, second, given, value)
    assert argued >= 10


def test_a_search_meets_a_for_all_by_solving():
    claim = claim_of("(for all x: E[b'Y] = y'x) and y != 0 => b != 0")
    found = Search(claim, claim.statement.links[0], work=20_000).run("thorough")
    assert found.instances > 5
    assert any(sizes["n"] > 1 for sizes in found.sizes)


def test_a_counterexample_to_a_for_all_gives_the_bound_name_its_value():
    values = check_claim(claim_of("for all x: A x = 0 => x = 0")).counterexample.values
    assert values["x"]
    assert not values["A"] * values["x"]


@pytest.mark.parametrize(
    "text",
    [
        "ginv(S) is symmetric",
        "ginv(A) A ginv(A) = ginv(A)",
        "ginv(A + S) = ginv(S + A)",
        "ginv(A') = ginv(A)'",
    ],
)
def test_a_generalised_inverse_has_no_property_but_its_equation(text):
    assert check_claim(claim_of(text)).verdict == "refuted"


def test_a_choice_is_given_under_its_text_and_is_checked_again():
    claim = claim_of("A != 0 => ginv(A) = A^+")
    result, [link] = check_claim(claim), claim.statement.links
    sizes, values = result.counterexample.sizes, result.counterexample.values
    A, G = values["A"], values["ginv(A)"]
    assert A * G * A == A
    assert rechecked(claim, evidence(result)).counterexample == result.counterexample
    for others in (
        {**values, "ginv(A)": 2 * G},
        {name: values[name] for name in values if name != "ginv(A)"},
    ):
        with pytest.raises(ValueError, match="ginv"):
            first_false(claim, link, Instance(sizes, others))
        assert (
            rechecked(claim, evidence(result) | {"counterexample": Instance(sizes, others).to_json()}) is None
        )


def test_a_column_space_is_the_same_by_rank_as_by_projection():
    rng = random.Random(0)
    for _ in range(40):
        given = {
            "A": [rng.choices([0, 0, 1, 2], k=2) for _ in range(2)],
            "b": [[rng.randrange(2)], [rng.randrange(2)]],
        }
        assert truth_of("b in col(A)", **given) is truth_of("A A^+ b = b", **given)
        assert truth_of("b in col(A)", **given) is truth_of("for some x: A x = b", **given)


def test_a_column_space_whose_rank_cannot_be_told_is_passed_over():
    assert check_claim(claim_of("A' in col(sqrt(A A'))")).verdict == "refuted"
