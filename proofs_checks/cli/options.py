"""The arguments and options that several commands take."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from proofs_checks.cli import Refusal
from proofs_checks.settings import Configuration

PATH = click.Path(path_type=Path, readable=False)

files = click.argument("files", nargs=-1, type=PATH, metavar="[FILE]...")
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
only = click.option("--only", metavar="NAME", multiple=True, help="Only the claims of this name. Repeatable.")
jobs = click.option(
    "--jobs",
    "-j",
    type=click.IntRange(1),
    metavar="N",
    help="The most processes to use. [default: the cores]",
)
no_cache = click.option("--no-cache", is_flag=True, help="Neither read nor write the cache.")
baseline = click.option(
    "--baseline", type=PATH, metavar="FILE.json", help="Put aside the alarms that it records."
)


def settings(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options that choose and extend the settings, which the command gets as its `configuration`."""

    @click.option(
        "--macros", type=PATH, metavar="FILE", multiple=True, help="Macro definitions for notes. Repeatable."
    )
    @click.option("--config", type=PATH, metavar="FILE.toml", help="Use these settings for every file.")
    @click.option("--isolated", is_flag=True, help="Read no loewner.toml or pyproject.toml.")
    @wraps(command)
    def configured(
        *context: Any, macros: tuple[Path, ...], config: Path | None, isolated: bool, **rest: Any
    ) -> None:
        if config and isolated:
            raise Refusal("--config cannot go with --isolated")
        command(*context, configuration=Configuration(config, isolated, macros), **rest)

    return configured
