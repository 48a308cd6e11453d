"""A random term as a linear or a quadratic function of simpler random vectors."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from proofs_checks.lessons.working.board import Board, NoWay
from proofs_checks.lessons.working.calculator import calculation, folded, short_forms
from proofs_checks.lessons.working.identities import inverted
from proofs_checks.lessons.working.notation import (
    UNIT,
    Monomial,
    block,
    eye,
    flip,
    is_leaf,
    is_squared_norm,
    length,
    letters,
    meaning,
    monomial,
    negative,
    over,
    plus,
    replaced,
    selected,
    times,
    visible,
    zero,
)
from proofs_checks.lessons.working.vectors import vectorised
from theory.language import ONE, Shape, Term
from theory.language.builders import is_zero, summands
from theory.language.randomness import sources


def coefficient(term: Term, x: Term) -> Term:
    """The matrix A for which a column is A x plus what does not show x."""
    if x not in visible(term):
        return zero(Shape(term.shape.rows, x.shape.rows))
    if term.shape.cols is not ONE:
        raise NoWay
    if term == x:
        return eye(x.shape.rows)
    match term.op:
        case "add":
            return plus(*(coefficient(arg, x) for arg in term.args))
        case "neg":
            return negative(coefficient(term.args[0], x))
        case "block":
            return block([[coefficient(arg, x)] for arg in term.args])
        case "select":
            return selected(coefficient(term.args[0], x), term.args[1])
    one = monomial(term)
    moving = [factor for factor in (*one.above, *one.word) if x in visible(factor)]
    if term.op == "mul" and one.above == (term,):
        word = letters(term) if x in visible(letters(term)[-1]) else [flip(y) for y in letters(term)[::-1]]
        return times(*word[:-1], coefficient(word[-1], x))
    if len(moving) != 1 or moving[0] == term:
        raise NoWay
    if moving[0] in one.word:
        return times(one.scalar, *one.word[:-1], coefficient(one.word[-1], x))
    rest = one._replace(above=tuple(y for y in one.above if y != moving[0])).term
    return times(rest, coefficient(moving[0], x))


def random_leaves(board: Board, term: Term) -> list[Term]:
    return [part for part in visible(term) if is_leaf(part) and board.degree(part)]


def _opened(term: Term, names: Sequence[Term]) -> Term:
    return replaced(term, lambda part: part.args[0] if part in names else None)


def _occurrences(leaf: Term, term: Term) -> int:
    return int(term == leaf) if is_leaf(term) else sum(_occurrences(leaf, arg) for arg in term.args)


def is_block(term: Term) -> bool:
    """Whether it is a range of the entries of a declared vector."""
    inner = meaning(term)
    is_range = inner.op == "select" and inner.args[0].op == "var" and inner.args[1].op == "span"
    return is_range and inner.args[0].shape.cols is ONE


def is_part(term: Term) -> bool:
    """Whether it names such a block."""
    return term.op == "ref" and is_block(term)


class Affine(NamedTuple):
    """The sum of each matrix times its vector, and a constant."""

    parts: list[tuple[Term, Term]]
    constant: Term

    @property
    def term(self) -> Term:
        return plus(*(times(A, x) for A, x in self.parts), self.constant)


def in_parts(board: Board, u: Term) -> Affine | None:
    """Its random terms in the named blocks of declared vectors, if it shows no other random vector."""
    written = u if is_part(u) else meaning(u)
    leaves = random_leaves(board, written)
    if not all(map(is_part, leaves)):
        return None
    return Affine([(board.neat(coefficient(written, x)), x) for x in leaves], zero(u.shape))


def linear(board: Board, u: Term, in_declared: bool = False) -> Affine:
    """In named vectors that share no declared one; else in the declared ones. A line says so if need be."""
    written = vectorised(board, meaning(u))
    while names := [x for x in random_leaves(board, written) if x.op == "ref"]:
        origins = [x for leaf in random_leaves(board, written) for x in sources([leaf], board.scope)]
        if len(origins) == len(set(origins)) and all(x.shape.cols is ONE for x in names) and not in_declared:
            break
        written = vectorised(board, _opened(written, names))
    leaves = random_leaves(board, written)
    if any(x.op not in ("var", "ref") or x.shape.cols is not ONE for x in leaves):
        raise NoWay
    constant = board.neat(replaced(written, lambda x: zero(x.shape) if x in leaves else None))
    plain = Affine([(board.expander.by_matrix(coefficient(written, x)), x) for x in leaves], constant)
    is_at_sight = length(board.neat(plain.term)) == length(board.neat(meaning(u)))
    if written == meaning(u) and (is_at_sight or all(_occurrences(x, written) == 1 for x in leaves)):
        return plain
    if (known := board.page.forms.get(u)) and set(random_leaves(board, known)) <= set(leaves):
        return Affine([(board.neat(coefficient(known, x)), x) for x in leaves], constant)
    short = Affine([(next(short_forms(board, folded(board, A))), x) for A, x in plain.parts], constant)
    for form in (short, plain):
        try:
            board.write(calculation(board, u, board.neat(form.term)))
        except NoWay:
            continue
        board.page.forms[u] = form.term
        return form
    raise NoWay


class Bilinear(NamedTuple):
    """`scalar` times left' middle right."""

    scalar: Term
    left: Term
    middle: Term
    right: Term

    @property
    def term(self) -> Term:
        middle = [] if self.middle.op in ("identity", "number") else [self.middle]
        if self.left.shape.is_scalar and self.left == self.right:
            return monomial(times(self.scalar, self.left, self.left)).term
        one = monomial(self.scalar)
        top = one._replace(below=(), weight=Fraction(one.weight.numerator)).term
        bottom = Monomial(Fraction(one.weight.denominator), one.below).term
        whole = times(*([] if top == UNIT else [top]), flip(self.left), *middle, self.right)
        return whole if bottom == UNIT else over(whole, bottom)


