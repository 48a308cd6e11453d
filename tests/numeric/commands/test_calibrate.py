"""`loewner calibrate`, from files to files."""

import json
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from numeric.commands.calibrate import calibrate

DATA = "id,sex,zone,w,y\n001,M,a,10,1\n002,F,a,10,2\n003,F,b,10,\n004,M,b,10,4\n005,F,c,10,5\n"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data.csv").write_text(DATA)
    Path("totals.csv").write_text("variable,level,total\nsex,M,30\nsex,F,24\n")
    return lambda line, *more: CliRunner().invoke(calibrate, [*more, *line.split()], catch_exceptions=False)


def test_with_no_arguments_it_calibrates_a_simulated_sample_and_writes_nothing(run):
    result = run("")
    assert result.exit_code == 0
    assert "Negative weights: 0 of 400" in result.output
    assert sorted(path.name for path in Path().iterdir()) == ["data.csv", "totals.csv"]


def test_it_writes_every_row_with_its_weight_and_says_what_is_missing(run):
    result = run("data.csv totals.csv -w w -o out.csv -y y,zone --by sex --plot plot.svg")
    old, new = zip(*(line.rsplit(",", 1) for line in Path("out.csv").read_text().splitlines()), strict=True)
    assert list(old) == DATA.splitlines()
    assert list(map(float, new[1:])) == pytest.approx([15, 8, 8, 15, 8])
    assert "y is missing in 1 row(s)" in result.output
    assert "zone=a | sex=F" in result.output
    assert "<svg" in Path("plot.svg").read_text()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("nowhere.csv totals.csv", "nowhere.csv: No such file or directory"),
        ("data.csv totals.csv -w weight", "data.csv has no column 'weight'"),
        ("data.csv totals.csv -o ./data.csv", "is an input file"),
        ("data.csv totals.csv -o absent/out.csv", "there is no folder absent"),
        ("data.csv totals.csv -o out.docx", "must end in .csv"),
        ("data.csv totals.csv -o out.csv --name w", "already has a column 'w'"),
        ("data.csv totals.csv -w w -o out.csv --bounds 0.9 1.1", "sex=M: it is 30, and they give at most 22"),
        ("data.csv totals.csv -w w -o out.csv --strata zone -y y", "stratum 'c' has only one PSU"),
    ],
)
def test_a_failure_is_one_line_and_touches_no_file(run, line, message):
    result = run(line)
    assert (result.exit_code, result.output.count("\n")) == (1, 1)
    assert message in result.output
    assert sorted(path.name for path in Path().iterdir()) == ["data.csv", "totals.csv"]
    assert Path("data.csv").read_text() == DATA


def test_the_california_schools_get_the_weights_and_jackknife_of_r(run, shared):
    cases = json.loads((shared / "reference/calibration.json").read_text())["cases"]
    case = next(case for case in cases if case["id"] == "api_strat_raking")
    population = pd.read_csv(shared / "reference/data/apipop.csv")
    rows = [
        (name, level, count)
        for name in dict.fromkeys(column.partition("=")[0] for column in case["columns"] if "=" in column)
        for level, count in population[name].value_counts().items()
    ]
    rows += [
        (name, "", t) for name, t in zip(case["columns"], case["totals"], strict=True) if "=" not in name
    ]
    pd.DataFrame(rows, columns=["variable", "level", "total"]).to_csv("totals.csv", index=False)
    options = (
        "totals.csv -w pw --strata stype --fpc fpc --distance raking --jackknife -y api00 -o out.parquet"
    )
    result = run(options, str(shared / "reference" / case["data"]))
    written = pd.read_parquet("out.parquet")
    assert written["calibrated_weight"].tolist() == pytest.approx(case["weights"], rel=1e-9)
    assert written["cds"].str.startswith("0").any()
    assert f"{case['jackknife']['estimates']['api00']['total_se']:,.6g}" in result.output
