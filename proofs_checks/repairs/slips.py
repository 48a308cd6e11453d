"""The slips that people make. Each function undoes one kind, in a factor, a product or a sum of raw terms.

Each change comes with a cost, which says how unlikely the slip is.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, pairwise
from typing import NamedTuple

from theory.language import ONE, SCALAR, Shape, Size, Term
from theory.language.builders import (
    IDENTITY,
    ONE_TERM,
    ZERO_TERM,
    applied,
    number,
    product,
    raised,
    size_term,
    toggled,
    total,
)
from theory.language.operators import BINDERS, FUNCTIONS, OPERATORS

Change = tuple[float, Term]
Parts = tuple[float, list[Term]]
LONGEST_PRODUCT = 12  # in which factors are moved about or put in
LARGEST_DENOMINATOR = 12  # of the fraction that a decimal may have been meant for

CONFUSED = {"lmax": "lmin", "tr": "det", "MSE": "MSEM", "kron": "hadamard"}
CONFUSED |= {second: first for first, second in CONFUSED.items()} | {"inverse": "pinv"}
_SCALAR_FUNCTIONS = ("log", "exp", "tr", "det", "rank")
_CONSTANTS = ("number", "identity", "zeros")


@dataclass(frozen=True)
class Vocabulary:
    """What an edit may write, in raw terms, and the shapes of those whose shapes are known."""

    alike: Mapping[Term, Sequence[Change]] = field(default_factory=dict)  # what each may be written for
    names: Sequence[Term] = ()
    scalars: Sequence[Term] = ()  # the factors that may have been left out
    matrices: Sequence[Change] = ()
    shapes: Mapping[Term, Shape] = field(default_factory=dict)
    misshapen: bool = False  # whether the statement is
    sizes: Sequence[Size] = ()  # such as n and n - p
    amounts: Sequence[Term] = ()  # longer scalars that may have been left out

    def is_scalar(self, term: Term) -> bool:
        return term in self.shapes and self.shapes[term].is_scalar

    def shape_among(self, terms: Iterable[Term]) -> Shape | None:
        """That of the first of these terms whose shape is known."""
        return next(filter(None, map(self.shapes.get, terms)), None)

    def conforms(self, factors: Sequence[Term], wanted: Shape | None) -> bool:
        """False only if the factors surely cannot be multiplied, to a product of the wanted shape."""
        shapes = [shape for factor in factors if (shape := self.shapes.get(factor)) != SCALAR]
        for left, right in pairwise(shapes):
            if left and right and left.cols is not right.rows:
                return left.cols is ONE or right.rows is ONE  # there may be a scalar such as x'y
        known = list(filter(None, shapes))
        if wanted is None or len(known) < len(shapes):
            return True
        return wanted == (Shape(known[0].rows, known[-1].cols) if known else SCALAR)


# In one factor.


def transposes(term: Term, words: Vocabulary) -> Iterator[Change]:
    if term.op not in _CONSTANTS and not words.is_scalar(term):
        yield 0.95 if term.op == "transpose" else 1.0, toggled("transpose", term)


def inverses(term: Term, words: Vocabulary) -> Iterator[Change]:
    if term.op not in _CONSTANTS:
        yield 0.95 if term.op == "inverse" else 1.01, toggled("inverse", term)


def marks(term: Term, words: Vocabulary) -> Iterator[Change]:
    """A transpose for an inverse, or the other way round."""
    if term.op in ("transpose", "inverse") and not words.is_scalar(term):
        yield 1.3, applied("inverse" if term.op == "transpose" else "transpose", *term.args)


def squares(term: Term, words: Vocabulary) -> Iterator[Change]:
    """An exponent too many or too few."""
    if term.op in ("power", "sqrt", "pinv", "sizepower"):
        yield 1.2, term.args[0]
    if term.op not in ("power", *_CONSTANTS):
        yield 1.2 if words.is_scalar(term) else 1.5, raised(term, 2)


def complements(term: Term, words: Vocabulary) -> Iterator[Change]:
    """h for 1 - h, or H for I - H."""
    if term.op in ("name", "select") and term in words.shapes and words.shapes[term].is_square:
        yield 1.78, total([ONE_TERM if words.is_scalar(term) else IDENTITY, applied("neg", term)])


def names(term: Term, words: Vocabulary) -> Iterator[Change]:
    yield from words.alike.get(term, ())


def divisors(term: Term, words: Vocabulary) -> Iterator[Change]:
    if term.op == "div":
        yield 1.3, product(term.args)
        yield 1.6, term.args[0]


def functions(term: Term, words: Vocabulary) -> Iterator[Change]:
    """The wrong function, its arguments the wrong way round, or one too many or too few."""
    args, record = term.args, OPERATORS.get(term.op)
    if term.op in CONFUSED:
        yield 1.56 if term.op in ("tr", "det") else 1.3, applied(CONFUSED[term.op], *args)
    if record and record.called and len(args) == 2:
        yield 1.25, applied(term.op, *args[::-1])
    elif record and record.called and len(args) == 1:
        yield 1.9, args[0]
    if term.op == "name":
        yield from ((cost, applied(op, term)) for cost, op in ((1.8, "sqrt"), (1.8, "pinv"), (1.9, "E")))
    if term.op in ("add", "select"):
        yield 1.85, applied("sqrt", term)
    if term.op == "det":
        yield from ((cost, applied(op, term)) for cost, op in ((1.6, "abs"), (1.7, "log"), (1.7, "sqrt")))
    if words.misshapen and term.op not in _CONSTANTS:
        yield 1.8, applied("tr", term)


def nestings(term: Term, words: Vocabulary) -> Iterator[Change]:
    """A sum for a product over an index, or a power on the wrong side of a function's bracket."""
    if term.op in BINDERS:
        yield 1.3, applied("prod" if term.op == "sum" else "sum", *term.args)
    elif len(term.args) == 1 and len((inner := term.args[0]).args) == 1:
        ops = {term.op, inner.op}
        if "power" in ops and not ops.isdisjoint(FUNCTIONS):
            yield 1.25, Term(inner.op, (Term(term.op, inner.args, term.value),), inner.value)


