"""A standard deviation has the unit of the data, and a variance has its square."""

from itertools import combinations, pairwise

from proofs_checks.notes import rules
from proofs_checks.notes.looks.oddities import PART, Equation, Oddities, Oddity
from proofs_checks.notes.looks.products import Factor, Product, sums_in
from proofs_checks.notes.looks.sketches import NOTHING
from proofs_checks.notes.looks.values import USUAL_COUNTS, factors_in

_UNITS = {"sigma": 1, "Sigma": 2}
_MOMENTS = {"Var": 2, "se": 1, "sd": 1}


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


def _degree(term: Product) -> float:
    """That of a sum of squares with any root around it, or else 0."""
    ops, powers = [x.op for x in term.factors], [x.power for x in term.factors]
    is_squares = len(ops) == 2 and ops[0] == "sum" and ops[1] != "norm" and powers[1] == 2 * powers[0]
    return powers[-1] if is_squares else 0


def _clash(left: Product, right: Product) -> bool:
    """A variance or a standard error has another power of sigma, or a norm another one of its entries."""
    if len(left.factors) != 1:
        return False
    (only,), sigmas = left.factors, [x for x in right.factors if x.letter == "sigma"]
    if only.op == "norm":
        return _degree(right) not in (0, only.power)
    is_plain = "igma" not in only.key and all(x.power == 1 for x in factors_in(*only.args))
    unit = _of_factor(sigmas[0]) if len(sigmas) == 1 and only.op in _MOMENTS and is_plain else None
    return unit in (1, 2) and unit != _MOMENTS[only.op] * only.power


def unlike_units(equation: Equation) -> Oddities:
    """Between the first side and each other."""
    first, *others = equation.totals
    for place, side in enumerate(others, 1):
        if len(first) == len(side) == 1 and "\\propto" not in equation.signs and _clash(first[0], side[0]):
            message = "this has another unit than the left side; a square or a root may be lost"
            yield place, Oddity(side[0].written, message, (rules.UNITS,))


def odd_units(equation: Equation) -> Oddities:
    """In a sum, or between a sum and the side before."""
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
