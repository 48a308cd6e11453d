"""What holds of each term holds of the sum."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from math import prod

from flint import fmpq

from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import letters_of, sole_atom, sole_letter
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import pinv
from proofs_checks.kernel.indices import generic_numbers, letters, replaced, summation
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, Generic, Judgement, Translator
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context, Tactic
from proofs_checks.prover.tactics.factors import divided
from proofs_checks.prover.tactics.indices import at_index, fresh, unit_laws, units
from proofs_checks.prover.tactics.sums import sum_laws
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
            return 1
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
            return evenly * (A * e) * (e.T * self.translator.poly(term.args[1]))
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


def _summand_of_monomial(context: Context, monomial: Poly, e: Poly) -> Poly:
    """Cut at its first weight letter, or else wherever it has the size of the index."""
    algebra = context.algebra
    [((scalars, word), c)] = monomial.terms.items()
    traces = [x for x in scalars if algebra.atoms[x].kind == "tr"]
    options = [(word, ""), *((algebra.atoms[x].args[0], x) for x in traces)]
    places = [
        (w, x, k) for w, x in options for k in range(1, len(w) + 1) if algebra.atoms[w[k - 1]].cols is e.rows
    ]
    if not places:
        return monomial * pinv(algebra.count(e.rows))
    w, x, k = max(
        places,
        key=lambda p: (
            algebra.atoms[p[0][p[2] - 1]].kind in ("summation", "diagvec"),
            -abs(2 * p[2] - len(p[0])),
        ),
    )
    cut = algebra.word(w[:k]) * e * (e.T * algebra.word(w[k:], e.rows))
    if not x:
        return Poly(algebra, ONE, ONE, {(scalars, ""): c}) * cut
    return monomial.like({(scalars.replace(x, "", 1), word): c}) * algebra.trace(cut)


def _is_sum(context: Context, goal: Poly, size: Size) -> bool:
    """Whether the goal may be one, although nobody wrote it so."""
    atoms = [context.algebra.atoms[letter] for letter in letters(goal)]
    if generic_numbers(goal):
        return any(atom.kind in ("ones", "summation") and atom.rows is size for atom in atoms)
    return bool(context.universals or context.written.with_operator("sum") or "summation" in context.topics)


def _summands(context: Context, goal: Poly, level: int) -> Iterator[tuple[list[Poly], Poly]]:
    """Generic indices, and a guess at what sums to the goal over them."""
    sizes = [term.args[0].shape.rows for term in context.written.with_operator("sum")]
    for size in dict.fromkeys([*sizes, *(e.rows for e, _ in context.atoms("index"))]):
        spreader = Spreader(context.logic.setting.translator, size)
        for term in _written_as(context, goal) if size is not ONE else ():
            if spreader.depth(term, written=not level):
                e = fresh(context, size, goal)
                yield [e], spreader.summand(term, [e])
            if level and spreader.depth(term) > 1:
                pair = [e, fresh(context, size, goal, e)]
                yield pair, spreader.summand(term, pair)
        if (
            (level or generic_numbers(goal))
            and size is not ONE
            and _is_sum(context, rest := context.normal(goal), size)
        ):
            e = fresh(context, size, goal)
            parts = (_summand_of_monomial(context, factor * word, e) for factor, word in rest.split())
            yield [e], context.algebra.sum(goal.rows, goal.cols, parts)


def _above_term(context: Context, sign: Step, e: Poly) -> Step:
    """That the sum of semidefinite terms is at least the one at e, since 1 - e'f is nonnegative."""
    logic, f = context.logic, fresh(context, e.rows, sign.poly, e)
    share = logic.law("overlap_of_units", unit_laws(context, e)[0], unit_laws(context, f)[0], u=e, v=f)[0]
    others = logic.apply("summed", logic.apply("scale", share, sign), e)
    return logic.apply("specialise", logic.changed(others, logic.apply("single_term", e, f, sign.poly)), f, e)


def _definite_sum(context: Context, sign: Step, invertible: Step, e: Poly) -> Step:
    """That the sum of definite terms is invertible."""
    values = {"A": sign.poly, "B": summation(e, sign.poly)}
    return context.logic.law("above_definite", sign, invertible, _above_term(context, sign, e), **values)[0]


def _bears_on(fact: Poly, summand: Poly) -> bool:
    """Whether a fact holds no other generic index, and no other sum, than the summand."""
    others = letters(fact) - letters(summand)
    return not any(fact.algebra.atoms[x].kind in ("index", "summation") for x in others)


