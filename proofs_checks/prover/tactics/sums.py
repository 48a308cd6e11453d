"""Sums as matrix algebra.

A summand is simplified at a generic index e. A sum of terms f (a'e) (b'e) is then a'W b, where the *weight
letter* W is the diagonal matrix that sums f e e'. A word that holds diagonal letters is brought to the same
form, so that equal sums meet.
"""

from collections.abc import Iterator
from itertools import product
from math import prod

from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import all_letters, divide, letters_of, sole_atom, sole_letter
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import hadamard, ones
from proofs_checks.kernel.indices import generic_numbers, matrix_between, opened, row_before
from proofs_checks.kernel.translation import ZERO
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context
from proofs_checks.prover.tactics.congruence import words_in_play
from proofs_checks.prover.tactics.deletions import inverses_after_deletion, shortened_diagonal
from proofs_checks.prover.tactics.indices import at_index, fresh, multiple_of, unit_laws
from proofs_checks.prover.triggers import on_meeting
from theory.language import ONE


def _replace(context: Context, letter: str, equation: Step) -> None:
    """Learns an equation that gives a letter, so that the letter goes."""
    rest = equation.poly - context.algebra.word(letter)
    context.meet(rest)
    if letter in all_letters([context.normal(rest)]):
        context.system.add(equation)
    else:
        context.system.eliminate(letter, equation)


def _simplified(context: Context, e: Poly, body: Poly) -> Step | None:
    """That the sum of the body is that of its normal form, if that is another."""
    context.meet(body)
    if "without" in context.topics:
        inverses_after_deletion(context, body, 0)
    rest, step = at_index(context, body)
    return context.logic.apply("summed", step, e) if rest != body else None


def _heaviness(context: Context, *parts: Poly) -> tuple[bool, int]:
    """A factor that holds an outer index has to leave the sum first."""
    words = "".join(word for part in parts for _, word in part.terms)
    return bool(generic_numbers(*parts)), context.system.weight(words)


def _ends(context: Context, e: Poly, scalars: str) -> list[tuple[str, Poly]]:
    """Each factor a'e with its a', the heaviest first."""
    rows = [(s, row) for s in scalars if (row := row_before(context.algebra, s, sole_letter(e)))]
    return sorted(rows, key=lambda pair: (_heaviness(context, pair[1]), list(pair[1].terms)), reverse=True)


def _forms(context: Context, e: Poly, scalars: str) -> list[tuple[str, Poly]]:
    """Each factor e'A e with its A, the heaviest first."""
    inner = ((s, matrix_between(context.algebra, s, sole_letter(e))) for s in scalars)
    forms = [(s, A) for s, A in inner if A]
    return sorted(forms, key=lambda pair: (_heaviness(context, pair[1]), list(pair[1].terms)), reverse=True)


def _with_weight_letter(context: Context, e: Poly, body: Poly) -> Step | None:
    """The sum of one monomial as a'W b, with the ones for a missing end, or as tr(A W)."""
    algebra, logic = context.algebra, context.logic
    [(scalars, word)] = body.terms
    if word not in ("", sole_letter(e), sole_letter(e.T)):
        return None
    taken, forms = _ends(context, e, scalars)[: 2 - len(word)], _forms(context, e, scalars)
    rows = [row for _, row in taken]
    traced = bool(forms) and not word and _heaviness(context, forms[0][1]) > _heaviness(context, *rows)
    if traced:
        taken, left, right = forms[:1], forms[0][1], logic.one
    else:
        if len(rows) + len(word) < 2:
            context.learn(unit_laws(context, e)[1])
            rows += [ones(e).T] * (2 - len(rows) - len(word))
        left = logic.one if word == sole_letter(e) else rows.pop()
        right = rows.pop().T if rows else logic.one
    weights = divide(scalars, "".join(s for s, _ in taken)) or ""
    term = prod(map(algebra.word, weights), start=e * e.T)
    if not (padded := context.equal(body - (algebra.trace(left * term) if traced else left * term * right))):
        return None
    spread = logic.apply("distribute", e, left, term, right, int(traced))
    return logic.changed(logic.apply("summed", padded, e), logic.scaled(spread, -1))


def _opened(context: Context, total: Poly) -> tuple[Poly, Poly]:
    return opened(total, *context.supposed)


def meet_sum(context: Context, letter: str) -> None:
    e, body = _opened(context, context.algebra.word(letter))
    if equation := _simplified(context, e, body) or _with_weight_letter(context, e, body):
        _replace(context, letter, equation)


def meet_diagonal(context: Context, letter: str) -> None:
    """Where entries are written, diag(u) is a weight letter, which needs none of the laws of `diag`."""
    if "subscript" not in context.topics:
        return on_meeting(context, letter)
    context.topics.remove("diagvec")
    D = context.algebra.word(letter)
    if shortened := shortened_diagonal(context, D):
        return _replace(context, letter, shortened)
    e = fresh(context, D.rows, D)
    [column] = context.logic.law("diag_at_index", u=context.algebra.atoms[letter].args[0], i=e)
    return _replace(context, letter, context.logic.apply("summed", context.logic.times(None, column, e.T), e))


