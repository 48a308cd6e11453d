"""A formula at another index or argument: `e_i` at `j`, or `f(x)` at `x + h`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from theory.language import Term, builders
from theory.language.operators import BINDERS
from theory.notes.macros import Unreadable
from theory.notes.symbols import Notation, Symbol, Tokens
from theory.notes.vocabulary import is_letter


def _replaced(tokens: Tokens, table: Mapping[Tokens, Tokens]) -> Tokens:
    found: list[str] = []
    while tokens:
        old = next((old for old in table if tokens[: len(old)] == old), tokens[:1])
        found += table.get(old, old)
        tokens = tokens[len(old) :]
    return tuple(found)


@dataclass(frozen=True)
class Substitution:
    """New `indices` for stretches of scripts, and new `values` for symbols, all at once."""

    notation: Notation
    indices: Mapping[Tokens, Tokens] = field(default_factory=dict)
    values: Mapping[str, Term] = field(default_factory=dict)

    def __call__(self, term: Term) -> Term:
        """Raises Unreadable where a bound letter would be replaced or captured."""
        if term.op == "name":
            return replace(self.values.get(term.value) or self.symbol(term.value), span=term.span)
        inside, value = self, term.value
        if term.op in BINDERS:
            inside = self.under(frozenset([value.letter]))
        if term.op == "entry" and self.parameters.isdisjoint(value):
            value = _replaced(value, self.indices)
        elif self.letters & self.notation.marks(term):
            raise Unreadable("a range, a size or a condition would change with its argument")
        elif term.op == "derivative" and self.letters & self.notation.letters(term.args[1]):
            raise Unreadable("it holds a derivative at a point")
        return replace(term, args=tuple(map(inside, term.args)), value=value)

    @property
    def letters(self) -> set[str]:
        """Those that it replaces."""
        old = {token for tokens in self.indices for token in tokens if is_letter(token)}
        return old | self.parameters

    @property
    def parameters(self) -> set[str]:
        """The letters of the symbols that get new values."""
        return {self.notation.symbol(name).letter for name in self.values}

    def under(self, bound: frozenset[str]) -> "Substitution":
        indices = {old: new for old, new in self.indices.items() if bound.isdisjoint(old)}
        values = {
            name: new for name, new in self.values.items() if self.notation.symbol(name).letter not in bound
        }
        written = set[str]().union(*indices.values(), *map(self.notation.letters, values.values()))
        if written & bound:
            raise Unreadable("a bound letter is also the letter of an argument")
        return Substitution(self.notation, indices, values)

    def symbol(self, name: str) -> Term:
        old = self.notation.symbol(name)
        if new := old == Symbol(old.letter) and self.indices.get((old.letter,)):
            return self.as_number(new)
        if self.parameters & (old.varying - old.inner):
            raise Unreadable("its argument is also an index")
        symbol = replace(old, spelling="")
        if any(old.scripts):
            symbol = symbol.with_scripts(*(_replaced(script, self.indices) for script in old.scripts))
        if old.inner.isdisjoint(self.letters):
            if symbol.scripts == old.scripts:
                return builders.named(name)
            if not old.arguments:
                return builders.named(self.notation.name(symbol))
        if call := self.notation.calls.get(name):
            if call.free & self.letters:
                raise Unreadable("the limits of an operator would change with its argument")
            parts = tuple(map(self.under(call.bound), call.parts))
            return builders.named(
                self.notation.value_of(replace(symbol, inner=frozenset()), call._replace(parts=parts))
            )
        return builders.named(self.notation.name(self.in_text(symbol)))

    def as_number(self, tokens: Tokens) -> Term:
        """An index that is also a factor, as in the sum of `k x_k`."""
        text = "".join(tokens)
        if text.isdigit():
            return builders.number(int(text))
        if len(tokens) > 1:
            raise Unreadable("an index is also a number")
        return builders.named(self.notation.name(Symbol(text)))

    def in_text(self, symbol: Symbol) -> Symbol:
        """Of a formula that was not read, only the indices can be changed."""
        if self.parameters & symbol.inner:
            raise Unreadable("its argument stands in a formula that was not read")
        tokens = _replaced(tuple(re.split(r"\s+", symbol.arguments)), self.indices)
        return replace(symbol, arguments=" ".join(tokens), inner=frozenset(filter(is_letter, tokens)))
