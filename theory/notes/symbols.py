"""The symbols of a set of notes: how each is spelled, how it is used, and its name in the claim language."""

import re
from collections import Counter
from dataclasses import dataclass, field

from theory.language.expressions import RESERVED
from theory.language.operators import FUNCTIONS

_TAKEN = {*FUNCTIONS, *RESERVED, "I", "zeros", "ones", "mean", "cov", "scalar"}
_SIGNS = {"*": "star", "+": "plus", "-": "minus", "|": "_", ",": "_", "'": "prime"}


@dataclass(frozen=True)
class Symbol:
    """A letter or word with all that is part of its name. An `opaque` one stands for a formula not read."""

    letter: str
    font: str = ""
    accents: tuple[str, ...] = ()
    subscript: str = ""
    label: str = ""  # a superscript that is no operator
    arguments: str = ""
    opaque: bool = False
    indices: frozenset[str] = field(default=frozenset(), compare=False)  # the letters in its scripts
    spelling: str = field(default="", compare=False)

    @property
    def bold(self) -> bool:
        return self.font == "bold"

    @property
    def capital(self) -> bool:
        return self.letter[:1].isupper()

    @property
    def stem(self) -> str:
        """The name that it has unless another symbol has taken it."""
        font = self.font if self.font in ("cal", "bb") else ""
        label = "sup" * self.label[:1].isdigit() + self.label
        parts = (self.letter, font, *self.accents, self.subscript, label, self.arguments)
        text = "_".join(re.sub(r"[*+|,'-]", lambda m: _SIGNS[m[0]], part) for part in parts if part)
        return re.sub(r"_+", "_", re.sub(r"[^A-Za-z0-9_]", "", text))[:40].strip("_") or "term"


class Notation:
    """Filled by a first reading of every formula. After `settle`, names no longer change."""

    def __init__(self) -> None:
        self.names: dict[Symbol, str] = {}
        self.symbols: dict[str, Symbol] = {}
        self.counts: Counter[tuple[str, str]] = Counter()  # by name and use: written, transposed, inverted
        self.functions: set[str] = set()  # the letters that are written with an argument
        self.calls: set[tuple[str, str]] = set()  # each letter with each argument that it is written with
        self.transposes: Counter[str] = Counter()
        self.moments: dict[str, str] = {}  # the author's spelling of each function
        self.sizes: set[str] = set()
        self.uses_bold = False
        self.counts_steps = False  # `t` is a whole number, so `A^t` may be a power

    def name(self, symbol: Symbol) -> str:
        if symbol not in self.names:
            stem = symbol.stem + "_" * (symbol.stem in _TAKEN)
            name = stem + "_light" * (stem in self.symbols and self.symbols[stem].bold and not symbol.bold)
            while name in self.symbols:
                name = f"{stem}_{len(self.symbols)}" if name == stem else name + "_"
            self.names[symbol], self.symbols[name] = name, symbol
        return self.names[symbol]

    def used(self, name: str, how: str) -> int:
        return self.counts[name, how]

    def settle(self) -> None:
        """Gives bold symbols the plain names. A light twin that is transposed is the same symbol."""
        first, counts = self.names, self.counts
        self.names, self.symbols, self.counts = {}, {}, Counter()
        self.uses_bold = sum(symbol.bold for symbol in first) >= 2
        bold = {}
        for symbol in sorted(first, key=lambda symbol: not symbol.bold):
            parts = (symbol.letter, symbol.accents, symbol.subscript, symbol.label, symbol.arguments)
            if symbol.bold:
                bold[parts] = self.name(symbol)
            elif not symbol.font and parts in bold and counts[first[symbol], "transposed"]:
                self.names[symbol] = bold[parts]
            else:
                self.name(symbol)

    def symbol(self, name: str) -> Symbol:
        """The symbol of a name, which may be one that only the author's own statements use."""
        return self.symbols.get(name) or Symbol(name, spelling=name)
