import subprocess
import sys

import pytest

from proofs_checks import claim_tests
from theory import parse

CLAIMS = """let A, B : n x n
claim transposes: (A B)' = B' A'
claim commute: A B = B A
slip squares: (A + B)^2 = A^2 + 2 A B + B^2
slip true_after_all: A + B = B + A
claim transposes: A'' = A
claim where_it_exists: A A^-1 = I
let C : n x
"""


def python(folder, *arguments):
    return subprocess.run(
        [sys.executable, *arguments], cwd=folder, capture_output=True, text=True, timeout=120
    )


def test_each_claim_of_a_file_is_a_test_with_its_diagnostic(tmp_path):
    (tmp_path / "algebra.claims").write_text(CLAIMS)
    run = python(tmp_path, "-m", "pytest", "-v", "--loewner-strict")
    outcomes = dict(
        line.split("::")[1].split()[:2] for line in run.stdout.splitlines() if line.endswith("%]")
    )
    assert outcomes == {
        **dict.fromkeys(("transposes", "squares", "transposes#2"), "PASSED"),
        **dict.fromkeys(("commute", "true_after_all", "where_it_exists", "line_8"), "FAILED"),
    }
    assert "algebra.claims:3: refuted: commute" in run.stdout and "^^^^^^^^^" in run.stdout
    assert "Traceback" not in run.stdout and "\x1b" not in run.stdout


def test_a_file_that_is_not_text_is_an_error_of_collection(tmp_path):
    (tmp_path / "binary.claims").write_bytes(b"\xff\xfe\x00")
    run = python(tmp_path, "-m", "pytest")
    assert run.returncode == 2 and "not UTF-8" in run.stdout and "Traceback" not in run.stdout


def test_loading_the_plugin_and_listing_the_properties_imports_nothing_heavy(tmp_path):
    code = (
        "import sys, proofs_checks.properties.plugin, proofs_checks.properties.lectures; print(*sys.modules)"
    )
    loaded = set(python(tmp_path, "-c", code).stdout.split())
    assert "pytest" in loaded and not loaded & {"numpy", "flint", "sympy", "hypothesis", "theory", "click"}


def test_a_claim_can_be_marked_as_false_from_python():
    model = parse(CLAIMS)
    plain, marked = ({x.id: x.values[0] for x in claim_tests(model, false)} for false in ((), ["commute"]))
    assert marked["commute"].check().verdict == "refuted"
    assert plain["where_it_exists"].check().verdict == "conditional"
    with pytest.raises(AssertionError, match="refuted: commute"):
        plain["commute"].check()
    with pytest.raises(ValueError, match="no claim named 'comute'"):
        claim_tests(model, false=["comute"])
