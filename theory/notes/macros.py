"""LaTeX tokens, macros, and the stream from which a macro takes its arguments."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import accumulate
from typing import NamedTuple

from theory.notes import limits

NO_VALUE, PRESENT, ABSENT = "\\NoValue", "\\BooleanTrue", "\\BooleanFalse"


class Unreadable(Exception):
    """Why a piece of mathematics is skipped."""


class Token(NamedTuple):
    text: str
    start: int
    end: int


_new_token = partial(tuple.__new__, Token)  # twice as fast as `Token`, and a book has many


class Parameter(NamedTuple):
    """With an `opener` it is optional, and with no `closer` besides it is a flag, such as a star."""

    opener: str = ""
    closer: tuple[str, ...] = ()
    default: tuple[str, ...] = (NO_VALUE,)


class Macro(NamedTuple):
    body: tuple[str, ...]
    parameters: tuple[Parameter, ...] = ()
    prefix: tuple[str, ...] = ()  # what must follow its name, as in `\def\f(#1)`
    caption: str = ""  # of an environment that `\newtheorem` makes, or of a sign from a font


_TOKEN = re.compile(r"\\@*[a-zA-Z][a-zA-Z@]*|\\.|%[^\r\n]*|#[1-9]|&(?:amp|lt|gt);|\s+|.", re.S)
_SPELLINGS = {
    "&amp;": "&",
    "&lt;": "<",
    "&gt;": ">",
    "\\_": "_",
    "\\^": "^",
    "\\*": "*",
    "−": "-",
    "–": "-",
    "∗": "*",
    "′": "'",
    "’": "'",
    "≤": "\\le",
    "≥": "\\ge",
    "≠": "\\ne",
    "×": "\\times",
    "·": "\\cdot",
    "⋅": "\\cdot",
    "∼": "\\sim",
    "∈": "\\in",
    "⊤": "\\top",
    "∑": "\\sum",
    "⊗": "\\otimes",
    "‖": "\\|",
    "…": "\\dots",
    "⇒": "\\implies",
    "⇔": "\\iff",
    "≈": "\\approx",
    "\u200b": " ",
    "\ufeff": " ",
}


@lru_cache(maxsize=4096)
def _plain(text: str) -> str:
    if text.isspace():
        return " "
    if len(text) == 1 and (name := unicodedata.name(text, "")).startswith("GREEK"):
        word = name.replace(" SYMBOL", "").split()[-1].replace("LAMDA", "LAMBDA")
        return "\\" + (word.capitalize() if text.isupper() else word.lower())
    return _SPELLINGS.get(text, text)


def tokens_in(text: str, start: int, end: int) -> Iterator[Token]:
    """One at a time, for a reader that stops early."""
    for found in _TOKEN.finditer(text, start, end):
        if found[0][0] != "%":
            yield Token(_plain(found[0]), *found.span())


def tokenize(text: str, offset: int = 0) -> list[Token]:
    """`offset` is the place of the text in its passage."""
    written = _TOKEN.findall(text)
    places = list(accumulate(map(len, written), initial=offset))
    tokens = list(map(_new_token, zip(map(_plain, written), places, places[1:], strict=False)))
    return [token for token in tokens if token.text[0] != "%"] if "%" in text else tokens


def texts_of(text: str) -> tuple[str, ...]:
    return tuple(token.text for token in tokenize(text))


def group_end(text: str, start: int, most: int = limits.MACRO_CHARACTERS) -> int | None:
    """Where the braced group or the single token at `start` ends."""
    depth = 0
    for token in _TOKEN.finditer(text, start, start + most):
        depth += (token[0] == "{") - (token[0] == "}")
        if depth <= 0 and not token[0].isspace():
            return token.end()
    return None


class Pending(NamedTuple):
    token: Token
    depth: int  # in macros


def spelled(taken: Iterable[Pending]) -> tuple[str, ...]:
    return tuple(each.token.text for each in taken)


def word(taken: Iterable[Pending]) -> str:
    return "".join(spelled(taken)).strip()


class Stream:
    """The tokens still to read: those that macros have put back, and then those of the text."""

    def __init__(self, tokens: Iterable[Token]) -> None:
        self.source = iter(tokens)
        self.pending: list[Pending] = []  # the next one last
        self.end = 0  # of the furthest token that was taken
        self.caller = ""

    def peek(self) -> str:
        if not self.pending and (token := next(self.source, None)):
            self.pending.append(Pending(token, 0))
        return self.pending[-1].token.text if self.pending else ""

    def take(self) -> Pending:
        if not self.peek():
            raise Unreadable(f"an argument of `{self.caller}` is missing, or its braces are unbalanced")
        self.end = max(self.end, self.pending[-1].token.end)
        return self.pending.pop()

    def push(self, taken: Sequence[Pending]) -> None:
        self.pending += reversed(taken)

    def follows(self, text: str) -> bool:
        """Whether this comes next. Spaces before it are dropped only if it does."""
        spaces = []
        while self.peek() == " ":
            spaces.append(self.pending.pop())
        if self.peek() != text:
            self.push(spaces)
            return False
        return True

    def skip(self, text: str) -> bool:
        return self.follows(text) and bool(self.take())

    def next_token(self) -> Pending:
        while self.peek() == " ":
            self.take()
        return self.take()

    def argument(self) -> list[Pending]:
        """One token, or what is inside a pair of braces."""
        first = self.next_token()
        if first.token.text == "}":
            raise Unreadable(f"an argument of `{self.caller}` is missing, or its braces are unbalanced")
        return self.until(("}",)) if first.token.text == "{" else [first]

    def until(self, closer: tuple[str, ...], opener: str = "") -> list[Pending]:
        """What comes before the `closer`, which is dropped. Braces or a further `opener` hide one."""
        taken: list[Pending] = []
        braces = nested = 0
        while True:
            taken.append(self.take())
            text = taken[-1].token.text
            if not braces and text == closer[-1] and spelled(taken[-len(closer) :]) == closer:
                if not nested:
                    return taken[: -len(closer)]
                nested -= 1
            elif not braces and text == opener != "{":
                nested += 1
            braces += (text == "{") - (text == "}")
            if braces < 0:
                raise Unreadable(f"an argument of `{self.caller}` is missing, or its braces are unbalanced")

    def optional(self, opener: str = "[", closer: str = "]") -> list[Pending] | None:
        return self.until((closer,), opener) if self.skip(opener) else None
