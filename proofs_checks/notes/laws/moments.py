"""The moments, generating function or distribution function of a variable, against those of its density."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from proofs_checks.notes import rules
from proofs_checks.notes.findings import Blame
from proofs_checks.notes.laws.near import OF_THE_PEN, advice, alarm, edits
from proofs_checks.notes.laws.points import DRAWS, Point, constants, has_value
from proofs_checks.notes.laws.rows import Row
from proofs_checks.notes.laws.standard import Form, Support, Value, forms_of
from theory.language import Term, builders, parse_term, subterms
from theory.notes import trees
from theory.notes.grounds import equations_of
from theory.notes.knowledge import Meaning
from theory.notes.learning import Learner
from theory.notes.symbols import Notation

_FORMULAS = {"Bernoulli": ("a", "a * (1 - a)"), "Poisson": ("a", "a"), "chi2": ("a", "2 a")}
_TOLERANCE = 2e-5
_MOST_PARAMETERS = 3
_SMALL = 0.02  # the argument of a generating function
_STEP = 1e-7
_FUNCTIONS = {"M": "generating", "m": "generating", "F": "distribution", "f": "density", "p": "density"}
_EVENT = re.compile(r"\{\} (=|<=|<|>|>=) \{\}")
_EVENTS = {"=": "density", "<=": "distribution", "<": "distribution", ">": "tail", ">=": "tail"}

Weighed = tuple[Value, Value]  # the values of a variable, and their probabilities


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


class Density(NamedTuple):
    """One reading of a law. `at` takes the values of its parameters, and those of its variable."""

    at: Callable[[Point, Value], Value]
    support: Callable[[Point], Support]


class Known(NamedTuple):
    """What the text has said of a variable. It has no `family` if it was given by a formula."""

    family: str
    parameters: list[str]
    densities: list[Density]


def of_family(family: str, parameters: Sequence[Term]) -> Known:
    def read(form: Form) -> Density:
        return Density(
            lambda point, x: form.density(x, *map(point, parameters)),
            lambda point: form.range(*map(point, parameters)),
        )

    forms = forms_of(family, len(parameters)) if has_value(*parameters) and "Wishart" not in family else []
    return Known(family, trees.names_in(*parameters), list(map(read, forms)))


def of_formula(term: Term, variable: str, support: Support) -> Known:
    def at(point: Point, x: Value) -> Value:
        return Point(point.notation, point.draw, {**point.fixed, variable: x})(term)

    parameters = [name for name in trees.names_in(term) if name not in (variable, *constants([term]))]
    return Known("", parameters, [Density(at, lambda _: support)])


@dataclass(eq=False)
class _Moments(Point):
    """The `variable` has its `values`, with these `masses`."""

    density: Density = field(kw_only=True)
    variable: str = field(kw_only=True)

    def __post_init__(self) -> None:
        self.values, weights = self.density.support(self)
        self.is_discrete = not np.ndim(weights)
        self.masses = np.nan_to_num(self.density.at(self, self.values) * weights, posinf=0)

    @property
    def is_whole(self) -> bool:
        return bool(np.all(self.masses >= 0) and abs(np.sum(self.masses) - 1) < _TOLERANCE / 10)

    def mean(self, values: Value) -> Value:
        """A sum that its last terms still move does not converge."""
        terms = np.where(self.masses > 0, values * self.masses, 0)
        is_cut = len(terms) > 2 and abs(terms[-1]) > _TOLERANCE / 10 * np.sum(abs(terms))
        return np.nan if is_cut else np.sum(terms)

    def _value(self, term: Term) -> Value:
        if term.op == "name" and term.value == self.variable:
            return self.values
        if term.op == "E":
            return self.mean(self(term.args[0]))
        if term.op == "Var":
            return self.mean((self(term.args[0]) - self.mean(self(term.args[0]))) ** 2)
        return super()._value(term)

    def gap(self, kind: str, left: Term, right: Term, argument: str) -> Value:
        """The ratio of the right side to what it should be, less 1."""
        if kind == "moment":
            return self(right) / self(left) - 1

        def at(x: Value) -> Value:
            return Point(self.notation, self.draw, {**self.fixed, argument: x})(right)

        if kind == "generating":
            return np.log(at(_SMALL)) / np.log(self.mean(np.exp(_SMALL * self.values))) - 1
        middle = self.values[np.searchsorted(np.cumsum(self.masses), 0.7)]
        if kind == "density":
            return at(middle) / self.density.at(self, middle) - 1
        step, sign = 1 if self.is_discrete else _STEP, 1 if kind == "distribution" else -1
        slopes = [sign * (at(middle + shift) - at(middle + shift - step)) / step for shift in (0, step)]
        gap = min((slope / self.density.at(self, middle) - 1 for slope in slopes), key=abs)
        return gap if 0 <= at(middle) <= 1 else np.inf


def _readings(
    known: Known, variable: str, notation: Notation, fixed: dict[str, float]
) -> Iterator[list[_Moments]]:
    """For each parametrisation, some points. A parameter is a whole number unless it must be a fraction."""
    for density in known.densities:
        for are_large in product((True, False), repeat=len(known.parameters)):
            points = []
            for draw in DRAWS[:2]:
                large = {
                    name: 7 + 2 * place + draw
                    for place, name in enumerate(known.parameters)
                    if are_large[place]
                }
                points.append(_Moments(notation, draw, fixed | large, density=density, variable=variable))
            if all(point.is_whole for point in points):
                yield points
                break


class Subject(NamedTuple):
    """What a left side gives, of which variable, and at which argument."""

    kind: str
    variable: str
    argument: str = ""


def subject_of(left: Term, notation: Notation) -> Subject | None:
    moments = [part for part in subterms([left]) if part.op in ("E", "Var")]
    if moments:
        names = [
            name for name in trees.names_in(*moments) if notation.symbol(name).capital
        ] or trees.names_in(*moments)
        plain = builders.rebuilt(left, lambda part: part.args[0] if part.op in ("E", "Var") else None)
        is_plain = (
            len(names) == 1 and not any(part.value for part in moments) and has_value(plain, besides="E")
        )
        return Subject("moment", names[0]) if is_plain else None
    call = notation.calls.get(left.value) if left.op == "name" else None
    if not call or any(part.op != "name" for part in call.parts):
        return None
    symbol, names = notation.symbol(left.value), [part.value for part in call.parts]
    if symbol.letter in ("P", "Pr", "p") and (event := _EVENT.fullmatch(call.template)):
        return Subject(_EVENTS[event[1]], *names)
    if symbol.letter in _FUNCTIONS and len(names) == 1 and not (symbol.accents or symbol.label):
        owner = symbol.subscript or (
            "X" if symbol.letter in "Mm" else notation.symbol(names[0]).letter.upper()
        )
        return Subject(_FUNCTIONS[symbol.letter], owner, names[0])
    return None


def wrong_moment(row: Row, known: Known, subject: Subject, is_near: bool) -> Blame | None:
    """Of the last side, if that is a formula in the parameters."""
    left, right, notation = row.written[0], row.terms[-1], row.notation
    if not (left and right) or len(known.parameters) > _MOST_PARAMETERS:
        return None
    fixed, written = constants([right]), set(trees.names_in(right))
    names = (
        written - {*fixed, subject.argument} if "pi" not in known.parameters else written - {subject.argument}
    )
    if (
        not names
        or not names <= set(known.parameters)
        or (subject.argument and subject.argument not in written)
    ):
        return None
    if trees.has_op(right, "sum", "prod", "transpose") or not set(trees.names_in(left)) <= {
        left.value,
        subject.variable,
        *known.parameters,
    }:
        return None
    readings = list(
        _readings(known, subject.variable, notation, fixed if "pi" not in known.parameters else {})
    )
    if subject.kind == "moment":
        values = [[point(left) for point in points] for points in readings]
        if not all(
            np.shape(each) == (2,) and np.all(np.isfinite(each) & (np.abs(each) > _TOLERANCE))
            for each in values
        ):
            return None

    def is_right(term: Term) -> bool:
        gaps = (
            [point.gap(subject.kind, left, term, subject.argument) for point in each] for each in readings
        )
        return any(np.all(np.abs(each) < _TOLERANCE) for each in gaps)

    if not readings or is_right(right):
        return None
    span = row.chain.sides[-1].span
    source = f"that {known.family} law, in any usual parametrisation" if known.family else "the density above"
    message = f"this does not follow from {source}"
    found = [rules.STANDARD_MOMENT, *([] if is_near else [rules.FAR])]
    if edit := next((each for each in edits(right, notation, OF_THE_PEN) if is_right(each.new)), None):
        return alarm([*found, rules.ONE_EDIT], span, message, advice(edit, notation))
    is_sure = subject.kind == "moment" and is_near
    return alarm(found, span, message) if is_sure else None
