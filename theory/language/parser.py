"""Tokens to raw trees. The parser only builds a tree: meaning is given by shape checking."""

import re
from collections.abc import Callable, Container
from decimal import Decimal
from fractions import Fraction
from itertools import takewhile
from typing import TypeVar

from theory.language import limits
from theory.language.facts import Fact, Property, Relation, Statement
from theory.language.operators import FUNCTIONS
from theory.language.properties import PROPERTIES, RELATIONS
from theory.language.sizes import ONE, Size, check_size
from theory.language.source import Problem, Source, Span, cover, suggestion
from theory.language.terms import Term
from theory.language.terms import raised as raised_to
from theory.language.tokens import Token, tokenize

_CLOSERS = {"(": ")", "[": "]"}
_CONSTANTS = {"I": ("identity", 1), "zeros": ("zeros", 2), "ones": ("ones", 1)}
_FUNCTION_SPELLINGS = {
    word.lower(): name
    for name, record in FUNCTIONS.items()
    for word in (name, *record.spellings)
    if name != "E"
}
_PROPERTY_SPELLINGS = {
    word.replace(" ", ""): name for name, trait in PROPERTIES.items() for word in (name, *trait.spellings)
}
RESERVED = ("and", "is")
_Read = TypeVar("_Read")


def is_property(words: str) -> bool:
    return re.sub(r"^\s*(is\s+)?(an?\s+|of\s+)?|[\s_-]", "", words.lower()) in _PROPERTY_SPELLINGS


def is_built_in(name: str) -> bool:
    return name in _CONSTANTS or name in FUNCTIONS or name.lower() in _FUNCTION_SPELLINGS


def _placed(term: Term, span: Span) -> Term:
    """In its brackets. One exponent may have made several nodes, which share a span."""
    args = tuple(_placed(arg, span) if arg.span == term.span else arg for arg in term.args)
    return Term(term.op, args, term.value, span=span)


def _block_row(row: list[Term]) -> Term:
    return Term("block", tuple(row), (1, len(row)), span=cover(row[0].span, row[-1].span))


