"""What the kernel takes on trust is true, and its tables leave nothing out."""

import ast
import inspect
import re
import sys
from pathlib import Path

import pytest

from proofs_checks import kernel
from proofs_checks.exact import Search
from proofs_checks.kernel import library, translation
from proofs_checks.kernel.functions import FUNCTIONS
from proofs_checks.kernel.replay import STEPS
from proofs_checks.kernel.setting import obligations
from theory.language import Link, operators, properties

HOME = Path(kernel.__file__).parent
MANUAL = Path(__file__).parents[3] / "docs" / "kernel.md"
TRUSTED = {**library("laws"), **library("theorems")}


@pytest.mark.parametrize("name", TRUSTED)
def test_a_law_or_theorem_has_instances_and_survives_the_refuter(name):
    claim = TRUSTED[name]
    for link in claim.statement.links:
        found = Search(claim, link, work=40_000).run("thorough")
        assert found.instances >= 3
        assert not found.counterexample
        # The kernel applies a law without asking whether its conclusion exists.
        for fact in obligations(link):
            assert not Search(claim, Link(link.premises, (fact,)), work=5000).run("thorough").counterexample


def test_no_two_trusted_claims_share_a_name():
    text = "".join(path.read_text("utf-8") for path in HOME.glob("*.claims"))
    assert sorted(re.findall(r"^claim (\w+):", text, re.MULTILINE)) == sorted(TRUSTED)


def test_everything_in_the_language_has_a_translation():
    apart = {*translation.MOMENTS, *operators.DERIVATIVES, "at", "given", "var"}
    assert {*translation.OPERATORS, *apart} == set(operators.OPERATORS)
    assert {*translation.MEANINGS, *properties.TRIANGLES} == {*properties.PROPERTIES, "zero"}


def test_each_step_states_a_type_for_each_of_its_arguments():
    for name, (make, types) in STEPS.items():
        assert len(inspect.signature(make).parameters) == 1 + len(types), name


def test_the_manual_names_every_step_function_and_trusted_theorem():
    manual = MANUAL.read_text("utf-8")
    assert [name for name in (*STEPS, *FUNCTIONS, *library("theorems")) if f"`{name}`" not in manual] == []


@pytest.mark.parametrize("path", sorted(HOME.glob("*.py")), ids=lambda path: path.name)
def test_the_kernel_imports_only_the_language_and_exact_arithmetic_and_has_no_assert(path):
    nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    foreign = [module for module in modules if module.split(".")[0] not in sys.stdlib_module_names]
    assert all(module.startswith(("flint", "theory.language", "proofs_checks.kernel")) for module in foreign)
    assert not any(isinstance(node, ast.Assert) for node in nodes)  # `python -O` would drop it


def test_the_certificate_in_the_manual_proves_its_claim(manual):
    names = manual("kernel.md").run()
    assert (names["conditions"], names["rests_on"]) == ((), ())
