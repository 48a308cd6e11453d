"""What each hypothesis is for: the result is tried again with it dropped, and with it weakened."""

from dataclasses import replace
from typing import Any

from proofs_checks.algebra.relevance import bearing, variables_of
from proofs_checks.engine.results import Result, Verdict
from proofs_checks.exact import Pool, first_false
from proofs_checks.kernel.setting import obligations
from proofs_checks.lessons.contents import Need, Outcome
from proofs_checks.lessons.derivation.existence import plainly
from proofs_checks.lessons.examples import work_out_failure
from proofs_checks.prover import Budget
from proofs_checks.repairs.offers import accepts
from proofs_checks.repairs.search import outright_proof
from proofs_checks.repairs.variants import facts_of, links, stating
from theory.language import Claim, Fact, Link, Property, Relation, Scope, core_of, terms_of

MOST_LINKS, MOST_DUTIES = 2, 4  # of a claim, and of the things that must exist in each, that are searched
SEARCH_WORK = 2_500
PROOF, IMPLIED = Budget(1, 15_000), Budget(1, 30_000)
LONGEST_REPROVED = 150  # steps of a certificate; a longer proof is not found again within that budget
_WEAKER = {
    "positive definite": "positive semidefinite",
    "positive semidefinite": "symmetric",
    "positive": "nonnegative",
    "diagonal": "symmetric",
    "projector": "idempotent",
    "orthogonal": "invertible",
    "orthonormal columns": "full column rank",
    "<": "<=",
    ">": ">=",
}


def _weaker(fact: Fact) -> Fact | None:
    if isinstance(fact, Property):
        return replace(fact, name=_WEAKER[fact.name]) if fact.name in _WEAKER else None
    return replace(fact, op=_WEAKER[fact.op]) if isinstance(fact, Relation) and fact.op in _WEAKER else None


def _swapped(facts: tuple[Fact, ...], old: Fact, new: Fact | None) -> tuple[Fact, ...]:
    return tuple(filter(None, (new if fact == old else fact for fact in facts)))


def _scope_with(scope: Scope, old: Fact, new: Fact | None) -> Scope:
    variables = []
    for variable in scope.variables:
        facts = _swapped(tuple(Property(variable.term, name) for name in variable.properties), old, new)
        names = tuple(fact.name for fact in facts if isinstance(fact, Property))
        variables.append(
            replace(variable, properties=names, conditions=_swapped(variable.conditions, old, new))
        )
    return replace(scope, variables=tuple(variables), assumptions=_swapped(scope.assumptions, old, new))


def _premises(claim: Claim) -> tuple[Fact, ...]:
    """The left side of a single implication. In a longer statement each part is a conclusion too."""
    statement = claim.statement
    return statement.parts[0] if statement and statement.arrows == ("=>",) else ()


def variant(claim: Claim, old: Fact, new: Fact | None) -> Claim:
    """The claim with one hypothesis replaced by another, or by none."""
    statement = claim.statement
    if statement is None or old not in _premises(claim):
        return replace(claim, scope=_scope_with(claim.scope, old, new))
    return stating(claim, _swapped(statement.parts[0], old, new), *statement.parts[1])


def _hypotheses(claim: Claim) -> list[Fact]:
    """Those that share a variable with the claim, directly or through others, and those on sizes alone."""
    variables = bearing(claim, facts_of(claim))
    names = {variable.name for variable in variables}
    facts: list[Fact] = [fact for variable in variables for fact in variable.range]
    facts += [fact for fact in claim.scope.assumptions if variables_of(claim, fact.terms) <= names]
    # A covariance is semidefinite whether or not that is declared, so that cannot be dropped.
    inherent = [Property(x.law[1], "positive semidefinite") for x in variables if x.random]
    return [fact for fact in dict.fromkeys([*facts, *_premises(claim)]) if fact not in inherent]


def _follows(claim: Claim, hypothesis: Fact) -> bool:
    """Whether the other hypotheses prove this one, in each link of the claim."""
    names = variables_of(claim, hypothesis.terms)
    for premises in dict.fromkeys(link.premises for link in links(claim)):
        others = [*claim.scope.assumptions, *premises]
        if names.isdisjoint(variables_of(claim, [*terms_of(others), *claim.scope.granted])):
            return False
        implied = core_of(stating(claim, premises, hypothesis))
        if Pool(implied, links(implied)[0]).counterexample() or not outright_proof(implied, IMPLIED):
            return False
    return True


def _broken(claim: Claim, hypothesis: Fact, weaker: Fact | None) -> Need | None:
    """A counterexample to a variant, or else an instance at which something in it does not exist."""
    searched, names = links(claim)[:MOST_LINKS], variables_of(claim, hypothesis.terms)
    tries = [(Outcome.FAILS, link) for link in searched]
    for link in searched:
        duties = [x for x in obligations(link) if not names or names & variables_of(claim, x.terms)]
        duties = [plainly(x) if isinstance(x, Property) else x for x in duties]
        tries += [(Outcome.UNDEFINED, Link(link.premises, (duty,))) for duty in duties[:MOST_DUTIES]]
    for outcome, link in tries:
        pool = Pool(claim, link)
        if point := pool.counterexample(SEARCH_WORK):
            instance = pool.shrunk(point, SEARCH_WORK)
            if fact := first_false(claim, link, instance):
                return Need(
                    hypothesis,
                    weaker,
                    outcome,
                    work_out_failure(claim, instance, fact, [*link.premises, hypothesis]),
                )
    return None


def _need(original: Claim, certificate: dict[str, Any], hypothesis: Fact, weaker: Fact | None) -> Need:
    """Whatever met the hypotheses meets the weaker ones, so a proof from these is not vacuous."""
    claim = variant(original, hypothesis, weaker)
    is_accepted = accepts(claim, certificate)
    if not is_accepted and (need := _broken(claim, hypothesis, weaker)):
        return need
    if _follows(claim, hypothesis):
        return Need(hypothesis, weaker, Outcome.PROVED, is_implied=True)
    short = sum(len(link["steps"]) for link in certificate["links"]) <= LONGEST_REPROVED
    proved = is_accepted or (short and outright_proof(claim, PROOF))
    return Need(hypothesis, weaker, Outcome.PROVED if proved else Outcome.UNDECIDED)


def needs(result: Result) -> tuple[Need, ...]:
    """Each hypothesis of a proved claim dropped, and then weakened if the claim breaks without it."""
    claim, certificate = result.claim, result.certificate
    if result.verdict != Verdict.PROVED or certificate is None:
        return ()
    found = []
    for hypothesis in _hypotheses(claim):
        found.append(_need(claim, certificate, hypothesis, None))
        if found[-1].example and (weaker := _weaker(hypothesis)):
            found.append(_need(claim, certificate, hypothesis, weaker))
    return tuple(found)
