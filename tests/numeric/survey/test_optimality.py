"""Random problems end in weights that meet the optimality conditions, or in a certificate that checks."""

from fractions import Fraction

import flint
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import linprog

from numeric import Block, Design, Infeasible
from numeric.survey.distances import Linear
from numeric.survey.newton import _search

quick = settings(max_examples=120, deadline=None, derandomize=True, database=None)
seeds = st.integers(0, 2**32)
BOUNDS = [(0.5, 1.5), (0.9, 1.2), (0.0, 3.0), (0.8, np.inf), (-np.inf, 1.3)]


def columns(rng, n, p):
    kinds = [lambda: rng.normal(size=n), lambda: 1.0 * (rng.random(n) < 0.4), lambda: rng.lognormal(size=n)]
    return np.column_stack([np.ones(n), *(kinds[rng.integers(3)]() for _ in range(p - 1))])


def gradient_of_distance(g, distance, lower, upper):
    if distance == "logit":
        odds = (g - lower) / (upper - g) * (upper - 1) / (1 - lower)
        return np.log(odds) * (1 - lower) * (upper - 1) / (upper - lower)
    return g - 1 if distance == "linear" else np.log(g)


@quick
@given(seeds, st.sampled_from(["linear", "raking", "logit"]), st.sampled_from(BOUNDS), st.integers(-5, 0))
def test_bounded_weights_meet_the_optimality_conditions(seed, distance, bounds, power):
    rng = np.random.default_rng(seed)
    lower, upper = (0.2, 4.0) if distance == "logit" else bounds
    n, a = int(rng.integers(15, 120)), 10.0 ** (power - 3 * (distance != "linear"))
    X, Z, w0 = columns(rng, n, rng.integers(1, 6)), columns(rng, n, 4), rng.uniform(1, 20, n)
    reachable = w0 * rng.lognormal(0, 0.3, n).clip(lower + 0.01, upper - 0.01)
    rough = reachable @ Z * rng.normal(1, 0.1, 4)
    done = Design(w0).calibrate(X, reachable @ X, distance, (lower, upper), [Block(Z, rough, a=a)])
    g = done.g
    assert done.weights @ X == pytest.approx(reachable @ X, rel=1e-9, abs=1e-8)
    assert lower <= g.min() <= g.max() <= upper
    # Some multipliers must make the gradient zero off the bounds, and of the right sign on them.
    gradient = gradient_of_distance(g, distance, lower, upper) + Z @ (2 * a * (done.weights @ Z - rough))
    rows = np.vstack([X[g < upper], -X[g > lower]])
    limits = np.r_[gradient[g < upper], -gradient[g > lower]]
    cost = np.r_[np.zeros(X.shape[1]), 1]
    violation = linprog(
        cost, np.c_[rows, -np.ones(len(rows))], limits, bounds=[(None, None)] * X.shape[1] + [(0, None)]
    )
    assert violation.fun < 1e-7 * (1 + np.abs(gradient).max())


@quick
@given(seeds, st.sampled_from(BOUNDS))
def test_infeasible_is_raised_exactly_when_a_linear_programme_finds_no_weights(seed, bounds):
    rng = np.random.default_rng(seed)
    n, (lower, upper) = int(rng.integers(12, 40)), bounds
    X, w0 = columns(rng, n, rng.integers(2, 8)), rng.uniform(1, 20, n)
    totals = (w0 * rng.normal(1, 0.8, n)) @ X
    A = X.T * w0
    if linprog(np.zeros(n), A_eq=A, b_eq=totals, bounds=bounds).status == 0:
        assert Design(w0).calibrate(X, totals, bounds=bounds).weights @ X == pytest.approx(totals)
        return
    with pytest.raises(Infeasible) as raised:
        Design(w0).calibrate(X, totals, bounds=bounds)
    v = raised.value.certificate
    z = X @ v
    assert v @ totals > w0 @ (z * np.select([z > 0, z < 0], [upper, lower], 0.0))
    stretch = linprog(
        np.r_[np.zeros(n), -1],
        A_eq=np.c_[A, w0 @ X - totals],
        b_eq=0 * totals,
        bounds=[(-1, 1)] * n + [(0, None)],
    )
    assert raised.value.narrowest_half_width == pytest.approx(-1 / stretch.fun, rel=1e-7)


