"""Exponents that are nearly that of a normal density, whatever constant stands before them."""

from collections import Counter
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from proofs_checks.notes import rules
from proofs_checks.notes.findings import Blame
from proofs_checks.notes.laws.near import alarm, spelled
from proofs_checks.notes.laws.points import USUAL_COUNTS
from proofs_checks.notes.laws.rows import Row
from theory.language import Span, Term, builders, subterms
from theory.notes import trees
from theory.notes.symbols import Notation

WRAPPERS = ("transpose", "sum", "norm", "tr")
_POWERS = {"inverse": Fraction(-1), "sqrt": Fraction(1, 2)}


class Monomial(NamedTuple):
    """A number, times powers of symbols and of sums."""

    number: Fraction
    powers: dict[Term, Fraction]


def monomial(term: Term, wrappers: tuple[str, ...] = ()) -> Monomial:
    """As if all were scalars, and the `wrappers` were not there."""
    number, powers = Fraction(1), Counter[Term]()

    def gather(part: Term, power: Fraction) -> None:
        nonlocal number
        if part.op == "number" and part.value and power.denominator == 1:
            number *= part.value ** int(power)
        elif part.op == "neg" and power.denominator == 1:
            number *= (-1) ** abs(int(power))
            gather(part.args[0], power)
        elif part.op in ("mul", "div", *wrappers):
            for place, arg in enumerate(part.args):
                gather(arg, -power if place and part.op == "div" else power)
        elif part.op in ("power", "inverse", "sqrt"):
            gather(part.args[0], power * _POWERS.get(part.op, part.value))
        else:
            powers[part] += power  # type: ignore[assignment]

    gather(term, Fraction(1))
    return Monomial(number, {base: Fraction(power) for base, power in powers.items() if power})


def every_part(term: Term, notation: Notation) -> Iterator[Term]:
    """Those inside the arguments of a function or an integral too."""
    for part in subterms([term]):
        yield part
        call = notation.calls.get(part.value) if part.op == "name" else None
        for argument in call.parts if call else ():
            yield from every_part(argument, notation)


def _exponents(term: Term, notation: Notation) -> list[Term]:
    return [part.args[0] for part in every_part(term, notation) if part.op == "exp"]


def is_difference(term: Term) -> bool:
    return (
        term.op == "add"
        and any(part.op == "neg" for part in term.args)
        and bool(trees.names_in(term.args[0]))
    )


def _is_vector(difference: Term, notation: Notation) -> bool:
    lasts = [builders.factors(part.args[0] if part.op == "neg" else part)[-1] for part in difference.args]
    is_named = all(last.op == "name" for last in lasts)
    return is_named and not all(notation.symbol(last.value).capital for last in lasts)


def unturned(term: Term, span: Span, notation: Notation) -> Blame | None:
    """`u M u`, where u is a difference of vectors and M a matrix. Nobody writes scalars so."""
    for product in (part for part in every_part(term, notation) if part.op == "mul"):
        parts = builders.factors(product)
        for first, part in enumerate(parts):
            if not (part in parts[first + 2 :] and is_difference(part) and _is_vector(part, notation)):
                continue
            between = parts[first + 1 : parts.index(part, first + 2)]
            is_matrix = all(notation.symbol(name).capital for name in trees.names_in(between[0])[:1])
            is_plain = not any(x.op == "transpose" and x.args[0].op == "add" for x in parts)
            if is_matrix and is_plain and any(x.op in ("inverse", "transpose") for x in between):
                written = spelled(part, notation)
                message = f"this quadratic form has `{written}` on both sides, and no transpose"
                return alarm([rules.UNTURNED], span, message, "transpose one of them")
    return None


def _oddity(term: Term, notation: Notation, is_density: bool) -> str:
    """What keeps an exponent from being `-(x - m)^2 / (2 sigma^2)`, if only one thing does."""
    number, powers = monomial(term, WRAPPERS)
    differences = [base for base in powers if is_difference(base)]
    spreads = [x for x in powers if x.op == "name" and notation.symbol(x.value).letter in ("sigma", "Sigma")]
    others = [
        base for base in powers if base not in (*differences, *spreads, *map(builders.named, USUAL_COUNTS))
    ]
    if len(differences) != 1 or len(spreads) != 1 or others or notation.symbol(spreads[0].value).label:
        return ""
    linear = differences[0].args[0].op == "name" and not trees.has_op(term, "tr")
    for part in differences[0].args:
        linear &= (
            not trees.has_op(part, "power", "inverse", "norm") and len(monomial(part, WRAPPERS).powers) < 3
        )
        linear &= set(monomial(part, WRAPPERS).powers.values()) <= {1}
    if not linear:
        return ""
    difference, spread = (spelled(base, notation) for base in (*differences, *spreads))
    degree, power = powers[differences[0]], powers[spreads[0]]
    usual = -1 if notation.symbol(spreads[0].value).capital else -2
    oddities = {
        f"`{difference}` is not squared": degree == 1,
        f"it is not divided by the variance, `{spread}{'^2' if usual == -2 else ''}`": power != usual,
        "it lacks its minus sign": number > 0,
        "it lacks its factor 1/2": abs(number) == 1,
    }
    found = [oddity for oddity, is_so in oddities.items() if is_so]
    if len(found) != 1 or degree not in (1, 2) or abs(number) not in (1, Fraction(1, 2)):
        return ""
    return found[0] if is_density or degree == 1 or power != usual else ""


def _lacks_half(exponent: Term, notation: Notation) -> bool:
    """Whether it has the terms `t' mu` and `t' Sigma t`."""
    degrees: list[Mapping[str, Fraction | int]] = []
    for number, powers in (monomial(part, WRAPPERS) for part in builders.summands(exponent)):
        symbols = {notation.symbol(x.value).letter: power for x, power in powers.items() if x.op == "name"}
        if number == 1 and len(symbols) == len(powers) == 2:
            degrees.append(symbols)
    return any(
        {letter: 1, "mu": 1} in degrees and {letter: 2, spread: power} in degrees
        for letter in ("t", "s", "u", "theta", "lambda")
        for spread, power in (("sigma", 2), ("Sigma", 1))
    )


def oddity_of(term: Term, notation: Notation, is_density: bool = True) -> str:
    """Outside a density, a sign or a factor 1/2 is nothing odd."""
    exponents = _exponents(term, notation) or (builders.summands(term) if is_density else [])
    return next(filter(None, (_oddity(exponent, notation, is_density) for exponent in exponents)), "")


def odd_kernel(row: Row, place: int) -> Blame | None:
    term, span, notation = row.written[place], row.chain.sides[place].span, row.notation
    if term is None:
        return None
    exponents = _exponents(term, notation)
    if any(_lacks_half(exponent, notation) for exponent in exponents):
        message = (
            "this is the moment generating function of a normal law, but its square lacks the factor 1/2"
        )
        return alarm([rules.GENERATING], span, message)
    is_density = bool(row.head and row.head.letter != "P") and len(exponents) == 1
    if oddity := oddity_of(term, notation, is_density):
        return alarm([rules.KERNEL], span, f"this exponent is that of a normal density, but {oddity}")
    return None
