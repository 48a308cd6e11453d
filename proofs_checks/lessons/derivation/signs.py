"""Why a term is semidefinite, definite or invertible, where its form and the hypotheses show it at sight."""

from collections.abc import Iterable
from typing import NamedTuple

from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO, Judgement
from proofs_checks.lessons.derivation.reasons import phrase, since
from proofs_checks.lessons.derivation.record import Record
from theory.language import Fact, Property, Term

Grounds = list[Fact]


class Sign(NamedTuple):
    """That a term is semidefinite on some `grounds`, and definite if `strict`."""

    strict: bool
    grounds: Grounds


def _together(parts: Iterable[Grounds | None]) -> Grounds | None:
    found = list(parts)
    return None if None in found else [fact for part in found for fact in part or ()]


def _every(signs: list[Sign | None], is_sum: bool = False) -> Sign | None:
    found = [sign for sign in signs if sign]
    strict = (any if is_sum else all)(sign.strict for sign in found)
    return Sign(strict, [x for sign in found for x in sign.grounds]) if len(found) == len(signs) else None


def _factors(term: Term) -> list[Term]:
    if term.op in ("mul", "scale"):
        inner = term.op == "mul" and term.shape.is_scalar
        return [term] if inner else [part for arg in term.args for part in _factors(arg)]
    return [term]


class Signs:
    def __init__(self, record: Record) -> None:
        self.record, self.poly = record, record.translator.poly

    def _stated(self, kind: str, poly: Poly) -> Grounds | None:
        givens = self.record.givens
        fact = givens.get(Judgement(kind, poly)) or givens.get(Judgement(kind, poly.T))
        return [fact] if fact else None

    def sign(self, term: Term) -> Sign | None:
        """None where the term is not semidefinite at sight."""
        if grounds := self._stated(SEMIDEFINITE, self.poly(term)):
            more = self._stated(INVERTIBLE, self.poly(term))
            return (term.op == "scale" and self._by_form(term)) or Sign(bool(more), grounds + (more or []))
        return self._by_form(term)

    def at_sight(self, term: Term, strict: bool = False) -> str:
        """Why a term is semidefinite, or definite if `strict`. Empty if it is not so at sight."""
        sign = self.sign(term)
        if sign is None or (strict and not sign.strict):
            return ""
        while term.op in ("ref", "div"):
            term = term.args[0]
        form = ""
        if not self._stated(SEMIDEFINITE, self.poly(term)):
            matrices = [x for x in _factors(term) if not x.shape.is_scalar]
            if term.op == "add":
                form = "a sum of semidefinite terms" + (", not all singular" if strict else "")
            elif len(matrices) > 1 or term.op in ("mul", "power"):
                form = "a square" + (" that vanishes only at 0" if strict else "")
        return phrase(form, since(sign.grounds)) or "it cannot be negative"

    def why_invertible(self, judgement: Judgement, fact: Fact | None = None) -> str:
        """Why the matrix of a judgement is invertible. `fact` is how the claim writes that."""
        record = self.record
        if judgement in record.givens:
            return since([record.givens[judgement]])
        if isinstance(fact, Property) and self.poly(fact.term) == judgement.poly:
            if (sign := self.sign(fact.term)) and sign.strict:
                adjective = "positive" if fact.term.shape.is_scalar else "positive definite"
                return phrase(f"it is {adjective}", since(sign.grounds))
            if grounds := self.invertible(fact.term):
                return since(grounds)
        theorem = record.theorems.get(judgement)
        origins = [record.origins[x] for x in record.ancestry(theorem, whole=False)] if theorem else []
        if origins and origins[-1].law == "one_sided_inverse" and not judgement.poly.is_scalar:
            null_space = any(origin.rule == "unfold" for origin in origins)
            how = "it sends no nonzero vector to 0" if null_space else "it has a one-sided inverse"
            return phrase(how, since(record.hypotheses_of(judgement)))
        return record.summary(judgement, otherwise="it is a nonzero multiple of I")

    def _by_form(self, term: Term) -> Sign | None:
        args = term.args
        match term.op:
            case "number" | "identity" | "size" | "zeros":
                return Sign(bool(self.poly(term)), [])
            case "ref" | "transpose" | "pinv" | "sqrt" | "tr" | "det" | "lmax" | "lmin":
                return self.sign(args[0])
            case "inverse":
                return (sign := self.sign(args[0])) and Sign(True, sign.grounds)
            case "norm" | "rank":
                Z = self.poly(args[0])
                stated = self._stated(INVERTIBLE, Z.algebra.trace(Z.T * Z)) if term.op == "norm" else None
                return Sign(bool(stated), stated or [])
            case "add" | "diag" | "div" | "kron":
                return _every([self.sign(arg) for arg in args], is_sum=term.op == "add")
            case "power":
                if term.value % 2 == 0 and self.poly(args[0]) == self.poly(args[0]).T:
                    grounds = self.invertible(args[0])
                    return Sign(grounds is not None, grounds or [])
                return self.sign(args[0])
            case "mul" | "scale":
                parts = [x for arg in args for x in _factors(arg)]
                scalars = [self.sign(x) for x in parts if x.shape.is_scalar]
                return _every([*scalars, self._sandwich([x for x in parts if not x.shape.is_scalar])])
        return None

    def _sandwich(self, parts: list[Term]) -> Sign | None:
        """Z' F Z, by peeling off the first factor with as many of the last as make its transpose."""
        if len(parts) < 2:
            return self.sign(parts[0]) if parts else Sign(True, [])
        Z = self.poly(parts[-1])
        for count in range(1, len(parts)):
            if self.poly(parts[0]) == Z.T and (inner := self._sandwich(parts[1:-count])):
                grounds = _together(map(self._injective, parts[-count:])) if inner.strict else None
                return Sign(grounds is not None, inner.grounds + (grounds or []))
            Z = self.poly(parts[-count - 1]) * Z
        return None

    def _injective(self, term: Term) -> Grounds | None:
        """That its columns are independent."""
        Z = self.poly(term)
        if Z.is_square:
            return self.invertible(term)
        gram = Z.T * Z
        if grounds := self._stated(INVERTIBLE, gram) or self._stated(ZERO, gram - Z.algebra.identity(Z.cols)):
            return grounds
        if term.op == "block" and term.value[1] == 1:
            return next((found for arg in term.args if (found := self._injective(arg)) is not None), None)
        return _together(map(self._injective, term.args)) if term.op in ("ref", "mul") else None

    def invertible(self, term: Term) -> Grounds | None:
        A = self.poly(term)
        if not A.is_square:
            return None
        if grounds := self._stated(INVERTIBLE, A) or self._stated(ZERO, A.T * A - A.algebra.identity(A.cols)):
            return grounds
        if term.op == "inverse":
            return self.invertible(term.args[0]) or []
        if (sign := self.sign(term)) and sign.strict:
            return sign.grounds
        keeps = ("ref", "transpose", "neg", "power", "mul", "scale", "div", "diag", "kron", "det")
        return _together(map(self.invertible, term.args)) if term.op in keeps else None
