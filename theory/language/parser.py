"""Tokens to raw facts and statements."""

import re
from collections.abc import Callable, Container
from itertools import takewhile
from typing import Literal, TypeVar

from theory.language import limits
from theory.language.expressions import CLOSERS, TermParser
from theory.language.facts import (
    Distribution,
    Fact,
    Inclusion,
    Independence,
    Property,
    Quantified,
    Relation,
    Statement,
)
from theory.language.properties import FAMILIES, PROPERTIES, RELATIONS
from theory.language.source import Problem, Source, Span, suggestion
from theory.language.terms import Term
from theory.language.tokens import Token

_PROPERTY_SPELLINGS = {
    word.replace(" ", ""): name for name, trait in PROPERTIES.items() for word in (name, *trait.spellings)
}
_FAMILY_SPELLINGS = {
    word.lower(): name for name, family in FAMILIES.items() for word in (name, *family.spellings)
}
_QUANTIFIERS: dict[str, Literal["all", "some"]] = {
    **dict.fromkeys(("for all", "for every", "for each", "forall"), "all"),
    **dict.fromkeys(("for some", "there is", "there exists", "there exist", "exists"), "some"),
}
QUANTIFIER = re.compile(
    rf"(?:(?:{'|'.join(_QUANTIFIERS).replace(' ', ' +')}) +|[∀∃] *)\w+(?: *, *\w+)*", re.IGNORECASE
)
_Read = TypeVar("_Read")


def is_property(words: str) -> bool:
    return re.sub(r"^\s*(is\s+)?(an?\s+|of\s+)?|[\s_-]", "", words.lower()) in _PROPERTY_SPELLINGS


