"""Typed terms without their padding, so that two ways of writing the same thing compare equal.

A form has no bracket, no 0 or 1 that does nothing, and no operator that is undone at once. An `add` holds
unlike summands, a `scale` its scalars and then at most one matrix, and a `mul` a chain of matrices.
Forms are only compared. No verdict rests on one.
"""

from collections import defaultdict
from collections.abc import Container, Iterable
from fractions import Fraction
from typing import NamedTuple

from theory.language import Distribution, Fact, Property, Quantified, Relation, Shape, Term, subterms
from theory.language.builders import is_zero, number
from theory.language.properties import DEFINITE, SEMIDEFINITE

_SIGNS = {"positive": DEFINITE, "nonnegative": SEMIDEFINITE}
COMPARISONS = ("zero", "nonzero", DEFINITE, SEMIDEFINITE)


def zero(shape: Shape) -> Term:
    return Term("zeros", shape=shape)


def _one(shape: Shape) -> Term:
    return number(1) if shape.is_scalar else Term("identity", shape=shape)


def coefficient(form: Term) -> tuple[Fraction, Term]:
    """Its numerical factor, and the rest of it."""
    if form.op == "number":
        return form.value, number(1)
    if form.op != "scale" or form.args[0].op != "number":
        return Fraction(1), form
    first, *rest = form.args
    return first.value, rest[0] if len(rest) == 1 else Term("scale", tuple(rest), shape=form.shape)


def _product(factors: Iterable[Term], shape: Shape) -> Term:
    times, scalars, chain = Fraction(1), list[Term](), list[Term]()
    for factor in (part for each in factors for part in (each.args if each.op == "scale" else [each])):
        if factor.op == "zeros":
            return zero(shape)
        if factor.op == "number":
            times *= factor.value
        elif factor.shape.is_scalar:
            scalars.append(factor)
        elif factor.op != "identity":
            chain += factor.args if factor.op == "mul" else [factor]
    if len(chain) > 1:
        chain = [Term("mul", tuple(chain), shape=shape)]
    if not chain and not shape.is_scalar:
        chain = [_one(shape)]
    parts = sorted([*scalars, *chain], key=lambda part: (not part.shape.is_scalar, hash(part)))
    if len(parts) == 1 and parts[0].op == "add" and times != 1:
        return _sum((_product([number(times), part], shape) for part in parts[0].args), shape)
    if times != 1 or not parts:
        parts.insert(0, number(times))
    return parts[0] if len(parts) == 1 else Term("scale", tuple(parts), shape=shape)


def _sum(summands: Iterable[Term], shape: Shape) -> Term:
    alike: dict[Term, Fraction] = defaultdict(Fraction)
    for summand in (part for each in summands for part in (each.args if each.op == "add" else [each])):
        times, rest = coefficient(summand)
        alike[rest] += times
    parts = [_product([number(c), rest], shape) for rest, c in alike.items() if c and rest.op != "zeros"]
    if len(parts) > 1:
        return Term("add", tuple(sorted(parts, key=hash)), shape=shape)
    return parts[0] if parts else zero(shape)


def _negative(form: Term) -> Term:
    return _product([number(-1), form], form.shape)


def _inverse(form: Term) -> Term:
    if form.op == "number":
        return number(1 / form.value)
    if form.op in ("inverse", "identity"):
        return form.args[0] if form.args else form
    return Term("inverse", (form,), shape=form.shape)


def transposed(form: Term, inwards: bool = False) -> Term:
    shape = Shape(form.shape.cols, form.shape.rows)
    if form.shape.is_scalar or form.op == "identity":
        return form
    if form.op == "transpose":
        return form.args[0]
    if inwards and form.op in ("mul", "scale", "add", "inverse"):
        parts = [transposed(part, inwards) for part in reversed(form.args)]
        if form.op == "inverse":
            return _inverse(parts[0])
        return _sum(parts, shape) if form.op == "add" else _product(parts, shape)
    return Term("transpose", (form,), shape=shape)


def form_of(term: Term, kept: Container[str] = (), inwards: bool = False) -> Term:
    """Defines are written out, but for those that are `kept`. Transposes may be taken `inwards`, to names."""
    forms: dict[Term, Term] = {}
    for part in subterms([term]):
        args, shape = tuple(forms[arg] for arg in part.args), part.shape
        match part.op:
            case "ref":
                form = Term("ref", value=part.value, shape=shape) if part.value in kept else args[0]
            case _ if is_zero(part):
                form = zero(shape)
            case "identity":
                form = _one(shape)
            case "add":
                form = _sum(args, shape)
            case "neg":
                form = _negative(args[0])
            case "mul" | "scale":
                form = _product(args, shape)
            case "power":
                form = _product(args * part.value, shape)
            case "div":
                form = _product([args[0], _inverse(args[1])], shape)
            case "inverse":
                form = _inverse(args[0])
            case "transpose":
                form = transposed(args[0], inwards)
            case _:
                form = Term("Cov" if part.op == "Var" else part.op, args, part.value, shape)
        forms[part] = form
    return forms[term]


class Said(NamedTuple):
    """A fact, in forms. One of the COMPARISONS has two sides, the larger first."""

    kind: str
    sides: tuple[Term, ...]

    @property
    def difference(self) -> Term:
        large, small = self.sides
        return _sum([large, _negative(small)], large.shape)

    def says(self, other: "Said") -> bool:
        """Whether they are the same, once terms are moved from side to side."""
        if self.kind != other.kind or self.kind not in COMPARISONS:
            return self == other
        difference, wanted = self.difference, other.difference
        return difference == wanted or (self.kind in ("zero", "nonzero") and _negative(difference) == wanted)


def _equations(name: str, A: Term) -> list[tuple[Term, Term]]:
    """Those that define a property, if any do."""
    match name:
        case "symmetric":
            return [(transposed(A), A)]
        case "skew":
            return [(transposed(A), _negative(A))]
        case "idempotent":
            return [(_product([A, A], A.shape), A)]
        case "projector":
            return _equations("symmetric", A) + _equations("idempotent", A)
        case "orthogonal" | "orthonormal columns":
            shape = Shape(A.shape.cols, A.shape.cols)
            return [(_product([transposed(A), A], shape), _one(shape))]
    return []


def said(fact: Fact, kept: Container[str] = (), inwards: bool = False) -> list[Said]:
    if isinstance(fact, Quantified):
        parts = (
            Term(
                "and", tuple(Term(one.kind, one.sides) for each in part for one in said(each, kept, inwards))
            )
            for part in fact.body.parts
        )
        return [Said(" ".join([fact.quantifier, *fact.body.arrows]), (*fact.bound, *parts))]
    terms = fact.operands if isinstance(fact, Relation) else fact.terms
    sides = tuple(form_of(term, kept, inwards) for term in terms)
    kind = _SIGNS.get(fact.kind, fact.kind)
    if isinstance(fact, Property):
        if kind in COMPARISONS:
            return [Said(kind, (sides[0], zero(sides[0].shape)))]
        if equations := _equations(kind, sides[0]):
            return [Said("zero", pair) for pair in equations]
    if isinstance(fact, Distribution):
        kind = f"{fact.family} of {len(fact.parameters)}"
    return [Said(kind, sides)]
