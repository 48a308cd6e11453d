"""The floating-point half of a Gram program. It only proposes."""

from collections.abc import Iterator
from fractions import Fraction

import clarabel
import numpy as np
from flint import fmpq
from numpy.typing import NDArray
from scipy import sparse

from proofs_checks.prover import limits

Entries = dict[tuple[int, int], float]  # the entries of the Gram matrices, on and above their diagonals
Face = list[list[dict[int, fmpq]]]  # for each block that is left, combinations of its elements
SLACK = 1e-8  # eigenvalues may be this negative, so that a program with no interior can still be solved
TOLERANCE = 1e-6  # finer iterations are so ill-conditioned that the processor's rounding steers them
NEGLIGIBLE = 1e-5  # an eigenvalue below this share of the largest is taken to be zero
SMALL_PIVOT = 0.093  # as a share of the largest; no simple fraction is near it, so rounding breaks no tie


def interior_point(
    blocks: list[list[int]], equations: list[tuple[dict[tuple[int, int], fmpq], fmpq]]
) -> Entries | None:
    """Gram matrices of the greatest rank that nearly meet the equations."""
    blocks = sorted(blocks, key=len)
    entries = [(i, j) for block in blocks for k, j in enumerate(block) for i in block[: k + 1]]
    place = {entry: k for k, entry in enumerate(entries)}
    scale = max(abs(float(value)) for _, value in equations)
    triples = [
        (r, place[entry], float(c)) for r, (row, _) in enumerate(equations) for entry, c in row.items()
    ]
    bounds = [float(value) / scale for _, value in equations]
    triples += [(len(equations) + k, k, -1 if i == j else -(2**0.5)) for k, (i, j) in enumerate(entries)]
    bounds += [SLACK if i == j else 0 for i, j in entries]
    rows, cols, values = zip(*triples, strict=True)
    A = sparse.csc_matrix((values, (rows, cols)), shape=(len(bounds), len(entries)), dtype=float)
    cones = [
        clarabel.ZeroConeT(len(equations)),
        clarabel.NonnegativeConeT(sum(len(block) == 1 for block in blocks)),
    ]
    cones += [clarabel.PSDTriangleConeT(len(block)) for block in blocks if len(block) > 1]
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_iter, settings.max_threads = False, limits.SOLVER_ITERATIONS, 1
    settings.tol_feas = settings.tol_gap_abs = settings.tol_gap_rel = TOLERANCE
    settings.chordal_decomposition_enable = False
    nothing = sparse.csc_matrix((len(entries), len(entries)))
    try:
        solution = clarabel.DefaultSolver(
            nothing, np.zeros(len(entries)), A, np.array(bounds), cones, settings
        ).solve()
    except BaseException as error:
        if type(error).__name__ != "PanicException":  # how Rust reports a failed factorisation
            raise
        return None
    x = np.array(solution.x)
    if "Infeasible" in str(solution.status) or not np.isfinite(x).all() or solution.r_prim > 1e-5:
        return None
    return dict(zip(entries, (x * scale).tolist(), strict=True))


def _echelon(basis: NDArray[np.float64]) -> tuple[NDArray[np.float64], list[int]]:
    """The reduced echelon form of the span of orthonormal columns, with early pivots that are not small.

    Only the projector is looked at, since the basis that LAPACK picks depends on the processor.
    """
    projector, pivots = basis @ basis.T, list[int]()
    rest = projector.copy()
    for _ in range(basis.shape[1]):
        pivots.append(pivot := int(np.argmax(rest.diagonal() > SMALL_PIVOT * rest.diagonal().max())))
        rest -= np.outer(rest[:, pivot], rest[pivot]) / rest[pivot, pivot]
    return np.asarray(np.linalg.solve(projector[np.ix_(pivots, pivots)], projector[pivots])), pivots


def _rational(x: float, tolerance: float) -> fmpq:
    """The fraction with the smallest denominator, of those tried, that is this near."""
    for limit in (1, 2, 4, 6, 12, 36, 200, 5000):
        if abs((near := Fraction(x).limit_denominator(limit)) - x) <= tolerance:
            break
    return fmpq(near.numerator, near.denominator)


def faces(blocks: list[list[int]], point: Entries) -> Iterator[tuple[Face, Entries]]:
    """Guesses at a rational basis for the range of each Gram matrix, with the point in that basis."""
    grams = [np.array([[point[min(i, j), max(i, j)] for j in block] for i in block]) for block in blocks]
    spectra = [np.linalg.eigh(Q) for Q in grams]
    largest = max(values[-1] for values, _ in spectra)
    seen = [[[{i: fmpq(1)} for i in block] for block in blocks]]
    for share, tolerance in ((NEGLIGIBLE, 2e-2), (NEGLIGIBLE, 1e-3), (1e-3, 2e-2), (NEGLIGIBLE, None)):
        face: Face = []
        inner: Entries = {}
        for block, Q, (values, vectors) in zip(blocks, grams, spectra, strict=True):
            if tolerance is None:
                pivots = np.flatnonzero(Q.diagonal() > share * largest).tolist()
                rows = np.eye(len(block))[pivots]
            else:
                rows, pivots = _echelon(vectors[:, values > share * largest])
            start, near = sum(map(len, face)), tolerance or 0
            inner |= {
                (start + a, start + b): Q[i, j] for a, i in enumerate(pivots) for b, j in enumerate(pivots)
            }
            exact = (
                {i: _rational(x, near) for i, x in zip(block, row.tolist(), strict=True) if abs(x) > near}
                for row in rows
            )
            face += filter(None, [list(exact)])
        if face not in seen:
            seen.append(face)
            yield face, inner
