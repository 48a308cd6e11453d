"""A link while it is being judged, and what becomes of it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from proofs_checks.engine.results import CARRIED
from proofs_checks.notes.readings import Trial
from proofs_checks.notes.rules import QUERY, SLIP, Rule, points
from theory.language import Claim, Fact, Problem, Relation, Scope, Span, Statement, Term
from theory.notes.document import Math
from theory.notes.grounds import Ground
from theory.notes.prose import Mood
from theory.notes.statements import Chain


@dataclass(frozen=True)
class Setting:
    """Where a link stands. A `first` link may be an assumption, a definition or an equation to solve."""

    mood: Mood
    first: bool
    following: Term | None = None  # the next side of the chain
    inline: bool = False
    cited: bool = False  # a reference or a remark stands by it
    understood: bool = False  # the link before it holds, so its left side is right
    is_rounded: bool = False  # its mood is denying only since it has decimals
    after_slip: bool = False  # the link before it is one
    names_left: bool = False  # the left side, as written, is one symbol
    is_bare: bool = False  # no words lead up to it

    @property
    def posits(self) -> bool:
        posing = Mood.DEFINING if Mood.CONCLUDING in self.mood else Mood.SUPPOSING | Mood.DEFINING
        return self.first and not self.is_bare and bool(self.mood & posing)


@dataclass(frozen=True)
class Blame:
    """The claim that is false or ill-formed, and one a small edit away that may be what was meant."""

    claim: Claim
    rules: tuple[Rule, ...]
    meant: Claim | None = None
    guesses: tuple[Fact, ...] = ()  # without which `meant` would not hold
    grounds: tuple[Ground, ...] = ()
    written: Mapping[Term, Term] = field(default_factory=dict)  # as in `Built`
    span: Span | None = None  # where the slip is, if that is not the link's right side

    @property
    def sureness(self) -> int:
        return points(self.rules)

    @property
    def is_slip(self) -> bool:
        return self.sureness >= SLIP

    def weighed(self, *rules: Rule) -> "Blame":
        return replace(self, rules=(*self.rules, *rules))


def blame_for(problem: Problem, *rules: Rule) -> Blame:
    """Of a slip that has a message and a place, but no claim to refute."""
    return Blame(Claim("", Scope(), None, None, problem), rules, span=problem.span)


def alarm(found: Sequence[Rule], span: Span, message: str, advice: str = "") -> Blame:
    return blame_for(Problem("slip", message, span, advice), *found)


@dataclass(eq=False)
class Finding:
    """What became of one link. It has a `claim` if it seems to hold or is a `slip`, and else a `reason`."""

    math: Math | None
    span: Span
    claim: Claim | None = None
    assuming: tuple[Fact, ...] = ()
    provisos: tuple[Fact, ...] = ()  # which any reading of it needs
    grounds: tuple[Ground, ...] = ()
    reading: tuple[Rule, ...] = ()  # by which it holds
    suspicion: Blame | None = None  # the most that can be held against it
    reason: str = ""
    doubt: str = ""  # why it gets no verdict in any reading, though it holds in one
    misreading: str = ""  # such a reason that its formula gives, and no later reading takes away
    shown: bool = False  # it is listed even if it is inline
    taught: bool = False  # it was read as a definition, a law or an assumption
    is_turned_down: bool = False  # it holds in a reading that goes against the text
    is_condition: bool = False  # it says when something holds, or what is to be solved
    statement: Statement | None = None  # of a link that may be decided once more is known

    @property
    def sureness(self) -> int:
        return self.suspicion.sureness if self.suspicion else 0

    @property
    def slip(self) -> bool:
        return self.sureness >= SLIP

    @property
    def query(self) -> bool:
        return QUERY <= self.sureness < SLIP

    @property
    def suspected(self) -> bool:
        return self.sureness >= QUERY

    @property
    def is_restated(self) -> bool:
        return self.reason.startswith("it restates")

    @property
    def cell(self) -> int | None:
        return self.math.passage.cell if self.math else None

    @property
    def listed(self) -> bool:
        """Whether it counts as skipped if it gets no verdict: all of a display does, and an inline link."""
        is_open = not self.is_condition and (self.shown or (self.statement and not self.taught))
        undecided = self.claim or self.query or is_open
        return not self.math or self.math.display or bool(self.math.fault or undecided)

    def hold(self, trial: Trial) -> None:
        assert trial.built is not None
        self.claim, self.reason = trial.built.claim, ""
        earlier = (replace(fact, reason=CARRIED) for fact in trial.built.carried)
        self.assuming = tuple(
            dict.fromkeys((*trial.built.assuming, *trial.built.constants, *earlier, *self.provisos))
        )
        self.grounds, self.doubt = trial.built.grounds, trial.doubt
        self.reading, self.suspicion = trial.rules, None

    def require(self, facts: Iterable[Fact]) -> None:
        """Adds provisos, also to a reading that holds already."""
        new = tuple(dict.fromkeys(facts))
        self.provisos += new
        if self.claim:
            self.assuming += new

    def suspect(self, blame: Blame | None) -> bool:
        """Keeps what is held against it, and says whether that makes it a slip."""
        if blame and (self.suspicion is None or blame.sureness > self.sureness):
            self.suspicion = blame
            if blame.is_slip:
                self.claim, self.assuming, self.grounds = blame.claim, blame.guesses, blame.grounds
        return self.slip

    def restate(self, what: str) -> None:
        self.claim, self.reason, self.shown, self.suspicion = None, f"it restates {what}", True, None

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
    return ", ".join(f"`{name}`" for name in names[:4]) + (", ..." if len(names) > 4 else "")


def typed(span: Span) -> str:
    text = span.text
    if span.source.name.endswith(".ipynb"):  # in which it stands as JSON
        text = re.sub(r'\\n",\s*"|\\(.)', lambda found: found[1] or " ", text)
    return " ".join(text.split())
