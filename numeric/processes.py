"""The one pool of worker processes. joblib is imported only when it starts.

A worker is a fresh interpreter that neither forks nor imports the caller's script, so it is safe beside
threads and without a main guard.
"""

import os
import signal
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def _leave_interrupts_to_the_parent() -> None:
    """A terminal sends Ctrl-C to the workers too. The parent ends them, and they need print no traceback."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


@contextmanager
def _safe_path() -> Iterator[None]:
    """Otherwise a worker, as it starts, would run a `random.py` or `signal.py` of the current folder."""
    ours = not os.environ.get("PYTHONSAFEPATH")
    if ours:
        os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        if ours:
            os.environ.pop("PYTHONSAFEPATH", None)


def on_cores(
    task: Callable[[Item], Outcome], items: Sequence[Item], jobs: int
) -> Generator[Outcome, None, None]:
    """`task` of each item, in order. Closing the generator stops the work that is left."""
    from joblib import Parallel, delayed

    with _safe_path():
        parallel = Parallel(
            jobs, return_as="generator", batch_size=1, initializer=_leave_interrupts_to_the_parent
        )
        outcomes = parallel(delayed(task)(item) for item in items)
        try:
            for _ in items:
                yield next(outcomes)
            next(outcomes, None)  # lets joblib finish in order
        finally:
            with warnings.catch_warnings(action="ignore"):  # joblib warns of the tasks that closing cancels
                outcomes.close()
