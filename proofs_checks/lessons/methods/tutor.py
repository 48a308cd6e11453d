"""Tries the methods on a fact, and keeps the proof that is least to read."""

from collections.abc import Callable, Mapping
from functools import partial

from proofs_checks.kernel import Rejected
from proofs_checks.lessons.library import finding
from proofs_checks.lessons.methods import (
    centring,
    dominance,
    equations,
    laws,
    orders,
    partitions,
    premises,
    pythagoras,
    samples,
    spectra,
    squares,
    standard,
    updates,
)
from proofs_checks.lessons.working.board import Board, NoWay, Page, quoted
from proofs_checks.lessons.working.calculator import MOST_WORK
from proofs_checks.lessons.working.citing import cites
from proofs_checks.lessons.working.expanding import TooLong
from proofs_checks.lessons.working.notation import flip, minus
from theory.language import Claim, Fact, Link, Problem, Relation, Term, subterms

Method = Callable[[Board, Fact], None]
DEEPEST = 7  # goals within goals
EASY = 110  # symbols of a proof that is kept without looking for a shorter
# Symbols of a proof that is kept without looking for a standard result to build on.
PLAIN, PLAIN_WITH_IDEA = 150, 300
WORK_OF_A_USE = 150  # stages
DEEPEST_USE, MOST_USES = 2, 3  # of the goals that may build on one, and how many are tried for each
FEW_LINES, MOST_LINES_IN_FULL = 3, 8  # beside the results that a proof quotes, and with their proofs
FAILURES = (NoWay, TooLong, Problem, Rejected)

# Each of these carries the idea of a proof, so the first that succeeds is kept.
IDEAS: tuple[Method, ...] = (
    standard.by_theorem,
    laws.normal,
    laws.added,
    laws.chi_squared,
    samples.by_centring,
    laws.independent,
    partial(laws.independent, of_vectors=False),
    laws.ratio,
    equations.by_definition,
    centring.by_splitting,
    centring.by_bilinearity,
    equations.by_moments,
    equations.by_exhibiting,
    equations.by_one_factor,
    updates.by_update,
    partitions.by_partialling,
    partitions.by_block_determinant,
    partitions.by_determinant_lemma,
    spectra.by_eigenvalues,
    spectra.by_extremes,
    spectra.by_null_space,
    spectra.by_idempotence,
    equations.by_multiplying,
    partitions.by_block_inverse,
    updates.by_pushing_through,
    orders.at_sight,
    orders.by_rescaling,
    spectra.by_rayleigh,
    spectra.by_root,
    spectra.by_bounding,
    spectra.by_one_eigenvalue,
    partitions.by_schur_complement,
    dominance.by_known_rank_one,
    orders.by_orthogonality,
    pythagoras.by_pythagoras,
    pythagoras.by_pythagoras_exactly,
    pythagoras.by_cauchy_schwarz,
    orders.by_unbiasedness,
    orders.by_monotonicity,
    orders.by_values,
    orders.by_simplifying,
    dominance.by_congruence,
    dominance.by_rank_one,
    orders.by_factoring,
    orders.by_arithmetic,
    spectra.by_comparing_eigenvalues,
    squares.by_completing,
)
# Of these, the shortest.
CALCULATIONS: tuple[Method, ...] = (
    equations.by_calculation,
    equations.by_blocks,
    equations.by_columns,
    equations.by_common_factors,
    equations.by_clearing,
    equations.by_multiplying_what_is_known,
    equations.by_squaring,
)


def _says_the_same(board: Board, fact: Fact, other: Fact) -> bool:
    if not isinstance(fact, Relation) or not isinstance(other, Relation):
        return fact == other
    if fact.kind != other.kind or fact.left.shape not in (other.left.shape, flip(other.left).shape):
        return False
    same = board.routine.same
    if fact.op != "=":
        return same(minus(*fact.operands), minus(*other.operands))
    if same(*fact.terms):
        return fact.terms in (other.terms, other.terms[::-1])
    ways = [way for sides in (other.terms, other.terms[::-1]) for way in (sides, tuple(map(flip, sides)))]
    return any(all(map(same, fact.terms, way)) for way in ways)


def _attempt(board: Board, method: Method, fact: Fact) -> Page | None:
    before = board.page
    board.page = before.copy()
    try:
        method(board, fact)
        return board.page
    except FAILURES:
        return None
    finally:
        board.page = before


def _by_method(board: Board, fact: Fact) -> Page | None:
    for method in IDEAS:
        if page := _attempt(board, method, fact):
            return page
    pages = []
    for method in CALCULATIONS:
        if page := _attempt(board, method, fact):
            pages.append(page)
            if page.cost - board.page.cost <= EASY:
                break
    return min(pages, key=lambda page: page.cost, default=None)


def _is_long(board: Board, fact: Fact, page: Page) -> bool:
    most = PLAIN if page.ideas == board.page.ideas else PLAIN_WITH_IDEA
    return isinstance(fact, Relation) and page.cost - board.page.cost > most


def _best(board: Board, fact: Fact) -> Page | None:
    """Where the methods fail or are long, a standard result may do better, in a special case or a part."""
    work, page = board.work, _by_method(board, fact)
    if len(board.goals) > DEEPEST_USE or board.page.builds or (page and not _is_long(board, fact, page)):
        return page
    uses = finding.uses(board, fact.terms, subterms(fact.terms), special=True)[:MOST_USES]
    methods = [partial(standard.by_theorem, special=True)]
    methods += [partial(equations.by_substituting, use=use) for use in uses]
    pages, spent = [], board.work
    for method in methods:
        board.work = max(work, MOST_WORK - WORK_OF_A_USE)
        pages.append(_attempt(board, method, fact))
    board.work = work if any(pages) else spent
    pages = [x for x in pages if x and (page is None or x.lines <= page.lines)]
    return min(filter(None, [page, *pages]), key=lambda page: page.cost, default=None)


def _with_its_point(board: Board, fact: Fact) -> Page | None:
    """Where quoting standard results leaves next to nothing to do, they are the point, and are proved."""
    page = _best(board, fact)
    cited = page.cited[len(board.page.cited) :] if page else []
    if page is None or not cited or page.lines - board.page.lines - len(cited) > FEW_LINES:
        return page
    board.in_full, board.work = set(cited), 0
    try:
        fuller = _best(board, fact)
    finally:
        board.in_full = set()
    return fuller if fuller and fuller.lines - board.page.lines <= MOST_LINES_IN_FULL else page


def prove(board: Board, fact: Fact) -> None:
    if known := next((x for x in board.page.facts if _says_the_same(board, fact, x)), None):
        if not board.goals and (quoted(known) != quoted(fact) or known.reason.startswith("by hypothesis")):
            board.state(fact, known.reason or "from above")
        return
    if board.goals and cites(board, fact):
        return
    is_circular = any(_says_the_same(board, fact, x) for x in board.goals)
    if is_circular or len(board.goals) > DEEPEST or board.work > MOST_WORK or not board.seems(fact):
        raise NoWay
    board.goals.append(fact)
    try:
        page = _best(board, fact) if len(board.goals) > 1 else _with_its_point(board, fact)
    finally:
        board.goals.pop()
    if page is None:
        raise NoWay
    board.page = page
    board.learn(fact, "from above")


def prepared(claim: Claim, link: Link, values: Mapping[Term, Term]) -> Board:
    """A board on which the hypotheses have been read. `values` are those of earlier parts of the proof."""
    board = Board(claim, link, prove)
    board.page.values = dict(values)
    premises.describe_response(board)
    premises.anticipate(board)
    premises.assume(board)
    return board