def grams(term: Term, words: Vocabulary) -> Iterator[Change]:
    """A^2, written for A'A or A A'."""
    if term.op == "power" and term.value == 2 and not words.is_scalar(A := term.args[0]):
        yield 1.5, product([toggled("transpose", A), A])
        yield 1.55, product([A, toggled("transpose", A)])


def constants(term: Term, words: Vocabulary) -> Iterator[Change]:
    """A number or an exponent that is a little off, or a constant and a name mistaken for each other."""
    value = term.value
    if term.op == "power":
        yield from ((1.35, raised(term.args[0], n)) for n in (value + 1, value - 1) if n > 1)
    elif term.op == "number":
        near = (value + 1, value - 1, 2 * value, value / 2, round(value))
        yield from ((1.4, number(n)) for n in near if 0 < n == int(n))
        yield from ((1.5, name) for name in words.names if not value or words.is_scalar(name))
        if (ratio := value.limit_denominator(LARGEST_DENOMINATOR)) != value and ratio.denominator > 1:
            yield 1.4, applied("div", number(ratio.numerator), number(ratio.denominator))
        yield 1.3 if value == 1 else 1.6, IDENTITY
    elif term.op == "identity":
        if words.misshapen:
            yield 1.6, ONE_TERM
        yield from ((1.75, name) for name in words.names if not words.is_scalar(name))
    elif term.op == "name":
        yield 1.95, IDENTITY


def sizes(term: Term, words: Vocabulary) -> Iterator[Change]:
    """The wrong count, as a number or as an exponent, or an exponent that was left off."""
    counts = [size_term(size) for size in words.sizes]
    if term in counts:
        yield from ((1.44, count) for count in counts if count != term)
    if term.op == "sizepower":
        yield from ((1.4, Term(term.op, term.args, size)) for size in words.sizes if size != term.value)
    elif words.is_scalar(term) and term not in counts and term.op not in _CONSTANTS:
        base, times = _power(term)
        named = (size for size in words.sizes if len(size.terms) == 1)
        yield from ((1.75, Term("sizepower", (base,), size * Size.of(times))) for size in named)


# In the factors of a product.


def _pairs(parts: list[Term]) -> Iterator[tuple[list[Term], Term, list[Term], Term, list[Term]]]:
    """Each two factors, with those before, between and after them."""
    if len(parts) <= LONGEST_PRODUCT:
        for i, j in combinations(range(len(parts)), 2):
            yield parts[:i], parts[i], parts[i + 1 : j], parts[j], parts[j + 1 :]


def orders(parts: list[Term], words: Vocabulary) -> Iterator[Parts]:
    """Two neighbours change places, or two factors change their transposes."""
    for before, first, inner, last, after in _pairs(parts):
        if not inner:
            yield 1.15, [*before, last, first, *after]
        if "transpose" in (first.op, last.op):
            left, right = toggled("transpose", first), toggled("transpose", last)
            yield 1.25, [*before, left, *inner, right, *after]


