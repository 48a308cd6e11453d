"""Steps in the order in which they are run, each with a place for its value."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from theory.values.algebra import LOOPS, Expr
from theory.values.indices import count_of
from theory.values.operations import Array, Table

After = Callable[[str, list[Any], Array], Array]  # alters the result of an operation
_MOST_KEPT = 100_000  # entries of a constant that is made only once


class Instruction(NamedTuple):
    """A loop has no `operation`, and its `args` are the places of its index and its body."""

    place: int
    step: Expr
    operation: Callable[..., Any] | None
    args: tuple[int, ...]
    body: tuple["Instruction", ...] = ()


class Failed(ArithmeticError):
    """A step has no value. Its cause says why."""

    def __init__(self, step: Expr) -> None:
        self.step = step


class Program:
    """`start` has the constants in their places, and each run fills a copy of it."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.places: dict[Expr, int] = {}
        self.start: list[Any] = []

    def place(self, step: Expr) -> int:
        if step not in self.places:
            self.places[step] = len(self.start)
            self.start.append(None)
        return self.places[step]

    def lines(self, steps: Iterable[Expr], done: set[Expr]) -> list[Instruction]:
        """Those that compute these steps, but for what is `done`, which gains them."""
        found: list[Instruction] = []
        for step in steps:
            if step in done or step.op in ("input", "index"):
                continue
            if step.op in LOOPS:
                inner = self.lines(step.args[1:], set(done))
                body = tuple(line for line in inner if step.args[0] in line.step.free)
                found += (line for line in inner if step.args[0] not in line.step.free)
                done.update(line.step for line in found)
                found.append(
                    Instruction(self.place(step), step, None, tuple(map(self.place, step.args)), body)
                )
            elif not self._is_kept(step):
                found += self.lines(step.args, done)
                found.append(
                    Instruction(
                        self.place(step), step, self.table[step.op], tuple(map(self.place, step.args))
                    )
                )
            done.add(step)
        return found

    def _is_kept(self, step: Expr) -> bool:
        if step.args or step.op == "pi":
            return False
        if isinstance(step.value, tuple) and step.value[1] * step.value[2] > _MOST_KEPT:
            return False
        self.start[self.place(step)] = self.table[step.op](step)
        return True


def run(lines: Iterable[Instruction], values: list[Any], after: After | None = None) -> None:
    for place, step, operation, args, body in lines:
        try:
            if operation is None:
                value = _looped(step, args, body, values, after)
            elif len(args) == 2:
                value = operation(step, values[args[0]], values[args[1]])
            elif len(args) == 1:
                value = operation(step, values[args[0]])
            else:
                value = operation(step, *[values[arg] for arg in args])
        except Failed:
            raise
        except (ArithmeticError, np.linalg.LinAlgError) as error:
            raise Failed(step) from error
        if after and isinstance(value, np.ndarray) and value.dtype.kind == "f":
            value = after(step.op, [values[arg] for arg in args], value)
        values[place] = value


def _looped(
    step: Expr, args: tuple[int, ...], body: Iterable[Instruction], values: list[Any], after: After | None
) -> Array:
    index, result = args
    found: list[Array] = []
    for place in range(1, count_of(step.args[0]) + 1):
        values[index] = np.array([[place]])
        run(body, values, after)
        if step.op == "total" and found:
            found[0] = found[0] + values[result]
        else:
            found.append(values[result])
    return np.concatenate(found, axis=1)
