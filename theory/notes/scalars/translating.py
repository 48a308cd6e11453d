"""The scalar reading in the claim language, as far as that goes.

Factorials become products, and short and geometric sums are written out. All else that the language lacks is
a symbol.
"""

import re
from collections.abc import Iterable
from fractions import Fraction
from math import factorial, floor

from theory.language import (
    SCALAR,
    Claim,
    Document,
    Fact,
    Property,
    Relation,
    Statement,
    Term,
    Variable,
    builders,
    make_claim,
    subterms,
)
from theory.language.builders import ONE_TERM, applied, named, number, rebuilt, total
from theory.language.limits import DIGITS
from theory.notes.macros import Unreadable
from theory.notes.scalars.trees import (
    BINDING,
    INFINITY,
    called,
    constant,
    free_names,
    linear,
    minus,
    powers,
    replaced,
    times,
)
from theory.notes.symbols import Notation, Symbol

_MOST_TERMS = 20  # of a sum or a product that is written out
_LARGEST_FACTORIAL = 60
_LARGEST = 600  # symbols and operators
_WORDS = str.maketrans({"=": " is ", "<": " lt ", ">": " gt ", "+": " plus ", "-": " minus "})
_SAID = ("exp", "log", "sqrt", "abs")


def _signed(value: Fraction) -> Term:
    return number(value) if value >= 0 else applied("neg", number(-value))


def _combination(parts: dict[Term, Fraction]) -> Term:
    ordered = sorted(parts.items(), key=lambda pair: (pair[0] == ONE_TERM, pair[1] < 0, repr(pair[0])))
    scaled = ((count, times([number(abs(count)), part])) for part, count in ordered)
    return total([part if count > 0 else applied("neg", part) for count, part in scaled])


def _at(body: Term, letter: str, point: Term) -> Term:
    bound = {part.value for part in subterms([body]) if part.op in BINDING}
    joints = (part for part in subterms([body]) if part.op == "joint")
    if bound & {letter, *free_names(point)} or letter in free_names(*joints) or INFINITY in subterms([point]):
        raise Unreadable("it is not clear what its variable stands for")
    return replaced(body, named(letter), point)


def _growth(term: Term, letter: str) -> list[tuple[Term, Term]] | None:
    """If the letter stands only in linear exponents of its factors: their bases, each with its slope."""
    found = []
    for factor, count in powers(term).items():
        if letter not in free_names(factor):
            continue
        if factor.op != "pow" or letter in free_names(factor.args[0]):
            return None
        parts = linear(factor.args[-1])
        slope = parts.pop(named(letter), None)
        if slope is None or letter in free_names(*parts):
            return None
        found.append((factor.args[0], _signed(count * slope)))
    return found


class Translation:
    """Of the sides of one link."""

    def __init__(self, sides: Iterable[Term]) -> None:
        self.conditions: list[Relation] = []  # on the ratios of its geometric series
        self.sides = self.without_gammas([self.written_out(side) for side in sides])

    def written_out(self, term: Term) -> Term:
        """Without the sums that have a closed form, and with `Gamma` for factorials."""
        if term.op == "decimal":
            return number(term.value[0])
        if term.op == "joint" or not term.args:
            return term
        if term.op in ("sum", "prod") and (values := self.few_values(term)):
            parts = [self.written_out(_at(term.args[0], term.value, number(each))) for each in values]
            return total(parts) if term.op == "sum" else times(parts)
        args = list(map(self.written_out, term.args))
        if sum(arg.nodes for arg in args) > _LARGEST:
            raise Unreadable("it is too long when it is written out")
        if term.op == "sum" and args[1:] and (growth := _growth(args[0], term.value)):
            return self.geometric(Term("sum", tuple(args), term.value), growth)
        if term.op == "call" and term.value in ("factorial", "binomial"):
            counts = [*args, minus(*args)] if args[1:] else args
            whole, *parts = (called("Gamma", applied("add", count, ONE_TERM)) for count in counts)
            return applied("div", whole, times(parts)) if parts else whole
        return Term(term.op, tuple(args), term.value)

    def geometric(self, series: Term, growth: list[tuple[Term, Term]]) -> Term:
        body, first, last = series.args
        ratio = times(applied("pow", *pair) for pair in growth)
        ends = _at(body, series.value, first)
        if last == INFINITY:
            self.conditions.append(Relation("<", called("abs", ratio), ONE_TERM))
        else:
            self.conditions.append(Relation("!=", ratio, ONE_TERM))
            ends = minus(ends, _at(body, series.value, applied("add", last, ONE_TERM)))
        return applied("div", ends, minus(ONE_TERM, ratio))

    def few_values(self, series: Term) -> range:
        first, last = map(constant, series.args[1:]) if series.args[1:] else (None, None)
        if first is None or last is None or first < 0 or first % 1 or last - first >= _MOST_TERMS:
            return range(0)
        return range(int(first), floor(last) + 1)

    def without_gammas(self, sides: list[Term]) -> list[Term]:
        """`Gamma(x + 2)` is `(x + 1) x Gamma(x)`, where `x` is the least argument of its kind."""
        gammas = [part for part in subterms(sides) if part.op == "call" and part.value == "Gamma"]
        arguments = {gamma: linear(gamma.args[0]) for gamma in gammas}
        table: dict[Term, Term] = {}
        for gamma, parts in arguments.items():
            shift = parts.get(ONE_TERM, Fraction(0))
            if parts.keys() == {ONE_TERM} and shift in range(1, _LARGEST_FACTORIAL):
                table[gamma] = number(factorial(int(shift) - 1))
                continue
            shifts = (
                x.get(ONE_TERM, 0) for x in arguments.values() if x | {ONE_TERM: 0} == parts | {ONE_TERM: 0}
            )
            least = min(x for x in shifts if (shift - x) % 1 == 0 and shift - x < _MOST_TERMS)
            steps = (parts | {ONE_TERM: Fraction(least + step)} for step in range(int(shift - least) + 1))
            first, *_ = factors = [_combination({x: c for x, c in each.items() if c}) for each in steps]
            table[gamma] = times([*reversed(factors[:-1]), Term("gamma", (first,))])
        return [rebuilt(side, table.get) for side in sides]


