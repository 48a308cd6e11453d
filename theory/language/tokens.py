"""Text to tokens. Greek letters and typographic signs are read as their plain spellings."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from theory.language.source import Problem, Source, Span

_SIGNS = {
    **dict.fromkeys("′’‘´ʹᵀ⊤", "'"),
    **dict.fromkeys("−–‐‑", "-"),
    **dict.fromkeys("·⋅∗", "*"),
    **dict.fromkeys("≤⩽⪯≼≦", "<="),
    **dict.fromkeys("≥⩾⪰≽≧", ">="),
    **dict.fromkeys(("⇒", "⟹", "==>"), "=>"),
    **dict.fromkeys(("⇔", "⟺", "<==>"), "<=>"),
    "≺": "<",
    "≻": ">",
    "≠": "!=",
    "×": "×",
    "==": "=",
    ":=": "=",
    "**": "^",
    "{": "(",
    "}": ")",
}
_GREEK = "α-ωΑ-ΡΣ-Ωϵϑϕµ"
_TOKEN = re.compile(
    rf"""(?P<skip>[\s\ufeff\u200b]+|\#[^\r\n]*)
    |(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |(?P<name>(?:[A-Za-z_][A-Za-z0-9]*|[{_GREEK}][0-9]*)(?:_[A-Za-z0-9_{_GREEK}]*)?[₀-₉]*)
    |(?P<raised>⁻?[⁰¹²³⁴-⁹]+|⁺)
    |(?P<sign><==?>|==?>|[<>!=:]=|\*\*|[-+*/^'()\[\],;:=<>]|[{"".join(s for s in _SIGNS if len(s) == 1)}])""",
    re.VERBOSE,
)


class Token(NamedTuple):
    kind: str  # number, name, sign or end
    text: str
    start: int
    end: int


def _plain(character: str) -> str:
    character = unicodedata.normalize("NFKC", character)
    if character.isascii():
        return character
    word = unicodedata.name(character).split()[-1].replace("LAMDA", "LAMBDA")
    return word.capitalize() if character.isupper() else word.lower()


def tokenize(source: Source, start: int, end: int) -> Iterator[Token]:
    """The tokens of a stretch of the source, closed by an `end` token."""
    last = start
    while start < end:
        match = _TOKEN.match(source.text, start, end)
        if match is None:
            message = f"`{source.text[start]}` has no meaning in the claim language"
            raise Problem("syntax", message, Span(source, start, start + 1))
        kind, text, stop = str(match.lastgroup), match.group(), match.end()
        if kind == "raised":
            plain = unicodedata.normalize("NFKC", text)
            yield Token("sign", "^", start, start)
            if not plain[0].isdigit():
                yield Token("sign", _SIGNS.get(plain[0], plain[0]), start, start + 1)
            if digits := plain.lstrip("−+"):
                yield Token("number", digits, stop - len(digits), stop)
        elif kind == "name":
            yield Token(kind, text if text.isascii() else "".join(map(_plain, text)), start, stop)
        elif kind != "skip":
            yield Token(kind, _SIGNS.get(text, text), start, stop)
        start, last = stop, last if kind == "skip" else stop
    yield Token("end", "", last, last)
