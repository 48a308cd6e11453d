"""Takes the author's own statements, from comments and from a companion file, into what is known."""

from dataclasses import replace
from pathlib import Path

from proofs_checks.notes.findings import Finding
from proofs_checks.notes.readings import Reader, stated
from theory.language import (
    Claim,
    Definition,
    Fact,
    Problem,
    Relation,
    Scope,
    Source,
    Span,
    Term,
    Variable,
    builders,
    read_source,
)
from theory.notes import trees
from theory.notes.document import Help
from theory.notes.helps import Asked, RawSection, Statements, read_help, start_of
from theory.notes.interpreting import Reading


class Helper:
    """The claims of a companion's section are checked at its end, and those of a comment where it stands."""

    def __init__(self, reader: Reader, source: Source | None) -> None:
        self.reader, self.knowledge, self.notation = reader, reader.knowledge, reader.notation
        self.source = source
        self.spellings = {name.replace("_", ""): name for name in reversed(self.notation.symbols)}
        self.everywhere: list[RawSection] = []
        self.sections: list[
            tuple[int, RawSection]
        ] = []  # those still to come, each with its offset in the notes
        self.asked: list[Asked] = []
        self.findings: list[Finding] = []
        self.problems: list[Problem] = []

    def add_companion(self, path: Path) -> None:
        statements, after = Statements(read_source(path)), 0
        self.problems += statements.problems
        self.everywhere.append(statements.parts[0])
        self.asked += self.take(statements.parts[0])
        for part in statements.parts[1:]:
            start = start_of(part, self.source, after) if self.source else None
            if start is None:
                span = next((statement.span for statement in part.statements), None)
                advice = "title a section with words from the line where it starts, or `line N`"
                self.problems.append(
                    Problem("name", f"no line of the notes starts `section {part.title}`", span, advice)
                )
            else:
                after = start
                self.sections.append((start, part))

    def add_comment(self, comment: Help) -> None:
        statements = read_help(comment)
        if comment.marked or not statements.problems:
            self.problems += statements.problems
            for part in statements.parts:
                self.ask(self.take(part))

    def reach(self, span: Span | None) -> None:
        """Enters each section that starts at or before a place in the notes."""
        while self.sections and span and span.source is self.source and self.sections[0][0] <= span.start:
            self.enter_section()

    def enter_section(self) -> None:
        self.ask(self.asked)
        self.knowledge.unpin()
        for part in self.everywhere:
            self.take(part)
        self.asked = self.take(self.sections.pop(0)[1])

    def finish(self) -> None:
        while self.sections:
            self.enter_section()
        self.ask(self.asked)

    def name(self, name: str) -> str:
        """`X1` and `betahat` find the symbols `X_1` and `beta_hat`."""
        exact = name in self.notation.symbols or name in self.notation.sizes
        return name if exact else self.spellings.get(name.replace("_", ""), name)

    def renamed(self, term: Term) -> Term:
        return trees.rewrite(term, lambda t: replace(t, value=self.name(t.value)) if t.op == "name" else t)

    def take(self, part: RawSection) -> list[Asked]:
        """Takes the declarations of a part, and returns its claims."""
        for statement in part.statements:
            match statement:
                case Variable(name, mean=mean, cov=cov):
                    mean, cov = mean and self.renamed(mean), cov and self.renamed(cov)
                    self.knowledge.pin(replace(statement, name=self.name(name), mean=mean, cov=cov))
                    term = builders.named(self.name(name))
                    self.conforms(Relation("=", term, term), statement.span)
                case Definition(name, raw):
                    raw = self.renamed(raw)
                    if self.conforms(Relation("=", raw, raw), statement.span):
                        self.knowledge.pin(replace(statement, name=self.name(name), raw=raw))
                case Asked():
                    continue
                case _:
                    if self.conforms(fact := trees.on_terms(statement, self.renamed), statement.span):
                        self.knowledge.pin(fact)
        return [statement for statement in part.statements if isinstance(statement, Asked)]

    def conforms(self, fact: Fact, span: Span | None) -> bool:
        conflict = self.reader.attempt(stated(fact), Reading(memory="firm")).conflict
        if conflict and all(problem.span != span for problem in self.problems):
            self.problems.append(Problem("shape", conflict.problem.message, span))
        return not conflict

    def ask(self, claims: list[Asked]) -> None:
        """The author's claims are checked as they stand."""
        for name, raw, span in claims:
            built = None
            if isinstance(raw, Problem):
                claim = Claim(name, Scope(), None, None, raw)
            else:
                parts = tuple(tuple(trees.on_terms(f, self.renamed) for f in part) for part in raw.parts)
                trial = self.reader.attempt(replace(raw, parts=parts), Reading())
                built = trial.built
                problem = trial.conflict.problem if trial.conflict else Problem("scope", trial.reason, span)
                claim = (
                    replace(trial.built.claim, name=name)
                    if trial.built
                    else Claim(name, Scope(), raw, None, problem)
                )
            assert span is not None
            finding = Finding(None, span, claim)
            if built:
                finding.assuming, finding.grounds = built.assuming, built.grounds
            self.findings.append(finding)
