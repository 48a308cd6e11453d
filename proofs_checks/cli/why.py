"""`loewner why`."""

import re
from pathlib import Path

import click

from proofs_checks.cli import Refusal, options
from proofs_checks.cli.named_files import require_notes
from proofs_checks.cli.output import echo_lines
from proofs_checks.settings import Configuration


@click.command()
@click.argument("place", metavar="FILE:LINE", required=False)
@click.option("--rules", is_flag=True, help="List every rule, with its points, reason and example.")
@options.settings
@options.no_cache
def why(place: str | None, rules: bool, configuration: Configuration, no_cache: bool) -> None:
    """Say why a line of notes was read as it was.

    That is what each of its links was read as, what it rests on, and the rules by which it is a slip or not.
    """
    from proofs_checks.engine.cache import Cache
    from proofs_checks.notes.explaining import explanations, rule_table
    from proofs_checks.reports.terminal import spaced
    from theory.notes.books import read_chapters

    if rules and place is None:
        echo_lines(rule_table())
        return
    found = re.fullmatch(r"(.+):([0-9]{1,9}):?", place or "")
    if rules or not found:
        raise Refusal("give either a place, as in `loewner why notes.tex:12`, or --rules")
    file, line, cache = Path(found[1]), int(found[2]), Cache(not no_cache)
    macros = configuration.of(file).macros
    require_notes(file, macros)
    groups = [
        lines for each in read_chapters(file, macros) for lines in explanations(each, file, line, cache)
    ]
    if not groups:
        raise click.ClickException(f"no formula was found on line {line} of {file}")
    echo_lines(list(spaced(groups))[:-1])
