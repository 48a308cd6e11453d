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

    Any other parameter needs a default, and so does one that is named as a result. `**names` alone gets every
    `let`. Arrays come in C order, in Fortran order and as strided views. A result is anything that NumPy
    converts, or sparse; a matrix keeps both axes. The formula `zeros(n, p)` tests a residual.

    With `hard`, offsets go to 2^26, units to 2^29 apart, and condition numbers to 2^30 (2^13 in single
    precision). Code passes if it is backward stable, or as accurate as the formula with each step rounded
    once. So the normal equations pass against (X'X)^-1 X'y and fail against X^+ y, and an honest shortcut
    that loses digits fails too. To refuse such a case with ValueError or LinAlgError is no fault.

    `rtol` allows a few times that residual, times the condition number, and adds dense cases of sizes up to
    20: give the solver enough steps. Without `units`, entries are 0 or from about 1e-4 to 1e4. A size above
    12 adds 24 dense cases, compared in floats, whose terms may have a million entries and sums 1,000 terms.
    An input too long to print is the error's `inputs`. Where cases are dear, the default stops early, at 60
    or more.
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
