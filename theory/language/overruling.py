"""Hypotheses that a built-in rule would overrule. They are refused, with what to write instead.

The rules are that declared random vectors are independent, that every other name is fixed, and that what is
assumed of a random vector's value says nothing inside a moment.
"""

from collections.abc import Iterable, Iterator, Sequence

from theory.language.builders import is_zero
from theory.language.facts import Distribution, Fact, Independence, PlainFact, Quantified, Statement
from theory.language.operators import MOMENTS, OPERATORS, Degree
from theory.language.printing import brief, show
from theory.language.properties import PROPERTIES
from theory.language.randomness import random_names, sources
from theory.language.scope import Scope
from theory.language.source import Problem
from theory.language.terms import Term, subterms


def _listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in sorted(names))


def _bare(term: Term) -> Term:
    while term.op in ("ref", "transpose"):
        term = term.args[0]
    return term


def _paired(moment: Term) -> Sequence[Term]:
    """The two factors whose product a moment averages, if it is of that form."""
    if moment.op == "Cov" and len(moment.args) == 2:
        return moment.args
    inner = _bare(moment.args[0])
    return inner.args if moment.op == "E" and OPERATORS[inner.op].degree is Degree.PRODUCT else ()


def _are_independent(left: Term, right: Term, scope: Scope) -> bool:
    ours, theirs = sources([left], scope), sources([right], scope)
    pairs = [{one.first, one.second} for one in scope.correlations]
    return (
        bool(ours and theirs) and ours.isdisjoint(theirs) and not any(p & ours and p & theirs for p in pairs)
    )


def _unnested(facts: Iterable[Fact]) -> list[Fact]:
    """With the facts of each quantifier in its place."""
    return [
        one
        for fact in facts
        for one in (_unnested(fact.body.facts) if isinstance(fact, Quantified) else [fact])
    ]


def check_hypothesis(hypothesis: Fact, scope: Scope) -> None:
    for fact in _unnested([hypothesis]):
        if isinstance(fact, Distribution) and not random_names(fact.subject, scope):
            message = f"this assumes a distribution for {brief(fact.subject)}, which is not random"
            raise Problem("moment", message, fact.span, "declare it as in `let y ~ N(m, C)`, or `define` it")
        _check_moments(fact, scope)


def _gives_a_covariance(hypothesis: Fact, moment: Term, scope: Scope) -> set[str]:
    """The two vectors of `Var[u + v] = t` or `MSE[u, v] = t`, which says how they are correlated."""
    is_given = moment in hypothesis.terms and any(term.op in ("var", "number") for term in hypothesis.terms)
    if hypothesis.kind != "zero" or not is_given or moment.op not in ("Var", "Cov", "MSE", "MSEM"):
        return set()
    inner = _bare(moment.args[0])
    parts = moment.args if moment.op in ("MSE", "MSEM") else inner.args if inner.op == "add" else ()
    bare = [part.args[0] if part.op == "neg" else part for part in parts]
    names = {part.value for part in bare if part.op == "var" and part.value in scope.random}
    return names if len(names) == len(parts) == 2 and _are_independent(bare[0], bare[1], scope) else set()


def _check_moments(hypothesis: Fact, scope: Scope) -> None:
    """Refuses a hypothesis that gives a moment to what is fixed, or a covariance to what is independent."""
    moments = [term for term in subterms(hypothesis.terms) if term.op in MOMENTS]
    conditioned = {term.args[0] for term in subterms(hypothesis.terms) if term.op == "given"}
    is_uncorrelated = hypothesis.kind == "zero" and any(map(is_zero, hypothesis.terms))
    for moment in moments:
        if names := _gives_a_covariance(hypothesis, moment, scope):
            message = f"{_listed(names)} are independent, so {brief(moment)} is settled"
            advice = "state their covariance itself, or `define` a name for this moment"
            raise Problem("moment", message, moment.span, advice)
        fixed = [arg for arg in moment.args if not random_names(arg, scope)]
        if len(fixed) == len(moment.args) or (fixed and moment.op == "Cov" and not is_uncorrelated):
            message = f"this assumes something of {brief(moment)}, but {brief(fixed[0])} is not random"
            advice = "declare the vector `random`, with its `mean` and `cov`, or `define` it from one that is"
            raise Problem("moment", message, moment.span, advice)
        pair = _paired(moment)
        if (
            pair
            and _are_independent(pair[0], pair[1], scope)
            and not is_uncorrelated
            and moment not in conditioned
        ):
            ours, theirs = (_listed(sources([term], scope)) for term in pair)
            message = f"{ours} and {theirs} are independent, so {brief(moment)} is settled"
            advice = "write `assume Cov[u, v] = C`, of two declared vectors, and `define` the rest from them"
            raise Problem("moment", message, moment.span, advice)


