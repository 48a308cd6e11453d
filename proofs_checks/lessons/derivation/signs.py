"""Why a term is semidefinite, definite or invertible, where its form and the hypotheses show it at sight."""

from collections.abc import Iterable
from typing import NamedTuple

from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO, Judgement
from proofs_checks.lessons.derivation.record import Record
from theory.language import Fact, Term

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
        return fact and [fact]

    def sign(self, term: Term) -> Sign | None:
        """None where the term is not semidefinite at sight."""
        if grounds := self._stated(SEMIDEFINITE, self.poly(term)):
            more = self._stated(INVERTIBLE, self.poly(term))
            return Sign(bool(more), grounds + (more or []))
        args = term.args
        match term.op:
            case "number" | "identity" | "size" | "zeros":
                return Sign(bool(self.poly(term)), [])
            case "ref" | "transpose" | "pinv" | "sqrt" | "tr" | "det" | "lmax" | "lmin":
                return self.sign(args[0])
            case "inverse":
                return (sign := self.sign(args[0])) and Sign(True, sign.grounds)
            case "norm" | "rank":
                return Sign(False, [])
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
        """Z' F Z, by peeling off the first factor with the last."""
        if len(parts) < 2:
            return self.sign(parts[0]) if parts else Sign(True, [])
        if self.poly(parts[0]) != self.poly(parts[-1]).T or not (inner := self._sandwich(parts[1:-1])):
            return None
        grounds = self._injective(parts[-1]) if inner.strict else None
        return Sign(grounds is not None, inner.grounds + (grounds or []))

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
