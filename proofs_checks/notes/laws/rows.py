"""A chain as formulas in numbers, and what its left side says that they are."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from proofs_checks.notes.laws.points import has_value
from proofs_checks.notes.laws.standard import Support
from theory.language import Term, builders
from theory.notes import trees
from theory.notes.distributions import SAMPLING, read_law
from theory.notes.items import Item
from theory.notes.knowledge import Knowledge
from theory.notes.numerals import read_numbers
from theory.notes.statements import Chain, Side
from theory.notes.symbols import Notation

_DENSITIES = frozenset({"p", "P", "Pr", "f", "q", "g", "pi", "phi", "L", "N", "like", "Lik", "pdf"})
_LOGARITHMS = frozenset({"ell", "l", "L", "LL", "loglik"})
_NEAR = 1200  # characters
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
    if (not call and symbol.letter == "l") or "inverse" in symbol.label:
        return None
    if call and re.match(r"[^|;]*[<>]", call.template):  # the probability of a range
        return None
    parts = call.parts if call else ()
    count = re.split("[|;]", call.template)[0].count("{}") if call else 0
    is_log = symbol.letter in _LOGARITHMS if symbol.letter != "L" else None
    return Head(symbol.letter, trees.names_in(*parts[:count]), trees.names_in(*parts[count:]), is_log)


def without(term: Term, op: str) -> Term:
    return builders.rebuilt(term, lambda part: builders.ONE_TERM if part.op == op else None)


def is_logarithm(term: Term) -> bool:
    outside = without(term, "log")
    return outside != term and not trees.has_op(outside, "exp", "realpower")


def is_near(above: Chain, below: Chain) -> bool:
    last, first = above.sides[-1].span, below.math.span
    return last.source is first.source and first.start - last.end < _NEAR


@dataclass(eq=False)
class Row:
    chain: Chain
    knowledge: Knowledge
    notation: Notation  # a scratch one
    density: tuple[Term, str, Support] | None = (
        None  # a side that was found to be one, its variable and range
    )

    @cached_property
    def written(self) -> list[Term | None]:
        """After the density of a variable, `Beta(a, b)` is a density of that variable too."""
        terms = [self.read(side) for side in self.chain.sides]
        head = _head(terms[0], self.notation) if terms[0] else None
        if head and not head.is_log and len(head.variables) == 1:
            for place, side in enumerate(self.chain.sides[1:], 1):
                law = read_law(list(side.items))
                if law and not (law.at or law.scale):
                    parameters = [replace(side, items=tuple(items)) for items in law.parameters]
                    terms[place] = self.of_law(law.family, head.variables[0], parameters) or terms[place]
        return terms

    def read(self, side: Side, items: Sequence[Item] = ()) -> Term | None:
        """A side, or `items` that stand for its own."""
        return read_numbers(items or side.items, side.passage or self.chain.math.passage, self.notation)

    def of_law(self, family: str, variable: str, parameters: Sequence[Side]) -> Term | None:
        terms = list(filter(None, map(self.read, parameters)))
        is_read = (
            len(terms) == len(parameters)
            and variable not in trees.names_in(*terms)
            and family not in SAMPLING
        )
        return Term("density", (builders.named(variable), *terms), family) if is_read else None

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
