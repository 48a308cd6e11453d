"""Builds the tree of blocks as the text is scanned. One that is never closed ends with the one around it."""

from collections.abc import Callable
from typing import NamedTuple

from theory.language import Span
from theory.notes import limits
from theory.notes.document import CHAPTER_LEVEL, Block, Heading, Kind, Piece


class Open(NamedTuple):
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
    def blocks(self) -> tuple[Block, ...]:
        """Those that are open, but for the ones that hold several chapters."""
        return tuple(entry.block for entry in self.stack[1:] if not entry.block.is_above(CHAPTER_LEVEL))

    def add(self, node: Block | Piece) -> None:
        self.top.children.append(node)

    def open(self, entry: Open) -> None:
        if len(self.stack) < limits.BLOCK_DEPTH:
            self.add(entry.block)
            self.stack.append(entry)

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
            del self.stack[depth:]

    def open_section(self, heading: Heading, latex: bool) -> None:
        """Only in Markdown may a section stand inside a box. A chapter never does."""
        if latex or heading.level <= CHAPTER_LEVEL:
            del self.stack[next((n for n, entry in enumerate(self.stack) if entry.closer), len(self.stack)) :]
        self.end(lambda entry: not entry.closer and not entry.block.is_above(heading.level))
        self.open(Open(Block(Kind.SECTION, heading.span, heading.title, heading.level)))
        self.add(heading)
