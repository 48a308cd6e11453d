"""`loewner check --watch`, as a process."""

import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import partial

import pytest

PATIENCE = 120  # seconds after which a test has hung


@contextmanager
def watching(folder, *arguments):
    """Gives a function that saves files, as editors do by replacing them, and reads the next round."""
    command = [sys.executable, "-m", "proofs_checks.cli", "check", "--watch", *arguments]
    as_at_a_terminal = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background run ignores it
    process = subprocess.Popen(
        command,
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=as_at_a_terminal,
    )
    timer = threading.Timer(PATIENCE, process.kill)
    timer.start()

    def after(name=None, text=None):
        if text is not None:
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / ".saving").write_text(text)
            (folder / ".saving").replace(folder / name)
        elif name:
            (folder / name).unlink()
        lines = []
        for line in process.stdout:
            if "Watching for changes" in line:
                return "".join(lines)
            lines.append(line)
        pytest.fail(f"it ended after {lines}")

    try:
        yield after
        process.send_signal(signal.SIGINT)
        assert (process.stdout.read(), process.wait()) == ("Interrupted.\n", 130)
    finally:
        timer.cancel()
        process.kill()
        process.communicate()


def test_a_file_is_checked_again_after_it_its_includes_or_its_settings_change(tmp_path):
    (tmp_path / "a.claims").write_text('include "other/setting.claims"\nclaim same: A\' = A\n')
    with watching(tmp_path, "a.claims", "--certificates", "proofs.json") as after:
        assert "there is no file" in after()
        assert "proved: same" in after("other/setting.claims", "let A : n x n, symmetric\n")
        (tmp_path / "unrelated.claims").write_text("claim 1 = 1\n")
        assert "refuted: same" in after("other/setting.claims", "let A : n x n\n")
        assert "is not TOML" in after("loewner.toml", "strict = \n")
        assert "refuted: same" in after("loewner.toml")
        assert "a.claims: no such file" in after("a.claims")
        assert "proved: back" in after("a.claims", "claim back: 1 = 1\n")


def test_a_folder_gains_files_and_a_module_is_imported_afresh(tmp_path):
    (tmp_path / "a.claims").write_text("claim first: 1 = 1\n")
    (tmp_path / "helper.py").write_text("TEXT = 'claim imported: 1 = 1'\n")
    (tmp_path / "model.py").write_text("import helper, theory\nmodel = theory.parse(helper.TEXT)\n")
    with watching(tmp_path, ".", "model.py") as after:
        assert "2 claims: 2 proved" in after()
        assert "3 claims: 3 proved" in after("new/b.claims", "claim second: 2 = 2\n")
        assert "refuted: imported" in after("helper.py", "TEXT = 'claim imported: 1 = 2'\n")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([], "needs a file or a folder"),
        (["a.claims"], "no such file"),
        ([".", "--write-baseline", "b"], "cannot go"),
    ],
)
def test_a_wrong_call_is_refused_at_once(loewner, arguments, said):
    outcome = loewner("check", "--watch", *arguments)
    assert outcome.exit_code == 2
    assert said in outcome.stderr
