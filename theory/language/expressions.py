"""Tokens to raw terms. The parser only builds a tree: meaning is given by shape checking."""

import re
from collections.abc import Container, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise, takewhile

from theory.language import limits
from theory.language.operators import FUNCTIONS, MOMENTS, Operator
from theory.language.scope import Definition, Variable
from theory.language.sizes import ONE, Size, check_size
from theory.language.source import Problem, Span, cover
from theory.language.terms import ROOTS, Term
from theory.language.terms import raised as raised_to
from theory.language.tokens import Token, tokenize

CLOSERS = {"(": ")", "[": "]"}
_CONSTANTS = {"I": ("identity", 1), "zeros": ("zeros", 2), "ones": ("ones", 1)}
_FUNCTION_SPELLINGS = {
    word.lower(): name
    for name, record in FUNCTIONS.items()
    for word in (name, *record.spellings)
    if name != "E"
}
RESERVED = ("and", "is")


def function_named(word: str) -> Operator | None:
    return FUNCTIONS.get(word) or FUNCTIONS.get(_FUNCTION_SPELLINGS.get(word.lower(), ""))


def is_built_in(word: str) -> bool:
    return word in _CONSTANTS or function_named(word) is not None


def _may_take_arguments(meaning: object) -> bool:
    return isinstance(meaning, Problem) or (isinstance(meaning, Definition) and bool(meaning.parameters))


def _placed(term: Term, span: Span) -> Term:
    """In its brackets. One exponent may have made several nodes, which share a span."""
    args = tuple(_placed(arg, span) if arg.span == term.span else arg for arg in term.args)
    return Term(term.op, args, term.value, span=span)


def _block_row(row: list[Term]) -> Term:
    return Term("block", tuple(row), (1, len(row)), span=cover(row[0].span, row[-1].span))


