"""LaTeX tokens, macro definitions and their expansion. What a macro produces has the place of its call."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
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


class MacroDefinition(NamedTuple):
    name: str
    macro: Macro
    start: int
    end: int
    weak: bool = False  # it yields to an earlier definition


_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|%[^\r\n]*|#[1-9]|&(?:amp|lt|gt);|\s+|.", re.S)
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
_HEAD = re.compile(
    r"""\\(?P<kind>(?:re)?newcommand|providecommand|DeclareRobustCommand|DeclareMathOperator
        |DeclarePairedDelimiter)\*?\s*\{?\s*(?P<name>\\[a-zA-Z]+|\\[0-9])\s*\}?
        (?:\s*\[(?P<count>\d)\](?:\s*\[(?P<default>[^\]\n]{0,80})\])?)?\s*(?=[{\\])
    |\\[gex]?def\s*(?P<plain>\\[a-zA-Z]+|\\[0-9])\s*(?P<marks>(?:\#\d){0,9})\s*(?=\{)
    |\\let\s*(?P<alias>\\[a-zA-Z]+)\s*=?\s*(?=\\[a-zA-Z])""",
    re.X,
)
_MATHJAX = re.compile(
    r"""(?<![\w\\])["']?\\{0,2}([a-zA-Z]+)["']?[ \t]*:[ \t]*\[?[ \t]*"""
    r"""(["'])([^"'\n]*\\[^"'\n]*)\2(?:\s*,\s*(\d))?"""
)


@lru_cache(maxsize=4096)
def _plain(text: str) -> str:
    if text.isspace():
        return " "
    if len(text) == 1 and (name := unicodedata.name(text, "")).startswith("GREEK"):
        word = name.replace(" SYMBOL", "").split()[-1].replace("LAMDA", "LAMBDA")
        return "\\" + (word.capitalize() if text.isupper() else word.lower())
    return _SPELLINGS.get(text, text)


def tokenize(text: str, start: int, end: int) -> list[Token]:
    return [Token(_plain(m[0]), *m.span()) for m in _TOKEN.finditer(text, start, end) if m[0][0] != "%"]


def _texts(text: str) -> tuple[str, ...]:
    return tuple(token.text for token in tokenize(text, 0, len(text)))


def group_end(text: str, start: int, most: int = limits.MACRO_CHARACTERS) -> int | None:
    """Where the braced group or the single token at `start` ends."""
    depth = 0
    for token in _TOKEN.finditer(text, start, start + most):
        depth += (token[0] == "{") - (token[0] == "}")
        if depth <= 0 and not token[0].isspace():
            return token.end()
    return None


def find_definitions(text: str) -> Iterator[MacroDefinition]:
    """Each definition in a text. One whose braces do not close is passed over."""
    position, spent = 0, 0
    while (head := _HEAD.search(text, position)) and spent < 200:
        position, bodies = head.end(), []
        for _ in range(2 if head["kind"] == "DeclarePairedDelimiter" else 1):
            if end := group_end(text, position):
                bodies.append(re.sub(r"^\{(.*)\}$", r"\1", text[position:end].strip(), flags=re.S))
                position = end
        if not end:
            spent += 1
            continue
        body, count = "#1".join(bodies), int(head["count"] or len(head["marks"] or "") // 2)
        if head["kind"] == "DeclareMathOperator":
            body = f"\\operatorname{{{body}}}"
        name = head["name"] or head["plain"] or head["alias"]
        default = None if head["default"] is None else _texts(head["default"])
        if not head["alias"] or body not in ("\\relax", "\\undefined"):
            # A \let keeps the meaning that its target had before any redefinition.
            texts = ("\\noexpand", body) if head["alias"] else _texts(body)
            macro = Macro(texts, count + len(bodies) - 1, default)
            yield MacroDefinition(name, macro, head.start(), end, head["kind"] == "providecommand")


def define(macros: dict[str, Macro], definition: MacroDefinition) -> None:
    macro = definition.macro
    if macro.body[:1] == ("\\noexpand",):
        macro = macros.get(macro.body[-1], macro)
    if not (definition.weak and definition.name in macros):
        macros[definition.name] = macro


def mathjax_macros(text: str) -> dict[str, Macro]:
    """The macros of a MathJax or KaTeX configuration, such as `vx: ["\\\\mathbf{#1}", 1]`."""
    macros = {}
    for name, _, body, _ in _MATHJAX.findall(text):
        count = max(map(int, re.findall(r"#(\d)", body)), default=0)
        macros["\\" + name] = Macro(_texts(body.replace("\\\\", "\\")), count)
    return macros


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
