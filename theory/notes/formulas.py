"""Items to raw terms. Whatever has a value but no meaning here becomes an opaque symbol."""

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise, takewhile

from theory.language import Size, Term
from theory.language.builders import ZERO_TERM, chained, factors
from theory.language.limits import DIGITS
from theory.notes import limits
from theory.notes import vocabulary as words
from theory.notes.calculus import CalculusParser
from theory.notes.cursor import SCRIPTS
from theory.notes.items import Item, depths, flat, plain, split
from theory.notes.macros import Unreadable
from theory.notes.scripts import read_dimensions, read_size, script_tokens
from theory.notes.series import DOTS, folded
from theory.notes.symbols import Application, Symbol
from theory.notes.trees import has_op, names_in

_DIVISORS = frozenset(["n", "N", "m", "p", "s", "sigma", "tau", "lambda", "pi"])
_ARRAY = re.compile(r"\\begin\s*\{\s*(?:array|matrix)\s*\}")
_INDEX = re.compile(r"[a-z]|[-+,:\di-nt]+")


class FormulaParser(CalculusParser):
    """Reads one side of a relation."""

    factors_left = 0  # that it may still read, since some are read twice at each depth

    def read(self, items: Sequence[Item]) -> Term:
        if not self.nesting:
            self.factors_left = limits.REREADING * sum(1 for _ in flat(items))
        return super().read(items)

    def expression(self) -> Term:
        first, terms = self.position, list[Term]()
        while not terms or self.item.text in ("+", "-"):
            start, negative = self.position, False
            while self.item.text in ("+", "-"):
                negative ^= self.take().text == "-"
            if self.item.text == "\\dots":
                terms.append(DOTS)
                self.take()
                if negative != (self.item.text == "-"):
                    raise Unreadable("it holds dots")
                continue
            term = self.product()
            terms.append(self.node(start, "neg", term) if negative else term)
        terms = folded(self.notation, "sum", terms)
        return terms[0] if len(terms) == 1 else self.node(first, "add", *terms)

    def product(self, in_sum: bool = False) -> Term:
        first = self.position
        term = self.run(in_sum)
        while self.item.text in ("\\otimes", "\\odot") and not in_sum:
            op = "kron" if self.take().text == "\\otimes" else "hadamard"
            term = self.node(first, op, term, self.run(in_sum))
        return term

    def run(self, in_sum: bool) -> Term:
        """Factors side by side. Under a sum, they stop at the next sum over the same index."""
        first = self.position
        term = self.factor()
        while (sign := self.item.text) in words.TIMES or sign == "/" or self.at_factor():
            start = self.position + 1 if sign in words.OPERATORS else self.position
            following = self.items[start : start + 2]
            if in_sum and self.starts_other_sum(following):
                break
            if sign == "!":
                raise Unreadable("it is not clear how far a `!` reaches; add brackets")
            if plain(following[:1]) == "dots":
                term = self.dotted(first, term)
                continue
            self.position += sign in words.OPERATORS
            self.doubtful |= sign == "*" and self.item.font == "bold"
            start, negative = self.position, sign in words.OPERATORS and self.item.text == "-"
            self.position += negative
            if sign not in words.OPERATORS:
                self.refuse_unclear_factor(term)
            factor = self.factor()
            self.doubtful |= sign == "/" and self.item.letter == "sigma"
            if (
                sign == "/"
                and self.at_factor()
                and not (term.op == factor.op == "number" and not self.is_glued())
                and self.item.text != "\\sum"
            ):
                raise Unreadable("it is not clear how far a `/` reaches; add brackets")
            if sign == "\\cdot" and self.is_bold_vector(factors(term)[-1]) and self.is_bold_vector(factor):
                term = Term("transpose", (term,), span=term.span)  # an inner product
            factor = self.node(start, "neg", factor) if negative else factor
            term = self.node(first, "div" if sign == "/" else "mul", term, factor)
            if factor == ZERO_TERM and sign != "/" and self.items[start].font == "bold":
                term = self.node(
                    first, "mul", term, self.node(start, "ones")
                )  # a column, as long as conforms
        return term

    def is_bold_vector(self, term: Term) -> bool:
        """Whether it is a small bold letter, or a sum of multiples of such."""
        if term.op in ("add", "neg"):
            return all(map(self.is_bold_vector, term.args))
        if term.op == "mul":
            return not has_op(term, "transpose") and self.is_bold_vector(term.args[-1])
        symbol = self.notation.symbol(term.value) if term.op == "name" else None
        return bool(symbol and symbol.bold and not symbol.capital)

    def starts_other_sum(self, items: Sequence[Item]) -> bool:
        if not items or items[0].text not in ("\\sum", "\\prod"):
            return False
        below = items[1].args[0] if len(items) > 1 and items[1].text == "_" else []
        return not below or not self.summed or below[0].letter in self.summed

    def dotted(self, first: int, before: Term) -> Term:
        """A product that goes on with dots."""
        while self.item.text in (*words.TIMES, "\\dots"):
            self.take()
        parts = folded(self.notation, "prod", [*factors(before), DOTS, self.factor()])
        return replace(chained(parts), span=self.node(first, "prod").span)

    def is_glued(self) -> bool:
        """Whether the letter that follows a denominator may be part of it, as in `1/2n`."""
        scripts = takewhile(
            lambda item: item.text in SCRIPTS, self.items[self.position + 1 : self.position + 4]
        )
        turned = any(plain(item.args[0] if item.args else [item]) in words.TRANSPOSES for item in scripts)
        glued = self.items[self.position - 1].end == self.item.start
        return bool(self.item.letter) and not turned and (glued or self.item.letter in _DIVISORS)

    def refuse_unclear_factor(self, before: Term) -> None:
        """`v[2]` is an entry, and the 1 of `X'1` a vector of ones."""
        start, item = self.position, self.item
        if item.text == "[" and before.op != "number":
            inner, self.position = plain(self.bracketed()), start
            if _INDEX.fullmatch(inner) and not (
                before.op == "power" and before.value == 2 and len(inner) > 1
            ):
                raise Unreadable("it holds an entry of a vector or matrix")
        is_array = item.text == "\\matrix" and _ARRAY.match(self.passage.text, item.start)
        if is_array and before.op == "block" and self.items[start - 1].text in (")", "]"):
            raise Unreadable("an array without brackets may label the blocks before it")
        is_fraction = item.text == "\\frac" and all(plain(part).isdigit() for part in item.args)
        if is_fraction and factors(before)[-1].op == "number" and self.items[start - 1].text.isdigit():
            raise Unreadable("it may be a mixed number")
        following = plain(self.items[start + 1 : start + 2])
        bare = item.text == "1" and not item.font and not re.match(r"[\d._^'/]", following)
        if bare or (before.op == "number" and before.value == 1):
            raise Unreadable("its `1` may be a vector of ones; write it in bold, or with its length")

    def factor(self) -> Term:
        self.nesting += 1
        self.factors_left -= 1
        try:
            if self.nesting > limits.NESTING:
                raise Unreadable(f"it is nested more than {limits.NESTING} deep")
            if self.factors_left < 0 and self.item.text:
                raise Unreadable("it has too many sums or moments inside each other")
            return self.scripted()
        finally:
            self.nesting -= 1

    def scripted(self) -> Term:
        """An operator, a symbol or a bracket, with its scripts."""
        first, item = self.position, self.item
        if term := self.operator():
            return term
        if item.letter or item.text in ("\\word", "\\text") or item.text in words.ACCENTS:
            term = self.symbol()
        else:
            term = self.atom()
        below, above = self.scripts()
        if below and not read_dimensions(below):
            term = self.entry(first, term, below, above)
        else:
            term = self.raise_to(first, term, above)
        if self.item.text == "!":
            self.take()
            term = self.called(first, Symbol("factorial", opaque=True), Application("{}", (term,)))
        return term

    def entry(self, first: int, term: Term, below: list[Item], above: list[list[Item]]) -> Term:
        """`(A B)_{ij}`. An inverse or a transpose is that of the matrix, and a square that of the entry."""
        places = tuple(token for token in script_tokens(below) if token != ",")
        if len(places) > 2 or not all(place in words.INDEX_LETTERS for place in places):
            return self.opaque(first, "entry")
        if list(map(plain, above)) == ["2"]:
            self.doubtful = True
            return self.raise_to(first, self.node(first, "entry", term, value=places), above)
        return self.node(first, "entry", self.raise_to(first, term, above), value=places)

    def atom(self) -> Term:
        first, item = self.position, self.item
        if item.text.isascii() and (item.text.isdigit() or item.text == "."):
            return self.number()
        if item.text in words.CLOSERS:
            parts = [self.read(part) for part in self.cells(item, self.bracketed())]
            if item.text == "\\langle" and len(parts) == 2:
                return self.node(first, "mul", Term("transpose", (parts[0],), span=parts[0].span), parts[1])
            if item.text == "\\langle" or (item.text == "\\{" and len(parts) > 1):
                raise Unreadable("it holds a set, or angle brackets")
            if len(parts) > 1:
                return self.node(first, "block", *parts, value=(1, len(parts)))
            return self.node(first, parts[0].op, *parts[0].args, value=parts[0].value)
        if item.text in ("|", "\\|"):
            return self.between_bars()
        if item.text not in ("\\frac", "\\sqrt", "\\matrix", "\\binom"):
            raise self.unexpected()
        self.take()
        if item.text == "\\matrix":
            return self.matrix(first, item)
        if item.text == "\\binom":
            if (
                self.item.text in SCRIPTS
                and plain(self.item.args[0] if self.item.args else [self.item]) in words.TRANSPOSES
            ):
                self.notation.stacked.add(plain([item]))
            if plain([item]) in self.notation.stacked:
                return self.node(first, "block", *map(self.read, item.args), value=(2, 1))
            head = Symbol("binomial", opaque=True)
            return self.called(first, head, Application("{}, {}", tuple(map(self.read, item.args))))
        return self.node(first, "div" if item.text == "\\frac" else "sqrt", *map(self.read, item.args))

    def cells(self, opener: Item, inner: list[Item]) -> list[list[Item]]:
        """What stands side by side in brackets. Authors often part blocks with space alone."""
        if opener.text == "[" and len(split(inner, "|")) == 2:
            return split(inner, "|")
        starts = [i for i, item in enumerate(inner) if item.text != "_"]
        heads = [inner[i] for i in starts]
        if len(heads) > 1 and all(head.letter or head.text == "1" for head in heads):
            gaps = (self.passage.text[inner[i - 1].end : inner[i].start] for i in starts[1:])
            spaced = all(re.search(r"\\[ ;:]|~|quad", gap) for gap in gaps)
            alike = len({head.text for head in heads}) == 1 and len(inner) == 2 * len(heads)
            if spaced or (alike and opener.text == "[" and plain(inner[:2]) != plain(inner[2:4])):
                return [inner[start:end] for start, end in pairwise([*starts, len(inner)])]
        if opener.text != "\\{" and self.may_be_blocks(opener, inner):
            raise Unreadable(
                "its brackets may hold a product or a row of blocks; add a comma, or use round ones"
            )
        return split(inner, ",", ":")

    def may_be_blocks(self, opener: Item, inner: list[Item]) -> bool:
        """Whether only space parts what stands in brackets, as in `[A B]` and `(A' \\quad B')`."""
        if len(split(inner, ",", ":", "+")) > 1:
            return False
        starts = [
            i
            for i, (item, depth) in enumerate(depths(inner))
            if not depth and item.text not in SCRIPTS and item.text not in words.CLOSERS.values()
        ]
        gaps = [
            self.passage.text[inner[i - 1].end : inner[i].start]
            for i in starts[1:]
            if inner[i - 1].text != "-"
        ]
        if any(re.search(r"\\[ ;]|~|quad", gap) for gap in gaps):
            return opener.text == "[" or any("quad" in gap for gap in gaps)
        cells = [inner[start:end] for start, end in pairwise([*starts, len(inner)])]
        names = all(cell[0].letter or cell[0].text in ("0", "1") for cell in cells)
        turned = {
            any(plain(i.args[0] if i.args else [i]) in words.TRANSPOSES for i in cell[1:] if i.text != "_")
            for cell in cells
        }
        spaced = bool(gaps) and all(re.search(r"\s|\\,", gap) for gap in gaps)
        scaled = bool(cells) and cells[0][0].letter in ("sigma", "lambda", "n")
        return opener.text == "[" and spaced and names and len(turned) == 1 and not scaled

    def number(self) -> Term:
        first, font = self.position, self.item.font
        while self.item.text.isdigit() or self.item.text == ".":
            self.take()
        text = plain(self.items[first : self.position])
        if len(text) > DIGITS or not re.fullmatch(r"[0-9]*\.?[0-9]+", text):
            raise Unreadable(f"`{text[:20]}` is not a number of at most {DIGITS} digits")
        if text not in ("0", "1"):
            return self.node(first, "number", value=Fraction(text))
        below, above = self.scripts()
        if text == "1" and len(split(self.ahead(), *words.RELATIONS)) > 1:
            self.bracketed()
            return self.opaque(first, "indicator")
        if text == "1" and (
            below or font in ("bold", "bb") or "".join(map(plain, above)) in words.TRANSPOSES
        ):
            sizes = read_dimensions(below) or (read_size(below), Size.of(1))
            if below and (sizes[0] is None or sizes[1] != Size.of(1)):
                return self.opaque(first, "indicator")
            term = self.node(first, "ones", value=sizes[:1] if below else None)
        elif sizes := text == "0" and read_dimensions(below):  # type: ignore[assignment]
            term = self.node(first, "zeros", value=sizes)
        elif text == "0" and (length := read_size(below)):
            term = self.node(first, "zeros", value=(length,))  # a column, or a square
        else:
            term = self.node(first, "number", value=Fraction(text))
        return self.raise_to(first, term, above)

    def between_bars(self) -> Term:
        first, bar = self.position, self.take().text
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
            matrix = inner.op == "block" or self.is_matrix(inner)
            term = self.node(first, "det" if bar == "|" and matrix else "norm", inner)
        return self.raise_to(first, term, above)

    def is_matrix(self, term: Term) -> bool:
        """Whether bars around it are a determinant: it has capitals, and its small letters are scalars."""
        symbols = [self.notation.symbol(name) for name in names_in(term)]
        vectors = any(
            not s.capital and (s.bold or s.letter in ("x", "y", "beta", "w", "v", "u")) for s in symbols
        )
        outer = has_op(term, "transpose") and term.op == "add"
        return (any(s.capital for s in symbols) or has_op(term, "identity")) and (outer or not vectors)

    def matrix(self, first: int, item: Item) -> Term:
        rows = [split(row, "&", ",") for row in split(item.args[0], "\\\\") if row]
        if len({len(row) for row in rows}) != 1:
            raise Unreadable("the rows of a matrix have different lengths")
        zero = [item._replace(text="0", font="", args=(), word="")]
        cells = [self.read(cell or zero) for row in rows for cell in row]
        term = (
            cells[0]
            if len(cells) == 1 or set(cells) == {ZERO_TERM}
            else self.node(first, "block", *cells, value=(len(rows), len(rows[0])))
        )
        return self.node(first, "det", term) if item.word == "det" else term
