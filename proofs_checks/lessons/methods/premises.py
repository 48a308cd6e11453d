"""What the hypotheses give a calculation, and the names that it is likely to want."""

from contextlib import suppress
from fractions import Fraction

from proofs_checks.algebra.equations import as_equations
from proofs_checks.algebra.relevance import relevant_hypotheses
from proofs_checks.kernel.setting import Setting
from proofs_checks.lessons.derivation.reasons import since
from proofs_checks.lessons.methods.linear import coefficient
from proofs_checks.lessons.methods.orders import Order, evaluated
from proofs_checks.lessons.prose import listed
from proofs_checks.lessons.working.board import Board, Chain, NoWay, quoted
from proofs_checks.lessons.working.calculator import folded, multiplied_out
from proofs_checks.lessons.working.expanding import TooLong
from proofs_checks.lessons.working.identities import inverted
from proofs_checks.lessons.working.notation import (
    Monomial,
    block,
    call,
    cells_of,
    count,
    covariance,
    equal,
    eye,
    flip,
    holds_any,
    is_open,
    mean,
    meaning,
    minus,
    monomial,
    negative,
    ones,
    over,
    plus,
    replaced,
    times,
    visible,
    zero,
)
from proofs_checks.lessons.working.vectors import vectorised
from theory.language import (
    ONE,
    Distribution,
    Fact,
    Inclusion,
    Independence,
    Problem,
    Property,
    Quantified,
    Relation,
    Shape,
    Size,
    Term,
    subterms,
    terms_of,
)
from theory.language.binders import free_names
from theory.language.builders import is_zero, summands
from theory.language.operators import DERIVATIVES


def describe_response(board: Board) -> None:
    facts = board.link.conclusions
    if board.response and any(is_open(*x.terms) or isinstance(x, Distribution | Independence) for x in facts):
        name, variable = board.response
        y, (m, V) = variable.term, variable.law
        moments = f"{quoted(equal(mean(y), m))} and {quoted(equal(covariance(y), V))}"
        law = f"{quoted(y)} is normal, with {moments}" if variable.normal else f"we have {moments}"
        board.say(f"Since {quoted(equal(y, name.args[0]))}, {law}.")


def anticipate(board: Board) -> None:
    """Names for the projectors that the claim writes out, which are brought in only if a line uses them."""
    parts = subterms(terms_of([*board.link.conclusions, *board.link.premises]))
    found = []
    for part in parts:
        word = monomial(meaning(part.args[0])).word if part.op == "inverse" else ()
        if (
            len(word) == 2
            and word[0] == flip(word[1])
            and word[1].op in ("var", "ref")
            and not free_names([part]) & board.scope.random
        ):
            found.append((times(word[1], part, word[0]), "HPQ"))
        elif part.op == "ref" and meaning(part).op == "block" and meaning(part).value == (1, 2):
            _columns(board, part)
        elif part.op == "ginv":
            A = part.args[0]
            board.learn(equal(times(A, part, A), A), "the definition of a generalised inverse")
        elif part.op == "pinv":
            A = part.args[0]
            for left, right in ((times(A, part, A), A), (times(part, A, part), part)):
                board.learn(equal(left, right), "a Penrose condition")
            for P in (times(A, part), times(part, A)):
                board.learn(equal(board.neat(flip(P)), P), "a Penrose condition")
    sizes = [
        x.args[0].shape.rows if x.op == "sum" else x.shape.rows for x in parts if x.op in ("sum", "ones")
    ]
    if free_names(parts):  # or else the claim may be one of the facts about the centring matrix
        for n in dict.fromkeys(sizes):
            _centring(board, n)
    for term, wishes in found:
        if (name := board.name(term, wishes)) not in board.names:
            board.names.append(name)


def _columns(board: Board, X: Term) -> None:
    """Where the claim picks blocks by I and 0, each group of columns of X is X times such blocks."""
    written = subterms(terms_of(board.link.conclusions))
    if any(x.op == "block" and any(y.op == "zeros" for y in x.args) for x in written):
        for group in meaning(X).args:
            picks = [
                [eye(x.shape.cols) if x is group else zero(Shape(x.shape.cols, group.shape.cols))]
                for x in meaning(X).args
            ]
            board.learn(equal(group, times(X, block(picks))))


