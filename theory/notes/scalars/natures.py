"""Whether the symbols of a link may be taken as plain numbers, given what the text has said of them."""

import re
from collections.abc import Sequence

from theory.language import Term, subterms
from theory.language.builders import named
from theory.notes.knowledge import Entry, Knowledge
from theory.notes.scalars.trees import BINDING, constant, functions, operators, powers
from theory.notes.vocabulary import DIFFERENCES

_COUNTS = ("N", "T", "K")
_FUNCTIONS = frozenset("fgFG")
_OPERATORS = frozenset(map(named, DIFFERENCES))
_OF_ARRAYS = ("vector", "column", "row", "matrix", "listed")
_OF_COUNTS = ("factorial", "binomial", "Gamma")


def symbols_of(*terms: Term) -> set[str]:
    """The letters or words of the symbols that stand outside every event and index."""
    found = set[str]()
    for term in terms:
        if term.op in ("name", "unknown"):
            found.add(re.split(r"[-_^(\[]", re.sub(r"^(?:[a-z]+ )+", "", term.value))[0])
        else:
            found |= symbols_of(*term.args)
    return found


def has_operator(sides: Sequence[Term]) -> bool:
    """Whether a factor may be a difference or a differential, which does not cancel or commute."""
    return any(x.op == "mul" and not _OPERATORS.isdisjoint(x.args[:-1]) for x in subterms(sides))


class Natures:
    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge

    def entries(self, letter: str) -> list[Entry]:
        """Those of each symbol that is written with it."""
        known = self.knowledge.entries
        return [known[name] for name in self.knowledge.notation.by_letter.get(letter, ()) if name in known]

    def may_be_matrix(self, term: Term, numbers: set[str]) -> bool:
        return any(
            (letter[:1].isupper() and letter not in numbers and not (letter[1:] and letter.isupper()))
            or any(
                x.kind in _OF_ARRAYS or (x.firm and x.shape and not x.shape.is_scalar)
                for x in self.entries(letter)
            )
            for letter in symbols_of(term)
        )

    def commute(self, sides: Sequence[Term]) -> bool:
        """Whether the symbols that may be matrices are only added, and multiplied by numbers."""
        divisors = (x for part in subterms(sides) if part.op == "div" for x in powers(part.args[1]))
        numbers = symbols_of(*(x for x in divisors if x.op == "name")).union(_COUNTS)
        for part in subterms(sides):
            doubtful = [self.may_be_matrix(arg, numbers) for arg in part.args]
            is_function = part.op in ("pow", "prod") or (part.op == "call" and part.value not in _OF_COUNTS)
            if (part.op == "mul" and sum(doubtful) > 1) or (is_function and doubtful[0]):
                return False
            if part.op in ("div", "pow") and doubtful[1]:
                return False
        return True

    def are_plain(self, sides: Sequence[Term]) -> bool:
        """Whether what holds of them as numbers holds as the text means it."""
        written = operators(*sides)
        if "derivative" in written or any(map(_hides_sign, subterms(sides))):
            return False
        is_integrated = not written.isdisjoint(("integral", "at"))
        free = {part for side in sides for part in _outside_functions(side)}
        integrals = (part for part in subterms(sides) if part.op == "integral")
        if any(
            part.value[0].isupper()
            or not _FUNCTIONS.isdisjoint(symbols_of(*_outside_functions(part.args[0])))
            for part in integrals
        ):
            return False  # a stochastic integral, or a function that is written without its argument
        are_numbers = bool(functions(*sides)) and not is_integrated  # whatever else they were called
        for entry in (entry for letter in symbols_of(*free) for entry in self.entries(letter)):
            if entry.barred or entry.function or entry.is_negative or (entry.odd_word and not are_numbers):
                return False
            if is_integrated and (entry.inputs or entry.meanings[-1].body):
                return False
        return self.commute(sides)


def _hides_sign(term: Term) -> bool:
    """Whether it is the logarithm or the root of a square, whose base may well be negative."""
    inside = (
        powers(term.args[0])
        if term.op == "pow" or (term.op == "call" and term.value in ("log", "sqrt"))
        else {}
    )
    squares = (x for x in inside if x.op == "pow" and constant(x.args[1]) in (2, 4))
    is_whole = term.op == "pow" and (count := constant(term.args[1])) is not None and not count % 1
    return not is_whole and any(symbols_of(x) - {"sigma", "tau"} for x in squares)


def _outside_functions(term: Term) -> list[Term]:
    """The free symbols that are not written as the values of functions."""
    if term.op in BINDING:
        body, *limits = map(_outside_functions, term.args)
        return [part for part in body if part != named(term.value)] + [x for limit in limits for x in limit]
    if term.op == "pow" and term.args[0] == named("e"):
        return _outside_functions(term.args[1])
    if term.op in ("name", "unknown"):
        return [] if term.value.endswith("()") else [term]
    return [part for arg in term.args for part in _outside_functions(arg)]
