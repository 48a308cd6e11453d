"""What a term may vary with, though it does not write it: `f(z)` varies with `x` once `z = 2 x`."""

from theory.language import Term
from theory.language.builders import named
from theory.language.operators import BINDERS
from theory.notes.knowledge import Knowledge
from theory.notes.vocabulary import INDEX_LETTERS

_OF_SAMPLES = frozenset("nxy")


def letters_behind(knowledge: Knowledge, term: Term) -> frozenset[str]:
    """Those that a term varies with, also through definitions and the arguments of functions."""
    notation, found = knowledge.notation, dict[str, frozenset[str]]()

    def visit(part: Term) -> frozenset[str]:
        if part.op != "name":
            inside = frozenset[str]().union(*map(visit, part.args))
            return (inside - {part.value.letter} if part.op in BINDERS else inside) | notation.marks(part)
        name, symbol = part.value, notation.symbol(part.value)
        if name not in found:
            found[name] = letters = symbol.varying | {symbol.letter} | knowledge[name].inputs
            if call := notation.calls.get(name):
                letters |= frozenset[str]().union(*map(visit, call.parts)) - call.bound
            elif symbol.arguments:  # a formula that was not read
                letters = letters.union(*(visit(named(letter)) for letter in symbol.inner))
            if body := bodies.get(name):
                letters |= visit(body)
            found[name] = letters
        return found[name]

    bodies = _definitions_behind(knowledge, term)
    return visit(term)


def _definitions_behind(knowledge: Knowledge, term: Term) -> dict[str, Term | None]:
    """Those that a term rests on, and those that the arguments of its functions do."""
    notation, meanings = knowledge.notation, knowledge.closure([term])
    letters = {letter for name in meanings for letter in notation.symbol(name).inner}
    arguments = [named(name) for name in knowledge.entries if notation.symbol(name).letter in letters]
    return {name: meaning.body for name, meaning in (knowledge.closure(arguments) | meanings).items()}


def kin_varies(knowledge: Knowledge, name: str, letter: str) -> bool:
    """Whether `r_j` or `r` may vary with a letter, since `r_i` is defined to."""
    notation = knowledge.notation
    stem = notation.symbol(name).letter, notation.symbol(name).accents
    for other, entry in list(knowledge.entries.items()):
        symbol, body = notation.symbol(other), entry.meanings[-1].body
        is_kin = (symbol.letter, symbol.accents) == stem and not symbol.indices.isdisjoint(INDEX_LETTERS)
        if is_kin and body and not entry.response and letter in letters_behind(knowledge, body):
            return True
    return False


def is_unknown_function(knowledge: Knowledge, name: str) -> bool:
    """Whether a symbol may be a function that is written without its argument."""
    entry, symbol = knowledge[name], knowledge.notation.symbol(name)
    said = entry.function or entry.dependent or symbol.letter in knowledge.notation.functions
    return said and not symbol.arguments and not entry.pinned and knowledge.meaning(name).body is None


def may_be_integrated(knowledge: Knowledge, name: str, bound: frozenset[str]) -> bool:
    """Whether a symbol that is not written with the variables of an integral or a limit is constant in it."""
    symbol = knowledge.notation.symbol(name)
    # A mean or an estimate changes with the sample and its size, and X is often made of the x.
    if (symbol.accents and bound & _OF_SAMPLES) or symbol.letter.lower() in bound:
        return False
    wholes = (knowledge.meaning(letter).body for letter in bound if letter in knowledge.entries)
    is_part = any(body and body.op == "block" and named(name) in body.args for body in wholes)
    return not (is_part or is_unknown_function(knowledge, name))
