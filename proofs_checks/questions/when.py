"""`when`: conditions under which facts hold, found by taking out the factors whose sign or rank is known."""

from collections.abc import Iterator
from itertools import chain, islice, product
from math import prod

from proofs_checks.algebra.factoring import coefficients
from proofs_checks.algebra.words import sides
from proofs_checks.exact import Pool
from proofs_checks.kernel.algebra import Poly
from proofs_checks.questions import limits, splitting
from proofs_checks.questions.fingerprints import Fingerprints
from proofs_checks.questions.forms import unbracketed
from proofs_checks.questions.quotients import factored
from proofs_checks.questions.solutions import stripped, zeros
from proofs_checks.questions.workshop import Workshop, is_closed
from theory.language import (
    Answer,
    Distribution,
    Fact,
    Independence,
    Link,
    Property,
    Quantified,
    Relation,
    Statement,
    show,
    terms_of,
    type_fact,
)
from theory.language.builders import applied, is_zero, number, untyped
from theory.language.cores import written_names
from theory.language.properties import DEFINITE, SEMIDEFINITE

Condition = tuple[Fact, ...]  # raw facts, all of which hold
_MOST_OFFERED = 3


def _text(condition: Condition) -> str:
    return " and ".join(map(show, condition or [Relation("=", number(0), number(0))]))


def _length(shop: Workshop, condition: Condition) -> float:
    """An order of matrices is harder to check than one of numbers, so it counts three times."""
    orders = (type_fact(fact, shop.scope) for fact in condition if fact.kind in (DEFINITE, SEMIDEFINITE))
    of_matrices = any(not fact.terms[0].shape.is_scalar for fact in orders)
    return shop.forms.measure(_text(condition)) * (3 if of_matrices else 1)


def _relation(shop: Workshop, op: str, form: Poly) -> Relation:
    """0 op form, with the terms on the sides where they are shortest."""
    form, written = unbracketed(form), shop.forms.written
    splits = [sides(form), (form, form.like({})), (form.like({}), -form)]
    if 1 < len(form.terms) <= limits.MOST_MOVED:
        pairs = [groups for groups in splitting.groupings(form) if len(groups) == 2]
        pairs += [[x, form - x] for x in splitting.grouped(form, lambda *monomial: monomial)]
        splits += [(x, -y) for pair in pairs for x, y in (pair, pair[::-1])]
    found, short = [], dict[Poly, Poly]()
    for side in chain.from_iterable(splits):
        if side not in short:
            short[side] = shop.forms.least([side, shop.shortest(side)])
            short.setdefault(-side, -short[side])
    for split in splits:
        large, small = map(short.__getitem__, split)
        if not small:
            found.append(Relation(op.replace("<", ">"), written(large), written(small)))
        elif op == "=" and shop.forms.length(large) > shop.forms.length(small):
            found.append(Relation(op, written(large), written(small)))
        else:
            found.append(Relation(op, written(small), written(large)))
    return min(found, key=lambda fact: shop.forms.measure(show(fact)) + _awkwardness(fact))


def _awkwardness(fact: Relation) -> int:
    """A reader would move a negative side, or a term of a sum that is compared with 0, across."""
    return 2 * sum(x.op == "neg" for x in fact.terms) + (
        3 if is_zero(fact.right) and fact.left.op == "add" else 0
    )


def _sign(shop: Workshop, form: Poly, name: str = DEFINITE) -> int:
    return next((sign for sign in (1, -1) if shop.seems_to_be(form.scaled(sign), name)), 0)


def _signed(shop: Workshop, form: Poly) -> Iterator[Poly]:
    """Forms that are definite, or semidefinite, just when this one is."""
    algebra = shop.algebra
    for commuting in (True, False) if not form.is_scalar else (False,):
        if found := factored(shop.forms, form, commuting):
            rest = algebra.number(1 if found.number > 0 else -1)
            for factor, power in found.powers:
                short = shop.forms.least([factor, shop.shortest(factor)])
                if sign := _sign(shop, short):
                    rest = rest.scaled(sign ** abs(power))
                else:
                    rest = prod([shop.forms.bracket(short)] * (2 - power % 2), start=rest)
            if rest.is_scalar or shop.prints.equal(rest, rest.T):
                yield rest
            if len(rest.terms) == 1 and not rest.is_scalar:
                yield from _within_congruence(shop, rest)


