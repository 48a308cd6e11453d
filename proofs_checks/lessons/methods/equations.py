"""Equations: by calculation, by multiplying out a proposed inverse, and by clearing inverses."""

from collections.abc import Iterator
from contextlib import suppress

from proofs_checks.algebra.equations import as_equations
from proofs_checks.lessons.library import finding
from proofs_checks.lessons.library.matching import is_known
from proofs_checks.lessons.methods import standard
from proofs_checks.lessons.methods.moments import remember, worked
from proofs_checks.lessons.prose import listed
from proofs_checks.lessons.working.board import Board, Chain, NoWay, quoted
from proofs_checks.lessons.working.calculator import calculation, calculations, multiplied_out, simplified
from proofs_checks.lessons.working.identities import as_inner_product, inverted
from proofs_checks.lessons.working.moves import definitions_of
from proofs_checks.lessons.working.notation import (
    cells_of,
    equal,
    eye,
    factors_of,
    flip,
    holds_any,
    inverse,
    is_open,
    is_squared_norm,
    length,
    letters,
    meaning,
    minus,
    monomial,
    negative,
    plus,
    replaced,
    times,
    visible,
    zero,
)
from theory.language import Fact, Inclusion, Property, Relation, Term, subterms
from theory.language.binders import written_out
from theory.language.builders import is_zero, summands

WORTH_A_NAME = 7  # symbols of a matrix whose inverse is written several times
MOST_CLEARINGS = 4
_CHECKS = {
    "projector": "check that it is symmetric and idempotent",
    "idempotent": "multiply the matrix by itself, and see it come back",
    "orthogonal": "multiply the matrix by its transpose, and see the identity come out",
    "symmetric": "transpose the matrix, and see it come back",
}


def sides(fact: Fact) -> tuple[Term, Term]:
    """Of an equation without moments, the one with more in it first."""
    if not isinstance(fact, Relation) or fact.op != "=" or is_open(*fact.terms):
        raise NoWay
    return fact.left, fact.right


def joined(board: Board, left: Term, right: Term) -> Chain:
    """A calculation between two terms or, where another method is needed, one step that cites it."""
    before = board.page.copy()
    with suppress(NoWay):
        chain = calculation(board, left, right)
        if sum(length(step.term) for step in chain.steps) < 150:
            return chain
    board.page = before
    board.prove(equal(left, right))
    return Chain(left).then(right, "from above")


def by_substituting(board: Board, fact: Fact, use: finding.Use) -> None:
    """A standard result gives the value of a part, and what is left is shown with that put in."""
    board.page.builds.add(use.part)
    value = standard.told(board, use)
    new = fact.with_terms(board.neat(standard.with_value(x, use.part, value)) for x in fact.terms)
    names = [x for y in fact.terms for x in visible(y) if x.op == "ref" and use.part in subterms(x.args)]
    why = f"{definitions_of(names)}; from above" if names else "from above"
    if not isinstance(fact, Relation) or fact.op != "=":
        board.prove(new)
        board.page.builds.clear()
        return board.state(fact, f"that, with the value of {quoted(use.part)}")
    turn = 1 if use.part in subterms([fact.left]) else -1
    (left, right), (first, last) = fact.terms[::turn], new.terms[::turn]
    chain = Chain(left).then(first, why)
    if not is_open(first, last):
        chain.along(joined(board, first, last))
    elif not board.routine.same(first, last):
        board.prove(equal(first, last))
        chain.then(last, "from above")
    if use.part in subterms([right]):
        chain.then(right, why)
    board.page.builds.clear()
    return board.write(chain)


def by_moments(board: Board, fact: Fact) -> None:
    if not isinstance(fact, Relation) or fact.op != "=" or not is_open(*fact.terms):
        raise NoWay
    left, right = fact.terms if is_open(fact.left) else fact.terms[::-1]
    if is_open(right):
        last = simplified(board, worked(board, right))
        if len(last.steps) > 1:
            board.write(last)
            remember(board, equal(right, last.end))
            board.learn(equal(right, last.end), "from above")
            last = Chain(right).then(last.end, "from above")
    else:
        last = Chain(right)
    first = worked(board, left)
    is_cited = len(first.steps) == 1 and first.steps[0].reason.startswith("`")
    if is_cited and not last.steps and length(written_out(right)) > length(written_out(first.end)):
        board.write(joined(board, right, first.end).along(first.reversed()))  # from the side with more in it
    else:
        board.write(first.along(joined(board, first.end, last.end)).along(last.reversed()))
    remember(board, fact)


