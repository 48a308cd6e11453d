"""Whether it is true: proofs, counterexamples, and tests of numerical code. Each name is loaded on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from proofs_checks.results import Report as Report
    from proofs_checks.results import Result as Result
    from proofs_checks.results import Verdict as Verdict
    from proofs_checks.running import check as check

_HOMES = {
    "Report": "results",
    "Result": "results",
    "Verdict": "results",
    "check": "running",
}
__all__ = [*_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
