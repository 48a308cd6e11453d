"""Notes as a list of steps: headings, declarations, chains and the author's own statements."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

from theory.notes.books import Chapter
from theory.notes.clauses import Clauses
from theory.notes.document import Block, Heading, Help, Kind, Math, Piece, Prose, Unread
from theory.notes.extents import Extents
from theory.notes.files import Passage
from theory.notes.items import plain
from theory.notes.macros import tokenize
from theory.notes.prose import Mood, mood_of, tidy
from theory.notes.statements import Caveat, Chain, Declaration, Formula, FormulaReader, StatedIndependence
from theory.notes.symbols import Notation

Step = Heading | Help | Unread | Declaration | Caveat | StatedIndependence | Chain
_SENTENCE_END = re.compile(
    r"(?<!\bi\.e)(?<!\be\.g)(?<!\bi\.i\.d)(?<!\bs\.t)(?<!\b[eE]q)(?<!\bw\.r\.t)[.!](?=[\s}]|$|\\footnote|\^\[)|(?<=\?)(?=\s|$)|\\item\b|\\end\{frame\}"
    r"|\n[ \t]*(?:[-*+]|\d+\.)[ ]|\n(?=\([a-h]\) )"
)
_SCOPES = (Kind.THEOREM, Kind.PROOF, Kind.EXAMPLE, Kind.EXERCISE, Kind.SOLUTION, Kind.REMARK)
# "With" may carry on a display, but not a heading.
_PARAGRAPH_END = re.compile(r"\n\n\s*(?=[A-Z*])(?!Where|With)|(?<=\w)\n\n\s*(?=With)")
_BARE_SUBJECT = re.compile(r"(?<![\w$\\'])[B-HJ-Z](?= (?:is|has|be) )")
_WHERE = re.compile(r"(?i)\b(?:where|with|here|in which)\b")
_WHOLE_T = re.compile(
    r"[${]ttimes|timest[$}]|\^\{t[-+]\d\}|\$tin[NZ]|(?:integer|number|power|exponent) \$t\b"
    r"|\$t\$ (?:steps|times|th power|(?:is |be )?an? (?:\w+ ){0,2}(?:integer|number|scalar))"
)
_LONGEST_SENTENCE = 40  # formulas
_LONGEST_LEAD, _LONGEST_TOPIC = 400, 600  # characters


@dataclass
class Notes:
    """`formulas` has all the mathematics that was found, whether or not it states anything."""

    notation: Notation
    steps: list[Step] = field(default_factory=list)
    formulas: list[Formula] = field(default_factory=list)


class _Edge(NamedTuple):
    """Of a block in which hypotheses end: the kind of one that opens, or None where it closes."""

    opens: Kind | None


def _with_bare_subjects(prose: Prose) -> Iterator[Piece]:
    """Reads the X of "X has full rank" as a formula, though it has no dollars."""
    position = 0
    for found in _BARE_SUBJECT.finditer(prose.text):
        yield Prose(prose.text[position : found.start()], prose.span)
        yield Math(Passage(prose.span.source, found[0]), prose.span, False, tokenize(found[0]))
        position = found.end()
    yield Prose(prose.text[position:], prose.span) if position else prose


def _in_order(block: Block) -> Iterator[Piece | _Edge]:
    for node in block.children:
        if isinstance(node, Prose):
            yield from _with_bare_subjects(node)
        elif not isinstance(node, Block):
            yield node
        elif node.kind in _SCOPES or node.is_div:
            yield from (_Edge(node.kind), *_in_order(node), _Edge(None))
        else:
            yield from _in_order(node)


class _Sentences:
    """Gathers prose and formulas into sentences, and those into steps."""

    def __init__(self, notation: Notation) -> None:
        self.notes = Notes(notation)
        self.parts: list[str | FormulaReader] = []
        self.count = 0
        self.extents = Extents()
        self.clauses = Clauses(self.extents)
        self.before = ""
        self.last: Chain | None = None  # the chain that a formula which starts with `=` continues

    def add_edge(self, edge: _Edge) -> None:
        self.close()
        if edge.opens:
            self.extents.enter_block(edge.opens)
        else:
            self.extents.leave_block()

    def add_prose(self, text: str) -> None:
        displayed = self.parts and isinstance(last := self.parts[-1], FormulaReader) and last.math.display
        if displayed and re.match(r"\s*[A-Z]", text) and not _WHERE.match(text.lstrip()):
            self.close()
        for number, part in enumerate(_SENTENCE_END.split(re.sub(r"\n\s*\n", "\n\n", text))):
            if number:
                self.close()
            for count, paragraph in enumerate(_PARAGRAPH_END.split(part)):
                if count:
                    self.close()
                self.parts.append(tidy(paragraph))

    def add_formula(self, reader: FormulaReader) -> None:
        if self.count >= _LONGEST_SENTENCE:
            self.close()
        self.parts.append(reader)
        self.count += 1

    def close(self) -> None:
        parts, self.parts, self.count = self.parts, [], 0
        readers = [part for part in parts if isinstance(part, FormulaReader)]
        indices = next((found for reader in readers if (found := reader.index_values())), None)
        formulas: list[Formula] = []
        sentence, leads = "", []
        for part in parts:
            if isinstance(part, str):
                sentence += part
                continue
            formula = part.read(indices)
            mark = "D" if formula.dimensions else "S" if formula.subjects else "F"
            leads.append(sentence[-_LONGEST_LEAD:])
            sentence += f" @{mark}{len(formulas)} "
            if formula.closes:
                sentence += ". "
            formulas.append(formula)
        sentence = re.sub(r" +", " ", sentence).replace(" ,", ",").replace("( ", "(")
        said = self.clauses.read(sentence, formulas)
        self.notes.formulas += formulas
        steps = [*said, *self.chains(sentence, formulas, leads)]
        self.notes.steps += sorted(steps, key=attrgetter("clause"))
        self.before = sentence[-_LONGEST_LEAD:] if sentence.strip() else self.before

    def chains(self, sentence: str, formulas: list[Formula], leads: list[str]) -> list[Chain]:
        """What a `where` clause defines comes first."""
        early: list[Chain] = []
        late: list[Chain] = []
        denied = mood_of(sentence) & Mood.DENYING
        for number, (formula, lead) in enumerate(zip(formulas, leads, strict=True)):
            is_bare = not re.search(r"[a-z]{2}", lead)
            lead = self.before + lead if is_bare else lead
            clause = re.split(
                r"(?i)(?=\b(?:then|so|hence|thus|therefore|we (?:get|have|obtain|find)|gives|yields)\b)", lead
            )[-1]
            explains = bool(late) and bool(
                _WHERE.search(lead.rpartition(f"@S{number - 1} ")[2])
                or (early and re.search(r"(?:and|,)\s*$", lead))
            )
            goes_on = self.last and not self.last.sides[-1].text
            if formula.lone and (goes_on or (formula.math.display and formula.lone.term and not denied)):
                formula.chains.append(Chain(formula.math, [formula.lone], []))
            for chain in formula.chains:
                if self.continues(chain):
                    continue
                chain.is_bare = is_bare and not (chain.mood or self.before.rstrip().endswith(":"))
                chain.mood |= mood_of(clause) | denied
                chain.topic = self.before + sentence[:_LONGEST_TOPIC]
                defines = chain.sides[0].name and (
                    explains or (chain.aside and Mood.DEFINING in chain.mood and late)
                )
                (early if defines or (explains and chain.law) else late).append(chain)
                inline = (
                    self.last
                    and self.last.math.display
                    and not chain.math.display
                    and chain.sides[0].text != self.last.sides[0].text
                )
                if chain.relations and not (
                    chain.aside or chain.law or (inline and chain.mood & Mood.DEFINING)
                ):
                    self.last = chain
        return [*early, *late]

    def continues(self, chain: Chain) -> bool:
        """Joins a chain that starts with a relation, or follows one that ends with it, to that one."""
        last = self.last
        if last is None or chain.law or bool(chain.sides[0].text) == bool(last.sides[-1].text):
            return False
        last.sides = (
            [*last.sides[:-1], *chain.sides] if chain.sides[0].text else [*last.sides, *chain.sides[1:]]
        )
        last.relations += chain.relations
        chain.sides, chain.relations = [], []
        return True


def _counts_steps(pieces: list[Piece | _Edge], readers: dict[Math, FormulaReader]) -> bool:
    """Whether `t` is a size or a whole number somewhere, so that `A^t` may be a power."""
    text = "".join(
        f"${plain(readers[piece].items)}$" if isinstance(piece, Math) else tidy(piece.text)
        for piece in pieces
        if isinstance(piece, Math | Prose)
    )
    return bool(_WHOLE_T.search(text))


def read_notes(chapter: Chapter) -> Notes:
    notation = Notation()
    pieces = list(_in_order(chapter.root)) if chapter.root else []
    readers = {piece: FormulaReader(piece, notation) for piece in pieces if isinstance(piece, Math)}
    notation.counts_steps = _counts_steps(pieces, readers)
    for reader in readers.values():
        reader.read()
    notation.settle()
    sentences = _Sentences(notation)
    for piece in pieces:
        if isinstance(piece, Prose):
            sentences.add_prose(piece.text)
        elif isinstance(piece, Math):
            sentences.add_formula(readers[piece])
        elif isinstance(piece, _Edge):
            sentences.add_edge(piece)
        else:
            sentences.close()
            sentences.notes.steps.append(piece)
            if isinstance(piece, Heading):
                sentences.last = None
                sentences.notes.steps += sentences.clauses.enter_section(tidy(piece.title))
    sentences.close()
    return sentences.notes
