"""Sums of squares: a goal as a sum of terms m Z' F Z, and what follows when such a sum is zero."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import prod

from flint import fmpq

from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import letters_of, traced_words
from proofs_checks.kernel.algebra import UNIT, Monomial, Poly, Terms, times
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context, Square
from proofs_checks.prover.gram_basis import Blocks, GramBasis, GramBlock
from proofs_checks.prover.gram_program import Column, Entry, GramProgram, solve
from theory.language import ONE

_ONE = [(("", ""), UNIT)]  # the terms of an identity


def is_count(poly: Poly) -> bool:
    """Whether it is a scalar made of sizes, their reciprocals and ranks."""
    atoms = [poly.algebra.atoms[x] for x in letters_of(poly)] if poly.is_scalar else []
    return bool(atoms) and all(
        kind in ("size", "rank") or (kind == "pinv" and is_count(args[0])) for kind, args, _, _ in atoms
    )


def usable_facts(context: Context, goal: Poly, extra: Sequence[Step]) -> list[Step]:
    """The semidefinite facts in normal form, each once. One about counts is kept only if they occur."""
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
    counts = {poly: set(letters_of(poly)) for poly in facts if is_count(poly)}
    used = {x for poly in (goal, *facts) if poly is goal or poly not in counts for x in letters_of(poly)}
    while near := [poly for poly, letters in counts.items() if not used.isdisjoint(letters)]:
        used.update(*map(counts.pop, near))
    return [fact for poly, fact in facts.items() if poly not in counts]


def _least_work(item: tuple[GramBlock, list[Monomial]]) -> int:
    """The least that the columns of a block can cost."""
    block, count = item[0], len(item[1])
    steps = (*block.factors, *filter(None, (block.F, block.G)))
    return 2 * count * (count + 1) * prod(len(step.poly.terms) for step in steps)


def _product(context: Context, block: GramBlock, left: str, right: str, traced: bool) -> Terms:
    """left' F right, or its trace with G, multiplied out."""
    algebra, terms = context.algebra, dict[Monomial, fmpq]()
    left = algebra.mirror(left)
    for (s, middle), c in block.F.poly.terms.items() if block.F else _ONE:
        for (t, end), d in block.G.poly.terms.items() if block.G else _ONE:
            if found := algebra.normal(left + middle + right + end):
                scalars, images = times(times(s, t), found[0]), {("", found[1]): UNIT}
                if traced and block.cols is not ONE:
                    images = algebra.trace_of_word(found[1], block.cols).terms
                for (more, word), e in images.items():
                    monomial = times(scalars, more), word
                    terms[monomial] = terms[monomial] + c * d * e if monomial in terms else c * d * e
    return terms


class _Columns:
    """The normal forms of the products of two elements. Many blocks differ only in their scalars."""

    def __init__(self, context: Context, traced: bool) -> None:
        self.context, self.traced = context, traced
        self._sums: dict[tuple[object, ...], dict[tuple[str, str, bool], Terms]] = defaultdict(dict)

    def _sum(self, block: GramBlock, left: str, right: str, diagonal: bool) -> Terms:
        """An entry off the diagonal stands for both orders of its elements."""
        terms = _product(self.context, block, left, right, self.traced)
        if diagonal:
            return terms
        for monomial, c in _product(self.context, block, right, left, self.traced).items():
            terms[monomial] = terms[monomial] + c if monomial in terms else c
        return terms

    def of(self, block: GramBlock, elements: list[Monomial], start: int) -> Iterator[tuple[Entry, Terms]]:
        """The column of each entry of a block, whose elements are numbered from `start`."""
        context, sums = self.context, self._sums[block.F, block.G, block.cols]
        normal_terms = context.system.normal_terms
        multiplier = prod((factor.poly for factor in block.factors), start=context.logic.one).terms.items()
        for j, (t, right) in enumerate(elements):
            work = 0
            for i, (s, left) in enumerate(elements[: j + 1]):
                if (key := (left, right, i == j)) not in sums:
                    sums[key] = self._sum(block, *key)
                column: Terms = {}
                for (factor, _), c in multiplier:
                    scalars = times(times(s, t), factor)
                    for (more, word), d in sums[key].items():
                        terms, weight = normal_terms((times(scalars, more), word)), c * d
                        work += 3 + len(terms)
                        for part, e in terms.items():
                            column[part] = column[part] + weight * e if part in column else weight * e
                if not all(column.values()):
                    column = {part: c for part, c in column.items() if c}
                yield (start + i, start + j), column
            context.meter.spend(work)


