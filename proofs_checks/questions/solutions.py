"""Equations without the factors that cannot vanish, and `where`: their solutions."""

from collections.abc import Iterator
from contextlib import suppress
from math import prod

from proofs_checks.algebra.words import all_letters, sole_letter
from proofs_checks.kernel import Rejected
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.derivatives import jacobian
from proofs_checks.kernel.functions import pinv, sqrt
from proofs_checks.kernel.translation import ZERO
from proofs_checks.questions import splitting
from proofs_checks.questions.forms import unbracketed
from proofs_checks.questions.quotients import factored
from proofs_checks.questions.resumming import resummed
from proofs_checks.questions.workshop import Workshop
from theory.language import ONE, Fact, Quantified
from theory.language.binders import bound_name


def stripped(shop: Workshop, form: Poly) -> Poly:
    """A form that is zero just when this one is."""
    algebra = shop.algebra
    if len(form.terms) != 1:
        found = factored(shop.forms, form, commuting=False) if form else None
        if not found or len(found.powers) == 1:
            return form
        form = prod(
            (shop.forms.bracket(x) for x, power in found.powers if power > 0), start=algebra.number(1)
        )
    [(scalars, word)] = form.terms
    while word and shop.seems_to_be(algebra.word(word[0]), "full column rank"):
        word = word[1:]
    while word and shop.seems_to_be(algebra.word(word[-1]), "full row rank"):
        word = word[:-1]
    if (half := word[len(word) // 2 :]) and word == algebra.mirror(half) + half:
        word = half
    kept = [x for x in map(algebra.word, dict.fromkeys(scalars)) if not shop.seems_to_be(x, "nonzero")]
    rest = prod(kept, start=algebra.word(word))
    return (
        stripped(shop, inner) if (inner := unbracketed(rest)) is not rest and len(inner.terms) == 1 else inner
    )


def _coefficients(poly: Poly, column: str) -> list[Poly]:
    """Of a polynomial that is to be zero at every value of a column."""
    if not {column, poly.algebra.mirror(column)} & all_letters([poly]):
        return [poly]
    x = poly.algebra.word(column)
    parts = splitting.grouped(
        poly, lambda s, w: column in all_letters([poly.like({(s, w): poly.terms[s, w]})])
    )
    slopes = (_coefficients(jacobian(p, x), column) if column in all_letters([p]) else [p] for p in parts)
    return [each for slope in slopes for each in slope]


def zeros(shop: Workshop, fact: Fact) -> list[Poly] | None:
    """The polynomials that a typed fact says are zero, if that is all that it says."""
    if not isinstance(fact, Quantified):
        judgements = shop.translator.judgements(fact)
        if any(kind != ZERO for kind, _ in judgements):
            return None
        ways = (resummed(poly) for _, poly in judgements)
        return [each[0] if len(each) == 1 else shop.forms.least(map(shop.shortest, each)) for each in ways]
    inner = [zeros(shop, one) for one in fact.body.facts]
    if fact.quantifier != "all" or fact.body.arrows or None in inner:
        return None
    polys = [shop.tidier.tidy(poly) for each in inner for poly in each or ()]
    for term in fact.bound:
        letter = sole_letter(shop.translator.value(bound_name(term)))
        if term.op == "var" and term.shape.cols is ONE:
            polys = [each for poly in polys for each in _coefficients(poly, letter)]
    return polys


def _holds(poly: Poly, letter: str) -> bool:
    return letter in all_letters([poly])


def _quotient(shop: Workshop, left: Poly, middle: Poly, right: Poly) -> Poly:
    first, last = (shop.forms.inverse(shop.shortest(side)) for side in (left, right))
    return shop.shortest(-first * shop.forms.bracket(shop.shortest(middle)) * last)


def _linear_solutions(shop: Workshop, poly: Poly, x: Poly) -> Iterator[Poly]:
    """Where the equation is A x B + C = 0, or a x^2 + c = 0."""
    algebra, letter, one = shop.algebra, sole_letter(x), shop.algebra.number(1)
    varying = poly.like({m: c for m, c in poly.terms.items() if _holds(poly.like({m: c}), letter)})
    if not varying:
        return
    rest = poly - varying
    if x.is_scalar and poly.is_scalar:
        for power in (x, x * x):
            slope = shop.tidier.cancelled(varying * pinv(power))
            if not _holds(slope, letter):
                solution = _quotient(shop, slope, rest, one)
                yield solution if power is x else sqrt(solution)
    elif x.cols is ONE and poly.cols is ONE and not _holds(slope := jacobian(varying, x), letter):
        yield _quotient(shop, slope, rest, one)
    elif all(word.count(letter) == 1 for _, word in varying.terms):
        terms = [(s, word.split(letter)[0], word.split(letter)[1]) for s, word in splitting.spread(varying)]
        lefts, rights = {u for _, u, _ in terms}, {v for _, _, v in terms}
        if len(rights) == 1:
            left = splitting.joined(algebra, [(s, u) for s, u, _ in terms], x.rows)
            yield _quotient(shop, left, rest, algebra.word(rights.pop(), x.cols))
        elif len(lefts) == 1:
            right = splitting.joined(algebra, [(s, v) for s, _, v in terms], x.cols)
            yield _quotient(shop, algebra.word(lefts.pop(), x.rows), rest, right)


def _factors(shop: Workshop, poly: Poly) -> Iterator[Poly]:
    """Polynomials that may vanish where this one does."""
    yield poly
    form = shop.shortest(poly)
    yield shop.tidier.tidy(stripped(shop, form))
    for each in (form, poly):
        if found := factored(shop.forms, each, commuting=False):
            yield from (shop.tidier.tidy(x) for x, power in found.powers if power > 0)


def solutions(shop: Workshop, name: str) -> Iterator[Poly]:
    x = shop.translator.value(name)
    for poly in (shop.tidier.tidy(poly) for fact in shop.facts for poly in zeros(shop, fact) or ()):
        shop.shortener(poly)
        for factor in _factors(shop, poly):
            for equation in dict.fromkeys((factor, factor.T)):
                with suppress(Rejected):
                    yield from _linear_solutions(shop, equation, x)
                with suppress(Rejected):
                    inverses = _linear_solutions(shop, equation, pinv(x)) if x.is_square else ()
                    yield from (shop.shortest(shop.forms.inverse(inverse)) for inverse in inverses)
