"""Any two pandas objects that are paired row by row must have the same labels, whatever else is an array."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from numeric import Block, Design, Selector, gls, lasso_path, ols, pcr, ridge_path, select_subsets
from numeric.survey import cross
from numeric.tables import code_totals

rng = np.random.default_rng(0)
i = np.arange(24)
FRAME = pd.DataFrame(
    {"w": 10.0, "strata": i % 2, "psu": i // 2, "fpc": 40, "X": rng.uniform(1, 2, 24), "soft": i % 5}
    | {"y": rng.normal(size=24), "x": 1 + i % 3, "rows": i % 3 > 0, "home": i, "r": 10.0 + i % 2}
)


def design(w, strata, psu, fpc):
    return Design(w, strata, psu, fpc)


def calibrated(w, strata, X, soft, home, r, y, x, rows):
    replicates = pd.concat([r, r], axis=1) if isinstance(r, pd.Series) else np.c_[r, r]
    design = Design(w, strata).with_replicates(replicates, scales=1)
    return design.calibrate(X, 360, soft=Block(soft, 460, a=1), equal_within=home).ratio(y, x, domain=rows)


def by_groups(psu, X, y, x, rows):
    return Design(np.ones(24), psu=psu).calibrate(X, 36).ratios_by(y, x, rows)


def selected(psu, X, y, x):
    return Selector(Design(np.ones(24), psu=psu), X, y).calibrate([36], 24).calibrated.mean(x)


CALLS = [
    design,
    calibrated,
    by_groups,
    selected,
    lambda strata, psu: cross(strata, psu),
    lambda X, y, w: ols(X, y, w),
    lambda X, y, w: gls(X, y, w),
    lambda X, y, strata: pcr(X, y, folds=strata),
    lambda X, y, w: ridge_path(X, y, w),
    lambda X, y, w: lasso_path(X, y, w),
    lambda X, y, w: select_subsets(X, y, w),
]


@pytest.mark.parametrize("call", CALLS)
def test_every_pair_of_inputs_is_compared(call):
    names = call.__code__.co_varnames[: call.__code__.co_argcount]
    arrays = {name: FRAME[name].to_numpy() for name in names}
    for first, second in combinations(names, 2):
        call(**arrays | {first: FRAME[first], second: FRAME[second]})
        with pytest.raises(ValueError, match="different row labels"):
            call(**arrays | {first: FRAME[first], second: FRAME[second][::-1]})


def test_coded_totals_keep_the_labels_of_their_frame():
    with pytest.raises(ValueError, match="different row labels"):
        Design(FRAME.w).calibrate(*code_totals(FRAME.sort_values("y"), {"strata": {0: 100, 1: 140}}))


def test_a_covariance_whose_columns_are_in_another_order_than_its_rows_is_refused():
    sigma = pd.DataFrame(np.eye(24), columns=i[::-1])
    with pytest.raises(ValueError, match="sigma has other labels on its columns than on its rows"):
        gls(FRAME.X, FRAME.y, sigma)
