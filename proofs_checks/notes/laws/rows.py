"""A chain as formulas in numbers, and what its left side says that they are."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from proofs_checks.notes.laws.points import has_value
from theory.language import Term, builders
from theory.notes import trees
from theory.notes.knowledge import Knowledge
from theory.notes.numerals import read_numbers
from theory.notes.statements import Chain
from theory.notes.symbols import Notation

_DENSITIES = frozenset({"p", "P", "Pr", "f", "q", "g", "pi", "phi", "L", "N", "like", "Lik", "pdf"})
_LOGARITHMS = frozenset({"ell", "l", "L", "LL", "loglik"})
_SPOKEN_OF = re.compile(r"(?i)densit|\bp\.?[dm]\.?f\b|mass function|likelihood|distribution|prior|posterior")


class Head(NamedTuple):
    """The left side is the `factor` times a density, or times its logarithm. `is_log` may not be known."""

    letter: str
    variables: list[str]
    given: list[str]
    is_log: bool | None
    factor: float = 1


def _head(term: Term, notation: Notation) -> Head | None:
    if term.op == "neg" or (term.op == "mul" and term.args[0].op == "number"):
        head, factor = _head(term.args[-1], notation), float(term.args[0].value or 1) if term.args[1:] else -1
        return head and head._replace(factor=head.factor * factor)
    if term.op == "log":
        head = _head(term.args[0], notation)
        return head and head._replace(is_log=True)
    if term.op == "density":
        return Head("N", trees.names_in(term.args[0]), trees.names_in(*term.args[1:]), False)
    if term.op != "name":
        return None
    symbol, call = notation.symbol(term.value), notation.calls.get(term.value)
    if symbol.letter not in _LOGARITHMS and not (call and symbol.letter in _DENSITIES):
        return None
    if not call and symbol.letter == "l":
        return None
    parts = call.parts if call else ()
    count = re.split("[|;]", call.template)[0].count("{}") if call else 0
    is_log = symbol.letter in _LOGARITHMS if symbol.letter != "L" else None
    return Head(symbol.letter, trees.names_in(*parts[:count]), trees.names_in(*parts[count:]), is_log)


@dataclass(eq=False)
class Row:
    chain: Chain
    knowledge: Knowledge
    notation: Notation  # a scratch one

    @cached_property
    def written(self) -> list[Term | None]:
        return [
            read_numbers(side.items, side.passage or self.chain.math.passage, self.notation)
            for side in self.chain.sides
        ]

    @cached_property
    def terms(self) -> list[Term | None]:
        """One for each side that has a value."""
        return [term if term and has_value(term) else None for term in self.written]

    @cached_property
    def head(self) -> Head | None:
        return _head(self.written[0], self.notation) if self.written[0] else None

    @property
    def speaks_of_density(self) -> bool:
        return bool(_SPOKEN_OF.search(self.chain.topic))

    def bodies(self, *terms: Term) -> list[dict[str, Term]]:
        """No definitions, those of the symbols that are written, and those that these rest on too."""
        meanings = self.knowledge.closure(terms)
        every = {
            name: meaning.body
            for name, meaning in meanings.items()
            if meaning.body and has_value(meaning.body) and not self.knowledge[name].response
        }
        written = {name: every[name] for name in trees.names_in(*terms) if name in every}
        ways: list[dict[str, Term]] = [{}]
        for way in (written, every):
            if way not in ways:
                ways.append(way)
        return ways

    def is_constant(self, term: Term) -> bool:
        """Whether it is the `const` or the `C` that is added to a logarithm."""
        letter = self.notation.symbol(term.value).letter if term.op == "name" else ""
        return letter in ("C", "c", "K") or letter.lower().startswith(("const", "cst"))

    def without_constant(self, term: Term) -> Term:
        parts = builders.summands(term)
        return builders.total([part for part in parts if not self.is_constant(part)]) if parts[1:] else term
