"""Cuts one passage into pieces and blocks. Markdown may hold LaTeX, so its scanner builds on this one."""

import re
from collections import deque
from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import NamedTuple

from theory.language import Span
from theory.notes import limits
from theory.notes.definitions import Macros
from theory.notes.document import Block, Heading, Help, Kind, Math, Prose
from theory.notes.expansion import Definitions, expand
from theory.notes.files import Passage
from theory.notes.kinds import kind_of
from theory.notes.macros import Macro, Unreadable, group_end, tokenize
from theory.notes.masking import CHILD, mask
from theory.notes.outline import Open, Outline
from theory.notes.references import labels_of, references_in
from theory.notes.standard import standardised

_DISPLAYS = (
    r"(?:equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|dmath|IEEEeqnarray|aligned)\*?"
)
_LEVELS = ("part", "chapter", "section", "subsection", "subsubsection")
MARKS = rf"""\\begin\s*\{{(?P<display>{_DISPLAYS})\}}
    |\\(?P<edge>begin|end)\s*\{{(?P<environment>[\w*-]{{1,60}})\}}
    |(?P<open>\$\$?|(?<!\\)\\\\[(\[](?![\d.-]+\s*[a-z]{{2}}\])|\\[(\[])
    |\\(?P<level>{"|".join(_LEVELS)})\*?\s*(?:\[[^\]\n]{{0,200}}\])?(?=\{{)
    |\\(?:(?P<command>input|include|subfile|subfileinclude|SweaveInput|usepackage|RequirePackage
            |documentclass|LoadClass|InputIfFileExists)
        |(?:sub)?(?:import|inputfrom|includefrom)\*?\{{(?P<folder>[^{{}}\n]{{0,300}})\}})
        \s*(?:\[[^\]]{{0,400}}\]\s*)?
        (?:\{{(?P<input>(?:[^{{}}]|\{{\}}){{1,300}})\}}|(?<=\\input[ ])(?P<bare>[\w./-]{{1,300}}))
    |\{{\{{<\s*include\s+(?P<included>[^\s>]{{1,300}})\s*>\}}\}}
    |(?P<child>{CHILD}+)
    |(?P<macro>\\@*[a-zA-Z][a-zA-Z@]*)|\\."""
_BODY = re.compile(r"(?<!\{)\\begin\s*\{document\}")
_CLOSERS = {
    "$": re.compile(r"\\.|(?P<close>\$)|(?P<stop>\n[ \t]*\n)|(?P<text>(?<=\\text)\{|(?<=\\[mh]box)\{)", re.S),
    "$$": re.compile(r"\\.|(?P<close>\$\$)", re.S),
    "\\(": re.compile(r"(?P<close>\\\))|(?P<stop>\\\()|\\."),
    "\\[": re.compile(r"(?P<close>\\\])|(?P<stop>\\\[)|\\."),
    "\\\\(": re.compile(r"(?P<close>\\\\\))|(?P<stop>\\\\\()"),
    "\\\\[": re.compile(r"(?P<close>\\\\\])|(?P<stop>\\\\\[(?!\d))"),
}
_RUNS_INTO_PROSE = re.compile(r"\n[ \t]*\n[ \t]*(?:#+ |[A-Za-z*][a-z]+[,:]?\s+[a-z]{2,}|[A-Z][a-z]{2,}\b)")
_OPENS_DISPLAY = re.compile(rf" ?(?:\\begin ?\{{{_DISPLAYS}\}}|\\\[|\$\$)")
_CLOSES_DISPLAY = re.compile(rf"(?:\\end ?\{{{_DISPLAYS}\}}|\\\]) ?$")
_EDGE = re.compile(r" ?\\(begin|end) ?\{([\w*-]+)\}")
_TITLE = re.compile(r"(?:<[^<>\n]{0,20}>)?[ \t]*(?:\[([^\]\n]{0,200})\])?(?:\{([^{}\n]{0,200})\})?")
_STATEMENT = re.compile(
    r"\s*loewner\b(?!:?\s*ignore\b):?|(?=\s*(?:let\s+\w+(?:\s*,\s*\w+)*\s*:\s*(?:scalar|\S[^,\n]{0,30} [x×] )"
    r"|define\s+\w+\s*=[^$\\]*$|assume\s[^$\\.]*(?:[=<>]|\bis\b)[^$\\.]*$))",
    re.I,
)
Event = tuple[int, Callable[[], None]]


class Input(NamedTuple):
    """A file that the text names. One in the `preamble`, like a package, gives only its macros."""

    name: str
    command: str
    span: Span
    preamble: bool


