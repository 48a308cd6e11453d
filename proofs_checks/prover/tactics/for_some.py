"""Witnesses: by solving, among the terms in play, or from a sufficient condition."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, permutations, product
from typing import NamedTuple

from flint import fmpq

from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.unknowns import affine, at_zero, by_powers, holds_letter, put, quadratic, two_sided
from proofs_checks.algebra.words import UNKNOWNS, all_letters, sides, sole_atom
from proofs_checks.kernel.algebra import Poly, Rejected
from proofs_checks.kernel.derivatives import gradient
from proofs_checks.kernel.functions import diagvec, eig, eigenbasis, eigenvector, lmax, pinv, sqrt
from proofs_checks.kernel.indices import is_unit
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO, Judgement
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context
from proofs_checks.prover.tactics.binding import (
    Attack,
    at_values,
    everywhere,
    fresh_letters,
    opened,
    quantifier_of,
    rename,
    shown_in_turn,
    under,
    undoing,
)
from proofs_checks.prover.tactics.case_splits import absurdity, where_zero
from proofs_checks.prover.tactics.eigenvalues import spectral_witnesses
from proofs_checks.prover.tactics.for_all import learn_eigenvectors
from theory.language import ONE

_HALF = fmpq(1, 2)


class Candidate(NamedTuple):
    """Values for the bound letters. A proof may need only what is `enough` of the generic letters."""

    values: tuple[Poly, ...]
    enough: tuple[Judgement, ...] = ()


def _plain(context: Context, thens: Sequence[Judgement], *others: Poly) -> Iterator[Judgement]:
    """With what each `for all` asks of its coefficients, unless its ifs tie its letters to others."""
    for then in thens:
        if not (quantifier := quantifier_of(then)):
            yield then
        elif quantifier == "all":
            free = fresh_letters(context, then.poly, "all", *others)
            ifs, inner = opened(then.poly, "all", free)
            if all(one.poly in free for one in ifs):
                found = list(_plain(context, inner, *others, *free))
                for x in free:
                    is_ranged = any(one.poly == x for one in ifs)
                    found = [part for one in found for part in _by_coefficients(one, x, is_ranged)]
                yield from (one for one in found if one.poly or one.kind == INVERTIBLE)


def _by_coefficients(said: Judgement, x: Poly, is_ranged: bool) -> list[Judgement]:
    kind, poly = said
    form = quadratic(poly, x)
    if kind == ZERO:
        parts = by_powers(poly, x) if x.is_scalar else form or affine(poly, x) or affine(poly.T, x)
        return [Judgement(ZERO, part) for part in parts or [poly]]
    if kind == SEMIDEFINITE and form and not is_ranged:
        return [Judgement(kind, form.S), Judgement(kind, put(poly, {x: -pinv(form.S) * form.u}))]
    return [said]


def _solutions(context: Context, x: Poly, equations: Sequence[Poly]) -> Iterator[Poly]:
    """The shortest solution of all the equations L x + C = 0 together, then of each; then null vectors."""
    algebra = context.algebra
    systems = [found for poly in equations for found in two_sided(poly, x) if found[0]]
    if len(systems) > 1 and all(R == algebra.identity(x.cols) for _, R, _ in systems):
        gram = algebra.sum(x.rows, x.rows, (L.T * L for L, _, _ in systems))
        yield -pinv(gram) * algebra.sum(x.rows, x.cols, (L.T * C for L, _, C in systems))
    for L, R, C in systems:
        yield -undoing(context, L) * C * undoing(context, R)
        if not C and x.cols is ONE:
            null = algebra.identity(x.rows) - undoing(context, L) * L
            yield null * eigenvector(null)
    for poly in equations:
        if x.is_scalar and (form := quadratic(poly, x)) and form.S:
            root = sqrt(form.u * form.u - form.S * form.c)
            yield from ((way - form.u) * pinv(form.S) for way in (root, -root))
        elif x.is_scalar and len(parts := by_powers(poly, x) or []) == 2:
            corner = context.logic.corner(poly) if poly.is_square else None
            if parts[1].is_square and parts[1] == algebra.identity(poly.rows).scaled(-1) and corner:
                yield corner.T * parts[0] * corner
            yield -algebra.trace(parts[1].T * parts[0]) * pinv(algebra.trace(parts[1].T * parts[1]))
        elif poly.is_scalar and x.cols is not ONE:
            with suppress(Rejected):
                if not holds_letter(G := gradient(poly, x), x):
                    yield -at_zero(poly, x) * pinv(algebra.trace(G.T * G)) * G
        elif x.is_square or x.is_scalar:
            for sign, square in product((1, -1), (x * x, x * x.T, x.T * x)):
                if (
                    not holds_letter(rest := square - poly.scaled(sign), x)
                    if square.conforms(poly)
                    else False
                ):
                    yield from (sqrt(rest), rest)


def _solved(context: Context, free: Sequence[Poly], equations: Sequence[Poly]) -> Iterator[tuple[Poly, ...]]:
    """Each letter in turn: as if those after it were 0, and then in terms of them."""
    if not free:
        yield ()
        return
    x, later = free[0], free[1:]
    for fixed in [{y: y.scaled(0) for y in later}, {}] if later else [{}]:
        own = [rest for poly in equations if holds_letter(rest := context.normal(put(poly, fixed)), x)]
        for found in _solutions(context, x, own) if own else _simple(context, x):
            value = (found + found.T).scaled(_HALF) if x == x.T else found
            for others in _solved(context, later, [put(poly, {x: value}) for poly in equations]):
                yield put(value, dict(zip(later, others, strict=True))), *others


def _simple(context: Context, x: Poly) -> Iterator[Poly]:
    algebra = context.algebra
    if is_unit(x):
        found = [
            *(e for e, _ in context.atoms("index", "injection") if is_unit(e)),
            context.logic.corner(x.T),
        ]
        yield from (e for e in found if e.conforms(x))
        return
    yield x.scaled(0)
    yield algebra.identity(x.rows) if x.is_square else context.logic.corner(x.T) * context.logic.corner(x).T


def _in_play(context: Context, x: Poly, free: Sequence[Poly], thens: Sequence[Judgement]) -> Iterator[Poly]:
    """The letters, what is written, the special points of a quadratic, and products of two letters."""
    yield from spectral_witnesses(context, x, thens)
    yield from _simple(context, x)
    if is_unit(x):
        return
    atoms = context.algebra.atoms
    used = sorted(all_letters(then.poly for then in thens) | set(context.met))
    letters = [
        context.algebra.word(y)
        for y in used
        if atoms[y].kind in (*UNKNOWNS, "pinv", "ginv", "sqrt", "transpose")
    ]
    letters = [A for A in letters if not any(holds_letter(A, y) for y in free)]
    yield from letters
    for A in (A for A in letters if A == A.T and not A.is_scalar):
        yield from (lmax(A), eigenvector(A), -lmax(-A), eigenvector(-A))
    for then in thens:
        if (form := quadratic(then.poly, x)) and form.S:
            rest = form.S.like({(s, w): c for (s, w), c in form.S.terms.items() if w})
            yield -pinv(form.S) * form.u
            if rest and not x.is_scalar:
                yield from (eigenvector(rest), eigenvector(-rest))
    yield from (A for A in context.written if all_letters([A]) <= set(used))
    matrices = [A for A in letters if not A.is_scalar]
    yield from (A * B for A, B in product(matrices, repeat=2) if A.cols is B.rows)
    yield from (pinv(A) * B for A, B in product(matrices, repeat=2) if A.rows is B.rows and A.cols is not ONE)
    yield from (-A for A in letters)
    yield from map(pinv, letters)


def _positive(*scalars: Poly) -> tuple[Judgement, ...]:
    return tuple(Judgement(kind, s) for s in scalars for kind in (SEMIDEFINITE, INVERTIBLE))


def _scalars(context: Context, k: Poly, thens: Sequence[Judgement]) -> Iterator[Candidate]:
    """A number that is large enough for P + k Q, or near enough to 0 or 1 beside the lengths in play."""
    algebra, one = context.algebra, context.logic.one
    lines = [
        parts
        for then in thens
        if then.kind == SEMIDEFINITE and len(parts := by_powers(then.poly, k) or []) == 2
    ]
    roots = [-P * pinv(Q) for P, Q in lines if P.is_scalar]
    for root in roots:
        yield from (Candidate((value,)) for value in (root, root + one, root - one, root * root + one))
    yield from (Candidate(((a + b).scaled(_HALF),)) for a, b in product(roots, repeat=2))
    for P, Q in (line for line in lines if not line[0].is_scalar):
        if Q == algebra.identity(Q.rows) or -Q == algebra.identity(Q.rows):
            edge = lmax(-P) * (one if context.at_hand(SEMIDEFINITE, Q) else -one)
            yield from (
                Candidate((value,)) for value in (edge, edge + one, edge * edge + one, edge.scaled(_HALF))
            )
        yield Candidate((one + algebra.trace(-P * pinv(Q)),))
        yield Candidate((pinv(one + algebra.trace(-Q * pinv(P))),))
        for large, small in ((-P, Q), (-Q, P)):
            ratio = -(lmax(large) * lmax(large) + one) * pinv(lmax(-small))
            yield Candidate((ratio if small is Q else pinv(ratio),))
    held = [algebra.word(y) for y in sorted(all_letters(then.poly for then in thens))]
    unknowns = [y for y in held if y != k and any(sole_atom(y, kind) for kind in UNKNOWNS)]
    positives = [y for y in unknowns if y.is_scalar and context.at_hand(INVERTIBLE, y)]
    others = sorted((y for y in unknowns if y not in positives), key=lambda y: y.cols is not ONE)
    lengths, scales = [algebra.trace(y.T * y) for y in others], [s for y in positives for s in (y * y, y)]
    for length, scale in product(lengths, [*scales, one]):
        if Judgement(SEMIDEFINITE, one - k) not in thens:
            yield Candidate((scale * pinv(one + length),), _positive(k, scale - k * length))
            continue
        small = scale * pinv(scale + scale + length)
        yield Candidate((small,), _positive(k, one - k, scale - k * length))
        yield Candidate((one - small,), _positive(k, one - k, scale - (one - k) * length))
    yield from (Candidate((one + length,)) for length in lengths)


def _decompositions(
    context: Context, free: Sequence[Poly], thens: Sequence[Judgement]
) -> Iterator[Candidate]:
    """The polar and the singular value decomposition of a letter, where an orthogonal factor is asked for."""
    algebra, polys = context.algebra, [then.poly for then in thens]
    if len(free) < 2 or not any(x.T * x - algebra.identity(x.cols) in polys for x in free):
        return
    for A in (algebra.word(x) for x in sorted(all_letters(polys)) if algebra.atoms[x].kind == "var"):
        R = sqrt(A.T * A)
        U, Q = A * pinv(R), eigenbasis(R)
        for factors in (
            (U, R),
            (U, U * R * U.T),
            (U * Q, Q),
            (U * Q, diagvec(eig(R)), Q),
            (U * Q, eig(R), Q),
        ):
            if len(factors) != len(free):
                continue
            for values in permutations(factors):
                if all(y.conforms(x) and (x != x.T or y == y.T) for x, y in zip(free, values, strict=True)):
                    yield Candidate(values)


def _candidates(context: Context, free: Sequence[Poly], thens: Sequence[Judgement]) -> Iterator[Candidate]:
    plain = list(_plain(context, thens, *free))
    equations = [then.poly for then in plain if then.kind == ZERO]
    if equations and not any(map(is_unit, free)):
        yield from map(Candidate, islice(_solved(context, free, equations), limits.MOST_SOLUTIONS))
    yield from _decompositions(context, free, plain)
    choices = [
        list(
            dict.fromkeys(
                y for y in _in_play(context, x, free, plain) if y.conforms(x) and (x != x.T or y == y.T)
            )
        )
        for x in free
    ]
    yield from map(Candidate, islice(product(*choices), limits.MOST_GUESSES))
    if len(free) == 1 and free[0].is_scalar:
        yield from _scalars(context, free[0], plain)


def _is_allowed(context: Context, thens: Sequence[Judgement]) -> bool:
    return all(map(context.oracle.allows, _plain(context, thens)))


def _exhibited(context: Context, letter: Poly, candidate: Candidate, attack: Attack, top: int) -> Step | None:
    free, values, inner = fresh_letters(context, letter, "some"), list(candidate.values), context.fork()
    inner.reopen()
    if candidate.enough:
        steps = shown_in_turn(
            under(context, free, candidate.enough), opened(letter, "some", free)[1], attack, top
        )
        needs = [
            Judgement(kind, put(poly, dict(zip(free, values, strict=True))))
            for kind, poly in candidate.enough
        ]
        if steps and shown_in_turn(inner, needs, attack, top):
            steps = at_values(inner, everywhere(context, free, candidate.enough, steps), values)
            return context.logic.apply("exhibit", letter, values, steps)
        return None
    rename(inner, free, values)
    learn_eigenvectors(inner, values)
    thens = opened(letter, "some", values)[1]
    _learn_bounds(inner, free, opened(letter, "some", free)[1])
    steps = shown_in_turn(inner, thens, attack, top)
    return None if steps is None else context.logic.apply("exhibit", letter, values, steps)


def _learn_bounds(context: Context, free: Sequence[Poly], thens: Sequence[Judgement]) -> None:
    """Where k V is to be above F, or V above k F, the trace of F V^+ is a bound."""
    if len(free) != 1 or not free[0].is_scalar:
        return
    for then in thens:
        if then.kind == SEMIDEFINITE and not then.poly.is_scalar:
            V, F = (put(side, {free[0]: context.logic.one}) for side in sides(then.poly))
            if V and F and V != context.algebra.identity(V.rows):
                with context.meter.attempt(limits.PRECEDENT_WORK):
                    context.learn(*context.use("below_its_trace_in_a_range", 1, F=F, V=V)[-2:])


def _by_cases(context: Context, letter: Poly, candidate: Candidate, attack: Attack, top: int) -> Step | None:
    """A witness that is right unless it is 0 leaves that case to another."""
    said = opened(letter, "some", candidate.values)[1]
    lengths = [one for one in said if one.kind == INVERTIBLE and one.poly.is_scalar and one.poly]
    if not lengths or not _is_allowed(context, [one for one in said if one != lengths[-1]]):
        return None
    s = lengths[-1].poly
    nonzero = context.supposing(context.logic.apply("suppose", INVERTIBLE, s))
    second = nonzero.oracle.has_instances and _exhibited(nonzero, letter, candidate, attack, min(top, 1))
    first = second and by_witness(where_zero(context, s, 1), letter, attack, min(top, 1))
    return context.logic.apply("cases", s, 0, first, second) if first else None


def by_witness(context: Context, letter: Poly, attack: Attack, top: int) -> Step | None:
    """Instances sift the candidates, again before each level of effort."""
    meter, free = context.meter, fresh_letters(context, letter, "some")
    found = dict.fromkeys(_candidates(context, free, opened(letter, "some", free)[1]))
    candidates = [one for one in found if not any(holds_letter(y, x) for y in one.values for x in free)]

    def allowed() -> Iterator[Candidate]:
        for one in candidates:
            meter.spend(100)
            if _is_allowed(context, opened(letter, "some", one.values)[1]):
                yield one

    for level in range(top + 1):
        for candidate in islice(allowed(), limits.MOST_WITNESSES[level]):
            is_last = bool(candidate.enough and level)
            with meter.attempt(
                meter.left * (limits.SUFFICIENT_SHARE if is_last else limits.WITNESS_SHARE[level])
            ):
                if step := _exhibited(context, letter, candidate, attack, top if is_last else level):
                    return step
        if level == 0:
            candidates.sort(key=lambda one: not one.enough)
        if level == 1 and not context.depth:
            for candidate in candidates:
                with meter.attempt(meter.left * limits.WITNESS_SHARE[level]):
                    if step := _by_cases(context, letter, candidate, attack, top):
                        return step
    return None


def by_denial(context: Context, letter: Poly, top: int) -> Step | None:
    """Were there no witness, a scalar would be 0, or at most 0, everywhere; and that is absurd."""
    logic, free = context.logic, fresh_letters(context, letter, "some")
    thens = opened(letter, "some", free)[1]
    s = thens[-1].poly
    kinds = {one.kind for one in thens if one.poly == s}
    if not top or not s.is_scalar or ZERO in kinds or context.depth:
        return None
    ifs = [one for one in thens if one.poly != s]
    denied = logic.apply("suppose", INVERTIBLE, letter)
    holds = logic.apply("exhibit", letter, free, [logic.apply("suppose", *one) for one in thens])
    absurd, zero = logic.cancel(denied, holds, logic.one), logic.apply("suppose", ZERO, s)
    if SEMIDEFINITE in kinds:
        below = logic.apply(
            "cases", s, 0, logic.add([logic.scaled(zero, -1)]), logic.add([logic.times(-s, absurd)])
        )
        step = logic.apply("cases", s, 1, below, logic.apply("suppose", SEMIDEFINITE, -s))
    else:
        step = logic.apply("cases", s, 0, zero, logic.times(s, absurd))
    inner = context.supposing(denied)
    inner.supposed = context.supposed
    if not ifs and all(map(is_unit, free)):
        inner.universals = [*inner.universals, step.judgement]
        inner.assume(step)
        for e in free:
            step = logic.apply("summed", step, e)
        inner.assume(step)
    else:
        inner.assume(everywhere(context, free, ifs, [step]))
    if not (found := absurdity(inner, 1)):
        return None
    return logic.apply("cases", letter, 0, logic.apply("suppose", ZERO, letter), logic.times(letter, found))
