"""Households, limits on weights, replicates, groups and shares have the answers of R's survey package."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from numeric import Design
from numeric.survey import cross

FOLDER = Path(__file__).parents[2] / "fixtures" / "survey"
ANSWERS = json.loads((FOLDER / "answers.json").read_text())
d = pd.read_csv(FOLDER / "sample.csv")
X = np.c_[np.ones(len(d)), d.sex == "M", d.age]
DESIGNS = {
    "two_stage": Design(d.w, cross(d.region, d.urban), d[["psu", "home"]], d[["psus", "homes"]]),
    "jackknife": Design(d.w, d[["region", "urban"]], d.psu, d.psus).jackknife(),
    "boot": Design(d.w).with_replicates(d.filter(like="boot"), "bootstrap"),
    "fay": Design(d.w).with_replicates(d.filter(like="fay"), "brr", rho=0.3),
}
CELLS = [("F", "north"), ("M", "north"), ("F", "south"), ("M", "south")]


def assert_estimates(sample, expected):
    for method, figures in expected.items():
        variables = [d.y, d.x] if "ratio" in method else [d.y]
        if method.endswith("_by"):
            by_cell = getattr(sample, method)(*variables, d[["sex", "region"]], missing="omit")
            found = [by_cell[cell] for cell in CELLS]
        else:
            found = [getattr(sample, method)(*variables, missing="omit")]
        for name, values in figures.items():
            assert [getattr(one, name) for one in found] == pytest.approx(np.ravel(values), rel=1e-10)


@pytest.mark.parametrize("name", DESIGNS)
def test_estimates_from_the_design_weights(name):
    assert_estimates(DESIGNS[name], ANSWERS["uncalibrated"][name])
    assert DESIGNS[name].total(d.x).df == ANSWERS["df"][name]


@pytest.mark.parametrize("case", ANSWERS["cases"], ids=lambda case: f"{case['design']}-{case['distance']}")
def test_calibrated_weights_and_estimates(case):
    done = DESIGNS[case["design"]].calibrate(
        X,
        ANSWERS["totals"],
        case["distance"],
        case["bounds"],
        weight_bounds=case["weight_bounds"],
        equal_within=d.home if case["households"] else None,
    )
    assert done.weights == pytest.approx(case["weights"], rel=1e-10)
    assert_estimates(done, case["estimates"])


def test_intervals_for_shares():
    design = DESIGNS["two_stage"]
    assert design.mean(d.smokes).interval() == pytest.approx(ANSWERS["shares"]["all"], rel=1e-10)
    for older in (design.mean(d.smokes, domain=d.age > 65), design.means_by(d.smokes, d.age > 65)[True]):
        assert older.interval() == pytest.approx(ANSWERS["shares"]["older"], rel=1e-10)
