"""The `%%claims` cells of a saved notebook, as a run from top to bottom would read them. Nothing is run."""

import re
from pathlib import Path

from proofs_checks.notebook.cells import Cell, Cells
from theory import Model
from theory.language import Source, read_source
from theory.notes.files import most_bytes, notebook_cells

_MAGIC = re.compile(r"\s*%%claims\b[ \t]*(\w*).*")
_RESET = re.compile(r"(?m)^%claims[ \t]+reset\b")


def saved_claims(path: Path) -> Model:
    """Lines are numbered as in the file, where Jupyter gives each a line. Raises OSError or a Problem."""
    source, cells, whole = read_source(path, most_bytes(path)), Cells(), Model()
    if "%%claims" not in source.text:
        return whole
    for code in notebook_cells(source, "code"):
        if magic := _MAGIC.match(code.text):
            above = "\n" * (code.span(magic.start(1), magic.end(1)).line - 1)
            cell = Cell(Source(source.name, above + code.text[magic.end() :]), frozenset(magic[1].split()))
            own = cells.run(cell, may_be_edit=False).own
            whole.claims += own.claims
            whole.problems += own.problems
            whole.included += own.included
        elif _RESET.search(code.text):
            cells = Cells()
    return whole
