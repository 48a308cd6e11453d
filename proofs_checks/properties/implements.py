"""Testing a function against a formula."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from proofs_checks.exact import Seeded
from proofs_checks.properties.calling import Formulas
from proofs_checks.properties.comparison import Comparison
from proofs_checks.properties.options import Options
from proofs_checks.properties.precision import precision_of
from proofs_checks.properties.trials import Agreement, reporting, try_cases
from proofs_checks.properties.twins import Twins


def assert_implements(
    function: Callable[..., Any],
    formula: Formulas,
    *,
    cases: int | None = None,
    seed: int = 0,
    sizes: Mapping[str, int] | None = None,
    largest: int | None = None,
    hard: bool = False,
    dtype: Any = float,
    rtol: float = 0.0,
    units: bool = True,
) -> Agreement:
    """Raises AssertionError, with the smallest failing input, unless `function` computes `formula`.

    Its parameters are matched by name to the model's `let` names, sizes and `define`s. A tuple of formulas
    matches a tuple of results, and a dict matches keys or attributes. `sizes` fixes some sizes. The others
    run from 1 to `largest`: by default 6, and 12 in one case of sixteen. `hard` adds offsets, a unit for each
    column, and integers. `dtype` is that of the inputs, and `rtol` the relative residual at which an
    iteration stops. Without `units`, the data stay near unit scale.
    """
    __tracebackhide__ = True
    options = Options(cases, seed, sizes, largest, hard, precision_of(dtype), rtol, units)
    comparison, choices = Comparison(function, formula, options), Seeded(seed)
    with reporting(comparison):
        agreement = try_cases(comparison, choices)
        unbounded = partial(Comparison, function, formula, replace(options, sizes=None, largest=None))
        if options.is_only_large:  # the function need not take the small cases that examine the formula
            Twins(unbounded(), choices, calls=False).gather()
        else:
            twins = Twins(comparison, choices)
            twins.gather()
            if sizes or largest is not None:
                twins.refuse_constants(unbounded())
    return replace(agreement, margin=float(comparison.margin))
