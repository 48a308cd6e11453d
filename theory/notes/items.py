"""Tokens to items: what a reader sees on the page. Fonts, sizes, colours and spacing are gone."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from theory.notes import limits
from theory.notes import vocabulary as words
from theory.notes.macros import Token, Unreadable

_RUN = re.compile(
    r"(?:MSEM?|[Vv]ar|VAR|[Cc]ov|COV|[Bb]ias|[Tt]race|[Tt]r|diag|rank|det|vec|exp|log|ln|[Cc]orr?|se|SE|sd|Pr|KL)$"
)
_FUNCTION = re.compile(r"[Vv]ar|[Cc]ov|[Tt]race|tr|diag|rank|det|vec|exp|log|ln|sin|cos")
_ACRONYM = re.compile(
    r"[RTE]SS|SS(?:[A-Z]{1,2}|Tr|Reg|Res)?|R?MS(?:P?E|[RBW]|T[Rr]?)|MAE|S[ED]|[AB]IC|VIF|PRESS|G?CV|df"
    r"|T[PN]R?|FN|F[DPN]R|const|plim|argm(?:in|ax)|min|max"
)
_CHOICE = re.compile(r"[nN](?:[-+][\dkrxym])*;(?:[nN]-)?[kxyrji](?:[-+][\dkrxy])*")  # typed as a column
_COLUMN = re.compile(r"\{([A-Za-z]{3,}(?:_[A-Za-z0-9]+)+)\}")  # the name of one in a data set: body_mass
_LONGEST_COLUMN = 60  # tokens
_REMARKS = re.compile(
    r"and|or|where|with|for|if|so|since|as|by|then|thus|hence|is|but|now|when|iff|let|versus|vs|against"
    r"|otherwise|because|therefore|implies|gives|while|whereas|also|similarly",
    re.I,
)
_BOLD_MACRO = re.compile(r"\\(?:(?:bf?|bm|bs|v|m|mat|vec)([A-Za-z]+?)|([A-Za-z]+?)(?:mat|vec|bf|v|b))")
_SPELLINGS_KEPT = 4096
_CLOSING = frozenset(words.CLOSERS.values())
_NOT_BOLD = {"\\mp", "\\vee", "\\mid"}


@lru_cache(maxsize=_SPELLINGS_KEPT)
def _letter(text: str) -> str:
    return text if text.isascii() and text.isalpha() else words.LETTERS.get(text, "")


class Item(NamedTuple):
    """A sign, a letter, or a command with its arguments. Words and remarks keep their text in `word`."""

    text: str
    start: int
    end: int
    font: str = ""
    args: tuple[list["Item"], ...] = ()
    word: str = ""

    @property
    def letter(self) -> str:
        """The name of a Latin or Greek letter, or nothing."""
        return _letter(self.text)


def flat(items: Iterable[Item]) -> Iterator[Item]:
    for item in items:
        yield item
        for arg in item.args:
            yield from flat(arg)


def tokens_of(items: Iterable[Item]) -> list[str]:
    tokens = []
    for item in items:
        tokens.append(item.word or _letter(item.text) or item.text.lstrip("\\"))
        for arg in item.args:
            tokens += ["{", *tokens_of(arg), "}"]
    return tokens


def plain(items: Iterable[Item]) -> str:
    """The items as text, the same for every way of typing them."""
    return "".join(tokens_of(items))


def depths(items: Iterable[Item]) -> Iterator[tuple[Item, int]]:
    """Each item with the number of brackets around it."""
    depth = 0
    for item in items:
        depth -= item.text in _CLOSING
        yield item, depth
        depth += item.text in words.CLOSERS


def is_enclosed(items: Sequence[Item]) -> bool:
    return items[0].text in words.CLOSERS and all(depth for _, depth in list(depths(items))[1:-1])


def _is_tight(items: Sequence[Item], place: int) -> bool:
    """Whether it is typed with the same on both sides: nothing, or a brace."""
    return items[place].start - items[place - 1].end == items[place + 1].start - items[place].end


def groups_digits(items: Sequence[Item], place: int) -> bool:
    """Whether an item is the comma of `12,500`."""
    if not place or items[place].text != "," or not items[place - 1].text.isdigit():
        return False
    group = [item.text.isdigit() for item in items[place + 1 : place + 5]]
    return group[:3] == [True] * 3 and not any(group[3:]) and _is_tight(items, place)


def split(items: Sequence[Item], *marks: str) -> list[list[Item]]:
    """The stretches between the marks that stand outside every bracket."""
    for item in items:
        if item.text in marks:
            break
    else:
        return [list(items)]
    parts: list[list[Item]] = [[]]
    for item, depth in depths(items):
        if depth == 0 and item.text in marks:
            parts.append([])
        else:
            parts[-1].append(item)
    return parts


class _Reader:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens, self.position, self.depth = tokens, 0, 0

    def peek(self) -> str:
        while self.position < len(self.tokens) and self.tokens[self.position].text == " ":
            self.position += 1
        return self.tokens[self.position].text if self.position < len(self.tokens) else ""

    def take(self) -> Token:
        if not self.peek():
            raise Unreadable("its braces or environments are unbalanced")
        self.position += 1
        return self.tokens[self.position - 1]

    @property
    def end(self) -> int:
        return self.tokens[self.position - 1].end

    def raw(self, opener: str = "{", closer: str = "}") -> list[Token]:
        """The next argument as it was typed. An optional one may be absent."""
        if self.peek() != opener:
            return [self.take()] if opener == "{" else []
        start, depth = self.position, 0
        while True:
            text = self.take().text
            if not (depth := depth + (text == opener) - (text == closer)):
                return list(self.tokens[start + 1 : self.position - 1])

    def sequence(self, font: str, closer: str) -> list[Item]:
        items: list[Item] = []
        while (text := self.peek()) != closer:
            if text in words.SWITCHES:
                self.take()
                font = words.SWITCHES[text]
            elif text in ("}", "\\end"):
                raise Unreadable("its braces or environments are unbalanced")
            elif text == "\\right" and "".join(token.text for token in self.ahead(3)[1:]).strip()[:1] == ".":
                items = _without_open_brace([*items, *self.item(font)])
            else:
                items += self.item(font)
        self.position += bool(closer)
        return _join(items)

    def item(self, font: str) -> list[Item]:
        self.depth += 1
        if self.depth > 2 * limits.NESTING:
            raise Unreadable(f"it is nested more than {limits.NESTING} deep")
        items = self.command(self.take(), font)
        self.depth -= 1
        return items

    def command(self, token: Token, font: str) -> list[Item]:
        text, start = words.SYNONYMS.get(token.text, token.text), token.start
        if text == "{":
            return self.sequence(font, "}")
        if text in words.IGNORED:
            return []
        if text in words.SIZING:
            self.position += self.peek() == "."
            return []
        if text in words.DROPPED or text in words.TRANSPARENT or text in ("\\operatorname", "\\hspace"):
            self.position += self.peek() == "*"
            if text in words.DROPPED or text == "\\hspace":
                self.raw("[", "]")
                self.raw()
                return [Item("\\quad", start, self.end)] if text == "\\hspace" else []
            if text in words.TRANSPARENT:
                self.raw("<", ">")
                return []
        if text in ("\\mathtt", "\\texttt") and (column := _COLUMN.match(self.next_text())):
            self.raw()
            return [Item("\\word", start, self.end, word=column[1])]
        if text == "\\vec" and self.peek() in ("(", "\\left"):
            return [Item("\\word", start, token.end, word="vec")]
        if text in words.FONTS or text in words.UPRIGHT or text in words.USUAL_BOLD:
            new = "upright" if text in words.UPRIGHT else words.FONTS.get(text, "bold")
            inner = self.item(font if font == "bold" and new in ("upright", "plain") else new)
            return [inner[0]._replace(start=start, end=self.end)] if len(inner) == 1 else inner
        if text in words.TEXT:
            return self.text(start, font)
        if text in ("^", "_", "\\sqrt") or text in words.ACCENTS:
            name = "\\root" if text == "\\sqrt" and self.raw("[", "]") else text
            argument = self.item("" if text in ("^", "_") else font)
            return [Item(name, start, self.end, font, (argument,))]
        if text in words.FRACTIONS or text in words.BINOMIALS:
            above, below = self.item(font), self.item(font)
            return [
                Item(
                    "\\frac" if text in words.FRACTIONS else "\\binom", start, self.end, font, (above, below)
                )
            ]
        if text in words.BRACES or text in words.STACKED:
            return self.annotated(text, start, font)
        if text == "\\begin":
            return self.environment(start, font)
        if text == "\\\\" and re.match(r"\[-?[\d.]+ ?[a-z]{2}", "".join(t.text for t in self.ahead(12))):
            self.raw("[", "]")
        if text == "(" and "".join(t.text for t in self.ahead(1)) == "\\#":  # a bookdown label
            while self.take().text != ")":
                pass
            return []
        if token.text == "\\xrightarrow":
            self.raw("[", "]")
            self.raw()
        return [_simple(Item(text, start, token.end, font))]

    def ahead(self, count: int) -> Sequence[Token]:
        return self.tokens[self.position : self.position + count]

    def next_text(self) -> str:
        return "".join(words.SYNONYMS.get(token.text, token.text) for token in self.ahead(_LONGEST_COLUMN))

    def text(self, start: int, font: str) -> list[Item]:
        tokens = self.raw()
        kept = [t for t in tokens if t.text not in ("{", "}", "$", *words.SWITCHES, *words.TEXT)]
        said = "".join(" " if t.text in words.IGNORED else t.text for t in kept).strip()
        written = [t.text for t in tokens if t.text != " " and t.text != "\\boldmath"]
        is_math = written.count("$") == 2 and written[0] == written[-1] == "$"
        is_styled = any(t.text in (*words.FONTS, *words.TEXT, "\\boldmath") for t in tokens)
        if is_math or (is_styled and len([t for t in kept if t.text != " "]) <= 2):
            inner = _Reader(tokens)
            inner.depth = self.depth
            return inner.sequence(font, "")
        if re.fullmatch(r"[A-Za-z0-9.,;]|", said):
            return [Item(said, start, self.end, font or "upright")] if said else []
        name = re.fullmatch(r"[A-Za-z][A-Za-z0-9]*", said) and not _REMARKS.fullmatch(said)
        return [Item("\\word" if name else "\\text", start, self.end, word=said)]

    def annotated(self, text: str, start: int, font: str) -> list[Item]:
        """Something with a note above or below it."""
        if text in words.BRACES:
            inner = self.item(font)
            if self.peek() in ("^", "_"):
                self.take()
                self.item(font)
            # The brace groups nothing, but a sum under one is never meant to be torn apart.
            if len(split(inner[1:], "+", "-")) > 1 and self.peek() in ("^", "'"):
                return [Item("(", start, start), *inner, Item(")", self.end, self.end)]
            return inner
        note, inner = self.item(""), self.item(font)
        said = plain(note)
        if plain(inner) == "=":
            defines = re.fullmatch(r"def\.?|Delta|triangle|mathrm{def}", said)
            if re.fullmatch(r"[dDLa]|dist\w*\.?|law", said):  # in law, or in the limit
                return [Item("\\approx", start, self.end)]
            required = re.fullmatch(r"!|\?|set|H_.*|a\.s\.|want|.*\bif\b.*", said)
            return [Item(":=" if defines else "?=" if required else "=", start, self.end)]
        if plain(inner) == "sim" and not re.fullmatch(r"i\.?i\.?d\.?|ind\w*\.?", said.replace(" ", "")):
            return [Item("\\approx", start, self.end)]
        is_label = len(inner) == 1 and bool(inner[0].letter) and not any(each.word for each in flat(note))
        is_label &= text == "\\underset" and said not in ("sim", "tilde")
        is_turned = len(inner) > 1 and re.search(r"(?:'|prime\}?|\^\{(?:T|top)\})$", plain(inner))
        if plain(inner) == "sum" or ("times" in said and not is_turned) or is_label:
            return [*inner, Item("_" if text == "\\underset" else "^", start, self.end, args=(note,))]
        if said in ("sim", "wedge") and text != "\\underset":
            return [Item("\\tilde" if said == "sim" else "\\hat", start, self.end, font, (inner,))]
        return inner

    def environment(self, start: int, font: str) -> list[Item]:
        name = "".join(token.text for token in self.raw()).rstrip("*")
        name = _like_amsmath(name)
        if name not in {*words.ROWS, *words.MATRICES} and "cases" not in name:
            raise Unreadable(f"its environment `{name}` is not known")
        if name in ("array", "aligned", "alignedat") and re.match(
            r"\[[tbc]\]", "".join(t.text for t in self.ahead(3))
        ):
            self.raw("[", "]")
        if name in ("array", "subarray", "alignat", "alignedat", "IEEEeqnarray", "tabular", "empheq"):
            self.raw()
        inner = self.sequence(font, "\\end")
        self.raw()
        if "cases" in name:
            return [Item("\\cases", start, self.end, args=(inner,))]
        aligned = name in ("array", "matrix") and any(i.text in words.RELATIONS | words.ARROWS for i in inner)
        if name not in words.MATRICES or aligned:
            return inner
        rows = [row for row in split(inner, "\\\\") if row]
        if not any(item.font == "bold" for item in inner) and _CHOICE.fullmatch(";".join(map(plain, rows))):
            return [Item("\\binom", start, self.end, font, tuple(rows))]
        return [Item("\\matrix", start, self.end, font, (inner,), words.MATRICES[name])]


def _like_amsmath(environment: str) -> str:
    """Those of nicematrix, by the names of their models. One between bars may be a determinant."""
    if found := re.fullmatch("([pbB]?)Nice(Array|Matrix)", environment):
        return "array" if found[2] == "Array" else f"{found[1]}matrix"
    return environment


def _without_open_brace(items: list[Item]) -> list[Item]:
    """An open brace holds cases or, with no relation before it and no condition, a system."""
    opened: list[int] = []
    for place, item in enumerate(items):
        if item.text == "\\{":
            opened.append(place)
        elif item.text == "\\}" and opened:
            opened.pop()
    if not opened or not any(item.text in ("\\\\", "\\matrix") for item in items[opened[-1] :]):
        return items
    before, (brace, *inner) = items[: opened[-1]], items[opened[-1] :]
    last = next((item.text for item in reversed(before) if item.text not in ("&", "\\\\", "\\quad")), "")
    has_conditions = any(item.text in (*words.ORDERS, "\\text", "\\in", "!=", ",") for item in inner)
    if has_conditions or (last and last not in (*words.ARROWS, "\\text", ":", ",")):
        return [*before, Item("\\cases", brace.start, inner[-1].end, args=(inner,))]
    return [*before, *inner]


def _simple(item: Item) -> Item:
    """A command without arguments. Those of a missing preamble are read by their usual meanings."""
    name = item.text[1:]
    if item.text[0] != "\\" or item.letter or item.text in _NOT_BOLD or item.text in words.RELATIONS:
        return item
    if name in ("E", "V", "EE", "Ex"):
        return item._replace(text=name[0], font="bb")
    if name in ("R", "RR", "Real", "reals", "Reals", "real", "Re", "N"):
        return item._replace(text=name[0].upper(), font="bb")
    if name.lower() in words.FUNCTIONS.keys() - {"e", "v"} or name in words.SCALAR_FUNCTIONS or name == "Pr":
        return item._replace(text="\\word", word=name)
    if found := _BOLD_MACRO.fullmatch(item.text):
        for letter in (found[1] or found[2], name[:-1]):
            if len(letter) == 1 or "\\" + letter in words.LETTERS:
                return item._replace(text=letter if len(letter) == 1 else "\\" + letter, font="bold")
    return item


def _join(items: list[Item]) -> list[Item]:
    """Joins the letters of a word such as `Var` or `RSS`, and the two halves of a sign such as `:=`."""
    joined: list[Item] = []
    position = 0
    while position < len(items):
        first, stop = items[position], position + 1
        while first.text.isalpha() and stop < len(items) and _continues(items[stop - 1], items[stop]):
            stop += 1
        run, position = items[position:stop], stop
        text = "".join(item.text for item in run)
        called = stop < len(items) and items[stop].text in ("(", "[", "\\{", "_", "^", "|")
        cut = len(run)
        if (
            (len(run) > 1 and first.font != "bold" and _ACRONYM.fullmatch(text))
            or (len(run) > 1 and first.font in ("upright", "plain") and not (text.isupper() and len(run) < 3))
            or (len(run) > 1 and first.font == "cal" and called)
            or (first.font != "bold" and _FUNCTION.fullmatch(text))
        ):
            cut = 0
        elif called and (found := _RUN.search(text)):
            cut = found.start()
        if text == "." and joined and joined[-1].text in (".", "\\dots") and joined[-1].end >= first.start:
            joined[-1] = Item("\\dots", joined[-1].start, first.end)
            continue
        if joined and joined[-1].text + text in (":=", "=:", "<=", ">=", "||", "\\not=", "=="):
            sign = joined[-1].text + text
            sign = {"=:": ":=", "||": "\\|", "\\not=": "!=", "==": "="}.get(sign, sign)
            if sign != "\\|" or joined[-1].end >= first.start:
                joined[-1] = Item(sign, joined[-1].start, first.end)
                continue
        joined += run[:cut]
        if cut < len(run):
            kind = "\\text" if _REMARKS.fullmatch(text) else "\\word"
            joined.append(Item(kind, run[cut].start, run[-1].end, word=text[cut:]))
    return joined


def _continues(left: Item, right: Item) -> bool:
    alike = left.font == right.font or (left.font == "bb" and left.text + right.text in ("Va", "Co"))
    return right.text.isalpha() and alike and left.end >= right.start


def read_items(tokens: Sequence[Token]) -> list[Item]:
    return _Reader(tokens).sequence("", "")
