"""A claims buffer, statement by statement, with the keys under which its verdicts are remembered."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from theory.language import Claim, Document, Problem, Scope, Source, Span
from theory.language.reader import read_statement, split_statements

CLAIMING = ("claim", "slip", "find")


@dataclass(frozen=True)
class Entry:
    """One statement, and what is in force once it has been read.

    Whether it is true depends only on its `meaning`: its text, and that of the declarations above it in its
    section. What a search finds also depends on the claims above, which are lemmas: `context` has them too.
    """

    word: str
    span: Span
    scope: Scope
    problems: tuple[Problem, ...]
    included: tuple[Source, ...]
    places: range  # of the claims that it makes or includes
    meaning: bytes
    context: bytes


def _digest(before: bytes, text: str) -> bytes:
    return sha256(before + text.encode(errors="surrogatepass")).digest()


class _Claims(Sequence[Claim]):
    """Reading claims takes most of the time, and no other line depends on them, so each waits its turn."""

    def __init__(self) -> None:
        self.items: list[Claim | Entry] = []

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, place: Any) -> Any:
        item = self.items[place]
        if isinstance(item, Entry):
            document = Document()
            document.scope = item.scope
            read_statement(document, item.word, item.span)
            self.items[place] = document.claims[0]
        return self.items[place]


class Outline:
    def __init__(self, source: Source, strict: bool = False) -> None:
        self.source, self.claims = source, _Claims()
        self.entries: list[Entry] = []
        document = Document()
        declared = context = start = _digest(b"", f"strict {strict}")
        for word, span in split_statements(Span(source, 0, len(source.text))):
            claims, problems = len(document.claims), len(document.problems)
            included = len(document.included_sources)
            if word not in CLAIMING:
                read_statement(document, word, span)
            if word == "section":
                declared = context = start
            faults, sources = tuple(document.problems[problems:]), tuple(document.included_sources[included:])
            # A fault counts with its line, which the claims below it name.
            said = repr([span.text, *map(str, faults), *(each.text for each in sources)])
            meaning, context = _digest(declared, said), _digest(context, said)
            if word not in CLAIMING:
                declared = meaning
            count = 1 if word in CLAIMING else len(document.claims) - claims
            places = range(len(self.claims), len(self.claims) + count)
            entry = Entry(word, span, document.scope, faults, sources, places, meaning, context)
            self.entries.append(entry)
            self.claims.items += [entry] if word in CLAIMING else document.claims[claims:]
        self.problems = document.problems

    def entry_at(self, offset: int) -> Entry | None:
        place = bisect_right(self.entries, offset, key=lambda entry: entry.span.start)
        return self.entries[place - 1] if place and offset <= self.entries[place - 1].span.end else None
