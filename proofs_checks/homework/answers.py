"""One line of a student's to the claims that it makes in the exercise's own scope."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from proofs_checks.homework.repeating import holds_moment
from proofs_checks.homework.sheets import extended, needed
from proofs_checks.homework.working import states
from theory.language import (
    Answer,
    Claim,
    Definition,
    Distribution,
    Fact,
    Problem,
    Question,
    Relation,
    Scope,
    Span,
    Statement,
    Term,
    make_claim,
    show,
    terms_of,
)
from theory.language.ambiguities import refuse_ambiguities
from theory.language.builders import flattened, unsized
from theory.language.cores import written_names
from theory.language.parser import Parser
from theory.language.questions import answered, posed


@dataclass(frozen=True, eq=False)
class Attempt:
    """`final` is the exercise's claim, or its question with the answer. `working` is the student's line."""

    task: Claim
    final: Claim
    working: Claim | None = None


def pattern(task: Claim) -> str:
    """How to write an answer."""
    question = task.question
    if question is None:
        return f"state `{show(task)}` again, with the steps that lead to it"
    if question.kind == "when":
        form = f"{show(Statement((question.facts,)))} <=> CONDITION"
    elif question.kind == "law":
        form = show(_law(question, "N", [])).replace("N()", "LAW")
    else:
        form = f"{show(_subject(question))} = ANSWER"
    return f"write `claim {task.name}: {form}`"


def _subject(question: Question) -> Term:
    assert question.subject
    return question.subject


def _law(question: Question, family: str, parameters: Sequence[Term]) -> Distribution:
    return Distribution(_subject(question), family, tuple(parameters), question.given)


def _read(body: Span, question: Question | None, scope: Scope) -> tuple[Statement, bool]:
    """What was written, and whether it was the bare answer, which is given as the question's right side."""
    if question and question.kind != "when":
        parser = Parser(body, scope.names)
        fact: Fact | None = None
        with suppress(Problem):
            if question.kind == "law":
                family, terms = parser.distribution()
                fact = _law(question, family, terms)
            else:
                terms = [parser.expression()]
                fact = Relation("=", _subject(question), terms[0])
        if fact and not parser.token.text:
            refuse_ambiguities(terms, parser, scope)
            return Statement(((fact,),)), True
    parser = Parser(body, scope.names)
    statement = parser.statement()
    refuse_ambiguities(terms_of(statement.facts), parser, scope)
    return statement, False


def _is_same(first: Sequence[Term], second: Sequence[Term]) -> bool:
    return [unsized(flattened(term)) for term in first] == [unsized(flattened(term)) for term in second]


def _is_open(terms: Sequence[Term], scope: Scope) -> bool:
    """Whether raw terms hold a moment or a derivative, also through a define."""
    bodies = (line.raw for line in needed(terms, scope, Scope()) if isinstance(line, Definition))
    return holds_moment([*terms, *bodies])


def _is_backwards(first: Sequence[Term], last: Sequence[Term], asked: Sequence[Term], scope: Scope) -> bool:
    """Whether the answer is the first end of a chain, and not the last."""
    if _is_same(first, asked):
        return False
    return _is_same(last, asked) or (_is_open(last, scope) and not _is_open(first, scope))


def _value(facts: Sequence[Fact], subject: Term, scope: Scope) -> Term | None:
    """The far end of the last chain of equations with the subject at an end, or else of the last chain."""
    ends: list[list[Term]] = []
    for fact in facts:
        if not isinstance(fact, Relation) or fact.op != "=":
            continue
        if ends and ends[-1][1] == fact.left:
            ends[-1][1] = fact.right
        else:
            ends.append([fact.left, fact.right])
    if not ends or any(isinstance(fact, Relation) and fact.op != "=" for fact in facts):
        return None
    first, last = ([pair for pair in ends if any(_is_same([end], [subject]) for end in pair)] or ends)[-1]
    return first if _is_backwards([first], [last], [subject], scope) else last


