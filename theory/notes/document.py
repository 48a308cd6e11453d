"""Notes as a tree of blocks, whose leaves are the pieces of the text. Syntax only, with exact offsets."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum

from theory.language import Span
from theory.notes.files import Passage
from theory.notes.macros import Token

CHAPTER_LEVEL = 1  # of `\chapter` and `#`. A part has 0, and a section 2.


class Kind(StrEnum):
    DOCUMENT = "document"
    SECTION = "section"  # of any level, from its heading to the next one that is no deeper
    THEOREM = "theorem"  # or a lemma, a proposition, a corollary, a claim
    PROOF = "proof"
    DEFINITION = "definition"
    ASSUMPTION = "assumption"
    EXAMPLE = "example"
    EXERCISE = "exercise"
    SOLUTION = "solution"
    REMARK = "remark"
    ALGORITHM = "algorithm"
    FRAME = "frame"
    OTHER = "other"


@dataclass(eq=False, repr=False)
class Block:
    """A section, an environment or a box. Its `span` is the place at which it opens."""

    kind: Kind
    span: Span
    title: str = ""
    level: int | None = None  # of a section
    is_div: bool = False  # it stands between fences of colons
    children: "list[Block | Piece]" = field(default_factory=list)

    def is_above(self, level: int) -> bool:
        """Whether it is a section that holds those of this level."""
        return self.level is not None and self.level < level

    def nodes(self) -> Iterator["Block | Piece"]:
        """All that is inside it, in reading order."""
        for child in self.children:
            yield child
            if isinstance(child, Block):
                yield from child.nodes()

    def pieces(self) -> Iterator["Piece"]:
        return (node for node in self.nodes() if not isinstance(node, Block))

    def __repr__(self) -> str:
        return f"Block({self.kind}, {self.span.source.name}:{self.span.line})"


@dataclass(frozen=True, eq=False)
class Reference:
    """A mention of a label. `at` is its offset in the text of its prose, or else like a token's."""

    label: str
    at: int


@dataclass(frozen=True)
class Heading:
    title: str
    span: Span
    level: int = CHAPTER_LEVEL


@dataclass(frozen=True)
class Prose:
    """Text with its markup, and blanks for comments and programs. It never crosses the edge of a block."""

    text: str
    span: Span
    references: tuple[Reference, ...] = ()


@dataclass(frozen=True)
class Help:
    """Statements of the claim language in a comment. Without the `loewner:` mark they may be mere words."""

    text: str
    span: Span
    marked: bool


@dataclass(frozen=True, eq=False)
class Math:
    """A formula in standard LaTeX, with its macros written out, or the `fault` that prevents it."""

    passage: Passage
    span: Span
    display: bool
    tokens: list[Token] = field(default_factory=list)
    fault: str = ""
    labels: tuple[str, ...] = ()  # its tags and typed numbers too
    references: tuple[Reference, ...] = ()
    blocks: tuple[Block, ...] = ()  # those of its chapter that enclose it, the outermost first


@dataclass(frozen=True)
class Unread:
    """An input that was not read. A `chapter` is one that may hold text, and not only macros."""

    reason: str
    span: Span
    chapter: bool = False


Piece = Heading | Prose | Help | Math | Unread
