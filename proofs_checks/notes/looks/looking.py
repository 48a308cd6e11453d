"""Looks over the formulas of a chapter, once its links have been judged."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from proofs_checks.notes.findings import Blame, Finding, alarm, typed
from proofs_checks.notes.looks.balance import unbalanced
from proofs_checks.notes.looks.densities import unnormalised
from proofs_checks.notes.looks.freedom import odd_freedom
from proofs_checks.notes.looks.habits import broken_habits
from proofs_checks.notes.looks.indices import odd_indices
from proofs_checks.notes.looks.kernels import disproportions, odd_kernels
from proofs_checks.notes.looks.matrices import odd_matrices
from proofs_checks.notes.looks.oddities import PART, Equation, Oddity
from proofs_checks.notes.looks.products import expanded
from proofs_checks.notes.looks.recognising import odd_formulas
from proofs_checks.notes.looks.runs import odd_runs, repeated_terms
from proofs_checks.notes.looks.sketches import Sketch, sketch
from proofs_checks.notes.looks.units import odd_units, unlike_units
from proofs_checks.notes.rules import QUERY, points
from theory.notes.distributions import SAMPLING
from theory.notes.document import Math
from theory.notes.items import flat
from theory.notes.prose import Mood, mood_of
from theory.notes.statements import Chain, Formula, Side
from theory.notes.vocabulary import TIMES

_EQUATING = ("=", ":=", "\\approx", "\\propto")
_SHORTEST, _LONGEST = 8, 3000  # characters, of a chain that is looked at
_UP_TO_A_CONSTANT = re.compile(r"(?i)\b(?:up to|ignoring|dropping)(?=(?: \w+){0,3} constant)")
_OF_ANY_SIDE = (odd_runs, odd_formulas, odd_matrices, odd_units)
_OF_DENSITIES = (unnormalised, odd_kernels, disproportions, unbalanced)
CHECKS = (odd_indices, repeated_terms, *_OF_ANY_SIDE, *_OF_DENSITIES, unlike_units)


def _is_denied(chain: Chain) -> bool:
    """These checks allow for a dropped constant, so words that say so deny nothing."""
    words, count = _UP_TO_A_CONSTANT.subn("", chain.topic)
    return Mood.DENYING in chain.mood and (not count or Mood.DENYING in mood_of(words))


def _chains(formula: Formula) -> Iterator[Chain]:
    lone = [Chain(formula.math, [formula.lone], [])] if formula.lone else []
    for chain in formula.chains or lone:
        if _SHORTEST <= sum(len(side.text) for side in chain.sides) <= _LONGEST and not _is_denied(chain):
            yield chain


def _stretches(chain: Chain) -> Iterator[tuple[list[Side], list[str]]]:
    """The sides that are all equal, or nearly. Those of a law are its variable, and then a moment."""
    start = 0
    for end, sign in enumerate([*chain.relations, ""], 1):
        if sign not in _EQUATING or (chain.law and end == 1):
            yield chain.sides[start:end], chain.relations[start : end - 1]
            start = end


def _of_chain(chain: Chain, sketches: Mapping[Side, Sketch]) -> Iterator[tuple[Side, Oddity]]:
    topic = " ".join([*(block.title for block in chain.math.blocks[-1:]), chain.topic, chain.sides[0].text])
    for sides, signs in _stretches(chain):
        equation = Equation([sketches[side] for side in sides], signs, topic.lower())
        for check in _OF_ANY_SIDE if chain.law else CHECKS:
            yield from ((sides[place], oddity) for place, oddity in check(equation))
    if (law := chain.states) and law.family in SAMPLING and not law.scale:
        statistic, *freedoms = (expanded(sketch(side.items)) for side in (law.subjects[-1], *law.parameters))
        if oddity := odd_freedom(statistic, freedoms):
            yield law.subjects[-1], oddity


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
    return alarm(oddity.rules, span, oddity.message.replace(PART, typed(span)))


def odd_looks(formulas: Iterable[Formula], findings: Sequence[Finding]) -> Iterator[Finding]:
    """Holds each oddity against its link, or else gives a new finding. Later sides of a chain may copy it.

    A side is passed over if its link holds, or is a slip already.
    """
    links = {finding.span: finding for finding in findings}
    seen: set[tuple[Chain, str]] = set()
    with np.errstate(all="ignore"):
        found = list(_oddities([chain for formula in formulas for chain in _chains(formula)]))
    for chain, side, oddity in found:
        span = chain.sides[1].span if side is chain.sides[0] and chain.relations else side.span
        is_new = points(oddity.rules) >= QUERY and (chain, oddity.message) not in seen
        seen.add((chain, oddity.message))
        if is_new and span not in links:
            links[span] = Finding(chain.math, span)
            yield links[span]
        if is_new and not links[span].claim:
            links[span].suspect(_blame(oddity, side, chain.math))
