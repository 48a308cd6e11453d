"""The equations that a chapter has stated, and those by which one side of a link may become the other."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations, islice
from typing import NamedTuple

from theory.language import Relation, Term
from theory.language.builders import ONE_TERM, ZERO_TERM
from theory.notes import trees
from theory.notes.expanding import Equation, Expander
from theory.notes.extents import GENERALISES, Extent
from theory.notes.instances import change_between, is_general, is_of_one_point
from theory.notes.knowledge import Entry, Knowledge
from theory.notes.macros import Unreadable
from theory.notes.misreadings import is_hypothesis
from theory.notes.probabilities import follows_moves
from theory.notes.prose import Mood
from theory.notes.randomness import outside_means
from theory.notes.stances import Stance, is_conditional
from theory.notes.statements import Chain

_IN_LAW = re.compile(r"(?i)\bin (?:distribution|law)\b")
_OF_A_CASE = re.compile(r"(?i)\b(?:tests?|null|hypothes[ie]s|contradiction|on the event|at the|cross)\b")
_RESTRICTS = re.compile(r"(?i)\bfor (?!all|any|each|every)")  # the indices or arguments that it holds at
_KEPT = 3  # equations with one old side
_MOST_USEFUL, _MOST_USED, _MOST_TRIED = 8, 4, 10  # equations, equations, and sets of them
_NEAR = 4  # clauses
_SHORTEST_FORMULA = 5  # symbols and operators; a shorter side may hold for other indices too


class Glance(NamedTuple):
    """A side, with every symbol as a number."""

    term: Term
    mark: str
    parts: frozenset[str]  # their marks
    symbols: frozenset[str]


@dataclass(frozen=True, eq=False)
class Stated:
    """An equation, in one of its two directions."""

    old: Glance
    new: Glance
    fact: Relation  # as it was stated, though the sides may be at other indices
    subject: str  # the mark of its left side
    chain: Chain
    section: int
    entries: dict[str, Entry]  # of its symbols at that time
    count: int  # of the equations before it

    @property
    def equation(self) -> Equation:
        return Equation(self.old.term, self.new.term)


def _words(chain: Chain) -> str:
    """Those of its clause."""
    return chain.extent.words if chain.extent else ""


def _has_ended(extent: Extent, chain: Chain) -> bool:
    return extent.last is not None and extent.last < chain.clause


def _may_join(group: Sequence[Stated], left: Glance, right: Glance) -> bool:
    """Whether they account for the symbols that only one side has, and do more than replace both sides."""
    olds, symbols = {x.old.mark for x in group}, (x.old.symbols | x.new.symbols for x in group)
    are_distinct = len(olds) == len({frozenset(x.equation) for x in group}) == len(group)
    return (
        are_distinct
        and left.symbols ^ right.symbols <= set().union(*symbols)
        and not {left.mark, right.mark} <= olds
    )


class Equations:
    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge, self.expander = knowledge, Expander(knowledge.notation)
        self.stated: dict[str, list[Stated]] = {}  # by the mark of the old side
        self.general: dict[tuple[object, ...], list[tuple[str, Stated]]] = {}  # by a symbol that has kin
        self.count = 0
        self.constants = {self.expander.mark(ZERO_TERM), self.expander.mark(ONE_TERM)}

    def glances(self, chain: Chain) -> list[Glance | None]:
        sides, expander = [side.term for side in chain.sides], self.expander
        terms, span = list(filter(None, sides)), chain.math.span
        expander.fixed = outside_means(expander.notation, terms)
        is_conditional = any("|" in side.text for side in chain.sides)
        expander.has_joint_law = is_conditional and not follows_moves(span)
        return [self.glance(side) if side else None for side in sides]

    def glance(self, side: Term) -> Glance | None:
        expander = self.expander
        expander.start()
        try:
            mark = expander.mark(expander.opened(side))
        except Unreadable:
            return None
        return Glance(side, mark, frozenset(expander.seen), frozenset(expander.met))

    def add(self, chain: Chain, left: Glance, right: Glance) -> None:
        is_asserted = (
            chain.stance not in (Stance.UNCLEAR, Stance.ANNOUNCED) and Mood.DENYING not in chain.mood
        )
        is_of_point = any(side.term.span and is_of_one_point(side.term.span) for side in (left, right))
        if not is_asserted or is_of_point or left.mark == right.mark or _IN_LAW.search(_words(chain)):
            return
        known, fact = self.knowledge, Relation("=", left.term, right.term, right.term.span)
        entries = {name: known[name] for name in left.symbols | right.symbols if name in known.entries}
        self.count += 1
        for old, new in ((left, right), (right, left)):
            if not old.symbols or old.mark in self.constants:
                continue
            stated = Stated(old, new, fact, left.mark, chain, known.section, entries, self.count)
            others = [each for each in self.stated.get(old.mark, ()) if each.new.mark != new.mark]
            self.stated[old.mark] = [stated, *others[: _KEPT - 1]]
            is_short = old.term.nodes < _SHORTEST_FORMULA and (
                old is left or new.term.nodes >= _SHORTEST_FORMULA
            )
            if is_short and not _RESTRICTS.search(_words(chain)):
                for name in trees.names_in(old.term):
                    kin = self.general.setdefault(self.stem(name), [])
                    kin[:] = [(name, stated), *kin[: _KEPT - 1]]

    def stem(self, name: str) -> tuple[object, ...]:
        """What a symbol shares with its kin."""
        symbol = self.knowledge.notation.symbol(name)
        return symbol.letter, symbol.font, symbol.accents, bool(symbol.arguments), *map(bool, symbol.scripts)

    def instances(self, one: Glance, other: Glance) -> Iterator[tuple[Stated, Stated]]:
        """Equations at the indices or arguments of one side, each with the one that was stated."""
        known = self.knowledge
        written, shared = (trees.names_in(*known.notation.with_arguments([x.term])) for x in (one, other))
        for name in (name for name in written if name not in shared):
            for general, stated in self.general.get(self.stem(name), ()):
                old, new = stated.equation
                change = general != name and change_between(known, general, name, [new])
                if not change or (old.op == "name" and not is_general(known, new, change)):
                    continue
                with suppress(Unreadable):
                    sides = self.glance(change(old)), self.glance(change(new))
                    if sides[0] and sides[1] and sides[0].mark in one.parts:
                        yield replace(stated, old=sides[0], new=sides[1]), stated

    def is_taken_back(self, stated: Stated, chain: Chain) -> bool:
        """Whether its case has ended, or a symbol of it has been introduced or defined afresh."""
        extent, known = stated.chain.extent, self.knowledge
        if extent and extent.is_passing and _has_ended(extent, chain) and extent.ending != "heading":
            return True
        if 0 < chain.clause - stated.chain.clause <= _NEAR and GENERALISES.search(_words(chain)):
            return True
        is_of_case = is_conditional(_words(stated.chain)) or _OF_A_CASE.search(_words(stated.chain))
        is_open = extent and extent.stance is Stance.SUPPOSED and not _has_ended(extent, chain)
        if (is_of_case or is_hypothesis(stated.chain)) and not is_open:
            return stated.chain.clause != chain.clause
        if any(known[name] is not entry and known[name].arbitrary for name, entry in stated.entries.items()):
            return True
        left = stated.fact.left
        later = (
            x for x in self.stated.get(stated.subject, ()) if x.count > stated.count and x.fact.left == left
        )
        return any(x.chain is not stated.chain and (x.chain.presented or x.chain.renews) for x in later)

    def is_in_force(self, stated: Stated, chain: Chain) -> bool:
        """Whether nothing at all has been said since that may have ended it."""
        extent, known = stated.chain.extent, self.knowledge
        if stated.section != known.section or stated.chain.strange or (extent and _has_ended(extent, chain)):
            return False
        if any(
            x.chain is not stated.chain and x.section == known.section for x in self.stated[stated.old.mark]
        ):
            return False
        is_value = stated.old.term.op == "name" and not stated.new.symbols
        return not (is_value and chain.clause - stated.chain.clause > _NEAR) and all(
            known[name] is entry and not entry.remark and not any(old.contested for old in entry.meanings)
            for name, entry in stated.entries.items()
        )

    def useful(self, chain: Chain, one: Glance, other: Glance, goes_on: bool) -> Iterator[Stated]:
        """Those that apply to one side, and are in force or plainly meant.

        One is meant if the other side quotes its new side or, in a chain that `goes_on`, gains its symbols.
        """
        found = [(each, each) for mark in one.parts.intersection(self.stated) for each in self.stated[mark]]
        for each, stated in (*found, *self.instances(one, other)):
            old, new = each.old, each.new
            is_quoted = new.mark in other.parts - one.parts and new.mark not in self.constants
            is_traced = is_quoted or bool(new.symbols - one.symbols)
            is_whole = old.mark == one.mark
            is_circular = each is stated and (stated.chain is chain or (is_whole and new.mark == other.mark))
            is_idle = not new.symbols <= one.symbols | other.symbols or (
                old.mark in other.parts and not is_traced
            )
            if is_circular or is_idle or self.is_taken_back(stated, chain):
                continue
            is_latest = stated.chain is self.stated[stated.old.mark][0].chain
            is_meant = (is_quoted and not is_whole) or (goes_on and (is_quoted or (is_traced and is_latest)))
            if is_meant or self.is_in_force(stated, chain):
                yield each

    def bridges(self, chain: Chain, left: Glance, right: Glance, goes_on: bool) -> Iterator[Sequence[Stated]]:
        """The sets of equations that make two sides equal as numbers, the smallest first."""
        has_blocks = trees.has_op(left.term, "block") or trees.has_op(
            right.term, "block"
        )  # which have no marks
        if left.mark == right.mark or (has_blocks and left.symbols == right.symbols):
            yield ()
        if any(each.new.mark == right.mark for each in self.stated.get(left.mark, ())):
            return
        found = {*self.useful(chain, left, right, goes_on), *self.useful(chain, right, left, goes_on)}
        useful = sorted(found, key=lambda each: (-each.count, each.old.mark, each.new.mark))[:_MOST_USEFUL]
        groups = (group for size in range(_MOST_USED) for group in combinations(useful, size + 1))
        for group in islice((group for group in groups if _may_join(group, left, right)), _MOST_TRIED):
            if self.joins(group, left.term, right.term):
                yield group

    def joins(self, group: Sequence[Stated], left: Term, right: Term) -> bool:
        expander = self.expander
        expander.start()
        expander.equations = {each.old.mark: each.equation for each in group}
        try:
            with suppress(Unreadable):
                return expander.mark(expander.opened(left)) == expander.mark(expander.opened(right))
            return False
        finally:
            expander.equations = {}
