"""Lower and upper triangular matrices, from the reader to the verdict."""

import pytest

from proofs_checks import check
from theory import parse

DECLARED = """
let L, K : n x n, lower triangular, invertible
let R : n x p, upper-triangular
let A : n x n
"""


@pytest.mark.parametrize(
    ("statement", "verdicts"),
    [
        ("L is lower triangular", {"proved"}),
        ("L' is upper triangular", {"proved"}),
        ("R' is lower triangular", {"proved"}),
        ("2 L - K is lower triangular", {"proved"}),
        ("L L' > 0", {"proved"}),
        ("L K is lower triangular", {"proved", "tested"}),
        ("L^-1 is lower triangular", {"proved", "tested"}),
        ("A is lower triangular and upper triangular => A is diagonal", {"proved", "tested"}),
        ("L is upper triangular", {"refuted"}),
        ("R is lower triangular", {"refuted"}),
        ("L K = K L", {"refuted"}),
        ("A L is lower triangular", {"refuted"}),
        ("A L is upper triangular => A is upper triangular", {"refuted"}),
    ],
)
def test_claims_on_triangles(statement, verdicts):
    (result,) = check(parse(f"{DECLARED}claim {statement}")).results
    assert result.verdict in verdicts


def test_lower_and_upper_are_still_names():
    model = parse(
        "let lower, upper, triangular : scalar\nlet k : scalar, lower < k and k < upper\n"
        "claim k - lower is positive and lower triangular = triangular lower and lower < upper"
    )
    assert not model.problems
    assert check(model).results[0].verdict == "proved"
