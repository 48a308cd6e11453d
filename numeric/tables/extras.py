"""The libraries of the `files` extra, which only some formats need."""

from importlib import import_module
from typing import Any


def extra(module: str, purpose: str) -> Any:
    """A module of the `files` extra, or a one-line error."""
    try:
        return import_module(module)
    except ImportError:
        raise ValueError(f"{purpose} needs the files extra: pip install 'loewner[files]'") from None
