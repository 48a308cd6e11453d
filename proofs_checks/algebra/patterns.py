"""The matcher: the values at which a term is a given polynomial, and the places of a monomial in one.

Multiplying out loses the shape of a term, so the matcher looks both at how a polynomial was written and at
what its words show. A match is only a suggestion, and asserts nothing.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import product

from proofs_checks.algebra.factoring import coefficients
from proofs_checks.algebra.limits import LARGEST_WRITTEN, LONGEST_SPLIT_SUM
from proofs_checks.algebra.words import (
    common_factor,
    cuts,
    divide,
    halves,
    kronecker_factors,
    rotations,
    scalar,
    sole_atom,
)
from proofs_checks.kernel import Rejected
from proofs_checks.kernel.algebra import Algebra, Monomial, Poly
from proofs_checks.kernel.functions import FUNCTIONS
from proofs_checks.kernel.indices import is_unit
from proofs_checks.kernel.translation import Translator, injections
from theory.language import ONE, Size, Term, Variable, subterms

Values = dict[str, Poly | Size]  # of a pattern's variables and size names
Parts = Sequence[Poly]
Place = Callable[[Poly], Poly]  # linear: what the polynomial would hold with another thing in this place


class Written:
    """The subterms that an author wrote, as polynomials. They suggest what to try."""

    def __init__(self, translator: Translator, terms: Sequence[Term]) -> None:
        self.translator, self.roots = translator, terms

    def at(self, values: Mapping[str, Poly]) -> "Written":
        """The same terms, with other values for those of these names that are declared in that shape."""
        names, value = self.translator.scope.names, self.translator.value
        fitting = {
            x: A for x, A in values.items() if isinstance(names.get(x), Variable) and value(x).conforms(A)
        }
        return Written(self.translator.binding(fitting), self.roots)

    @cached_property
    def _terms(self) -> dict[Poly, list[Term]]:
        found: dict[Poly, list[Term]] = {}
        for term in subterms(self.roots):
            if term.nodes <= LARGEST_WRITTEN:
                with suppress(Rejected):
                    found.setdefault(self.translator.poly(term), []).append(term)
        return found

    def __contains__(self, poly: Poly) -> bool:
        return poly in self._terms

    def __iter__(self) -> Iterator[Poly]:
        return iter(self._terms)

    def add(self, poly: Poly) -> None:
        self._terms.setdefault(poly, [])

    def parts(self, poly: Poly, *ops: str) -> list[Parts]:
        """The arguments of each term that writes this polynomial with one of these operators."""
        if not (terms := self._terms.get(poly)):
            return []
        return [[self.translator.poly(arg) for arg in term.args] for term in terms if term.op in ops]

    def terms(self, poly: Poly) -> list[Term]:
        return self._terms.get(poly, [])

    def with_operator(self, op: str) -> list[Term]:
        return [term for terms in self._terms.values() for term in terms if term.op == op]

    def all_parts(self, op: str) -> list[Parts]:
        return [parts for poly in self for parts in self.parts(poly, op)]

    def factors(self, poly: Poly) -> list[Parts]:
        """The written factors of a product that has become a sum."""
        return self.parts(poly, "mul", "scale") if len(poly.terms) > 1 else []


@cache
def _sole_name(size: Size) -> str:
    match size.terms:
        case [((name,), 1)]:
            return name
    return ""


def _bound(size: Size, values: Values) -> Size | None:
    if not size.names <= values.keys():
        return None
    return size.substitute({name: value for name, value in values.items() if isinstance(value, Size)})


def _shaped(pattern: Term, poly: Poly, values: Values) -> Values | None:
    """The values with the size names that the polynomial's shape settles, unless it does not fit."""
    for size, actual in zip(pattern.shape, (poly.rows, poly.cols), strict=True):
        if name := _sole_name(size):
            if name not in values:
                values = {**values, name: actual}
            elif values[name] is not actual:
                return None
        elif size is not actual and _bound(size, values) not in (None, actual):
            return None
    return values


def _is_variable(pattern: Term) -> bool:
    return _is_variable(pattern.args[0]) if pattern.op == "transpose" else pattern.op == "var"


