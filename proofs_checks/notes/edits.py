"""The slips of the pen: the relations that are one small edit away from a given one."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from theory.language import Relation, Size, Span, Term
from theory.notes.trees import apply, factors, product, regrouped, transposed

Edit = Callable[[Term], Iterator[Term]]
_TWO = Term("number", value=Fraction(2))


def transposes(term: Term) -> Iterator[Term]:
    if term.op == "transpose":
        yield term.args[0]
    elif term.op in ("name", "add", "mul", "block", "E", "ones", "sum", "Cov"):
        yield transposed(term)


def inverses(term: Term) -> Iterator[Term]:
    if term.op == "inverse":
        yield term.args[0]
    elif term.op in ("name", "add", "mul", "block", "sqrt", "sum"):
        yield apply("inverse", term)


def signs(term: Term) -> Iterator[Term]:
    if term.op == "add":
        for index, arg in enumerate(term.args):
            flipped = arg.args[0] if arg.op == "neg" else apply("neg", arg)
            yield replace(term, args=(*term.args[:index], flipped, *term.args[index + 1 :]))
    elif term.op == "neg":
        yield term.args[0]


def orders(term: Term) -> Iterator[Term]:
    """Two factors change places, or their transposes do."""
    if term.op == "mul":
        *before, left, right = factors(term)
        yield product([*before, right, left])
        if (left.op == "transpose") != (right.op == "transpose"):
            yield product([*before, transposed(left), transposed(right)])
        first, *rest = [*before, left]
        if rest and transposed(first) == right:
            yield product([right, *rest, first])


def amounts(scalars: Sequence[Term]) -> Edit:
    """A factor too many or too few, or a square."""

    def edit(term: Term) -> Iterator[Term]:
        if term.op == "mul":
            yield from term.args
        elif term.op in ("power", "div"):
            yield term.args[0]
        elif term.op == "name" and term in scalars:
            yield Term("power", (term,), 2)
        if term.op == "add":
            for index, arg in enumerate(term.args):
                for scalar in (_TWO, *scalars):
                    yield replace(
                        term, args=(*term.args[:index], product([scalar, arg]), *term.args[index + 1 :])
                    )

    return edit


def insertions(matrices: Sequence[Term]) -> Edit:
    """A factor that was dropped from a product."""

    def edit(term: Term) -> Iterator[Term]:
        if term.op == "mul":
            for matrix in matrices:
                yield product([term.args[0], matrix, term.args[1]])

    return edit


def exchanges(siblings: Mapping[str, Sequence[str]], sizes: Sequence[Size] = ()) -> Edit:
    """Another subscript on a symbol or on I."""

    def edit(term: Term) -> Iterator[Term]:
        if term.op == "name":
            yield from (replace(term, value=other) for other in siblings.get(term.value, ()))
        elif term.op == "identity" and term.value and term.value[0] in sizes:
            yield from (replace(term, value=(size,)) for size in sizes if size != term.value[0])

    return edit


def _everywhere(term: Term, edit: Edit, within: Span | None) -> Iterator[Term]:
    if within and term.span and not (term.span.start < within.end and within.start < term.span.end):
        return
    yield from edit(term)
    for index, arg in enumerate(term.args):
        for new in _everywhere(arg, edit, within):
            yield Term(
                term.op, (*term.args[:index], new, *term.args[index + 1 :]), term.value, span=term.span
            )


def edited(
    relation: Relation, edits: Sequence[Edit], factors: Sequence[Term] = (), within: Span | None = None
) -> Iterator[Relation]:
    """Each edit at each place that meets `within`, then each of `factors` before the right side."""
    op, left, right = relation.op, relation.left, relation.right
    for edit in edits:
        yield from (Relation(op, left, new) for new in _everywhere(right, edit, within))
        yield from (Relation(op, new, right) for new in _everywhere(left, edit, within))
    yield from (Relation(op, left, product([factor, right])) for factor in factors)


def is_trivial(relation: Relation) -> bool:
    """An edit that only makes the two sides the same explains nothing: it would mend any `A B = B A`."""
    return regrouped(relation.left) == regrouped(relation.right)
