"""A side as a formula of probability: densities, sums over their variables, moments and entropies.

Each of these is a term `chance`, whose value is an `Operator`. It is a guess, so no verdict rests on it.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from theory.language import Term
from theory.notes import vocabulary as words
from theory.notes.cursor import OPENERS, SCRIPTS
from theory.notes.files import Passage
from theory.notes.items import Item, plain, split
from theory.notes.macros import Unreadable
from theory.notes.numerals import NumberParser
from theory.notes.symbols import Application, Notation, Symbol

_SPELLINGS = {
    "density": r"[pPqQfg]|pi|[Pp]r(?:ob)?",
    "E": r"E[Ex]?",
    "Var": r"V|[Vv]ar|VAR",
    "Cov": r"[Cc]ov|COV",
    "Corr": r"[Cc]orr?|rho",
    "SD": r"sd|SD|[Ss]td",
    "Bias": r"[Bb]ias",
    "MSE": r"MSE|mse",
    "H": r"H|[Ee]ntropy",
    "I": r"M?I",
    "KL": r"D?KL|D",
}
_KINDS = {kind: re.compile(spellings) for kind, spellings in _SPELLINGS.items()}
_ARITIES = {"E": 1, "Var": 1, "Cov": 2, "Corr": 2, "SD": 1, "Bias": 1, "MSE": 1}
_ALL_VALUES = re.compile(r"-?infty|[01]?|[A-Z].*|Omega|Theta|[a-z]")
_LAWS = ("p", "q", "P", "Q", "f", "g", "pi")


class Operator(NamedTuple):
    """A density or a `total` with no variables is over those that the rest of its link has."""

    kind: str
    variables: tuple[str, ...] = ()
    given: tuple[str, ...] = ()
    letter: str = ""  # of a density
    law: str = ""  # its letter with any accent and parameters
    typed: str = ""  # what stands before its bracket


def variable_of(symbol: Symbol, summed: Sequence[str] = ()) -> str:
    """`X`, `x`, and `x_i` under a sum over `i` are one variable."""
    subscript = "" if symbol.subscript in summed else symbol.subscript
    return " ".join(
        filter(None, (symbol.letter.lower(), *symbol.accents, subscript, symbol.label, symbol.font))
    )


def _core(item: Item) -> Item:
    return item.args[0][0] if item.text in words.ACCENTS and len(item.args[0]) == 1 else item


class ChanceParser(NumberParser):
    """Reads the sides of one link."""

    def __init__(self, passage: Passage, notation: Notation, functions: Sequence[str]) -> None:
        super().__init__(passage, notation)
        self.variables: dict[str, str] = {}  # by name
        self.values: dict[str, str] = {}  # the X of each k in `X = k`
        self.indices: list[str] = []  # of the sums around
        self.met: list[Symbol] = []
        self.functions = functions  # the letters that are no densities
        self.has_two_readings = False

    def named(self, first: int, symbol: Symbol) -> Term:
        if symbol.letter in ("p", "q") and symbol.subscript[-1:] in self.indices:
            return self.chance(
                first, Operator("density", (), (), symbol.letter, symbol.letter, self.typed(first))
            )
        term = super().named(first, symbol)
        self.variables[term.value] = variable_of(symbol, self.indices)
        self.met.append(symbol)
        return term

    def called(self, first: int, head: Symbol, call: Application) -> Term:
        """The value of a function that is estimated is a variable."""
        term = super().called(first, head, call)
        if head.letter in self.functions:
            self.variables[term.value] = f"{variable_of(head)} {self.notation.symbol(term.value).arguments}"
        return term

    def elementary(self, first: int, name: str, base: list[Item]) -> Term:
        """An entropy is in the unit of its logarithms."""
        return super().elementary(first, name, [])

    def chance(self, first: int, operator: Operator, *args: Term) -> Term:
        return self.node(first, "chance", *args, value=operator)

    def variable(self, items: list[Item]) -> str:
        """That of `x`, `X = x` or `X = k`."""
        terms = [self.read(side) for side in split(items, "=")]
        if len(terms) > 2 or any(term.op != "name" or term.value not in self.variables for term in terms):
            raise Unreadable("it holds an event that is no value of a variable")
        variable, value = self.variables[terms[0].value], self.variables[terms[-1].value]
        if re.search(r":| -|neg|setminus|bar| c\b", variable):
            raise Unreadable("it holds a variable that may be made of others")
        if terms[1:] and self.values.setdefault(value, variable) != variable:
            raise Unreadable("it gives two variables one value")
        if list(self.values.values()).count(variable) > 1:
            raise Unreadable("it gives one variable two values")
        return variable

    def listed(self, items: list[Item]) -> tuple[str, ...]:
        return tuple(map(self.variable, split(items, ",", "\\cap"))) if items else ()

    def operator(self) -> Term | None:
        first = self.position
        if self.item.text == "\\sum":
            return self.total()
        if self.item.text in ("\\int", "\\iint"):
            return self.integral()
        is_divergence = plain(self.items[first : first + 2]) == "KL"
        item = self.take() if self.item.text else self.item
        self.position += is_divergence and item.text == "K"
        core = _core(item)
        name = "KL" if is_divergence else core.word or core.letter
        kind = next((kind for kind, spellings in _KINDS.items() if spellings.fullmatch(name)), "")
        below, above = self.scripts() if kind else ([], [])
        is_called = self.item.text in OPENERS or (kind == "E" and self.at_factor())
        if not (kind and is_called) or name in self.functions or (core is not item and kind != "density"):
            self.position = first
            return super().operator()
        operator = Operator(kind, typed=self.typed(first))
        if kind == "density":
            term = self.density(first, operator._replace(letter=name), below, above)
        elif kind in _ARITIES:
            term = self.moment(first, operator, below)
        else:
            term = self.information(first, operator, below)
        if term is None:
            self.position = first
            return None
        return self.raise_to(first, term, [*([] if kind == "density" else above), *self.scripts()[1]])

    def density(
        self, first: int, operator: Operator, below: list[Item], above: list[list[Item]]
    ) -> Term | None:
        inner, *parameters = split(self.bracketed(), ";")
        subjects, *given = split(inner, "|")
        if given[1:] or len(split(subjects, "+", "-")) > 1:
            return None
        if "|" in plain(below) and not given:
            raise Unreadable("it holds a density whose condition is written below it")
        variables, conditions = self.listed(subjects), self.listed(given[0] if given else [])
        owners = [item.letter.lower() for item in below if item.letter]
        is_owned = bool(owners) and all(
            item.letter.isupper() and len(item.letter) == 1 for item in below if item.letter
        )
        if is_owned and not set(owners) <= {variable[0] for variable in (*variables, *conditions)}:
            raise Unreadable("it holds the density of one variable at the value of another")
        marks = [self.items[first : first + 1], [] if is_owned else below, *above, *parameters]
        law = " ".join(filter(None, map(plain, marks)))
        return self.chance(first, operator._replace(variables=variables, given=conditions, law=law))

    def law(self, items: list[Item]) -> Term | None:
        """`q(z | x)`, `z ~ q` or `q`."""
        *subject, items = split(items, "\\sim")
        if not items or (letter := _core(items[0]).letter) not in _LAWS:
            return None
        if any(item.text not in SCRIPTS for item in items[1:]):
            term = self.read(items)
            return term if term.op == "chance" and term.value.kind == "density" else None
        typed = self.passage.text[items[0].start : items[-1].end]
        law = " ".join([plain(items[:1]), *(plain(x.args[0] if x.args else [x]) for x in items[1:])])
        variables = self.listed(subject[0]) if subject else ()
        return Term("chance", value=Operator("density", variables, (), letter, law, typed))

    def moment(self, first: int, operator: Operator, below: list[Item]) -> Term | None:
        """With a law below it, an expectation is an `average`."""
        start, given = self.position, list[Item]()
        if self.item.text in OPENERS:
            inner, *conditions = split(self.bracketed(), "|")
            given = conditions[0] if conditions else []
            is_open = self.item.text in (*SCRIPTS, "(") and len(split(inner, "+", "-")) > 1
            if conditions[1:]:
                return None
        if self.position == start or (operator.kind == "E" and is_open and not given):
            self.has_two_readings |= self.position > start and self.items[start].text != "("
            self.position = start  # as in `E(x - m)^2`
            args = [self.product()]
        else:
            args = [self.read(part) for part in split(inner, ",")]
        is_value = operator.typed == "V" and args[0].op == "name" and self.typed(start)[1:2].islower()
        if len(args) != _ARITIES[operator.kind] or is_value:  # `V(s)` may be a value function
            return None
        if operator.kind == "E" and (law := self.law(below)):
            return self.chance(first, operator._replace(kind="average"), args[0], law)
        *_, given_below = split(below, "|") if len(split(below, "|")) == 2 else [[]]
        return self.chance(first, operator._replace(given=self.listed(given or given_below)), *args)

    def information(self, first: int, operator: Operator, below: list[Item]) -> Term | None:
        """An entropy, a mutual information or a divergence, of variables or of laws."""
        inner = self.bracketed()
        if operator.typed.endswith("D") and len(split(inner, "\\|")) != 2:
            return None
        parts = split(inner, "\\|", ";", ",", *(["|"] if operator.kind == "KL" else []))
        laws = [law for part in parts if (law := self.law(part))]
        if operator.kind == "KL" or (operator.kind == "H" and laws):
            is_whole = len(laws) == len(parts) <= 2 and (operator.kind == "H" or laws[1:])
            return (
                self.chance(first, operator._replace(kind=f"{operator.kind} of laws"), *laws)
                if is_whole
                else None
            )
        subjects, *given = split(inner, "|")
        variables = tuple(map(self.variable, split(subjects, ",", ";")))
        if below or given[1:] or (operator.kind == "I" and len(variables) != 2):
            return None
        return self.chance(
            first, operator._replace(variables=variables, given=self.listed(given[0] if given else []))
        )

    def total(self) -> Term:
        first = self.position
        self.take()
        below, above = self.scripts()
        if len(split(below, "!=", ":", *words.ORDERS)) > 1 or not all(
            _ALL_VALUES.fullmatch(plain(x)) for x in above
        ):
            raise Unreadable("it holds a sum over some of the values")
        typed, named = self.typed(first), self.listed(split(below, "=", "\\in")[0])
        outer, start = self.indices, len(self.met)
        self.indices = [*outer, *(index for index in named or ("i",) if index in tuple("ijklmnc"))]
        try:
            body = self.operand()
            indexed = [
                variable_of(x, self.indices)
                for x in self.met[start:]
                if x.subscript in self.indices[len(outer) :]
            ]
        finally:
            self.indices = outer
        written = {variable_of(symbol) for symbol in self.met[start:]}
        variables = dict.fromkeys(
            [*indexed, *(x for x in named if x in written or x not in tuple("ijklmnc"))]
        )
        return self.chance(first, Operator("total", tuple(variables), typed=typed), body)

    def integral(self) -> Term:
        first = self.position
        self.take()
        below, above = self.scripts()
        typed, start, end = self.typed(first), self.position, self.differential()
        ends = [plain(below), *map(plain, above)]
        if end is None or end == start or (above and "infty" not in ends[1] and ends != ["0", "1"]):
            raise Unreadable("it holds an integral over some of the values")
        if not re.fullmatch(r"-infty|0|", ends[0]) and above:
            raise Unreadable("it holds an integral over some of the values")
        self.position, variables = end, list[str]()
        while self.item.text == "d" and self.items[self.position + 1 :]:
            self.take()
            begin = self.position
            self.factor()
            variables += self.listed(list(self.items[begin : self.position]))
        return self.chance(
            first, Operator("total", tuple(variables), typed=typed), self.read(self.items[start:end])
        )