def _products(pattern: Term, poly: Poly, values: Values) -> Iterator[Parts]:
    """Beside a function, a variable may be I. The factors of a scalar are a row and a column."""
    algebra, (left, right) = poly.algebra, map(_is_variable, pattern.args)
    yield from cuts(poly)
    if left and not right:
        yield algebra.identity(poly.rows), poly
    if right and not left:
        yield poly, algebra.identity(poly.cols)
    if (atom := sole_atom(poly, "tr")) and algebra.atoms[atom.args[0][0]].rows is ONE:
        for word in (atom.args[0], algebra.mirror(atom.args[0])):
            yield from ((algebra.word(word[:i]), algebra.word(word[i:])) for i in range(1, len(word)))


def _multiples(pattern: Term, poly: Poly, values: Values) -> Iterator[Parts]:
    if pattern.args[1].op == "identity" and list(numbers := coefficients(poly)) == [""]:
        yield numbers[""], poly.algebra.identity(poly.rows)
    elif poly and (parts := common_factor(poly))[1] != poly:
        yield parts if pattern.args[0].shape.is_scalar else parts[::-1]


def _summands(pattern: Term, poly: Poly, values: Values) -> Iterator[Parts]:
    """A summand that is known, or else any one term of a short sum, and the rest."""
    first = pattern.args[0]
    if first.op == "var" and isinstance(known := values.get(first.value), Poly):
        yield known, poly - known
    elif 1 < len(poly.terms) <= LONGEST_SPLIT_SUM:
        yield from ((factor * word, poly - factor * word) for factor, word in poly.split())


def _closings(algebra: Algebra, ring: str, sought: str) -> Iterator[str]:
    """Each word that follows `sought` to give the ring, rotated or transposed: a trace sees no difference."""
    for way in dict.fromkeys((ring, algebra.mirror(ring))):
        if sought in way + way:
            yield from (turn[len(sought) :] for turn in rotations(way) if turn.startswith(sought))


def _rings(pattern: Term, poly: Poly, values: Values) -> Iterator[Parts]:
    algebra = poly.algebra
    if (atom := sole_atom(poly, "tr")) and algebra.atoms[atom.args[0][0]].rows is not ONE:
        yield from ([algebra.word(turn)] for turn in _closings(algebra, atom.args[0], ""))


def _block_rows(poly: Poly, lengths: list[Size], values: Values) -> list[Poly]:
    """The injections of so many block rows: as long as the values say, or as the polynomial shows."""
    known = [length for size in lengths if (length := _bound(size, values))]
    if len(lengths) == 1:
        return [poly.algebra.identity(poly.rows)]
    if len(known) == len(lengths):
        return injections(poly.algebra, known)
    return halves(poly) if len(lengths) == 2 else []


def _blocks(pattern: Term, poly: Poly, values: Values) -> Iterator[Parts]:
    width = pattern.value[1]
    left = _block_rows(poly, [arg.shape.rows for arg in pattern.args[::width]], values)
    right = _block_rows(poly.T, [arg.shape.cols for arg in pattern.args[:width]], values)
    yield [J.T * poly * K for J, K in product(left, right)]


def _diagonal_blocks(pattern: Term, poly: Poly, values: Values) -> Iterator[Parts]:
    match [J.T * poly * K for J, K in product(halves(poly), halves(poly.T))]:
        case [A, B, C, D] if not B and not C:
            yield A, D


def _arguments(pattern: Term, poly: Poly, values: Values) -> Iterator[Parts]:
    """Those of one letter, in each order and transposition that gives the same letter."""
    kind = "pinv" if pattern.op == "inverse" else pattern.op
    if kind in FUNCTIONS and (atom := sole_atom(poly, kind)):
        yield atom.args
        if kind == "hadamard":
            yield atom.args[::-1]
        elif poly.is_scalar:
            yield [arg.T for arg in atom.args]


def _has_a_size(pattern: Term, values: Values) -> bool:
    return any(size.names & values.keys() for arg in pattern.args for size in arg.shape)


def _kronecker_factors(pattern: Term, poly: Poly, values: Values) -> Iterator[Parts]:
    """Any matrix is its own Kronecker product with the number 1, if the sizes so far ask for that."""
    if parts := kronecker_factors(poly):
        yield parts
    elif _has_a_size(pattern, values):
        yield from ((poly.algebra.number(1), poly), (poly, poly.algebra.number(1)))


