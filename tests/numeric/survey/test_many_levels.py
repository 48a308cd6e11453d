"""The faster ways with categorical variables give the answers of the plain dense one."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse

from numeric import Block, Design, Infeasible
from numeric.survey import columns
from numeric.survey.columns import Columns
from numeric.survey.parts import Indicators

LIMITS = [
    ("linear", None, None),
    ("raking", None, None),
    ("linear", (0.7, 1.4), None),
    ("linear", (0.8, None), None),
    ("linear", None, (None, 22)),
    ("raking", (0.6, 1.5), (4, 25)),
    ("logit", (0.6, 1.6), None),
]


def outcome(problem):
    design, arguments, options, y, groups = problem
    try:
        done = design.calibrate(*arguments, **options)
    except Infeasible as error:
        return error
    return np.r_[done.weights, done.total(y).se, [e.se for e in done.means_by(y, groups).values()]]


def random_problem(seed):
    rng = np.random.default_rng(seed)
    n, levels = 240, int(rng.integers(12, 30))
    area = rng.permutation(n) % (levels + rng.integers(2))  # some rows may be in no level
    others = [
        Indicators(rng.integers(2, size=n), 2),
        Indicators(np.minimum(area // 5, 3), 4),
        np.c_[np.ones(n), rng.normal(50, 10, n), rng.normal(size=levels + 1)[area]],
    ]
    big, rest = Columns([Indicators(area, levels)]), Columns(others[: rng.integers(1, 4)])
    w0 = rng.uniform(5, 20, n) * ((area != 0) | (rng.random() < 0.8))
    w = w0 * rng.lognormal(0, rng.choice([0.1, 0.5]), n)
    distance, bounds, weight_bounds = LIMITS[seed % len(LIMITS)]
    X, soft = [
        (Columns.join([rest, big]), []),
        (big, []),
        (big, [Block(rest, rest.totals(w) * 1.02, a=0.1)]),
        (rest, [Block(big, big.totals(w) + rng.normal(size=levels), se=rng.uniform(1, 30, levels))]),
    ][rng.integers(4)]
    design = Design(w0, np.arange(n) % 3, np.arange(n) // rng.choice([1, 20]))
    arguments = X, X.totals(w), distance, bounds, soft
    return design, arguments, {"weight_bounds": weight_bounds}, rng.normal(size=n), area % 4


@pytest.mark.parametrize("seed", range(70))
def test_absorbing_the_levels_changes_no_weight_error_or_refusal(seed, monkeypatch):
    problem = random_problem(seed)
    expected = outcome(problem)
    monkeypatch.setattr(columns, "MANY_LEVELS", 10)
    found = outcome(problem)
    if isinstance(expected, Infeasible):
        assert found.margin > 0
        assert found.narrowest_half_width == pytest.approx(expected.narrowest_half_width, rel=1e-6)
    else:
        assert found == pytest.approx(expected, rel=1e-8, abs=1e-9)


@pytest.mark.parametrize("seed", range(14))
def test_crossing_small_factors_changes_nothing(seed, monkeypatch):
    expected = outcome(random_problem(seed))
    monkeypatch.setattr(columns, "BUNDLED_ROWS", 10)
    found = outcome(random_problem(seed))
    if isinstance(expected, Infeasible):
        assert found.conflicts == expected.conflicts
    else:
        assert found == pytest.approx(expected, rel=1e-8, abs=1e-9)


@pytest.fixture(scope="module")
def wide():
    rng = np.random.default_rng(0)
    n = 27_000
    X = Columns([Indicators(rng.integers(2, size=n), 2), Indicators(np.arange(n) % 9000, 9000)])
    w0 = rng.uniform(5, 20, n)
    return Design(w0), X, X.totals(w0 * rng.uniform(0.75, 1.35, n))


@pytest.mark.parametrize("as_sparse", [False, True])
@pytest.mark.parametrize(("distance", "bounds"), [("linear", None), ("linear", (0.7, 1.4)), ("raking", None)])
def test_nine_thousand_levels_need_no_square_matrix(wide, distance, bounds, as_sparse):
    design, X, totals = wide
    given = sparse.hstack([part.tocsr() for part in X.parts]) if as_sparse else X
    tracemalloc.start()
    done = design.calibrate(given, totals, distance, bounds)
    se = done.total(X.parts[0].codes).se
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert X.totals(done.weights) == pytest.approx(totals, rel=1e-10)
    assert se < 1e-8
    assert peak < 9000**2 * 8 / 20


def test_totals_out_of_reach_among_nine_thousand_are_named(wide):
    design, X, totals = wide
    with pytest.raises(Infeasible, match=r"total of column \d+: it is .* at most"):
        design.calibrate(X, totals, bounds=(0.5, 1.2))
    with pytest.raises(Infeasible, match="the totals disagree"):
        design.calibrate(X, totals + (np.arange(9002) == 7))
    for moved, distance, bounds in [(0.3, "linear", (0.7, 1.4)), (0.9, "raking", None)]:
        by_sex = totals[:2] + moved * totals[1] * np.array([1, -1])
        with pytest.raises(Infeasible, match="together"):
            design.calibrate(X, np.r_[by_sex, totals[2:]], distance, bounds)
