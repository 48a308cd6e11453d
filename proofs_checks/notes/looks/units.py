"""A standard deviation has the unit of the data, and a variance has its square."""

from itertools import combinations, pairwise

from proofs_checks.notes import rules
from proofs_checks.notes.looks.oddities import PART, Equation, Oddities, Oddity
from proofs_checks.notes.looks.products import Factor, Product, sums_in
from proofs_checks.notes.looks.sketches import NOTHING
from proofs_checks.notes.looks.values import USUAL_COUNTS

_UNITS = {"sigma": 1, "Sigma": 2}


def _of_factor(factor: Factor) -> float | None:
    """A tilde or a label may mark a block of the inverse, and `sigma_12` is a covariance."""
    below = factor.symbol.script("_") or NOTHING
    is_pair = factor.letter == "sigma" and (below.parts or (below.op.isdigit() and below.op[1:]))
    if factor.letter not in _UNITS or factor.symbol.accent == "tilde" or factor.symbol.op == "^" or is_pair:
        return 0 if factor.key in USUAL_COUNTS else None
    return _UNITS[factor.letter] * factor.power


def _unit(term: Product) -> float:
    """Its power of the unit of the data, or 0 if it holds anything but spreads of one kind and counts."""
    units = list(map(_of_factor, term.factors))
    is_mixed = _UNITS.keys() <= {factor.letter for factor in term.factors}
    return 0 if is_mixed or None in units else sum(filter(None, units))


def odd_units(equation: Equation) -> Oddities:
    """In a sum, or between a side and the one before."""
    for place, (before, side) in enumerate(pairwise([(), *equation.totals])):
        linked = before if place and equation.signs[place - 1] == "=" and len(before) == 1 < len(side) else ()
        for total in (linked + side, *sums_in(side)) if "igma" in equation.sides[place].key else ():
            for one, other in combinations(filter(_unit, total), 2):
                if _unit(one) != _unit(other):
                    message = (
                        f"`{PART}` has another unit than a term before it; a square or an inverse may be lost"
                    )
                    yield place, Oddity(other.written.unsigned, message, (rules.UNITS,))
                    return
