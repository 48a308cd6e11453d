import re

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from numeric.commands.select import select


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(5, 1, (150, 3)).round(3), columns=["age", "rooms", "noise"])
    frame = frame.assign(id=[f"{i:04}" for i in range(150)], w=20, zone=rng.choice([1, 2, 3], 150))
    frame["sex"] = rng.choice(["f", "m"], 150, p=[0.6, 0.4])
    frame["income"] = (3 * frame.age + 4 * (frame.sex == "m") + rng.normal(size=150)).round(3)
    frame["rich"] = np.where(frame.income > 18, "Yes", "No")
    frame.to_csv("data.csv", index=False)
    rows = "variable,level,total,se\nage,,15100\nrooms,,14900\nnoise,,15000\nsex,f,1700\nsex,m,1300\n"
    (tmp_path / "totals.csv").write_text(rows)
    (tmp_path / "rough.csv").write_text(rows.replace("14900", "14900,50"))
    return lambda line: CliRunner().invoke(select, line.split(), catch_exceptions=False)


def test_with_no_arguments_every_q_is_shown_and_a_set_recommended(run):
    output = run("").output
    assert re.findall(r"^ ?(\d+)  ", output, re.MULTILINE) == [str(q) for q in range(1, 52)]
    assert "Recommended set" in output
    assert "adaptive (default)" in output


@pytest.mark.parametrize("method", ["forward", "backward", "exhaustive"])
def test_the_set_holds_what_matters_and_what_is_forced(run, method):
    output = run(f"data.csv totals.csv -y income -w w --force ROOMS --method {method}").output
    assert "(kept by the lasso): age, rooms, sex=m\n" in output


def test_the_weights_are_written_beside_the_unchanged_rows(run, tmp_path):
    run("data.csv totals.csv -y income -w w --force sex -o out.csv --plot q.png")
    before, after = (pd.read_csv(name, dtype=str) for name in ("data.csv", "out.csv"))
    weights = after.pop("calibrated_weight").astype(float)
    assert after.equals(before)
    assert weights.groupby(after.sex).sum().tolist() == pytest.approx([1700, 1300])
    assert (tmp_path / "q.png").read_bytes().startswith(b"\x89PNG")


def test_without_totals_codes_can_be_categories_and_a_level_the_outcome(run):
    output = run("data.csv -y rich=yes -w w -x age,sex,zone --categorical zone").output
    assert len(re.findall(r"\+zone=\d", output)) == 2
    assert "Strategy" not in output


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("data.csv", "name the outcome"),
        ("-y income", "give DATA"),
        ("--force age", "x1 to x50"),
        ("data.csv -y income -x age -o out.csv", "need TOTALS"),
        ("data.csv -y income -x agee", "no column 'agee'"),
        ("data.csv -y income -x age,INCOME", "cannot be a candidate"),
        ("data.csv totals.csv -y sex=m", "cannot be a candidate"),
        ("data.csv -y rich -x age", "rich=LEVEL"),
        ("data.csv totals.csv -y income --force zone", "no variable 'zone'"),
        ("data.csv rough.csv -y income", "line 3: rooms has an se"),
        ("data.csv totals.csv -y income -o data.csv", "not overwritten"),
        ("data.csv totals.csv -y income --strategy best", "must be one of"),
        ("absent.csv -y income -x age", "absent.csv"),
    ],
)
def test_bad_input_gets_a_message(run, line, message):
    result = run(line)
    assert result.exit_code != 0
    assert message in result.output
