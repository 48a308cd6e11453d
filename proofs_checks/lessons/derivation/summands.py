"""The certificate's proof that a matrix is semidefinite, as one sum of squares."""

from collections.abc import Callable
from typing import NamedTuple

from flint import fmpq

from proofs_checks.algebra.folding import Folder, Unwritable
from proofs_checks.algebra.replacing import Pattern, size
from proofs_checks.algebra.words import common_prefix, scalar, sole_letter, without_prefix
from proofs_checks.kernel.algebra import UNIT, Poly
from proofs_checks.kernel.rules import Theorem, evident
from proofs_checks.kernel.translation import SEMIDEFINITE
from proofs_checks.lessons.derivation.record import Record
from theory.language import Term
from theory.language.builders import applied, number, product, raised, transposed

MOST_SQUARES, MOST_UNMERGED = 6, 24
MOST_SCALES = 8  # the numbers that are tried as a factor of one square


class Summand(NamedTuple):
    """`weight` times the `factors` times Z' F Z, or times its trace. None stands for the identity."""

    weight: fmpq
    factors: tuple[Theorem, ...] = ()
    F: Theorem | None = None
    Z: Poly | None = None
    traced: bool = False

    @property
    def bases(self) -> list[Theorem]:
        """What it takes to be semidefinite."""
        return [*self.factors, *filter(None, [self.F])]

    @property
    def is_bare(self) -> bool:
        """Whether it is only a multiple of F, or of its trace."""
        Z = self.Z
        return Z is None or (self.F is not None and len(Z.terms) == 1 and not any(w for _, w in Z.terms))


def squares_of(record: Record, theorem: Theorem, is_top: bool = True) -> list[Summand]:
    """A sum that equals the theorem's matrix, taken apart as far as hypotheses, laws and single letters."""
    rule, args, premises = record.origins[theorem]
    if evident(theorem.judgement):
        return [Summand(c) for c in theorem.poly.terms.values()]
    if rule == "add" and (is_top or not sole_letter(theorem.poly)):
        parts = [part for part in args[0] if part.kind == SEMIDEFINITE]
        return [square for part in parts for square in squares_of(record, part, is_top and len(parts) == 1)]
    if rule not in ("scale", "sandwich", "trace"):
        return [Summand(UNIT, F=theorem)]
    inner = squares_of(record, args[1] if rule == "scale" else args[0], False)
    if rule == "trace":
        return [square._replace(traced=True) for square in inner]
    if rule == "scale":
        outer = _as_factor(record, args[0])
        return [x._replace(weight=x.weight * outer.weight, factors=x.factors + outer.factors) for x in inner]
    F, Z = premises[0], args[1]
    if F.poly.is_scalar and any(x.traced or (x.Z is not None and x.Z.cols is not Z.rows) for x in inner):
        return [_as_factor(record, F)._replace(Z=Z)]
    return [square._replace(Z=Z if square.Z is None else square.Z * Z) for square in inner]


def _as_factor(record: Record, theorem: Theorem) -> Summand:
    match squares_of(record, theorem, False):
        case [Summand(Z=None, traced=False) as only]:
            return Summand(only.weight, tuple(only.bases))
    return Summand(UNIT, (theorem,))


