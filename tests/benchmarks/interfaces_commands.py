"""The commands of interfaces.py. Each case writes its input, and gives its size, our call and the other's."""

import random
import subprocess
import sys
from pathlib import Path

from command import LECTURES, LOEWNER, many_claims

CHAPTER = Path(__file__).parents[1] / "fixtures" / "notes" / "regression.tex"
PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
LOAD = """
from proofs_checks.engine.checker import Checker
from theory import load
checker = Checker(load(FILE).claims)
"""
VERDICTS = LOAD + "for place in range(len(checker.claims)): checker.result(place)"
AS_TESTS = f"""{LOAD}
import pytest
@pytest.mark.parametrize("place", range(len(checker.claims)))
def test_claim(place): assert checker.result(place).verdict == "proved"
"""
RAKING = """
import numpy as np, pandas as pd
data, totals = pd.read_csv(FILE), pd.read_csv(TOTALS)
margins = [(pd.Categorical(data[name], rows.level).codes, rows.share.to_numpy() * data.w.sum())
           for name, rows in totals.groupby("variable")]
w, miss = data.w.to_numpy(), 1
while miss > 1e-10:
    miss = 0
    for codes, wanted in margins:
        ratios = wanted / np.bincount(codes, w)
        w, miss = w * ratios[codes], max(miss, abs(ratios - 1).max())
data.assign(calibrated_weight=w).to_csv(FILE + ".out", index=False)
"""
LASSO = """
import pandas as pd
from sklearn.linear_model import LassoCV
data = pd.read_csv(FILE)
LassoCV(cv=10).fit(data.filter(like="x"), data.y, sample_weight=data.w)
"""
GREG = """
import numpy as np
rng = np.random.default_rng(0)
X = np.column_stack([np.ones(100_000), rng.normal(size=(100_000, 50))])
y, totals = X[:, :6].sum(axis=1) + rng.normal(size=100_000), X.sum(axis=0)
folds = np.arange(200) % 10
for _ in range(SAMPLES):
    rows = rng.choice(100_000, 200, replace=False)
    Z, z = X[rows], y[rows]
    w = Z @ np.linalg.solve(Z.T @ Z, totals)
    w @ z, np.var(w * (z - Z @ np.linalg.lstsq(Z, z)[0])), w.std()
    for k in range(10):  # the held-out residuals that our standard error comes from
        z[folds == k] - Z[folds == k] @ np.linalg.lstsq(Z[folds != k], z[folds != k])[0]
"""


def constants(**names):
    return "".join(f"{name} = {(str(v) if isinstance(v, Path) else v)!r}\n" for name, v in names.items())


def python(program, **names):
    return [sys.executable, "-c", constants(**names) + program]


def written(path, text):
    path.write_text(text)
    return path


def claims(folder, n):
    return written(folder / f"{n}.claims", many_claims(n))


def one_claim(folder, _):
    path = written(folder / "one.claims", "let X : n x p, full column rank\nclaim X'X is positive definite\n")
    return "1 claim", [*LOEWNER, "check", path], python("import sympy")


def built_in(folder, _):
    libraries = python("import hypothesis.strategies, scipy.linalg, sympy\n" + VERDICTS, FILE=LECTURES)
    return "built in", [*LOEWNER, "check"], libraries


def lectures(*options):
    return lambda *_: ("83 claims", [*LOEWNER, "check", LECTURES, *options], python(VERDICTS, FILE=LECTURES))


def check(*options):
    def make(folder, n):
        path = claims(folder, n)
        return f"{n:,} claims", [*LOEWNER, "check", path, *options], python(VERDICTS, FILE=path)

    return make


def verify(folder, n):
    path, proofs = claims(folder, n), folder / "proofs.json"
    subprocess.run([*LOEWNER, "check", path, "--no-repairs", "--certificates", proofs], capture_output=True)
    return f"{n:,} claims", [*LOEWNER, "verify", path, proofs], python(VERDICTS, FILE=path)


def explain(folder, n):
    path = claims(folder, n)
    return (
        f"1 of {n:,}",
        [*LOEWNER, "explain", "claim_1", path],
        [*LOEWNER, "check", path, "--only", "claim_1"],
    )


def report(folder, n):
    path = claims(folder, n)
    return f"{n:,} claims", [*LOEWNER, "report", path, "-o", folder / "page.html"], [*LOEWNER, "check", path]


