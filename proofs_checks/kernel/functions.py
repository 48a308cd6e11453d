"""The functions of polynomials. Each is defined at every matrix of the right shape.

`FUNCTIONS` holds those that a certificate may apply. Linear ones are expanded, so their atoms hold bare
words. What else is known of them is in the rules and in laws.claims.
"""

from collections.abc import Callable, Sequence
from math import prod

from proofs_checks.kernel.algebra import UNIT, Poly, require
from theory.language import ONE, Size, limits


def _sole_atom(poly: Poly, kind: str) -> Poly | None:
    """The argument, if the polynomial is one letter of this kind."""
    (scalars, word), c = next(iter(poly.terms.items()))
    atom = poly.algebra.atoms.get(scalars + word)
    return atom.args[0] if atom and atom.kind == kind and c == 1 else None


def pinv(A: Poly) -> Poly:
    """The Moore-Penrose inverse. That of a scalar is its reciprocal, or 0."""
    algebra = A.algebra
    if not A:
        return A.T
    if len(A.terms) == 1:
        [((scalars, word), c)] = A.terms.items()
        if c != 1 or len(scalars) > (1 if A.is_scalar else 0):
            factors = [A.like({("", word): UNIT}), *map(algebra.word, scalars)]
            return prod(map(pinv, factors), start=algebra.number(1 / c))
        if not scalars + word:
            return A
        if inner := _sole_atom(A, "pinv"):
            return inner
    return algebra.atom("pinv", (A,), A.cols, A.rows, (A.T,))


def sqrt(A: Poly) -> Poly:
    """The semidefinite root of the semidefinite part of (A + A') / 2."""
    require(A.is_square, "a root needs a square matrix")
    return A.algebra.atom("sqrt", (A,), A.rows, A.cols, (A,))


def _number_of_square(kind: str) -> Callable[[Poly], Poly]:
    def function(A: Poly) -> Poly:
        require(A.is_square, f"{kind} needs a square matrix")
        return A if A.is_scalar else A.algebra.atom(kind, (A,), ONE, ONE, (A.T,))

    return function


det = _number_of_square("det")
lmax = _number_of_square("lmax")  # of (A + A') / 2


def eigenvector(A: Poly) -> Poly:
    """A unit eigenvector of (A + A') / 2 for its largest eigenvalue: any one, chosen once for each matrix."""
    require(A.is_square, "an eigenvector needs a square matrix")
    return A.algebra.atom("eigenvector", (A,), A.rows, ONE)


def eig(A: Poly) -> Poly:
    """The column of the eigenvalues of (A + A') / 2, largest first."""
    require(A.is_square, "eig needs a square matrix")
    return A if A.is_scalar else A.algebra.atom("eig", (A,), A.rows, ONE)


def eigenbasis(A: Poly) -> Poly:
    """Orthonormal eigenvectors of (A + A') / 2 in that order: any ones, chosen once for each matrix."""
    require(A.is_square, "an eigenbasis needs a square matrix")
    return A.algebra.atom("eigenbasis", (A,), A.rows, A.cols)


def rank(A: Poly) -> Poly:
    return A.algebra.atom("rank", (A,), ONE, ONE, (A.T,))


def name(A: Poly) -> Poly:
    """A itself, as one letter."""
    return A.algebra.atom("name", (A,), A.rows, A.cols, (A.T,))


def power(A: Poly, exponent: Size) -> Poly:
    """A to a whole power; a negative one is a power of the Moore-Penrose inverse."""
    require(A.is_square, "a power needs a square matrix")
    one, count = A.algebra.identity(A.rows), exponent.constant
    if all(c < 0 for _, c in exponent.terms) and count != 0:
        return power(pinv(A), -exponent)
    if count is not None:
        require(count <= limits.DEGREE, "a power is past the limit")
        A.algebra.spend(count)
        return prod([A] * count, start=one)
    return A if one == A else A.algebra.atom("power", (A, exponent), A.rows, A.cols, (A.T, exponent))


def ones(A: Poly) -> Poly:
    """The column of ones that is as tall as A."""
    one = A.algebra.identity(A.rows)
    return one if one.is_scalar else A.algebra.atom("ones", (one,), A.rows, ONE)


def place(e: Poly) -> Poly:
    """The sum of k e[k]: for a column of the identity, its place from 1."""
    require(e.cols is ONE, "a place needs a column")
    return e if e.is_scalar else e.algebra.atom("place", (e,), ONE, ONE)


def without(e: Poly) -> Poly:
    """The identity, less the column at the place of the first largest entry of e."""
    require(e.cols is ONE, "a place needs a column")
    return e.algebra.atom("without", (e,), e.rows, e.algebra.dimension(e.rows - ONE))


