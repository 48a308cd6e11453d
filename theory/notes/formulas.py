"""Items to raw terms.

Besides the operators of the claim language, a term from notes may hold these, which never reach a claim:
`sum` (its value is a Range), `apply` (a scalar function, by name), and a moment whose value holds the names
that it is conditional on. Whatever else has a value but no meaning here becomes an opaque symbol.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from theory.language import Size, Term, subterms
from theory.language.limits import DIGITS, NESTING
from theory.language.terms import MOMENTS, raised
from theory.notes import limits
from theory.notes import vocabulary as words
from theory.notes.files import Passage
from theory.notes.items import Item, depths, flat, plain, split
from theory.notes.macros import Unreadable
from theory.notes.scripts import read_dimensions, read_exponent, read_size
from theory.notes.symbols import Notation, Symbol
from theory.notes.trees import ZERO, names_in

_END = Item("", 0, 0)
_SCRIPTS = ("^", "_", "'", "\\prime")
_OPENERS = ("(", "[", "\\{")
_CLOSING = {"", "+", "-", ",", ";", "&", "\\\\", *words.CLOSERS.values()}


class Range(NamedTuple):
    """What a sum runs over: its index, and a size or the name of a set."""

    letter: str
    size: Size | None
    over: str = ""


class FormulaParser:
    """Reads one side of a relation. Shapes that are written under symbols gather in `shapes`."""

    def __init__(self, passage: Passage, notation: Notation) -> None:
        self.passage, self.notation = passage, notation
        self.items: Sequence[Item] = ()
        self.position = self.nesting = 0
        self.bars: list[str] = []
        self.shapes: dict[str, tuple[Size, Size]] = {}
        self.doubtful = (
            False  # whether it read a decimal, which may be rounded, or a `*`, which may be any product
        )

    def read(self, items: Sequence[Item]) -> Term:
        outer = self.items, self.position, self.bars
        self.items, self.position, self.bars = [item for item in items if item.text != "\\quad"], 0, []
        self.nesting += 1
        try:
            if self.nesting > limits.NESTING:
                raise Unreadable(f"it is nested more than {limits.NESTING} deep")
            term = self.expression()
            if self.item.text:
                raise self.unexpected()
            return term
        finally:
            self.items, self.position, self.bars = outer
            self.nesting -= 1

    @property
    def item(self) -> Item:
        return self.items[self.position] if self.position < len(self.items) else _END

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

    def opaque(self, first: int, letter: str) -> Term:
        read = self.items[first : self.position]
        spelling = self.passage.text[read[0].start : read[-1].end]
        indices = frozenset(item.letter for item in flat(read))
        return self.named(first, Symbol(letter, "", (), "", "", plain(read), True, indices, spelling))

    def expression(self) -> Term:
        first, terms = self.position, list[Term]()
        while not terms or self.item.text in ("+", "-"):
            start, negative = self.position, False
            while self.item.text in ("+", "-"):
                negative ^= self.take().text == "-"
            term = self.product()
            terms.append(self.node(start, "neg", term) if negative else term)
        return terms[0] if len(terms) == 1 else self.node(first, "add", *terms)

    def at_factor(self) -> bool:
        text = self.item.text
        return text not in _CLOSING and text not in words.OPERATORS and [text] != self.bars[-1:]

    def product(self, in_sum: bool = False) -> Term:
        first = self.position
        term = self.run(in_sum)
        while self.item.text in ("\\otimes", "\\odot") and not in_sum:
            op = "kron" if self.take().text == "\\otimes" else "hadamard"
            term = self.node(first, op, term, self.run(in_sum))
        return term

    def run(self, in_sum: bool) -> Term:
        """Factors side by side. Under a sum, they stop at the next sum."""
        first = self.position
        term = self.factor()
        while (sign := self.item.text) in words.TIMES or sign == "/" or self.at_factor():
            following = self.items[self.position + (sign in words.OPERATORS) :][:1]
            if in_sum and plain(following) == "sum":
                break
            self.position += sign in words.OPERATORS
            self.doubtful |= sign == "*" and self.item.font == "bold"
            start, negative = self.position, sign in words.OPERATORS and self.item.text == "-"
            self.position += negative
            factor = self.factor()
            if sign == "/" and self.at_factor() and not term.op == factor.op == "number":
                raise Unreadable("it is not clear how far a `/` reaches; add brackets")
            factor = self.node(start, "neg", factor) if negative else factor
            term = self.node(first, "div" if sign == "/" else "mul", term, factor)
        return term

    def scripts(self) -> tuple[list[Item], list[list[Item]]]:
        """The subscript and the superscripts that come next."""
        below: list[Item] = []
        above: list[list[Item]] = []
        while self.item.text in _SCRIPTS:
            item = self.take()
            if item.text == "_":
                below += item.args[0]
            else:
                above.append(item.args[0] if item.args else [item])
        return below, above

    def factor(self) -> Term:
        first, item = self.position, self.item
        if item.letter or item.text in ("\\word", "\\text") or item.text in words.ACCENTS:
            term = self.symbol()
        elif item.text == "\\sum":
            return self.sum()
        else:
            term = self.atom()
        below, above = self.scripts()
        if below and not read_dimensions(below):
            return self.opaque(first, "entry")
        return self.raise_to(first, term, above)

    def raise_to(self, first: int, term: Term, above: list[list[Item]]) -> Term:
        for script in above:
            label, operators = read_exponent(script)
            if label and not read_dimensions(script):
                return self.opaque(first, "power")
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

    def atom(self) -> Term:
        first, item = self.position, self.item
        if item.text.isascii() and (item.text.isdigit() or item.text == "."):
            return self.number()
        if item.text in words.CLOSERS:
            parts = [self.read(part) for part in split(self.bracketed(), ",", ":")]
            if item.text == "\\langle" and len(parts) == 2:
                return self.node(first, "mul", Term("transpose", (parts[0],), span=parts[0].span), parts[1])
            if item.text == "\\langle" or (item.text == "\\{" and len(parts) > 1):
                raise Unreadable("it holds a set, or angle brackets")
            if len(parts) > 1:
                return self.node(first, "block", *parts, value=(1, len(parts)))
            return self.node(first, parts[0].op, *parts[0].args, value=parts[0].value)
        if item.text in ("|", "\\|"):
            return self.between_bars()
        if item.text not in ("\\frac", "\\sqrt", "\\matrix"):
            raise self.unexpected()
        self.take()
        if item.text == "\\matrix":
            return self.matrix(first, item)
        if item.text == "\\frac" and all(plain(part[:1]) == "d" for part in item.args) and item.args[1][1:]:
            raise Unreadable("it holds a derivative")
        return self.node(first, "div" if item.text == "\\frac" else "sqrt", *map(self.read, item.args))

    def number(self) -> Term:
        first, font = self.position, self.item.font
        while self.item.text.isdigit() or self.item.text == ".":
            self.take()
        text = plain(self.items[first : self.position])
        if len(text) > DIGITS or not re.fullmatch(r"[0-9]*\.?[0-9]+", text):
            raise Unreadable(f"`{text[:20]}` is not a number of at most {DIGITS} digits")
        self.doubtful |= "." in text
        if text not in ("0", "1"):
            return self.node(first, "number", value=Fraction(text))
        below, above = self.scripts()
        if text == "1" and (below or font in ("bold", "bb") or plain(sum(above, [])) in words.TRANSPOSES):
            sizes = read_dimensions(below) or (read_size(below), Size.of(1))
            if below and (sizes[0] is None or sizes[1] != Size.of(1)):
                return self.opaque(first, "indicator")
            term = self.node(first, "ones", value=sizes[:1] if below else None)
        elif sizes := text == "0" and read_dimensions(below):  # type: ignore[assignment]
            term = self.node(first, "zeros", value=sizes)
        else:
            term = self.node(first, "number", value=Fraction(text))
        return self.raise_to(first, term, above)

    def between_bars(self) -> Term:
        first, bar = self.position, self.take().text
        if len(self.bars) > limits.NESTING:
            raise Unreadable(f"it is nested more than {limits.NESTING} deep")
        self.bars.append(bar)
        inner = self.expression()
        if self.item.text != self.bars.pop():
            raise self.unexpected()
        self.take()
        below, above = self.scripts()
        if plain(below) in ("F", "Fro"):
            square = self.node(
                first, "tr", self.node(first, "mul", self.node(first, "transpose", inner), inner)
            )
            term, above = (
                (square, [])
                if list(map(plain, above)) == ["2"]
                else (self.node(first, "sqrt", square), above)
            )
        elif plain(below) not in ("", "2"):
            return self.opaque(first, "norm")
        else:
            matrix = inner.op == "block" or all(
                self.notation.symbol(name).capital for name in names_in(inner)[-1:]
            )
            term = self.node(first, "det" if bar == "|" and matrix else "norm", inner)
        return self.raise_to(first, term, above)

    def matrix(self, first: int, item: Item) -> Term:
        rows = [split(row, "&", ",") for row in split(item.args[0], "\\\\") if row]
        if len({len(row) for row in rows}) != 1:
            raise Unreadable("the rows of a matrix have different lengths")
        zero = [item._replace(text="0", font="", args=(), word="")]
        cells = [self.read(cell or zero) for row in rows for cell in row]
        term = (
            cells[0]
            if len(cells) == 1 or set(cells) == {ZERO}
            else self.node(first, "block", *cells, value=(len(rows), len(rows[0])))
        )
        return self.node(first, "det", term) if item.word == "det" else term

    def sum(self) -> Term:
        first = self.position
        self.take()
        below, above = self.scripts()
        start = self.position
        if self.item.text == "\\sum":
            raise Unreadable("it holds a double sum")
        body = self.product(in_sum=True)
        lower, letters = plain(below), [self.notation.symbol(name).indices for name in names_in(body)]
        usual = [letter for letter in "itkj" if any(letter in indices for indices in letters)]
        if not self.items[start:]:
            raise self.unexpected()
        if re.fullmatch(r"[a-z](=1)?|", lower):
            size = read_size(above[0]) if above else None
            if size is not None or not above:
                return self.node(first, "sum", body, value=Range(lower[:1] or [*usual, "i"][0], size))
        elif found := re.fullmatch(r"([a-z])in(.{1,30})|([A-Z])", lower):
            index = found[1] or [*usual, "i"][0]
            return self.node(
                first,
                "sum",
                body,
                value=Range(index, None, re.sub(r"\W|^.{3,}(?=\w)", "", found[2] or found[3])),
            )
        return self.opaque(first, "sum")

    def symbol(self) -> Term:
        """A letter or word with its accents, scripts and argument, or a function of what follows."""
        first, outer = self.position, self.take()
        core, accents, inside = outer, list[str](), list[Item]()
        while core.text in words.ACCENTS:
            accents.append(words.ACCENTS[core.text])
            core, *rest = core.args[0] or [_END]
            inside = rest + inside
        if not (core.letter or core.word) or any(item.text not in _SCRIPTS for item in inside):
            return self.opaque(first, accents[0])
        below, above = self.scripts()
        below = [part for item in inside if item.text == "_" for part in item.args[0]] + below
        above = [item.args[0] if item.args else [item] for item in inside if item.text != "_"] + above
        letter = core.letter or core.word
        if not accents and (term := self.function(first, core, below, above)):
            return term
        if letter == "e" and not core.font == "bold" and not below and above and read_exponent(above[0])[0]:
            if len(above[0]) > 1 and above[0][0].text != "(":
                return self.node(first, "apply", self.read(above[0]), value="exp")
        dimensions = read_dimensions(below)
        if letter == "O" and not accents and not above and (core.font == "bold" or dimensions):
            return (
                self.node(first, "zeros", value=dimensions)
                if dimensions
                else self.node(first, "number", value=Fraction(0))
            )
        if letter == "I" and not accents and core.font != "cal" and not self.takes_argument(core, above):
            sizes = dimensions or (size := read_size(below), size)
            if not below or (sizes[0] is not None and sizes[0] == sizes[1]):
                self.notation.sizes |= sizes[0].names if sizes[0] else set()
                written = below and sizes[0] not in (Size.of(1), Size.of("i"), Size.of("j"))
                return self.raise_to(
                    first, self.node(first, "identity", value=sizes[:1] if written else None), above
                )
        exponents = [read_exponent(script, core) for script in above]
        label = "".join(label.strip("()") for label, _ in exponents)
        argument = self.bracketed() if self.takes_argument(core, above) else []
        if argument:
            self.notation.calls.add((letter, plain(argument)))
        if len(argument) == 1 and core.font != "bold":
            self.notation.functions.add(letter)
        scripts = [*([] if dimensions else below), *argument]
        scripts += [
            item for script, (text, _) in zip(above, exponents, strict=True) if text for item in script
        ]
        symbol = Symbol(
            re.sub(r"\W", "", letter) or "term",
            core.font if core.font in ("bold", "cal", "bb") else "",
            tuple(accents),
            "" if dimensions else plain(below),
            label,
            plain(argument),
            core.text == "\\text" or bool(argument and core.word) or letter.lower().startswith("const"),
            frozenset(item.letter for item in flat(scripts) if not re.search(r"[a-z]{4}", plain(below))),
        )
        if symbol not in self.notation.names:
            symbol = replace(symbol, spelling=self.spell(first, core, symbol))
        term = self.named(first, symbol)
        if dimensions:
            self.shapes[term.value] = dimensions
        for script, (text, operators) in zip(above, exponents, strict=True):
            if operators:
                term = self.raise_to(first, term, [script[-1:] if text else script])
        return term

    def spell(self, first: int, core: Item, symbol: Symbol) -> str:
        """The symbol as the author typed it, where that can be cut out of the line."""
        outer = self.items[first]
        text = self.passage.text[outer.start : outer.end]
        shared = any(
            other is not outer and other.start == outer.start
            for other in self.items[max(first - 1, 0) : first + 2]
        )
        if shared or text.count("{") != text.count("}") or re.search(r"[_^']", text) or text == core.text:
            text = f"\\mathrm{{{core.word}}}" if core.word else core.text
            text = f"\\{'mathbf' if core.text.isalpha() else 'boldsymbol'}{{{text}}}" if symbol.bold else text
            for accent in reversed(symbol.accents):
                text = f"\\{accent}{{{text}}}"
        for item in self.items[first + 1 : self.position]:
            if item.text == "_" and symbol.subscript and item.start >= outer.end:
                return text + self.passage.text[item.start : item.end] + _trimmings(symbol)
        return text + f"_{{{symbol.subscript}}}" * bool(symbol.subscript) + _trimmings(symbol)

    def takes_argument(self, core: Item, above: list[list[Item]]) -> bool:
        """Whether the bracket that follows a name is part of it, as in `K(X, X)`, or a factor."""
        if self.item.text not in _OPENERS:
            return False
        start = self.position
        inner = self.bracketed()
        after, self.position = self.item.text, start
        if any(read_exponent(script, core)[1] for script in above):
            return (core.letter, plain(inner)) in self.notation.calls
        if len(split(inner, "|", ";", *words.RELATIONS)) % 2 == 0 or core.word:
            return True
        if len(split(inner, ",")) > 1:
            return (
                after not in _SCRIPTS or core.letter in ("K", "k") or core.letter in self.notation.functions
            )
        if self.item.text != "(" or core.letter == "I":
            return core.letter == "I" and plain(inner) in ("theta", "beta", "hat{theta}")
        bare = [item for item in inner if item.text != "_"]
        if len(bare) == 1 and bare[0].text not in ("\\matrix", "\\frac", "I"):
            return after not in _SCRIPTS or not (bare[0].letter[:1].isupper() or bare[0].text == core.text)
        timed = re.fullmatch(r"[tkn][-+]\d", plain(inner)) and (
            core.font == "bold" or core.letter not in "nkpmt"
        )
        return bool(timed) or (
            core.letter in self.notation.functions
            and core.font != "bold"
            and core.letter in "fghpqLellphiPhi"
        )

    def function(self, first: int, core: Item, below: list[Item], above: list[list[Item]]) -> Term | None:
        """A moment or other function of what follows, if this word or letter is one."""
        name, bracket = core.word or core.text, self.item.text in _OPENERS
        if core.word in words.SCALAR_FUNCTIONS and not below:
            argument = self.read(self.bracketed()) if bracket else self.product()
            return self.raise_to(
                first, self.node(first, "apply", argument, value=name.replace("ln", "log")), above
            )
        if core.word in ("min", "max", "argmin", "argmax", "arg", "plim", "lim"):
            raise Unreadable("it holds an optimum or a limit")
        op = words.FUNCTIONS.get(name.lower()) if name not in ("e", "v") else None
        styled = bool(core.word) or core.font in ("bb", "upright")
        if (
            name == "V"
            and not styled
            and (
                core.font == "bold"
                or not (
                    self.item.text == "["
                    or self.takes_argument(core, above)
                    or "V" in self.notation.functions
                )
            )
        ):
            return None
        if op is None or not (bracket or (styled and self.at_factor() and op not in ("MSE", "Bias"))):
            return None
        if name == "V":
            self.notation.functions.add(name)
        self.notation.moments.setdefault(op, self.passage.text[core.start : core.end])
        inner = self.bracketed() if bracket else None
        given: tuple[str, ...] = ()
        if inner is None:
            args = [self.product() if op in ("E", "tr") else self.factor()]
        else:
            if op in MOMENTS and len(parts := split(inner, "|")) % 2 == 0:
                inner = inner[: len(inner) - len(parts[-1]) - 1]
                given = self.conditions(parts[-1])
            args = [self.read(part) for part in split(inner, ",")]
        if op in ("Bias", "MSE", "MSEM") and len(args) == 1 and args[0].op == "name":
            symbol = self.notation.symbol(args[0].value)
            target = replace(symbol, accents=(), subscript="", label="", arguments="", spelling=symbol.letter)
            twin = replace(target, font="" if target.bold else "bold")
            target = twin if target not in self.notation.names and twin in self.notation.names else target
            args += [self.named(first, target)] * bool(symbol.accents)
        inner_moments = [term for term in subterms(args) if term.op in MOMENTS]
        if (
            (
                len(args) != 1 + (op in ("Bias", "MSE", "MSEM"))
                and op != "diag"
                and (op, len(args)) != ("Cov", 2)
            )
            or any(term.value not in (None, given) for term in inner_moments)
            or (below and plain(below) not in ("theta", "beta", "epsilon", "y", "Y", "u", "x"))
        ):
            return self.opaque(first, op.lower())
        squared = (
            op == "E"
            and inner is not None
            and self.items[self.position - 1].text == ")"
            and self.item.text == "^"
        )
        if squared and args[0].op == "add":  # E(x - m)^2 is the mean of the square
            args = [self.raise_to(first, args[0], self.scripts()[1])]
        return self.raise_to(first, self.node(first, op, *args, value=given or None), above)

    def conditions(self, items: list[Item]) -> tuple[str, ...]:
        names: list[str] = []
        for part in split(items, ",", "="):
            try:
                names += names_in(self.read(part))
            except Unreadable:
                names.append("?")
        return tuple(names)


def _trimmings(symbol: Symbol) -> str:
    return f"^{{{symbol.label}}}" * bool(symbol.label) + f"({symbol.arguments})" * bool(symbol.arguments)
