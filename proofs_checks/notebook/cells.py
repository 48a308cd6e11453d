"""The `%%claims` cells that a kernel has run, in the order in which they are taken to stand.

A kernel sees no notebook, so cells stand in the order of their first runs. Most front ends, like JupyterLab,
say which cell is running and which were deleted, and then a cell that is run again takes its own place.
Others do not, so an edit has to be told from a new cell by what it declares. Where that leaves a doubt,
hypotheses are forgotten rather than kept, and the user is told.
"""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from theory import Model
from theory.language import Problem, Scope, Source, Span
from theory.language.reader import name_and_body, read_statement, split_statements
from theory.language.tokens import tokenize


def _words(span: Span) -> list[str]:
    """Its tokens, as far as it has any."""
    words: list[str] = []
    with suppress(Problem):
        for token in tokenize(span.source, span.start, span.end):
            words.append(token.text)
    return words


def _declared(word: str, span: Span) -> set[str]:
    """The names that a line declares, even if it is faulty. An `include` stands for those of its file."""
    if word == "include":
        return {span.text}
    words = _words(span)[1:]
    if word == "let":
        end = next((place for place, text in enumerate(words) if text in (":", "~")), len(words))
        return set(words[:end]) - {",", ""}
    return set(words[:1]) - {""} if word == "define" else set()


@dataclass(eq=False)
class Cell:
    """`identities` are those that the front end and the user gave it."""

    source: Source
    identities: frozenset[str] = frozenset()
    _last: tuple[Scope, Model] | None = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        self.lines = list(split_statements(Span(self.source, 0, len(self.source.text))))
        self.sections = [place for place, (word, _) in enumerate(self.lines) if word == "section"]
        first, last = (self.sections[0], self.sections[-1]) if self.sections else (len(self.lines), 0)
        # What it declares and uses in the section that it starts in, and declares in the one that it ends in.
        self.head = set[str]().union(*(_declared(*line) for line in self.lines[:first]))
        self.tail = set[str]().union(*(_declared(*line) for line in self.lines[last:]))
        self.uses = {word for _, span in self.lines[:first] for word in _words(span)} - self.head
        self.claims: set[str] = set()  # the names and the statements
        for word, span in self.lines:
            if word in ("claim", "slip", "find"):
                name, body = name_and_body(Span(span.source, span.start + len(word), span.end))
                self.claims.update(filter(None, [name, " ".join(_words(body))]))

    @property
    def assumptions(self) -> list[Span]:
        """Those that reach the cells below."""
        return [span for word, span in self.lines[max(self.sections, default=0) :] if word == "assume"]

    @property
    def is_anonymous(self) -> bool:
        return not (self.identities or self.sections or self.head or self.claims)

    def read(self, scope: Scope) -> Model:
        """Its own lines alone, below these declarations. Only an included file can make that change."""
        if self._last and self._last[0] is scope and all(word != "include" for word, _ in self.lines):
            return self._last[1]
        model = Model()
        model.scope = scope
        for word, span in self.lines:
            read_statement(model, word, span)
        self._last = scope, model
        return model

    def drop_assumptions(self) -> list[Span]:
        spans = self.assumptions
        self.lines, self._last = [line for line in self.lines if line[1] not in spans], None
        return spans

    def counts(self, model: Model) -> bool:
        """A faulty cell bars the claims below it until it is mended, which only one that is known can be."""
        return not model.problems or bool(self.identities or self.sections)


class Reading(NamedTuple):
    above: Model  # the cells above it in its section
    own: Model
    notes: list[str]  # what running it made the kernel forget
    unused: list[Span]  # the assumptions of the cells that are taken to stand below it


