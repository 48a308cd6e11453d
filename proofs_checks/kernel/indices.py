"""Indices and sums.

An index is a column of the identity. A declared one is a letter with a name. A letter with a number from 0
is *generic*: a theorem that holds it is true of every place. One with a negative number is bound by a sum.
"""

from collections.abc import Mapping, Sequence
from itertools import count
from math import prod

from proofs_checks.kernel.algebra import UNIT, Algebra, Atom, Poly, require
from proofs_checks.kernel.functions import FUNCTIONS, ones
from theory.language import ONE, Size


def index(algebra: Algebra, label: str | int, size: Size) -> Poly:
    return algebra.number(1) if size is ONE else algebra.atom("index", (label, size), size, ONE)


def is_unit(poly: Poly) -> bool:
    """Whether it is plainly one column of the identity."""
    word = "".join(word for _, word in poly.terms)
    kinds = {poly.algebra.atoms[letter].kind for letter in word}
    return poly.cols is ONE and poly.terms == {("", word): UNIT} and kinds <= {"index", "injection"}


def numbered_letter(e: Poly) -> str:
    letter = "".join(word for _, word in e.terms)
    require(is_unit(e) and len(letter) == 1, "this is no index")
    require(isinstance(e.algebra.atoms[letter].args[0], int), "this index is not generic")
    return letter


