"""A cell's verdicts, and what it shows."""

from dataclasses import dataclass, field, replace

from markupsafe import Markup

from proofs_checks.notebook.cells import Reading
from proofs_checks.reports.display import ShownReport, shown_result
from proofs_checks.running import Run
from theory.language import Claim, Statement, core_of, show
from theory.listing import Line, as_html


@dataclass(frozen=True, repr=False)
class CellReport(ShownReport):
    """A Report that also shows the cell's declarations, and the assumptions that it took from other cells."""

    declarations: tuple[Line, ...] = field(default=(), compare=False)
    carried: tuple[Statement, ...] = ()
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        lines = [*self.notes, *(f"From the cells above: assume {show(fact)}" for fact in self.carried)]
        if self.results or self.problems:
            lines.append(str(self))
        return "\n".join(lines) or "Declared."

    def _repr_html_(self) -> str:
        from proofs_checks.reports.html import prose

        paragraph = Markup('<p class="tex2jax_ignore mathjax_ignore">{}</p>')
        parts: list[str] = [paragraph.format(prose(note)) for note in self.notes]
        if self.carried:
            parts += [paragraph.format("From the cells above:"), as_html(self.carried, ())]
        if self.declarations:
            if self.carried:
                parts.append(paragraph.format("In this cell:"))
            parts.append(as_html(self.declarations, ()))
        if self.results or self.problems:
            # A card lists its declarations, of which a long notebook has far more than bear on it.
            cores = tuple(replace(result, claim=core_of(result.claim)) for result in self.results)
            parts.append(ShownReport(cores, self.problems)._repr_html_())
        return "".join(map(str, parts))


def checked(reading: Reading) -> CellReport:
    """Only the cell's own claims are checked. Those above serve as lemmas."""
    claims = [*reading.above.claims, *reading.own.claims]
    run = Run(claims)
    results = dict(run.verdicts(range(len(reading.above.claims), len(claims)), None))
    results.update(run.slow_repairs(None))
    above, own = reading.above.lines, reading.own.lines
    carried: list[Statement] = []
    if own and results and not isinstance(own[0], str):
        for line in above:
            if isinstance(line, str):
                carried.clear()
            elif isinstance(line, Statement):
                carried.append(line)
    notes = list(reading.notes)
    if not all(result.passes(strict=True) for result in results.values()):
        notes += (
            f"`{span.text}` of {span.source.name} is not used, since that cell was first run after this one."
            " If it stands above, restart and run all."
            for span in reading.unused
        )
    return CellReport(
        tuple(map(shown_result, results.values())),
        tuple(reading.own.problems),
        declarations=tuple(line for line in own if not isinstance(line, Claim)),
        carried=tuple(carried),
        notes=tuple(notes),
    )
