"""Shares a long job with worker processes. A short one starts none.

A worker is a fresh interpreter that is sent the task once, and then batches of items. Unlike those of
`multiprocessing` it neither forks nor imports the caller's script, so it is safe beside threads and without a
main guard. It has a session of its own, so Ctrl-C reaches only the caller, and it ends when its pipes close.
"""

import gc
import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, Any, TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# In CPU seconds, so that a busy machine does not make a job look long.
SAMPLE = 1.0  # the work done before the rest is estimated
WORTH_A_WORKER = 2.0  # the work left for each worker that is started


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def collect_rarely() -> None:
    """For a process of our own. At Python's usual pace, looking for cycles takes an eighth of a search."""
    gc.set_threshold(50_000, 10, 10)


def spread(
    task: Callable[[Item], Outcome],
    batches: Sequence[Sequence[Item]],
    progress: Callable[[Outcome], None] | None = None,
    jobs: int | None = None,
    shared: Sequence[object] = (),
) -> list[Outcome]:
    """`task` of each item, in order, by at most `jobs` processes of which this is one.

    Where an outcome holds an object of `shared`, it holds the caller's own and not a copy. A batch that a
    worker fails on is done again here, so an error is raised as it would be with no workers.
    """
    waiting = deque(range(len(batches)))
    outcomes: dict[int, list[Outcome]] = {}
    arrived: deque[tuple[int, list[Outcome]]] = deque()
    room, total, done, start = (jobs or cores()) - 1, sum(map(len, batches)), 0, time.process_time()
    tell = progress or (lambda outcome: None)

    def collect() -> None:
        while arrived:
            number, found = arrived.popleft()
            outcomes[number] = found
            for outcome in found:
                tell(outcome)

    with ExitStack() as stack:
        while len(outcomes) < len(batches):
            try:
                number = waiting.popleft()
            except IndexError:
                time.sleep(0.005)
            else:
                outcomes[number] = []
                for item in batches[number]:
                    outcomes[number].append(task(item))
                    tell(outcomes[number][-1])
                    done, spent = done + 1, time.process_time() - start
                    wanted = min(room, len(waiting), int(spent / done * (total - done) / WORTH_A_WORKER))
                    if wanted > 0 and spent > SAMPLE:
                        room = 0
                        stack.enter_context(_workers(wanted, task, shared, batches, waiting, arrived))
            collect()
    return [outcome for number in range(len(batches)) for outcome in outcomes[number]]


@contextmanager
def _workers(
    count: int,
    task: object,
    shared: Sequence[object],
    batches: Sequence[object],
    waiting: deque[int],
    arrived: deque[Any],
) -> Iterator[None]:
    """While the block runs, workers take batches from `waiting` and put their outcomes in `arrived`."""
    import io
    import pickle
    import subprocess
    import threading

    class Reader(pickle.Unpickler):
        def persistent_load(self, place: int) -> object:
            return shared[place]

    def feed(orders: IO[bytes], answers: IO[bytes], opening: bytes) -> None:
        number = None
        try:
            with orders, answers:
                orders.write(opening)
                orders.flush()
                pickle.load(answers)  # it is ready, so no batch waits for it to start
                while True:
                    number = waiting.popleft()
                    pickle.dump(batches[number], orders)
                    orders.flush()
                    arrived.append((number, Reader(io.BytesIO(pickle.load(answers))).load()))
                    number = None
        except Exception:  # no batch is left, or the worker has gone
            if number is not None:
                waiting.appendleft(number)

    with ExitStack() as stack:
        # Where no worker can be had, the caller does all the work.
        with suppress(OSError, RecursionError, TypeError, pickle.PicklingError):
            opening = pickle.dumps((task, shared))
            for _ in range(count):
                process = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
                    start_new_session=True,
                )
                stack.callback(process.wait)
                stack.callback(process.kill)
                threading.Thread(
                    target=feed, args=(process.stdin, process.stdout, opening), daemon=True
                ).start()
        yield


def _serve() -> None:
    import io
    import pickle

    orders, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # nothing that the task prints may get among the answers
    collect_rarely()
    task, shared = pickle.load(orders)
    places = {id(thing): place for place, thing in enumerate(shared)}

    class Writer(pickle.Pickler):
        def persistent_id(self, thing: object) -> int | None:
            return places.get(id(thing))

    answer = io.BytesIO()
    while True:
        pickle.dump(answer.getvalue(), answers)
        answers.flush()
        answer = io.BytesIO()
        Writer(answer).dump([task(item) for item in pickle.load(orders)])


if __name__ == "__main__":
    _serve()
