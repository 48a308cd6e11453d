"""Derivatives of polynomials in one fresh letter, which no hypothesis knows and which is not symmetric.

The result is right wherever all that the written term needs exists. Then each inverse that varies is of an
invertible matrix, and each logarithm or root that varies is of a positive number, here and nearby.
"""

from collections.abc import Callable, Iterator

from flint import fmpq

from proofs_checks.kernel.algebra import Poly, require
from proofs_checks.kernel.functions import FUNCTIONS, adjugate, adjugate_slope, det, pinv, power
from proofs_checks.kernel.indices import opened, replaced, summation, unused, within
from theory.language import ONE, Size

_LINEAR = ("vec", "diagvec", "kron", "hadamard")  # in each argument


def fresh(like: Poly, kind: str = "moving") -> Poly:
    return like.algebra.atom(kind, (len(like.algebra.atoms),), like.rows, like.cols)


def _letter(A: Poly) -> str:
    """The letters of a polynomial that is their bare product, and otherwise none."""
    return "".join(*A.terms) if list(A.terms.values()) == [1] else ""


def _places(word: str, x: Poly) -> Iterator[tuple[Poly, str, Poly]]:
    """Each letter that holds x, with what stands before and after it."""
    algebra = x.algebra
    for i, letter in enumerate(word):
        if _letter(x) in within(algebra, letter):
            _, _, rows, cols = algebra.atoms[letter]
            yield algebra.word(word[:i], rows), letter, algebra.word(word[i + 1 :], cols)


def _factors(A: Poly, x: Poly) -> Iterator[tuple[Poly, str]]:
    """Each scalar letter that holds x, with the rest of its term."""
    for (scalars, word), c in A.terms.items():
        for letter in scalars:
            if _letter(x) in within(A.algebra, letter):
                yield A.like({(scalars.replace(letter, "", 1), word): c}), letter


class _Differential:
    """The rate at which the parts of a function change, as the letter x moves in a direction."""

    def __init__(self, x: Poly, direction: Poly) -> None:
        self.algebra, self.x, self.known = x.algebra, x, {_letter(x): direction}

    def __call__(self, A: Poly) -> Poly:
        parts = [rest * self.of_letter(letter) for rest, letter in _factors(A, self.x)]
        for factor, word in A.split():
            parts += [factor * part for part in self.of_word(_letter(word))]
        return self.algebra.sum(A.rows, A.cols, parts)

    def of_word(self, word: str) -> list[Poly]:
        return [L * self.of_letter(letter) * R for L, letter, R in _places(word, self.x)]

    def of_letter(self, letter: str) -> Poly:
        if letter not in self.known:
            kind, args, rows, cols = self.algebra.atoms[letter]
            require(kind in DIFFERENTIALS, "a derivative cannot pass through this function")
            parts = DIFFERENTIALS[kind](self, self.algebra.word(letter), *args)
            self.known[letter] = self.algebra.sum(rows, cols, parts)
        return self.known[letter]

    def relative(self, s: Poly) -> Poly:
        """ds / s, where s is not zero. Nor is any factor, so a determinant among them has an inverse."""
        require(s.is_scalar, "a derivative cannot pass through the root of a matrix")
        if len(s.terms) != 1:
            return pinv(s) * self(s)
        parts = [self._relative_letter(letter) for _, letter in _factors(s, self.x)]
        return self.algebra.sum(ONE, ONE, parts)

    def _relative_letter(self, letter: str) -> Poly:
        kind, (A, *_), _, _ = self.algebra.atoms[letter]
        if kind in ("pinv", "sqrt"):
            return self.relative(A).scaled(-1 if kind == "pinv" else fmpq(1, 2))
        if kind == "exp":
            return self(A)
        if kind == "det" and not _as_power(A):
            return self.algebra.trace(pinv(A) * self(A))
        return pinv(self.algebra.word(letter)) * self.of_letter(letter)


def _as_power(A: Poly) -> tuple[Poly, Size] | None:
    atom = A.algebra.atoms.get(_letter(A))
    return (atom.args[0], atom.args[1]) if atom and atom.kind == "power" and atom.rows is A.rows else None


def _of_linear(kind: str) -> Callable[..., list[Poly]]:
    return lambda d, _, *args: [FUNCTIONS[kind](*args[:i], d(A), *args[i + 1 :]) for i, A in enumerate(args)]


def _of_trace(d: _Differential, _: Poly, word: str) -> list[Poly]:
    if found := _as_power(d.algebra.word(word)):
        return [d.algebra.trace(_power_rule(d, *found))]
    return list(map(d.algebra.trace, d.of_word(word)))


def _power_rule(d: _Differential, A: Poly, k: Size) -> Poly:
    return d.algebra.count(k) * power(A, k - ONE) * d(A)


def _of_power(d: _Differential, _: Poly, A: Poly, k: Size) -> list[Poly]:
    require(A * d(A) == d(A) * A, "the derivative of this power has no closed form")
    return [_power_rule(d, A, k)]


def _of_determinant(d: _Differential, _: Poly, A: Poly) -> list[Poly]:
    if found := _as_power(A):
        return [d(power(det(found[0]), found[1]))]
    return [d.algebra.trace(adjugate(A) * d(A))]


def _of_sum(d: _Differential, total: Poly, *_: Poly) -> list[Poly]:
    e, body = opened(total)
    return [summation(e, d(body))]


# The terms of the differential of each kind of letter, from its value and its arguments.
DIFFERENTIALS: dict[str, Callable[..., list[Poly]]] = {
    **{kind: _of_linear(kind) for kind in _LINEAR},
    "transpose": lambda d, _, word: [part.T for part in d.of_word(word)],
    "tr": _of_trace,
    "summation": _of_sum,
    "pinv": lambda d, G, A: [-G * d.relative(A) if A.is_scalar else -G * d(A) * G],
    "sqrt": lambda d, root, s: [root.scaled(fmpq(1, 2)) * d.relative(s)],
    "log": lambda d, _, s: [d.relative(s)],
    "exp": lambda d, value, s: [value * d(s)],
    "power": _of_power,
    "det": _of_determinant,
    "adjugate": lambda d, _, A: [adjugate_slope(A, d(A))],
}


def _partials(A: Poly, x: Poly) -> tuple[Poly, Poly, Poly]:
    """Generic indices e and f, and the partial derivative of A in that entry of x."""
    e = unused(x.rows, A)
    f = unused(x.cols, A, e)
    direction = fresh(x, "direction")  # a letter of its own, so that it moves out of sums
    return e, f, replaced(_Differential(x, direction)(A), {_letter(direction): e * f.T})


def gradient(s: Poly, x: Poly) -> Poly:
    e, f, partial = _partials(s, x)
    return summation(e, summation(f, partial * e * f.T))


def jacobian(u: Poly, x: Poly) -> Poly:
    e, _, partial = _partials(u, x)
    return summation(e, partial * e.T)


_DERIVATIVES: dict[str, Callable[[Poly, Poly], Poly]] = {
    "diff": lambda A, t: _partials(A, t)[2],
    "grad": gradient,
    "jacobian": jacobian,
    "hessian": lambda f, x: jacobian(gradient(f, x), x),
}


def derivative(op: str, function: Poly, x: Poly, point: Poly) -> Poly:
    """That derivative in the fresh letter x, at x = point."""
    return replaced(_DERIVATIVES[op](function, x), {_letter(x): point})
