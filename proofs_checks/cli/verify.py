"""`loewner verify`. The kernel alone decides, and the prover is not imported."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from proofs_checks.cli import Refusal, options
from proofs_checks.cli.named_files import emptiness, gather, is_notes, require
from proofs_checks.cli.output import echo_json, echo_lines, progress_bar
from proofs_checks.engine.certificates import Replayed, read, replay
from proofs_checks.exact.narrowing import Narrowing, narrowings
from proofs_checks.reports import excerpts
from proofs_checks.reports.data import answer_data
from proofs_checks.reports.wording import answer_remarks, only_where
from proofs_checks.settings import Configuration
from theory.language import Problem, core_of, show

_CAVEAT = "An accepted claim follows from its hypotheses. Only `loewner check` shows that they can be met."


def _narrowed(outcome: Replayed) -> tuple[Narrowing, ...]:
    """Found afresh, since the claim may have changed, and nothing in the file is trusted."""
    return narrowings(core_of(outcome.claim)) if outcome.status in ("accepted", "conditional") else ()


def _data(outcome: Replayed, strict: bool) -> dict[str, Any]:
    return {
        "name": outcome.claim.name,
        **excerpts.located(outcome.claim.span),
        "status": outcome.status,
        "passed": outcome.passes(strict),
        "conditions": [show(fact) for fact in outcome.conditions],
        "narrowed": list(map(asdict, _narrowed(outcome))),
        "rests_on": list(outcome.rests_on),
        "reason": outcome.reason,
        **answer_data(outcome.claim),
    }


def _word(outcome: Replayed) -> str:
    return "skipped" if outcome.claim.slip and outcome.passes() else outcome.status


def _lines(outcomes: Sequence[Replayed], problems: Sequence[Problem]) -> Iterator[str]:
    for problem in problems:
        yield from excerpts.problem_lines(problem)
    for outcome in outcomes:
        claim = outcome.claim
        subject = f"{claim.name} (marked as a slip)" if claim.slip else claim.name
        yield excerpts.headline(excerpts.place(claim.span), _word(outcome), subject)
        yield from (excerpts.labelled(*remark) for remark in answer_remarks(claim))
        for narrowing in _narrowed(outcome):
            yield excerpts.labelled("note", only_where(narrowing))
        for fact in outcome.conditions:
            yield excerpts.labelled("where", f"`{show(fact)}`, which the proof takes as given")
        if outcome.rests_on:
            yield excerpts.labelled("rests on", ", ".join(outcome.rests_on))
        if outcome.reason and not claim.slip:
            yield excerpts.labelled("reason", outcome.reason)
    counts = [excerpts.coloured(f"{n:,} {word}", word) for word, n in Counter(map(_word, outcomes)).items()]
    if problems:
        counts.append(excerpts.coloured(excerpts.plural(len(problems), "other error")))
    yield from ("", f"{excerpts.plural(len(outcomes), 'claim')}: {', '.join(counts)}")
    if {"accepted", "conditional"} & set(map(_word, outcomes)):
        yield _CAVEAT


@click.command()
@options.files
@click.argument("saved", type=options.PATH, metavar="CERTIFICATES.json")
@options.as_json
@click.option("--strict/--no-strict", default=None, help="Also fail on a conditional proof.")
@click.pass_context
def verify(
    context: click.Context, files: tuple[Path, ...], saved: Path, as_json: bool, strict: bool | None
) -> None:
    """Replay saved proofs through the kernel alone.

    Each claim of FILE, as it now stands, needs a certificate from `loewner check FILE --certificates` that
    the kernel accepts. With no FILE, the claims are those of the built-in lectures.
    """
    require([*files, saved])
    if saved.suffix.lower() in (".claims", ".py"):
        raise Refusal("the certificates come last: `loewner verify FILE CERTIFICATES.json`")
    entries = read(saved)
    if notes := [path for path in files if is_notes(path) and path.is_file()]:
        raise Refusal(f"reading notes takes more than the kernel: verify `loewner draft {notes[0]}` instead")
    claims, problems, strictness = [], [], []
    for each in gather(files, Configuration(strict=strict)):
        if each.model:
            claims += each.model.claims
            problems += each.model.problems
            strictness += [each.strict for _ in each.model.claims]
        if each.named and each.model and not each.model.claims and not each.model.problems:
            problems.append(emptiness(each.title))
        if not each.model:
            problems.append(Problem("scope", f"{each.title}: notes cannot be verified, but their draft can"))
    if not claims and not problems:
        problems.append(emptiness(", ".join(map(str, files))))
    outcomes = []
    with progress_bar("Replaying", len(claims)) as advance:
        for outcome in replay(claims, entries):
            outcomes.append(outcome)
            advance(outcome)
    judged = list(zip(outcomes, strictness, strict=True))
    passed = not problems and all(outcome.passes(is_strict) for outcome, is_strict in judged)
    if as_json:
        data = [_data(outcome, is_strict) for outcome, is_strict in judged]
        echo_json({"claims": data, "problems": list(map(excerpts.problem_data, problems)), "passed": passed})
    else:
        echo_lines(_lines(outcomes, problems))
    context.exit(0 if passed else 1)
