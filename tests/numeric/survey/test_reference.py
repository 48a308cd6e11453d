"""The weights and standard errors of R's survey package, and the optima of Clarabel, on real data."""

import json

import numpy as np
import pandas as pd
import pytest

from numeric import Block, Design, Infeasible


def load(shared, name, number):
    case = json.loads((shared / "reference" / name).read_text())["cases"][number]
    data = pd.read_csv(shared / "reference" / case["data"])
    return case, data, Design(**{role: data[column] for role, column in case["design"].items()})


def matrix(data, names):
    def column(name):
        variable, _, level = name.partition("=")
        if name == "1":
            return np.ones(len(data))
        return data[variable].astype(str) == level if level else data[variable]

    return np.column_stack([column(name) for name in names]).astype(float)


def assert_estimates(weighted, data, expected):
    for variable, values in expected.items():
        total, mean = weighted.total(data[variable]), weighted.mean(data[variable])
        found = {"total": total.value, "total_se": total.se, "mean": mean.value, "mean_se": mean.se}
        assert found == pytest.approx(values, rel=1e-9)


@pytest.mark.parametrize("number", range(25))
def test_weights_and_standard_errors_are_those_of_r(shared, number):
    case, data, design = load(shared, "calibration.json", number)
    if case["distance"] == "none":
        assert_estimates(design, data, case["estimates"])
        return
    problem = matrix(data, case["columns"]), case["totals"], case["distance"], case["bounds"]
    done = design.calibrate(*problem)
    assert np.abs((done.weights - case["weights"]) / design.weights).max() < 1e-9
    assert_estimates(done, data, case["estimates"])
    if "jackknife" in case:
        assert_estimates(design.jackknife().calibrate(*problem), data, case["jackknife"]["estimates"])


@pytest.mark.parametrize("number", range(10))
def test_the_quadratic_programme_has_the_optimum_of_clarabel(shared, number):
    case, data, design = load(shared, "qp.json", number)
    X, totals = matrix(data, case["exact"]["columns"]), case["exact"]["totals"]
    soft = [Block(matrix(data, block["columns"]), block["totals"], a=block["a"]) for block in case["blocks"]]
    with pytest.raises(Infeasible) as tight:
        design.calibrate(X, totals, bounds=(0.999, 1.001))
    assert tight.value.narrowest_half_width == pytest.approx(case["narrowest_half_width"], rel=1e-9)
    if case["status"] == "infeasible":
        with pytest.raises(Infeasible) as raised:
            design.calibrate(X, totals, bounds=case["bounds"], soft=soft)
        v, (c1, c2) = raised.value.certificate, case["bounds"]
        margin = v @ totals - design.weights @ np.maximum(c1 * X @ v, c2 * X @ v)
        assert margin > 0
        assert raised.value.margin == pytest.approx(margin)
        return
    done = design.calibrate(X, totals, bounds=case["bounds"], soft=soft)
    assert np.abs((done.weights - case["weights"]) / design.weights).max() < 1e-7
    assert (done.diagnostics.at_lower, done.diagnostics.at_upper) == (case["at_lower"], case["at_upper"])
