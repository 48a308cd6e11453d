"""A side as a formula in plain numbers, as densities are written. It is a guess, so no verdict rests on it.

Besides the operators of `trees` its terms may hold the `SPECIAL` functions, and a `density`, whose value is a
family and whose arguments are the point and the parameters.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from itertools import takewhile

from theory.language import Size, Term
from theory.notes import vocabulary as words
from theory.notes.cursor import OPENERS, SCRIPTS
from theory.notes.distributions import read_law
from theory.notes.files import Passage
from theory.notes.formulas import FormulaParser
from theory.notes.items import Item, depths, plain, split
from theory.notes.macros import Unreadable
from theory.notes.scripts import is_mark, read_exponent, script_tokens
from theory.notes.symbols import Application, Notation, Symbol, Tokens
from theory.notes.trees import Range

SPECIAL = {("Gamma", 1): "Gamma", ("factorial", 1): "factorial", ("binomial", 2): "binomial"}
SPECIAL |= {("B", 2): "Beta", ("Beta", 2): "Beta"}
_BLOCKS = (["11"], ["12"], ["21"], ["22"])  # as superscripts, those of an inverse
_FUNCTIONS = frozenset({"Gamma", "Phi", "psi", "B", "f", "g", "F"})


def scratch(notation: Notation) -> Notation:
    """A copy with the same names, on which a second reading leaves its traces."""
    other = copy(notation)
    vars(other).update({name: copy(value) for name, value in vars(notation).items()})
    other.symbols["pi"] = Symbol("pi", spelling="\\pi")
    other.by_letter, other.counts_steps = {}, False
    return other


def _is_exponent(script: list[Item]) -> bool:
    if len(script) > 2 and script[0].text == "(":
        return len(split(script[1:-1], "+", "-", "/")) > 1 and plain(script[1:2]) not in tuple("tk")
    return not is_mark(script) or (len(script) == 1 and bool(script[0].letter))


def _with_wide_quotients(items: Sequence[Item]) -> list[Item]:
    """`a / 2 s^2` as `a / (2 s^2)`."""
    done: list[Item] = []
    position = 0
    while position < len(items):
        item, position = items[position], position + 1
        done.append(item._replace(args=tuple(map(_with_wide_quotients, item.args))))
        if item.text != "/":
            continue
        below = list(takewhile(_is_in_denominator, items[position:]))
        position += len(below)
        if below and not (position < len(items) and items[position].text in OPENERS and below[-1].letter):
            end = below[-1].end
            below = [Item("(", item.end, item.end), *below, Item(")", end, end)]
            if position < len(items) and (items[position].word or items[position].text in ("e", *OPENERS)):
                below.append(Item("\\cdot", end, end))
        done += below
    return done


def _is_in_denominator(item: Item) -> bool:
    is_letter = bool(item.letter) and item.text != "e"
    return is_letter or item.text.isdigit() or item.text in ("\\sqrt", "!", *SCRIPTS, *words.ACCENTS)


def _first_case(items: Sequence[Item], text: str) -> Sequence[Item]:
    """Of a choice between a formula and 0, the formula."""
    is_open = len(items) > 1 and items[0].text == "\\{" and min(d for _, d in list(depths(items))[1:]) > 0
    if is_open and items[1].text != "\\matrix":  # an array, whose `&` are gone
        ends = (i for i in range(2, len(items)) if "&" in text[items[i - 1].end : items[i].start])
        return split(items[1 : next(ends, 1)], ",")[0] or items
    if not (is_open or [item.text for item in items] == ["\\cases"]):
        return items
    rows = filter(None, split(items[1 if is_open else 0].args[0], "\\\\"))
    values = [split(row, "&", ",", "\\quad", "\\text")[0] for row in rows]
    formulas = [value for value in values if plain(value) != "0"]
    return formulas[0] if len(formulas) == 1 else items


class NumberParser(FormulaParser):
    def named(self, first: int, symbol: Symbol) -> Term:
        """A plain pi has that name, and a Greek capital is the same whether it is bold or not."""
        if symbol == Symbol("pi"):
            return self.node(first, "name", value="pi")
        twin = replace(symbol, font="bold")
        is_greek = symbol.capital and symbol.letter in words.LETTERS.values() and not symbol.font
        return super().named(first, twin if is_greek and twin in self.notation.names else symbol)

    def superscripts(self, core: Item, above: list[list[Item]]) -> tuple[Tokens, list[list[Item]]]:
        if core.letter[:1].isupper() and list(map(plain, above)) in _BLOCKS:
            return script_tokens(above[0]), []
        if len(above) == 1 and read_exponent(above[0], core)[0] and _is_exponent(above[0]):
            return (), above
        return super().superscripts(core, above)

    def real_power(self, first: int, base: Term, script: list[Item]) -> Term:
        if _is_exponent(script) or base.op != "name":
            return self.node(first, "realpower", self.read(script), base)
        return super().real_power(first, base, script)

    def raise_to(self, first: int, term: Term, above: list[list[Item]]) -> Term:
        """Where `t` is a variable, `^t` is a power."""
        is_variable = "t" in (item.letter for item in self.items)
        if is_variable and list(map(plain, above)) == ["t"]:
            return self.real_power(first, term, above[0])
        return super().raise_to(first, term, above)

    def elementary(self, first: int, name: str, base: list[Item]) -> Term:
        """The exponent of `log (2 pi)^(-n/2)` is inside the logarithm."""
        after = self.items[self.position + len(self.ahead()) + 2 :][:1] if self.ahead() else ()
        if name in ("log", "ln") and not base and plain(after).startswith("^") and plain(after) != "^{2}":
            return self.node(first, "log", self.factor())
        return super().elementary(first, name, base)

    def matrix(self, first: int, item: Item) -> Term:
        """Before a power, a column of two is a binomial coefficient."""
        term = super().matrix(first, item)
        is_pair = term.op == "block" and term.value == (2, 1) and "(1-" in plain(self.items[self.position :])
        return self.node(first, "binomial", *term.args) if is_pair else term

    def is_bold_vector(self, term: Term) -> bool:
        """An inner product is a product here."""
        return False

    def is_exponential(self, above: list[list[Item]]) -> bool:
        return len(above) == 1 and plain(above[0]) not in (*words.TRANSPOSES - {"t"}, "2", "*")

    def takes_argument(self, core: Item, above: list[list[Item]]) -> bool:
        inner = self.ahead()
        is_sum = len(split(inner, "+", "-")) > 1 and len(split(inner, ",", ";", "|", "=")) == 1
        if core.letter and core.letter not in _FUNCTIONS and (is_sum or plain(inner).startswith("2pi")):
            return False
        return (core.letter == "Gamma" and not above and bool(inner)) or super().takes_argument(core, above)

    def usual_indices(self, body: Term, below: list[Item]) -> list[str]:
        return [next((letter for letter in "itkjln" if letter in self.notation.letters(body)), "i")]

    def range(self, letter: str, condition: list[Item], above: list[list[Item]]) -> Range:
        """Its size has the names that its symbols have elsewhere."""
        found = super().range(letter, [] if plain(condition) == "1" else condition, above)
        if found.size is None:
            return found
        names = {name: Size.of(self.notation.names.get(Symbol(name), name)) for name in found.size.names}
        return found._replace(size=found.size.substitute(names))

    def called(self, first: int, head: Symbol, call: Application) -> Term:
        law = read_law(list(self.items[first : self.position]))
        if law and law.at and not law.scale:
            return self.node(first, "density", *map(self.read, (law.at, *law.parameters)), value=law.family)
        special = SPECIAL.get((head.letter, len(call.parts)))
        if special and not (head.bold or head.accents):
            return self.node(first, special, *call.parts, value=head.subscript or None)
        return super().called(first, replace(head, spelling=self.typed(first)), call)


def read_numbers(items: Sequence[Item], passage: Passage, notation: Notation) -> Term | None:
    """`notation` is a `scratch` one."""
    items = _first_case(items, passage.text)
    for way in (list, _with_wide_quotients):
        try:
            return NumberParser(passage, notation).read(way(items))
        except Unreadable:
            continue
    return None
