"""What a `for all` that is known gives: its coefficients, its limits, and its instances."""

from collections.abc import Iterator, Sequence
from itertools import islice, product

from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.unknowns import (
    QuadraticInUnknown,
    affine,
    by_powers,
    holds_letter,
    put,
    quadratic,
    two_sided,
)
from proofs_checks.algebra.words import UNKNOWNS, all_letters, sides, sole_atom
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import eigenvector, lmax, pinv, power, sqrt
from proofs_checks.kernel.indices import apart, is_unit, unused
from proofs_checks.kernel.quantifiers import bound_letters, generic
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO, Judgement
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context
from proofs_checks.prover.tactics.binding import (
    at_values,
    everywhere,
    fresh_letters,
    opened,
    quantifier_of,
    under,
    undoing,
)
from proofs_checks.prover.tactics.factors import divided
from proofs_checks.prover.tactics.spectral import eigenvectors
from theory.language import ONE, Size


def at_witnesses(context: Context, some: Step) -> list[Step]:
    count = len(opened(some.poly, "some", fresh_letters(context, some.poly, "some"))[1])
    return [context.logic.apply("at_witness", some, place) for place in range(count)]


def _by_law(context: Context, title: str, every: Step, **values: Poly) -> list[Step]:
    """A law whose hypothesis is this `for all`, but for the name of what it binds."""

    def show(need: Judgement) -> Step | None:
        if quantifier_of(need) != "all":
            return context.prove(*need)
        free = fresh_letters(context, need.poly, "all", every.poly)
        ifs, _ = opened(need.poly, "all", free)
        inner = context.fork()
        inner.known.update((one, context.logic.apply("suppose", *one)) for one in ifs)
        return everywhere(context, free, ifs, at_values(inner, every, free))

    return context.logic.using(title, show, values) or []


