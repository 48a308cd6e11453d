"""Shares a long job with worker processes. A short one starts none."""

import gc
import os
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from functools import lru_cache, partial
from math import ceil
from typing import Any, TypeVar

from numeric.collector import collect_seldom, collector_paused

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# In CPU seconds, so that a busy machine does not make a job look long.
SAMPLE = 1.0  # the work done before the rest is estimated
WORTH_A_WORKER = 2.0  # the work left for each worker that is started
_BATCHES = 32  # for each worker


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def spread(
    task: Callable[[Item], Outcome],
    items: Sequence[Item],
    jobs: int | None = None,
    *,
    one_is_new: bool = False,
) -> Generator[Outcome, None, None]:
    """`task` of each item, in order, by at most `jobs` processes at a time.

    A worker gets one copy of the task for the whole job. If workers fail, the rest is done here, so an error
    is raised as it would be without them. Where it may be that only `one_is_new` and the others are in the
    cache, the longest so far says nothing of those that are left.
    """
    most, done, start, longest = jobs or cores(), 0, time.process_time(), 0.0
    while done < len(items):
        before = time.process_time()
        yield task(items[done])
        done += 1
        if one_is_new:
            longest = max(longest, time.process_time() - before)
        spent, left = time.process_time() - start - longest, len(items) - done
        wanted = min(most, left, int(spent / done * left / WORTH_A_WORKER))
        if wanted > 1 and spent > SAMPLE:
            most = 1
            for outcome in _by_workers(task, items[done:], wanted):
                yield outcome
                done += 1


def _by_workers(task: Callable[[Item], Outcome], items: Sequence[Item], count: int) -> Iterator[Outcome]:
    """The outcomes, as far as workers can give them."""
    import pickle

    from numeric.processes import on_cores

    size = ceil(len(items) / (_BATCHES * count))
    batches = [items[start : start + size] for start in range(0, len(items), size)]
    try:
        with closing(on_cores(partial(_batch, pickle.dumps(task)), batches, count)) as found:
            for outcomes in found:
                yield from outcomes
    except Exception:
        return


@lru_cache(maxsize=1)
def _unpickled(task: bytes) -> Any:
    import pickle

    collect_seldom()
    with collector_paused():
        loaded = pickle.loads(task)
        gc.freeze()  # this process is ours, and the task is no garbage
    return loaded


def _batch(task: bytes, items: Sequence[Any]) -> list[Any]:
    return list(map(_unpickled(task), items))
