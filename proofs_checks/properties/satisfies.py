"""Testing a function whose result is not unique, by the facts that the result must meet."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from proofs_checks.exact import Seeded
from proofs_checks.properties.inspection import Inspection
from proofs_checks.properties.options import Options
from proofs_checks.properties.precision import precision_of
from proofs_checks.properties.trials import Agreement, reporting, try_cases
from theory import Model


def assert_satisfies(
    function: Callable[..., Any],
    model: Model,
    returns: str | Sequence[str] | Mapping[str, str],
    *,
    section: str | None = None,
    dtype: Any = float,
    **options: Any,
) -> Agreement:
    """Raises AssertionError, with the smallest failing input, unless the results meet their claims.

    `returns` names the `let` that the function returns, a tuple of them, or a dict from keys or attributes
    to them. Their properties, and the section's claims and assumptions about them, are the facts. The other
    names are inputs. The options are those of `assert_implements`.

    The section is the last that declares the results, or `section`. A fact is an equation, an order, a
    property or `in col`, and must hold for every value of an index: `i < j => w[i] >= w[j]`. A size that only
    results have is read from them, and may be claimed; if it is 0, facts about the empty result are passed
    over.
    """
    __tracebackhide__ = True
    asked = Options(precision=precision_of(dtype), **options)
    inspection = Inspection(function, model, returns, section, asked)
    with reporting(inspection):
        return try_cases(inspection, Seeded(asked.seed))
