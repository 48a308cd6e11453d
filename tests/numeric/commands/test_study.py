import json
import os
import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner

from numeric.commands.study import study

SMALL = "--size 1000 --candidates 8 -n 40 -j 1"


def run(line, *more):
    return CliRunner().invoke(study, [*line.split(), *map(str, more)], catch_exceptions=False)


def test_the_table_and_the_json_hold_the_same_figures_and_progress_stays_apart():
    text, data = run(f"{SMALL} -r 12"), run(f"{SMALL} -r 12 --json")
    rows = json.loads(data.stdout)["strategies"]
    assert [row["strategy"] for row in rows][-2:] == ["adaptive", "true"]
    assert all("{value:.2f} ({error:.2f})".format(**row["mse"]) in text.stdout for row in rows)
    assert text.stderr.endswith("12 of 12 samples\n")


def test_a_fixed_number_of_regressors_is_set_beside_the_formula():
    assert run(f"{SMALL} -r 5 --strategies first:6").stdout.splitlines()[-1].split()[3] == f"{38 / 32:.2f}"


@pytest.mark.parametrize("design", ["--strata stype -n 100", "--psu dnum -n 40"])
def test_calibration_helps_on_the_california_schools(shared, design):
    line = f"-y api00 -x api99,meals --force stype {design} -r 20 -j 1 --strategies none,adaptive --json"
    none, adaptive = json.loads(run(line, shared / "reference/data/apipop.csv").stdout)["strategies"]
    assert adaptive["mse"]["value"] < none["mse"]["value"] / 4


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
def test_ctrl_c_leaves_no_worker():
    psutil = pytest.importorskip("psutil")
    code = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from numeric.commands.study import study; study()"
    )
    options = f"{SMALL} -j 2 -r 600 --strategies adaptive".split()
    with subprocess.Popen(
        [sys.executable, "-c", code, *options], stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        assert "of 600 samples" in process.stderr.readline()
        workers = psutil.Process(process.pid).children(recursive=True)
        os.killpg(process.pid, signal.SIGINT)
        errors = process.communicate(timeout=60)[1]
    assert len(workers) >= 2
    assert [line for line in errors.splitlines() if line and "samples" not in line] == ["Aborted!"]
    assert all(w.status() == psutil.STATUS_ZOMBIE for w in psutil.wait_procs(workers, timeout=5)[1])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--scenario flat", "must be one of"),
        ("--size 100", "between 2 and 100 units, not 200"),
        ("--size 1000000000", "at most"),
        ("--strata region", "need a POPULATION file"),
        ("people.csv", "name the outcome"),
        ("people.csv --size 9", "--size is for a simulated"),
        (f"{SMALL} --bounds 2 1", "lower bound"),
    ],
)
def test_bad_input_gets_a_message(line, message):
    result = run(line)
    assert result.exit_code != 0
    assert message in result.output
