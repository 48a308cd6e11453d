"""Designs as a survey statistician would use them."""

import numpy as np
import pandas as pd

from numeric import Block, Design
from numeric.tables import code_totals

rng = np.random.default_rng(0)
age, income = rng.uniform(20, 80, 300), rng.lognormal(3, 0.5, 300)
y = 2 * income + rng.normal(size=300)
X, totals = np.column_stack([np.ones(300), age]), [30_000, 1_560_000]

design = Design(np.full(300, 100.0), strata=np.arange(300) % 3, psu=np.arange(300) // 15)


def test_a_rough_total_lowers_the_standard_error():
    done = design.calibrate(X, totals, distance="raking", soft=[Block(income, [690_000], se=5_000)])
    assert done.mean(y).se < design.mean(y).se


def test_households_share_a_bounded_weight():
    done = design.calibrate(X, totals, equal_within=np.arange(300) // 3, weight_bounds=(80, 125))
    assert done.weights[0] == done.weights[2] and done.weights.max() <= 125


def test_shares_within_groups_are_met():

    frame = pd.DataFrame({"sex": list("FMFMFMFF"), "region": list("NNNNSSSS")})
    known = {
        "region": {"N": 500, "S": 300},
        "sex | region": {"N": {"F": 0.52, "M": 0.48}, "S": {"F": 0.49, "M": 0.51}},
    }
    done = Design(np.full(8, 100.0)).calibrate(*code_totals(frame, known), "raking")
    assert np.isclose(done.means_by(frame["sex"] == "F", frame["region"])["N"].value, 0.52)
