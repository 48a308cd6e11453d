"""Writes the proof of a theorem on a board, in the user's names. The board checks each line."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import assert_never

from proofs_checks.lessons.library.matching import Binding, is_known, key, meets
from proofs_checks.lessons.library.reading import (
    ANY_SPELLING,
    Goal,
    Idea,
    Recall,
    Remark,
    Steps,
    Text,
    Theorem,
    named,
)
from proofs_checks.lessons.working.board import Board, NoWay, quoted
from proofs_checks.lessons.working.citing import cites
from proofs_checks.lessons.working.moves import definitions_of
from proofs_checks.lessons.working.notation import UNIT, length, monomial, over, replaced, with_args
from theory.language import ONE, Fact, Relation, Statement, Term, Variable, subterms, terms_of
from theory.language.binders import free_names
from theory.language.builders import summands
from theory.language.terms import Use

LONGEST_UNNAMED = 3  # symbols of a matrix such as `I - H`
_NOTHING = "<nothing>"
SHORT_SIDE = 6  # symbols of a side of the claim that needs no name
LONGEST_IN_AN_IDEA = 12  # symbols of a formula that is written out, as its names are yet to be brought in


def _wishes(name: str, term: Term) -> list[str]:
    """The theorem's own letter, and others that suit the shape."""
    return [name, *("cdst" if term.shape.is_scalar else "uwzvd" if term.shape.cols is ONE else "KMNWT")]


def _written(theorem: Theorem) -> Iterator[Term]:
    yield from terms_of([*theorem.link.premises, *theorem.link.conclusions])
    for part in theorem.proof:
        match part:
            case Idea(text) | Remark(text):
                formulas = list(text)
            case Steps(steps):
                formulas = [x for step in steps for x in (*step.fact.terms, *step.reason)]
            case Goal(fact):
                formulas = list(fact.terms)
            case Recall():
                formulas = []
        for x in formulas:
            yield from [x] if isinstance(x, Term) else terms_of(x.facts) if isinstance(x, Statement) else []


def _shown(term: Term) -> Iterator[Term]:
    """Its parts, those inside moments too, but not those inside names."""
    yield term
    if term.op != "ref":
        for arg in term.args:
            yield from _shown(arg)


def _uninverted(part: Term) -> Term | None:
    """The inverse of a multiple of an inverse, as where the user's covariance is written by its precision."""
    if part.op != "inverse" or part.shape.is_scalar:
        return None
    inner = monomial(part.args[0])
    if len(inner.word) != 1 or inner.word[0].op != "inverse":
        return None
    matrix = inner.word[0].args[0]
    return matrix if inner.scalar == UNIT else over(matrix, inner.scalar)


def _is_empty(step: Fact) -> bool:
    return isinstance(step, Relation) and quoted(step.left) == quoted(step.right)


def _without_nothing(reason: str) -> str:
    """Without the clauses that, in the user's notation, say that a thing is itself."""
    joint = r"(?:,? and|, with|, since|, as|;|,) "
    return re.sub(rf"{joint}{_NOTHING}|{_NOTHING}{joint}", "", reason).replace(_NOTHING, "from above")


def _defining(step: Fact) -> str:
    """The reason for a step that, in the user's names, is one of their definitions."""
    if isinstance(step, Relation) and step.op == "=":
        for name, body in (step.terms, step.terms[::-1]):
            if name.op == "ref" and quoted(name.args[0]) == quoted(body):
                return definitions_of([name])
    return ""


