"""Scalars that hold logarithms, exponentials and pi, in a form that shows when they are exactly zero.

A form is a sum of rational multiples of monomials. A monomial is a product of numbers that are not looked
into, such as the logarithm of a prime, and the exponential of a form. Equal forms have equal values.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from fractions import Fraction
from functools import cache, reduce
from math import floor
from typing import Any, NamedTuple

from flint import fmpz

from proofs_checks.exact import matrices as mx
from proofs_checks.exact import structure
from proofs_checks.exact.graph import Evaluator, Node
from proofs_checks.exact.tangents import UNWRITTEN, written_out
from proofs_checks.exact.transcendental import LARGEST_EXPONENT

_MOST_TERMS = 200  # of a product
_FACTORED_BITS, _SMALL_PRIME_BITS = 80, 15  # a longer number loses only its small factors
_WORK = 40  # for one node


class Monomial(NamedTuple):
    powers: frozenset[tuple[Hashable, int]] = frozenset()
    exponent: frozenset[tuple[Any, Fraction]] = frozenset()  # the terms of a form


class _Logarithm(NamedTuple):
    of: Hashable  # a whole number, "pi", or the terms of a form


Form = dict[Monomial, Fraction]


def _number(value: Fraction | int) -> Form:
    return {Monomial(): Fraction(value)} if value else {}


def _opaque(name: Hashable, power: int = 1) -> Form:
    return {Monomial(frozenset([(name, power)])): Fraction(1)}


def _total(terms: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
    total: Counter[Any] = Counter()
    for key, c in terms:
        total[key] += c
    return {key: c for key, c in total.items() if c}


def _term(c: Fraction, powers: Iterable[Any], exponent: Iterable[Any]) -> tuple[Monomial, Fraction]:
    """Whole powers of primes leave the exponential for the coefficient."""
    left = []
    for monomial, k in _total(exponent).items():
        match (*monomial.powers, *monomial.exponent):
            case [(_Logarithm(int() as prime), 1)] if abs(k) < LARGEST_EXPONENT:
                c, k = c * Fraction(prime) ** floor(k), k - floor(k)
        left.append((monomial, k))
    return Monomial(frozenset(_total(powers).items()), frozenset(_total(left).items())), c


def _product(a: Form, b: Form) -> Form:
    if len(a) * len(b) > _MOST_TERMS:
        return _opaque(("product", frozenset(a.items()), frozenset(b.items())))
    pairs = ((u, v, c * d) for u, c in a.items() for v, d in b.items())
    return _total(_term(c, [*u.powers, *v.powers], [*u.exponent, *v.exponent]) for u, v, c in pairs)


def _power(a: Form, k: int) -> Form:
    """A negative one is of a number that is not zero."""
    if len(a) == 1:
        [((powers, exponent), c)] = a.items()
        return dict([_term(c**k, ((x, j * k) for x, j in powers), ((x, j * k) for x, j in exponent))])
    return _opaque(("sum", frozenset(a.items())), k) if k < 0 else reduce(_product, [a] * k, _number(1))


def _exp(a: Form) -> Form:
    return dict([_term(Fraction(1), (), a.items())])


def _log(a: Form) -> Form:
    """Of a positive number."""
    monomial, c = next(iter(a.items()))
    if len(a) > 1 or monomial.powers:
        return _opaque(_Logarithm(frozenset(a.items())))
    terms = list(monomial.exponent)
    for whole, sign in ((fmpz(c.numerator), 1), (fmpz(c.denominator), -1)):
        is_short = whole.bit_length() <= _FACTORED_BITS
        for prime, count in whole.factor() if is_short else whole.factor_smooth(_SMALL_PRIME_BITS):
            terms += [(log, Fraction(sign * count)) for log in _opaque(_Logarithm(int(prime)))]
    return _total(terms)


_FORMS: dict[str, Callable[..., Form]] = {
    "add": lambda node, *parts: _total(term for part in parts for term in part.items()),
    "neg": lambda node, a: _product(_number(-1), a),
    **dict.fromkeys(("transpose", "tr", "det", "block"), lambda node, a: a),
    **dict.fromkeys(("mul", "scale"), lambda node, a, b: _product(a, b)),
    "div": lambda node, a, b: _product(a, _power(b, -1)),
    "inverse": lambda node, a: _power(a, -1),
    "power": lambda node, a: _power(a, node.value),
    "pi": lambda node: _exp(_opaque(_Logarithm("pi"))),
    "log": lambda node, a: _log(a),
    "exp": lambda node, a: _exp(a),
    "realpower": lambda node, t, a: _exp(_product(t, _log(a))),
}


def is_surely_zero(point: Evaluator, top: Node) -> bool:
    """Whether the form of a scalar, which has a value, shows it to be zero."""

    def is_scalar(node: Node) -> bool:
        return mx.shape(point.value(node)) == (1, 1)

    @cache
    def form(node: Node) -> Form:
        value = point.value(node)
        if mx.is_exact(value):
            return _number(Fraction(int(value[0, 0].p), int(value[0, 0].q)))
        point.meter.work += _WORK
        if node.op in UNWRITTEN:
            return form(written_out(point, node))
        if all(map(is_scalar, node.args)):
            if node.op in _FORMS:
                return _FORMS[node.op](node, *map(form, node.args))
            if node.op == "sizepower":
                return _power(form(node.args[0]), node.value.at(point.sizes))
            if node.op == "sqrt" and value[0, 0] > 0:
                return _exp(_product(_number(Fraction(1, 2)), _log(form(node.args[0]))))
        return _opaque(("value", structure.form(point, node)))

    return is_scalar(top) and top.is_transcendental and not form(top)
