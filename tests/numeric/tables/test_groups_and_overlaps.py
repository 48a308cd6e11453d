"""Figures within groups are met, and margins that overlap are reconciled."""

import numpy as np
import pandas as pd
import pytest

from numeric import Design
from numeric.tables import Table, code_margins, code_totals, read_totals

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "sex": RNG.choice(["F", "M"], 300),
        "age": RNG.choice(["young", "old"], 300),
        "district": RNG.choice(["N1", "N2", "S1", "S2"], 300),
        "income": RNG.uniform(20, 80, 300),
    }
).assign(region=lambda frame: frame.district.str[0])
DESIGN = Design(RNG.uniform(5, 15, 300))
NORTH, WOMEN = (FRAME.region == "N").to_numpy(), (FRAME.sex == "F").to_numpy()
SHARES = {"sex | region": {"N": {"F": 0.55, "M": 0.45}, "S": {"F": 0.4, "M": 0.6}}}
HEAD = "variable,level,within,total,share,mean\n"
REGIONS = "region,N,,1800\nregion,S,,1200\n"
WITHIN = "sex,F,region=N,,0.55\nsex,M,region=N,,0.45\nsex,F,region=S,,0.4\nsex,M,region=S,,0.6\n"


@pytest.fixture
def margins(tmp_path):
    def margins(text, **options):
        (tmp_path / "totals.csv").write_text(text)
        rows = read_totals(tmp_path / "totals.csv")
        return code_margins(Table.from_frame(FRAME), rows, weight_sum=3000, **options)

    return margins


def weights(margins, distance="linear"):
    X, totals, soft = margins.blocks()
    return DESIGN.calibrate(X, totals, distance, soft=soft).weights


@pytest.mark.parametrize("distance", ["linear", "raking"])
@pytest.mark.parametrize("sizes", [False, True])
def test_shares_within_groups_are_the_constraints_written_by_hand(margins, distance, sizes):
    X = [np.ones(300), NORTH * (WOMEN - 0.55), ~NORTH * (WOMEN - 0.4), *([NORTH] if sizes else [])]
    expected = DESIGN.calibrate(np.column_stack(X), [3000, 0, 0, 1800][: len(X)], distance).weights
    assert weights(margins(HEAD + WITHIN + (REGIONS if sizes else "")), distance) == pytest.approx(expected)
    known = SHARES | ({"region": {"N": 1800, "S": 1200}} if sizes else {})
    assert DESIGN.calibrate(*code_totals(FRAME, known, 3000), distance).weights == pytest.approx(expected)


def test_the_sizes_of_groups_may_come_from_a_finer_margin_or_from_shares(margins):
    districts = "district,N1,,,0.3\ndistrict,N2,,,0.3\ndistrict,S1,,,0.2\ndistrict,S2,,,0.2\n"
    assert margins(HEAD + WITHIN + districts).variables[0].totals == pytest.approx([990, 810, 480, 720])


def test_a_name_written_once_stands_for_the_rows_below(margins):
    text = "variable;level;within;%\nsex;F;region=N;55\n;M;;45\n;F;region=S;40\n;M;;60\n"
    assert weights(margins(text)) == pytest.approx(weights(margins(HEAD + WITHIN)))


@pytest.mark.parametrize("sizes", ["", REGIONS])
def test_means_totals_and_counts_may_be_within_some_groups_only(margins, sizes):
    text = "income,,region=N,,,52\nage,old,region:sex=S:F,250\nage,young,region:sex=S:F,200\n"
    found = margins(HEAD + sizes + text + "income,,sex=M,75000\n")
    w = weights(found, "raking")
    assert np.average(FRAME.income[NORTH], weights=w[NORTH]) == pytest.approx(52)
    assert w[~NORTH & WOMEN & (FRAME.age == "old")].sum() == pytest.approx(250)
    assert w[~WOMEN] @ FRAME.income[~WOMEN] == pytest.approx(75000)
    assert f"{(~NORTH).sum()} row(s) are in none of the groups of income | region" in found.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (WITHIN.replace("0.45", "0.35"), r"shares of sex \| region=N add up to 0.9, not 1"),
        (WITHIN.replace("region=S", "region=W"), "line 5: no row of the data has region=W"),
        (WITHIN.replace("region=S", "S"), "within is 'S', but must name a column and a level"),
        (WITHIN.replace("region=S", "regoin=S"), "did you mean 'region'"),
        ("sex,F,region=N,,1\n", "sex is 'M' and region is 'N', which has no total"),
        (WITHIN + "sex,F,region=N,,0.5\n", r"sex=F \| region=N is given twice"),
        ("sex,F,region=N,55\nsex,M,region=N,45\n", "Name the column percent"),
        ("sex:region,F:N,,,.5\n,M:N,,,.5\n,F:S,,,.4\n,M:S,,,.6\n", "For shares within groups"),
    ],
)
def test_faulty_figures_within_groups_are_refused(margins, text, message):
    with pytest.raises(ValueError, match=message):
        margins(HEAD + text)


def test_an_estimated_share_needs_the_size_of_its_group(margins):
    text = "variable,level,within,share,se,total\nsex,F,region=N,0.55,0.01\nsex,M,region=N,0.45,0.01\n"
    with pytest.raises(ValueError, match="needs the size of its group"):
        margins(text)
    (block,) = margins(text + "region,N,,,,1800\nregion,S,,,,1200").blocks()[2]
    assert block.se == pytest.approx([18, 18])


CROSSED = {
    "sex:age": {"F:young": 700, "F:old": 810, "M:young": 750, "M:old": 740},
    "sex:region": {"F:N": 900, "F:S": 600, "M:N": 900, "M:S": 600},
    "age:region": {("young", "N"): 880, ("young", "S"): 580, ("old", "N"): 930, ("old", "S"): 620},
    "district": {"N1": 900, "N2": 910, "S1": 600, "S2": 590},
}


def test_overlapping_margins_are_scaled_until_weights_meet_them_all():
    with pytest.warns(UserWarning, match="are scaled") as reported:
        X, totals = code_totals(FRAME, CROSSED, rescale=True)
    given = [count for counts in CROSSED.values() for count in counts.values()]
    assert totals[:8] == pytest.approx([*given[:4], 906, 604, 894, 596])
    assert totals == pytest.approx(given, rel=0.01)
    assert X.totals(DESIGN.calibrate(X, totals, "raking").weights) == pytest.approx(totals, rel=1e-10)
    assert any("of sex:region are scaled to agree with those of sex:age" in str(w.message) for w in reported)


def test_rounded_shares_within_groups_are_reconciled_with_the_national_count(margins):
    found = margins(HEAD + WITHIN + REGIONS + "sex,F,,1475\nsex,M,,1525", rescale=True)
    w = weights(found)
    assert (w[WOMEN].sum(), w[NORTH].sum()) == pytest.approx((1475, 1800))
    assert found.notes[0].startswith("The totals of sex | region are scaled to agree with those of sex.")


def test_more_than_rounding_is_not_reconciled():
    known = {"sex": {"F": 1200, "M": 1800}, "sex:age": CROSSED["sex:age"]}
    with pytest.raises(ValueError, match=r"count the same rows, but as 1510 and 1200\. That is more than"):
        code_totals(FRAME, known, rescale=True)


def test_the_example_of_the_manual_runs(manual):
    assert manual("surveys.md").run()["raked"].weights.sum() == pytest.approx(30_000)
