"""The options that say how files are read and written."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from numeric.commands.options import FILE, gathered
from numeric.output import check_destination

if TYPE_CHECKING:
    from numeric.inputs import Array
    from numeric.tables import Table, Total

MARKS = {"point": ".", "comma": ",", None: None}


PLOTS = (".png", ".svg", ".pdf")


@dataclass(frozen=True)
class Files:
    """How to read the files. `file_options` passes one as `files`."""

    encoding: str | None = None
    decimal: str | None = None
    totals_decimal: str | None = None
    sheet: str | None = None
    totals_sheet: str | None = None

    def table(self, path: Path, wanted: Sequence[str], numeric: Sequence[str] = ()) -> "Table":
        """The data file, whose header should hold the wanted names. The `numeric` ones may hold numbers."""
        from numeric.tables import FileOptions, read_table

        table = read_table(
            path, [*wanted, *numeric], FileOptions(self.encoding, MARKS[self.decimal], self.sheet)
        )
        table.refuse_sum_row()
        return table.using_numbers(numeric)

    def table_and_totals(
        self, data: Path, totals: Path, wanted: Sequence[str], numeric: Sequence[str]
    ) -> "tuple[Table, list[Total]]":
        """The data as from `table`, with the notes on both files, and the rows of the totals."""
        from numeric.tables import FileOptions
        from numeric.tables.totals import columns_named, read_totals_table, totals_in

        options = FileOptions(self.encoding, MARKS[self.totals_decimal or self.decimal], self.totals_sheet)
        known = read_totals_table(totals, options)
        table = self.table(data, [*wanted, *columns_named(known)], numeric)
        separators = {table.separator, known.separator}
        if (
            self.decimal == "comma"
            and not self.totals_decimal
            and None not in separators
            and len(separators) > 1
        ):
            table = replace(table, decimal_in_doubt=table.separator != ";")
            known = replace(known, decimal_in_doubt=known.separator != ";")
        if self.totals_decimal or not known.decimal:
            known = replace(known, decimal_option="--totals-decimal")
        rows = totals_in(known, totals)
        table.notes.extend(known.notes)
        return table.using_numbers(row.variable for row in rows if row.level is None), rows


@dataclass(frozen=True)
class Output:
    """Where and how to write the weights. `output_options` passes one as `output`."""

    path: Path | None = None
    name: str = "calibrated_weight"
    exact_text: bool = False

    def __post_init__(self) -> None:
        if not self.name.strip():
            raise click.UsageError("--name must not be empty")

    def check_room(self, table: "Table", more: Sequence[str] = ()) -> None:
        """Refuse, before the work is done, new columns that could not be written."""
        from numeric.tables.writing import check_room

        if self.path:
            check_room(self.path, table, [self.name, *more])

    def write(self, table: "Table", added: "dict[str, Array]", what: str) -> list[str]:
        """Write the file, and say so."""
        from numeric.tables import write_table

        if not self.path:
            return ["Save the weights with -o FILE.csv."]
        escaped = write_table(self.path, table, added, exact_text=self.exact_text)
        lines = [f"Wrote {self.path}, with {what}."]
        if escaped:
            lines.append(
                f"Escaped {escaped:,} cell(s) that a spreadsheet would take for formulas, with an apostrophe "
                "in front. For the exact text, use --exact-text or write .xlsx or .parquet."
            )
        return lines


def check_outputs(output: Path | None, plot: Path | None, inputs: list[Path | None]) -> None:
    """Refuse, before any work is done, a table or a plot that could not be written."""
    from numeric.tables.writing import check_format

    for path in filter(None, [output, plot]):
        check_destination(path, inputs)
    if output:
        check_format(output)
    if plot and plot.suffix.lower() not in PLOTS:
        raise ValueError(f"cannot draw {plot}: its name must end in {', '.join(PLOTS)}")


def _known_encoding(_context: click.Context, _parameter: click.Parameter, name: str | None) -> str | None:
    try:
        "".encode(name or "utf-8")
        return name
    except LookupError:
        raise click.BadParameter(f"there is no encoding {name!r}") from None


file_options = gathered(
    Files,
    "files",
    [
        click.option(
            "--encoding",
            callback=_known_encoding,
            help="Of a file that is not in UTF-8, UTF-16 or Windows-1252.",
        ),
        click.option(
            "--decimal",
            type=click.Choice(["point", "comma"], case_sensitive=False),
            help="The decimal mark, for numbers such as 1,234 that could be read either way.",
        ),
        click.option(
            "--totals-decimal",
            type=click.Choice(["point", "comma"], case_sensitive=False),
            help="The same for the totals, if theirs is another.",
        ),
        click.option("--sheet", metavar="NAME", help="The worksheet of the data, if several could be."),
        click.option("--totals-sheet", metavar="NAME", help="The same for the totals."),
    ],
)


output_options = gathered(
    Output,
    "output",
    [
        click.option(
            "--output",
            "-o",
            "path",
            type=FILE,
            help="Write every row and column, with the new weights (.csv, .xlsx, .parquet).",
        ),
        click.option("--name", default=Output.name, show_default=True, help="The name of the new column."),
        click.option("--exact-text", is_flag=True, help="Do not escape CSV cells that look like formulas."),
    ],
)
