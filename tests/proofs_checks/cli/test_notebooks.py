"""`%%claims` cells in saved notebooks."""

import json
from pathlib import Path

EXAMPLE = Path(__file__).parents[3] / "examples" / "principal_components.ipynb"


def notebook(*code, prose=""):
    cells = [{"cell_type": "code", "source": text.splitlines(True)} for text in code]
    cells.append({"cell_type": "markdown", "source": prose.splitlines(True)})
    return json.dumps({"cells": cells, "nbformat": 4}, indent=1)


def verdicts(loewner, text, **others):
    outcome = loewner("check", "a.ipynb", "--json", files={"a.ipynb": text, **others})
    return {claim["name"]: claim["verdict"] for claim in outcome.data["claims"]}


def test_the_example_passes(loewner):
    outcome = loewner("check", str(EXAMPLE), "--strict", "--json")
    assert outcome.exit_code == 0 and len(outcome.data["claims"]) == 9


def test_a_false_claim_is_placed_at_its_line_of_the_file(loewner):
    text = notebook(
        "%%claims\nlet A, B : n x n", "raise SystemExit", "\n%%claims kept # a\n\nclaim A B = B A"
    )
    outcome = loewner("check", ".", "--json", files={"a.ipynb": text})
    (claim,) = outcome.data["claims"]
    assert (outcome.exit_code, claim["verdict"], claim["file"]) == (1, "refuted", "a.ipynb")
    assert "claim A B = B A" in text.splitlines()[claim["line"] - 1]


def test_each_cell_has_the_declarations_that_a_kernel_would_give_it(loewner):
    text = notebook(
        "%%claims\nlet A : n x n, symmetric\nclaim first: A = A'",
        "%%claims\nlet A : n x n\nclaim second: A = A'",
        "%claims reset",
        "%%claims\nclaim third: A = A",
    )
    assert verdicts(loewner, text) == {"first": "proved", "second": "refuted", "third": "ill-formed"}


def test_the_prose_is_still_read_and_a_cell_may_include_a_file(loewner):
    prose = "Let $A$ and $B$ be $n \\times n$ matrices. Then\n$$(AB)^\\top = B^\\top A^\\top.$$"
    text = notebook("%%claims\ninclude 'model.claims'\nclaim own: C'' = C", prose=prose)
    found = verdicts(loewner, text, **{"model.claims": "let C : n x p"})
    assert list(found.values()) == ["proved", "proved"] and "own" in found


def test_a_damaged_notebook_is_reported_once(loewner):
    outcome = loewner("check", "a.ipynb", "--json", files={"a.ipynb": notebook("%%claims\nclaim 1 = 1")[:-9]})
    assert outcome.exit_code == 1 and len(outcome.data["problems"]) == 1
