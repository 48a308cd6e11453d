"""What is said of a result beside its verdict, in the terminal and on the page alike."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Literal

from proofs_checks.engine.results import CARRIED, Hypothesis, Query, Repair, Report, Result, Skipped, Verdict
from proofs_checks.exact.narrowing import Narrowing
from proofs_checks.reports.excerpts import headline, noun_for, place, plural
from theory.language import Claim, Fact, Span, show

Level = Literal["error", "warning", "notice"]
_WRONG = "wrong"


def source_of(guess: Fact) -> str:
    return CARRIED if guess.reason == CARRIED else "was not found in the notes"


def sizes_tried(sizes: tuple[dict[str, int], ...]) -> str:
    """`n = 1 to 4, 8; p = 1, 3`."""
    parts = []
    for name in dict.fromkeys(name for each in sizes for name in each):
        values = sorted({each[name] for each in sizes if name in each})
        runs = [[n for _, n in run] for _, run in groupby(enumerate(values), lambda pair: pair[1] - pair[0])]
        words = (f"{run[0]} to {run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in runs)
        parts.append(f"{name} = {', '.join(words)}")
    return "; ".join(parts)


def blamed(result: Result) -> Span | None:
    """The smallest span that explains the verdict."""
    claim = result.claim
    span = claim.problem.span if claim.problem else result.failed.span if result.failed else None
    return span or claim.span


def level(result: Result, strict: bool) -> Level | None:
    """How it is flagged in an editor or a pull request, if at all."""
    if not result.passes(strict):
        return "error"
    if result.hypotheses is not None:  # a link of notes that holds is no alarm
        return None
    if result.verdict in (Verdict.TESTED, Verdict.CONDITIONAL):
        return "warning"
    return "notice" if result.narrowed else None


def only_where(narrowing: Narrowing) -> str:
    return f"it speaks only of the case `{narrowing.fact}`, {narrowing.reason}"


def answer_remarks(claim: Claim) -> Iterator[tuple[str, str]]:
    if claim.question and claim.answer:
        standing = ""
        if claim.question.kind == "when" and claim.answer.necessary:
            standing = ", which is necessary and sufficient"
        elif claim.question.kind == "when":
            standing = ", which is sufficient, and was not shown to be necessary"
        yield "answer", f"`{claim.answer.text}`{standing}"


def remarks(result: Result) -> Iterator[tuple[str, str]]:
    """Labelled sentences, with mathematics in backquotes."""
    claim = result.claim
    yield from answer_remarks(claim)
    if claim.problem:
        yield "error", claim.problem.message
        if claim.problem.advice:
            yield "help", claim.problem.advice
    for narrowing in result.narrowed:
        yield "note", only_where(narrowing)
    for fact in result.conditions:
        yield "where", f"`{show(fact)}`, which the hypotheses were not shown to guarantee"
    for fact in result.assuming:
        yield "assuming", f"`{show(fact)}`, which {source_of(fact)}"
    if result.verdict == Verdict.TESTED:
        sizes = sizes_tried(result.sizes)
        held = f"it held on {plural(result.instances, 'exact instance')}"
        yield "tried", f"{held}, with {sizes}" if sizes else held
        if result.remaining:
            yield "left to prove", f"`{result.remaining}`"
    if result.remark:
        yield "note", result.remark
    elif result.verdict == Verdict.UNKNOWN:
        yield "note", "no instance was found that meets the hypotheses and in which everything written exists"
        yield "help", "see whether the hypotheses contradict each other, or an inverse can never exist"
    if result.rests_on:
        yield "rests on", ", ".join(result.rests_on)
    if claim.slip and not result.passes() and not claim.problem:
        yield "error", "it is marked as a slip, but it was not refuted"


def advice(repair: Repair) -> str:
    if repair.kind == "assume":
        return f"it is proved if you add `assume {repair.text}`"
    if repair.definition:
        return f"did you mean `define {repair.definition}`? With that the claim is proved"
    return f"did you mean `{repair.written or repair.text}`? {standing(repair)}"


def standing(repair: Repair) -> str:
    """Whether an edit is proved outright."""
    if not repair.conditions:
        return "That is proved"
    needs = " and ".join(f"`{show(fact)}`" for fact in repair.conditions)
    return f"That is conditional on {needs}, which was not shown to follow from the notes"


def whereabouts(item: Hypothesis | Query | Skipped) -> str:
    cell = "" if item.cell is None else f" (cell {item.cell})"
    return f"{item.file}:{item.line}{cell}"


def origin(hypothesis: Hypothesis, result: Result) -> str:
    """The line of a hypothesis, with its file if that is not the result's own."""
    span = result.claim.span
    if span and span.source.name == hypothesis.file and hypothesis.cell is None:
        return f"line {hypothesis.line}"
    return whereabouts(hypothesis).replace("\\", "/").rpartition("/")[2]


def caught(result: Result) -> bool:
    """Whether it is a slip that came out as one."""
    return result.claim.slip and result.passes()


def verdict(result: Result) -> str:
    """As it is shown. A line of notes that is well formed, but has no exact counterexample, is `wrong`."""
    problem = result.claim.problem
    return _WRONG if problem and problem.kind == "slip" else str(result.verdict)


def result_headline(result: Result) -> str:
    like = "caught" if caught(result) else "error" if result.claim.slip else ""
    subject = f"{result.name} (a slip, as expected)" if caught(result) else result.name
    return headline(place(result.claim.span, result.cell), verdict(result), subject, like)


def kind(result: Result) -> str:
    """The verdict, or `caught` for a slip that came out as one."""
    return "caught" if caught(result) else verdict(result)


def tally(report: Report) -> list[tuple[int, str, str]]:
    """Counts from best to worst, each with its words and the kind that colours it."""
    kinds = Counter(map(kind, report))
    best, *rest = map(str, reversed(Verdict))
    counts = [(kinds[each], each) for each in (best, "caught", *rest, _WRONG)]
    found = [(n, f"{noun_for(n, 'slip')} caught" if each == "caught" else each, each) for n, each in counts]
    dismissed = sum(each.dismissed for each in report.skipped)
    errors, skipped = len(report.problems), len(report.skipped) - dismissed
    found.append((errors, noun_for(errors, "other error"), "error"))
    found.append((len(report.queries), "query" if len(report.queries) == 1 else "queries", "query"))
    found.append((dismissed, "dismissed", "skipped"))
    found.append((skipped, f"{noun_for(skipped, 'display')} skipped", "skipped"))
    return [each for each in found if each[0]]