def _of_scalar(kind: str) -> Callable[[Poly], Poly]:
    def function(s: Poly) -> Poly:
        require(s.is_scalar, f"{kind} needs a scalar")
        return s.algebra.atom(kind, (s,), ONE, ONE)

    return function


log = _of_scalar("log")  # 0 where its argument is not positive
exp = _of_scalar("exp")


def adjugate(A: Poly) -> Poly:
    """The transpose of the matrix of cofactors."""
    require(A.is_square, "an adjugate needs a square matrix")
    return A.algebra.number(1) if A.is_scalar else A.algebra.atom("adjugate", (A,), A.rows, A.cols, (A.T,))


def adjugate_slope(A: Poly, B: Poly) -> Poly:
    """The coefficient of t in the adjugate of A + t B."""
    require(A.is_square and A.conforms(B), "an adjugate needs a square matrix")
    return A.algebra.atom("adjugate_slope", (A, B), A.rows, A.cols, (A.T, B.T))


def _linear(A: Poly, rows: Size, cols: Size, of_word: Callable[[Poly], Poly]) -> Poly:
    A.algebra.spend(5 * len(A.terms))
    return A.algebra.sum(rows, cols, (factor * of_word(word) for factor, word in A.split()))


def vec(A: Poly) -> Poly:
    if A.rows is ONE or A.cols is ONE:
        return A if A.cols is ONE else A.T
    size = A.algebra.area(A.rows, A.cols)
    return _linear(A, size, ONE, lambda word: A.algebra.atom("vec", (word,), size, ONE))


def diagvec(v: Poly) -> Poly:
    require(v.cols is ONE, "diag needs a column")
    if v.is_scalar:
        return v
    return _linear(
        v, v.rows, v.rows, lambda word: v.algebra.atom("diagvec", (word,), v.rows, v.rows, (word,))
    )


def kron(A: Poly, B: Poly) -> Poly:
    if A.is_scalar or B.is_scalar or (A.cols is ONE and B.rows is ONE):
        return A * B
    if A.rows is ONE and B.cols is ONE:
        return B * A
    if A.cols is ONE and B.cols is ONE:
        return vec(B * A.T)
    if A.rows is ONE and B.rows is ONE:
        return vec(B.T * A).T
    algebra = A.algebra
    rows, cols = algebra.area(A.rows, B.rows), algebra.area(A.cols, B.cols)

    def of_words(a: Poly, b: Poly) -> Poly:
        if ("", "") in a.terms and ("", "") in b.terms:
            return algebra.identity(rows)
        return algebra.atom("kron", (a, b), rows, cols, (a.T, b.T))

    return _linear(A, rows, cols, lambda a: _linear(B, rows, cols, lambda b: of_words(a, b)))


def hadamard(A: Poly, B: Poly) -> Poly:
    require(A.conforms(B), "an entrywise product needs equal shapes")
    if A.cols is ONE or A.rows is ONE:
        return diagvec(A) * B if A.cols is ONE else A * diagvec(B.T)

    def in_order(*words: Poly) -> tuple[Poly, ...]:
        return tuple(sorted(words, key=lambda word: list(word.terms)))

    def of_words(a: Poly, b: Poly) -> Poly:
        if ("", "") in a.terms and ("", "") in b.terms:
            return a
        return A.algebra.atom("hadamard", in_order(a, b), A.rows, A.cols, in_order(a.T, b.T))

    return _linear(A, A.rows, A.cols, lambda a: _linear(B, A.rows, A.cols, lambda b: of_words(a, b)))


# Each of these is a function of its arguments' values, which is what the rule `substitute` needs.
FUNCTIONS: dict[str, Callable[..., Poly]] = {
    "tr": lambda A: A.algebra.trace(A),
    "transpose": lambda A: A.T,
    "pinv": pinv,
    "sqrt": sqrt,
    "det": det,
    "lmax": lmax,
    "eigenvector": eigenvector,
    "eig": eig,
    "eigenbasis": eigenbasis,
    "rank": rank,
    "name": name,
    "power": power,
    "ones": ones,
    "place": place,
    "without": without,
    "vec": vec,
    "diagvec": diagvec,
    "kron": kron,
    "hadamard": hadamard,
    "log": log,
    "exp": exp,
    "pi": lambda A: A.algebra.atom("pi", (A.algebra.number(1),), ONE, ONE),
    "adjugate": adjugate,
    "adjugate_slope": adjugate_slope,
}


def apply(function: str, args: Sequence[Poly | Size]) -> Poly:
    """One of the `FUNCTIONS`, by its name. Every argument is a polynomial, except the exponent of a power."""
    require(function in FUNCTIONS, "there is no such function")
    types: list[type] = [Poly, Poly] if function in ("kron", "hadamard", "adjugate_slope") else [Poly]
    if function == "power":
        types = [Poly, Size]
    require(list(map(type, args)) == types, "the function does not take these arguments")
    return FUNCTIONS[function](*args)
