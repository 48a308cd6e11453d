"""The blocks of Markdown, in the dialects of Pandoc, bookdown, Quarto, MyST and Jupyter.

They are found in the same pass as the formulas, since a line of a formula may start with `>`, `-` or `#`.
"""

import re
from functools import partial

from theory.notes import limits
from theory.notes.document import Block, Kind, Prose
from theory.notes.kinds import head_at, kind_of
from theory.notes.outline import Open
from theory.notes.scanning import MARKS, Scanner

_LINE = re.compile(
    r"""[ ]{0,3}(?P<hashes>\#{1,6})[ \t](?=(?P<title>[^\n]*))
    |(?P<underlined>[A-Z0-9][^\n$=\\]{0,200})\n(?:(?P<double>===+)|---+)[ ]*$
    |[ \t]*(?P<colons>:::+)(?P<attributes>[^\n]*)
    |(?P<rule>[ ]{0,3}(?:[-*_][ ]?){3,200}[ ]*$)
    |(?P<indent>[ \t]*)(?:(?P<bullet>[-*+]|\(?(?:\d{1,3}|[a-z]|[ivx]{1,4}|[\#@])[.)]|[A-Z]\)|:)[ \t]
        |(?P<note>\[\^[^\]\n]{1,80}\]:)|(?P<row>\|)
        |(?P<box>!!!|\?\?\?\+?|===)[ ](?=(?P<name>\w*)[^"\n]{0,40}(?:"(?P<caption>[^"\n]*))?))?""",
    re.X | re.M,
)
_QUOTE = re.compile(r"(?:[ \t]*>)*")
_INDENTED = re.compile(r"(?:(?:[ ]{4}|[ ]{0,3}\t)[^\n]*(?:\n|\Z)|[ \t]*\n)+")
_ID = re.compile(r"""(?:#|\blabel\s*=\s*["']|^\{\w+[ ,]+(?=[\w-]+\s*[,}]))([\w:.-]+)""")
_NAME = re.compile(r"""\b(?:name|title)\s*=\s*["']([^"'\n]*)|^\s*\{[\w:-]+\}[ ]+(.+)""")
_OPTION = re.compile(r"\s*?\n[ \t]*:(\w+):[ ]*([^\n]*)")
_NOTE_END = re.compile(r"\\.|\$[^$]{1,500}\$|[\[\]]")
_LONGEST_NOTE = 4000  # characters


