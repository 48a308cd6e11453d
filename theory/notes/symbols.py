"""The symbols of a set of notes: how each is spelled, how it is used, and its name in the claim language."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from theory.language import Term, show
from theory.language.builders import flattened, named
from theory.language.expressions import RESERVED
from theory.language.operators import BINDERS, FUNCTIONS, MOMENTS
from theory.notes import trees
from theory.notes.vocabulary import is_letter

Tokens = tuple[str, ...]
_TAKEN = {*FUNCTIONS, *RESERVED, "I", "zeros", "ones", "mean", "cov", "scalar"}
_SIGNS = {"*": "star", "+": "plus", "-": "minus", "|": "_", ",": "_", "'": "prime"}
_MOMENTS = {"e": "E", "var": "Var", "cov": "Cov"}  # as the heads of functions
_LONGEST_STEM = 40
_LABELS = frozenset("uvwxyz")  # as scripts these say whose a parameter is, as in `mu_x`


@dataclass(slots=True, unsafe_hash=True)
class Symbol:
    """A letter or word with all that is part of its name. An `opaque` one stands for a whole formula.

    A symbol is never changed. As with a Term, freezing it would triple the cost of making one.
    """

    letter: str
    font: str = ""
    accents: tuple[str, ...] = ()
    subscript: str = ""
    label: str = ""  # a superscript that is no operator
    arguments: str = ""  # in which no two letters touch
    opaque: bool = False
    scripts: tuple[Tokens, Tokens] = field(default=((), ()), compare=False)  # the subscript and the label
    inner: frozenset[str] = field(default=frozenset(), compare=False)  # the free letters of its arguments
    spelling: str = field(default="", compare=False)

    @property
    def bold(self) -> bool:
        return self.font == "bold"

    @property
    def capital(self) -> bool:
        return self.letter[:1].isupper()

    @property
    def is_order_term(self) -> bool:
        """`r = O(h)` bounds `r`, and gives it no value."""
        return self.letter in ("O", "o") and bool(self.arguments)

    @property
    def indices(self) -> frozenset[str]:
        """The letters in its scripts and arguments."""
        return self.inner.union(filter(is_letter, (*self.scripts[0], *self.scripts[1])))

    @property
    def varying(self) -> frozenset[str]:
        """Those of its `indices` with whose values it varies."""
        return self.indices if self.arguments else self.indices - _LABELS

    @property
    def head(self) -> "Symbol":
        """The function that it is a value of."""
        return replace(self, arguments="", inner=frozenset(), opaque=False)

    @property
    def key(self) -> str:
        """All of it but a bold font, as text in which no two letters touch."""
        below, above = (f"{{{' '.join(script)}}}" if script else "" for script in self.scripts)
        above = above or self.label  # such as the limits of an integral
        parts = (self.letter, "" if self.bold else self.font, *self.accents)
        text = " ".join(filter(None, parts)) + below + (above and f"^{above}")
        return f"{text}({self.arguments})" if self.arguments else text

    @property
    def stem(self) -> str:
        """The name that it has unless another symbol has taken it."""
        font = self.font if self.font in ("cal", "bb") else ""
        label = f"sup{self.label}" if self.label.lstrip("(")[:1].isdigit() else self.label
        parts = (self.letter, font, *self.accents, self.subscript, label, self.arguments)
        text = "_".join(re.sub(r"[*+|,'-]", lambda m: _SIGNS[m[0]], part) for part in parts if part)
        return re.sub(r"_+", "_", re.sub(r"[^A-Za-z0-9_]", "", text))[:_LONGEST_STEM].strip("_") or "term"

    def with_scripts(self, below: Tokens, above: Tokens) -> "Symbol":
        subscript, label = "".join(below), "".join(above)
        if (self.subscript, self.label, self.scripts) == (subscript, label, (below, above)):
            return self
        return replace(self, subscript=subscript, label=label, scripts=(below, above))


class Application(NamedTuple):
    """What a function or an operator is applied to. The `template` has `{}` for each part."""

    template: str
    parts: tuple[Term, ...]
    bound: frozenset[str] = frozenset()  # as an integral binds its variable
    linear: bool = False
    free: frozenset[str] = frozenset()  # the letters on the operator itself, as in the limits of an integral


class Notation:
    """Filled by a first reading of every formula. After `settle`, names no longer change."""

    def __init__(self) -> None:
        self.names: dict[Symbol, str] = {}
        self.symbols: dict[str, Symbol] = {}
        self.by_letter: dict[str, list[str]] = {}  # the names
        self.calls: dict[str, Application] = {}  # by the name of the value
        self.counts: Counter[tuple[str, str]] = Counter()  # by name and use: written, transposed, inverted
        self.functions: set[str] = set()  # the letters that are written with an argument
        self.factors: set[str] = set()  # those that are written without one, in a longer formula
        self.arguments: set[tuple[str, str]] = set()  # each letter with each argument that it is written with
        self.stacked: set[str] = set()  # the binomial coefficients that are transposed, and so are columns
        self.transposes: Counter[str] = Counter()
        self.turning_primes = 0  # that can only be transposes, as in X'X and (A B)'
        self.prime_is_label = False
        self.moments: dict[str, str] = {}  # the author's spelling of each function
        self.measures: set[str] = set()  # the subscripts of moments, as in `E_theta`
        self.sizes: set[str] = set()
        self.uses_bold = False
        self.counts_steps = False  # `t` is a whole number, so `A^t` may be a power

    def name(self, symbol: Symbol) -> str:
        if symbol not in self.names:
            stem = name = f"{symbol.stem}_" if symbol.stem in _TAKEN else symbol.stem
            if stem in self.symbols and self.symbols[stem].bold and not symbol.bold:
                name += "_light"
            while name in self.symbols:
                name = f"{stem}_{len(self.symbols)}" if name == stem else name + "_"
            self.names[symbol], self.symbols[name] = name, symbol
            self.by_letter.setdefault(symbol.letter, []).append(name)
        return self.names[symbol]

    def value_of(self, head: Symbol, call: Application) -> str:
        """The name of a function's value. It is the same however its arguments are typed."""
        keyed = (trees.rewrite(flattened(part), self._keyed) for part in call.parts)
        texts = [show(trees.shown(part, conditions=True)) for part in keyed]
        inner = frozenset[str]().union(*map(self.letters, call.parts)) - call.bound
        call = call._replace(free=call.free | head.inner)
        name = self.name(replace(head, arguments=call.template.format(*texts), inner=inner | call.free))
        self.calls[name] = call
        return name

    def with_arguments(self, terms: Iterable[Term]) -> list[Term]:
        """The terms, and all that the functions in them are applied to."""
        found = list(terms)
        for term in found:
            found += (
                x for name in trees.names_in(term) if name in self.calls for x in self.calls[name].parts
            )
        return found

    def moment(self, name: str) -> Term | None:
        """The moment that the value of a function is, without its law and its conditions."""
        symbol, call = self.symbol(name), self.calls.get(name)
        op = _MOMENTS.get(symbol.letter) if symbol.opaque and not symbol.label else None
        if not (call and op) or call.template.count("|") > 1:
            return None
        operands = call.template.partition(" | ")[0]
        is_counted = operands == "{}" or (op, operands) == ("Cov", "{} , {}")
        return Term(op, call.parts[: operands.count("{}")]) if is_counted else None

    def _keyed(self, term: Term) -> Term:
        return named(self.symbol(term.value).key) if term.op == "name" else term

    def letters(self, term: Term) -> frozenset[str]:
        """Those that a term writes anywhere, also as indices and arguments, and does not bind."""
        if term.op == "name":
            symbol = self.symbol(term.value)
            return symbol.indices | {symbol.letter}
        found: frozenset[str] = frozenset().union(*map(self.letters, term.args))
        return (found - {term.value.letter} if term.op in BINDERS else found) | self.marks(term)

    def marks(self, term: Term) -> frozenset[str]:
        """The letters on an operator itself: its range, size, subscripts or conditions, or a raised `t`."""
        if term.op in BINDERS:
            return frozenset(term.value.letters)
        if term.op == "entry":
            return frozenset(filter(is_letter, term.value))
        if term.op in MOMENTS and term.value:
            return frozenset[str]().union(*(self.letters(named(name)) for name in term.value))
        if term.op in ("identity", "ones", "zeros") and term.value:
            names = (name.partition("_") for size in term.value for name in size.names)
            return frozenset(letter for stem, _, script in names for letter in (stem, *script))
        if term.op == "transpose" and term.span and term.span.text.endswith(("^t", "^{t}")):
            return frozenset("t")
        return frozenset()

    def used(self, name: str, how: str) -> int:
        return self.counts[name, how]

    def settle(self) -> None:
        """Gives bold symbols the plain names. A light twin that is transposed is the same symbol."""
        first, counts = self.names, self.counts
        self.names, self.symbols, self.calls, self.counts = {}, {}, {}, Counter()
        self.by_letter = {}
        self.uses_bold = sum(symbol.bold for symbol in first) >= 2
        others = {mark for mark in self.transposes if mark not in ("'", "prime")}
        self.prime_is_label = bool(others) and not self.turning_primes
        bold = {}
        for symbol in sorted(first, key=lambda symbol: not symbol.bold):
            parts = (symbol.letter, symbol.accents, symbol.subscript, symbol.label, symbol.arguments)
            if symbol.bold:
                bold[parts] = self.name(symbol)
            elif not symbol.font and parts in bold and counts[first[symbol], "transposed"]:
                self.names[symbol] = bold[parts]
            else:
                self.name(symbol)

    def symbol(self, name: str) -> Symbol:
        """The symbol of a name, which may be one that only the author's own statements use."""
        return self.symbols.get(name) or Symbol(name, spelling=name)
