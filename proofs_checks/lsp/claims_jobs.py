"""The work that a worker does for a claims buffer. It yields what it finds, the most wanted first."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from proofs_checks.engine.cache import Cache
from proofs_checks.engine.checker import Checker
from proofs_checks.engine.results import Result, Verdict
from proofs_checks.lsp.fixes import claim_fixes, in_its_define
from proofs_checks.lsp.marks import Fix, Mark, holds, result_mark
from proofs_checks.lsp.outlines import Entry, Outline
from proofs_checks.running import Repairer
from theory.language import Source, read_source


class Judged(NamedTuple):
    """The marks of a statement, with offsets from its start. It is `settled` once it has its repairs."""

    meaning: bytes
    context: bytes
    marks: tuple[Mark, ...]
    settled: bool


def _is_barred(result: Result) -> bool:
    return result.claim.problem is not None and result.claim.problem.kind == "scope"


def _judged(entry: Entry, results: Sequence[Result], strict: bool, settled: bool) -> Judged:
    marks = []
    for result in results:
        fixes = claim_fixes(result) if holds(entry.span, result.claim.span) else ()
        mark = result_mark(result, entry.span, strict, fixes)
        if _is_barred(result) and entry.scope.faults:  # one fault is one diagnostic, at its own line
            mark = replace(mark, severity=None)
        marks.append(mark.moved(-entry.span.start))
    return Judged(entry.meaning, entry.context, tuple(marks), settled)


def _wants_repairs(entry: Entry, result: Result) -> bool:
    is_false = result.verdict in (Verdict.REFUTED, Verdict.ILL_FORMED) and not _is_barred(result)
    return is_false and entry.word == "claim"


def _in_order(outline: Outline, offsets: Sequence[int]) -> Iterator[Entry]:
    """The first, and then the ill-formed ones, which need no search and so should wait for none."""
    entries = list(filter(None, map(outline.entry_at, offsets)))
    yield from entries[:1]
    yield from sorted(entries[1:], key=lambda entry: not any(outline.claims[k].problem for k in entry.places))


def judge_claims(path: Path, strict: bool, new: Sequence[int], again: Sequence[int]) -> Iterator[Judged]:
    """The statements that start at the offsets `new`, then their slow repairs, then those at `again`."""
    outline = Outline(read_source(path), strict)
    checker = Checker(outline.claims, Cache())
    repairer = Repairer(checker.cache)
    for offsets in (new, again):
        slow: list[tuple[Entry, Result]] = []
        for entry in _in_order(outline, offsets):
            results = list(map(checker.result, entry.places))
            if results and _wants_repairs(entry, results[0]):
                if offsets is new:
                    yield _judged(entry, results, strict, settled=False)
                if (repaired := repairer.quickly(results[0])) is None:
                    slow.append((entry, results[0]))
                    continue
                results = [repaired]
            yield _judged(entry, results, strict, settled=True)
        for entry, result in slow:
            yield _judged(entry, [repairer.patiently(result)], strict, settled=True)


def try_claim_fixes(path: Path, mark: Mark) -> Iterator[Fix]:
    """Those after which the claim is proved, as `check` would read the file, and no more lines are faulty."""
    source = read_source(path)
    before = Outline(source)
    faults, marked = len(before.problems), before.entry_at(mark.start)
    if not (marked and marked.places):
        return
    for fix in (in_its_define(one, before.claims[marked.places[0]]) for one in mark.fixes):
        outline = Outline(Source(source.name, fix.applied(source.text)))
        entry = outline.entry_at(fix.after(mark.start))
        if entry and len(entry.places) == 1 and len(outline.problems) <= faults:
            result = Checker(outline.claims, Cache()).result(entry.places[0])
            if result.verdict == Verdict.PROVED:
                yield fix
