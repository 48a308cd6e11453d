"""Sides that start with a derivative or an optimum. Under the same one, equal operands give equal sides."""

import re
from typing import NamedTuple

from theory.notes.items import Item, plain, split

_OPTIMA = re.compile(r"(?:arg)?(?:min|max)")


class Operation(NamedTuple):
    """An operator by its text, its operand, and the variable if it is a first derivative."""

    text: str
    operand: list[Item]
    variable: list[Item]


def read_operation(side: list[Item]) -> Operation | None:
    """The operator that a whole side is under."""
    if side and side[0].text == "\\frac":
        (above, below), rest = side[0].args, side[1:]
        if plain(above[:1]) == plain(below[:1]) in ("partial", "d") and bool(above[1:]) != bool(rest):
            variable = [item for item in below[1:] if plain([item]) not in ("'", "^{T}", "^{top}")]
            if len(split(rest, "+", "-")) == 1:
                return Operation("partial" + plain(below), above[1:] or rest, variable)
    start = next((i for i, item in enumerate(side[:3]) if item.text == "_"), 0)
    head = plain(side[:start])
    if head == "nabla" and len(split(side[start + 1 :], "+", "-")) == 1:
        return Operation(plain(side[: start + 1]), side[start + 1 :], side[start].args[0])
    for count in (2, 1):
        if _OPTIMA.fullmatch(plain(side[:count]).replace("{", "")):
            count += plain(side[count : count + 1]).startswith("_")
            return Operation(plain(side[:count]), side[count:], [])
    return None
