"""The magics, and what they learn from the front end."""

from typing import Any

from IPython.core.error import UsageError
from IPython.core.magic import no_var_expand

from proofs_checks.notebook.cells import Cell, Cells
from proofs_checks.notebook.output import CellReport, checked
from theory import Model
from theory.language import Source


class Session:
    """The claims of one shell."""

    def __init__(self, shell: Any) -> None:
        self.shell, self.cells = shell, Cells()
        self.running: str | None = None  # the front end's name for the `%%claims` cell that is being run

    def start(self) -> None:
        self.shell.events.register("pre_run_cell", self.before_cell)
        self.shell.register_magic_function(self.cell, "cell", "claims")
        self.shell.register_magic_function(self.line, "line", "claims")

    def _request(self, part: str) -> dict[str, Any]:
        """Of the message by which a front end asked for this cell. A terminal has none."""
        request = self.shell.get_parent() if hasattr(self.shell, "get_parent") else {}
        return (request or {}).get(part) or {}

    def before_cell(self, info: Any) -> None:
        """Before any cell, since one that held claims may now hold Python."""
        self.cells.remove([f"id {each}" for each in self._request("metadata").get("deletedCells", ())])
        self.running = None
        if info.cell_id:
            self.cells.empty(f"id {info.cell_id}")
            if info.raw_cell.lstrip().startswith("%%claims"):
                self.running = f"id {info.cell_id}"

    @no_var_expand  # type: ignore[untyped-decorator]
    def cell(self, line: str, text: str) -> CellReport:
        """Prove or refute the claims of this cell, under the declarations of the cells above.

        `%%claims NAME` also keeps the report in the variable NAME, and marks the cell as the same one
        whenever it is run again. `NAME["risk"].formula` is the answer to `find risk`, to call on arrays.
        """
        name = line.partition("#")[0].strip()
        if name and not name.isidentifier():
            raise UsageError(
                "only a name for the report may follow %%claims: start the claims on the next line"
            )
        # The empty line stands for that of the magic, so that lines have the numbers that the editor shows.
        source = Source(f"In[{self.shell.displayhook.prompt_count}]", "\n" + text)
        identities = frozenset(filter(None, [self.running, name]))
        # A program that runs a notebook from top to bottom takes no input, and edits nothing.
        may_be_edit = bool(self._request("content").get("allow_stdin"))
        self.shell.user_ns.pop(name, None)  # lest an old report outlive an interrupt
        report = checked(self.cells.run(Cell(source, identities), may_be_edit))
        if name:
            self.shell.user_ns[name] = report
        return report

    def line(self, line: str) -> Model | None:
        """`%claims` gives all that the cells declare and claim, as a Model. `%claims reset` forgets it."""
        word = line.partition("#")[0].strip()
        if word == "reset":
            self.cells = Cells()
            return None
        if word:
            raise UsageError("write `%claims`, `%claims reset`, or `%%claims` on the first line of a cell")
        return self.cells.model()
