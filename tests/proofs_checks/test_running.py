import os
import subprocess
import sys
from dataclasses import replace
from functools import partial
from operator import call
from pathlib import Path
from types import SimpleNamespace

import pytest

from proofs_checks import check
from proofs_checks.engine import checker, workers
from proofs_checks.engine.workers import spread
from theory import load, parse
from theory.language import core_of


@pytest.fixture
def eager(monkeypatch):
    """Workers are started after the first item."""
    monkeypatch.setattr(workers, "SAMPLE", -1)
    monkeypatch.setattr(workers, "WORTH_A_WORKER", 1e-12)


def test_workers_keep_the_order_of_the_outcomes(eager):
    outcomes = list(spread(call, [partial(abs, -k) for k in range(200)] + [os.getpid], jobs=2))
    assert outcomes[:-1] == list(range(200)) and outcomes[-1] != os.getpid()


def test_a_dead_worker_loses_no_outcome(eager):
    fatal = partial(eval, f"(os := __import__('os')).getpid() != {os.getpid()} and os._exit(1)")
    assert list(spread(call, [int, int, fatal, int], jobs=2)) == [0, 0, False, 0]


def test_an_error_in_a_worker_is_raised_as_without_one(eager):
    with pytest.raises(ValueError, match="'x'"):
        list(spread(int, ["1", "2", "x", "3"], jobs=2))


def test_workers_give_the_same_results_about_the_callers_own_claims(eager, monkeypatch):
    model = load(Path(__file__).parents[1] / "claims" / "lectures.claims")
    only = {claim.name for claim in model.claims[::6]}
    alone = check(model, only, jobs=1, cache=False)
    decided_here = []
    monkeypatch.setattr(checker, "core_of", lambda claim: decided_here.append(claim) or core_of(claim))
    shared = check(model, only, jobs=2, cache=False)
    assert decided_here == model.claims[:1]
    assert [replace(result, seconds=0) for result in shared] == [replace(r, seconds=0) for r in alone]
    assert str(shared) == str(alone)


def test_a_small_run_starts_no_process(monkeypatch):
    monkeypatch.setattr(workers, "_by_workers", None)
    assert check(parse("section\nlet A : n x n\nclaim A = A\n" * 5), jobs=4).passes()


@pytest.mark.parametrize(("costs", "is_shared"), [([9, 0, 0, 0, 0, 0], False), ([9, 9, 0, 0, 0, 0], True)])
def test_one_new_item_among_cached_ones_starts_no_process(monkeypatch, costs, is_shared):
    spent, shared = [], []
    monkeypatch.setattr(workers, "time", SimpleNamespace(process_time=lambda: sum(spent)))
    monkeypatch.setattr(workers, "_by_workers", lambda task, items, count: shared.append(items) or ())
    list(spread(spent.append, costs, jobs=2, one_is_new=True))
    assert (spent, bool(shared)) == (costs, is_shared)


def test_only_may_be_one_name():
    model = parse("let A : n x n\nclaim a: A = A\nclaim ab: A = A\n")
    assert [result.name for result in check(model, "ab")] == ["ab"]


def test_a_script_needs_no_main_guard_and_workers_run_nothing_of_the_current_folder(tmp_path):
    for name in ("random", "signal", "joblib", "multiprocessing"):
        (tmp_path / f"{name}.py").write_text("open('runs', 'a').write('!')")
    script = tmp_path / "scripts" / "script.py"
    script.parent.mkdir()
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
