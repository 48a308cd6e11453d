"""`-` for standard input, which is read as the unsaved text of a file."""

import os
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from proofs_checks.cli import Refusal, options
from theory.language.reader import read_stream
from theory.language.views import FileView

DASH = Path("-")
_UNNAMED = Path("<stdin>")


def _view(path: Path) -> FileView:
    from theory.notes.files import most_bytes

    if path.suffix.lower() == ".py":
        raise Refusal("a Python module is run only from its file, and not from standard input")
    if path.is_dir():
        raise Refusal(f"--stdin-filename names a file, and {path} is a folder")
    if sys.stdin is None:
        raise Refusal("standard input is closed")
    source = read_stream(sys.stdin.buffer, str(path), most_bytes(path))
    return FileView({os.path.realpath(path): source.text})


def piped(command: Callable[..., None]) -> Callable[..., None]:
    """Lets one of a command's `files` be `-`."""

    @click.option(
        "--stdin-filename",
        type=options.PATH,
        metavar="FILE",
        help="Read `-`, standard input, in place of this file, which need not exist. Its name gives the"
        " format, and its folder the includes, macros and settings. [default: claims]",
    )
    @wraps(command)
    def reading(*context: Any, files: tuple[Path, ...], stdin_filename: Path | None, **rest: Any) -> None:
        if stdin_filename and not files:
            files = (DASH,)
        if DASH not in files:
            if stdin_filename:
                raise Refusal("--stdin-filename names what `-` reads, and `-` is not among the files")
            return command(*context, files=files, **rest)
        path = stdin_filename or _UNNAMED
        with _view(path).in_force():
            return command(*context, files=tuple(path if file == DASH else file for file in files), **rest)

    return reading
