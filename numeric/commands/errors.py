"""How the survey commands end: bad input in one line, and SIGTERM with nothing left behind."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import click


@contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    """Left to itself, SIGTERM ends Python at once, and workers and scratch files stay behind."""

    def stop(number: int, _frame: object) -> None:
        signal.signal(number, signal.SIG_IGN)  # a second one must not cut the cleaning short
        raise SystemExit(128 + number)

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


@contextmanager
def one_line_errors() -> Iterator[None]:
    """Turn bad input and failures of the system into click's errors. click itself handles a closed pipe."""
    try:
        with _unwinding_on_sigterm():
            yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise click.ClickException(
            f"{error.filename}: {error.strerror}" if error.filename else str(error)
        ) from None
    except ValueError as error:
        raise click.ClickException(" ".join(str(error).splitlines())) from None
    except MemoryError:
        raise click.ClickException("there is not enough memory for this input") from None
