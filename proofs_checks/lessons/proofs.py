"""Proofs to read: the author's own checked steps, a textbook's method, or else what the certificate does."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from itertools import islice

from proofs_checks.algebra.folding import Folder
from proofs_checks.algebra.subscripting import subscripted
from proofs_checks.engine.internal_errors import fault_remark
from proofs_checks.engine.results import Result
from proofs_checks.exact import Pool
from proofs_checks.lessons.condensing import MOST_LINES, condensed, once
from proofs_checks.lessons.contents import Derivation, Proof
from proofs_checks.lessons.derivation.argument import Argument
from proofs_checks.lessons.derivation.chaining import Draft, shorten
from proofs_checks.lessons.derivation.existence import existence_lines
from proofs_checks.lessons.derivation.reasons import said
from proofs_checks.lessons.derivation.record import Record
from proofs_checks.lessons.derivation.witnesses import choices, written
from proofs_checks.lessons.ideas import idea_of
from proofs_checks.lessons.methods.equivalences import by_one_identity
from proofs_checks.lessons.methods.standard import STARTING
from proofs_checks.lessons.methods.tutor import FAILURES, prepared
from proofs_checks.lessons.prose import Prose, listed, marking
from proofs_checks.lessons.working.abbreviating import abbreviate
from proofs_checks.lessons.working.board import Board
from proofs_checks.repairs.variants import fails_at, links
from theory.language import (
    Claim,
    Fact,
    Link,
    Property,
    Quantified,
    Relation,
    Scope,
    Statement,
    Term,
    subterms,
)
from theory.language.binders import bound_name, free_names

LINES = 8  # what the certificate does for one fact is shortened to this many, where merging steps can do it
MOST_IDEAS = 2
# Symbols of a method's proof of one relation, past which the certificate's is shown if it is whole.
LONGEST_CALCULATION, LONGEST_ARGUMENT = 300, 850  # without an idea of its own, and with one
MANY_LINES, DENSEST = 16, 22  # likewise past so many lines, if they have so many symbols each
UNWRITTEN = (
    "For a step of what follows, no argument short enough to print was found. "
    "The kernel has checked a longer one."
)
Passage = str | Statement


def _hold(claim: Claim, link: Link, lines: Sequence[Fact]) -> bool:
    """The second witness: whether the lines hold, and all in them exists, at some instances of the link."""
    return not any(
        fails_at(point, line) for point in islice(Pool(claim, link).generic(), 2) for line in lines
    )


def _summarised(record: Record, fact: Fact) -> Fact:
    record.refill()
    return replace(fact, reason=record.reason_for(fact))


def _from_certificate(record: Record, fact: Fact, lines: int) -> Iterator[Passage]:
    """The certificate's way to one conclusion, or a bare summary if an instance contradicts a line of it."""
    argument, scope = Argument(record), record.claim.scope
    argument.conclude(fact)
    chains = [item for item in argument.items if isinstance(item, Draft)]
    shorten(chains, lines - len(argument.items) + len(chains))
    groups = [item.facts() if isinstance(item, Draft) else [item] for item in argument.items]
    if not _hold(record.claim, record.link, [line for group in groups for line in group]):
        groups, argument.is_whole = [[_summarised(record, fact)]], False
    if not argument.is_whole or (
        len(groups) == len(groups[0]) == 1 and groups[0][0].reason.startswith("since")
    ):
        yield UNWRITTEN
    for group in filter(None, groups):
        yield Statement(
            (tuple(replace(subscripted(x, scope), reason=marking(x.reason, scope)) for x in group),)
        )


def _worded(passage: Passage) -> Passage:
    if isinstance(passage, str):
        return Prose.of(passage)
    return passage.with_facts(lambda fact: replace(fact, reason=Prose.of(fact.reason)))


def _supposing(facts: Sequence[Fact]) -> str:
    return f"Suppose that {said(facts)}." if facts else ""


