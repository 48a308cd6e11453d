"""The files named on a command line, as models and notes.

A folder run passes over Python files, linked folders, built copies of notes, node_modules, site-packages,
renv, and folders that start with `_` (but _posts, and the chapters that a book lists). Names that start with
`.` are not mentioned. A `.claims` file with the name of some notes is read with them, and not alone. Nor is a
file that another includes, unless it is named and has claims. An included claim is checked once for each
meaning that the lines above the `include` give it.
"""

import os
import sys
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import click

from proofs_checks.cli import Refusal
from proofs_checks.engine.internal_errors import fault_remark
from proofs_checks.reports.excerpts import printable
from proofs_checks.settings import Configuration, absolute
from theory import Model, load
from theory.language import Problem, Source, Span
from theory.language.source import suggestion
from theory.language.views import unsaved_text
from theory.lectures import lectures
from theory.notes import SUFFIXES

if TYPE_CHECKING:
    from theory.notes.books import Bookcase, Chapter

_NOT_ENTERED = ("node_modules", "site-packages", "renv")
_MOST_LISTED = 20  # of the paths that were passed over for one reason


@dataclass(frozen=True)
class CommandInput:
    """A model, or a chapter of notes. One found in a folder is not `named`, and may be empty."""

    title: str
    path: Path | None = None
    model: Model | None = None
    named: bool = True
    chapter: "Chapter | None" = None
    read: Collection[Path] = ()  # every file that was read for the notes
    strict: bool = False