def _solved(context: Context, goal: Poly, blocks: Blocks, fullest: bool) -> list[Square] | None:
    elements: list[tuple[GramBlock, Monomial]] = []
    groups, columns, products = [], dict[Entry, Column](), _Columns(context, goal.is_scalar)
    for block in sorted(blocks, key=lambda block: (len(block.factors), block.F is None)):
        groups.append(list(range(len(elements), len(elements) + len(blocks[block]))))
        columns.update(products.of(block, blocks[block], len(elements)))
        elements += [(block, monomial) for monomial in blocks[block]]
    if (found := solve(GramProgram(groups, columns, goal.terms, context.meter), fullest)) is None:
        return None
    squares = []
    for weight, vector in found:
        block = elements[next(iter(vector))][0]
        Z = Poly(context.algebra, block.rows, block.cols, {elements[i][1]: c for i, c in vector.items()})
        squares.append(Square(weight, block.factors, block.F, Z, block.G))
    return squares


def decompose(
    context: Context,
    poly: Poly,
    level: int,
    extra: Sequence[Step] = (),
    seeds: Sequence[Poly] = (),
    fullest: bool = False,
) -> list[Square] | None:
    """Squares whose sum has the normal form of `poly`. The ends of the `seeds` are also tried as Z.

    Nearly every search fails, so none is repeated: neither with the same facts, nor with more facts after
    it has run out of as much work as is left now.
    """
    if not (goal := context.normal(poly)):
        return []
    problem = "squares", context.version, goal, *(fact.poly for fact in extra)
    failed, unfinished = (
        (*problem, level, *seeds),
        ("unfinished", goal, level, context.meter.left.bit_length()),
    )
    if context.done(*failed) or context.done(*unfinished):
        return None
    if context.meter.spent > limits.ORACLE_STEP and not context.oracle.allows_semidefinite(poly):
        return None
    written = [poly] if level > 0 and len(poly.terms) <= limits.LONG else []
    basis = GramBasis(context, goal, usable_facts(context, goal, extra), [*seeds, *written])
    wide = any(context.algebra.atoms[word[0]].rows is not ONE for word in traced_words(goal))
    paired = goal.is_scalar and (wide or level > 0) and context.logic.lemma("trace_of_two") is not None
    blocks = basis.blocks(level, paired)
    same_blocks = *problem, "elements", sum(map(len, blocks.values()))
    if context.done(*same_blocks) or sum(map(_least_work, blocks.items())) > context.meter.left:
        return None
    context.first(*unfinished)
    squares = _solved(context, goal, blocks, fullest)
    context.forget(*unfinished)
    if squares is None:
        context.first(*failed)
        context.first(*same_blocks)
    return squares


def unfolded(
    context: Context, squares: Sequence[Square], depth: int = limits.DEEPEST_UNFOLDING
) -> list[Square]:
    """The same sum, with each F that is not known to be invertible replaced by its own squares."""
    found = []
    for square in squares:
        F = square.F
        if not (F and depth and context.squares.get(F.poly)) or context.at_hand(INVERTIBLE, F.poly):
            found.append(square)
            continue
        for part in unfolded(context, context.squares[F.poly], depth - 1):
            weight, factors = square.weight * part.weight, square.factors + part.factors
            found.append(Square(weight, factors, part.F, part.Z * square.Z, square.G))
    return found


def _middle(context: Context, square: Square) -> Step:
    logic = context.logic
    middle = square.F or logic.identity(square.Z.rows)
    for factor in square.factors:
        middle = logic.apply("scale", factor, middle)
    return middle if square.weight == 1 else logic.apply("scale", logic.identity(ONE, square.weight), middle)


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
            at_hand = {step.judgement: step for step in (form, square.G, zero)}.get
            if not (found := logic.using("zero_trace_of_two", at_hand, {"A": form.poly, "B": square.G.poly})):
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
