"""Agreement with R, statsmodels and NIST on real data."""

import json
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from numeric import gls, mixed_blue, ols, pcr

NIST = ["Norris", "Pontius", "Longley", "Filip", *(f"Wampler{i}" for i in range(1, 6))]


def cases(shared, name):
    found = json.loads((shared / "reference" / f"{name}.json").read_text())["cases"]
    assert found
    return {case["id"]: case for case in found}


def load(shared, case, data):
    frame = pd.read_csv(shared / "reference" / data)

    def column(name):
        variable, _, level = name.partition("=")
        return 1.0 if name == "1" else frame[variable] == level if level else frame[variable]

    return frame, pd.DataFrame({name: column(name) for name in case["columns"]}), frame[case["y"]]


def load_part(shared, case, part):
    frame, X, y = load(shared, case, part["data"])
    sigma, rows = part["sigma"], np.arange(len(y))
    if sigma["type"] == "diagonal":
        return X, y, frame[sigma["column"]]
    if sigma["type"] == "ar1":
        return X, y, sigma["rho"] ** np.abs(rows[:, None] - rows)
    group = frame[sigma["group"]].to_numpy()
    return X, y, np.where(rows[:, None] == rows, 1, sigma["rho"] * (group[:, None] == group))


def error(found, expected):
    return np.abs(np.asarray(found) - expected).max() / np.abs(expected).max()


def fit_error(fit, expected):
    return max(error(getattr(fit, name), expected[name]) for name in ("coef", "cov", "sigma2"))


def test_gls_matches_nlme(shared):
    for case in cases(shared, "gls").values():
        assert fit_error(gls(*load_part(shared, case, case["parts"][0])), case) < 1e-8


def test_the_mixed_blue_and_its_parts_match_statsmodels(shared):
    for case in cases(shared, "mixed").values():
        mixed = mixed_blue([load_part(shared, case, part) for part in case["parts"]])
        for fit, expected in zip([mixed, *mixed.fits], [case, *case["parts"]], strict=True):
            assert fit_error(fit, expected) < 1e-10


@pytest.mark.parametrize("validated", [False, True])
def test_pcr_matches_pls(shared, validated):
    for case in cases(shared, "pcr").values():
        _, X, y = load(shared, case, case["data"])
        path = pcr(X, y, case["center"], case["scale"], case["folds"] if validated else None)
        assert max(map(error, path.coefs, case["coef"])) < 1e-9
        np.testing.assert_allclose(path.eigenvalues, case["eigenvalues"], rtol=1e-9)
        np.testing.assert_allclose(path.intercepts, case["intercept"] or 0, rtol=1e-9)
        if validated and case["folds"]:
            np.testing.assert_allclose(path.press, case["press"], rtol=1e-9)


@pytest.mark.parametrize("name", NIST)
def test_ols_is_within_half_a_digit_of_the_float64_ceiling(shared, name):
    case = cases(shared, "nist")[name]
    rows = [[Fraction(value) for value in row] for row in case["x"]]
    X = [[row[0] ** k for k in case["powers"]] if case["powers"] else [1, *row] for row in rows]
    fit = ols(np.array(X, dtype=float), np.array(case["y"], dtype=float))
    worst = max(abs(Fraction(b) / Fraction(c) - 1) for b, c in zip(fit.coef, case["coef"], strict=True))
    assert worst <= 10 ** (0.5 - case["float64_ceiling_digits"])
    np.testing.assert_allclose(fit.se, np.array(case["se"], dtype=float), rtol=1e-6, atol=1e-14)
