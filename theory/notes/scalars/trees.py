"""Small operations on the terms of the scalar reading."""

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction

from theory.language import Term, subterms
from theory.language.builders import ONE_TERM, applied, rebuilt

BINDING = ("sum", "prod", "integral", "at")
INFINITY = Term("infinity")
SURE = Term("and")  # the event that always happens


def is_bindable(variable: str) -> bool:
    """One with scripts is summed over only in a probability."""
    return variable.isalpha() or variable == "#"


def called(function: str, *args: Term) -> Term:
    return Term("call", args, function)


def times(parts: Iterable[Term]) -> Term:
    kept = [part for part in parts if part != ONE_TERM]
    return applied("mul", *kept) if len(kept) > 1 else kept[0] if kept else ONE_TERM


def minus(left: Term, right: Term) -> Term:
    return applied("add", left, applied("neg", right))


def free_names(*terms: Term) -> set[str]:
    found = set[str]()
    for term in terms:
        if term.op == "name":
            found.add(term.value)
        elif term.op == "event":
            found |= term.value[1]
        elif term.op in BINDING:
            found |= (free_names(term.args[0]) - {term.value}) | free_names(*term.args[1:])
        else:
            found |= free_names(*term.args)
    return found


def functions(*terms: Term) -> set[str]:
    """The names of the known functions that they call."""
    return {part.value for part in subterms(terms) if part.op == "call"}


def operators(*terms: Term) -> set[str]:
    return {part.op for part in subterms(terms)}


def is_numeric(*terms: Term) -> bool:
    return free_names(*terms) <= {"e", "pi"} and operators(*terms).isdisjoint(("unknown", "chance"))


def replaced(term: Term, old: Term, new: Term) -> Term:
    return rebuilt(term, lambda part: new if part == old else None)


def powers(term: Term) -> dict[Term, int]:
    """How often a product or a quotient has each factor."""
    if term.op not in ("mul", "div"):
        return {} if term == ONE_TERM else {term: 1}
    found = Counter[Term]()
    for place, part in enumerate(term.args):
        (found.subtract if term.op == "div" and place else found.update)(powers(part))
    return {factor: count for factor, count in found.items() if count}


def monomial(counts: dict[Term, int]) -> Term:
    above, below = (times(x for x, count in counts.items() for _ in range(sign * count)) for sign in (1, -1))
    return above if below == ONE_TERM else applied("div", above, below)


def linear(term: Term) -> dict[Term, Fraction]:
    """The term as a combination of its parts. The coefficient of 1 is its constant."""
    if term.op == "number":
        found = {ONE_TERM: term.value}
    elif term.op == "decimal":
        found = {ONE_TERM: term.value[0]}
    elif term.op == "neg":
        found = {part: -count for part, count in linear(term.args[0]).items()}
    elif term.op == "add":
        found = {}
        for part, count in (pair for arg in term.args for pair in linear(arg).items()):
            found[part] = found.get(part, 0) + count
    elif term.op == "div" and (below := constant(term.args[1])):
        found = {part: count / below for part, count in linear(term.args[0]).items()}
    elif term.op == "mul" and (factor := constant(term.args[0])) is not None:
        found = {part: factor * count for part, count in linear(times(term.args[1:])).items()}
    else:
        found = {term: Fraction(1)}
    return {part: count for part, count in found.items() if count}


def constant(term: Term) -> Fraction | None:
    parts = linear(term)
    return parts.get(ONE_TERM, Fraction(0)) if parts.keys() <= {ONE_TERM} else None
