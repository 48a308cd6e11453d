"""Run a job on batches of replicates: in this process, on this machine's cores, or on a Dask cluster."""

import threading
from collections.abc import Callable, Generator
from concurrent.futures import BrokenExecutor, CancelledError
from functools import partial
from typing import TypeAlias

from threadpoolctl import threadpool_limits

from numeric.inputs import Array
from numeric.processes import on_cores

Job: TypeAlias = Callable[[range], Array]

KILLED = "a worker process was killed, perhaps for lack of memory. Try fewer processes at a time"
_LIMIT = threading.Lock()  # a process has one BLAS limit, and a worker's threads would undo each other's


def run_batches(
    job: Job, batches: list[range], jobs: int = -1, scheduler: str | None = None
) -> Generator[Array, None, None]:
    """Each batch's result, in order. Closing the generator stops the work that is left."""
    if scheduler is None:
        return _on_cores(job, batches, jobs)
    return _on_dask(job, batches, scheduler)


def _one_thread(job: Job, batch: range) -> Array:
    """BLAS rounds differently on several threads, and the result must not depend on where it is run."""
    with _LIMIT, threadpool_limits(1):
        return job(batch)


def _on_cores(job: Job, batches: list[range], jobs: int) -> Generator[Array, None, None]:
    try:
        yield from on_cores(partial(_one_thread, job), batches, jobs)
    except BrokenExecutor:
        raise ChildProcessError(KILLED) from None


def _on_dask(job: Job, batches: list[range], scheduler: str) -> Generator[Array, None, None]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise ValueError(
            'a cluster needs Dask: install the extra "dask", or run `pip install distributed`'
        ) from None
    try:
        client = Client(scheduler, set_as_default=False)
    except OSError as error:
        raise ValueError(f"no Dask scheduler answers at {scheduler}: {error}") from None
    with client:  # closing the client cancels its tasks
        try:
            [shared] = client.scatter([job], broadcast=True, hash=False)
        except TimeoutError:
            raise ValueError(f"the Dask cluster at {scheduler} has no workers") from None
        try:
            for future in [client.submit(_one_thread, shared, batch, pure=False) for batch in batches]:
                yield future.result()
        except (KilledWorker, CancelledError):  # the job's only copies are lost with the last worker
            raise ChildProcessError(KILLED) from None
