import numpy as np
import pytest
from hypothesis import given, settings

from proofs_checks import assert_loewner, ordered_pairs

SCALES = [1e-200, 1e-12, 1, 1e12, 1e200]


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(ordered_pairs())
def test_an_ordered_pair_passes_after_a_rotation_has_rounded_it(pair):
    Q = np.linalg.qr(np.random.default_rng(0).standard_normal(pair[0].shape))[0]
    assert_loewner(*pair)
    assert_loewner(*(Q @ matrix @ Q.T for matrix in pair))


@pytest.mark.parametrize("scale", SCALES)
def test_a_failure_gives_a_direction_at_every_scale(scale):
    A, B = scale * np.array([[1.0, 0], [0, 0]]), scale * np.array([[4.0, 3], [3, 2.5]])
    with pytest.raises(AssertionError, match=r"x = np\.array") as caught:
        assert_loewner(A, B)
    x = caught.value.direction
    assert x @ A @ x > x @ B @ x and np.linalg.norm(x) == pytest.approx(1)


@pytest.mark.parametrize("scale", SCALES)
def test_rounding_is_forgiven_at_every_scale(scale):
    A = scale * np.array([[2.0, 1], [1, 2]])
    assert_loewner(A * (1 + 1e-13), A)
    with pytest.raises(AssertionError):
        assert_loewner(A * (1 + 1e-7), A)


def test_a_coordinate_in_small_units_is_not_hidden_by_a_large_one():
    with pytest.raises(AssertionError) as caught:
        assert_loewner(np.diag([1e10, 2e-10]), np.diag([1e10, 1e-10]))
    assert caught.value.direction.tolist() == [0, 1]


def test_what_cancellation_leaves_is_zero():
    assert_loewner(0, np.diag([1.0, -2e-16]))
    assert_loewner(1e-17, 0, atol=1e-15)


def test_the_strict_order_needs_a_definite_gap():
    assert_loewner(np.eye(2), 2 * np.eye(2), strict=True)
    for A, B in ((np.eye(2), np.diag([2.0, 1])), (0, np.zeros((2, 2)))):
        with pytest.raises(AssertionError, match="A < B is false"):
            assert_loewner(A, B, strict=True)


def test_single_precision_has_its_own_tolerance():
    assert_loewner(np.float32([[1.000001]]), np.float32([[1]]))


@pytest.mark.parametrize(
    ("A", "error", "message"),
    [
        ([[0, 1], [0, 0]], AssertionError, r"A is not symmetric: A\[0, 1\] is 1"),
        ([[0, 0], [np.nan, 0]], AssertionError, r"A\[1, 0\] is nan"),
        (np.eye(3), ValueError, r"\(3, 3\) and \(2, 2\)"),
        ([1, 2], ValueError, "square"),
        (1j * np.eye(2), ValueError, "real"),
    ],
)
def test_what_has_no_order_is_refused(A, error, message):
    with pytest.raises(error, match=message):
        assert_loewner(A, 5 * np.eye(2))
