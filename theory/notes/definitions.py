"""Finds the definitions of macros and environments in a text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from theory.notes import limits
from theory.notes.macros import TOKEN, Macro, tokenize

_HEAD = re.compile(
    r"""\\(?P<kind>(?:re)?newcommand|providecommand|DeclareRobustCommand|DeclareMathOperator
        |DeclarePairedDelimiter)\*?\s*\{?\s*(?P<name>\\[a-zA-Z]+|\\[0-9])\s*\}?
        (?:\s*\[(?P<count>\d)\](?:\s*\[(?P<default>[^\]\n]{0,80})\])?)?\s*(?=[{\\])
    |\\[gex]?def\s*(?P<plain>\\[a-zA-Z]+|\\[0-9])\s*(?P<marks>(?:\#\d){0,9})\s*(?=\{)
    |\\newtheorem\*?\s*\{(?P<theorem>\w+)\}\s*(?:\[\w*\])?\s*\{(?P<caption>[^{}]*)\}
    |\\let\s*(?P<alias>\\[a-zA-Z]+)\s*=?\s*(?=\\[a-zA-Z])""",
    re.X,
)
_MATHJAX = re.compile(
    r"""(?<![\w\\])["']?\\{0,2}([a-zA-Z]+)["']?[ \t]*:[ \t]*\[?[ \t]*"""
    r"""(["'])([^"'\n]*\\[^"'\n]*)\2(?:\s*,\s*(\d))?"""
)


class MacroDefinition(NamedTuple):
    name: str
    macro: Macro
    start: int
    end: int
    weak: bool = False  # it yields to an earlier definition


def _texts(text: str) -> tuple[str, ...]:
    return tuple(token.text for token in tokenize(text, 0, len(text)))


def group_end(text: str, start: int, most: int = limits.MACRO_CHARACTERS) -> int | None:
    """Where the braced group or the single token at `start` ends."""
    depth = 0
    for token in TOKEN.finditer(text, start, start + most):
        depth += (token[0] == "{") - (token[0] == "}")
        if depth <= 0 and not token[0].isspace():
            return token.end()
    return None


def find_definitions(text: str) -> Iterator[MacroDefinition]:
    """Each definition in a text. One whose braces do not close is passed over."""
    position, spent = 0, 0
    while (head := _HEAD.search(text, position)) and spent < 200:
        position, bodies = head.end(), []
        if head["theorem"]:
            yield MacroDefinition(
                f"\\begin{{{head['theorem']}}}", Macro((), caption=head["caption"]), *head.span()
            )
            continue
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