def _centring(board: Board, n: Size) -> None:
    """The matrix that subtracts the mean. If it is ours, the sentence that brings it in says what it does."""
    one = ones(n)
    C = board.centring[n] = board.name(minus(eye(n), over(times(one, flip(one)), count(n))), "CMQ")
    if C in board.helpers:
        board.names.append(C)
        facts = [
            equal(times(C, C), C),
            equal(times(C, one), zero(one.shape)),
            equal(call("tr", C), count(n - ONE)),
        ]
        board.helpers[C] = (
            f"Let {quoted(equal(C, C.args[0]))} be the centring matrix, "
            "which subtracts from a vector its mean. "
            f"It is symmetric and, since {quoted(equal(times(flip(one), one), count(n)))}, "
            f"{listed(map(quoted, facts))}."
        )
        for fact in facts:
            board.learn(fact)


def balanced(board: Board, difference: Term) -> Relation:
    """That a term is 0, without fractions or a common factor, and with its negative terms on the right."""
    parts = [monomial(x) for x in summands(board.expander.expanded(difference, difference.shape.is_scalar))]
    below = [x for one in parts for x in one.below]
    multiple = [x for x in dict.fromkeys(below) for _ in range(max(one.below.count(x) for one in parts))]
    parts = [monomial(board.neat(times(*multiple, one.term))) for one in parts]
    shared = [
        x for x in dict.fromkeys(parts[0].above) for _ in range(min(one.above.count(x) for one in parts))
    ]
    divisor = Monomial(
        Fraction(min(abs(one.weight) for one in parts) or 1),
        tuple(x for x in shared if _is_positive(board, x)),
    )
    terms = [board.neat(over(one.term, divisor.term)) for one in parts]
    nothing = zero(difference.shape)
    left = plus(nothing, *(x for x in terms if x.op != "neg"))
    right = plus(nothing, *(negative(x) for x in terms if x.op == "neg"))
    return equal(right, left) if is_zero(left) else equal(left, right)


def _is_positive(board: Board, scalar: Term) -> bool:
    return scalar.op == "size" or Property(scalar, "positive") in board.scope.hypotheses


def _worked_out(board: Board, fact: Relation) -> Term:
    """The difference of the sides, after the lines that take out their moments."""
    return minus(*(evaluated(board, side) for side in fact.terms))


def _cleared(board: Board, fact: Relation) -> Relation:
    """Without the inverse of a declared matrix that starts, or ends, every term."""
    difference = minus(*fact.terms)
    words = [monomial(x).word for x in summands(board.expander.expanded(difference))]
    ends = [{inverted(word[end]) if word else None for word in words} for end in (0, -1)]
    before, after = ([x for x in found if x and len(found) == 1] for found in ends)
    if not before and not after:
        return fact
    return balanced(board, multiplied_out(board, Chain(times(*before, difference, *after))).end)


def _equation(board: Board, fact: Relation) -> None:
    if any(holds_any(x, DERIVATIVES) for x in fact.terms):
        board.hint("work out the derivative, and solve the equation that it gives")
    difference = _worked_out(board, fact)
    if (products := vectorised(board, difference)) != difference:
        products = folded(board, products)
        board.write(Chain(difference).then(products, "write the sums as matrix products"))
    plain = balanced(board, products)
    board.state(plain, f"since {quoted(fact)}")
    if (cleared := _cleared(board, plain)) != plain:
        board.learn(plain, "from above")
        board.state(plain := cleared, "multiply by the matrix that is inverted, on each side where it stands")
    board.learn(plain, "from above")


