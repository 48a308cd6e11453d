"""A link as plain algebra: linear operators are multiplied out, and what is left under each is a symbol.

Taken on trust are linearity, the tower rule, the product and complement of probabilities, that a positive
factor changes no event, and that equal arguments give equal values. All the algebra under an
operator or a function goes into `steps`, which are proved with the link.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from theory.language import Span, Term, builders
from theory.language.builders import ONE_TERM, applied, chained, primed, total
from theory.notes import trees
from theory.notes.atoms import Operator
from theory.notes.linearity import Linearity
from theory.notes.macros import Unreadable
from theory.notes.monomials import monomials, product_of
from theory.notes.probabilities import PROBABILITIES, Event, probability
from theory.notes.symbols import Notation, Symbol

_LONGEST_STRETCH = 12  # terms or factors
_MOST_WORK = 5000  # parts looked at


class Equation(NamedTuple):
    old: Term
    new: Term


class Expander(Linearity):
    def __init__(self, notation: Notation) -> None:
        super().__init__(notation)
        self.probability = cache(partial(probability, notation))
        self.has_joint_law = True  # which all its probabilities come from
        self.equations: Mapping[str, Equation] = {}  # to be applied, by the `mark` of the old side
        self.start()

    def start(self) -> None:
        """Forgets what it gathered from the terms so far."""
        self.work, self.steps = 0, []
        self.seen: set[str] = set()  # the marks of their parts
        self.met: set[str] = set()  # their symbols, and the heads of their functions
        self.positive: list[Term] = []  # the factors of the products whose logarithms were taken apart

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

    def joint(self, head: Symbol, events: Sequence[Event]) -> Term:
        opened = [Event(template, tuple(map(self.opened, parts))) for template, parts in events]
        opened = [
            x._replace(parts=(self.unscaled(x.parts[0]),)) if x.template[0] == ">" else x for x in opened
        ]
        opened.sort(key=lambda event: (event.template, *map(self.mark, event.parts)))
        operator = Operator("P", (head.key, *(event.template for event in opened)), free=head.indices)
        return self.replaced(self.atom(operator, tuple(part for event in opened for part in event.parts)))

    def unscaled(self, gap: Term) -> Term:
        """Something of the same sign, which is the same for all its multiples by what is plainly positive."""
        terms = []
        for monomial in monomials(gap):
            scale = product_of(filter(self.is_positive, monomial.factors))
            terms.append((abs(self.value(applied("div", product_of(monomial.factors), scale))), scale))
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
            for end in range(min(len(parts), start + _LONGEST_STRETCH), start + 1, -1):
                if (new := self.replaced(old := join(parts[start:end]))) is not old:
                    parts[start:end] = [new]
                    break
            start += 1
        new = join(parts)
        return Term(new.op, new.args, new.value, span=term.span)

    def replaced(self, term: Term) -> Term:
        if term.op == "number":
            return term
        self.work += 1
        if self.work > _MOST_WORK:
            raise Unreadable("it is too long when it is written out")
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