def by_calculation(board: Board, fact: Fact) -> None:
    left, right = sides(fact)
    chains = calculations(board, left, right)
    for chain in chains:
        board.write(chain)
    if len(chains) > 1:
        board.state(fact, "both sides come to the same")
    elif not chains[0].steps:
        board.state(fact, "the sides are the same")


def by_definition(board: Board, fact: Fact) -> None:
    """A property that is some equations."""
    equations = as_equations(fact, board.scope) if isinstance(fact, Property) else []
    if not isinstance(fact, Property) or not equations:
        raise NoWay
    board.hint(_CHECKS.get(fact.name) or f"check the definition: {listed(map(quoted, equations))}")
    for equation in equations:
        if equation.left == flip(fact.term) and board.routine.is_symmetric(fact.term):
            _symmetry(board, fact.term)
        else:
            board.prove(equation)
    if len(equations) > 1 and len(board.goals) == 1:
        board.say(f"So {quoted(fact.term)} is {'a projector' if fact.name == 'projector' else fact.name}.")


def by_one_factor(board: Board, fact: Fact) -> None:
    """d' d is d' x, where d is x less something that is orthogonal to d."""
    product, square = sorted(sides(fact), key=lambda side: is_squared_norm(meaning(side)))
    whole = as_inner_product(meaning(square))
    if whole is None or whole.args[1].op != "add" or len(letters(product)) != 2:
        raise NoWay
    row, column = whole.args
    if not any(board.routine.same(product, times(row, x)) for x in column.args):
        raise NoWay
    chain = Chain(square).then(
        whole, definitions_of([square]) if square.op == "ref" else "a squared norm is an inner product"
    )
    chain.then(board.neat(plus(*(times(row, x) for x in column.args))), "multiply out the second factor")
    board.write(chain.along(calculation(board, chain.end, product)))


def _symmetry(board: Board, term: Term) -> None:
    inverses = [
        quoted(x) for x in visible(meaning(term)) if inverted(x) or (x.op == "ref" and x.shape.is_square)
    ]
    reasons = ["transposing reverses a product"] if holds_any(term, ["mul"]) else []
    if inverses:
        reasons.append(f"{listed(inverses)} {'is' if len(inverses) == 1 else 'are'} symmetric")
    chain = Chain(flip(term)).then(flip(meaning(term)), f"the definition of {quoted(term)}")
    board.write(
        chain.then(meaning(term), ", and ".join(reasons) or "each term is symmetric").then(
            term, "the definition again"
        )
    )


def with_short_inverses(board: Board, term: Term) -> Term:
    """With a name for each long sum that it inverts."""

    def change(part: Term) -> Term | None:
        if part.op == "inverse" and part.args[0].op == "add" and length(part.args[0]) >= WORTH_A_NAME:
            return Term("inverse", (board.name(part.args[0], "KMNT"),), None, part.shape)
        if part.op == "div" and part.args[1].op == "add" and length(part.args[1]) >= WORTH_A_NAME - 1:
            top = with_short_inverses(board, part.args[0])
            return Term("div", (top, board.name(part.args[1], "cdst")), None, part.shape)
        return None

    return replaced(term, change)


def by_multiplying(board: Board, fact: Fact) -> None:
    """A formula for an inverse is checked by multiplying it by the matrix."""
    left, right = sides(fact)
    if not inverted(left) or (inverted(right) and length(meaning(right)) > length(meaning(left))):
        left, right = right, left
    matrix = inverted(left)
    if matrix is None or (len(board.goals) > 1 and meaning(right).op not in ("add", "block")):
        raise NoWay
    if any(x in board.page.rules for side in fact.terms for x in visible(side)):
        raise NoWay
    board.idea("multiply the proposed inverse by the matrix, and see the identity come out")
    product = times(matrix, with_short_inverses(board, right))
    if meaning(matrix).op == "block" and meaning(right).op == "block":
        rows = cells_of(
            board.expander.blockwise(times(meaning(matrix), with_short_inverses(board, meaning(right))))
        )
        board.say("The blocks of the product, row by row, are")
        for i, row in enumerate(rows):
            for j, cell in enumerate(row):
                wanted = eye(cell.shape.rows) if i == j else zero(cell.shape)
                board.write(chain := calculation(board, board.neat(cell), wanted))
                if not chain.steps:
                    board.say(f"The block in row {i + 1} and column {j + 1} is plainly {quoted(wanted)}.")
    else:
        board.write(calculation(board, product, eye(matrix.shape.rows)))
    board.say(
        f"The product is the identity, so the square matrix {quoted(matrix)} is invertible, "
        "with that inverse."
    )
    board.learn(Property(matrix, "invertible"), "from above")


