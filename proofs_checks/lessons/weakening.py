"""What each hypothesis is for: the result is tried again with it dropped, and with it weakened."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, reduce
from typing import Any

from proofs_checks.algebra.relevance import variables_of
from proofs_checks.engine.results import Result, Verdict
from proofs_checks.exact import Instance, Point, Pool, first_false
from proofs_checks.kernel.setting import obligations
from proofs_checks.lessons.examples import clutter, work_out
from proofs_checks.lessons.parts import Need, Outcome
from proofs_checks.prover import Budget
from proofs_checks.repairs.offers import accepts
from proofs_checks.repairs.search import outright_proof
from proofs_checks.repairs.variants import bearing, broken, holds_at, links
from theory.language import Claim, Fact, Link, Property, Scope, Section, Statement, Variable, terms_of

Case = tuple[Outcome, Instance, Link, Fact]
BENCH_WORK = 4_000
SEARCH_WORK = 2_000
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
    return replace(fact, op=_WEAKER[fact.op]) if fact.op in _WEAKER else None


def _swapped(facts: tuple[Fact, ...], old: Fact, new: Fact | None) -> tuple[Fact, ...]:
    return tuple(filter(None, (new if fact == old else fact for fact in facts)))


@lru_cache(maxsize=256)
def _scope(variables: tuple[Variable, ...], assumptions: tuple[Fact, ...], sizes: tuple[str, ...]) -> Scope:
    """One object for equal hypotheses, so that what is learnt is shared. Typed terms need no defines."""
    return Scope(Section(), sizes, variables, (), assumptions)


def _scope_with(scope: Scope, old: Fact, new: Fact | None) -> Scope:
    variables = []
    for variable in scope.variables:
        facts = _swapped(tuple(Property(variable.term, name) for name in variable.properties), old, new)
        names = tuple(fact.name for fact in facts if isinstance(fact, Property))
        variables.append(replace(variable, properties=names))
    return _scope(tuple(variables), _swapped(scope.assumptions, old, new), scope.sizes)


def _premises(claim: Claim) -> tuple[Fact, ...]:
    """The left side of a single implication. In a longer statement each part is a conclusion too."""
    statement = claim.statement
    return statement.parts[0] if statement and statement.arrows == ("=>",) else ()


def variant(claim: Claim, old: Fact, new: Fact | None) -> Claim:
    """The claim with one hypothesis replaced by another, or by none."""
    statement = claim.statement
    if statement is None or old not in _premises(claim):
        return replace(claim, scope=_scope_with(claim.scope, old, new))
    premises, conclusions = _swapped(statement.parts[0], old, new), statement.parts[1]
    return replace(
        claim,
        statement=Statement((premises, conclusions), ("=>",)) if premises else Statement((conclusions,)),
    )


def _hypotheses(claim: Claim) -> list[Fact]:
    """Those that share a variable with the claim, directly or through others, and those on sizes alone."""
    variables = bearing(claim, claim.statement.facts if claim.statement else ())
    names = {variable.name for variable in variables}
    facts: list[Fact] = [Property(x.term, name, x.span) for x in variables for name in x.properties]
    facts += [fact for fact in claim.scope.assumptions if variables_of(claim, fact.terms) <= names]
    return list(dict.fromkeys([*facts, *_premises(claim)]))


@lru_cache(maxsize=128)
def _breaches(scope: Scope, sizes: tuple[str, ...], lost: Fact) -> list[Point]:
    """Instances of a scope at which the lost hypothesis is false, simplest first. Its claims share them."""
    pool = Pool(Claim("", replace(scope, sizes=sizes), None, None))
    points = [point for point in pool.hostile(BENCH_WORK) if not holds_at(point, lost)]
    return sorted(points, key=lambda x: 6 * sum(x.sizes.values()) + sum(map(clutter, x.values.values())))


def _breaks(claim: Claim, points: Iterable[Point]) -> Iterator[Case]:
    for link in links(claim):
        duties = Link(link.premises, tuple(obligations(link)))
        for point in points:
            if all(size.at(point.sizes) >= 1 for size in claim.dimensions):
                if fact := broken(point, duties):
                    yield Outcome.UNDEFINED, point.instance(), link, fact
                elif (fact := broken(point, link)) and all(
                    holds_at(point, duty) for duty in duties.conclusions
                ):
                    yield Outcome.FAILS, point.instance(), link, fact


def _searched(claim: Claim) -> Iterator[Case]:
    for link in links(claim)[:2]:
        tries = [(Outcome.FAILS, link)]
        tries += [(Outcome.UNDEFINED, Link(link.premises, (duty,))) for duty in obligations(link)[:2]]
        for outcome, tried in tries:
            pool = Pool(claim, tried)
            if point := pool.counterexample(SEARCH_WORK if tried is link else SEARCH_WORK / 3):
                instance = pool.shrunk(point, SEARCH_WORK)
                if fact := first_false(claim, tried, instance):
                    yield outcome, instance, link, fact


def _around(claim: Claim, hypothesis: Fact) -> Scope:
    """The part of a scope that bears on a hypothesis. Many scopes of a model share it."""
    variables = tuple(bearing(claim, [hypothesis]))
    names = {variable.name for variable in variables}
    facts = tuple(fact for fact in claim.scope.assumptions if variables_of(claim, fact.terms) <= names)
    return _scope(variables, facts, claim.scope.sizes)


@lru_cache(maxsize=256)
def _follows(scope: Scope, hypothesis: Fact) -> bool:
    """Whether the other hypotheses of a scope prove this one."""
    claim = Claim("", scope, None, Statement(((hypothesis,),)))
    tied = variables_of(claim, hypothesis.terms) & variables_of(claim, terms_of(scope.assumptions))
    return bool(tied and not Pool(claim, links(claim)[0]).counterexample() and outright_proof(claim, IMPLIED))


def _shown(claim: Claim, hypothesis: Fact, weaker: Fact | None, case: Case) -> Need:
    outcome, instance, link, fact = case
    return Need(hypothesis, weaker, outcome, work_out(claim, instance, [fact], [*link.premises, hypothesis]))


def _on_bench(original: Claim, hypothesis: Fact, weaker: Fact | None) -> Need | None:
    """A counterexample among the shared instances, or else one at which something does not exist."""
    claim, first = variant(original, hypothesis, weaker), None
    for case in _breaks(claim, _breaches(claim.scope, claim.sizes, hypothesis)):
        if case[0] == Outcome.FAILS:
            return _shown(claim, hypothesis, weaker, case)
        first = first or case
    return first and _shown(claim, hypothesis, weaker, first)


def _settled(original: Claim, certificate: dict[str, Any], hypothesis: Fact, weaker: Fact | None) -> Need:
    """What becomes of a claim that survives the shared instances.

    Whatever met the hypotheses meets the weaker ones, so a proof from these is not vacuous.
    """
    claim = variant(original, hypothesis, weaker)
    breached = bool(_breaches(claim.scope, claim.sizes, hypothesis))
    if (not breached and _follows(_around(claim, hypothesis), hypothesis)) or accepts(claim, certificate):
        return Need(hypothesis, weaker, Outcome.PROVED)
    if case := next(_searched(claim), None):
        return _shown(claim, hypothesis, weaker, case)
    short = sum(len(link["steps"]) for link in certificate["links"]) <= LONGEST_REPROVED
    return Need(
        hypothesis, weaker, Outcome.PROVED if short and outright_proof(claim, PROOF) else Outcome.UNDECIDED
    )


def needs(result: Result) -> tuple[Need, ...]:
    """Each hypothesis of a proved claim dropped, and then weakened if the claim breaks without it."""
    claim, certificate = result.claim, result.certificate
    if result.verdict != Verdict.PROVED or certificate is None:
        return ()
    dropped = {hypothesis: _on_bench(claim, hypothesis, None) for hypothesis in _hypotheses(claim)}
    # Often the certificate uses none of those that are left, and one replay shows it of them all.
    idle = [hypothesis for hypothesis, need in dropped.items() if need is None]
    if len(idle) > 1 and accepts(reduce(lambda rest, x: variant(rest, x, None), idle, claim), certificate):
        dropped |= {hypothesis: Need(hypothesis, None, Outcome.PROVED) for hypothesis in idle}
    found = []
    for hypothesis, need in dropped.items():
        found.append(need or _settled(claim, certificate, hypothesis, None))
        if found[-1].example and (weaker := _weaker(hypothesis)):
            need = _on_bench(claim, hypothesis, weaker)
            found.append(need or _settled(claim, certificate, hypothesis, weaker))
    return tuple(found)
