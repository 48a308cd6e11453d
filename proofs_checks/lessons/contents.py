"""The parts of a lesson, as data. Terms and facts are typed, and reasons are `prose`."""

from dataclasses import dataclass
from enum import StrEnum

from proofs_checks.engine.results import Repair, Result
from proofs_checks.exact import Instance
from proofs_checks.exact.matrices import Matrix
from theory.language import Fact, Link, Scope, Statement, Term


@dataclass(frozen=True)
class Derivation:
    """Supposing the `given` facts: why each inverse or root exists, then sentences and chains of steps.

    Each fact of `existence` and of a chain is one line, and carries its `reason`. `scope` is the claim's,
    with the names that the sentences bring in.
    """

    scope: Scope
    given: tuple[Fact, ...]
    existence: tuple[Fact, ...]
    passages: tuple[str | Statement, ...]
    opening: str = ""  # what is supposed, and what is to be shown

    @property
    def steps(self) -> Statement:
        """All the chains as one statement."""
        chains = [x for x in self.passages if isinstance(x, Statement)]
        return chains[0] if len(chains) == 1 else Statement((tuple(x for y in chains for x in y.facts),))


@dataclass(frozen=True)
class Proof:
    """One derivation for each direction of each implication, or one for all where the author wrote it."""

    derivations: tuple[Derivation, ...]
    authored: bool = False  # the steps and their reasons are the claim's own
    idea: str = ""
    remark: str = ""  # on a fault of ours, which left a part of the proof to the certificate

    @property
    def lines(self) -> list[Fact]:
        return [fact for part in self.derivations for fact in (*part.existence, *part.steps.facts)]


@dataclass(frozen=True)
class Value:
    """An `fmpq_mat`, or an `arb_mat` that encloses an irrational value. A scalar is 1 x 1."""

    term: Term
    matrix: Matrix


@dataclass(frozen=True)
class Example:
    """One instance, worked out for some `facts`."""

    instance: Instance
    facts: tuple[Fact, ...]
    sizes: tuple[tuple[str, int], ...]  # those that bear on the facts
    variables: tuple[Value, ...]  # likewise, and then the choice of each generalised inverse
    definitions: tuple[Value, ...]  # those that the facts use
    sides: tuple[Value, ...]  # each distinct side of the facts, in order
    gaps: tuple[Value, ...]  # the larger side minus the smaller, for each order between matrices
    biases: tuple[Value, ...] = ()  # of each estimator whose risk is written
    dependence: Value | None = None  # a nonzero covariance of functions of two uncorrelated terms


class Outcome(StrEnum):
    """What becomes of a result under weaker hypotheses."""

    FAILS = "fails"  # there is a counterexample
    UNDEFINED = "undefined"  # at some instance an inverse, root or eigenvalue in it does not exist
    PROVED = "proved"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Need:
    """The result with one hypothesis dropped, or replaced by a `weaker` one.

    The one fact of `example` is false there: a conclusion, or that a matrix is invertible or the like.
    """

    hypothesis: Fact
    weaker: Fact | None
    outcome: Outcome
    example: Example | None = None
    is_implied: bool = False  # by the other hypotheses, with any inverse that they write taken to exist


@dataclass(frozen=True)
class Failure:
    """The first broken step of a false claim, which is the one fact of `example`, and the link it is in."""

    example: Example
    link: Link
    step: int  # its place among the facts of the statement, from 0
    sound: tuple[Fact, ...]  # the link's conclusions before it that are proved

    @property
    def fact(self) -> Fact:
        return self.example.facts[0]


@dataclass(frozen=True)
class Lesson:
    """A true result has the first three parts, and a false or ill-formed one the last two."""

    result: Result
    proof: Proof | None = None
    example: Example | None = None
    needs: tuple[Need, ...] = ()
    failure: Failure | None = None
    repairs: tuple[Repair, ...] = ()
