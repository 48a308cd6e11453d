"""Reads a document into its tree, through the files that it inputs."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from theory.language import Problem, Source, Span
from theory.notes import limits
from theory.notes.definitions import mathjax_macros
from theory.notes.document import Block, Heading, Help, Math, Piece, Prose, Unread
from theory.notes.expansion import Definitions, expand
from theory.notes.files import Passage, find_input, project_folder, read_passages
from theory.notes.macros import Macro, Unreadable, tokenize
from theory.notes.markdown import MarkdownScanner
from theory.notes.masking import mask
from theory.notes.outline import Outline
from theory.notes.packages import macros_of
from theory.notes.scanning import Context, Input, Scanner

__all__ = ["Finder", "Heading", "Help", "Math", "Piece", "Prose", "Unread"]

_PACKAGE_SUFFIXES = {
    "usepackage": ".sty",
    "RequirePackage": ".sty",
    "documentclass": ".cls",
    "LoadClass": ".cls",
}


class Finder:
    """Walks one document in reading order, with the macros in force."""

    def __init__(self, path: Path, macro_files: Iterable[Path] = ()) -> None:
        self.path, self.project = path, project_folder(path)
        self.macros: dict[str, Macro] = dict(macros_of())
        self.outline = Outline(Span(Source(str(path), ""), 0, 0))
        self.reading: list[Path] = []
        self.read: set[Path] = set()
        for file in macro_files:
            self.read.add(file.resolve())
            for passage in read_passages(file):
                self.macros |= mathjax_macros(passage.text)
                Definitions(mask(passage).text if passage.latex else passage.text, self.macros).run_all()
        self.given = {file.name for file in self.read} | {file.stem for file in self.read}

    def document(self) -> Block:
        """Raises OSError, or a Problem that names the file."""
        self._read(self.path, preamble=False)
        self.outline.end_from(1)
        return self.outline.root

    def pieces(self) -> Iterator[Piece]:
        return self.document().pieces()

    def _read(self, path: Path, preamble: bool) -> None:
        self.read.add(path.resolve())
        passages = read_passages(path)
        if passages and not self.reading:
            self.outline.root.span = Span(passages[0].source, 0, 0)
        self.reading.append(path.resolve())
        for passage in passages:
            if not passage.latex:
                self._define_early(passage)
        context = Context(self.outline, self.macros)
        for passage in passages:
            scanner = Scanner if passage.latex else MarkdownScanner
            scanner(passage, context, partial(self._input, path), preamble).scan()
        self.reading.pop()

    def _define_early(self, passage: Passage) -> None:
        """Markdown keeps its macros anywhere: in the header, in a comment, after their first use."""
        early = Definitions(passage.text, dict(self.macros)).run_all()
        if re.search(r"(?i)mathjax|katex|\bmath:", passage.text):
            early |= mathjax_macros(passage.text)
        self.macros |= {
            name: macro
            for name, macro in early.items()
            if self.macros.get(name, macro) in (macro, macros_of().get(name))
        }

    def _input(self, parent: Path, wanted: Input) -> None:
        name = self._written_out(wanted.name)
        if name is None:
            reason = f"the input `{wanted.name}` is named by a macro that is not known, so it is not read"
            self.outline.add(Unread(reason, wanted.span))
        elif suffix := _PACKAGE_SUFFIXES.get(wanted.command):
            for package in (part.strip() for part in name.split(",")):
                try:
                    self._follow(parent, package, suffix, wanted._replace(preamble=True))
                except (Problem, OSError):
                    self.macros |= macros_of(package) if package else {}
        else:
            try:
                self._follow(parent, name, ".tex", wanted)
            except (Problem, OSError) as error:
                if Path(name).name not in self.given and wanted.command != "InputIfFileExists":
                    self.outline.add(Unread(str(error), wanted.span, chapter=not wanted.preamble))

    def _written_out(self, name: str) -> str | None:
        if "\\" in name:
            try:
                texts = (token.text for token in expand(tokenize(name), self.macros))
                name = "".join(text for text in texts if text not in ("{", "}", " "))
            except Unreadable:
                return None
        return None if "#" in name or "\\" in name else name

    def _follow(self, parent: Path, name: str, suffix: str, wanted: Input) -> None:
        path = find_input(name, suffix, [parent.parent, self.path.parent, self.project], self.project)
        if path.resolve() in self.reading:
            if suffix == ".tex":
                self.outline.add(
                    Unread(f"the input `{name}` inputs itself, so it is read only once", wanted.span)
                )
        elif len(self.read) >= limits.INPUT_FILES or len(self.reading) > limits.INPUT_DEPTH:
            most = f"{limits.INPUT_FILES} files, {limits.INPUT_DEPTH} deep"
            raise Problem("limit", f"the input `{name}` is past the limit of {most}")
        elif path.resolve() not in self.read:
            self._read(path, wanted.preamble)