def moves(parts: list[Term], words: Vocabulary) -> Iterator[Parts]:
    """A factor moves further, or two do."""
    for before, first, inner, last, after in _pairs(parts):
        if "transpose" in (first.op, last.op):
            yield 1.3, [*before, toggled("transpose", last), *inner, toggled("transpose", first), *after]
        if inner:
            yield 1.5, [*before, last, *inner, first, *after]
            yield 1.6, [*before, *inner, last, first, *after]
            yield 1.6, [*before, last, first, *inner, *after]


def lost_inverses(parts: list[Term], words: Vocabulary) -> Iterator[Parts]:
    """One that was left off several factors."""
    for before, first, inner, last, after in _pairs(parts):
        run = [first, *inner, last]
        yield 1.55 if before or after else 1.6, [*before, applied("inverse", product(run)), *after]


def lost_transposes(parts: list[Term], words: Vocabulary) -> Iterator[Parts]:
    if len(parts) > 1:
        yield 1.6, [applied("transpose", product(parts))]


def stray_factors(parts: list[Term], words: Vocabulary) -> Iterator[Parts]:
    if len(parts) > 1:
        yield from ((1.65, parts[:i] + parts[i + 1 :]) for i in range(len(parts)))


def _power(term: Term) -> tuple[Term, int]:
    return (term.args[0], term.value) if term.op == "power" else (term, 1)


def _times(scalar: Term, parts: list[Term]) -> list[Term]:
    """The scalar joins a number, or a power of itself, that is there already."""
    base, times = _power(scalar)
    for i, part in enumerate(parts):
        if part.op == scalar.op == "number":
            return [*parts[:i], number(part.value * scalar.value), *parts[i + 1 :]]
        if _power(part)[0] == base:
            return [*parts[:i], raised(base, times + _power(part)[1]), *parts[i + 1 :]]
    return [scalar, *parts]


def lost_scalars(parts: list[Term], words: Vocabulary) -> Iterator[Parts]:
    """Before a quotient, it is put into the numerator."""
    if parts != [ZERO_TERM] and parts[0].op != "div":
        yield from ((1.6, _times(factor, parts)) for factor in (number(2), *words.scalars))


def lost_divisors(parts: list[Term], words: Vocabulary) -> Iterator[Parts]:
    if parts != [ZERO_TERM]:
        whole = product(parts)
        yield from ((1.7, [applied("div", whole, factor)]) for factor in (number(2), *words.scalars))


def lost_amounts(parts: list[Term], words: Vocabulary) -> Iterator[Parts]:
    """A factor or a divisor such as n - p or x'x. A matrix that stands alone is seldom where it belongs."""
    is_lone_matrix = len(parts) == 1 and parts[0].op == "name" and not words.is_scalar(parts[0])
    if parts != [ZERO_TERM] and not is_lone_matrix:
        for amount in (x for x in words.amounts if x not in parts):
            yield 1.8, [amount, *parts]
            yield 1.85, [applied("div", product(parts), amount)]


def lost_roots(parts: list[Term], words: Vocabulary) -> Iterator[Parts]:
    """A root or a square that was left off a whole product."""
    if len(parts) > 1:
        yield 1.7, [raised(product(parts), 2)]
        yield 1.85, [applied("sqrt", product(parts))]


def multiples_for_powers(parts: list[Term], words: Vocabulary) -> Iterator[Parts]:
    """2 s for s^2, and s / 2 for its root."""
    if len(parts) > 1 and parts[0] == number(2):
        yield 1.75, [raised(product(parts[1:]), 2)]
    if len(parts) == 1 and parts[0].op == "div" and parts[0].args[1] == number(2):
        yield 1.9, [applied("sqrt", parts[0].args[0])]


def products_for_sums(parts: list[Term], words: Vocabulary) -> Iterator[Parts]:
    if len(parts) > 1 and all(part.op in _SCALAR_FUNCTIONS for part in parts):
        yield 1.5, [total(parts)]


def products_for_kroneckers(parts: list[Term], words: Vocabulary) -> Iterator[Parts]:
    if len(parts) == 2 and all(part.op == "name" and not words.is_scalar(part) for part in parts):
        yield 2.6, [applied("kron", *parts)]


