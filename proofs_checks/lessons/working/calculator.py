"""The search for the calculation that is least to read, from one term to another or to a short form."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from heapq import heappop, heappush
from itertools import count, islice
from math import inf
from typing import NamedTuple

from proofs_checks.lessons.working.board import (
    LINE_COST,
    Board,
    Chain,
    ChainStep,
    NoWay,
    is_reordered,
    quoted,
)
from proofs_checks.lessons.working.expanding import TooLong
from proofs_checks.lessons.working.identities import as_inner_product
from proofs_checks.lessons.working.moves import Rewrite, Rewrites, definitions_of, expanding
from proofs_checks.lessons.working.notation import count as as_number
from proofs_checks.lessons.working.notation import equal, flip, length, meaning, monomial, replaced, visible
from proofs_checks.questions import candidates
from theory.language import ONE, Claim, Problem, Question, Relation, Term, parse_term, subterms, type_term
from theory.language.builders import summands, untyped

MOST_STAGES = 120  # that one search takes further
MOST_STAGES_SIMPLIFYING, STAGES_AFTER_MEETING = 25, 20
MOST_WORK = 700  # stages, for all the searches of one conclusion
LONGEST_LINE = 110  # symbols
FACTORING_SLACK = 8  # symbols by which a product may be longer than the sum that it replaces
MOST_FOLDS = 4  # rounds of putting names back
LEMMA_COST = 10
MOST_RETRIES = 3  # after a lemma could not be shown
BOTH_SIDES = "multiplied out, the two have the same terms"
EVIDENT_TERMS = 3  # of a sum that a reader multiplies out at sight


class Reached(NamedTuple):
    move: Rewrite
    before: "Reached | None" = None
    cost: int = 0

    @property
    def path(self) -> list[Rewrite]:
        return [*self.before.path, self.move] if self.before else []


class _Frontier:
    def __init__(self, moves: Rewrites, start: Term) -> None:
        self.moves, self.board = moves, moves.board
        first = Reached(Rewrite(moves.neat(start), ""))
        self.seen = {first.move.term: first}
        self.reached = {moves.routine.key(start): [first]}
        self.waiting, self.order = [(0, 0, first)], count(1)

    def advance(self) -> Iterator[Reached]:
        stage = heappop(self.waiting)[2]
        self.board.work += 1
        for move in self.moves(stage.move.term):
            size = length(move.term)
            cost = stage.cost + LINE_COST + size + move.price + LEMMA_COST * len(move.lemmas)
            if size > LONGEST_LINE or (move.term in self.seen and self.seen[move.term].cost <= cost):
                continue
            self.seen[move.term] = new = Reached(move, stage, cost)
            self.reached.setdefault(self.moves.routine.key(move.term), []).append(new)
            heappush(self.waiting, (cost + 3 * size, next(self.order), new))
            yield new


def _spread(board: Board, term: Term) -> Term | None:
    with suppress(TooLong):
        return board.expander.expanded(board.expander.blockwise(term))
    return None


def _leap(board: Board, first: Term, last: Term) -> int:
    """What it costs a reader to see that two terms are equal by routine."""
    if first == last:
        return 0
    spreads = [_spread(board, term) for term in (first, last)]
    is_deep = any(x.op == "div" and any(y.op == "sum" for y in visible(x.args[1])) for x in visible(first))
    if (
        spreads[0] is None
        or spreads[1] is None
        or (is_deep and length(first) + length(last) > LONGEST_LINE // 2)
    ):
        return 4 * LONGEST_LINE
    work = sum(x != y and length(x) + length(y) for x, y in zip(spreads, (first, last), strict=True) if x)
    unseen = abs(length(spreads[0]) - length(spreads[1]))
    return LINE_COST + work + 2 * unseen + min(length(first), length(last))


def _is_factoring(board: Board, total: Term, product: Term) -> bool:
    """Whether multiplying out the product gives the terms of the sum, with nothing to cancel or evaluate."""
    ours, theirs = (_spread(board, x) or x for x in (total, product))
    opaque = [{x for x in visible(y) if x.op in ("tr", "det", "rank")} for y in (ours, theirs)]
    return len(summands(ours)) == len(summands(theirs)) and len(opaque[0]) == len(opaque[1])


def _is_rescaled(first: Term, last: Term) -> bool:
    """Whether the one inverse of a sum in which they differ has the same matrices, with other scalars."""
    ours, theirs = (
        {meaning(x.args[0]) for x in visible(y) if x.op == "inverse" and meaning(x.args[0]).op == "add"}
        for y in (first, last)
    )
    if len(ours - theirs) != 1 or len(theirs - ours) != 1:
        return False
    before, after = ([monomial(x) for x in summands(y)] for y in (*(ours - theirs), *(theirs - ours)))
    return {x.word for x in before} == {x.word for x in after} and set(before).isdisjoint(after)


def _kronecker_rules(first: Term, last: Term) -> str:
    """Those that a step between Kronecker products uses."""
    changed = set(visible(first)) ^ set(visible(last))

    def is_applied(op: str, times: int = 1) -> bool:
        return any(x.op == op and sum(y.op == "kron" for y in visible(x)) >= times for x in changed)

    has_sums = any(x.op == "kron" and any(y.op == "add" for y in x.args) for x in changed)
    rules = {
        "Kronecker products multiply factor by factor": is_applied("mul", 2),
        "the trace of a Kronecker product is the product of the traces": is_applied("tr"),
    }
    used = [rule for rule, is_used in rules.items() if is_used]
    linear = "a Kronecker product is linear in each factor: multiply out, and collect the terms"
    return "; ".join(used) or (linear if has_sums else "the rules of the Kronecker product")


def _regrouping(board: Board, first: Term, last: Term) -> str:
    """Why two terms are equal that are so by routine."""
    ours, theirs = set(visible(first)), set(visible(last))
    ops = {part.op for part in ours ^ theirs}
    if sizes := [x for x in ours ^ theirs if x.op == "tr" and x.args[0].op == "identity"]:
        return quoted(equal(sizes[0], as_number(sizes[0].args[0].shape.rows)))
    if "sum" in ops and not all(any(x.op == "sum" for x in side) for side in (ours, theirs)):
        return (
            "write the sums as matrix products"
            if any(x.op == "sum" for x in ours)
            else "write the products as sums"
        )
    if _is_rescaled(first, last):
        return "a scalar factor comes out of the inverse as its reciprocal"
    if (
        names := [
            x
            for x in ours ^ theirs
            if x.op == "ref" and any(y.op == "inverse" and x in visible(y) for y in ours | theirs)
        ]
    ) and not {"add", "div"} & ops:
        return definitions_of(names)
    if any(x.op == "select" and x.args[1].op == "without" for x in ours ^ theirs):
        return "a product of matrices is a sum over the rows, of which one is left out"
    spread = visible(_spread(board, first) or first)
    if units := [x for x in spread if x.op == "select" and x.args[0].op == "identity" and x.shape.is_scalar]:
        return f"{quoted(units[0])} is off the diagonal"
    if ops & {"block", "diag"}:
        return "multiply the blocks out"
    if "select" in ops and length(first) + length(last) < 20:
        return "read off the entry"
    if "norm" in ops and len(summands(first)) == len(summands(last)):
        return "a squared norm is an inner product"
    if "tr" in ops and "add" not in ops:
        return "a trace is unchanged when its factors are rotated"
    if board.neat(first) == board.neat(last):
        return (
            "transposing reverses a product"
            if "transpose" in ops and len(summands(first)) == len(summands(last))
            else "simplify"
        )
    if "kron" in ops and last.op != "identity":
        return _kronecker_rules(first, last)
    if last.op == "scale" and first.op == "add" and _is_factoring(board, first, last):
        return "take out the common factor"
    if "kron" in ops and last.op == "identity":
        return "a Kronecker product of identities is an identity"
    has_fractions = any(x.op == "div" and x.args[1].op != "number" for x in ours ^ theirs)
    if has_fractions and (
        first.shape.is_scalar or any(x.op == "div" and x.args[1].op == "add" for x in ours)
    ):
        return "collect the terms over a common denominator" if "add" in ops else "simplify"
    brackets = [sum(x.op == "add" and x != term for x in visible(term)) for term in (first, last)]
    if brackets == [0, 0] and first.shape.is_scalar and first.op != "add" and "transpose" in ops:
        return "a scalar equals its transpose"
    if brackets[0] == brackets[1]:
        return "collect the terms" if len(summands(last)) < len(summands(first)) else "rearrange"
    if brackets[0] < brackets[1]:
        is_factored = any(
            x.op in ("mul", "scale", "div") and any(y.op in ("add", "transpose") for y in x.args)
            for x in theirs - ours
        )
        if not is_factored:
            return "regroup"
        return "take out the common factors" if _is_factoring(board, first, last) else BOTH_SIDES
    return expanding(first, last) + (
        ", and collect the terms" if len(summands(last)) <= len(summands(first)) else ""
    )


def _chain(start: Term, path: list[Rewrite]) -> Chain:
    """Names that are written out one after another share a line."""
    chain, names = Chain(start), tuple[Term, ...]()
    for move in path:
        if move.names and names and chain.steps:
            names += move.names
            chain.steps[-1] = ChainStep(move.term, definitions_of(names))
        else:
            chain.then(move.term, move.reason)
            names = move.names
    return chain


def bridged(board: Board, chain: Chain, last: Term) -> Chain:
    """Takes a chain on to a term that equals its end by routine."""
    first = chain.end
    if chain.steps and (is_reordered(first, last) or board.neat(first) == board.neat(last)):
        chain.steps[-1] = chain.steps[-1]._replace(term=last)
        return chain
    as_products = [board.neat(replaced(x, as_inner_product)) for x in (first, last)]
    middle = None if as_products[0] == as_products[1] else _spread(board, first)
    if middle and length(middle) <= LONGEST_LINE and len(summands(middle)) > max(2, len(summands(first))):
        is_new = len(summands(middle)) > len(summands(last)) or len(summands(middle)) > EVIDENT_TERMS
        if is_new and sorted(quoted(middle)) != sorted(quoted(last)):
            chain.then(middle, expanding(first, middle))
    reason, ends = _regrouping(board, chain.end, last), [_spread(board, x) or x for x in (chain.end, last)]
    squares = [
        [x for x in visible(end) if x.op == "mul" and x.args[1].op == "ones" and x.args[0] == flip(x.args[1])]
        for end in ends
    ]
    if found := squares[0] or squares[1]:
        reason += f", with {quoted(equal(found[0], as_number(found[0].args[1].shape.rows)))}"
    return chain.then(last, reason)


def _barred(board: Board, *ends: Term) -> set[int]:
    """No lemma may be what it is to show, or what could not be shown."""
    sides = [x.left for x in (*board.goals, *board.failed) if isinstance(x, Relation) and x.op == "="]
    return {board.routine.open_key(side) for side in (*sides, *ends)}


def _meeting(board: Board, left: Term, right: Term, most: int) -> tuple[Reached, Reached]:
    moves = Rewrites(board, _barred(board, left))
    ours, theirs = _Frontier(moves, left), _Frontier(moves, right)
    found: list[tuple[int, int, Reached, Reached]] = []

    def meet(x: Reached, y: Reached) -> None:
        price = x.cost + y.cost + y.cost // 4 + _leap(board, x.move.term, y.move.term)
        found.append((price, len(found), x, y))

    if moves.routine.same(left, right):
        meet(ours.waiting[0][2], theirs.waiting[0][2])
    spare = STAGES_AFTER_MEETING
    for _ in range(most):
        best = min(found)[0] if found else inf
        for frontier in (ours, theirs):
            while frontier.waiting and frontier.waiting[0][2].cost + LINE_COST >= best:
                heappop(frontier.waiting)
        waiting = [x for x in (ours, theirs) if x.waiting]
        spare -= bool(found)
        if spare < 0 or not waiting or board.work > MOST_WORK:
            break
        frontier = min(waiting, key=lambda x: x.waiting[0][0] + 6 * len(x.seen))
        for stage in frontier.advance():
            for other in (theirs if frontier is ours else ours).reached.get(
                moves.routine.key(stage.move.term), ()
            ):
                meet(*((stage, other) if frontier is ours else (other, stage)))
    if not found:
        raise NoWay
    return min(found)[2:]


def _lemmas_shown(board: Board, moves: list[Rewrite]) -> bool:
    before = board.page.copy()
    for lemma in dict.fromkeys(lemma for move in moves for lemma in move.lemmas):
        if not board.shows(lemma):
            board.failed.add(lemma)
            board.page = before
            return False
    return True


def _halves(board: Board, left: Term, right: Term, most: int) -> tuple[Chain, Chain]:
    """A chain from each term, to ends that are equal by routine."""
    for _ in range(MOST_RETRIES):
        ours, theirs = _meeting(board, left, right, most)
        if _lemmas_shown(board, [*ours.path, *theirs.path]):
            return _chain(left, ours.path), _chain(right, theirs.path)
    raise NoWay


def calculation(board: Board, left: Term, right: Term, most: int = MOST_STAGES) -> Chain:
    """From one term to another. The lemmas that it cites are written, and the chain is not."""
    first, last = _halves(board, left, right, most)
    return bridged(board, first, last.end).along(last.reversed())


def calculations(board: Board, left: Term, right: Term, most: int = MOST_STAGES) -> list[Chain]:
    """The same, but so that no chain has to be read backwards: each side is simplified by itself."""
    for product, total in ((left, right), (right, left)):
        if product != total == _spread(board, product) and length(total) <= length(product) + FACTORING_SLACK:
            return [bridged(board, Chain(product), total)]
    first, last = _halves(board, left, right, most)
    if len(last.steps) > len(first.steps):
        first, last = last, first
    if all(step.reason.startswith("the definition") for step in last.steps):
        return [bridged(board, first, last.end).along(last.reversed())]
    if length(first.end) < length(last.end):
        return [first, bridged(board, last, first.end)]
    return [last, bridged(board, first, last.end)]


def _nearest(board: Board, term: Term) -> Term:
    """The shortest term that a few steps reach."""
    frontier = _Frontier(Rewrites(board, _barred(board)), term)
    for _ in range(MOST_STAGES_SIMPLIFYING):
        if frontier.waiting:
            list(frontier.advance())
    return min(frontier.seen.values(), key=lambda x: length(x.move.term) + x.cost / 50).move.term


def asked(board: Board, term: Term, names: Iterable[Term] | None = None) -> Term | None:
    """The answer to `find`, in the names that the reader has met."""
    names = [x for x in ((*board.names, *visible(term)) if names is None else names) if x.op == "ref"]
    names = [x for x in names if x not in board.helpers or x in board.page.introduced or x in visible(term)]
    allowed = [*(x.name for x in board.scope.variables), *(getattr(x.value, "name", x.value) for x in names)]
    return _answer(board, term, tuple(allowed))


@lru_cache(maxsize=64)
def _answer(board: Board, term: Term, allowed: tuple[str, ...]) -> Term | None:
    """Several methods ask the same of one gap, and this is half of their time."""
    scope = replace(board.scope, assumptions=board.supposing.assumptions)
    question = Claim("", scope, None, None, question=Question("value", untyped(term), using=allowed))
    with suppress(Problem, AssertionError):
        for answer in islice(candidates(question), 2):
            found = type_term(parse_term(answer.text, scope.names), scope, term.shape)
            if board.seems(equal(term, found)):
                return found
    return None


def short_forms(board: Board, term: Term) -> Iterator[Term]:
    """Short terms that seem to equal it, the shortest first."""
    near = _nearest(board, term)
    one = monomial(near)
    has_sums = near.shape.is_scalar or any(x.op in ("add", "div") for x in (*one.above, *one.word, near))
    answer = asked(board, near) if length(near) > 5 and has_sums else None
    if answer and length(answer) < length(near) - 2:
        yield answer
    yield near


def simplified(board: Board, chain: Chain) -> Chain:
    """Takes a chain on to a short form of its end."""
    for form in short_forms(board, chain.end):
        if length(form) >= length(board.neat(chain.end)):
            return chain.then(board.neat(chain.end), "simplify")
        with suppress(NoWay):
            return chain.along(calculation(board, chain.end, form))
    return chain


def factored(board: Board, chain: Chain) -> Chain:
    """Takes a chain on to one product, in no names of matrices but of inverted ones, if its end is a sum."""
    if (gathered := board.expander.by_matrix(chain.end)).op != "add":
        return simplified(board, chain.then(gathered, "take out the common factor"))
    inverted = [y for x in subterms([chain.end]) if x.op == "inverse" for y in visible(x)]
    inverted += [x for x in board.names if x.shape.cols is ONE or meaning(x).op == "inverse"]
    product = asked(board, chain.end, inverted) if chain.end.op == "add" else None
    if product and product.op != "add" and length(product) <= length(chain.end) + FACTORING_SLACK:
        with suppress(NoWay):
            return chain.along(calculation(board, chain.end, product))
    return simplified(board, chain)


def multiplied_out(board: Board, chain: Chain) -> Chain:
    """Takes a chain on until nothing cancels and no bracket is left."""
    moves, term = Rewrites(board, set()), board.neat(chain.end)
    while (move := moves.tidied(term) or Rewrite(board.expander.expanded(term), "multiply out")).term != term:
        chain.then(term := move.term, move.reason)
    return chain


def folded(board: Board, term: Term) -> Term:
    """Written neatly, with names put back."""
    moves, term = Rewrites(board, set()), board.neat(term)
    for _ in range(MOST_FOLDS):
        if move := moves.folded(term):
            term = move.term
    return term
