import os
import subprocess
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest

from proofs_checks import check
from proofs_checks.engine import running, workers
from proofs_checks.engine.workers import spread
from theory import load, parse

HELPERS = '''
import os, time
from pathlib import Path

def await_worker(parent, mark):
    """In the caller, waits until a worker has begun. In a worker, says that one has."""
    if os.getpid() != parent:
        Path(mark).touch()
    for _ in range(3000):
        if Path(mark).exists():
            return
        time.sleep(0.02)

def pid(parent, mark, dies, item):
    if item:
        await_worker(parent, mark)
    if dies and os.getpid() != parent:
        os._exit(1)
    print("noise")
    return item, os.getpid()

def result(parent, mark, checker, place):
    if place:
        await_worker(parent, mark)
    return checker.result(place), os.getpid()
'''


@pytest.fixture
def helpers(tmp_path, monkeypatch):
    """Tasks that a worker can import, with workers started after the first item."""
    (tmp_path / "worker_helpers.py").write_text(HELPERS)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(workers, "SAMPLE", -1)
    monkeypatch.setattr(workers, "WORTH_A_WORKER", 1e-12)
    return __import__("worker_helpers")


@pytest.mark.parametrize("dies", [False, True])
def test_outcomes_keep_their_order_and_a_dead_worker_loses_none(helpers, tmp_path, dies):
    task, seen = partial(helpers.pid, os.getpid(), tmp_path / "mark", dies), []
    outcomes = spread(task, [[k, k + 1] for k in range(0, 40, 2)], seen.append, jobs=2)
    assert [item for item, _ in outcomes] == list(range(40)) and sorted(seen) == outcomes
    assert len({pid for _, pid in outcomes}) == (1 if dies else 2)


def test_workers_give_the_same_results_about_the_callers_own_claims(helpers, tmp_path):
    model = load(Path(__file__).parents[1] / "claims" / "lectures.claims")
    only = {claim.name for claim in model.claims[::6]}
    (found,) = running.run([model], partial(helpers.result, os.getpid(), tmp_path / "mark"), only, jobs=2)
    alone = check(model, only, repairs=False, jobs=1)
    assert len({pid for _, pid in found}) == 2
    assert [replace(result, seconds=0) for result, _ in found] == [replace(r, seconds=0) for r in alone]
    assert all(r.failed.span.source is r.claim.span.source for r, _ in found if r.counterexample)


def test_a_small_run_starts_no_process(monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", None)
    assert check(parse("section\nlet A : n x n\nclaim A = A\n" * 5), jobs=4).passes()


def test_only_may_be_one_name():
    model = parse("let A : n x n\nclaim a: A = A\nclaim ab: A = A\n")
    assert [result.name for result in check(model, "ab")] == ["ab"]


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "from proofs_checks import check\nfrom proofs_checks.engine import workers\n"
        "from theory import parse\n"
        "workers.SAMPLE, workers.WORTH_A_WORKER = 0, 1e-9\nopen('runs', 'a').write('x')\n"
        "print(check(parse('let A : n x n\\n' + 'claim A + A = 2 A\\n' * 600), jobs=2).passes())\n"
    )
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr, (tmp_path / "runs").read_text()) == ("True\n", "", "x")


def test_a_report_prints_as_the_command_would_and_suggests_a_name():
    report = check(parse("let s : scalar\nclaim doubled: s + s = s"))
    assert str(report).startswith(str(report["doubled"])) and str(report).endswith("1 claim: 1 refuted")
    assert str(report).startswith("<text>:2: refuted: doubled\n") and "with  s = " in str(report)
    with pytest.raises(KeyError, match="did you mean `doubled`"):
        report["double"]


def test_text_in_place_of_a_model_is_told_what_to_call():
    with pytest.raises(TypeError, match=r"theory\.parse"):
        check("let s : scalar")
