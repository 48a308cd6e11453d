"""Sums and products that are written with dots: `a_1 x_1 + ... + a_n x_n`."""

from collections.abc import Iterator
from contextlib import suppress

from theory.language import Term, subterms
from theory.language.builders import named
from theory.notes.items import Item
from theory.notes.macros import Unreadable
from theory.notes.scripts import read_size
from theory.notes.substitution import Substitution
from theory.notes.symbols import Notation, Tokens
from theory.notes.trees import Range, differences, names_in, occurrences
from theory.notes.vocabulary import INDEX_LETTERS, is_letter

DOTS = Term("dots")
_MOST_WRITTEN = 3  # terms before the dots


def _last_places(notation: Notation, term: Term) -> Iterator[Tokens]:
    """What in its scripts may be the number of the last term."""
    for name in names_in(term):
        for script in notation.symbol(name).scripts:
            yield script[len(script) - script[::-1].index(",") :] if "," in script else script
            yield from ((token,) for token in script if is_letter(token))


def _is_near(written: list[Term], meant: list[Term]) -> bool:
    """Whether one of two terms is right, and the other is wrong only by a symbol of the first."""
    right, wrong = (0, 1) if written[0] == meant[0] else (1, 0)
    pairs = differences(written[wrong], meant[wrong])
    return written[right] == meant[right] and len(pairs) == 1 and pairs[0][0] in subterms([meant[right]])


def _may_run_over_pairs(last: Term) -> bool:
    """Whether it has one symbol twice, as the last of `a_1 a_1 + a_1 a_2 + ... + a_n a_n` has."""
    return any(occurrences(named(name), last) > 1 for name in names_in(last))


def _fold(notation: Notation, op: str, before: list[Term], last: Term) -> tuple[int, Term] | None:
    """How many of the terms before the dots belong to the series, and the series."""
    letter = next((each for each in INDEX_LETTERS if each not in notation.letters(last)), None)
    if not letter:
        return None
    for place in dict.fromkeys(_last_places(notation, last)):
        size = None if "_" in place else read_size([Item(token, 0, 0) for token in place])
        if not size or not size.names:
            continue
        is_repeated = False
        with suppress(Unreadable):
            *first, general = (
                Substitution(notation, {place: (str(new),)})(last)
                for new in (*range(1, _MOST_WRITTEN + 1), letter)
            )
            is_repeated = len(before) > 1 and _is_near(before[-2:], first[:2])
            if is_repeated and _may_run_over_pairs(last):
                return None
            if not is_repeated:
                for count in range(1, _MOST_WRITTEN + 1):
                    if before[-count:] == first[:count]:
                        return count, Term(op, (general,), Range(str(letter), size), span=last.span)
        if is_repeated:
            raise Unreadable("the two terms before the dots do not count 1, 2 as the last one would have it")
    return None


def folded(notation: Notation, op: str, parts: list[Term]) -> list[Term]:
    """The terms of a `sum` or the factors of a `prod`, with one series for each stretch that has dots."""
    while DOTS in parts:
        at = parts.index(DOTS)
        if not (found := parts[at + 1 :] and _fold(notation, op, parts[:at], parts[at + 1])):
            raise Unreadable("it holds dots")
        count, series = found
        parts = [*parts[: at - count], series, *parts[at + 2 :]]
    return parts
