"""What the equations of the present section have said, in the scalar reading."""

import re
from collections.abc import Sequence

from theory.language import Term, subterms
from theory.language.builders import named, rebuilt
from theory.notes.macros import Unreadable
from theory.notes.scalars.trees import BINDING, called, free_names, operators

_SYMBOLS = ("name", "unknown", "chance")
_PRIME = re.compile(r"\^(?:'|prime)+")
_LARGEST = 300  # symbols and operators, of a definition


def _head(term: Term) -> str:
    return str(term.value).removesuffix("()") if term.op in ("name", "unknown") else ""


class Memory:
    def __init__(self, section: int) -> None:
        self.section = section
        self.formulas: dict[Term, Term] = {}  # the latest for each symbol

    def learn(self, sides: Sequence[Term | None]) -> None:
        """From the sides of an equation, of which the first may be a symbol or its logarithm."""
        head, last = sides[0], next(filter(None, reversed(sides[1:])), None)
        if head and (head.op, head.value) == ("call", "log"):
            head, last = head.args[0], last and called("exp", last)
        if head is None or head.op not in _SYMBOLS:
            return
        for old in [old for old in self.formulas if old == head or _is_namesake(old, head)]:
            del self.formulas[old]
        if last and head not in subterms([last]) and last.nodes <= _LARGEST:
            self.formulas[head] = last

    def with_functions(self, side: Term) -> Term:
        """With the formula of each function that is differentiated. Raises Unreadable if one has none."""

        def derivative(term: Term) -> Term | None:
            if term.op == "derivative":
                return self._derivative(term)
            primes = _PRIME.findall(term.value) if term.op == "unknown" and len(term.args) == 1 else []
            if not (primes and term.value.endswith("()") and term.args[0].op == "name"):
                return None
            new = Term("unknown", term.args, _PRIME.sub("", term.value))
            if new not in self.formulas:
                return None
            for _ in re.findall("'|prime", "".join(primes)):
                new = Term("derivative", (new, term.args[0]), span=term.span)
            return self._derivative(new)

        return rebuilt(side, derivative)

    def _derivative(self, term: Term) -> Term:
        function, variable = term.args

        def formula(part: Term) -> Term | None:
            if part.op not in _SYMBOLS or part == variable:
                return None
            found = (new for old, new in self.formulas.items() if old == part or _is_namesake(old, part))
            return next((new for new in found if variable in subterms([new])), part)

        function = self._derivative(function) if function.op == "derivative" else rebuilt(function, formula)
        parts = subterms([function])
        kin = (x for x in parts if x.op == "unknown" and x.value == variable.value and x != variable)
        is_entry = (
            any(free_names(*x.args, *variable.args) for x in kin) or named(f"bar {variable.value}") in parts
        )
        is_bound = any(x.op in BINDING and x.value in free_names(variable) for x in parts)
        if variable not in parts or is_entry or is_bound or "chance" in operators(function):
            raise Unreadable("it holds the derivative of a function that is not given")
        return Term("derivative", (function, variable), span=term.span)


def _is_namesake(one: Term, other: Term) -> bool:
    """Whether they are `f` and `f(x)`."""
    is_called = any(term.op == "unknown" and term.value.endswith("()") for term in (one, other))
    return is_called and "name" in (one.op, other.op) and _head(one) == _head(other)
