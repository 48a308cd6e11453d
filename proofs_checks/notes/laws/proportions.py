"""Links that the claim language cannot say: proportionalities, and equations with densities or factorials."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

import numpy as np

from proofs_checks.notes import rules
from proofs_checks.notes.findings import Blame, Finding
from proofs_checks.notes.laws import standard
from proofs_checks.notes.laws.near import OF_THE_PEN, advice, alarm, edits
from proofs_checks.notes.laws.points import (
    DRAWS,
    OF_MATRICES,
    USUAL_COUNTS,
    Point,
    constants,
    counts,
    has_value,
    whole_numbers,
)
from proofs_checks.notes.laws.rows import Row, is_near
from proofs_checks.notes.laws.standard import Form, Value
from theory.language import Span, Term, builders, subterms
from theory.language.operators import BINDERS
from theory.notes import trees
from theory.notes.statements import Law

_TOLERANCE = 1e-7
_STEPS = np.array([0.0, 0.13, 0.22, 0.41, 0.47])  # by which a variable moves
_SPECIAL = ("density", "Gamma", "factorial", "binomial", "Beta")
_DATA = frozenset("xXyYtzkD")  # whose density may be taken as a function of its parameters
_SHORTEST = 7  # symbols and operators
_MOST_READINGS = 24


def _is_constant(values: Value) -> bool:
    return bool(np.all(np.isfinite(values)) and np.ptp(values) <= _TOLERANCE * np.max(abs(values)) + 1e-12)


def _slope(left: Value, right: Value) -> float:
    """The c of `left = c right + d`, or 0 if there is none."""
    if _is_constant(left) or _is_constant(right) or not np.ndim(left) or not np.ndim(right):
        return 0
    slopes = np.diff(left) / np.diff(right)
    return float(slopes[0]) if _is_constant(slopes) else 0


class _Comparison:
    """Two sides under one reading, at points that differ only in the `variables`."""

    def __init__(
        self,
        row: Row,
        terms: Sequence[Term],
        variables: Sequence[str],
        bodies: Mapping[str, Term],
        forms: Mapping[str, Form],
        is_single: bool,
    ) -> None:
        every = [*terms, *bodies.values()]
        whole, sizes = sorted(whole_numbers(every) | _discrete(every)), counts(every)
        if is_single:
            sizes += [name for name in trees.names_in(*every) if name in USUAL_COUNTS and name not in whole]
        self.points = []
        for draw in DRAWS:
            fixed: dict[str, Value] = dict(zip(whole, _wholes(row, whole, draw), strict=True))
            fixed |= dict.fromkeys(sizes, 1 if is_single else 3 + draw) | constants(every)
            still = Point(row.notation, draw, dict(fixed))
            for place, name in enumerate(variables):
                steps = np.roll(_STEPS, place) ** (1 + place // len(_STEPS))
                fixed[name] = (
                    still(builders.named(name)) + np.arange(len(steps))
                    if name in whole
                    else (still(builders.named(name)) * (1 - steps))
                )
            fixed = {name: value for name, value in fixed.items() if name not in bodies or name in variables}
            self.points.append(Point(row.notation, draw, fixed, bodies, forms))

    def are_equal(self, left: Term, right: Term) -> bool:
        pairs = ((point(left), point(right)) for point in self.points)
        return all(np.all(np.isfinite(a) & (a != 0) & np.isclose(a, b, _TOLERANCE, 0)) for a, b in pairs)

    def are_proportional(self, left: Term, right: Term, sign: int = 1) -> bool:
        """Of logarithms, authors write that for `left = c right + d`."""
        is_log = not any(trees.has_op(term, "exp", "realpower", "density") for term in (left, right))
        for point in self.points:
            a, b = point(left), point(right)
            if np.sign(slope := _slope(a, b)) != sign or not (
                is_log or _is_constant(a / b) or _has_log(left)
            ):
                return False
            assert slope
        return True


def _has_log(term: Term) -> bool:
    return (
        any(
            trees.has_op(part, "log")
            for part in builders.factors(term.args[0] if term.op == "neg" else term)[-1:]
        )
        and term.op != "exp"
    )


def _discrete(terms: Sequence[Term]) -> set[str]:
    """The number of trials of a binomial law, and its variable."""
    laws = (part for part in subterms(terms) if part.op == "density" and part.value == "binomial")
    return {name for law in laws for name in trees.names_in(*law.args) if name in ("n", "N", "m", "M")}


def _wholes(row: Row, names: Sequence[str], draw: int) -> list[int]:
    """A number of trials exceeds the others."""
    is_large = (row.notation.symbol(name).key in ("n", "N", "m", "M") for name in names)
    return [(14 if large else 2) + draw + place for place, large in enumerate(is_large)]


def _comparisons(row: Row, terms: Sequence[Term], variables: Sequence[str]) -> list[_Comparison]:
    """With one observation or several, with or without definitions, and in each parametrisation."""
    laws = {part.value: len(part.args) - 1 for part in subterms(terms) if part.op == "density"}
    forms = [
        dict(zip(laws, each, strict=True)) for each in product(*map(standard.forms_of, laws, laws.values()))
    ]
    found = []
    for bodies in row.bodies(*terms):
        parts = subterms([*terms, *bodies.values()])
        is_single = any(
            x.op in (*OF_MATRICES, "norm") or (x.op in BINDERS and not x.value.size) for x in parts
        )
        is_single |= any(x.op in BINDERS and x.value.letter in trees.names_in(x) for x in parts)
        found += [_Comparison(row, terms, variables, bodies, each, is_single) for each in forms]
    return found[:_MOST_READINGS]


def _has_unknown_function(row: Row, terms: Sequence[Term]) -> bool:
    """Whether one side has the value of a function that the other has not."""
    left, right = (
        {name for name in trees.names_in(term) if row.notation.symbol(name).arguments} for term in terms
    )
    return left != right


def _mended(
    row: Row,
    left: Term,
    right: Term,
    readings: Sequence[_Comparison],
    is_equation: bool,
    spans: Sequence[Span],
) -> Blame | None:
    """The slip is most likely on the right."""
    for place, side in ((1, right), (0, left)):
        for edit in edits(side, row.notation, OF_THE_PEN) if place or side.op != "density" else ():
            pair = (left, edit.new) if place else (edit.new, right)
            if any(x.are_equal(*pair) if is_equation else x.are_proportional(*pair) for x in readings):
                if is_equation:
                    found, message = [edit.rule, rules.SPECIAL], "the two sides are not equal"
                else:
                    found, message = [edit.rule, rules.PROPORTIONAL], "the two sides are not proportional"
                return alarm(found, spans[place], message, advice(edit, row.notation))
    return None


class Proportions:
    def __init__(self) -> None:
        self.likelihood: tuple[Term, int] | None = None  # the latest, with its section
        self.kernel: tuple[Row, Term] | None = None  # the latest that a density was proportional to

    def blames(self, row: Row, findings: Sequence[Finding]) -> Iterator[Blame]:
        """`findings` are those of the chain. A link that has a verdict or an alarm is left alone."""
        chain = row.chain
        settled = {finding.span for finding in findings if finding.claim or finding.query}
        blamed = {finding.span for finding in findings if finding.slip or finding.query}
        for place, sign in enumerate(chain.relations):
            left, right = row.terms[place : place + 2]
            spans = [side.span for side in chain.sides[place : place + 2]]
            if not (left and right) or sign not in ("=", ":=", "\\propto") or spans[1] in settled:
                continue
            if spans[0] in blamed:
                continue
            if not place and row.head and left.op != "density":
                blame = self.against_likelihood(row, right, spans[1])
            else:
                blame = self.of_link(row, left, right, sign != "\\propto", spans)
            if blame and blame.span not in settled:
                blamed.add(blame.span or spans[1])
                yield blame
        if row.head and len(row.head.variables) == 1:
            is_kernel = "\\propto" in chain.relations and not row.head.is_log and not blamed
            self.kernel = (row, last) if is_kernel and (last := row.terms[-1]) else None
        if row.head and row.head.letter == "L" and not row.head.is_log and (last := row.terms[-1]):
            self.likelihood = (last, row.knowledge.section) if trees.has_op(last, "exp") else None

    def of_link(
        self, row: Row, left: Term, right: Term, is_equation: bool, spans: Sequence[Span]
    ) -> Blame | None:
        terms = left, right
        is_special = any(trees.has_op(term, *_SPECIAL) for term in terms)
        is_power = all(trees.has_op(term, "exp", "realpower", "density") for term in terms)
        if max(left.nodes, right.nodes) < _SHORTEST or "name" in (left.op, right.op):
            return None
        if _has_unknown_function(row, terms) or (is_equation and not (is_special or (row.head and is_power))):
            return None
        if len({part.value.over for part in subterms(terms) if part.op in BINDERS}) > 1:
            return None  # the terms of one range may be among those of another
        head = row.head
        written = [name for name in trees.names_in(left) if name in trees.names_in(right)]
        inside = trees.names_in(*(x.args[0] for x in subterms(terms) if x.op == "density"))
        variables = [name for name in (head.variables if head else inside) if name in written]
        others = [name for name in head.given if name in written] if head else []
        if not variables and head and all(row.notation.symbol(x).letter in _DATA for x in head.variables):
            variables, others = [x for x in others if row.notation.symbol(x).letter not in _DATA], []
        if not (is_equation or variables):
            return None
        readings = _comparisons(row, terms, [] if is_equation else variables)
        if is_equation and any(each.are_equal(left, right) for each in readings):
            return None
        if not is_equation or "\\propto" in row.chain.relations:  # in which an = is often loose
            is_likelihood = all(row.notation.symbol(name).letter in _DATA for name in variables)
            moving = [variables, *([name] for name in others if is_likelihood)]
            for names in filter(None, moving):
                if any(each.are_proportional(left, right) for each in _comparisons(row, terms, names)):
                    return None
        blame = _mended(row, left, right, readings, is_equation, spans)
        if blame is None and is_equation and variables and "\\propto" in row.chain.relations:
            return _mended(row, left, right, _comparisons(row, terms, variables), False, spans)
        return blame

    def against_kernel(self, row: Row, law: Law) -> Blame | None:
        """A posterior law that is read off the kernel just above it."""
        if not (self.kernel and law.given and (variable := law.subjects[0].name)):
            return None
        above, kernel = self.kernel
        if not above.head or above.head.variables != [variable] or not is_near(above.chain, row.chain):
            return None
        density = row.of_law(law.family, variable, law.parameters)
        if not density or not has_value(density) or variable not in trees.names_in(kernel):
            return None
        readings = _comparisons(row, [kernel, density], [variable])
        if any(each.are_proportional(kernel, density) for each in readings):
            return None
        return _mended(row, kernel, density, readings, False, [above.chain.sides[-1].span, law.span])

    def against_likelihood(self, row: Row, right: Term, span: Span) -> Blame | None:
        """The logarithm of the likelihood that was last given, with the wrong sign."""
        head = row.head
        if not (head and head.is_log and head.letter in ("L", "ell", "l") and self.likelihood):
            return None
        likelihood, section = self.likelihood
        shared = [name for name in trees.names_in(right) if name in trees.names_in(likelihood)]
        shared = [name for name in shared if name not in counts([right, likelihood])]
        if section != row.knowledge.section or not shared or (head.letter != "L" and head.factor > 0):
            return None
        logarithm = builders.applied("log", likelihood)
        left = logarithm if head.factor > 0 else builders.applied("neg", logarithm)
        if any(each.are_proportional(left, right, -1) for each in _comparisons(row, [left, right], shared)):
            return alarm([rules.TURNED_OVER], span, "by the likelihood above, this side has the wrong sign")
        return None
