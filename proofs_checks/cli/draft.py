"""`loewner draft`."""

from pathlib import Path

import click

from proofs_checks.cli import options
from proofs_checks.cli.named_files import require_notes
from proofs_checks.cli.output import check_output, echo_lines, write_output
from proofs_checks.settings import Configuration


@click.command()
@click.argument("notes", type=options.PATH)
@options.settings
@click.option("--output", "-o", type=options.PATH, metavar="OUT.claims", help="Write a new file instead.")
def draft(notes: Path, configuration: Configuration, output: Path | None) -> None:
    """Print what was read from notes, as a .claims file to edit."""
    from proofs_checks import notes as reading

    macros = configuration.of(notes).macros
    require_notes(notes, macros)
    if output:
        check_output(output, reading.files_read(notes, macros))
    text = reading.draft(notes, macros)
    if output:
        write_output(output, text)
    else:
        echo_lines(text.splitlines())
