"""A fault of ours costs the user one proof, repair or lesson, and is always said. It fails our own tests."""

import os


def fault_remark(error: Exception) -> str:
    """What to say of an error that is being handled. Raises it again if it should end the run."""
    if os.environ.get("LOEWNER_DEBUG") or isinstance(error, ModuleNotFoundError):
        raise error
    return f"an internal error, which is a bug in loewner: {type(error).__name__}: {error}"