class Parser:
    """Reads one statement. `declared` holds the names that hide functions."""

    def __init__(self, span: Span, declared: Container[str] = ()) -> None:
        self.source, self.declared = span.source, declared
        self.tokens = list(tokenize(span.source, span.start, span.end))
        self.position = self.nesting = 0
        self.groups: dict[tuple[int, int], str] = {}  # the opening bracket of each stretch in brackets

    @property
    def token(self) -> Token:
        return self.tokens[self.position]

    def advance(self) -> Token:
        self.position += 1
        return self.tokens[self.position - 1]

    def accept(self, *texts: str) -> str:
        """Passes the next token if it is one of these, in any letter case, and returns it."""
        return self.advance().text.lower() if self.token.text.lower() in texts else ""

    def expect(self, text: str, advice: str = "") -> None:
        if not self.accept(text):
            raise self.unexpected(f"`{text}`", advice)

    def finish(self, advice: str = "") -> None:
        if self.token.kind != "end":
            raise self.unexpected("the end of the statement", advice)

    def since(self, first: Token) -> Span:
        return Span(self.source, first.start, self.tokens[self.position - 1].end)

    def unexpected(self, wanted: str, advice: str = "") -> Problem:
        token = self.token
        found = "the line ends" if token.kind == "end" else f"found `{token.text}`"
        span = Span(self.source, token.start, token.end)
        return Problem("syntax", f"expected {wanted}, but {found}", span, advice)

    @property
    def at_name(self) -> bool:
        return self.token.kind == "name" and self.token.text.lower() not in RESERVED

    def words(self, until: str = "") -> set[str]:
        """Those that are still to be read."""
        ahead = takewhile(lambda token: token.text != until, self.tokens[self.position :])
        return {token.text for token in ahead if token.kind == "name"}

    def name(self) -> str:
        if not self.at_name:
            raise self.unexpected("a name")
        return self.advance().text

    def number(self) -> Fraction:
        token = self.advance()
        digits, *exponent = re.split("[eE]", token.text)
        short = len(token.text) <= limits.DIGITS and all(abs(int(e)) <= limits.DIGITS for e in exponent)
        if not short or len(f"{Decimal(token.text):f}") > limits.DIGITS:
            raise Problem("limit", f"a number may have at most {limits.DIGITS} digits", self.since(token))
        if exponent and re.split("[-+]", token.text[len(digits) :])[0] in self.declared:
            message = f"`{token.text}` may be a number or a product with a declared name"
            raise Problem("syntax", message, self.since(token), "add a space, or write the number in full")
        return Fraction(token.text)

    def open(self) -> str:
        """Passes an opening bracket and returns its partner."""
        self.nesting += 1
        if self.nesting > limits.NESTING:
            raise self.too_deep(self.advance())
        return _CLOSERS[self.advance().text]

    def close(self, closer: str) -> None:
        self.expect(closer)
        self.nesting -= 1

    def too_deep(self, first: Token) -> Problem:
        return Problem("limit", f"this is nested more than {limits.NESTING} deep", self.since(first))

    def node(self, first: Token, op: str, *args: Term, value: object = None) -> Term:
        term = Term(op, args, value, span=self.since(first))
        if term.depth > limits.NESTING:
            raise self.too_deep(first)
        return term

    def size(self) -> Size:
        """A name, an integer, or a bracketed polynomial."""
        if self.token.text == "(":
            closer = self.open()
            size = self.size_sum()
            self.close(closer)
            return size
        if self.at_name:
            return Size.of(self.advance().text)
        if not self.token.text.isdigit():
            raise self.unexpected("a size (a name, a whole number or a bracketed sum)")
        return Size.of(int(self.number()))

    def size_sum(self) -> Size:
        first, total, sign = self.token, Size(()), self.accept("-")
        while True:
            product = -ONE if sign == "-" else ONE
            while True:
                product *= self.size()
                check_size(total + product, self.since(first))
                if not (self.accept("*") or self.at_name or self.token.text == "("):
                    break
            total += product
            if not (sign := self.accept("+", "-")):
                return total

    def expression(self) -> Term:
        first, terms, sign = self.token, [], self.accept("-", "+")
        start = first
        while True:
            term = self.product()
            terms.append(self.node(start, "neg", term) if sign == "-" else term)
            start = self.token
            if not (sign := self.accept("+", "-")):
                return terms[0] if len(terms) == 1 else self.node(first, "add", *terms)

    def product(self) -> Term:
        first = self.token
        term = factor = self.factor()
        while True:
            sign = self.accept("*", "×", "/")
            if not (sign or self.at_name or self.token.kind == "number" or self.token.text in _CLOSERS):
                return term
            if not sign and self.token.kind == factor.op == "number":
                raise self.unexpected("an operator between two numbers")
            factor = self.factor()
            term = self.node(first, "div" if sign == "/" else "mul", term, factor)

    def factor(self) -> Term:
        first = self.token
        negative = self.accept("-")
        term = self.atom()
        while sign := self.accept("'", "^"):
            term = self.node(first, "transpose", term) if sign == "'" else self.power(first, term)
        return self.node(first, "neg", term) if negative else term

    def power(self, first: Token, base: Term) -> Term:
        start = self.token
        if self.token.text in ("T", "'", "+"):
            return self.node(first, "pinv" if self.advance().text == "+" else "transpose", base)
        ahead = [token.text for token in self.tokens[self.position : self.position + 6]]
        bracket = ahead[0] == "(" and re.match(r"\( (- )?([\d.]+ (/ \d+ )?|T )\)", " ".join(ahead))
        closer = self.open() if bracket else ""
        negative = self.accept("-")
        exponent: Fraction | Size
        if self.token.text == "T":
            self.advance()
            if closer:
                self.close(closer)
            turned = self.node(first, "transpose", base)
            return self.node(first, "inverse", turned) if negative else turned
        if self.token.kind == "number":
            exponent = self.number()
            if closer and self.accept("/"):
                if not (denominator := self.number()):
                    raise Problem("syntax", "an exponent divides by zero", self.since(start))
                exponent /= denominator
        elif self.token.text[:1] == "T" and self.token.text[1:] in self.declared:
            advice = f"a product needs a space: `^T {self.token.text[1:]}`"
            raise self.unexpected("`T` or an exponent", advice)
        else:
            size = self.size()
            exponent = size if size.constant is None else Fraction(size.constant)
        if closer:
            self.close(closer)
        if isinstance(exponent, Size):
            return self.node(first, "sizepower", base, value=-exponent if negative else exponent)
        term = raised_to(base, -exponent if negative else exponent, self.since(first))
        return self.node(first, term.op, *term.args, value=term.value)

    def atom(self) -> Term:
        first = self.token
        if first.kind == "number":
            return self.node(first, "number", value=self.number())
        if first.text in _CLOSERS:
            return self.brackets()
        if not self.at_name:
            turned = self.position and (self.tokens[self.position - 1].text, first.text) == ("=", "<")
            raise self.unexpected("an expression", "write `<=`" if turned else "")
        name = self.advance().text
        if name in self.declared:
            return self.node(first, "name", value=name)
        if name == "I" and (self.token.text != "(" or self.token.start > first.end):
            return self.node(first, "identity")
        if name in _CONSTANTS and self.token.text in _CLOSERS:
            return self.constant(first)
        function = name if name in FUNCTIONS else _FUNCTION_SPELLINGS.get(name.lower())
        if function and self.token.text in _CLOSERS:
            return self.call(first, function)
        return self.node(first, "name", value=name)

    def constant(self, first: Token) -> Term:
        op, count = _CONSTANTS[first.text]
        closer, sizes = self.open(), [self.size_sum()]
        while len(sizes) < count:
            self.expect(",", "write zeros(ROWS, COLS)")
            sizes.append(self.size_sum())
        self.close(closer)
        return self.node(first, op, value=tuple(sizes))

    def row(self) -> list[Term]:
        terms = [self.expression()]
        while self.accept(","):
            terms.append(self.expression())
        return terms

    def call(self, first: Token, function: str) -> Term:
        closer, args = self.open(), self.row()
        self.close(closer)
        return self.node(first, function, *args)

    def brackets(self) -> Term:
        first, closer = self.token, self.open()
        rows = [self.row() if closer == "]" else [self.expression()]]
        while closer == "]" and self.accept(";"):
            rows.append(self.row())
        self.close(closer)
        span = self.since(first)
        self.groups[span.start, span.end] = first.text
        if len(rows) == len(rows[0]) == 1:
            return _placed(rows[0][0], span)
        if len({len(row) for row in rows}) > 1:
            # Rows with different numbers of blocks are a stack of block rows.
            rows = [row if len(row) == 1 else [_block_row(row)] for row in rows]
        return self.node(first, "block", *(t for row in rows for t in row), value=(len(rows), len(rows[0])))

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

    def facts(self) -> tuple[Fact, ...]:
        facts: list[Fact] = []
        while True:
            first, left = self.token, self.expression()
            if self.accept("is"):
                facts.append(Property(left, self.property_name(), self.since(first)))
            elif self.token.text not in RELATIONS:
                raise self.unexpected("a relation such as `=` or `<=`, or `is`")
            else:
                while op := self.accept(*RELATIONS):
                    start, right = self.token, self.expression()
                    facts.append(Relation(op, left, right, self.since(first)))
                    first, left = start, right
            if not self.accept("and"):
                return tuple(facts)

    def statement(self) -> Statement:
        parts, arrows = [self.facts()], []
        while arrow := self.accept("=>", "<=>"):
            arrows.append(arrow)
            parts.append(self.facts())
        self.finish()
        return Statement(tuple(parts), tuple(arrows))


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