class TermParser:
    """Reads the expressions of one line. `declared` holds the names that hide functions."""

    def __init__(self, span: Span, declared: Container[str] = ()) -> None:
        self.source, self.declared = span.source, declared
        self.tokens = list(tokenize(span.source, span.start, span.end))
        self.position = self.nesting = 0
        self.parameters: tuple[str, ...] = ()  # of the define that is being read
        self.groups: dict[tuple[int, int], str] = {}  # the opening bracket of each stretch in brackets

    @property
    def token(self) -> Token:
        return self.tokens[self.position]

    def peek(self, steps: int) -> Token:
        return self.tokens[min(self.position + steps, len(self.tokens) - 1)]

    def ahead(self, steps: int = 0) -> Iterator[Token]:
        """The tokens from so many steps on. A slice would copy the rest of a long line at each call."""
        return (self.tokens[place] for place in range(self.position + steps, len(self.tokens)))

    @property
    def touches(self) -> bool:
        """Whether no space stands before the next token."""
        return self.token.start == self.tokens[self.position - 1].end

    def is_declared(self, name: str) -> bool:
        return name in self.declared or name in self.parameters

    def meaning(self, name: str) -> object:
        if name in self.parameters or not isinstance(self.declared, Mapping):
            return None
        return self.declared.get(name)

    def at_word(self, *words: str, steps: int = 0) -> bool:
        """Whether one of these words of the language comes, and no declared name hides it."""
        text = self.peek(steps).text
        return text.lower() in words and not self.is_declared(text)

    def at_call(self, word: str, steps: int = 0) -> bool:
        return self.at_word(word, steps=steps) and self.peek(steps + 1).text in CLOSERS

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
        if self.token.text == "in" and self.at_call("col", 1):
            return False
        return self.token.kind == "name" and self.token.text.lower() not in RESERVED

    def words(self, until: Container[str] = ()) -> set[str]:
        """Those that are still to be read."""
        ahead = takewhile(lambda token: token.text not in until, self.tokens[self.position :])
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
        return CLOSERS[self.advance().text]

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
            if not (sign or self.at_name or self.token.kind == "number" or self.token.text in CLOSERS):
                return term
            if not sign and self.token.kind == factor.op == "number":
                raise self.unexpected("an operator between two numbers")
            factor = self.factor()
            term = self.node(first, "div" if sign == "/" else "mul", term, factor)

    def factor(self) -> Term:
        first = self.token
        negative = self.accept("-")
        term = self.atom()
        while True:
            if self.accept("'"):
                term = self.node(first, "transpose", term)
            elif self.accept("^"):
                term = self.power(first, term)
            elif term.op != "number" and self.at_subscript():
                term = self.node(first, "select", term, *self.subscripts())
            else:
                return self.node(first, "neg", term) if negative else term

    def at_subscript(self) -> bool:
        """Whether a touching bracket holds one or two subscripts, and nothing that could be a matrix."""
        if self.token.text != "[" or not self.touches:
            return False
        inside = list(takewhile(lambda token: token.text not in ("]", ""), self.ahead(1)))
        for token in inside:
            if token.kind == "name" and token.text in self.declared and token.text not in self.parameters:
                meaning = self.meaning(token.text)
                if not (isinstance(meaning, Variable) and meaning.index_of):
                    return False
            elif token.kind == "name":
                if is_built_in(token.text) and token.text not in self.parameters:
                    return False
            elif not (token.text.isdigit() or token.text in "+-*():,"):
                return False
        return sum(token.text == "," for token in inside) < 2

    def subscripts(self) -> list[Term]:
        closer, found = self.open(), [self.subscript()]
        if self.accept(","):
            found.append(self.subscript())
        self.close(closer)
        return found

    def subscript(self) -> Term:
        first = self.token
        if self.accept(":"):
            return self.node(first, "all")
        place = self.expression()
        if self.accept(":"):
            return self.node(first, "span", place, self.expression())
        if first.text == "-" and place.op == "neg":
            return self.node(first, "without", place.args[0])
        return self.node(first, "at", place)

    def at_bare_minus(self) -> bool:
        """Whether `^-` is a generalised inverse, since no exponent can follow it."""
        after = self.peek(1)
        if self.token.text != "-" or after.kind == "number" or after.text == "T":
            return False
        is_spaced = self.token.end < after.start
        if after.text == "(" and is_spaced:
            inside = takewhile(lambda token: token.text != ")", self.ahead(1))
            return any(self.is_declared(token.text) or is_built_in(token.text) for token in inside)
        if after.kind != "name" or after.text.lower() in (*RESERVED, "in"):
            return after.text != "("
        if not self.is_declared(after.text):
            return is_built_in(after.text)
        meaning = self.meaning(after.text)
        known = meaning.body if isinstance(meaning, Definition) else meaning
        return is_spaced or (isinstance(known, Variable | Term) and not known.shape.is_scalar)

    def power(self, first: Token, base: Term) -> Term:
        if self.at_bare_minus():
            self.advance()
            return self.node(first, "ginv", base)
        ahead = " ".join(token.text for token in self.tokens[self.position : self.position + 6])
        if mark := re.match(r"(\( )?(- T|[T'+]|-(?= \)))(?(1) \)|( |$))", ahead):
            self.position += len(mark[0].split())
            term = self.node(first, {"+": "pinv", "-": "ginv"}.get(mark[2], "transpose"), base)
            return self.node(first, "inverse", term) if mark[2] == "- T" else term
        if self.token.text[:1] == "T" and self.token.text[1:] in self.declared:  # noqa: SIM102
            if not self.is_declared(self.token.text):
                advice = f"a product needs a space: `^T {self.token.text[1:]}`"
                raise self.unexpected("`T` or an exponent", advice)
        start = self.position, self.nesting
        exponent = (
            self.fraction() if re.match(r"(\( )?(- )?[\d.][^ ]*(?(1)( / \d+)? \))", ahead) else self.whole()
        )
        if isinstance(exponent, Size) and exponent.constant is None:
            return self.node(first, "sizepower", base, value=exponent)
        if isinstance(exponent, Size):
            exponent = Fraction(exponent.constant or 0)
        if exponent is not None and exponent.denominator in ROOTS:
            term = raised_to(base, exponent, self.since(first))
            return self.node(first, term.op, *term.args, value=term.value)
        self.position, self.nesting = start
        sign = self.token
        negative = self.accept("-")
        power = self.atom()
        return self.node(first, "realpower", self.node(sign, "neg", power) if negative else power, base)

    def fraction(self) -> Fraction:
        start = self.token
        closer = self.open() if start.text == "(" else ""
        value = -self.number() if self.accept("-") else self.number()
        if closer and self.accept("/"):
            if not (denominator := self.number()):
                raise Problem("syntax", "an exponent divides by zero", self.since(start))
            value /= denominator
        if closer:
            self.close(closer)
        return value

    def whole(self) -> Size | None:
        """An exponent that is a size, if one comes."""
        start = self.position
        try:
            size = -self.size() if self.accept("-") else self.size()
        except Problem as problem:
            if problem.kind == "limit":
                raise
            return None
        # Each word counts, although it may have cancelled, as `exp` does in the size exp(0).
        for word, after in pairwise(self.tokens[start : self.position + 1]):
            is_call = after.text in CLOSERS and after.start == word.end
            is_function = is_built_in(word.text) and (word.text != "E" or is_call)
            if self.is_declared(word.text) or word.text == "pi" or is_function:
                return None
        return size

    def atom(self) -> Term:
        first = self.token
        if first.kind == "number":
            return self.node(first, "number", value=self.number())
        if first.text in CLOSERS:
            return self.brackets()
        if not self.at_name:
            turned = self.position and (self.tokens[self.position - 1].text, first.text) == ("=", "<")
            advice = "write `det(A)`, `norm(x)` or `abs(s)`" if first.text == "|" else ""
            raise self.unexpected("an expression", "write `<=`" if turned else advice)
        name = self.advance().text
        if self.token.text == "(" and self.touches and _may_take_arguments(self.meaning(name)):
            closer, args = self.open(), self.row()
            self.close(closer)
            return self.node(first, "use", *args, value=name)
        if self.is_declared(name):
            return self.node(first, "name", value=name)
        if name == "I" and (self.token.text != "(" or self.token.start > first.end):
            return self.node(first, "identity")
        if name in _CONSTANTS and self.token.text in CLOSERS:
            return self.constant(first)
        if (function := function_named(name)) and self.token.text in CLOSERS:
            return self.call(first, function.name)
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
        conditions = self.row() if function in MOMENTS and self.accept("|") else []
        self.close(closer)
        call = self.node(first, function, *args)
        return self.node(first, "given", call, *conditions) if conditions else call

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