def by_blocks(board: Board, fact: Fact) -> None:
    left, right = (board.neat(board.expander.blockwise(meaning(x))) for x in sides(fact))
    if (
        left.op != "block"
        or right.op != "block"
        or [x.shape for x in left.args] != [x.shape for x in right.args]
    ):
        raise NoWay
    board.say("Multiply the blocks out, and compare them one by one.")
    for pair in zip(left.args, right.args, strict=True):
        board.prove(equal(*pair))


def by_common_factors(board: Board, fact: Fact) -> None:
    """Sides that start or end alike are equal if the rest is."""
    (s, left), (t, right) = (factors_of(board.neat(_opened(x))) for x in sides(fact))
    size = len(left) + len(right)
    while min(len(left), len(right)) > 1 and left[-1] == right[-1]:
        left, right = left[:-1], right[:-1]
    while min(len(left), len(right)) > 1 and left[0] == right[0]:
        left, right = left[1:], right[1:]
    if len(left) + len(right) == size:
        raise NoWay
    board.prove(equal(board.neat(times(s, *left)), board.neat(times(t, *right))))
    board.state(fact, "multiply both sides by the factors that they share")


def _opened(term: Term) -> Term:
    return term if inverted(term) else meaning(term)


def _leading_inverses(term: Term) -> Iterator[Term]:
    for summand in summands(meaning(term)):
        word = monomial(summand).word
        if word and (matrix := inverted(word[0])):
            yield matrix
        elif word and word[0].op in ("ref", "add"):
            yield from _leading_inverses(word[0])


def by_clearing(board: Board, fact: Fact) -> None:
    """Multiplies both sides by matrices whose inverses start or end them."""
    left, right = sides(fact)
    starts = [x for side in sorted((left, right), key=length) for x in _leading_inverses(side)]
    ends = [flip(x) for side in (left, right) for x in _leading_inverses(board.neat(flip(meaning(side))))]
    ways: list[tuple[list[Term], list[Term]]] = (
        [([M], []) for M in starts]
        + [([M], [N]) for M in starts for N in ends if M != N]
        + [([], [N]) for N in ends]
    )
    ways = list({(tuple(a), tuple(b)): (a, b) for a, b in ways}.values())
    for before, after in ways[:MOST_CLEARINGS]:
        after = [board.neat(x) for x in after]
        first, last = sorted((times(*before, x, *after) for x in (left, right)), key=length, reverse=True)
        with suppress(NoWay):
            chains = calculations(board, first, last, most=60)
            places = [f"{quoted(x)} on the left" for x in before] + [
                f"{quoted(x)} on the right" for x in after
            ]
            board.idea("clear the inverses, by multiplying both sides by the matrices that are inverted")
            board.say(f"Multiply both sides by {listed(places)}.")
            for chain in chains:
                board.write(chain)
            return board.state(
                fact,
                f"the products agree, and {listed(map(quoted, (*before, *after)))} can be cancelled, "
                "being invertible",
            )
    raise NoWay


def by_columns(board: Board, fact: Fact) -> None:
    """What a matrix does to X it does to each block of columns of X."""
    left, right = sides(fact)
    for turn in (lambda x: x, flip):
        word = monomial(board.neat(turn(left))).word
        if len(word) < 2:
            continue
        for whole in _wider(board, word[-1]):
            image = zero(times(*word[:-1], whole).shape) if is_zero(right) else whole
            if (is_zero(right) or turn(right) == word[-1]) and board.shows(
                lemma := equal(times(*word[:-1], whole), image)
            ):
                return board.state(
                    fact, f"{quoted(lemma)}, and {quoted(word[-1])} is some columns of {quoted(whole)}"
                )
    raise NoWay


