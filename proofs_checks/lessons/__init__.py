"""What a result teaches: its proof, an example, the use of each hypothesis, and repairs of a false claim.

Each name is loaded on first use, and each part of a lesson can be asked for alone.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from proofs_checks.lessons.examples import failure as failure
    from proofs_checks.lessons.examples import worked_example as worked_example
    from proofs_checks.lessons.parts import Derivation as Derivation
    from proofs_checks.lessons.parts import Example as Example
    from proofs_checks.lessons.parts import Failure as Failure
    from proofs_checks.lessons.parts import Lesson as Lesson
    from proofs_checks.lessons.parts import Need as Need
    from proofs_checks.lessons.parts import Outcome as Outcome
    from proofs_checks.lessons.parts import Proof as Proof
    from proofs_checks.lessons.parts import Value as Value
    from proofs_checks.lessons.proofs import proof as proof
    from proofs_checks.lessons.weakening import needs as needs
    from proofs_checks.lessons.whole import lesson as lesson
    from proofs_checks.repairs.offers import Mended as Mended
    from proofs_checks.repairs.search import repaired as repaired
    from proofs_checks.repairs.search import repairs as repairs

_HOMES = {
    **dict.fromkeys(("Derivation", "Example", "Failure", "Lesson", "Need", "Outcome"), ".parts"),
    **dict.fromkeys(("Proof", "Value"), ".parts"),
    **dict.fromkeys(("failure", "worked_example"), ".examples"),
    **dict.fromkeys(("repaired", "repairs"), "..repairs.search"),
    "Mended": "..repairs.offers",
    "lesson": ".whole",
    "needs": ".weakening",
    "proof": ".proofs",
}
__all__ = [*_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)
