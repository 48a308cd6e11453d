"""`law of`: the family follows from the degree, and the parameters from the moments."""

from collections.abc import Iterator
from contextlib import suppress

from proofs_checks.kernel import Rejected
from proofs_checks.kernel.algebra import Poly
from proofs_checks.questions.fingerprints import PRIME, Numbers, reciprocal
from proofs_checks.questions.identities import equals
from proofs_checks.questions.workshop import Workshop
from theory.language import Distribution, Problem, Term, show, type_term
from theory.language.builders import applied, untyped
from theory.language.degrees import degrees_in
from theory.language.ratios import Ratio


def _law(shop: Workshop, family: str, *forms: Poly) -> str:
    if family != "N" and not forms[-1] and len(forms) > (2 if family == "F" else 1):
        forms = forms[:-1]
    return f"{family}({', '.join(show(shop.forms.written(form)) for form in forms)})"


def _normal(shop: Workshop, fact: Distribution) -> str:
    moments = [applied(op, untyped(fact.subject)) for op in ("E", "Cov")]
    if fact.given:
        moments = [applied("given", moment, *map(untyped, fact.given)) for moment in moments]
    mean, cov = map(shop.poly, moments)
    shop.shortener(cov)
    return _law(
        shop, "N", *(shop.forms.least(map(shop.shortest, equals(shop.tidier, x))) for x in (mean, cov))
    )


def _chi_squared(shop: Workshop, q: Term) -> str:
    mean, d = shop.poly(applied("E", untyped(q))), shop.at_means(q)
    return _law(shop, "chi2", shop.shortest(mean - d), shop.shortest(d))


def _numbers(shop: Workshop, op: str, raw: Term) -> Numbers:
    values = (shop.prints.of_term(applied(op, raw), place) for place in shop.prints.places)
    return tuple(0 if value is None else int(value[0, 0]) for value in values)


def _freedom(shop: Workshop, q: Term) -> Poly | None:
    """For q = s chi2(k, d): s d is q at the means, s k the rest of its mean, and Var[q] = s^2 (2 k + 4 d)."""
    centre, raw = shop.at_means(q), untyped(q)
    moments = zip(
        shop.prints.numbers(centre), _numbers(shop, "E", raw), _numbers(shop, "Var", raw), strict=True
    )
    k = tuple(2 * (mean - d) * (mean + d) * reciprocal(variance) % PRIME for d, mean, variance in moments)
    return shop.shortener(centre).vocabulary.scalars.recognised(k)


def _ratio(shop: Workshop, subject: Term) -> Iterator[str]:
    ratio = Ratio(subject, shop.scope.random)
    degree, random = ratio.degree, [factor for factor in ratio.factors if factor.is_random]
    powers = {one.term: sum(x.exponent for x in random if x.term == one.term) for one in random}
    base = min(powers, key=powers.__getitem__)
    lowest = powers.pop(base)
    above = sum(power * degree.get(factor, 2) for factor, power in powers.items())
    if lowest >= 0 or above not in (1, 2):
        return
    is_linear = degree.get(base) == 1
    q = Term("power", (base,), 2) if is_linear else base
    mean = applied("sqrt", applied("E", q)) if is_linear else applied("E", q)
    scaled = ratio.at({**{factor: factor for factor in powers}, base: mean})
    top = type_term(untyped(scaled), shop.scope)
    d = shop.at_means(top)
    shop.shortener(d)
    m = _freedom(shop, q)
    if m and above == 1:
        yield _law(shop, "t", m, shop.shortest(d))
    elif m and (k := _freedom(shop, top)):
        yield _law(shop, "F", k, m, shop.shortest(k * d))


def laws(shop: Workshop) -> Iterator[str]:
    [fact] = shop.facts
    assert isinstance(fact, Distribution)
    subject = fact.subject
    degree = degrees_in([subject], shop.scope.random)[subject]
    if degree > 2:
        yield from _ratio(shop, subject)
        return
    if degree == 2 and subject.shape.is_scalar and not fact.given:
        with suppress(Rejected, Problem):
            yield _chi_squared(shop, subject)
    yield _normal(shop, fact)
