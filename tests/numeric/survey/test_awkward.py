"""Input that breaks other calibration programs gets the right answer, or an error that names its cause."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from numeric import Block, Design, Infeasible

rng = np.random.default_rng(1)
male = 1.0 * (rng.random(60) < 0.5)
FRAME = pd.DataFrame({"one": 1.0, "male": male, "age": rng.uniform(20, 80, 60)})
X, W0, Y = FRAME.to_numpy(), rng.uniform(5, 15, 60), rng.normal(size=60)
TOTALS = np.array([640.0, 300.0, 31000.0])
design = Design(W0)


@pytest.mark.parametrize(("distance", "bounds"), [("linear", None), ("raking", None), ("logit", (0.5, 2))])
@pytest.mark.parametrize(
    "change",
    [
        np.c_[np.eye(3), [1, -1, 0]],
        np.c_[[0.1, 0.3, 0.7], np.eye(3), np.zeros(3)],
        np.diag([1e-12, 1, 1e14]),
        np.array([[1, 0, 1e7], [0, 1, 0], [0, 0, 1]]),
    ],
    ids=["redundant", "combination and zero", "scales", "offset"],
)
def test_columns_with_the_same_span_give_the_same_weights_and_errors(change, distance, bounds):
    plain = design.calibrate(X, TOTALS, distance, bounds)
    changed = design.calibrate(X @ change, TOTALS @ change, distance, bounds)
    assert changed.weights == pytest.approx(plain.weights, rel=1e-8)
    assert changed.total(Y).se == pytest.approx(plain.total(Y).se, rel=1e-8)


def test_margins_that_disagree_are_named_with_a_certificate():
    frame = FRAME.assign(female=1 - male)
    with pytest.raises(
        Infeasible, match=r"male \+ female equals one, but their totals are 641 and 640"
    ) as raised:
        design.calibrate(frame, [*TOTALS, 341])
    error = pickle.loads(pickle.dumps(raised.value))
    assert error.conflicts == ("one", "male", "female")
    assert error.certificate == pytest.approx([-1, 1, 0, 1])
    assert error.narrowest_half_width == np.inf


def test_a_category_that_the_sample_lacks_is_named():
    with pytest.raises(Infeasible, match="other is zero in every sampled row"):
        design.calibrate(FRAME.assign(other=0), [*TOTALS, 5])


def test_raking_to_a_negative_count_names_it_and_linear_weights_count_their_negatives():
    with pytest.raises(Infeasible, match="total of male: it is -5, and they give at least 0"):
        design.calibrate(FRAME, [640, -5, 31000], "raking")
    done = design.calibrate(FRAME, [640, -5, 31000])
    assert done.diagnostics.negative == (done.weights < 0).sum() > 0
    assert f"Negative weights: {done.diagnostics.negative} of 60" in str(done.diagnostics)


def test_raking_to_a_count_of_zero_gives_weights_of_zero():
    done = design.calibrate(X, [640, 0, 31000], "raking")
    assert np.array_equal(done.weights == 0, male == 1)
    assert done.weights @ X == pytest.approx([640, 0, 31000])


def test_a_conflict_names_only_the_totals_that_it_needs():
    with pytest.raises(Infeasible) as raised:
        design.calibrate(FRAME, [640, 700, 31000], "raking")
    assert raised.value.conflicts == ("one", "male")


def test_the_narrowest_bounds_work_and_no_narrower_ones_do():
    with pytest.raises(Infeasible) as raised:
        design.calibrate(X, TOTALS, bounds=(0.99, 1.01))
    h = raised.value.narrowest_half_width
    done = design.calibrate(X, TOTALS, bounds=raised.value.narrowest_bounds)
    assert done.weights @ X == pytest.approx(TOTALS, rel=1e-9)
    with pytest.raises(Infeasible):
        design.calibrate(X, TOTALS, bounds=(1 - 0.99999 * h, 1 + 0.99999 * h))


@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_raking_copes_with_weights_on_another_scale(scale):
    expected = design.calibrate(X, TOTALS, "raking").weights
    assert Design(W0 * scale).calibrate(X, TOTALS, "raking").weights == pytest.approx(expected, rel=1e-9)


def test_stiff_soft_totals_that_disagree_meet_at_their_weighted_mean():
    soft = [Block(X[:, 2], [30000], a=3e12), Block(X[:, 2], [34000], a=1e12)]
    done = design.calibrate(X[:, :2], TOTALS[:2], soft=soft)
    assert done.weights == pytest.approx(design.calibrate(X, TOTALS).weights, rel=1e-12)


def test_a_penalty_of_zero_ignores_a_block_and_a_standard_error_of_zero_makes_it_exact():
    assert np.array_equal(design.calibrate(soft=Block(X, TOTALS, a=0)).weights, W0)
    assert design.calibrate(soft=Block(X, TOTALS, a=0)).total(Y).se == pytest.approx(design.total(Y).se)
    assert design.calibrate(soft=Block(X, TOTALS, se=0)).g == pytest.approx(design.calibrate(X, TOTALS).g)


def test_a_standard_error_sets_the_penalty_from_the_mean_weight():
    se = np.array([10, 20, 500])
    expected = design.calibrate(soft=Block(X, TOTALS, a=W0.mean() / (2 * se**2))).g
    assert design.calibrate(soft=Block(X, TOTALS, se=se)).g == pytest.approx(expected)
    assert design.calibrate(soft=Block(X, TOTALS, cov=np.diag(se**2))).g == pytest.approx(expected)


def test_named_totals_are_matched_to_columns_by_name():
    named = {"age": 31000, "one": 640, "male": 300}
    for totals in (named, pd.Series(named), pd.Series(TOTALS)):
        assert design.calibrate(FRAME, totals).g == pytest.approx(design.calibrate(X, TOTALS).g)


def test_x_changed_after_calibration_is_noticed():
    own = X.copy()
    done = design.calibrate(own, TOTALS)
    own[:, 2] = own[::-1, 2]
    with pytest.raises(ValueError, match="changed in place"):
        done.total(Y)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"X": FRAME.assign(age=FRAME.age.where(FRAME.index != 7))}, "age has a missing value .* row 7"),
        ({"X": X[1:]}, "X has 59 rows, but there are 60 weights"),
        ({"totals": TOTALS[1:]}, "totals has 2 entries, but X has 3 columns"),
        ({"totals": {"one": 1, "male": 1}}, "no entry for the column 'age'"),
        ({"totals": None}, "given together"),
        ({"distance": "logit"}, "needs finite bounds"),
        ({"distance": "ranking"}, "distance must be one of"),
        ({"bounds": (2, 0.5)}, "lower bound must be below"),
        ({"soft": [Block(X, TOTALS, a=-1)]}, "a of soft block 1 must not be negative"),
        ({"soft": [Block(X, TOTALS, cov=-np.eye(3))]}, "positive semidefinite"),
    ],
)
def test_bad_input_names_its_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        design.calibrate(**({"X": FRAME, "totals": TOTALS} | arguments))


def test_arrays_alone_import_neither_pandas_nor_matplotlib():
    program = (
        "import sys; from numeric import Design;"
        "str(Design([1, 2, 3]).calibrate([1, 1, 1], [7]).diagnostics);"
        "Design([1, 2]).mean([3, 4]).interval();"
        "print({'pandas', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


@pytest.mark.parametrize(
    "rounded",
    [lambda S: S.astype("float32"), lambda S: S.astype("float32").astype(str).astype(float)],
    ids=["float32", "printed"],
)
def test_shares_that_add_up_to_one_in_single_precision_are_redundant(rounded):
    S = np.c_[np.ones(200), np.random.default_rng(0).dirichlet([2, 2, 2], 200)]
    equal, totals = Design(np.full(200, 100.0)), [20000, 6000, 7000, 7000]
    assert equal.calibrate(rounded(S), totals).g == pytest.approx(equal.calibrate(S, totals).g, abs=1e-6)
    with pytest.raises(Infeasible, match="the totals disagree"):
        equal.calibrate(rounded(S), [20000, 6000, 7000, 7001])
