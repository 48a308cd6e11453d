"""Learn how closely to calibrate on each variable, by reading penalised calibration as a mixed estimator.

A penalty on the miss of a total is a second source of information about that variable's coefficient: that it
is zero, give or take a known variance. Here every coefficient has a common variance, and a few have a much
larger one besides. Models of that kind are weighted by their marginal likelihood, and each variable is then
given the variance that shrinks it as much as those models do on average.

For each of 18 values of the common variance, a forward search adds large effects. The likelihood is taken at
Kish's effective sample size. The two constants were tuned on the simulated scenarios, so real data are the
more independent test.
"""

import numpy as np
from scipy.special import gammaln

from numeric.inputs import Array
from numeric.selection.problem import SelectionProblem

# Variances are in units of the sampling variance of a coefficient that is fitted alone.
COMMON = np.append(0.0, np.geomspace(3e-3, 1e4, 17))
LEAST_LARGE = 12.0  # a large effect is expected to be about 3.5 standard errors, or its own size if more
# With 1, every number of large effects would be equally likely. The search visits one set of each size,
# which stands for its close rivals too, so it is charged for less than the full count of sets.
MULTIPLICITY = 0.75
HOPELESS = 8.0  # the search ends when its models fall this far below the best, in log weight
TINY = 1e-10


def learned_variances(problem: SelectionProblem, large_effects: bool = True) -> Array:
    """A variance for the coefficient of each column of F. Without `large_effects`, this is ridge."""
    eigenvalues, V, inner = problem.spectrum
    p, total = len(V), float(problem.y @ problem.y)
    if not (p and total):
        return np.zeros(p)
    df = max(problem.effective - problem.fixed, 2.0)
    # One search for each common variance, side by side. With C the covariance of y in its current model,
    # each keeps the diagonal of F'C^-1 F, F'C^-1 y, y'C^-1 y and log det C.
    damping = 1 / (1 + np.outer(COMMON, eigenvalues))
    diagonal, b = (eigenvalues * damping) @ (V * V).T, (inner * damping) @ V.T
    rss = np.maximum(total - COMMON * (damping @ inner**2), TINY * total)
    log_det = -np.log(damping).sum(axis=1)
    most = min(p, int(df // 2)) if large_effects else 0
    updates = np.zeros((len(COMMON), most, p))
    large = np.zeros((len(COMMON), p))
    searches = np.arange(len(COMMON))
    scores, shrinkage, information = [], [], []
    best = -np.inf
    for k in range(most + 1):
        prior = MULTIPLICITY * (gammaln(k + 1) + gammaln(p - k + 1))
        scores.append(prior - (log_det + df * np.log(rss)) / 2)
        shrinkage.append(np.maximum(1 - (COMMON[:, None] + large) * diagonal, TINY))
        information.append(diagonal / shrinkage[-1])
        best = max(best, scores[-1].max())
        if k == most or scores[-1].max() < best - HOPELESS:
            break
        gains = np.where(large > 0, -1.0, b * b / diagonal)
        j = gains.argmax(axis=1)
        gain, pivot = gains[searches, j], diagonal[searches, j]
        size = np.maximum((df - 1) * gain / np.maximum(rss - gain, TINY * total) - 1, LEAST_LARGE)
        large[searches, j] = size / pivot
        column = (V[j] * eigenvalues * damping) @ V.T - (updates[searches, None, :k, j] @ updates[:, :k])[
            :, 0
        ]
        root = np.sqrt(pivot + pivot / size)
        updates[:, k] = update = column / root[:, None]
        b = b - update * (b[searches, j] / root)[:, None]
        diagonal = np.maximum(diagonal - update**2, TINY**2)
        diagonal[searches, j] = pivot / (1 + size)
        rss = np.maximum(rss - gain * size / (1 + size), TINY * total)
        log_det = log_det + np.log1p(size)
    weights = np.exp(np.ravel(scores) - best)
    weights /= weights.sum()
    shrunk = np.minimum(weights @ np.concatenate(shrinkage), 1.0)
    return np.asarray((1 - shrunk) / shrunk / (weights @ np.concatenate(information)))