def _variables(terms: Iterable[Term]) -> set[str]:
    return {term.value for term in subterms(terms) if term.op == "var"}


def _outside_moments(term: Term, seen: dict[Term, set[str]]) -> set[str]:
    if term not in seen:
        parts = () if term.op in MOMENTS else term.args
        seen[term] = {term.value} if term.op == "var" else set()
        seen[term].update(*(_outside_moments(part, seen) for part in parts))
    return seen[term]


def _tied_by(fact: Fact, varying: set[str], scope: Scope) -> set[str]:
    """The names whose moments a reader would expect a fact about the `varying` ones to change."""
    names = set().union(*(_outside_moments(term, {}) for term in fact.terms))
    random = names & varying
    if (
        not random
        or isinstance(fact, Distribution | Independence)
        or (fact.kind in PROPERTIES and PROPERTIES[fact.kind].generic)
    ):
        return set()
    alone = {_bare(term).value for term in fact.terms if _bare(term).op == "var"}
    if isinstance(fact, PlainFact) and fact.kind != "zero":
        return alone & random
    parameters = _variables(term for variable in scope.variables for term in variable.law)
    outcomes = names - random - parameters
    if alone & outcomes:
        return alone & outcomes
    return outcomes if outcomes and len(random) == 1 and not alone - random else names


def _ties(hypotheses: Sequence[Fact], scope: Scope) -> dict[str, Fact]:
    ties: dict[str, Fact] = {}
    while True:
        count = len(ties)
        for fact in hypotheses:
            if fact not in ties.values():
                ties |= dict.fromkeys(_tied_by(fact, {*scope.random, *ties}, scope) - set(ties), fact)
        if len(ties) == count:
            return ties


def _averaged(facts: Iterable[Fact]) -> Iterator[tuple[Term | Fact, Sequence[Term]]]:
    """Each moment, distribution and independence, with the terms that it speaks of."""
    for fact in _unnested(facts):
        if isinstance(fact, Distribution | Independence):
            yield fact, (fact.subject, *fact.given) if isinstance(fact, Distribution) else fact.terms
        yield from ((term, term.args) for term in subterms(fact.terms) if term.op in (*MOMENTS, "given"))


def _check_links(statement: Statement, outer: list[Fact], scope: Scope) -> None:
    for link in statement.links:
        for premise in link.premises:
            check_hypothesis(premise, scope)
        hypotheses = [*outer, *_unnested(link.premises)]
        for fact in link.conclusions:
            if isinstance(fact, Quantified):
                _check_links(fact.body, hypotheses, scope)
        if not (ties := _ties(hypotheses, scope)):
            continue
        for said, terms in _averaged([*link.premises, *link.conclusions]):
            if tied := sorted(_variables([*terms, *scope.laws_behind(terms)]).intersection(ties)):
                message = f"`{show(said)}` would ignore what `{show(ties[tied[0]])}` says of `{tied[0]}`"
                advice = f"write `define {tied[0]} = ...` in place of its `let` and that hypothesis"
                raise Problem("moment", message, said.span, advice)


def check_statement(statement: Statement, scope: Scope) -> None:
    """Refuses such premises, and a moment of a name that a hypothesis ties to a random value."""
    if any(_averaged(statement.facts)):
        conditions = (fact for variable in scope.variables for fact in variable.conditions)
        _check_links(statement, _unnested([*conditions, *scope.assumptions]), scope)
