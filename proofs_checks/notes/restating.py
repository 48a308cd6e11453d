"""A link that merely says a definition, a law or an assumption again is no result."""

from theory.language import Property, Relation, Term, builders
from theory.notes import trees
from theory.notes.grounds import equations_of
from theory.notes.knowledge import Knowledge


def restatement(knowledge: Knowledge, relation: Relation) -> str:
    """What a link merely says again: a definition, a law or an assumption."""
    sides = set(map(_canonical, relation.terms))
    if relation.kind == "positive definite" and relation.operands[1] == builders.ZERO_TERM:
        assumed = Property(relation.operands[0], "positive definite") in knowledge.standing
        return "an assumption" if assumed else ""
    if relation.op != "=":
        return ""
    if len(sides) == 1:
        is_bracketed = [bool(side.span and "\\langle" in side.span.text) for side in relation.terms]
        return "what its brackets are taken to mean" if len(set(is_bracketed)) == 2 else ""
    for name in trees.names_in(*relation.terms):
        meaning = knowledge.meaning(name)
        if meaning.guesses or meaning.contested:
            continue
        for equation in equations_of(name, meaning):
            if set(map(_canonical, equation.terms)) == sides:
                return f"the {'definition' if meaning.body else 'law'} of `{name}`"
    for given in knowledge.givens:
        fact = given.fact
        if (
            given.granted
            and not given.derived
            and fact.kind == "zero"
            and set(map(_canonical, fact.terms)) == sides
        ):
            return "an assumption"
    return ""


def _canonical(term: Term) -> Term:
    if term.op in ("E", "Var", "Cov") and len(set(term.args)) == 1:
        term = builders.applied("E" if term.op == "E" else "Cov", term.args[0])
    return builders.flattened(term)
