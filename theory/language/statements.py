"""Shape checking of facts and statements. Trusted, like the kernel."""

from dataclasses import replace
from typing import assert_never

from theory.language import limits
from theory.language.binders import bound_name
from theory.language.evident import is_semidefinite
from theory.language.existence import existence
from theory.language.facts import (
    Distribution,
    Fact,
    Inclusion,
    Independence,
    Property,
    Quantified,
    Relation,
    Statement,
    terms_of,
)
from theory.language.properties import FAMILIES, PROPERTIES, RELATIONS
from theory.language.randomness import check_distribution, check_independence
from theory.language.scope import Scope, Variable
from theory.language.shapes import ShapeChecker, with_sizes
from theory.language.sizes import ONE, Shape, ShapePattern
from theory.language.solving import Shaped
from theory.language.source import Problem
from theory.language.subscripts import index_range
from theory.language.terms import Term
from theory.language.wellformed import check_bindable, no_number


def _property(checker: ShapeChecker, raw: Property, node: Shaped) -> None:
    form = PROPERTIES[raw.name].said_of
    if form is ShapePattern.SCALAR:
        advice = "a matrix is `positive definite` or `positive semidefinite`"
        checker.require(form.equations(node.shape), f"`{raw.name}` is said of a scalar", node, advice=advice)
    else:
        checker.fit(form, f"`{raw.name}`", node)


def _distribution(checker: ShapeChecker, raw: Distribution, nodes: list[Shaped]) -> Distribution:
    family, what = FAMILIES[raw.family], f"`~ {raw.family}`"
    if not family.fewest <= len(raw.parameters) <= len(family.parameters):
        raise Problem("syntax", f"write {what} with its parameters: {', '.join(family.parameters)}", raw.span)
    subject, *parameters = nodes[: 1 + len(raw.parameters)]
    if raw.family == "N":
        checker.fit(ShapePattern.COLUMN, what, subject)
        checker.same("a mean has the shape of its vector", subject, parameters[0])
        pairs = [(size, subject.shape.rows) for size in parameters[1].shape]
        checker.require(pairs, "a covariance has a row and a column for each entry", subject, parameters[1])
    else:
        for node in (subject, *parameters):
            checker.fit(ShapePattern.SCALAR, what, node)
    fact = raw.with_terms(checker.settle(*nodes))
    fact = replace(fact, given=checker.conditions(fact.given), random=checker.scope.random)
    check_distribution(fact, checker.scope)
    return fact


def _bound(raw: Term, scope: Scope) -> Term:
    name = bound_name(raw)
    variable = scope.names.get(name)
    if not isinstance(variable, Variable) or variable.random:
        raise Problem("name", f"only a fixed `let` name can be bound, and `{name}` is not one", raw.span)
    others = [fact for other in scope.variables if other is not variable for fact in other.conditions]
    if name in scope.facts_depend_on([*scope.assumptions, *others, *scope.joint_covariances]):
        advice = "declare another name to bind, or put the hypothesis before a `=>` inside the brackets"
        raise Problem("name", f"`{name}` cannot be bound, since a hypothesis writes it", raw.span, advice)
    for other in scope.variables:
        is_plain = other.cov is None or is_semidefinite(other.cov, scope)
        granted = [*terms_of(existence(other.law)), *(() if is_plain else other.law[1:])]
        if granted and name in scope.depends_on(granted):
            message = (
                f"`{name}` cannot be bound, since the distribution of `{other.name}` assumes something of it"
            )
            raise Problem("name", message, raw.span)
    term = Term("var", (), name, variable.shape, raw.span)
    return term if variable.index_of is None else Term("at", (term,), None, Shape(variable.index_of, ONE))


def _quantified(raw: Quantified, scope: Scope) -> Quantified:
    bound = tuple(_bound(term, scope) for term in raw.bound)
    if len(set(bound)) < len(bound):
        raise Problem("name", "a name is bound twice", raw.span)
    if raw.nesting > limits.QUANTIFIERS:
        raise Problem("limit", f"quantifiers may be nested {limits.QUANTIFIERS} deep", raw.span)
    body = type_statement(raw.body, scope)
    for term in bound:
        check_bindable(terms_of(body.facts), bound_name(term), scope)
    return replace(raw, bound=bound, body=body)


def type_fact(raw: Fact, scope: Scope) -> Fact:
    scope = with_sizes(scope, raw.terms)
    if isinstance(raw, Quantified):
        return _quantified(raw, scope)
    checker = ShapeChecker(scope)
    nodes = [checker.infer(term) for term in raw.terms]
    ranges = [index_range(checker, node) for node in nodes]
    if any(ranges) and not (isinstance(raw, Relation) and ranges[0] is ranges[1]):
        raise no_number(next(node.raw for node, size in zip(nodes, ranges, strict=True) if size))
    match raw:
        case Property():
            _property(checker, raw, nodes[0])
        case Relation(op=op):
            checker.same(f"`{op}` needs equal shapes", *nodes)
            if RELATIONS[op].is_order:
                checker.fit(ShapePattern.SQUARE, f"`{op}`", nodes[0])
        case Inclusion():
            left, right = nodes
            if left.raw.op == "number":
                checker.fit(ShapePattern.COLUMN, "a number in a column space", left)
            checker.require(
                [(left.shape.rows, right.shape.rows)], "a column space needs equal heights", *nodes
            )
            return raw.with_terms(checker.settle(*nodes))
        case Distribution():
            return _distribution(checker, raw, nodes)
        case Independence():
            if len(nodes) < 2:
                raise Problem("syntax", "`independent` takes 2 or more arguments", raw.span)
            fact = raw.with_terms(checker.settle(*nodes))
            check_independence(fact, scope)
            return fact
        case _:
            assert_never(raw)
    return raw.with_terms(checker.settle(*nodes, related=True))


def type_statement(raw: Statement, scope: Scope) -> Statement:
    scope = with_sizes(scope, terms_of(raw.facts))
    return raw.with_facts(lambda fact: type_fact(fact, scope))
