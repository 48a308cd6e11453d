"""Finds the headings, prose, formulas and author's statements of notes, through the files that they input."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from theory.language import Problem, Span
from theory.notes import limits
from theory.notes.files import Passage, find_input, project_folder, read_passages
from theory.notes.macros import (
    Macro,
    Token,
    Unreadable,
    define,
    expand,
    find_definitions,
    group_end,
    mathjax_macros,
    tokenize,
)
from theory.notes.masking import CHILD, blank, mask

_DISPLAYS = (
    r"(?:equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|dmath|IEEEeqnarray|aligned)\*?"
)
_MARK = re.compile(
    rf"""\\begin\s*\{{(?P<env>{_DISPLAYS})\}}
    |(?P<open>\$\$?|(?<!\\)\\\\[(\[](?![\d.-]+\s*[a-z]{{2}}\])|\\[(\[])
    |\\(?P<level>part|chapter|section|subsection|subsubsection)\*?\s*(?:\[[^\]\n]{{0,200}}\])?\{{(?P<title>[^}}\n]*)
    |^[ ]{{0,3}}(?P<hashes>\#{{1,6}})[ \t](?=(?P<line>[^\n]*))
    |^(?P<underlined>[A-Z0-9][^\n$=\\]{{0,200}})\n(?:===+|---+)[ ]*$
    |\\(?:(?P<command>input|include|subfile|subfileinclude|SweaveInput|usepackage)
        |(?:sub)?(?:import|inputfrom|includefrom)\*?\{{(?P<folder>[^{{}}\n]{{0,300}})\}})\s*(?:\[[^\]\n]{{0,200}}\])?
        (?:\{{(?P<input>[^{{}}\n]{{1,300}})\}}|[ ](?P<bare>[\w./-]{{1,300}}))
    |\{{\{{<\s*include\s+(?P<included>[^\s>]{{1,300}})\s*>\}}\}}
    |(?P<child>{CHILD}+)
    |(?P<macro>\\[a-zA-Z]+)|\\.""",
    re.X | re.M,
)
_BODY = re.compile(r"\\begin\s*\{document\}")
_CLOSERS = {
    "$": re.compile(r"\\.|(?P<close>\$)|(?P<stop>\n[ \t]*\n)", re.S),
    "$$": re.compile(r"\\.|(?P<close>\$\$)", re.S),
    "\\(": re.compile(r"(?P<close>\\\))|(?P<stop>\\\()|\\."),
    "\\[": re.compile(r"(?P<close>\\\])|(?P<stop>\\\[)|\\."),
    "\\\\(": re.compile(r"(?P<close>\\\\\))|(?P<stop>\\\\\()"),
    "\\\\[": re.compile(r"(?P<close>\\\\\])|(?P<stop>\\\\\[(?!\d))"),
}
_RUNS_INTO_PROSE = re.compile(r"\n[ \t]*\n[ \t]*(?:#+ |[A-Za-z*][a-z]+[,:]?\s+[a-z]{2,}|[A-Z][a-z]{2,}\b)")
_OPENS_DISPLAY = re.compile(rf" ?(?:\\begin ?\{{{_DISPLAYS}\}}|\\\[|\$\$)")
_CLOSES_DISPLAY = re.compile(rf"(?:\\end ?\{{{_DISPLAYS}\}}|\\\]) ?$")
_STATEMENT = re.compile(
    r"\s*loewner\b:?|(?=\s*(?:let\s+\w+(?:\s*,\s*\w+)*\s*:\s*(?:scalar|\S[^,\n]{0,30} [x×] )"
    r"|define\s+\w+\s*=[^$\\]*$|assume\s[^$\\.]*(?:[=<>]|\bis\b)[^$\\.]*$))",
    re.I,
)


@dataclass(frozen=True)
class Heading:
    title: str
    span: Span


@dataclass(frozen=True)
class Prose:
    text: str
    span: Span


@dataclass(frozen=True)
class Help:
    """Statements of the claim language in a comment. Without the `loewner:` mark they may be mere words."""

    text: str
    span: Span
    marked: bool


@dataclass(frozen=True, eq=False)
class Math:
    """A formula with its macros written out, or the `fault` that prevents it."""

    passage: Passage
    span: Span
    display: bool
    tokens: list[Token] = field(default_factory=list)
    fault: str = ""


@dataclass(frozen=True)
class Unread:
    """An input that was not read. A `chapter` is one that may hold text, and not only macros."""

    reason: str
    span: Span
    chapter: bool = False


Piece = Heading | Prose | Help | Math | Unread


class Finder:
    """Walks one set of notes in reading order, with the macros in force."""

    def __init__(self, path: Path, macro_files: Iterable[Path] = ()) -> None:
        self.path, self.project = path, project_folder(path)
        self.macros: dict[str, Macro] = {}
        self.reading: list[Path] = []
        self.read: set[Path] = set()
        for file in macro_files:
            self.read.add(file.resolve())
            for passage in read_passages(file):
                self.macros |= mathjax_macros(passage.text)
                for definition in find_definitions(mask(passage)[0] if passage.latex else passage.text):
                    define(self.macros, definition)
        self.given = {file.name for file in self.read} | {file.stem for file in self.read}

    def pieces(self, path: Path | None = None) -> Iterator[Piece]:
        path = path or self.path
        self.read.add(path.resolve())
        passages = read_passages(path)
        self.reading.append(path.resolve())
        for passage in passages:
            if not passage.latex:
                # Markdown keeps its macros anywhere: in the header, in a comment, after their first use.
                early = {d.name: d.macro for d in find_definitions(passage.text) if not d.weak}
                if re.search(r"(?i)mathjax|katex|\bmath:", passage.text):
                    early |= mathjax_macros(passage.text)
                self.macros |= {name: macro for name, macro in early.items() if name not in self.macros}
        for passage in passages:
            yield from self._scan(passage, path)
        self.reading.pop()

    def _scan(self, passage: Passage, path: Path) -> Iterator[Piece]:
        text, comments = mask(passage)
        definitions = list(find_definitions(text))
        cuts = [0, *(edge for d in definitions for edge in (d.start, d.end)), len(text)]
        text = "".join(blank(text[a:b]) if i % 2 else text[a:b] for i, (a, b) in enumerate(pairwise(cuts)))
        definitions.reverse()
        comments.reverse()
        position = said = 0
        while True:
            mark = _MARK.search(text, position)
            start, position = mark.span() if mark else (len(text), len(text))
            while definitions and definitions[-1].start <= start:
                define(self.macros, definitions.pop())
            while comments and comments[-1][0] <= start:
                first, last = comments.pop()
                if found := _STATEMENT.match(passage.text, first, last):
                    yield Prose(text[said:first], passage.span(min(said, first), first))
                    said = max(said, first)
                    yield Help(
                        passage.text[found.end() : last], passage.span(found.end(), last), bool(found[0])
                    )
            pieces: Iterable[Piece] | None = ()
            if mark:
                pieces, position = self._read(mark, text, passage, path)
            if pieces is not None:
                yield Prose(text[said:start] + "\n\n" * (not mark), passage.span(said, start))
                yield from pieces
                said = position
            if not mark:
                return

    def _read(
        self, mark: re.Match[str], text: str, passage: Passage, path: Path
    ) -> tuple[Iterable[Piece] | None, int]:
        """The pieces that start at a mark, or None where it is prose, and where they end."""
        span, end = passage.span(*mark.span()), mark.end()
        if mark["level"] or (not passage.latex and (mark["hashes"] or mark["underlined"])):
            return [Heading((mark["title"] or mark["line"] or mark["underlined"] or "").strip(), span)], end
        if mark["child"]:
            children = re.findall(r"""["']([^"'\n]+)["']""", passage.text[slice(*mark.span("child"))])
            return (piece for name in children for piece in self._input(name, False, span, path, False)), end
        if name := mark["input"] or mark["bare"] or mark["included"]:
            if "#" in name or "\\" in name:  # a macro, which cannot be followed
                return [Unread(f"the input `{name}` is named by a macro, so it is not read", span)], end
            if mark["folder"]:
                name = f"{mark['folder'].rstrip('/')}/{name}"
            preamble = not _BODY.search(text, 0, end) and bool(_BODY.search(text, end))
            return self._input(name.strip(), mark["command"] == "usepackage", span, path, preamble), end
        if mark["env"]:
            env = re.escape(mark["env"])
            closer = re.compile(rf"(?P<close>\\end\s*\{{{env}\}})|(?P<stop>\\begin\s*\{{{env}\}})")
            return self._math(mark, closer, text, passage)
        if mark["open"] and not (passage.latex and mark["open"].startswith("\\\\")):
            return self._math(mark, _CLOSERS[mark["open"]], text, passage)
        macro = self.macros.get(mark["macro"])
        if macro and _OPENS_DISPLAY.match("".join(macro.body)):
            again = text.find(mark[0] + "{", end, end + limits.FORMULA_CHARACTERS)
            most = again - end if again >= 0 else limits.FORMULA_CHARACTERS
            if macro.arity and (last := group_end(text, end, most)):
                return [self._formula(passage, text, mark.start(), last, True)], last
            ends = [name for name, m in self.macros.items() if _CLOSES_DISPLAY.search("".join(m.body[-30:]))]
            names = "|".join([*(re.escape(name) + r"\b" for name in ends), rf"\\end\{{{_DISPLAYS}\}}"])
            closer = re.compile(rf"(?P<close>{names})|(?P<stop>{re.escape(mark[0])}\b)")
            return self._math(mark, closer, text, passage)
        return None, end

    def _math(
        self, mark: re.Match[str], closer: re.Pattern[str], text: str, passage: Passage
    ) -> tuple[list[Piece] | None, int]:
        start, display = mark.end(), mark[0][-1] != "(" and mark[0] != "$"
        found = next((m for m in closer.finditer(text, start) if m.lastgroup), None)
        if found and found.lastgroup == "close":
            end = found.start()
            money = text[start].isdigit() and (text[end - 1].isspace() or text[end + 1 : end + 2].isdigit())
            if mark[0] == "$" and money and not passage.latex and not re.search(r"[\\^_=]", text[start:end]):
                return None, start
            if mark[0] != "$$" or not _RUNS_INTO_PROSE.search(text, start, end):
                line = text[max(mark.start() - 2, 0) : mark.start()] + text[found.end() : found.end() + 2]
                inline = len(line) == 4 and "\n" not in line + text[start:end] and not passage.latex
                display = display and not (mark[0] == "$$" and inline and "=" not in text[start:end])
                whole = bool(mark["env"] or mark["macro"])
                first, last = (mark.start(), found.end()) if whole else (start, end)
                return [self._formula(passage, text, first, last, display)], found.end()
        if not display:
            return None, start
        return [Math(passage, passage.span(*mark.span()), True, fault=f"`{mark[0]}` is never closed")], start

    def _formula(self, passage: Passage, text: str, start: int, end: int, display: bool) -> Math:
        span = passage.span(start, end)
        try:
            if end - start > limits.FORMULA_CHARACTERS:
                raise Unreadable(f"it is longer than the limit of {limits.FORMULA_CHARACTERS:,} characters")
            return Math(passage, span, display, expand(tokenize(text, start, end), self.macros))
        except Unreadable as fault:
            return Math(passage, span, display, fault=str(fault))

    def _input(self, name: str, package: bool, span: Span, parent: Path, preamble: bool) -> Iterator[Piece]:
        folders = [parent.parent, self.path.parent, self.project]
        for part in name.split(",") if package else [name]:
            try:
                path = find_input(part.strip(), ".sty" if package else ".tex", folders, self.project)
                if path.resolve() in self.reading:
                    yield Unread(f"the input `{name}` inputs itself, so it is read only once", span)
                    continue
                if len(self.read) >= limits.INPUT_FILES or len(self.reading) > limits.INPUT_DEPTH:
                    most = f"{limits.INPUT_FILES} files, {limits.INPUT_DEPTH} deep"
                    raise Problem("limit", f"the input `{name}` is past the limit of {most}")
                if path.resolve() not in self.read:
                    yield from (piece for piece in self.pieces(path) if not package)
            except (Problem, OSError) as error:
                if not package and Path(name).name not in self.given:
                    yield Unread(str(error), span, chapter=not preamble)
