import json
import pickle
from itertools import product
from pathlib import Path

import pytest
from flint import arb, arb_mat, fmpq, fmpq_mat

import theory
from proofs_checks.exact import Instance, Undecided, Undefined, evaluate, holds
from proofs_checks.exact.conditions import SYNONYMS, TESTS
from proofs_checks.exact.evaluation import VALUES
from proofs_checks.exact.moments import MOMENT_VALUES
from proofs_checks.exact.tangents import UNWRITTEN
from theory.language.operators import OPERATORS
from theory.language.properties import PROPERTIES

CLAIMS = Path(__file__).parents[2] / "claims"
SQUARES = "let A, B : n x n\nlet x : n x 1\n"


def setting(text, statement, sizes, values):
    claim = theory.parse(f"{text}\nclaim {statement}").claims[0]
    assert claim.problem is None
    instance = Instance(sizes, {name: fmpq_mat(rows) for name, rows in values.items()})
    return claim.statement.facts[0], instance, claim.scope


def value(expression, text=SQUARES, n=2, **values):
    fact, instance, scope = setting(text, f"{expression} is nonzero", {"n": n}, values)
    return evaluate(fact.term, instance, scope)


def truth(statement, text=SQUARES, n=2, **values):
    return holds(*setting(text, statement, {"n": n}, values))


def test_every_operation_and_property_has_an_entry():
    made_here = {"constant", "bound", "each", "quantified", "coefficients"}
    assert {*VALUES, *MOMENT_VALUES, *UNWRITTEN, "ref", "all"} - made_here == set(OPERATORS)
    assert {SYNONYMS.get(name, name) for name in PROPERTIES} <= set(TESTS)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("A + B - 2 I", [[0, 3], [4, 3]]),
        ("A B'", [[3, 3], [7, 7]]),
        ("A (x'x) / 5", [[1, 2], [3, 4]]),
        ("2 A^-1", [[-4, 2], [3, -1]]),
        ("4 B^+", [[1, 1], [1, 1]]),
        ("5 x^+", [[1, 2]]),
        ("(0 A)^+", [[0, 0], [0, 0]]),
        ("A^3", [[37, 54], [81, 118]]),
        ("A^0", [[1, 0], [0, 1]]),
        ("A^n", [[7, 10], [15, 22]]),
        ("2 A^(n - 3)", [[-4, 2], [3, -1]]),
        ("[tr(A), det(A), rank(B), norm(B), lmax(B), lmin(B), n]", [[5, -2, 1, 2, 2, 0, 2]]),
        ("norm(x)^2", [[5]]),
        ("[A, x; x', 0]", [[1, 2, 1], [3, 4, 2], [1, 2, 0]]),
        ("diag(x, x')", [[1, 0, 0], [2, 0, 0], [0, 1, 2]]),
        ("diag(x)", [[1, 0], [0, 2]]),
        ("vec(A)'", [[1, 3, 2, 4]]),
        ("kron(x', A)", [[1, 2, 2, 4], [3, 4, 6, 8]]),
        ("hadamard(A, A') ones(n)", [[7], [22]]),
        ("sqrt(2 B)", [[1, 1], [1, 1]]),
        ("sqrt([2, 3; 3, 5])", [[1, 1], [1, 2]]),  # rational, though its eigenvalues are not
        ("sqrt(B)^2", [[1, 1], [1, 1]]),
        ("rank(sqrt(B))", [[1]]),
    ],
)
def test_rational_values_are_exact(expression, expected):
    result = value(expression, A=[[1, 2], [3, 4]], B=[[1, 1], [1, 1]], x=[[1], [2]])
    assert type(result) is fmpq_mat
    assert result == fmpq_mat(expected)


@pytest.mark.parametrize(
    "expression", ["B^-1", "A / det(B)", "sqrt(A)", "sqrt(-B)", "lmax(A)", "0 B^-1", "(B^-1)^0"]
)
def test_what_does_not_exist_is_undefined(expression):
    with pytest.raises(Undefined) as caught:
        value(expression, A=[[1, 2], [3, 4]], B=[[1, 1], [1, 1]])
    assert not isinstance(caught.value, Undecided)


def test_a_large_matrix_of_interleaved_blocks_has_the_roots_and_eigenvalues_of_its_blocks():
    given = {"A": [[2, 3], [3, 5]], "B": [[2, 1], [1, 1]]}
    assert truth("sqrt(kron(A, I(9))) = kron(sqrt(A), I(9))", **given) is True
    assert truth("lmax(kron(diag(B, 3), I(9))) = 3", **given) is True
    assert truth("kron(B - I, I(9)) >= 0", **given) is False
    assert truth("norm(sqrt(kron(B, I(9))) - kron(sqrt(B), I(9))) < 0.1^40", **given) is True


