"""Multiplies out a raw term. What is claimed of the result is proved, so nothing here is trusted."""

from collections.abc import Iterable
from typing import NamedTuple

from theory.language import Term
from theory.language.builders import ONE_TERM, applied, is_zero, number, primed, product
from theory.notes.macros import Unreadable

_MOST_TERMS = 40
_HIGHEST_POWER = 4


class Monomial(NamedTuple):
    negative: bool
    factors: tuple[Term, ...]


def signed(negative: bool, term: Term) -> Term:
    return applied("neg", term) if negative else term


def product_of(parts: Iterable[Term]) -> Term:
    return product(part for part in parts if part != ONE_TERM)


def _reciprocal(term: Term) -> Monomial:
    if len(found := monomials(term)) != 1 or any(x.op == "transpose" for x in found[0].factors):
        return Monomial(False, (applied("div", ONE_TERM, term),))
    return Monomial(found[0].negative, tuple(applied("div", ONE_TERM, x) for x in found[0].factors))


def _times(ones: list[Monomial], others: list[Monomial]) -> list[Monomial]:
    if len(ones) * len(others) > _MOST_TERMS:
        raise Unreadable("it is too long when it is written out")
    return [Monomial(a.negative != b.negative, a.factors + b.factors) for a in ones for b in others]


def _logarithm(term: Term) -> Term | None:
    """That of a product, a quotient or a power, by the logarithms of its parts."""
    logs = [applied("log", arg) for arg in term.args]
    match term.op:
        case "mul":
            return applied("add", *logs)
        case "div":
            return applied("add", logs[0], applied("neg", logs[1]))
        case "inverse":
            return applied("neg", logs[0])
        case "power":
            return applied("mul", number(term.value), logs[0])
        case "sqrt":
            return applied("div", logs[0], number(2))
        case "realpower":
            return applied("mul", term.args[0], logs[1])
        case "exp":
            return term.args[0]
    return number(0) if term == ONE_TERM else None


def monomials(term: Term) -> list[Monomial]:
    """Raises Unreadable."""
    match term.op:
        case "add":
            return [each for arg in term.args for each in monomials(arg)]
        case "neg":
            return [Monomial(not negative, factors) for negative, factors in monomials(term.args[0])]
        case "mul":
            return _times(*map(monomials, term.args))
        case "div":
            return _times([_reciprocal(term.args[1])], monomials(term.args[0]))
        case "transpose":
            return [
                Monomial(
                    negative, tuple(x if x.op in ("number", "div") else primed(x) for x in factors[::-1])
                )
                for negative, factors in monomials(term.args[0])
            ]
        case "power" if term.value == 2 and term.args[0].op == "norm":
            return monomials(applied("mul", primed(term.args[0].args[0]), term.args[0].args[0]))
        case "power" if 1 < term.value <= _HIGHEST_POWER:
            found = base = monomials(term.args[0])
            for _ in range(term.value - 1):
                found = _times(found, base)
            return found
        case "log" if parts := _logarithm(term.args[0]):
            return monomials(parts)
    return [] if is_zero(term) else [Monomial(False, () if term == ONE_TERM else (term,))]
