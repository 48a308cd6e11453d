"""Totals in each of their forms become the same calibration variables."""

import numpy as np
import pandas as pd
import pytest

from numeric import Design
from numeric.tables import Table, code_margins, code_totals, read_totals

FRAME = pd.DataFrame(
    {"sex": list("MFFMFM"), "zone": ["01", "01", "02", "02", "01", "02"], "age": [30, 41, 52, 28, 65, 39]}
)
HEAD = "variable,level,total\n"
SEX = "sex,M,400\nsex,F,600\n"


@pytest.fixture
def margins(tmp_path):
    def margins(text, frame=FRAME, **options):
        (tmp_path / "totals.csv").write_text(text)
        return code_margins(Table.from_frame(frame), read_totals(tmp_path / "totals.csv"), **options)

    return margins


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (HEAD + SEX + "age,,45000", {}),
        (HEAD + SEX + "age,,45000\nTotal,,46000", {}),
        (HEAD + "SEX, m ,400\n,f,600\n,Total,1000\nsex,X,0\nAge,,45000", {}),
        ("Name;Count\nsex=M;400,0\nsex=F;600\nage;45 000", {}),
        (HEAD + "sex,M,0.4\nsex,F,0.6\nN,,1000\nage,,45000", {}),
        (HEAD + "sex,M,40%\nsex,F,60 %\nage,,45000", {"population": 1000}),
        ("variable,level,percent,mean\nsex,M,40\nsex,F,60\nage,,,45", {"weight_sum": 1000}),
        ("variable,level,percent,mean\nsex,M,0.4\nsex,F,0.6\nage,,,45", {"weight_sum": 1000}),
        (HEAD + "sex,M,404\nsex,F,606\nage,,45000", {"population": 1000, "rescale": True}),
    ],
)
def test_each_form_of_totals_gives_the_same_problem(margins, text, options):
    X, totals, soft = margins(text, **options).blocks()
    assert np.array_equal(X.toarray(), np.c_[FRAME.sex == "M", FRAME.sex == "F", FRAME.age])
    assert (totals.tolist(), soft) == (pytest.approx([400, 600, 45000]), [])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            HEAD + SEX + "zone,01,500\nzone,02,501",
            "line 4: the totals of zone add up to 1001, but those of sex",
        ),
        (HEAD + "sex,M,400", r"row 2: sex is 'F' \(3 rows\), which has no total"),
        (HEAD + SEX + "sex,X,5", "line 4: sex=X is 5, but no row of the data has that level"),
        (HEAD + SEX + "sex,M,1", "line 4: sex=M is given twice"),
        (HEAD + "sex,M,-4\nsex,F,6", "line 2: sex=M is -4, and a count cannot be negative"),
        (HEAD + "sex,M,40\nsex,F,60", "Name the column percent"),
        (HEAD + "sex,,400", "row 1: sex is 'M', not a number"),
        (HEAD + "aeg,,400", "line 2: the data has no column 'aeg': did you mean 'age'"),
        (HEAD + "sex:zone,M:01,5\nsex:zone,F:02,5", "row 2: sex:zone is 'F:01', which has no total"),
        ("variable,level,share\nsex,M,0.4\nsex,F,0.5", "the shares of sex add up to 0.9, not 1"),
        ("sex,age\n1,2", "must have the columns variable, level and total"),
    ],
)
def test_faulty_totals_name_the_variable_and_the_level(margins, text, message):
    with pytest.raises(ValueError, match=message):
        margins(text, weight_sum=1000)


def test_leading_zeros_may_be_lost_from_the_totals_unless_they_tell_levels_apart(margins):
    text = HEAD + "zone,1,500\nzone,2,500"
    assert margins(text).variables[0].X.toarray()[:, 0].tolist() == [1, 1, 0, 0, 1, 0]
    with pytest.raises(ValueError, match="zone is '01'"):
        margins(text, FRAME.assign(zone=["1", "01", "2", "2", "1", "2"]))


def test_a_cross_classification_post_stratifies(margins):
    cells = "sex:zone,M:01,10\nsex:zone,F:02,20\nsex:zone,F:01,30\nsex:zone,M:02,40"
    X, totals, _ = margins(HEAD + cells).blocks()
    assert Design(np.ones(6)).calibrate(X, totals).weights == pytest.approx([10, 15, 20, 20, 15, 20])


def test_a_standard_error_or_a_penalty_makes_a_row_soft(margins):
    text = "variable,level,share,total,se,a\nsex,M,0.4,,0.01\nsex,F,0.6,,0.01\nage,,,45000,,2"
    X, totals, (estimated, penalised) = margins(text, population=1000).blocks()
    assert (X.names, totals.tolist()) == (("population size",), [1000])
    assert (estimated.se.tolist(), estimated.a, penalised.a.tolist()) == ([10, 10], None, [2])


def test_totals_coded_from_a_reordered_frame_are_refused():
    design = Design(pd.Series(160.0, FRAME.index))
    with pytest.raises(ValueError, match="different row labels"):
        design.calibrate(*code_totals(FRAME.sort_values("age"), {"sex": {"M": 400, "F": 600}}))
    done = Design(np.full(6, 160.0)).calibrate(*code_totals(FRAME, {"sex": {"M": 400, "F": 600}}))
    with pytest.raises(ValueError, match="different row labels"):
        done.mean(FRAME.sort_values("age").age)


def test_coded_variables_calibrate_as_their_indicator_matrix_does():
    known = {"sex": {"M": 400, "F": 600}, "zone": pd.Series({"01": 550, "02": 450}), "age": 45000}
    X, totals = code_totals(FRAME, known)
    design = Design(np.full(6, 160.0))
    coded, dense = (design.calibrate(M, totals, "raking") for M in (X, X.toarray()))
    assert coded.weights == pytest.approx(dense.weights)
    assert coded.total(np.arange(6)).se == pytest.approx(dense.total(np.arange(6)).se)
    assert coded.weights[FRAME.zone == "01"].sum() == pytest.approx(550)
