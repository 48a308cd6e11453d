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
    **dict.fromkeys("∈⊆⊂", "in"),
    "∼": "~",
    "∣": "|",
    "∀": "forall",
    "∃": "exists",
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
_ACCENTS = {"\u0302": "_hat", "\u0303": "_tilde", "\u0304": "_bar", "\u0305": "_bar"}
_MARK = f"[{''.join(_ACCENTS)}]"
_WITH_MARK = "ÂÊÎÔÛĈĜĤĴŜŴŶẐâêîôûĉĝĥĵŝŵŷẑÃẼĨÑÕŨṼỸãẽĩñõũṽỹĀĒḠĪŌŪȲāēḡīōūȳᾱ"
# What to write for a sign that people bring from print, from LaTeX or from a programming language.
_INSTEAD = {
    **dict.fromkeys("‖∥", "write `norm(x)`"),
    **dict.fromkeys("⊙∘", "write `hadamard(A, B)`"),
    **dict.fromkeys("@%", "write a product as `A B`; a comment starts with #"),
    **dict.fromkeys("&∧", "write `and`"),
    **dict.fromkeys("½¼¾÷", "write a fraction as `1/2`"),
    **dict.fromkeys("\\$", "write `beta` or `β` without LaTeX, or check the notes themselves"),
    "⊗": "write `kron(A, B)`",
    "√": "write `sqrt(A)`",
    "†": "write `A^+` for the Moore-Penrose inverse, or `A'` for the transpose",
    ".": "write `A'` for the transpose and `A B` for a product, and end with no full stop",
    "→": "write `=>`",
}
_ONE_CHARACTER = "".join(sign for sign in _SIGNS if len(sign) == 1)
_TOKEN = re.compile(
    rf"""(?P<skip>[\s\ufeff\u200b]+|\#[^\r\n]*)
    |(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |(?P<name>(?:(?:[A-Za-z]{_MARK}|[{_GREEK}]{_MARK}?|[{_WITH_MARK}])[0-9]*|[A-Za-z_](?:[A-Za-z0-9](?!{_MARK}))*)
        (?:_[A-Za-z0-9_{_GREEK}]*)?[₀-₉]*)
    |(?P<raised>⁻?[⁰¹²³⁴-⁹]+|[⁺⁻])
    |(?P<sign><==?>|==?>|[<>!=:]=|\*\*|[-+*/^'()\[\],;:=<>~|]|[{_ONE_CHARACTER}])""",
    re.VERBOSE,
)


class Token(NamedTuple):
    kind: str  # number, name, sign or end
    text: str
    start: int
    end: int


def _plain(character: str) -> str:
    if character.isascii() or character in _ACCENTS:
        return _ACCENTS.get(character, character)
    word = unicodedata.name(character).split()[-1].replace("LAMDA", "LAMBDA")
    return word.capitalize() if character.isupper() else word.lower()


def _spelled(name: str) -> str:
    """A beta with a hat and a subscript 1 is `beta_hat_1`."""
    return "".join(map(_plain, re.sub(rf"(?<={_MARK})(?=\d)", "_", unicodedata.normalize("NFKD", name))))


def tokenize(source: Source, start: int, end: int) -> Iterator[Token]:
    """The tokens of a stretch of the source, closed by an `end` token."""
    last = start
    while start < end:
        match = _TOKEN.match(source.text, start, end)
        if match is None:
            message = f"`{source.text[start]}` has no meaning in the claim language"
            advice = _INSTEAD.get(source.text[start], "")
            raise Problem("syntax", message, Span(source, start, start + 1), advice)
        kind, text, stop = str(match.lastgroup), match.group(), match.end()
        if kind == "raised":
            plain = unicodedata.normalize("NFKC", text)
            yield Token("sign", "^", start, start)
            if not plain[0].isdigit():
                yield Token("sign", _SIGNS.get(plain[0], plain[0]), start, start + 1)
            if digits := plain.lstrip("−+"):
                yield Token("number", digits, stop - len(digits), stop)
        elif kind == "name":
            yield Token(kind, text if text.isascii() else _spelled(text), start, stop)
        elif kind != "skip":
            yield Token(kind, _SIGNS.get(text, text), start, stop)
        start, last = stop, last if kind == "skip" else stop
    yield Token("end", "", last, last)
