"""Whether it is true: proofs, counterexamples, and tests of numerical code. Names load on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from proofs_checks.engine.results import Report as Report
    from proofs_checks.engine.results import Result as Result
    from proofs_checks.engine.results import Verdict as Verdict
    from proofs_checks.properties.accuracy import accuracy_profile as accuracy_profile
    from proofs_checks.properties.cases import Case as Case
    from proofs_checks.properties.claims import claim_tests as claim_tests
    from proofs_checks.properties.distributed import assert_distributed as assert_distributed
    from proofs_checks.properties.implements import assert_implements as assert_implements
    from proofs_checks.properties.order import assert_loewner as assert_loewner
    from proofs_checks.properties.satisfies import assert_satisfies as assert_satisfies
    from proofs_checks.properties.strategies import definite_matrices as definite_matrices
    from proofs_checks.properties.strategies import instances as instances
    from proofs_checks.properties.strategies import matrices_of_rank as matrices_of_rank
    from proofs_checks.properties.strategies import ordered_pairs as ordered_pairs
    from proofs_checks.properties.strategies import orthogonal_matrices as orthogonal_matrices
    from proofs_checks.properties.strategies import semidefinite_matrices as semidefinite_matrices
    from proofs_checks.running import check as check

_HOMES = {
    "Report": "engine.results",
    "Result": "engine.results",
    "Verdict": "engine.results",
    "check": "running",
    "Case": "properties.cases",
    "accuracy_profile": "properties.accuracy",
    "assert_distributed": "properties.distributed",
    "assert_implements": "properties.implements",
    "assert_loewner": "properties.order",
    "assert_satisfies": "properties.satisfies",
    "claim_tests": "properties.claims",
    "definite_matrices": "properties.strategies",
    "instances": "properties.strategies",
    "matrices_of_rank": "properties.strategies",
    "ordered_pairs": "properties.strategies",
    "orthogonal_matrices": "properties.strategies",
    "semidefinite_matrices": "properties.strategies",
}
__all__ = [*_HOMES]


def load_ipython_extension(shell: Any) -> None:
    """What `%load_ext proofs_checks` calls."""
    from proofs_checks.notebook.magics import Session

    Session(shell).start()


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
