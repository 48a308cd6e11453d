"""The arguments and options that several commands take."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from proofs_checks.cli import Refusal

if TYPE_CHECKING:
    from proofs_checks.notes.dismissing import Baseline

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
baseline = click.option(
    "--baseline", type=PATH, metavar="FILE.json", help="Put aside the alarms that it records."
)


def read_baseline(path: Path) -> "Baseline":
    from proofs_checks.notes.dismissing import Baseline
    from theory.language import Problem

    try:
        return Baseline.read(path)
    except Problem as problem:
        raise Refusal(str(problem)) from None
