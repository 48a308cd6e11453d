"""Writes the proof of a theorem on a board, in the user's names. The board checks each line."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import assert_never

from proofs_checks.lessons.library.matching import Binding, is_known, key, meets
from proofs_checks.lessons.library.reading import Goal, Idea, Recall, Remark, Steps, Text, Theorem, theorems
from proofs_checks.lessons.working.board import Board, NoWay, quoted
from theory.language import ONE, Fact, Statement, Term, Variable, subterms, terms_of
from theory.language.binders import free_names
from theory.language.builders import summands
from theory.language.terms import Use


def _wishes(name: str, term: Term) -> list[str]:
    """The theorem's own letter, and others that suit the shape."""
    return [name, *("cdst" if term.shape.is_scalar else "uwzvd" if term.shape.cols is ONE else "KMNWT")]


def _written(theorem: Theorem) -> Iterator[Term]:
    yield from terms_of(theorem.link.conclusions)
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


class Teller:
    def __init__(self, board: Board, theorem: Theorem, binding: Binding) -> None:
        self.board, self.theorem, self.binding = board, theorem, binding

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
        for ours in (*board.names, *defined, *(x for x in sides if x.shape.is_scalar)):
            if ours.shape == body.shape and key(board, ours) == key(board, body):
                return ours
        is_entries = body.op == "select" and body.args[0].shape.cols is ONE
        if is_entries or body.op == "ginv" or isinstance(theirs.value, Use):
            return body
        return board.name(body, _wishes(self._letters(theirs.value), body))

    def fact(self, fact: Fact) -> Fact:
        return self.board.typed_fact(self.binding.fact(fact, self._name))

    def _words(self, text: Text, is_asserted: bool = False) -> str:
        """What a reason quotes is checked like a line. A sentence may speak of what is only supposed."""
        words = []
        for piece in text:
            if isinstance(piece, str):
                words.append(piece)
            elif isinstance(piece, Term):
                self.board.introduce(term := self.board.typed(self.binding.term(piece, self._name)))
                words.append(quoted(term))
            else:
                (fact,) = map(self.fact, piece.facts)
                if is_asserted and not self.board.seems(fact):
                    raise NoWay
                self.board.introduce(*fact.terms)
                words.append(quoted(fact))
        return "".join(words)

    def _steps(self, part: Steps) -> None:
        facts = [self.fact(step.fact) for step in part.steps]
        self.board.introduce(*terms_of(facts))
        lines = [
            replace(x, reason=self._words(y.reason, True)) for x, y in zip(facts, part.steps, strict=True)
        ]
        # A step that only names a thing is empty where the user's notation has no such name.
        if lines := [x for x in lines if len(x.terms) == 1 or quoted(x.terms[0]) != quoted(x.terms[1])]:
            self.board.put(lines)

    def _declare(self, theorem: Theorem) -> None:
        names = {x.value for x in subterms(_written(theorem)) if x.op == "var"}
        for variable in theorem.claim.scope.variables:
            if variable.name in names and variable.name not in self.binding.values:
                values = {**self.binding.values, variable.name: self._free(variable)}
                self.binding = self.binding._replace(values=values)

    def _tell(self, theorem: Theorem, is_main: bool) -> None:
        board = self.board
        for part in theorem.proof:
            match part:
                case Idea(text):
                    if is_main:
                        (board.idea if len(board.goals) == 1 else board.hint)(self._words(text))
                case Remark(text):
                    board.say(self._words(text))
                case Steps():
                    self._steps(part)
                case Goal(fact):
                    self._need(self.fact(fact))
                case Recall(name):
                    self._declare(theorems()[name])
                    facts = list(map(self.fact, theorems()[name].link.conclusions))
                    if not all(is_known(board, x) for x in facts) and not board.cites(*facts):
                        self._tell(theorems()[name], False)
                case _:
                    assert_never(part)
        for fact in theorem.link.conclusions:
            board.learn(self.fact(fact), "from above")

    def _need(self, fact: Fact) -> None:
        if not is_known(self.board, fact):
            self.board.prove(fact)

    def tell(self) -> None:
        """Raises NoWay unless the hypotheses hold, and the premises are known."""
        board, theorem = self.board, self.theorem
        if not meets(board, theorem, self.binding):
            raise NoWay
        self._declare(theorem)
        before = board.page.cost
        self._tell(theorem, True)
        board.page.discounts.append((board.page.cost - before) // 2)