def _inner_links(link: Link, fact: Quantified, record: Record | None) -> list[tuple[Link, str]]:
    """What it takes to show a quantified fact, each with the words that open it."""
    if fact.quantifier == "all":
        start = f"Take any {listed(f'`{bound_name(x)}`' for x in fact.bound)}."
        return [
            (Link((*link.premises, *x.premises), x.conclusions), f"{start} {_supposing(x.premises)}".strip())
            for x in fact.body.links
        ]
    found = choices(record, record.goals_of(fact)) if record and not fact.body.arrows else []
    if not record or len(found) != 1:
        return []
    variables = [record.claim.scope.variable(name) for name in found[0]]
    values = [written(Folder(record), value) for value in found[0].values()]
    if not all(values) or any(x.name in free_names([y]) for x in variables for y in filter(None, values)):
        return []
    taken = [Relation("=", x.term, value) for x, value in zip(variables, values, strict=True) if value]
    allowed = [
        x.with_terms([y.right])
        for y, one in zip(taken, variables, strict=True)
        for x in one.range
        if isinstance(x, Property)
    ]
    words = f"Take {said(taken)}" + (", which is allowed." if allowed else ".")
    return [(Link((*link.premises, *taken), tuple(fact.body.facts)), words)]


class _Writer:
    """Gathers the derivations of a claim, link by link."""

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.derivations: list[Derivation] = []
        self.ideas: list[str] = []
        self.met: set[str] = set()  # every idea so far
        self.hints: list[str] = []
        self.fault = ""
        self.values: dict[Term, Term] = {}  # worked out so far, and true without any premise

    def _add(
        self, scope: Scope, link: Link, existence: Sequence[Fact], passages: Sequence[Passage], opening: str
    ) -> None:
        before = [fact for part in self.derivations for fact in part.existence]
        new = tuple(replace(x, reason=Prose.of(x.reason)) for x in existence if x not in before)
        self.derivations.append(
            Derivation(scope, link.premises, new, tuple(map(_worded, passages)), Prose.of(opening))
        )

    def _keep(self, board: Board) -> list[Passage]:
        """Takes what is written off the board."""
        abbreviate(board)
        page, ours = board.page, {*board.helpers, *board.steps.values()}
        self.ideas += [x for x in page.ideas if x not in self.met][:1]  # the rest are those of its steps
        self.met |= set(page.ideas)
        self.hints += page.hints
        values = [Relation("=", *pair) for pair in page.values.items() if ours.isdisjoint(subterms(pair))]
        self.values |= {
            x.left: x.right
            for x in values
            if not board.link.premises or _hold(board.claim, Link((), (x,)), [x])
        }
        passages, page.passages, board.work = page.passages, [], 0
        return passages

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """A fault of ours in a method is said, and leaves the proof to the certificate."""
        try:
            yield
        except FAILURES:
            pass
        except Exception as error:
            self.fault = fault_remark(error)

    def _shows(self, board: Board, fact: Fact) -> bool:
        with self._guarded():
            return board.shows(board.renamed(fact))
        return False

    def _by_method(self, board: Board, fact: Fact, record: Record | None, lines: int) -> list[Passage] | None:
        """None if no method shows it, or if that is long to read and the certificate's way is whole."""
        before = board.page.copy()
        if not self._shows(board, fact):
            return None
        most = LONGEST_CALCULATION if board.page.ideas == before.ideas else LONGEST_ARGUMENT
        cost, count = board.page.cost, board.page.lines
        is_dense = count > MANY_LINES and cost > DENSEST * count
        is_long = isinstance(fact, Relation) and (cost > most or is_dense)
        if record and is_long and UNWRITTEN not in _from_certificate(record, fact, lines):
            board.page, board.work = before, 0
            return None
        return self._keep(board)

    def _plain(self, link: Link, opening: str, existence: Sequence[Fact], record: Record | None) -> bool:
        """Without a `record` to fall back on, it fails unless the methods show every conclusion."""
        board, passages = None, list[Passage]()
        with self._guarded():
            board = prepared(self.claim, link, self.values)
        lines = min(LINES, MOST_LINES - len(existence))
        for fact in link.conclusions:
            if board and (found := self._by_method(board, fact, record, lines)) is not None:
                passages += found
            elif record:
                passages += _from_certificate(record, fact, lines)
            else:
                return False
        shown = [x for x in board.page.facts if x.reason == "from above"] if board else []
        self._add(
            board.scope if board else self.claim.scope,
            link,
            [x for x in existence if x not in shown],
            passages,
            opening,
        )
        return True

    def _quantified(
        self, link: Link, fact: Quantified, opening: str, existence: Sequence[Fact], record: Record | None
    ) -> bool:
        inner = _inner_links(link, fact, record)
        before = copy(self.derivations), copy(self.ideas), copy(self.met), copy(self.hints), copy(self.values)
        openings = [
            f"{opening} {words}".strip() if place == 0 else words for place, (_, words) in enumerate(inner)
        ]
        if inner and all(
            self.taught(x, words, existence, None) for (x, _), words in zip(inner, openings, strict=True)
        ):
            return True
        self.derivations, self.ideas, self.met, self.hints, self.values = before
        if record:
            self._add(
                self.claim.scope, link, existence, list(_from_certificate(record, fact, LINES)), opening
            )
        return record is not None

    def taught(self, link: Link, opening: str, existence: Sequence[Fact], record: Record | None) -> bool:
        plain = tuple(x for x in link.conclusions if not isinstance(x, Quantified))
        if plain and not self._plain(Link(link.premises, plain), opening, existence, record):
            return False
        quantified = [x for x in link.conclusions if isinstance(x, Quantified)]
        return all(
            self._quantified(link, x, "" if plain or place else opening, existence, record)
            for place, x in enumerate(quantified)
        )

    def at_once(self, statement: Statement, records: Sequence[Record]) -> bool:
        """Both directions of an equivalence between two relations, where one identity gives them."""
        if statement.arrows != ("<=>",) or len(statement.facts) != 2:
            return False
        link = Link((), tuple(statement.facts))
        with self._guarded():
            board = prepared(self.claim, link, {})
            by_one_identity(board, *map(board.renamed, statement.facts))
            existence = dict.fromkeys(x for record in records for x in existence_lines(record))
            self._add(board.scope, link, list(existence), self._keep(board), "")
            return True
        return False

    @property
    def proof(self) -> Proof:
        hints = sorted(self.hints, key=lambda x: x.startswith(STARTING))
        steps = [x for part in self.derivations for x in part.steps.facts]
        ideas = list(dict.fromkeys(self.ideas))[:MOST_IDEAS] or hints[:1] or [idea_of(steps)]
        idea = Prose.of(" ".join(f"{x[0].upper()}{x[1:]}." for x in ideas if x))
        return Proof(condensed([once(x) for x in self.derivations]), idea=idea, remark=self.fault)


