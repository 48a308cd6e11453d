"""Sums of squares: a goal as a sum of terms m Z' F Z, and what follows when such a sum is zero."""

from collections.abc import Sequence
from math import prod

from flint import fmpq

from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import all_letters, traced_words
from proofs_checks.kernel.algebra import UNIT, Monomial, Poly, Terms, times
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO
from proofs_checks.prover import gram_program
from proofs_checks.prover.context import Context, Square
from proofs_checks.prover.gram_basis import GramBasis, GramBlock
from theory.language import ONE


def usable_facts(context: Context, goal: Poly, extra: Sequence[Step]) -> list[Step]:
    """The semidefinite facts in normal form, each once. One about sizes alone is kept only if they occur."""
    facts: dict[Poly, Step] = {}
    context.meter.spend(12 * (len(context.facts) + len(extra)))
    for fact in (*context.facts, *extra):
        if (reduced := context.system.reduced(fact)).poly and set(reduced.poly.terms) != {("", "")}:
            largest = max(map(abs, reduced.poly.terms.values()))
            facts.setdefault(reduced.poly.scaled(1 / largest), reduced)
        elif reduced.poly and reduced.poly.terms["", ""] < 0:
            facts[reduced.poly] = reduced
        context.known.setdefault(reduced.judgement, reduced)
        if fact.poly in context.squares:
            context.squares.setdefault(reduced.poly, context.squares[fact.poly])
        if reduced is not fact and (invertible := context.at_hand(INVERTIBLE, fact.poly)):
            invertible = context.system.reduced(invertible)
            context.known.setdefault(invertible.judgement, invertible)
    atoms = context.algebra.atoms
    letters = {poly: all_letters([poly]) if poly.is_scalar else set() for poly in facts}
    of_sizes = {
        poly
        for poly in facts
        if letters[poly] and all(atoms[x].kind in ("size", "pinv") for x in letters[poly])
    }
    used = {
        x for poly in (goal, *facts) if poly not in of_sizes or poly is goal for s, _ in poly.terms for x in s
    }
    for poly in [*of_sizes] * 2:
        used |= letters[poly] if letters[poly] & used else set()
    return [fact for poly, fact in facts.items() if poly not in of_sizes or letters[poly] & used]


class _Columns:
    """The normal forms of the products of two elements of a block."""

    def __init__(self, context: Context, block: GramBlock, traced: bool) -> None:
        self.context, self.algebra, self.block, self.traced = context, context.algebra, block, traced
        start = block.F.poly if block.F else self.algebra.identity(block.rows)
        self.middle = prod((factor.poly for factor in block.factors), start=start)
        self.ends = list(block.G.poly.terms.items()) if block.G else [(("", ""), UNIT)]
        self.symmetric = (
            traced and self.middle == self.middle.T and (not block.G or block.G.poly == block.G.poly.T)
        )

    def column(self, first: Monomial, second: Monomial) -> Terms:
        algebra, system = self.algebra, self.context.system
        scalars = times(first[0], second[0])
        ways = [(first[1], second[1], 1), (second[1], first[1], 1)]
        if first == second or self.symmetric:
            ways = [(first[1], second[1], 1 if first == second else 2)]
        column: Terms = {}
        for left, right, count in ways:
            left = algebra.mirror(left)
            for (s, middle), c in self.middle.terms.items():
                for (t, end), d in self.ends:
                    if not (found := algebra.normal(left + middle + right + end)):
                        continue
                    factor, weight = times(times(scalars, s), times(t, found[0])), c * d * count
                    images = {(factor, found[1]): weight}
                    if self.traced and self.block.cols is not ONE:
                        images = algebra.trace(Poly(algebra, self.block.cols, self.block.cols, images)).terms
                    for monomial, value in images.items():
                        terms = system.normal_terms(monomial)
                        self.context.meter.spend(3 + len(terms))
                        for part, e in terms.items():
                            column[part] = column[part] + value * e if part in column else value * e
        return {monomial: c for monomial, c in column.items() if c}