def form_of(board: Board, term: Term) -> Bilinear:
    """A scalar that is one product of two random factors."""
    one = monomial(term)
    random = [x for x in one.above if board.degree(x)]
    scalar = board.neat(one._replace(above=tuple(x for x in one.above if x not in random)).term)
    if len(random) == 2:
        return Bilinear(scalar, random[0], UNIT, random[1])
    if len(random) != 1 or not term.shape.is_scalar or any(map(board.degree, one.below)):
        raise NoWay
    core = random[0]
    if core.op == "ref" or (core.op == "sum" and vectorised(board, core) != core):
        inner = form_of(board, core.args[0] if core.op == "ref" else vectorised(board, core))
        return inner._replace(scalar=board.neat(times(scalar, inner.scalar)))
    if is_squared_norm(core) and core.args[0].args[0].shape.cols is ONE:
        u = core.args[0].args[0]
        return Bilinear(scalar, u, eye(u.shape.rows), u)
    word = letters(core)
    if len(word) < 2 or any(map(board.degree, word[1:-1])) or board.degree(word[0]) != board.degree(word[-1]):
        raise NoWay
    half = len(word) // 2
    if len(word) % 2 and half > 1 and (matrix := inverted(word[half])) and matrix.op != "var":
        u = times(*word[half + 1 :])
        if board.routine.same(flip(u), times(*word[:half])):
            return Bilinear(scalar, u, word[half], u)
    middle = times(*word[1:-1]) if len(word) > 2 else eye(word[-1].shape.rows)
    return Bilinear(scalar, flip(word[0]), middle, word[-1])


def forms_of(board: Board, q: Term) -> list[Bilinear]:
    one = monomial(q)
    random = [x for x in one.above if board.degree(x)]
    if len(random) == 1 and meaning(random[0]).op == "add":
        scalar = one._replace(above=tuple(x for x in one.above if x not in random)).term
        return [form for x in summands(meaning(random[0])) for form in forms_of(board, times(scalar, x))]
    if len(random) == 1 and random[0].op == "ref":
        return forms_of(board, _opened(q, random))
    return [form_of(board, q)]


def quadratic(board: Board, q: Term, in_declared: bool = False) -> Bilinear:
    """A scalar as a form in one vector. Several forms are added up as one in a declared vector."""
    forms = forms_of(board, q)
    if len(forms) == 1 and forms[0].left == forms[0].right and not in_declared:
        return forms[0]
    matrices, vectors = [], set()
    for form in forms:
        left, right = (linear(board, x, in_declared=True) for x in (form.left, form.right))
        if any(len(x.parts) != 1 or not is_zero(x.constant) for x in (left, right)):
            raise NoWay
        (A, y), (B, z) = left.parts[0], right.parts[0]
        matrices.append(times(form.scalar, flip(A), form.middle, B))
        vectors |= {y, z}
    if len(vectors) > 1:
        raise NoWay
    outside = monomial(forms[0].scalar)._replace(weight=abs(monomial(forms[0].scalar).weight)).term
    matrix = folded(board, plus(*(monomial(times(x, _reciprocal(outside))).term for x in matrices)))
    y, short = vectors.pop(), next(short_forms(board, matrix))
    return Bilinear(outside, y, short, y)


def _reciprocal(scalar: Term) -> Term:
    return Term("inverse", (scalar,))