def _summed(context: Context, kind: str, indices: list[Poly], summand: Poly, level: int) -> Step | None:
    """The judgement of the sum. A double sum may have it only of the mean of two mirrored terms."""
    logic, inner, wanted = context.logic, context.fork(), summand
    if len(indices) == 2:
        e, f = indices
        wanted = (summand + replaced(summand, {sole_letter(e): f, sole_letter(f): e})).scaled(fmpq(1, 2))
    if not context.oracle.allows(Judgement(kind, wanted)):
        return None
    if kind == INVERTIBLE and (len(indices) > 1 or not context.oracle.allows_semidefinite(summand)):
        return None
    inner.reopen()
    inner.first("summands")
    inner.facts = [fact for fact in inner.facts if _bears_on(fact.poly, wanted)]
    if not (step := inner.attack(kind, wanted, level)):
        return None
    if kind == INVERTIBLE:
        sign = inner.attack(SEMIDEFINITE, summand, level)
        return sign and _definite_sum(context, sign, step, indices[0])
    for index in reversed(indices):
        step = logic.apply("summed", step, index)
    if len(indices) == 2:
        step = logic.changed(step, logic.scaled(logic.apply("interchange", e, f, summand), fmpq(1, 2)))
    return step


def _gathered(context: Context, step: Step, goal: Poly) -> Step | None:
    if step.poly != goal:
        context.meet(step.poly)
        sum_laws(context, step.poly - goal, 0)
    return context.restated(step, goal)


def _by_summands(context: Context, kind: str, goal: Poly, level: int) -> Step | None:
    for indices, summand in _summands(context, goal, level):
        if context.untried(level, "summand", kind, summand):
            with context.meter.attempt(limits.SUMMAND_WORK[level]):
                step = _summed(context, kind, indices, summand, level)
                if step and (found := _gathered(context, step, goal)):
                    return found
    return None


def _without_denominator(context: Context, goal: Poly, level: int) -> Step | None:
    """A quotient of sums is no sum, but its multiple by the denominator may be."""
    held = letters_of(context.normal(goal))
    for G, (s,) in context.atoms("pinv"):
        if s.is_scalar and sole_letter(G) in held and not sole_atom(s, "size") and not generic_numbers(s):
            if context.at_hand(INVERTIBLE, s) and (sign := context.semidefinite(s)):
                step = _by_summands(context, SEMIDEFINITE, s * goal, level)
                return step and divided(context, step, sign, goal)
    return None


def by_summands(kind: str) -> Tactic:
    def tactic(context: Context, goal: Poly, level: int) -> Step | None:
        if context.done("summands") or context.blind or len(generic_numbers(goal)) >= limits.MOST_GENERIC:
            return None
        step = _without_denominator(context, goal, level) if level and kind == SEMIDEFINITE else None
        return step or _by_summands(context, kind, goal, level)

    return tactic


def _written_sums(context: Context) -> list[tuple[Poly, Poly]]:
    """A generic index and the summand there, for each written sum that has a square value."""
    translator, found = context.logic.setting.translator, []
    for term in context.written.with_operator("sum"):
        if (total := translator.poly(term)).is_square and (size := term.args[0].shape.rows) is not ONE:
            e = fresh(context, size, total)
            found.append((e, Spreader(translator, size).summand(term, [e])))
    return list(dict.fromkeys(found))


def terms_below_sums(context: Context, goal: Poly, level: int) -> None:
    """A written sum of semidefinite terms is semidefinite, and at least each of them."""
    logic = context.logic
    for e, summand in _written_sums(context) if not context.done("summands") else ():
        if context.done("bounded", summand) or not context.untried(
            level, "terms", summand, len(context.known)
        ):
            continue
        with context.meter.attempt(limits.GUESS_WORK[level]):
            at_index(context, summand)
            if sign := context.semidefinite(summand, level - 1):
                context.first("bounded", summand)
                context.learn(logic.apply("summed", sign, e), bound := _above_term(context, sign, e))
                for u in units(context):
                    if u.conforms(e) and not generic_numbers(u):
                        context.learn(logic.apply("specialise", bound, e, u))


def compared_sums(context: Context, goal: Poly, level: int) -> None:
    """A written sum of roots, such as absolute values, may bound another sum on either side."""
    for (e, large), (f, small) in permutations(_written_sums(context)[: limits.MOST_PAIRED], 2):
        if e == f and large.conforms(small) and sole_atom(large, "sqrt") and not context.done("summands"):
            for gap in (large - small, large + small):
                if context.untried(level, "compared", gap):
                    with context.meter.attempt(limits.SUBGOAL_WORK[level]):
                        context.learn(_summed(context, SEMIDEFINITE, [e], gap, level))
