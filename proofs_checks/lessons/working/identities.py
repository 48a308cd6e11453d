"""Identities that rewrite one part of a term, each for what it applies to."""

from proofs_checks.lessons.working.notation import (
    UNIT,
    call,
    flip,
    inverse,
    is_squared_norm,
    letters,
    meaning,
    monomial,
    negative,
    plus,
    selected,
    times,
)
from theory.language import ONE, Term


def inverted(term: Term) -> Term | None:
    """The matrix that a factor is the inverse of."""
    if term.op == "transpose":
        inner = inverted(term.args[0])
        return inner and flip(inner)
    inner = meaning(term)
    return inner.args[0] if inner.op == "inverse" and not term.shape.is_scalar else None


def square_factors(matrix: Term) -> list[Term]:
    """A square product, cut wherever both parts are square."""
    found, run = [], []
    for factor in letters(matrix):
        run.append(factor)
        if factor.shape.cols == matrix.shape.rows:
            found.append(times(*run))
            run = []
    return found


def split_logarithm(term: Term) -> Term | None:
    one = monomial(term.args[0]) if term.op == "log" else None
    if one is None or one.weight != 1 or (len(one.above) < 2 and not one.below):
        return None
    return plus(*(call("log", x) for x in one.above), *(negative(call("log", x)) for x in one.below))


def split_determinant(term: Term) -> Term | None:
    one = monomial(term.args[0]) if term.op == "det" else None
    if one is None or one.scalar != UNIT or not all(x.shape.is_square for x in one.word):
        return None
    return times(
        *(inverse(call("det", x.args[0])) if x.op == "inverse" else call("det", x) for x in one.word)
    )


def as_inner_product(term: Term) -> Term | None:
    u = term.args[0].args[0] if is_squared_norm(term) else None
    return times(flip(u), u) if u and u.shape.cols is ONE else None


def shared_first_factor(term: Term) -> Term | None:
    """A x - A y as A (x - y)."""
    parts = [monomial(x) for x in term.args] if term.op == "add" else []
    if not parts or any(len(x.word) < 2 or x.word[0] != parts[0].word[0] for x in parts):
        return None
    return times(parts[0].word[0], plus(*(x.around(times(*x.word[1:])) for x in parts)))


def as_entry(term: Term) -> Term | None:
    """A[i, :] B as (A B)[i, :], and likewise at the end of a product."""
    word = letters(term)
    if len(word) == 2 and word[0].op == "select" and word[1] == flip(word[0]):
        word[1] = selected(flip(word[0].args[0]), word[0].args[2], word[0].args[1])
    if len(word) < 2:
        return None
    rows = cols = None
    if word[0].op == "select" and word[0].args[2].op == "all":
        word[0], rows = word[0].args[:2]
    if word[-1].op == "select" and word[-1].args[1].op == "all":
        word[-1], _, cols = word[-1].args
    return selected(times(*word), rows, cols)


def root_left(*pair: Term) -> Term | None:
    """The root of A or its inverse, if that is what a root and a whole power of opposite signs leave."""
    for first, second in (pair, pair[::-1]):
        if (root := inverted(first)) and root.op == "sqrt" and root.args[0] == second:
            return root
        if second.op == "sqrt" and inverted(first) == second.args[0]:
            return inverse(second)
    return None


def mixed_product(*pair: Term) -> Term | None:
    left, right = ([flip(y) for y in x.args[0].args] if x.op == "transpose" else x.args for x in pair)
    if any((x.args[0] if x.op == "transpose" else x).op != "kron" for x in pair):
        return None
    if any(A.shape.cols != B.shape.rows for A, B in zip(left, right, strict=True)):
        return None
    return Term("kron", tuple(map(times, left, right)), None, times(*pair).shape)
