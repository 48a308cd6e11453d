"""The processes of interfaces.py. A case writes its input, and gives its size, our call and the other's."""

import random
import subprocess
import sys
from pathlib import Path

import workflows
from command import LECTURES, LOEWNER, many_claims, measure

CHAPTER = Path(__file__).parents[1] / "fixtures" / "notes" / "regression.tex"
FORMULA = 9  # a line of its body that holds one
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
CHECKED = """
from proofs_checks import check
from theory import load
report = check(load(FILE), repairs=REPAIRS)
"""
LESSONS = CHECKED + "from proofs_checks.lessons import lesson\nfor result in report: lesson(result)"
OF_NOTES = "from proofs_checks.notes import check_notes\ncheck_notes(FILE)"
AFTER_AN_EDIT = """
import os, sys, time
from proofs_checks.cli import main
del os.environ["LOEWNER_NO_CACHE"]
with open(EDITED, "a") as file:
    file.write(ADDED.replace("NUMBER", str(time.time_ns() % 10**6)))
main([COMMAND, FILE, *OPTIONS])
"""
QUESTIONS = """section {k}
let X : n x p, full column rank
let beta, c : p x 1
let sigma, k : scalar, positive
let Y ~ N(X beta, sigma^2 I)
define S = X'X
define b = S^-1 X'Y
define ridge = (S + {k} k I)^-1 X'Y
define loss = norm(Y - X c)^2 + {k} k c'c
define risk = MSEM[b / {k}, beta]
"""
ASKED = {
    "Bias[ridge, beta]": "Bias[ridge, beta] = -{k} k (S + {k} k I)^-1 beta",
    "Cov[ridge]": "Cov[ridge] = sigma^2 S (S + {k} k I)^-2",
    "law of {k} b": "{k} b ~ N({k} beta, {k}^2 sigma^2 S^-1)",
    "c where grad(loss, c) = 0": "grad(loss, c) = 0 <=> c = ridge",
    "when risk <= Cov[b]": "({k} - 1) beta'S beta <= ({k} + 1) sigma^2 <=> risk <= Cov[b]",
}
KIT_TESTS = """
import numpy as np, pytest
from proofs_checks import assert_implements
from theory import parse
model = parse("let X : n x p\\nlet y : n x 1\\nlet k : scalar, positive")
def ridge(X, y, k): return np.linalg.solve(X.T @ X + k * np.eye(X.shape[1]), X.T @ y)
@pytest.mark.parametrize("m", range(1, TESTS + 1))
def test_ridge(m):
    assert_implements(lambda X, y, k: ridge(X, y, m * k), model.formula(f"(X'X + {m} k I)^-1 X'y"))
"""
HYPOTHESIS_TESTS = """
import numpy as np, pytest
from hypothesis import given, settings, strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
@pytest.mark.parametrize("m", range(1, TESTS + 1))
@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(X=arrays(float, array_shapes(min_dims=2, max_dims=2, max_side=6), elements=st.floats(-9, 9)))
def test_ridge(m, X):
    A = X.T @ X + m * np.eye(X.shape[1])
    assert np.allclose(A @ np.linalg.solve(A, X[0]), X[0])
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


def built_in(command):
    def make(folder, _):
        output = ["-o", folder / "lectures.html"] if command == "report" else []
        return "Lectures", [*LOEWNER, command, *output], python(VERDICTS, FILE=LECTURES)

    return make


def check(*options):
    def make(folder, n):
        path = claims(folder, n)
        return f"{n:,} claims", [*LOEWNER, "check", path, *options], python(VERDICTS, FILE=path)

    return make


def in_python(program, repairs=False):
    def make(folder, n):
        path = claims(folder, n)
        return f"{n:,} claims", python(program, FILE=path, REPAIRS=repairs), python(VERDICTS, FILE=path)

    return make


def edited_claims(folder, n):
    path = written(folder / f"edited{n}.claims", many_claims(n))
    ours = python(
        AFTER_AN_EDIT,
        COMMAND="check",
        OPTIONS=[],
        FILE=path,
        EDITED=path,
        ADDED="claim NUMBER A' = (NUMBER A)'\n",
    )
    measure(ours, folder)
    return f"{n:,} claims", ours, python(VERDICTS, FILE=claims(folder, n))


def questions(through):
    def make(folder, n):
        def file(name, keyword, lines):
            section = QUESTIONS + "".join(f"{keyword} {line}\n" for line in lines)
            return written(folder / name, "".join(section.format(k=k) for k in range(2, 2 + n // len(ASKED))))

        asked, answers = file("asked.claims", "find", ASKED), file("answers.claims", "claim", ASKED.values())
        return f"{n} questions", through(asked), python(VERDICTS, FILE=answers)

    return make


def kit(folder, n):
    ours = written(folder / "test_kit.py", constants(TESTS=n) + KIT_TESTS)
    theirs = written(folder / "test_hypothesis.py", constants(TESTS=n) + HYPOTHESIS_TESTS)
    return f"{n} tests", [*PYTEST, ours], [*PYTEST, theirs]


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
    return (
        f"{n:,} claims",
        [*LOEWNER, "report", path, "-o", folder / "page.html"],
        python(VERDICTS, FILE=path),
    )


def book(through):
    """A chapter over and over, each with another X so that its claims differ. `through` gives our command."""

    def make(folder, n):
        (root := folder / f"book{n}").mkdir(exist_ok=True)
        head, _, body = CHAPTER.read_text().replace("\\end{document}", "").partition("\\begin{document}")
        for i in range(n):
            written(root / f"{i}.tex", f"\\chapter{{{i}}}\\renewcommand{{\\X}}{{\\mat X_{{{i}}}}}\n{body}")
        inputs = "".join(f"\\input{{{i}}}\n" for i in range(n))
        path = written(root / "main.tex", f"{head}\\begin{{document}}\n{inputs}\\end{{document}}\n")
        if not (draft := folder / f"draft{n}.claims").exists():
            subprocess.run([*LOEWNER, "draft", path, "-o", draft], capture_output=True, check=True)
        return f"{n} chapters", through(path), python(VERDICTS, FILE=draft)

    return make


def edited_book(path, command="check", *options):
    added = "\n\nFor an $m \\times m$ matrix $Z$ we have $$(NUMBER Z)' = NUMBER Z'.$$\n"
    ours = python(
        AFTER_AN_EDIT,
        COMMAND=command,
        OPTIONS=options,
        FILE=path,
        EDITED=path.with_name("0.tex"),
        ADDED=added,
    )
    measure(ours, path.parent.parent)
    return ours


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


FEATURES = [
    ("Start-up", "`import sympy`", one_claim, 0),
    ("`check`, no file", "Verdicts", built_in("check"), 0),
    ("`check`", "Verdicts", check(), 50),
    ("`check --no-repairs`", "Verdicts", check("--json", "--no-repairs"), 300),
    ("`check`, Python", "Verdicts", in_python(CHECKED, repairs=True), 50),
    ("`check`, after an edit", "Verdicts", edited_claims, 50),
    ("Claims, pytest", "Verdicts as tests", plugin, 100),
    ("Other tests, pytest", "`-p no:loewner`", idle_plugin, 100),
    ("`verify`", "Verdicts", verify, 100),
    ("`find`", "Proving the answers", questions(lambda path: [*LOEWNER, "check", path]), 5),
    ("`find`, Python", "The same", questions(lambda path: python(CHECKED, FILE=path, REPAIRS=True)), 5),
    ("`find`, pytest", "The same", questions(lambda path: [*PYTEST, path]), 5),
    ("`explain`", "`check --only`", explain, 100),
    ("`lesson`, Python", "Verdicts", in_python(LESSONS), 20),
    ("`report`", "Verdicts", report, 20),
    ("`report`, no file", "Verdicts", built_in("report"), 0),
    ("A book", "Verdicts on its draft", book(lambda path: [*LOEWNER, "check", path.parent]), 2),
    ("A book, Python", "The same", book(lambda path: python(OF_NOTES, FILE=path)), 2),
    ("A book, after an edit", "The same", book(edited_book), 2),
    ("A book, `why`", "The same", book(lambda path: [*LOEWNER, "why", f"{path.parent}/0.tex:{FORMULA}"]), 2),
    ("A book, `report`", "The same", book(lambda path: [*LOEWNER, "report", path, "-o", f"{path}.html"]), 2),
    (
        "That, after an edit",
        "The same",
        book(lambda path: edited_book(path, "report", "-o", f"{path}.html")),
        2,
    ),
    ("The kit, pytest", "Hypothesis", kit, 3),
]
SURVEYS = [
    ("`calibrate`, raking", "pandas", calibrate, 20_000),
    ("`select`", "`LassoCV`", select, 2_000),
    ("`study`, one strategy", "The same fits", study, 100),
]
PARTS = {"features": FEATURES, "workflows": workflows.CASES, "surveys": SURVEYS}
