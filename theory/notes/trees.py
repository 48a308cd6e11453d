"""Small operations on the raw terms of notes.

Besides the operators of the claim language they may hold these, which `lowering` turns into it: `sum` and
`prod` of one argument, whose value is a Range; `entry`, whose value is its subscripts; `derivative`, of a
function and a variable; and a moment whose value holds the names that it is conditional on.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from operator import is_
from typing import NamedTuple

from theory.language import Fact, Shape, Size, Term, show, subterms
from theory.language.builders import ZERO_TERM, factors, named
from theory.language.operators import BINDERS, MOMENTS


class Range(NamedTuple):
    """What a sum runs over: its index, and 1 to a size or else what the text `over` says."""

    letter: str
    size: Size | None
    over: str = ""
    letters: frozenset[str] = frozenset()  # those that its ends are written with

    @property
    def is_infinite(self) -> bool:
        """Whether it runs to infinity, or has only a lower end."""
        return "infty" in self.over or bool(re.fullmatch(r"(?:>=?|\\?geq?) \d", self.over))


def names_in(*terms: Term) -> list[str]:
    return [term.value for term in subterms(terms) if term.op == "name"]


def has_op(term: Term, *ops: str) -> bool:
    return any(part.op in ops for part in subterms([term]))


def occurrences(part: Term, whole: Term) -> int:
    return 1 if whole == part else sum(occurrences(part, arg) for arg in whole.args)


def outside_moments(term: Term) -> set[str]:
    """The names that a term writes outside every moment."""
    if term.op == "name":
        return {term.value}
    return set() if term.op in MOMENTS else set().union(*map(outside_moments, term.args))


def rewrite(term: Term, change: Callable[[Term], Term]) -> Term:
    """The term with `change` applied to each node, the parts first."""
    if not term.args:
        return change(term)
    args = tuple([rewrite(arg, change) for arg in term.args])
    same = all(map(is_, args, term.args))
    return change(term if same else Term(term.op, args, term.value, term.shape, term.span))


def substitute(term: Term, table: Mapping[Term, Term]) -> Term:
    return (
        rewrite(term, lambda part: replace(table[part], span=part.span) if part in table else part)
        if table
        else term
    )


def on_terms(fact: Fact, change: Callable[[Term], Term]) -> Fact:
    return fact.with_terms(map(change, fact.terms))


def variable_of(derivative: Term) -> Term:
    """The name in which it is taken, which may be written `x'` or `sigma^2`."""
    written = derivative.args[1]
    return (
        written.args[0]
        if written.op == "transpose" or (written.op, written.value) == ("power", 2)
        else written
    )


def has_odd_derivative(*terms: Term) -> bool:
    """Whether one is taken in something other than a symbol, as an edit may leave it."""
    return any(term.op == "derivative" and variable_of(term).op != "name" for term in subterms(terms))


def has_infinite_series(*terms: Term) -> bool:
    return any(isinstance(term.value, Range) and term.value.is_infinite for term in subterms(terms))


def differences(left: Term, right: Term) -> list[tuple[Term, Term]]:
    """The largest pairs of parts at which two terms differ."""
    if left == right:
        return []
    if not left.args or (left.op, left.value, len(left.args)) != (right.op, right.value, len(right.args)):
        return [(left, right)]
    return [pair for a, b in zip(left.args, right.args, strict=True) for pair in differences(a, b)]


def shown(term: Term, conditions: bool = False) -> Term:
    """A term that has not been lowered, in operators that the language prints."""

    def change(part: Term) -> Term:
        if part.op in BINDERS and isinstance(part.value, Range):
            ends = part.value.size or part.value.over
            return named(f"{part.op}({f'{part.value.letter} {ends}'.strip()}, {show(part.args[0])})")
        if part.op == "entry":
            return named(f"({show(part.args[0])})[{', '.join(part.value)}]")
        if part.op == "derivative":
            return named(f"diff({', '.join(map(show, part.args))})")
        if part.op == "zeros" and len(part.value or ()) < 2:
            return ZERO_TERM
        if part.op in MOMENTS and part.value and conditions:
            return Term("given", (replace(part, value=None), *map(named, part.value)))
        if part.op == "ones" and part.value is None:
            return replace(part, value=(Size.of("n"),))
        return replace(part, value=None) if part.op in MOMENTS else part

    return rewrite(term, change)


def unplaced(term: Term) -> Term:
    return rewrite(term, lambda part: replace(part, span=None))


def with_identity(term: Term, size: Size) -> Term:
    """Gives a size to each I that is alone, but for scalars, under a trace or a determinant."""

    def change(part: Term) -> Term:
        if part.op in ("tr", "det", "rank") and Term("identity") in factors(part.args[0])[-1:]:
            return substitute(part, {Term("identity"): Term("identity", value=(size,))})
        return part

    return rewrite(term, change)


def with_sized_zeros(block: Term, shapes: list[Shape]) -> Term:
    """A 0 whose whole row or column of blocks is zero has no neighbour to take its size from."""
    width, cells = block.value[1], list(block.args)
    for index, shape in enumerate(shapes):
        start = index - index % width
        if {ZERO_TERM} in (set(block.args[start : start + width]), set(block.args[index % width :: width])):
            cells[index] = Term("zeros", value=tuple(shape), span=cells[index].span)
    return replace(block, args=tuple(cells))