class MarkdownScanner(Scanner):
    marks = re.compile(
        r"(?P<struck>~~(?=\S)(?=(?P<words>(?:(?!\n\n|~~)(?s:.)){1,2000}(?<=\S)~~))|<(?P<tag>del|s|strike)>)"
        rf"|</(?P<untag>del|s|strike)>|(?P<note>\^\[)|{MARKS}",
        re.X,
    )

    def scan(self) -> None:
        for position, end, info in self.masked.fences:
            self.at(position, partial(self.fence, position, end, info, "```"))
        super().scan()
        # A cell of a notebook ends its lists, but may leave a theorem open.
        self.outline.end(lambda entry: entry.indent is not None)

    def read(self, mark: re.Match[str]) -> int:
        start, end = mark.span()
        if mark["tag"]:
            self.open(Kind.STRUCK, start, closer=f"</{mark['tag']}>")
        elif mark["untag"]:
            self.close(mark[0], end)
        elif mark["struck"]:
            if self.outline.container.kind != Kind.STRUCK:
                self.enclose(Kind.STRUCK, start, mark.end("words"))
        elif mark["note"] and self.unclosed < limits.UNCLOSED:
            depth = 0
            for found in _NOTE_END.finditer(self.text, start, start + _LONGEST_NOTE):
                depth += (found[0] == "[") - (found[0] == "]")
                if not depth:
                    self.enclose(Kind.FOOTNOTE, start, found.end())
                    break
            self.unclosed += depth > 0
        else:
            return super().read(mark)
        return end

    def fence(self, start: int, end: int, info: str, closer: str) -> None:
        """A fence of colons or backticks. One with no `info` closes a block."""
        if not info.strip(" \t:"):
            self.close(closer, end)
            return
        names = re.findall(r"(?<![\w=\"'-])[A-Za-z][\w:-]*", re.sub(r"""".*?"|'.*?'|(?<=\}) .*""", "", info))
        names += re.findall(r"""\btype\s*=\s*["'](\w+)""", info)
        if names and names[0].endswith("-end"):
            self.say(start)
            self.outline.close(names[0].removesuffix("-end"))
            return
        kind, name = next(((kind, name) for name in names if (kind := kind_of(name))), (Kind.OTHER, ""))
        if name.endswith("-start"):
            closer = name = name.removesuffix("-start")
        block = self.open(kind, start, re.split("-", name.lower().removeprefix("prf:"))[0], closer)
        block.labels += _ID.findall(info.strip())
        if title := _NAME.search(info):
            self.retitle(block, title[1] or title[2] or "")
        while option := _OPTION.match(self.passage.lines, end):
            end = option.end()
            if option[1] in ("label", "name"):
                block.labels.append(option[2].strip())

    def retitle(self, block: Block, title: str) -> None:
        """A box with the title "Proof" is a proof."""
        block.title = title.strip()
        if block.kind in (Kind.REMARK, Kind.OTHER) and (head := head_at(block.title, 0, heading=True)):
            block.kind, block.name = head.kind, head.name

    def quotes(self, position: int) -> int:
        """How many marks of quotation start the line that starts here."""
        found = _QUOTE.match(self.passage.lines, position)
        return found[0].count(">") if found else 0

    def line(self, start: int, end: int) -> int:
        parted = self.text.count("\n", start, end) > 1 or not end
        found = _LINE.match(self.text, end)
        assert found
        while self.events and self.events[0][0] < end:
            self.next_event()
        if parted:
            self.say(start)
            self.outline.end_paragraph()
            if code := self.code_end(start, end):
                self.said = code
                return code
        self.containers(found, start, parted)
        if found["hashes"] or found["underlined"]:
            self.markdown_heading(found)
        elif found["colons"]:
            self.fence(end, found.end(), found["attributes"], ":::")
        elif found["rule"] and parted:
            self.outline.end(lambda entry: entry.block.open_ended)
        else:
            self.head(max(start, self.said), found.end() if found["bullet"] else end, parted)
            return end
        return found.end()

    def code_end(self, start: int, end: int) -> int | None:
        """Of a program that is set off by its indent. Inside a list or a box, an indent is only layout."""
        above = self.passage.lines[max(start - 200, 0) : end].rstrip(" \t").removesuffix("\n")
        inside = any(entry.closer or entry.indent is not None for entry in self.outline.stack)
        if inside or above.rpartition("\n")[2].strip() or above.rstrip().endswith(">"):
            return None
        found = _INDENTED.match(self.passage.lines, end)
        return end + len(found[0].rstrip()) if found and found[0].strip() else None

    def containers(self, found: re.Match[str], start: int, parted: bool) -> None:
        """Ends and opens the quotations, lists, notes and tables at a line."""
        quoted, indent = self.quotes(found.start()), len((found["indent"] or "").expandtabs(4))
        opens = found["bullet"] or found["note"] or found["box"]

        def ends(entry: Open) -> bool:
            if entry.indent is None:
                return False
            if entry.block.kind == Kind.QUOTATION:
                return parted and not quoted
            if entry.block.kind == Kind.TABLE:
                return not found["row"]
            if entry.block.kind == Kind.LIST and found["bullet"]:
                return indent < entry.indent
            return bool(parted or opens) and indent <= entry.indent

        if self.outline.depth_of(ends):
            self.say(start)
            self.outline.end(ends)
        if quoted and not self.outline.top.within(Kind.QUOTATION):
            self.open(Kind.QUOTATION, start, indent=0)
        if found["bullet"]:
            if self.outline.container.kind != Kind.LIST:
                self.open(Kind.LIST, start, indent=indent)
            self.open(Kind.ITEM, start, found["bullet"], indent=indent)
        elif found["note"]:
            self.open(Kind.FOOTNOTE, start, indent=indent)
        elif found["box"]:
            box = self.open(kind_of(found["name"]) or Kind.OTHER, start, found["name"], indent=indent)
            self.retitle(box, found["caption"] or "")
        elif found["row"] and self.outline.container.kind != Kind.TABLE:
            self.open(Kind.TABLE, start, indent=indent)

    def markdown_heading(self, found: re.Match[str]) -> None:
        """The first heading in a box is its title."""
        title = found["title"] or found["underlined"] or ""
        labels = re.findall(r"\{#([\w:.-]+)", title)
        title = re.sub(r"\{[-#.][^{}]*\}", "", title).strip().rstrip("#")
        box = self.outline.container
        pieces = (
            isinstance(piece, Prose) and not re.search(r"(?m)^\s*[^:\s]", piece.text)
            for piece in box.pieces()
        )
        self.say(found.start())
        if (
            box.level is None
            and box.parent
            and box.kind != Kind.OTHER
            and self.is_fenced(box)
            and all(pieces)
        ):
            self.retitle(box, title)
            return
        level = len(found["hashes"]) if found["hashes"] else 1 if found["double"] else 2
        self.heading(title, level, *found.span())
        if section := self.outline.top.within(Kind.SECTION):
            section.labels += labels

    def is_fenced(self, block: Block) -> bool:
        return any(entry.block is block and entry.closer == ":::" for entry in self.outline.stack)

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
