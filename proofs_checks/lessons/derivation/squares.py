"""The certificate's proof that a matrix is semidefinite, as one sum of squares."""

from collections.abc import Callable
from typing import NamedTuple

from flint import fmpq

from proofs_checks.kernel.algebra import UNIT, Poly
from proofs_checks.kernel.rules import Theorem, evident
from proofs_checks.kernel.translation import SEMIDEFINITE
from proofs_checks.lessons.derivation.folding import Folder, Unreadable
from proofs_checks.lessons.derivation.matching import Pattern
from proofs_checks.lessons.derivation.record import Record
from proofs_checks.lessons.trees import applied, number, product, raised, total, transposed
from proofs_checks.prover.words import sole_letter
from theory.language import Term

MOST_SQUARES = 6


class Square(NamedTuple):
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


def squares_of(record: Record, theorem: Theorem, is_top: bool = True) -> list[Square]:
    """A sum that equals the theorem's matrix. It is taken apart as far as hypotheses, laws and single letters."""
    rule, args, premises = record.origins[theorem]
    if evident(theorem.judgement):
        return [Square(c) for c in theorem.poly.terms.values()]
    whole = [Square(UNIT, F=theorem)]
    if not is_top and sole_letter(theorem.poly) and rule == "add":
        return whole
    if rule == "add":
        parts = [part for part in args[0] if part.kind == SEMIDEFINITE]
        return [square for part in parts for square in squares_of(record, part, is_top and len(parts) == 1)]
    if rule not in ("scale", "sandwich", "trace"):
        return whole
    inner = squares_of(record, args[1] if rule == "scale" else args[0], False)
    if rule == "trace":
        return [square._replace(traced=True) for square in inner]
    if rule == "scale":
        weight = args[0].poly.terms.get(("", ""), 0) if evident(args[0].judgement) else None
        if weight is None:
            return [square._replace(factors=(*square.factors, args[0])) for square in inner]
        return [square._replace(weight=square.weight * weight) for square in inner]
    F, Z = premises[0], args[1]
    if F.poly.is_scalar and not evident(F.judgement) and not (Z.rows is F.poly.rows and len(inner) == 1):
        return [Square(UNIT, (F,), None, Z)]
    if any(square.traced for square in inner):
        return [Square(UNIT, (F,), None, Z)]
    return [square._replace(Z=Z if square.Z is None else square.Z * Z) for square in inner]


def merged(squares: list[Square], simplify: Callable[[Poly], Poly]) -> list[Square]:
    """With each Z simplified, and equal squares added up."""
    weights: dict[Square, fmpq] = {}
    for square in squares:
        weight, Z = square.weight, None if square.Z is None else simplify(square.Z)
        if Z is not None and Z:
            sizes = {abs(c) for c in Z.terms.values()}
            c = sizes.pop() if len(sizes) == 1 else UNIT
            c *= 1 if Pattern(Z).coefficient > 0 else -1
            weight, Z = weight * c * c, Z.scaled(1 / c)
        if weight and (Z is None or Z):
            key = square._replace(weight=UNIT, Z=Z)
            weights[key] = weights.get(key, 0) + weight
    return [square._replace(weight=weight) for square, weight in weights.items()]


def _written(folder: Folder, square: Square, one: Poly) -> tuple[Term, Poly]:
    """One square, as a raw term and as a polynomial. `one` is the identity of the size of the whole sum."""
    algebra, plain = folder.algebra, folder.record.plain
    F = algebra.number(1) if square.F is None else plain(square.F.poly)
    middle = [] if square.F is None else [folder.term(F)]
    outside = algebra.number(square.weight)
    Z = square.Z
    if Z is not None and len(common := {scalars for scalars, _ in Z.terms}) == 1 and not Z.is_scalar:
        factor = outside.like({(common.pop(), ""): UNIT})
        outside, Z = outside * factor * factor, Z.like({("", w): c for (_, w), c in Z.terms.items()})
    if Z is None or Z.terms.keys() == {("", "")}:
        poly = F if Z is None else Z.T * F * Z
        parts = middle if poly == F else [folder.term(poly)]
    else:
        poly, term = Z.T * F * Z, folder.term(Z)
        term = term.args[0] if term.op == "neg" else term
        if Z.is_scalar:
            parts = [raised(term, 2), *middle]
        elif F.is_scalar and (poly.is_scalar or square.traced):
            poly, parts = algebra.trace(poly), [*middle, raised(applied("norm", term), 2)]
        else:
            flipped = term if Z == Z.T else transposed(term)
            left = min(flipped, folder.term(Z.T if folder.term(Z) is term else -Z.T), key=lambda x: x.nodes)
            parts = [*middle, left, term] if F.is_scalar else [left, *middle, term]
    if square.traced and not poly.is_scalar:
        poly, parts = algebra.trace(poly), [applied("tr", product(parts))]
    if poly.is_scalar and not one.is_scalar:
        poly, parts = poly * one, [*parts, folder.term(one)]
    for theorem in square.factors:
        poly, parts = plain(theorem.poly) * poly, [folder.term(plain(theorem.poly)), *parts]
    scalar = folder.term(outside)
    above, below = scalar.args if scalar.op == "div" else (scalar, None)
    whole = product(part for part in (above, *parts) if part != number(1))
    return applied("div", whole, below) if below else whole, outside * poly


def written(folder: Folder, squares: list[Square], like: Poly) -> tuple[Term, Poly]:
    """The sum as a typed term and as a polynomial, of the same shape as another."""
    if len(squares) > MOST_SQUARES:
        raise Unreadable
    pairs = [_written(folder, square, folder.algebra.identity(like.rows)) for square in squares]
    if not all(poly.conforms(like) for _, poly in pairs):
        raise Unreadable
    poly = folder.algebra.sum(like.rows, like.cols, (poly for _, poly in pairs))
    return folder.typed(total([term for term, _ in pairs]), poly), poly
