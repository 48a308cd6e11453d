"""A project folder: the main file of a chapter, the macros that it inherits, and what is only built."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from theory.language import Problem
from theory.notes import limits
from theory.notes.definitions import Macros, mathjax_macros
from theory.notes.document import Piece
from theory.notes.expansion import Definitions
from theory.notes.files import Passage, is_inside, read_passages
from theory.notes.macros import group_end
from theory.notes.masking import mask
from theory.notes.packages import macros_of
from theory.notes.settings import Settings, folder_settings, header_of

_LATEX = (".tex", ".ltx", ".rnw")
_BODY = re.compile(r"(?m)^[^%\n]{0,200}\\begin\s*\{document\}")
_SUBFILE = re.compile(r"\\documentclass\s*\[([^\]]{1,300})\]\s*\{subfiles\}")
_SCRIPT = re.compile(r"""(?i)\bmacros["'\]]{0,2}\s*[:=]\s*(?=\{)""")
_LOADED = re.compile(r"""(?:\(|\bsrc=)["']([\w./-]{1,300}\.(?:tex|sty|html|js))["']""")
_ENDING = re.compile(r"(?i)\.(?:tex|rnw|[qr]?md)$")
_NAMED = re.compile(  # it may be in a comment, as a chapter often is while another is being written
    r"""\\(?:input|include|subfile\w*|SweaveInput|(?:sub)?(?:import|inputfrom|includefrom)\*?\{[^{}]{0,300}\})
        [ ]*\{?([^{}\s]{1,300})|\{\{<\s*include\s+([^\s>]{1,300})|child\s*[=:][ c(]*["']([^"'\n]{1,300})
    |```\{include\}[ ]*(\S{1,300})""",
    re.X,
)
_ROOT = re.compile(r"(?im)^%+ *! ?TeX +root *= *(\S[^\r\n]*)")
_BY_PANDOC = re.compile(r"pandoc|\\tightlist|\\PassOptionsToPackage\{unicode")
_MOST_SCRIPTS = 20  # tables of macros in one file
_SOURCES = {  # of a file with each suffix
    ".md": (".Rmd", ".rmd", ".qmd", ".ipynb"),
    ".ipynb": (".qmd", ".Rmd", ".md"),
    ".tex": (".Rnw", ".rnw", ".Rmd", ".rmd", ".qmd", ".md", ".ipynb"),
}


def learn_macros(passage: Passage, macros: Macros) -> None:
    """Adds all that a text defines, wherever it does so."""
    for found in islice(_SCRIPT.finditer(passage.text), _MOST_SCRIPTS):
        end = group_end(passage.text, found.end(), limits.FORMULA_CHARACTERS)
        macros |= mathjax_macros(passage.text[found.end() : end or found.end()])
    Definitions(mask(passage).text if passage.latex else passage.text, macros).run_all()


class Preamble(NamedTuple):
    """What reading a file of definitions came to."""

    macros: Macros
    read: set[Path]
    pieces: list[Piece]


