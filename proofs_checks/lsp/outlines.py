"""A claims buffer, statement by statement, with the keys under which its verdicts are remembered."""

from bisect import bisect_right
from dataclasses import dataclass
from hashlib import sha256

from theory.language import Document, Problem, Scope, Source, Span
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
    places: range  # of the claims that it makes or includes, among those that were read
    meaning: bytes
    context: bytes

    @property
    def has_claims(self) -> bool:
        return self.word in CLAIMING or bool(self.places)


def _digest(before: bytes, text: str) -> bytes:
    return sha256(before + text.encode(errors="surrogatepass")).digest()


class Outline:
    """Reading the claims takes most of the time, and no other line depends on them, so that may wait."""

    def __init__(self, source: Source, strict: bool = False, read_claims: bool = False) -> None:
        self.source, self.document = source, Document()
        self.entries: list[Entry] = []
        document = self.document
        declared = context = start = _digest(b"", f"strict {strict}")
        for word, span in split_statements(Span(source, 0, len(source.text))):
            claims, problems = len(document.claims), len(document.problems)
            included = len(document.included_sources)
            if read_claims or word not in CLAIMING:
                read_statement(document, word, span)
            if word == "section":
                declared = context = start
            faults = tuple(document.problems[problems:])
            sources = tuple(document.included_sources[included:])
            # A fault counts with its line, which the claims below it name.
            said = repr([span.text, *map(str, faults), *(each.text for each in sources)])
            meaning, context = _digest(declared, said), _digest(context, said)
            if word not in CLAIMING:
                declared = meaning
            places = range(claims, len(document.claims))
            self.entries.append(Entry(word, span, document.scope, faults, sources, places, meaning, context))

    def entry_at(self, offset: int) -> Entry | None:
        place = bisect_right(self.entries, offset, key=lambda entry: entry.span.start)
        return self.entries[place - 1] if place and offset <= self.entries[place - 1].span.end else None
