"""Derivatives of polynomials in one fresh letter, which no hypothesis knows and which is not symmetric.

The result is right wherever all that the written term needs exists. Then each inverse that varies is of an
invertible matrix, and each logarithm or root that varies is of a positive number, here and nearby.
"""

from collections.abc import Callable, Iterator

from flint import fmpq

from proofs_checks.kernel.algebra import Poly, require
from proofs_checks.kernel.functions import FUNCTIONS, adjugate, adjugate_slope, det, hadamard, pinv, power
from proofs_checks.kernel.indices import letters, opened, replaced, summation, unused, within
from theory.language import ONE, Size

_LINEAR = ("vec", "diagvec", "kron", "hadamard")  # in each argument


def fresh(like: Poly) -> Poly:
    return like.algebra.atom("moving", (len(like.algebra.atoms),), like.rows, like.cols)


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
    kind, args, _, _ = d.algebra.atoms[word[0]]
    if kind == "power" and len(word) == 1:
        return [d.algebra.trace(_power_rule(d, *args))]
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


def _adjoint(A: Poly, W: Poly, D: Poly) -> Poly:
    """The G with tr(W' A) = tr(G' D), where A is linear in the letter D."""
    algebra = A.algebra
    parts = [_adjoint_of_letter(s, algebra.trace(W.T * rest), D) for rest, s in _factors(A, D)]
    for factor, word in A.split():
        parts += [factor * _adjoint_of_letter(x, L.T * W * R.T, D) for L, x, R in _places(_letter(word), D)]
    return algebra.sum(D.rows, D.cols, parts)


def _adjoint_of_letter(letter: str, W: Poly, D: Poly) -> Poly:
    algebra = D.algebra
    kind, args, _, _ = algebra.atoms[letter]
    if letter == _letter(D):
        return W
    if kind in ("tr", "transpose"):
        [(L, inner, R)] = _places(args[0], D)
        return _adjoint_of_letter(inner, L.T * W.T * R.T, D)
    if kind == "summation":
        e, body = opened(algebra.word(letter), W)
        return summation(e, _adjoint(body, W, D))
    require(kind in _LINEAR, "this derivative has no closed form")
    [(place, A)] = [(i, arg) for i, arg in enumerate(args) if _letter(D) in letters(arg)]
    if kind == "hadamard":
        return _adjoint(A, hadamard(W, args[1 - place]), D)
    # Otherwise the weight of A is found entry by entry.
    e = unused(A.rows, W, *args)
    f = unused(A.cols, W, e, *args)
    entry = algebra.trace(W.T * FUNCTIONS[kind](*args[:place], e * f.T, *args[place + 1 :]))
    return _adjoint(A, summation(e, summation(f, entry * e * f.T)), D)


def _slope(A: Poly, t: Poly) -> Poly:
    return _Differential(t, t.algebra.number(1))(A)


def gradient(f: Poly, x: Poly) -> Poly:
    D = fresh(x)
    return _slope(f, x) if x.is_scalar else _adjoint(_Differential(x, D)(f), x.algebra.number(1), D)


def jacobian(u: Poly, x: Poly) -> Poly:
    """Column by column, unless each row can be read off."""
    if x.is_scalar:
        return _slope(u, x)
    D = fresh(x)
    change = _Differential(x, D)(u)
    if any(x.algebra.atoms[letter].kind in ("vec", "kron") for letter in letters(change)):
        e = unused(x.rows, change)
        return summation(e, replaced(change, {_letter(D): e}) * e.T)
    e = unused(u.rows, u)
    return summation(e, e * _adjoint(change, e, D).T)


_DERIVATIVES: dict[str, Callable[[Poly, Poly], Poly]] = {
    "diff": _slope,
    "grad": gradient,
    "jacobian": jacobian,
    "hessian": lambda f, x: jacobian(gradient(f, x), x),
}


def derivative(op: str, function: Poly, x: Poly, point: Poly) -> Poly:
    """That derivative in the fresh letter x, at x = point."""
    return replaced(_DERIVATIVES[op](function, x), {_letter(x): point})
