"""Prose with mathematics in it, taken apart so that each formula can be typeset."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from theory.language import Problem, Scope, parse_statement, parse_term, show
from theory.language.layout import GREEK, Printable
from theory.language.operators import FUNCTIONS

Piece = str | Printable
LONGEST_BARE = 40  # words of a formula that is not in backquotes
_IDENTIFIER = re.compile(r"[^\W\d]\w*")
_SIGNS = re.compile(r"[\w\s'^+\-*/=<>!~|()\[\],;:.]+")
_CALLED = {*FUNCTIONS, "ones", "zeros", "col", "chi2", "independent"}
_ENGLISH = {"a", "an", "as", "at", "be", "by", "if", "in", "is", "it", "no", "of", "on", "or", "so", "to"}


class Prose(str):
    """Plain text that remembers where its formulas are. `marked` is the same with each in backquotes."""

    marked: str

    @staticmethod
    def of(marked: str) -> "Prose":
        text = Prose(marked.replace("`", ""))
        text.marked = marked
        return text


def listed(items: Iterable[str]) -> str:
    *first, last = list(dict.fromkeys(items)) or [""]
    return f"{', '.join(first)} and {last}" if first else last


def marked(text: str) -> str:
    return text.marked if isinstance(text, Prose) else text


def _formula(text: str, scope: Scope) -> Printable | None:
    for read in (parse_term, parse_statement):
        with suppress(Problem):
            return read(text, scope.names)
    return None


def _is_symbol(name: str, scope: Scope) -> bool:
    """Whether it could not be taken for a word."""
    if name in _ENGLISH:
        return False
    is_short = len(name) <= 2 or not name.isalpha() or not name[1:].islower()
    return len(name) == 1 or name in GREEK or (name in scope.names and is_short)


def _may_be_mathematics(word: str, scope: Scope) -> bool:
    if not _SIGNS.fullmatch(word) or re.search(r"'s\b|[a-z]{2}-[a-z]|-[a-z]{2}", word):
        return False
    return all(
        _is_symbol(name := found[0], scope)
        or name == "a"
        or name in scope.names
        or (name in _CALLED and word[found.end() :].startswith(("(", "[")))
        for found in _IDENTIFIER.finditer(word)
    )


def _is_formula(text: str, opens_sentence: bool, scope: Scope) -> bool:
    """A run of words that might be prose is left as prose: `a ridge`, or the article in `A penalty`."""
    if re.search(r"[\^'=<>+/~]|\w[(\[]", text):
        return bool(_IDENTIFIER.search(text)) and not text.startswith("a ")
    names = _IDENTIFIER.findall(text)
    is_article = opens_sentence and text.split()[0] == "A"
    return bool(names) and all(_is_symbol(x, scope) for x in names) and not is_article and text[0] != "("


def _bare(text: str, scope: Scope) -> Iterator[Piece]:
    """Finds the formulas that an author left unmarked: each the longest run of words that parses."""
    words, done = list(re.finditer(r"\S+", text)), 0
    for place, first in enumerate(words):
        if first.start() < done:
            continue
        run = []
        for word in words[place : place + LONGEST_BARE]:
            if not _may_be_mathematics(word[0], scope):
                break
            run.append(word)
        opens = text[: first.start()].rstrip()[-1:] in ("", ".")
        for last in reversed(run):
            source = text[first.start() : last.end()].rstrip(".,;:")
            if source and _is_formula(source, opens, scope) and (found := _formula(source, scope)):
                yield from (text[done : first.start()], found)
                done = first.start() + len(source)
                break
    yield text[done:]


def pieces(text: str, scope: Scope) -> tuple[Piece, ...]:
    """Words, and raw terms and statements. What is in backquotes and does not parse stays in them."""
    found: list[Piece] = []
    for place, part in enumerate(re.split(r"`([^`]*)`", marked(text))):
        if place % 2:
            found.append(_formula(part, scope) or f"`{part}`")
        elif isinstance(text, Prose):
            found.append(part)
        else:
            found += _bare(part, scope)
    return tuple(piece for piece in found if piece != "")


def marking(text: str, scope: Scope) -> str:
    """The text with every formula in backquotes."""
    return "".join(piece if isinstance(piece, str) else f"`{show(piece)}`" for piece in pieces(text, scope))
