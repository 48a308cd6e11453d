"""What the commands write: lines, JSON, whole files, and a progress bar."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from numeric.output import check_destination, whole_file
from proofs_checks.cli import Refusal

if TYPE_CHECKING:
    from rich.progress import Progress

_PATIENCE = 0.7  # seconds of silence before a bar appears


class _Screen:
    """What lines of output and the progress bar share, so that neither is drawn over the other."""

    lock = threading.Lock()
    bar: "Progress | None" = None
    last_line = 0.0


def echo_lines(lines: Iterable[str], error: bool = False) -> None:
    for line in lines:
        with _Screen.lock:
            if _Screen.bar:
                _Screen.bar.live.stop()
            click.echo(line, err=error, color=False if os.environ.get("NO_COLOR") else None)
            _Screen.last_line = time.monotonic()


def echo_json(data: dict[str, Any]) -> None:
    """One object, with a line for each item of its lists."""
    import json

    def member(value: Any) -> str:
        if isinstance(value, list) and value:
            return "[\n  " + ",\n  ".join(map(json.dumps, value)) + "\n ]"
        return json.dumps(value)

    echo_lines(["{" + ",\n ".join(f'"{key}": {member(value)}' for key, value in data.items()), "}"])


def check_output(path: Path, inputs: Iterable[Path], is_ours: Callable[[Path], bool] | None = None) -> None:
    """Refuses, before any work, an output that cannot be written, or that would replace someone's work.

    A file that holds anything is replaced only if it `is_ours`: an earlier output of the same command.
    """
    try:
        check_destination(path, inputs)
    except ValueError as error:
        raise Refusal(str(error)) from None
    if path.exists() and path.stat().st_size and not (is_ours and is_ours(path)):
        raise Refusal(f"{path} holds other work, and is not overwritten: delete it, or choose another name")


def write_output(path: Path, text: str) -> None:
    try:
        with whole_file(path) as scratch:
            scratch.write_text(text, encoding="utf-8", errors="replace")
    except ValueError as error:
        raise Refusal(str(error)) from None


@contextmanager
def progress_bar(description: str, total: int) -> Iterator[Callable[[object], None]]:
    """Gives a function to call after each item. The bar appears only on a terminal, and only on long work."""
    done, over = 0, threading.Event()

    def advance(_item: object) -> None:
        nonlocal done
        done += 1

    def show() -> None:
        if over.wait(_PATIENCE):
            return
        from rich import progress
        from rich.console import Console

        columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeElapsedColumn())
        console = Console(stderr=True)
        bar = progress.Progress(
            description, *columns, console=console, transient=True, auto_refresh=False, redirect_stdout=False
        )
        task = bar.add_task("", total=total)
        _Screen.bar = bar
        while not over.wait(0.1):
            with _Screen.lock:
                if time.monotonic() > _Screen.last_line + _PATIENCE:
                    bar.update(task, completed=done)
                    bar.start()
                    bar.refresh()
        with _Screen.lock:
            bar.live.stop()
            _Screen.bar = None

    watcher = threading.Thread(target=show, daemon=True)
    if total and sys.stderr.isatty():
        watcher.start()
    try:
        yield advance
    finally:
        over.set()
        if watcher.is_alive():
            watcher.join()
