"""Kinds of option that the survey commands share, and groups of options that arrive as one object."""

import functools
import re
from collections.abc import Callable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

FILE = click.Path(dir_okay=False, path_type=Path)
Command = Callable[..., Any]


def split_names(
    _context: click.Context, _parameter: click.Parameter, given: tuple[str, ...]
) -> tuple[str, ...]:
    """The callback of an option that takes names: repeated, or separated by commas."""
    return tuple(name.strip() for names in given for name in names.split(",") if name.strip())


def column_option(flag: str, text: str) -> Callable[[Command], Command]:
    """An option that may be repeated, or name several columns with commas between them."""
    return click.option(flag, metavar="COLUMN", multiple=True, callback=split_names, help=text)


def crossed_option(flag: str, text: str) -> Callable[[Command], Command]:
    """The same for columns that are crossed. `Table.crossed` splits them, since a name may hold a comma."""
    return click.option(flag, metavar="COLUMN", multiple=True, help=text)


def parts(variables: Sequence[str]) -> list[str]:
    """The names of the columns that these may stand for, as a:b and a=level do."""
    return [
        name for variable in variables for name in (variable, *re.split("[:,]", variable.partition("=")[0]))
    ]


def stacked(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """One decorator for several, in the order in which they would stand above a function."""
    return lambda command: functools.reduce(lambda inner, option: option(inner), reversed(options), command)


def gathered(
    kind: Any, keyword: str, options: list[Callable[[Command], Command]]
) -> Callable[[Command], Command]:
    """A decorator that adds the options, and passes them to the command as one `kind` named `keyword`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def gather(*arguments: Any, **given: Any) -> Any:
            value = kind(**{field.name: given.pop(field.name) for field in fields(kind)})
            return command(*arguments, **given, **{keyword: value})

        return stacked(*options)(gather)

    return decorate
