import ast
import json
import os
import re
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).resolve().parents[1]
PACKAGES = ("theory", "numeric", "proofs_checks")
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The wheel, unpacked as an installer would."""
    folder = tmp_path_factory.mktemp("wheel")
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site")
    return folder / "site"


def files_of(root, *folders):
    paths = (path for folder in folders for path in (root / folder).rglob("*"))
    return {path.relative_to(root) for path in paths if path.is_file() and "__pycache__" not in path.parts}


def test_the_wheel_holds_every_file_of_the_packages_and_nothing_else(site):
    assert files_of(site, *PACKAGES) == files_of(ROOT, *PACKAGES)
    assert {path.name for path in site.iterdir() if path.suffix != ".dist-info"} == {
        *PACKAGES,
        "pytest_loewner.py",
    }


def test_the_wheel_is_typed_and_licensed(site):
    assert all((site / package / "py.typed").is_file() for package in PACKAGES)
    assert list(site.glob("*.dist-info/licenses/LICENSE"))


def test_the_only_data_in_the_wheel_are_laws_lemmas_rules_and_templates(site):
    data = {path for path in files_of(site, *PACKAGES) if path.suffix not in (".py", ".typed")}
    assert {(path.parent.name, path.suffix) for path in data} == {
        ("kernel", ".claims"),
        ("library", ".proofs"),
        ("prover", ".claims"),
        ("prover", ".jsonl"),
        ("repairs", ".claims"),
        ("templates", ".css"),
        ("templates", ".html"),
        ("templates", ".js"),
    }


def test_the_command_runs_from_the_wheel_outside_the_checkout(site, tmp_path):
    (tmp_path / "a.claims").write_text("let A : n x n, positive definite\nclaim A + A^-1 >= 2 I\n")
    program = (
        "import sys; from importlib.metadata import distribution;"
        "(script,) = distribution('loewner').entry_points.select(group='console_scripts');"
        "main = script.load(); print(sys.modules[main.__module__].__file__, file=sys.stderr); main()"
    )

    def loewner(*arguments):
        done = subprocess.run(
            [sys.executable, "-c", program, *arguments],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(site)},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0 and done.stderr.startswith(str(site)), done.stderr
        return done.stdout

    assert json.loads(loewner("check", "a.claims", "--json"))["claims"][0]["verdict"] == "proved"
    loewner("report", "a.claims", "-o", "a.html")
    assert "<math" in (tmp_path / "a.html").read_text("utf-8")


def names(requirements):
    return {re.sub(r"[_.]", "-", re.match(r"[\w.-]+", each)[0].lower()) for each in requirements}


def imported(*folders):
    """The distributions that these folders import, directly or by name through a loader of extras."""
    modules, paths = set(), [path for folder in folders for path in (ROOT / folder).rglob("*.py")]
    for path in paths:
        for node in ast.walk(ast.parse(path.read_bytes())):
            match node:
                case ast.Import(aliases):
                    modules.update(alias.name for alias in aliases)
                case ast.ImportFrom(module, level=0):
                    modules.add(module)
                case ast.Call(
                    ast.Name("extra") | ast.Attribute(attr="importorskip"), [ast.Constant(name), *_]
                ):
                    modules.add(name)
    own = {*sys.stdlib_module_names, *PACKAGES, *(path.stem for path in paths if "benchmarks" in path.parts)}
    homes = packages_distributions()
    return names(homes.get(top, [top])[0] for top in {module.partition(".")[0] for module in modules} - own)


def test_the_source_imports_exactly_what_is_declared():
    declared = names([*PROJECT["dependencies"], *EXTRAS["dask"], *EXTRAS["files"], *EXTRAS["jupyter"]])
    # Only a test calls `claim_tests`, which imports pytest.
    assert imported(*PACKAGES) == declared | {"pytest"}


def test_the_tests_import_exactly_what_is_declared():
    product = names([*PROJECT["dependencies"], *EXTRAS["dask"], *EXTRAS["files"], *EXTRAS["jupyter"]])
    assert imported("tests") - product == names(EXTRAS["test"]) - {"loewner", "pytest-xdist"}


def test_every_dependency_has_a_lower_bound():
    requirements = [*PROJECT["dependencies"], *(each for extra in EXTRAS.values() for each in extra)]
    assert [each for each in requirements if ">=" not in each] == ["loewner[dask,files,jupyter]"]
