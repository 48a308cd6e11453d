"""The logarithm of a density or a kernel as a sum of pieces, which must fit whatever its constant."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from proofs_checks.notes import rules
from proofs_checks.notes.findings import Blame
from proofs_checks.notes.laws.kernels import WRAPPERS, every_part, is_difference, monomial
from proofs_checks.notes.laws.near import alarm, spelled
from proofs_checks.notes.laws.points import USUAL_COUNTS
from proofs_checks.notes.laws.rows import Row, is_logarithm
from theory.language import Term, builders
from theory.notes import trees
from theory.notes.symbols import Notation

_SPREADS = ("sigma", "Sigma")
_MOST_PIECES = 30


class Piece(NamedTuple):
    """A number, times powers, times the logarithm of what is `logged` if anything is."""

    number: Fraction
    powers: dict[Term, Fraction]
    logged: Term | None = None

    def times(self, number: Fraction, powers: dict[Term, Fraction]) -> "Piece":
        both = {base: self.powers.get(base, 0) + powers.get(base, 0) for base in self.powers | powers}
        return Piece(self.number * number, {base: Fraction(power) for base, power in both.items() if power})


_ONE = Piece(Fraction(1), {})


def _of_sum(term: Term, factor: Piece) -> Iterator[Piece]:
    """A bracket is multiplied out if it holds logarithms or squares."""
    for part in builders.summands(term):
        number, powers = monomial(part, WRAPPERS)
        inner = [base for base, power in powers.items() if power == 1 and _is_compound(base)]
        if len(inner) != 1:
            yield factor.times(number, powers)
            continue
        del powers[inner[0]]
        if inner[0].op == "log":
            yield from _of_product(inner[0].args[0], factor.times(number, powers))
        else:
            yield from _of_sum(inner[0], factor.times(number, powers))


def _is_compound(term: Term) -> bool:
    if term.op != "add":
        return term.op == "log"
    powers = [each for part in term.args for each in monomial(part, WRAPPERS).powers.items()]
    return any(base.op == "log" or (power == 2 and is_difference(base)) for base, power in powers)


def _of_product(term: Term, factor: Piece) -> Iterator[Piece]:
    for base, power in monomial(term, ("det", "prod", "norm")).powers.items():
        weight = factor.times(power, {})
        if base.op == "exp":
            yield from _of_sum(base.args[0], weight)
        elif base.op == "realpower":
            yield from _of_product(base.args[1], weight.times(*monomial(base.args[0], WRAPPERS)))
        else:
            yield weight._replace(logged=base)


def _sign(term: Term) -> int:
    """That which it has if its symbols are large and positive, and a sample size is larger still; or 0."""
    if term.op != "add":
        number, powers = monomial(term, WRAPPERS)
        if any(base.op not in ("name", "add", "identity") and power % 2 for base, power in powers.items()):
            return 0
        return _sign_of(Piece(number, powers))
    symbolic = [part for part in term.args if trees.names_in(part)]
    if USUAL_COUNTS.intersection(trees.names_in(term.args[0])):
        return _sign(term.args[0])
    signs = {_sign(part) for part in symbolic}
    return signs.pop() if len(signs) == 1 and symbolic[0] is term.args[0] else 0


def _sign_of(piece: Piece) -> int:
    sign = 1 if piece.number > 0 else -1
    for base, power in piece.powers.items():
        if base.op != "name" and power % 2:
            sign *= (
                _sign(base) if base.op in ("add", "identity") and base.args else int(base.op == "identity")
            )
    return sign


def _is_monotone(pieces: list[Piece], symbol: Term, notation: Notation, may_peak_at_zero: bool) -> bool:
    """Whether its logarithm and its powers all pull one way, so that no value of it is the likeliest."""
    slopes, kinds = set(), set()
    for piece in pieces:
        others = [x for x in (*piece.powers, piece.logged) if x and x != symbol]
        if any(symbol in every_part(other, notation) for other in others):
            return False
        power = piece.powers.get(symbol, 0)
        letters = {notation.symbol(name).letter for name in trees.names_in(*piece.powers)}
        is_natural = "eta" in letters or (
            "theta" in letters and notation.symbol(symbol.value).letter != "theta"
        )
        if power and (piece.logged or is_natural):  # a natural parameter has either sign
            return False
        if piece.logged == symbol and not (may_peak_at_zero and not piece.powers):
            kinds.add("log")
        elif power:
            kinds.add("power")
        if power or piece.logged == symbol:
            slopes.add(_sign_of(piece) * (-1 if power < 0 else 1))
    return len(kinds) == 2 and slopes in ({1}, {-1})


def _unlike_ends(piece: Piece, notation: Notation) -> tuple[Term, Term] | None:
    """The u and v of `u' M v / 2`, if they differ in one sign or one subscript."""
    ends = [
        base for base, power in piece.powers.items() if base.op == "add" and power == 1 and len(base.args) > 1
    ]
    if len(ends) != 2 or abs(piece.number) != Fraction(1, 2) or len(ends[0].args) != len(ends[1].args):
        return None
    unlike = trees.differences(*map(builders.flattened, ends))
    if len(unlike) != 1 or not any(map(is_difference, ends)):
        return None
    ((one, other),) = unlike
    if one.op == other.op == "name":
        is_slip = notation.symbol(one.value).letter == notation.symbol(other.value).letter
    else:
        is_slip = builders.toggled("neg", one) == other
    return (ends[0], ends[1]) if is_slip else None


def _oddity(pieces: list[Piece], variables: list[str], sign: int, notation: Notation) -> str:
    """Of the squares in the logarithm of a density. `sign` is theirs, or 0 if that is not known."""
    squares = [
        (piece, base)
        for piece in pieces
        for base, power in piece.powers.items()
        if power == 2 and is_difference(base)
    ]
    for piece in pieces:
        if ends := _unlike_ends(piece, notation):
            return "the ends of a quadratic form are `{}` and `{}`".format(
                *(spelled(x, notation) for x in ends)
            )
    for piece, base in squares:
        written, is_own = spelled(base, notation), not set(variables).isdisjoint(trees.names_in(base))
        if is_own and sign and _sign_of(piece) == -sign:
            return f"the square of `{written}` has the wrong sign"
        spreads = [x for x in piece.powers if x.op == "name" and notation.symbol(x.value).letter in _SPREADS]
        if len(spreads) == 1 and len(piece.powers) == 2 and abs(piece.number) == Fraction(1, 2):
            symbol = notation.symbol(spreads[0].value)
            if not symbol.label and piece.powers[spreads[0]] != (-1 if symbol.capital else -2):
                return f"the square of `{written}` is not divided by a variance"
    return ""


def odd_pieces(row: Row, place: int) -> Blame | None:
    term, head, notation, span = row.written[place], row.head, row.notation, row.chain.sides[place].span
    if (
        term is None
        or term.op in ("name", "density")
        or not set(row.chain.relations[:place]) <= {"=", ":=", "\\propto"}
    ):
        return None
    is_log = is_logarithm(term) or bool(head and head.is_log and not trees.has_op(term, "exp"))
    if not (is_log or trees.has_op(term, "exp")):
        return None
    pieces = list(_of_sum(term, _ONE) if is_log else _of_product(term, _ONE))[:_MOST_PIECES]
    variables = head.variables if head else []
    for symbol in dict.fromkeys(
        piece.logged for piece in pieces if piece.logged and piece.logged.op == "name"
    ):
        is_variable, is_spread = symbol.value in variables, notation.symbol(symbol.value).letter in _SPREADS
        is_kernel = head and (is_log or row.speaks_of_density or "\\propto" in row.chain.relations)
        if ((is_variable and is_kernel) or (is_spread and (is_log or head))) and _is_monotone(
            pieces, symbol, notation, is_variable and not is_spread
        ):
            message = f"its terms in `{spelled(symbol, notation)}` all pull one way, so it has no extremum"
            return alarm([rules.MONOTONE], span, message)
    if head and (head.letter not in ("f", "g") or head.given):
        is_signed = not is_log or (row.written[0] and trees.has_op(row.written[0], "log"))
        sign = (-1 if head.factor > 0 else 1) if is_signed else 0
        if oddity := _oddity(pieces, variables, sign, notation):
            return alarm([rules.KERNEL], span, f"this is nearly a normal kernel, but {oddity}")
    return None
