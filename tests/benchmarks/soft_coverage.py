"""How often 95% intervals cover the truth when some totals are met only roughly.

Run as `python tests/benchmarks/soft_coverage.py`. Each sample draws fresh errors for the rough totals.
"""

import numpy as np
from threadpoolctl import threadpool_limits

from numeric import Block, Design
from numeric.studies.populations import Population, simulate

# The error of a rough total is given as a multiple of the standard error of the sample's own estimate.
SETTINGS = {
    "10 rough totals": {"error": 1},
    "50 true totals, penalised": {"a": 1e-5, "p": 50},
    "Rough totals, bounds 0.9 and 1.1": {"error": 0.3, "bounds": (0.9, 1.1)},
    "Rough totals, raking, 40 clusters": {"error": 0.5, "distance": "raking", "clustered": True},
}


def coverage(seed, samples, error=0, a=None, p=10, clustered=False, **options):
    """The share of intervals that cover: ours, and those that take the rough totals for exact ones."""
    population, rng = simulate("sparse", size=20_000, candidates=p), np.random.default_rng(seed)
    if clustered:
        clusters = np.argsort(np.argsort(population.y + rng.normal(0, 2, population.size))) // 5
        population = Population(population.X, population.y, (), strata=clusters % 4, clusters=clusters)
    se, truth = error * population.size / np.sqrt(200), population.y.sum()
    covered = np.zeros(2)
    for _ in range(samples):
        sample = population.draw(40 if clustered else 200, rng)
        X, y, ones = population.X[sample.rows], population.y[sample.rows], np.ones(200)
        rough = population.totals + rng.normal(0, se, p)
        design = Design(sample.weights, sample.strata, sample.psu, sample.fpc)
        soft = [Block(X, rough, a=a, se=se or None)]
        ours = design.calibrate(ones, [population.size], soft=soft, **options).total(y)
        naive = design.calibrate(np.c_[ones, X], [population.size, *rough]).total(y)
        half_widths = np.array([np.ptp(estimate.interval()) / 2 for estimate in (ours, naive)])
        covered += abs(ours.value - truth) <= half_widths
    return covered / samples


def main(samples=2000):
    print("| Setting | Coverage | Naive |\n|---|---|---|")
    with threadpool_limits(1):
        for seed, (name, setting) in enumerate(SETTINGS.items(), 100):
            print("| {} | {:.1%} | {:.1%} |".format(name, *coverage(seed, samples, **setting)), flush=True)


if __name__ == "__main__":
    main()
