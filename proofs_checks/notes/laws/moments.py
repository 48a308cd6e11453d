"""The mean or the variance of a variable with a named law, against that of its density."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from proofs_checks.notes import rules
from proofs_checks.notes.findings import Blame
from proofs_checks.notes.laws.near import OF_THE_PEN, advice, alarm, edits
from proofs_checks.notes.laws.points import DRAWS, Point, has_value
from proofs_checks.notes.laws.standard import forms_of
from theory.language import Span, Term, builders, parse_term
from theory.notes import trees
from theory.notes.grounds import equations_of
from theory.notes.knowledge import Meaning
from theory.notes.learning import Learner
from theory.notes.symbols import Notation

# The others are normal, and so known to the claim language, or matrices, or may have no moments.
WITH_MOMENTS = (
    "chi2",
    "Bernoulli",
    "binomial",
    "Poisson",
    "geometric",
    "exponential",
    "gamma",
    "beta",
    "Laplace",
)
_FORMULAS = {"Bernoulli": ("a", "a * (1 - a)"), "Poisson": ("a", "a"), "chi2": ("a", "2 a")}
_TOLERANCE = 5e-3


def learn_moments(learner: Learner, name: str, family: str, parameters: list[Term]) -> None:
    """Those of the `X_i` of a sample, as guesses, where the family has one parametrisation."""
    knowledge, formulas = learner.knowledge, _FORMULAS.get(family)
    is_member = knowledge.notation.symbol(name).subscript in ("i", "t")
    if not (formulas and is_member and len(parameters) == 1 and learner.is_free(builders.named(name))):
        return
    if name in knowledge.closure(parameters):
        return
    table = {builders.named("a"): parameters[0]}
    mean, cov = (trees.substitute(trees.unplaced(parse_term(formula)), table) for formula in formulas)
    meaning, before = Meaning(None, mean, cov), knowledge.meaning(name)
    meaning = replace(meaning, guesses=tuple(equations_of(name, meaning)))
    knowledge.give(name, meaning)
    learner.end_with_case(name, meaning, before)


def _standard(
    family: str, parameters: list[Term], moment: str, notation: Notation
) -> Iterator[list[tuple[Point, float]]]:
    """For each parametrisation, the moment at some points."""
    for form in forms_of(family, len(parameters)):
        values = []
        for draw in DRAWS:
            counts = [] if form.whole is None else trees.names_in(parameters[form.whole])
            point = Point(notation, draw, dict.fromkeys(counts, 5 + draw))
            x, weights = form.support
            masses = np.nan_to_num(form.density(x, *map(point, parameters)) * weights)
            mean = np.sum(x * masses)
            if abs(np.sum(masses) - 1) < _TOLERANCE:
                values.append((point, mean if moment == "E" else np.sum((x - mean) ** 2 * masses)))
        if len(values) == len(DRAWS):
            yield values


def wrong_moment(
    family: str, parameters: list[Term], moment: str, stated: Term, span: Span, notation: Notation
) -> Blame | None:
    names = set(trees.names_in(stated))
    if (
        not names
        or not names <= set(trees.names_in(*parameters))
        or not all(map(has_value, [stated, *parameters]))
    ):
        return None
    if trees.has_op(stated, "sum", "prod", "transpose"):
        return None
    standards = list(_standard(family, parameters, moment, notation))

    def is_right(term: Term) -> bool:
        return any(all(np.isclose(at(term), value, _TOLERANCE) for at, value in each) for each in standards)

    if not standards or is_right(stated):
        return None
    what = "mean" if moment == "E" else "variance"
    message = f"this is not the {what} of that {family} law, in any usual parametrisation"
    if edit := next((each for each in edits(stated, notation, OF_THE_PEN) if is_right(each.new)), None):
        return alarm([rules.STANDARD_MOMENT, rules.ONE_EDIT], span, message, advice(edit, notation))
    return alarm([rules.STANDARD_MOMENT], span, message)
