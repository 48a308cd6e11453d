"""The mixed BLUE, matrix-weighted averages and the inverse of a sum."""

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import block_diag

from numeric import gls, mixed_blue, ols, weighted_average, woodbury_inverse


def definite(rng, n):
    B = rng.normal(size=(n, n))
    return B @ B.T + np.eye(n)


def make_parts(*sizes):
    rng = np.random.default_rng(0)
    return [(rng.normal(size=(n, 3)), rng.normal(size=n), definite(rng, n)) for n in sizes]


def assert_same_fit(first, second):
    assert first.df == second.df
    np.testing.assert_allclose(first.coef, second.coef, rtol=1e-11)
    np.testing.assert_allclose(first.cov, second.cov, rtol=1e-11)


@pytest.mark.parametrize("sizes", [(7,), (7, 9), (3, 3), (8, 5, 12), (8, 1), (2, 2, 1)])
def test_the_mixed_blue_is_gls_on_the_stacked_data(sizes):
    parts = make_parts(*sizes)
    Xs, ys, sigmas = zip(*parts, strict=True)
    mixed = mixed_blue(parts)
    assert_same_fit(mixed, gls(np.vstack(Xs), np.concatenate(ys), block_diag(*sigmas)))
    assert [fit is None for fit in mixed.fits] == [n < 3 for n in sizes]
    np.testing.assert_allclose(sum(mixed.weights), np.eye(3), atol=1e-13)


def test_the_matrix_weights_average_the_single_fits():
    mixed = mixed_blue(make_parts(8, 5, 12))
    average = sum(weight @ fit.coef for weight, fit in zip(mixed.weights, mixed.fits, strict=True))
    np.testing.assert_allclose(average, mixed.coef)


def test_an_update_needs_none_of_the_old_data():
    parts = make_parts(8, 5, 1)
    expected, before = mixed_blue(parts), mixed_blue(parts[:2])
    from_fits = mixed_blue([gls(*parts[0]), gls(*parts[1]), parts[2]])
    for array in (*parts[0], *parts[1]):
        array[...] = np.nan
    assert_same_fit(before.update(*parts[2]), expected)
    assert_same_fit(from_fits, expected)
    assert len(before.fits) == 2


def test_parts_are_matched_by_column_label():
    (X1, y1, _), (X2, y2, _) = make_parts(8, 6)
    first, second = (pd.DataFrame(X, columns=list("abc")) for X in (X1, X2))
    mixed = mixed_blue([(first, y1), (second[list("cab")], y2)])
    assert_same_fit(mixed, ols(np.vstack([X1, X2]), np.r_[y1, y2]))
    assert list(mixed.coef.index) == list(mixed.weights[1].columns) == list("abc")
    with pytest.raises(ValueError, match="part 1: X lacks column 'c'"):
        mixed_blue([(first, y1), (second.rename(columns={"c": "d"}), y2)])
    with pytest.raises(ValueError, match="part 1: its columns are"):
        mixed_blue([(first, y1), ols(second[list("cab")], y2)])


def test_a_faulty_part_is_named():
    first, (X, y, sigma) = make_parts(8, 6)
    for part, message in [
        ((X[:, :2], y, sigma), "part 1: X has 2 columns"),
        ((X, y, -sigma), "part 1: sigma is not positive definite"),
        (X, "part 1: a part must be"),
    ]:
        with pytest.raises(ValueError, match=message):
            mixed_blue([first, part])
    with pytest.raises(ValueError, match="at least one part"):
        mixed_blue([])


@pytest.mark.parametrize("shape", [(3,), (3, 1), (3, 4)])
def test_the_weighted_average_solves_its_equation(shape):
    rng = np.random.default_rng(1)
    Ws, Vs = [definite(rng, 3), definite(rng, 3), np.ones((3, 3))], rng.normal(size=(3, *shape))
    average = weighted_average(Ws, Vs)
    assert average.shape == shape
    np.testing.assert_allclose(sum(Ws) @ average, sum(W @ V for W, V in zip(Ws, Vs, strict=True)))


@pytest.mark.parametrize("ratio", [1e-14, 1, 1e14])
def test_the_inverse_of_a_sum_does_not_cancel(ratio):
    rng = np.random.default_rng(2)
    W1, W2 = definite(rng, 4), ratio * definite(rng, 4)
    found = woodbury_inverse(np.linalg.inv(W1), np.linalg.inv(W2))
    np.testing.assert_allclose(found @ (W1 + W2), np.eye(4), atol=1e-12)


def test_averages_keep_labels():
    W, V = pd.DataFrame(np.eye(2), ["a", "b"], ["a", "b"]), pd.Series([1.0, 2.0], ["a", "b"])
    pd.testing.assert_series_equal(weighted_average([W, 3 * W], [V, 5 * V]), 4 * V)
    pd.testing.assert_frame_equal(woodbury_inverse(W, W), W / 2)
    with pytest.raises(ValueError, match="different row labels"):
        weighted_average([W, W], [V, V[::-1]])


@pytest.mark.parametrize(
    ("weights", "values", "message"),
    [
        ([np.eye(2)], [[1, 2], [3, 4]], "1 weights and 2 values"),
        ([np.eye(2), np.eye(3)], [[1, 2], [3, 4]], r"weights\[1\] has shape"),
        ([np.eye(2), np.eye(2)], [[1, 2], [[3], [4]]], r"values\[1\] has shape"),
        ([np.eye(2), -np.eye(2) / 2], [[1, 2], [3, 4]], r"weights\[1\] is not positive semidefinite"),
        ([[[1, 1], [0, 1]]], [[1, 2]], r"weights\[0\] is not symmetric"),
        ([np.ones((2, 2))], [[1, 2]], "the sum of the weights is not positive definite"),
        ([np.eye(2)], [[1, np.nan]], r"values\[0\] has a missing value \(NaN\) in row 1"),
    ],
)
def test_bad_weights_and_values_are_named(weights, values, message):
    with pytest.raises(ValueError, match=message):
        weighted_average(weights, values)
