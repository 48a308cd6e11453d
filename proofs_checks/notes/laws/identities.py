"""Identities of probability, tried on variables that take three values each and have a random joint law.

A link that fails there may rest on an assumption. So it is blamed only if one small edit makes it hold.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import product
from zlib import crc32

import numpy as np

from proofs_checks.notes import rules
from proofs_checks.notes.findings import Blame
from proofs_checks.notes.laws.near import KINDS_OF_SLIP, Edit, alarm, edits, kinds_of, smallest_change
from proofs_checks.notes.laws.points import Point, has_value
from proofs_checks.notes.laws.rows import Row
from proofs_checks.notes.laws.standard import Value
from proofs_checks.notes.rules import Rule
from proofs_checks.repairs.slips import Change, Parts, Slips, Vocabulary
from theory.language import Term, builders, subterms
from theory.notes import trees
from theory.notes.chances import ChanceParser, Operator
from theory.notes.macros import Unreadable
from theory.notes.statements import Side
from theory.notes.writing import write

_TOLERANCE = 1e-10
_DRAWS = 12  # for an inequality
_VALUES, _MOST_VARIABLES, _LARGEST = 3, 5, 60
_OF_CHANCE = re.compile(
    r"(?:[pPqfgEVHI]|pi|Pr|ar|ov|orr?|ias|KL\}?|MSE|rho|sd|SD|sum)(?:_\{[^()]*\})?[\[({_]|^H$|^rho"
)
_ESTIMATED = re.compile(r"hat\{([fgm])\}")
_RANDOM = re.compile(r"[XYZUVWTRN]|[xyzuw]|epsilon")
_UNTRIED = ("tr", "det", "identity", "sum", "prod")
_IN_ANY_MODEL = (
    rules.SIGN,
    rules.LOGARITHM,
    rules.ORDER,
)  # these are sought also among independent variables
_SURE = (rules.SIGN, rules.EXPONENT, rules.NUMBER)  # no assumption looks like these


def _operators(*terms: Term) -> list[Operator]:
    return [part.value for part in subterms(terms) if part.op == "chance"]


class _Link:
    """Two sides, their variables, and what each of their densities may be."""

    def __init__(self, parser: ChanceParser, sides: Sequence[Term]) -> None:
        self.parser, self.notation, self.operators = parser, parser.notation, _operators(*sides)
        inside = trees.names_in(*(x for x in subterms(sides) if x.op == "chance" and x.value.kind != "total"))
        symbols = {name: self.notation.symbol(name) for name in inside if name in parser.variables}
        random = [
            parser.variables[name] for name, x in symbols.items() if _RANDOM.fullmatch(x.letter) or x.accents
        ]
        subjects = [variable for each in self.operators for variable in each.variables]
        given = [variable for each in self.operators for variable in each.given]
        self.variables = list(dict.fromkeys(map(self.own, (*subjects, *random, *given)))) or [""]
        self.densities = [each for each in self.operators if each.kind == "density"]
        self.telling = [each for each in self.operators if each.kind != "total"]

    @property
    def is_of_chance(self) -> bool:
        """An `f` may be any function, and one density alone may be given another name."""
        if len(self.telling) > len(self.densities):
            return True
        is_sure = any(
            each.given or each.letter not in ("f", "g", "q", "Q") or each.variables[1:]
            for each in self.densities
        )
        return is_sure and len(self.operators) > 2

    def is_random(self, term: Term) -> bool:
        variables = (self.own(self.parser.variables.get(name, name)) for name in trees.names_in(term))
        return any(variable in self.variables for variable in variables) or trees.has_op(term, "chance")

    def own(self, variable: str) -> str:
        return self.parser.values.get(variable, variable)

    def readings(self) -> Iterator[dict[str, str]]:
        """The law that each density is of. An `f` or a `g` with none is a function."""
        letters = {each.law: each.letter for each in self.densities}
        sure = {each.law for each in self.densities if each.given or not each.variables}
        unsure = [law for law, letter in letters.items() if letter in ("f", "g") and law not in sure][:2]
        for are_functions in product((False, True), repeat=len(unsure)):
            kept = [law for law in letters if not dict(zip(unsure, are_functions, strict=True)).get(law)]
            others = [law for law in kept if letters[law] in ("q", "Q", "g")]
            yield {law: "q" if law in others and others != kept else "p" for law in kept}
            if len(kept) > 1:
                yield {law: law if place else "p" for place, law in enumerate(kept)}

    def spelled(self, term: Term) -> str:
        typed = {
            variable: write(builders.named(name), self.notation)
            for name, variable in self.parser.variables.items()
        }

        def change(part: Term) -> Term:
            if part.op != "chance":
                return part
            operator, args = part.value, [write(arg, self.notation) for arg in part.args]
            variables, given = (", ".join(typed.get(x, x) for x in each) for each in operator[1:3])
            if operator.kind == "total":
                is_sum = operator.typed.startswith("\\sum")
                sign = f"\\sum_{{{variables}}}" if variables else operator.typed
                return builders.named(f"{sign} {args[0]}" if is_sum else f"\\int {args[0]} \\, d{variables}")
            inner = (" \\| " if operator.kind == "KL of laws" else ", ").join(
                args[: 1 if operator.kind == "average" else 2]
            )
            inner = " \\mid ".join(filter(None, (inner or variables, given)))
            return builders.named(f"{operator.typed}({inner})" if inner else operator.typed)

        return write(trees.rewrite(term, change), self.notation)


@dataclass(eq=False)
class _Space(Point):
    """Each value is an array, with one axis for each variable."""

    link: _Link = field(kw_only=True)
    laws: dict[str, str] = field(kw_only=True)
    assumption: str = field(default="", kw_only=True)
    tables: dict[str, Value] = field(default_factory=dict, kw_only=True)

    def drawn(self, seed: str, variables: Sequence[str]) -> Value:
        shape = [_VALUES if variable in variables else 1 for variable in self.link.variables]
        return np.random.default_rng(crc32(f"{seed} {self.draw}".encode())).uniform(0.2, 1.8, shape)

    def joint(self, law: str) -> Value:
        if law not in self.tables:
            variables = self.link.variables
            groups = [[each] for each in variables] if self.assumption == "independent" else [variables]
            table = reduce(np.multiply, (self.drawn(f"{law} {group}", group) for group in groups))
            self.tables[law] = table / table.sum()
        return self.tables[law]

    def total(self, values: Value, variables: Sequence[str]) -> Value:
        axes = tuple({self.link.variables.index(self.link.own(variable)) for variable in variables})
        shape = [_VALUES if axis in axes else 1 for axis in range(len(self.link.variables))]
        return np.sum(values * np.ones(shape), axes, keepdims=True)

    def others(self, variables: Sequence[str]) -> list[str]:
        return [each for each in self.link.variables if each not in map(self.link.own, variables)]

    def density(self, law: str, variables: Sequence[str], given: Sequence[str] = ()) -> Value:
        joint = self.joint(law)
        return self.total(joint, self.others([*variables, *given])) / self.total(joint, self.others(given))

    def mean(self, values: Value, given: Sequence[str] = ()) -> Value:
        return self.total(values * self.density("p", self.link.variables, given), self.others(given))

    def cov(self, one: Value, other: Value, given: Sequence[str] = ()) -> Value:
        return self.mean(one * other, given) - self.mean(one, given) * self.mean(other, given)

    def corr(self, one: Value, other: Value, given: Sequence[str] = ()) -> Value:
        return self.cov(one, other, given) / np.sqrt(
            self.cov(one, one, given) * self.cov(other, other, given)
        )

    def entropy(self, variables: Sequence[str], given: Sequence[str] = ()) -> Value:
        return -self.mean(np.log(self.density("p", variables, given)))

    def variable(self, variable: str) -> Value:
        values = self.drawn(f"values of {variable}", [variable])
        if self.draw:  # so that no inequality holds by their sizes
            values = values**3 * self.drawn(f"scale of {variable}", []) ** 4
        if self.assumption == "binary":
            return (values > values.min()).astype(float)
        return values - self.mean(values) if self.assumption == "centred" else values

    @cached_property
    def usual(self) -> Operator:
        """The density whose variables those with none have."""
        written = (each for each in self.link.densities if each.variables and each.law in self.laws)
        return next(written, Operator("density", tuple(self.link.variables[:1])))

    def filled(self, operator: Operator) -> Operator:
        if operator.variables:
            return operator
        alike = (x for x in self.link.densities if x.variables and x.letter == operator.letter)
        model = next(alike, self.usual)
        return operator._replace(variables=model.variables, given=model.given)

    def _symbol(self, name: str) -> Value:
        variable, symbol = (
            self.link.own(self.link.parser.variables.get(name, name)),
            self.notation.symbol(name),
        )
        if variable in self.link.variables:
            return self.variable(variable)
        owners = [x.lower() for x in symbol.scripts[0] if x != ","] or self.link.variables
        if not (symbol.accents or symbol.arguments) and set(owners) <= set(self.link.variables):
            values = list(map(self.variable, owners))
            match symbol.letter, len(values):
                case "mu", 1:
                    return self.mean(*values)
                case "sigma", 1:
                    return np.sqrt(self.cov(*values, *values))
                case "sigma", 2 if symbol.subscript:
                    return self.cov(*values)
                case "rho", 2:
                    return self.corr(*values)
                case "H", 1:
                    return self.entropy(owners)
        return super()._symbol(name)

    def _value(self, term: Term) -> Value:
        if term.op != "chance":
            return super()._value(term)
        operator, args = term.value, list(map(self, term.args))
        variables, given = operator.variables, operator.given
        match operator.kind:
            case "density" if operator.law not in self.laws:
                return self.drawn(operator.law, list(map(self.link.own, variables)))
            case "density":
                return self.density(self.laws[operator.law], *self.filled(operator)[1:3])
            case "total":
                return self.total(args[0], self.filled(operator).variables)
            case "E":
                return self.mean(args[0], given)
            case "Var" | "Cov" | "SD":
                cov = self.cov(args[0], args[-1], given)
                return np.sqrt(cov) if operator.kind == "SD" else cov
            case "Corr":
                return self.corr(args[0], args[1], given)
            case "Bias" | "MSE":
                return self.mean(
                    (args[0] - self.estimand(term.args[0])) ** (1 if operator.kind == "Bias" else 2)
                )
            case "H":
                return self.entropy(variables, given)
            case "I":
                return self.entropy(variables[:1], given) - self.entropy(
                    variables[:1], (*variables[1:], *given)
                )
        law = term.args[1 if operator.kind == "average" else 0]
        if law.op != "chance":
            return np.float64("nan")
        body = {"average": args[0], "H of laws": -np.log(args[-1]), "KL of laws": np.log(args[0] / args[-1])}
        return self.total(self(law) * body[operator.kind], self.filled(law.value).variables)

    def estimand(self, estimator: Term) -> Value:
        """The symbol of the link that is the estimator without its hat."""
        variables = self.link.parser.variables
        target = variables.get(estimator.value, "").replace(" hat", "") if estimator.op == "name" else ""
        names = [
            name for name, variable in variables.items() if variable == target and name != estimator.value
        ]
        return self(builders.named(names[0] if names else "estimand"))

    def holds(self, left: Term, right: Term) -> bool:
        """A bias has either sign."""
        signs = (1, -1) if left.op == "chance" and left.value.kind == "Bias" else (1,)
        gaps = (np.max(abs(sign * self(left) - self(right))) for sign in signs)
        return bool(min(gaps) < _TOLERANCE)

    def truly_holds(self, left: Term, right: Term) -> bool:
        """Not by making both sides the same, or 0."""
        return self.holds(left, right) and left != right and np.max(abs(self(left))) > 1e-6


def _is_density(term: Term) -> bool:
    return term.op == "chance" and term.value.kind == "density"


def _is_total(term: Term) -> bool:
    return term.op == "chance" and term.value.kind == "total"


def _lost_logarithms(term: Term, words: Vocabulary) -> Iterator[Change]:
    if _is_density(term):
        yield 1.0, builders.applied("log", term)
    elif term.op == "log":
        yield 1.0, term.args[0]


def _lost_factors(term: Term, words: Vocabulary) -> Iterator[Change]:
    """The value or its probability, in a sum for a mean."""
    if _is_total(term):
        has_density = any(map(_is_density, builders.factors(term.args[0])))
        for factor in (each for each in words.names if _is_density(each) != has_density):
            yield (
                1.0,
                Term("chance", (builders.product([factor, *builders.factors(term.args[0])]),), term.value),
            )


def _swaps(term: Term, words: Vocabulary) -> Iterator[Change]:
    if term.op == "div" or (term.op == "chance" and term.value.kind.endswith("of laws")):
        yield 1.0, Term(term.op, term.args[::-1], term.value)
    elif term.op == "chance" and term.value.variables and term.value.given:
        swapped = term.value._replace(
            variables=term.value.given[:1], given=(*term.value.variables, *term.value.given[1:])
        )
        yield 1.0, Term("chance", term.args, swapped)


def _other_variables(term: Term, words: Vocabulary) -> Iterator[Change]:
    """One variable for another, under a sum or in a density or a variance."""
    if term.op != "chance":
        return
    operator: Operator = term.value
    for name in words.names:
        if name.op == "name" and operator.kind in ("Var", "SD") and term.args[0].op == "name":
            yield 1.0, Term("chance", (name,), operator)
        for new in name.value.variables if _is_density(name) else ():
            for old in operator.variables if new not in (*operator.variables, *operator.given) else ():
                if old.removesuffix(" bold") != new.removesuffix(" bold"):
                    variables = tuple(new if each == old else each for each in operator.variables)
                    yield 1.0, Term("chance", term.args, operator._replace(variables=variables))


def _sums_for_products(parts: list[Term], words: Vocabulary) -> Iterator[Parts]:
    if len(parts) == 2 and any(part.op == "chance" and part.value.kind == "E" for part in parts):
        yield 1.0, [builders.total([parts[0], builders.applied("neg", parts[1])])]


_SLIPS = {
    rules.SIGN: KINDS_OF_SLIP[rules.SIGN]._replace(in_product=(_sums_for_products,)),
    rules.EXPONENT: KINDS_OF_SLIP[rules.EXPONENT],
    rules.NUMBER: KINDS_OF_SLIP[rules.NUMBER],
    rules.LOGARITHM: Slips((_lost_logarithms,)),
    rules.ORDER: Slips((_swaps,)),
    rules.FACTOR: Slips((_lost_factors,)),
    rules.NAME: Slips((_other_variables,)),
}


def _read(row: Row, sides: Sequence[Side]) -> tuple[_Link, Term, Term] | None:
    if sides[0].passage is None or sides[0].passage is not sides[1].passage:
        return None
    parser = ChanceParser(sides[0].passage, row.notation, _ESTIMATED.findall(sides[0].text + sides[1].text))
    try:
        left, right = (trees.unplaced(parser.read(side.items)) for side in sides)
    except Unreadable:
        return None
    link, parts = _Link(parser, (left, right)), subterms([left, right])
    is_named = left.op == "name" and row.notation.symbol(left.value).letter in ("rho", "H")
    if not (_operators(right) and (is_named or _operators(left)) and (is_named or link.is_of_chance)):
        return None
    if left.nodes + right.nodes > _LARGEST or len(link.variables) > _MOST_VARIABLES:
        return None
    if not has_value(left, right, besides="chance") or any(part.op in _UNTRIED for part in parts):
        return None
    arguments = (arg for part in parts if part.op == "chance" for arg in part.args)
    return (link, left, right) if all(map(link.is_random, arguments)) else None


def _edits(link: _Link, left: Term, right: Term, kinds: Sequence[Rule]) -> Iterator[tuple[Edit, Term, Term]]:
    """Those of the right side first."""
    names = [name for name, variable in link.parser.variables.items() if link.own(variable) in link.variables]
    densities = [Operator("density", (variable,), (), "p", "p", "p") for variable in link.variables]
    factors = [*map(builders.named, names), *(Term("chance", value=each) for each in densities)]
    is_moment = left.op == "chance" and left.value.kind not in ("density", "total")
    is_short = len(link.telling) < 2 or len(link.operators) < 3
    unfit = {
        rules.NAME: is_short or _is_total(left),
        rules.EXPONENT: link.telling == link.densities,
        rules.FACTOR: not (is_moment and _is_total(right) and right.value.variables),
    }
    slips = {rule: _SLIPS[rule] for rule in kinds if not unfit.get(rule)}
    yield from ((edit, left, edit.new) for edit in edits(right, link.notation, slips, factors))
    yield from ((edit, edit.new, right) for edit in edits(left, link.notation, kinds_of(rules.SIGN)))


def broken_identity(row: Row, sides: Sequence[Side]) -> Blame | None:
    if not all(_OF_CHANCE.search(side.text) for side in sides) or not (read := _read(row, sides)):
        return None
    link, left, right = read

    def spaces(assumption: str = "") -> list[_Space]:
        readings = ({"p": "p"} | laws for laws in link.readings())
        return [_Space(row.notation, 0, {}, link=link, laws=laws, assumption=assumption) for laws in readings]

    general, independent = spaces(), spaces("independent")
    is_continuous = any("int" in each.typed for each in link.operators)
    if any(space.holds(left, right) for space in (*general, *([] if is_continuous else spaces("binary")))):
        return None
    searches: list[tuple[list[_Space], Sequence[Rule]]] = [
        (general, list(_SLIPS)),
        (independent, _IN_ANY_MODEL),
    ]
    if any(x.truly_holds(left, right) for x in independent) or any(
        x.holds(left, right) for x in spaces("centred")
    ):
        searches = [(general, _SURE)]
    for tried, kinds in searches:
        for edit, *pair in _edits(link, left, right, kinds):
            if any(space.truly_holds(*pair) for space in tried):
                old, new = map(link.spelled, smallest_change(edit.old, edit.new))
                found = [edit.rule, rules.EVERY_LAW if tried is general else rules.IF_INDEPENDENT]
                found += [rules.TWO_READINGS] if link.parser.has_two_readings else []
                span = sides[1 if edit.old is right else 0].span
                message = "this is nearly an identity of probability, but it does not hold"
                return alarm(found, span, message, f"did you mean `{new}` for `{old}`?")
    return None


def turned_inequality(row: Row, sides: Sequence[Side], sign: str) -> Blame | None:
    """As are those of Jensen and of Cauchy and Schwarz, when they point the wrong way."""
    if not all(_OF_CHANCE.search(side.text) for side in sides) or not (read := _read(row, sides)):
        return None
    link, *pair = read
    smaller, larger = pair if "<" in sign else pair[::-1]
    if link.telling == link.densities and not any(trees.has_op(side, "log") for side in pair):
        return None
    gaps = []
    for laws in link.readings():
        spaces = (_Space(row.notation, draw, {}, link=link, laws={"p": "p"} | laws) for draw in range(_DRAWS))
        gaps.append([np.min(space(smaller) - space(larger)) for space in spaces])
    decided = [each for each in gaps if np.all(np.isfinite(each)) and np.max(np.abs(each)) > _TOLERANCE]
    if not decided or np.min(decided) < _TOLERANCE:
        return None
    return alarm([rules.TURNED_SIGN], sides[1].span, "this inequality seems to point the wrong way")
