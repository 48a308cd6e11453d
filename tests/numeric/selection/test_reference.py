"""The answers of R's glmnet and leaps."""

import json

import numpy as np
import pandas as pd
import pytest

from numeric import lasso_path, ridge_path, select_subsets


@pytest.mark.parametrize("number", range(11))
def test_the_reference_case_matches(shared, number):
    case = json.loads((shared / "reference/selection.json").read_text())["cases"][number]
    data = pd.read_csv(shared / "reference" / case["data"])
    parts = {name: name.partition("=") for name in case["columns"]}
    X = pd.DataFrame({name: data[v] == level if is_ else data[v] for name, (v, is_, level) in parts.items()})
    y, weights = data[case["y"]], data[case["weights"]]
    if case["kind"] in ("lasso", "ridge"):
        fit = lasso_path if case["kind"] == "lasso" else ridge_path
        path = fit(X, y, weights, case["lambda"], case["standardize"])
        for i, expected in enumerate(np.array(case["coef"])):
            assert path.intercepts[i] == pytest.approx(expected[0], rel=1e-8)
            assert np.abs(path.coefs[i] - expected[1:]).max() <= 1e-8 * np.abs(expected[1:]).max()
            assert np.array_equal(path.coefs[i] == 0, expected[1:] == 0)
    else:
        models = select_subsets(X, y, weights, case["forced"], case["kind"]).models
        assert [list(model.columns) for model in models] == [model["columns"] for model in case["models"]]
        assert [model.rss for model in models] == pytest.approx([m["rss"] for m in case["models"]], rel=1e-8)
        assert [model.cp for model in models] == pytest.approx([m["cp"] for m in case["models"]], abs=1e-8)
