"""`loewner lsp`."""

import os
import sys

import click


@click.command()
@click.option(
    "--stdio", is_flag=True, expose_value=False, help="Changes nothing. Some editors always pass it."
)
def lsp() -> None:
    """Serve an editor, as a language server.

    The editor starts it, and speaks to it on standard input and output. It checks claims files and notes as
    they are typed, with the settings of their project. A fault is shown at its place and a repair as a quick
    fix. Hover over a name for its shape and hypotheses, and over the rest of a claim for its verdict.
    """
    if sys.stdin.isatty():
        click.echo("This is for an editor to start, and waits for one. Ctrl-D ends it.", err=True)
    # Nothing but the protocol may reach standard output, whatever we or our workers print.
    protocol = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    from proofs_checks.lsp.workers import prepare

    prepare()  # first, so that the prover loads while the protocol does
    from proofs_checks.lsp.features import serve

    serve(protocol)
