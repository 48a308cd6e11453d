"""Atoms, the symbols that stand for the values of operators, and a quick test of whether terms are equal."""

import math
from collections.abc import Iterator
from typing import NamedTuple
from zlib import crc32

from theory.language import Relation, Term, builders
from theory.language.builders import named, primed
from theory.notes import trees
from theory.notes.macros import Unreadable
from theory.notes.symbols import Notation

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


def _text(operator: Operator) -> str:
    """The same in every run."""
    over = operator.over[:3] if isinstance(operator.over, trees.Range) else operator.over
    return repr((over, sorted(operator.given), operator.event))


class Atoms:
    """Takes every symbol for a number, which varies only with the letters that it is written with.

    That is enough to tell which links may hold. A subclass says what is really so.
    """

    def __init__(self, notation: Notation) -> None:
        self.notation = notation
        self.atoms: dict[str, Atom] = {}  # by a name that starts with `#`
        self.alike: dict[object, list[str]] = {}  # the atoms that may be equal
        self.values: dict[Term, float] = {}
        self.steps: list[Relation] = []  # the equalities that were used, and have to be proved

    def is_same(self, one: Term, other: Term) -> bool:
        """Of two terms that have one mark."""
        return True

    def letters_of(self, name: str) -> frozenset[str]:
        return self.notation.letters(named(name))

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

    def leaves(self, term: Term) -> Iterator[str]:
        """The symbols of the notes that an opened term is made of."""
        for name in trees.names_in(term):
            if atom := self.atoms.get(name):
                yield from filter(None, [atom.name])
                for part in atom.parts:
                    yield from self.leaves(part)
            else:
                yield name
