"""How often 95% intervals cover the truth: from the bootstrap, and for rare shares in small domains.

Run as `python tests/benchmarks/interval_coverage.py`. A row of the bootstrap gives the range over a total,
a ratio and the mean of a domain.
"""

from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from numeric import Design, Infeasible

STRATA, PSUS, HOMES, SIZE = 10, 40, 30, 3  # each within the one before
UNITS = np.arange(STRATA * PSUS * HOMES * SIZE)
HOME, PSU, STRATUM = UNITS // SIZE, UNITS // (SIZE * HOMES), UNITS // (SIZE * HOMES * PSUS)

# A seed, the numbers of PSUs in a stratum and of households in a PSU, and the options of the calibration.
SETTINGS = {
    "2 PSUs a stratum, raking": (101, 2, 8, {"distance": "raking"}),
    "households, weights 40 to 130": (103, 4, 4, {"households": True, "weight_bounds": (40, 130)}),
}


def draw(rng, psus, homes, tilt=0):
    """A two-stage sample's rows and design. With `tilt`, the later strata give more households."""
    rows, weights = [], []
    for stratum in range(STRATA):
        count = homes + tilt * stratum // 3
        for psu in stratum * PSUS + rng.choice(PSUS, psus, replace=False):
            chosen = psu * HOMES + rng.choice(HOMES, count, replace=False)
            rows.append((chosen[:, None] * SIZE + np.arange(SIZE)).ravel())
            weights.append(np.full(count * SIZE, PSUS / psus * HOMES / count))
    rows = np.concatenate(rows)
    sizes = np.tile([PSUS, HOMES], (len(rows), 1))
    return rows, Design(np.concatenate(weights), STRATUM[rows], np.c_[PSU[rows], HOME[rows]], sizes)


def clustered_noise(rng):
    """Of variance 1: a tenth from the PSU and a fifth from the household."""
    parts = ((0.1, PSU), (0.2, HOME), (0.7, UNITS))
    return sum(np.sqrt(share) * rng.normal(size=len(UNITS))[unit] for share, unit in parts)


def covers(estimate, truth):
    low, high = estimate.interval()
    return low <= truth <= high


def bootstrap_coverage(rng, samples, psus, homes, options, replicates=100):
    X = np.c_[np.ones(len(UNITS)), rng.random(len(UNITS)) < 0.5, clustered_noise(rng)]
    y, x = 10 + X[:, 1] + X[:, 2] + clustered_noise(rng), rng.uniform(1, 3, len(UNITS))
    inside, options, covered = rng.random(len(UNITS)) < 0.25, dict(options), []
    households = options.pop("households", False)
    for seed in range(samples):
        rows, design = draw(rng, psus, homes)
        homes_of_rows = HOME[rows] if households else None
        resampled = design.bootstrap(replicates, seed)
        try:
            done = resampled.calibrate(X[rows], X.sum(axis=0), equal_within=homes_of_rows, **options)
        except Infeasible:
            continue
        covered.append(
            [
                covers(done.total(y[rows]), y.sum()),
                covers(done.ratio(y[rows], x[rows]), y.sum() / x.sum()),
                covers(done.mean(y[rows], domain=inside[rows]), y[inside].mean()),
            ]
        )
    return *np.mean(covered, axis=0), samples - len(covered)


def share_coverage(rng, samples, share, domains):
    """Over all the domains that a sample reaches: ours, and the estimate give or take t standard errors."""
    noise, domain = clustered_noise(rng), rng.integers(domains, size=len(UNITS))
    y = noise > np.quantile(noise, 1 - share)
    truths = np.bincount(domain, y) / np.bincount(domain)
    X = np.c_[np.ones(len(UNITS)), rng.random(len(UNITS)) < 0.5]
    covered = []
    for _ in range(samples):
        rows, design = draw(rng, 4, 2, tilt=2)
        for label, found in design.calibrate(X[rows], X.sum(axis=0)).means_by(y[rows], domain[rows]).items():
            plain = replace(found, is_share=False)
            covered.append([covers(found, truths[label]), covers(plain, truths[label]), found.rows])
    return np.mean(covered, axis=0)


def main(samples=2000):
    print("| Setting | Coverage | Naive |\n|---|---|---|")
    for seed, share, domains in [(0, 0.01, 30), (2, 0.01, 1), (7, 0.2, 6)]:
        ours, plain, rows = share_coverage(np.random.default_rng(seed), samples, share, domains)
        print(f"| A share of {share:.0%} in {rows:.0f} rows | {ours:.1%} | {plain:.1%} |", flush=True)
    for name, (seed, *setting) in SETTINGS.items():
        *covered, lost = bootstrap_coverage(np.random.default_rng(seed), samples, *setting)
        remark = f"; {lost} samples had no weights" if lost else ""
        print(f"| Bootstrap, {name}{remark} | {min(covered):.1%} to {max(covered):.1%} | |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
