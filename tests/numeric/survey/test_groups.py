"""Estimates by groups, and the intervals of shares."""

import numpy as np
import pandas as pd
import pytest

from numeric import Block, Design
from numeric.survey import Estimate, cross, linearised

rng = np.random.default_rng(0)
N = 240
i = np.arange(N)
stratum, psu = np.minimum(i // 44, 5), np.where(i < 220, i // 11, 99)  # the last stratum has one PSU
w, x, group = rng.uniform(5, 15, N), rng.uniform(1, 9, N), rng.integers(7, size=N)
y = x + rng.normal(size=N)
X = np.c_[np.ones(N), x, group == 2]
TOTALS = w * rng.uniform(0.9, 1.2, N) @ X
OFFSET = np.array([[1, 1e7, 0], [0, 1, 0], [0, 0, 1]])

DESIGNS = {
    "rows": lambda: Design(w),
    "adjust": lambda: Design(w, stratum, np.c_[psu, i // 2], np.c_[8 + stratum, 20 + psu], lonely="adjust"),
    "average": lambda: Design(w, stratum, psu, lonely="average"),
    "jackknife": lambda: DESIGNS["adjust"]().jackknife(),
    "bootstrap": lambda: DESIGNS["adjust"]().bootstrap(10),
}
CALIBRATIONS = {
    "none": lambda design: design,
    "raking": lambda design: design.calibrate(X, TOTALS, "raking"),
    "households": lambda design: design.calibrate(X, TOTALS, equal_within=i // 3),
    "soft": lambda design: design.calibrate(X[:, 0], TOTALS[0], soft=Block(X[:, 1:], TOTALS[1:], se=40)),
    "offset": lambda design: design.calibrate(X @ OFFSET, TOTALS @ OFFSET),
}


@pytest.mark.parametrize("calibration", CALIBRATIONS)
@pytest.mark.parametrize("design", DESIGNS)
def test_each_group_has_the_estimate_of_its_domain(design, calibration, monkeypatch):
    monkeypatch.setattr(linearised, "BATCH_ENTRIES", 12)
    sample = CALIBRATIONS[calibration](DESIGNS[design]())
    Y = np.c_[np.where(i % 17 == 0, np.nan, y), 1e6 + y, np.ones(N)]
    for method, variables in [("total", [Y]), ("total", [np.ones(N)]), ("mean", [y]), ("ratio", [Y, x])]:
        for label, found in getattr(sample, f"{method}s_by")(*variables, group, missing="omit").items():
            expected = getattr(sample, method)(*variables, domain=group == label, missing="omit")
            assert found.value == pytest.approx(expected.value, rel=1e-12)
            assert found.se == pytest.approx(expected.se, rel=1e-8, abs=1e-7)
            assert (found.df, found.rows, found.omitted) == (expected.df, expected.rows, expected.omitted)


def test_a_tiny_variance_beside_a_huge_total_keeps_its_digits():
    design = Design(np.full(N, 10), stratum)
    for label, found in design.totals_by(1e9 + y, stratum).items():
        assert found.se == pytest.approx(design.total(y, domain=stratum == label).se, rel=1e-6)


def test_many_groups_take_no_pass_over_the_rows_each(monkeypatch):
    n = 20_000
    z, groups = rng.normal(size=n), np.arange(n) % 1000
    done = Design(np.full(n, 5), groups).calibrate(np.c_[np.ones(n), z], [5 * n, 100])
    monkeypatch.delattr("numeric.survey.stages.Stage.variance")
    for sample in (done, done.design):
        assert len(sample.means_by(z**2, groups)) == len(sample.totals_by(z > -3, groups)) == 1000


@pytest.mark.parametrize("absent", [None, np.nan, "", pd.NA])
def test_rows_with_no_label_are_the_last_group(absent):
    labels = [absent if k == 0 else f"g{k}" for k in group]
    found = Design(w).means_by(y, pd.Series(labels, dtype=object))
    assert list(found)[-1] is None
    assert found[None].se == pytest.approx(Design(w).mean(y, domain=group == 0).se)


def test_a_group_with_no_outcome_is_marked_and_the_rest_are_done():
    holes, done = np.where(group == 3, np.nan, y > 5), Design(w).calibrate(X, TOTALS)
    for by in (done.totals_by, done.means_by):
        found = by(holes, group, missing="omit")
        assert np.isnan([found[3].value, found[3].se, *found[3].interval()]).all()
        assert (found[3].rows, found[3].omitted) == (0, (group == 3).sum())
        assert found[4].se == pytest.approx(by(y > 5, group)[4].se)


def test_replicates_give_no_error_for_a_group_within_one_psu():
    design = Design(w, psu=psu).jackknife()
    found = design.means_by(y, psu == 4)
    assert np.isnan(found[True].se) and found[True].value == pytest.approx(
        np.average(y, weights=w * (psu == 4))
    )
    assert found[False].se > 0
    with pytest.raises(ValueError, match="lies in one PSU"):
        design.mean(y, domain=psu == 4)


def test_several_columns_of_groups_are_crossed():
    frame = pd.DataFrame({"big": x > 5, "group": np.where(group == 0, np.nan, group)})
    expected = Design(w).mean(y, domain=(x > 5) & (group == 0)).value
    for groups in (frame, cross(frame.big, frame.group)):
        assert Design(w).means_by(y, groups)[True, None].value == pytest.approx(expected)
    with pytest.raises(ValueError, match=f"strata has a missing value in row {(group == 0).argmax()}"):
        Design(w, frame)


@pytest.mark.parametrize("values", [y, i, (i // 2 + 0.5)])
def test_a_continuous_variable_forms_no_groups(values):
    with pytest.raises(ValueError, match=r"income has .* looks continuous"):
        Design(w).means_by(y, pd.DataFrame({"group": group, "income": values}))


@pytest.mark.parametrize(
    ("events", "n", "interval"),
    [
        (81, 263, (0.2527, 0.3676)),
        (15, 148, (0.0578, 0.1617)),
        (0, 20, (0, 0.1684)),
        (1, 29, (0.0009, 0.1776)),
    ],
)
def test_with_no_design_effect_a_share_has_the_published_exact_interval(events, n, interval):
    """The figures are those of Newcombe (1998), Statistics in Medicine 17, 857."""
    p = events / n
    share = Estimate(p, (p * (1 - p) / n) ** 0.5, df=n - 1, rows=n, is_share=True)
    assert share.interval() == pytest.approx(interval, abs=5e-5)


@pytest.mark.parametrize("flags", [i < 0, i >= 0, i == 7, group == 2, psu == 3])
def test_the_interval_of_a_share_lies_in_0_to_1_and_has_width(flags):
    done = Design(w, psu=psu).calibrate(X, TOTALS)
    for share in [
        done.mean(flags),
        *done.means_by(flags, group).values(),
        *done.means_by(flags, psu).values(),
    ]:
        low, high = share.interval()
        assert 0 <= low <= share.value + 1e-12 and share.value - 1e-12 <= high <= 1
        assert high - low > 1e-3


def test_only_the_columns_that_are_shares_get_their_interval():
    low, _ = Design(w).mean(pd.DataFrame({"rare": i == 7, "count": 2 * (i == 7)})).interval()
    assert low["count"] < 0 < low["rare"]
    assert not Design(w).total(i == 7).is_share
    within = Design(w).ratio((i == 7) & (i < 50), i < 50).interval()
    assert within[0] > 0
