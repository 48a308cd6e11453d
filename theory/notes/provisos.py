"""What a link needs of analysis, and the claim language cannot say: that its series and integrals exist."""

from collections.abc import Iterator

from theory.language import Fact, Property, Relation, Term, subterms
from theory.language.builders import applied, named, summands
from theory.notes import trees
from theory.notes.symbols import Notation


def _is_limit(notation: Notation, term: Term) -> bool:
    """Whether it is an infinite series, an integral or a limit."""
    if isinstance(term.value, trees.Range):
        return term.value.is_infinite
    call = notation.calls.get(term.value) if term.op == "name" else None
    return bool(call and call.linear and call.bound)


def _written(term: Term) -> Term:
    return named(" ".join(term.span.text.split())) if term.span else trees.shown(term)


def _nestings(notation: Notation, side: Term) -> dict[tuple[str, str], Term]:
    """Each infinite series with another inside it, by their two indices."""
    series = [part for part in subterms([side]) if part.args and _is_limit(notation, part)]
    return {(a.value.letter, b.value.letter): a for a in series for b in series if b in subterms(a.args)}


def provisos(notation: Notation, relation: Relation) -> Iterator[Fact]:
    """They may be split, cancelled or taken in another order only if each is absolutely finite."""
    orders = [_nestings(notation, side) for side in relation.terms]
    for (outer, inner), whole in orders[0].items():
        if (inner, outer) in orders[1].keys() - orders[0].keys():
            yield Property(_written(whole), "absolutely convergent")
    for side in relation.terms:
        terms = [[part for part in subterms([term]) if _is_limit(notation, part)] for term in summands(side)]
        if sum(map(bool, terms)) > 1:
            for part in dict.fromkeys(part for parts in terms for part in parts):
                yield Relation("<", applied("abs", _written(part)), named("infinity"))
