"""The options of a production job give what their Python counterparts do."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

from numeric import Design
from numeric.commands.select import select
from numeric.commands.study import study
from numeric.tables import code_totals

FILES = "clustered.csv clustered-totals.csv -w w "
CLUSTERED = FILES + "--strata st --psu psu "


@pytest.fixture
def data(desk):
    return pd.read_csv("clustered.csv")


def calibrated(design, data, **options):
    return design.calibrate(*code_totals(data, {"sex": {"F": 600, "M": 600}}), **options)


def shown(*values):
    return pytest.approx(values, rel=1e-5)


def test_raking_to_a_count_of_zero(desk):
    desk.run("zero-count.csv zero-count-totals.csv -w w --distance raking -o out.csv")
    assert pd.read_csv("out.csv")["calibrated_weight"].tolist() == pytest.approx([15, 15, 10, 10, 0])


def test_the_interval_of_every_share_has_width_and_stays_inside(desk, data):
    report = desk.run(CLUSTERED + "-y smk --by grp")
    for level in ("Yes", "No"):
        for group in data.grp.unique():
            low, high = desk.figures(report, f"smk={level} | grp={group}")[4:6]
            assert 0 <= low < high <= 1


@pytest.mark.parametrize("by", ["--by sex --by age", "--by sex,age", "--by sex:age"])
def test_several_groupings_are_crossed(desk, data, by):
    domain = (data.sex == "M") & (data.age == "o")
    mean = calibrated(Design(data.w), data).mean(data.y, domain=domain, missing="omit")
    assert desk.figures(desk.run(FILES + "-y y " + by), "y | sex=M, age=o")[2:4] == shown(mean.value, mean.se)


def test_a_group_with_no_outcome_is_marked_and_the_weights_are_written(desk):
    report = desk.run(FILES + "-y y --by grp -o out.csv")
    assert [line.split()[2] for line in report.splitlines() if "no value in this group" in line] == ["grp=b3"]
    assert pd.read_csv("out.csv")["calibrated_weight"].sum() == pytest.approx(1200)


def test_rows_with_no_group_get_a_line_of_their_own(desk):
    report = desk.run(FILES + "-y y --by gm")
    parts = [desk.figures(report, f"y | gm={group}")[0] for group in ("N", "S", "(missing)")]
    assert (sum(parts),) == shown(desk.figures(report, "y")[0])


def test_the_name_of_a_grouping_may_hold_a_comma(desk):
    desk.put("a.csv", 'sex,"age,cut",y\nF,a,1\nM,b,2\n')
    assert desk.figures(desk.run("a.csv clustered-totals.csv -y y --by age,cut"), "y | age,cut=b")[2] == 2


def test_numbered_groups_come_in_the_order_of_their_numbers(desk):
    desk.put("a.csv", "sex,g,y\nF,10,1\nM,NA,2\nF,9,3\nM,,4\n")
    lines = desk.run("a.csv clustered-totals.csv -y y --by g").splitlines()
    assert [line.split()[2] for line in lines if " | " in line] == ["g=9", "g=10", "g=(missing)"]


@pytest.mark.parametrize("column", ["y", "id"])
def test_a_continuous_column_cannot_form_groups(desk, column):
    assert f"{column} has" in (message := desk.refusal(FILES + f"-y q --by sex,{column}"))
    assert "looks continuous" in message


def test_a_ratio_overall_and_by_group(desk, data):
    report = desk.run(CLUSTERED + "--ratio y/q --ratio smk=Yes/q --by reg")
    done = calibrated(Design(data.w, data.st, data.psu), data)
    for title, y, domain in [
        ("y/q", data.y, None),
        ("smk=Yes/q | reg=N", data.smk == "Yes", data.reg == "N"),
    ]:
        ratio = done.ratio(y, data.q, domain=domain, missing="omit")
        assert desk.figures(report, title)[:4] == shown(ratio.value, ratio.se, *ratio.interval())


@pytest.mark.parametrize("strata", ["--strata reg --strata age", "--strata reg:age"])
def test_strata_are_crossed(desk, data, strata):
    total = calibrated(Design(data.w, data.reg + data.age), data).total(data.q)
    assert desk.figures(desk.run(FILES + "-y q " + strata), "q")[:2] == shown(total.value, total.se)


def test_households_get_one_weight_within_limits_and_are_the_clusters(desk, data):
    options = "--equal-within hh --weight-bounds 7 12 --bounds 0.5 1.25 -y q -o out.csv"
    report = desk.run(FILES + options)
    limits = {"equal_within": data.hh, "weight_bounds": (7, 12), "bounds": (0.5, 1.25)}
    done = calibrated(Design(data.w, psu=data.hh), data, **limits)
    weights = pd.read_csv("out.csv")["calibrated_weight"]
    assert weights.tolist() == pytest.approx(done.weights, rel=1e-12)
    assert (weights.groupby(data.hh).nunique().max(), weights.max()) == (1, 12)
    assert desk.figures(report, "q")[1:2] == shown(done.total(data.q).se)
    assert "the households are taken as the clusters" in report
    assert "taken as the clusters" not in desk.run(FILES + "--equal-within hh --strata st")


def test_limits_that_clash_name_the_row_as_the_file_does(desk):
    assert "row 2 " in desk.refusal(FILES + "--weight-bounds 1 2 --bounds 0.5 2")


@pytest.mark.parametrize("method", ["jackknife", "bootstrap --replicate-count 30 --seed 4"])
def test_replicates_are_written_calibrated_with_their_scale(desk, data, method):
    report = desk.run(CLUSTERED + f"--replicates {method} -y q -o out.csv --name cw")
    design = Design(data.w, data.st.astype(str), data.psu.astype(str))
    done = calibrated(design.jackknife() if method == "jackknife" else design.bootstrap(30, 4), data)
    written = pd.read_csv("out.csv")
    replicates = written.filter(like="cw_rep")
    assert replicates.T.values == pytest.approx(np.array([w for _, w in done.replicate_weights()]))
    assert replicates[data.sex == "F"].sum().tolist() == pytest.approx([600] * replicates.shape[1])
    scale = float(report.partition("scale = ")[2].partition(",")[0])
    variance = scale * np.sum((data.q @ replicates - data.q @ written.cw) ** 2)
    assert desk.figures(report, "q")[1:2] == shown(np.sqrt(variance))
    assert "Stata: svyset [pweight = cw]" in report


def test_the_jackknife_flag_adds_no_columns(desk, data):
    desk.run(CLUSTERED + "--jackknife -y q -o out.csv")
    assert list(pd.read_csv("out.csv")) == [*data, "calibrated_weight"]


@pytest.mark.parametrize(
    ("options", "described"),
    [
        ("--replicates brr --fay 0.5", {"method": "brr", "rho": 0.5}),
        ("--replicate-scales 0.3 --replicate-df 2", {"scales": 0.3, "df": 2}),
        ("--replicate-scales 0.1,0.2,0.3,0.4", {"scales": [0.1, 0.2, 0.3, 0.4]}),
    ],
)
def test_replicate_weights_in_the_data_are_calibrated(desk, data, options, described):
    supplied = pd.DataFrame(np.random.default_rng(0).choice([5, 15], (120, 4))).add_prefix("w")
    data.join(supplied).to_csv("a.csv", index=False)
    report = desk.run(f"a.csv clustered-totals.csv -w w --replicate-weights W* {options} -y q -o out.csv")
    done = calibrated(Design(data.w).with_replicates(supplied, **described), data)
    mean = done.mean(data.q)
    assert desk.figures(report, "q")[2:6] == shown(mean.value, mean.se, *mean.interval())
    written = pd.read_csv("out.csv").filter(like="_rep")
    assert written.T.values == pytest.approx(np.array([w for _, w in done.replicate_weights()]))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--replicate-weights r*", "say how the --replicate-weights were made"),
        ("--replicates brr", "describe the --replicate-weights"),
        ("--replicates jackknife --replicate-count 9", "for new --replicates bootstrap"),
        ("--replicates bootstrap --jackknife", "not both"),
        ("--ratio y", "takes two columns"),
        ("--by sex", "--by applies to estimates"),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(desk, options, message):
    assert message in desk.run(FILES + options, status=2)


def test_overlapping_margins_ask_for_rescale_and_report_the_change(desk):
    cells = "sex:age,F:o,300\nsex:age,F:y,310\nsex:age,M:o,300\nsex:age,M:y,290\n"
    desk.put("t.csv", Path("clustered-totals.csv").read_text() + cells)
    assert "count the same rows, but as 610 and 600" in desk.refusal("clustered.csv t.csv -w w")
    report = desk.run("clustered.csv t.csv -w w --rescale")
    assert "The largest change is +1.69%" in report
    assert desk.figures(report, "sex:age=F:y")[0] == 304.92


def test_select_and_study_take_missing_outcomes(desk, data):
    report = desk.run(FILES + "-y y --strategy all -o out.csv", select)
    total = calibrated(Design(data.w), data).total(data.y, missing="omit")
    assert "y is missing in 23 row(s)" in report
    assert desk.figures(report, "all")[0] == round(total.value)
    assert pd.read_csv("out.csv")["calibrated_weight"].notna().all()
    line = "clustered.csv -y y -x sex,q --strata reg --strata age -n 40 -r 4 -j 1 --strategies none --json"
    output = desk.run(line, study)
    assert "y is missing in 23 row(s)" in output
    assert json.loads(output[output.index("{") :])["strategies"][0]["mse"]["value"] > 0


def started(*arguments, ready, **environment):
    """The command as a process of its own, once `ready` holds of it."""
    root = str(Path(__file__).parents[3])
    process = psutil.Popen(
        [sys.executable, "-m", "proofs_checks.cli", *arguments],
        env=os.environ | {"PYTHONPATH": root} | environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    while not ready(process):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.01)
    return process


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM")
def test_sigterm_while_writing_leaves_no_scratch_file(desk):
    before = set(Path().iterdir())
    options = f"{FILES} --replicates bootstrap --replicate-count 2000 -o out.xlsx".split()
    process = started("calibrate", *options, ready=lambda _: any(Path().glob(".loewner-*/*")))
    process.terminate()
    assert (process.communicate()[1], process.returncode) == ("", 128 + signal.SIGTERM)
    assert set(Path().iterdir()) == before


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM")
@pytest.mark.parametrize("victim", ["command", "worker"])
def test_a_study_that_is_stopped_leaves_no_worker_folder_or_traceback(desk, victim):
    scratch = Path("scratch").resolve()
    scratch.mkdir()
    options = ["study", "--size", "5000", "--candidates", "40", "-r", "100000", "-j", "2"]

    def busy(process):
        return [child for child in process.children() if child.cpu_times().user > 1]

    process = started(*options, ready=busy, TMPDIR=str(scratch), JOBLIB_TEMP_FOLDER=str(scratch))
    children = process.children(recursive=True)
    if victim == "command":
        process.terminate()
    else:
        busy(process)[0].kill()
    errors = process.communicate()[1]
    assert process.returncode == (128 + signal.SIGTERM if victim == "command" else 1)
    assert "Traceback" not in errors and errors.count("\n") <= 1
    left = psutil.wait_procs(children, timeout=5)[1]
    assert [child for child in left if child.status() != psutil.STATUS_ZOMBIE] == []
    assert not list(scratch.iterdir())