def test_irrational_values_are_tightly_enclosed():
    A, B = [[2, 1], [1, 1]], [[1, 1], [1, 1]]
    for expression in (
        "sqrt(B) sqrt(B) - B",
        "sqrt(sqrt(A))^4 - A",
        "sqrt(sqrt(B))^4 - B",
        "lmax(A) lmin(A) - 1",
    ):
        error = value(expression, A=A, B=B)
        assert type(error) is arb_mat
        assert all(x.contains(0) and x.rad() < 1e-40 for x in error.entries())
    assert value("lmax(A)", A=A)[0, 0].overlaps((3 + arb(5).sqrt()) / 2)


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("sqrt(A) sqrt(A) = A", None),
        ("sqrt(A) sqrt(A) = 1.000000000000000000001 A", False),
        ("sqrt(A) B sqrt(A) >= -I", True),
        ("sqrt(A) B sqrt(A) is symmetric", True),
        ("sqrt(A) B is symmetric", False),
        ("lmax(sqrt(A) B sqrt(A)) < 5.000001", True),
        ("lmax(A) <= 2.618", False),
        ("lmax(A) < lmax(A')", False),
        ("norm(A) = norm(2 A) / 2", True),
        ("norm(A) != sqrt(7)", False),
        ("sqrt(B) is positive definite", False),
        ("sqrt(B) is positive semidefinite", True),
        ("(sqrt(B) + sqrt(B))^-1 = A", None),
        ("I + [0, 1; -1, 0] > 0", False),
        ("[1, 1; 0, 0] is idempotent", True),
        ("[1, 1; 0, 0] is projector", False),
        ("diag([1; 2]) <= diag([1; 1])", False),
        ("[1, 2] is full column rank", False),
        ("[1, 2] is full row rank", True),
        ("[3; 4] / 5 is orthonormal columns", True),
        ("[0, 1; -1, 0] is skew", True),
        ("B is diagonal", False),
        ("det(B) is positive", False),
        ("det(B) is nonnegative", True),
    ],
)
def test_facts_are_decided_rigorously_or_not_at_all(statement, expected):
    assert truth(statement, A=[[2, 1], [1, 1]], B=[[1, 1], [1, 1]]) is expected


RANDOM = """let m : n x 1
let G, A : n x n
let Y : n x 1, random, normal, mean m, cov G G'
let Z : n x 1, random, normal, mean 0, cov 9 I
"""


@pytest.mark.parametrize(
    "inner",
    [
        "Y Y'",
        "(Y' A Y) Y Y'",
        "norm(A Y + Z)^4",
        "diag(Y)^3 Z",
        "[Y; hadamard(Y, Z)] kron(Y, Y)' / 2",
        "(Y'Z)^2 - 1",
    ],
)
def test_means_agree_with_a_discrete_law_that_has_the_normal_moments(inner):
    # -2, ..., 2 with these weights has the standard normal's moments up to the fifth.
    law = [(-2, fmpq(1, 12)), (-1, fmpq(1, 6)), (0, fmpq(1, 2)), (1, fmpq(1, 6)), (2, fmpq(1, 12))]
    given = {"m": [[1], [-2]], "G": [[1, 2], [0, 3]], "A": [[1, 2], [3, 4]]}
    fact, instance, scope = setting(RANDOM, f"{inner} is nonzero", {"n": 2}, given)
    total = value(f"E[{inner}]", RANDOM, **given)
    for (a, p), (b, q), (c, r), (d, s) in product(law, repeat=4):
        Y = instance.values["m"] + instance.values["G"] * fmpq_mat([[a], [b]])
        at = Instance({"n": 2}, {**instance.values, "Y": Y, "Z": fmpq_mat([[3 * c], [3 * d]])})
        total -= evaluate(fact.term, at, scope) * (p * q * r * s)
    assert not any(total.entries())


@pytest.mark.parametrize(
    "statement",
    [
        "Cov[A Y, Y + Z] = A G G'",
        "Var[Y'Y] = 2 tr((G G')^2) + 4 m' G G' m",
        "Bias[A Y, m] = A m - m",
        "MSEM[Y, Z] = G G' + 9 I + m m'",
        "MSE[Y, m] = norm(G)^2",
        "E[Y - E[Y]] = 0",
        "E[Y] != Y",
    ],
)
def test_moments_have_their_textbook_values(statement):
    assert (
        truth(statement, RANDOM, m=[[1], [-2]], G=[[1, 2], [0, 3]], A=[[1, 2], [3, 4]], Y=[[7], [7]]) is True
    )


def test_the_recorded_witnesses_meet_their_hypotheses_and_fail_a_link():
    claims = {claim.name: claim for path in CLAIMS.glob("*.claims") for claim in theory.load(path).claims}
    witnesses = [item for path in CLAIMS.glob("*.json") for item in json.loads(path.read_text()).items()]
    assert len(witnesses) > 20
    for name, data in witnesses:
        claim, instance = claims[name], Instance.from_json(data)
        assert all(holds(fact, instance, claim.scope) for fact in claim.scope.hypotheses), name
        assert any(
            all(holds(fact, instance, claim.scope) for fact in link.premises)
            and any(holds(fact, instance, claim.scope) is False for fact in link.conclusions)
            for link in claim.statement.links
        ), name


def test_an_instance_survives_pickling_and_json():
    instance = Instance({"n": 2}, {"A": fmpq_mat([[fmpq(-3, 2), 10**5000]])})
    assert instance.to_json()["values"]["A"][0][0] == "-3/2"
    assert pickle.loads(pickle.dumps(instance)) == instance
    assert hash(Instance.from_json(instance.to_json())) == hash(instance)
