"""Writing a Model in SymPy: the functions of the claim language, on symbols that stay unevaluated."""

from collections.abc import Callable
from typing import Any

from theory.language.operators import FUNCTIONS
from theory.language.properties import FAMILIES
from theory.symbolic.as_written import Expression
from theory.symbolic.builder_methods import symbol
from theory.symbolic.functions import (
    I,
    block,
    col,
    for_all,
    for_some,
    function,
    hstack,
    independent,
    law_of,
    ones,
    pi,
    vstack,
    zeros,
)
from theory.symbolic.statements import Assertion
from theory.symbolic.subscripts import without

_CALLED: dict[str, Callable[..., Any]] = {
    **{name: function(record) for name, record in FUNCTIONS.items()},
    **{name: law_of(family) for name, family in FAMILIES.items()},
}
# `import *` leaves Python's own alone.
_BUILT_IN = ("abs", "sum")
__all__ = ["Assertion", "Expression", "I", "block", "hstack", "ones", "pi", "symbol", "vstack", "zeros"]
__all__ += ["col", "for_all", "for_some", "independent", "without"]
__all__ += [name for name in _CALLED if name not in _BUILT_IN]


def __getattr__(name: str) -> Callable[..., Any]:
    """`tr`, `Cov`, `chi2` and every other function or distribution that the language calls by name."""
    if name not in _CALLED:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _CALLED[name]


def __dir__() -> list[str]:
    return [*__all__, *_BUILT_IN]
