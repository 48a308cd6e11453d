"""What a cell's text means: a name, a level or a number."""

import difflib
import math
import re
import unicodedata
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from numeric.inputs import Array

Texts: TypeAlias = NDArray[Any]  # of NumPy's variable-width strings
TEXT = np.dtypes.StringDType()
RUN = 10_000  # texts

_MISSING = re.compile(r"|NA|[Nn]/[Aa]|#N/A|NaN|nan|NULL|null|<NA>|\.[A-Za-z_]?")
_WHOLE = re.compile(r"(-?\d+)[.,]0")
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][+-]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
FORMULA_STARTS = "=+-@"
_FORMULA = re.compile(
    rf"\s*(?:[=@]|(?=[+-])(?!(?:{_NUMBER['.'].pattern}|{_NUMBER[','].pattern}|-[Ii]nf) ?%?\s*\Z))"
)
_PLAIN = {mark: str.maketrans(mark, ".", f"{group} '’") for mark, group in (".,", ",.")}


def tidy(text: str) -> str:
    """A label without stray spaces, with accents composed, and with 12.0 as 12. Leading zeros stay."""
    text = unicodedata.normalize("NFC", text.strip().strip("\0"))
    whole = _WHOLE.fullmatch(text)
    return whole[1] if whole else text


def loose(text: str) -> str:
    """A name or label as it is compared when nothing matches it exactly."""
    if text.startswith("'") and is_formula(text[1:]):  # as it was escaped in a file that we wrote
        text = text[1:]
    return " ".join(tidy(unicodedata.normalize("NFKC", text)).casefold().replace("–", "-").split())


def is_missing(text: str) -> bool:
    """Whether a cell is empty, or holds the way that R, Stata, SAS, SQL or Excel write a missing value."""
    return _MISSING.fullmatch(text.strip()) is not None


def is_formula(text: str) -> bool:
    """Whether a spreadsheet may take a text for a formula. A number with a sign is none."""
    return _FORMULA.match(text) is not None


def number(text: str, mark: str) -> float:
    """The number written with this decimal mark and any thousands separators, or NaN if it is none."""
    text = unicodedata.normalize("NFKC", text).strip().replace("−", "-")
    if _NUMBER[mark].fullmatch(text):
        return float(text.translate(_PLAIN[mark]))
    return {"true": 1.0, "false": 0.0}.get(text.lower(), math.nan)


def any_has(texts: Texts, character: str) -> bool:
    return bool((np.strings.find(texts, character) >= 0).any())


def numbers(texts: Texts, mark: str) -> Array:
    """`number` of each text, at NumPy's speed for each run of them that are all plain or missing."""
    values = np.empty(len(texts))
    for start in range(0, len(texts), RUN):
        run = texts[start : start + RUN]
        try:
            values[start : start + RUN] = _plain_numbers(run, mark)
        except ValueError:
            values[start : start + RUN] = [number(text, mark) for text in run.tolist()]
    return values


def _plain_numbers(texts: Texts, mark: str) -> Array:
    if any_has(texts, "_") or (mark == "," and any_has(texts, ".")):
        raise ValueError("NumPy would read these in a way that `number` does not")
    if mark == ",":
        texts = np.strings.replace(texts, ",", ".")
    try:
        return texts.astype(np.float64)
    except ValueError:
        return np.where((texts == "") | (texts == "NA") | (texts == "."), "nan", texts).astype(np.float64)


def cell_text(value: Any) -> str:
    """A typed cell as text that reads back as the same value."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def suggestion(text: str, choices: Iterable[str]) -> str:
    """The end of a message about a name that matched nothing: the nearest choice, or the first few."""
    by_key = {loose(choice): choice for choice in choices}
    near = difflib.get_close_matches(loose(text), by_key, n=1)
    if near:
        return f"did you mean {by_key[near[0]]!r}?"
    shown = list(by_key.values())
    return "it has " + ", ".join(map(repr, shown[:12])) + (", ..." if len(shown) > 12 else "")
