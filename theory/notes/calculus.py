"""What starts with an operator that has a variable: a sum, a product, an integral, a derivative, a limit."""

import re
from collections.abc import Sequence

from theory.language import Term
from theory.language.builders import factors
from theory.notes import vocabulary as words
from theory.notes.cursor import OPENERS, SCRIPTS
from theory.notes.items import Item, depths, flat, plain, split, tokens_of
from theory.notes.macros import Unreadable
from theory.notes.naming import NameParser
from theory.notes.scripts import read_size
from theory.notes.symbols import Application, Symbol
from theory.notes.trees import Range, names_in

_INTEGRALS = ("\\int", "\\iint", "\\iiint", "\\oint")
_OPTIMA = re.compile(r"(?:arg)?(?:min|max)?|sup|inf|p?lim")
_PAIR = re.compile(r"([i-lst])(?:[<>]=?|!=)([i-lst])")  # in this order, a sum may run over both
_D = ("\\partial", "d")


def _starts_symbol(items: Sequence[Item]) -> bool:
    return bool(items) and bool(items[0].letter or items[0].text in (*words.ACCENTS, "("))


def _order(items: Sequence[Item]) -> tuple[int, list[Item]]:
    """The exponent on the first item, which is a d or a nabla, and what follows it."""
    return (2, list(items[2:])) if plain(items[1:2]) == "^{2}" else (1, list(items[1:]))


def is_derivative(item: Item) -> bool:
    if item.text != "\\frac" or not all(part and part[0].text in _D for part in item.args):
        return False
    above, below = item.args
    function = _order(above)[1]
    spelt = above[0].text == "\\partial" or not function or function[0].text not in (*SCRIPTS, "+", "-")
    return spelt and (below[0].text == "\\partial" or _starts_symbol(below[1:]))


def _letters(items: Sequence[Item]) -> frozenset[str]:
    return frozenset(item.letter for item in flat(items) if item.letter)


def _unbound(variables: Sequence[Item]) -> frozenset[str]:
    """The letters that stay free where variables are bound: to bind `x_i` binds neither `i` nor `x_j`."""
    return frozenset() if all(item.letter or item.text == "," for item in variables) else _letters(variables)


