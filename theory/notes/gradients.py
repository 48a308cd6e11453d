"""A derivative as a relation of the claim language: (f(x + h) - f(x - h)) / 2 = h'g for every h.

That makes g the gradient of f, and it holds for the gradient of every quadratic f.
"""

from fractions import Fraction

from theory.language import Relation, Term
from theory.notes.knowledge import Entry, Knowledge
from theory.notes.trees import apply, name, names_in, product, rewrite, substitute, transposed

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
                table[name(other)] = body
    whole = substitute(function, table)
    return whole if variable in names_in(whole) and whole.nodes <= _LARGEST else None


def gradient_relations(knowledge: Knowledge, function: Term, variable: str, gradient: Term) -> list[Relation]:
    """One relation for each way in which authors lay a derivative out."""
    if (whole := _written_out(knowledge, function, variable)) is None:
        return []
    matrix = knowledge.notation.symbol(variable).capital
    step = name("Step" if matrix else "step")
    knowledge.entries[step.value] = Entry(shape=knowledge[variable].shape, introduced=True)

    def at(shift: Term) -> Term:
        return rewrite(whole, lambda part: apply("add", part, shift) if part == name(variable) else part)

    difference = apply("add", at(step), apply("neg", at(apply("neg", step))))
    half = apply("div", difference, Term("number", value=Fraction(2)))
    pairings = [product([transposed(step), gradient]), product([gradient, step])]
    if matrix:
        pairings = [apply("tr", pairing) for pairing in pairings]
    else:
        pairings.append(product([transposed(gradient), step]))
    return [Relation("=", half, pairing, gradient.span) for pairing in pairings]