class Symbols:
    """Gives a name to each symbol of a link, and to each part that the claim language cannot say."""

    def __init__(self) -> None:
        self.notation, self.names = Notation(), dict[Term, Term]()
        self.positive: list[str] = []  # by their nature
        self.guessed: list[str] = []  # to be positive

    def is_symbol(self, term: Term) -> bool:
        if term.op == "call":
            return term.value not in _SAID
        return term.op not in ("number", "add", "neg", "mul", "div", "pow")

    def abstracted(self, term: Term) -> Term:
        """Still in the scalar reading, but with nothing that the claim language lacks."""
        if term.op == "pow" and term.args[0] == named("e"):
            return called("exp", self.abstracted(term.args[1]))
        if not self.is_symbol(term):
            return Term(term.op, tuple(map(self.abstracted, term.args)), term.value)
        if term.op == "infinity":
            raise Unreadable("it holds a limit")
        if term not in self.names:
            name = self.notation.name(Symbol(label(term), font=str(len(self.names))))
            self.names[term] = named(name)
            if term.op in ("joint", "gamma") or term == named("pi"):
                self.positive.append(name)
        return self.names[term]

    def said(self, term: Term) -> Term:
        """An `abstracted` term in the claim language."""
        args = list(map(self.said, term.args))
        if term.op == "mul":
            return builders.chained([arg for arg in args if arg != ONE_TERM] or [ONE_TERM])
        if term.op == "pow" and (count := constant(term.args[1])) is not None and count % 1 == 0:
            if abs(count) > DIGITS:
                raise Unreadable("its power is too high")
            base = args[0] if count > 0 else applied("div", ONE_TERM, args[0])
            return builders.raised(base, abs(int(count))) if count else ONE_TERM
        if term.op == "pow" or (term.op == "call" and term.value in ("log", "sqrt")):
            self.guessed += (x for x in _plain_factors(term.args[0]) if x not in self.positive + self.guessed)
        if term.op == "pow":
            return applied("realpower", *reversed(args))
        if term.op == "call":
            return applied(term.value, *args)
        return Term(term.op, tuple(args), term.value)

    def claim(self, relations: Iterable[Relation]) -> tuple[Claim, tuple[Fact, ...]]:
        """That of `abstracted` relations, and what it assumes."""
        facts = tuple(x.with_terms(map(self.said, x.terms)) for x in relations)
        document = Document()
        for name in (symbol.value for symbol in self.names.values()):
            signed = ("positive",) if name in self.positive + self.guessed else ()
            document.add_variable(Variable(name, SCALAR, signed))
        guesses = tuple(Property(named(name), "positive") for name in self.guessed)
        return make_claim("", Statement((facts,)), document.scope), guesses


def _plain_factors(term: Term) -> list[str]:
    if term.op == "pow" and term.args[0].op == "name" and term.args[0].value.startswith("sigma"):
        return [term.args[0].value]
    if term.op in ("mul", "div"):
        return list(dict.fromkeys(name for arg in term.args for name in _plain_factors(arg)))
    return [term.value] if term.op == "name" else []


def label(term: Term) -> str:
    """A name for it."""
    return re.sub(r"[\W_]+", "_", _words(term), flags=re.ASCII).strip("_") or "term"


def _words(term: Term) -> str:
    if term.op == "event":
        return str(term.value[0].translate(_WORDS))
    head = {"neg": "minus", "add": "", "mul": "", "and": "", "gamma": "Gamma"}.get(term.op, term.op)
    is_named = term.op in ("name", "number", "unknown", "call", "joint", "chance")
    return " ".join([str(term.value) if is_named else head, *map(_words, term.args)])
