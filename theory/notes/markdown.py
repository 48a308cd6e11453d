"""The blocks of Markdown, in the dialects of Pandoc, bookdown, Quarto, MyST and Jupyter.

They are found in the same pass as the formulas, since a line of a formula may start with `>`, `-` or `#`.
"""

import re
from functools import partial

from theory.notes.document import Block, Kind, Prose
from theory.notes.kinds import kind_of
from theory.notes.outline import Open
from theory.notes.scanning import MARKS, Event, Scanner

_LINE = re.compile(
    r"""[ ]{0,3}(?P<hashes>\#{1,6})[ \t](?=(?P<title>[^\n]*))
    |(?P<underlined>[A-Z0-9][^\n$=\\]{0,200})\n(?:(?P<double>===+)|---+)[ ]*$
    |[ \t]*(?P<colons>:::+)(?P<attributes>[^\n]*)
    |(?P<indent>[ \t]*)(?:(?P<item>(?:[-*+]|\(?(?:\d{1,3}|[a-z]|[ivx]{1,4}|[\#@])[.)]|[A-Z]\)|:)[ \t]
        |\[\^[^\]\n]{1,80}\]:)
        |(?P<box>!!!|\?\?\?\+?|===)[ ](?=(?P<name>\w*)[^"\n]{0,40}(?:"(?P<caption>[^"\n]*))?))?""",
    re.X | re.M,
)
_QUOTE = re.compile(r"(?:[ \t]*>)*")
_INDENTED = re.compile(r"(?:(?:[ ]{4}|[ ]{0,3}\t)[^\n]*(?:\n|\Z)|[ \t]*\n)+")
_NAME = re.compile(r"""\b(?:name|title)\s*=\s*["']([^"'\n]*)|^\s*\{[\w:-]+\}[ ]+(.+)""")


def _retitle(block: Block, title: str) -> None:
    """A box with the title "Proof" is a proof."""
    block.title = title.strip()
    if block.kind in (Kind.REMARK, Kind.OTHER):
        block.kind = kind_of(block.title.partition(" ")[0]) or block.kind


class MarkdownScanner(Scanner):
    marks = re.compile(rf"(?P<line>\n(?:[ \t]*\n)*)|{MARKS}", re.X)
    in_list = False  # or in a footnote

    def hidden(self) -> list[Event]:
        fences = [
            (start, partial(self.fence, start, end, info, "```")) for start, end, info in self.masked.fences
        ]
        return [*super().hidden(), *fences]

    def scan(self, position: int = 0) -> None:
        super().scan(position if self.body else self.line(0, 0))
        # A cell of a notebook ends its indented boxes, but may leave a theorem open.
        self.outline.end(lambda entry: entry.indent is not None)

    def read(self, mark: re.Match[str]) -> int:
        return self.line(*mark.span()) if mark["line"] else super().read(mark)

    def fence(self, start: int, end: int, info: str, closer: str) -> None:
        """A fence of colons or backticks. One with no `info` closes a block."""
        self.say(start)
        self.said = max(self.said, end)
        if not info.strip(" \t:"):
            self.close(closer, start)
            return
        names = re.findall(r"(?<![\w=\"'-])[A-Za-z][\w:-]*", re.sub(r"""".*?"|'.*?'|(?<=\}) .*""", "", info))
        names += re.findall(r"""\btype\s*=\s*["'](\w+)""", info)
        if names and names[0].endswith("-end"):
            self.close(names[0].removesuffix("-end"), start)
            return
        kind, name = next(((kind, name) for name in names if (kind := kind_of(name))), (Kind.OTHER, ""))
        block = self.open(kind, start, name.removesuffix("-start") if name.endswith("-start") else closer)
        if title := _NAME.search(info):
            _retitle(block, title[1] or title[2] or "")

    def quotes(self, position: int) -> int:
        """How many marks of quotation start the line that starts here."""
        found = _QUOTE.match(self.passage.lines, position)
        return found[0].count(">") if found else 0

    def line(self, start: int, end: int) -> int:
        """At the line that starts at `end`, after the line ends that start at `start`."""
        parted = self.text.count("\n", start, end) > 1 or not end
        found = _LINE.match(self.text, end)
        assert found
        self.reach(end - 1)
        if parted and (code := self.code_end(start, end)):
            self.say(start)
            self.said = code
            return code
        if parted or found["item"] or found["box"]:
            self.indented(found, start)
        if found["hashes"] or found["underlined"]:
            self.markdown_heading(found)
        elif found["colons"]:
            self.fence(end, found.end(), found["attributes"], ":::")
        else:
            return end
        return found.end()

    def code_end(self, start: int, end: int) -> int | None:
        """Of a program that is set off by its indent. Inside a list or a box, an indent is only layout."""
        found = _INDENTED.match(self.passage.lines, end)
        if not found or not found[0].strip() or self.in_list:
            return None
        above = self.passage.lines[max(start - 200, 0) : end].rstrip(" \t").removesuffix("\n")
        inside = any(entry.closer or entry.indent is not None for entry in self.outline.stack)
        if inside or above.rpartition("\n")[2].strip() or above.rstrip().endswith(">"):
            return None
        return end + len(found[0].rstrip())

    def indented(self, found: re.Match[str], start: int) -> None:
        """Ends and opens the lists, and the boxes of MkDocs, at the start of a paragraph or an item."""
        indent = len((found["indent"] or "").expandtabs(4))
        self.in_list = bool(found["item"] or (self.in_list and indent))

        def ends(entry: Open) -> bool:
            return entry.indent is not None and indent <= entry.indent

        if self.outline.depth_of(ends):
            self.say(start)
            self.outline.end(ends)
        if found["box"]:
            box = self.open(kind_of(found["name"]) or Kind.OTHER, found.start(), indent=indent)
            _retitle(box, found["caption"] or "")

    def markdown_heading(self, found: re.Match[str]) -> None:
        """The first heading in a box is its title."""
        title = (
            re.sub(r"\{[-#.][^{}]*\}", "", found["title"] or found["underlined"] or "").strip().rstrip("#")
        )
        self.say(found.start())
        box = self.outline.top
        blanks = (isinstance(x, Prose) and not re.search(r"(?m)^\s*[^:\s]", x.text) for x in box.pieces())
        if box.is_div and box.kind != Kind.OTHER and all(blanks):
            _retitle(box, title)
        else:
            level = len(found["hashes"]) if found["hashes"] else 1 if found["double"] else 2
            self.heading(title, level, *found.span(), latex=False)

    def source_of(self, start: int, end: int) -> str:
        """A `>` at the start of a line is a relation, unless the formula began inside as many quotations."""
        text = self.text[start:end]
        if "\n" not in text:
            return text
        depth = self.quotes(self.text.rfind("\n", 0, start) + 1)
        characters = list(text)
        for line in re.finditer("\n", text):
            marks = _QUOTE.match(self.passage.lines, start + line.end(), end)
            for mark in list(re.finditer(">", marks[0] if marks else ""))[depth:]:
                characters[line.end() + mark.start()] = ">"
        return "".join(characters)