class CalculusParser(NameParser):
    def operator(self) -> Term | None:
        """The operator that starts here, with what it is applied to."""
        item = self.item
        if item.text in ("\\sum", "\\prod"):
            return self.series()
        if item.text in _INTEGRALS:
            return self.integral()
        if is_derivative(item):
            return self.quotient()
        if item.text in ("\\nabla", "\\partial"):
            return self.gradient()
        if not item.letter and (name := item.word or item.text[1:]) and _OPTIMA.fullmatch(name):
            return self.optimum()
        return None

    def series(self) -> Term:
        first, op = self.position, self.take().text[1:]
        below, above = self.scripts()
        indices = split(split(below, ":", *words.RELATIONS)[0], ",")
        named = all(len(index) == 1 and index[0].letter for index in indices)
        letters = [index[0].letter for index in indices] if named else []
        outer, self.summed = self.summed, letters
        try:
            body = self.operand()
            letters = letters or self.usual_indices(body, below)
            pair = _PAIR.fullmatch(plain(below)) if not above else None
            is_pair = pair and pair[1] < pair[2] and pair[2] in self.notation.letters(body) - {*outer}
            body = self.with_further_terms(first, body, letters) if op == "sum" else body
        finally:
            self.summed = outer
        self.doubtful |= (len(letters) == 1 and not (named or not below)) or "!=" in plain(below)
        condition = below[2 * len(letters) - 1 :] if named else below
        for letter in reversed(letters):
            body = self.node(first, op, body, value=self.range(letter, condition, above))
        if pair and is_pair:
            self.doubtful = True
            return self.node(first, op, body, value=Range(pair[2], None, "pairs"))
        return body

    def usual_indices(self, body: Term, below: list[Item]) -> list[str]:
        """Those of a sum which names none, or names them among other things."""
        written = self.notation.letters(body)
        named = [item.letter for item in below if item.letter in written and item.letter in "ijklt"]
        found = named or [letter for letter in "itkjl" if letter in written]
        if not found and not below and all(len(letter) > 1 for letter in written):
            return ["i"]  # of a sum of parameters, which are constant
        if not found or (not named and len(found) > 1):
            raise Unreadable("it holds a sum whose index is not written")
        self.doubtful |= len(named) > 1
        return list(dict.fromkeys(found))

    def with_further_terms(self, first: int, body: Term, letters: list[str]) -> Term:
        """The terms that follow belong to a sum as long as they have its index."""
        terms = [body]
        while self.item.text in ("+", "-"):
            start, negative = self.position, self.take().text == "-"
            term = self.product()
            if self.notation.letters(term).isdisjoint(letters):
                self.position = start
                break
            terms.append(self.node(start, "neg", term) if negative else term)
            self.doubtful = True
        return self.node(first, "add", *terms) if len(terms) > 1 else body

    def range(self, letter: str, condition: list[Item], above: list[list[Item]]) -> Range:
        upper = [item for script in above for item in script]
        size = read_size(upper)
        if plain(condition) in ("", "=1") and (size or not upper):
            return Range(letter, size, letters=_letters(upper))
        text = " ".join(tokens_of([*condition, *upper]))
        return Range(letter, None, text, _letters([*condition, *upper]) - {letter})

    def operand(self) -> Term:
        if not self.at_factor() and self.item.text != "-":
            raise self.unexpected()
        if self.item.text != "-":
            return self.product(in_sum=True)
        start = self.position
        self.take()
        return self.node(start, "neg", self.product(in_sum=True))

    def differential(self) -> int | None:
        """Where that of the integral at hand starts."""
        pending = 0
        for offset, (item, depth) in enumerate(depths(self.items[self.position :])):
            place = self.position + offset
            if depth < 0:
                break
            pending += not depth and item.text in _INTEGRALS
            if not depth and item.text == "d" and _starts_symbol(self.items[place + 1 :]):
                if not pending:
                    return place
                pending -= 1
        return None

    def integral(self) -> Term:
        first = self.position
        self.take()
        self.scripts()
        start, end = self.position, self.differential()
        if end is None:
            raise Unreadable("it holds an integral with no differential")
        self.position, bound = end, set[str]()
        while self.item.text == "d" and _starts_symbol(self.items[self.position + 1 :]):
            self.take()
            variable = self.factor()
            bound |= self.notation.letters(variable) | {
                self.notation.symbol(x).key for x in names_in(variable)
            }
        last = self.position
        around = [*self.items[first:start], *self.items[end:last]]
        if start < end:
            integrand = self.read(self.items[start:end])
        else:
            integrand = self.product() if self.at_factor() else self.read([Item("1", 0, 0)])
        free = _letters(self.items[first:start]) | _unbound(self.items[end:last])
        head = Symbol("integral", label=" ".join(tokens_of(around)), opaque=True, inner=free)
        return self.called(first, head, Application("{}", (integrand,), frozenset(bound), linear=True))

    def optimum(self) -> Term:
        first, name = self.position, ""
        while not self.item.letter and _OPTIMA.fullmatch(
            name + (self.item.word or self.item.text[1:] or "?")
        ):
            name += self.item.word or self.item.text[1:]
            self.take()
        below, _ = self.scripts()
        head = Symbol(name, label=" ".join(tokens_of(below)), opaque=True)
        if self.item.text in OPENERS and not below:
            return self.called(first, head, self.call(self.bracketed()))
        parts = split(below, *words.RELATIONS)
        variables = parts[1] if len(parts) == 3 and not _letters(parts[0]) else parts[0]  # as in 0 < x < 1
        bound = _letters(variables)
        free = (_letters(below) - bound) | _unbound(variables)
        operand = self.operand() if name.endswith("lim") else self.expression()
        return self.called(first, head, Application("{}", (operand,), bound, name.endswith("lim"), free))

    def quotient(self) -> Term:
        """A derivative in Leibniz's notation."""
        first, (above, below) = self.position, self.take().args
        order, function = _order(above)
        variables = split(below, below[0].text)[1:]
        if order == 2 and len(variables) == 1 and plain(variables[0][-1:]) == "^{2}":
            variables = [variables[0][:-1]] * 2
        if len(variables) != order:
            raise Unreadable("it holds a derivative of an order that is not clear")
        term = self.read(function) if function else self.differentiated()
        for variable in variables:
            term = self.derivative(first, term, self.read(variable))
        return term

    def gradient(self) -> Term:
        """`nabla_x f`, `nabla f(x)`, `partial_x f` and `partial f / partial x`."""
        first, sign = self.position, self.take().text
        below, above = self.scripts()
        if [plain(script) for script in above] not in ([], ["2"]):
            raise Unreadable("it holds a derivative of an order that is not clear")
        if sign == "\\partial" and not below:
            function = self.factor()
            if above or [self.take().text for _ in self.items[self.position :][:2]] != ["/", "\\partial"]:
                raise Unreadable("it holds a derivative whose variable is not written")
            return self.derivative(first, function, self.factor())
        function = self.differentiated() if below or not self.item.letter else self.factor()
        if not below and function.op == "transpose":  # which is that of the gradient
            return self.node(
                first, "transpose", self.gradient_of(first, function.args[0], below, len(above) + 1)
            )
        return self.gradient_of(first, function, below, len(above) + 1)

    def gradient_of(self, first: int, function: Term, below: list[Item], order: int) -> Term:
        call = self.notation.calls.get(function.value) if function.op == "name" else None
        at = call.parts[0] if call and len(call.parts) == 1 else None
        if not below and not (at and self.is_variable(at)):
            if not call:
                raise Unreadable("it holds a derivative whose variable is not written")
            head = Symbol("Hessian" if order == 2 else "gradient", "bold", opaque=True)
            return self.called(first, head, Application("{}", (function,)))
        variable = self.read(below) if below or at is None else at
        for _ in range(order):
            function = self.derivative(first, function, variable)
        return function

    def is_variable(self, argument: Term) -> bool:
        """Whether a gradient at this argument is one in it, and not one at a particular point."""
        symbol = self.notation.symbol(argument.value) if argument.op == "name" else None
        return symbol is not None and not (symbol.accents or any(symbol.scripts) or symbol.letter in "ab")

    def differentiated(self) -> Term:
        """What follows the sign of a derivative. Without brackets, how far it goes is a guess."""
        start = self.position
        term = self.operand()
        written = self.items[start : self.position]
        whole = written[0].text in OPENERS and all(depth for _, depth in list(depths(written))[1:-1])
        if term.op == "log" and term.args[0].op == "mul" and written[1].text not in OPENERS and not whole:
            raise Unreadable("it is not clear how far its logarithm reaches; add brackets")
        further = self.item.text in ("+", "-") and term.op != "name"
        further |= term.op == "mul" and factors(term)[0].value in self.notation.calls  # as in `∇f(x) u`
        self.doubtful |= not whole and (further or len(split(written, *words.TIMES)) > 1)
        return term
