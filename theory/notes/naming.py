"""What starts with a letter or a word: a symbol, a constant such as I, or a function such as Var."""

import re
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from theory.language import Size, Term, subterms
from theory.language.operators import MOMENTS
from theory.notes import vocabulary as words
from theory.notes.cursor import END, OPENERS, SCRIPTS, Cursor
from theory.notes.items import Item, plain, split
from theory.notes.macros import Unreadable
from theory.notes.scripts import (
    is_exponent,
    is_mark,
    read_dimensions,
    read_exponent,
    read_size,
    script_tokens,
)
from theory.notes.symbols import Application, Symbol, Tokens

_OF_ESTIMATORS = ("Bias", "MSE", "MSEM")
_CALLED = frozenset({"f", "g", "h", "p", "q", "L", "ell", "phi", "Phi"})
_ALWAYS_CALLED = frozenset({"f", "g"})
_SPECIAL_FUNCTIONS = frozenset({"Gamma", "Phi", "psi"})  # unless they are also factors
_INVERTIBLE = frozenset({"f", "g", "h", "F", "G", "Phi", "phi", "psi", "sigma"})  # as functions
_STEP = re.compile(r"\^\{(?:\([^()]+\)|\*)\}")  # as in `x^{(k)}`, which is one symbol
_PRIMES = ("'", "prime")
_LONGEST_PRODUCT = 12  # items


class _Conditional(Exception):
    """A moment is conditional on something other than symbols."""


