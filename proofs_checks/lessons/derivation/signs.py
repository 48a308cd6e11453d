"""Why a term is semidefinite, definite or invertible, where its form and the hypotheses show it at sight."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from proofs_checks.algebra.known import Known
from proofs_checks.kernel import Rejected
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO, Judgement
from proofs_checks.lessons.derivation.reasons import phrase, since
from theory.language import Fact, Property, Term
from theory.language.builders import negated

Grounds = list[Fact]


class Sign(NamedTuple):
    """That a term is semidefinite on some `grounds`, and definite on some `more`, unless that is None."""

    grounds: Grounds
    more: Grounds | None = None

    @property
    def strict(self) -> bool:
        return self.more is not None

    def why(self, strict: bool) -> Grounds:
        return self.grounds + (self.more or []) if strict else self.grounds


def _together(parts: Iterable[Grounds | None]) -> Grounds | None:
    found = list(parts)
    return None if None in found else [fact for part in found for fact in part or ()]


def _every(signs: list[Sign | None], is_sum: bool = False) -> Sign | None:
    found = [sign for sign in signs if sign]
    if len(found) < len(signs):
        return None
    grounds, mores = [x for sign in found for x in sign.grounds], [sign.more for sign in found]
    fewest = min((x for x in mores if x is not None), key=lambda x: len(set(x) - set(grounds)), default=None)
    return Sign(grounds, fewest if is_sum else _together(mores))


def _factors(term: Term) -> list[Term]:
    if term.op in ("mul", "scale"):
        inner = term.op == "mul" and term.shape.is_scalar
        return [term] if inner else [part for arg in term.args for part in _factors(arg)]
    return [term]


def _is_difference_of_squares(term: Term) -> bool:
    if not term.shape.is_scalar or len(term.args) != 2 or term.args[1].op != "neg":
        return False
    parts = term.args[0], term.args[1].args[0]
    return all((x.op, x.value) in (("power", 2), ("number", 1)) for x in parts) and parts[1].op == "power"


def _as_square(term: Term, strict: bool) -> str:
    """What kind of square a semidefinite product is."""
    inner = [x for x in _factors(term) if x.op == "mul"] or [term]
    size = len([y for x in inner[0].args for y in _factors(x) if not y.shape.is_scalar])
    has_middle = inner[0].op in ("mul", "scale") and size % 2
    if term.shape.is_scalar and has_middle:
        return "a quadratic form in a " + (
            "definite matrix, at a nonzero vector" if strict else "semidefinite matrix"
        )
    if term.shape.is_scalar:
        return "a square" + (" that is not 0" if strict else "")
    if has_middle:
        return "a product `Z' F Z` with `F` " + (
            "definite and `Z` of full column rank" if strict else "semidefinite"
        )
    return "a Gram matrix" + (" of independent columns" if strict else "")


class Signs:
    """From the hypotheses, and some facts that were `shown`."""

    def __init__(self, known: Known, shown: Iterable[Fact] = ()) -> None:
        self.poly, self.givens = known.translator.poly, dict(known.givens)
        known.refill()
        for fact in shown:
            with suppress(Rejected):
                for judgement in known.translator.judgements(fact):
                    self.givens.setdefault(judgement, fact)

    def _stated(self, kind: str, poly: Poly) -> Grounds | None:
        fact = self.givens.get(Judgement(kind, poly)) or self.givens.get(Judgement(kind, poly.T))
        return [fact] if fact else None

    def sign(self, term: Term) -> Sign | None:
        """None where the term is not semidefinite at sight."""
        if grounds := self._stated(SEMIDEFINITE, self.poly(term)):
            stated = Sign(grounds, self._stated(INVERTIBLE, self.poly(term)))
            seen = self._by_form(term) if term.op in ("scale", "power", "mul", "identity") else None
            return seen if seen and seen.strict >= stated.strict else stated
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
            parts = _factors(term)
            matrices = [x for x in parts if not x.shape.is_scalar]
            if term.op == "add" and term.shape.is_scalar:
                form = "no term is negative" + (" and one is positive" if strict else "")
            elif term.op == "add":
                form = "a sum of semidefinite terms" + (", one of them definite" if strict else "")
            elif any(x.op == "tr" for x in parts):
                form = f"the trace of a {'definite' if strict else 'semidefinite'} matrix"
            elif any(x.op == "select" for x in parts) and not matrices:
                form = f"a diagonal entry of a {'definite' if strict else 'semidefinite'} matrix"
            elif len(matrices) > 1 or (not matrices and any(x.op in ("mul", "power") for x in parts)):
                form = _as_square(term, strict)
        return phrase(form, since(sign.why(strict))) or "it cannot be negative"

    def _by_form(self, term: Term) -> Sign | None:
        args = term.args
        match term.op:
            case "number" | "identity" | "size" | "zeros" | "exp" | "pi":
                return Sign([], [] if self.poly(term) else None)
            case "ref" | "transpose" | "pinv" | "sqrt" | "tr" | "det" | "lmax" | "lmin":
                return self.sign(args[0])
            case "select" if args[0].op == "eig":
                return self.sign(args[0].args[0])
            case "select" if args[1] == args[2]:
                return self.sign(args[0])
            case "sum":
                return self.sign(args[1])
            case "inverse":
                return (sign := self.sign(args[0])) and Sign(sign.why(True), [])
            case "norm" | "rank":
                Z = self.poly(args[0])
                return Sign(
                    [], self._stated(INVERTIBLE, Z.algebra.trace(Z.T * Z)) if term.op == "norm" else None
                )
            case "add" if _is_difference_of_squares(term):
                first, second = (x.args[0] if x.op == "power" else x for x in (args[0], args[1].args[0]))
                return _every([self.sign(Term("add", (first, x))) for x in (second, negated(second))])
            case "add" | "diag" | "div" | "kron":
                return _every([self.sign(arg) for arg in args], is_sum=term.op == "add")
            case "power":
                if term.value % 2 == 0 and self.poly(args[0]) == self.poly(args[0]).T:
                    return Sign([], self.invertible(args[0]))
                return self.sign(args[0])
            case "mul" | "scale":
                parts = [x for arg in args for x in _factors(arg)]
                scalars = [self.sign(x) for x in parts if x.shape.is_scalar]
                return _every([*scalars, self._sandwich([x for x in parts if not x.shape.is_scalar])])
        return None

    def _sandwich(self, parts: list[Term]) -> Sign | None:
        """Z' F Z, by peeling off the first factor with as many of the last as make its transpose."""
        if len(parts) < 2:
            return self.sign(parts[0]) if parts else Sign([], [])
        Z = self.poly(parts[-1])
        for count in range(1, len(parts)):
            if self.poly(parts[0]) == Z.T and (inner := self._sandwich(parts[1:-count])):
                return Sign(inner.grounds, _together([inner.more, *map(self._injective, parts[-count:])]))
            Z = self.poly(parts[-count - 1]) * Z
        return None

    def _injective(self, term: Term) -> Grounds | None:
        """That its columns are independent."""
        Z = self.poly(term)
        if Z.is_square:
            return self.invertible(term)
        if term.op == "ones":
            return []
        gram = Z.T * Z
        if grounds := self._stated(INVERTIBLE, gram) or self._stated(ZERO, gram - Z.algebra.identity(Z.cols)):
            return grounds
        if term.op == "select" and term.args[1].op == "all":
            return self._injective(term.args[0])
        if term.op == "block" and term.value[1] == 1:
            return next((found for arg in term.args if (found := self._injective(arg)) is not None), None)
        if term.op in ("ref", "mul") and (grounds := _together(map(self._injective, term.args))) is not None:
            return grounds
        return next(([x] for x in self.givens.values() if _has_among_its_columns(x, term)), None)

    def invertible(self, term: Term) -> Grounds | None:
        A = self.poly(term)
        if not A.is_square:
            return None
        if grounds := self._stated(INVERTIBLE, A) or self._stated(ZERO, A.T * A - A.algebra.identity(A.cols)):
            return grounds
        if term.op == "inverse":
            return self.invertible(term.args[0]) or []
        if (sign := self.sign(term)) and sign.strict:
            return sign.why(True)
        keeps = ("ref", "transpose", "neg", "power", "mul", "scale", "div", "diag", "kron", "det")
        return _together(map(self.invertible, term.args)) if term.op in keeps else None


def _has_among_its_columns(fact: Fact, part: Term) -> bool:
    """Whether it says that a matrix has full column rank, of which the part is a block of columns."""
    if not isinstance(fact, Property) or fact.name != "full column rank":
        return False
    whole = fact.term.args[0] if fact.term.op == "ref" else fact.term
    return whole.op == "block" and whole.value[0] == 1 and part in whole.args