class Parser(TermParser):
    """Reads one statement."""

    quantifiers = 0  # around what is being read

    def property_name(self, others: tuple[str, ...] = ()) -> str:
        first = self.token
        words: list[str] = []
        self.accept("a", "an", "of")
        while self.at_name or (words and self.token.text == "-"):
            words.append(self.advance().text.lower())
        if not words:
            raise self.unexpected("a property")
        if name := _PROPERTY_SPELLINGS.get("".join(words).replace("-", "")):
            return name
        text = " ".join(words)
        advice = suggestion(text, (*PROPERTIES, *others)) or f"the properties are {', '.join(PROPERTIES)}"
        raise Problem("syntax", f"`{text}` is not a property", self.since(first), advice)

    def at_another_property(self) -> bool:
        """Whether `and` goes on with a property of the same matrix, as in `symmetric and idempotent`."""
        if self.token.text.lower() != "and":
            return False
        words = list(
            takewhile(
                lambda t: (t.kind == "name" or t.text == "-") and t.text.lower() != "and", self.ahead(1)
            )
        )
        is_whole = self.peek(1 + len(words)).text.lower() in ("", "and", "=>", "<=>", ")", ",")
        return is_whole and is_property(" ".join(word.text for word in words))

    def distribution(self) -> tuple[str, list[Term]]:
        """What follows `~`. A declared name does not hide a family."""
        first = self.token
        word = self.advance().text if self.token.kind == "name" else ""
        if word == "chi" and (self.token.text, self.peek(1).text) == ("^", "2"):
            word, self.position = "chi2", self.position + 2
        family = _FAMILY_SPELLINGS.get(word.lower().replace("_", ""))
        if family is None or self.token.text not in CLOSERS:
            advice = "write `N(mean, covariance)`, `chi2(k)`, `t(k)` or `F(k, m)`"
            raise Problem(
                "syntax", "expected a distribution", Span(self.source, first.start, first.end), advice
            )
        return family, self.arguments()

    def arguments(self) -> list[Term]:
        closer, terms = self.open(), self.row()
        self.close(closer)
        return terms

    def column_space(self) -> Term:
        if not self.at_call("col"):
            raise self.unexpected("`col(...)`")
        self.advance()
        closer, term = self.open(), self.expression()
        self.close(closer)
        return term

    def column_spaces(self) -> list[Fact]:
        first, left = self.token, self.column_space()
        facts: list[Fact] = []
        while sign := self.accept("=", "in"):
            start, right = self.token, self.column_space()
            facts.append(Inclusion(left, right, self.since(first)))
            if sign == "=":
                facts.append(Inclusion(right, left, self.since(first)))
            first, left = start, right
        if not facts:
            raise self.unexpected("`= col(...)` or `in col(...)`")
        return facts

    def quantifier(self, steps: int) -> str:
        """The words of one that comes so many steps ahead."""
        first = self.peek(steps).text
        for words in (f"{first} {self.peek(steps + 1).text}".lower(), first.lower()):
            if words in _QUANTIFIERS and not self.is_declared(first):
                return words
        return ""

    def quantified(self) -> Quantified:
        first = self.token
        closer = self.open() if first.text == "(" else ""
        words = self.quantifier(0)
        self.position += len(words.split())
        bound: list[Term] = []
        while not bound or self.accept(","):
            start = self.token
            bound.append(self.node(start, "name", value=self.name()))
        self.expect(":", f"write `{words} x: STATEMENT`")
        self.quantifiers += 1
        if self.quantifiers > limits.QUANTIFIERS:
            raise Problem("limit", f"quantifiers may be nested {limits.QUANTIFIERS} deep", self.since(first))
        body = self.implications()
        self.quantifiers -= 1
        if closer:
            self.close(closer)
        return Quantified(_QUANTIFIERS[words], tuple(bound), body, self.since(first))

    def said_of(self, first: Token, left: Term) -> list[Fact]:
        """The facts that start with this expression."""
        if self.accept("is"):
            names = [self.property_name()]
            while self.at_another_property():
                self.advance()
                names.append(self.property_name())
            return [Property(left, name, self.since(first)) for name in names]
        if self.accept("in"):
            return [Inclusion(left, self.column_space(), self.since(first))]
        if self.token.text in ("~", "|"):
            given = self.row() if self.accept("|") else []
            self.expect("~", "write `u | v ~ N(m, S)`, or `abs(s)` for an absolute value")
            family, parameters = self.distribution()
            return [Distribution(left, family, tuple(parameters), tuple(given), self.since(first))]
        if self.token.text not in RELATIONS:
            raise self.unexpected("a relation such as `=` or `<=`, or `is`")
        facts: list[Fact] = []
        while op := self.accept(*RELATIONS):
            start, right = self.token, self.expression()
            facts.append(Relation(op, left, right, self.since(first)))
            first, left = start, right
        return facts

    def facts(self) -> tuple[Fact, ...]:
        facts: list[Fact] = []
        while not facts or self.accept("and"):
            first = self.token
            if self.quantifier(1 if first.text == "(" else 0):
                facts.append(self.quantified())
            elif self.at_call("independent"):
                self.advance()
                facts.append(Independence(tuple(self.arguments()), self.since(first)))
            elif self.at_call("col"):
                facts += self.column_spaces()
            else:
                facts += self.said_of(first, self.expression())
        return tuple(facts)

    def implications(self) -> Statement:
        parts, arrows = [self.facts()], []
        while arrow := self.accept("=>", "<=>"):
            arrows.append(arrow)
            parts.append(self.facts())
        return Statement(tuple(parts), tuple(arrows))

    def statement(self) -> Statement:
        statement = self.implications()
        self.finish()
        return statement


def parser_of(text: str, declared: Container[str]) -> Parser:
    return Parser(Span(Source("<text>", text), 0, len(text)), declared)


def parse_statement(text: str, declared: Container[str] = ()) -> Statement:
    return parser_of(text, declared).statement()


def _whole(text: str, read: Callable[[Parser], _Read], declared: Container[str] = ()) -> _Read:
    parser = parser_of(text, declared)
    found = read(parser)
    parser.finish()
    return found


def parse_term(text: str, declared: Container[str] = ()) -> Term:
    return _whole(text, Parser.expression, declared)


def parse_word(text: object, read: Callable[[Parser], _Read], span: Span | None) -> _Read:
    """One name, size or property that was given as a string at `span`, where a problem is then placed."""
    if not isinstance(text, str):
        raise Problem("syntax", f"expected a string, but found a value of type {type(text).__name__}", span)
    try:
        return _whole(text, read)
    except Problem as problem:
        raise Problem(problem.kind, f"in {text!r}: {problem.message}", span, problem.advice) from None
