"""`--watch`: a command again whenever a file that it read, or looked for, has changed."""

import gc
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial, wraps
from pathlib import Path
from typing import Any

import click

from proofs_checks.cli import Refusal
from proofs_checks.cli.named_files import files_inside, require
from proofs_checks.cli.piped import DASH
from proofs_checks.reports.excerpts import printable
from theory.language import Problem
from theory.language.views import FileView

_LOOK_ANYWAY = (
    1000  # milliseconds, for what was saved before the watch began, or on a disk that sends no news
)
_OURS = ("theory", "numeric", "proofs_checks")


def _listing(paths: Sequence[Path]) -> tuple[set[Path], set[Path]]:
    """The files that a run finds in the folders among the paths, and the folders in which it would look."""
    files: set[Path] = set()
    folders = set(filter(Path.is_dir, paths))

    def keeps(path: Path) -> bool:
        if path.is_dir():
            folders.add(path)
        return True

    for folder in list(folders):
        with suppress(OSError):  # which the run itself reports
            files.update(files_inside(folder, keeps, {}))
    return files, folders


@contextmanager
def _own_modules_watched(view: FileView) -> Iterator[None]:
    """What a Python model imports from its author's files is watched too, and imported afresh each time."""
    before, start = set(sys.modules), time.time_ns()
    sys.dont_write_bytecode = True  # which would hide an edit made within the same second
    try:
        yield
    finally:
        for name in set(sys.modules) - before:
            file = getattr(sys.modules[name], "__dict__", {}).get("__file__")
            if not isinstance(file, str) or not file.endswith(".py") or name.partition(".")[0] in _OURS:
                continue
            is_installed = not {"site-packages", "dist-packages"}.isdisjoint(Path(file).parts)
            if not is_installed and not Path(file).is_relative_to(Path(os.__file__).parent):
                del sys.modules[name]
                view.look_at(file)
                with suppress(OSError):
                    if start <= os.stat(file).st_mtime_ns <= time.time_ns():  # maybe after it was imported
                        view.seen[os.path.abspath(file)] = None


def _once(run: Callable[[], None]) -> FileView:
    """A fault that would end the command is only said, since the next edit may mend it."""
    with FileView().in_force() as view, _own_modules_watched(view):
        try:
            run()
        except click.exceptions.Exit:
            pass
        except BrokenPipeError:
            raise
        except (Refusal, Problem, OSError) as error:
            click.echo(f"Error: {printable(str(error))}", err=True)
    gc.collect()
    return view


def _wait(view: FileView, paths: Sequence[Path], files: set[Path]) -> None:
    """Folders are watched, and not files, since many editors save by replacing a file."""
    import watchfiles

    while True:
        listing = _listing(paths)
        if listing[0] != files or any(view.differences(view.seen)):
            return
        read = {Path(path).resolve().parent for path, state in view.seen.items() if state}
        folders = filter(Path.is_dir, {Path.cwd(), *read, *listing[1]})
        with suppress(FileNotFoundError):  # a folder has just gone
            for news in watchfiles.watch(
                *folders,
                watch_filter=None,
                recursive=False,
                rust_timeout=_LOOK_ANYWAY,
                yield_on_timeout=True,
                ignore_permission_denied=True,
            ):
                if any(view.differences(view.seen)):
                    return
                if news and _listing(paths) != listing:
                    break


def watched(command: Callable[..., None]) -> Callable[..., None]:
    @click.option(
        "--watch",
        "-w",
        is_flag=True,
        help="Check again whenever a FILE is saved, or its includes, macros or settings, until Ctrl-C.",
    )
    @wraps(command)
    def watching(*context: Any, files: tuple[Path, ...], watch: bool, **rest: Any) -> None:
        run = partial(command, *context, files=files, **rest)
        if not watch:
            return run()
        if DASH in files or rest["stdin_filename"]:
            raise Refusal("--watch cannot go with standard input")
        if rest["write_baseline"]:
            raise Refusal("--watch cannot go with --write-baseline")
        if not files:
            raise Refusal("--watch needs a file or a folder: try `loewner check --watch .`")
        require(files)
        while True:
            click.clear()
            found, _ = _listing(files)
            view = _once(run)
            click.echo(f"[{time.strftime('%H:%M:%S')}] Watching for changes. Ctrl-C ends it.", err=True)
            _wait(view, files, found)

    return watching