def _wider(board: Board, part: Term) -> Iterator[Term]:
    inner = meaning(part)
    if inner.op == "select" and inner.args[1].op == "all":
        yield inner.args[0]
    for name in board.names:
        if meaning(name).op == "block" and meaning(name).value[0] == 1 and part in meaning(name).args:
            yield name


def by_squaring(board: Board, fact: Fact) -> None:
    """A matrix D with D' D = 0 is 0."""
    left, right = sides(fact)
    if left.shape.is_scalar or length(left) > 12 or len(monomial(left).word) < 2:
        raise NoWay
    difference = minus(left, right)
    for D in (difference, board.neat(board.expander.expanded(flip(difference)))):
        with suppress(NoWay):
            gram = times(flip(D), D)
            chain = calculation(board, gram, zero(gram.shape), most=15)
            board.idea("a matrix `D` with `D' D = 0` is zero")
            board.write(chain)
            return board.state(
                fact,
                "the diagonal of that product holds the squared lengths of the columns of the difference",
            )
    raise NoWay


def by_exhibiting(board: Board, fact: Fact) -> None:
    """A is in the column space of B if it is B times something."""
    if not isinstance(fact, Inclusion):
        raise NoWay
    A, B = fact.terms
    equals = [y for x in board.page.facts if x.kind == "zero" and A in x.terms for y in x.terms if y != A]
    turned = [x.terms for x in board.page.facts if x.kind == "zero" and flip(A) in x.terms]
    equals += [board.neat(flip(y)) for sides in turned for y in sides if y != flip(A)]
    for other in (A, *equals):
        written = other
        while (word := monomial(written).word) and word[0] != B and word[0].op == "ref":
            written = board.neat(monomial(written).around(times(word[0].args[0], *word[1:])))
        if len(word) > 1 and word[0] == B:
            board.prove(equal(A, written))
            return board.state(
                fact,
                f"it is {quoted(B)} times {quoted(board.neat(times(monomial(written).scalar, *word[1:])))}",
            )
    raise NoWay


def _once_opened(part: Term) -> Term | None:
    return part.args[0] if part.op == "ref" and part.args[0].op == "mul" else None


def _with_names_opened(board: Board, term: Term) -> Chain:
    """The names of products, whose factors may cancel."""
    names = [x for x in visible(term) if _once_opened(x)]
    return (
        Chain(term).then(board.neat(replaced(term, _once_opened)), definitions_of(names))
        if names
        else Chain(term)
    )


def by_multiplying_what_is_known(board: Board, fact: Fact) -> None:
    """A known equation, times one matrix on the left or on the right."""
    wanted = minus(*sides(fact))
    equations = [
        x for x in board.page.facts if x.kind == "zero" and len(x.terms) == 2 and not is_open(*x.terms)
    ]
    for known in equations[::-1][:MOST_CLEARINGS]:
        opened = [replaced(x, _once_opened) for x in known.terms]
        atoms = [
            x for side in opened for x in visible(side) if x.op in ("var", "ref") and not x.shape.is_scalar
        ]
        atoms += [
            inverse(x) for x in atoms if x.shape.is_square and is_known(board, Property(x, "invertible"))
        ]
        for Z in dict.fromkeys([*atoms, *map(flip, atoms)]):
            rows, cols = known.terms[0].shape
            ways = [[times(Z, x) for x in known.terms]] if Z.shape.cols == rows else []
            ways += [[times(x, Z) for x in known.terms]] if Z.shape.rows == cols else []
            for products in (way for way in ways if way[0].shape == wanted.shape):
                chains = [multiplied_out(board, _with_names_opened(board, x)) for x in products]
                difference = minus(chains[0].end, chains[1].end)
                if any(board.routine.alike(wanted, x) for x in (difference, negative(difference))):
                    board.idea("multiply the hypothesis by a matrix that makes its outer factors cancel")
                    for chain in chains:
                        board.write(chain)
                    return board.state(fact, f"the two products are equal, since {quoted(known)}")
    raise NoWay
