"""What a chapter always transposes in one place, and once does not: `X y` among many `X' y`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import inf
from typing import NamedTuple

from proofs_checks.notes import rules
from proofs_checks.notes.looks.oddities import PART, Oddity
from proofs_checks.notes.looks.sketches import INVERSE, TRANSPOSE, Sketch
from proofs_checks.notes.rules import Rule
from theory.notes.vocabulary import is_letter

_FEWEST, _ENOUGH, _MANY = 3, 5, 8  # uses that make a habit


class Marked(NamedTuple):
    """A factor of a product: a symbol or a bracket, without its transpose or its inverse."""

    base: Sketch
    is_turned: bool
    is_inverted: bool


class Use(NamedTuple):
    """Two neighbours, or the end of a sandwich, which counts as transposed if just one of its ends is."""

    side: int
    factors: tuple[Marked, ...]
    around: Sketch


def _marked(factor: Sketch) -> Marked | None:
    script = factor.parts[1] if factor.op == "^" else None
    base = factor.parts[0] if script else factor
    is_bracket = base.op == "()" and base.parts[0].op in ("add", "mul")
    if base.op == "^" or not (is_bracket or is_letter(base.core.op)):
        return None
    if script and script not in (TRANSPOSE, INVERSE):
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
    """Each pair of neighbours by its two bases, and each sandwich by its one.

    What a whole sandwich holds needs no transpose, whatever follows it.
    """
    for number, side in enumerate(sides):
        for product in _products(side):
            factors = list(map(_marked, product.parts))
            ends = zip(factors, factors[1:], factors[2:], strict=False)
            fillings = [inner for a, inner, b in ends if a and b and a.base == b.base and a != b]
            for one, other in pairwise(factors):
                if one and other and one.base != other.base and not any(one is x for x in fillings):
                    yield (one.base, other.base), Use(number, (one, other), side)
            for one, other in _sandwiches(factors):
                end = other._replace(is_turned=one.is_turned != other.is_turned)
                yield (one.base,), Use(number, (end,), product)


def _rules(count: int, odd: Use) -> tuple[Rule, ...]:
    """`count` is that of the usual uses. With no transpose around it, the odd one may be of numbers."""
    if TRANSPOSE not in odd.around.walk():
        query, slip = _ENOUGH, _MANY if odd.factors[1:] else inf
    else:
        query, slip = (_FEWEST + 1, _ENOUGH) if odd.factors[1:] else (_FEWEST, _FEWEST)
    return (rules.HABIT, rules.FIRM_HABIT) if count >= slip else (rules.HABIT,) if count >= query else ()


def broken_habits(sides: Sequence[Sketch]) -> Iterator[tuple[int, Oddity]]:
    """Of all the sides of a chapter, each with its place."""
    found: dict[tuple[Sketch, ...], dict[tuple[bool, ...], list[Use]]] = defaultdict(dict)
    for bases, use in _uses(sides):
        found[bases].setdefault(tuple(factor.is_turned for factor in use.factors), []).append(use)
    for ways in found.values():
        usual, *others = sorted(ways.values(), key=len, reverse=True)
        if len(others) != 1 or len(others[0]) != 1:
            continue
        (odd,) = others[0]
        pairs = zip(odd.factors, usual[0].factors, strict=True)
        first, *more = (own for own, other in pairs if own.is_turned != other.is_turned)
        if not (more or first.is_turned or first.is_inverted) and (found_by := _rules(len(usual), odd)):
            what = (
                f"`{PART}` has a transpose here" if odd.factors[1:] else f"one of two `{PART}` is transposed"
            )
            message = f"in the {len(usual)} other products like this one, {what}"
            yield odd.side, Oddity(first.base, message, found_by)
