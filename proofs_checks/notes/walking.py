"""One pass over a set of notes, with the author's own statements taken where they stand."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from proofs_checks.notes.following import Finding, Follower
from theory.language import (
    Claim,
    Definition,
    Fact,
    Problem,
    Relation,
    Scope,
    Span,
    Statement,
    Term,
    Variable,
    read_source,
    show,
)
from theory.notes import trees
from theory.notes.building import Reading
from theory.notes.finding import Heading, Help, Unread
from theory.notes.helps import Asked, Part, Statements, companion_of, read_help, start_of
from theory.notes.knowledge import Knowledge
from theory.notes.reading import Step, read_notes
from theory.notes.statements import Chain, Declaration
from theory.notes.symbols import Notation


@dataclass
class Walked:
    """Every link and every display without one, in the order of the notes."""

    notation: Notation
    findings: list[Finding]
    problems: list[Problem] = field(default_factory=list)


class _Walker:
    def __init__(self, path: Path, files: list[Path]) -> None:
        companions = [file for file in files if file.suffix == ".claims"] or filter(
            None, [companion_of(path)]
        )
        self.notes = read_notes(path, [file for file in files if file.suffix != ".claims"])
        self.notation, self.knowledge = self.notes.notation, Knowledge(self.notes)
        self.follower = Follower(self.knowledge)
        self.problems: list[Problem] = []
        self.spellings = {_loosely(name): name for name in reversed(self.notation.symbols)}
        self.source = next(
            (f.math.span.source for f in self.notes.formulas if f.math.span.source.name == str(path)), None
        )
        self.everywhere: list[Part] = []
        self.parts: list[tuple[int, Part]] = []
        for companion in companions:
            self.add_companion(Statements(read_source(companion)))

    def add_companion(self, statements: Statements) -> None:
        self.problems += statements.problems
        self.everywhere.append(statements.parts[0])
        after = 0
        for part in statements.parts[1:] if self.source else ():
            assert self.source is not None
            if (start := start_of(part, self.source, after)) is None:
                span = next((statement.span for statement in part.statements), None)
                advice = "a section is titled with words from the line where it starts, or `line N`"
                self.problems.append(
                    Problem("name", f"no line of the notes starts `section {part.title}`", span, advice)
                )
            else:
                self.parts.append((after := start, part))

    def renamed(self, term: Term) -> Term:
        """`X1` and `betahat` find the symbols `X_1` and `beta_hat`."""
        return trees.rewrite(
            term, lambda part: replace(part, value=self.name(part.value)) if part.op == "name" else part
        )

    def name(self, name: str) -> str:
        exact = name in self.notation.symbols or name in self.notation.sizes
        return name if exact else self.spellings.get(_loosely(name), name)

    def take(self, part: Part, ask: bool = True) -> None:
        for statement in part.statements:
            match statement:
                case Variable(name, mean=mean, cov=cov):
                    mean, cov = mean and self.renamed(mean), cov and self.renamed(cov)
                    self.knowledge.pin(replace(statement, name=self.name(name), mean=mean, cov=cov))
                case Definition(name, raw):
                    self.knowledge.pin(replace(statement, name=self.name(name), raw=self.renamed(raw)))
                    self.conforms(Relation("=", self.renamed(raw), self.renamed(raw)), statement.span)
                case Asked():
                    self.asked += [statement] * ask
                case _:
                    fact = trees.on_terms(statement, self.renamed)
                    if self.conforms(fact, statement.span):
                        self.knowledge.pin(fact)

    def conforms(self, fact: Fact, span: Span | None) -> bool:
        conflict = self.follower.reader.attempt(Statement(((fact,),)), Reading(memory="firm")).conflict
        if conflict:
            self.problems.append(Problem("shape", conflict.problem.message, span))
        return not conflict

    def ask(self) -> None:
        """Checks the author's claims as they stand."""
        for asked in self.asked:
            claim = Claim(
                asked.name, Scope(), None, None, asked.raw if isinstance(asked.raw, Problem) else None
            )
            if isinstance(asked.raw, Statement):
                parts = tuple(
                    tuple(trees.on_terms(fact, self.renamed) for fact in part) for part in asked.raw.parts
                )
                trial = self.follower.reader.attempt(replace(asked.raw, parts=parts), Reading())
                problem = (
                    trial.conflict.problem if trial.conflict else Problem("scope", trial.reason, asked.span)
                )
                claim = (
                    replace(trial.built.claim, name=asked.name)
                    if trial.built
                    else replace(claim, raw=asked.raw, problem=problem)
                )
            assert asked.span is not None
            self.follower.findings.append(Finding(None, asked.span, claim, slip=True))
        self.asked = []

    def reach(self, step: Step) -> None:
        """Enters each section of the companion that starts at or before a step."""
        span = step.math.span if isinstance(step, Chain) else step.span
        while self.parts and span and span.source is self.source and self.parts[0][0] <= span.start:
            self.ask()
            self.knowledge.unpin()
            for part in self.everywhere:
                self.take(part, ask=False)
            self.take(self.parts.pop(0)[1])

    def name_claims(self) -> None:
        """Names each link for its line, and says how it was read."""
        counts: Counter[str] = Counter()
        for finding in self.follower.findings:
            if claim := finding.claim:
                name = claim.name or f"line_{finding.span.line}"
                counts[name] += 1
                name += f"_{counts[name]}" * (counts[name] > 1)
                note = f"read as: {show(claim.raw)}" if claim.raw and finding.math else ""
                finding.claim = replace(claim, name=name, span=finding.span, note=note)

    def run(self) -> Walked:
        self.asked: list[Asked] = []
        findings = self.follower.findings
        for part in self.everywhere:
            self.take(part)
        for step in self.notes.steps:
            self.reach(step)
            match step:
                case Heading():
                    self.follower.new_section()
                case Declaration():
                    self.knowledge.declare(step)
                case Chain():
                    self.follower.follow(step)
                case Unread(reason, span):
                    findings.append(Finding(None, span, reason=reason))
                case Help():
                    statements = read_help(step)
                    if step.marked or not statements.problems:
                        self.problems += statements.problems
                        waiting, self.asked = self.asked, []
                        for part in statements.parts:
                            self.take(part)
                        self.ask()
                        self.asked = waiting
        self.ask()
        judged = {finding.math for finding in findings}
        for formula in self.notes.formulas:
            continued = any(not chain.sides for chain in formula.chains)
            if formula.fault or (
                formula.math.display and formula.math.tokens and formula.math not in judged and not continued
            ):
                if formula.fault or any(token.text != " " for token in formula.math.tokens):
                    reason = formula.fault or (
                        "it is read as a declaration" if formula.declarations else "it states no relation"
                    )
                    findings.append(Finding(formula.math, formula.math.span, reason=reason))
        files = {finding.span.source: number for number, finding in reversed(list(enumerate(findings)))}
        findings.sort(key=lambda finding: (files[finding.span.source], finding.span.start))
        self.name_claims()
        return Walked(self.notation, findings, self.problems)


def _loosely(name: str) -> str:
    return re.sub("_", "", name)


def walk(path: str | Path, macros: Iterable[str | Path] = ()) -> Walked:
    """Raises OSError, or a Problem that names a file. A `.claims` file among `macros` is a companion."""
    return _Walker(Path(path), [Path(file) for file in macros]).run()
