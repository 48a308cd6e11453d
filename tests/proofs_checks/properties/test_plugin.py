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


@pytest.mark.parametrize("options", [[], ["-n", "1"]])
def test_a_narrowed_claim_passes_and_is_said_to_be(tmp_path, options):
    (tmp_path / "a.claims").write_text("let X : n x p\nclaim tall: n > p and tr(I(n - p)) = n - p\n")
    run = python(tmp_path, "-m", "pytest", "-q", *options)
    assert run.returncode == 0 and run.stdout.count("only of the case `n > p`") == 1


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def test_other_data_is_passed_over_unless_it_is_named(tmp_path):
    data = {
        "binary.claims": b"\xff\xfe\x00",
        "table.claims": "claim id,amount\n17,350.00\n",
        "log.claims": "claim id=17\nclaim 18 is open\nlet us know: soon\n",
        "token.claims": '{"sub": "17"}',
    }
    write(tmp_path, {**data, "test_own.py": "def test(): pass"})
    run = python(tmp_path, "-m", "pytest", "-W", "error", "-p", "no:asyncio")
    assert run.returncode == 0 and " 1 passed in " in run.stdout
    assert all(f"passed over {name}" in run.stdout for name in data)
    assert python(tmp_path, "-m", "pytest", "table.claims").returncode == 1


def test_claims_that_cannot_be_read_fail_and_stop_no_other_test(tmp_path):
    files = {
        "undecodable.claims": b"let A : n x n\nclaim A = 0 # \x81\x00\n",
        "typo.claims": "let A : n by n\nclaim A = A\n",
        "numbers.claims": "claim 1 = 2\n",
    }
    write(tmp_path, {**files, "test_own.py": "def test(): pass"})
    run = python(tmp_path, "-m", "pytest")
    assert run.returncode == 1 and " 1 passed in " in run.stdout and "Traceback" not in run.stdout
    assert all(f"FAILED {name}" in run.stdout for name in files)


@pytest.mark.parametrize("folder", [".", "tests"])  # on the path from the start, or only once it is collected
def test_a_project_may_have_packages_named_like_ours(tmp_path, folder):
    names = ("theory", "numeric", "proofs_checks")
    files = {f"{folder}/{name}/__init__.py": "OWN = True" for name in names}
    files[f"{folder}/test_own.py"] = (
        "".join(f"from {name} import OWN\n" for name in names) + "def test(): pass"
    )
    write(tmp_path, {**files, "a.claims": "let A : n x n\nclaim A + A = 2 A\n"})
    run = python(tmp_path, "-m", "pytest")
    assert run.returncode == 0 and " 2 passed in " in run.stdout, run.stdout


def test_listing_the_properties_imports_nothing_heavy(tmp_path):
    code = "import sys, proofs_checks.properties.lectures; print(*sys.modules)"
    loaded = set(python(tmp_path, "-c", code).stdout.split())
    assert "proofs_checks" in loaded and not loaded & {"numpy", "flint", "sympy", "hypothesis", "theory"}


def test_a_claim_can_be_marked_as_false_from_python():
    model = parse(CLAIMS)
    plain, marked = ({x.id: x.values[0] for x in claim_tests(model, false)} for false in ((), ["commute"]))
    assert marked["commute"].check().verdict == "refuted"
    assert plain["where_it_exists"].check().verdict == "conditional"
    with pytest.raises(AssertionError, match="refuted: commute"):
        plain["commute"].check()
    with pytest.raises(ValueError, match="no claim named 'comute'"):
        claim_tests(model, false=["comute"])


def test_the_projects_settings_exclude_files_and_make_it_strict(tmp_path):
    doubtful = "let A : n x n\nclaim where_it_exists: A A^-1 = I\n"
    files = {
        "strict/loewner.toml": 'strict = true\nexclude = ["drafts"]',
        "faulty/loewner.toml": "strict = 1",
    }
    names = ("a.claims", "strict/a.claims", "strict/drafts/a.claims", "faulty/a.claims")
    write(tmp_path, files | dict.fromkeys(names, doubtful))
    run = python(tmp_path, "-m", "pytest", "-v")
    assert dict(line.split()[:2] for line in run.stdout.splitlines() if line.endswith("%]")) == {
        "a.claims::where_it_exists": "PASSED",
        "strict/a.claims::where_it_exists": "FAILED",
        "faulty/a.claims::line_1": "FAILED",
    }
    assert "`strict` is true or false" in run.stdout
    assert python(tmp_path, "-m", "pytest", "strict/drafts/a.claims").returncode == 1
