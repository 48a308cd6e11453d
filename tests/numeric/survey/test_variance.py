"""Standard errors for stages, domains, lonely PSUs and soft totals. Figures are from R's survey 4.5."""

import numpy as np
import pandas as pd
import pytest

from numeric import Block, Design

i = np.arange(48)
stratum, cluster, household = i // 16, i // 4 % 4, i // 2 % 2
w, x = 5 + i * 7 % 11, i * 13 % 17
y = i * i % 23 + x
X = np.c_[np.ones(48), x]
three = Design(w, stratum, np.c_[cluster, household, i], np.c_[6 + 2 * stratum, 3 + cluster, 2 + household])
unlimited = Design(w, stratum, np.c_[cluster, household])


@pytest.mark.parametrize(
    ("estimate", "value", "se"),
    [
        (lambda: three.total(y), 7643, 579.20847427),
        (lambda: three.jackknife().total(y), 7643, 579.20847427),
        (lambda: three.mean(y, domain=x > 8), 20.0560344828, 1.20357634631),
        (lambda: three.means_by(y, x > 8)[True], 20.0560344828, 1.20357634631),
        (lambda: three.ratio(y, x), 1.98519480519, 0.122652757238),
        (lambda: three.calibrate(X, [500, 4000]).total(y), 7953.02979988, 432.942400222),
        (lambda: three.calibrate(X, [500, 4000]).mean(y, domain=x > 8), 20.0545664413, 1.19581144457),
        (lambda: unlimited.total(y), 7643, 612.512584905),
    ],
)
def test_a_three_stage_design_has_the_standard_errors_of_r(estimate, value, se):
    assert (estimate().value, estimate().se) == pytest.approx((value, se), rel=1e-10)


@pytest.mark.parametrize(
    ("rule", "se"), [("certainty", 309.292023104), ("adjust", 346.219519316), ("average", 378.803819059)]
)
def test_each_rule_for_a_lonely_psu_has_the_standard_error_of_r(rule, se):
    design = Design(w[:36], stratum[:36], cluster[:36], 6 + 2 * stratum[:36], lonely=rule)
    replicates = design.jackknife().calibrate(soft=Block(x[:36], [0], a=0))
    assert [d.total(y[:36]).se for d in (design, design.jackknife(), replicates)] == pytest.approx([se] * 3)


def test_a_lonely_psu_is_named_unless_it_was_taken_with_certainty():
    names = np.array(["east", "west", "north"])[stratum[:36]]
    with pytest.raises(ValueError, match="stratum 'north' has only one PSU"):
        Design(w[:36], names, cluster[:36]).total(y[:36])
    certain = Design(w[:36], names, cluster[:36], np.array([6, 8, 1])[stratum[:36]])
    assert certain.total(y[:36]).se == pytest.approx(309.292023104)


def test_labels_that_differ_by_leading_zeros_are_different_clusters():
    spelled = np.array(["1", "01", "001", "2"])[cluster]
    assert Design(w, stratum, spelled).total(y).se == pytest.approx(612.512584905)


def test_sampling_fractions_and_population_sizes_are_the_same_correction():
    sizes, fractions = (Design(w, stratum, cluster, fpc).total(y).se for fpc in (np.full(48, 10), 0.4))
    assert [sizes, fractions] == pytest.approx([612.512584905 * 0.6**0.5] * 2)


def test_a_missing_value_is_an_error_and_leaving_it_out_is_a_domain():
    holes = np.where(x > 8, y, np.nan)
    with pytest.raises(ValueError, match=r"y has a missing value \(NaN\) in row 0. Pass missing='omit'"):
        three.mean(holes)
    found = three.mean(holes, missing="omit")
    assert (found.se, found.omitted) == (pytest.approx(1.20357634631), (x <= 8).sum())


def test_an_interval_uses_the_design_degrees_of_freedom():
    assert three.total(y).interval() == pytest.approx(7643 + np.array([-1, 1]) * 2.262157163 * 579.20847427)


