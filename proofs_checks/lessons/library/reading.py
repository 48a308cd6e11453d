"""Reads the `.proofs` files: claims in the claim language, each followed by the indented lines of its proof.

| Line | Says |
|---|---|
| `idea TEXT` | The idea of the proof |
| `FACT -- REASON` | A step. One that starts with a relation goes on from the step above. |
| `say TEXT` | A sentence |
| `basic` | Other proofs use it freely, so it is proved only for a claim that is the result itself |
| `cite TEXT` | The reason with which the result is quoted in one line, where it is a step of another proof |
| `recall NAME` | Another result in the same variables, unless it was seen: quoted, or else proved |
| `derive NAME` | The same, but never quoted |
| `show FACT` | The proof of a fact by any method |

A formula in backquotes is put into the user's notation. One between dollars is a general rule, and is not.
A name that starts with `RSS` is a sum of squares in any spelling, so no step may rest on its form.
The comment `# needs WORD ...` under a title lists the `Matcher.marks` that every goal of the section has.
"""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from typing import NamedTuple

from theory import parse
from theory.language import (
    Claim,
    Fact,
    Link,
    Problem,
    Statement,
    Term,
    parse_statement,
    parse_term,
    subterms,
    terms_of,
    type_term,
)
from theory.language.statements import type_statement

ANY_SPELLING = "RSS"
Text = tuple[str | Term | Statement, ...]  # words and typed formulas


class Step(NamedTuple):
    fact: Fact
    reason: Text


class Idea(NamedTuple):
    text: Text


class Remark(NamedTuple):
    text: Text


class Steps(NamedTuple):
    steps: tuple[Step, ...]


class Recall(NamedTuple):
    name: str
    may_quote: bool


class Goal(NamedTuple):
    fact: Fact


Part = Idea | Remark | Steps | Recall | Goal


@dataclass(frozen=True, eq=False)
class Theorem:
    """A claim with at most one implication. Its proof is read when it is first wanted."""

    claim: Claim
    lines: tuple[str, ...]

    @cached_property
    def link(self) -> Link:
        assert self.claim.statement, self.claim.problem
        (link,) = self.claim.statement.links
        return link

    def _statement(self, source: str) -> Statement:
        scope = self.claim.scope
        return type_statement(parse_statement(source, scope.names), scope)

    def _formula(self, source: str) -> Term | Statement:
        try:
            raw = parse_term(source, self.claim.scope.names)
        except Problem:
            return self._statement(source)
        return type_term(raw, self.claim.scope)

    def _text(self, source: str) -> Text:
        parts = source.split("`")
        return tuple(self._formula(x) if place % 2 else x.replace("$", "`") for place, x in enumerate(parts))

    def _steps(self, lines: list[str]) -> Steps:
        sources, reasons = zip(*(line.split(" -- ") for line in lines), strict=True)
        facts = self._statement(" ".join(sources)).facts
        return Steps(tuple(map(Step, facts, [self._text(x) for x, _ in zip(reasons, facts, strict=True)])))

    def _parts(self) -> Iterator[Part]:
        groups: list[list[str]] = []
        for line in self.lines:
            if line[0] in "=<>":
                groups[-1].append(line)
            else:
                groups.append([line])
        for group in groups:
            match group[0].partition(" "):
                case "idea", _, text:
                    yield Idea(self._text(text))
                case "say", _, text:
                    yield Remark(self._text(text))
                case "basic" | "cite", _, _:
                    pass
                case ("recall" | "derive") as word, _, names:
                    yield from (Recall(name, word == "recall") for name in names.split(", "))
                case "show", _, source:
                    yield from map(Goal, self._statement(source).facts)
                case _:
                    yield self._steps(group)

    @property
    def conclusion(self) -> Fact:
        """Of one that stands alone."""
        return self.link.conclusions[0]

    @property
    def stands_alone(self) -> bool:
        """One with several conclusions is only some steps that other proofs share."""
        return len(self.link.conclusions) == 1

    @cached_property
    def has_any_spelling(self) -> bool:
        parts = subterms(terms_of(self.link.conclusions))
        return any(x.op == "ref" and str(x.value).startswith(ANY_SPELLING) for x in parts)

    @property
    def is_basic(self) -> bool:
        return "basic" in self.lines

    @cached_property
    def citation(self) -> Text:
        return next((self._text(x.removeprefix("cite ")) for x in self.lines if x.startswith("cite ")), ())

    @cached_property
    def proof(self) -> tuple[Part, ...]:
        return tuple(self._parts())


@dataclass(frozen=True, eq=False)
class _Section:
    """It is parsed when a goal first has all that it needs."""

    text: str
    file: str

    @cached_property
    def needs(self) -> frozenset[str]:
        return frozenset(
            word for line in re.findall(r"(?m)^# needs (.*)", self.text) for word in line.split()
        )

    @cached_property
    def theorems(self) -> list[Theorem]:
        model = parse(re.sub(r"(?m)^ .*", "", self.text), self.file)
        assert not model.problems, model.problems
        proofs = re.findall(r"(?m)^claim .*\n((?: .*\n)*)", self.text)
        return [
            Theorem(claim, tuple(line.strip() for line in proof.splitlines()))
            for claim, proof in zip(model.claims, proofs, strict=True)
        ]


@cache
def _sections() -> list[_Section]:
    sources = sorted((x for x in files(__package__).iterdir() if x.name.endswith(".proofs")), key=str)
    texts = {x.name: re.split(r"(?m)^(?=section )", x.read_text(encoding="utf-8"))[1:] for x in sources}
    return [_Section(text, name) for name, parts in texts.items() for text in parts]


def theorems(marks: Set[str] | None = None) -> list[Theorem]:
    """Those that may suit a goal with these marks, or else all."""
    return [x for section in _sections() if marks is None or section.needs <= marks for x in section.theorems]


@cache
def named(name: str) -> Theorem:
    (section,) = (x for x in _sections() if f"\nclaim {name}:" in x.text)
    return next(x for x in section.theorems if x.claim.name == name)