def _split(question: Question, raw: Statement, scope: Scope) -> tuple[str | None, Statement | None]:
    """The text of the answer, if there is one, and what must be true for the rest of the line to be."""
    first, last = raw.parts[0], raw.parts[-1]
    asked = terms_of(question.facts)
    if question.kind == "when":
        condition = first if _is_backwards(terms_of(first), terms_of(last), asked, scope) else last
        return show(Statement((condition,))), raw if raw.arrows else None
    if question.kind == "where":
        subject = _subject(question)
        part = (
            first
            if any(subject in fact.terms for fact in first) and _is_same(terms_of(last), asked)
            else last
        )
        value = _value(part, subject, scope)
        return show(value) if value else None, raw if raw.arrows else Statement(
            (question.facts, last), ("=>",)
        )
    if question.kind == "value":
        value = _value(last, _subject(question), scope)
        return show(value) if value else None, raw
    law = next((fact for fact in reversed(last) if isinstance(fact, Distribution)), None)
    return f"{law.family}({', '.join(map(show, law.parameters))})" if law else None, raw


def _made(task: Claim, raw: Statement, scope: Scope, span: Span) -> Claim:
    claim = make_claim(task.name, raw, scope, span)
    if claim.problem:
        raise claim.problem
    return claim


def _scope_for(task: Claim, raw: Statement, own: Scope, span: Span) -> Scope:
    """That of the task, with the helpers that the line uses. They may not change what the task means."""
    scope = extended(task.scope, needed(terms_of(raw.facts), own, task.scope), span)
    again = posed(replace(task, scope=scope)) if task.question else make_claim("", task.raw or raw, scope)
    if again.statement != posed(task).statement:
        raise Problem("name", "a name that this uses hides one of the question", span, "choose another name")
    return scope


def _answered(task: Claim, text: str, scope: Scope, span: Span) -> Claim:
    question = task.question
    assert question
    if question.using is not None:
        helpers = [line for name, line in scope.names.items() if name not in task.scope.names]
        allowed = {*question.using, *task.scope.sizes, *(one.name for one in scope.variables if one.index_of)}
        for line in helpers:
            if isinstance(line, Definition) and allowed.issuperset(
                written_names([line.raw]).intersection(scope.names).difference(line.parameters)
            ):
                allowed.add(line.name)
        question = replace(question, using=tuple(allowed))
    try:
        claim = answered(replace(task, scope=scope, span=span, question=question), Answer(text))
    except Problem as problem:
        advice = problem.advice
        if task.question and task.question.using and problem.kind == "name":
            advice = f"it is asked for in terms of {', '.join(task.question.using)}"
        raise Problem(problem.kind, problem.message, span, advice) from None
    return replace(claim, question=task.question)


def attempt(task: Claim, span: Span, body: Span, own: Scope) -> Attempt:
    """Raises a Problem if the line is ill-formed, or no answer to the task. `own` is the student's scope."""
    question = task.question
    raw, is_bare = _read(body, question, own)
    if not is_bare:
        _made(task, raw, own, span)  # for the fault as the student would see it, such as a faulty helper
    scope = _scope_for(task, raw, own, span)
    if question is None:
        working = _made(task, raw, scope, span)
        assert working.statement and task.statement
        if not states(working.statement, task.statement):
            raise Problem("syntax", "this does not state the exercise's claim", span, pattern(task))
        return Attempt(task, replace(task, span=span), working)
    if raw.arrows and not question.facts:
        raise Problem(
            "syntax", "the question has no premise, so its answer may have none", span, pattern(task)
        )
    text, rest = _split(question, raw, scope)
    if text is None:
        raise Problem("syntax", "this is not of the form of an answer", span, pattern(task))
    final = _answered(task, text, scope, span)
    if is_bare or rest is None:
        return Attempt(task, final)
    working = _made(task, rest, scope, span)
    assert working.statement and final.statement
    is_only_answer = len(rest.facts) <= len(final.statement.facts) and states(
        final.statement, working.statement
    )
    return Attempt(task, final, None if is_only_answer else working)
