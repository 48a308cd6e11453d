"""What the builder methods of a Model do: SymPy expressions to the raw lines of a Document."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from theory.language import Claim, Document, Problem, Scope, Shape, Size, Term, Variable, subterms, terms_of
from theory.language.operators import FUNCTIONS
from theory.language.parser import Parser, is_property, parse_word
from theory.symbolic.expressions import Expression, Operand, held, lift, size_of
from theory.symbolic.places import here, later, placed
from theory.symbolic.reading import from_sympy
from theory.symbolic.statements import Assertion, assertion

_WRITTEN_AS = {**{name: name for name in (*FUNCTIONS, "zeros", "ones")}, "identity": "I"}
_CLAIM_NAME = re.compile(r"[^\s:#=<>]([^:#\r\n=<>]{0,200}[^\s:#=<>])?")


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


def _check_home(terms: Iterable[Term], scope: Scope | None, document: Document) -> None:
    """The terms must mean here what they meant where they were built, and what they will when printed."""
    later(scope, document.scope)
    for term in subterms(terms):
        if (name := _WRITTEN_AS.get(term.op)) in document.scope.names:
            message = f"the declared `{name}` hides the built-in of that name"
            raise Problem("name", message, term.span, "give the declared one another name")


def _term(document: Document, operand: Operand) -> Term:
    expression = lift(operand)
    term = placed(expression.term, here())
    _check_home([term], expression.scope, document)
    return term


def _size(value: Operand | str) -> Size:
    return parse_word(value, Parser.size_sum, here()) if isinstance(value, str) else size_of(lift(value))


def declare(
    document: Document,
    name: str,
    rows: Operand | str,
    cols: Operand | str,
    properties: Sequence[str],
    moments: tuple[Operand, Operand] | None = None,
    normal: bool = False,
) -> Expression:
    span = here()
    with document.recording_faults():
        name, shape = parse_word(name, Parser.name, span), Shape(_size(rows), _size(cols))
        if not isinstance(normal, bool):
            raise Problem("syntax", "`normal` is True or False", span)
        words = tuple(parse_word(word, Parser.property_name, span) for word in properties)
        mean, cov = (_term(document, moment) for moment in moments) if moments else (None, None)
        document.add_variable(Variable(name, shape, words, mean, cov, normal, span))
    return declared(document, name)


def define(document: Document, name: str, expression: Operand) -> Expression:
    span = here()
    with document.recording_faults():
        name = parse_word(name, Parser.name, span)
    with document.recording_faults(name):
        document.add_definition(name, _term(document, expression), span)
    return declared(document, name)


def assume(document: Document, facts: Iterable[Assertion]) -> None:
    with document.recording_faults():
        for fact in map(assertion, facts):
            if fact.statement.arrows:
                raise Problem("syntax", "a hypothesis is a fact, not an implication", here())
            _check_home(terms_of(fact.statement.facts), fact.scope, document)
            document.add_assumptions(fact.statement.facts)


def claim(document: Document, name: str, statement: Assertion, note: str, slip: bool) -> Claim:
    span = here()
    if not isinstance(name, str) or not _CLAIM_NAME.fullmatch(name):
        message = "a claim starts with its name: a short string with none of `: # = < >`"
        raise Problem("name", message, span, 'write `m.claim("name", A == B)`')
    statement = assertion(statement)
    if not isinstance(note, str) or is_property(note):
        raise Problem("syntax", "a claim has one statement and then a note", span, "join facts with `&`")
    _check_home(terms_of(statement.statement.facts), statement.scope, document)
    return document.add_claim(name, statement.statement, span, slip, note)
