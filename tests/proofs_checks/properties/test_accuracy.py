import numpy as np
import pytest
from matplotlib.figure import Figure

from proofs_checks import accuracy_profile
from theory import parse

MODEL = parse("""
let X : n x p, full column rank
let S : n x n, positive definite
let y : n x 1
define b = (X'X)^-1 X'y
define z = S^-1 y
""")


def normal(X, y):
    return np.linalg.solve(X.T @ X, X.T @ y)


def by_qr(X, y):
    Q, R = np.linalg.qr(X)
    return np.linalg.solve(R, Q.T @ y)


def test_the_normal_equations_lose_twice_as_many_digits_as_qr():
    profile = accuracy_profile([normal, by_qr], MODEL["b"])
    assert profile.slopes == {"normal": pytest.approx(2, abs=0.25), "by_qr": pytest.approx(1, abs=0.15)}
    assert profile.table().startswith("| condition of X | normal | by_qr |")
    assert "all" in profile.table()
    lines = profile.plot(Figure().subplots()).get_lines()
    assert [line.get_label() for line in lines] == ["normal", "by_qr"]
    assert np.array_equal(lines[1].get_ydata(), profile.lost["by_qr"])


def test_a_definite_matrix_stays_definite_and_has_the_stated_condition():
    seen = []

    def solve(y, S):
        seen.append(np.linalg.cond(np.linalg.cholesky(S)) ** 2)
        return np.linalg.solve(S, y)

    accuracy_profile(solve, MODEL["z"], conditions=[10, 1e8], repeats=1)
    assert seen == pytest.approx([10, 1e8], rel=1e-4)


def test_a_refusal_loses_every_digit():
    profile = accuracy_profile({"none": lambda X: np.linalg.inv(0 * X.T @ X)}, MODEL["b"], conditions=[1])
    assert profile.lost["none"][0] > 15.9


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"vary": "y"}, "must be a matrix"),
        ({"conditions": [0.1]}, "at least 1"),
        ({"sizes": {"p": 1}}, "10 x 1"),
    ],
)
def test_a_wrong_request_names_its_cause(options, message):
    with pytest.raises(ValueError, match=message):
        accuracy_profile(normal, MODEL["b"], **options)
