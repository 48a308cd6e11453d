"""Files that appear whole or not at all, and tables as text. It imports only the standard library."""

import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


def check_destination(path: Path, inputs: Iterable[Path | None] = ()) -> None:
    """Refuse, before any work is done, a path that is an input or that cannot be written."""
    if path.exists() and any(other and other.exists() and path.samefile(other) for other in inputs):
        raise ValueError(f"{path} is an input file, and is not overwritten: choose another name")
    if path.exists() and not path.is_file():
        raise ValueError(f"cannot write {path}: it is not an ordinary file")
    folder = path.resolve().parent
    if not folder.is_dir():
        raise ValueError(f"cannot write {path}: there is no folder {path.parent}")
    if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise ValueError(f"cannot write {path}: permission denied")


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A scratch path of the same name, which replaces `path` only if the block ends without an error."""
    check_destination(path)
    target = path.resolve()
    with TemporaryDirectory(prefix=".loewner-", dir=target.parent) as folder:
        scratch = Path(folder, path.name)
        yield scratch
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)


def aligned(rows: Sequence[Sequence[str]], text_columns: Sequence[int] = (0,)) -> list[str]:
    """The lines of a table, with figures set to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            cell.ljust(widths[j]) if j in text_columns else cell.rjust(widths[j])
            for j, cell in enumerate(row)
        ).rstrip()
        for row in rows
    ]