def _unstacked(pattern: Term, poly: Poly, values: Values) -> Iterator[Parts]:
    """Any column is the `vec` of itself and of its transpose, if the sizes so far ask for that."""
    if atom := sole_atom(poly, "vec"):
        yield atom.args
    elif _has_a_size(pattern, values):
        yield from ([poly], [poly.T])


# How a polynomial may show itself to be the value of an operator. Any other is looked for as a letter.
_TAKEN_APART: dict[str, Callable[[Term, Poly, Values], Iterator[Parts]]] = {
    "ref": lambda pattern, poly, values: iter([[poly]]),
    "neg": lambda pattern, poly, values: iter([[-poly]]),
    "transpose": lambda pattern, poly, values: iter([[poly.T]]),
    "mul": _products,
    "scale": _multiples,
    "add": _summands,
    "tr": _rings,
    "block": _blocks,
    "diag": _diagonal_blocks,
    "kron": _kronecker_factors,
    "vec": _unstacked,
    "power": lambda pattern, poly, values: iter([]),
}


def _is_constant(pattern: Term, poly: Poly) -> bool:
    identity = poly.algebra.identity(poly.rows)
    match pattern.op:
        case "zeros":
            return not poly
        case "identity":
            return poly == identity
        case "ones":
            return poly == FUNCTIONS["ones"](identity)
        case "number":
            return poly.scaled(pattern.value.denominator) == identity.scaled(pattern.value.numerator)
    return sole_atom(poly, "size") is not None


def matches(pattern: Term, poly: Poly, written: Written, given: Values) -> Iterator[Values]:
    """Each way to add to the `given` values so that the typed pattern is the polynomial."""
    if (values := _shaped(pattern, poly, given)) is None:
        return
    if pattern.op == "at":
        name = pattern.args[0].value
        if is_unit(poly) and values.get(name, poly) == poly:
            yield {**values, name: poly}
    elif pattern.op == "var":
        if values.get(pattern.value, poly) == poly:
            yield {**values, pattern.value: poly}
    elif not pattern.args:
        if _is_constant(pattern, poly):
            yield values
    else:
        found = written.parts(poly, *(("mul", "scale") if pattern.op in ("mul", "scale") else [pattern.op]))
        found += _TAKEN_APART.get(pattern.op, _arguments)(pattern, poly, values)
        for parts in dict.fromkeys(map(tuple, found)):
            if len(parts) == len(pattern.args):
                yield from matches_each(pattern.args, [[part] for part in parts], written, values)


def matches_each(
    patterns: Sequence[Term], choices: Sequence[Sequence[Poly]], written: Written, given: Values
) -> Iterator[Values]:
    """Each way to make every pattern one of its own choices, with the same values."""
    if not patterns:
        yield given
        return
    for poly in choices[0]:
        for values in matches(patterns[0], poly, written, given):
            yield from matches_each(patterns[1:], choices[1:], written, values)


def places(sought: Monomial, term: Poly) -> Iterator[Place]:
    """Each place in a polynomial of one term that holds the monomial, within its traces too."""
    algebra, (factor, letters) = term.algebra, sought
    [((scalars, word), c)] = term.terms.items()
    if (rest := divide(scalars, factor)) is None:
        return
    if not letters:
        yield term.like({(rest, word): c}).__mul__
        return
    start = word.find(letters)
    while start >= 0:
        left = scalar(algebra, rest).scaled(c) * algebra.word(word[:start])
        yield _between(left, algebra.word(word[start + len(letters) :]))
        start = word.find(letters, start + 1)
    for letter in dict.fromkeys(rest):
        if algebra.atoms[letter].kind == "tr":
            for closing in _closings(algebra, algebra.atoms[letter].args[0], letters):
                yield _traced(term.like({(rest.replace(letter, "", 1), word): c}), algebra.word(closing))


def _between(left: Poly, right: Poly) -> Place:
    return lambda middle: left * middle * right


def _traced(outside: Poly, closing: Poly) -> Place:
    return lambda opening: outside * outside.algebra.trace(opening * closing)