class Scanner:
    """Reads LaTeX. `read_input` is called at each file that the text names.

    A `silent` passage gives only its macros and its inputs, like a preamble.
    """

    marks = re.compile(MARKS, re.X)

    def __init__(
        self,
        passage: Passage,
        outline: Outline,
        macros: Macros,
        read_input: Callable[[Input], None],
        silent: bool,
    ) -> None:
        self.passage, self.outline, self.macros = passage, outline, macros
        self.read_input = read_input
        self.masked = mask(passage)
        self.text = self.masked.text
        self.definitions = Definitions(self.text, self.macros)
        body = _BODY.search(self.text) if passage.latex else None
        self.preamble = body.start() if body else 0  # where it ends
        self.body = len(self.text) + 1 if silent else self.preamble  # where the text that is read starts
        self.unclosed = 0
        self.said = 0  # the text before it has become pieces
        # What to do at each place that masking has hidden, in order.
        self.events = deque(sorted(self.hidden(), key=itemgetter(0)))

    def hidden(self) -> list[Event]:
        return [(start, partial(self.comment, start, end)) for start, end in self.masked.comments]

    def reach(self, position: int) -> None:
        while self.events and self.events[0][0] <= position:
            self.events.popleft()[1]()

    def scan(self, position: int = 0) -> None:
        while True:
            mark = self.marks.search(self.text, position)
            self.reach(mark.start() if mark else len(self.text))
            if not mark:
                break
            if mark["input"] or mark["bare"] or mark["included"] or mark["child"]:
                position = self.input(mark)
            elif mark["macro"] and (end := self.definitions.run(mark[0], mark.start())):
                self.say(mark.start())
                position = self.said = end
            else:
                position = self.read(mark) if mark.start() >= self.body else mark.end()
        self.say(len(self.text), "\n\n")

    def group_end(self, start: int) -> int | None:
        end = group_end(self.text, start) if self.unclosed < limits.UNCLOSED else None
        self.unclosed += end is None
        return end

    def say(self, end: int, ending: str = "") -> None:
        """Makes prose of the text up to here."""
        start = max(self.said, self.body)
        if start < end or (ending and start == end):
            references = references_in(self.passage, self.text, start, end, prose=True)
            self.outline.add(Prose(self.text[start:end] + ending, self.passage.span(start, end), references))
        self.said = max(self.said, end)

    def add(self, math: Math, start: int, end: int) -> int:
        self.say(start)
        if math.fault or any(token.text != " " for token in math.tokens):
            self.outline.add(math)
        self.said = end
        return end

    def open(self, kind: Kind, start: int, closer: str = "", indent: int | None = None) -> Block:
        self.say(start)
        block = Block(kind, self.passage.span(start, start), is_div=closer == ":::")
        self.outline.open(Open(block, closer, indent))
        return block

    def close(self, closer: str, end: int) -> None:
        if depth := self.outline.depth_of(lambda entry: entry.closer == closer, past_closers=True):
            self.say(end)
            del self.outline.stack[depth:]

    def comment(self, start: int, end: int) -> None:
        if found := _STATEMENT.match(self.passage.text, start, end):
            span = self.passage.span(found.end(), end)
            self.say(start)
            self.outline.add(Help(self.passage.text[found.end() : end], span, bool(found[0])))

    def read(self, mark: re.Match[str]) -> int:
        """Reads what starts at a mark, and says where the scan goes on."""
        start, end = mark.span()
        if mark["display"]:
            return self.display(mark, mark["display"])
        if mark["open"] and not (self.passage.latex and mark["open"].startswith("\\\\")):
            return self.math(mark, _CLOSERS[mark["open"]])
        if mark["edge"]:
            if mark["edge"] == "begin" and self.opens_display(f"\\begin{{{mark['environment']}}}"):
                return self.display(mark, mark["environment"])
            self.environment(mark["edge"], mark["environment"], start, end)
        elif mark["level"] and (last := self.group_end(end)):
            self.heading(self.text[end + 1 : last - 1], _LEVELS.index(mark["level"]), start, last, latex=True)
            return last
        elif mark["macro"]:
            return self.macro(mark)
        return end

    def heading(self, title: str, level: int, start: int, end: int, latex: bool) -> None:
        self.say(start)
        heading = Heading(" ".join(title.split()), self.passage.span(start, end), level)
        self.outline.open_section(heading, latex)
        self.said = end

    def kind_of(self, environment: str) -> Kind | None:
        """What `\\newtheorem` calls it says more than its name, and what it is made of says less."""
        defined = self.macros.get(f"\\begin{{{environment}}}", Macro(()))
        inner = _EDGE.search("".join(defined.body))
        if defined.caption:
            return kind_of(defined.caption) or kind_of(environment) or Kind.OTHER
        return kind_of(environment) or (kind_of(inner[2]) if inner else None)

    def environment(self, edge: str, name: str, start: int, end: int) -> None:
        if edge == "end":
            self.close(name, end)
        elif kind := self.kind_of(name):
            block = self.open(kind, start, closer=name)
            if title := _TITLE.match(self.text, end):
                block.title = title[2] or ("" if kind == Kind.FRAME else title[1] or "")

    def opens_display(self, name: str) -> bool:
        return name in self.macros and bool(_OPENS_DISPLAY.match("".join(self.macros[name].body[:30])))

    def macro(self, mark: re.Match[str]) -> int:
        start, end = mark.span()
        macro = self.macros.get(mark[0])
        if mark[0] == "\\frametitle":
            if (frame := self.outline.top).kind == Kind.FRAME and (title := _TITLE.match(self.text, end)):
                frame.title = title[2] or frame.title
        elif macro and self.opens_display(mark[0]):
            again = self.text.find(mark[0] + "{", end, end + limits.FORMULA_CHARACTERS)
            most = again - end if again >= 0 else limits.FORMULA_CHARACTERS
            if macro.parameters and (last := group_end(self.text, end, most)):
                return self.add(self.formula(start, last, True, last), start, last)
            ends = [name for name, m in self.macros.items() if _CLOSES_DISPLAY.search("".join(m.body[-30:]))]
            names = "|".join([*(re.escape(name) + r"\b" for name in ends), rf"\\end\{{{_DISPLAYS}\}}"])
            return self.math(mark, re.compile(rf"(?P<close>{names})|(?P<stop>{re.escape(mark[0])}\b)"))
        elif macro and not macro.parameters and (edge := _EDGE.fullmatch("".join(macro.body[:40]).rstrip())):
            self.environment(edge[1], edge[2], start, end)
        return end

    def input(self, mark: re.Match[str]) -> int:
        start, end = mark.span()
        self.say(start)
        self.said = end
        if mark["child"]:
            names = re.findall(r"""["']([^"'\n]+)["']""", self.passage.text[start:end])
            names = names or [self.passage.text[start:end]]
        else:
            name = mark["input"] or mark["bare"] or mark["included"]
            names = [f"{mark['folder'].rstrip('/')}/{name}" if mark["folder"] else name]
        for name in names:
            self.read_input(
                Input(
                    name.strip(), mark["command"] or "", self.passage.span(start, end), start < self.preamble
                )
            )
        return end

    def display(self, mark: re.Match[str], environment: str) -> int:
        name = re.escape(environment)
        return self.math(
            mark, re.compile(rf"(?P<close>\\end\s*\{{{name}\}})|(?P<stop>\\begin\s*\{{{name}\}})")
        )

    def closing(self, closer: re.Pattern[str], position: int) -> re.Match[str] | None:
        """The mark that closes a formula. Text inside it may hold formulas of its own."""
        while found := closer.search(self.text, position):
            if found.lastgroup in ("close", "stop"):
                return found if found.lastgroup == "close" else None
            position = (found.lastgroup and group_end(self.text, found.start(), 200)) or found.end()
        return None

    def math(self, mark: re.Match[str], closer: re.Pattern[str]) -> int:
        text, latex = self.text, self.passage.latex
        start, display = mark.end(), mark[0][-1] != "(" and mark[0] != "$"
        if found := self.closing(closer, start):
            end = found.start()
            money = text[start].isdigit() and (text[end - 1].isspace() or text[end + 1 : end + 2].isdigit())
            if mark[0] == "$" and money and not latex and not re.search(r"[\\^_=]", text[start:end]):
                return start
            if mark[0] != "$$" or not _RUNS_INTO_PROSE.search(text, start, end):
                line = text[max(mark.start() - 2, 0) : mark.start()] + text[found.end() : found.end() + 2]
                inline = len(line) == 4 and "\n" not in line + text[start:end] and not latex
                display = display and not (mark[0] == "$$" and inline and "=" not in text[start:end])
                first, last = (start, end) if mark["open"] else (mark.start(), found.end())
                self.add(self.formula(first, last, display, found.end()), mark.start(), found.end())
                return found.end()
        if not display:
            return start
        unclosed = Math(
            self.passage, self.passage.span(*mark.span()), True, fault=f"`{mark[0]}` is never closed"
        )
        return self.add(unclosed, *mark.span())

    def source_of(self, start: int, end: int) -> str:
        return self.text[start:end]

    def formula(self, start: int, end: int, display: bool, after: int) -> Math:
        span, blocks = self.passage.span(start, end), self.outline.blocks
        try:
            if end - start > limits.FORMULA_CHARACTERS:
                raise Unreadable(f"it is longer than the limit of {limits.FORMULA_CHARACTERS:,} characters")
            tokens = standardised(expand(tokenize(self.source_of(start, end), offset=start), self.macros))
        except Unreadable as fault:
            return Math(self.passage, span, display, fault=str(fault), blocks=blocks)
        if not display:
            return Math(self.passage, span, False, tokens, blocks=blocks)
        labels = labels_of(self.passage, start, end, after)
        references = references_in(self.passage, self.text, start, end, prose=False)
        return Math(self.passage, span, True, tokens, labels=labels, references=references, blocks=blocks)
