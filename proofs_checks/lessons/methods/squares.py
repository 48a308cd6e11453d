"""Completing the square, where the prover finds the square."""

from proofs_checks.algebra.calculation import simplified
from proofs_checks.algebra.equations import Equations
from proofs_checks.algebra.folding import FAILURES, Folder
from proofs_checks.lessons.derivation.record import Record
from proofs_checks.lessons.derivation.summands import Writer, squares_of
from proofs_checks.lessons.methods.equations import joined
from proofs_checks.lessons.methods.orders import Order, closed, sight
from proofs_checks.lessons.working.board import Board, NoWay
from proofs_checks.lessons.working.notation import flip, length, replaced, visible, zero
from proofs_checks.prover import Budget
from proofs_checks.repairs.search import outright_proof
from proofs_checks.repairs.variants import links, stating
from theory.language import Fact, Relation, Term

PROOF = Budget(2, 60_000)
LONGEST_SUM = 70  # symbols
WORTH_A_NAME = 7  # symbols of a bracket that is squared


def _squares(board: Board, order: Order) -> Term:
    claim = stating(
        board.claim, board.link.premises, Order(order.like(order.large, order.small)).like(order.gap)
    )
    if (certificate := outright_proof(claim, PROOF)) is None:
        raise NoWay
    try:
        record = Record(claim, links(claim)[0], certificate, 0)
        goal, equations = record.goals_of(links(claim)[0].conclusions[0])[0], Equations(record)
        writer = Writer(
            Folder(record),
            lambda x: record.plain(x.poly),
            lambda Z: simplified(equations, record.plain(Z)).poly,
        )
        return writer.written(writer.merged(squares_of(record, record.theorems[goal])), goal.poly)[0]
    except (*FAILURES, KeyError):
        raise NoWay from None


def by_completing(board: Board, fact: Fact) -> None:
    order = closed(fact)
    form = board.neat(_squares(board, order))
    if length(form) <= LONGEST_SUM and not sight(board, form, order.strict):
        for base in (
            x for x in visible(form)[1:] if x.op == "add" and x.shape.is_square and not sight(board, x)
        ):
            board.shows(Relation(">=", base, zero(base.shape)))
    if length(form) > LONGEST_SUM or not (reason := sight(board, form, order.strict)):
        raise NoWay
    parts = visible(form)
    squared = [
        x for x in parts if x.op == "add" and flip(x) in parts and flip(x) != x and length(x) >= WORTH_A_NAME
    ]
    names = {x: board.name(x, "DEZ") for x in squared}
    form = replaced(form, names.get)
    board.idea("complete the square: `Z' F Z` is semidefinite whenever `F` is")
    chain = joined(board, form, order.gap)
    if len(chain.steps) > 1:
        board.write(chain, "Multiplying out the square gives the gap:")
    elif not any(step.reason == "from above" for step in chain.steps):
        return board.write(chain.reversed().then(order.zero, reason, order.op))
    return board.state(fact, f"the gap is {reason}" if reason.startswith("a ") else reason)
