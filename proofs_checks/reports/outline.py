"""A lesson as sentences, steps and values, which `text`, `latex` and `html` only spell out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from proofs_checks import lessons
from proofs_checks.algebra.relevance import bearing, variables_of
from proofs_checks.engine.internal_errors import fault_remark
from proofs_checks.engine.results import Repair, Result, Verdict
from proofs_checks.lessons import Example, Failure, Lesson, Need, Outcome, Proof
from proofs_checks.lessons.prose import Prose, listed, pieces
from proofs_checks.reports import wording
from proofs_checks.reports.evidence import Evidence, counterexample, failing, holding
from theory.language import (
    Claim,
    Distribution,
    Fact,
    Problem,
    Relation,
    Scope,
    Statement,
    outer_terms,
    parse_statement,
    subterms,
    terms_of,
)
from theory.language.cores import written_names
from theory.language.existence import existence
from theory.language.layout import Printable
from theory.language.printing import question_text


@dataclass(frozen=True)
class Sentence:
    """Prose, in which backquotes mark code, and mathematics. `kind` is a label such as `help`."""

    pieces: tuple[str | Printable, ...]
    kind: str = ""


@dataclass(frozen=True)
class Part:
    """Something that can be folded away. A statement among its blocks is a derivation, a step a line."""

    title: Sentence
    blocks: tuple["Block", ...] = ()


Block = Sentence | Statement | Evidence | Part


def _say(*parts: str | Printable, kind: str = "") -> Sentence:
    return Sentence(parts, kind)


def _all_of(facts: Sequence[Fact]) -> Statement:
    return Statement((tuple(facts),))


def upshot(result: Result) -> Statement | None:
    """What a claim says. A proved derivation, whose steps are its proof, says that its ends are related."""
    statement = result.claim.raw
    if statement is None or result.verdict != Verdict.PROVED or not any(x.reason for x in statement.facts):
        return statement
    if statement.arrows:
        ends = statement.parts[0], statement.parts[-1]
        return Statement(ends, ("=>" if "=>" in statement.arrows else "<=>",))
    chain = [fact for fact in statement.facts if isinstance(fact, Relation)]
    orders = {fact.op for fact in chain} - {"="}
    joined = all(first.right == second.left for first, second in pairwise(chain))
    if chain != statement.facts or not joined or len({op[0] for op in orders}) > 1 or "!=" in orders:
        return statement
    return _all_of([Relation(min(orders, key=len, default="="), chain[0].left, chain[-1].right)])


def setting(scope: Scope, before: Scope | None = None) -> list[Sentence]:
    """The declarations and hypotheses in force, or those added since an earlier scope of the section."""
    old = before or Scope()
    return [
        *(_say(variable, kind="let") for variable in scope.variables[len(old.variables) :]),
        *(_say(definition, kind="define") for definition in scope.definitions[len(old.definitions) :]),
        *(_say(one.fact, kind="assume") for one in scope.correlations[len(old.correlations) :]),
        *(_say(fact, kind="assume") for fact in scope.assumptions[len(old.assumptions) :]),
    ]


def bearing_setting(lesson: Lesson) -> list[Sentence]:
    """The declarations that the claim or its proof speaks of, and the hypotheses that bear on them."""
    claim = lesson.result.claim
    if claim.statement is None:
        return setting(claim.scope)
    scope, facts = claim.scope, [*claim.statement.facts, *(lesson.proof.lines if lesson.proof else ())]
    names = {variable.name for variable in bearing(claim, facts)}
    assumed = [x for x in scope.assumed if variables_of(claim, x.terms) <= names]
    written = subterms(
        [*terms_of([*facts, *assumed]), *(x for y in names & scope.random for x in scope.variable(y).law)]
    )
    names |= {getattr(x.value, "name", x.value) for x in written if x.op == "ref"}
    names |= written_names([x.raw for x in scope.definitions if x.name in names])
    return [
        line
        for line in setting(scope)
        if (
            line.pieces[0] in assumed
            if line.kind == "assume"
            else getattr(line.pieces[0], "name", "") in names
        )
    ]


def _proof(proof: Proof) -> Iterator[Block]:
    if proof.idea:
        yield Sentence(pieces(proof.idea, proof.derivations[-1].scope), "idea")
    if proof.remark:
        yield _say(proof.remark, kind="note")
    for derivation in proof.derivations:
        opening = [derivation.opening] if derivation.opening else []
        for passage in (*opening, *(_all_of([fact]) for fact in derivation.existence), *derivation.passages):
            yield Sentence(pieces(passage, derivation.scope)) if isinstance(passage, str) else passage


def _need(need: Need, example: Example) -> Part:
    change: list[str | Printable] = ["Without assuming that ", need.hypothesis]
    if need.weaker:
        change = ["Assuming only that ", need.weaker, ", and not that ", need.hypothesis]
    ending = ", it is false." if need.outcome == Outcome.FAILS else ", the claim may be undefined."
    blocks = (_say("Here it is false that ", example.facts[0], "."), failing(example))
    return Part(_say(*change, ending, kind=str(need.outcome)), blocks)


def _needs(needs: Sequence[Need], claim: Claim) -> Iterator[Block]:
    """The hypotheses that matter, with their counterexamples; then those that can go, in a sentence.

    One that the others imply, if only by writing an inverse, is not said to be spare.
    """
    premises = claim.statement.parts[0] if claim.statement and claim.statement.arrows else ()
    implied = existence([*claim.scope.granted, *outer_terms(premises)])
    # What breaks the claim under a weaker hypothesis breaks it under none, so it is shown once.
    weakened = {(x.hypothesis, x.outcome) for x in needs if x.weaker}
    shown = [x for x in needs if x.weaker or (x.hypothesis, x.outcome) not in weakened]
    for outcome in (Outcome.FAILS, Outcome.UNDEFINED):
        yield from (_need(x, x.example) for x in shown if x.outcome == outcome and x.example)
    for need in needs:
        if need.is_implied:
            rest: list[str | Printable] = [" and by ", need.weaker] if need.weaker else []
            ending = ", with any inverse in them taken to exist."
            if premises:
                rest.insert(0, " and the premise of each implication")
            yield _say("That ", need.hypothesis, " is implied by the other hypotheses", *rest, ending)
        elif need.outcome == Outcome.PROVED and need.weaker:
            yield _say("In place of ", need.hypothesis, ", it is enough that ", need.weaker, ".")
    if spare := [
        x.hypothesis
        for x in needs
        if x.outcome == Outcome.PROVED and not (x.weaker or x.is_implied or x.hypothesis in implied)
    ]:
        start = (
            "It also holds without any one of these: "
            if len(spare) > 1
            else "It also holds without assuming that "
        )
        yield _say(start, *[piece for fact in spare for piece in ("; ", fact)][1:], ".")


def _failure(claim: Claim, failure: Failure | None, example: Example) -> Iterator[Block]:
    if failure and failure.link.premises:
        yield _say("Here ", _all_of(failure.link.premises), " holds, but ", failure.fact, " does not.")
    elif claim.statement and len(claim.statement.facts) > 1:
        start = f"Step {failure.step + 1} is the first found to fail: " if failure else "This fails: "
        yield _say(start, example.facts[0], ".")
    if failure and failure.fact != example.facts[0]:
        yield _say("At these values of the bound names, ", example.facts[0], " fails.")
    yield failing(example)


def _repair(repair: Repair, scope: Scope) -> Sentence:
    try:
        typeset = parse_statement(repair.definition or repair.text, scope.names)
    except Problem:
        return _say(wording.advice(repair), kind="help")
    if repair.kind == "assume":
        return _say("It is proved if you also assume that ", typeset, ".", kind="help")
    if repair.definition:
        return _say("Did you mean to define ", typeset, "? With that the claim is proved.", kind="help")
    written = f" In your notation, `{repair.written}`." if repair.written else ""
    return _say("Did you mean ", typeset, f"? {wording.standing(repair)}.{written}", kind="help")


def _remark(label: str, text: str, claim: Claim) -> Sentence:
    """What is in backquotes is mathematics, unless the remark is about how to spell it."""
    if label == "help" or (label == "error" and claim.problem and claim.problem.kind == "syntax"):
        return _say(text, kind=label)
    return Sentence(pieces(Prose.of(text), claim.scope), label)


def _trusted(names: Sequence[str]) -> Sentence:
    theorems = listed(f"the {name.replace('_', ' ')}" for name in names)
    return _say(
        f"Apart from this lesson, the verdict was checked by machine. That check takes {theorems} as known."
    )


def _is_ratio(fact: Fact) -> bool:
    """Numbers show nothing about a t or an F distribution."""
    return isinstance(fact, Distribution) and fact.family in ("t", "F")


def shown_example(lesson: Lesson) -> Example | None:
    """The instance that the lesson works out."""
    return lesson.failure.example if lesson.failure else counterexample(lesson.result) or lesson.example


def taken_from_notes(result: Result) -> list[Block]:
    used = [_say(f"`{each.statement}` ({wording.origin(each, result)})") for each in result.hypotheses or ()]
    return [Part(_say("Taken from the notes", kind="hypotheses"), tuple(used))] if used else []


def outline(lesson: Lesson) -> list[Block]:
    """All that follows the statement of a claim."""
    result, example = lesson.result, shown_example(lesson)
    remarks = [(label, text) for label, text in wording.remarks(result) if label != "rests on"]
    blocks: list[Block] = [_remark(label, text, result.claim) for label, text in remarks]
    if result.claim.question:
        blocks.insert(0, _say(f"`find {question_text(result.claim.question)}`", kind="question"))
    if example and result.verdict == Verdict.REFUTED:
        shown = tuple(_failure(result.claim, lesson.failure, example))
        blocks.append(Part(_say("Counterexample", kind="counterexample"), shown))
    blocks += [_repair(repair, result.claim.scope) for repair in lesson.repairs or result.repairs]
    blocks += taken_from_notes(result)
    if lesson.proof:
        blocks.append(Part(_say("Proof", kind="proof"), tuple(_proof(lesson.proof))))
    if lesson.example and not all(map(_is_ratio, lesson.example.facts)):
        blocks.append(Part(_say("Worked example", kind="example"), (holding(lesson.example),)))
    if needs := tuple(_needs(lesson.needs, result.claim)):
        blocks.append(Part(_say("Why each hypothesis is there", kind="needs"), needs))
    if result.rests_on:
        blocks.append(_trusted(result.rests_on))
    return blocks


def taught(result: Result) -> Lesson:
    """The lesson of a result. A fault of ours in making it is said, and costs no other lesson."""
    try:
        return lessons.lesson(result)
    except Exception as error:
        return Lesson(replace(result, remark=fault_remark(error)))