def test_a_frame_of_variables_gives_labelled_estimates():
    found = three.total(pd.DataFrame({"x": x, "y": y}))
    assert (found.value["y"], found.se["y"]) == pytest.approx((7643, 579.20847427))


def test_replicate_weights_meet_the_totals_and_give_the_standard_error():
    done = unlimited.jackknife().calibrate(X, [500, 4000], "raking")
    scales, weights = map(np.array, zip(*done.replicate_weights(), strict=True))
    assert weights @ X == pytest.approx(np.tile([500, 4000], (12, 1)))
    assert np.sqrt(scales @ (weights @ y - done.weights @ y) ** 2) == pytest.approx(done.total(y).se)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"strata": ["a"] * 47 + [np.nan]}, "strata has a missing value in row 47"),
        ({"psu": np.where(i == 3, np.nan, cluster)}, "psu has a missing value in row 3"),
        ({"strata": stratum, "fpc": 20 + i}, "fpc must be constant in stratum 0"),
        ({"strata": stratum, "fpc": 20 - 5 * stratum}, "stratum 1 a population of 15, but 16 units"),
        ({"psu": np.c_[cluster, i], "fpc": np.full(48, 9)}, "fpc has 1 column"),
        ({"strata": stratum[1:]}, "strata has 47 rows"),
    ],
)
def test_a_faulty_design_is_refused_with_its_place(arguments, message):
    with pytest.raises(ValueError, match=message):
        Design(w, **arguments)


def test_the_variance_with_collinear_soft_totals_is_that_of_the_penalised_regression():
    Z, se = np.c_[x > 8, x <= 8, x, 2 * x] * 1.0, np.array([10, 20, 100, 400])
    done = unlimited.calibrate(X[:, 0], [500], soft=Block(Z, [230, 260, 4000, 8100], se=se))
    full = np.c_[X[:, 0], Z]
    smoother = np.linalg.solve(full.T * w @ full + np.diag([0, *(se**2 / w.mean())]), full.T * w)
    B, leverage = smoother @ y, np.diag(full @ smoother)
    sampling = unlimited.total(done.g * (y - full @ B) / np.sqrt(1 - leverage)).se ** 2
    assert done.total(y).se ** 2 == pytest.approx(sampling + np.sum((B[1:] * se) ** 2))


def test_intervals_cover_when_the_totals_are_themselves_estimates():
    rng = np.random.default_rng(0)
    P = rng.normal(size=(5000, 6))
    outcome, se, covered = P.sum(axis=1) + rng.normal(size=5000), 300.0, 0
    design = Design(np.full(100, 50), fpc=5000)
    for _ in range(600):
        rows = rng.choice(5000, 100, replace=False)
        rough = Block(P[rows], P.sum(axis=0) + rng.normal(0, se, 6), se=se)
        low, high = design.calibrate(np.ones(100), [5000], soft=rough).total(outcome[rows]).interval()
        covered += low <= outcome.sum() <= high
    assert 0.925 < covered / 600 < 0.975


@pytest.mark.parametrize("shared_labels", [False, True])
@pytest.mark.parametrize(
    "relabel",
    [lambda k: k, lambda k: (21 * k - 126).astype(np.int8), lambda k: 2**62 - 2**59 * k, lambda k: k / 2],
)
def test_the_variance_does_not_depend_on_how_strata_and_clusters_are_numbered(relabel, shared_labels):
    rng = np.random.default_rng(0)
    w, y, psu = rng.uniform(1, 5, 120), rng.normal(size=120), rng.permutation(120) % 12
    strata = psu % 3
    expected = Design(w, strata.astype(str), psu.astype(str)).total(y)
    found = Design(w, relabel(strata), relabel(psu // 3 if shared_labels else psu)).total(y)
    assert (found.se, found.df) == (pytest.approx(expected.se, rel=1e-12), 9)
