"""A model that defines `y = X beta + eps`, restated with `y` as its random vector."""

from dataclasses import replace
from typing import NamedTuple

from proofs_checks.lessons.working.notation import plus, with_args
from theory.language import Claim, Definition, Distribution, Fact, Link, Term, Variable, terms_of
from theory.language.binders import free_names
from theory.language.builders import summands
from theory.language.operators import MOMENTS


class Response(NamedTuple):
    """A `name` for a fixed vector plus noise, and the `variable` with the same law that stands for it."""

    name: Term
    variable: Variable

    def term(self, term: Term) -> Term:
        return self.variable.term if term == self.name else with_args(term, map(self.term, term.args))

    def fact(self, fact: Fact) -> Fact:
        if isinstance(fact, Distribution):
            fact = replace(fact, random=fact.random | {self.variable.name})
        return fact.with_terms(map(self.term, fact.terms))

    def link(self, link: Link) -> Link:
        return Link(link.premises, tuple(map(self.fact, link.conclusions)))

    def claim(self, claim: Claim) -> Claim:
        others = [x for x in claim.scope.definitions if x.name != self.variable.name]
        scope = replace(
            claim.scope,
            variables=(*claim.scope.variables, self.variable),
            definitions=tuple(replace(x, body=x.body and self.term(x.body)) for x in others),
        )
        return replace(
            claim, scope=scope, statement=claim.statement and claim.statement.with_facts(self.fact)
        )


def _as_response(claim: Claim, definition: Definition) -> Response | None:
    """If the claim meets the noise only through this name, and is not the very law of the name."""
    scope, body = claim.scope, definition.body
    if body is None or claim.statement is None or scope.correlations:
        return None
    random = [x for x in summands(body) if free_names([x]) & scope.random]
    if len(random) != 1 or random[0].op != "var" or body.op != "add":
        return None
    noise = scope.variable(random[0].value)
    mean = plus(*(x for x in summands(body) if x is not random[0]), noise.law[0])
    found = Response(
        Term("ref", (body,), definition.name, body.shape), replace(noise, name=definition.name, mean=mean)
    )
    sides = terms_of(claim.statement.facts)
    if any(found.name in (x, *(x.args if x.op in MOMENTS else ())) and len(x.args) == 1 for x in sides[:1]):
        return None
    supposed = [*scope.hypotheses, *(x for link in claim.statement.links for x in link.premises)]
    laws = [y for x in scope.variables for y in x.law]
    is_apart = noise.name not in free_names([*map(found.term, sides), *terms_of(supposed), *laws])
    is_used = found.variable.name in free_names(map(found.term, sides))
    return found if is_apart and is_used and not free_names(noise.law) & scope.random else None


def response(claim: Claim) -> Response | None:
    return next(filter(None, (_as_response(claim, x) for x in claim.scope.definitions)), None)