class Writer:
    """Writes sums of squares. `value` is the matrix to write for a theorem, and `simplify` keeps values."""

    def __init__(
        self, folder: Folder, value: Callable[[Theorem], Poly], simplify: Callable[[Poly], Poly]
    ) -> None:
        self.folder, self.algebra, self.value, self.simplify = folder, folder.algebra, value, simplify

    def merged(self, squares: list[Summand]) -> list[Summand]:
        """With each Z simplified, and equal squares added up."""
        if len(squares) > MOST_UNMERGED:
            raise Unwritable
        weights: dict[Summand, fmpq] = {}
        for square in squares:
            weight, Z = square.weight, None if square.Z is None else self.simplify(square.Z)
            if Z is not None:
                c = Pattern(Z).coefficient
                weight, Z = weight * c * c, Z.scaled(1 / c)
            if weight and (Z is None or Z):
                key = square._replace(weight=UNIT, Z=Z)
                weights[key] = weights.get(key, 0) + weight
        return [square._replace(weight=weight) for square, weight in weights.items()]

    def written(self, squares: list[Summand], like: Poly) -> tuple[Term, Poly]:
        """The sum as a typed term and as a polynomial, of the same shape as another."""
        if not 0 < len(squares) <= MOST_SQUARES:
            raise Unwritable
        pairs = [self._square(square, self.algebra.identity(like.rows)) for square in squares]
        if not all(poly.conforms(like) for _, poly in pairs):
            raise Unwritable
        poly = self.algebra.sum(like.rows, like.cols, (poly for _, poly in pairs))
        terms = [term for term, _ in pairs]
        return self.folder.typed(applied("add", *terms) if len(terms) > 1 else terms[0], poly), poly

    def _balanced(self, F: Poly, Z: Poly) -> tuple[Poly, Poly, Poly]:
        """s, G and Y with Z' F Z = s Y' G Y, where Y and G are shorter to write."""
        algebra, term = self.algebra, self.folder.term
        outside = algebra.number(1)
        atom = algebra.atoms.get(sole_letter(F))
        if atom and atom.kind == "pinv" and atom.args[0] in self.folder.known.invertible and not Z.is_scalar:
            Y, G = self.simplify(F * Z), atom.args[0].scaled(1 / Pattern(F).coefficient)
            F, Z = (
                (G, Y)
                if Y and 2 * term(Y).nodes + term(G).nodes < 2 * term(Z).nodes + term(F).nodes
                else (F, Z)
            )
        if len(common := {scalars for scalars, _ in Z.terms}) == 1 and not Z.is_scalar:
            factor = scalar(algebra, common.pop())
            outside, Z = factor * factor, Z.like({("", w): c for (_, w), c in Z.terms.items()})
        for length in range(0 if F.is_scalar else len(common_prefix(Z)), 0, -1):
            start = algebra.word(common_prefix(Z)[:length])
            if size(Z) > length + 1 and term(start.T * F * start).op == "name":
                F, Z = start.T * F * start, without_prefix(Z, length)
                break
        if len(F.terms) == 1 and not (monomial := next(iter(F.terms)))[1] and not Z.is_scalar:
            outside, F = outside * scalar(algebra, monomial[0]).scaled(F.terms[monomial]), algebra.number(1)
        scales = sorted({sign * c for c in Z.terms.values() for sign in (1, -1)}, reverse=True)[:MOST_SCALES]
        c = min(scales, key=lambda c: (term(Z.scaled(1 / c)).nodes, abs(c) != 1))
        return outside.scaled(c * c), F, Z.scaled(1 / c)

    def _sandwich(self, F: Poly, Z: Poly, traced: bool) -> tuple[list[Term], Poly]:
        term, poly = self.folder.term, Z.T * F * Z
        middle = [] if F.terms == {("", ""): UNIT} else [term(F)]
        if Z.terms.keys() == {("", "")}:
            return middle if poly == F else [term(poly)], poly
        if Z.is_scalar or (F.is_scalar and Z == Z.T and not traced):
            return [*middle, raised(term(Z), 2)], poly
        if F.is_scalar and (poly.is_scalar or traced):
            return [*middle, raised(applied("norm", term(Z)), 2)], self.algebra.trace(poly)
        left = term(Z.T) if Z == Z.T or len(Z.terms) == 1 else transposed(term(Z))
        return [*middle, left, term(Z)] if F.is_scalar else [left, *middle, term(Z)], poly

    def _square(self, square: Summand, one: Poly) -> tuple[Term, Poly]:
        """One square, as a raw term and as a polynomial. `one` is the identity of the size of the sum."""
        algebra, term = self.algebra, self.folder.term
        outside, F = algebra.number(1), algebra.number(1) if square.F is None else self.value(square.F)
        if square.Z is None:
            parts, poly = [] if square.F is None else [term(F)], F
        else:
            outside, F, Z = self._balanced(F, square.Z)
            parts, poly = self._sandwich(F, Z, square.traced)
        if square.traced and not poly.is_scalar:
            poly, parts = algebra.trace(poly), [applied("tr", product(parts))]
        if poly.is_scalar and not one.is_scalar:
            poly, parts = poly * one, [*parts, term(one)]
        for factor in map(self.value, square.factors):
            if len(factor.terms) == 1:
                outside *= factor
            else:
                poly, parts = factor * poly, [term(factor), *parts]
        outside = self.folder.known.cancelled(outside.scaled(square.weight))
        above, below = term(outside).args if term(outside).op == "div" else (term(outside), None)
        whole = product(part for part in (above, *parts) if part != number(1))
        return applied("div", whole, below) if below else whole, outside * poly
