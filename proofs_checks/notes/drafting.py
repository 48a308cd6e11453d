"""What was read from notes, as a `.claims` file."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from proofs_checks.notes.walking import walk
from proofs_checks.reports.wording import source_of
from theory.language import Claim, Definition, Problem, Scope, Variable, show, subterms
from theory.notes.books import read_chapters


def declarations(scope: Scope) -> dict[str, str]:
    """The line that declares each name, each after those that it needs."""
    lines: dict[str, str] = {}

    def add(entry: Variable | Definition | Problem | None) -> None:
        if isinstance(entry, Variable | Definition) and entry.name not in lines:
            terms = (entry.mean, entry.cov) if isinstance(entry, Variable) else (entry.raw,)
            for term in subterms(filter(None, terms)):
                add(scope.names.get(term.value) if term.op in ("name", "var", "ref") else None)
            lines[entry.name] = show(entry)

    for entry in scope.names.values():
        add(entry)
    return lines


@dataclass
class _Section:
    """Neighbouring links whose scopes agree."""

    declared: dict[str, str] = field(default_factory=dict)
    assumed: list[str] | None = None
    sizes: set[str] = field(default_factory=set)

    def admits(self, claim: Claim) -> bool:
        own = declarations(claim.scope)
        clash = self.sizes.intersection(own) or set(claim.sizes).intersection(self.declared)
        agree = all(self.declared.get(name, line) == line for name, line in own.items())
        return agree and not clash and self.assumed == list(map(show, claim.scope.assumptions))

    def add(self, claim: Claim) -> list[str]:
        own = declarations(claim.scope)
        lines = [line for name, line in own.items() if name not in self.declared]
        if self.assumed is None:
            self.assumed = list(map(show, claim.scope.assumptions))
            lines += [f"assume {fact}" for fact in self.assumed]
        self.declared |= own
        self.sizes.update(claim.sizes)
        return lines


def draft(path: str | Path, macros: Iterable[str | Path] = ()) -> str:
    """Each link that was read, under the declarations that were inferred for it; the rest as comments."""
    findings = [finding for chapter in read_chapters(path, macros) for finding in walk(chapter).findings]
    lines = [
        f"# Read from {' '.join(Path(path).name.split())}. Correct what was misread, and check this file."
    ]
    section, names = _Section(), Counter[str]()
    for finding in findings:
        place, claim = f"line {finding.span.line}", finding.claim
        if claim is None or claim.raw is None:
            if finding.listed:
                kind = "query" if finding.query else "skipped"
                lines.append(f"# {place}: {kind}: {' '.join(finding.reason.split())}")
            continue
        if not section.admits(claim):
            section = _Section()
            lines += ["", f"section {place}"]
        lines += section.add(claim)
        lines += [f"# {place}: guess, which {source_of(fact)}: {show(fact)}" for fact in finding.assuming]
        names[claim.name] += 1  # chapters number their lines alike
        name = claim.name if names[claim.name] == 1 else f"{claim.name}_again_{names[claim.name]}"
        lines.append(f"claim {name}: {show(claim.raw)}")
    return "\n".join(lines) + "\n"
