"""What must hold for a term to exist."""

from collections.abc import Iterable, Iterator, Sequence

from theory.language.binders import bound_name, free_names
from theory.language.facts import Fact, Property, Quantified, Statement
from theory.language.operators import BINDERS, DERIVATIVES, MOMENTS, OPERATORS
from theory.language.sizes import ONE, Shape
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


def _steep(term: Term, name: str, seen: set[Term]) -> Iterator[Fact]:
    """That each root and norm which may vary with the name is positive. A squared norm is a polynomial."""
    if term in seen:
        return
    seen.add(term)
    base = term.args[0] if term.op == "power" and term.value % 2 == 0 else term
    while base.op == "ref":
        base = base.args[0]
    is_squared_norm = term.op == "power" and base.op == "norm"
    inner = [fact for arg in (base if is_squared_norm else term).args for fact in _steep(arg, name, seen)]
    yield from _for_each(term, inner) if term.op in BINDERS else inner
    is_root = term.op == "norm" or (term.op == "sqrt" and term.shape.is_scalar)
    # Any moment may vary with the name, through a mean or a covariance.
    if is_root and (name in free_names([term]) or any(part.op in MOMENTS for part in subterms([term]))):
        yield Property(term.args[0], "nonzero" if term.op == "norm" else "positive", term.span)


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
    if term.op == "sizepower":
        negative, natural = (-term.value).surely_positive, (term.value + ONE).surely_positive
        if negative or not (natural or granting):
            needs = "invertible"
    if needs:
        yield Property(term.args[-1], needs, term.span)
    elif term.op == "given":
        yield conditioning(term.args[1:])
    elif term.op in DERIVATIVES:
        yield from _steep(term.args[0], term.args[1].value, set())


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
