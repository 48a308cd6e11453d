"""The risks of the rules for choosing q, by simulation: python tests/benchmarks/choosing_q.py

Each risk is divided by the exact risk of the best fixed q, which only someone who knew beta and sigma
could choose.
"""

from itertools import product

import numpy as np

from numeric import pc_risk, pcr

SHAPES = [(30, 5), (50, 20), (200, 10)]
EIGENVALUE_RATIOS = [1e1, 1e3, 1e5]
SIGNAL_TO_NOISE = [1, 10, 100]
# The size of beta along each component, from the eigenvalues.
BETAS = {
    "leading third": lambda values: np.arange(len(values)) < len(values) / 3,
    "decaying": np.sqrt,
    "even": np.ones_like,
    "growing": lambda values: values**-0.5,
}
RULES = {
    "f-test": lambda path: path.choose_q("f-test"),
    "f-test at 1%": lambda path: path.choose_q("f-test", 0.01),
    "cv": lambda path: path.choose_q("cv"),
    "plug-in": lambda path: path.choose_q("plug-in"),
    "least squares": lambda path: len(path.coefs),
}
DESIGNS, RESPONSES = 10, 50


def relative_risks(rng, shape, ratio, sizes, signal):
    """For each rule, its mean relative loss in the coefficients and in the predictions."""
    n, p = shape
    values, losses = np.geomspace(1, 1 / ratio, p), []
    for _ in range(DESIGNS):
        X, beta = rng.normal(size=(n, p)) * np.sqrt(values), rng.normal(size=p) * sizes(values)
        sigma = np.sqrt(np.mean((X @ beta) ** 2) / signal)
        exact = pc_risk(X, beta, sigma)
        for _ in range(RESPONSES):
            path = pcr(X, X @ beta + sigma * rng.normal(size=n), folds=10)
            errors = path.coefs[[rule(path) - 1 for rule in RULES.values()]] - beta
            in_coefficients = (errors**2).sum(axis=1) / exact.mse.min()
            losses.append([in_coefficients, ((errors @ X.T) ** 2).sum(axis=1) / exact.prediction_mse.min()])
    return np.mean(losses, axis=0)


def main():
    rng = np.random.default_rng(0)
    settings = list(product(SHAPES, EIGENVALUE_RATIOS, BETAS.values(), SIGNAL_TO_NOISE))
    risks = np.array([relative_risks(rng, *setting) for setting in settings])
    means, medians = np.exp(np.log(risks).mean(axis=0)), np.median(risks, axis=0)
    print("| Rule | Coefficients: geometric mean | median | Predictions: geometric mean | median |")
    print("|---|---|---|---|---|")
    for i, name in enumerate(RULES):
        cells = [means[0, i], medians[0, i], means[1, i], medians[1, i]]
        print(f"| {name} | {' | '.join(f'{cell:.2f}' for cell in cells)} |")


if __name__ == "__main__":
    main()
