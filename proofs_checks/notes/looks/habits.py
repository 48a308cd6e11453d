"""What a chapter always transposes in one place, and once does not: `X y` among many `X' y`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from proofs_checks.notes import rules
from proofs_checks.notes.looks.oddities import PART, Oddity
from proofs_checks.notes.looks.sketches import TRANSPOSE, Sketch
from theory.notes.vocabulary import is_letter

_FEWEST, _ENOUGH, _MANY = 3, 5, 8  # uses that make a habit
_INVERSE = "neg<1>"


class Marked(NamedTuple):
    """A factor of a product: a symbol or a bracket, without its transpose or its inverse."""

    base: Sketch
    is_turned: bool
    is_inverted: bool


class Use(NamedTuple):
    side: int
    transposes: tuple[bool, ...]
    inverses: tuple[bool, ...]
    parts: tuple[Sketch, ...]
    product: Sketch


def _marked(factor: Sketch) -> Marked | None:
    script = factor.parts[1] if factor.op == "^" else None
    base = factor.parts[0] if script else factor
    is_bracket = base.op == "()" and base.parts[0].op in ("add", "mul")
    if base.op == "^" or not (is_bracket or is_letter(base.core.op)):
        return None
    if script and script != TRANSPOSE and script.key != _INVERSE:
        return Marked(factor, False, False) if is_bracket or base.core.op[0].isupper() else None
    return Marked(base, script == TRANSPOSE, bool(script) and script != TRANSPOSE)


def _products(whole: Sketch) -> Iterator[Sketch]:
    """Those outside every subscript."""
    if whole.op == "mul":
        yield whole
    for part in whole.parts[:1] if whole.op == "_" else whole.parts:
        yield from _products(part)


def _sandwiches(factors: Sequence[Marked | None]) -> Iterator[tuple[Marked, Marked]]:
    """The ends of `A A'` and `A M A'`, where no third `A` stands beside them."""
    for start, first in enumerate(factors):
        if not first or first.is_inverted or first.base.core.op == "()":
            continue
        for end in range(start + 1, min(start + 3, len(factors))):
            last, around = factors[end], factors[max(start - 1, 0) : end + 2]
            is_matrix = all(x and not x.base.core.op[0].islower() for x in factors[start + 1 : end])
            is_alone = sum(bool(x and x.base.core == first.base.core) for x in around) == 2
            if last and last.base == first.base and not last.is_inverted and is_matrix and is_alone:
                yield first, last


def _uses(sides: Sequence[Sketch]) -> Iterator[tuple[tuple[Sketch, ...], Use]]:
    """Each pair of neighbours by its two bases, and each sandwich by its one."""
    for number, side in enumerate(sides):
        for product in _products(side):
            factors = list(map(_marked, product.parts))
            for one, other in pairwise(factors):
                if one and other and one.base != other.base:
                    bases = one.base, other.base
                    marks = (one.is_turned, other.is_turned), (one.is_inverted, other.is_inverted)
                    yield bases, Use(number, *marks, bases, product)
            for one, other in _sandwiches(factors):
                is_turned = one.is_turned != other.is_turned
                yield (one.base,), Use(number, (is_turned,), (False,), (other.base,), product)


def broken_habits(sides: Sequence[Sketch]) -> Iterator[tuple[int, Oddity]]:
    """Of all the sides of a chapter, each with its place. With no transpose at all, it may be of numbers."""
    found: dict[tuple[Sketch, ...], dict[tuple[bool, ...], list[Use]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for key, use in _uses(sides):
        found[key][use.transposes].append(use)
    for key, ways in found.items():
        usual, *others = sorted(ways.values(), key=len, reverse=True)
        if len(others) != 1 or len(others[0]) != 1 or len(usual) < _FEWEST:
            continue
        (odd,) = others[0]
        changed = [place for place, mark in enumerate(usual[0].transposes) if mark != odd.transposes[place]]
        has_matrices = TRANSPOSE in (sides[odd.side] if key[1:] else odd.product).walk()
        if len(changed) != 1 or odd.transposes[changed[0]] or not (has_matrices or len(usual) >= _ENOUGH):
            continue
        if key[1:] and (len(usual) == _FEWEST or odd.inverses[changed[0]]):
            continue
        is_sure = len(usual) >= (_ENOUGH if has_matrices else _MANY) if key[1:] else has_matrices
        what = f"`{PART}` has a transpose here" if key[1:] else f"one of two `{PART}` is transposed"
        message = f"in the {len(usual)} other products like this one, {what}"
        found_by = (rules.HABIT, rules.FIRM_HABIT) if is_sure else (rules.HABIT,)
        yield odd.side, Oddity(odd.parts[changed[0]], message, found_by)
