"""What a left side says that the others are: a density, a likelihood, or the logarithm of one."""

from typing import NamedTuple

from proofs_checks.notes.looks.products import SYMBOL, Factor, Sum
from proofs_checks.notes.looks.values import symbols_in
from theory.notes.vocabulary import ORDERS

DENSITIES = ("p", "P", "Pr", "Prob", "pi", "f", "q")
_LIKELIHOODS = ("L", "ell", "l", "LL", "Lik", "like", "loglik")
_LOGARITHMS = ("ell", "l", "LL", "loglik")


class Head(NamedTuple):
    """It is the `factor` times a density or its logarithm. Of an `L`, that may not be known."""

    letter: str
    variables: list[Sum]  # before any bar, with the `=` of an event
    given: list[Sum]
    is_log: bool | None
    factor: float = 1

    @property
    def is_likelihood(self) -> bool:
        return self.letter in _LIKELIHOODS

    def own(self, total: Sum) -> list[str]:
        """The symbols of a formula that have the letter of one of its variables."""
        letters = {x.letter.lower() for x in symbols_in(*self.variables).values()}
        others = {"", *symbols_in(*self.given)}
        found = symbols_in(total).items()
        return [key for key, x in found if x.letter.lower() in letters and others.isdisjoint((key, x.letter))]

    def power(self, name: str) -> float:
        """That of a symbol in its variables, as in `p(sigma^2)`."""
        symbol = symbols_in(*self.variables).get(name)
        return symbol.power if symbol else 1


def density(factor: Factor) -> Head | None:
    if factor.op == SYMBOL and factor.letter in ("L", "ell"):
        return Head(factor.letter, [], [], factor.letter == "ell" or None)
    if factor.op != "call":
        return None
    name, *args = factor.args
    function, marks = name[0].factors[0], [arg[0].written.op for arg in args]
    bar = next((place for place, mark in enumerate(marks) if mark in ("|", ";")), len(args))
    is_range = not ORDERS.isdisjoint(marks[:bar])
    if (
        function.letter not in (*DENSITIES, *_LIKELIHOODS, "g", "phi", "N")
        or is_range
        or "neg<" in function.key
    ):
        return None
    is_log = None if function.letter == "L" else function.letter in _LOGARITHMS
    return Head(function.letter, args[:bar], args[bar + 1 :], is_log)


def head_of(total: Sum) -> Head | None:
    if total[1:] or len(total[0].factors) != 1 or (only := total[0].factors[0]).power != 1:
        return None
    head = head_of(only.args[0]) if only.op == "log" else density(only)
    return head and head._replace(is_log=only.op == "log" or head.is_log, factor=total[0].number)
