"""The files named on a command line, as models and notes."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path

from proofs_checks.cli import Refusal
from theory import Model, load
from theory.language import Problem, Source, Span
from theory.language.source import suggestion
from theory.lectures import lectures
from theory.notes import SUFFIXES

_USES_THEORY = re.compile(rb"^(from theory(\.\w+)* import|import theory)\b", re.M)
_NOT_ENTERED = ("node_modules", "site-packages", "renv")


@dataclass(frozen=True)
class Input:
    """A model, or notes that are still to be read. One found in a folder is not `named`, and may be empty."""

    title: str
    path: Path | None = None
    model: Model | None = None
    named: bool = True


def is_notes(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def _wanted(path: Path) -> bool:
    """In a folder, a Python file is run only if it imports `theory` and is not a test."""
    if path.name.startswith(".") or not path.is_file():
        return False
    if path.suffix.lower() == ".py":
        tests = path.stem.startswith(("test_", "conftest", "__")) or path.stem.endswith("_test")
        return not tests and bool(_USES_THEORY.search(path.read_bytes()))
    return is_notes(path) or path.suffix.lower() == ".claims"


def _inside(folder: Path) -> list[Path]:
    def refuse(error: OSError) -> None:
        raise error

    found: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if name[0] not in "._" and name not in _NOT_ENTERED)
        found += filter(_wanted, (Path(parent, name) for name in sorted(names)))
    if not found:
        raise Refusal(f"{folder} holds no claims files, notes or models")
    if not any(map(is_notes, found)):
        return found
    from theory.notes.helps import companion_of

    companions = {companion_of(path) for path in found if is_notes(path)}
    return [path for path in found if path not in companions]


def require(paths: Iterable[Path]) -> None:
    """Refuses a missing file before any work is done."""
    for path in paths:
        if not path.exists():
            near = suggestion(path.name, os.listdir(path.parent)) if path.parent.is_dir() else ""
            raise Refusal(f"{path}: no such file" + f" ({near})" * bool(near))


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


def _read(path: Path, named: bool) -> Iterator[Input]:
    if is_notes(path):
        yield Input(str(path), path, None, named)
        return
    try:
        models = _module_models(path) if path.suffix.lower() == ".py" else [load(path)]
    except Problem as problem:
        models = [_faulty(problem)]
    for model in [model for model in models if model.claims or model.problems] or models[:1]:
        yield Input(model.title or str(path), path, model, named)


def gather(paths: Sequence[Path]) -> list[Input]:
    """Each file once, in the order given. With no paths, the built-in lectures."""
    if not paths:
        return [Input(model.title, model=model) for model in lectures()]
    require(paths)
    files: dict[Path, Path] = {}
    for path in paths:
        for file in _inside(path) if path.is_dir() else [path]:
            files.setdefault(file.resolve(), file)
    named = {path.resolve() for path in paths}
    return [each for real, file in files.items() for each in _read(file, real in named)]


def emptiness(title: str) -> Problem:
    return Problem("syntax", f"{title}: no claim was found, so nothing was checked")
