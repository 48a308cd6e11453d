"""What checking says of a claim, and of a whole model. `reports.display` gives these their printed forms."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any

from proofs_checks.exact import Instance, completed
from proofs_checks.exact.narrowing import Narrowing
from theory.language import Claim, Fact, Problem, Span, Statement
from theory.language.questions import answer_terms
from theory.language.source import suggestion
from theory.model import Formula

CARRIED = "was said earlier, in what may be another setting"  # as the `reason` of a fact that is assumed


class Verdict(StrEnum):
    """From worst to best."""

    ILL_FORMED = "ill-formed"
    REFUTED = "refuted"
    UNKNOWN = "unknown"
    TESTED = "tested"
    CONDITIONAL = "conditional"
    PROVED = "proved"


@dataclass(frozen=True)
class Repair:
    """An `edit` (the whole new statement) or a fact to `assume`, with which the claim is proved."""

    kind: str
    text: str
    written: str = ""  # in notes: the same in LaTeX, in the author's notation
    conditions: tuple[Fact, ...] = ()  # in notes: what its proof needs and the text does not state
    definition: str = ""  # `NAME = BODY`, where the edit only writes out this better define


@dataclass(frozen=True)
class Hypothesis:
    """A declaration, definition or assumption in the claim language, and where notes state it."""

    statement: str
    file: str
    line: int
    cell: int | None = None


@dataclass(frozen=True)
class Result:
    claim: Claim
    verdict: Verdict
    seconds: float = 0.0
    counterexample: Instance | None = None
    failed: Fact | None = None  # the first fact that is false at the counterexample, or that was not proved
    examples: tuple[Instance, ...] = ()  # of the claim's core: for each link, an instance at which it held
    instances: int = 0  # on which the claim held; the fewest of any link
    sizes: tuple[dict[str, int], ...] = ()  # at which it was tried
    certificate: dict[str, Any] | None = field(default=None, repr=False)
    conditions: tuple[Fact, ...] = ()  # of a conditional claim: what was not shown to exist
    rests_on: tuple[str, ...] = ()
    narrowed: tuple[Narrowing, ...] = ()  # of one that holds: what its lines force without saying so
    remaining: str = ""  # of a tested claim: what was left to prove, in the claim language
    remark: str = ""  # that a limit struck, and which
    repairs: tuple[Repair, ...] = ()
    assuming: tuple[Fact, ...] = ()  # in notes: the customary hypotheses that a link needed
    cell: int | None = None  # in a notebook
    hypotheses: tuple[Hypothesis, ...] | None = None  # in notes: what was taken from the text
    sureness: float = 0.0  # of a slip in notes: the surest is shown first
    is_withheld: bool = False  # in homework: what follows from its counterexample is not shown

    @property
    def name(self) -> str:
        return self.claim.name

    @property
    def answer(self) -> str | None:
        """Of a question that has one, in the claim language."""
        return self.claim.answer.text if self.claim.answer else None

    @cached_property
    def formulas(self) -> tuple[Formula, ...]:
        """What an answer writes, to be called: its value, a law's parameters or a condition's sides."""
        claim = self.claim
        if not (claim.question and claim.answer and claim.statement):
            return ()
        return tuple(Formula(term, claim.scope) for term in answer_terms(claim.question, claim.statement))

    @property
    def formula(self) -> Formula:
        if self.claim.question and not self.answer:
            raise ValueError(f"`{self.name}` has no answer: it is {self.verdict}")
        if len(self.formulas) != 1:
            raise ValueError(f"`{self.name}` has no single expression as its answer: see `formulas`")
        return self.formulas[0]

    @property
    def necessary(self) -> bool | None:
        """Whether the condition that answers a `when` was proved to be necessary, as well as sufficient."""
        question, answer = self.claim.question, self.claim.answer
        return answer.necessary if question and answer and question.kind == "when" else None

    @property
    def example(self) -> Instance | None:
        return completed(self.examples[0], self.claim) if self.examples else None

    def passes(self, strict: bool = False) -> bool:
        """Whether it came out as its author expects. A slip is expected to be refuted or ill-formed."""
        if self.claim.slip:
            barred = self.claim.problem is not None and self.claim.problem.kind in ("scope", "limit")
            return self.verdict in (Verdict.REFUTED, Verdict.ILL_FORMED) and not barred
        weaker = () if strict else (Verdict.CONDITIONAL, Verdict.TESTED)
        return self.verdict in (Verdict.PROVED, *weaker)

    def __repr__(self) -> str:
        """The whole tree of a claim would be far too much for a prompt, a notebook or a failed assertion."""
        where = " and ".join(each.fact for each in self.narrowed)
        return f"{self.verdict}: {self.name}" + (f" (only where {where})" if where else "")


@dataclass(frozen=True)
class Skipped:
    """A display in notes that was not checked."""

    file: str
    line: int
    reason: str
    cell: int | None = None
    span: Span | None = field(default=None, compare=False, repr=False)
    dismissed: bool = False  # it is an alarm that the author has put aside


@dataclass(frozen=True)
class Query:
    """An equation in notes that is false as it was read, but may be an assumption or a misreading."""

    file: str
    line: int
    reason: str
    cell: int | None = None
    span: Span | None = field(default=None, compare=False, repr=False)
    sureness: float = 0.0
    # The statement as it was read, and the edit that the reason suggests, which has not been proved.
    suggestion: tuple[Statement, Repair] | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Report:
    """The results in the order of their claims. `problems` are faulty lines other than claims."""

    results: tuple[Result, ...] = ()
    problems: tuple[Problem, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    queries: tuple[Query, ...] = ()

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)

    def __getitem__(self, name: str) -> Result:
        found = [result for result in self.results if result.name == name]
        if not found:
            advice = suggestion(str(name), (result.name for result in self.results))
            raise KeyError(f"no claim is named {name!r}" + (f": {advice}" if advice else ""))
        if len(found) > 1:
            raise KeyError(f"{len(found)} claims are named {name!r}")
        return found[0]

    def __add__(self, other: "Report") -> "Report":
        return self.joined((self, other))

    @classmethod
    def joined(cls, reports: Iterable["Report"]) -> "Report":
        """The sum of many reports, in linear time."""
        parts = list(reports)
        return cls(
            tuple(result for part in parts for result in part.results),
            tuple(problem for part in parts for problem in part.problems),
            tuple(skipped for part in parts for skipped in part.skipped),
            tuple(query for part in parts for query in part.queries),
        )

    @property
    def counts(self) -> Counter[Verdict]:
        return Counter(result.verdict for result in self.results)

    def passes(self, strict: bool = False) -> bool:
        if self.problems or (strict and self.queries):
            return False
        return all(result.passes(strict) for result in self.results)

    def __repr__(self) -> str:
        return "\n".join([*map(str, self.problems), *map(repr, self.results)]) or "no claims"