def is_notes(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def _reason_not_to_enter(folder: Path) -> str:
    if folder.is_symlink():
        return "a linked folder is entered only if it is named"
    if (folder.name.startswith("_") and folder.name != "_posts") or folder.name in _NOT_ENTERED:
        return "such a folder is entered only if it is named"
    return ""


def files_inside(folder: Path, keeps: Callable[[Path], bool], passed_over: dict[Path, str]) -> list[Path]:
    """The claims files and notes. What else might hold claims goes in `passed_over`, with the reason."""

    def refuse(error: OSError) -> None:
        raise error

    def visible(parent: str, names: list[str]) -> list[Path]:
        paths = [Path(parent, name) for name in sorted(names) if name[0] != "." and name != "__pycache__"]
        return list(filter(keeps, paths))

    found: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        reasons = {path: _reason_not_to_enter(path) for path in visible(parent, folders)}
        folders[:] = [path.name for path, reason in reasons.items() if not reason]
        passed_over.update({path: reason for path, reason in reasons.items() if reason})
        for path in visible(parent, names):
            if path.suffix.lower() == ".py":
                passed_over[path] = "a Python file is run only if it is named"
            elif is_notes(path) or path.suffix.lower() == ".claims":
                if path.is_file():
                    found.append(path)
                else:
                    passed_over[path] = "a broken link, or no ordinary file"
    if not any(map(is_notes, found)):
        return found
    from theory.notes.files import companion_of

    companions = {companion_of(path) for path in found if is_notes(path)}
    return [path for path in found if path not in companions]


def require(paths: Iterable[Path]) -> None:
    """Refuses a missing file before any work is done."""
    for path in paths:
        if unsaved_text(path) is None and not path.exists():
            near = suggestion(path.name, os.listdir(path.parent)) if path.parent.is_dir() else ""
            raise Refusal(f"{path}: no such file" + (f" ({near})" if near else ""))


def require_notes(path: Path, macros: Iterable[Path]) -> None:
    require([path, *macros])
    if not is_notes(path):
        raise Refusal(f"{path} is not notes: their names end in {', '.join(SUFFIXES)}")


def _faulty(problem: Problem) -> Model:
    model = Model()
    model.add_fault(problem)
    return model


def _failure(path: Path, error: BaseException) -> Problem:
    """An error in a user's module, placed at the last of its lines that ran."""
    from traceback import walk_tb

    if isinstance(error, Problem) and error.span:
        return error
    ran = [line for frame, line in walk_tb(error.__traceback__) if frame.f_code.co_filename == str(path)]
    line = error.lineno if isinstance(error, SyntaxError) and error.filename == str(path) else None
    line = line or (ran[-1] if ran else 1)
    source = Source(str(path), path.read_text(encoding="utf-8-sig", errors="replace"))
    line = min(line, len(source.line_starts))
    start, text = source.line_starts[line - 1], source.line_text(line)
    span = Span(source, start + len(text) - len(text.lstrip()), start + len(text))
    return Problem("syntax", f"the module stopped with {type(error).__name__}: {error}", span)


def _module_models(path: Path) -> list[Model]:
    """Runs a module, as an import would. What it prints goes to standard error."""
    from runpy import run_path

    sys.path.append(str(path.resolve().parent))
    try:
        with redirect_stdout(sys.stderr):
            names = run_path(str(path), run_name=f"<{path.stem}>")
    except (Exception, SystemExit) as error:
        return [_faulty(_failure(path, error))]
    finally:
        sys.path.remove(str(path.resolve().parent))
    return list(dict.fromkeys(value for value in names.values() if isinstance(value, Model))) or [Model()]


def _read(path: Path, named: bool) -> Iterator[CommandInput]:
    try:
        models = _module_models(path) if path.suffix.lower() == ".py" else [load(path)]
    except Problem as problem:
        models = [_faulty(problem)]
    except OSError:
        raise
    except Exception as error:
        models = [_faulty(not_checked(path, error))]
    for model in [model for model in models if model.claims or model.problems] or models[:1]:
        yield CommandInput(model.title or str(path), path, model, named)


def _claims_cells(path: Path) -> Iterator[CommandInput]:
    """The `%%claims` cells, if it is a notebook that has any."""
    from theory.notes.files import is_notebook

    if is_notebook(path):
        from proofs_checks.notebook.saved import saved_claims

        with suppress(OSError, Problem):  # which the reading of its notes reports
            if (model := saved_claims(path)).claims or model.problems:
                yield CommandInput(str(path), path, model)


def _as_built(files: list[Path], folder: Path, shelf: "Bookcase", passed_over: dict[Path, str]) -> list[Path]:
    """The files of a folder without the built copies, and with the chapters that its settings list."""
    kept = [path for path in files if not is_notes(path)]
    notes = shelf.in_order([path for path in files if is_notes(path)], folder)
    for path in notes:
        if shelf.is_built(path):
            passed_over[path] = "a built copy is read only if it is named"
        else:
            kept.append(path)
    for parent in {parent for path in notes for parent in path.parents}:
        passed_over.pop(parent, None)
    return kept


def _chapters(paths: Sequence[Path], named: Collection[str], shelf: "Bookcase") -> Iterator[CommandInput]:
    """A named file that gives no chapter stands as an empty one."""
    from theory.notes.books import Chapter

    chapters = list(shelf.chapters(paths))
    covered = {path for each in chapters for path in (*each.files, (each.main or each.path).resolve())}
    chapters += [
        Chapter(path) for path in paths if os.path.realpath(path) in named and path.resolve() not in covered
    ]
    counts, read = Counter(chapter.path for chapter in chapters), shelf.read
    mains = Counter(chapter.main for chapter in chapters)
    for chapter in chapters:
        alone = counts[chapter.path] == 1
        title = str(chapter.path) if alone or not chapter.title else f"{chapter.path}: {chapter.title}"
        is_named = alone and mains[chapter.path] <= 1 and os.path.realpath(chapter.path) in named
        yield CommandInput(title, chapter.path, None, is_named, chapter, read)


def say_passed_over(passed_over: dict[Path, str]) -> None:
    for reason in dict.fromkeys(passed_over.values()):
        paths = [path for path, its in passed_over.items() if its == reason]
        names = [f"{path}{os.sep}" if path.is_dir() else str(path) for path in paths[:_MOST_LISTED]]
        more = f" and {len(paths) - _MOST_LISTED:,} more" if len(paths) > _MOST_LISTED else ""
        click.echo(printable(f"Passed over {', '.join(names)}{more}: {reason}."), err=True)


def _included(each: CommandInput) -> set[Path]:
    """The real path of each file that it includes. Notes do so in their companion."""
    model = each.model
    if model is None and each.path:
        from theory.notes.files import companion_of

        with suppress(OSError, Problem):  # which the check itself reports
            model = load(companion) if (companion := companion_of(each.path)) else None
    return {path.resolve() for path in model.included} if model else set()


def _without_included(inputs: Sequence[CommandInput]) -> list[CommandInput]:
    """A file that another includes is read there. It is also read alone if it is named and has claims."""
    includes = [_included(each) for each in inputs]
    paths = [each.path.resolve() if each.path else None for each in inputs]
    included = set().union(*includes)
    # Files that only include one another must stay, or their fault would go unseen.
    covered = set().union(*(its for path, its in zip(paths, includes, strict=True) if path not in included))
    return [
        each
        for each, path in zip(inputs, paths, strict=True)
        if path not in covered or each.model is None or (each.named and each.model.claims)
    ]


def _as_if_found(path: Path, folder: Path) -> Path | None:
    """What a run on the folder would read for a file in it: the notes of a companion, and nothing hidden."""
    above = [each for each in absolute(path).parents if folder in each.parents]
    if any(each.name[0] == "." for each in (path, *above)):
        return None
    if path.suffix.lower() != ".claims":
        return path
    from theory.notes.files import notes_beside

    return notes_beside(path) or path


class _Gathering:
    """The files that one command reads."""

    def __init__(self, paths: Sequence[Path], configuration: Configuration, forced: bool) -> None:
        self.paths, self.configuration, self.forced = paths, configuration, forced
        self.folders = [path for path in paths if path.is_dir()]
        self.named = set() if forced else set(map(os.path.realpath, paths))
        # What is named is checked, with all that is in it, even if it is excluded.
        self.spared = set() if forced else set(map(absolute, filter(configuration.excludes, paths)))
        self.passed_over: dict[Path, str] = {}
        self.shelves: dict[tuple[Path, ...], Bookcase] = {}

    def keeps(self, path: Path) -> bool:
        if self.spared and not self.spared.isdisjoint((absolute(path), *absolute(path).parents)):
            return True
        return not self.configuration.excludes(path)

    def shelf(self, path: Path) -> "Bookcase":
        """One for all the notes that have the same macros."""
        from theory.notes.books import Bookcase

        macros = self.configuration.of(path).macros
        if macros not in self.shelves:
            self.shelves[macros] = Bookcase(macros, self.folders)
        return self.shelves[macros]

    def found(self, path: Path) -> list[Path]:
        if not self.keeps(path):
            return []
        if path.is_dir():
            files = files_inside(path, self.keeps, self.passed_over)
            if any(map(is_notes, files)):
                files = _as_built(files, path, self.shelf(path / "index.md"), self.passed_over)
            return list(filter(self.keeps, files))
        if not self.forced:
            return [path]
        file = _as_if_found(path, Path.cwd())
        if file is None or not self.keeps(file) or (is_notes(file) and self.shelf(file).is_built(file)):
            return []
        return [file]

    def files(self) -> list[Path]:
        found = {path: self.found(path) for path in self.paths}
        say_passed_over(
            {path: why for path, why in self.passed_over.items() if os.path.realpath(path) not in self.named}
        )
        files: dict[str, Path] = {}
        for file in chain.from_iterable(found.values()):
            files.setdefault(os.path.realpath(file), file)
        for path, inside in found.items():
            if not (
                inside or self.forced or any(Path(real).is_relative_to(path.resolve()) for real in files)
            ):
                but = " that are not excluded" if self.configuration.of(path / "index.md").exclude else ""
                raise Refusal(f"{path} holds no claims files or notes{but}")
        return list(files.values())

    def inputs(self) -> Iterator[CommandInput]:
        notes: dict[Bookcase, list[Path]] = {}
        for file in self.files():
            if is_notes(file):
                notes.setdefault(self.shelf(file), []).append(file)
                for cells in _claims_cells(file):
                    self.named.discard(os.path.realpath(file))  # its prose need hold no claim
                    yield cells
            else:
                yield from _read(file, os.path.realpath(file) in self.named)
        for shelf, files in notes.items():
            yield from (
                each for each in _chapters(files, self.named, shelf) if each.path and self.keeps(each.path)
            )


def gather(
    paths: Sequence[Path], configuration: Configuration | None = None, forced: bool = False
) -> list[CommandInput]:
    """Each file once, in the order given, and the notes last. With no paths, the built-in lectures.

    If exclusions are `forced`, a file that is named is treated as one that was found in a folder.
    """
    configuration = configuration or Configuration()
    require([*paths, *configuration.macros])
    if not paths:
        return [CommandInput(one.title, model=one, strict=bool(configuration.strict)) for one in lectures()]
    inputs = _without_included(list(_Gathering(paths, configuration, forced).inputs()))
    return [replace(each, strict=configuration.of(each.path or Path()).strict) for each in inputs]


def sources(inputs: Iterable[CommandInput], configuration: Configuration) -> Iterator[Path]:
    """Each file that is read for the inputs: also what they include, their settings, chapters and macros."""
    yield from configuration.macros
    shelves = {}
    for each in inputs:
        yield from _included(each)
        shelves[id(each.read)] = each.read
        if each.path:
            settings = configuration.of(each.path)
            yield from filter(None, (each.path, settings.file, *settings.macros))
    yield from chain.from_iterable(shelves.values())


def not_checked(path: Path, error: Exception) -> Problem:
    """A fault of ours costs only the input in which it struck."""
    return Problem("limit", f"{path} is not checked, after {fault_remark(error)}")


def emptiness(title: str) -> Problem:
    return Problem("syntax", f"{title}: no claim was found, so nothing was checked")