class Coefficients:
    """Takes a `for all` apart into what holds no generic letter. `is_whole` says that nothing was lost."""

    def __init__(self, context: Context, every: Step) -> None:
        self.context, self.logic, self.is_whole = context, context.logic, True
        self.taken = [every.poly, *context.supposed]
        self.steps = list(self.of(every))

    def column(self, size: Size) -> Poly:
        [x] = apart([generic(self.context.algebra.zero(size, ONE), 0, "v", 0)], self.taken)
        self.taken.append(x)
        return x

    def of(self, every: Step) -> Iterator[Step]:
        free = fresh_letters(self.context, every.poly, "all", *self.taken)
        self.taken += free
        values, columns = self._general(free, opened(every.poly, "all", free)[0])
        steps = at_values(self.context, every, values, 1)
        self.is_whole &= bool(steps)
        for step in steps:
            yield from self._without(step, columns)

    def _general(self, free: list[Poly], ifs: list[Judgement]) -> tuple[list[Poly], list[Poly]]:
        """Values that meet the ifs, in free columns: a linear equation is solved, and a matrix has rank 1."""
        values = dict(zip(free, free, strict=True))
        for equation in (one.poly for one in ifs if one.kind == ZERO):
            rest = self.context.normal(put(equation, values))
            found = ((y, parts) for y in free for parts in two_sided(rest, y) if parts[0])
            for x, (L, R, C) in islice(found, 1):
                solved = x - undoing(self.context, L) * (L * x * R + C) * undoing(self.context, R)
                if undoing(self.context, L) == pinv(L):
                    self.context.learn(self.logic.times(None, self.logic.penrose(L)[0], x * R))
                values = {y: put(value, {x: solved}) for y, value in values.items()}
        columns = [x for x in free if x.cols is ONE and not is_unit(x)]
        for x in free:
            if x.cols is not ONE:
                u, v = self.column(x.rows), self.column(x.cols)
                simple = u * u.T if x == x.T else u * v.T
                if (INVERTIBLE, x) in ifs and x == x.T:
                    simple += self.context.algebra.identity(x.rows)
                values, columns = (
                    {y: put(value, {x: simple}) for y, value in values.items()},
                    [*columns, u, v],
                )
            self.is_whole &= x.cols is ONE and not is_unit(x)
        return list(values.values()), columns

    def _without(self, step: Step, columns: Sequence[Poly]) -> Iterator[Step]:
        held = [x for x in columns if holds_letter(step.poly, x)]
        if not held:
            yield step
            return
        self.context.meter.spend(200 + 20 * len(step.poly.terms))
        for found, added in self._split(step, held[0]):
            yield from self._without(found, [*added, *held[1:]])

    def _split(self, step: Step, x: Poly) -> Iterator[tuple[Step, list[Poly]]]:
        """Steps that follow, each with the columns that are still to go: fewer, or a simpler step."""
        context, logic, poly = self.context, self.logic, step.poly
        if quantifier := quantifier_of(step.judgement):
            self.is_whole &= quantifier == "all"
            inner = self.of(step) if quantifier == "all" else _solvable(context, step)
            yield from ((found, [x]) for found in inner)
        elif step.kind != INVERTIBLE and poly.cols is not ONE:
            w = self.column(poly.cols)
            if step.kind == SEMIDEFINITE:
                self.is_whole = False
                yield logic.apply("sandwich", step, w), [x, w]
            elif poly.rows is ONE:
                yield logic.transposed(step), [x]
            else:
                yield logic.times(None, step, w), [x, w]
        elif squared := _squared(context, step):
            yield squared, [x]
        else:
            yield from ((found, []) for found in self._by_degree(step, x))

    def _by_degree(self, step: Step, x: Poly) -> list[Step]:
        context, logic, every = self.context, self.logic, everywhere(self.context, [x], [], [step])
        at_origin = at_values(context, every, [x.scaled(0)])
        if step.kind == ZERO and affine(step.poly, x):
            e = unused(x.rows, *self.taken, step.poly)
            [at_unit] = at_values(context, every, [e])
            columns = logic.combine([(1, None, at_unit, e.T), (-1, None, at_origin[0], e.T)])
            return [columns if x.is_scalar else logic.apply("summed", columns, e), *at_origin]
        if step.kind == INVERTIBLE or not (form := quadratic(step.poly, x)):
            self.is_whole = False
            return at_origin
        if step.kind == ZERO:
            above, in_range = self._nonnegative(logic.add([step]), x, form)
            below, _ = self._nonnegative(
                logic.add([logic.scaled(step, -1)]), x, QuadraticInUnknown(*(-A for A in form))
            )
            [S] = logic.law("order_is_antisymmetric", above, below, A=form.S)
            return [
                S,
                logic.combine([(1, None, S, pinv(form.S) * form.u), (-1, None, in_range, None)]),
                *at_origin,
            ]
        self.is_whole &= not form.u  # another point may serve better than the lowest
        return [*self._nonnegative(step, x, form), *at_values(context, every, [-pinv(form.S) * form.u])]

    def _nonnegative(self, step: Step, x: Poly, form: QuadraticInUnknown) -> list[Step]:
        """That S is semidefinite, and that u lies in its column space."""
        every = everywhere(self.context, [x], [], [step])
        return _by_law(self.context, "nonnegative_quadratic", every, **form._asdict())


def _squared(context: Context, step: Step) -> Step | None:
    """What is said of two roots, such as norms, said of their squares."""
    roots = [sole_atom(side, "sqrt") for side in sides(step.poly)]
    if step.kind == INVERTIBLE or not step.poly.is_scalar or not (roots[0] and roots[1]):
        return None
    inner, total = context.fork(), sum(sides(step.poly), step.poly.scaled(0))
    inner.meet(total)
    if step.kind == ZERO:
        scaled: Step | None = context.logic.times(total, step)
    else:
        scaled = (sign := inner.attack(SEMIDEFINITE, total, 0)) and context.logic.apply("scale", sign, step)
    return inner.restated(scaled, roots[0].args[0] - roots[1].args[0])


def _solvable(context: Context, some: Step) -> Iterator[Step]:
    """Where L x + C = 0 for some x, C lies in the column space of L."""
    for step in at_witnesses(context, some):
        witnesses = [
            x for x in map(context.algebra.word, sorted(all_letters([step.poly]))) if sole_atom(x, "witness")
        ]
        if step.kind != ZERO:
            continue
        for x in witnesses:
            for L, R, C in two_sided(step.poly, x):
                if L * x * R + C == step.poly and not any(holds_letter(C, y) for y in witnesses):
                    inner = context.fork()
                    inner.assume(step)
                    yield from filter(None, [inner.prove(ZERO, L * pinv(L) * C - C)])


def _cleared(inner: Context, step: Step, k: Poly) -> Step:
    """A semidefinite matrix, multiplied on both sides by what it inverts that holds k."""
    for _ in range(limits.DEEPEST_CLEARING):
        step = inner.system.reduced(step)
        inverted = [M for G, (M,) in inner.atoms("pinv") if holds_letter(M, k) and holds_letter(step.poly, G)]
        fitting = [M for M in inverted if M.is_scalar or (M.is_square and M.rows is step.poly.cols)]
        if not fitting:
            break
        step = inner.logic.apply("sandwich", step, fitting[-1])
    return step


