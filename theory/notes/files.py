"""Files as passages of text, and the inputs that they may read."""

import glob
import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from theory.language import Problem, Source, Span, read_source
from theory.language.limits import FILE_BYTES
from theory.language.views import is_file
from theory.notes import SUFFIXES, limits

_LATEX = (".tex", ".ltx", ".rnw", ".sty", ".cls")
_PROJECT_MARKS = re.compile(
    r"\.git|_quarto\.ya?ml|_bookdown\.yml|_toc\.yml|myst\.yml|mkdocs\.ya?ml"
    r"|\.?latexmkrc|.*\.rproj|licen[cs]e(\.\w+)?",
    re.I,
)
_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?')
_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.", re.S)


@dataclass(frozen=True, eq=False)
class Passage:
    """A file, or a notebook's cell. `offsets` places each character of a cell in the file as saved."""

    source: Source
    text: str
    latex: bool = False
    cell: int | None = None
    offsets: Sequence[int] | None = None

    @cached_property
    def lines(self) -> str:
        """The text with LF line ends, at the same offsets."""
        return self.text.replace("\r\n", " \n").replace("\r", "\n")

    def span(self, start: int, end: int) -> Span:
        if self.offsets is not None:
            start, end = self.offsets[start], self.offsets[end]
        return Span(self.source, start, max(start, end))


def is_latex(path: Path) -> bool:
    return path.suffix.lower() in _LATEX


def companion_of(path: Path) -> Path | None:
    """`notes.tex.claims`, or else `notes.claims`."""
    candidates = (path.with_name(path.name + ".claims"), path.with_suffix(".claims"))
    return next((candidate for candidate in candidates if is_file(candidate)), None)


def notes_beside(companion: Path) -> Path | None:
    """The notes of which a claims file is the companion."""
    twins = sorted(companion.parent.glob(f"{glob.escape(companion.stem)}*"))
    notes = (each for each in twins if each.suffix.lower() in SUFFIXES)
    return next((each for each in notes if companion_of(each) == companion), None)


def is_notebook(path: Path) -> bool:
    return path.suffix.lower() == ".ipynb"


def most_bytes(path: Path) -> int:
    return limits.NOTEBOOK_BYTES if is_notebook(path) else FILE_BYTES


def read_passages(path: Path) -> list[Passage]:
    """The text of a file. Raises OSError, or a Problem that names the file."""
    source = read_source(path, most_bytes(path))
    if "\0" in source.text:
        raise Problem("syntax", f"{path} is not text", advice="save it as UTF-8")
    if is_notebook(path):
        return notebook_cells(source, "markdown")
    return [Passage(source, source.text, is_latex(path))]


def notebook_cells(source: Source, kind: str) -> list[Passage]:
    """Those of one kind. Each string is first replaced by its offset, which `json` does not report."""

    def string(offset: int) -> str:
        found = _STRING.match(source.text, offset)
        return found[0] if found else ""

    passages = []
    try:
        json.loads(source.text)
        located = json.loads(_STRING.sub(lambda m: m[0] if m[1] else str(m.start()), source.text))
        for number, cell in enumerate(located["cells"], 1):
            if string(cell["cell_type"]) == f'"{kind}"':
                starts = cell["source"] if isinstance(cell["source"], list) else [cell["source"]]
                offsets, end = [], 0
                for start in starts:
                    end = start + len(string(start)) - 1
                    offsets += [m.start() for m in _CHARACTER.finditer(source.text, start + 1, end)]
                text = "".join(json.loads(string(start)) for start in starts)
                passages.append(Passage(source, text, False, number, [*offsets, end]))
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        cause = f": {error}" if isinstance(error, json.JSONDecodeError) else ""
        raise Problem("syntax", f"{source.name} is not a Jupyter notebook of format 4{cause}") from None
    return passages


def project_folder(path: Path) -> Path:
    """The nearest folder above the notes that is marked as a project, or else their own."""
    own = path.resolve().parent
    for folder in (own, *own.parents):
        if folder in (Path.home(), folder.parent):
            break
        try:
            if any(_PROJECT_MARKS.fullmatch(entry.name) for entry in folder.iterdir()):
                return folder
        except OSError:
            break
    return own


def is_inside(path: Path, project: Path) -> bool:
    """Whether it is a file of the project. Links are followed first."""
    try:
        return is_file(path) and path.resolve().is_relative_to(project)
    except (OSError, RuntimeError, ValueError):
        return False


def find_input(name: str, suffix: str, folders: Sequence[Path], project: Path) -> Path:
    """The file that an input names, in the first of `folders` that has it."""
    for path in (folder / spelling for folder in folders for spelling in (name + suffix, name)):
        if is_inside(path, project):
            plain = Path(os.path.normpath(path))
            return plain if plain.resolve() == path.resolve() else path
    outside = not Path(os.path.realpath(folders[0] / (name + suffix))).is_relative_to(project)
    cause = "is outside the notes' project folder, so it is not read" if outside else "was not found"
    raise Problem("name", f"the input `{name}` {cause}; give any macros that it holds with --macros")
