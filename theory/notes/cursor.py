"""A place in the items of one side, and the steps that every part of the parser shares."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from theory.language import Size, Term
from theory.language.limits import NESTING
from theory.language.terms import raised
from theory.notes import vocabulary as words
from theory.notes.files import Passage
from theory.notes.items import Item, depths, flat, plain, split, tokens_of
from theory.notes.macros import Unreadable
from theory.notes.scripts import is_mark, read_dimensions, read_exponent
from theory.notes.symbols import Application, Notation, Symbol
from theory.notes.trees import variable_of

END = Item("", 0, 0)
SCRIPTS = ("^", "_", "'", "\\prime")
OPENERS = ("(", "[", "\\{")
_CLOSING = {"", "+", "-", ",", ";", "&", "\\\\", *words.CLOSERS.values()}


class Cursor(ABC):
    """Shapes that are written under symbols gather in `shapes`."""

    def __init__(self, passage: Passage, notation: Notation) -> None:
        self.passage, self.notation = passage, notation
        self.items: Sequence[Item] = ()
        self.position = self.nesting = 0
        self.bars: list[str] = []
        self.summed: list[str] = []  # the indices of the sum that is being read
        self.shapes: dict[str, tuple[Size, Size]] = {}
        self.doubtful = False  # it read a sign with several meanings

    def read(self, items: Sequence[Item]) -> Term:
        outer = self.items, self.position, self.bars
        self.items, self.position, self.bars = [item for item in items if item.text != "\\quad"], 0, []
        try:
            term = self.expression()
            if self.item.text:
                raise self.unexpected()
            return term
        finally:
            self.items, self.position, self.bars = outer

    @abstractmethod
    def expression(self) -> Term: ...

    @abstractmethod
    def product(self, in_sum: bool = False) -> Term: ...

    @abstractmethod
    def factor(self) -> Term: ...

    @property
    def item(self) -> Item:
        return self.items[self.position] if self.position < len(self.items) else END

    def take(self) -> Item:
        self.position += 1
        return self.items[self.position - 1]

    def unexpected(self) -> Unreadable:
        text = self.item.text
        if text in words.BEYOND:
            return Unreadable(f"it holds {words.BEYOND[text]}")
        if re.fullmatch(r"\\[a-zA-Z]+", text) and text != "\\text" and text not in words.RELATIONS:
            return Unreadable(f"`{text}` is not known; if it is a macro, give its file with --macros")
        return Unreadable(f"`{self.item.word or text}` is not read here" if text else "an operand is missing")

    def node(self, first: int, op: str, *args: Term, value: object = None) -> Term:
        read = self.items[first : self.position]
        span = self.passage.span(min(read[0].start, read[-1].start), max(read[0].end, read[-1].end))
        term = Term(op, args, value, span=span)
        if term.depth > NESTING:
            raise Unreadable(f"it has more than {NESTING} factors or operators inside each other")
        return term

    def named(self, first: int, symbol: Symbol) -> Term:
        name = self.notation.name(symbol)
        self.notation.counts[name, "written"] += 1
        return self.node(first, "name", value=name)

    def typed(self, first: int) -> str:
        return self.passage.text[self.items[first].start : self.items[self.position - 1].end]

    def unread(self, letter: str, items: Sequence[Item]) -> Symbol:
        """The symbol that stands for a formula with a value, but no meaning here."""
        letters = frozenset(item.letter for item in flat(items) if item.letter)
        spelling = self.passage.text[items[0].start : items[-1].end]
        text = " ".join(tokens_of(items))
        return Symbol(letter, arguments=text, opaque=True, inner=letters, spelling=spelling)

    def opaque(self, first: int, letter: str) -> Term:
        return self.named(first, self.unread(letter, self.items[first : self.position]))

    def call(self, items: Sequence[Item]) -> Application:
        """The arguments of a function, and the commas, bars and relations between them."""
        marks = [",", ";", *words.RELATIONS]
        marks += [bar for bar in ("|", "\\|") if len(split(items, bar)) == 2]
        between = [plain([item]) for item, depth in depths(items) if not depth and item.text in marks]
        parts, doubtful = [], self.doubtful
        for part in split(items, *marks):
            try:
                parts.append(self.read(part))
            except Unreadable:
                symbol = self.unread("term", part) if part else Symbol("term", opaque=True)
                parts.append(Term("name", value=self.notation.name(symbol)))
        self.doubtful = doubtful
        return Application("{}" + "".join(f" {mark} {{}}" for mark in between), tuple(parts))

    def called(self, first: int, head: Symbol, call: Application) -> Term:
        name = self.notation.value_of(replace(head, spelling=head.spelling or self.typed(first)), call)
        self.notation.counts[name, "written"] += 1
        return self.node(first, "name", value=name)

    def derivative(self, first: int, function: Term, variable: Term) -> Term:
        term = self.node(first, "derivative", function, variable)
        if variable_of(term).op != "name":
            raise Unreadable("it holds a derivative in something other than a symbol")
        if function.op == "name":
            self.notation.counts[function.value, "differentiated"] += 1
        return term

    def at_factor(self) -> bool:
        text = self.item.text
        return text not in _CLOSING and text not in words.OPERATORS and [text] != self.bars[-1:]

    def scripts(self) -> tuple[list[Item], list[list[Item]]]:
        """The subscript and the superscripts that come next."""
        below: list[Item] = []
        above: list[list[Item]] = []
        while self.item.text in SCRIPTS:
            item = self.take()
            if item.text == "_":
                below += item.args[0]
            else:
                above.append(item.args[0] if item.args else [item])
        return below, above

    def raise_to(self, first: int, term: Term, above: list[list[Item]]) -> Term:
        for script in above:
            label, operators = read_exponent(script)
            if plain(script) == "t" and self.notation.counts_steps:
                raise Unreadable("`^t` may be a transpose or a power, since `t` is a number here")
            if self.item.text == "/" and (operators == [1] or self.is_cut_fraction(script)):
                raise Unreadable("its exponent may have lost its braces, as in `S^1/2` for `S^{1/2}`")
            if label and not read_dimensions(script):
                term = self.real_power(first, term, script)
            elif plain(script) in ("'", "prime") and term.op != "name":
                self.notation.turning_primes += term.op not in ("exp", "log", "div")
            for operator in operators:
                if term.op == "name" and operator in ("transpose", -1):
                    self.notation.counts[term.value, "inverted" if operator == -1 else "transposed"] += 1
                if isinstance(operator, Fraction):
                    power = raised(term, operator, term.span)
                    term = self.node(first, power.op, *power.args, value=power.value)
                else:
                    term = self.node(first, operator, term)
            if operators == ["transpose"]:
                self.notation.transposes[plain(script)] += 1
        return term

    def real_power(self, first: int, base: Term, script: list[Item]) -> Term:
        if is_mark(script):
            head = Symbol("power", label=" ".join(tokens_of(script)), opaque=True)
            inner = frozenset(item.letter for item in flat(script) if item.letter)
            return self.called(first, replace(head, inner=inner), Application("{}", (base,)))
        return self.node(first, "realpower", self.read(script), base)

    def is_cut_fraction(self, script: list[Item]) -> bool:
        """Whether an odd digit without braces is followed by `/2`."""
        bare = len(script) == 1 and script[0].text in tuple("3579") and script[0].end == self.item.start
        return bare and plain(self.items[self.position : self.position + 2]) == "/2"

    def ahead(self) -> list[Item]:
        """What the brackets that come next hold, if any do."""
        if self.item.text not in OPENERS:
            return []
        start = self.position
        inner, self.position = self.bracketed(), start
        return inner

    def bracketed(self) -> list[Item]:
        """Passes a pair of brackets, and returns what they hold."""
        start = self.position
        for offset, (item, depth) in enumerate(depths(self.items[i] for i in range(start, len(self.items)))):
            if offset and depth == 0:
                if item.text != words.CLOSERS[self.item.text]:
                    break
                self.position += offset + 1
                return list(self.items[start + 1 : start + offset])
        raise Unreadable("its brackets are unbalanced")
