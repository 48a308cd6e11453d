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
    FOOTNOTE = "footnote"
    QUOTATION = "quotation"
    FRAME = "frame"
    LIST = "list"
    ITEM = "item"
    TABLE = "table"
    FIGURE = "figure"
    STRUCK = "struck"
    COMMENT = "comment"  # its text is not read, so it has no children
    PARAGRAPH = "paragraph"
    OTHER = "other"


@dataclass(eq=False, repr=False)
class Block:
    """`name` is the environment or the word that opens it, in lower case. `span` ends where its file does.

    One that is `open_ended` began with a head such as "**Theorem.**", and nothing marked its end: it was
    taken to run to the next head or heading.
    """

    kind: Kind
    span: Span
    name: str = ""
    title: str = ""
    level: int | None = None  # of a section
    labels: list[str] = field(default_factory=list)  # by which it is cited; a typed number is one too
    open_ended: bool = False
    parent: "Block | None" = None
    children: "list[Block | Piece]" = field(default_factory=list)

    @property
    def lineage(self) -> list["Block"]:
        """The blocks that enclose it, the outermost first, and then itself."""
        return [*self.parent.lineage, self] if self.parent else [self]

    def within(self, *kinds: Kind) -> "Block | None":
        """The innermost block of one of these kinds, among itself and those that enclose it."""
        return next((block for block in reversed(self.lineage) if block.kind in kinds), None)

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


@dataclass(frozen=True)
class Label:
    """A label, a tag or a typed number of a formula. In one of several rows, `span` tells which."""

    name: str
    span: Span


@dataclass(frozen=True)
class Reference:
    """A mention of a label. `at` and `end` are offsets in the text of its prose, or else like a token's."""

    label: str
    span: Span
    at: int
    end: int


@dataclass(frozen=True)
class _Leaf:
    block: Block | None = field(default=None, kw_only=True, compare=False, repr=False)

    @property
    def blocks(self) -> list[Block]:
        """Those that enclose it, the outermost first."""
        return self.block.lineage if self.block else []

    def within(self, *kinds: Kind) -> Block | None:
        return self.block.within(*kinds) if self.block else None


@dataclass(frozen=True)
class Heading(_Leaf):
    title: str
    span: Span
    level: int = CHAPTER_LEVEL


@dataclass(frozen=True)
class Prose(_Leaf):
    """Text with its markup, and blanks for comments and programs. It never crosses the edge of a block."""

    text: str
    span: Span
    references: tuple[Reference, ...] = ()


@dataclass(frozen=True)
class Help(_Leaf):
    """Statements of the claim language in a comment. Without the `loewner:` mark they may be mere words."""

    text: str
    span: Span
    marked: bool


@dataclass(frozen=True, eq=False)
class Math(_Leaf):
    """A formula in standard LaTeX, with its macros written out, or the `fault` that prevents it."""

    passage: Passage
    span: Span
    display: bool
    tokens: list[Token] = field(default_factory=list)
    fault: str = ""
    labels: tuple[Label, ...] = ()
    references: tuple[Reference, ...] = ()

    __eq__ = object.__eq__
    __hash__ = object.__hash__


@dataclass(frozen=True)
class Unread(_Leaf):
    """An input that was not read. A `chapter` is one that may hold text, and not only macros."""

    reason: str
    span: Span
    chapter: bool = False


Piece = Heading | Prose | Help | Math | Unread


def targets(root: Block) -> dict[Reference, Math | Block]:
    """What each reference cites: the latest thing above it with that label, or else the first one below."""
    first: dict[str, Math | Block] = {}
    latest: dict[str, Math | Block] = {}
    cited: dict[Reference, Math | Block | None] = {}
    for node in root.nodes():
        if isinstance(node, Prose | Math):
            cited |= {reference: latest.get(reference.label) for reference in node.references}
        if isinstance(node, Block | Math):
            for label in node.labels:
                name = label if isinstance(label, str) else label.name
                latest[name] = node
                first.setdefault(name, node)
    return {
        reference: found
        for reference, above in cited.items()
        if (found := above or first.get(reference.label))
    }
