"""The built-in lectures. Listing them costs nothing; loading one imports SymPy."""

from collections.abc import Iterator
from importlib import import_module

from theory.model import Model

NAMES = (
    "least_squares",
    "principal_components",
    "matrix_identities",
    "mixed_blue",
    "calibration",
    "normal_theory",
)


def lecture(name: str) -> Model:
    """The model of one module of `NAMES`."""
    if name not in NAMES:
        raise KeyError(name)
    model: Model = import_module(f"theory.{name}").model
    return model


def lectures() -> Iterator[Model]:
    """Each lecture in reading order, built when it is reached."""
    return map(lecture, NAMES)