class Teller:
    def __init__(self, board: Board, theorem: Theorem, binding: Binding) -> None:
        self.board, self.theorem, self.binding = board, theorem, binding
        self.sums: dict[int, Term] = {}  # the one spelling of each sum of squares, by its value
        shown = (y for x in terms_of(theorem.link.conclusions) for y in _shown(x))
        bodies = {x.body for x in theorem.claim.scope.definitions}
        self.stated = {x for x in shown if x.op in ("mul", "power", "select")} - bodies

    def _free(self, variable: Variable) -> Term:
        """For a variable that only the proof writes. An index of the user's serves, if it is not in use."""
        board, size = self.board, variable.index_of and variable.index_of.substitute(self.binding.sizes)
        used = free_names(self.binding.values.values())
        for ours in board.scope.variables:
            if size and ours.index_of is size and not ours.conditions and ours.name not in used:
                return ours.term
        wishes = [variable.name, *"jkl"] if size else _wishes(variable.name, variable.term)
        return board.variable(wishes, self.binding.shape(variable.shape), size)

    def _letters(self, name: str) -> str:
        """With the user's letter in a name such as `xbar` or `Sxy`."""
        ours = {x: y.value for x, y in self.binding.values.items() if y.op == "var" and len(y.value) == 1}
        if not re.fullmatch(r"[xyY](c|bar)|S[xy][xy]", name):
            return name
        return re.sub("[xyY]", lambda found: ours.get(found[0], found[0]), name)

    def _name(self, theirs: Term, body: Term) -> Term:
        """The user's name for a thing, or the way in which the claim writes it, or else a new name."""
        board = self.board
        if body.op in ("var", "ref"):
            return body
        body = board.typed(body)
        defined = [
            board.typed(Term("ref", (x.body,), x.name, x.body.shape))
            for x in board.claim.scope.definitions
            if x.body
        ]
        sides = [y for x in terms_of(map(board.renamed, board.link.conclusions)) for y in (x, *summands(x))]
        for ours in (
            *board.names,
            *defined,
            *(x for x in sides if x.shape.is_scalar or (x.op != "mul" and length(x) <= SHORT_SIDE)),
        ):
            if ours.shape == body.shape and key(board, ours) == key(board, body):
                return ours
        is_entries = body.op == "select" and body.args[0].shape.cols is ONE
        is_short = length(body) <= LONGEST_UNNAMED and body.op == "add" and body.shape.cols is not ONE
        if is_entries or is_short or body.op == "ginv" or isinstance(theirs.value, Use):
            return body
        return board.name(body, _wishes(self._letters(theirs.value), body))

    def _named_inverse(self, part: Term) -> Term | None:
        """With the user's name for an inverse, or for what is inverted."""
        if part.op not in ("inverse", "ginv"):
            return None
        for name in self._own_names(part):
            if self.board.routine.alike(name, part):
                return name
            if part.args[0].op not in ("var", "ref") and self.board.routine.alike(name, part.args[0]):
                return with_args(part, [name])
        return None

    def _own_names(self, like: Term) -> list[Term]:
        return [x for x in self.board.names if x.shape == like.shape and x not in self.board.helpers]

    def _spelling(self, theirs: Term, ours: Term) -> Term:
        """A name of the theorem, or a part of its statement for which the claim has a name."""
        routine, used = self.board.routine, subterms(terms_of(self.board.goals[-1:]))
        if theirs.op == "ref" and str(theirs.value).startswith(ANY_SPELLING):
            scalars = [
                *self._own_names(ours),
                *(x for x in used[::-1] if x.op in ("mul", "power", "add", "sum")),
            ]
            found = next((x for x in scalars if routine.value_key(x) == routine.value_key(ours)), ours)
            return self.sums.setdefault(routine.value_key(ours), found)
        if theirs.op == "ref":
            return self._name(theirs, replaced(replaced(ours, self._named_inverse), _uninverted))
        if theirs in self.stated:
            return next((x for x in self._own_names(ours) if x in used and routine.alike(x, ours)), ours)
        return ours

    def _term(self, term: Term) -> Term:
        ours = replaced(self.binding.term(term, self._spelling), self._named_inverse)
        return replaced(ours, _uninverted)

    def fact(self, fact: Fact) -> Fact:
        return self.board.typed_fact(fact.with_terms(map(self._term, fact.terms)))

    def value(self) -> Term:
        """The right side of its equation, which may write a variable that its left side does not."""
        self._declare(self.theorem)
        return self.fact(self.theorem.conclusion).terms[1]

    def _words(self, text: Text, is_asserted: bool = False) -> str:
        """What a reason quotes is checked like a line. A sentence may speak of what is only supposed."""
        words = []
        for piece in text:
            if isinstance(piece, str):
                words.append(piece)
            elif isinstance(piece, Term):
                self.board.introduce(term := self.board.typed(self._term(piece)))
                words.append(quoted(term))
            else:
                (fact,) = map(self.fact, piece.facts)
                if is_asserted and not self.board.seems(fact):
                    raise NoWay
                self.board.introduce(*fact.terms)
                words.append(_NOTHING if _is_empty(fact) else quoted(fact))
        return _without_nothing("".join(words))

    def _idea(self, text: Text) -> str:
        def opened(part: Term) -> Term | None:
            return replaced(part.args[0], opened) if part in self.board.helpers else None

        def words(piece: str | Term | Statement) -> str:
            if isinstance(piece, Term):
                plain = replaced(self.board.typed(self._term(piece)), opened)
                if length(plain) <= LONGEST_IN_AN_IDEA:
                    return quoted(plain)
            return self._words((piece,))

        return "".join(map(words, text))

    def _steps(self, part: Steps) -> None:
        facts = [self.fact(step.fact) for step in part.steps]
        self.board.introduce(*terms_of(facts))
        # A step that only names a thing is empty where the user's notation has no such name.
        kept = [pair for pair in zip(facts, part.steps, strict=True) if not _is_empty(pair[0])]
        if lines := [replace(x, reason=_defining(x) or self._words(y.reason, True)) for x, y in kept]:
            self.board.put(lines)

    def _declare(self, theorem: Theorem) -> None:
        names = {x.value for x in subterms(_written(theorem)) if x.op == "var"}
        for variable in theorem.claim.scope.variables:
            if variable.name in names and variable.name not in self.binding.values:
                values = {**self.binding.values, variable.name: self._free(variable)}
                self.binding = self.binding._replace(values=values)

    def _tell(self, theorem: Theorem, note: Callable[[str], None] | None = None) -> None:
        board = self.board
        for part in theorem.proof:
            match part:
                case Idea(text):
                    if note:
                        note(self._idea(text))
                case Remark(text):
                    board.say(self._words(text))
                case Steps():
                    self._steps(part)
                case Goal(fact):
                    self._need(self.fact(fact))
                case Recall(name, may_quote):
                    self._recall(named(name), may_quote)
                case _:
                    assert_never(part)
        for fact in theorem.link.conclusions:
            board.learn(self.fact(fact), "from above")

    def _recall(self, theorem: Theorem, may_quote: bool) -> None:
        self._declare(theorem)
        facts = list(map(self.fact, theorem.link.conclusions))
        if all(is_known(self.board, x) for x in facts):
            return
        if may_quote and theorem.citation:
            self._quote(theorem, facts)
        elif not cites(self.board, *facts):
            self._tell(theorem)

    def _quote(self, theorem: Theorem, facts: Iterable[Fact]) -> None:
        for fact in facts:
            if self._is_theorem(theorem) and cites(self.board, fact):
                continue
            if not _is_empty(fact):
                self.board.state(fact, _defining(fact) or self._words(theorem.citation, True))
            self.board.learn(fact, "from above")

    def _is_theorem(self, theorem: Theorem) -> bool:
        """Whether quoting it would be an appeal to authority, for which an earlier claim does better."""
        return str(theorem.citation[0]).startswith("a standard result")

    @property
    def may_quote(self) -> bool:
        return bool(self.theorem.citation) and self.theorem.claim.name not in self.board.in_full

    def quote(self, fact: Fact) -> None:
        """States what the theorem says in one line. Raises NoWay unless its hypotheses hold."""
        if not meets(self.board, self.theorem, self.binding):
            raise NoWay
        self._quote(self.theorem, [fact])
        self.board.page.cited.append(self.theorem.claim.name)

    def _need(self, fact: Fact) -> None:
        if not is_known(self.board, fact):
            self.board.prove(fact)

    def tell(self, is_claimed: bool = True) -> None:
        """Raises NoWay unless the hypotheses hold, and the premises are known."""
        board, theorem = self.board, self.theorem
        if not meets(board, theorem, self.binding):
            raise NoWay
        self._declare(theorem)
        before, cited = board.page.cost, len(board.page.cited)
        self._tell(theorem, board.idea if is_claimed else board.hint if theorem.claim.scope.random else None)
        del board.page.cited[cited:]  # its author has chosen what to quote
        board.page.discounts.append((board.page.cost - before) // 2)
