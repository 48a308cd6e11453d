"""Looks over each formula of a chapter, once its links have been judged."""

from collections.abc import Iterable, Iterator, Sequence

from proofs_checks.notes.findings import Blame, Finding, blame_for
from proofs_checks.notes.looks.indices import odd_indices
from proofs_checks.notes.looks.oddities import PART, Oddity
from proofs_checks.notes.looks.recognising import odd_formulas
from proofs_checks.notes.looks.runs import odd_runs, repeated_terms
from proofs_checks.notes.looks.sketches import sketch
from proofs_checks.notes.rules import QUERY, points
from proofs_checks.notes.scalars.edits import typed
from theory.language import Problem
from theory.notes.document import Math
from theory.notes.prose import Mood
from theory.notes.statements import Chain, Formula, Side

_EQUATING = ("=", ":=", "\\approx", "\\propto")
_SHORTEST, _LONGEST = 8, 3000  # characters, of a chain that is looked at


def _equations(chain: Chain) -> Iterator[list[Side]]:
    """The stretches of sides that are all equal, or nearly."""
    start = 0
    for end, sign in enumerate([*chain.relations, ""], 1):
        if sign not in _EQUATING:
            yield chain.sides[start:end]
            start = end


def _oddities(chain: Chain) -> Iterator[tuple[Side, Oddity]]:
    topic = " ".join([*(block.title for block in chain.math.blocks[-2:]), chain.topic, chain.sides[0].text])
    for sides in _equations(chain):
        sketches = [sketch(side.items) for side in sides]
        found = [(place, oddity) for place, side in enumerate(sketches) for oddity in odd_runs(side)]
        if chain.law:  # its first side is the variable, and the others are a moment of it
            found += ((place + 1, x) for place, x in odd_formulas(sketches[1:], topic))
        else:
            found += [*odd_indices(sketches), *repeated_terms(sketches), *odd_formulas(sketches, topic)]
        yield from ((sides[place], oddity) for place, oddity in found if points(oddity.rules) >= QUERY)


def _blame(oddity: Oddity, side: Side, math: Math) -> Blame:
    part = oddity.part
    span = (side.passage or math.passage).span(part.start, part.end) if part.start < part.end else side.span
    return blame_for(Problem("name", oddity.message.replace(PART, typed(span)), span), *oddity.rules)


def _chains(formula: Formula) -> Iterator[Chain]:
    lone = [Chain(formula.math, [formula.lone], [])] if formula.lone else []
    for chain in formula.chains or lone:
        if Mood.DENYING not in chain.mood and _SHORTEST <= sum(len(x.text) for x in chain.sides) <= _LONGEST:
            yield chain


def odd_looks(formulas: Iterable[Formula], findings: Sequence[Finding]) -> Iterator[Finding]:
    """Holds the first of each oddity of a chain against its link, or else gives a new finding.

    A side is passed over if its link holds, or is a slip already.
    """
    links = {finding.span: finding for finding in findings}
    for chain in (chain for formula in formulas for chain in _chains(formula)):
        seen: set[str] = set()
        for side, oddity in _oddities(chain):
            link = links.get(chain.sides[1].span if side is chain.sides[0] and chain.relations else side.span)
            if oddity.message not in seen and not (link and link.claim):
                if link is None:
                    links[side.span] = link = Finding(chain.math, side.span)
                    yield link
                link.suspect(_blame(oddity, side, chain.math))
            seen.add(oddity.message)
