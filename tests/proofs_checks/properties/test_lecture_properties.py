import re
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

import numeric
from numeric import Block, Design, gls, mixed_blue, ols, pc_moments, pcr, ridge_path, weighted_average
from proofs_checks.properties.lectures import PROPERTIES

BY_NAME = {test.name: test for test in PROPERTIES}


def smallest_components(X, y):
    values, P = np.linalg.eigh(X.T @ X)
    return SimpleNamespace(coefs=np.cumsum(P * (P.T @ X.T @ y / values), axis=1).T)


def without_the_bias(X, q, beta, sigma):
    risk = pc_moments(X, q, beta, sigma)
    return replace(risk, msem=risk.cov)


def too_much_bias(X, q, beta, sigma):
    risk = pc_moments(X, q, beta, sigma)
    return replace(risk, msem=risk.cov + 1.1 * np.outer(risk.bias, risk.bias))


def dropped_transpose(X, y, S):
    L = np.linalg.cholesky(S).T
    return ols(np.linalg.solve(L, X), np.linalg.solve(L, y))


def doubled_penalty(X, totals, a):
    return Block(X, totals, a=2 * a)


def forgets_all_but_the_last_total(w0):
    return SimpleNamespace(calibrate=lambda X, totals: Design(w0).calibrate(X[:, -1:], totals[-1:]))


def central_f_test(X, y):
    path = pcr(X, y)
    dropped = np.arange(len(path.coefs) - 1, 0, -1)
    statistics = stats.ncf.isf(path.p_values[:-1], dropped, path.df, 1)
    vars(path)["p_values"] = np.append(stats.f.sf(statistics, dropped, path.df), 1)
    return path


def lost_degree_of_freedom(X, y):
    path = pcr(X, y)
    return replace(path, df=path.df + 1)


PLANTED = [
    ("ols", "ols", lambda X, y: ols(X, y[::-1])),
    ("weighted_ols", "ols", lambda X, y, weights: ols(X, y, 1 / weights)),
    ("pcr", "pcr", smallest_components),
    ("pc_moments", "pc_moments", without_the_bias),
    ("weighted_average", "weighted_average", lambda Ws, Vs: weighted_average(Ws[::-1], Vs)),
    ("woodbury_inverse", "woodbury_inverse", lambda A, B: A - A @ np.linalg.solve(A + B, B)),
    ("gls", "gls", dropped_transpose),
    ("mixed_blue", "mixed_blue", lambda parts: mixed_blue([(X, y, np.linalg.inv(S)) for X, y, S in parts])),
    ("ridge_path", "ridge_path", lambda X, y, weights, **options: ridge_path(X, y, **options)),
    ("linear_calibration", "Design", lambda w0: Design(w0[::-1])),
    ("penalised_calibration", "Block", doubled_penalty),
    ("partly_penalised_calibration", "Block", doubled_penalty),
    ("pc_domination", "pc_moments", without_the_bias),
    ("pc_domination", "pc_moments", too_much_bias),
    ("mixed_domination", "mixed_blue", lambda parts: gls(*parts[0])),
    ("loss_grows_with_constraints", "Design", forgets_all_but_the_last_total),
    ("pc_f_test", "pcr", central_f_test),
    ("pc_f_test", "pcr", lost_degree_of_freedom),
]


@pytest.mark.parametrize("name", BY_NAME)
def test_the_property_holds(name):
    assert int(BY_NAME[name].run().split()[0]) >= 20


@pytest.mark.parametrize(("name", "target", "bug"), PLANTED)
def test_a_planted_bug_fails_its_property(monkeypatch, name, target, bug):
    monkeypatch.setattr(numeric, target, bug)
    with pytest.raises(AssertionError, match=r"np\.array") as caught:
        BY_NAME[name].run()
    assert "it raised" not in str(caught.value)


def test_every_property_has_a_planted_bug():
    assert {name for name, _, _ in PLANTED} == set(BY_NAME)


def test_another_process_gives_the_same_account_and_leaves_no_file(tmp_path):
    code = "from proofs_checks.properties.lectures import *; print(PROPERTIES[-4].run())"
    run = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, timeout=120
    )
    assert run.stdout.strip() == BY_NAME["pc_domination"].run()
    assert min(map(int, re.findall(r"\d+", run.stdout))) >= 15
    assert not list(tmp_path.iterdir())
