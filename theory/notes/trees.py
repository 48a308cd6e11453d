"""Small operations on raw terms."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction

from theory.language import Fact, Shape, Size, Term, show, subterms
from theory.language.builders import ZERO_TERM, applied, chained, factors, named
from theory.language.operators import MOMENTS


def names_in(*terms: Term) -> list[str]:
    return [term.value for term in subterms(terms) if term.op == "name"]


def has_op(term: Term, *ops: str) -> bool:
    return any(part.op in ops for part in subterms([term]))


def outside_moments(term: Term) -> set[str]:
    """The names that a term writes outside every moment."""
    if term.op == "name":
        return {term.value}
    return set() if term.op in MOMENTS else set().union(*map(outside_moments, term.args))


def rewrite(term: Term, change: Callable[[Term], Term]) -> Term:
    """The term with `change` applied to each node, the parts first."""
    args = tuple(rewrite(arg, change) for arg in term.args)
    same = all(new is old for new, old in zip(args, term.args, strict=True))
    return change(term if same else replace(term, args=args))


def substitute(term: Term, table: Mapping[Term, Term]) -> Term:
    return (
        rewrite(term, lambda part: replace(table[part], span=part.span) if part in table else part)
        if table
        else term
    )


def on_terms(fact: Fact, change: Callable[[Term], Term]) -> Fact:
    return fact.with_terms(map(change, fact.terms))


def size_term(size: Size) -> Term:
    """A size as a number."""
    parts = []
    for names, count in sorted(size.terms, key=lambda term: term[1] < 0):
        numbers = [Term("number", value=Fraction(abs(count)))] * (abs(count) != 1 or not names)
        part = chained([*numbers, *map(named, names)])
        parts.append(applied("neg", part) if count < 0 else part)
    return parts[0] if len(parts) == 1 else applied("add", *parts)


def differences(left: Term, right: Term) -> list[tuple[Term, Term]]:
    """The largest pairs of parts at which two terms differ."""
    if left == right:
        return []
    if not left.args or (left.op, left.value, len(left.args)) != (right.op, right.value, len(right.args)):
        return [(left, right)]
    return [pair for a, b in zip(left.args, right.args, strict=True) for pair in differences(a, b)]


def shown(term: Term) -> Term:
    """An ill-formed term in operators that the language prints."""

    def change(part: Term) -> Term:
        if part.op == "sum":
            return named(f"sum({show(part.args[0])})")
        if part.op == "apply":
            return named(f"{part.value}({show(part.args[0])})")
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
