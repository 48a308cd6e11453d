"""A long sum that a finished proof inverts again and again gets a name."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from proofs_checks.lessons.working.board import Board, quoted
from proofs_checks.lessons.working.notation import length, with_args
from theory.language import Fact, Statement, Term

SHORTEST, RAREST = 5, 6  # symbols of a sum that is worth a name, and times that it is inverted


def _inverted_sums(term: Term) -> Iterator[Term]:
    if term.op == "inverse" and term.args[0].op == "add" and not term.shape.is_scalar:
        yield term.args[0]
    elif term.op != "ref":
        for arg in term.args:
            yield from _inverted_sums(arg)


def _with_name(term: Term, name: Term) -> Term:
    if term.op == "add" and term.shape == name.shape and quoted(term) == quoted(name.args[0]):
        return name
    return term if term.op == "ref" else with_args(term, (_with_name(x, name) for x in term.args))


def abbreviate(board: Board) -> None:
    facts = [x for chain in board.page.passages if isinstance(chain, Statement) for x in chain.facts]
    counts = Counter(x for fact in facts for x in _inverted_sums(fact.terms[-1]) if length(x) >= SHORTEST)
    total, count = counts.most_common(1)[0] if counts else (None, 0)
    if (
        total is None
        or count < RAREST
        or any(board.routine.alike(x, total) for x in (*board.names, *board.helpers))
    ):
        return
    name, text = board.name(total, "AWKMN"), quoted(total)[1:-1]

    def words(old: str) -> str:
        """The brackets of a function, as in `det(A + B)`, are kept."""
        bare = re.sub(rf"(?<![\w\]])\({re.escape(text)}\)", name.value, old)
        return bare.replace(f"`{text}`", quoted(name))

    def line(fact: Fact) -> Fact:
        return replace(fact.with_terms(_with_name(x, name) for x in fact.terms), reason=words(fact.reason))

    old, board.page.passages = board.page.passages, []
    board.introduce(name)
    board.page.passages += [words(x) if isinstance(x, str) else x.with_facts(line) for x in old]
