"""What a result teaches: its proof, an example, the use of each hypothesis, and repairs of a false claim.

Each name is loaded on first use, and each part of a lesson can be asked for alone. Each is frozen data made
of terms and facts, and is the same on every run, because budgets count work.

- `proof`, of a proved or conditional claim: its idea, why each inverse exists, and steps with reasons.
- `worked_example`, also of a tested one: small numbers, with the defines and both sides evaluated. It is None
  if a side or a term is needlessly 0 or I in every instance tried.
- `needs`, of a proved one: without each hypothesis, or with a weaker one, whether it `fails`, or is
  `undefined`, `proved` or `undecided`.
- `failure`, of a refuted one: the first false step, and its counterexample.
- `repairs`, also of an ill-shaped one, and `repaired`, the claims that they make.

A claim without reasons of its own is proved afresh. About 600 standard results of linear models and matrix
algebra have written proofs (`library`), which are told in the claim's notation. A step that is such a result,
or a proved claim above in the section, is cited in one line.

A `Proof` has an `idea` and its `derivations`. The `passages` of each are sentences and chains of steps, and
its `scope` holds the names that they bring in. `prose.pieces` takes a sentence apart into words and terms.

A method (`methods`) writes the lines for one fact on a `Board`, and may set further goals. To add one, list
it in `tutor.py`. What is left over is calculation (`working`): a search for the steps that are least to read.
Where no method applies, or its lines are too long, the steps are drawn from the certificate (`derivation`),
or the lesson says that it has none. Every line is printed, read back and evaluated at exact instances before
it is kept.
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
