"""Looks over the formulas of a chapter, once its links have been judged."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from proofs_checks.notes.findings import Blame, Finding, blame_for
from proofs_checks.notes.looks.habits import broken_habits
from proofs_checks.notes.looks.indices import odd_indices
from proofs_checks.notes.looks.oddities import PART, Oddity
from proofs_checks.notes.looks.recognising import odd_formulas
from proofs_checks.notes.looks.runs import odd_runs, repeated_terms
from proofs_checks.notes.looks.sketches import Sketch, sketch
from proofs_checks.notes.rules import QUERY, points
from proofs_checks.notes.scalars.edits import typed
from theory.language import Problem
from theory.notes.document import Math
from theory.notes.items import flat
from theory.notes.prose import Mood
from theory.notes.statements import Chain, Formula, Side
from theory.notes.vocabulary import TIMES

_EQUATING = ("=", ":=", "\\approx", "\\propto")
_SHORTEST, _LONGEST = 8, 3000  # characters, of a chain that is looked at


def _chains(formula: Formula) -> Iterator[Chain]:
    lone = [Chain(formula.math, [formula.lone], [])] if formula.lone else []
    for chain in formula.chains or lone:
        if Mood.DENYING not in chain.mood and _SHORTEST <= sum(len(x.text) for x in chain.sides) <= _LONGEST:
            yield chain


def _equations(chain: Chain) -> Iterator[list[Side]]:
    """The stretches of sides that are all equal, or nearly."""
    start = 0
    for end, sign in enumerate([*chain.relations, ""], 1):
        if sign not in _EQUATING:
            yield chain.sides[start:end]
            start = end


def _of_chain(chain: Chain, sketches: Mapping[Side, Sketch]) -> Iterator[tuple[Side, Oddity]]:
    topic = " ".join([*(block.title for block in chain.math.blocks[-1:]), chain.topic, chain.sides[0].text])
    for sides in _equations(chain):
        equals = [sketches[side] for side in sides]
        found = [(place, oddity) for place, side in enumerate(equals) for oddity in odd_runs(side)]
        if chain.law:  # its first side is the variable, and the others are a moment of it
            found += ((place + 1, x) for place, x in odd_formulas(equals[1:], topic))
        else:
            found += [*odd_indices(equals), *repeated_terms(equals), *odd_formulas(equals, topic)]
        yield from ((sides[place], oddity) for place, oddity in found)


def _oddities(chains: Sequence[Chain]) -> Iterator[tuple[Chain, Side, Oddity]]:
    """Two factors with a dot between them may be an inner product, which needs no transpose."""
    owners = {side: chain for chain in chains for side in chain.sides}
    sketches = {side: sketch(side.items) for side in owners}
    for chain in chains:
        yield from ((chain, *each) for each in _of_chain(chain, sketches))
    undotted = [side for side in owners if not any(item.text in TIMES for item in flat(side.items))]
    for place, oddity in broken_habits([sketches[side] for side in undotted]):
        yield owners[undotted[place]], undotted[place], oddity


def _blame(oddity: Oddity, side: Side, math: Math) -> Blame:
    part = oddity.part
    span = (side.passage or math.passage).span(part.start, part.end) if part.start < part.end else side.span
    return blame_for(Problem("slip", oddity.message.replace(PART, typed(span)), span), *oddity.rules)


def odd_looks(formulas: Iterable[Formula], findings: Sequence[Finding]) -> Iterator[Finding]:
    """Holds each oddity against its link, or else gives a new finding. Later sides of a chain may copy it.

    A side is passed over if its link holds, or is a slip already.
    """
    links = {finding.span: finding for finding in findings}
    seen: set[tuple[Chain, str]] = set()
    for chain, side, oddity in _oddities([chain for formula in formulas for chain in _chains(formula)]):
        span = chain.sides[1].span if side is chain.sides[0] and chain.relations else side.span
        is_new = points(oddity.rules) >= QUERY and (chain, oddity.message) not in seen
        seen.add((chain, oddity.message))
        if is_new and span not in links:
            links[span] = Finding(chain.math, span)
            yield links[span]
        if is_new and not links[span].claim:
            links[span].suspect(_blame(oddity, side, chain.math))
