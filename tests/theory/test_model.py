import re
import runpy
import subprocess
import sys
from operator import attrgetter
from xml.etree import ElementTree

import pytest

from theory import Model, load, parse
from theory.language import Problem, show
from theory.lectures import lectures

TWO_SECTIONS = """
section First
let X : n x p
define G = X'X
assume X is full column rank
section Second
let X : n x n
"""


def meaning(model):
    fields = "name slip raw statement scope.section.title scope.sizes"
    fields += " scope.variables scope.definitions scope.hypotheses"
    return [*map(attrgetter(*fields.split()), model.claims)]


def test_reading_and_printing_never_import_sympy(claims_folder):
    code = (
        "import sys, theory, theory.lectures\n"
        "m = theory.load(sys.argv[1]); theory.parse(m.to_claims()); m._repr_html_(); m.formula('X0')\n"
        "assert 'sympy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, claims_folder / "lectures.claims"], check=True)


def test_a_formula_has_all_the_hypotheses_of_the_last_section_with_its_names():
    model = parse(TWO_SECTIONS)
    assert [*map(show, model["G"].scope.hypotheses)] == ["X is full column rank"]
    assert model["X"].scope.section.title == model.formula("X'X").scope.section.title == "Second"
    assert (
        model.formula("X G").scope.section.title == model.formula("X", "First").scope.section.title == "First"
    )


def test_a_formula_that_cannot_be_had_says_why():
    model = parse(TWO_SECTIONS)
    with pytest.raises(KeyError, match="does not declare 'g'; did you mean `G`"):
        model["g"]
    with pytest.raises(KeyError, match="<text>:1: `symetric` is not a property"):
        parse("let A : n x n, symetric")["A"]
    with pytest.raises(KeyError):
        model.formula("X", section="Third")
    with pytest.raises(Problem, match="`Z` is not declared"):
        model.formula("Z")
    with pytest.raises(Problem, match="do not conform"):
        model.formula("G X")


def test_a_faulty_hypothesis_is_never_passed_over():
    model = parse(TWO_SECTIONS + "assume Z = 0")
    for use in (lambda: model["X"], lambda: model.formula("X"), model.to_claims):
        with pytest.raises(Problem, match="`Z` is not declared"):
            use()
    assert "not declared" in model._repr_html_()


def test_a_printed_model_reads_back_the_same(claims_folder):
    for model in [*map(load, claims_folder.glob("*.claims")), *lectures()]:
        assert meaning(parse(model.to_claims())) == meaning(model)


def test_prose_never_becomes_a_statement_or_markup():
    hostile = "<script>$ \\input\nassume 1 = 2"
    model = Model(hostile)
    s = model.scalar("s")
    model.claim("c", s.eq(s, hostile), hostile)
    (claim,) = parse(model.to_claims()).claims
    assert (show(claim), claim.scope.hypotheses) == ("claim c: s = s", ())
    assert "".join(ElementTree.fromstring(model._repr_html_()).itertext()).count(hostile) == 3
    assert not re.search(r"\\input|(?<!\\)\$", model._repr_latex_().strip("$"))


def test_a_notebook_shows_the_body_of_a_defined_formula():
    formula = parse(TWO_SECTIONS)["G"]
    assert formula._repr_latex_() == r"$\displaystyle X^{\prime} X$"
    assert ElementTree.fromstring(formula._repr_html_()).tag.endswith("math")


def test_the_examples_of_the_language_page_are_ill_formed_only_where_they_say_so(manual):
    for model in map(parse, manual("language.md").blocks("claims")):
        assert model.claims and not model.problems
        for claim in model.claims:
            assert bool(claim.problem) == ("# ill-formed" in claim.span.source.line_text(claim.span.line))


def test_the_examples_of_the_python_page_run(manual, tmp_path):
    page = manual("python-models.md")
    (path := tmp_path / "page.py").write_text("\n".join(page.blocks("python")), "utf-8")
    names = runpy.run_path(str(path))
    (shown,) = page.blocks("claims")
    assert page.elided(names["m"].to_claims(), shown) == shown
