"""A link as plain algebra: linear operators are multiplied out, and what is left under each is a symbol.

Taken on trust are linearity, the tower rule, the product and complement of probabilities, that a positive
factor changes no event and no maximiser, and that equal arguments give equal values. All the algebra under an
operator or a function goes into `steps`, which are proved with the link.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple
from zlib import crc32

from theory.language import Relation, Span, Term, builders
from theory.language.builders import ONE_TERM, ZERO_TERM, applied, chained, named, primed, total
from theory.notes import trees
from theory.notes.macros import Unreadable
from theory.notes.monomials import Monomial, monomials, signed
from theory.notes.probabilities import PROBABILITIES, Event, probability, script_of
from theory.notes.symbols import Notation, Symbol

_OF_DATA = frozenset([*"xyXYDinN", "pi"])
_NOUGHT, _LARGEST = 1e-11, 1e100


class Operator(NamedTuple):
    """`over` is a range, a variable or a law. A mean is conditional on the symbols `given` or an `event`."""

    kind: str  # sum, integral, derivative, E or, where it is not linear, function
    over: object = ""
    bound: frozenset[str] = frozenset()
    free: frozenset[str] = frozenset()  # the letters on the operator itself
    given: frozenset[str] = frozenset()
    event: object = None

    @property
    def is_linear(self) -> bool:
        return self.kind not in ("function", "prod", "P")


class Atom(NamedTuple):
    """The value of an operator at `parts` that cannot be taken further apart."""

    operator: Operator
    parts: tuple[Term, ...]
    name: str = ""  # that it has in the notes


class Equation(NamedTuple):
    old: Term
    new: Term


def _drawn(*key: object) -> float:
    return 0.6 + crc32(repr(key).encode()) / 2**32


def _calculated(term: Term, args: list[float]) -> float:
    """With matrices that are 1 x 1."""
    match term.op:
        case "number":
            return float(term.value)
        case "identity" | "zeros":
            return float(term.op == "identity")
        case "add":
            return 0.0 if abs(sum(args)) < _NOUGHT * abs(args[0]) else sum(args)
        case "neg":
            return -args[0]
        case "mul" | "kron" | "hadamard":
            return args[0] * args[1]
        case "div":
            return args[0] / args[1]
        case "inverse":
            return 1 / args[0]
        case "power":
            return float(args[0] ** term.value)
        case "transpose" | "tr" | "det" | "vec":
            return args[0]
        case "norm":
            return abs(args[0])
        case "sqrt":
            return math.sqrt(abs(args[0]))
        case "realpower":
            return float(abs(args[1]) ** args[0])
        case "exp":
            return math.exp(args[0])
        case "log":
            return math.log(abs(args[0]))
    return _drawn(term.op, term.value, *(f"{arg:.8e}" for arg in args))


def _is_finite_sum(operator: Operator) -> bool:
    return isinstance(operator.over, trees.Range) and operator.kind == "sum" and not operator.over.is_infinite


class Expander:
    """Takes every symbol for a number that is constant unless it is written with the variable.

    That is enough to tell which links may hold. A subclass says what is really so.
    """

    def __init__(self, notation: Notation) -> None:
        self.notation = notation
        self.probability = cache(partial(probability, notation))
        self.atoms: dict[str, Atom] = {}  # by a name that starts with `#`
        self.alike: dict[object, list[str]] = {}  # the atoms that may be equal
        self.values: dict[Term, float] = {}
        self.fixed: frozenset[str] = frozenset()  # the symbols that are not random
        self.laws: Mapping[str, tuple[Term, Term]] = {}  # as `laws_below` gives them
        self.has_joint_law = True  # which all its probabilities come from
        self.equations: Mapping[str, Equation] = {}  # to be applied, by the `mark` of the old side
        self.seen: set[str] = set()  # the marks of the parts that they were looked for in
        self.met: set[str] = set()  # the symbols, and the letters of the functions
        self.steps: list[Relation] = []
        self.positive: list[Term] = []  # the factors of the products whose logarithms were taken apart

    def is_same(self, one: Term, other: Term) -> bool:
        """Of two terms that have one mark."""
        return True

    def letters_of(self, name: str) -> frozenset[str]:
        return self.notation.letters(named(name))

    def may_integrate(self, name: str, bound: frozenset[str]) -> bool:
        """Whether a symbol that is not written with the variable of an integral is constant in it."""
        return True

    def value(self, term: Term) -> float:
        if (found := self.values.get(term)) is None:
            try:
                found = _calculated(term, list(map(self.value, term.args)))
            except (ArithmeticError, ValueError):
                found = math.inf
            if not abs(found) < _LARGEST:
                raise Unreadable("it has no value")
            self.values[term] = found
        return found

    def mark(self, term: Term) -> str:
        """The same for opened terms that are equal, and rarely for others unless they are as numbers."""
        return f"{self.value(term) + 0.0:.8e}"

    def note(self, one: Term, other: Term) -> None:
        if builders.flattened(one) != builders.flattened(other):
            self.steps.append(Relation("=", one, other))

    def opened(self, term: Term) -> Term:
        """With the `equations` applied, and an atom for each operator. Raises Unreadable."""
        if term.op == "name":
            return self.replaced(self.symbol(term))
        if term.op in ("add", "mul"):
            return self.run(term)
        if term.op == "derivative":
            letters = self.notation.letters(term.args[1])
            operator = Operator("derivative", trees.unplaced(term.args[1]), free=letters)
            return self.replaced(self.linear(operator, self.opened(term.args[0])))
        args = tuple(map(self.opened, term.args))
        if term.op in ("E", "Var", "Cov"):
            given = frozenset(term.value or ())
            is_event = len({self.notation.symbol(name).key.lower() for name in given}) < len(given)
            operator = Operator("E", event=term.value) if is_event else Operator("E", given=given)
            new = self.moment(term.op, operator._replace(free=self.notation.marks(term)), args)
        elif term.op in ("sum", "prod"):
            operator = self.total(term)
            new = self.linear(operator, args[0]) if term.op == "sum" else self.atom(operator, args)
        elif term.op == "log":
            new = self.logarithm(args[0], term.span)
        elif term.op in ("entry", "MSE", "MSEM", "Bias"):
            new = self.atom(Operator("function", (term.op, term.value), free=self.notation.marks(term)), args)
        else:
            new = Term(term.op, args, term.value, span=term.span)
        return self.replaced(new)

    def symbol(self, term: Term) -> Term:
        if not (call := self.notation.calls.get(term.value)):
            self.met.add(term.value)
            return term
        symbol = self.notation.symbol(term.value)
        chance = self.probability(term.value)
        if chance and (self.has_joint_law or chance.is_of_events):
            self.met.add(symbol.head.key + "()")
            return self.chance(symbol.head, chance.events, chance.conditions)
        parts, moment = tuple(map(self.opened, call.parts)), self.notation.moment(term.value)
        if moment and moment.op == "E" and len(parts) == 1 and (law := self.laws.get(script_of(symbol))):
            density, operator = self.opened(law[0]), self.total(law[1])
            return self.linear(operator, applied("mul", density, parts[0]))
        if moment:
            count, conditions = len(moment.args), call.template.partition(" | ")[2]
            given = call.parts[count:]
            letters = (symbol.head.indices | call.free).union(*map(self.notation.letters, given))
            mean = Operator("E", symbol.subscript, free=letters, event=(conditions, given))
            if re.fullmatch(r"[{}, ]*", conditions) and all(part.op == "name" for part in given):
                mean = mean._replace(given=frozenset(trees.names_in(*given)), event=None)
            return self.moment(moment.op, mean, parts[:count])
        if call.linear:
            return self.linear(self.total(term), parts[0])
        if symbol.letter in ("argmin", "argmax") and call.bound:
            gain = self.objective(signed(symbol.letter == "argmin", parts[0]), call.bound)
            return self.atom(Operator("function", symbol.label, call.bound, call.free), (gain,), term.value)
        letters = call.free | symbol.head.indices | {symbol.letter}
        self.met.add(symbol.head.key + "()")
        head = symbol.head.key, symbol.font, call.template
        return self.atom(Operator("function", head, call.bound, letters), parts, term.value)

    def logarithm(self, term: Term, span: Span | None = None) -> Term:
        """That of a product with an index is a sum."""
        parts, products = [], []
        for factor in builders.factors(term):
            atom = self.atoms.get(factor.value) if factor.op == "name" else None
            if atom and atom.operator.kind == "prod":
                self.positive += atom.parts
                products.append(
                    self.linear(atom.operator._replace(kind="sum"), self.logarithm(atom.parts[0]))
                )
            else:
                parts.append(factor)
        return total([*products, *([Term("log", (chained(parts),), span=span)] if parts else [])])

    def total(self, term: Term) -> Operator:
        """That of a sum, a product, an integral or a limit."""
        if call := term.op == "name" and self.notation.calls[term.value]:
            return Operator("integral", self.notation.symbol(term.value).head.key, call.bound, call.free)
        return Operator(term.op, term.value, frozenset([term.value.letter]), term.value.letters)

    def chance(self, head: Symbol, events: list[Event], conditions: list[Event]) -> Term:
        if [event.template for event in events] == [">="] and head.letter in PROBABILITIES:
            opposite = Event(">", (applied("neg", *events[0].parts),))
            return applied("add", ONE_TERM, applied("neg", self.chance(head, [opposite], conditions)))
        both = self.joint(head, [*events, *conditions])
        return applied("div", both, self.joint(head, conditions)) if conditions else both

    def objective(self, gain: Term, bound: frozenset[str]) -> Term:
        """What has the same maximisers, and is the same for its logarithm and its positive multiples."""
        factors = [x.args[-1] if x.op == "div" else x for each in monomials(gain) for x in each.factors]
        kinds = {atom and atom.operator.kind for atom in (self.atoms.get(x.value) for x in factors)}
        if kinds <= {"P", "prod"} and [each.negative for each in monomials(gain)] == [False]:
            gain = self.logarithm(gain)
        terms = [signed(negative, _product(factors)) for negative, factors in monomials(gain)]
        self.note(gain, total(terms))
        return self.unscaled(
            total([term for term in terms if not self.is_aside(term, bound)] or terms), bound
        )

    def is_aside(self, term: Term, bound: frozenset[str]) -> bool:
        """Whether nothing that is optimised can hide in it: it has only counts and probabilities of data."""
        atoms = [self.atoms.get(name) for name in trees.names_in(term) if name not in ("n", "N", "pi")]
        is_of_data = all(atom and atom.operator.kind == "P" for atom in atoms)
        return is_of_data and self.letters(term) <= _OF_DATA - bound

    def joint(self, head: Symbol, events: Sequence[Event]) -> Term:
        opened = [Event(template, tuple(map(self.opened, parts))) for template, parts in events]
        opened = [x._replace(parts=(self.unscaled(*x.parts),)) if x.template[0] == ">" else x for x in opened]
        opened.sort(key=lambda event: (event.template, *map(self.mark, event.parts)))
        operator = Operator("P", (head.key, *(event.template for event in opened)), free=head.indices)
        return self.replaced(self.atom(operator, tuple(part for event in opened for part in event.parts)))

    def unscaled(self, gap: Term, bound: frozenset[str] = frozenset()) -> Term:
        """Something of the same sign, which is the same for all its multiples by what is plainly positive."""
        terms = []
        for monomial in monomials(gap):
            positive = filter(self.is_positive, monomial.factors)
            scale = _product([factor for factor in positive if not bound or self.is_aside(factor, bound)])
            terms.append((abs(self.value(_product(monomial.factors)) / self.value(scale)), scale))
        return applied("div", gap, max(terms, key=lambda term: round(term[0], 8))[1]) if terms else gap

    def is_positive(self, term: Term) -> bool:
        if term.op == "name":
            symbol = self.notation.symbol(term.value)
            is_spread = symbol.letter == "sigma" and len(symbol.scripts[0]) < 2 and "i" not in symbol.indices
            return is_spread or term.value in ("n", "N")
        return term.op in ("number", "sqrt", "exp") or (
            term.op == "div" and all(map(self.is_positive, term.args))
        )

    def run(self, term: Term) -> Term:
        """An equation may apply to any stretch of a sum or a product."""
        is_sum = term.op == "add"
        parts = list(map(self.opened, term.args if is_sum else builders.factors(term)))
        join, start = total if is_sum else chained, 0
        while start < len(parts) - 1:
            for end in range(len(parts), start + 1, -1):
                if (new := self.replaced(old := join(parts[start:end]))) is not old:
                    parts[start:end] = [new]
                    break
            start += 1
        new = join(parts)
        return Term(new.op, new.args, new.value, span=term.span)

    def replaced(self, term: Term) -> Term:
        if term.op == "number":
            return term
        self.seen.add(mark := self.mark(term))
        if not (equation := self.equations.get(mark)):
            return term
        equations, self.equations = self.equations, {}
        old, new = map(self.opened, equation)
        self.equations = equations
        if self.is_same(term, old):
            self.note(term, old)
            return new
        if self.is_same(term, primed(old)):
            self.note(term, primed(old))
            return primed(new)
        return term

    def atom(self, operator: Operator, parts: tuple[Term, ...], name: str = "") -> Term:
        key = operator._replace(free=frozenset()), *map(self.mark, parts)
        for other in self.alike.setdefault(key, []):
            known = self.atoms[other].parts
            turns = [known]
            if operator.kind in ("sum", "integral", "E"):
                turns.append((primed(known[0]),))
            for turn in turns:
                if all(map(self.is_same, parts, turn)):
                    for pair in zip(parts, turn, strict=True):
                        self.note(*pair)
                    return named(other) if turn is known else primed(named(other))
        self.alike[key].append(new := f"#{len(self.atoms)}")
        self.atoms[new] = Atom(operator, parts, name)
        if first := self.alike[key][:-1]:
            self.values[named(new)] = self.value(named(first[0]))
        else:
            self.values[named(new)] = _drawn(operator.kind, _text(operator), *key[1:])
        return named(new)

    def letters(self, term: Term) -> frozenset[str]:
        """Those that an opened term varies with."""
        if term.op != "name":
            return self.notation.marks(term).union(*map(self.letters, term.args))
        if not (atom := self.atoms.get(term.value)):
            return self.letters_of(term.value)
        return (
            frozenset[str]().union(*map(self.letters, atom.parts)) - atom.operator.bound
        ) | atom.operator.free

    def is_constant(self, operator: Operator, term: Term) -> bool:
        if term.op != "name":
            is_marked = not operator.bound.isdisjoint(self.notation.marks(term))
            return not is_marked and all(self.is_constant(operator, arg) for arg in term.args)
        atom = self.atoms.get(term.value)
        if operator.kind == "derivative":
            return term.value in ("n", "N") and term.value not in operator.free
        if operator.kind != "E":
            if not operator.bound.isdisjoint(self.letters(term)):
                return False
            if operator.kind == "sum":
                return True
            return all(self.may_integrate(name, operator.bound) for name in self.leaves(term))
        if (atom.name if atom else term.value) in operator.given:
            return True
        if not atom:
            is_averaged = self.notation.symbol(term.value).letter.lower() in str(operator.over).lower()
            return term.value in self.fixed and not is_averaged
        inner = atom.operator
        if inner.kind == "E":
            return (
                inner.over == operator.over
                and inner.given <= operator.given
                and inner.event in (None, operator.event)
            )
        is_plain = _is_finite_sum(inner) or (
            atom.name and operator.given and self.is_known_function(atom.name)
        )
        return bool(is_plain) and all(self.is_constant(operator, part) for part in atom.parts)

    def is_known_function(self, name: str) -> bool:
        """Whether a function is not itself random, as an estimate of one is."""
        return True

    def leaves(self, term: Term) -> Iterator[str]:
        """The symbols of the notes that an opened term is made of."""
        for name in trees.names_in(term):
            if atom := self.atoms.get(name):
                yield from filter(None, [atom.name])
                for part in atom.parts:
                    yield from self.leaves(part)
            else:
                yield name

    def pieces(
        self, operator: Operator, operand: Term, is_left: bool = False
    ) -> list[tuple[bool, Term, Term, Term]]:
        """Each term of an operand: whether it is negative, and what varies between two constants."""
        if operator.kind == "integral" and operator.bound.isdisjoint(self.letters(operand)):
            operator = operator._replace(kind="derivative")  # in `∫ f g dx` the symbols are functions
        found = [(each.negative, *self.parted(operator, each, is_left)) for each in monomials(operand)]
        self.note(operand, total([signed(negative, _product(parts)) for negative, *parts in found]))
        return found

    def parted(self, operator: Operator, monomial: Monomial, is_left: bool) -> tuple[Term, Term, Term]:
        left, core, right = list[Term](), list(monomial.factors), list[Term]()
        is_constant = partial(self.is_constant, operator)
        while core and is_constant(core[0]):
            left.append(core.pop(0))
        while core and not is_left and is_constant(core[-1]):
            right.insert(0, core.pop())
        for place in reversed(range(len(core))):
            rest = [*core[:place], *core[place + 1 :]]
            if is_constant(core[place]) and self.is_same(chained(core), chained([core[place], *rest])):
                left, core = [*left, core[place]], rest
        middle = _product(core)
        if self.mark(middle) == self.mark(ONE_TERM) and self.is_same(middle, ONE_TERM):
            middle = ONE_TERM
        return _product(left), middle, _product(right)

    def linear(self, operator: Operator, operand: Term) -> Term:
        pieces = self.pieces(operator, operand, operator.kind == "derivative")
        return total(
            [
                signed(sign, _product([left, self.applied(operator, core), right]))
                for sign, left, core, right in pieces
            ]
        )

    def applied(self, operator: Operator, core: Term) -> Term:
        """A linear operator, of a product with no constant factor at either end."""
        if core == ONE_TERM and operator.kind == "E":
            return core
        if core == ONE_TERM and isinstance(operator.over, trees.Range) and operator.over.size:
            return builders.size_term(operator.over.size)
        if core.op == "log" and operator.kind == "derivative":
            return applied("div", self.linear(operator, core.args[0]), core.args[0])
        if core.op == "tr" and operator.kind != "derivative":
            return applied("tr", self.linear(operator, core.args[0]))
        if any(
            self.total(whole) == operator and self.is_density(core, law) for law, whole in self.laws.values()
        ):
            return ONE_TERM
        factors = builders.factors(core)
        if factors[0].op == "transpose" and operator.kind != "derivative":
            turned = chained([*factors[1:], factors[0]])  # `u' A v` is the trace of `A v u'`
            if not self.is_same(core, turned) and self.is_same(core, trace := applied("tr", turned)):
                self.note(core, trace)
                return self.replaced(self.applied(operator, trace))
        for place, factor in enumerate(factors):
            atom, rest = self.atom_in(factor), [*factors[:place], *factors[place + 1 :]]
            if atom and self.commute(operator, atom.operator, rest):
                summand = chained([*rest[:place], *atom.parts, *rest[place:]])
                return self.linear(atom.operator, self.linear(operator, summand))
        if operator.kind == "E" and (averaged := self.by_tower(operator, factors)):
            return self.linear(operator._replace(over=""), averaged)
        return self.replaced(self.atom(operator, (core,)))

    def is_density(self, core: Term, law: Term) -> bool:
        density = self.opened(law)
        if is_same := self.mark(core) == self.mark(density) and self.is_same(core, density):
            self.note(core, density)
        return is_same

    def atom_in(self, factor: Term) -> Atom | None:
        """The value of a linear operator that a factor is, with any transpose moved under it."""
        name = factor.args[0] if factor.op == "transpose" else factor
        atom = self.atoms.get(name.value) if name.op == "name" else None
        if not atom or atom.operator.kind not in ("sum", "E"):
            return None
        return atom if name is factor else atom._replace(parts=(primed(atom.parts[0]),))

    def commute(self, outer: Operator, inner: Operator, rest: Sequence[Term]) -> bool:
        """Whether a finite sum is moved out past the `rest`. Of two, the earlier letter goes outside."""
        if not _is_finite_sum(inner) or not all(self.is_constant(inner, factor) for factor in rest):
            return False
        if inner.bound & (outer.free | outer.bound) or outer.bound & inner.free:
            return False
        if outer.kind == "E":
            return all(letter in self.fixed for letter in inner.free)
        if outer.kind == "derivative":
            return outer.free.isdisjoint(inner.free)
        return not _is_finite_sum(outer) or min(inner.bound) < min(outer.bound)

    def by_tower(self, outer: Operator, factors: list[Term]) -> Term | None:
        """`g(x) y`, for the `g(x) E[y | x]` under a mean that is given less."""
        for place, factor in enumerate(factors):
            if not (atom := self.atom_in(factor)):
                continue
            inner, rest = atom.operator, [*factors[:place], *factors[place + 1 :]]
            is_plain = not (inner.over or outer.event) and (not outer.over or {outer.over} == inner.given)
            is_finer = inner.kind == "E" and inner.given > outer.given and is_plain
            if is_finer and all(self.is_constant(inner, other) for other in rest):
                return chained([*rest[:place], *atom.parts, *rest[place:]])
        return None

    def moment(self, op: str, mean: Operator, args: Sequence[Term]) -> Term:
        if args[0].op == "number":
            raise Unreadable("its `E` or `V` may be a function")
        if op == "E":
            return self.linear(mean, args[0])
        ones, others = (self.pieces(mean, arg, is_left=True) for arg in (args[0], args[-1]))
        found = []
        for sign, left, one, _ in ones:
            for turn, right, other, _ in others:
                if ONE_TERM not in (one, other):
                    means = chained([self.applied(mean, one), primed(self.applied(mean, other))])
                    both = self.linear(mean, chained([one, primed(other)]))
                    spread = self.replaced(applied("add", both, applied("neg", means)))
                    turned = primed(right) if trees.names_in(right) else right
                    found.append(signed(sign != turn, _product([left, spread, turned])))
        return total(found) if found else ZERO_TERM


def _product(parts: Sequence[Term]) -> Term:
    return builders.product(part for part in parts if part != ONE_TERM)


def _text(operator: Operator) -> str:
    """The same in every run."""
    over = operator.over[:3] if isinstance(operator.over, trees.Range) else operator.over
    return repr((over, sorted(operator.given), operator.event))