def notes(command):
    def make(folder, n):
        head, _, body = CHAPTER.read_text().replace("\\end{document}", "").partition("\\begin{document}")
        chapters = "".join(f"\\renewcommand{{\\X}}{{\\mat X_{{{i}}}}}\n{body}" for i in range(n))
        path = written(folder / f"notes{n}.tex", head + chapters)
        draft = subprocess.run([*LOEWNER, "draft", path], capture_output=True, text=True, check=True).stdout
        floor = python(VERDICTS, FILE=written(folder / "draft.claims", draft))
        return f"{n} chapters", [*LOEWNER, command, path], floor

    return make


def rows(path, header, n, row):
    with path.open("w") as file:
        print(*header, sep=",", file=file)
        for i in range(n):
            print(*row(i), sep=",", file=file)
    return path


def calibrate(folder, n):
    rng, names = random.Random(0), [f"v{j}" for j in range(5)]

    def person(i):
        return [i, f"{rng.lognormvariate(4, 0.5):.4f}", *(f"L{rng.randrange(10)}" for _ in names)]

    def margin(i):
        return [names[i // 10], f"L{i % 10}", 0.11 if i % 2 else 0.09]

    data = rows(folder / "data.csv", ["id", "w", *names], n, person)
    totals = rows(folder / "totals.csv", ["variable", "level", "share"], 50, margin)
    ours = [*LOEWNER, "calibrate", data, totals, "-w", "w", "--distance", "raking", "-o", folder / "out.csv"]
    return f"{n:,} rows", ours, python(RAKING, FILE=data, TOTALS=totals)


def select(folder, n):
    rng, names = random.Random(0), [f"x{j}" for j in range(30)]

    def person(_):
        x = [rng.gauss(0, 1) for _ in names]
        return [f"{value:.4f}" for value in (sum(x[:5]) + rng.gauss(0, 2), rng.lognormvariate(4, 0.5), *x)]

    data = rows(folder / "sample.csv", ["y", "w", *names], n, person)
    ours = [*LOEWNER, "select", data, "-y", "y", "-w", "w", "-x", ",".join(names)]
    return f"{n:,} rows", ours, python(LASSO, FILE=data)


def study(_, n):
    ours = [*LOEWNER, "study", "-r", str(n), "--strategies", "all"]
    return f"{n:,} samples", ours, python(GREG, SAMPLES=n)


def plugin(folder, n):
    true = "".join(line for line in many_claims(n * 5 // 4).splitlines(True) if " A = " not in line)
    path = written(folder / f"true{n}.claims", true)
    by_hand = written(folder / f"test_true{n}.py", constants(FILE=path) + AS_TESTS)
    return f"{n:,} claims", [*PYTEST, path], [*PYTEST, by_hand]


def idle_plugin(folder, n):
    path = written(folder / f"test_idle{n}.py", "".join(f"def test_{i}(): pass\n" for i in range(n)))
    return f"{n:,} tests", [*PYTEST, path], [*PYTEST, path, "-p", "no:loewner"]


CASES = [
    ("`check`, start-up", "`import sympy`", one_claim, [1]),
    ("`check`, no file", "its imports, and verdicts on lectures.claims", built_in, [1]),
    ("`check lectures.claims`", "verdicts alone", lectures(), [1]),
    ("`check lectures.claims --no-repairs`", "verdicts alone", lectures("--no-repairs"), [1]),
    ("`check`, with repairs", "verdicts alone", check(), [50, 500]),
    ("`check --json --no-repairs`", "verdicts alone", check("--json", "--no-repairs"), [500, 5000]),
    ("`check` of notes", "verdicts on their draft", notes("check"), [2, 20]),
    ("`draft`", "verdicts on the draft", notes("draft"), [2, 20]),
    ("`verify`", "verdicts alone", verify, [100, 1000]),
    ("`explain`", "`check --only`", explain, [100, 1000]),
    ("`report`", "`check`", report, [20, 200]),
    ("`calibrate`, raking", "pandas and proportional fitting", calibrate, [20_000, 200_000]),
    ("`select`", "pandas and `LassoCV`", select, [2_000, 20_000]),
    ("`study`, one strategy", "the same 11 fits a sample by `lstsq`", study, [100, 1000]),
    ("pytest on claims", "verdicts as parametrised tests", plugin, [100, 1000]),
    ("pytest on other tests", "`-p no:loewner`", idle_plugin, [100, 1000]),
]