def _within_congruence(shop: Workshop, form: Poly) -> Iterator[Poly]:
    """From s K D K': s D, and s alone where the rest has a sign."""
    [(scalar, matrix)], algebra = form.split(), shop.algebra
    [(_, word)] = matrix.terms
    if sign := _sign(shop, matrix, SEMIDEFINITE):
        yield scalar.scaled(sign)
    while len(word) > 2 and shop.prints.equal(algebra.word(word[0]), algebra.word(word[-1]).T):
        word = word[1:-1]
        yield scalar * algebra.word(word)


def _farebrother(shop: Workshop, large: Poly, small: Poly) -> Iterator[tuple[Poly, Poly]]:
    """C and 1 - u' C^+ u, for each way in which the difference is C - u u'."""
    for whole in (small - large, small):
        tidy = shop.tidier.tidy(whole)
        outer = tidy.like({m: c for m, c in tidy.terms.items() if len(shop.algebra.pieces(m[1])) > 1})
        pair = None if shop.prints.is_zero(outer) else splitting.as_outer_product(shop.forms, outer)
        if pair and (C := shop.shortest(large - small + outer)):
            [(s, column)] = shop.forms.bracket(shop.shortest(pair[0])).split()
            [(t, v)] = shop.forms.bracket(shop.shortest(pair[1].T)).split()
            for sign in (1, -1):
                if shop.prints.equal(v.scaled(sign), column):
                    [(_, word)], scale = column.terms, (s * t).scaled(sign)
                    forms = [_in_its_ends(shop, scale, word, cut, C) for cut in range(len(word))[-2:]]
                    yield C, shop.algebra.number(1) - shop.forms.least(forms)
                    return


def _in_its_ends(shop: Workshop, scale: Poly, word: str, cut: int, C: Poly) -> Poly:
    """s u' C^+ u, where u = K v is cut in two and K' C^+ K is shortened."""
    v = shop.algebra.word(word[cut:])
    K = shop.algebra.word(word[:cut], v.rows)
    middle = shop.shortest(scale * K.T * shop.forms.inverse(C) * K)
    return v.T * shop.forms.bracket(middle) * v


def _eigenvalue_bounds(shop: Workshop, op: str, form: Poly) -> Iterator[Condition]:
    """For a multiple of I plus a multiple of one product."""
    parts = coefficients(form)
    s, matrix = parts.pop("", None), form.like({m: c for m, c in form.terms.items() if m[1]})
    if s is not None and len(parts) == 1:
        written = shop.forms.written
        yield (Relation(op, applied("lmax", written(-matrix)), written(s)),)
        yield (Relation(op, written(-s), applied("lmin", written(matrix))),)


def _orders(shop: Workshop, op: str, large: Poly, small: Poly) -> Iterator[Condition]:
    form = shop.shortest(large - small)
    if op == "<=" and shop.seems_to_be(-form, SEMIDEFINITE):
        yield from _equations(shop, [form])
    for rest in _signed(shop, form):
        yield (_relation(shop, op, rest),)
        yield from _eigenvalue_bounds(shop, op, unbracketed(rest))
    if not form.is_scalar:
        for C, margin in _farebrother(shop, large, small):
            for rest in _signed(shop, margin):
                bound = _relation(shop, op, rest)
                yield (bound,)
                if not shop.seems_to_be(C, SEMIDEFINITE):
                    yield from ((_relation(shop, "<", each), bound) for each in _signed(shop, C))
    yield (_relation(shop, op, form),)


