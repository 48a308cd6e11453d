"""One weight a household, limits on the weight itself, and counts of zero."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog

from numeric import Design, Infeasible


@pytest.mark.parametrize("seed", range(90))
def test_weights_keep_every_limit_or_a_linear_programme_finds_none(seed):
    rng = np.random.default_rng(seed)
    n, distance = 40, ["linear", "raking", "logit"][seed % 3]
    home = rng.integers(25, size=n) if seed % 2 else np.arange(n)
    w0 = rng.uniform(8, 16, n)[home] * rng.uniform(0.97, 1.03, n)
    X = np.c_[np.ones(n), rng.random(n) < 0.5, rng.normal(size=n)]
    totals = (w0 * rng.normal(1, 0.5, n)) @ X
    least, most = [(9, 15), (7, 18), (9, np.inf), (-np.inf, 15)][
        rng.integers(2 if distance == "logit" else 4)
    ]
    low, high = [(0.6, 1.5), (-np.inf, np.inf)][rng.integers(2)]
    options = {
        "bounds": (low, high),
        "weight_bounds": (least, most),
        "equal_within": home if seed % 2 else None,
    }
    lower, upper = np.maximum(w0 * low, least), np.minimum(w0 * high, most)
    if distance == "raking":
        lower = np.maximum(lower, 0)
    first = np.eye(n)[(home[:, None] == home).argmax(axis=1)]
    A, b = np.vstack([X.T, np.eye(n) - first]), np.r_[totals, np.zeros(n)]
    if linprog(np.zeros(n), A_eq=A, b_eq=b, bounds=np.c_[lower, upper]).status != 0:
        with pytest.raises(Infeasible):
            Design(w0).calibrate(X, totals, distance, **options)
        return
    w = Design(w0).calibrate(X, totals, distance, **options).weights
    assert w @ X == pytest.approx(totals, rel=1e-9)
    assert np.array_equal(w, first @ w)
    assert least <= w.min() <= w.max() <= most
    assert low - 1e-12 <= (w / w0).min() <= (w / w0).max() <= high + 1e-12


def test_a_design_weight_that_no_weight_suits_is_named():
    w0 = pd.Series([10, 10, 50], index=["a", "b", "c"])
    with pytest.raises(ValueError, match=r"w / w0 between 0.5 and 2 and w at most 20 suit .* of row 'c'"):
        Design(w0).calibrate(np.ones(3), 50, bounds=(0.5, 2), weight_bounds=(None, 20))


def test_the_diagnostics_tell_of_households_and_limits():
    design = Design([10, 14, 0, 30, 30, 8], psu=[0, 0, 0, 1, 2, 2])
    done = design.calibrate(np.ones(6), 90, equal_within=list("aaabbc"), weight_bounds=(5, 25))
    assert done.weights == pytest.approx([15, 15, 0, 25, 25, 10])
    assert done.diagnostics.at_weight_bounds == (0, 2)
    for words in (
        "allowed, 25: 2",
        "each of 3 households",
        "differ within 1 of",
        "1 of them lie in more than",
    ):
        assert words in str(done.diagnostics)


def test_a_row_with_no_household_is_refused():
    with pytest.raises(ValueError, match="equal_within has a missing value in row 1"):
        Design([1, 1, 1]).calibrate(np.ones(3), 6, equal_within=["a", None, "b"])


def test_raking_five_rows_to_a_count_of_zero():
    frame = pd.get_dummies(pd.DataFrame({"sex": list("FMFMF"), "q": list("aabbc")}))
    done = Design(np.full(5, 10)).calibrate(frame, [25, 25, 30, 20, 0], "raking")
    assert done.weights == pytest.approx([15, 15, 10, 10, 0])


@pytest.mark.parametrize("implied", [False, True])
@pytest.mark.parametrize(("distance", "bounds"), [("raking", None), ("linear", (0, 9)), ("logit", (0, 9))])
def test_a_count_of_zero_gives_the_weights_of_the_sample_without_those_rows(distance, bounds, implied):
    rng = np.random.default_rng(0)
    for _ in range(40):
        n = int(rng.integers(40, 400))
        q, w0 = np.arange(n) % 4, rng.uniform(5, 15, n)
        X = np.c_[np.eye(2)[rng.integers(2, size=n)], rng.normal(40, 9, n), np.eye(4)[q][:, implied:]]
        totals, rest = (w0 * rng.uniform(1, 1.5, n) * (q > 0)) @ X, q > 0
        w = Design(w0).calibrate(X, totals, distance, bounds).weights
        expected = Design(w0[rest]).calibrate(X[rest], totals, distance, bounds).weights
        assert w[rest] == pytest.approx(expected, rel=1e-8)
        assert w[~rest].max() <= (1e-9 if distance == "linear" else 0)


def test_replicates_keep_a_count_of_zero():
    X = np.c_[np.ones(30), np.arange(30) % 5 == 0]
    done = Design(np.full(30, 10)).bootstrap(10).calibrate(X, [300, 0], "raking")
    assert all(w @ X == pytest.approx([300, 0], abs=1e-12) for _, w in done.replicate_weights())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"distance": "raking"},
            r"no weights from raking \(none below zero\) meet the totals of [^.]* together$",
        ),
        (
            {"weight_bounds": (0, 50)},
            r"no weights with w between 0 and 50 meet the totals of [^.]* together$",
        ),
    ],
)
def test_a_refusal_names_only_the_limits_that_were_given(options, message):
    X = np.c_[[1, 1, 0, 0], [1, 0, 1, 0], [1, 1, 1, 0]]
    with pytest.raises(Infeasible, match=message):
        Design(np.full(4, 10)).calibrate(X, [0, 10, 20], **options)
