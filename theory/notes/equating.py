"""The equations between the sizes of one link, and what must stay true as they are solved."""

from collections.abc import Collection
from functools import cache
from itertools import islice

from theory.language import ONE, Shape, Size
from theory.language.inference import SizeEquations


class Sizes(SizeEquations):
    """Also lets a named size be a sum (p = p1 + p2) or a number, and keeps some pairs of shapes apart."""

    def __init__(self, count: int, differences: Collection[Size]) -> None:
        super().__init__()
        self.count, self.differences = count, differences
        self.apart: list[tuple[Shape, bool]] = []  # not 1 x 1 and, if flagged, not square either
        self.several: list[Size] = []  # not 1
        self.sums: set[str] = set()  # the unknowns and names that were ever solved as a sum or a product
        self.summands = {name for size in differences for name in size.names}  # of those and the differences

    def size(self, size: Size) -> Size:
        solved = self.solved
        while not solved.keys().isdisjoint(size.names):
            size = size.substitute(solved)
        return size

    def equate(self, left: Size, right: Size) -> bool:
        left, right = self.size(left), self.size(right)
        if left is right:
            return True
        before, names = len(self.solved), (_lone(left), _lone(right))
        unknown = max(names, key=_number) if _number(names[0]) or _number(names[1]) else ""
        other = right if unknown == names[0] else left
        if unknown and not self.pending and (all(names) or other.constant):
            self.solved[unknown] = other
        elif not super().equate(left, right) and not self._specialise(self.size(left - right)):
            return False
        new = list(islice(reversed(self.solved), len(self.solved) - before))
        return not new or (self._stay_positive(new) and self._stay_apart())

    def _stay_apart(self) -> bool:
        for (rows, cols), oblong in self.apart:
            rows = self.size(rows)
            if (oblong or rows is ONE) and rows is self.size(cols):
                return False
        return ONE not in map(self.size, self.several)

    def _stay_positive(self, new: list[str]) -> bool:
        """Only a size that is more than a name can fail to be, and only once a name in it is solved."""
        touched = False
        for name in reversed(new):
            value = self.solved[name]
            if not _lone(value) and not (value.constant and value.surely_positive):
                self.sums.add(name)
            if name in self.sums or name in self.summands:
                self.summands |= self.size(value).names
                touched = True
        if not touched:
            return True
        doubtful = (self.solved[name] for name in self.sums if name in self.solved)
        return all(_may_be_positive(self.size(value)) for value in (*doubtful, *self.differences))

    def _specialise(self, gap: Size) -> bool:
        for names, sign in gap.terms:
            if len(names) == 1 and abs(sign) == 1:
                value = Size.of(names[0]) - gap * Size.of(sign)
                several = len(value.names) > 1 or (value.constant or 0) > 1
                if several and value.surely_positive and names[0] not in value.names:
                    self.solved[names[0]] = value
                    return True
        return False


@cache
def _number(name: str) -> int:
    """That of an unknown, counted from 1, or else 0."""
    return int(name[1:]) if name[:1] == "?" else 0


@cache
def _lone(size: Size) -> str:
    """The name that a size is, if it is no more than that."""
    terms = size.terms
    return terms[0][0][0] if len(terms) == 1 and terms[0][1] == 1 and len(terms[0][0]) == 1 else ""


def _may_be_positive(size: Size) -> bool:
    return any(count > 0 for names, count in size.terms if names) or sum(count for _, count in size.terms) > 0
