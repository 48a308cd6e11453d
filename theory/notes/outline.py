"""Builds the tree of blocks as the text is scanned. One that is never closed ends with the one around it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from theory.language import Span
from theory.notes import limits
from theory.notes.document import CHAPTER_LEVEL, Block, Heading, Kind, Math, Piece, Prose
from theory.notes.kinds import Head

_IN_A_PARAGRAPH = (Kind.FOOTNOTE, Kind.STRUCK)


@dataclass
class Open:
    """A block whose end has not been reached."""

    block: Block
    closer: str = ""  # the mark that ends it, if one does
    indent: int | None = None  # in Markdown: a paragraph that is indented no further ends it


class Outline:
    def __init__(self, span: Span) -> None:
        self.root = Block(Kind.DOCUMENT, span)
        self.stack = [Open(self.root)]

    @property
    def top(self) -> Block:
        return self.stack[-1].block

    @property
    def container(self) -> Block:
        """The innermost open block that is no paragraph."""
        return self.stack[-2].block if self.top.kind == Kind.PARAGRAPH else self.top

    def add(self, piece: Piece) -> None:
        visible = isinstance(piece, Math) or (isinstance(piece, Prose) and piece.text.strip())
        if visible and self.top.kind != Kind.PARAGRAPH:
            self._push(Open(Block(Kind.PARAGRAPH, piece.span)))
        self.top.children.append(replace(piece, block=self.top))
        self.reach(piece.span)

    def add_comment(self, span: Span) -> None:
        self.top.children.append(Block(Kind.COMMENT, span, parent=self.top))

    def reach(self, span: Span) -> None:
        _extend(self.top, span)

    def _push(self, entry: Open) -> None:
        entry.block.parent = self.top
        self.top.children.append(entry.block)
        self.stack.append(entry)

    def open(self, block: Block, closer: str = "", indent: int | None = None) -> None:
        if block.kind not in _IN_A_PARAGRAPH or indent is not None:
            self.end_paragraph()
        if len(self.stack) < limits.BLOCK_DEPTH:
            self._push(Open(block, closer, indent))

    def end_from(self, depth: int) -> None:
        while len(self.stack) > depth:
            ended = self.stack.pop().block
            self.reach(ended.span)

    def end_paragraph(self) -> None:
        if self.top.kind == Kind.PARAGRAPH:
            self.end_from(len(self.stack) - 1)

    def depth_of(self, wanted: Callable[[Open], object], past_closers: bool = False) -> int:
        """Of the innermost such block, or 0. The search stops at a block that only its own mark ends."""
        for depth in range(len(self.stack) - 1, 0, -1):
            if wanted(self.stack[depth]):
                return depth
            if self.stack[depth].closer and not past_closers:
                break
        return 0

    def end(self, wanted: Callable[[Open], object]) -> None:
        """Ends each such block, with all that is inside it."""
        while depth := self.depth_of(wanted):
            self.end_from(depth)

    def close(self, closer: str) -> None:
        if depth := self.depth_of(lambda entry: entry.closer == closer, past_closers=True):
            self.end_from(depth)

    def open_section(self, heading: Heading, name: str, latex: bool) -> None:
        """Only in Markdown may a section stand inside a box. A chapter never does."""
        if latex or heading.level <= CHAPTER_LEVEL:
            self.end_from(next((n for n, entry in enumerate(self.stack) if entry.closer), len(self.stack)))
        self.end(lambda entry: not entry.closer and not _is_above(entry.block, heading.level))
        self.open(Block(Kind.SECTION, heading.span, name, heading.title, heading.level))
        self.add(heading)

    def open_head(self, head: Head, span: Span, open_ended: bool = True) -> None:
        """A head ends the block of the head before it. One that repeats the kind of its box opens none."""
        self.end(lambda entry: entry.block.open_ended and not self._holds_list(entry))
        if not (self.stack[-1].closer and self.top.kind == head.kind):
            labels = [f"{head.name} {head.number}"] if head.number else []
            self.open(Block(head.kind, span, head.name, head.title, labels=labels, open_ended=open_ended))

    def _holds_list(self, entry: Open) -> bool:
        return any(inner.block.kind == Kind.ITEM for inner in self.stack[self.stack.index(entry) :])

    def end_proof(self) -> None:
        """At the mark that ends a proof."""
        if depth := self.depth_of(lambda entry: entry.block.open_ended):
            self.stack[depth].block.open_ended = False
            self.end_from(depth)


def _is_above(block: Block, level: int) -> bool:
    return block.level is not None and block.level < level


def _extend(block: Block, span: Span) -> None:
    if span.source is block.span.source and span.end > block.span.end:
        block.span = Span(span.source, block.span.start, span.end)
