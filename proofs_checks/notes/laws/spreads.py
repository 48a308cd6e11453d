"""A variance where a standard deviation belongs, or a sample size where its root does."""

from fractions import Fraction
from typing import NamedTuple

from proofs_checks.notes import rules
from proofs_checks.notes.findings import Blame
from proofs_checks.notes.laws.kernels import every_part, monomial
from proofs_checks.notes.laws.near import alarm, spelled
from proofs_checks.notes.laws.points import USUAL_COUNTS
from proofs_checks.notes.laws.rows import Row
from theory.language import Term, builders
from theory.notes.distributions import family_of
from theory.notes.symbols import Notation

_HALF = Fraction(1, 2)
_QUANTILES = ("z", "Z", "epsilon", "Phi")
_OF_A_MEAN = (
    (2, -_HALF),
    (1, -1),
    (_HALF, -_HALF),
)  # powers that are neither its variance nor the root of that


class Spread(NamedTuple):
    """A product with the powers of one spread and of the sample size."""

    symbol: Term
    powers: tuple[Fraction, Fraction]
    number: Fraction
    others: dict[Term, Fraction]


def _letter(term: Term, notation: Notation) -> str:
    return notation.symbol(term.value).letter if term.op == "name" else ""


def _spread(term: Term, notation: Notation) -> Spread | None:
    number, powers = monomial(term, ("hadamard",))
    spreads = [base for base in powers if _letter(base, notation) in ("sigma", "s")]
    counts = [base for base in powers if _letter(base, notation) in USUAL_COUNTS]
    if len(spreads) != 1 or counts[1:]:
        return None
    both = powers.pop(spreads[0]), powers.pop(counts[0]) if counts else Fraction(0)
    return Spread(spreads[0], both, number, powers)


def _is_centre(term: Term, notation: Notation) -> bool:
    symbol = notation.symbol(term.value) if term.op == "name" else None
    return bool(symbol and (symbol.letter == "mu" or symbol.accents == ("bar",)))


def _is_quantile(term: Term, notation: Notation) -> bool:
    is_of_t = _letter(term, notation) == "t" and "alpha" in notation.symbol(term.value).key
    return is_of_t or _letter(term, notation) in _QUANTILES


def _odd_spread(term: Term, notation: Notation) -> Spread | None:
    """In `m + z s`, in `(x_bar - m) / s`, or in `N(m, v)`."""
    is_shift = term.op == "add" and len(term.args) == 2 and _is_centre(term.args[0], notation)
    if is_shift and (spread := _spread(term.args[1], notation)):
        quantiles = [power == 1 and _is_quantile(base, notation) for base, power in spread.others.items()]
        is_margin = quantiles == [True] or (not quantiles and spread.powers[1] < 0 and abs(spread.number) > 1)
        return spread if is_margin and spread.powers in (*_OF_A_MEAN, (2, 0), (2, -1)) else None
    if (
        term.op in ("div", "mul")
        and (spread := _spread(term, notation))
        and list(spread.others.values()) == [1]
    ):
        (gap,) = spread.others
        ends = [part.args[0] if part.op == "neg" else part for part in builders.summands(gap)]
        is_gap = len(ends) == 2 and all(_is_centre(end, notation) for end in ends)
        return spread if is_gap and (-spread.powers[0], -spread.powers[1]) in _OF_A_MEAN else None
    call = notation.calls.get(term.value) if term.op == "name" else None
    if call and len(call.parts) == 2 and family_of(_letter(term, notation)) == "normal":
        return _odd_variance(call.parts[1], notation)
    return None


def _odd_variance(term: Term, notation: Notation) -> Spread | None:
    spread = _spread(term, notation)
    return spread if spread and not spread.others and spread.powers in _OF_A_MEAN else None


def odd_spread(row: Row, place: int) -> Blame | None:
    side, notation, term, head = row.chain.sides[place], row.notation, row.written[place], row.written[0]
    if term is None and "pm" in side.text:
        items = [item._replace(text="+") if item.text == "\\pm" else item for item in side.items]
        term = row.read(side, items)
    if term is None:
        return None
    found = [_odd_spread(part, notation) for part in every_part(term, notation)]
    if place and (row.chain.sides[0].text.startswith("Cov(") or (head and head.op == "Var")):
        found.append(_odd_variance(term, notation))
    if spread := next(filter(None, found), None):
        written = spelled(spread.symbol, notation)
        if spread.powers[1]:
            message = f"the powers of `{written}` and of the sample size do not fit the spread of a mean"
        else:
            message = f"a standard variable is scaled by a standard deviation, and not by `{written}` squared"
        return alarm([rules.SPREAD], side.span, message)
    return None
