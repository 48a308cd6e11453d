"""What the survey commands share: the options that describe a design and its files, and one-line errors."""

import functools
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from numeric.output import check_destination

if TYPE_CHECKING:
    from numeric.inputs import Array
    from numeric.survey import Design
    from numeric.tables import Margins, Table, Total

FILE = click.Path(dir_okay=False, path_type=Path)
MARKS = {"point": ".", "comma": ",", None: None}
PLOTS = (".png", ".svg", ".pdf")
Command = Callable[..., Any]


@contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    """Left to itself, SIGTERM ends Python at once, and workers and scratch files stay behind."""

    def stop(number: int, _frame: object) -> None:
        signal.signal(number, signal.SIG_IGN)  # a second one must not cut the cleaning short
        raise SystemExit(128 + number)

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


@contextmanager
def one_line_errors() -> Iterator[None]:
    """Turn bad input and failures of the system into click's errors. click itself handles a closed pipe."""
    try:
        with _unwinding_on_sigterm():
            yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise click.ClickException(
            f"{error.filename}: {error.strerror}" if error.filename else str(error)
        ) from None
    except ValueError as error:
        raise click.ClickException(" ".join(str(error).splitlines())) from None
    except MemoryError:
        raise click.ClickException("there is not enough memory for this input") from None


def given_once(totals: Path | None, named_totals: Path | None) -> Path | None:
    if totals and named_totals:
        raise click.UsageError("give the totals once: as TOTALS or with --totals")
    return totals or named_totals


def check_outputs(output: Path | None, plot: Path | None, inputs: list[Path | None]) -> None:
    """Refuse, before any work is done, a table or a plot that could not be written."""
    from numeric.tables.writing import check_format

    for path in filter(None, [output, plot]):
        check_destination(path, inputs)
    if output:
        check_format(output)
    if plot and plot.suffix.lower() not in PLOTS:
        raise ValueError(f"cannot draw {plot}: its name must end in {', '.join(PLOTS)}")


def split_names(
    _context: click.Context, _parameter: click.Parameter, given: tuple[str, ...]
) -> tuple[str, ...]:
    """The callback of an option that takes names: repeated, or separated by commas."""
    return tuple(name.strip() for names in given for name in names.split(",") if name.strip())


def parts(variables: Sequence[str]) -> list[str]:
    """The names of the columns that these may stand for, as a:b and a=level do."""
    return [name for variable in variables for name in (variable, *variable.partition("=")[0].split(":"))]


def read_weights(table: "Table", name: str) -> "Array":
    """A column of numbers, none of them negative."""
    weights = table.numbers(name)
    if weights.min() < 0:
        row = int((weights < 0).argmax())
        raise ValueError(f"{table.place(row)}: {name} is {weights[row]:g}, a negative weight")
    return weights


def read_labels(table: "Table", variables: Sequence[str]) -> Any:
    """Each row's label in one column, or its tuple of labels in several that are crossed."""
    import numpy as np

    from numeric.survey import cross

    found = [table.categories(name) for variable in variables for name in table.crossed(variable)]
    columns = [np.array(labels, dtype=object)[codes] for labels, codes in found]
    return columns[0] if len(columns) == 1 else cross(*columns)


def _known_encoding(_context: click.Context, _parameter: click.Parameter, name: str | None) -> str | None:
    try:
        "".encode(name or "utf-8")
        return name
    except LookupError:
        raise click.BadParameter(f"there is no encoding {name!r}") from None


