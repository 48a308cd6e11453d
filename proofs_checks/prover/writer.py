"""Writes steps as the plain data that the kernel replays."""

from collections.abc import Iterable
from typing import Any

from flint import fmpq

from proofs_checks.algebra.steps import Step
from proofs_checks.kernel.algebra import Algebra, Poly
from proofs_checks.kernel.indices import apart, opened
from proofs_checks.kernel.quantifiers import atom_of, bound_letters, said_at
from theory.language import ONE, Claim, Size


def premises(step: Step) -> list[Step]:
    """The steps that this one's rule is applied to."""
    found, waiting = [], list(step.reason[1])
    while waiting:
        item = waiting.pop()
        if type(item) is Step:
            found.append(item)
        elif type(item) in (list, tuple):
            waiting += item
    return found


def in_order(goals: Iterable[Step]) -> list[Step]:
    """The steps that the goals need, each after its premises."""
    done: dict[Step, None] = {}
    waiting = [(goal, False) for goal in reversed(list(goals))]
    while waiting:
        step, ready = waiting.pop()
        if ready:
            done[step] = None
        elif step not in done:
            waiting += [(step, True), *((premise, False) for premise in premises(step))]
    return list(done)


class StepWriter:
    """`steps` holds each size, polynomial and theorem once, and `lemmas` the claims that they apply."""

    def __init__(self, algebra: Algebra, goals: Iterable[Step]) -> None:
        self.algebra = algebra
        self.steps: list[list[Any]] = []
        self.lemmas: dict[Claim, None] = {}
        self._places: dict[Any, int] = {}
        for step in in_order(goals):
            rule, args = step.reason
            self._places[step] = self._write(rule, *map(self._argument, args))

    def _write(self, *step: Any) -> int:
        self.steps.append(list(step))
        return len(self.steps) - 1

    def _argument(self, item: Any) -> Any:
        match item:
            case Poly() | Step() | Size():
                if (place := self._places.get(item)) is None:
                    place = self._places[item] = self._poly(item) if type(item) is Poly else self._size(item)
                return place
            case list() | tuple():
                return list(map(self._argument, item))
            case fmpq():
                return str(item)
            case dict():
                return {key: self._argument(value) for key, value in item.items()}
            case Claim():
                self.lemmas[item] = None
                return item.name
        return item

    def _size(self, size: Any) -> int:
        return self._write("size", [[str(c), list(names)] for names, c in size.terms])

    def _poly(self, poly: Poly) -> int:
        terms: list[list[Any]] = [
            [str(c), self._product(s + w, ONE if w else poly.rows)] for (s, w), c in poly.terms.items()
        ]
        if len(terms) == 1 and terms[0][0] == "1":
            return int(terms[0][1])
        return self._write("sum", self._argument(poly.rows), self._argument(poly.cols), terms)

    def _product(self, letters: str, size: Size = ONE) -> int:
        """The letters multiplied together, and by the identity of this size."""
        if (letters, size) not in self._places:
            if not letters:
                place = self._write("identity", self._argument(size))
            elif len(letters) == 1 and size is ONE:
                place = self._letter(letters)
            else:
                identity = [] if size is ONE else [self._product("", size)]
                place = self._write("product", [*map(self._product, letters), *identity])
            self._places[letters, size] = place
        return self._places[letters, size]

    def _letter(self, letter: str) -> int:
        kind, args, _, _ = self.algebra.atoms[letter]
        match kind:
            case "var":
                return self._write("var", *args)
            case "index" if isinstance(args[0], str):
                return self._write("var", args[0])
            case "index" if isinstance(args[0], Poly):
                return self._write("witness", *map(self._argument, atom_of(args[0], "witness").args))
            case "generic":
                like = self._argument(self.algebra.zero(*args[2:4]))
                return self._write(kind, like, args[0], args[1], args[4])
            case "all" | "some":
                statement = self.algebra.word(letter)
                free = apart(bound_letters(statement, kind), [statement])
                return self._write(
                    "statement", kind, *map(self._argument, (free, *said_at(statement, kind, free)))
                )
            case "index" | "witness" | "ginv":
                return self._write(kind, *map(self._argument, args))
            case "summation":
                return self._write(kind, *map(self._argument, opened(self.algebra.word(letter))))
            case "size":
                return self._write("count", self._argument(Size.of(args[0])))
            case "injection":
                return self._write(kind, *map(self._argument, args))
            case "tr" | "transpose":
                return self._write("apply", kind, [self._product(args[0])])
        return self._write("apply", kind, self._argument(args))
