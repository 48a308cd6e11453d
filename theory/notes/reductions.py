"""Simpler equations that imply a link which the claim language cannot say."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from theory.language import Relation, Term, builders, subterms
from theory.language.operators import BINDERS, MOMENTS
from theory.notes import trees
from theory.notes.dependence import letters_behind, may_be_integrated
from theory.notes.knowledge import Knowledge
from theory.notes.symbols import Notation, Symbol


class Reduction(NamedTuple):
    """`relation` must hold for all values of the `bound` letters."""

    relation: Relation
    bound: frozenset[str] = frozenset()
    is_within_unknown: bool = False  # so it may fail though the link holds, as in f(x) = f(-x)
    signed: frozenset[str] = frozenset()  # those of an integral that starts below zero


class _Applied(NamedTuple):
    """A linear operator, what it is applied to, and the letters that may not be moved out of it."""

    operator: object
    operand: Term
    bound: frozenset[str]
    is_opaque: bool = False  # so only numbers may be


def _bound(notation: Notation, term: Term) -> frozenset[str]:
    if term.op == "derivative":
        return frozenset([notation.symbol(trees.variable_of(term).value).key]) | notation.letters(
            term.args[1]
        )
    if call := term.op == "name" and notation.calls.get(term.value):
        return call.bound
    return frozenset([term.value.letter] if term.op in BINDERS else ())


def _linear(notation: Notation, term: Term) -> _Applied | None:
    if term.op == "sum":
        return _Applied(term.value, term.args[0], _bound(notation, term))
    if term.op in ("E", "derivative"):
        return _Applied((term.op, term.value, term.args[1:]), term.args[0], _bound(notation, term), True)
    call = notation.calls.get(term.value) if term.op == "name" else None
    if call and call.linear:
        # In `∫ f g dx` the symbols are functions, whose variable is left out.
        is_opaque = call.bound.isdisjoint(notation.letters(call.parts[0]))
        return _Applied(notation.symbol(term.value).head, call.parts[0], call.bound, is_opaque)
    return None


def _is_constant(knowledge: Knowledge, factor: Term, applied: _Applied) -> bool:
    """Whether a factor may be moved under an operator."""
    notation, names = knowledge.notation, trees.names_in(factor)
    if applied.is_opaque:
        return not notation.letters(factor)
    if not applied.bound.isdisjoint(notation.letters(factor) | letters_behind(knowledge, factor)):
        return False
    is_sum = isinstance(applied.operator, trees.Range)
    return is_sum or all(may_be_integrated(knowledge, name, applied.bound) for name in names)


def _under(knowledge: Knowledge, term: Term, found: list[_Applied]) -> Term | None:
    """A linear combination of applied operators, with each operand in its place."""
    if applied := _linear(knowledge.notation, term):
        found.append(applied)
        return applied.operand
    if term.op in ("add", "neg"):
        args = [_under(knowledge, arg, found) for arg in term.args]
        return None if None in args else replace(term, args=tuple(filter(None, args)))
    if term.op not in ("mul", "div"):
        return None
    for place in range(2 if term.op == "mul" else 1):
        before, other = len(found), term.args[1 - place]
        inner = _under(knowledge, term.args[place], found)
        if inner and all(_is_constant(knowledge, other, applied) for applied in found[before:]):
            return replace(term, args=(other, inner) if place else (inner, other))
        del found[before:]
    return None


def _without_common(relation: Relation) -> Relation:
    """Without the terms that both sides have."""
    left, right = (builders.summands(builders.flattened(side)) for side in relation.terms)
    for term in list(left):
        if term in right and len(left) > 1 < len(right):
            left.remove(term)
            right.remove(term)
    return replace(relation, left=builders.total(left), right=builders.total(right))


def _termwise(knowledge: Knowledge, relation: Relation) -> Reduction | None:
    """`c ∫ f + ∫ g = ∫ h` follows from `c f + g = h`. So under a sum, a mean, a derivative or a limit."""
    found: list[_Applied] = []
    left, right = (_under(knowledge, side, found) for side in _without_common(relation).terms)
    if not (left and right) or len({applied.operator for applied in found}) != 1:
        return None
    operator, bound = found[0].operator, found[0].bound
    is_signed = isinstance(operator, Symbol) and "_ { -" in operator.label
    return Reduction(
        replace(relation, left=left, right=right), bound, signed=bound if is_signed else frozenset()
    )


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
            is_unknown = left.op in MOMENTS or (left.op == "name" and not _linear(notation, left))
            return Reduction(Relation("=", *pairs[0], relation.span), _bound(notation, left), is_unknown)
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


def reductions(knowledge: Knowledge, relation: Relation) -> Iterator[Reduction]:
    """Ever simpler equations, from under one operator or function after another."""
    last = Reduction(relation)
    while new := _termwise(knowledge, last.relation) or _inside(knowledge.notation, last.relation):
        last = Reduction(
            new.relation,
            last.bound | new.bound,
            last.is_within_unknown or new.is_within_unknown,
            last.signed | new.signed,
        )
        yield last