def _stacked(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """One decorator for several, in the order in which they would stand above a function."""
    return lambda command: functools.reduce(lambda inner, option: option(inner), reversed(options), command)


def gathered(
    kind: Any, keyword: str, options: list[Callable[[Command], Command]]
) -> Callable[[Command], Command]:
    """A decorator that adds the options, and passes them to the command as one `kind` named `keyword`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def gather(*arguments: Any, **given: Any) -> Any:
            value = kind(**{field.name: given.pop(field.name) for field in fields(kind)})
            return command(*arguments, **given, **{keyword: value})

        return _stacked(*options)(gather)

    return decorate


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
        if self.decimal == "comma" and not self.totals_decimal and table.separator and known.separator:
            # If only one of the two is separated by commas, the decimal comma is that of the other.
            if table.separator == "," != known.separator:
                table = replace(table, decimal=None, decimal_option="--totals-decimal comma and --decimal")
            elif known.separator == "," != table.separator:
                known = replace(known, decimal=None)
        if self.totals_decimal or not known.decimal:
            known = replace(known, decimal_option="--totals-decimal")
        rows = totals_in(known, totals)
        table.notes.extend(known.notes)
        return table.using_numbers(row.variable for row in rows if row.level is None), rows


@dataclass(frozen=True)
class DesignColumns:
    """The columns that describe the design. `design_options` passes one as `columns`."""

    weights: str | None = None
    strata: tuple[str, ...] = ()
    psu: tuple[str, ...] = ()
    fpc: tuple[str, ...] = ()
    lonely: str = "error"

    @property
    def names(self) -> list[str]:
        return [*filter(None, [self.weights]), *parts([*self.strata, *self.psu]), *self.fpc]

    @property
    def numeric(self) -> list[str]:
        return [*filter(None, [self.weights]), *self.fpc]

    def design(self, table: "Table", clusters: Any = None) -> "Design":
        """The design in a table. With no column of weights, every row has weight 1.

        `clusters` labels the rows, if no column of PSUs is named.
        """
        import numpy as np

        from numeric.survey import Design

        weights = read_weights(table, self.weights) if self.weights else np.ones(len(table))

        def labels(stages: tuple[str, ...]) -> Any:
            return np.column_stack([read_labels(table, [stage]) for stage in stages]) if stages else None

        fpc = np.column_stack([table.numbers(name) for name in self.fpc]) if self.fpc else None
        return Design(
            weights, labels(self.strata), labels(self.psu) if self.psu else clusters, fpc, lonely=self.lonely
        )


@dataclass(frozen=True)
class Survey:
    """A data file, its design, and the totals matched to its columns."""

    table: "Table"
    design: "Design"
    margins: "Margins"


def load_survey(
    data: Path,
    totals: Path,
    columns: DesignColumns,
    files: Files,
    *,
    wanted: Sequence[str] = (),
    numeric: Sequence[str] = (),
    population: float | None = None,
    rescale: bool = False,
) -> Survey:
    """Read and join the two files. `wanted` and `numeric` name more columns, as for `Files.table`."""
    from numeric.tables import code_margins

    table, known = files.table_and_totals(
        data, totals, [*columns.names, *wanted], [*columns.numeric, *numeric]
    )
    design = columns.design(table)
    weight_sum = float(design.weights.sum())
    margins = code_margins(table, known, population=population, weight_sum=weight_sum, rescale=rescale)
    return Survey(table, design, margins)


@dataclass(frozen=True)
class Output:
    """Where and how to write the weights. `output_options` passes one as `output`."""

    path: Path | None = None
    name: str = "calibrated_weight"
    exact_text: bool = False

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


def column_option(flag: str, text: str) -> Callable[[Command], Command]:
    """An option that may be repeated, or name several columns with commas between them."""
    return click.option(flag, metavar="COLUMN", multiple=True, callback=split_names, help=text)


data_and_totals = _stacked(
    click.argument("data", type=FILE, required=False),
    click.argument("totals", type=FILE, required=False),
    click.option("--totals", "-t", "named_totals", type=FILE, help="The same as TOTALS."),
)

population_options = _stacked(
    click.option("--population", type=float, help="The population size, which turns shares into counts."),
    click.option("--rescale", is_flag=True, help="Scale margins that disagree, so that they agree."),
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

design_options = gathered(
    DesignColumns,
    "columns",
    [
        click.option("--weights", "--weight", "-w", metavar="COLUMN", help="The design weights."),
        column_option("--strata", "The strata. Several are crossed, or one a stage; A:B is always crossed."),
        column_option("--psu", "The clusters. Repeat it for each later stage."),
        column_option("--fpc", "Population sizes or sampling fractions, one column a stage."),
        click.option(
            "--lonely",
            type=click.Choice(["error", "adjust", "average", "certainty"], case_sensitive=False),
            default="error",
            show_default=True,
            help="What a stratum with one PSU adds to a variance.",
        ),
    ],
)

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