def rational(matrix):
    return flint.fmpq_mat([[flint.fmpq(*Fraction(x).as_integer_ratio()) for x in row] for row in matrix])


@quick
@given(seeds, st.integers(1, 5), st.integers(0, 5), st.integers(0, 4))
def test_tiny_badly_scaled_problems_have_the_weights_of_exact_arithmetic(seed, n, exact, soft):
    rng = np.random.default_rng(seed)
    exact = min(exact, n)
    soft = max(soft, int(exact == 0))
    X = (rng.normal(size=(n, exact + soft)) + rng.choice([0, 100])) * 10.0 ** rng.integers(
        -8, 9, exact + soft
    )
    w0, a = 10 ** rng.uniform(-2, 2, n), 2.0 ** rng.integers(-30, 30, soft)
    totals = (w0 * rng.normal(1, 1, n)) @ X * np.r_[np.ones(exact), rng.normal(1, 0.1, soft)]
    Q, W, base = rational(X), rational(np.diag(w0)), rational(w0[:, None])
    H = Q.transpose() * W * Q + rational(np.diag(np.r_[np.zeros(exact), 0.5 / a]))
    w = base + W * Q * H.solve(rational(totals[:, None]) - Q.transpose() * base)
    expected = np.array([float(x) for x in w.entries()])
    blocks = [Block(X[:, exact:], totals[exact:], a=a)] if soft else []
    done = Design(w0).calibrate(*((X[:, :exact], totals[:exact]) if exact else (None, None)), soft=blocks)
    assert np.abs(done.weights - expected).max() < 1e-8 * np.abs(expected).max()


@pytest.mark.parametrize("distance", ["linear", "raking", "logit"])
def test_large_dense_and_sparse_problems_have_the_same_weights(distance):
    rng = np.random.default_rng(0)
    X, w0 = columns(rng, 6000, 25), rng.uniform(1, 20, 6000)
    totals = (w0 * (1 + 0.1 * np.sin(X.sum(axis=1)) + 0.1 * np.sign(X[:, 1] - 0.5))) @ X
    dense, thin = (Design(w0).calibrate(M, totals, distance, (0.8, 1.2)) for M in (X, sparse.csc_matrix(X)))
    assert dense.weights @ X == pytest.approx(totals, rel=1e-10)
    assert thin.weights == pytest.approx(dense.weights, rel=1e-9)
    free = (dense.g > 0.8) & (dense.g < 1.2)
    assert np.linalg.lstsq(X[free], gradient_of_distance(dense.g[free], distance, 0.8, 1.2))[1] < 1e-15


def test_a_very_stiff_penalty_with_bounds_is_solved():
    rng = np.random.default_rng(3)
    X, w0 = columns(rng, 1000, 4), rng.lognormal(3, 2, 1000)
    Z = rng.lognormal(8, 1.5, (1000, 8))
    rough = w0 @ Z * rng.normal(1, 0.3, 8)
    done = Design(w0).calibrate(X, w0 @ X, bounds=(0.8, 1.3), soft=[Block(Z, rough, a=1.0)])
    # So stiff a penalty is a least squares problem: no admissible weights lower it to first order.
    slope = Z @ (done.weights @ Z - rough) * w0
    slope /= np.abs(slope).sum()
    best = linprog(slope * 1e3, A_eq=X.T * w0, b_eq=w0 @ X, bounds=(0.8, 1.3))
    assert slope @ done.g == pytest.approx(best.fun / 1e3, abs=1e-7)


def test_the_line_search_does_not_stop_far_past_the_minimum_where_the_slope_is_slight():
    one = np.ones(1)
    length, _, _ = _search(Linear(0, 2), one, one, one, z=1e6 * one, fall=0.99e6, bend=0.0)
    assert length == pytest.approx(0.99e-6, rel=0.05)
