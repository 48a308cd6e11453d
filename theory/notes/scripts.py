"""What a subscript or superscript says: a size, a shape, an operator or a label."""

import re
from collections.abc import Sequence
from fractions import Fraction
from itertools import groupby

from theory.language import Size
from theory.notes import vocabulary as words
from theory.notes.items import Item, depths, flat, plain, split, tokens_of

_NUMBER = re.compile(r"(-?)(?:(\d{1,2})|frac\{(\d)\}\{([24])\}|(\d)/([24])|0?\.(5))")
_SIGNS = str.maketrans({"*": "star", "+": "plus", "-": "minus"})
_STEPS = frozenset("ijklmrst")  # raised, these number the steps of an iteration
RAISED = frozenset(
    ["p", "q", "r", "t", "alpha", "gamma", "delta", "lambda", "phi", "pi", "rho", "sigma", "tau"]
)
_EXPONENTS = frozenset(["a", "b", "n", "p", "x", "y", "alpha", "beta", "gamma", "nu"])
_WORD = re.compile(r"(?![ijklt]+$|[ijk](?!n)[^aeiouA-Z]{2,3}$)[A-Za-z]{3,}")  # but not `ijk` or `igt`


def read_size(items: Sequence[Item], depth: int = 0) -> Size | None:
    """A polynomial in letters, such as `n_1 + 2 p`."""
    total, product, sign, position = Size(()), None, 1, 0
    while position < len(items) < 20:
        item, factor = items[position], None
        position += 1
        if item.text in ("+", "-") and product is not None:
            total, product, sign = total + product, None, 1 if item.text == "+" else -1
            continue
        if item.letter and (len(item.letter) == 1 or item.letter == "ell"):
            name = item.letter
            if position < len(items) and items[position].text == "_":
                name += "_" + re.sub(r"[^A-Za-z0-9]", "", plain(items[position].args[0]).translate(_SIGNS))
                position += 1
            if re.fullmatch(r"\([a-z]\)", plain(items[position : position + 3])):
                return None  # N(t) is no product
            factor = Size.of(name)
        elif item.text.isascii() and item.text.isdigit():
            digits = item.text
            while position < len(items) and items[position].text in tuple("0123456789"):
                digits, position = digits + items[position].text, position + 1
            factor = Size.of(int(digits)) if int(digits) else None
        elif item.text == "(" and depth < 2:
            end = next((i for i in range(position, len(items)) if items[i].text == ")"), 0)
            factor, position = read_size(items[position:end], depth + 1), end + 1
        if factor is None:
            return None
        product = (product or Size.of(sign)) * factor
    return None if product is None else total + product


def read_dimensions(items: Sequence[Item]) -> tuple[Size, Size] | None:
    """The two sizes of `n \\times p`."""
    if len(items) > 4 and (items[0].text, items[-1].text) in (("(", ")"), ("[", "]")):
        items = items[1:-1] if len(split(items, "\\times")) == 1 else items
    parts = split(items, "\\times")
    if len(parts) == 1 and len(items) > 2:
        parts = split(items, "x")
    if len(parts) != 2:
        return None
    rows, cols = map(read_size, parts)
    return (rows, cols) if rows and cols else None


def read_exponent(items: Sequence[Item], base: Item | None = None) -> tuple[str, list[str | Fraction]]:
    """A superscript as a label, and operators: `transpose`, `pinv` or a power. `base` is a bare letter."""
    text = plain(items)
    if text in words.TRANSPOSES:
        return "", ["transpose"]
    if text == "+" and base and base.letter[:1].islower():
        return text, []  # a positive part, or the next iterate
    if text in ("+", "dagger"):
        return "", ["pinv"]
    if base and (
        re.fullmatch(r"0\d?", text) or (base.letter[:1].isupper() and re.fullmatch("[1-3]{2}", text))
    ):
        return text, []
    if found := _NUMBER.fullmatch(text):
        above = found[2] or found[3] or found[5] or 1
        return "", [Fraction(int(f"{found[1]}{above}"), int(found[4] or found[6] or (2 if found[7] else 1)))]
    if len(items) > 1 and plain(items[-1:]) in words.TRANSPOSES:
        if plain(items[:-1]) in ("-", "-1"):
            return "", [Fraction(-1), "transpose"]
        if base and items[-2].text in ("*", ")", "\\word"):
            return plain(items[:-1]), ["transpose"]
    if len(items) == 1 and items[0].text == "^" and items[0].args:
        return read_exponent(items[0].args[0], base)
    return text, []


def script_tokens(items: Sequence[Item]) -> tuple[str, ...]:
    """The letters, digits and signs of a subscript or a label. Three letters in a row are a word."""
    tokens: list[str] = []
    for is_latin, run in groupby(tokens_of(items), lambda token: len(token) == 1 and token.isalpha()):
        letters = list(run)
        tokens += ["".join(letters)] if is_latin and _WORD.fullmatch("".join(letters)) else letters
    return tuple(tokens)


def is_mark(script: Sequence[Item]) -> bool:
    """Whether a superscript cannot be an exponent: `*`, a word, `(k)`, a capital."""
    if not script or any(item.word or item.text in ("*", ",", "|", "\\perp") for item in script):
        return True
    enclosed = script[0].text in ("(", "[") and all(depth for _, depth in list(depths(script))[1:-1])
    if enclosed or script[-1].text in words.OPERATORS or plain(script[-1:]) in words.TRANSPOSES - {"t"}:
        return True
    return (
        len(script) == 1
        and script[0].text not in ("N", "K")
        and (script[0].text in ("c", "g") or not (script[0].args or script[0].letter.islower()))
    )


def is_exponent(script: Sequence[Item], base: Item) -> bool:
    """Whether a superscript on a bare letter is surely a power. Else it is part of the name."""
    letters = {item.letter for item in flat(script) if item.letter}
    if base.font or base.word or is_mark(script) or len(script_tokens(script)) < len(tokens_of(script)):
        return not letters and script[:1] != [] and script[0].text == "\\frac"
    if letters <= _STEPS:
        return base.letter in RAISED or (not letters and "/" in plain(script))
    arithmetic = any(item.text in ("+", "-", "/", "\\frac") for item in script)
    return arithmetic or (base.letter.islower() and (base.letter in RAISED or script[0].letter in _EXPONENTS))
