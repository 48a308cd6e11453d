"""A random matrix whose rows are uncorrelated and share a covariance, as those of a sample do."""

from proofs_checks.lessons.working.board import Board, Chain, NoWay, quoted
from proofs_checks.lessons.working.calculator import calculation
from proofs_checks.lessons.working.notation import (
    call,
    equal,
    flip,
    mean,
    monomial,
    ones,
    plus,
    replaced,
    times,
    visible,
    zero,
)
from proofs_checks.lessons.working.vectors import vectorised
from theory.language import ONE, Fact, Independence, Term
from theory.language.builders import summands
from theory.language.randomness import sources

IDEA = (
    "the rows are uncorrelated, so in a double sum over the rows only the diagonal terms add to the "
    "covariance"
)


def sample_in(board: Board, *terms: Term) -> Term | None:
    """The random matrix, if it is all that is random in the terms."""
    found = [board.scope.variable(name).term for name in sources(terms, board.scope)]
    return found[0] if len(found) == 1 and found[0].shape.cols is not ONE else None


def _in_the_sample(board: Board, term: Term) -> Term:
    """With products for its sums, and without random names."""
    term = vectorised(board, term)
    while names := {x: x.args[0] for x in visible(term) if x.op == "ref" and board.degree(x)}:
        term = vectorised(board, replaced(term, names.get))
    return board.neat(term)


def _weighted(board: Board, u: Term, Y: Term) -> tuple[list[Term], Term]:
    """The factors of B, and a, for a column B Y' a plus a constant."""
    moving = [x for x in summands(board.expander.expanded(_in_the_sample(board, u))) if board.degree(x)]
    one = monomial(moving[0])
    if len(moving) > 1 or flip(Y) not in one.word:
        raise NoWay
    place = one.word.index(flip(Y))
    return list(one.word[:place]), board.neat(times(one.scalar, *one.word[place + 1 :]))


def covariance_steps(board: Board, chain: Chain, u: Term, v: Term, Y: Term) -> Chain:
    (A, a), (B, b) = _weighted(board, u, Y), _weighted(board, v, Y)
    S = board.scope.variable(Y.value).law[1]
    board.hint("a weighted sum of the rows, which are uncorrelated, has the sum of their covariances")
    why = (
        f"{quoted(times(flip(Y), a))} is a weighted sum of the rows, "
        f"which are uncorrelated and have the covariance {quoted(S)}"
    )
    return chain.then(board.neat(times(times(flip(a), b), *A, S, *map(flip, B[::-1]))), why)


def _as_form(board: Board, W: Term, Y: Term) -> Term:
    """W as Y' C Y with a line that says so, where C centres; or else multiplied out."""
    spread, C = _in_the_sample(board, W), board.centring.get(Y.shape.rows)
    for scalar in dict.fromkeys(monomial(x).scalar for x in summands(spread)):
        if C and board.routine.alike(W, form := board.neat(times(scalar, flip(Y), C, Y))):
            why = (
                f"{quoted(times(C, Y))} has the deviations from the mean as its rows, "
                f"and {quoted(equal(times(C, C), C))}"
            )
            board.write(Chain(W).then(spread, "write it in matrices").then(form, why))
            return form
    form = board.expander.expanded(spread)
    board.write(calculation(board, W, form))
    return form


def mean_steps(board: Board, chain: Chain, W: Term, Y: Term) -> Chain:
    """Of a sum of terms Y' A Y."""
    S, form, parts = board.scope.variable(Y.value).law[1], _as_form(board, W, Y), []
    for one in map(monomial, summands(form)):
        if len(one.word) < 2 or (one.word[0], one.word[-1]) != (flip(Y), Y):
            raise NoWay
        A = one._replace(word=one.word[1:-1], shape=times(Y, flip(Y)).shape).matrix
        parts.append(times(one.scalar, plus(times(call("tr", A), S), times(flip(mean(Y)), A, mean(Y)))))
    board.idea(IDEA)
    why = (
        f"`{Y.value}' A {Y.value}` is the sum of `A[i, j]` times the outer product of rows `i` and "
        "`j`, whose mean "
        f"is the product of their means, plus {quoted(S)} where `i = j`"
    )
    return chain.then(mean(form), "from above").then(board.neat(plus(*parts)), why)


def by_centring(board: Board, fact: Fact) -> None:
    """The mean of a normal sample is independent of its scatter matrix."""
    Y = sample_in(board, *fact.terms)
    if (
        not isinstance(fact, Independence)
        or len(fact.terms) != 2
        or not Y
        or Y.shape.rows not in board.centring
    ):
        raise NoWay
    u, W = sorted(fact.terms, key=board.degree)
    C, a = board.centring[Y.shape.rows], _weighted(board, u, Y)[1]
    if monomial(_as_form(board, W, Y)).word != (flip(Y), C, Y) or monomial(a).word != (ones(Y.shape.rows),):
        raise NoWay
    board.idea("the deviations from the mean are uncorrelated with the mean, and jointly normal with it")
    S = board.scope.variable(Y.value).law[1]
    board.say(
        f"So {quoted(W)} is a function of {quoted(times(C, Y))}. "
        f"The covariance of a row of that with {quoted(u)} is "
        f"{quoted(S)} times the matching entry of {quoted(board.neat(times(C, a)))}, "
        f"and {quoted(equal(times(C, ones(Y.shape.rows)), zero(a.shape)))}."
    )
    board.state(
        fact, "jointly normal matrices that are uncorrelated are independent, and so are their functions"
    )
