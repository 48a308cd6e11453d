"""Means, sums, integrals and derivatives, multiplied out until each is of a product that varies."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import partial

from theory.language import Term, builders
from theory.language.builders import ONE_TERM, ZERO_TERM, applied, chained, primed, total
from theory.notes import trees
from theory.notes.atoms import Atom, Atoms, Operator
from theory.notes.macros import Unreadable
from theory.notes.monomials import Monomial, monomials, product_of, signed
from theory.notes.symbols import Notation

_EVENTS = frozenset("ABCEFGH")


def _is_finite_sum(operator: Operator) -> bool:
    return isinstance(operator.over, trees.Range) and operator.kind == "sum" and not operator.over.is_infinite


class Linearity(Atoms, ABC):
    def __init__(self, notation: Notation) -> None:
        super().__init__(notation)
        self.fixed: frozenset[str] = frozenset()  # the symbols that are not random

    @abstractmethod
    def replaced(self, term: Term) -> Term:
        """What is known to equal it, or else itself."""

    def may_integrate(self, name: str, bound: frozenset[str]) -> bool:
        """Whether a symbol that is not written with the variable of an integral is constant in it."""
        return True

    def is_known_function(self, name: str) -> bool:
        """Whether a function is not itself random, as an estimate of one is."""
        return True

    def is_variable(self, name: str) -> bool:
        """Whether what stands after a bar is random, and no event or hypothesis."""
        symbol = self.notation.symbol(name)
        return symbol.font == "cal" or symbol.letter not in _EVENTS

    def is_constant(self, operator: Operator, term: Term) -> bool:
        if term.op != "name":
            is_marked = not operator.bound.isdisjoint(self.notation.marks(term))
            return not is_marked and all(self.is_constant(operator, arg) for arg in term.args)
        atom = self.atoms.get(term.value)
        if operator.kind == "derivative":
            is_count = term.value in ("n", "N") and not self.notation.used(term.value, "differentiated")
            return is_count and operator.free.isdisjoint(self.letters(term))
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
        if _is_finite_sum(inner):
            is_plain = inner.bound.isdisjoint(operator.free)
        else:  # a function of what is given, and not a process or an outcome such as `Y(1)`
            is_plain = bool(atom.name) and not operator.given.isdisjoint(self.leaves(term))
            is_plain = (
                is_plain and not self.notation.symbol(atom.name).capital and self.is_known_function(atom.name)
            )
        return is_plain and all(self.is_constant(operator, part) for part in atom.parts)

    def pieces(
        self, operator: Operator, operand: Term, is_left: bool = False
    ) -> list[tuple[bool, Term, Term, Term]]:
        """Each term of an operand: whether it is negative, and what varies between two constants."""
        if operator.kind == "integral" and operator.bound.isdisjoint(self.letters(operand)):
            operator = operator._replace(kind="derivative")  # in `∫ f g dx` the symbols are functions
        found = [(each.negative, *self.parted(operator, each, is_left)) for each in monomials(operand)]
        self.note(operand, total([signed(negative, product_of(parts)) for negative, *parts in found]))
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
        middle = product_of(core)
        if self.mark(middle) == self.mark(ONE_TERM) and self.is_same(middle, ONE_TERM):
            middle = ONE_TERM
        return product_of(left), middle, product_of(right)

    def linear(self, operator: Operator, operand: Term) -> Term:
        pieces = self.pieces(operator, operand, operator.kind == "derivative")
        return total(
            [
                signed(sign, product_of([left, self.applied(operator, core), right]))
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
            is_finer = is_finer and all(map(self.is_variable, inner.given - outer.given))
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
                    found.append(signed(sign != turn, product_of([left, spread, turned])))
        return total(found) if found else ZERO_TERM
