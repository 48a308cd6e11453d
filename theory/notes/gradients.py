"""A derivative as a relation of the claim language: (f(x + h) - f(x - h)) / 2 = h'g for every h.

That makes g the gradient of f, and it holds for the gradient of every quadratic f.
"""

from fractions import Fraction

from theory.language import Relation, Term
from theory.language.builders import applied, chained, named, primed
from theory.notes.knowledge import Entry, Knowledge
from theory.notes.trees import names_in, rewrite, substitute

_LARGEST = 300  # nodes in a function, with its definitions written out


def _written_out(knowledge: Knowledge, function: Term, variable: str) -> Term | None:
    """The function with the variable in plain sight. The data do not depend on it, whatever their model."""
    table: dict[Term, Term] = {}
    for other, meaning in knowledge.closure([function]).items():
        if meaning.body and other != variable and not knowledge[other].response:
            body = substitute(meaning.body, table)
            if body.nodes > _LARGEST:
                return None
            if variable in names_in(body):
                table[named(other)] = body
    whole = substitute(function, table)
    return whole if variable in names_in(whole) and whole.nodes <= _LARGEST else None


def gradient_relations(knowledge: Knowledge, function: Term, variable: str, gradient: Term) -> list[Relation]:
    """One relation for each way in which authors lay a derivative out."""
    if (whole := _written_out(knowledge, function, variable)) is None:
        return []
    matrix = knowledge.notation.symbol(variable).capital
    step = named("Step" if matrix else "step")
    knowledge.entries[step.value] = Entry(shape=knowledge[variable].shape, introduced=True)

    def at(shift: Term) -> Term:
        return rewrite(whole, lambda part: applied("add", part, shift) if part == named(variable) else part)

    difference = applied("add", at(step), applied("neg", at(applied("neg", step))))
    half = applied("div", difference, Term("number", value=Fraction(2)))
    pairings = [chained([primed(step), gradient]), chained([gradient, step])]
    if matrix:
        pairings = [applied("tr", pairing) for pairing in pairings]
    else:
        pairings.append(chained([primed(gradient), step]))
    return [Relation("=", half, pairing, gradient.span) for pairing in pairings]
