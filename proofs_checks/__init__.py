"""Whether it is true: proofs, counterexamples, and tests of numerical code. Each name is loaded on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from proofs_checks.properties import Case as Case
    from proofs_checks.properties import accuracy_profile as accuracy_profile
    from proofs_checks.properties import assert_implements as assert_implements
    from proofs_checks.properties import assert_loewner as assert_loewner
    from proofs_checks.properties import claim_tests as claim_tests
    from proofs_checks.properties import definite_matrices as definite_matrices
    from proofs_checks.properties import instances as instances
    from proofs_checks.properties import matrices_of_rank as matrices_of_rank
    from proofs_checks.properties import ordered_pairs as ordered_pairs
    from proofs_checks.properties import orthogonal_matrices as orthogonal_matrices
    from proofs_checks.properties import semidefinite_matrices as semidefinite_matrices
    from proofs_checks.results import Report as Report
    from proofs_checks.results import Result as Result
    from proofs_checks.results import Verdict as Verdict
    from proofs_checks.running import check as check

_HOMES = {
    "Report": "results",
    "Result": "results",
    "Verdict": "results",
    "check": "running",
    "Case": "properties",
    "accuracy_profile": "properties",
    "assert_implements": "properties",
    "assert_loewner": "properties",
    "claim_tests": "properties",
    "definite_matrices": "properties",
    "instances": "properties",
    "matrices_of_rank": "properties",
    "ordered_pairs": "properties",
    "orthogonal_matrices": "properties",
    "semidefinite_matrices": "properties",
}
__all__ = [*_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
