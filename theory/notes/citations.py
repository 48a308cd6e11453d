"""The equations that a formula cites, in a note on a step or in the sentence that leads up to it."""

import re
from collections.abc import Sequence

from theory.language import Relation, Term
from theory.notes import trees
from theory.notes.books import Chapter
from theory.notes.document import Math, Prose, Reference
from theory.notes.knowledge import Given
from theory.notes.prose import Mood
from theory.notes.references import targets
from theory.notes.stances import NEGATION, Stance, is_conditional
from theory.notes.statements import Chain

_SENTENCE_END = re.compile(r"(?<![eE]q)(?<![eE]qn)(?<![eE]qs)[.?!]\s")
_SETS_ASIDE = re.compile(
    rf"{NEGATION.pattern}|\b(?:unlike|contrast|compared?|cf|differs?|like|analog\w+)\b", re.I
)
_MOST_CITED = 3  # equations


class Citations:
    """A cited equation is only a guess, since its symbols may have changed since."""

    def __init__(self, chapter: Chapter) -> None:
        self.stated: dict[Math, list[Given]] = {}
        self.cited: dict[Math, list[Math]] = {}
        found = targets(chapter.pieces())
        waiting: list[Reference] = []
        for piece in chapter.pieces():
            if isinstance(piece, Prose):
                if ends := [end.end() for end in _SENTENCE_END.finditer(piece.text)]:
                    waiting = [reference for reference in piece.references if reference.at >= ends[-1]]
                else:
                    waiting += piece.references
                if _SETS_ASIDE.search(piece.text, ends[-1] if ends else 0):
                    waiting = []
            elif isinstance(piece, Math):
                references = (*piece.references, *waiting[-_MOST_CITED:])
                self.cited[piece] = [found[each] for each in references if each in found]
                if piece.display:
                    waiting = []
            else:
                waiting = []

    def add(self, chain: Chain, sides: Sequence[Term | None]) -> None:
        """Keeps what a labelled chain says of its two ends."""
        first, last = sides[0], sides[-1]
        is_said = chain.stance is not Stance.UNCLEAR and Mood.DENYING not in chain.mood
        is_said &= not is_conditional(chain.topic)
        is_equation = set(chain.relations) <= {"=", ":="} and not any(side.doubtful for side in chain.sides)
        if chain.math.labels and is_said and is_equation and first and last and trees.names_in(first, last):
            self.stated.setdefault(chain.math, []).append(Given(Relation("=", first, last), chain))

    def of(self, chain: Chain) -> tuple[Given, ...]:
        formulas = dict.fromkeys(self.cited.get(chain.math, ()))
        return tuple(given for math in formulas for given in self.stated.get(math, ()))[:_MOST_CITED]
