"""What each hypothesis is for: the result is tried again with it dropped, and with it weakened."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from proofs_checks.instances import Generator, Instance, Seeded
from proofs_checks.instances.enclosures import precisely
from proofs_checks.instances.shrinking import Shrinker
from proofs_checks.kernel.setting import obligations
from proofs_checks.lessons.examples import bearing, clutter, work_out
from proofs_checks.lessons.parts import Need, Outcome
from proofs_checks.lessons.trials import Bench, Trial, accepts, is_proved, links
from proofs_checks.prover.budget import Budget
from proofs_checks.prover.link import variables_of
from proofs_checks.results import Result, Verdict
from theory.language import Claim, Fact, Link, Property, Scope, Statement

BENCH_WORK = 5_000
SEARCH_WORK = 4_000
PROOF = Budget(1, 20_000)
_DRAWS = [(largest, style) for largest in (2, 1, 2, 3) for style in ("sparse", "binary", "plain", "special")]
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
def _scope_with(scope: Scope, old: Fact, new: Fact | None) -> Scope:
    variables = []
    for variable in scope.variables:
        facts = _swapped(tuple(Property(variable.term, name) for name in variable.properties), old, new)
        variables.append(
            replace(variable, properties=tuple(x.name for x in facts if isinstance(x, Property)))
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
def _breaches(scope: Scope, sizes: tuple[str, ...], lost: Fact) -> Bench:
    """Instances of a scope at which the lost hypothesis is false, simplest first. Its claims share them."""
    generator, choices, bench = Generator(scope, names=sizes), Seeded(), Bench(scope)
    for largest, style in _DRAWS * 4:
        if generator.meter.work > BENCH_WORK:
            break
        if instance := generator.draw(choices, largest=largest, style=style):
            bench.add(instance)
    bench.points = [point for point in bench.points if not bench.truth(lost, point)]
    bench.points.sort(key=lambda x: 6 * sum(x.sizes.values()) + sum(map(clutter, x.values.values())))
    return bench


def _breaks(claim: Claim, bench: Bench) -> Iterator[tuple[Outcome, Instance, Link, Fact]]:
    for link in links(claim):
        duties = Link(link.premises, tuple(obligations(link)))
        for point in bench.points:
            if all(size.at(point.sizes) >= 1 for size in claim.dimensions):
                if fact := bench.broken(duties, point):
                    yield Outcome.UNDEFINED, point.instance(), link, fact
                elif (fact := bench.broken(link, point)) and all(
                    bench.truth(duty, point) for duty in duties.conclusions
                ):
                    yield Outcome.FAILS, point.instance(), link, fact


def _searched(claim: Claim) -> Iterator[tuple[Outcome, Instance, Link, Fact]]:
    for link in links(claim):
        tries = [(Outcome.FAILS, link)]
        tries += [(Outcome.UNDEFINED, Link(link.premises, (duty,))) for duty in obligations(link)[:3]]
        for outcome, tried in tries:
            trial = Trial(claim, tried)
            if not (trial.generic() and trial.varied(SEARCH_WORK / (1 if tried is link else 3))):
                assert trial.failed is not None
                with precisely():
                    instance = Shrinker(trial.strategies, trial.failed, SEARCH_WORK, 1).run().instance()
                yield outcome, instance, link, trial.problem.confirm(instance)


def _need(result: Result, hypothesis: Fact, weaker: Fact | None) -> Need:
    claim = variant(result.claim, hypothesis, weaker)
    found = None
    for case in _breaks(claim, _breaches(claim.scope, claim.sizes, hypothesis)):
        found = case if found is None or case[0] == Outcome.FAILS else found
        if case[0] == Outcome.FAILS:
            break
    if found is None:
        # Whatever met the hypotheses meets the weaker ones, so a proof from these is not vacuous.
        if (result.certificate and accepts(claim, result.certificate)) or is_proved(claim, PROOF):
            return Need(hypothesis, weaker, Outcome.PROVED)
        found = next(_searched(claim), None)
    if found is None:
        return Need(hypothesis, weaker, Outcome.UNDECIDED)
    outcome, instance, link, fact = found
    return Need(hypothesis, weaker, outcome, work_out(claim, instance, [fact], [*link.premises, hypothesis]))


def needs(result: Result) -> tuple[Need, ...]:
    """Each hypothesis of a proved claim dropped, and then weakened unless the claim is proved without it."""
    found = []
    for hypothesis in _hypotheses(result.claim) if result.verdict == Verdict.PROVED else ():
        found.append(_need(result, hypothesis, None))
        if found[-1].outcome != Outcome.PROVED and (weaker := _weaker(hypothesis)):
            found.append(_need(result, hypothesis, weaker))
    return tuple(found)
