"""What the builder methods of a Model do: SymPy expressions to the raw lines of a Document."""

import inspect
import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from theory.language import (
    ONE,
    SCALAR,
    Claim,
    Document,
    Fact,
    Problem,
    Quantified,
    Scope,
    Shape,
    Size,
    Span,
    Statement,
    Term,
    Variable,
    reader,
    subterms,
    terms_of,
)
from theory.language.cores import written_names
from theory.language.operators import FUNCTIONS
from theory.language.parser import Parser, is_property, parse_word
from theory.language.questions import ask
from theory.language.raw_model import law_shape
from theory.language.scope import Question
from theory.symbolic.as_written import Expression, Operand, held, lift, size_names
from theory.symbolic.from_sympy import from_sympy
from theory.symbolic.places import here, later, placed
from theory.symbolic.sizes import size_of
from theory.symbolic.statements import Assertion, assertion

_WRITTEN_AS = {**{name: name for name in (*FUNCTIONS, "zeros", "ones", "pi")}, "identity": "I"}
_FACTS_WRITTEN_AS = {"in col": "col", "independent": "independent", "quantified": "for"}
_CLAIM_NAME = re.compile(r"[^\s:#=<>]([^:#\r\n=<>]{0,200}[^\s:#=<>])?")

Condition = Callable[[Expression], Assertion]


class Moments(NamedTuple):
    mean: Operand
    cov: Operand
    normal: bool
    by_rows: bool = False  # the covariance is that of each row


def split_names(names: str) -> list[str]:
    return names.replace(",", " ").split()


def symbol(name: str) -> Expression:
    """A bare name: a size, or in a slip a name that the lecture never declared."""
    span = here()
    name = parse_word(name, Parser.name, span)
    if name in _WRITTEN_AS.values():
        raise Problem("name", f"`{name}` belongs to the claim language, so it cannot be a size", span)
    return Expression(Term("name", value=name, span=span))


def declared(document: Document, name: str) -> Expression:
    span, scope = here(), document.scope
    name = parse_word(name, Parser.name, span)
    if name in scope.names:
        return Expression(Term("name", value=name, span=span), scope)
    if name not in scope.sizes:
        raise Problem("name", f"`{name}` is not declared in this section", span)
    return symbol(name)


def adopt(document: Document, expression: Any) -> Expression:
    return held(from_sympy(expression, document.scope), document.scope if document.scope.names else None)


def meant(operand: object, scopes: Sequence[Scope]) -> tuple[Term, Scope]:
    """The raw term of an expression, and the scope of its section. One of sizes alone takes the last."""
    expression = lift(operand)
    for scope in reversed(scopes):
        if expression.scope is None or expression.scope.section is scope.section:
            return expression.term, scope.sizing(size_names(expression))
    raise Problem("scope", "this uses a symbol of another section or another model", here())


def _check_unhidden(word: str | None, span: Span | None, hiding: Container[str]) -> None:
    if word is not None and word in hiding:
        message = f"the declared `{word}` hides the built-in of that name"
        raise Problem("name", message, span, "give the declared one another name")


def _check_home(terms: Iterable[Term], scope: Scope | None, document: Document, *hiding: str) -> None:
    """The terms must mean here what they meant where they were built, and what they will when printed."""
    later(scope, document.scope)
    for term in subterms(terms):
        for names in (document.scope.names, document.scope.sizes if term.op == "pi" else (), hiding):
            _check_unhidden(_WRITTEN_AS.get(term.op), term.span, names)


def _with_inner(facts: Iterable[Fact]) -> Iterator[Fact]:
    for fact in facts:
        yield fact
        if isinstance(fact, Quantified):
            yield from _with_inner(fact.body.facts)


def _statement(document: Document, value: object, *hiding: str) -> Statement:
    said = assertion(value)
    _check_home(terms_of(said.statement.facts), said.scope, document, *hiding)
    for fact in _with_inner(said.statement.facts):
        _check_unhidden(_FACTS_WRITTEN_AS.get(fact.kind), fact.span, document.scope.names)
    return said.statement


def _hypotheses(document: Document, value: object, *hiding: str) -> list[Fact]:
    statement = _statement(document, value, *hiding)
    if statement.arrows:
        raise Problem("syntax", "a hypothesis is a fact, not an implication", here())
    return statement.facts


def _term(document: Document, operand: object) -> Term:
    expression = lift(operand)
    term = placed(expression.term, here())
    _check_home([term], expression.scope, document)
    return term


def _size(value: Operand | str) -> Size:
    return parse_word(value, Parser.size_sum, here()) if isinstance(value, str) else size_of(lift(value))


def _conditions(document: Document, name: str, where: Condition) -> tuple[Fact, ...]:
    if not inspect.isfunction(where):
        advice = "write `where=lambda d: (d > 0) & (d < 1)`"
        raise Problem("syntax", "`where` is a function of the new name", here(), advice)
    facts = _hypotheses(document, where(Expression(Term("name", value=name), document.scope)), name)
    for fact in facts:
        if name not in written_names(fact.terms):
            raise Problem("syntax", f"this fact does not write `{name}`", fact.span, "make it an `assume`")
    return tuple(facts)


def _made_random(document: Document, variable: Variable, moments: Moments) -> Variable:
    if not isinstance(moments.normal, bool):
        raise Problem("syntax", "`normal` is True or False", variable.span)
    mean, cov = _term(document, moments.mean), _term(document, moments.cov)
    if moments.by_rows and variable.shape.cols is ONE:
        cov = Term("kron", (Term("identity", value=variable.shape[:1]), cov), span=cov.span)
    return replace(variable, mean=mean, cov=cov, normal=moments.normal)


