"""The standard results are true, their proofs hold line by line, and they are found in any notation."""

import pytest

from proofs_checks import Verdict
from proofs_checks.engine.checking import check_claim
from proofs_checks.lessons.library.matching import Binding, meets
from proofs_checks.lessons.library.reading import Recall, theorems
from proofs_checks.lessons.library.telling import Teller
from proofs_checks.lessons.methods.tutor import prepared
from theory.language import Size, terms_of
from theory.language.binders import free_names


@pytest.mark.parametrize("name", theorems())
def test_the_kernel_proves_a_standard_result(name):
    assert check_claim(theorems()[name].claim).verdict == Verdict.PROVED


@pytest.mark.parametrize("name", theorems())
def test_a_standard_proof_holds_line_by_line_and_recalls_only_what_applies(name):
    theorem = theorems()[name]
    scope, link = theorem.claim.scope, theorem.link
    terms = terms_of([*link.premises, *link.conclusions])
    names = free_names([*terms, *scope.laws_behind(terms)])
    values = {x.name: x.term for x in scope.variables if x.name in names}
    board = prepared(theorem.claim, link, {})
    board.goals.append(link.conclusions[0])
    teller = Teller(board, theorem, Binding(values, {x: Size.of(x) for x in scope.sizes}))
    teller.tell()
    if theorem.citation:
        teller.quote(link.conclusions[0])
    assert board.page.lines
    for recalled in (theorems()[x.name] for x in theorem.proof if isinstance(x, Recall)):
        assert meets(board, recalled, teller.binding), recalled.claim.name
