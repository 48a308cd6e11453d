"""The core of a claim, which leaves out the declarations that cannot bear on it, and its content key.

A claim holds exactly when its core does. Each instance of the core is one of the claim, once every missing
size is 1 and every missing variable has its `plainest_diagonal`, with zeros elsewhere.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from hashlib import sha256

from theory.language.facts import terms_of
from theory.language.printing import show
from theory.language.scope import Claim, Scope, Variable
from theory.language.sizes import Size
from theory.language.terms import Term, Use, subterms


def written_names(raw: Iterable[Term]) -> set[str]:
    return {term.value for term in subterms(raw) if term.op in ("name", "use")}


def typed_names(terms: Iterable[Term]) -> set[str]:
    """The variables, defines and sizes that typed terms write."""
    names: set[str] = set()
    for term in subterms(terms):
        names.update(term.shape.rows.names, term.shape.cols.names)
        if term.op == "ref" and isinstance(term.value, Use):
            names |= {term.value.name, *written_names(term.value.arguments)}
        elif term.op in ("var", "ref", "size"):
            names.add(term.value)
        elif term.op == "sizepower":
            names.update(term.value.names)
    return names


@cache
def _holds_at_ones(bound: Size) -> bool:
    return bound.at(dict.fromkeys(bound.names, 1)) >= 1


def _with_bounds(names: set[str], variables: Iterable[Variable]) -> set[str]:
    """With one more variable for each bound on these sizes, or on sizes that are bound to them."""
    met: set[Size] = set()
    waiting: dict[Size, Variable] = {}
    for variable in variables:
        for bound in variable.bounds:
            if variable.name in names:
                met.add(bound)
            waiting.setdefault(bound, variable)
    while True:
        unmet = [bound for bound in waiting if bound not in met]
        near = [bound for bound in unmet if not (names.isdisjoint(bound.names) and _holds_at_ones(bound))]
        if not near:
            return names
        for bound in near:
            if bound not in met:
                names |= typed_names([waiting[bound].term])
                met.update(waiting[bound].bounds)


def names_in_play(terms: Iterable[Term], scope: Scope) -> set[str]:
    """The names that these typed terms write, and those whose declarations can bear on them."""
    restricting = [variable.term for variable in scope.variables if variable.restricts]
    names = typed_names(
        [*terms, *terms_of([*scope.assumptions, *(one.fact for one in scope.correlations)]), *restricting]
    )
    while True:
        more = set(names)
        # A line writes earlier names, so going upwards follows a whole chain in one pass.
        for variable in reversed(scope.variables):
            if variable.name in more:
                more |= typed_names([variable.term, *variable.law, *terms_of(variable.conditions)])
                more |= variable.index_of.names if variable.index_of else set()
        for definition in reversed(scope.definitions):
            if definition.name in more:
                more |= written_names([definition.raw]).difference(definition.parameters)
        more = _with_bounds(more, scope.variables)
        if more == names:
            return names
        names = more


def core_of(claim: Claim) -> Claim:
    """The claim itself, if it is ill-formed or nothing can be left out."""
    if claim.statement is None:
        return claim
    return confined(claim, names_in_play(terms_of(claim.statement.facts), claim.scope))


def confined(claim: Claim, names: set[str]) -> Claim:
    """With only these of its sizes, variables and defines, which must hold all that are in play."""
    scope = claim.scope
    if names.issuperset(scope.sizes) and names.issuperset(scope.names):
        return claim
    core = Scope(
        scope.section,
        tuple(name for name in scope.sizes if name in names),
        tuple(variable for variable in scope.variables if variable.name in names),
        tuple(definition for definition in scope.definitions if definition.name in names),
        scope.assumptions,
        correlations=scope.correlations,
    )
    return replace(claim, scope=core)


def content_key(claim: Claim) -> str:
    """A digest of a claim's declarations and statement, in which its name, place and spacing play no part.

    That of a core also survives any edit to a line that cannot bear on it.
    """
    scope = claim.scope
    lines = [" ".join(scope.sizes), *map(show, (*scope.variables, *scope.definitions, *scope.assumptions))]
    lines += [f"assume {show(one.fact)}" for one in scope.correlations]
    lines.append(show(claim.raw or claim.statement or replace(claim, name="")))
    if claim.problem:
        lines.append(claim.problem.message)
    return sha256("\n".join(lines).encode(errors="surrogatepass")).hexdigest()
