"""What a result teaches: its proof, an example, the use of each hypothesis, and repairs of a false claim.

Each name is loaded on first use, and each part of a lesson can be asked for alone. Each is frozen data made
of terms and facts, and is the same on every run, because budgets count work.

A `Proof` has an `idea` and its `derivations`. The `passages` of each are sentences and chains of steps, and
its `scope` holds the names that they bring in. `prose.pieces` takes a sentence apart into words and terms.

A method (`methods`) writes the lines for one fact on a `Board`, and may set further goals. To add one, list
it in `tutor.py`. What is left over is calculation (`working`): a search for the steps that are least to read.
Where no method applies, or its lines are too long, the steps are drawn from the certificate (`derivation`).
Every line is printed, read back and evaluated at exact instances before it is kept.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from proofs_checks.lessons.contents import (
        Derivation,
        Example,
        Failure,
        Lesson,
        Need,
        Outcome,
        Proof,
        Value,
    )
    from proofs_checks.lessons.examples import worked_example
    from proofs_checks.lessons.proofs import proof
    from proofs_checks.lessons.weakening import needs
    from proofs_checks.lessons.whole import failure, lesson
    from proofs_checks.repairs.offers import Mended
    from proofs_checks.repairs.search import repaired, repairs

__all__ = ["Derivation", "Example", "Failure", "Lesson", "Mended", "Need", "Outcome", "Proof", "Value"]
__all__ += ["failure", "lesson", "needs", "proof", "repaired", "repairs", "worked_example"]
_HOMES = (".contents", ".examples", "..repairs.search", ".proofs", ".weakening", ".whole")  # lightest first


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    homes = (import_module(home, __name__) for home in _HOMES)
    return next(getattr(home, name) for home in homes if hasattr(home, name))
