"""That a symbol is constant under an operator is a condition, once words that were not understood name it."""

from collections.abc import Iterator, Sequence

from theory.language import Fact, Relation, Term, subterms
from theory.language.builders import ZERO_TERM, named
from theory.language.operators import BINDERS
from theory.notes import trees
from theory.notes.dependence import letters_behind
from theory.notes.knowledge import Knowledge


def _bindings(knowledge: Knowledge, term: Term) -> list[tuple[str, Term]]:
    """The letters that a sum, a product, an integral or a limit binds, each with what stands under it."""
    if term.op in BINDERS:
        return [(term.value.letter, term.args[0])]
    call = knowledge.notation.calls.get(term.value) if term.op == "name" else None
    return [(letter, call.parts[0]) for letter in sorted(call.bound)] if call and call.parts else []


def _outside(knowledge: Knowledge, term: Term, letter: str) -> set[str]:
    """The names that a term writes outside every operator that binds the letter."""
    if letter in dict(_bindings(knowledge, term)):
        return set()
    if term.op == "name":
        return {term.value}
    return set[str]().union(*(_outside(knowledge, arg, letter) for arg in term.args))


def _doubtful_constants(knowledge: Knowledge, body: Term, letter: str) -> Iterator[str]:
    for name in trees.names_in(body):
        entry, symbol = knowledge[name], knowledge.notation.symbol(name)
        is_said = entry.random is False or entry.pinned or entry.in_model or name in knowledge.oblong
        is_open = not (is_said or symbol.arguments or symbol.subscript or knowledge.meaning(name).body)
        if is_open and entry.is_spoken_of and letter not in letters_behind(knowledge, named(name)):
            yield name


def constancies(knowledge: Knowledge, sides: Sequence[Term]) -> Iterator[Fact]:
    """What a link needs in order to take such a symbol out of a sum, or to differentiate past it."""
    for term in subterms(sides):
        if term.op == "derivative" and (variable := trees.variable_of(term)).op == "name":
            letter = knowledge.notation.symbol(variable.value).letter
            for name in _doubtful_constants(knowledge, term.args[0], letter):
                if not knowledge.notation.symbol(name).capital and named(name) != term.args[0]:
                    slope = trees.shown(Term("derivative", (named(name), variable)))
                    yield Relation("=", slope, ZERO_TERM)
        for letter, body in _bindings(knowledge, term):
            outside = set[str]().union(*(_outside(knowledge, side, letter) for side in sides))
            for name in _doubtful_constants(knowledge, body, letter):
                is_end = name in knowledge.notation.marks(term)
                if name in outside and not (is_end or knowledge.notation.symbol(name).accents):
                    yield Relation("=", named(f"{name} at each {letter}"), named(name))