class NameParser(Cursor):
    def symbol(self) -> Term:
        """A letter or word with its accents, scripts and argument, or a function of what follows."""
        first, outer = self.position, self.take()
        core, accents, inside = outer, list[str](), list[Item]()
        while core.text in words.ACCENTS:
            accents.append(words.ACCENTS[core.text])
            core, *rest = core.args[0] or [END]
            inside = rest + inside
        if not (core.letter or core.word) or any(item.text not in SCRIPTS for item in inside):
            return self.opaque(first, accents[0])
        if "bar" in accents and any(item.text == "^" and plain(item.args[0]).isdigit() for item in inside):
            return self.opaque(first, "bar")  # the mean of a power
        below, above = self.scripts()
        below = [part for item in inside if item.text == "_" for part in item.args[0]] + below
        above = [item.args[0] if item.args else [item] for item in inside if item.text != "_"] + above
        letter = core.letter or core.word
        if not accents and (term := self.function(first, core, below, above)):
            return term
        if letter == "e" and not (core.font == "bold" or accents or below) and self.is_exponential(above):
            return self.node(first, "exp", self.read(above[0]))
        dimensions = read_dimensions(below)
        if letter == "O" and not accents and not above and (core.font == "bold" or dimensions):
            return (
                self.node(first, "zeros", value=dimensions)
                if dimensions
                else self.node(first, "number", value=Fraction(0))
            )
        plain_i = letter == "I" and not accents and core.font != "cal" and plain(below) not in self.summed
        if plain_i and not self.takes_argument(core, above):
            sizes = dimensions or (size := read_size(below), size)
            if not below or (sizes[0] is not None and sizes[0] == sizes[1]):
                self.notation.sizes |= sizes[0].names if sizes[0] else set()
                written = below and sizes[0] not in (Size.of(1), Size.of("i"), Size.of("j"))
                return self.raise_to(
                    first, self.node(first, "identity", value=sizes[:1] if written else None), above
                )
        if self.is_derivative(core, accents, above):
            function = Symbol(letter, core.font if core.font == "cal" else "")
            order = len("".join(map(plain, above)).replace("prime", "'"))
            return self.primed(first, function.with_scripts(script_tokens(below), ()), order)
        self.refuse_unclear_name(core, above)
        label, powers = self.superscripts(core, above)
        font = core.font if core.font in ("bold", "cal", "bb") else ""
        symbol = Symbol(re.sub(r"\W", "", letter) or "term", font, tuple(accents))
        called = self.takes_argument(core, above)
        if called and letter in _INVERTIBLE and not symbol.bold and list(map(plain, powers)) == ["-1"]:
            label, powers = (*label, "inverse"), []
        symbol = symbol.with_scripts(() if dimensions else script_tokens(below), label)
        if core.text == "\\text" or (called and core.word) or letter.lower().startswith("const"):
            symbol = replace(symbol, opaque=True)
        if called:
            term = self.value(first, symbol, self.bracketed())
        else:
            if symbol not in self.notation.names:
                symbol = replace(symbol, spelling=self.spell(first, core, symbol))
            term = self.named(first, symbol)
            is_part = self.position - first < len(self.items)
            if self.item.text not in OPENERS:
                self.notation.counts[term.value, "operand"] += is_part or self.nesting > 1
                if is_part:
                    self.notation.factors.add(letter)
        if dimensions:
            self.shapes[term.value] = dimensions
        if powers and plain(powers[-1]) in _PRIMES and self.is_gram(core):
            self.notation.turning_primes += 1
        return self.raise_to(first, term, powers)

    def is_exponential(self, above: list[list[Item]]) -> bool:
        """Whether a bare `e` with these superscripts is Euler's number."""
        if len(above) != 1:
            return False
        if is_mark(above[0]):
            return (
                len(above[0]) == 1
                and above[0][0].letter.isupper()
                and plain(above[0]) not in words.TRANSPOSES
            )
        return bool(read_exponent(above[0])[0]) or (plain(above[0]) == "t" and self.item.text != "e")

    def is_gram(self, core: Item) -> bool:
        """Whether the letter that has just had a prime comes again in its product, as in `X'W X`."""
        rest = split(self.items[self.position : self.position + _LONGEST_PRODUCT], "+", "-", ",", "|")[0]
        return any(
            item.text == core.text and after.text not in SCRIPTS for item, after in pairwise([*rest, END])
        )

    def superscripts(self, core: Item, above: list[list[Item]]) -> tuple[Tokens, list[list[Item]]]:
        """Those of a letter: the label that is part of its name, and those that are operators."""
        label: list[str] = []
        powers = []
        for script in above:
            text, operators = read_exponent(script, core)
            if plain(script) in _PRIMES and self.notation.prime_is_label:
                label.append("'")
            elif not text or (not operators and is_exponent(script, core)):
                powers.append(script)
            else:
                written = script[:-1] if operators else script
                label += script_tokens(written)
                if operators:
                    powers.append(script[-1:])
        return tuple(label), powers

    def value(self, first: int, function: Symbol, argument: list[Item]) -> Term:
        self.notation.arguments.add((function.letter, plain(argument)))
        if len([item for item in argument if item.text != "_"]) == 1 and not function.bold:
            self.notation.functions.add(function.letter)
        return self.called(first, function, self.call(argument))

    def is_derivative(self, core: Item, accents: list[str], above: list[list[Item]]) -> bool:
        """`f'(x)`."""
        primes = "".join(map(plain, above)).replace("prime", "'")
        if primes not in ("'", "''") or self.item.text != "(" or core.font == "bold" or accents:
            return False
        inner = self.ahead()
        called = core.letter in self.notation.functions and core.letter in (*_CALLED, "F", "G", "M", "K")
        return called or core.letter in _ALWAYS_CALLED or (core.letter.islower() and len(inner) == 1)

    def primed(self, first: int, function: Symbol, order: int) -> Term:
        """The derivative of a function at its own variable, and else a function of its own."""
        call = self.call(self.bracketed())
        variable = call.parts[0]
        if len(call.parts) > 1 or variable.op != "name" or self.notation.symbol(variable.value).accents:
            return self.called(first, function.with_scripts(function.scripts[0], ("'",) * order), call)
        self.notation.functions.add(function.letter)
        term = self.called(first, replace(function, spelling=self.typed(first).replace("'", "")), call)
        for _ in range(order):
            term = self.derivative(first, term, variable)
        return term

    def refuse_unclear_name(self, core: Item, above: list[list[Item]]) -> None:
        """`A^-1` has lost its braces, and `sd x` may be a function without brackets."""
        if above and plain(above[-1]) == "-" and self.item.text.isdigit():
            raise Unreadable("its exponent has lost its braces, as in `A^-1` for `A^{-1}`")
        named = core.word.islower() and not core.word.startswith(("df", "const")) and "_" not in core.word
        if named and not above and self.at_factor() and self.item.text not in OPENERS:
            raise Unreadable(f"`{core.word}` may be a function of what follows it; add brackets")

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
                return text + self.passage.text[item.start : item.end] + _label(symbol)
        return text + (f"_{{{symbol.subscript}}}" if symbol.subscript else "") + _label(symbol)

    def takes_argument(self, core: Item, above: list[list[Item]]) -> bool:
        """Whether the bracket that follows a name is part of it, as in `K(X, X)`, or a factor."""
        if self.item.text not in OPENERS:
            return False
        start = self.position
        inner = self.bracketed()
        after, self.position = self.item.text, start
        if powers := self.superscripts(core, above)[1]:
            raised = core.font != "bold" and all(plain(power) not in words.TRANSPOSES for power in powers)
            return (core.letter, plain(inner)) in self.notation.arguments or (
                raised and core.letter in _ALWAYS_CALLED
            )
        bars = (len(split(inner, bar)) - 1 for bar in ("|", "\\|"))
        if len(split(inner, ";", *words.RELATIONS)) > 1 or any(count % 2 for count in bars) or core.word:
            return True
        if len(split(inner, ",")) > 1:
            return after not in SCRIPTS or core.letter in ("K", "k") or core.letter in self.notation.functions
        if self.item.text == "(" and core.font == "cal" and len(split(inner, "+", "-")) == 1:
            return True
        if self.item.text != "(" or core.letter == "I":
            return core.letter == "I" and plain(inner) in ("theta", "beta", "hat{theta}")
        bare = [item for item in inner if item.text != "_" and not _STEP.fullmatch(plain([item]))]
        if len(bare) == 1 and bare[0].text not in ("\\matrix", "\\frac", "I"):
            return after not in SCRIPTS or not (bare[0].letter[:1].isupper() or bare[0].text == core.text)
        timed = re.fullmatch(r"[tkn][-+]\d", plain(inner)) and (
            core.font == "bold" or core.letter not in "nkpmt"
        )
        if timed or core.font == "bold":
            return bool(timed)
        point, *shift = split(inner, "+", "-")
        if shift and point and point[0].letter and (core.letter, plain(point)) in self.notation.arguments:
            return True  # `γ(h - 1)`, where the text has `γ(h)`
        known = core.letter in self.notation.functions or core.letter in _SPECIAL_FUNCTIONS
        if core.letter in _ALWAYS_CALLED or (
            known and (core.letter in _CALLED or core.letter not in self.notation.factors)
        ):
            return True
        self.doubtful |= known
        return False

    def function_of(self, core: Item, above: list[list[Item]]) -> str | None:
        """The function of the claim language that a word or letter is here."""
        name = core.word or core.text
        op = words.FUNCTIONS.get(name.lower()) if name not in ("e", "v") else None
        styled = bool(core.word) or core.font in ("bb", "upright")
        if name == "V" and not styled:
            called = (
                self.item.text == "[" or self.takes_argument(core, above) or "V" in self.notation.functions
            )
            called = called and len(split(self.ahead(), ",", ";")) == 1
            if core.font == "bold" or not called or "V" in self.notation.factors:
                return None
            self.notation.functions.add(name)
        small = self.item.text in words.ACCENTS or self.item.letter[:1].islower()
        styled |= name == "E" == self.notation.moments.get("E") and not core.font and small
        return (
            op
            if self.item.text in OPENERS or (styled and self.at_factor() and op not in _OF_ESTIMATORS)
            else None
        )

    def function(self, first: int, core: Item, below: list[Item], above: list[list[Item]]) -> Term | None:
        """A moment or other function of what follows, if this word or letter is one."""
        if core.word in words.SCALAR_FUNCTIONS:
            if "-1" in map(plain, above):
                raise Unreadable(f"`{core.word}^{{-1}}` may be the inverse function")
            return self.raise_to(first, self.elementary(first, core.word, below), above)
        if (op := self.function_of(core, above)) is None or (below and self.item.text not in OPENERS):
            return None
        self.notation.moments.setdefault(op, self.passage.text[core.start : core.end])
        if below and op in MOMENTS:
            self.notation.measures.add(plain(below))
            if len(self.notation.measures) > 1:
                return self.other_moment(first, op, below, above)
        start = self.position
        try:
            args, given = self.arguments(op)
        except _Conditional:
            self.position = start
            return self.other_moment(first, op, below, above)
        if op in _OF_ESTIMATORS and len(args) == 1 and args[0].op == "name":
            args += self.estimand(first, self.notation.symbol(args[0].value))
        counted = (
            op == "diag" or len(args) == (2 if op in _OF_ESTIMATORS else 1) or (op, len(args)) == ("Cov", 2)
        )
        iterated = any(term.op in MOMENTS and term.value not in (None, given) for term in subterms(args))
        if (
            not counted
            or (iterated and op in MOMENTS)
            or plain(below) not in ("", "theta", "beta", "epsilon", "y", "Y", "u", "x")
        ):
            self.position = start
            return self.other_moment(first, op, below, above)
        return self.raise_to(first, self.node(first, op, *args, value=given or None), above)

    def elementary(self, first: int, name: str, base: list[Item]) -> Term:
        """`exp`, `log` or `sin` of a bracket, or else of the factors up to the next function or sign."""
        if self.item.text in OPENERS:
            argument = self.read(self.bracketed())
            self.doubtful |= self.item.text in SCRIPTS
        else:
            start, argument = self.position, self.factor()
            while self.at_factor() and (self.item.letter or self.item.text in words.ACCENTS):
                self.doubtful |= argument.op != "number"
                argument = self.node(start, "mul", argument, self.factor())
            self.doubtful |= self.item.text == "/" or self.item.text in OPENERS
        if name not in ("exp", "log", "ln"):
            return self.called(first, Symbol(name, opaque=True), Application("{}", (argument,)))
        term = self.node(first, "exp" if name == "exp" else "log", argument)
        if plain(base) in ("", "e"):
            return term
        return self.node(first, "div", term, self.node(first, "log", self.read(base)))

    def other_moment(self, first: int, op: str, below: list[Item], above: list[list[Item]]) -> Term:
        """One that the claim language has no form for is the value of an unknown function."""
        if self.item.text not in OPENERS:
            raise Unreadable(f"it is not clear how far `{op}` reaches; add brackets")
        head = Symbol(op.lower(), opaque=True).with_scripts(script_tokens(below), ())
        call = self.call(self.bracketed())
        term = self.called(first, head, call._replace(linear=op == "E" and len(call.parts) == 1))
        self.doubtful |= self.item.text in SCRIPTS
        return self.raise_to(first, term, above)

    def arguments(self, op: str) -> tuple[list[Term], tuple[str, ...]]:
        """The arguments of a function, and the symbols that a moment is conditional on."""
        if self.item.text not in OPENERS:
            argument = self.product() if op in ("E", "tr") else self.factor()
            if self.at_factor() and self.item.text != "\\word":
                raise Unreadable(f"it is not clear how far `{op}` reaches; add brackets")
            return [argument], ()
        start, round_brackets = self.position, self.item.text == "("
        inner, given = self.bracketed(), list[str]()
        if op in ("E", "tr") and self.reaches_further(op, inner, round_brackets):
            self.position = start
            return [self.product()], ()
        if op == "rank" and not round_brackets:
            self.position = start
            return [self.read([self.item, *self.bracketed(), self.items[self.position - 1]])], ()
        if op in MOMENTS and len(parts := split(inner, "|")) % 2 == 0:
            inner = inner[: len(inner) - len(parts[-1]) - 1]
            given += self.conditions(parts[-1])
            if "?" in given:
                raise _Conditional
        return [self.read(part) for part in split(inner, ",")], tuple(given)

    def conditions(self, items: list[Item]) -> tuple[str, ...]:
        """The symbols that are given after a bar. Anything but a symbol is `?`."""
        names = []
        for sides in (split(event, "=") for event in split(items, ",")):
            renamed = len({plain(side[:1]).lower() for side in sides}) > 1
            if renamed or len({re.sub(r"[^1-9]", "", plain(side)) for side in sides}) > 1:
                return ("?",)  # `X = x` only names the value, but `X = a` or `X = x_1` is one of several
        if not items:
            return ()
        for condition in split(items, ",", "="):
            try:
                term = self.read(condition)
                names.append(term.value if term.op == "name" else "?")
            except Unreadable:
                names.append("?")
        return tuple(names)

    def reaches_further(self, op: str, inner: list[Item], round_brackets: bool) -> bool:
        """Whether a function takes in what follows its round brackets, as in `E(x - m)(x - m)'`."""
        rest = split(self.items[self.position : self.position + 100], "+", "-", "/")[0]
        if not rest or len(split(inner, "|")) == 2:
            return False
        powered = rest[0].text == "^" and read_exponent(rest[0].args[0])[1] != ["transpose"]
        compound = len([item for item in inner if item.text not in SCRIPTS]) > 1
        if op == "tr":
            if round_brackets and compound and plain(rest).startswith(f"({plain(inner)})"):
                return True  # an outer product
            ambiguous = round_brackets and powered and compound
        else:
            summed = len(split(inner, "+", "-")) > 1
            moments = any(words.FUNCTIONS.get(item.word.lower()) or item.text == "E" for item in rest)
            repeated = f"({plain(inner)})" in plain(rest)
            if round_brackets and summed and not moments and (repeated or (powered and len(rest) == 1)):
                return True
            factors = [item for item in rest if item.text not in SCRIPTS]
            further = bool(factors) and factors[0].text not in words.OPERATORS and not moments
            if round_brackets:
                ambiguous = (powered and compound) or (further and (summed or repeated))
            else:
                ambiguous = summed and (powered or (further and repeated))
        if ambiguous:
            raise Unreadable(f"it is not clear how far `{op}` reaches past its brackets; add another pair")
        return False

    def estimand(self, first: int, estimator: Symbol) -> list[Term]:
        """What `Bias(\\hat\\beta)` is about: the same letter without its hat."""
        target = Symbol(estimator.letter, estimator.font, spelling=estimator.letter)
        twin = replace(target, font="" if target.bold else "bold")
        target = twin if target not in self.notation.names and twin in self.notation.names else target
        return [self.named(first, target)] if estimator.accents else []


def _label(symbol: Symbol) -> str:
    return "'" if symbol.label == "'" else f"^{{{symbol.label}}}" if symbol.label else ""
