"""Guesses at the terms of which a goal is the sum. None is trusted."""

from collections.abc import Iterator, Sequence
from math import prod

from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import pinv
from proofs_checks.kernel.indices import generic_numbers, letters
from proofs_checks.kernel.translation import Generic, Translator
from proofs_checks.prover.context import Context
from proofs_checks.prover.tactics.indices import at_index, fresh
from theory.language import ONE, Relation, Shape, Size, Term
from theory.language.binders import substituted


def _plain(term: Term) -> Term:
    """Through defines, and with a square as a product."""
    while term.op == "ref":
        term = term.args[0]
    if term.op == "power" and term.value == 2:
        base = _plain(term.args[0])
        if base.op == "norm" and (u := base.args[0]).shape.cols is ONE:
            return Term("mul", (Term("transpose", (u,), None, Shape(ONE, u.shape.rows)), u))
        return Term("scale" if term.shape.is_scalar else "mul", (base, base), None, term.shape)
    return term


class Spreader:
    """Writes a term as a sum over indices of one size, in the way that its author would."""

    def __init__(self, translator: Translator, size: Size) -> None:
        self.translator, self.size, self.algebra = translator, size, translator.algebra

    def depth(self, term: Term, written: bool = False) -> int:
        """How many sums it is a product of. Unless they must be `written`, an inner product is one."""
        term = _plain(term)
        if term.op == "sum":
            return 1 + self.depth(term.args[1], True) if term.args[0].shape.rows is self.size else 0
        if term.op in ("add", "neg", "div", "transpose"):
            return max(self.depth(arg, written) for arg in (term.args[:1] if term.op == "div" else term.args))
        if term.op == "scale":
            return sum(self.depth(arg, written) for arg in term.args)
        if term.op == "mul" and (inside := sum(self.depth(arg, True) for arg in term.args)):
            return inside
        if written:
            return 0
        if term.op == "size":
            return int(Size.of(term.value) is self.size)
        if term.op in ("mul", "tr") and term.args[0].shape.cols is self.size:
            return 1 + (self.depth(term.args[0]) if term.op == "mul" else 0)
        return max(map(self.depth, term.args)) if term.op == "mul" else 0

    def summand(self, term: Term, indices: Sequence[Poly]) -> Poly:
        """What sums to the term, over these generic indices."""
        whole, term = self.translator.poly(term), _plain(term)
        if not indices or not self.depth(term):
            return prod([pinv(self.algebra.count(self.size))] * len(indices), start=whole)
        e, *others = indices
        if term.op == "sum":
            number = min(generic_numbers(e))
            index = Term("var", value=Generic(number, self.size))
            return self.summand(substituted(term.args[1], {term.args[0].args[0]: index}), others)
        if term.op in ("add", "neg", "transpose"):
            total = self.algebra.sum(
                *self._shape(term.args[0]), (self.summand(arg, indices) for arg in term.args)
            )
            return total.T if term.op == "transpose" else -total if term.op == "neg" else total
        if term.op == "div":
            return self.summand(term.args[0], indices) * pinv(self.translator.poly(term.args[1]))
        evenly = prod([pinv(self.algebra.count(self.size))] * len(others), start=self.algebra.number(1))
        if term.op == "size":
            return evenly
        A = self.translator.poly(term.args[0])
        if term.op == "tr":
            return evenly * (e.T * A * e)
        if term.op == "mul" and A.cols is self.size and not self.depth(term, True):
            return (self.summand(term.args[0], others) * e) * (e.T * self.translator.poly(term.args[1]))
        first, second = term.args
        written = min(self.depth(second, True), len(indices))
        count = min(self.depth(first), len(indices) - written) if written else self.depth(first)
        if self.depth(first, True):
            count = self.depth(first, True)
        return self.summand(first, indices[:count]) * self.summand(second, indices[count:])

    def _shape(self, term: Term) -> tuple[Size, Size]:
        return term.shape.rows, term.shape.cols


