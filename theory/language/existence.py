"""What must hold for a term to exist."""

from collections.abc import Iterable, Iterator, Sequence

from theory.language.binders import bound_name, free_names
from theory.language.facts import Fact, Property, Quantified, Statement, outer_terms
from theory.language.operators import BINDERS, DERIVATIVES, MOMENTS, OPERATORS
from theory.language.sizes import ONE, Shape, Size
from theory.language.terms import Term, subterms


def stacked(columns: Sequence[Term]) -> Term:
    """Typed columns, one above the other."""
    if len(columns) == 1:
        return columns[0]
    rows = sum((column.shape.rows for column in columns[1:]), columns[0].shape.rows)
    return Term("block", tuple(columns), (len(columns), 1), Shape(rows, ONE), columns[0].span)


def conditioning(conditions: Sequence[Term]) -> Fact:
    """What must hold to condition on these."""
    joint = stacked(conditions)
    covariance = Term("Cov", (joint,), None, Shape(joint.shape.rows, joint.shape.rows), joint.span)
    return Property(covariance, "invertible", joint.span)


def has_open_sign(exponent: Size) -> bool:
    return not ((-exponent).surely_positive or (exponent + ONE).surely_positive)


def steep_parts(term: Term, name: str, seen: set[Term]) -> Iterator[Fact]:
    """What a derivative needs of the parts that write the name or a moment, which may vary with it.

    A root or a norm is positive, but a squared norm is a polynomial. A base is invertible if the sign of its
    exponent is open.
    """
    if term in seen:
        return
    seen.add(term)
    base = term.args[0] if term.op == "power" and term.value % 2 == 0 else term
    while base.op == "ref":
        base = base.args[0]
    is_squared_norm = term.op == "power" and base.op == "norm"
    parts = (base if is_squared_norm else term).args
    if term.op in BINDERS:
        yield from _for_each(term, steep_parts(term.args[1], name, set()))
    else:
        yield from (fact for part in parts for fact in steep_parts(part, name, seen))
    needs = {"norm": "nonzero", "sqrt": "positive" if term.shape.is_scalar else ""}.get(term.op)
    if term.op == "sizepower" and has_open_sign(term.value):
        needs = "invertible"
    if needs and (name in free_names([term]) or any(part.op in MOMENTS for part in subterms([term]))):
        yield Property(term.args[0], needs, term.span)


def _for_each(binder: Term, facts: Iterable[Fact]) -> Iterator[Fact]:
    """What a summand needs, it needs at every index."""
    index = binder.args[0]
    for fact in facts:
        if bound_name(index) in free_names(fact.terms):
            yield Quantified("all", (index,), Statement(((fact,),)), fact.span)
        else:
            yield fact


def _own(term: Term, granting: bool) -> Iterator[Fact]:
    needs = OPERATORS[term.op].needs
    k = term.value
    if term.op == "sizepower" and ((-k).surely_positive or (has_open_sign(k) and not granting)):
        needs = "invertible"
    if needs:
        yield Property(term.args[-1], needs, term.span)
    elif term.op == "given":
        yield conditioning(term.args[1:])
    elif term.op in DERIVATIVES:
        yield from steep_parts(term.args[0], term.args[1].value, set())


def _collect(terms: Iterable[Term], granting: bool, seen: set[Term], facts: dict[Fact, None]) -> None:
    for term in terms:
        if term.args and term not in seen:
            seen.add(term)
            if term.op in BINDERS:
                facts.update(dict.fromkeys(_for_each(term, existence(term.args[1:], granting))))
            else:
                _collect(term.args, granting, seen, facts)
                facts.update(dict.fromkeys(_own(term, granting)))


def existence(terms: Iterable[Term], granting: bool = False) -> list[Fact]:
    """What must hold for everything in these typed terms to exist, innermost first.

    Where an exponent's sign is open, its base has to be shown invertible, but is not granted to be.
    """
    facts: dict[Fact, None] = {}
    _collect(terms, granting, set(), facts)
    return list(facts)


def _apart_from(term: Term, names: set[str]) -> Iterator[Term]:
    """The largest parts that ask for something and cannot vary with these names, as any moment may."""
    if names.isdisjoint(free_names([term])) and all(part.op not in MOMENTS for part in subterms([term])):
        yield from [term] if existence([term]) else []
    elif term.op not in BINDERS:
        for arg in dict.fromkeys(term.args):
            yield from _apart_from(arg, names)


def standing_terms(conclusions: Iterable[Fact]) -> list[Term]:
    """What must exist whatever the bound names are: the `outer_terms`, and parts under a plain quantifier."""
    found: list[Term] = []
    for fact in conclusions:
        if not isinstance(fact, Quantified):
            found += outer_terms([fact])
        elif not fact.body.arrows:
            names = set(map(bound_name, fact.bound))
            found += (part for term in standing_terms(fact.body.facts) for part in _apart_from(term, names))
    return found
