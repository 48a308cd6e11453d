"""Macros of common packages."""

from theory.notes.macros import Macro

BUILT_IN: dict[str, Macro] = {}
PACKAGES: dict[str, dict[str, Macro]] = {}
