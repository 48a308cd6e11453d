"""Writing a Model in SymPy: the functions of the claim language, on symbols that stay unevaluated."""

from collections.abc import Callable

from theory.language.operators import FUNCTIONS
from theory.symbolic.building import symbol
from theory.symbolic.expressions import Expression
from theory.symbolic.functions import I, block, function, hstack, ones, vstack, zeros
from theory.symbolic.statements import Assertion

_CALLED = {name: function(record) for name, record in FUNCTIONS.items()}
__all__ = ["Assertion", "Expression", "I", "block", "hstack", "ones", "symbol", "vstack", "zeros"]
__all__ += _CALLED


def __getattr__(name: str) -> Callable[..., Expression]:
    """`tr`, `Cov` and every other function that the language calls by name."""
    if name not in _CALLED:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _CALLED[name]


def __dir__() -> list[str]:
    return __all__
