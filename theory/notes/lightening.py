"""Readings that rest on fewer definitions. What holds for any value of a symbol holds for its own.

In a long chapter some definition is often misread, misshapen or out of date, and most steps do not need it.
"""

from collections.abc import Iterator, Mapping

from theory.language import Term, subterms
from theory.language.builders import named
from theory.language.operators import BINDERS, MOMENTS
from theory.notes import trees
from theory.notes.dependence import letters_behind
from theory.notes.knowledge import Knowledge, Meaning
from theory.notes.randomness import is_fixed


def _may_be_freed(knowledge: Knowledge, name: str, terms: list[Term]) -> bool:
    """Not if its definition hides the variable of a derivative, or the index of a sum."""
    notation, behind = knowledge.notation, letters_behind(knowledge, named(name))
    for term in subterms(terms):
        if term.op == "derivative" and notation.symbol(trees.variable_of(term).value).letter in behind:
            return False
        if term.op in BINDERS and term.value.letter in behind - notation.letters(named(name)):
            return False
    return True


def freed(knowledge: Knowledge, terms: list[Term], names: list[str]) -> dict[str, Meaning]:
    """Any value for each of the names, as far as that is sound."""
    meant = [*terms, *(term for meaning in knowledge.closure(terms).values() for term in meaning.terms)]
    has_moments = any(trees.has_op(term, *MOMENTS) for term in meant)
    return {
        name: Meaning(is_hidden=has_moments and not is_fixed(knowledge, name))
        for name in names
        if _may_be_freed(knowledge, name, meant)
    }


def lighter(
    knowledge: Knowledge, terms: list[Term], instead: Mapping[str, Meaning]
) -> Iterator[dict[str, Meaning]]:
    """Ever more definitions set aside: those in doubt, distant ones, those unwritten or averaged, and all."""
    meanings = knowledge.closure(terms, instead)
    if any(knowledge[name].barred for name in meanings):  # so a symbol may not be real
        return
    written = set(trees.names_in(*terms))
    defined = [name for name, each in meanings.items() if each.body and not knowledge[name].pinned]
    doubted = [name for name in defined if meanings[name].guesses or knowledge[name].remark]
    distant = [name for name in defined if name in doubted or knowledge[name].section < knowledge.section]
    unwritten = [name for name in defined if name not in written]
    averaged = set(trees.names_in(*(term for term in subterms(terms) if term.op in MOMENTS)))
    inner = [name for name in defined if name in averaged or name not in written] if averaged else []
    groups = dict.fromkeys(map(tuple, (doubted, distant, unwritten, inner, defined)))
    seen: list[dict[str, Meaning]] = [{}]
    for group in groups:
        if (found := freed(knowledge, terms, list(group))) not in seen:
            seen.append(found)
            yield {**instead, **found}
