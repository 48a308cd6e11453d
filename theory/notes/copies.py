"""Stretches of a chapter's formulas that are copies of another stretch, but for one mark.

It needs no meaning, so it also sees into formulas that cannot be read. Most such pairs differ on purpose, and
so each comes with what speaks for a slip.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import permutations
from typing import NamedTuple

from theory.notes import vocabulary as words
from theory.notes.items import Item, flat, plain
from theory.notes.statements import Side

_BEFORE, _AFTER = 3, 2  # marks that must agree around the one that differs
_LONGEST_SCRIPT = 7  # items, of one that counts as one mark
_MOST_MODELS = 12  # that one stretch is compared with
_LONGEST_MATCH = 100  # marks on each side; more tell nothing more
_MOST_ALIGNED = 250_000  # pairs of marks, in two chains
SHORTEST_MATCH = 10  # marks
_SIGNS = {"[": "(", "\\{": "(", "]": ")", "\\}": ")", "'": "^T"}
_UNSEEN = frozenset({"\\quad", "&", "\\\\", "\\cdot", "\\times"})
_END, _RELATION = "$", "="


class Mark(NamedTuple):
    """A letter, a sign, or a short script, spelt the same however it was typed."""

    text: str
    item: Item | None
    side: int  # its place among all the sides of the chapter


@dataclass(frozen=True)
class Copy:
    """`side` has `written` where `model` has `usual`. If `written` is lost, it is the mark before the gap."""

    side: Side
    model: Side
    written: Mark
    usual: Mark
    is_lost: bool
    shared: tuple[int, int]  # marks that agree, before and after it
    models: int  # the other sides that have it the usual way
    is_stranger: bool  # its chain has no other such letter, or its chapter no other such symbol


def _marks(items: Sequence[Item], side: int) -> list[Mark]:
    marks: list[Mark] = []
    for item in items:
        if item.text in _UNSEEN:
            continue
        if item.text in ("_", "^") and sum(1 for _ in flat(item.args[0])) <= _LONGEST_SCRIPT:
            script = plain(item.args[0]).replace(",", "")
            is_transpose = item.text == "^" and script in words.TRANSPOSES - {"t"}
            mark = Mark("^T" if is_transpose else item.text + script, item, side)
            is_late = item.text == "_" and bool(marks) and marks[-1].text.startswith("^")
            marks.insert(len(marks) - is_late, mark)
            continue
        marks.append(Mark(item.word or _SIGNS.get(item.text, item.text), item, side))
        for arg in item.args:
            inner = _marks(arg, side)
            is_bare = item.text in words.ACCENTS and len(inner) == 1
            marks += inner if is_bare else [Mark("{", None, side), *inner, Mark("}", None, side)]
    return marks


class _Chapter:
    """All its chains as one row of marks."""

    def __init__(self, chains: Sequence[Sequence[Side]]) -> None:
        self.sides: list[Side] = []
        self.chains: list[slice] = []  # the marks of the chain of each side
        self.marks = [Mark(_END, None, 0)] * _BEFORE
        for chain in chains:
            start = len(self.marks)
            for side in chain:
                self.marks += [*_marks(side.items, len(self.sides)), Mark(_RELATION, None, len(self.sides))]
                self.sides.append(side)
            self.marks[-1:] = [self.marks[-1]._replace(text=_END)] * _BEFORE
            self.chains += [slice(start, len(self.marks))] * len(chain)
        self.texts = [mark.text for mark in self.marks]
        self.pairs = Counter(zip(self.texts, self.texts[1:], strict=False))

    def gaps(self) -> Iterator[dict[str, list[int]]]:
        """For each surrounding, the places of each mark that stands in it, and of none."""
        found: dict[tuple[str, ...], dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        texts = self.texts
        for place in range(_BEFORE, len(texts) - _AFTER):
            before = texts[place - _BEFORE : place]
            if before[-1] != _END:
                found[*before, *self.after(place)][""].append(place)
                if self.marks[place].item:
                    found[*before, *self.after(place + 1)][texts[place]].append(place)
        return (variants for variants in found.values() if len(variants) > 1)

    def after(self, place: int) -> list[str]:
        return [_END] if self.texts[place] in (_END, _RELATION) else self.texts[place : place + _AFTER]

    def agreement(self, one: int, other: int, step: int) -> int:
        """How many marks agree from two places on."""
        count = 0
        while count < _LONGEST_MATCH and self.texts[one] == self.texts[other] != _END:
            count += self.marks[one].item is not None
            one, other = one + step, other + step
        return count

    def chain_at(self, place: int) -> list[str]:
        return self.texts[self.chains[self.marks[place].side]]

    def count_in_side(self, text: str, place: int) -> int:
        side = self.marks[place].side
        return sum(mark.side == side and mark.text == text for mark in self.marks[self.chains[side]])

    def is_parallel(self, one: int, other: int, written: str, usual: str) -> bool:
        """Whether two chains differ in this way twice, as those for `E[x]` and `E[x^2]` do."""
        ours, theirs = self.chain_at(one), self.chain_at(other)
        if len(ours) * len(theirs) > _MOST_ALIGNED:
            return True
        changes = (
            (ours[start:end], theirs[first:last])
            for kind, start, end, first, last in SequenceMatcher(None, ours, theirs, False).get_opcodes()
            if kind != "equal" and end - start + last - first <= _LONGEST_SCRIPT
        )
        return (
            sum(usual in new and (written in old if written else usual not in old) for old, new in changes)
            > 1
        )

    def copy(self, place: int, written: str, usual: str, others: list[int]) -> Copy | None:
        shared = {
            other: (
                self.agreement(place - 1, other - 1, -1),
                self.agreement(place + bool(written), other + 1, 1),
            )
            for other in others[:_MOST_MODELS]
        }
        other = max(shared, key=lambda each: sum(shared[each]))
        mark, model, longest = self.marks[place - (not written)], self.marks[other], sum(shared[other])
        if (
            longest < SHORTEST_MATCH
            or mark.side == model.side
            or self.is_parallel(place, other, written, usual)
        ):
            return None
        if not written and self.count_in_side(usual, place) >= self.count_in_side(usual, other):
            return None  # it was only moved
        near = {self.marks[each].side for each in shared if 2 * sum(shared[each]) >= longest}
        if written.startswith("_"):
            is_stranger = self.pairs[self.texts[place - 1], written] == 1
        else:
            is_stranger = self.chain_at(place).count(written) == 1 and written not in self.chain_at(other)
        sides = self.sides[mark.side], self.sides[model.side]
        return Copy(*sides, mark, model, not written, shared[other], len(near - {mark.side}), is_stranger)


def near_copies(chains: Sequence[Sequence[Side]]) -> Iterator[Copy]:
    """Each place that is alone in its way, where all others with those marks around them agree."""
    chapter = _Chapter(chains)
    for variants in chapter.gaps():
        if len(variants) > 2:
            continue
        for (written, places), (usual, others) in permutations(variants.items()):
            if usual and len(places) == 1 and (copy := chapter.copy(places[0], written, usual, others)):
                yield copy
