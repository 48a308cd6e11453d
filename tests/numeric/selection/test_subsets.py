from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest

from numeric import select_subsets
from numeric.selection import exhaustive


def data(seed, n=25, p=8):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, p)) @ (np.eye(p) + seed % 3 * rng.normal(size=(p, p)))
    return X, X @ rng.normal(size=p) * (seed % 2) + rng.normal(size=n), rng.uniform(1, 5, n)


def rss(X, y, w, columns):
    Z = np.column_stack([np.ones(len(y)), X[:, list(columns)]]) * np.sqrt(w)[:, None]
    Q = np.linalg.qr(Z)[0]
    return ((np.sqrt(w) * y - Q @ (Q.T @ (np.sqrt(w) * y))) ** 2).sum()


@pytest.mark.parametrize("seed", range(24))
@pytest.mark.parametrize("forced", [(), (1, 6)])
def test_exhaustive_search_finds_what_trying_every_subset_finds(seed, forced, monkeypatch):
    monkeypatch.setattr(exhaustive, "BATCH_ENTRIES", 100)
    monkeypatch.setattr(exhaustive, "PROBE_NODES", 2)
    X, y, w = data(seed)
    if seed >= 20:
        X = np.linspace(0, 1, 25)[:, None] ** np.arange(1, 9)
    models = select_subsets(X, y, w, forced).models
    assert [len(model.columns) for model in models] == list(range(len(forced) + 1, 9))
    for model in models:
        rivals = [c for c in combinations(range(8), len(model.columns)) if set(forced) <= set(c)]
        assert model.columns == min(rivals, key=lambda columns: rss(X, y, w, columns))
        assert model.rss == pytest.approx(rss(X, y, w, model.columns), rel=1e-9)


@pytest.mark.parametrize("method", ["forward", "backward"])
def test_each_greedy_step_is_the_best_single_step(method):
    X, y, w = data(5)
    found = select_subsets(X, y, w, [2], method)
    models = [found.base, *found.models][:: 1 if method == "forward" else -1]
    for before, after in pairwise(models):
        moves = set(before.columns) ^ (set(range(8)) if method == "forward" else {2})
        assert after.rss == pytest.approx(min(rss(X, y, w, set(before.columns) ^ {j}) for j in moves))


def test_cp_of_the_full_model_is_its_number_of_coefficients():
    assert select_subsets(*data(1)).models[-1].cp == pytest.approx(9)


def test_cp_and_bic_find_a_clear_signal():
    X, noise, w = data(0, n=200)
    found = select_subsets(X, X[:, 2] - X[:, 5] + noise, w)
    assert found.best("bic").columns == (2, 5)
    assert {2, 5} <= set(found.best().columns)


def test_rows_of_weight_zero_do_not_count():
    X, y, w = data(1)
    w[:5] = 0
    with_them, without = select_subsets(X, y, w), select_subsets(X[5:], y[5:], w[5:])
    assert [m.cp for m in with_them.models] == pytest.approx([m.cp for m in without.models])


@pytest.mark.parametrize("method", ["exhaustive", "forward", "backward"])
def test_max_size_cuts_the_list_short(method):
    whole, short = (select_subsets(*data(4), [0], method, size).models for size in (None, 4))
    assert [model.columns for model in short] == [model.columns for model in whole[:3]]


def test_with_every_column_forced_there_is_one_model():
    assert [model.columns for model in select_subsets(*data(1, p=2), forced=[1, 0]).models] == [(0, 1)]


def test_dependent_columns_are_named_unless_forced_or_the_search_is_forward():
    X, y, w = data(0, p=4)
    frame = pd.DataFrame(X, columns=list("abcd")).assign(e=lambda f: 1 - f.a - f.c)
    with pytest.raises(ValueError, match=r"columns 'a', 'c' and 'e' are linearly dependent.*forward"):
        select_subsets(frame, y, w)
    for options in ({"method": "forward"}, {"forced": ["a", "c", "e"]}):
        assert select_subsets(frame, y, w, **options).models[-1].cp == pytest.approx(5)


def test_more_columns_than_rows_allow_only_forward_search_and_give_no_cp():
    X, y, w = data(0, n=6, p=10)
    with pytest.raises(ValueError, match="only 6 rows"):
        select_subsets(X, y, w, method="backward")
    found = select_subsets(X, y, w, method="forward")
    assert len(found.models) == 5
    with pytest.raises(ValueError, match="leaves no residual"):
        found.best()


def test_a_search_too_large_is_refused_before_it_starts(monkeypatch):
    monkeypatch.delattr(exhaustive._Search, "run")
    with pytest.raises(ValueError, match=r"100 columns is too large.*forward"):
        select_subsets(*data(0, n=300, p=100))


def test_an_unknown_method_is_refused():
    with pytest.raises(ValueError, match="exhaustive, forward, backward"):
        select_subsets(*data(0), method="stepwise")
