import pytest

from theory import load
from theory.language import Relation, show
from theory.lectures import NAMES, lecture, lectures


@pytest.fixture(scope="module")
def built():
    return {claim.name: claim for model in lectures() for claim in model.claims}


@pytest.fixture(scope="module")
def printed(claims_folder):
    return load(claims_folder / "lectures.claims").claims


def reachable(start, steps):
    seen = {start}
    while new := {end for begin, end in steps if begin in seen} - seen:
        seen |= new
    return seen


def gives(facts, wanted):
    """Whether a fact is among these, or is one of them with equalities before and after it."""
    if not isinstance(wanted, Relation):
        return wanted in facts
    relations = [fact for fact in facts if isinstance(fact, Relation)]
    equal = [fact.terms for fact in relations if fact.op == "="]
    return any(
        fact.op == wanted.op
        and fact.left in reachable(wanted.left, equal)
        and wanted.right in reachable(fact.right, equal)
        for fact in relations
    )


def contains(statement, wanted):
    steps = [(link.premises, link.conclusions) for link in statement.links]
    return all(
        any(
            all(gives(facts, fact) for fact in link.conclusions)
            for facts in reachable(link.premises, steps) - {link.premises}
        )
        for link in wanted.links
    )


def test_every_printed_claim_has_a_counterpart_with_its_hypotheses_and_statement(printed, built):
    assert len(printed) == 83
    for claim in printed:
        ours = built[claim.name]
        assert ours.scope.variables == claim.scope.variables, claim.name
        assert ours.scope.hypotheses == claim.scope.hypotheses, claim.name
        if claim.problem:
            assert (ours.raw, ours.problem.message) == (claim.raw, claim.problem.message), claim.name
        elif ours.slip:
            assert ours.statement == claim.statement, claim.name
        else:
            assert contains(ours.statement, claim.statement), claim.name


def test_a_different_statement_is_no_counterpart(built):
    assert not contains(built["pc_sufficient"].statement, built["pc_dominates_iff"].statement)
    assert not contains(built["mixed_dominates_first"].statement, built["mixed_dominates_strictly"].statement)


def test_the_slips_are_the_printed_claims_that_fail(printed, built):
    lines = {c.name: c.span.source.line_text(c.span.source.line_at(c.span.end)) for c in printed}
    assert {name for name in built if built[name].slip} == {n for n in lines if "# true" not in lines[n]}


@pytest.mark.parametrize("name", NAMES)
def test_a_lecture_is_built_in_its_module_with_a_note_on_each_claim_and_a_reason_on_each_step(name, built):
    model = lecture(name)
    assert not model.problems
    for claim in model.claims:
        assert built[claim.name] is claim, "names are unique"
        assert claim.note
        assert all(term.span.source.name.endswith(f"{name}.py") for f in claim.raw.facts for term in f.terms)
        if not claim.slip:
            parts = claim.statement.parts
            for fact in (fact for part in parts[len(parts) > 1 :] for fact in part):
                assert fact.reason, (claim.name, show(fact))


@pytest.mark.parametrize(
    ("name", "formulas"),
    [
        ("least_squares", "ols sigma2 ols_cov wls wls_sigma2 wls_cov"),
        ("principal_components", "bq pc_mean pc_cov pc_msem pc_mse"),
        ("mixed_blue", "gls gls_cov bm mixed_cov"),
        ("matrix_identities", "average woodbury"),
        ("calibration", "ridge calibrated_weights penalised_weights partly_penalised_weights"),
        ("calibration", "blockwise_penalised_weights component_weights"),
    ],
)
def test_the_formulas_for_numerical_code_go_to_sympy_and_back(name, formulas):
    for formula in map(lecture(name).__getitem__, formulas.split()):
        assert formula.from_sympy(formula.to_sympy()).term.shape == formula.term.shape


def test_the_formula_for_principal_components_keeps_the_largest_eigenvalues():
    assert "lmin(L1) > lmax(L2)" in map(show, lecture("principal_components")["bq"].scope.hypotheses)
