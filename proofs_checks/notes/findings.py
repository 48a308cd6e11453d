"""A link while it is being judged, and what becomes of it."""

from dataclasses import dataclass

from proofs_checks.notes.readings import Trial
from theory.language import Claim, Fact, Relation, Span, Statement, Term
from theory.notes.finding import Math
from theory.notes.grounds import Ground
from theory.notes.prose import Mood
from theory.notes.statements import Chain


@dataclass(frozen=True)
class Setting:
    """Where a link stands. A `first` link may be an assumption, a definition or an equation to solve."""

    mood: Mood
    first: bool
    following: Term | None = None  # the next side of the chain
    loose: bool = False  # constant factors may have been dropped on purpose

    @property
    def posits(self) -> bool:
        return self.first and bool(self.mood & (Mood.SUPPOSING | Mood.DEFINING))


@dataclass(frozen=True)
class Blame:
    """The claim that is false or ill-formed, and one a small edit away that may be what was meant."""

    claim: Claim
    meant: Claim | None = None
    guesses: tuple[Fact, ...] = ()  # without which `meant` would not hold
    grounds: tuple[Ground, ...] = ()


@dataclass(eq=False)
class Finding:
    """What became of one link. It has a `claim` if it seems to hold or is a `slip`, and else a `reason`."""

    math: Math | None
    span: Span
    claim: Claim | None = None
    assuming: tuple[Fact, ...] = ()
    slip: bool = False
    meant: Claim | None = None
    grounds: tuple[Ground, ...] = ()
    reason: str = ""
    query: bool = False  # it is false as it was read, and the `reason` says why it is not blamed
    doubt: str = ""  # why its claim holds, and is only a query
    shown: bool = False  # it is listed even if it is inline
    taught: bool = False  # it was read as a definition, a law or an assumption
    statement: Statement | None = None  # of a link that may be decided once more is known

    @property
    def cell(self) -> int | None:
        return self.math.passage.cell if self.math else None

    @property
    def listed(self) -> bool:
        """Whether it counts as skipped if it gets no verdict: all of a display does, and an inline link."""
        undecided = self.claim or self.shown or self.query or (self.statement and not self.taught)
        return not self.math or self.math.display or bool(self.math.fault or undecided)

    def hold(self, trial: Trial) -> None:
        assert trial.built is not None
        self.claim, self.assuming, self.reason = trial.built.claim, trial.built.assuming, ""
        self.grounds, self.query, self.doubt = trial.built.grounds, False, trial.doubt

    def blame(self, blame: Blame) -> None:
        self.claim, self.slip, self.meant = blame.claim, True, blame.meant
        self.assuming, self.grounds, self.query = blame.guesses, blame.grounds, False

    def ask(self, reason: str) -> None:
        self.reason, self.query = reason, True

    def restate(self, what: str) -> None:
        self.claim, self.reason, self.shown, self.query = None, f"it restates {what}", True, False

    def teach(self, what: str) -> None:
        self.reason, self.taught = f"it is read as {what}", True


@dataclass
class Step:
    """One link in its chain."""

    chain: Chain
    relation: Relation
    setting: Setting
    finding: Finding
    opens: bool  # no link of the chain was judged before it
    defines: str | None = None  # the symbol that it, or an earlier link of the chain, defined


def listed(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names[:4]) + ", ..." * (len(names) > 4)