def _identity(board: Board, fact: Quantified) -> None:
    """An equation that holds for every vector holds coefficient by coefficient."""
    equation, *others = fact.body.facts
    if others or fact.quantifier != "all" or not isinstance(equation, Relation) or equation.op != "=":
        raise NoWay
    difference = _worked_out(board, equation)
    while names := [
        x for x in visible(difference) if x.op == "ref" and free_names([x]) & free_names(fact.bound)
    ]:
        difference = replaced(difference, lambda x: x.args[0] if x in names else None)
    if any(x.shape.cols is not ONE or x.op != "var" for x in fact.bound):
        raise NoWay
    # It gives way to the idea of what follows, but to no other hint.
    board.page.hints.insert(
        0, "an equation that is linear in a vector holds for every value only if the coefficients agree"
    )
    constant = board.neat(replaced(difference, lambda x: zero(x.shape) if x in fact.bound else None))
    found = [
        (
            constant,
            f"put {' and '.join(quoted(equal(x, zero(x.shape))) for x in fact.bound)} in the hypothesis",
        )
    ]
    found += [
        (
            coefficient(difference, x),
            f"comparing coefficients, since the hypothesis holds for every {quoted(x)}",
        )
        for x in fact.bound
    ]
    for term, reason in found:
        if not is_zero(board.neat(term)):
            board.state(plain := balanced(board, term), reason)
            board.learn(plain, "from above")


def _inclusion(board: Board, fact: Inclusion) -> None:
    A, B = fact.terms
    solution = times(Term("pinv", (B,), None, Shape(B.shape.cols, B.shape.rows)), A)
    kind = "vector" if A.shape.cols is ONE else "matrix"
    sentence = (
        f"Since {quoted(fact)}, there is a {kind} `@` with "
        f"`{quoted(A)[1:-1]} = {quoted(times(B, Term('name', value='@', shape=solution.shape)))[1:-1]}`."
    )
    name = board.name(solution, "cauw" if kind == "vector" else "KLT", sentence)
    board.learn(equal(A, times(B, name)))


def _by_blocks(board: Board, equation: Relation) -> list[Relation]:
    """That a product of block matrices is I, one block at a time."""
    product = replaced(equation.left, lambda x: meaning(x) if meaning(x).op == "block" else None)
    product = board.expander.blockwise(product)
    if equation.right.op != "identity" or not holds_any(equation.left, ["block"]):
        return [equation]
    return [
        equal(board.neat(cell), eye(cell.shape.rows) if i == j else zero(cell.shape))
        for i, row in enumerate(cells_of(product))
        for j, cell in enumerate(row)
        if j >= i  # the others are their transposes
    ]


def _assume(board: Board, fact: Fact, is_premise: bool) -> None:
    match fact:
        case Relation() if not is_open(*fact.terms):
            by_blocks = [board.neat(board.expander.blockwise(x)) for x in fact.terms]
            if holds_any(fact.right, ["diag"]) and not any(holds_any(x, ["block"]) for x in by_blocks):
                board.learn(fact.with_terms(by_blocks), "by hypothesis, with the blocks multiplied out")
            else:
                board.learn(fact, "by hypothesis")
        case Relation(op="=") if is_premise:
            _equation(board, fact)
        case Relation() if is_premise and fact.op != "!=":
            order = Order(fact)
            plain = order.like(evaluated(board, order.large), evaluated(board, order.small))
            board.state(plain, "by hypothesis")
            board.learn(plain, "from above")
        case Property():
            board.learn(fact, "by hypothesis")
            for equation in as_equations(fact, board.scope):
                for part in _by_blocks(board, equation):
                    if not board.routine.same(*part.terms):
                        board.learn(part, since([fact]))
        case Inclusion():
            _inclusion(board, fact)
        case Quantified():
            _identity(board, fact)
        case Independence(terms=(u, v)) if is_premise and board.degree(u) == board.degree(v) == 1:
            C = covariance(u, v)
            board.state(equal(C, zero(C.shape)), "independent vectors are uncorrelated")
            _equation(board, equal(C, zero(C.shape)))


def assume(board: Board) -> None:
    """Those that hold moments or derivatives are worked out first, in lines."""
    stated = (*board.scope.hypotheses, *board.link.premises)
    for fact in dict.fromkeys(relevant_hypotheses(Setting(board.claim, board.link))):
        if fact in stated:
            before = board.page.copy()
            with suppress(NoWay, TooLong, Problem):
                _assume(board, board.renamed(fact), fact in board.link.premises)
                continue
            board.page = before
