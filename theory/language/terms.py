"""The inert tree. Nothing simplifies while it is built.

A reader makes *raw* terms. Shape checking returns the same tree *typed*: each node has its shape, a
`name` has become a `var`, `size` or `ref`, and products and diagonals have been told apart. `operators`
says what the arguments and the value of each node are.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from theory.language.sizes import SCALAR, Shape
from theory.language.source import Problem, Span

ROOTS = (1, 2, 4, 8)  # the denominators of the exponents that a matrix may have
_MOST_KEPT = 500  # nodes, in a term that keeps its subterms


@dataclass(slots=True, init=False, eq=False)
class Term:
    """One node. Terms that differ only in where they were written are equal. A raw `shape` means nothing.

    A term is never changed. It is not frozen only because that triples the cost of making one.
    """

    op: str
    args: tuple["Term", ...]
    value: Any
    shape: Shape
    span: Span | None = field(repr=False)
    depth: int = field(init=False, repr=False)
    nodes: int = field(init=False, repr=False)
    digest: int = field(init=False, repr=False)
    _below: dict["Term", None] | None = field(init=False, repr=False)  # its subterms, once they are asked for

    def __init__(
        self,
        op: str,
        args: tuple["Term", ...] = (),
        value: Any = None,
        shape: Shape = SCALAR,
        span: Span | None = None,
    ) -> None:
        self.op, self.args, self.value, self.shape, self.span = op, args, value, shape, span
        depth, nodes = 0, 1
        digest = hash((op, value.as_integer_ratio() if op == "number" else value, shape))
        for arg in args:
            if arg.depth > depth:
                depth = arg.depth
            nodes += arg.nodes
            digest = hash((digest, arg.digest))
        self.depth, self.nodes, self.digest, self._below = depth + 1, nodes, digest, None

    def __hash__(self) -> int:
        return self.digest

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Term)
            and self.digest == other.digest
            and self.op == other.op
            and self.value == other.value
            and self.shape == other.shape
            and self.args == other.args
        )

    def __reduce__(self) -> tuple[Any, ...]:
        # Hashes differ between processes, so the digest is never carried over.
        return Term, (self.op, self.args, self.value, self.shape, self.span)


class Use(NamedTuple):
    """A define with parameters, and the raw arguments that it was given."""

    name: str
    arguments: tuple[Term, ...]


def raised(base: Term, exponent: Fraction, span: Span | None = None) -> Term:
    """The raw term for `base` to a power."""
    if exponent.denominator not in ROOTS:
        message = "an exponent is a whole number, a size, or a number of halves, quarters or eighths"
        raise Problem("syntax", message, span)
    term = base
    for _ in range(exponent.denominator.bit_length() - 1):
        term = Term("sqrt", (term,), span=span)
    if exponent < 0:
        term = Term("inverse", (term,), span=span)
    count = abs(exponent.numerator)
    return term if count == 1 and term is not base else Term("power", (term,), count, span=span)


def subterms(terms: Iterable[Term]) -> list[Term]:
    """Each distinct subterm once, through defines, with the parts before the whole."""
    seen: dict[Term, None] = {}
    for term in terms:
        if not term.args:
            seen[term] = None
        elif term.nodes > _MOST_KEPT:
            _visit([term], seen)
        else:
            if term._below is None:
                below: dict[Term, None] = {}
                _visit(term.args, below)
                term._below = below
            seen |= term._below  # which hashes nothing again
            seen[term] = None
    return list(seen)


def _visit(terms: Iterable[Term], seen: dict[Term, None]) -> None:
    for term in terms:
        if not term.args:
            seen[term] = None
        elif term not in seen:
            _visit(term.args, seen)
            seen[term] = None
