"""Searches for a vector v that separates the totals from everything that admissible weights can give."""

import math

import numpy as np

from numeric.inputs import Array
from numeric.survey.basis import ColumnBasis
from numeric.survey.distances import Bound
from numeric.survey.wide import WideBasis

FAR = 1e4  # a box this many times as wide as any that the totals need stands in for a side with no bound


def least_half_width(basis: ColumnBasis, centre: Bound, widths: Bound = 1.0) -> tuple[float, Array]:
    """The least h for which |g - centre| <= h widths meets the totals, and the v that proves it.

    With r the miss at g = centre, this is the linear programme: maximise s subject to X'W d = s r and
    |d| <= 1, and h = 1 / s. Mehrotra's interior-point method solves it with one Gram matrix a step.
    Its dual gives h = v'r / sum w0 |x'v|, which is a true lower bound wherever the search stops.
    """
    X, w0, T = basis.X, basis.w0 * widths, basis.T
    r = T.T @ (basis.totals - X.totals(basis.w0 * centre))
    length = float(np.linalg.norm(r))
    if length == 0:
        return 0.0, np.zeros(len(r))
    r /= length
    v, s = r, 0.0
    z = X.times(T @ v)
    slack = np.ones((2, len(w0)))  # 1 - d and 1 + d
    price = np.maximum([z, -z], 0) + w0 @ np.abs(z) / w0.sum()  # their multipliers, whose difference is z
    sign = np.array([[-1.0], [1.0]])
    best = 0.0, v
    for _ in range(80):
        z = X.times(T @ v)
        best = max(best, (float(v @ r / (w0 @ np.abs(z))), v), key=lambda found: found[0])
        gap = float((slack * price).sum(axis=0) @ w0)
        if gap <= 1e-11 * s:
            break
        ease = 1 / (price / slack).sum(axis=0)
        hessian = basis.hessian(w0 * ease, fixed=r)  # steps keep v'r = 1
        along = hessian.solve(r)
        aim = np.zeros_like(slack)
        for corrector in (False, True):
            push = z + (sign * aim / slack).sum(axis=0)
            miss = s * r - T.T @ X.totals(w0 * (slack[1] - 1 + ease * push))
            dv = hessian.solve(miss)
            ds = -float(r @ dv / (r @ along))
            dv += ds * along
            d_slack = sign * (ease * (push + X.times(T @ dv)))
            d_price = (aim - price * d_slack) / slack - price
            primal, dual = _room(slack, d_slack), _room(price, d_price)
            if not corrector:
                reached = ((slack + primal * d_slack) * (price + dual * d_price)).sum(axis=0) @ w0
                aim = (reached / gap) ** 3 * gap / (2 * w0.sum()) - d_slack * d_price
        slack, s = slack + primal * d_slack, s + primal * ds
        price, v = price + dual * d_price, v + dual * dv
    return best[0] * length, T @ best[1]


def _room(values: Array, step: Array) -> float:
    """How much of a step keeps the values positive."""
    return 0.9995 / max(float((-step / values).max()), 0.9995)


def one_sided(basis: ColumnBasis, bound: Bound, side: float) -> Array:
    """A v for one bound alone: g >= bound if `side` is 1, g <= bound if it is -1."""
    if isinstance(basis, WideBasis):
        reach = FAR * least_half_width(basis, bound)[0]
        v = basis.levelled(least_half_width(basis, bound + side * reach)[1], side)
    else:
        v = _outside_cone(basis, bound, side)
    return _strictly_inside(basis, v, side)


def _outside_cone(basis: ColumnBasis, bound: Bound, side: float) -> Array:
    """The miss at g = bound must be a sum of rows with coefficients of one sign.

    The residual of that non-negative least squares problem separates. Rows join it as they are needed.
    """
    from scipy.optimize import nnls

    X, w0, T = basis.X, basis.w0, basis.T
    target = side * (T.T @ (basis.totals - X.totals(w0 * bound)))
    residual, rows = target, np.empty(0, dtype=np.intp)
    noise = 1e-13 * np.linalg.norm(target) / math.sqrt(w0.sum())
    for _ in range(100 + 5 * len(T)):
        z = np.where(w0 > 0, X.times(T @ residual), 0.0)
        z[rows] = 0.0
        violated = np.flatnonzero(z > noise)
        if not len(violated):
            break
        # Copies of a row share their z, and one of each is enough.
        distinct = violated[np.unique(z[violated], return_index=True)[1]]
        rows = np.concatenate([rows, distinct[-4 * len(T) :]])
        A = X.rows(rows).times(T).T
        coefficients = nnls(A, target, maxiter=30 * len(rows))[0]
        residual, rows = target - A @ coefficients, rows[coefficients > 0]
    return np.asarray(side * (T @ residual))


def _strictly_inside(basis: ColumnBasis, v: Array, side: float) -> Array:
    """v moved by a hair, so that rounding leaves no x'v on the side where weights are unbounded."""
    z = side * basis.X.times(v) * (basis.w0 > 0)
    hair = 1e-12 * np.abs(z).max()
    edge = basis.w0 * (z > -hair)
    if not edge.any():
        return v
    # The direction that raises x'v by 1 on every row at the edge, as nearly as any does.
    rise = basis.T @ basis.hessian(edge).solve(basis.T.T @ basis.X.totals(edge))
    return np.asarray(v - side * rise * (2 * max(z.max(), 0) + hair))
