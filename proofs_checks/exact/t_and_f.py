"""Whether a ratio has a t or an F distribution at an instance: surely, surely not, or it cannot be told.

A ratio may have one for reasons that its parts do not show. So it is denied only by its sign, its range, its
tails, or by a part that the distribution of the whole determines.

The ranks of the parts decide which powers have a mean. If they are independent and one is a central
chi-squared, the Mellin transform determines the other. An instance does not count if a random denominator
vanishes at it, or a root is of something that may be negative.
"""

from collections import Counter
from fractions import Fraction
from typing import Any, NamedTuple

from flint import arb, fmpq

from proofs_checks.exact import enclosures, structure
from proofs_checks.exact import matrices as mx
from proofs_checks.exact.distributions import Quadratic, entries_of, quadratics
from proofs_checks.exact.graph import Node
from proofs_checks.exact.instance import Undecided, Undefined
from proofs_checks.exact.matrices import Matrix, Number
from proofs_checks.exact.moments import Noise, Polynomial, noise_degree
from theory.language.degrees import MOST_DEGREE


class _OpenError(Exception):
    """No test here settles it."""


def _sign(number: Number) -> int:
    if number > 0 or number < 0 or number == 0:
        return int(number > 0) - int(number < 0)
    raise _OpenError


def _bordered(q: Quadratic) -> Matrix:
    """The matrix of q as a form in (w, 1), where z = S w."""
    side = q.S * q.b
    return mx.block([q.S * q.A * q.S, side, side.transpose(), mx.scalar(q.c)], 2)


def _sign_of_form(q: Quadratic) -> int | None:
    """The sign that q has with probability one; None if it takes both."""
    M = _bordered(q)
    return 0 if not M else next((sign for sign in (1, -1) if mx.is_semidefinite(M * sign)), None)


class RootedProduct(NamedTuple):
    """sign sqrt(square), times the powers of some polynomials: of the absolute value of one of fixed sign."""

    sign: int
    square: Number
    powers: dict[Node, Fraction]

    def times(self, other: "RootedProduct") -> "RootedProduct":
        powers: Any = Counter(self.powers)
        powers.update(other.powers)
        return RootedProduct(self.sign * other.sign, self.square * other.square, dict(powers))

    def raised(self, power: int) -> "RootedProduct":
        if power < 0 and not self.sign:
            raise Undefined("a denominator is zero with probability one")
        powers = {node: own * power for node, own in self.powers.items()}
        return RootedProduct(self.sign ** abs(power), self.square**power, powers)


class Split:
    """A subject, taken apart at one point."""

    def __init__(self, noise: Noise, subject: Node) -> None:
        self.noise, self.point, self.entries = noise, noise.point, entries_of(noise, [subject])
        self.signs: dict[Node, int | None] = {}
        self.product = self._split(subject)

    def fixed(self, node: Node) -> RootedProduct:
        value = self.point.value(node)[0, 0]
        square = structure.signed_square(self.point, node)
        return RootedProduct(_sign(value), value * value if square is None else abs(square), {})

    def form(self, factors: list[Node]) -> Quadratic:
        """The product of some polynomials, each made nonnegative if its sign is fixed."""
        if sum(map(noise_degree, factors)) > MOST_DEGREE:
            raise _OpenError
        polynomial: Polynomial = {(): mx.eye(1)}
        for node in factors:
            factor = {m: a * (self.signs.get(node) or 1) for m, a in self.noise.polynomial(node).items()}
            polynomial = self.noise.product(polynomial, factor, lambda a, b: a * b)
        [q] = quadratics(self.noise, polynomial, self.entries)
        if not all(map(mx.is_exact, (q.A, q.b, mx.scalar(q.c), q.S))):
            raise _OpenError
        return q

    def _factor(self, node: Node) -> RootedProduct:
        if node not in self.signs:
            self.signs[node] = _sign_of_form(self.form([node]))
        sign = self.signs[node]
        return RootedProduct(1 if sign is None else sign, fmpq(1), {node: Fraction(1)})

    def _root(self, part: RootedProduct) -> RootedProduct:
        if part.sign and (part.sign < 0 or self.signed(part)):
            raise Undecided("cannot tell whether a root exists with probability one")
        if any(self.signs[node] is None for node in part.powers):
            raise _OpenError
        powers = {node: power / 2 for node, power in part.powers.items()}
        return RootedProduct(part.sign, enclosures.number_root(part.square), powers)

    def _split(self, node: Node) -> RootedProduct:
        if not node.random:
            return self.fixed(node)
        is_scaled = node.op in ("scale", "div", "neg") and sum(arg.random for arg in node.args) == 1
        if noise_degree(node) <= MOST_DEGREE and not is_scaled:
            return self._factor(node)
        first, *rest = map(self._split, node.args)
        if node.op in ("scale", "div"):
            return first.times(rest[0].raised(1 if node.op == "scale" else -1))
        if node.op in ("power", "inverse", "transpose"):
            return first.raised({"inverse": -1, "transpose": 1}.get(node.op, node.value))
        if node.op not in ("neg", "sqrt"):
            raise _OpenError
        return self._root(first) if node.op == "sqrt" else first._replace(sign=-first.sign)

    def signed(self, part: RootedProduct) -> dict[Node, Fraction]:
        """The factors that make its sign random."""
        return {node: power for node, power in part.powers.items() if self.signs[node] is None and power % 2}

    def quotient(self, power: int) -> tuple[Quadratic, Quadratic]:
        """The numerator and the denominator of this power of the random factors."""
        counts = {node: own * power for node, own in self.product.powers.items()}
        if any(count.denominator != 1 for count in counts.values()):
            raise _OpenError
        top, bottom = ([x for x, count in counts.items() for _ in range(int(count) * way)] for way in (1, -1))
        return self.form(top), self.form(bottom)