def _authored(claim: Claim, statement: Statement, records: Sequence[Record]) -> Proof:
    """The claim's own steps. One that has no reason gets the laws and hypotheses that its proof uses."""
    scope = claim.scope
    lines = dict.fromkeys(fact for record in records for fact in existence_lines(record))
    existence = tuple(replace(x, reason=Prose.of(x.reason)) for x in lines)
    homes = {x: record for record in records[::-1] for x in record.link.conclusions}

    def explained(fact: Fact) -> Fact:
        if fact.reason or fact not in homes:
            return fact
        return replace(fact, reason=Prose.of(marking(_summarised(homes[fact], fact).reason, scope)))

    parts = [tuple(map(explained, part)) for part in statement.parts]
    if statement.arrows == ("=>",):
        opening = Prose.of(_supposing(parts[0]))
        return Proof(
            (Derivation(scope, parts[0], existence, (Statement((parts[1],)),), opening),), authored=True
        )
    if statement.arrows:
        parts[0] = tuple(replace(x, reason=x.reason or "to begin with") for x in statement.parts[0])
    return Proof(
        (Derivation(scope, (), existence, (Statement(tuple(parts), statement.arrows),)),), authored=True
    )


def proof(result: Result) -> Proof | None:
    """The proof of a proved or conditional claim."""
    claim, certificate = result.claim, result.certificate
    if claim.statement is None or certificate is None:
        return None
    records = [Record(claim, link, certificate, i) for i, link in enumerate(links(claim))]
    if any(fact.reason for fact in claim.statement.facts):
        return _authored(claim, claim.statement, records)
    writer = _Writer(claim)
    if writer.at_once(claim.statement, records):
        return writer.proof
    for before, record in zip([None, *records], records, strict=False):
        link, opening = record.link, _supposing(record.link.premises)
        if before and before.link == Link(link.conclusions, link.premises):
            opening = opening.replace("Suppose", "Conversely, suppose", 1)
        writer.taught(link, opening, existence_lines(record), record)
    return writer.proof
