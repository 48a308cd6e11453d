"""The families of distributions by name, and how a law of one is written: `\\chi^2_{n-p}`, `Bin(n, p)`."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from theory.notes import vocabulary as words
from theory.notes.cursor import OPENERS, SCRIPTS
from theory.notes.items import Item, depths, plain, split

_NAMES = {
    "normal": r"N|MV?N|NID|IN|No|[Nn]orm(?:al)?|Gauss(?:ian)?",
    "chi2": "chi",
    "t": "t",
    "F": "F",
    "Bernoulli": r"[Bb]er(?:n|noulli)?",
    "binomial": r"[Bb]in(?:om|omial)?",
    "Poisson": r"[Pp]o(?:i|iss?|isson)?",
    "geometric": r"[Gg]eo(?:m|metric)?",
    "exponential": r"Exp(?:o|on|onential)?|exponential",
    "gamma": r"Ga|Gam|[Gg]amma",
    "inverse gamma": r"IG|Inv-?Gam(?:ma)?",
    "beta": r"Bet|[Bb]eta",
    "uniform": r"U|[Uu]nif(?:orm)?",
    "Laplace": r"Lap(?:lace)?",
    "Wishart": r"W|Wi|Wish(?:art)?",
    "inverse Wishart": r"IW|Inv-?Wishart",
}
_FAMILIES = {family: re.compile(rf"(?:iid|i\.i\.d\.?)?(?:{names})") for family, names in _NAMES.items()}
SAMPLING = {"chi2": 1, "t": 1, "F": 2}  # the numbers of their degrees of freedom


class Written(NamedTuple):
    """A law as items. The `scale` is the factor before a chi-squared."""

    family: str
    parameters: list[list[Item]]
    scale: list[Item]


def family_of(name: str) -> str:
    return next((family for family, names in _FAMILIES.items() if names.fullmatch(name)), "")


def _is_one_bracket(items: Sequence[Item]) -> bool:
    return len(items) > 1 and items[0].text in OPENERS and all(d for _, d in list(depths(items))[1:-1])


def unbracketed(items: list[Item]) -> list[Item]:
    return items[1:-1] if _is_one_bracket(items) and items[-1].text in words.CLOSERS.values() else items


def read_law(items: list[Item]) -> Written | None:
    """The whole of what follows a `~`, if it is a law of a known family."""
    start = next((i for i, item in enumerate(items) if item.letter == "chi"), 0)
    scale, items = items[:start], items[start:]
    end = next((i for i, item in enumerate(items) if item.text in (*OPENERS, *SCRIPTS)), len(items))
    family, rest = family_of(plain(items[:end])), items[end:]
    scripts = {}
    while rest and rest[0].text in ("_", "^"):
        scripts[rest[0].text], rest = rest[0].args[0], rest[1:]
    if not family or plain(scripts.get("^", [])) != ("2" if family == "chi2" else ""):
        return None
    if family in SAMPLING and "_" in scripts:
        inner = [] if rest else unbracketed(scripts["_"])
    else:
        inner = rest[1:-1] if _is_one_bracket(rest) else []
    halves = (parts[1] for mark in ";|" if len(parts := split(inner, mark)) == 2)
    parameters = split(next(halves, inner), ",")  # without the x of `N(x | m, V)`
    if not all(parameters) or len(parameters) != SAMPLING.get(family, len(parameters)):
        return None
    return Written(family, parameters, scale)


def first_and_last(first: list[Item], last: list[Item]) -> list[Item] | None:
    """`X_i`, for the ends of `X_1, ..., X_n`."""
    if len(first) != 2 or len(last) != 2 or plain(first) != f"{plain(last[:1])}_{{1}}" or last[1].text != "_":
        return None
    (end, *more) = last[1].args[0] or [last[1]]
    if more or not end.letter:
        return None
    return [last[0], last[1]._replace(args=([end._replace(text="t" if end.text == "T" else "i")],))]
