"""What `select` and `study` share: the outcome and candidate variables, from options and a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import click

from numeric.commands.options import Command, split_names

if TYPE_CHECKING:
    from numeric.inputs import Array
    from numeric.survey import Columns
    from numeric.tables import Margins, Table

MOST_COLUMNS = 2_000
MOST_CELLS = 200_000_000


@dataclass(frozen=True, eq=False)
class Candidates:
    """One column for a numeric variable, and one for each level of a categorical one but its commonest."""

    X: "Array"
    names: tuple[str, ...]
    forced: list[int]
    totals: "Array | None" = None


def candidate_options(command: Command) -> Command:
    """Add --outcome, --variables, --force and --categorical."""
    for flags, text in [
        (["--categorical"], "Variables whose numbers are codes for categories."),
        (["--force"], "Variables that are always calibrated on exactly."),
        (["--variables", "-x"], "The candidate variables, separated by commas."),
    ]:
        command = click.option(*flags, metavar="COLUMNS", multiple=True, callback=split_names, help=text)(
            command
        )
    text = "The variable whose total is wanted, or COLUMN=LEVEL for a count."
    return click.option("--outcome", "--estimate", "-y", "outcome", metavar="COLUMN", help=text)(command)


def numeric_names(outcome: str, candidates: Sequence[str], categorical: Sequence[str]) -> list[str]:
    """The names that are read as numbers, if their columns hold numbers."""
    from numeric.tables.cell_text import loose

    coded = set(map(loose, categorical))
    return [outcome, *(name for name in candidates if loose(name) not in coded)]


def read_outcome(table: "Table", outcome: str, candidates: Sequence[str] = ()) -> "Array":
    """A numeric column, or the indicator of COLUMN=LEVEL, with NaN where the column is missing."""
    import numpy as np

    from numeric.tables.cell_text import is_missing, loose, suggestion

    name, _, level = (outcome, "", "") if table.find(outcome) is not None else outcome.partition("=")
    aliases = table.cells(name).aliases
    if any(table.find(other) == table.find(name) for other in candidates):
        raise ValueError(f"{name} is the outcome, so it cannot be a candidate too")
    if not level and table.is_numeric(name):
        values = table.numbers(name, allow_missing=True)
    else:
        labels, codes = table.categories(name, allow_missing=True)
        present = [label for label in labels if not is_missing(label)]
        chosen = [label for label in present if loose(label) == loose(level)]
        chosen = chosen or [
            label for label in present if level and loose(aliases.get(label, "")) == loose(level)
        ]
        if present and not chosen:
            raise ValueError(
                f"name a level of {name} to count, as {name}=LEVEL: {suggestion(level, present)}"
            )
        values = np.array([np.nan if is_missing(label) else float(label in chosen) for label in labels])[
            codes
        ]
    if np.isnan(values).all():
        raise ValueError(f"{table.source}: {name} is missing in every row")
    return values


def missing_outcomes(outcome: str, y: "Array") -> list[str]:
    """A note on the rows that have no outcome, if there are any."""
    import numpy as np

    count = int(np.isnan(y).sum())
    note = f"{outcome} is missing in {count:,} row(s): they are calibrated, and the total is for the others."
    return [note] if count else []


def from_columns(
    table: "Table", variables: Sequence[str], force: Sequence[str], categorical: Sequence[str]
) -> Candidates:
    """Candidates whose totals are not known."""
    import numpy as np

    from numeric.survey.columns import Columns
    from numeric.survey.parts import Indicators

    for name in [*force, *variables, *categorical]:
        table.cells(name)  # refuses a column that is not there
    forced, coded = (set(map(table.find, names)) for names in (force, categorical))
    blocks = []
    for position, name in {table.find(name): name for name in [*force, *variables]}.items():
        if table.is_numeric(name) and position not in coded:
            block = Columns([table.numbers(name)[:, None]], [name])
        else:
            labels, codes = table.categories(name)
            factor = Indicators(np.argsort(np.argsort(labels))[codes], len(labels))
            block = Columns([factor], [f"{name}={label}" for label in sorted(labels)])
        blocks.append((block, position in forced))
    return _join(blocks, None)


def from_margins(margins: "Margins", variables: Sequence[str], force: Sequence[str]) -> Candidates:
    """The variables that have totals: all of them, or those named."""
    import numpy as np

    from numeric.tables.cell_text import loose, suggestion
    from numeric.tables.margins import SIZE

    known = [margin.name for margin in margins.variables]
    for name in [*variables, *force]:
        if loose(name) not in map(loose, known):
            raise ValueError(f"the totals have no variable {name!r}: {suggestion(name, known)}")
    wanted = {loose(name) for name in [*(variables or known), *force, SIZE]}
    used = [margin for margin in margins.variables if loose(margin.name) in wanted]
    for margin in used:
        if not margin.exact:
            raise ValueError(
                f"{margin.rows[0].place}: {margin.name} has an se or a penalty, but selection takes its "
                "totals as exact. Leave it out with --variables, or use `loewner calibrate`"
            )
    used = [margin for margin in used if margin.name != SIZE]
    if not used:
        raise ValueError("the totals give only the population size, so there is nothing to choose from")
    blocks = [(margin.X, loose(margin.name) in map(loose, force)) for margin in used]
    return _join(blocks, np.concatenate([margin.totals for margin in used]))


def simulated_positions(names: Sequence[str], force: Sequence[str]) -> list[int]:
    """The positions of forced variables in a simulated population."""
    for name in force:
        if name not in names:
            raise ValueError(f"the simulated variables are {names[0]} to {names[-1]}: there is no {name!r}")
    return sorted({names.index(name) for name in force})


def _join(blocks: "list[tuple[Columns, bool]]", totals: "Array | None") -> Candidates:
    import numpy as np

    from numeric.survey.columns import Columns
    from numeric.survey.parts import Indicators

    every = Columns.join([block for block, _ in blocks])
    n, p = every.shape
    if p > MOST_COLUMNS or n * p > MOST_CELLS:
        widest = max((block for block, _ in blocks), key=lambda block: block.shape[1])
        raise ValueError(
            f"{n:,} rows of {p:,} candidate columns are too many: the limits are {MOST_COLUMNS:,} columns "
            f"and {MOST_CELLS:,} cells. {widest.names[0].partition('=')[0]} alone has {widest.shape[1]:,}"
        )
    masks = []
    for block, _ in blocks:
        masks.append(np.ones(block.shape[1], dtype=bool))
        counts = block.totals(np.ones(n))
        if isinstance(block.parts[0], Indicators) and counts.sum() == n:
            masks[-1][counts.argmax()] = False  # the population size and the other levels imply this one
    kept = np.flatnonzero(np.concatenate(masks))
    if not len(kept):
        raise ValueError("every candidate has only one level, so there is nothing to choose from")
    is_forced = np.concatenate([np.full(block.shape[1], forced) for block, forced in blocks])
    X = every.select(kept)
    return Candidates(
        X.toarray(),
        X.names,
        np.flatnonzero(is_forced[kept]).tolist(),
        None if totals is None else totals[kept],
    )
