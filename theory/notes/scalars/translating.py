"""The scalar reading in the claim language, as far as that goes.

Factorials become products, short and geometric sums are written out, and an integral is replaced by a
primitive whose derivative is claimed too. All else that the language lacks is a symbol.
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
from theory.language.builders import ONE_TERM, ZERO_TERM, applied, named, number, rebuilt, total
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

_MOST_TERMS = 20  # of a sum or a product that is written out, and the degree of a polynomial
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


def _coefficients(term: Term, letter: str) -> list[Term] | None:
    """Those of a polynomial, the constant first."""
    if letter not in free_names(term):
        return [term]
    if term.op == "name":
        return [ZERO_TERM, ONE_TERM]
    args = list(term.args)
    if term.op == "pow" and (count := constant(args[1])) in range(1, _MOST_TERMS):
        args = [args[0]] * int(count or 0)
    elif term.op == "div" and letter not in free_names(args[1]):
        args[1] = applied("div", ONE_TERM, args[1])
    elif term.op not in ("add", "neg", "mul"):
        return None
    found = [ZERO_TERM] if term.op == "add" else [_signed(Fraction(-1)) if term.op == "neg" else ONE_TERM]
    for arg in args:
        if (new := _coefficients(arg, letter)) is None or len(found) + len(new) > _MOST_TERMS:
            return None
        if term.op == "add":
            pieces = [*enumerate(found), *enumerate(new)]
        else:
            pairs = ((i + j, (a, b)) for i, a in enumerate(found) for j, b in enumerate(new))
            pieces = [(degree, times(pair)) for degree, pair in pairs if ZERO_TERM not in pair]
        degrees = range(max((degree for degree, _ in pieces), default=0) + 1)
        found = [total([x for degree, x in pieces if degree == k and x != ZERO_TERM]) for k in degrees]
        if sum(part.nodes for part in found) > _LARGEST:
            return None
    return found


def _growth(term: Term, letter: str) -> list[tuple[Term, Term]] | None:
    """If the letter stands only in linear exponents of its factors: their bases, each with its slope."""
    found = []
    for factor, count in powers(term).items():
        if letter not in free_names(factor):
            continue
        is_exp = (factor.op, factor.value) == ("call", "exp")
        if not is_exp and (factor.op != "pow" or letter in free_names(factor.args[0])):
            return None
        if len(coefficients := _coefficients(factor.args[-1], letter) or []) != 2:
            return None
        found.append(
            (named("e") if is_exp else factor.args[0], times([_signed(Fraction(count)), coefficients[1]]))
        )
    return found


class Translation:
    """Of the sides of one link. `primitives` are the formulas that its evaluation bars stand on."""

    def __init__(self, sides: Iterable[Term]) -> None:
        self.primitives = [part.args[0] for part in subterms(sides) if part.op == "at"]
        self.derivatives: list[tuple[Term, Term]] = []  # each with what it is claimed to be
        self.conditions: list[Relation] = []  # on the ratios of its geometric series
        self.sides = self.without_gammas([self.written_out(side) for side in sides])

    def written_out(self, term: Term) -> Term:
        """Without the sums, integrals and bars that have a closed form, and with `Gamma` for factorials."""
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
        if term.op == "at":
            return _at(args[0], term.value, args[1])
        if term.op == "sum" and args[1:] and (growth := _growth(args[0], term.value)):
            return self.geometric(Term("sum", tuple(args), term.value), growth)
        if (
            term.op == "integral"
            and args[1:]
            and INFINITY not in subterms(args)
            and (primitive := self.primitive(args[0], term.value))
        ):
            self.derivatives.append((Term("derivative", (primitive, named(term.value))), args[0]))
            return minus(_at(primitive, term.value, args[2]), _at(primitive, term.value, args[1]))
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

    def primitive(self, integrand: Term, letter: str) -> Term | None:
        written = [x for x in map(self.written_out, self.primitives) if letter in free_names(x)]
        is_smooth = written and all(
            letter not in free_names(*(part.args[1:] if part.op == "div" else [part]))
            for part in subterms([written[0]])
            if part.op in ("div", "unknown", "call") or (part.op == "pow" and part.args[0] != named("e"))
        )
        if (growth := _growth(integrand, letter)) and all(base == named("e") for base, _ in growth):
            return applied("div", integrand, total([slope for _, slope in growth]))
        if (coefficients := _coefficients(integrand, letter)) is None:
            return written[0] if is_smooth else None
        parts = ((number(k), c) for k, c in enumerate(coefficients, 1) if c != ZERO_TERM)
        return total([applied("div", times([c, applied("pow", named(letter), k)]), k) for k, c in parts])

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
        return term.op not in ("number", "add", "neg", "mul", "div", "pow", "derivative")

    def abstracted(self, term: Term) -> Term:
        """Still in the scalar reading, but with nothing that the claim language lacks."""
        if term.op == "pow" and term.args[0] == named("e"):
            return called("exp", self.abstracted(term.args[1]))
        if term.op == "derivative":
            parts = (part for part in subterms(term.args) if part.op != "name" and self.is_symbol(part))
            if term.args[1].value in free_names(*parts):
                raise Unreadable("it holds the derivative of a function that is not given")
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
        if term.op == "derivative":
            return applied("diff", *args)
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
