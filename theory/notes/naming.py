"""What starts with a letter or a word: a symbol, a constant such as I, or a function such as Var."""

import re
from dataclasses import replace
from fractions import Fraction

from theory.language import Size, Term, subterms
from theory.language.operators import MOMENTS
from theory.notes import vocabulary as words
from theory.notes.cursor import END, OPENERS, SCRIPTS, Cursor
from theory.notes.items import Item, flat, plain, split
from theory.notes.macros import Unreadable
from theory.notes.scripts import read_dimensions, read_exponent, read_size
from theory.notes.symbols import Symbol

_OF_ESTIMATORS = ("Bias", "MSE", "MSEM")
_CALLED = frozenset({"f", "g", "h", "p", "q", "L", "ell", "phi", "Phi"})
_ALWAYS_CALLED = frozenset({"f", "g"})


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
        below, above = self.scripts()
        below = [part for item in inside if item.text == "_" for part in item.args[0]] + below
        above = [item.args[0] if item.args else [item] for item in inside if item.text != "_"] + above
        letter = core.letter or core.word
        if not accents and (term := self.function(first, core, below, above)):
            return term
        exponent = above[0] if letter == "e" and core.font != "bold" and above and not below else []
        if len(exponent) > 1 and exponent[0].text != "(" and read_exponent(exponent)[0]:
            return self.node(first, "apply", self.read(exponent), value="exp")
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
        self.refuse_unclear_name(core, accents, above)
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

    def refuse_unclear_name(self, core: Item, accents: list[str], above: list[list[Item]]) -> None:
        """`f'(x)` may be a derivative, and `sd x` a function without brackets."""
        primed = bool(above) and plain(above[-1]) in ("'", "prime")
        if primed and self.item.text == "(" and core.font != "bold" and not accents:
            start = self.position
            inner, self.position = self.bracketed(), start
            small = not core.letter[:1].isupper()
            called = core.letter in self.notation.functions and core.letter in (*_CALLED, "F", "G")
            if called or core.letter in _ALWAYS_CALLED or (small and len(inner) == 1):
                raise Unreadable("it holds a prime that may be a derivative")
        if above and plain(above[-1]) == "-" and self.item.text.isdigit():
            raise Unreadable("its exponent has lost its braces, as in `A^-1` for `A^{-1}`")
        named = core.word.islower() and not core.word.startswith(("df", "const"))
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
                return text + self.passage.text[item.start : item.end] + _trimmings(symbol)
        return text + f"_{{{symbol.subscript}}}" * bool(symbol.subscript) + _trimmings(symbol)

    def takes_argument(self, core: Item, above: list[list[Item]]) -> bool:
        """Whether the bracket that follows a name is part of it, as in `K(X, X)`, or a factor."""
        if self.item.text not in OPENERS:
            return False
        start = self.position
        inner = self.bracketed()
        after, self.position = self.item.text, start
        if any(read_exponent(script, core)[1] for script in above):
            return (core.letter, plain(inner)) in self.notation.calls
        if len(split(inner, "|", ";", *words.RELATIONS)) % 2 == 0 or core.word:
            return True
        if len(split(inner, ",")) > 1:
            return after not in SCRIPTS or core.letter in ("K", "k") or core.letter in self.notation.functions
        if self.item.text != "(" or core.letter == "I":
            return core.letter == "I" and plain(inner) in ("theta", "beta", "hat{theta}")
        bare = [item for item in inner if item.text != "_"]
        if len(bare) == 1 and bare[0].text not in ("\\matrix", "\\frac", "I"):
            return after not in SCRIPTS or not (bare[0].letter[:1].isupper() or bare[0].text == core.text)
        timed = re.fullmatch(r"[tkn][-+]\d", plain(inner)) and (
            core.font == "bold" or core.letter not in "nkpmt"
        )
        if core.letter in _ALWAYS_CALLED and core.font != "bold":
            return True
        return bool(timed) or (
            core.letter in self.notation.functions and core.font != "bold" and core.letter in _CALLED
        )

    def function_of(self, core: Item, above: list[list[Item]]) -> str | None:
        """The function of the claim language that a word or letter is here."""
        name = core.word or core.text
        op = words.FUNCTIONS.get(name.lower()) if name not in ("e", "v") else None
        styled = bool(core.word) or core.font in ("bb", "upright")
        if name == "V" and not styled:
            called = (
                self.item.text == "[" or self.takes_argument(core, above) or "V" in self.notation.functions
            )
            if core.font == "bold" or not called:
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
        if core.word in words.SCALAR_FUNCTIONS and not below:
            argument = self.read(self.bracketed()) if self.item.text in OPENERS else self.product()
            call = self.node(first, "apply", argument, value=core.word.replace("ln", "log"))
            return self.raise_to(first, call, above)
        if core.word in ("min", "max", "argmin", "argmax", "arg", "plim", "lim"):
            raise Unreadable("it holds an optimum or a limit")
        if (op := self.function_of(core, above)) is None or (below and self.item.text not in OPENERS):
            return None
        self.notation.moments.setdefault(op, self.passage.text[core.start : core.end])
        args, given = self.arguments(op)
        if op in _OF_ESTIMATORS and len(args) == 1 and args[0].op == "name":
            args += self.estimand(first, self.notation.symbol(args[0].value))
        counted = op == "diag" or len(args) == 1 + (op in _OF_ESTIMATORS) or (op, len(args)) == ("Cov", 2)
        iterated = any(term.op in MOMENTS and term.value not in (None, given) for term in subterms(args))
        if (
            not counted
            or iterated
            or plain(below) not in ("", "theta", "beta", "epsilon", "y", "Y", "u", "x")
        ):
            return self.opaque(first, op.lower())
        return self.raise_to(first, self.node(first, op, *args, value=given or None), above)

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
        return [self.read(part) for part in split(inner, ",")], tuple(given)

    def conditions(self, items: list[Item]) -> tuple[str, ...]:
        """The symbols that are given after a bar. Anything but a symbol is `?`."""
        names = []
        for condition in split(items, ",", "=") if items else ():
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


def _trimmings(symbol: Symbol) -> str:
    return f"^{{{symbol.label}}}" * bool(symbol.label) + f"({symbol.arguments})" * bool(symbol.arguments)