def decompose(
    context: Context,
    poly: Poly,
    level: int,
    extra: Sequence[Step] = (),
    seeds: Sequence[Poly] = (),
    fullest: bool = False,
) -> list[Square] | None:
    """Squares whose sum has the normal form of `poly`. The ends of the `seeds` are also tried as Z."""
    goal = context.normal(poly)
    if not goal:
        return []
    basis = GramBasis(
        context,
        goal,
        usable_facts(context, goal, extra),
        [*seeds, *[poly] * (level > 0 and len(poly.terms) <= 12)],
    )
    atoms = context.algebra.atoms
    wide = any(atoms[word[0]].rows is not ONE for word in traced_words(goal))
    paired = goal.is_scalar and (wide or level > 0) and context.logic.lemma("trace_of_two") is not None
    blocks = basis.blocks(level, paired)
    if not context.first("decompose", context.version, goal, tuple(extra), sum(map(len, blocks.values()))):
        return None
    elements: list[tuple[GramBlock, Monomial]] = []
    groups, columns = [], dict[gram_program.Entry, gram_program.Column]()
    for block, monomials in sorted(
        blocks.items(), key=lambda item: (len(item[0].factors), item[0].F is None)
    ):
        groups.append(list(range(len(elements), len(elements) + len(monomials))))
        elements += [(block, monomial) for monomial in monomials]
        products = _Columns(context, block, goal.is_scalar)
        for k, j in enumerate(groups[-1]):
            for i in groups[-1][: k + 1]:
                columns[i, j] = products.column(elements[i][1], elements[j][1])
    found = gram_program.solve(gram_program.GramProgram(groups, columns, goal.terms, context.meter), fullest)
    if found is None:
        return None
    context.forget("decompose", context.version, goal, tuple(extra), sum(map(len, blocks.values())))
    squares = []
    for weight, vector in found:
        block = elements[next(iter(vector))][0]
        Z = Poly(context.algebra, block.rows, block.cols, {elements[i][1]: c for i, c in vector.items()})
        squares.append(Square(weight, block.factors, block.F, Z, block.G))
    return squares


def unfolded(context: Context, squares: Sequence[Square], depth: int = 3) -> list[Square]:
    """The same sum, with each F that is not known to be invertible replaced by its own squares."""
    found = []
    for square in squares:
        F = square.F
        inner = (
            context.squares.get(F.poly) if F and depth and not context.at_hand(INVERTIBLE, F.poly) else None
        )
        if not inner:
            found.append(square)
        for part in unfolded(context, inner, depth - 1) if inner else ():
            weight, factors = square.weight * part.weight, square.factors + part.factors
            found.append(Square(weight, factors, part.F, part.Z * square.Z, square.G))
    return found


def _middle(context: Context, square: Square) -> Step:
    logic = context.logic
    middle = square.F or logic.identity(square.Z.rows)
    for factor in (*square.factors, *[logic.identity(ONE, square.weight)] * (square.weight != 1)):
        middle = logic.apply("scale", factor, middle)
    return middle


def _term(context: Context, square: Square, traced: bool) -> Step:
    logic = context.logic
    context.meter.spend(10 + 2 * len(square.Z.terms) ** 2)
    form = logic.apply("sandwich", _middle(context, square), square.Z)
    if square.G:
        return logic.law("trace_of_two", form, square.G, A=form.poly, B=square.G.poly)[-1]
    return logic.apply("trace", form) if traced and not form.poly.is_scalar else form


def summed(context: Context, poly: Poly, squares: Sequence[Square]) -> Step | None:
    """That `poly` is semidefinite, being the sum of these squares."""
    terms = [_term(context, square, poly.is_scalar) for square in squares]
    total = context.logic.add(terms) if terms else context.logic.identity(poly.rows, fmpq(0))
    return context.restated(total, poly)


def vanishing(context: Context, total: Step, squares: Sequence[Square]) -> list[Step]:
    """Each m F Z (or m F Z G) is zero, where `total` says that the sum of the squares is.

    Factors that are known to be invertible are cancelled.
    """
    logic, equations = context.logic, []
    terms = [_term(context, square, total.poly.is_scalar) for square in squares]
    whole = context.restated(total, logic.add(terms).poly) if terms else None
    if whole is None:
        return []
    for i, square in enumerate(squares):
        term, others = terms[i], [*terms[:i], *terms[i + 1 :], logic.scaled(whole, -1)]
        opposite = Step(SEMIDEFINITE, -term.poly, ("add", (others,)))
        [zero] = logic.law("order_is_antisymmetric", term, opposite, A=term.poly)
        middle, Z = _middle(context, square), square.Z
        form = logic.apply("sandwich", middle, Z)
        if square.G:
            if not (
                found := logic.using(
                    "zero_trace_of_two",
                    {s.judgement: s for s in (form, square.G, zero)}.get,
                    {"A": form.poly, "B": square.G.poly},
                )
            ):
                continue
            Z = Z * square.G.poly
            zero = context.restated(found[-1], Z.T * middle.poly * Z) or zero
        elif form.poly != zero.poly:
            [zero] = logic.law("zero_trace", form, zero, A=form.poly)
        [product] = logic.law("zero_form", middle, zero, A=middle.poly, Z=Z)
        equations.append(_cancelled(context, logic.scaled(product, 1 / square.weight), square, Z))
    return equations


def _cancelled(context: Context, product: Step, square: Square, Z: Poly) -> Step:
    factors = [*square.factors, *filter(None, [square.F])]
    for factor in list(factors):
        invertible = context.at_hand(INVERTIBLE, factor.poly)
        if invertible:
            factors.remove(factor)
            rest = Z
            for other in factors:
                rest = other.poly * rest
            product = context.logic.cancel(invertible, product, rest)
    assert product.kind == ZERO
    return product
