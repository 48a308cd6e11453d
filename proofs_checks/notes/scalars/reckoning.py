"""Takes up the links of a chain that have no verdict yet, with every symbol as a number."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile

import numpy as np

from proofs_checks.notes import rules
from proofs_checks.notes.findings import Finding
from proofs_checks.notes.scalars.blaming import blame
from proofs_checks.notes.scalars.comparing import Comparison
from proofs_checks.notes.scalars.gating import Gate, Passed
from proofs_checks.notes.scalars.proving import Said, said
from proofs_checks.notes.scalars.rows import Row
from theory.language import Fact, Relation, Term, subterms
from theory.language.builders import named, rebuilt
from theory.notes.knowledge import Knowledge
from theory.notes.macros import Unreadable
from theory.notes.prose import Mood
from theory.notes.scalars.events import by_intersections, ratio
from theory.notes.scalars.grammar import Option
from theory.notes.scalars.memory import Memory
from theory.notes.scalars.natures import Natures
from theory.notes.scalars.trees import BINDING, free_names, is_numeric, operators, times
from theory.notes.stances import Stance
from theory.notes.statements import Chain

_OF_BAYES = frozenset({"P", "p", "pi", "f"})  # the letters that one model may use side by side
_AGREES = "its sides agree at every point tried, but the claim language cannot say why"


def _in_measures(sides: list[Term]) -> Iterator[tuple[list[Term], tuple[Fact, ...]]]:
    """As written, and on the guess that its letters for a probability are all the same."""
    yield sides, ()
    first, *others = sorted({part.value for part in subterms(sides) if part.op == "chance"}) or [""]

    def renamed(term: Term) -> Term | None:
        return replace(term, value=first) if term.op == "chance" else None

    if others and _OF_BAYES.issuperset([first, *others]):
        guesses = tuple(Relation("=", named(first), named(other)) for other in others)
        yield [rebuilt(side, renamed) for side in sides], guesses


def _is_likelihood(chance: Term) -> bool:
    """Whether it is that of data given a parameter, and so may be taken as a function of the parameter."""
    event, given = map(free_names, chance.args)
    return not any(letter[1:] for letter in event) and (any(letter[1:] for letter in given) or "w" in given)


def _acquit(finding: Finding) -> None:
    """The first reading found it false, for want of what this one knows."""
    if finding.suspicion and not finding.suspicion.claim.problem:
        finding.claim, finding.suspicion = None, None
        finding.reason = finding.reason or _AGREES


class Reckoner:
    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge, self.natures = knowledge, Natures(knowledge)
        self.gate = Gate(self.natures)
        self.memory = Memory(knowledge.section)

    def reckon(self, chain: Chain, findings: Sequence[Finding]) -> None:
        """`findings` are those of the links of the chain."""
        if chain.law or self.knowledge.barred or len(findings) != len(chain.relations):
            return
        if self.memory.section != self.knowledge.section:
            self.memory = Memory(self.knowledge.section)
        row = Row(chain, self.knowledge.notation, self.memory)
        with np.errstate(all="ignore"):
            for place, finding in enumerate(findings):
                if not (finding.claim and not (finding.slip or finding.doubt)):
                    with suppress(Unreadable):
                        self.link(
                            row, place, finding, may_blame=not (place and findings[place - 1].suspected)
                        )
        is_asserted = Mood.DENYING not in chain.mood and chain.stance is not Stance.UNCLEAR
        if chain.relations[0] in ("=", ":="):
            count = len(list(takewhile({"=", ":="}.__contains__, chain.relations)))
            self.memory.learn([term for term, _ in row.read(None)[: count + 1 if is_asserted else 1]])

    def link(self, row: Row, place: int, finding: Finding, may_blame: bool) -> None:
        """An alarm on the link before may be for the one slip that both show."""
        sign = row.chain.relations[place]
        if sign == "\\propto":
            self.proportion(row, place, finding)
        elif sign in ("=", "\\approx") and not row.names_symbol(place) and row.is_comparable(place):
            self.equation(row, place, finding, may_blame)

    def equation(self, row: Row, place: int, finding: Finding, may_blame: bool) -> None:
        """Any reading can excuse it, but only the likeliest can give it a claim."""
        readings, is_approximate = row.readings(place), row.chain.relations[place] == "\\approx"
        if is_approximate and not is_numeric(*readings[None]):
            return
        is_false = self.is_false(readings)
        if is_numeric(*readings[None]) and not (finding.slip and may_blame and is_false):
            _acquit(finding)
        likeliest = [] if is_false else [readings[x] for x in (None, Option.LOW_POWER) if x in readings]
        for sides, guesses in (way for written in likeliest for way in _in_measures(written)):
            if (compared := Comparison(*sides)).agrees:
                if "chance" in operators(*sides) and not free_names(*compared.sides):
                    return  # a law sums to 1
                if passed := self.gate.passed(row, finding, sides):
                    self.agree(passed, sides, said(*compared.sides, is_approximate), guesses)
                return
        if may_blame and not finding.slip and is_false:
            finding.suspect(blame(row, place, readings[None], self.natures.commute(readings[None])))

    def is_false(self, readings: dict[Option | None, list[Term]]) -> bool:
        ways = (sides for written in readings.values() for sides, _ in _in_measures(written))
        return all(Comparison(*sides).differs for sides in ways)

    def agree(self, passed: Passed, sides: list[Term], found: Said | None, guesses: tuple[Fact, ...]) -> None:
        finding = passed.finding
        if not operators(*sides).isdisjoint(BINDING):
            _acquit(finding)
        if found and not finding.slip and not any(map(self.is_denied, found.assuming)):
            passed.hold(found, guesses)
        elif not (finding.claim or finding.taught or finding.suspected):
            finding.reason = _AGREES

    def is_denied(self, condition: Fact) -> bool:
        """Whether the text has given a symbol the value that it must not have."""
        if not isinstance(condition, Relation) or condition.op != "!=":
            return False
        equal, name = Relation("=", condition.left, condition.right), condition.left.value
        is_defined = name in self.knowledge.entries and self.knowledge.meaning(name).body == condition.right
        return is_defined or any(given.fact == equal for given in self.knowledge.givens)

    def proportion(self, row: Row, place: int, finding: Finding) -> None:
        """In the events of the probability that the chain starts with."""
        head, written = row.read(None)[0][0], row.readings(place).get(None)
        if not (head and head.op == "chance" and written) or finding.slip or _is_likelihood(head):
            return
        if not (passed := self.gate.passed(row, finding, written)):
            return
        for sides, guesses in _in_measures(written):
            left, right = map(by_intersections, sides)
            if (factor := ratio(left, right, head)) and (found := said(left, times([factor, right]))):
                passed.hold(found._replace(rules=(*found.rules, rules.CONSTANT_RATIO)), guesses)
                return
