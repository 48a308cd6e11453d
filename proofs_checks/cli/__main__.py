"""`python -m proofs_checks.cli` is the `loewner` command."""

from proofs_checks.cli import main

main(prog_name="loewner")
