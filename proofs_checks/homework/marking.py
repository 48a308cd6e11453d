"""A submission to its report, which gives no answer away unless it is asked to."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cache, partial

from proofs_checks.engine.checking import check_claim
from proofs_checks.engine.results import Report, Result, Verdict
from proofs_checks.homework.answers import Attempt, pattern
from proofs_checks.homework.exercises import Exercise
from proofs_checks.homework.repeating import REPEATS, repetition
from proofs_checks.homework.submissions import Submission, read_submission
from proofs_checks.homework.working import has_step, sides_of
from proofs_checks.kernel.setting import obligations
from proofs_checks.running import Run
from theory.language import (
    Claim,
    Fact,
    Problem,
    Relation,
    Section,
    Size,
    Source,
    Span,
    Statement,
    Term,
    make_claim,
    show,
)
from theory.language.builders import number, size_term
from theory.language.existence import existence
from theory.language.facts import terms_of
from theory.language.questions import posed

_HOLDING = (Verdict.PROVED, Verdict.CONDITIONAL, Verdict.TESTED)


def _implication(premises: list[Fact], conclusions: list[Fact]) -> Statement:
    return (
        Statement((tuple(premises), tuple(conclusions)), ("=>",))
        if premises
        else Statement((tuple(conclusions),))
    )


def _taken_for_granted(fact: Fact) -> str:
    return f"this takes `{show(fact)}` for granted, which the exercise does not give"


def _narrowing(claim: Claim, asked: Claim) -> str:
    """A size that is written is taken to be at least 1, so `I(2 - p)` would assume that p is 1."""

    def bound(size: Size) -> Fact:
        return Relation(">=", size_term(size), number(1))

    given = [bound(size) for size in sorted(asked.dimensions - asked.scope.dimensions, key=str) if size.names]
    for size in sorted(claim.dimensions - asked.dimensions, key=str):
        if not size.surely_positive:
            needed = make_claim("size", _implication(given, [bound(size)]), asked.scope)
            if check_claim(needed).verdict != Verdict.PROVED:
                return _taken_for_granted(bound(size))
    return ""


def _nonexistence(claim: Claim, asked: Claim) -> str:
    """A claim that is not proved outright speaks only of the cases in which all that it writes exists."""
    assert claim.statement and asked.statement
    granted = existence(terms_of(asked.statement.facts))
    for link in claim.statement.links:
        if needs := [fact for fact in obligations(link) if fact not in granted]:
            statement = _implication([*link.premises, *granted], needs)
            result = check_claim(Claim("exists", claim.scope, None, statement))
            if result.verdict == Verdict.REFUTED:
                return _taken_for_granted(result.failed or needs[0])
    return ""


def _refused(attempt: Attempt, message: str, advice: str = "") -> Result:
    claim = attempt.working if attempt.working and not attempt.task.question else attempt.final
    problem = Problem("scope", message, claim.span, advice)
    return Result(replace(claim, statement=None, answer=None, problem=problem), Verdict.ILL_FORMED)


def _unanswered(task: Claim, submission: Submission) -> Result:
    span = submission.copied.get(task) or Span(Source(submission.source.name, ""), 0, 0)
    return Result(replace(task, span=span), Verdict.UNKNOWN, remark=f"it has no answer: {pattern(task)}")


def _unworked(exercise: Exercise, entries: Sequence[Attempt | Claim]) -> set[Attempt]:
    """The claims that are only stated again. A lemma above is the working of one claim, and no more."""
    unworked, spare = set(), list[Claim]()

    @cache
    def given(section: Section) -> set[Term]:
        statements = (claim.statement for claim in section.claims if claim.statement)
        return sides_of(statements, exercise.scopes[section].names)

    def serves(claim: Claim, task: Claim) -> bool:
        section = task.scope.section
        if claim.statement is None or task.statement is None or claim.scope.section is not section:
            return False
        return has_step(claim.statement, task.statement, given(section), exercise.scopes[section].names)

    for entry in entries:
        if isinstance(entry, Claim):
            if not entry.slip:
                spare.append(entry)
        elif entry.working and not entry.task.question and not serves(entry.working, entry.task):
            if lemma := next((lemma for lemma in spare if serves(lemma, entry.task)), None):
                spare.remove(lemma)
            else:
                unworked.add(entry)
    return unworked


def _claims_of(entry: Attempt | Claim) -> list[Claim]:
    return [entry] if isinstance(entry, Claim) else [*filter(None, [entry.working]), entry.final]


def _verdicts(
    exercise: Exercise,
    entries: Sequence[Attempt | Claim],
    wanted: set[Claim],
    jobs: int | None,
    use_cache: bool,
) -> dict[Claim, Result]:
    """Each claim may serve those below it as a lemma, under its own hypotheses."""
    sections: dict[Section, list[Claim]] = {}
    for claim in (*exercise.lemmas, *(claim for entry in entries for claim in _claims_of(entry))):
        sections.setdefault(claim.scope.section, []).append(claim)
    claims = [claim for section in sections.values() for claim in section]
    # Without its question, a claim is decided as it stands, and no other answer is sought.
    run = Run(
        [replace(claim, question=None, answer=None) for claim in claims], repairs=False, cache=use_cache
    )
    places = [place for place, claim in enumerate(claims) if claim in wanted]
    return {claims[place]: result for place, result in run.verdicts(places, jobs)}


def _judged(attempt: Attempt, verdicts: dict[Claim, Result], solve: Callable[[], Claim | None]) -> Result:
    """The worse of the working and the answer, unless that holds only by a trick."""
    task, final = attempt.task, attempt.final
    results = [verdicts[claim] for claim in _claims_of(attempt)]
    if task.question:
        results.reverse()
    result = min(results, key=lambda each: list(Verdict).index(each.verdict))
    if result.verdict in _HOLDING:
        asked = posed(task)
        for each in results:
            taken = _narrowing(each.claim, asked)
            if not taken and each.verdict != Verdict.PROVED:
                taken = _nonexistence(each.claim, asked)
            if taken:
                return _refused(attempt, taken)
        if task.question and (reason := repetition(task, final, solve)):
            return _refused(attempt, reason, "work it out further")
        if task.question and task.question.facts and verdicts[final].verdict == Verdict.TESTED:
            # Instances seldom meet the boundary of a condition, where `<` and `<=` differ.
            remark = "it held on every instance that was tried, but a condition or a solution needs a proof"
            result = replace(verdicts[final], verdict=Verdict.UNKNOWN, remark=remark, remaining="")
    answer = final.answer if result.verdict == Verdict.PROVED else None
    result = replace(result, claim=replace(result.claim, question=task.question, answer=answer))
    if task.question and task.question.kind == "when" and result.verdict == Verdict.REFUTED:
        return replace(result, remark="the condition has to be necessary as well as sufficient")
    return replace(result, seconds=sum(each.seconds for each in results))


def _discreet(result: Result, source: Source, show_answers: bool) -> Result:
    """The answer may be in what is left to prove, what a counterexample gives, or a line of the exercise."""
    failed = result.failed
    if failed and failed.span and failed.span.source.name != source.name:
        result = replace(result, failed=replace(failed, span=None))
    return result if show_answers else replace(result, remaining="", is_withheld=True)


def _with_solution(result: Result, solution: Claim | None) -> Result:
    said = (
        f"one answer is `{solution.answer.text}`"
        if solution and solution.answer
        else "loewner finds no answer"
    )
    return replace(result, remark="; ".join(filter(None, [result.remark, said])))


def mark(
    source: Source,
    exercise: Exercise,
    only: Collection[str] = (),
    *,
    show_answers: bool = False,
    jobs: int | None = None,
    use_cache: bool = True,
) -> Report:
    """A result for each answer and lemma, and then for each question that was left out."""

    @cache
    def solution(task: Claim) -> Claim | None:
        claim = Run([task], repairs=False, cache=use_cache).checker.result(0).claim
        return claim if claim.answer else None

    submission = read_submission(source, exercise)
    unworked = _unworked(exercise, submission.entries)
    attempts = [entry for entry in submission.entries if isinstance(entry, Attempt)]
    worked = {attempt.task for attempt in attempts if attempt not in unworked}
    # A copy of the exercise's line may stand beside the answer to it.
    copies = {attempt for attempt in unworked if attempt.task in worked}
    entries = [each for each in submission.entries if each not in copies]
    shown = [entry for entry in entries if not only or _claims_of(entry)[-1].name in only]
    verdicts = _verdicts(
        exercise, entries, {one for entry in shown for one in _claims_of(entry)}, jobs, use_cache
    )
    found: list[tuple[Claim | None, Result]] = []
    for entry in shown:
        if isinstance(entry, Claim):
            found.append((None, verdicts[entry]))
        elif entry in unworked:
            advice = "put steps between its sides, or a lemma above it"
            found.append((entry.task, _refused(entry, REPEATS, advice)))
        else:
            found.append((entry.task, _judged(entry, verdicts, partial(solution, entry.task))))
    attempted = {attempt.task for attempt in attempts}
    left_out = (task for task in exercise.tasks if task not in attempted and (not only or task.name in only))
    found += ((task, _unanswered(task, submission)) for task in left_out)
    results = []
    for task, result in found:
        if show_answers and task and task.question and not result.passes():
            result = _with_solution(result, solution(task))
        results.append(_discreet(result, source, show_answers))
    return Report(tuple(results), tuple(submission.problems))
