"""The command as a process: what it imports, and how it ends."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest

from proofs_checks.cli import main

ONE = "let X : n x p, full column rank\nclaim X'X is positive definite\n"
LOEWNER = [sys.executable, "-m", "proofs_checks.cli"]
# Makes a claim take until the bar has appeared, however fast the machine is.
UNTIL_THE_BAR = """
import time
from proofs_checks.cli.output import _Screen
from proofs_checks.engine import checker

def slowly(*args, decide=checker.decide, **options):
    for _ in range(3000):
        if _Screen.bar and _Screen.bar.live.is_started:
            break
        time.sleep(0.01)
    return decide(*args, **options)

checker.decide = slowly
"""
linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's /proc and terminals")


def imported(*arguments):
    code = "import sys; from proofs_checks.cli import main\n"
    code += "assert not main(standalone_mode=False); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", code, *arguments], capture_output=True, text=True, check=True
    )
    return set(done.stdout.splitlines()[-1].split())


def eager(*arguments, first=""):
    """The command, with workers and the progress bar started at once."""
    code = (
        "from proofs_checks import cli; from proofs_checks.engine import workers; "
        "from proofs_checks.cli import output; "
        "workers.SAMPLE, workers.WORTH_A_WORKER, output._PATIENCE = 0, 1e-9, 0; cli.main()"
    )
    return [sys.executable, "-c", first + code, *arguments]


def is_running(pid):
    """One that has closed its pipes gets a moment to end."""
    for _ in range(100):
        try:
            if Path("/proc", pid, "stat").read_text().rpartition(") ")[2][0] == "Z":
                return False
        except OSError:
            return False
        time.sleep(0.05)
    return True


def test_a_small_check_imports_nothing_heavy(loewner):
    Path("a.claims").write_text(ONE)
    heavy = {
        "sympy",
        "pandas",
        "hypothesis",
        "matplotlib",
        "scipy",
        "rich",
        "jinja2",
        "pygls",
        "lsprotocol",
        "watchfiles",
        "proofs_checks.lessons",
    }
    assert not heavy & imported("check", "a.claims")


def test_verify_imports_the_kernel_and_no_prover(loewner):
    loewner("check", "a.claims", "--certificates", "a.json", files={"a.claims": ONE})
    modules = imported("verify", "a.claims", "a.json")
    assert "proofs_checks.kernel" in modules
    assert not {"proofs_checks.prover", "numpy", "sympy"} & modules


def test_a_closed_pipe_gets_one_line(loewner):
    Path("a.claims").write_text(ONE)
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*LOEWNER, "check", "a.claims"], stdout=writing, stderr=subprocess.PIPE, text=True)
    os.close(writing)
    assert (done.returncode, done.stderr) == (1, "Error: the output was closed before all was written\n")


def test_a_missing_package_gets_one_line(loewner, monkeypatch):
    monkeypatch.setitem(sys.modules, "proofs_checks.cli.draft", None)
    outcome = loewner("draft", "a.md")
    assert outcome.exit_code == 2 and "which is not installed" in outcome.stderr


@linux
def test_ctrl_c_leaves_no_worker_and_no_output(loewner):
    Path("a.claims").write_text(f"section\n{ONE}" * 5000)
    Path("a.json").touch()
    command = eager("check", "a.claims", "--jobs", "2", "--quiet", "--no-cache", "--certificates", "a.json")
    # A test run in the background inherits an ignored SIGINT, which a command at a terminal does not.
    as_at_a_terminal = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, preexec_fn=as_at_a_terminal, **pipes) as process:
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
        while len(workers := children.read_text().split()) < 3:
            assert process.poll() is None
            time.sleep(0.05)
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60) == ("", "Interrupted.\n")
    assert process.returncode == 130 and not any(map(is_running, workers))
    assert Path("a.json").read_text() == "" and len(os.listdir()) == 2


@linux
def test_a_terminal_gets_colour_and_a_progress_bar(loewner):
    Path("a.claims").write_text(ONE)
    ours, theirs = os.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": ""}
    shown = b""
    with subprocess.Popen(
        eager("check", "a.claims", "-qj1", "--no-cache", first=UNTIL_THE_BAR),
        stdout=theirs,
        stderr=theirs,
        env=environment,
    ):
        os.close(theirs)
        with suppress(OSError), open(ours, "rb", buffering=0) as terminal:
            while piece := terminal.read(4096):
                shown += piece
    assert b"Checking" in shown and b"\x1b[32m" in shown


def test_saving_a_file_loads_no_numerical_library(loewner):
    Path("a.claims").write_text(ONE)
    command = [sys.executable, "-X", "importtime", "-m", "proofs_checks.cli", "check", "a.claims"]
    done = subprocess.run([*command, "--certificates", "a.json"], capture_output=True, text=True, check=True)
    assert Path("a.json").exists() and "scipy" not in done.stderr and "numeric.tables" not in done.stderr


def test_the_help_cuts_no_summary_short_and_explains_every_option(loewner):
    assert "...\n" not in loewner("--help").stdout.split("Commands:")[1]
    for name in main.list_commands(None):
        options = [each for each in main.get_command(None, name).params if each.param_type_name == "option"]
        assert [option.name for option in options if not option.help] == []
