"""The one way by which a link of the scalar reading comes to hold.

That reading takes every symbol as a number and uses no hypothesis, so all that can make it wrong is what the
text says of a symbol or a mark. The first reading's objections bind it too.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from proofs_checks.notes.findings import Finding
from proofs_checks.notes.remarking import has_other_base, spoken_of
from proofs_checks.notes.scalars.proving import Said
from proofs_checks.notes.scalars.rows import Row
from theory.language import Fact, Term, subterms
from theory.notes.marks import is_written_with
from theory.notes.probabilities import follows_moves
from theory.notes.remarks import CHANCE, EVERY_OPERATOR
from theory.notes.scalars.natures import Natures, has_operator, symbols_of
from theory.notes.scalars.trees import BINDING, functions, operators
from theory.notes.vocabulary import FUNCTIONS

_CONTINUOUS, _OF_VECTORS = re.compile("(?i)continuous"), re.compile(r"(?i)\bvectors?\b")
_AS_FUNCTION = re.compile("(?i)as a function of")
_EXACTLY = re.compile(r"\bexactly\W*$|(?:no|without) rounding")
_WORDS, _SENTENCES = 40, 300  # characters
_IN_FIRST_READING = {
    "pow": ("power", "inverse", "sqrt"),
    "abs": ("det",),
    "unknown": (EVERY_OPERATOR,),
    "chance": (EVERY_OPERATOR, CHANCE),
}


class Passed(NamedTuple):
    """A link that may be read as numbers."""

    finding: Finding

    def hold(self, found: Said | None, guesses: tuple[Fact, ...] = ()) -> None:
        finding = self.finding
        if found is None:
            return
        if found.claim is None:
            finding.restate("a definition")
            return
        finding.claim, finding.reading = found.claim, found.rules
        finding.assuming = (*found.assuming, *guesses, *finding.provisos)
        finding.reason, finding.doubt, finding.grounds, finding.suspicion = "", "", (), None


def _operators(sides: Sequence[Term]) -> Iterator[Term]:
    """By the names that the first reading has for them, each with its place."""
    for part in subterms(sides):
        op = part.value if part.op == "call" else part.op
        ops = list(_IN_FIRST_READING.get(op, (op,)))
        if op == "unknown" and (word := re.match(r"([A-Za-z]+).*\(\)$", part.value)):
            ops.append(FUNCTIONS.get(word[1].lower(), ""))
        if op in ("name", "unknown") and re.search("'|prime", part.value):
            ops.append("transpose")
        yield from (replace(part, op=each) for each in ops)


def _needs_natural_logarithm(sides: Sequence[Term]) -> bool:
    """Whether it has a logarithm to some other base, beside what ties that to e."""
    logarithms = (part for part in subterms(sides) if (part.op, part.value) == ("call", "log"))
    is_mixed = any(part.span and "\\ln" in part.span.text for part in subterms(sides))
    is_tied = (
        is_mixed
        or "exp" in functions(*sides)
        or not operators(*sides).isdisjoint((*BINDING, "pow", "decimal"))
    )
    return (is_tied or "e" in symbols_of(*sides)) and any(has_other_base(part.span) for part in logarithms)


def _may_be_other(row: Row, sides: Sequence[Term]) -> bool:
    """Whether the words before it speak of what its symbols or its probabilities may be instead."""
    span, parts = row.chain.sides[0].span, subterms(sides)

    def is_said(words: re.Pattern[str], within: int) -> bool:
        return bool(words.search(span.source.text, max(span.start - within, 0), span.start))

    chances = [part for part in parts if part.op == "chance"]
    pairs = [tuple(set(subterms([event])) for event in chance.args) for chance in chances]
    is_reversed = any(a & d and b & c for (a, b), (c, d) in combinations(pairs, 2))
    is_summed = bool(chances) and any(part.op == "sum" for part in parts)
    products = (part for part in parts if part.op == "mul")
    is_product = any(sum(bool(symbols_of(factor)) for factor in part.args) > 1 for part in products)
    return (
        (is_reversed and follows_moves(span))
        or (is_summed and is_said(_CONTINUOUS, _SENTENCES))
        or (is_product and is_said(_OF_VECTORS, _SENTENCES))
        or (any(part.op == "decimal" for part in parts) and is_said(_EXACTLY, _WORDS))
        or ("\\propto" in row.chain.relations and is_said(_AS_FUNCTION, _SENTENCES))
    )


class Gate:
    def __init__(self, natures: Natures) -> None:
        self.natures, self.knowledge = natures, natures.knowledge

    def passed(self, row: Row, finding: Finding, sides: Sequence[Term]) -> Passed | None:
        written = list(_operators(sides))
        is_barred = (
            (finding.doubt and symbols_of(*sides))
            or spoken_of(self.knowledge, written)
            or any(is_written_with(term, mark) for mark in self.knowledge.marks for term in written)
            or _needs_natural_logarithm(sides)
            or has_operator(sides)
            or not self.natures.are_plain(sides)
            or _may_be_other(row, sides)
        )
        return None if is_barred else Passed(finding)
