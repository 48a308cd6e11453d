"""Which variables and hypotheses bear on a conclusion."""

from collections.abc import Iterable

from proofs_checks.kernel.setting import Setting
from theory.language import Claim, Fact, Term, Variable, subterms, terms_of


def variables_of(claim: Claim, terms: Iterable[Term]) -> set[str]:
    """The `let` names that terms depend on, through means and covariances too."""
    names = {term.value for term in subterms(terms) if term.op == "var"}
    moments = [
        moment
        for variable in map(claim.scope.names.get, names)
        if isinstance(variable, Variable)
        for moment in (variable.mean, variable.cov)
        if moment is not None
    ]
    names |= variables_of(claim, moments) if moments else set()
    between = [one.covariance for one in claim.scope.correlations if {one.first, one.second} <= names]
    return names | variables_of(claim, between) if between else names


def bearing(claim: Claim, facts: Iterable[Fact]) -> list[Variable]:
    """The variables of some facts, with those that assumptions tie to them."""
    names = variables_of(claim, terms_of(facts))
    ties = [variables_of(claim, fact.terms) for fact in claim.scope.assumed]
    while more := set().union(*(tie for tie in ties if tie & names)) - names:
        names |= more
    return [variable for variable in claim.scope.variables if variable.name in names]


def relevant_hypotheses(setting: Setting) -> list[Fact]:
    """The hypotheses that are tied to the conclusions by shared variables, or all if these have none."""
    claim, facts = setting.claim, setting.hypotheses
    terms = terms_of(setting.link.conclusions)
    reached = variables_of(claim, terms)
    if not reached:
        return facts
    names = [variables_of(claim, fact.terms) for fact in facts]
    while more := set().union(*(used for used in names if used & reached)) - reached:
        reached |= more
    return [fact for fact, used in zip(facts, names, strict=True) if used <= reached]