def limits_of(context: Context, every: Step) -> Iterator[Step]:
    """What is semidefinite for every positive k has a semidefinite first and last coefficient."""
    free = fresh_letters(context, every.poly, "all")
    if len(free) != 1 or not free[0].is_scalar:
        return
    [k], ifs = free, [Judgement(SEMIDEFINITE, free[0]), Judgement(INVERTIBLE, free[0])]
    inner = under(context, free, ifs)
    positive, steps = inner.known[ifs[0]], at_values(inner, every, free)
    inner.learn(*(step for step in steps if step.kind == INVERTIBLE))
    for found in (step for step in steps if step.kind == SEMIDEFINITE):
        inner.meet(found.poly)
        inner.system.complete(1)
        step: Step | None = _cleared(inner, found, k)
        while step and step.poly and (parts := by_powers(step.poly, k)) and not parts[0]:
            step = divided(
                inner,
                step,
                positive,
                sum((power(k, Size.of(d)) * A for d, A in enumerate(parts[1:])), parts[0]),
            )
        if step and (parts := by_powers(step.poly, k)) and len(parts) in (2, 3):
            zero = step.poly.scaled(0)
            shifted = (
                [(context.logic.apply("scale", positive, step), [zero, *parts])] if len(parts) == 2 else []
            )
            for one, (P, Q, R) in [(step, [*parts, zero][:3]), *shifted]:
                said = everywhere(context, free, ifs, [one])
                yield from _by_law(
                    context, "semidefinite_in_the_limit", said, P=P, Q=Q, R=R, k=context.logic.one
                )


def _telling_values(context: Context, x: Poly, thens: Sequence[Judgement]) -> Iterator[Poly]:
    """Values for a bound letter: the letters in play, the directions of a form, and then plain ones."""
    algebra = context.algebra
    if is_unit(x):
        yield from (e for e, _ in context.atoms("index", "injection") if is_unit(e))
        yield context.logic.corner(x.T)
        return
    yield from (y for y, _ in context.atoms("generic", "witness"))
    for then in thens:
        if (form := quadratic(then.poly, x)) and form.S and not x.is_scalar:
            rest = form.S.like({(s, w): c for (s, w), c in form.S.terms.items() if w})
            yield from (eigenvector(A) for A in ([-rest] if then.kind != ZERO else [rest, -rest]) if rest)
        elif form and form.u and not x.is_scalar:
            unit = form.u * pinv(sqrt(form.u.T * form.u))
            yield from (unit, -unit, form.u, -form.u)
    if x.is_scalar:
        yield from map(algebra.number, (1, 0, 2, -1, 3))
    yield algebra.identity(x.rows)
    yield from (way for y, _ in context.atoms(*UNKNOWNS, "eigenvector", "index") for way in (y, y.T))
    yield from (
        A for A in context.written if len(A.terms) <= limits.SHORT and all_letters([A]) <= set(context.met)
    )
    yield x.scaled(0)


def instances(context: Context, every: Step, level: int) -> Iterator[Step]:
    bound, free = bound_letters(every.poly, "all"), fresh_letters(context, every.poly, "all")
    thens, choices = opened(every.poly, "all", free)[1], []
    for x in free:
        fitting = (y for y in _telling_values(context, x, thens) if y.conforms(x) and (x != x.T or y == y.T))
        choices.append(list(dict.fromkeys(fitting))[: limits.MOST_INSTANCES[level]])
    for values in islice(product(*choices), limits.MOST_INSTANCES[level] * max(len(bound), 1)):
        if not context.done("instance", every.poly, values) and context.untried(level, every.poly, values):
            for value in values:
                context.meet(value)
            learn_eigenvectors(context, values)
            if steps := at_values(context, every, values, level):
                context.first("instance", every.poly, values)
                yield from steps


def learn_eigenvectors(context: Context, polys: Sequence[Poly]) -> None:
    """A top eigenvector brings its eigenvalue, and what the two satisfy."""
    for letter in sorted(all_letters(polys)):
        if (atom := context.algebra.atoms[letter]).kind == "eigenvector":
            context.meet(lmax(atom.args[0]))
            eigenvectors(context, polys[0], 1)
