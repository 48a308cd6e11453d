"""Holds back the garbage collector. It imports only the standard library."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_COLLECT_AFTER = 1_000_000  # new objects, which take about 100 MB. Most files are checked before that.


def collect_seldom() -> None:
    """For a process of our own. At Python's usual pace, looking for garbage takes a sixth of the time."""
    gc.set_threshold(_COLLECT_AFTER)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Looking for cycles takes a sixth of the time of a search, and as long as reading a table's rows."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
