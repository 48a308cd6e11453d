"""The strategies for choosing calibration variables, and the inflation of the variance by k totals.

python tests/benchmarks/studies.py [SAMPLES]

The rows for the schools need the reference data beside the checkout.
"""

import json
import subprocess
import sys
from pathlib import Path

from command import LOEWNER

SCHOOLS = Path(__file__).resolve().parents[3] / "shared" / "reference" / "data" / "apipop.csv"
OF_SCHOOLS = "api99,meals,ell,pct.resp,not.hsg,hsg,some.col,col.grad,grad.sch,api.stu"
STRATEGIES = ("none", "all", "cp", "lasso", "components", "ridge", "adaptive")


def settings():
    for scenario in ("sparse", "weak", "aligned", "noise", "skewed"):
        yield f"`{scenario}`", ["--scenario", scenario]
    yield "`sparse`, 25 useless ones forced", ["--force", ",".join(f"x{j}" for j in range(26, 51))]
    if SCHOOLS.exists():
        schools = [SCHOOLS, "-y", "api00", "--force", "stype", "-x", OF_SCHOOLS]
        yield "50 schools", [*schools, "--strata", "stype", "-n", "50"]
        yield "15 school districts", [*schools, "--psu", "dnum", "-n", "15"]


def study(*arguments):
    command = [*LOEWNER, "study", "--json", "--jobs", "1", *arguments]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def main(samples="1000"):
    names = " | ".join(f"`{name}`" for name in STRATEGIES)
    print(f"| MSE | {names} | It covers | Naive |\n{'|---' * (len(STRATEGIES) + 3)}|")
    for title, options in settings():
        found = study(*options, "-r", samples, "--strategies", ",".join(STRATEGIES))["strategies"]
        errors = " | ".join(f"{each['mse']['value']:.3g}" for each in found)
        covers = " | ".join(f"{found[-1][key]['value']:.1%}" for key in ("coverage", "naive_coverage"))
        print(f"| {title} | {errors} | {covers} |", flush=True)
    print(
        "\n| Inflation by 25 totals, n = 100 | Observed | For normal regressors | Corrected for N | From v |"
    )
    print("|---|---|---|---|---|")
    populations = {"Normal": [], "Normal, N = 200": ["--size", "200"], "Skewed": ["--scenario", "skewed"]}
    for title, options in populations.items():
        (row,) = study(*options, "-n", "100", "-r", str(4 * int(samples)), "--strategies", "first:25")[
            "inflation"
        ]
        cells = (row["observed"]["value"], row["normal"], row["finite"], row["from_weights"]["value"])
        print(f"| {title} | {' | '.join(f'{cell:.2f}' for cell in cells)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
