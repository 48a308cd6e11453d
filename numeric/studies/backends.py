"""Run a job on batches of replicates: in this process, on this machine's cores, or on a Dask cluster."""

import signal
import threading
import warnings
from collections.abc import Callable, Generator
from typing import TypeAlias

from threadpoolctl import threadpool_limits

from numeric.inputs import Array

Job: TypeAlias = Callable[[range], Array]

_LIMIT = threading.Lock()  # a process has one BLAS limit, and a worker's threads would undo each other's


def run_batches(
    job: Job, batches: list[range], jobs: int = -1, scheduler: str | None = None
) -> Generator[Array, None, None]:
    """Each batch's result, in order. Closing the generator stops the work that is left."""
    return _on_cores(job, batches, jobs) if scheduler is None else _on_dask(job, batches, scheduler)


def _one_thread(job: Job, batch: range) -> Array:
    """BLAS rounds differently on several threads, and the result must not depend on where it is run."""
    with _LIMIT, threadpool_limits(1):
        return job(batch)


def _leave_interrupts_to_the_parent() -> None:
    """A terminal sends Ctrl-C to the workers too. The parent ends them, and they need print no traceback."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _on_cores(job: Job, batches: list[range], jobs: int) -> Generator[Array, None, None]:
    from joblib import Parallel, delayed

    parallel = Parallel(
        jobs, return_as="generator", batch_size=1, initializer=_leave_interrupts_to_the_parent
    )
    results = parallel(delayed(_one_thread)(job, batch) for batch in batches)
    try:
        for _ in batches:
            yield next(results)
        next(results, None)  # lets joblib finish in order
    finally:
        with warnings.catch_warnings(action="ignore"):  # joblib warns of the tasks that closing cancels
            results.close()


def _on_dask(job: Job, batches: list[range], scheduler: str) -> Generator[Array, None, None]:
    try:
        from distributed import Client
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
        for future in [client.submit(_one_thread, shared, batch, pure=False) for batch in batches]:
            yield future.result()