class Project:
    """Nothing outside its `folder` is read. It remembers what it has read, so it serves one run."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.read: set[Path] = set()
        self._passages: dict[Path, list[Passage]] = {}
        self._settings: dict[Path, Settings] = {}
        self._inputs: dict[Path, dict[str, list[tuple[Path, str]]]] = {}
        self.preambles: dict[object, Preamble] = {}  # many lectures share one
        self._folders: dict[Path, list[Path]] = {}
        self._shared: dict[Path, Macros] = {}
        self._before: dict[Path, Macros] = {}

    def passages(self, path: Path) -> list[Passage]:
        """Raises OSError, or a Problem that names the file."""
        self.read.add(path.resolve())
        return self._opened(path)

    def _opened(self, path: Path) -> list[Passage]:
        if path not in self._passages:
            self._passages[path] = read_passages(path)
        return self._passages[path]

    def _readable(self, path: Path) -> list[Passage]:
        """A fault in a file is reported when that file is checked."""
        with suppress(OSError, Problem):
            return self._opened(path)
        return []

    def text(self, path: Path) -> str:
        return "\n".join(passage.text for passage in self._readable(path))

    def folders(self, path: Path) -> list[Path]:
        """That of a file, and those above it in the project, spelled from where the file is."""
        if path not in self._folders:
            real = path.resolve().parent
            steps = len(real.relative_to(self.folder).parts) if real.is_relative_to(self.folder) else 0
            own = path.parent if real == Path(os.path.abspath(path.parent)) else real
            self._folders[path] = [Path(os.path.normpath(own / ("../" * n))) for n in range(steps + 1)]
        return self._folders[path]

    def settings(self, folder: Path) -> Settings:
        if folder not in self._settings:
            self._settings[folder] = folder_settings(folder, self.folder)
            self.read.update(path.resolve() for path in self._settings[folder].files)
        return self._settings[folder]

    def learn(self, settings: Settings, macros: Macros) -> None:
        for path in settings.macro_files:
            self._learn_file(path, macros, 0)
        for text in settings.macro_texts:
            macros |= mathjax_macros(text)
            Definitions(text, macros).run_all()

    def _learn_file(self, path: Path, macros: Macros, depth: int) -> None:
        self.read.add(path.resolve())
        for passage in self._readable(path):
            if depth < 2:  # a preamble often inputs the file of macros
                for name in _names_in(mask(passage).text if passage.latex else passage.text):
                    for inner in (path.parent / name, path.parent / f"{name}.tex"):
                        if is_inside(inner, self.folder) and (inner.name[0] == "_" or inner.suffix == ".tex"):
                            self._learn_file(inner, macros, depth + 1)
            learn_macros(passage, macros)

    def learn_loaded(self, path: Path, macros: Macros) -> None:
        """From the files that a chunk or a script tag of Markdown names, as in `readLines("macros.tex")`."""
        for name in list(dict.fromkeys(_LOADED.findall(self.text(path))))[: limits.INPUT_FILES]:
            if is_inside(path.parent / name, self.folder):
                self._learn_file(path.parent / name, macros, 0)

    def inherited(self, path: Path) -> Macros:
        """The macros that the settings of a book, and its earlier chapters, give to a file of Markdown."""
        macros = dict(macros_of())
        for folder in reversed(self.folders(path)):
            settings = self.settings(folder)
            if folder not in self._shared:
                self._shared[folder] = {}
                self.learn(settings, self._shared[folder])
                running = dict(self._shared[folder])
                if settings.merged:
                    for chapter in settings.chapters:
                        self._before[chapter.resolve()] = dict(running)
                        self.learn_loaded(chapter, running)
                        self._learn_file(chapter, running, 0)
            macros |= self._shared[folder]
            if settings.merged and settings.chapters[1:]:  # a file that is no chapter has those of the first
                macros |= self._before.get(path.resolve(), self._before[settings.chapters[1].resolve()])
        return macros

    def is_main(self, path: Path) -> bool:
        text = self.text(path) if path.suffix.lower() in _LATEX else ""
        return "{document}" in text and bool(_BODY.search(text)) and not _SUBFILE.search(text)

    def _is_book(self, path: Path) -> bool:
        return self.is_main(path) and ("\\include{" in self.text(path) or path.stem in ("main", "book"))

    def _neighbours(self, folder: Path, suffixes: tuple[str, ...]) -> Iterator[Path]:
        with suppress(OSError):
            for path in sorted(folder.iterdir())[: limits.INPUT_FILES]:
                if path.suffix.lower() in suffixes and is_inside(path, self.folder):
                    yield path

    def _inputs_in(self, folder: Path, suffixes: tuple[str, ...]) -> dict[str, list[tuple[Path, str]]]:
        """The files of a folder, each with a name that it inputs, by the stem of that name."""
        key = folder / suffixes[0]
        if key not in self._inputs:
            self._inputs[key] = {}
            for path in self._neighbours(folder, suffixes):
                for name in _names_in(self.text(path)):
                    self._inputs[key].setdefault(_ENDING.sub("", Path(name).name), []).append((path, name))
        return self._inputs[key]

    def parents(self, path: Path) -> Iterator[Path]:
        """The files that seem to input this one, the nearest first."""
        latex = path.suffix.lower() in _LATEX
        if latex:
            text = self.text(path)
            for name in (*_ROOT.findall(text[:2000]), *_SUBFILE.findall(text)[:1]):
                for named in (path.parent / name.strip(), path.parent / f"{name}.tex"):
                    if named.suffix.lower() in _LATEX and is_inside(named, self.folder):
                        yield Path(os.path.normpath(named))
        folders = self.folders(path)
        if latex and len(folders) > 1:  # the main file may be in a folder beside this one
            folders = [*folders, *sorted(folders[1].glob("[!.]*/"))[: limits.SIDE_FOLDERS]]
        for folder in folders:
            inputs = self._inputs_in(folder, _LATEX if latex else (".qmd", ".rmd", ".md"))
            for parent, name in inputs.get(path.stem, ()):
                there = folder / Path(name).with_name(path.name)
                if not is_inside(there, self.folder) or there.resolve() == path.resolve():
                    yield parent

    def main_of(self, path: Path) -> Path:
        """The file from which this one is built: maybe itself, or the nearest book if none inputs it."""
        chain = [path]
        while not self.is_main(chain[-1]) and len(chain) <= limits.INPUT_DEPTH:
            real = [each.resolve() for each in chain]
            parents = [each for each in self.parents(chain[-1]) if each.resolve() not in real]
            if not parents:
                break
            chain.append(next(filter(self.is_main, parents), parents[0]))
        if self.is_main(chain[-1]) or path.suffix.lower() not in _LATEX:
            return chain[-1]
        for folder in self.folders(path):
            books = list(filter(self._is_book, self._neighbours(folder, _LATEX)))
            if len(books) == 1:
                return books[0]
        return chain[-1]

    def source_of(self, path: Path) -> Path | None:
        """What a file was built from, if it is only a built copy."""
        stem = re.sub(r"\.(?:knit|utf8|html|pdf|nbconvert)$", "", path.stem)
        own = path.suffix.lower()
        for suffix in _SOURCES.get(own, ()):
            source = path.with_name(stem + suffix)
            if not source.is_file():
                continue
            if {suffix, own} == {".md", ".ipynb"}:  # a pair of jupytext, or an export
                paired = "jupytext" in header_of(self.text(path.with_name(stem + ".md")))
                if paired == (suffix == ".md"):
                    return source
            elif own != ".tex" or suffix.lower() == ".rnw" or _BY_PANDOC.search(self.text(path)):
                return source
        return None

    def is_output(self, path: Path) -> bool:
        """Whether the settings of a book name it, or its folder, as what building writes."""
        outputs = (output for folder in self.folders(path) for output in self.settings(folder).outputs)
        return any(path.resolve().is_relative_to(os.path.realpath(output)) for output in outputs)


def _names_in(text: str) -> list[str]:
    return ["".join(groups) for groups in _NAMED.findall(text)]