def _as_chi_squared(q: Quadratic) -> tuple[fmpq, fmpq] | None:
    """s and k, if q is s times a central chi2(k) with k > 0."""
    step = q.A * q.S
    if not (trace := mx.trace(step)):
        return None
    s = mx.trace(step * step) / trace
    return None if q.scaled(1 / s).against_chi_squared(trace / s, 0) else (s, trace / s)


def _tail(top: Quadratic, bottom: Quadratic, m: int) -> arb | None:
    """The limit of x^(m/2) P(top / bottom > x), up to a factor that depends on m alone, where it is plain.

    For a central denominator it is E[top^(m/2) | bottom = 0] over the root of the product of its weights.
    """
    A, S = bottom.A, bottom.S
    given = _as_chi_squared(top._replace(S=S - S * A * mx.pinv(A * S * A) * A * S))
    if bottom.c or given is None:
        return None
    weights = abs(next(filter(None, (A * S).charpoly().coeffs())))
    return _chi_squared_moment(*given, m) / arb(weights).sqrt()


def _chi_squared_moment(s: fmpq, k: fmpq, m: int) -> arb:
    return arb(s).sqrt() ** m * arb((k + m) / 2).gamma() / arb(k / 2).gamma()


def _is_f(top: Quadratic, bottom: Quadratic, scale: Number, k: Number, m: Number, d: Number) -> bool:
    """Whether scale top / bottom is F(k, m, d), where all three are nonnegative."""
    M, D = _bordered(top), _bordered(bottom)
    ranks = [(q.S * q.A * q.S).rank() for q in (top, bottom)]
    # An F comes near 0 and near infinity. Its powers from -k/2 to m/2, and no others, have means.
    if [M.rank(), D.rank()] != ranks or (M + D).rank() in ranks or _sign(k - ranks[0]) or _sign(m - ranks[1]):
        return False
    k, m = ranks
    if not top.slopes.transpose() * top.S * bottom.slopes:
        # The Mellin transform of a central chi-squared has no zero, so the ratio determines the other part.
        if below := _as_chi_squared(bottom):
            difference = top.scaled(scale * k / (m * below[0])).against_chi_squared(k, d)
            return not _sign(difference[0, 0])
        if not _sign(d) and _as_chi_squared(top):
            return False
    if not _sign(d) and (tail := _tail(top, bottom, m)) is not None:
        wanted = _chi_squared_moment(fmpq(m, k), fmpq(k), m)
        if not (tail * arb(scale).sqrt() ** m).overlaps(wanted):
            return False
    raise _OpenError


def _has_f(ratio: Split, k: Node, m: Node, d: Node) -> bool:
    product, numbers = ratio.product, [ratio.point.value(node)[0, 0] for node in (k, m, d)]
    if not product.sign:
        return False
    top, bottom = ratio.quotient(1)
    above, below = _sign_of_form(top), _sign_of_form(bottom)
    if above is None and below is None:
        raise _OpenError
    if above is None or below is None or product.sign * above * below <= 0:
        return False
    return _is_f(top.scaled(above), bottom.scaled(below), enclosures.number_root(product.square), *numbers)


def _has_t(ratio: Split, k: Node, d: Node) -> bool:
    """Its square is an F, and its sign is right."""
    product, shift, signed = ratio.product, ratio.fixed(d), ratio.signed(ratio.product)
    if not product.sign or not signed:
        return False
    top, bottom = ratio.quotient(2)
    if not _is_f(top, bottom, product.square, 1, ratio.point.value(k)[0, 0], shift.square):
        return False
    if any(power < 0 for power in signed.values()):  # a normal denominator of mean 0 makes it symmetric
        return not shift.sign
    [numerator] = signed
    return product.sign * _sign(ratio.form([numerator]).c) == shift.sign


def ratio_value(noise: Noise, node: Node) -> Matrix:
    """0 if the subject has the distribution, 1 if it has not, and otherwise an enclosure of both."""
    subject, *parameters = node.args
    try:
        ratio = Split(noise, subject)
        return mx.scalar(int(not (_has_t if node.op == "t" else _has_f)(ratio, *parameters)))
    except _OpenError:
        return mx.unknown()