def _let(
    document: Document, name: str, variable: Variable, properties: Sequence[str], where: Condition | None
) -> Expression:
    span = here()
    name = parse_word(name, Parser.name, span)
    words = tuple(parse_word(word, Parser.property_name, span) for word in properties)
    conditions = () if where is None else _conditions(document, name, where)
    document.add_variable(replace(variable, name=name, properties=words, conditions=conditions, span=span))
    return declared(document, name)


def declare(
    document: Document,
    name: str,
    rows: Operand | str,
    cols: Operand | str,
    properties: Sequence[str],
    where: Condition | None,
    moments: Moments | None = None,
) -> Expression:
    with document.recording_faults():
        variable = Variable("", Shape(_size(rows), _size(cols)), span=here())
        if moments:
            variable = _made_random(document, variable, moments)
        return _let(document, name, variable, properties, where)


def declare_normal(document: Document, name: str, mean: Operand, cov: Operand) -> Expression:
    with document.recording_faults():
        variable = _made_random(document, Variable("", SCALAR), Moments(mean, cov, True))
        raw_mean, raw_cov = variable.law
        variable = replace(variable, shape=law_shape(raw_mean, raw_cov, document.scope))
        return _let(document, name, variable, (), None)


def declare_index(document: Document, name: str, size: Operand | str, where: Condition | None) -> Expression:
    with document.recording_faults():
        return _let(document, name, Variable("", SCALAR, index_of=_size(size)), (), where)


def _parameters(function: Callable[..., Operand]) -> list[str]:
    found = inspect.signature(function).parameters.values()
    if not found or any(
        one.default is not one.empty or one.kind > one.POSITIONAL_OR_KEYWORD for one in found
    ):
        message = "a define takes one parameter or more, each a plain name with no default"
        raise Problem("syntax", message, here(), 'write `m.define("proj", lambda A: A * pinv(A))`')
    return [parse_word(one.name, Parser.name, here()) for one in found]


def _body(document: Document, function: Callable[..., Operand], parameters: Sequence[str]) -> Term:
    """The function's value at its parameters. They pass under names that nothing else can have."""
    names = {f"{name}.": name for name in parameters}
    body = lift(function(*(Expression(Term("name", value=name), document.scope) for name in names)))
    _check_home([body.term], body.scope, document, *parameters)
    if hidden := sorted(written_names([body.term]).intersection(parameters)):
        message = f"the parameter `{hidden[0]}` would hide the `{hidden[0]}` that this define also uses"
        raise Problem("name", message, here(), "give the parameter another name")

    def renamed(term: Term) -> Term:
        value = names.get(term.value, term.value) if term.op == "name" else term.value
        return Term(term.op, tuple(map(renamed, term.args)), value, span=term.span)

    return placed(renamed(body.term), here())


def define(document: Document, name: str, meaning: Operand | Callable[..., Operand]) -> Expression:
    span = here()
    with document.recording_faults():
        name = parse_word(name, Parser.name, span)
    with document.recording_faults(name):
        if isinstance(meaning, Expression) or not inspect.isfunction(meaning):
            document.add_definition(name, _term(document, meaning), span)
        else:
            parameters = _parameters(meaning)
            document.add_definition(name, _body(document, meaning, parameters), span, parameters)
    return declared(document, name)


def assume(document: Document, facts: Iterable[Assertion]) -> None:
    with document.recording_faults():
        for fact in facts:
            document.add_assumptions(_hypotheses(document, fact))


def include(document: Document, path: str | Path) -> None:
    known = len(document.problems)
    with document.recording_faults():
        reader.include(document, path, here())
    if len(document.problems) > known:
        raise document.problems[known]


def find(
    document: Document,
    name: str,
    expression: Operand | None,
    law_of: Operand | None,
    where: Assertion | None,
    when: Assertion | None,
    using: Iterable[Expression] | None,
    note: str,
) -> Claim:
    span = here()
    _check_claim_name(name, span)
    forms = [one for one in (expression, law_of, when) if one is not None]
    if len(forms) != 1 or (where is not None and expression is None):
        message = "a question has one of: an expression, `law_of=`, a name with `where=`, or `when=`"
        raise Problem("syntax", message, span)
    if when is not None:
        question = Question("when", facts=tuple(_hypotheses(document, when)))
    elif where is not None and expression is not None:
        unknown = _name_of(document, expression, span)
        question = Question("where", unknown, tuple(_hypotheses(document, where)))
    else:
        subject = expression if law_of is None else law_of
        assert subject is not None
        question = Question("value" if law_of is None else "law", _term(document, subject))
    if using is not None:
        if not isinstance(using, list | tuple) or not using:
            raise Problem("syntax", "`using` takes a list of symbols, such as `[S, b, k]`", span)
        question = replace(question, using=tuple(_name_of(document, one, span).value for one in using))
    return ask(document, name, question, span, note)


def _name_of(document: Document, symbol: Operand, span: Span | None) -> Term:
    term = _term(document, symbol)
    if term.op != "name":
        raise Problem("name", "`using`, and what `where` finds, are symbols and not expressions", span)
    return term


def _check_claim_name(name: str, span: Span | None) -> None:
    if not isinstance(name, str) or not _CLAIM_NAME.fullmatch(name) or not reader.is_claim_name(name):
        message = "a claim starts with its name: a short string with none of `: # = < >`"
        raise Problem("name", message, span, 'write `m.claim("name", A == B)`')


def claim(document: Document, name: str, statement: Assertion, note: str, slip: bool) -> Claim:
    span = here()
    _check_claim_name(name, span)
    raw = _statement(document, statement)
    if not isinstance(note, str) or is_property(note):
        raise Problem("syntax", "a claim has one statement and then a note", span, "join facts with `&`")
    return document.add_claim(name, raw, span, slip, note)