def _live(context: Context, *kinds: str) -> list[Poly]:
    return [A for A, _ in context.atoms(*kinds) if context.normal(A) == A]


def _is_diagonal(context: Context, letter: str) -> bool:
    """Whether the letter is one that a column of the identity may pass through."""
    A = context.algebra.word(letter)
    kind, args, _, _ = context.algebra.atoms[letter]
    if kind in ("diagvec", "hadamard"):
        return True
    if not A.is_square:
        return False
    if kind == "summation":
        return len(next(iter(args[1].terms))[1]) == 2 and A == A.T
    if kind in ("pinv", "sqrt"):
        return all(_is_diagonal(context, x) for _, word in args[0].terms for x in word)
    return bool(context.at_hand(ZERO, hadamard(A, context.algebra.identity(A.rows)) - A))


def _as_weight_letter(context: Context, D: Poly) -> None:
    """An inverse or a root of a diagonal matrix, or the diagonal part of any."""
    if not D.is_scalar and not generic_numbers(D) and _is_diagonal(context, sole_letter(D)):
        e = fresh(context, D.rows, D)
        if D.is_square and (found := multiple_of(context, D, e)) and context.first("weight letter", D):
            summed = context.logic.apply("summed", context.logic.times(None, found[1], e.T), e)
            _replace(context, sole_letter(D), summed)


def _cut_open(context: Context, word: str, traced: bool) -> Iterator[tuple[Poly, Poly]]:
    """An index and a summand whose sum is the word or its trace, for each run of diagonal letters."""
    algebra = context.algebra
    diagonal = [_is_diagonal(context, letter) for letter in word]
    for way, flags in ((word, diagonal), (algebra.mirror(word), diagonal[::-1])):
        if len(way) > 1 and algebra.atoms[way[-1]].kind == "index" and flags[-2]:
            return  # the index passes through them
    for k in range(1, len(word) + 1):
        if diagonal[k - 1] and not any(diagonal[k : k + 1]):
            left = algebra.word(word[:k])
            right = algebra.word(word[k:], left.cols)
            e = fresh(context, left.cols, left, right)
            yield e, e.T * right * left * e if traced and left.rows is not ONE else left * e * (e.T * right)


def _gather(context: Context, word: str, traced: bool) -> None:
    """Learns the word, or its trace, with each run of diagonal letters as one."""
    for e, body in _cut_open(context, word, traced):
        if (equation := _simplified(context, e, body)) and context.first("summand", equation.poly):
            context.learn(equation)


def _short_products(context: Context) -> Iterator[Poly]:
    """Each weight letter times another, or times a column letter."""
    weights = [W for W in _live(context, "summation") if _is_diagonal(context, sole_letter(W))]
    weights = [W for W in weights if not generic_numbers(W)][: limits.MOST_PAIRED]
    columns = [v for v, _ in context.atoms("var", "ones") if v.cols is ONE and not v.is_scalar]
    return (W * other for W, other in product(weights, [*weights, *columns]) if W.cols is other.rows)


def sum_laws(context: Context, goal: Poly, level: int) -> None:
    """Simplifies summands again with what has been learnt since, and gathers diagonal letters into one."""
    for _ in range(limits.LAW_ROUNDS[level]):
        version = context.version
        for total in _live(context, "summation"):
            if equation := _simplified(context, *_opened(context, total)):
                if context.first("summand", equation.poly):
                    _replace(context, sole_letter(total), equation)
        for D in _live(context, "pinv", "sqrt", "hadamard"):
            _as_weight_letter(context, D)
        for word, traced in words_in_play(context, goal):
            if word <= context.algebra.mirror(word) and not generic_numbers(context.algebra.word(word)):
                _gather(context, word, traced)
        if context.version == version or not context.normal(goal):
            return


def weight_laws(context: Context, goal: Poly, level: int) -> None:
    """The signs of weight letters, and those of their products that bring no new letter."""
    for A in _short_products(context):
        for e, body in _cut_open(context, next(iter(A.terms))[1], False):
            if context.untried(level, "product", A) and (equation := _simplified(context, e, body)):
                if all(
                    x in context.met or sole_atom(context.algebra.word(x), "ones")
                    for x in letters_of(equation.poly)
                ):
                    context.learn(equation)
    for W in _live(context, "summation"):
        if (
            _is_diagonal(context, sole_letter(W))
            and not generic_numbers(W)
            and context.untried(level, "sign", W)
        ):
            with context.meter.attempt(limits.GUESS_WORK[level]):
                context.learn(context.semidefinite(W, level - 1))


def interchanges(context: Context, goal: Poly, level: int) -> None:
    """A sum of sums, in the other order."""
    logic = context.logic
    for total, (_, summand) in context.atoms("summation"):
        if sole_atom(summand, "summation") and context.first("interchanged", total):
            e, inner = _opened(context, total)
            f, body = opened(inner, e, *context.supposed)
            context.learn(logic.apply("interchange", e, f, body))
