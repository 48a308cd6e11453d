"""Standard results: one that is the goal, or one that gives the value of a part of it."""

from contextlib import suppress

from proofs_checks.lessons.library.finding import Application, Distance, Use, applications, uses
from proofs_checks.lessons.library.matching import key
from proofs_checks.lessons.library.restating import respell, restate
from proofs_checks.lessons.library.telling import Teller
from proofs_checks.lessons.working.board import Board, NoWay, quoted
from proofs_checks.lessons.working.citing import cites, earlier
from proofs_checks.lessons.working.notation import OPEN, UNIT, equal, is_open, length, with_args
from theory.language import Fact, Problem, Relation, Term, subterms
from theory.language.properties import DEFINITE, SEMIDEFINITE

STARTING = "start from the standard result"  # the least of ideas


def _apply(board: Board, one: Application) -> None:
    teller, is_step = Teller(board, one.theorem, one.binding), len(board.goals) > 1
    if is_step and teller.may_quote and one.factor == UNIT:
        return teller.quote(one.fact)
    teller.tell(is_claimed=not is_step or all(x.kind in (DEFINITE, SEMIDEFINITE) for x in board.goals))
    shown = teller.fact(one.theorem.conclusion)
    if one.distance == Distance.RESPELLED:
        return respell(board, one.fact, shown)
    return restate(board, one.fact, shown, one.factor)


def by_theorem(board: Board, fact: Fact, special: bool = False) -> None:
    for application in applications(board, fact, special):
        before = board.page.copy()
        with suppress(NoWay, Problem):
            return _apply(board, application)
        board.page = before
    raise NoWay


def quotes(board: Board, fact: Fact) -> bool:
    """States the fact in one line, if it is a standard result that may be quoted."""
    for one in applications(board, fact):
        if (teller := Teller(board, one.theorem, one.binding)).may_quote:
            with suppress(NoWay, Problem):
                teller.quote(fact)
                return True
    return False


def told(board: Board, use: Use) -> Term:
    """Quotes the equation or writes its proof, and returns the value that it gives."""
    teller = Teller(board, use.theorem, use.binding)
    is_claimed = any(use.part in goal.terms for goal in board.goals[:1])
    if teller.may_quote and not is_claimed:
        teller.quote(fact := equal(use.part, teller.value()))
        board.hint(f"{STARTING} {quoted(fact)}")
        return fact.right
    teller.tell(is_claimed)
    shown = teller.fact(use.theorem.conclusion)
    respell(board, equal(use.part, shown.terms[1]), shown)
    return shown.terms[1]


def recalled(board: Board, moment: Term) -> Term | None:
    """The value of a moment, if a line above, an earlier claim or a standard result gives it."""
    ours = key(board, moment)
    for fact in (x for x in board.page.facts if isinstance(x, Relation) and x.op == "="):
        if fact.reason == "from above" and fact.left.op in OPEN and key(board, fact.left) == ours:
            return fact.right
    values = [x for x in earlier(board) if isinstance(x, Relation) and x.op == "=" and x.left == moment]
    for fact in sorted(values, key=lambda x: length(x.right)):
        if not is_open(fact.right) and cites(board, fact):
            return fact.right
    if moment.op == "given" and all(moment not in goal.terms for goal in board.goals):
        return None  # inside another moment, the formula of regression is the form that serves
    for use in uses(board, (moment,), [moment]):
        if is_open(use.theorem.conclusion.terms[1]):
            continue
        before = board.page.copy()
        with suppress(NoWay, Problem):
            return told(board, use)
        board.page = before
    return None


def with_value(term: Term, part: Term, value: Term) -> Term:
    """A name that holds the part is written out."""
    if term == part:
        return value
    if part not in subterms([term]):
        return term
    args = [with_value(x, part, value) for x in term.args]
    return args[0] if term.op == "ref" else with_args(term, args)