def within(algebra: Algebra, word: str) -> set[str]:
    """These letters and all that they are made of, bound ones too."""
    for letter in word:
        if letter not in algebra.contents:
            kind, args, _, _ = algebra.atoms[letter]
            polys = [arg for arg in args if isinstance(arg, Poly)]
            inner = within(algebra, args[0]) if kind in ("tr", "transpose") else letters(*polys)
            algebra.contents[letter] = inner | {letter}
    parts = [algebra.contents[letter] for letter in set(word)]
    algebra.spend(sum(map(len, parts)) // 32)
    return set().union(*parts)


def letters(*polys: Poly) -> set[str]:
    return set().union(*(within(A.algebra, "".join(s + w for s, w in A.terms)) for A in polys))


def _numbers(*polys: Poly) -> set[int]:
    atoms = (polys[0].algebra.atoms[letter] for letter in letters(*polys))
    labels = (atom.args[0] for atom in atoms if atom.kind in ("index", "generic"))
    return {label for label in labels if isinstance(label, int)}


def generic_numbers(*polys: Poly) -> set[int]:
    return {number for number in _numbers(*polys) if number >= 0}


def unused(size: Size, *polys: Poly, bound: bool = False) -> Poly:
    """The first generic or bound index whose number the polynomials do not hold."""
    first = index(polys[0].algebra, 0, size)
    return first if size is ONE else apart([first], polys, bound)[0]


def renumbered(x: Poly, number: int) -> Poly:
    kind, (_, *rest), rows, cols = x.algebra.atoms["".join(*x.terms)]
    return x.algebra.atom(kind, args := (number, *rest), rows, cols, args if x == x.T else None)


def apart(likes: Sequence[Poly], others: Sequence[Poly], bound: bool = False) -> list[Poly]:
    """Like each numbered letter, a generic or a bound one whose number the others do not hold."""
    taken = _numbers(*others)
    numbers = (k for k in (count(-1, -1) if bound else count()) if k not in taken)
    return [renumbered(like, next(numbers)) for like in likes]


def binder(kind: str, layout: object, free: Sequence[Poly], parts: Sequence[Poly]) -> Poly:
    """The letter of a statement, in which these generic letters are bound."""
    bound = apart(free, parts, bound=True)
    values = {"".join(*x.terms): new for x, new in zip(free, bound, strict=True)}
    return parts[0].algebra.atom(
        kind, (layout, len(bound), *bound, *(replaced(A, values) for A in parts)), ONE, ONE
    )


def bound_in(statement: Atom) -> tuple[list[Poly], list[Poly]]:
    _, number, *polys = statement.args
    return polys[:number], polys[number:]


def replaced(poly: Poly, values: Mapping[str, Poly]) -> Poly:
    """With a value of the same shape for each of some letters, wherever it is free."""
    algebra, done = poly.algebra, dict(values)

    def of_letter(letter: str) -> Poly:
        kind, args, _, _ = algebra.atoms[letter]
        if within(algebra, letter).isdisjoint(values):
            return algebra.word(letter)
        if kind == "summation":
            e = unused(args[0].rows, args[1], *values.values())
            return summation(e, replaced(args[1], {**values, numbered_letter(args[0]): e}))
        if kind in ("all", "some"):
            bound, parts = bound_in(algebra.atoms[letter])
            free = apart(bound, [*parts, *values.values()])
            inner = {**values, **{"".join(*x.terms): new for x, new in zip(bound, free, strict=True)}}
            return binder(kind, args[0], free, [replaced(part, inner) for part in parts])
        require(kind in FUNCTIONS, "nothing can be put into this function")
        if kind in ("tr", "transpose"):
            return FUNCTIONS[kind](of_word(args[0], algebra.number(1)))
        return FUNCTIONS[kind](*(of_poly(arg) if isinstance(arg, Poly) else arg for arg in args))

    def of_word(word: str, start: Poly) -> Poly:
        done.update((letter, of_letter(letter)) for letter in word if letter not in done)
        return prod(map(done.__getitem__, word), start=start)

    def of_poly(A: Poly) -> Poly:
        left = algebra.identity(A.rows)
        parts = (of_word(s, algebra.number(c)) * of_word(w, left) for (s, w), c in A.terms.items())
        return algebra.sum(A.rows, A.cols, parts)

    return of_poly(poly)


def opened(total: Poly, *others: Poly) -> tuple[Poly, Poly]:
    """The letter of a sum as a generic index, which the others do not hold, and the summand there."""
    bound, body = total.algebra.atoms["".join(*total.terms)].args
    e = unused(bound.rows, total, *others)
    return e, replaced(body, {numbered_letter(bound): e})


def summation(e: Poly, body: Poly) -> Poly:
    """The sum of the body over every place of a generic index."""
    if e == e.algebra.number(1):
        return body
    letter = numbered_letter(e)
    parts = (_sum_of_monomial(letter, *term, body).scaled(c) for term, c in body.terms.items())
    return e.algebra.sum(body.rows, body.cols, parts)


def _sum_of_monomial(e: str, scalars: str, word: str, body: Poly) -> Poly:
    """What does not hold e stands outside."""
    algebra = body.algebra
    algebra.spend(10 + len(scalars + word))
    places = [i for i, letter in enumerate(word) if e in within(algebra, letter)]
    start, end = (places[0], places[-1] + 1) if places else (len(word), len(word))
    left, right = algebra.word(word[:start], body.rows), algebra.word(word[end:], body.cols)
    inside = [s for s in scalars if e in within(algebra, s)]
    left = prod((algebra.word(s) for s in scalars if s not in inside), start=left)
    return left * _bare_sum(algebra, e, inside, word[start:end]) * right


def row_before(algebra: Algebra, scalar: str, e: str) -> Poly | None:
    """a', if the scalar letter is a'e, and a does not hold e."""
    kind, args, _, _ = algebra.atoms[scalar]
    for word in (args[0], algebra.mirror(args[0])) if kind == "tr" else ():
        if word[-1] == e and e not in within(algebra, word[:-1]):
            return algebra.word(word[:-1])
    return None


def matrix_between(algebra: Algebra, scalar: str, e: str) -> Poly | None:
    """A, if the scalar letter is e'A e, and A does not hold e."""
    kind, (word, *_), _, _ = algebra.atoms[scalar]
    if kind == "tr" and word[0] + word[-1] == algebra.mirror(e) + e and e not in within(algebra, word[1:-1]):
        return algebra.word(word[1:-1], algebra.atoms[e].rows)
    return None


def _bare_sum(algebra: Algebra, e: str, scalars: list[str], core: str) -> Poly:
    """The e e' add up to I, where a'e is also e'a, and 1 is ones'e. Any other sum but a trace is a letter."""
    row, size = algebra.mirror(e), algebra.atoms[e].rows
    if not scalars and not core:
        return algebra.count(size)
    ends = [found for s in scalars if (found := row_before(algebra, s, e))]
    if core in ("", e, row, e + row) and len(ends) == len(scalars) <= 2 - len(core):
        ends += [ones(algebra.identity(size)).T for _ in range(2 - len(core) - len(ends))]
        left = algebra.identity(size) if core.startswith(e) else ends.pop()
        return left * ends.pop().T if ends else left
    if len(scalars) == 1 and not core and (A := matrix_between(algebra, scalars[0], e)):
        return algebra.trace(A)
    body = prod(map(algebra.word, scalars), start=algebra.word(core))
    body = replaced(body, {e: (bound := unused(size, body, bound=True))})
    return algebra.atom("summation", (bound, body), body.rows, body.cols, (bound, body.T))
