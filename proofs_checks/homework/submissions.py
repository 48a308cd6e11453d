"""A student's file to its answers, its lemmas and its faults. Nothing that it includes is opened."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import PureWindowsPath
from typing import NamedTuple

from proofs_checks.homework.answers import Attempt, attempt
from proofs_checks.homework.exercises import Exercise, written_parts
from proofs_checks.homework.sheets import Sheet, extended, needed
from theory.language import Claim, Problem, Scope, Section, Source, Span, Variable, make_claim, terms_of
from theory.language.ambiguities import refuse_ambiguities
from theory.language.parser import Parser
from theory.language.questions import read_question
from theory.language.reader import name_and_body, read_statement, split_statements
from theory.language.source import suggestion
from theory.language.tokens import tokenize

_BEFORE_AN_ANSWER = (["answer", ":"], ["answer", "="], ["="], [":"], ["~"], ["is"], ["<=>"], ["=>"])


@dataclass
class Submission:
    """`entries` are the answers and the student's own claims, in order."""

    source: Source
    entries: list[Attempt | Claim] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    copied: dict[Claim, Span] = field(default_factory=dict)  # where it repeats a `find` line


class _Line(NamedTuple):
    word: str
    span: Span
    name: str | None
    body: Span
    task: Claim | None


def _blocks(source: Source, exercise: Exercise) -> Iterator[tuple[str, list[_Line]]]:
    """The lines under each title. An `answer` with no name is that of the last question above it."""
    title, lines, task = "", list[_Line](), None
    for word, span in split_statements(Span(source, 0, len(source.text))):
        name, body = None, Span(source, span.start + len(word), span.end)
        if word == "section":
            yield title, lines
            title, lines, task = body.text.strip(), [], None
            continue
        if word in ("claim", "slip", "find", "answer"):
            name, body = name_and_body(body)
        own = exercise.task(name, title) if name and word != "slip" else None
        lines.append(_Line(word, span, name, body, task if word == "answer" and not name else own))
        task = own or task
    yield title, lines


def _sections(lines: list[_Line], titled: Section | None) -> list[Section | None]:
    """That of each line: of the next answer, or else of the last."""
    section = next((line.task.scope.section for line in reversed(lines) if line.task), titled)
    sections = []
    for line in reversed(lines):
        section = line.task.scope.section if line.task else section
        sections.append(section)
    return sections[::-1]


def _after_question(body: Span, task: Claim) -> Span | None:
    """The answer on a `find` line, which may first repeat the question. None if it does nothing else."""
    with suppress(Problem):
        if read_question(body, task.scope) == task.question:
            return None
    asked = written_parts(task)[1]
    words = [token.text for token in tokenize(asked.source, asked.start, asked.end)][:-1]
    tokens = list(tokenize(body.source, body.start, body.end))
    for joint in _BEFORE_AN_ANSWER:
        start = words + joint
        if [token.text for token in tokens[: len(start)]] == start:
            return Span(body.source, tokens[len(start) - 1].end, body.end)
    return body


def _lemma(line: _Line, sheet: Sheet, name: str) -> Claim:
    """One on the exercise's names is held to its hypotheses, whatever else the student declared."""
    scope = sheet.scope
    try:
        parser = Parser(line.body, scope.names)
        raw = parser.statement()
        refuse_ambiguities(terms_of(raw.facts), parser, scope)
    except Problem as problem:
        return make_claim(name, problem, scope, line.span, line.word == "slip")
    claim = make_claim(name, raw, scope, line.span, line.word == "slip")
    helpers = needed(terms_of(raw.facts), scope, sheet.given)
    if claim.problem or any(isinstance(one, Variable) and (one.range or not one.index_of) for one in helpers):
        return claim
    return make_claim(name, raw, extended(sheet.given, helpers, line.span), line.span, claim.slip)


def _refusal(line: _Line, exercise: Exercise) -> Problem | None:
    if line.word == "include":
        name = PureWindowsPath(re.sub(r"""^\s*["'“]|["'”]\s*$""", "", line.body.text)).name
        if name in (file.name for file in exercise.files):
            return None
        return Problem("scope", "answers may include only the exercise", line.span, "copy your helpers here")
    if line.name in exercise.named:
        message = f"several sections of the exercise have a question `{line.name}`"
        return Problem("name", message, line.span, "put the `section` line of the exercise above it")
    advice = (
        suggestion(line.name or "", exercise.named) or "write `claim NAME: ...`, with a name of the exercise"
    )
    return Problem("name", "this answers no question of the exercise", line.span, advice)


def _add_answer(submission: Submission, line: _Line, task: Claim, scope: Scope) -> None:
    try:
        body = _after_question(line.body, task) if line.word == "find" and task.question else line.body
        if body is None:
            submission.copied[task] = line.span
        else:
            submission.entries.append(attempt(task, line.span, body, scope))
    except Problem as problem:
        # The exercise is never quoted, since its comments may hold the key.
        span = problem.span if problem.span and problem.span.source is line.span.source else line.span
        problem = Problem(problem.kind, problem.message, span, problem.advice)
        final = replace(task, raw=None, statement=None, problem=problem, span=line.span)
        submission.entries.append(Attempt(task, final))


def read_submission(source: Source, exercise: Exercise) -> Submission:
    """A `find` of the student's own is refused, since loewner would answer it for them."""
    submission = Submission(source)
    for title, lines in _blocks(source, exercise):
        sheets: dict[Section | None, Sheet] = {}
        for line, section in zip(lines, _sections(lines, exercise.section(title)), strict=True):
            if section not in sheets:
                sheets[section] = Sheet(exercise.scopes[section] if section else Scope(Section(title)))
            sheet = sheets[section]
            if line.task:
                _add_answer(submission, line, line.task, sheet.scope)
            elif line.word == "slip" or (line.word == "claim" and line.name not in exercise.named):
                name = line.name or f"claim_{len(submission.entries) + 1}"
                submission.entries.append(_lemma(line, sheet, name))
            elif line.word in ("claim", "find", "answer", "include"):
                submission.problems += filter(None, [_refusal(line, exercise)])
            else:
                read_statement(sheet, line.word, line.span)
        submission.problems += (problem for sheet in sheets.values() for problem in sheet.problems)
    submission.problems.sort(key=lambda problem: problem.span.start if problem.span else 0)
    return submission
