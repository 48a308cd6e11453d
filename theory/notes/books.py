"""Books as their authors build them, cut into chapters. Each chapter is judged on its own.

The order of the chapters, and the macros, are those of:

- LaTeX, Sweave, knitr: the inputs of the main file, which `% !TEX root` or `subfiles` names, or which inputs
  the chapter. The macros in force at that place, with local packages and classes.
- bookdown, R Markdown: `rmd_files`, or `index.Rmd` and then by name. The includes of `_output.yml` and of a
  header, and earlier chapters.
- Quarto: `_quarto.yml`. Its includes, those of `_metadata.yml` and of a header, and `index.qmd`.
- Jupyter Book, MyST, Sphinx: `_toc.yml` or `myst.yml`. The MathJax settings and the preamble.
- MkDocs, Jekyll, Hugo: `nav`, or by name. The MathJax or KaTeX settings in scripts and layouts.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from theory.language import Problem, Span
from theory.notes.document import CHAPTER_LEVEL, Block, Help, Kind, Math, Piece, Prose, Unread
from theory.notes.files import companion_of, is_latex, project_folder
from theory.notes.finding import Finder
from theory.notes.projects import Project


@dataclass(frozen=True, eq=False)
class Chapter:
    """`path` is the file in which it starts. One that could not be read has only its `problem`."""

    path: Path
    title: str = ""
    root: Block | None = None
    companions: tuple[Path, ...] = ()
    problem: Problem | None = None
    main: Path | None = None  # the file from which it is built

    def pieces(self) -> Iterator[Piece]:
        return self.root.pieces() if self.root else iter(())

    @cached_property
    def files(self) -> set[Path]:
        """The real path of each file that holds some of it."""
        names = {str(self.path), *(piece.span.source.name for piece in self.pieces())}
        return {Path(name).resolve() for name in names}

    @cached_property
    def _formulas(self) -> dict[str, list[Math]]:
        formulas: dict[str, list[Math]] = {}
        for piece in self.pieces():
            if isinstance(piece, Math):
                formulas.setdefault(piece.span.source.name, []).append(piece)
        return formulas

    def formula_at(self, span: Span) -> Math | None:
        """The one in which a span starts."""
        formulas = self._formulas.get(span.source.name, [])
        place = bisect_right(formulas, span.start, key=lambda math: math.span.start)
        return formulas[place - 1] if place and span.start <= formulas[place - 1].span.end else None


class Bookcase:
    """The notes of one run. Inputs may be read from anywhere in the `folders` that were named."""

    def __init__(self, macros: Iterable[Path] = (), folders: Iterable[Path] = ()) -> None:
        files = list(macros)
        self.companions = tuple(file for file in files if file.suffix == ".claims")
        self.macro_files = [file for file in files if file not in self.companions]
        self.folders = [folder.resolve() for folder in folders]
        self._projects: dict[Path, Project] = {}
        self._project_folders: dict[Path, Path] = {}
        self._companions_read: set[Path] = set()

    def project_of(self, path: Path) -> Project:
        own = path.resolve().parent
        if own not in self._project_folders:
            around = [project_folder(path), *filter(own.is_relative_to, self.folders)]
            self._project_folders[own] = min(around, key=lambda folder: len(folder.parts))
        folder = self._project_folders[own]
        return self._projects.setdefault(folder, Project(folder))

    @property
    def read(self) -> set[Path]:
        """The real path of each file that has been read so far, and of the companions."""
        return self._companions_read.union(*(project.read for project in self._projects.values()))

    def in_order(self, paths: Sequence[Path], folder: Path) -> list[Path]:
        """The chapters in a folder that the settings of a book list, in order, and then the other files."""
        listed: dict[Path, Path] = {}
        for path in {path.parent: path for path in (folder / "index.md", *paths)}.values():
            project = self.project_of(path)
            for above in reversed(project.folders(path)):
                listed |= {chapter.resolve(): chapter for chapter in project.settings(above).chapters}
        inside = {real: path for real, path in listed.items() if real.is_relative_to(folder.resolve())}
        return list((inside | {path.resolve(): path for path in paths}).values())

    def is_built(self, path: Path) -> bool:
        project = self.project_of(path)
        return project.is_output(path) or project.source_of(path) is not None

    def chapters(self, paths: Sequence[Path]) -> Iterator[Chapter]:
        """Those of the files, and of what they input, each once. A file has the macros of its main file."""
        wanted = {path.resolve() for path in paths}
        mains = {path: self.project_of(path).main_of(path) for path in paths}
        shown: set[Path] = set()
        finders: dict[Path, Finder] = {}
        for main in dict.fromkeys(mains.values()):
            try:
                finders[main] = Finder(main, self.macro_files, self.project_of(main), wanted, shown)
            except Problem as problem:  # in a file of macros
                yield Chapter(main, problem=problem)
                return
            yield from self._chapters_of(finders[main])
        for path, main in mains.items():
            if path.resolve() not in shown:  # its main file does not input it after all
                finder = Finder(path, self.macro_files, self.project_of(path), wanted, shown)
                if is_latex(path):
                    finder.macros = dict(finders[main].macros)
                yield from self._chapters_of(finder)

    def _chapters_of(self, finder: Finder) -> Iterator[Chapter]:
        try:
            root = finder.document()
        except Problem as problem:
            yield Chapter(finder.path, problem=problem)
            return
        whole = self.companions or companion_of(finder.path) or not is_latex(finder.path)
        for nodes in [root.children] if whole else _cut(root):
            part = Block(Kind.DOCUMENT, root.span, children=nodes)
            first = next((node for node in part.pieces() if _says_something(node)), None)
            named = finder.path.resolve() in finder.wanted
            if named and (whole or (not first and len(nodes) == len(root.children))):
                yield self._chapter(finder.path, part, finder.path)
            elif first:
                yield self._chapter(Path(first.span.source.name), part, finder.path)

    def _chapter(self, path: Path, root: Block, main: Path) -> Chapter:
        titles = (node.title for node in root.children if isinstance(node, Block) and node.level is not None)
        companions = self.companions or tuple(filter(None, [companion_of(path)]))
        self._companions_read.update(file.resolve() for file in companions)
        return Chapter(path, next(titles, ""), root, companions, main=main)


def _says_something(piece: Piece) -> bool:
    return isinstance(piece, Math | Unread) or (isinstance(piece, Prose) and bool(piece.text.strip(" \n~")))


def _outside_parts(block: Block) -> Iterator[Block | Piece]:
    for node in block.children:
        if isinstance(node, Block) and node.is_above(CHAPTER_LEVEL):
            yield from _outside_parts(node)
        else:
            yield node


def _cut(root: Block) -> list[list[Block | Piece]]:
    """At each `\\chapter`, and in a document without any, at each section that is in a file of its own."""
    parts: list[list[Block | Piece]] = [[]]
    source = root.span.source
    for node in _outside_parts(root):
        if isinstance(node, Block) and node.level is not None:
            sources = (piece.span.source for piece in node.pieces() if isinstance(piece, Math))
            own = next(sources, node.span.source)
            if node.level == CHAPTER_LEVEL or own not in (source, root.span.source):
                parts.append([])
            source = own
        parts[-1].append(node)
    # What the author declares before the first chapter holds in all of them.
    front = list(Block(Kind.DOCUMENT, root.span, children=parts[0]).pieces())
    declared = [piece for piece in front if isinstance(piece, Help) and piece.marked]
    chapters = [[*declared, *part] for part in parts[1:]]
    if not chapters or any(isinstance(piece, Math | Unread) for piece in front):
        chapters.insert(0, parts[0])
    return chapters


def files_read(path: str | Path, macros: Iterable[str | Path] = ()) -> set[Path]:
    """The real path of each file that checking the notes reads: they, their inputs, macros and companions."""
    files = [Path(file) for file in macros]
    shelf = Bookcase(files)
    with suppress(OSError, Problem):  # which the check itself reports
        list(shelf.chapters([Path(path)]))
    return shelf.read | {file.resolve() for file in (Path(path), *files)}


def read_chapters(path: str | Path, macros: Iterable[str | Path] = ()) -> list[Chapter]:
    """Those of one file. Raises OSError, or a Problem that names a file."""
    chapters = list(Bookcase(map(Path, macros)).chapters([Path(path)]))
    for chapter in chapters:
        if chapter.problem:
            raise chapter.problem
    return chapters
