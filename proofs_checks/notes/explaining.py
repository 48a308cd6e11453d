"""Why a line of notes was read as it was: what each link rests on, and the rules that weigh on it."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from proofs_checks.engine.cache import Cache
from proofs_checks.engine.results import Query, Result, Skipped
from proofs_checks.notes import rules
from proofs_checks.notes.checking import judged
from proofs_checks.notes.findings import Finding
from proofs_checks.notes.recalling import recalled_walk
from proofs_checks.notes.rules import QUERY, SLIP, Rule
from proofs_checks.reports import wording
from proofs_checks.reports.excerpts import excerpt, headline, labelled, place
from theory.language import Span, show
from theory.notes import trees
from theory.notes.books import Chapter
from theory.notes.document import Kind, Math

_SCALE = f"a slip needs {SLIP}, and a query {QUERY}"


def _holds_line(span: Span, file: Path, line: int) -> bool:
    last = span.source.line_at(max(span.start, span.end - 1))
    return span.line <= line <= last and Path(span.source.name).resolve() == file


def _rule_lines(listed: Iterable[Rule]) -> Iterator[str]:
    return (f"    {rule.points:+4}  {rule.name}: {rule.reason}" for rule in listed)


def _lines(finding: Finding, outcome: Result | Query | Skipped) -> Iterator[str]:
    blame = finding.suspicion
    if isinstance(outcome, Result):
        yield wording.result_headline(outcome)
    else:
        yield headline(wording.whereabouts(outcome), type(outcome).__name__.lower(), outcome.reason)
    yield from excerpt(finding.span)
    if finding.math and (blocks := [each for each in finding.math.blocks if each.kind != Kind.OTHER]):
        yield labelled("inside", ", ".join(f"the {each.kind} of line {each.span.line}" for each in blocks))
    claim = finding.claim or (blame.claim if blame else None)
    if claim and claim.raw:
        yield labelled("read as", show(claim.raw))
    elif finding.statement:
        yield labelled("read as", show(trees.on_terms(finding.statement.facts[-1], trees.shown)))
    grounds = sorted(finding.grounds or (blame.grounds if blame else ()), key=lambda ground: ground.span.line)
    for text in dict.fromkeys(f"`{ground.statement}` ({place(ground.span)})" for ground in grounds):
        yield labelled("using", text)
    if isinstance(outcome, Result):
        yield from (labelled(label, text) for label, text in wording.remarks(outcome))
    for rule in finding.reading:
        yield labelled("reading", f"{rule.name}: {rule.reason}")
    if blame:
        if blame.meant and blame.meant.raw:
            yield labelled("compared with", show(blame.meant.raw))
        yield labelled("points", f"{blame.sureness} ({_SCALE})")
        yield from _rule_lines(blame.rules)


def explanations(chapter: Chapter, file: Path, line: int, cache: Cache) -> list[list[str]]:
    """Of each link on that line, or else of each in the formula that the line is part of."""
    file = file.resolve()
    formulas = [
        each for each in chapter.pieces() if isinstance(each, Math) and _holds_line(each.span, file, line)
    ]
    if not formulas:
        return []
    outcomes = list(judged(recalled_walk(chapter, cache), cache))
    chosen = [pair for pair in outcomes if _holds_line(pair[0].span, file, line)]
    chosen = chosen or [pair for pair in outcomes if pair[0].math in formulas]
    silent = [headline(place(formulas[0].span), "skipped", "no relation was found in its formulas")]
    return [list(_lines(*pair)) for pair in chosen] or [silent]


def rule_table() -> Iterator[str]:
    yield f"The points of the rules that apply to a link are added up: {_SCALE}."
    yield ""
    for rule in vars(rules).values():
        if isinstance(rule, Rule):
            yield from _rule_lines([rule])
            yield f"          as in: {rule.example}"
