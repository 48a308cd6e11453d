"""Quantified statements, and the letters that are chosen once: witnesses and generalised inverses.

A statement is one scalar letter, which is 0 where it holds and 1 where it does not. Its arguments are the
kinds of its ifs and of its thens, the letters that it binds, and the polynomials of those judgements.
"""

from collections.abc import Sequence

from proofs_checks.kernel.algebra import Atom, Poly, require
from proofs_checks.kernel.indices import binder, bound_in, is_unit, replaced
from theory.language import ONE

Said = tuple[str, Poly]  # a judgement


def atom_of(letter: Poly, *kinds: str) -> Atom:
    atom = letter.algebra.atoms.get(name := "".join(s + w for s, w in letter.terms))
    require(atom and atom.kind in kinds and letter == letter.algebra.word(name), "this is no such letter")
    return letter.algebra.atoms[name]


def generic(like: Poly, number: int, name: str, symmetric: int) -> Poly:
    """Any matrix of this shape, or any symmetric one. Numbered as an index is; the name is for a reader."""
    require(like.is_square or not symmetric, "only a square matrix is symmetric")
    args = (number, name, like.rows, like.cols, int(bool(symmetric)))
    return like.algebra.atom("generic", args, like.rows, like.cols, args if symmetric else None)


def statement(quantifier: str, free: Sequence[Poly], ifs: Sequence[Said], thens: Sequence[Said]) -> Poly:
    """That for all values of some generic letters the ifs give the thens, or for some the thens hold."""
    require(thens and (quantifier == "all" or (quantifier == "some" and not ifs)), "this is no statement")
    require(all(isinstance(atom_of(x, "generic", "index").args[0], int) for x in free), "it is not generic")
    kinds = tuple(kind for kind, _ in ifs), tuple(kind for kind, _ in thens)
    return binder(quantifier, kinds, free, [poly for _, poly in (*ifs, *thens)])


def bound_letters(letter: Poly, quantifier: str) -> list[Poly]:
    return bound_in(atom_of(letter, quantifier))[0]


def said_at(letter: Poly, quantifier: str, values: Sequence[Poly]) -> tuple[list[Said], list[Said]]:
    """The ifs and the thens of a statement, at values for what it binds."""
    bound, parts = bound_in(atom := atom_of(letter, quantifier))
    for x, value in zip(bound, values, strict=True):
        require(value.conforms(x), "a value does not have its bound letter's shape")
        require(x != x.T or value == value.T, "a symmetric letter takes a symmetric value")
        require(not is_unit(x) or is_unit(value), "a bound index takes a column of the identity")
    chosen = {"".join(*x.terms): value for x, value in zip(bound, values, strict=True)}
    polys = (replaced(part, chosen) for part in parts)
    ifs, thens = ([(kind, next(polys)) for kind in kinds] for kinds in atom.args[0])
    return ifs, thens


def witness(letter: Poly, place: int) -> Poly:
    """One of some values at which a statement holds, if it does. They are chosen once for each statement."""
    x, args = bound_letters(letter, "some")[place], (letter, place)
    chosen = x.algebra.atom("witness", args, x.rows, x.cols, args if x == x.T else None)
    return x.algebra.atom("index", (chosen, x.rows), x.rows, ONE) if is_unit(x) else chosen


def ginv(text: str, A: Poly) -> Poly:
    """Any G with A G A = A, chosen once for each text and polynomial. It is no function of the value of A."""
    return A.algebra.atom("ginv", (text, A), A.cols, A.rows)
