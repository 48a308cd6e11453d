"""Each job runs in a process of its own, which is killed once its work is stale.

A search that was merely interrupted could leave the tables that searches share half changed. And whatever a
job allocates goes with it, so the server does not grow. Where processes can be forked, a worker is a copy of
one that has loaded the prover, and starts in a few milliseconds.
"""

import asyncio
import multiprocessing
import os
import threading
from collections.abc import AsyncGenerator, Callable, Iterator, Mapping
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from proofs_checks.lsp.marks import as_problem
from theory.language import Problem
from theory.language.views import FileView

Found = TypeVar("Found")

_CAN_FORK = "forkserver" in multiprocessing.get_all_start_methods()
_PROCESSES: Any = multiprocessing.get_context("forkserver" if _CAN_FORK else "spawn")
_BOOKKEEPING = threading.Lock()  # multiprocessing keeps one table of children, with no lock of its own
_LOOK_UP = 0.01  # seconds after which a relay asks whether its job is stale


def prepare() -> None:
    """Starts the process that workers are copies of, which loads while the editor says what is open."""
    os.environ["PYTHONSAFEPATH"] = "1"  # or it would run a `random.py` of the current folder
    if _CAN_FORK:
        from multiprocessing import forkserver

        forkserver.set_forkserver_preload(["proofs_checks.lsp.warming"])
        forkserver.ensure_running()


def _work(pipe: Connection, job: Callable[[], Iterator[object]], unsaved: Mapping[str, str]) -> None:
    """Sends what the job finds, and then None, or else the Problem that stopped it."""
    ending = None
    try:
        with FileView(unsaved).in_force():
            for found in job():
                pipe.send(found)
    except Exception as error:
        ending = as_problem(error)
    with suppress(OSError):  # the server has gone
        pipe.send(ending)


def _relay(
    job: Callable[[], Iterator[object]],
    unsaved: Mapping[str, str],
    deliver: Callable[[object], object],
    stale: threading.Event,
) -> None:
    ours, theirs = _PROCESSES.Pipe(duplex=False)
    process = _PROCESSES.Process(target=_work, args=(theirs, job, unsaved), daemon=True)
    try:
        with _BOOKKEEPING, theirs:
            if not stale.is_set():
                process.start()
        while not stale.is_set():
            if ours.poll(_LOOK_UP):
                deliver(ours.recv())
    except (EOFError, OSError) as error:  # after the job's own ending, nobody listens
        deliver(Problem("limit", f"the check was stopped: {str(error) or 'its process died'}"))
    finally:
        with _BOOKKEEPING, ours:
            if process.is_alive():
                process.kill()
                process.join()
            process.close()


async def in_worker(
    job: Callable[[], Iterator[Found]], unsaved: Mapping[str, str]
) -> AsyncGenerator[Found, None]:
    """What a job finds, with the unsaved texts for their files. Raises a Problem if it cannot finish."""
    loop, stale = asyncio.get_running_loop(), threading.Event()
    inbox: asyncio.Queue[Any] = asyncio.Queue()

    def deliver(found: object) -> None:
        with suppress(RuntimeError):  # the server is ending
            loop.call_soon_threadsafe(inbox.put_nowait, found)

    threading.Thread(target=_relay, args=(job, dict(unsaved), deliver, stale)).start()
    try:
        while (found := await inbox.get()) is not None:
            if isinstance(found, Problem):
                raise found
            yield found
    finally:
        stale.set()
