"""Solves for the sizes of each I and 0 that is written without one."""

from theory.language.sizes import Shape, Size

_UNKNOWN = "?"


def unknowns(size: Size) -> list[str]:
    return [name for name in size.names if name[0] == _UNKNOWN]


def _quotient(dividend: Size, divisor: Size) -> Size | None:
    """The exact quotient of two polynomials, if there is one."""

    def leading(size: Size) -> tuple[tuple[str, ...], int]:
        return max(size.terms, key=lambda term: (len(term[0]), term[0]))

    quotient, (below, factor) = Size(()), leading(divisor)
    while dividend.terms:
        names, coefficient = leading(dividend)
        if coefficient % factor or any(below.count(name) > names.count(name) for name in below):
            return None
        rest = list(names)
        for name in below:
            rest.remove(name)
        step = Size(((tuple(rest), coefficient // factor),))
        quotient, dividend = quotient + step, dividend - step * divisor
    return quotient


class SizeEquations:
    """Equations between sizes that hold unknowns. Those that cannot be solved yet wait in `pending`."""

    def __init__(self) -> None:
        self.count = 0
        self.solved: dict[str, Size] = {}
        self.pending: list[Size] = []

    def fresh(self) -> Size:
        self.count += 1
        return Size.of(f"{_UNKNOWN}{self.count}")

    @property
    def is_open(self) -> bool:
        """Whether an unknown is still unsolved."""
        return len(self.solved) < self.count

    def size(self, size: Size) -> Size:
        while not size.names.isdisjoint(self.solved):
            size = size.substitute(self.solved)
        return size

    def shape(self, shape: Shape) -> Shape:
        return Shape(self.size(shape.rows), self.size(shape.cols)) if self.solved else shape

    def equate(self, left: Size, right: Size) -> bool:
        """Records left = right, and says whether that may still hold."""
        if left == right:
            return True
        gap = self.size(left - right)
        open_names = unknowns(gap)
        for name in sorted(set(open_names), key=lambda name: -int(name[1:])):
            with_it = [(names, c) for names, c in gap.terms if name in names]
            factor = Size.sum((tuple(n for n in names if n != name), c) for names, c in with_it)
            if unknowns(factor) or any(names.count(name) > 1 for names, _ in with_it):
                continue
            value = _quotient(Size.sum(with_it) - gap, factor)
            if value is not None:
                self.solved[name] = value
                waiting, self.pending = self.pending, []
                return all(self.equate(other, Size(())) for other in waiting)
        if open_names:
            self.pending.append(gap)
        return bool(open_names) or not gap.terms
