"""Simpler equations that imply a link which the claim language cannot say."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from theory.language import Relation, Term, builders, subterms
from theory.language.operators import BINDERS, MOMENTS
from theory.notes import trees
from theory.notes.symbols import Notation


class Reduction(NamedTuple):
    """`relation` must hold for all values of the `bound` letters."""

    relation: Relation
    bound: frozenset[str] = frozenset()
    is_within_unknown: bool = False  # so it may fail though the link holds, as in f(x) = f(-x)
    signed: frozenset[str] = frozenset()  # those of an integral that starts below zero


def _bound(notation: Notation, term: Term) -> frozenset[str]:
    if term.op == "derivative":
        return frozenset([notation.symbol(trees.variable_of(term).value).key]) | notation.letters(
            term.args[1]
        )
    if call := term.op == "name" and notation.calls.get(term.value):
        return call.bound
    return frozenset([term.value.letter] if term.op in BINDERS else ())


def _parts(notation: Notation, term: Term) -> tuple[object, tuple[Term, ...]]:
    """What a term does, and what to."""
    if call := term.op == "name" and notation.calls.get(term.value):
        return (notation.symbol(term.value).head, call.template, call.bound), call.parts
    return (term.op, term.value), tuple(builders.factors(term)) if term.op == "mul" else term.args


def _inside(notation: Notation, relation: Relation) -> Reduction | None:
    """`c f(a) = c f(b)` follows from `a = b`, whatever `f` is."""
    left, right = relation.terms
    while True:
        (one, olds), (other, news) = _parts(notation, left), _parts(notation, right)
        pairs = [(old, new) for old, new in zip(olds, news, strict=False) if not _is_same(old, new)]
        if one != other or len(olds) != len(news) or len(pairs) != 1:
            return None
        if left.op == "derivative" and pairs[0][0] is left.args[1]:
            return None
        if left.op in ("name", "exp", "log", "derivative", *BINDERS, *MOMENTS):
            call = notation.calls.get(left.value) if left.op == "name" else None
            is_unknown = (left.op in MOMENTS and left.op != "E") or bool(call and not call.linear)
            bound = _bound(notation, left)
            signed = bound if call and "_ { -" in notation.symbol(left.value).label else frozenset()
            return Reduction(Relation("=", *pairs[0], relation.span), bound, is_unknown, signed)
        left, right = pairs[0]


def _is_same(left: Term, right: Term) -> bool:
    return builders.flattened(left) == builders.flattened(right)


def turned(notation: Notation, relation: Relation) -> Relation | None:
    """With gradients as rows. That in a matrix is not turned, since a lost transpose would look the same."""
    variables = [trees.variable_of(term) for term in subterms(relation.terms) if term.op == "derivative"]
    if not variables or any(notation.symbol(variable.value).capital for variable in variables):
        return None

    def turn(term: Term) -> Term:
        return replace(term, value="turned") if term.op == "derivative" else term

    return replace(
        relation, left=trees.rewrite(relation.left, turn), right=trees.rewrite(relation.right, turn)
    )


def reductions(notation: Notation, relation: Relation) -> Iterator[Reduction]:
    """Ever simpler equations, from under one operator or function after another."""
    last = Reduction(relation)
    while new := _inside(notation, last.relation):
        last = Reduction(
            new.relation,
            last.bound | new.bound,
            last.is_within_unknown or new.is_within_unknown,
            last.signed | new.signed,
        )
        yield last
