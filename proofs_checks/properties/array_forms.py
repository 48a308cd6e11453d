"""The forms in which one array of numbers may reach a function."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from proofs_checks.exact import Choices
from proofs_checks.exact.choices import chance, pick
from proofs_checks.exact.numerical.floats import Array
from proofs_checks.properties.cases import as_code

_LARGEST_INTEGER = 2**10  # so that honest products stay within 64 bits


class ArrayForm(NamedTuple):
    make: Callable[[Array], Array]  # always a copy
    code: str
    said: str  # of a name, in a message


PLAIN = ArrayForm(lambda a: np.array(a, order="C"), "{}", "")
FORTRAN = ArrayForm(lambda a: np.array(a, order="F"), "np.asfortranarray({})", "is in Fortran order")
STRIDED = ArrayForm(
    lambda a: np.repeat(a, 2, axis=-1)[..., ::2], "np.repeat({}, 2, axis=-1)[..., ::2]", "is a strided view"
)
INTEGER = ArrayForm(lambda a: a.astype(np.int64), "{}", "is an array of integers")

Forms = dict[str, ArrayForm]  # by parameter; one that is missing is plain


def layouts(choices: Choices, names: Iterable[str]) -> Forms:
    """Half the cases are plain. In the rest, each argument has a layout of its own."""
    if chance(choices, 1, 2):
        return {}
    drawn = {name: pick(choices, (FORTRAN, FORTRAN, STRIDED, PLAIN)) for name in names}
    return {name: form for name, form in drawn.items() if form is not PLAIN}


def form_for(value: Any, form: ArrayForm | None) -> ArrayForm:
    """The form, unless the value cannot take it."""
    if form is None or not isinstance(value, np.ndarray):
        return PLAIN
    if form is INTEGER and not (np.all(value == np.rint(value)) and np.abs(value).max() <= _LARGEST_INTEGER):
        return PLAIN
    return form


def argument(value: Any, form: ArrayForm | None) -> Any:
    return form_for(value, form).make(value) if isinstance(value, np.ndarray) else value


def argument_code(value: Any, form: ArrayForm | None) -> str:
    return form_for(value, form).code.format(as_code(argument(value, form)))