class Cells:
    def __init__(self) -> None:
        self.cells: list[Cell] = []
        self._start = Scope()

    def model(self, cells: Iterable[Cell] | None = None) -> Model:
        """Of these cells, or of all."""
        whole = Model()
        whole.scope = self._start
        for cell in self.cells if cells is None else cells:
            if cell.counts(part := cell.read(whole.scope)):
                whole.scope = part.scope
                whole.closed += part.closed
                whole.lines += part.lines
                whole.claims += part.claims
                whole.problems += part.problems
        # A section has collected the claims of every run of its cells.
        section = whole.scope.section
        section.claims[:] = [claim for claim in whole.claims if claim.scope.section is section]
        return whole

    def remove(self, identities: Collection[str]) -> None:
        self.cells = [cell for cell in self.cells if cell.identities.isdisjoint(identities)]

    def empty(self, identity: str) -> None:
        """What the cell said goes, whatever it now holds. It keeps its place."""
        for place, cell in enumerate(self.cells):
            if identity in cell.identities:
                self.cells[place] = Cell(Source(cell.source.name, ""), frozenset([identity]))

    def run(self, cell: Cell, may_be_edit: bool = True) -> Reading:
        """Puts a cell in its place, and reads it below the others of its section."""
        same = [old for old in self.cells if old.identities & cell.identities]
        self.cells.insert(self.cells.index(same[0]) if same else len(self.cells), cell)
        self.cells = [old for old in self.cells if old not in same]
        notes = self._replace_declarations(cell, is_placed=bool(same))
        if not cell.identities:
            for old in self._above(cell):
                is_alike = old.claims & cell.claims or (
                    may_be_edit and old.is_anonymous and cell.is_anonymous
                )
                if is_alike and not old.identities:
                    notes += self._forget_assumptions(old, "this may be an edit of that cell")
        self._raise_what_is_used(cell)
        above = self.model(self._above(cell))
        own = cell.read(above.scope)
        unused = [span for other in self._below(cell) for span in other.assumptions]
        if not cell.counts(own):
            self.cells.remove(cell)
        return Reading(above, own, notes, unused)

    def _above(self, cell: Cell) -> list[Cell]:
        """From the one that starts its section."""
        above = self.cells[: self.cells.index(cell)]
        return above[max((place for place, old in enumerate(above) if old.sections), default=0) :]

    def _below(self, cell: Cell) -> list[Cell]:
        """Until one starts another section."""
        below = self.cells[self.cells.index(cell) + 1 :]
        return below[: next((place for place, old in enumerate(below) if old.sections), len(below))]

    def _forget_assumptions(self, cell: Cell, reason: str) -> list[str]:
        spans = cell.drop_assumptions()
        return [f"`{span.text}` of {cell.source.name} is forgotten, since {reason}." for span in spans]

    def _replace_declarations(self, cell: Cell, is_placed: bool) -> list[str]:
        """A cell that declares a name again replaces the one that did, unless it needs that one."""
        above = self._above(cell)
        rivals = [old for old in above if old.tail & cell.head]
        if not cell.sections:
            rivals += (old for old in self._below(cell) if old.head & cell.head)
        if not rivals or any(old.tail & cell.uses for old in rivals):
            return []
        name = min(cell.head & (rivals[0].tail | rivals[0].head))
        notes = [f"This replaces {old.source.name}, which declared some of its names." for old in rivals]
        if rivals[0] in above:
            for old in above[above.index(rivals[0]) :]:
                if old not in rivals:
                    notes += self._forget_assumptions(old, f"`{name}` is declared anew")
            if not (is_placed or cell.sections):
                self.cells.remove(cell)
                self.cells.insert(self.cells.index(rivals[0]) + 1, cell)
        for old in rivals:
            # One that starts a section goes on doing so, lest the section before it reach the cells below.
            start = old.lines[old.sections[-1]][1].text if old.sections else ""
            self.cells[self.cells.index(old)] = Cell(Source(old.source.name, start), old.identities)
        return notes

    def _raise_what_is_used(self, cell: Cell) -> None:
        """A cell that declares what this one uses stands above it, although it was first run later."""
        if cell.sections:
            return
        wanted, raised = cell.uses.difference(*(old.tail for old in self._above(cell))), list[Cell]()
        for other in reversed(self._below(cell)):
            if other.head & wanted:
                wanted |= other.uses
                raised.insert(0, other)
        for other in raised:
            self.cells.remove(other)
            self.cells.insert(self.cells.index(cell), other)
