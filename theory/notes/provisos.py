"""What a link needs of analysis, and the claim language cannot say: that its series and integrals exist."""

from collections.abc import Iterator

from theory.language import Fact, Relation, Term, subterms
from theory.language.builders import applied, named, summands
from theory.notes import trees
from theory.notes.symbols import Notation


def _is_limit(notation: Notation, term: Term) -> bool:
    """Whether it is an infinite series, an integral or a limit."""
    if isinstance(term.value, trees.Range):
        return term.value.is_infinite
    call = notation.calls.get(term.value) if term.op == "name" else None
    return bool(call and call.linear and call.bound)


def provisos(notation: Notation, relation: Relation) -> Iterator[Fact]:
    """One of them may be split into several, or several cancelled, only if each is finite."""
    for side in relation.terms:
        terms = [[part for part in subterms([term]) if _is_limit(notation, part)] for term in summands(side)]
        if sum(map(bool, terms)) > 1:
            for part in dict.fromkeys(part for parts in terms for part in parts):
                written = named(" ".join(part.span.text.split())) if part.span else trees.shown(part)
                yield Relation("<", applied("abs", written), named("infinity"))
