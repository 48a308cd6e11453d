"""The processes of `interfaces.py workflows`: settings, annotations, homework and notebook cells.

The floor of each is the same claims through a plain `loewner check`.
"""

import json
import sys
import tempfile
from pathlib import Path

from command import LOEWNER, many_claims

MODEL = """let X : n x p, full column rank
let beta : p x 1
let k : scalar, positive
let Y ~ N(X beta, I)
define S = X'X
define H = X S^-1 X'
"""
NOTEBOOK = """
import os, sys
os.environ["IPYTHONDIR"] = os.path.dirname(sys.argv[1])
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance()
shell.run_line_magic("load_ext", "proofs_checks")
for number, text in enumerate(open(sys.argv[1]).read().split("\\n\\n")):
    report = shell.run_cell("%%claims\\n" + text, cell_id=str(number)).result
    assert report.passes() and report._repr_html_()
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def check(*arguments):
    return [*LOEWNER, "check", "--jobs", "1", *map(str, arguments)]


def questions(count, start=2):
    """Each as what is asked, and its answer."""
    for c in range(start, start + count // 2):
        yield f"Bias[(S + {c} k I)^-1 X'Y, beta]", f"-{c} k (S + {c} k I)^-1 beta"
        yield f"tr(H + {c} I)", f"p + {c} n"


def project(folder, size):
    write(folder, {f"{n}/a.claims": "let A : n x n\nclaim A'' = A" for n in range(size)})
    write(folder, {f"{n}/drafts/notes.txt": "" for n in range(size)})
    write(folder, {"loewner.toml": f"exclude = {[f'*.old{n}.md' for n in range(20)]}\nstrict = true"})
    return check(folder), check(folder, "--isolated")


def annotations(folder, size):
    write(folder, {"a.claims": many_claims(size)})
    return check(folder, "--no-repairs", "--output-format", "github"), check(folder, "--no-repairs")


def homework(folder, size, students=1):
    asked = list(enumerate(questions(size)))
    write(folder, {"exercise.claims": MODEL + "".join(f"find q{n}: {each[0]}\n" for n, each in asked)})
    answers = "".join(f"claim q{n}: {question} = {answer}\n" for n, (question, answer) in asked)
    write(folder, {f"class/{n}.claims": answers for n in range(students)})
    write(folder, {f"plain/{n}.claims": MODEL + answers for n in range(students)})
    return check(folder / "class", "--against", folder / "exercise.claims"), check(folder / "plain")


def notebook(folder, size):
    cells = [
        f"define d{n} = {answer}\nclaim q{n}: {question} = d{n}"
        for n, (question, answer) in enumerate(questions(size))
    ]
    write(folder, {"a.claims": MODEL + "\n" + "\n\n".join(cells)})
    return [sys.executable, "-c", NOTEBOOK, folder / "a.claims"], check(folder)


def saved_notebook(folder, size):
    notebook(folder, size)
    texts = (folder / "a.claims").read_text().split("\n\n")
    cells = [{"cell_type": "code", "source": f"%%claims\n{text}".splitlines(True)} for text in texts]
    write(folder, {"b.ipynb": json.dumps({"cells": cells}, indent=1)})
    return check(folder / "b.ipynb"), check(folder / "a.claims")


def case(title, unit, usual, prepare):
    def make(scratch, size):
        return f"{size} {unit}", *prepare(Path(tempfile.mkdtemp(dir=scratch)), size)

    return title, "`check`", make, usual


CASES = [
    case("Settings, with 20 patterns", "folders", 30, project),
    case("`--output-format github`", "claims", 100, annotations),
    case("`--against`, one student", "questions", 10, homework),
    case("`--against`, 10 questions", "students", 10, lambda folder, size: homework(folder, 10, size)),
    case("`%%claims`, with the start of IPython", "cells", 20, notebook),
    case("`%%claims`, in a saved notebook", "cells", 20, saved_notebook),
]
