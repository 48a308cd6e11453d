"""The routine steps: writing a term neatly, multiplying it out, and multiplying blocks."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import product

from proofs_checks.lessons.working.notation import (
    UNIT,
    Monomial,
    as_block,
    block,
    call,
    cells_of,
    count,
    eye,
    factors_of,
    flip,
    holds_any,
    is_leaf,
    is_squared_norm,
    length,
    letters,
    monomial,
    negative,
    over,
    plus,
    selected,
    times,
    visible,
    with_args,
    zero,
)
from proofs_checks.lessons.working.routine import Routine
from theory.language import ONE, Term
from theory.language.binders import bound_name, free_names
from theory.language.builders import is_zero, summands

SHORT_BRACKET = 6  # symbols
NEAT_PASSES = 2  # since one may leave brackets that the next can drop
MOST_TERMS = 24  # of a sum that is multiplied out


class TooLong(Exception):
    """Multiplied out, it would have more terms than anyone reads."""


def entry(term: Term, rows: Term | None, cols: Term | None = None) -> Term:
    """Some rows and columns of a term, with the subscripts moved on to its outer factors."""
    rows, cols = (None if x is None or x.op == "all" else x for x in (rows, cols))
    whole = selected(term, rows, cols)
    if whole is term:
        return term
    if term.op == "add":
        return plus(*(entry(arg, rows, cols) for arg in term.args))
    one = monomial(term)
    if one.scalar != UNIT:
        return one.around(entry(one.matrix, rows, cols))
    if len(one.word) > 1:
        return times(entry(one.word[0], rows), *one.word[1:-1], entry(one.word[-1], None, cols))
    if term.op == "transpose":
        return flip(entry(term.args[0], cols, rows))
    if term.op == "ones" and whole.shape.is_scalar:
        return UNIT
    if term.op == "identity" and rows == cols:
        return eye(whole.shape.rows)
    if (
        term.op == "select"
        and (not rows or term.args[1].op == "all")
        and (not cols or term.args[2].op == "all")
    ):
        return selected(term.args[0], rows or term.args[1], cols or term.args[2])
    return whole


def _picks(term: Term, side: int) -> Term | None:
    """The selector, if the term is some rows (side 1) or columns (side 2) of the identity."""
    if term.op == "transpose":
        return _picks(term.args[0], 3 - side)
    is_pick = term.op == "select" and term.args[0].op == "identity" and term.args[3 - side].op == "all"
    return term.args[side] if is_pick else None


def _picked(factor: Term, rows: Term | None, cols: Term | None) -> Term:
    return selected(factor, rows, cols) if factor.op == "add" else entry(factor, rows, cols)


class Expander:
    def __init__(self, routine: Routine) -> None:
        self.routine = routine
        self._neat: dict[Term, Term] = {}
        self._kept: set[Term] = set()  # the brackets that the expansion in hand leaves whole

    def neat(self, term: Term) -> Term:
        """With flat products, like terms added up, and no needless I, 0 or transpose. Brackets stay."""
        if term not in self._neat:
            new = term
            for _ in range(NEAT_PASSES):
                new = self._collected(map(self._neat_product, self._spread(new)), term)
            self._neat[term] = self._neat[new] = new
        return self._neat[term]

    def _spread(self, term: Term) -> list[Term]:
        """Its terms, with a bracket that is subtracted opened if something in it then cancels."""
        if term.op != "add":
            return [term]
        parts = [part for arg in term.args for part in self._spread(arg)]
        found: list[Term] = []
        for part in parts:
            inner = summands(part.args[0]) if part.op == "neg" else []
            found += map(negative, inner) if len(inner) > 1 and any(x in parts for x in inner) else [part]
        return found

    def _neat_product(self, term: Term) -> Monomial:
        one = monomial(term)
        if not one.weight:
            return one
        top = times(*map(self._factor, one.above), *map(self._factor, one.word or [one.matrix]))
        bottom = times(*map(self._factor, one.below))
        again = monomial(over(top, bottom))
        above, below = list(again.above), []
        for scalar in again.below:
            if twin := next((x for x in above if self._at_sight(x) == self._at_sight(scalar)), None):
                above.remove(twin)
            else:
                below.append(scalar)
        for root in dict.fromkeys(x for x in above if x.op == "sqrt" and above.count(x) == 2):
            above = [x for x in above if x != root] + [root.args[0]]
        # x' y and y' x are one scalar, and are written one way.
        above = [next(y for y in above if self._at_sight(x) == self._at_sight(y)) for x in above]
        word = self._subscripted(list(again.word))
        return Monomial(one.weight * again.weight, tuple(above), tuple(below), tuple(word), term.shape)

    def _subscripted(self, word: list[Term]) -> list[Term]:
        """I[i, :] A is A[i, :]."""
        if len(word) > 1 and (rows := _picks(word[0], 1)):
            word = [_picked(word[1], rows, None), *word[2:]]
        if len(word) > 1 and (cols := _picks(word[-1], 2)):
            word = [*word[:-2], _picked(word[-2], None, cols)]
        return word

    def _factor(self, term: Term) -> Term:
        if is_leaf(term):
            return term
        if term.op == "transpose":
            inner = self.neat(term.args[0])
            return (
                inner if self.routine.is_symmetric(inner) and len(monomial(inner).word) < 2 else flip(inner)
            )
        if term.op == "mul":
            return monomial(times(*self._subscripted([self._factor(x) for x in letters(term)]))).term
        if term.op == "add":
            return self.neat(term)
        args = [self.neat(arg) if not is_leaf(arg) else arg for arg in term.args]
        if is_squared_norm(term) and is_zero(args[0]):
            return zero(term.shape)
        if term.op in ("tr", "select", "norm") and is_zero(args[0]):
            return zero(term.shape)
        if term.op == "sum" and bound_name(args[0]) not in free_names([args[1]]):
            return times(count(args[0].shape.rows), args[1])
        if term.op == "tr" and args[0].shape.is_scalar:
            return args[0]
        if term.op == "select" and args[0].op in ("ones", "identity", "transpose", "select"):
            return entry(*args)
        if term.op in ("inverse", "tr", "select"):
            one = monomial(args[0])
            core = with_args(term, [one.matrix, *args[1:]])
            if one.scalar == UNIT and one.word:
                return core
            if term.op != "inverse":
                return times(one.scalar, core)
            return over(core if one.word else one.matrix, one.scalar)
        return with_args(term, args)

    def _at_sight(self, term: Term) -> int:
        """The same for terms that a reader sees to be equal with no work."""
        parts = visible(term)
        is_deep = any(x.op in ("sum", "ones") or (x.op == "add" and length(x) > SHORT_BRACKET) for x in parts)
        has_brackets = any(x.op == "add" and not x.shape.is_scalar for x in parts)
        return hash(term) if is_deep or has_brackets else self.routine.key(term)

    def _collected(self, parts: Iterable[Monomial], like: Term) -> Term:
        found: dict[int, Monomial] = {}
        for part in parts:
            key = self._at_sight(part._replace(weight=Fraction(1)).term)
            found[key] = found[key]._replace(weight=found[key].weight + part.weight) if key in found else part
        terms = [part.term for part in found.values() if part.weight]
        if len(terms) == 2 and terms[0].op == "neg" and terms[1].op != "neg":
            terms.reverse()
        return plus(*terms) if terms else zero(like.shape)

    def by_matrix(self, term: Term) -> Term:
        """With the terms that differ only in their scalars added up."""
        groups: dict[Term, list[Term]] = {}
        for one in map(monomial, summands(self.neat(term))):
            groups.setdefault(one.matrix, []).append(one.scalar)
        return self.neat(plus(*(times(plus(*scalars), matrix) for matrix, scalars in groups.items())))

    def expanded(self, term: Term, keep_vectors: bool = False, keep_rows: bool = False) -> Term:
        """With the brackets multiplied out, but for those of plain scalars and those inside functions."""
        last = [word[-1] for x in visible(term) if len(word := factors_of(x)[1]) > 1]
        last += [x.args[0].args[0] for x in visible(term) if is_squared_norm(x)]
        self._kept = {x for x in last if x.shape.cols is ONE} if keep_vectors else set()
        if keep_rows:
            self._kept = {flip(x) for x in visible(term) if x.op == "add" and x.shape.cols is ONE}
        return self.neat(plus(zero(term.shape), *self._terms(self.neat(term))))

    def _terms(self, term: Term) -> list[Term]:
        found = []
        for summand in summands(term):
            one = monomial(summand)
            is_matrix = one.word or any(x.op == "mul" for x in one.above)
            choices = [[x] if is_matrix and _is_plain(x) else self._choices(x) for x in one.above]
            choices += map(self._choices, one.word or [one.matrix])
            outside = Monomial(one.weight, below=one.below).term
            for chosen in product(*choices):
                found.append(times(outside, *chosen))
                if len(found) > MOST_TERMS:
                    raise TooLong
        return found

    def _choices(self, factor: Term) -> list[Term]:
        """The terms of one factor."""
        args = factor.args
        if is_squared_norm(factor):
            gram = times(flip(args[0].args[0]), args[0].args[0])
            return self._terms(gram if gram.shape.is_scalar else call("tr", gram))
        match factor.op:
            case "add" | "transpose" if factor in self._kept:
                return [factor]
            case "add" if not factor.shape.is_scalar or holds_any(factor, ("mul", "select", "tr", "ref")):
                return self._terms(factor)
            case "transpose":
                return [flip(x) for x in self._choices(args[0])]
            case "mul":
                return [times(*chosen) for chosen in product(*map(self._choices, letters(factor)))]
            case "tr":
                return [call("tr", x) for x in self._terms(args[0])]
            case "select":
                return [entry(self.neat(x), *args[1:]) for x in self._terms(args[0])]
            case "sum":
                return [_summed(args[0], self.neat(x)) for x in self._terms(args[1])]
        return [factor]

    def blockwise(self, term: Term) -> Term:
        """With products and sums of block matrices worked out block by block."""
        if is_leaf(term):
            return term
        term = as_block(with_args(term, map(self.blockwise, term.args)))
        grids = [cells_of(arg) for arg in term.args]
        if all(arg.op != "block" for arg in term.args):
            return term
        match term.op:
            case "transpose":
                return block([[flip(x) for x in column] for column in zip(*grids[0], strict=True)])
            case "neg":
                return block([[negative(x) for x in row] for row in grids[0]])
            case "scale" | "div":
                scalar, grid = (
                    (term.args[0], grids[1]) if term.args[1].op == "block" else (term.args[1], grids[0])
                )
                act = over if term.op == "div" else times
                return block([[act(x, scalar) for x in row] for row in grid])
            case "mul" if [x.shape.cols for x in grids[0][0]] == [row[0].shape.rows for row in grids[1]]:
                columns = list(zip(*grids[1], strict=True))
                return block([[plus(*map(times, row, column)) for column in columns] for row in grids[0]])
            case "add" if len({tuple(x.shape for row in grid for x in row) for grid in grids}) == 1:
                return with_args(term.args[0], map(plus, *(arg.args for arg in term.args)))
            case "select":
                return next((x for x in term.args[0].args if self.routine.same(x, term)), term)
        return term


def _is_plain(scalar: Term) -> bool:
    """Whether it shows only arithmetic on scalars, so that it can stay whole beside a matrix."""
    return all(part.shape.is_scalar for part in visible(scalar))


def _summed(index: Term, summand: Term) -> Term:
    """A sum, with the scalars that do not depend on its index in front."""
    name, one = bound_name(index), monomial(summand)

    def part(scalars: tuple[Term, ...], moving: bool) -> tuple[Term, ...]:
        return tuple(x for x in scalars if (name in free_names([x])) == moving)

    outside = Monomial(one.weight, part(one.above, False), part(one.below, False)).term
    inside = one._replace(weight=Fraction(1), above=part(one.above, True), below=part(one.below, True)).term
    if name not in free_names([inside]):
        return times(count(index.shape.rows), outside, inside)
    return times(outside, Term("sum", (index, inside), None, summand.shape))
