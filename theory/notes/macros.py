"""LaTeX tokens, macro definitions and their expansion. What a macro produces has the place of its call."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from theory.notes import limits


class Unreadable(Exception):
    """Why a piece of mathematics is skipped."""


class Token(NamedTuple):
    text: str
    start: int
    end: int


class Macro(NamedTuple):
    body: tuple[str, ...]
    arity: int = 0
    default: tuple[str, ...] | None = None  # of an optional first argument
    caption: str = ""  # of an environment that `\newtheorem` makes


TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|%[^\r\n]*|#[1-9]|&(?:amp|lt|gt);|\s+|.", re.S)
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


def tokenize(text: str, start: int = 0, end: int | None = None, *, offset: int = 0) -> list[Token]:
    """`offset` is the place of the text in its passage."""
    found = TOKEN.finditer(text, start, len(text) if end is None else end)
    return [Token(_plain(m[0]), m.start() + offset, m.end() + offset) for m in found if m[0][0] != "%"]


_Pending = list[tuple[Token, int]]  # the tokens still to read, last first, each with its depth in macros


def _argument(pending: _Pending, name: str, closer: str = "}") -> _Pending:
    taken: _Pending = []
    depth = 0
    while pending:
        taken.append(pending.pop())
        text = taken[-1][0].text
        depth += (text == "{") - (text == "}")
        if depth < 0:
            break
        if depth == 0 and (closer == "}" or text == closer):
            return taken
    raise Unreadable(f"an argument of `{name}` is missing, or its braces are unbalanced")


def _next(pending: _Pending) -> str:
    while pending and pending[-1][0].text == " ":
        pending.pop()
    return pending[-1][0].text if pending else ""


def expand(tokens: list[Token], macros: Mapping[str, Macro]) -> list[Token]:
    """The tokens with every macro written out."""
    pending: _Pending = [(token, 0) for token in reversed(tokens)]
    done: list[Token] = []
    produced = 0
    while pending:
        token, depth = pending.pop()
        if token.text == "\\noexpand" and pending:
            done.append(pending.pop()[0])
            continue
        if (macro := macros.get(token.text)) is None:
            done.append(token)
            continue
        arguments: list[_Pending] = []
        end = token.end
        if macro.arity and _next(pending) == "*":
            pending.pop()
        for number in range(macro.arity):
            optional = number == 0 and macro.default is not None
            if _next(pending) != "[" and optional:
                arguments.append([(token._replace(text=text), depth + 1) for text in macro.default or ()])
                continue
            taken = _argument(pending, token.text, "]" if optional else "}")
            end = max(end, taken[-1][0].end)
            arguments.append(taken[1:-1] if len(taken) > 1 else taken)
        body: _Pending = []
        for text in macro.body:
            if text[0] == "#" and text[1:].isdigit() and int(text[1:]) <= len(arguments):
                body += arguments[int(text[1:]) - 1]
            else:
                body.append((Token(text, token.start, end), depth + 1))
            if depth > limits.MACRO_DEPTH or produced + len(body) > limits.EXPANSION:
                raise Unreadable(
                    f"the macro `{token.text}` recurses, or grows past {limits.EXPANSION:,} tokens"
                )
        produced += len(body) + 1
        pending += reversed(body)
    return done