def _equations(shop: Workshop, polys: list[Poly]) -> Iterator[Condition]:
    forms = [form for form in map(shop.shortest, polys) if form]
    for each in ([stripped(shop, form) for form in forms], forms):
        facts = list(dict.fromkeys(_relation(shop, "=", form) for form in each))
        for fact in sorted(facts, key=lambda fact: -_length(shop, (fact,))):
            others = tuple(other for other in facts if other != fact)
            if others and shop.seems(Statement((others, (fact,)), ("=>",))):
                facts.remove(fact)
        yield tuple(facts)
    if forms and sum(shop.forms.length(stripped(shop, form)) for form in forms) > limits.SHORTEST + 2:
        yield from _vanishing_products(shop, forms[0])


def _vanishing_products(shop: Workshop, form: Poly) -> Iterator[Condition]:
    """Short products that are zero, or equal, at instances of the facts, though not everywhere."""
    pool = Pool(shop.posed, Link(tuple(shop.facts), ()))
    roomy = (islice(pool.at(typical.sizes, 2), 2) for typical in shop.prints.instances)
    instances = [
        point.instance() for point in chain(*roomy, pool.generic(), pool.assorted(4 * limits.INSTANCES))
    ]
    special = Fingerprints(shop.algebra, shop.scope, instances)
    words = map(shop.algebra.word, shop.shortener(form).vocabulary.words if instances else ())
    first: dict[object, Poly] = {}
    found = []
    for word in sorted(words, key=shop.forms.length):
        other = word.like({}) if special.is_zero(word) else first.setdefault(special.key(word), word)
        if not shop.prints.equal(word, other):
            found.append((Relation("=", shop.forms.written(word), shop.forms.written(other)),))
    yield from sorted(found, key=lambda condition: _length(shop, condition))[: limits.MOST_SCREENED]


def _of_fact(shop: Workshop, fact: Fact) -> Iterator[Condition]:
    if (polys := zeros(shop, fact)) is not None:
        yield from _equations(shop, polys)
    elif fact.kind in (DEFINITE, SEMIDEFINITE, "positive", "nonnegative"):
        assert isinstance(fact, Relation | Property)
        large, *rest = map(shop.translator.poly, fact.operands)
        op = "<" if fact.kind in (DEFINITE, "positive") else "<="
        yield from _orders(shop, op, large, rest[0] if rest else large.like({}))
    elif isinstance(fact, Relation):
        left, right = map(shop.translator.poly, fact.terms)
        yield (_relation(shop, "!=", stripped(shop, shop.shortest(left - right))),)
    elif isinstance(fact, Property):
        yield (Property(shop.forms.written(shop.shortest(shop.translator.poly(fact.term))), fact.name),)
    if not isinstance(fact, Quantified):
        yield (fact.with_terms(map(untyped, fact.terms)),)


def conditions(shop: Workshop, facts: Condition) -> Iterator[Answer]:
    """The shortest that seem to be equivalent to these raw facts, and then those that seem sufficient."""
    if shop.seems(Statement((facts,))):
        yield Answer(_text(()))
    each = [
        sorted(set(_of_fact(shop, fact)), key=lambda x: (_length(shop, x), _text(x))) for fact in shop.facts
    ]
    joined = [
        tuple(dict.fromkeys(sum(parts, ()))) for parts in islice(product(*each), 4 * limits.MOST_SCREENED)
    ]
    joined = [
        x
        for x in joined
        if written_names(terms_of(x)) and _length(shop, x) < limits.BARRED and not _has_moments(x)
    ]
    joined.sort(key=lambda condition: _length(shop, condition))
    for arrow, most in (("<=>", _MOST_OFFERED), ("=>", _MOST_OFFERED)):
        likely = (x for x in joined if shop.seems(Statement((x, facts), (arrow,))))
        yield from (Answer(_text(x), arrow == "<=>") for x in islice(likely, most))


def _has_moments(condition: Condition) -> bool:
    return not is_closed(terms_of(condition)) or any(
        isinstance(x, Distribution | Independence) for x in condition
    )