def lost_matrices(parts: list[Term], words: Vocabulary) -> Iterator[Parts]:
    if words.misshapen:
        yield 1.1, [*parts, IDENTITY]
    if parts != [ZERO_TERM] and len(parts) <= LONGEST_PRODUCT:
        for i in range(len(parts) + 1):
            before, after = parts[:i], parts[i:]
            yield from ((cost, [*before, factor, *after]) for cost, factor in words.matrices)


def lost_ones(parts: list[Term], words: Vocabulary) -> Iterator[Parts]:
    """A mean that is taken from every row, written as a program would broadcast it."""
    if words.misshapen and parts != [ZERO_TERM]:
        for ones in (Term("ones", value=(size,)) for size in words.sizes if len(size.terms) == 1):
            yield 1.12, [*parts, ones]
            yield 1.3, [ones, toggled("transpose", product(parts))]


def lost_sandwiches(parts: list[Term], words: Vocabulary) -> Iterator[Parts]:
    """A matrix on the left, and its transpose on the right."""
    if parts != [ZERO_TERM]:
        for cost, factor in words.matrices:
            yield cost + 0.2, [factor, *parts, toggled("transpose", factor)]


# In the terms of a sum. A side, an argument or a bracket that is no sum counts as a sum of one term.


def signs(parts: list[Term], words: Vocabulary) -> Iterator[Parts]:
    for i, part in enumerate(parts):
        if len(parts) > 1 or part.op == "neg":
            yield 1.0, [*parts[:i], toggled("neg", part), *parts[i + 1 :]]
    if len(parts) == 2 and parts[1].op == "neg":
        yield 1.2, [parts[1].args[0], toggled("neg", parts[0])]


def sums_for_products(parts: list[Term], words: Vocabulary) -> Iterator[Parts]:
    """As in exp(s) + exp(t), and in exp(s) - exp(t) for a quotient."""
    if len(parts) == 2 and parts[0].op in _SCALAR_FUNCTIONS:
        first, second = parts
        yield 1.5, [applied("div", first, second.args[0]) if second.op == "neg" else product(parts)]


def _inverted(term: Term) -> Term:
    if term.op == "div":
        return product([term.args[1], _inverted(term.args[0])])
    return term if term.op == "identity" else toggled("inverse", term)


def termwise(parts: list[Term], words: Vocabulary) -> Iterator[Parts]:
    """An inverse or a root of a sum, taken term by term."""
    if len(parts) == 2 and any(part.op == "inverse" for part in parts):
        yield 1.45, [applied("inverse", total([*map(_inverted, parts)]))]
    if len(parts) == 2 and all(part.op == "sqrt" for part in parts):
        yield 1.45, [applied("sqrt", total([part.args[0] for part in parts]))]


def shared_scalars(parts: list[Term], words: Vocabulary) -> Iterator[Parts]:
    """A factor or a divisor that was left off every term."""
    if len(parts) > 1:
        for scalar in (number(2), *words.scalars):
            yield 1.75, [product([scalar, total(parts)])]
            yield 1.8, [applied("div", total(parts), scalar)]


def terms(parts: list[Term], words: Vocabulary) -> Iterator[Parts]:
    """A term too many or too few."""
    if len(parts) > 1:
        yield from ((1.85, parts[:i] + parts[i + 1 :]) for i in range(len(parts)))
    if parts != [ZERO_TERM]:
        shape = words.shape_among(parts)
        for extra in (x for x in (IDENTITY, ONE_TERM, *words.names) if words.conforms([x], shape)):
            yield 2.45, [*parts, extra]
            yield 2.45, [*parts, applied("neg", extra)]


class Slips(NamedTuple):
    """The kinds of slip to look for."""

    in_factor: tuple[Callable[[Term, Vocabulary], Iterator[Change]], ...] = ()
    in_product: tuple[Callable[[list[Term], Vocabulary], Iterator[Parts]], ...] = ()
    in_sum: tuple[Callable[[list[Term], Vocabulary], Iterator[Parts]], ...] = ()


COMMONEST = Slips((transposes, inverses, squares, names), (), (signs,))
EVERY_SLIP = Slips(
    (*COMMONEST.in_factor, marks, complements, divisors, functions, nestings, grams, constants, sizes),
    (
        orders,
        moves,
        lost_inverses,
        lost_transposes,
        stray_factors,
        lost_scalars,
        lost_divisors,
        lost_matrices,
        lost_ones,
        lost_sandwiches,
        lost_amounts,
        lost_roots,
        multiples_for_powers,
        products_for_sums,
        products_for_kroneckers,
    ),
    (signs, terms, sums_for_products, termwise, shared_scalars),
)
