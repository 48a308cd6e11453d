"""Quantified statements, and the letters that are chosen once: witnesses and generalised inverses.

A statement is one scalar letter, which is 0 where it holds and 1 where it does not. A letter for a bound
matrix is numbered as an index is: from 0 it is generic, and below 0 it is bound. It stands for any matrix of
its shape, or any symmetric one. All else that its `let` line says is written out in the statement.
"""

from collections.abc import Mapping, Sequence
from itertools import count

from proofs_checks.kernel.algebra import Atom, Poly, require
from proofs_checks.kernel.indices import is_unit, letters, replaced
from theory.language import ONE

Said = tuple[str, Poly]  # a judgement
BOUND, IF, THEN = "bound", "if", "then"  # the layout of a statement says which of these each argument is


def atom_of(letter: Poly, *kinds: str) -> Atom:
    name = "".join(s + w for s, w in letter.terms)
    require(len(name) == 1 and letter == letter.algebra.word(name), "this is not one letter")
    require(letter.algebra.atoms[name].kind in kinds, "this letter is of another kind")
    return letter.algebra.atoms[name]


def generic(like: Poly, number: int, name: str, symmetric: int) -> Poly:
    """A letter of the same shape. Its name is only for a reader."""
    require(like.is_square or not symmetric, "only a square matrix is symmetric")
    args = (number, name, like.rows, like.cols, int(bool(symmetric)))
    return like.algebra.atom("generic", args, like.rows, like.cols, args if symmetric else None)


def renumbered(letter: Poly, number: int) -> Poly:
    kind, (label, *rest), rows, cols = atom_of(letter, "generic", "index")
    require(isinstance(label, int), "this index is not generic")
    args = (number, *rest)
    return letter.algebra.atom(kind, args, rows, cols, args if letter == letter.T else None)


def apart(likes: Sequence[Poly], others: Sequence[Poly], step: int = 1) -> list[Poly]:
    """Distinct letters like these that the others do not hold: generic, or with a step of -1 bound."""
    found: list[Poly] = []
    for like in likes:
        like.algebra.spend(len(found) + len(others))
        taken = letters(*others, *found)
        choices = (renumbered(like, number) for number in count(min(step, 0), step))
        found.append(next(letter for letter in choices if taken.isdisjoint(letters(letter))))
    return found


def _put(said: Sequence[Said], old: Sequence[Poly], new: Sequence[Poly]) -> list[Said]:
    values = {"".join(*x.terms): value for x, value in zip(old, new, strict=True)}
    return [(kind, replaced(poly, values)) for kind, poly in said]


def statement(quantifier: str, free: Sequence[Poly], ifs: Sequence[Said], thens: Sequence[Said]) -> Poly:
    """That for all values of some generic letters the ifs give the thens, or for some the thens hold."""
    require(thens and (quantifier == "all" or (quantifier == "some" and not ifs)), "this is no statement")
    said = [*ifs, *thens]
    bound = apart(free, [poly for _, poly in said], -1)
    roles = [IF] * len(ifs) + [THEN] * len(thens)
    layout = (*[BOUND] * len(bound), *zip(roles, (kind for kind, _ in said), strict=True))
    polys = [poly for _, poly in _put(said, free, bound)]
    return polys[0].algebra.atom(quantifier, (layout, *bound, *polys), ONE, ONE)


def closed(said: Said, values: Sequence[Poly]) -> Said:
    """Inside a statement, what is said at a generic index that no value holds is said for all of it."""
    algebra = said[1].algebra
    loose = [x for x in sorted(letters(said[1]) - letters(*values)) if algebra.atoms[x].kind == "index"]
    free = [algebra.word(x) for x in loose if isinstance(k := algebra.atoms[x].args[0], int) and k >= 0]
    return ("zero", statement("all", free, [], [said])) if free else said


def bound_letters(letter: Poly, quantifier: str) -> list[Poly]:
    layout, *polys = atom_of(letter, quantifier).args
    return polys[: layout.count(BOUND)]


def said_at(letter: Poly, quantifier: str, values: Sequence[Poly]) -> tuple[list[Said], list[Said]]:
    """The ifs and the thens of a statement, at values for what it binds."""
    bound, (layout, *polys) = bound_letters(letter, quantifier), atom_of(letter, quantifier).args
    for x, value in zip(bound, values, strict=True):
        require(value.conforms(x), "a value does not have its bound letter's shape")
        require(x != x.T or value == value.T, "a symmetric letter takes a symmetric value")
        require(not is_unit(x) or is_unit(value), "a bound index takes a column of the identity")
    parts = list(zip(layout, polys, strict=True))[len(bound) :]
    ifs, thens = ([(kind, poly) for (role, kind), poly in parts if role == side] for side in (IF, THEN))
    return _put(ifs, bound, values), _put(thens, bound, values)


def restated(letter: Poly, quantifier: str, values: Mapping[str, Poly]) -> Poly:
    """A statement with values for some of its free letters. Nothing is captured."""
    taken = [letter, *values.values(), *map(letter.algebra.word, values)]
    free = apart(bound_letters(letter, quantifier), taken)
    sides = said_at(letter, quantifier, free)
    ifs, thens = ([(kind, replaced(A, values)) for kind, A in side] for side in sides)
    return statement(quantifier, free, ifs, thens)


def witness(letter: Poly, place: int) -> Poly:
    """One of some values at which a statement holds, if it does. They are chosen once for each statement."""
    x, args = bound_letters(letter, "some")[place], (letter, place)
    chosen = x.algebra.atom("witness", args, x.rows, x.cols, args if x == x.T else None)
    return x.algebra.atom("index", (chosen, x.rows), x.rows, ONE) if is_unit(x) else chosen


def ginv(text: str, A: Poly) -> Poly:
    """Any G with A G A = A, chosen once for each text and polynomial. It is no function of the value of A."""
    return A.algebra.atom("ginv", (text, A), A.cols, A.rows)
