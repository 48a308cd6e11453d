"""Reads a document into its tree, through the files that it inputs."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from pathlib import Path

from theory.language import Problem, Source, Span
from theory.notes import limits
from theory.notes.definitions import mathjax_macros
from theory.notes.document import Block, Piece, Unread
from theory.notes.expansion import expand
from theory.notes.files import Passage, find_input, is_latex, project_folder
from theory.notes.macros import Unreadable, tokenize
from theory.notes.markdown import MarkdownScanner
from theory.notes.outline import Outline
from theory.notes.packages import macros_of
from theory.notes.projects import Preamble, Project, learn_macros
from theory.notes.scanning import Input, Scanner
from theory.notes.settings import header_settings

_BUILT = re.compile(r"\.(?:pdf_t|pdf_tex|pstex_t|pgf|tikz|bbl|ind|toc)$")  # a figure or a list, not a chapter
_PACKAGES = {"usepackage": ".sty", "RequirePackage": ".sty", "documentclass": ".cls", "LoadClass": ".cls"}


class Finder:
    """Walks one document in reading order, with the macros in force.

    Only the `wanted` files give text, with those that they input: by default the main file, at `path`. The
    others give only macros, and so do those that have been `shown`, to which this adds. All are real paths.
    """

    def __init__(
        self,
        path: Path,
        macro_files: Iterable[Path] = (),
        project: Project | None = None,
        wanted: Collection[Path] = (),
        shown: set[Path] | None = None,
    ) -> None:
        self.path, self.project = path, project or Project(project_folder(path))
        self.wanted, self.shown = wanted or [path.resolve()], set() if shown is None else shown
        self.macros = dict(macros_of()) if is_latex(path) else self.project.inherited(path)
        self.outline = Outline(Span(Source(str(path), ""), 0, 0))
        self.reading: list[Path] = []
        self.read: set[Path] = set()
        self.missed = 0
        for file in macro_files:
            self.read.add(file.resolve())
            for passage in self.project.passages(file):
                self.macros |= mathjax_macros(passage.text)
                learn_macros(passage, self.macros)
        self.given = {file.name for file in self.read} | {file.stem for file in self.read}

    def document(self) -> Block:
        """Raises OSError, or a Problem that names the file."""
        self._read(self.path, visible=False)
        return self.outline.root

    def pieces(self) -> Iterator[Piece]:
        return self.document().pieces()

    def _read(self, path: Path, visible: bool, preamble: bool = False) -> None:
        real = path.resolve()
        visible = visible if preamble else (visible or real in self.wanted) and real not in self.shown
        self.read.add(real)
        if visible or preamble:
            self.shown.add(real)
        passages = self.project.passages(path)
        if passages and not self.reading:
            self.outline.root.span = Span(passages[0].source, 0, 0)
        self.reading.append(real)
        if not is_latex(path):
            self._define_early(passages, path, visible)
        if preamble:
            self._read_preamble(passages, path, visible)
        else:
            self._scan(passages, path, visible, preamble=False)
        self.reading.pop()

    def _read_preamble(self, passages: list[Passage], path: Path, visible: bool) -> None:
        key = (path, self.path.parent, frozenset(self.macros.items()))
        if key not in self.project.preambles:
            outer, before = self.outline, set(self.read)
            self.outline = Outline(outer.root.span)
            try:
                self._scan(passages, path, visible=True, preamble=True)
                pieces = list(self.outline.root.pieces())
            finally:
                self.outline = outer
            self.project.preambles[key] = Preamble(dict(self.macros), self.read - before, pieces)
        known = self.project.preambles[key]
        self.macros.clear()
        self.macros |= known.macros
        self.read |= known.read
        self.shown |= known.read
        if visible:
            for piece in known.pieces:
                self.outline.add(piece)

    def _scan(self, passages: list[Passage], path: Path, visible: bool, preamble: bool) -> None:
        outline = self.outline if visible else Outline(self.outline.root.span)
        for passage in passages:
            scanner = Scanner if passage.latex else MarkdownScanner
            follow = partial(self._input, path, visible, preamble)
            scanner(passage, outline, self.macros, follow, preamble or not visible).scan()

    def _define_early(self, passages: list[Passage], path: Path, visible: bool) -> None:
        """Markdown keeps its macros anywhere: in the header, in a comment, after their first use."""
        for passage in passages[:1]:
            header = header_settings(passage.text, path, self.project.folder)
            self.project.learn(header, self.macros)
            for settings in (*map(self.project.settings, self.project.folders(path)), header):
                if visible and settings.faults:
                    self.outline.add(Unread(settings.faults[0], passage.span(0, 0)))
        early = dict(self.macros)
        self.project.learn_loaded(path, early)
        for passage in passages:
            learn_macros(passage, early)
        self.macros |= {name: early[name] for name in early if self.macros.get(name) is macros_of().get(name)}

    def _input(self, parent: Path, visible: bool, preamble: bool, named: Input) -> None:
        preamble, name = preamble or named.preamble, self._written_out(named.name)
        if suffix := _PACKAGES.get(named.command):
            for package in filter(None, (part.strip() for part in (name or "").split(","))):
                try:
                    self._follow(parent, package, suffix, visible, True)
                except (Problem, OSError):
                    self.macros |= macros_of(package)
            return
        if self.missed > limits.INPUT_FILES:
            return
        reason, fatal = "", False
        try:
            if name is None:
                reason = f"the input `{named.name}` is named by a macro that is not known, so it is not read"
            elif not self._follow(parent, name, ".tex", visible, preamble):
                reason = f"the input `{name}` inputs itself, so it is read only once"
        except (Problem, OSError) as error:
            if Path(name or "").name not in self.given and named.command != "InputIfFileExists":
                written = f"\\Opensolutionfile{{{name}}}" in self.project.text(parent)
                reason, fatal = str(error), not (preamble or written or _BUILT.search(name or ""))
        self.missed += bool(reason)
        if self.missed > limits.INPUT_FILES:
            reason, fatal = (
                f"over {limits.INPUT_FILES:,} inputs could not be read, so no more are tried",
                True,
            )
        if reason and visible:
            self.outline.add(Unread(reason, named.span, chapter=fatal))

    def _written_out(self, name: str) -> str | None:
        if "\\" in name:
            try:
                texts = (token.text for token in expand(tokenize(name), self.macros))
                name = "".join(text for text in texts if text not in ("{", "}", " "))
            except Unreadable:
                return None
        return None if "#" in name or "\\" in name else name.strip('"')

    def _follow(self, parent: Path, name: str, suffix: str, visible: bool, preamble: bool) -> bool:
        """False if the file is being read already."""
        listed = "".join(self.macros["\\input@path"].body) if "\\input@path" in self.macros else ""
        paths = [self.path.parent / each for each in re.findall(r"\{([^{}]*)\}", listed)]
        above = self.project.folders(self.path)[1:]
        path = find_input(
            name, suffix, [self.path.parent, parent.parent, *paths, *above], self.project.folder
        )
        if (real := path.resolve()) in self.reading:
            return False
        if len(self.read) >= limits.INPUT_FILES or len(self.reading) > limits.INPUT_DEPTH:
            most = f"{limits.INPUT_FILES} files, {limits.INPUT_DEPTH} deep"
            raise Problem("limit", f"the input `{name}` is past the limit of {most}")
        if real not in self.read:
            self._read(path, visible, preamble)
        return True
