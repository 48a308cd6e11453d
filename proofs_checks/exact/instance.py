"""An instance, and the two ways in which a term can have no value at one."""

from dataclasses import dataclass
from typing import Any

from flint import fmpq, fmpq_mat, fmpz


class Undefined(ArithmeticError):
    """An inverse, root, quotient or eigenvalue does not exist."""

    node: Any = None  # the operation that failed, once the evaluator has seen it


class Undecided(Undefined):
    """An enclosure cannot show that a value exists, or the value is too large to compute."""


@dataclass(frozen=True)
class Instance:
    """A number for each size name and a rational matrix for each `let` name. Never change the matrices."""

    sizes: dict[str, int]
    values: dict[str, fmpq_mat]

    def to_json(self) -> dict[str, Any]:
        rows = {name: [list(map(str, row)) for row in value.tolist()] for name, value in self.values.items()}
        return {"sizes": dict(self.sizes), "values": rows}

    @staticmethod
    def from_json(data: dict[str, Any]) -> "Instance":
        def number(text: str) -> fmpq:
            return fmpq(*map(fmpz, text.split("/")))

        values = {
            name: fmpq_mat([list(map(number, row)) for row in rows]) for name, rows in data["values"].items()
        }
        return Instance(dict(data["sizes"]), values)

    def __reduce__(self) -> tuple[Any, ...]:
        return Instance.from_json, (self.to_json(),)

    def __hash__(self) -> int:
        entries = frozenset((name, *value.entries()) for name, value in self.values.items())
        return hash((frozenset(self.sizes.items()), entries))
