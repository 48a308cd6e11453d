"""Items to the terms of the scalar reading. What is plainly a vector or a matrix is refused."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from fractions import Fraction
from itertools import takewhile

from theory.language import Term, subterms
from theory.language.builders import ONE_TERM, named, number, total
from theory.notes import limits
from theory.notes import vocabulary as words
from theory.notes.calculus import is_derivative
from theory.notes.cursor import OPENERS, SCRIPTS, Cursor
from theory.notes.files import Passage
from theory.notes.items import Item, depths, flat, groups_digits, plain, split
from theory.notes.macros import Unreadable
from theory.notes.scalars.dots import folded
from theory.notes.scalars.events import read_event
from theory.notes.scalars.trees import INFINITY, SURE, called, constant, free_names, minus, operators, times
from theory.notes.scripts import is_mark, script_tokens
from theory.notes.series import DOTS
from theory.notes.symbols import Notation

_FUNCTIONS = frozenset({"f", "g", "h", "F", "G", "Phi", "phi", "psi", "L", "ell"})
_MEASURES = frozenset({"P", "Pr", "Prob", "p", "pr", "f", "pi", "q"})
_MOMENTS = ("E", "Var", "Cov")
_OF_MATRICES = frozenset({"T", "top", "prime", "'", "dagger", "+"})
_CAPITALS = frozenset("ABCDEFGHUVWXYZ")
_LABELS = _CAPITALS | set("uvwxyz")  # as subscripts these say whose a parameter is
_MOST_FACTORS = 300  # in one side
_LONGEST_NUMBER = 30  # digits


class Option(Enum):
    """Notation with two readings. The one that is named is the less likely."""

    NARROW_QUOTIENT = auto()  # `a / 2 b` is `(a / 2) b`
    NARROW_ARGUMENT = auto()  # `log a b` is `(log a) b`
    OTHER_BRACKET = auto()  # `a (b)` is a value of a function where it seemed a product, or the other way
    OUTER_POWER = auto()  # `log (a)^2` is the logarithm of the square
    LOW_POWER = auto()  # `y^0` and `y^1` are powers, and not names
    NO_PERCENT = auto()  # as in `0.25 x 100 = 25%`
    DECIMAL_LOGARITHM = auto()
    BINARY_LOGARITHM = auto()


class ScalarParser(Cursor):
    """Reads the sides of one chain in order. `met` gathers the options that made a difference."""

    def __init__(self, passage: Passage, notation: Notation, option: Option | None = None) -> None:
        super().__init__(passage, notation)
        self.option, self.met = option, set[Option]()
        self.variable = ""  # of the latest integral
        self.reads_chances = False  # so `p(x)` is a probability, and no unknown function
        self.factors_left = 0
        self.observations = [ONE_TERM, named("n")]  # the range of `i` where that is not written

    def chooses(self, option: Option) -> bool:
        self.met.add(option)
        return option is self.option

    def side(self, items: Sequence[Item], passage: Passage) -> Term:
        self.passage, self.nesting, self.summed, self.met = passage, 0, [], set()
        self.factors_left = _MOST_FACTORS
        return self.read(items)

    def expression(self) -> Term:
        first, terms, signs = self.position, list[Term](), list[bool]()
        while not terms or self.item.text in ("+", "-"):
            start, negative = self.position, False
            while self.item.text in ("+", "-"):
                negative ^= self.take().text == "-"
            if self.item.text == "\\dots":
                self.take()
                if signs[-1:] != [negative] or (signs[1:] and signs[-2] and not negative):
                    raise Unreadable("its dots follow no pattern")
                terms.append(DOTS)
            else:
                term = self.product()
                terms.append(self.node(start, "neg", term) if negative else term)
            signs.append(negative)
            if self.at_evaluation():
                self.take()
                scripts = self.scripts()
                letter = self.evaluation_variable(terms[-1], *scripts)
                count = len(list(takewhile(lambda x: letter in free_names(x), reversed(terms))))  # noqa: B023
                terms[-count:] = [self.evaluated(first, total(terms[-count:]), *scripts)]
        terms = folded("sum", terms)
        return terms[0] if len(terms) == 1 else self.node(first, "add", *terms)

    def at_factor(self) -> bool:
        return super().at_factor() and self.item.text != "\\div" and not self.at_evaluation()

    def at_evaluation(self) -> bool:
        following = self.items[self.position + 1 : self.position + 3]
        return (
            self.item.text in ("|", "]") and not self.bars and {item.text for item in following} == {"_", "^"}
        )

    def product(self, in_sum: bool = False) -> Term:
        first, parts = self.position, [self.factor()]
        while (sign := self.item.text) in (*words.TIMES, "/", "\\div") or self.at_factor():
            if in_sum and self.starts_other_sum(self.items[self.position + (sign in words.TIMES) :]):
                break
            if sign in ("/", "\\div"):
                self.take()
                above = self.joined(first, parts)
                parts = [self.node(first, "div", above, self.divisor())]
                continue
            if parts[-1] == named("d") and self.item.letter and not self.items[self.position + 1 :]:
                raise Unreadable("it holds a differential")
            if sign in words.TIMES:
                self.take()
            elif self.item.text.isdigit() and parts[-1].op == "name":
                raise Unreadable("its number may be part of a name")
            elif self.item.text == "\\frac" and parts[-1].op == "number" and plain([self.item])[5].isdigit():
                raise Unreadable("it may be a mixed number")
            if self.item.text == "\\dots":
                self.take()
                parts.append(DOTS)
            else:
                parts.append(self.signed())
        return self.joined(first, parts)

    def starts_other_sum(self, items: Sequence[Item]) -> bool:
        if len(items) < 2 or items[0].text not in ("\\sum", "\\prod"):
            return False
        return items[1].text != "_" or plain(items[1].args[0][:1]) in self.summed

    def joined(self, first: int, parts: list[Term]) -> Term:
        if DOTS in parts:
            parts = folded("prod", parts)
        if len(parts) == 2 and parts[0].op == "decimal" and (scale := _power_of_ten(parts[1])):
            return self.node(first, "decimal", value=tuple(scale * each for each in parts[0].value))
        return self.node(first, "mul", *parts) if parts[1:] else parts[0]

    def signed(self) -> Term:
        first = self.position
        if self.item.text != "-":
            return self.factor()
        self.take()
        return self.node(first, "neg", self.factor())

    def divisor(self) -> Term:
        first, parts = self.position, [self.signed()]
        while self.at_factor() and not self.at_operator() and not self.chooses(Option.NARROW_QUOTIENT):
            parts.append(self.factor())
        return self.joined(first, parts)

    def at_operator(self) -> bool:
        """Whether what comes next ends a denominator or an argument that has no brackets."""
        item = self.item
        return item.text in ("\\sum", "\\prod", "\\int", "\\dots", "e") or bool(_function(item))

    def factor(self) -> Term:
        self.nesting, self.factors_left = self.nesting + 1, self.factors_left - 1
        if self.nesting > limits.NESTING or self.factors_left < 0:
            raise Unreadable("it is too long, or nested too deep")
        first = self.position
        term = self.operator() or self.scripted()
        while self.item.text in ("!", "\\%"):
            if self.take().text == "\\%":
                term = self.percentage(first, term)
            elif self.item.text == "!":
                raise Unreadable("it holds a double factorial")
            else:
                term = self.powers(
                    first, self.node(first, "call", term, value="factorial"), self.scripts()[1]
                )
        self.nesting -= 1
        return term

    def percentage(self, first: int, term: Term) -> Term:
        if self.chooses(Option.NO_PERCENT):
            return term
        if term.op not in ("number", "decimal"):
            return self.node(first, "div", term, number(100))
        value, unit = term.value if term.op == "decimal" else (term.value, Fraction(1))
        return self.node(first, "decimal", value=(value / 100, unit / 100))

    def scripted(self) -> Term:
        first, item = self.position, self.item
        is_word = item.word and item.text not in ("\\matrix", "\\text")
        if item.letter or is_word or item.text in words.ACCENTS:
            return self.chance() or self.symbol()
        term = self.atom()
        below, above = self.scripts()
        if below and item.text in OPENERS:
            return self.evaluated(first, term, below, above)
        if below:
            raise self.unexpected()
        return self.powers(first, term, above)

    def powers(self, first: int, term: Term, above: list[list[Item]]) -> Term:
        for script in above:
            if (
                not script
                or plain(script[-1:]) in _OF_MATRICES
                or (is_mark(script) and script[0].text == "(")
            ):
                raise Unreadable("its superscript may be no power")
            term = self.node(first, "pow", term, self.read(script))
        return term

    def atom(self) -> Term:
        first, item = self.position, self.item
        if item.text.isascii() and (item.text.isdigit() or item.text == "."):
            return self.number()
        if item.text in OPENERS:
            inner = self.read(self.bracketed())
            return self.node(first, inner.op, *inner.args, value=inner.value)
        if item.text not in ("|", "\\infty", "\\frac", "\\sqrt", "\\binom"):
            raise self.unexpected()
        self.take()
        if item.text == "|":
            self.bars.append("|")
            inner = self.expression()
            if self.item.text != self.bars.pop() or any(name[0].isupper() for name in free_names(inner)):
                raise self.unexpected()
            self.take()
            return self.node(first, "call", inner, value="abs")
        args = list(map(self.read, item.args))
        if item.text in ("\\frac", "\\infty"):
            return self.node(first, "div" if args else "infinity", *args)
        return self.node(first, "call", *args, value="sqrt" if item.text == "\\sqrt" else "binomial")

    def number(self) -> Term:
        first, font = self.position, self.item.font
        while (
            self.item.text.isdigit()
            or self.item.text == "."
            or (self.item.text and groups_digits(self.items, self.position))
        ):
            self.take()
        text = plain(self.items[first : self.position]).replace(",", "")
        is_vector = font in ("bold", "bb") and text in ("0", "1")
        if is_vector or len(text) > _LONGEST_NUMBER or not re.fullmatch(r"(0|[1-9]\d*|\d*\.\d+)", text):
            raise Unreadable(f"`{text[:20]}` is not a number")
        if "." not in text:
            return self.node(first, "number", value=Fraction(text))
        if self.item.text == "\\dots" and self.position == len(self.items) - 1:
            self.take()
        return self.node(first, "decimal", value=(Fraction(text), Fraction(1, 10 ** len(text.split(".")[1]))))

    def symbol(self) -> Term:
        """A letter or a word, with its accents, indices and arguments."""
        first, core = self.position, self.take()
        name, inside = "", list[Item]()
        while core.text in words.ACCENTS and core.args[0]:
            name += words.ACCENTS[core.text] + " "
            core, *rest = core.args[0]
            inside += rest
        letter = core.letter or core.word
        if not letter or core.font == "bold" or any(item.text != "_" for item in inside):
            raise Unreadable("it holds a vector, or an accent on a formula")
        below, above = self.scripts()
        below = [part for item in inside for part in item.args[0]] + below
        name += letter + ("-" + core.font if core.font == "cal" else "")
        while above and letter != "e" and self.is_label(above[0]):
            name += f"^{plain(above.pop(0))}"
        label, indices = self.indices(below)
        name += label
        is_moment = words.FUNCTIONS.get(letter.lower()) in _MOMENTS and letter not in "ev"
        if (is_moment and self.item.text in OPENERS) or self.takes_argument(core, above):
            text, arguments = self.arguments(self.bracketed())
            name, indices, above = f"{name}{text}()", indices + arguments, above + self.scripts()[1]
        elif letter == "E" or (core.word and self.at_factor()):
            raise Unreadable(f"it is not clear how far `{letter}` reaches")
        term = self.node(first, "unknown" if indices else "name", *indices, value=name)
        if letter == "I" and not name.endswith("()") and not above:
            raise Unreadable("it holds an identity matrix or an indicator")
        if name == "Gamma()" and len(indices) == 1:
            term = self.node(first, "call", *indices, value="Gamma")
        return self.powers(first, term, above)

    def arguments(self, items: list[Item]) -> tuple[str, list[Term]]:
        """What cannot be read becomes a part of the name, and a function of its letters."""
        try:
            return "", list(map(self.read, split(items, ",", ";")))
        except Unreadable:
            letters = sorted({item.letter for item in flat(items) if item.letter})
            fonts = "".join(item.font[:1] for item in flat(items))
            return f"[{plain(items)} {fonts}]", list(map(named, letters)) or [ONE_TERM]

    def is_label(self, script: list[Item]) -> bool:
        is_turned = plain(script) in ("'", "prime") and self.item.text != "(" and self.at_factor()
        if is_turned or plain(script[-1:]) in ("T", "top"):
            raise Unreadable("it holds a transpose")
        is_step = is_mark(script) and plain(script)[:1] in ("(", "[", "*", "'", "p") and plain(script) != "p"
        if is_step and any(item.letter in self.summed for item in flat(script)):
            raise Unreadable("its superscript may be an index")
        is_whose = all(item.letter in _CAPITALS for item in script if item.text not in "+,")
        if plain(script) in ("0", "1"):
            return not self.chooses(Option.LOW_POWER)
        return is_step or is_whose or any(item.word and not _function(item) for item in script)

    def indices(self, below: list[Item]) -> tuple[str, list[Term]]:
        """A subscript is a part of the name, or else has indices."""
        tokens = script_tokens(below)
        is_word = any(len(token) > 1 and not words.is_letter(token) for token in tokens)
        is_whose = any((token in _LABELS or len(token) > 1) and token not in self.summed for token in tokens)
        if is_word or is_whose or not below:
            if not set(tokens).isdisjoint(self.summed):
                raise Unreadable("its subscript may be an index")
            return f"_{plain(below)}" if below else "", []
        if any(item.text in OPENERS for item in below):  # as of an order statistic
            return "_" + "".join(x.text for x in below if x.text in OPENERS) + "]", [self.read(below)]
        parts = split(below, ",")
        if len(parts) == 1 and all(item.letter or item.text.isdigit() for item in below):
            parts = [[item] for item in below]
        return "", list(map(self.read, parts))

    def takes_argument(self, core: Item, above: list[list[Item]]) -> bool:
        inner = self.ahead()
        if core.letter == "sigma" and above and any(item.letter.isupper() for item in inner[:1]):
            raise Unreadable("it may hold a variance")
        if inner and "-1" in map(plain, above) and (len(inner) == 1 or core.letter in _FUNCTIONS):
            raise Unreadable("it may hold an inverse function")
        if self.item.text == "[" and not core.word and len(inner) < 4:
            raise Unreadable("it may hold an entry")
        if self.item.text != "(":
            return bool(core.word) and self.item.text in OPENERS
        if core.word or core.letter == "Gamma" or len(split(inner, ",", ";")) > 1 or core.font == "cal":
            return True
        if core.letter in self.summed or (above and core.letter not in _FUNCTIONS):
            return False
        is_sum = len(split(inner, "+", "-")) > 1
        is_known = core.letter in self.notation.functions and core.letter not in self.notation.factors
        return (is_known or core.letter in _FUNCTIONS or not is_sum) != self.chooses(Option.OTHER_BRACKET)

    def chance(self) -> Term | None:
        """`P(A | B)` or `p(x, y)`."""
        first, head = self.position, self.item
        name = head.letter or head.word
        if name not in _MEASURES:
            return None
        self.take()
        below, above = self.scripts()
        is_plain = name not in ("P", "Pr", "Prob") and not self.reads_chances
        if above or not (inner := self.ahead()) or (is_plain and len(split(inner, "|")) == 1):
            self.position = first
            return None
        if name in ("p", "q", "pi") and len(split(inner, "+", "-")) > 1 == len(split(inner, "|", ",", "=")):
            self.position = first
            return None
        event, *given = map(read_event, _at_first_bar(self.bracketed()))
        texts = [part.value[0] for part in subterms([event, *given]) if part.op == "event"]
        if len({re.sub(r"'|\^\{(?:prime|\*)\}", "", text) for text in texts}) < len(set(texts)) or (
            given and event in subterms(given)
        ):
            raise Unreadable("it may be the chance of a move")
        subscript, arguments = (
            [x.letter.lower() or "|" for x in each if x.letter or x.text == "|"] for each in (below, inner)
        )
        is_of_variables = subscript == arguments
        measure = ("P" if name in ("Pr", "Prob") else name) + ("" if is_of_variables else plain(below))
        term = self.node(first, "chance", event, given[0] if given else SURE, value=measure)
        return self.powers(first, term, self.scripts()[1])

    def operator(self) -> Term | None:
        item = self.item
        if item.text in ("\\sum", "\\prod"):
            return self.series()
        if item.text == "\\int":
            return self.integral()
        if is_derivative(item):
            return self.quotient()
        return self.elementary(name) if (name := _function(item)) else None

    def elementary(self, name: str) -> Term:
        first = self.position
        self.take()
        below, above = self.scripts()
        if "-1" in map(plain, above):
            name, above = f"arc{name}", []
        if name not in words.SCALAR_FUNCTIONS or (below and name != "log"):
            raise self.unexpected()
        start = self.position
        if self.item.text in OPENERS:
            argument = self.read(self.bracketed())
            if self.item.text == "!" or (self.item.text in SCRIPTS and self.chooses(Option.OUTER_POWER)):
                self.position = start
                argument = self.factor()
            above += self.scripts()[1]
        else:
            argument = self.bare_argument()
        term = self.node(first, "call", argument, value="log" if name == "ln" else name)
        if name == "log" and (base := self.base(below)):
            term = self.node(first, "div", term, called("log", base))
        return self.powers(first, term, above)

    def bare_argument(self) -> Term:
        first, parts = self.position, [self.signed()]
        while (self.item.letter or self.item.text == "/") and not self.at_operator():
            if self.chooses(Option.NARROW_ARGUMENT):
                break
            if self.item.text != "/":
                parts.append(self.factor())
                continue
            self.take()
            if self.at_operator():
                self.position -= 1
                break
            above = self.joined(first, parts)
            parts = [self.node(first, "div", above, self.factor())]
        return self.joined(first, parts)

    def base(self, below: list[Item]) -> Term | None:
        if below:
            return None if plain(below) == "e" else self.read(below)
        if self.chooses(Option.DECIMAL_LOGARITHM):
            return number(10)
        return number(2) if self.chooses(Option.BINARY_LOGARITHM) else None

    def series(self) -> Term:
        first, op = self.position, self.take().text[1:]
        below, above = self.scripts()
        index, *start = split(below or [Item("i", 0, 0)], "=", ">=")
        if len(member := split(below, "\\in")) == 2 and _is_whole_range(*member):
            index = member[0]
        if not _is_variable(index) or len(start) > 1 or len(above) > 1:
            raise Unreadable("the range of its sum is not clear")
        letter, ends = plain(index), [*map(self.read, [*start, *above])]
        if start and not above and below[1].text == ">=":
            ends.append(INFINITY)
        elif start and not above:
            raise Unreadable("the range of its sum is not clear")
        elif len(ends) == 1:
            ends = [ONE_TERM, *ends]
        outer, self.summed = self.summed, [*self.summed, letter]
        body = self.with_further_terms(letter)
        self.summed = outer
        if not below and letter not in free_names(body):
            raise Unreadable("it holds a sum whose index is not written")
        if letter == "i" and "chance" not in operators(body):
            self.observations = ends = ends or self.observations
        return self.node(first, op, body, *ends, value=letter)

    def with_further_terms(self, letter: str) -> Term:
        """The terms that follow belong to a sum as long as they have its index."""
        first, terms = self.position, [self.product(in_sum=True)]
        while self.item.text in ("+", "-") and (rest := split(self.items[self.position + 1 :], "+", "-")[0]):
            if any(item.text in ("\\sum", "\\prod") for item in flat(rest)):
                break
            if all(item.letter != letter for item in flat(rest)):
                break
            start, negative = self.position, self.take().text == "-"
            terms.append(self.node(start, "neg", self.product()) if negative else self.product())
        return self.node(first, "add", *terms) if terms[1:] else terms[0]

    def integral(self) -> Term:
        first = self.position
        self.take()
        below, above = self.scripts()
        ends = [self.read(split(end, "=")[-1]) for end in (below, *above)] if below and above else []
        if len(ends) > 2 or (not ends and (above or len(below) > 1)):
            raise Unreadable("the range of its integral is not clear")
        start, pending = self.position, 1
        for item, depth in depths(self.items[start:]):
            self.take()
            pending += (
                (item.text == "\\int") - (item.text == "d" and bool(self.item.letter)) if not depth else 0
            )
            if not pending or depth < 0:
                break
        if pending:
            raise Unreadable("it holds an integral with no differential")
        body, start = self.items[start : self.position - 1], self.position
        self.take()
        self.scripts()
        variable = self.items[start : self.position]
        letter = plain(variable)
        if self.item.text == "(" or self.item.text == "d" or (not body and self.at_factor()):
            raise Unreadable("the variable of its integral is not clear")
        if below and not ends and not _is_whole_range(variable, below):
            raise Unreadable("the range of its integral is not clear")
        integrand = self.read(body) if body else ONE_TERM
        self.variable = letter
        return self.node(first, "integral", integrand, *ends, value=letter)

    def evaluation_variable(self, term: Term, below: list[Item], above: list[list[Item]]) -> str:
        if len(above) != 1:
            raise self.unexpected()
        ends, free = [split(end, "=") for end in (above[0], below)], free_names(term) - {"e", "pi"}
        written = [plain(end[0]) for end in ends if len(end) == 2]
        letter = written[0] if written else min(free) if len(free) == 1 else self.variable
        if letter not in free:
            raise Unreadable("the variable of its evaluation is not clear")
        return letter

    def evaluated(self, first: int, term: Term, below: list[Item], above: list[list[Item]]) -> Term:
        """`[F]_a^b` is `F(b) - F(a)`."""
        letter = self.evaluation_variable(term, below, above)
        ends = (self.read(split(end, "=")[-1]) for end in (above[0], below))
        upper, lower = (Term("at", (term, end), letter) for end in ends)
        return self.node(first, "add", *minus(upper, lower).args)

    def quotient(self) -> Term:
        """A first or second derivative in one symbol, or a first one in its square."""
        first, (above, below) = self.position, self.take().args
        order, is_squared = 2 if plain(above[1:2]) == "^{2}" else 1, plain(below[-1:]) == "^{2}"
        variable = self.read(below[1 : len(below) - is_squared])
        if variable.op not in ("name", "unknown") or (order == 2 and not is_squared):
            raise Unreadable("the variable of its derivative is not clear")
        term = self.read(above[order:]) if above[order:] else self.product()
        if not above[order:] and self.item.text in ("+", "-") and term.op != "add":
            raise Unreadable("it is not clear how far its derivative reaches")
        for _ in range(order):
            term = self.node(first, "derivative", term, variable)
        return (
            self.node(first, "div", term, times([number(2), variable])) if is_squared and order == 1 else term
        )


def _power_of_ten(term: Term) -> Fraction | None:
    count = constant(term.args[1]) if term.op == "pow" and term.args[0] == number(10) else None
    return Fraction(10) ** int(count) if count and count % 1 == 0 and abs(count) < _LONGEST_NUMBER else None


def _is_variable(items: Sequence[Item]) -> bool:
    return bool(items) and bool(items[0].letter) and all(item.text in SCRIPTS for item in items[1:])


def _is_whole_range(variable: Sequence[Item], space: Sequence[Item]) -> bool:
    """`x` in a calligraphic `X`, or `theta` in `Theta`. A plain capital may be any subset."""
    if len(space) == 1 and space[0].font != "cal" and len(space[0].letter) < 2:
        return False
    return bool(variable) and len(space) == 1 and space[0].letter.lower() == variable[0].letter.lower()


def _function(item: Item) -> str:
    name = item.word or item.text[1:]
    return name if name in words.SCALAR_FUNCTIONS else ""


def _at_first_bar(items: list[Item]) -> list[list[Item]]:
    """The event and its condition. Parameters after a semicolon are given too."""
    parts = split(items, "|")
    if len(parts) > 2:
        raise Unreadable("its event is not clear")
    if len(parts) == 2:
        return parts
    event, *given = split(items, ";")
    return [event, items[len(event) + 1 :]] if given else [event]
