"""The arguments and options that several commands take."""

from pathlib import Path

import click

PATH = click.Path(path_type=Path, readable=False)

files = click.argument("files", nargs=-1, type=PATH, metavar="[FILE]...")
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
only = click.option("--only", metavar="NAME", multiple=True, help="Only the claims of this name. Repeatable.")
macros = click.option(
    "--macros", type=PATH, metavar="FILE", multiple=True, help="Macro definitions for notes. Repeatable."
)
jobs = click.option(
    "--jobs",
    "-j",
    type=click.IntRange(1),
    metavar="N",
    help="The most processes to use. [default: the cores]",
)
no_cache = click.option("--no-cache", is_flag=True, help="Neither read nor write the cache.")