def _written_as(context: Context, goal: Poly) -> Iterator[Term]:
    """The terms that the author wrote for the goal."""
    setting = context.logic.setting
    for fact in setting.link.conclusions:
        if isinstance(fact, Relation):
            larger, smaller = fact.operands
            gap = Term("add", (larger, Term("neg", (smaller,), None, smaller.shape)), None, larger.shape)
            if setting.translator.poly(gap) == goal:
                yield gap
    yield from context.written.terms(goal)


def _cut(context: Context, monomial: Poly, e: Poly) -> Poly:
    """Cut at a weight letter, or else near the middle, wherever it has the size of the index."""
    algebra = context.algebra
    [((scalars, word), c)] = monomial.terms.items()

    def merit(option: tuple[str, str, int]) -> tuple[bool, bool, float]:
        letters, _, k = option
        kinds = [algebra.atoms[x].kind for x in algebra.mirror(letters[:k])[:1] + letters[k : k + 1]]
        return "index" not in kinds, "summation" in kinds[:1], -abs(2 * k - len(letters) - 1 / 2)

    words = [(word, ""), *((algebra.atoms[x].args[0], x) for x in scalars if algebra.atoms[x].kind == "tr")]
    options = [
        (w, x, k) for w, x in words for k in range(1, len(w) + 1) if algebra.atoms[w[k - 1]].cols is e.rows
    ]
    if word and monomial.rows is e.rows:
        options.append((word, "", 0))
    if not options:
        return monomial * pinv(algebra.count(e.rows))
    w, x, k = max(options, key=merit)
    cut = algebra.word(w[:k], e.rows) * e * (e.T * algebra.word(w[k:], e.rows))
    if not x:
        return Poly(algebra, ONE, ONE, {(scalars, ""): c}) * cut
    return monomial.like({(scalars.replace(x, "", 1), word): c}) * algebra.trace(cut)


def _cut_all(context: Context, poly: Poly, e: Poly) -> Poly:
    parts = (_cut(context, factor * word, e) for factor, word in at_index(context, poly)[0].split())
    return context.algebra.sum(poly.rows, poly.cols, parts)


def _is_sum(context: Context, goal: Poly, size: Size) -> bool:
    """Whether the goal may be one, although nobody wrote it so."""
    atoms = [context.algebra.atoms[letter] for letter in letters(goal)]
    if generic_numbers(goal):
        has_pairs = any(len(generic_numbers(one.poly)) > 1 for one in context.universals)
        return has_pairs or any(atom.kind in ("ones", "summation") and atom.rows is size for atom in atoms)
    return bool(context.universals or context.written.with_operator("sum") or "summation" in context.topics)


def summands(context: Context, goal: Poly, level: int) -> Iterator[tuple[list[Poly], Poly]]:
    """Generic indices, and a guess at what sums to the goal over them."""
    sizes = [term.args[0].shape.rows for term in context.written.with_operator("sum")]
    for size in dict.fromkeys([*sizes, *(e.rows for e, _ in context.atoms("index"))]):
        if size is ONE:
            continue
        spreader = Spreader(context.logic.setting.translator, size)
        for term in _written_as(context, goal):
            if spreader.depth(term, written=not level):
                e = fresh(context, size, goal)
                yield [e], spreader.summand(term, [e])
            if level and spreader.depth(term) > 1:
                pair = [e, fresh(context, size, goal, e)]
                yield pair, spreader.summand(term, pair)
        if (level or generic_numbers(goal)) and _is_sum(context, context.normal(goal), size):
            e = fresh(context, size, goal)
            yield [e], (summand := _cut_all(context, goal, e))
            if level and any(len(generic_numbers(one.poly)) > 1 for one in context.universals):
                f = fresh(context, size, goal, e)
                yield [e, f], _cut_all(context, summand, f)


def written_sums(context: Context) -> list[tuple[Poly, Poly]]:
    """A generic index and the summand there, for each written sum that has a square value."""
    translator, found = context.logic.setting.translator, []
    for term in context.written.with_operator("sum"):
        if (total := translator.poly(term)).is_square and (size := term.args[0].shape.rows) is not ONE:
            e = fresh(context, size, total)
            found.append((e, Spreader(translator, size).summand(term, [e])))
    return list(dict.fromkeys(found))
