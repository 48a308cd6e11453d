"""A folder of JSON entries under content keys. Whatever goes wrong with it, an entry is only missed.

An entry is one file, which is renamed into place, so that runs need no lock. Its name holds a digest of our
own source, and its first line a digest of its name and data, so it is neither stale, damaged nor misplaced.

A verdict's key is its statement and the declarations that can bear on it; names, places and comments play no
part. A proof that used the claims above is recalled only while it would get the same ones. The digest also
covers what cannot be replayed: counts of instances, notes of narrowing, and which repairs were found. The
entries that have been unused longest go first.
"""

import json
import os
import re
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import flint

import theory

MOST_BYTES = 128 * 2**20
_SHELVES = 256  # subfolders. Each keeps to its share of the bytes, so making room never lists them all.
_BLOCK = 4096  # the least that a file takes
_OURS = re.compile(r"[0-9a-f]{64}(\.[0-9a-f]+)?")


@cache
def version() -> str:
    """A digest of all that decides a result."""
    digest = sha256(flint.__version__.encode())
    for package in (theory.__path__[0], Path(__file__).parents[1]):
        for parent, _, names in sorted(os.walk(package)):
            for name in sorted(names):
                if name.endswith((".py", ".claims", ".jsonl", ".html")):
                    with suppress(OSError), open(os.path.join(parent, name), "rb", buffering=0) as file:
                        digest.update(file.read())
    return digest.hexdigest()


def _seal(path: Path, data: bytes) -> bytes:
    return sha256(path.name.encode() + data).hexdigest().encode()


class Cache:
    """One that is not `wanted`, or that LOEWNER_NO_CACHE turns off, reads and writes nothing."""

    def __init__(self, wanted: bool = True) -> None:
        self.folder: Path | None = None
        if wanted and not os.environ.get("LOEWNER_NO_CACHE"):
            from platformdirs import user_cache_dir

            with suppress(OSError, RuntimeError):  # there is no home, or no current folder
                folder = os.environ.get("LOEWNER_CACHE_DIR") or user_cache_dir("loewner", appauthor=False)
                self.folder = Path(folder, "results").absolute()

    def _path(self, key: str) -> Path:
        assert self.folder
        name = sha256(f"{version()} {key}".encode()).hexdigest()
        return self.folder / f"{int(name, 16) % _SHELVES:02x}" / name

    def get(self, key: str) -> Any:
        """The data, or None."""
        if self.folder is None:
            return None
        path = self._path(key)
        with suppress(OSError, ValueError, RecursionError):
            with open(path, "rb") as file:
                seal, _, data = file.read(MOST_BYTES // _SHELVES).partition(b"\n")
            if seal == _seal(path, data):
                with suppress(OSError):
                    os.utime(path)
                return json.loads(data)
        return None

    def put(self, key: str, value: Any) -> None:
        if self.folder is None:
            return
        path, data = self._path(key), json.dumps(value, separators=(",", ":")).encode()
        entry = _seal(path, data) + b"\n" + data
        if len(entry) + _BLOCK > MOST_BYTES // _SHELVES:
            return
        scratch = path.with_suffix(f".{os.urandom(8).hex()}")
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.parent.mkdir(exist_ok=True)
            scratch.write_bytes(entry)
            scratch.replace(path)
            _make_room(path.parent)
        except OSError:
            with suppress(OSError):
                scratch.unlink()


def _make_room(shelf: Path) -> None:
    """Keeps the entries that were used last."""
    with os.scandir(shelf) as listing:
        files = [(each.stat(), each.path) for each in listing if _OURS.fullmatch(each.name)]
    room = MOST_BYTES // _SHELVES
    for status, path in sorted(files, key=lambda file: -file[0].st_mtime_ns):
        room -= (status.st_size // _BLOCK + 1) * _BLOCK
        if room < 0:
            os.unlink(path)
