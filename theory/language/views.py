"""The files as the readers see them: an editor's unsaved texts, or a pipe's, may stand in for some."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

Stamp = tuple[int, ...] | None  # it changes when a file does. None is that of a missing file.


def stamp(path: str | Path) -> Stamp:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


class FileView:
    """`unsaved` has texts by their real paths. `seen` gets each file that is read or looked for."""

    def __init__(self, unsaved: Mapping[str, str] | None = None) -> None:
        self.unsaved = unsaved or {}
        self.seen: dict[str, str | Stamp] = {}

    def state(self, path: str) -> str | Stamp:
        """The unsaved text of a file, or else its stamp."""
        text = self.unsaved.get(os.path.realpath(path)) if self.unsaved else None
        return stamp(path) if text is None else text

    def look_at(self, path: str | Path) -> str | None:
        """Notes that the file matters, and gives its unsaved text if it has one."""
        name = os.path.join(os.getcwd(), path)  # a link stays a link, since it may be pointed elsewhere
        if "\0" in name:
            return None
        state = self.state(name)
        self.seen.setdefault(name, state)
        return state if isinstance(state, str) else None

    def differences(self, seen: Mapping[str, str | Stamp]) -> Iterator[str]:
        """The files that are no longer as a view saw them."""
        return (path for path, state in seen.items() if self.state(path) != state)

    @contextmanager
    def in_force(self) -> Iterator["FileView"]:
        token = _VIEW.set(self)
        try:
            yield self
        finally:
            _VIEW.reset(token)


_VIEW: ContextVar[FileView | None] = ContextVar("view", default=None)


def view_in_force() -> FileView:
    return _VIEW.get() or FileView()


def unsaved_text(path: str | Path) -> str | None:
    view = _VIEW.get()
    return view.look_at(path) if view else None


def is_file(path: Path) -> bool:
    """Whether there is a text to read, saved or not."""
    return unsaved_text(path) is not None or path.is_file()


def size(path: Path) -> int:
    text = unsaved_text(path)
    return path.stat().st_size if text is None else len(text)
