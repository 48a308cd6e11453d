"""A mean and a standard deviation have the unit of the data, and a variance has its square."""

from fractions import Fraction
from itertools import combinations

from proofs_checks.notes import rules
from proofs_checks.notes.findings import Blame
from proofs_checks.notes.laws.kernels import every_part, monomial
from proofs_checks.notes.laws.near import alarm, spelled
from proofs_checks.notes.laws.points import USUAL_COUNTS
from proofs_checks.notes.laws.rows import Row
from theory.language import Term
from theory.notes import trees
from theory.notes.symbols import Notation, Symbol
from theory.notes.vocabulary import is_letter

_SPREADS = ("sigma", "Sigma")
_WRAPPERS = ("transpose", "sum", "norm", "tr", "E")


def _of_symbol(symbol: Symbol) -> int | None:
    """A tilde may mark a block of the inverse, and the spread of an estimate has the unit of that."""
    is_of_estimate = any(len(token) > 1 and is_letter(token) for token in symbol.scripts[0])
    if symbol.arguments or symbol.label or "tilde" in symbol.accents or is_of_estimate:
        return None
    if symbol.letter == "sigma":
        is_pair = len([token for token in symbol.scripts[0] if token != ","]) == 2
        return (
            None if is_pair or symbol.bold else 1
        )  # `sigma_12` is a covariance, and `sigma_12^2` may be one
    if symbol.letter == "mu" or (symbol.accents == ("bar",) and symbol.letter in tuple("xyXY")):
        return 1
    return 2 if symbol.letter == "Sigma" else 0 if symbol.letter in USUAL_COUNTS and not symbol.bold else None


def _unit(term: Term, notation: Notation) -> Fraction | None:
    """Its power of the unit of the data. That of a sum is the one that its known terms have."""
    total, powers = Fraction(0), monomial(term, _WRAPPERS).powers
    spreads = [
        x for base in powers if base.op == "name" and (x := notation.symbol(base.value).letter) in _SPREADS
    ]
    if spreads[1:] and "sigma" in spreads and not any(base.op == "add" for base in powers):
        return None  # they may be in units of their own
    for base, power in powers.items():
        if base.op == "add":
            known = {_unit(part, notation) for part in base.args if trees.names_in(part)}
            known -= {None, Fraction(0)} if None in known else set()  # an `N` beside them may be no count
            unit = known.pop() if len(known) == 1 else None
        else:
            whole = _of_symbol(notation.symbol(base.value)) if base.op == "name" else None
            unit = None if whole is None else Fraction(whole)
        if unit is None:
            return None
        total += unit * power
    return total


def _letters(term: Term, notation: Notation) -> set[str]:
    return {notation.symbol(name).letter for name in trees.names_in(term)}


def _clash(one: Term, other: Term, notation: Notation, is_link: bool = False) -> bool:
    """Only terms with spreads count, since a variance may be a function of the mean."""
    first, second = _letters(one, notation), _letters(other, notation)
    has_first, has_second = not first.isdisjoint(_SPREADS), not second.isdisjoint(_SPREADS)
    if is_link and one.op in ("name", "power"):
        has_first |= first == {"mu"} and "mu" in second and has_second
        has_second |= trees.has_op(other, "sum") and trees.has_op(other, "neg")
    if not (has_first and has_second) or len(set(trees.names_in(one, other))) < 2:
        return False
    if is_link and not any(trees.has_op(term, "power", "inverse", "div", "sum") for term in (one, other)):
        return False
    units = {_unit(one, notation), _unit(other, notation)}
    return len(units) == 2 and None not in units


def odd_units(row: Row, place: int) -> Blame | None:
    """In a sum on that side, or between it and the side before."""
    term, notation = row.written[place], row.notation
    if term is None:
        return None
    sums = (part for part in every_part(term, notation) if part.op == "add")
    clashes = [pair for total in sums for pair in combinations(total.args, 2) if _clash(*pair, notation)]
    before = row.written[place - 1] if place and row.chain.relations[place - 1] in ("=", ":=") else None
    if before and _clash(before, term, notation, is_link=True):
        clashes.append((before, term))
    for clash in clashes[:1]:
        one, other = (spelled(each.args[0] if each.op == "neg" else each, notation) for each in clash)
        message = f"`{one}` and `{other}` have different units; a square or an inverse may be lost"
        return alarm([rules.UNITS], row.chain.sides[place].span, message)
    return None
