"""A density integrates to 1. One that does not, and would with one small edit, has a slip.

This needs no list of families, and does not depend on their parametrisation.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from math import pi, sqrt
from typing import NamedTuple

import numpy as np

from proofs_checks.notes import rules
from proofs_checks.notes.findings import Blame
from proofs_checks.notes.laws import standard
from proofs_checks.notes.laws.kernels import WRAPPERS, monomial, oddity_of
from proofs_checks.notes.laws.near import OF_THE_PEN, advice, alarm, edits, kinds_of, spelled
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
from proofs_checks.notes.laws.rows import Head, Row, is_logarithm, without
from proofs_checks.notes.laws.standard import Support, Value
from proofs_checks.notes.rules import Rule
from theory.language import Span, Term, builders, subterms
from theory.language.operators import BINDERS
from theory.notes import trees
from theory.notes.symbols import Notation
from theory.notes.vocabulary import is_letter

_TOLERANCE = 1e-3
_MOST_SYMBOLS = 12
_MANY_DEGREES = 5.3
_SPECIAL = ("Gamma", "factorial", "binomial", "Beta")
_LIKELIHOODS = ("L", "ell", "l", "LL")
_VARIABLES = tuple("xytkn")
_DISCRETE = (standard.COUNTS, standard.TRIALS, standard.OUTCOMES)
_CONTINUOUS = (standard.REALS, standard.POSITIVES, standard.FRACTIONS)


class Scale(NamedTuple):
    """The formula is a density, or else the `factor` times its logarithm; and it sums to the `total`."""

    factor: float | None = None
    total: float = 1


@dataclass(eq=False)
class _Integral:
    """That of a formula in a variable, or a pair, over one range."""

    row: Row
    variable: str | tuple[str, str]
    support: Support
    scale: Scale
    fixed: Mapping[str, float]
    whole: Sequence[str]
    bodies: Mapping[str, Term]
    points: dict[int, Point] = field(default_factory=dict)

    def point(self, draw: int) -> Point:
        if draw not in self.points:
            whole = {name: 7 + draw - 2 * (place % 3) for place, name in enumerate(self.whole)}
            fixed = {**whole, **self.fixed}
            if isinstance(self.variable, str):
                fixed[self.variable] = self.support.points
            else:
                fixed |= zip(self.variable, self.support.points, strict=True)
            self.points[draw] = Point(self.row.notation, draw, fixed, self.bodies)
        return self.points[draw]

    def values(self, term: Term, draw: int) -> Value:
        values = self.point(draw)(term)
        return np.exp(values / self.scale.factor) if self.scale.factor else values

    def is_one(self, term: Term) -> bool:
        for draw in DRAWS:
            values = self.values(term, draw)
            total = np.nansum(values * self.support.weights) / self.scale.total
            if not (np.ndim(values) and abs(total - 1) < _TOLERANCE) or np.any(values < 0):
                return False
            if np.count_nonzero(values > _TOLERANCE) < 2:  # all of it at one point
                return False
        return True


def _has_pi(term: Term) -> bool:
    return "pi" in trees.names_in(term) and "pi" in constants([term])


class _Formula:
    """One side that may be a density."""

    def __init__(self, row: Row, term: Term, head: Head | None, is_part: bool = False) -> None:
        self.is_part = is_part
        self.row, self.head, self.is_log = row, head, is_logarithm(term)
        self.term = term = row.without_constant(term) if self.is_log else term
        self.is_normal = _has_pi(term) or self.is_log
        self.counts = counts([term])
        if self.is_normal and not trees.has_op(term, *_SPECIAL):
            self.counts += [name for name in trees.names_in(term) if name in USUAL_COUNTS - {*self.counts}]
        self.fixed = constants([term]) | dict.fromkeys(self.counts, 1.0)
        for part in subterms([term]):  # in `T - 1` it is the whole that counts
            names = trees.names_in(part)
            is_count = part.op == "add" and names and set(names) <= set(self.counts)
            if is_count and not Point(row.notation, 0, self.fixed)(part):
                self.fixed[names[0]] += 1
        self.names = [name for name in trees.names_in(term) if name not in self.fixed]
        self.whole = [name for name in self.names if name in whole_numbers([term])]
        if _has_pi(term) and not trees.has_op(
            term, "exp", "log"
        ):  # a t law has long tails unless they are large
            shapes = trees.names_in(*(part for part in subterms([term]) if part.op == "Gamma"))
            self.fixed |= dict.fromkeys(shapes, _MANY_DEGREES)
            self.names = [name for name in self.names if name not in shapes]

    @property
    def looks_like_density(self) -> bool:
        head, term, row = self.head, self.term, self.row
        if not 0 < len(self.names) <= _MOST_SYMBOLS or trees.has_op(term, "density"):
            return False
        sizes = (part.value.size for part in subterms([term]) if part.op in BINDERS)
        if any(size and not size.names for size in sizes):  # it cannot be cut down to one observation
            return False
        if self.is_log:
            if _has_pi(term):
                return term.op != "log" or bool(head)
            logged = trees.names_in(*(part for part in subterms([term]) if part.op == "log"))
            has_spread = any(row.notation.symbol(name).letter.lower() == "sigma" for name in logged)
            return bool(head and head.is_log is not False) and (has_spread or trees.has_op(term, *_SPECIAL))
        if not trees.has_op(term, "exp", "realpower") and not _has_pi(term):
            return False
        if _has_pi(term) and trees.has_op(term, "exp"):
            return True
        is_named = bool(head and not head.is_log) or not (row.chain.relations or trees.has_op(term, "sum"))
        return is_named and (
            trees.has_op(term, *_SPECIAL) or bool(head and (head.given or row.speaks_of_density))
        )

    @property
    def is_plainly_normal(self) -> bool:
        """Whether it is the density of its variable, and holds only pi, variances and one square."""
        parts, notation = subterms([self.term]), self.row.notation
        exponents = [part.args[0] for part in parts if part.op == "exp"]
        if not (self.head and _has_pi(self.term) and len(exponents) == 1) or self.is_log:
            return False
        number, powers = monomial(exponents[0], WRAPPERS)
        squares = [base for base, power in powers.items() if power == 2]
        spreads = {*trees.names_in(without(self.term, "exp"), *(x for x in powers if x not in squares))}
        letters = {notation.symbol(name).letter for name in spreads - self.fixed.keys()}
        own = {notation.symbol(name).letter for name in trees.names_in(*squares)}
        is_of_variable = any(notation.symbol(name).letter in own for name in self.head.variables)
        is_plain = letters <= {"sigma", "Sigma", "tau"} and self.head.letter not in _LIKELIHOODS
        is_plain &= all(base.op != "add" for base in powers if base not in squares)  # it may be negative here
        return number < 0 and len(squares) == 1 and is_of_variable and is_plain

    def scales(self, leniently: bool) -> list[Scale]:
        """A log-likelihood often lacks its `log(2 pi)`, and a loss is minus once or twice that."""
        if not self.is_log:
            return [Scale()]
        head, totals = self.head, [1] if _has_pi(self.term) else [sqrt(2 * pi), 1]
        factors = [head.factor] if head and head.is_log else [1, -1, -2]
        if leniently:
            factors += [-1, -2, 2, 1]
        return [Scale(factor, total) for factor in dict.fromkeys(factors) for total in totals]

    def is_sum_of_squares(self, name: str) -> bool:
        """Whether a symbol may stand for one, as `RSS` and `S(b)` do."""
        symbol = self.row.notation.symbol(name)
        is_word = not is_letter(symbol.letter)
        is_halved = symbol.letter in ("E", "J")  # as an error function often is
        return not is_halved and (is_word or bool(symbol.arguments) or symbol.letter in tuple("DQRS"))

    def supports(self, name: str, leniently: bool) -> Sequence[Support]:
        squares = [standard.SQUARES] if self.is_normal and (leniently or self.is_sum_of_squares(name)) else []
        if leniently and self.row.notation.symbol(name).letter in ("x", "y", "Y", "X", "mu"):
            squares = squares if self.is_sum_of_squares(name) else []
        if leniently and self.row.notation.symbol(name).letter.upper() in ("E", "J"):
            squares.append(standard.HALF_SQUARES)
        if leniently:
            return [*_CONTINUOUS, *_DISCRETE, *squares]
        if name in self.whole:
            return _DISCRETE[:2]
        if self.is_normal and not trees.has_op(self.term, *_SPECIAL):
            return squares if self.row.notation.symbol(name).arguments else [standard.REALS, *squares]
        return [*_CONTINUOUS, *([] if trees.has_op(self.term, "exp") else _DISCRETE)]

    def variables(self) -> list[str]:
        """Those of the left side, unless that is a likelihood."""
        head = self.head
        letters = {self.row.notation.symbol(name).letter.lower() for name in head.variables} if head else ()
        named = [name for name in self.names if self.row.notation.symbol(name).letter.lower() in letters]
        is_likelihood = not head or head.letter in _LIKELIHOODS
        if named and not is_likelihood:
            return [*named, *(name for name in self.names if self.is_normal and self.is_sum_of_squares(name))]
        if trees.has_op(self.term, *_SPECIAL):
            return self.names if (head and is_likelihood) or not (head or self.is_log) else []
        if not self.is_normal:
            return []
        if trees.has_op(self.term, "exp"):
            return [name for name in self.names if name not in trees.names_in(without(self.term, "exp"))]
        return [name for name in self.names if name in trees.names_in(without(self.term, "log"))]

    def integrals(self) -> list[_Integral]:
        """Those in which a mended formula is to come to 1."""
        pair = [name for name in self.head.variables if name in self.names] if self.head else []
        is_likelihood = not self.head or self.head.letter in _LIKELIHOODS
        if len(pair) == 2 and not is_likelihood:
            if not _has_pi(self.term) or self.counts or trees.has_op(self.term, *_SPECIAL):
                return []
            variables = pair[0], pair[1]
            return [_Integral(self.row, variables, standard.PLANE, self.scales(False)[0], self.fixed, (), {})]
        return [
            _Integral(self.row, name, support, scale, self.fixed, self.whole, {})
            for name in self.variables()
            for support in self.supports(name, leniently=False)
            for scale in self.scales(leniently=False)
        ]

    def excuses(self) -> Iterator[_Integral]:
        """Every way in which the formula may come to 1 as it is."""
        scales = self.scales(leniently=True)
        if not self.counts and (self.is_part or trees.has_op(self.term, *OF_MATRICES, "norm")):
            # It may be in two or three dimensions.
            scales += [scale._replace(total=(2 * pi) ** power) for scale in scales for power in (-0.5, -1)]
        # In `T - 1` or `n + q` it is the whole that counts.
        sums = (builders.summands(part) for part in subterms([self.term]) if part.op == "add")
        shifted = trees.names_in(*(x for parts in sums if max(x.nodes for x in parts) <= 2 for x in parts))
        others = ({name: count} for name in self.counts if name in shifted for count in (2, 0, 3))
        for fixed in (self.fixed, *(self.fixed | other for other in others)):
            for bodies in self.row.bodies(self.term):
                for name in dict.fromkeys([*self.names, *trees.names_in(*bodies.values())]):
                    for support in self.supports(name, leniently=True):
                        for scale in scales:
                            yield _Integral(self.row, name, support, scale, fixed, self.whole, bodies)
        for name in self.variables():  # as a Pareto density starts at a parameter
            for start in (builders.ONE_TERM, *map(builders.named, self.names)):
                yield from self.beyond(name, start)

    def beyond(self, name: str, start: Term) -> Iterator[_Integral]:
        if start != builders.named(name) and not self.is_log:
            support = Support(standard.POSITIVES.points + 1, standard.POSITIVES.weights)
            fixed = self.fixed | dict.fromkeys(trees.names_in(start), 1.0)
            yield _Integral(self.row, name, support, Scale(), fixed, self.whole, {})

    def miscounted(self, integral: _Integral) -> str:
        """Why a formula that is right for one observation is not for several."""
        term, notation = self.term, self.row.notation
        if vector := next((name for name in self.counts if notation.symbol(name).bold), ""):
            return (
                f"`{spelled(builders.named(vector), notation)}` stands where a number of observations belongs"
            )
        series = [x for x in subterms([term]) if x.op in BINDERS and integral.variable in trees.names_in(x)]
        sizes = {x.value.size for x in series}
        is_mixture = any(x.op == "sum" and trees.has_op(without(x, "log"), "exp") for x in series)
        if len(sizes) != 1 or is_mixture or not (self.head and _has_pi(term)):
            return ""
        count = str(sizes.pop())
        inner = (x.args[0] for x in subterms([term]) if x.op == "realpower" and _has_pi(x.args[1]))
        if count not in self.counts or (self.counts != [count] and count not in trees.names_in(*inner)):
            return ""
        one, two = (Point(notation, 0, self.fixed | {count: n})(term) for n in (1, 2))
        if np.isclose(two, 2 * one if self.is_log else one**2, atol=0) or np.isclose(two, one, atol=0):
            return ""
        return f"it runs over `{count}` observations, but its constant is not that of `{count}` of them"

    def misnamed(self, span: Span) -> Blame | None:
        """`f(y)`, with a density in `x`."""
        head, row, notation = self.head, self.row, self.row.notation
        if not head or head.letter not in ("f", "p", "P", "Pr") or self.is_log or not head.variables:
            return None
        values = [x for x in head.variables if not notation.symbol(x).capital] or head.variables  # of `X = k`
        own = {notation.symbol(name).letter.lower() for name in (*values, *head.given)}
        written = {letter.lower() for term in row.written[1:] if term for letter in notation.letters(term)}
        if any(len(key := notation.symbol(name).key) > 1 or key.lower() in written for name in values):
            return None
        for name in self.names:
            symbol = notation.symbol(name)
            if symbol.key not in _VARIABLES or symbol.key in own or row.knowledge.meaning(name).body:
                continue
            for support in self.supports(name, leniently=False):
                if _Integral(row, name, support, Scale(), self.fixed, self.whole, {}).is_one(self.term):
                    variable = spelled(builders.named(head.variables[-1]), notation)
                    message = f"this is a density in `{symbol.key}`, but the left side is one in `{variable}`"
                    return alarm([rules.OTHER_VARIABLE], span, message)
        return None

    def blame(self, span: Span, found: Sequence[Rule]) -> Blame | None:
        if blame := self.misnamed(span):
            return blame
        integrals, notation = self.integrals(), self.row.notation
        if right := next((each for each in integrals if each.is_one(self.term)), None):
            if self.head and not (self.is_log or self.counts) and isinstance(right.variable, str):
                self.row.density = self.term, right.variable, right.support
            message = self.miscounted(right)
            return alarm([rules.MISCOUNTED, *found], span, message) if message else None
        kinds = OF_THE_PEN | kinds_of(rules.NAME, rules.FACTOR) if self.head else OF_THE_PEN
        near = edits(self.term, notation, kinds) if integrals else ()
        mending = [edit for edit in near if any(each.is_one(edit.new) for each in integrals)]
        if not (mending or self.is_plainly_normal) or any(each.is_one(self.term) for each in self.excuses()):
            return None
        if not mending:
            return alarm(
                [rules.MISFIT], span, "the constant of this normal density does not fit its exponent"
            )
        edit = min(mending, key=lambda each: bool(oddity_of(each.new, notation)))
        if oddity_of(self.term, notation):
            found = []
        what = "the logarithm of a density" if self.is_log else "a density"
        message = f"this is nearly {what}, but as it stands the total probability is not 1"
        return alarm([edit.rule, rules.NORMALISED, *found], span, message, advice(edit, notation))


def _normal_parts(term: Term, notation: Notation) -> Iterator[Term]:
    """In a longer formula, the factors from one that holds pi to the next exponential."""
    if term.op == "name" and (call := notation.calls.get(term.value)):
        inner = list(call.parts)
    else:
        inner = builders.factors(term) if term.op == "mul" else list(term.args)
    if term.op == "mul":
        for start, end in combinations(range(len(inner)), 2):
            run = inner[start : end + 1]
            exponentials = [factor for factor in run if trees.has_op(factor, "exp")]
            is_last = not any(trees.has_op(factor, "exp") for factor in inner[end + 1 :])
            if _has_pi(run[0]) and exponentials == run[-1:] and run[-1].op == "exp" and is_last:
                yield builders.product(run)
                break
    for part in inner:
        yield from _normal_parts(part, notation)


def unnormalised(row: Row, place: int) -> Blame | None:
    """Of one side, or of a normal density inside it."""
    term, span = row.written[place], row.chain.sides[place].span
    if term is None:
        return None
    if set(row.chain.relations[:place]) <= {"=", ":="} and has_value(term):
        formula = _Formula(row, term, row.head)
        if formula.looks_like_density and (blame := formula.blame(span, [] if row.head else [rules.UNNAMED])):
            return blame
    if any(side and trees.has_op(side, "derivative") for side in row.written):
        return None
    parts = (part for part in _normal_parts(term, row.notation) if part != builders.flattened(term))
    formulas = (_Formula(row, part, None, is_part=True) for part in parts if has_value(part))
    return next(filter(None, (x.blame(span, [rules.PART]) for x in formulas if x.looks_like_density)), None)
