"""Derivatives, by differentials: the first-order change of a formula, and then its coefficient."""

from collections.abc import Callable

from proofs_checks.lessons.methods.linear import coefficient
from proofs_checks.lessons.prose import listed
from proofs_checks.lessons.working.board import Board, Chain, NoWay, quoted
from proofs_checks.lessons.working.calculator import folded, simplified
from proofs_checks.lessons.working.notation import (
    UNIT,
    call,
    eye,
    flip,
    holds_any,
    inverse,
    is_squared_norm,
    length,
    meaning,
    minus,
    negative,
    over,
    plus,
    power,
    selected,
    times,
    visible,
    with_args,
    zero,
)
from theory.language import ONE, Shape, Term
from theory.language.binders import free_names
from theory.language.builders import is_zero, number
from theory.language.operators import DERIVATIVES, MOMENTS

IDEA = "find the first-order change of the formula, and read the derivative off its coefficient"
_INVERSE, _JACOBI = "the rule for an inverse", "Jacobi's formula"
# Why each holds, said once in a proof.
_RULES = {
    _INVERSE: "Differentiating `A A^-1 = I` shows that when a matrix `A` changes by `D`, "
    "its inverse changes to first "
    "order by `-A^-1 D A^-1`.",
    _JACOBI: "When a matrix `A` changes by `D`, its determinant becomes `det(A) det(I + A^-1 D)`, "
    "and only the "
    "diagonal of the second factor counts to first order. So `det(A)` changes by `det(A) tr(A^-1 D)`, and "
    "its logarithm by `tr(A^-1 D)`: this is Jacobi's formula.",
}
NAMED_FUNCTION = 12  # symbols of a function that is written out in a sentence


class _Differential:
    """The change of terms when `x` changes by `step`, and the `rules` that were used."""

    def __init__(self, board: Board, x: Term, step: Term) -> None:
        self.board, self.x, self.step = board, x, step
        self.rules: dict[str, None] = {}

    def _moves(self, term: Term) -> bool:
        return self.x.value in free_names([term])

    def _by(self, rule: str, term: Term) -> Term:
        self.rules[rule] = None
        if rule in _RULES and _RULES[rule] not in self.board.page.passages:
            self.board.say(_RULES[rule])
        return term

    def __call__(self, term: Term) -> Term:
        if not self._moves(term):
            return zero(term.shape)
        if term == self.x:
            return self.step
        A, B = term.args[0], term.args[-1]
        if is_squared_norm(term):
            inner = times(flip(A.args[0]), self(A.args[0]))
            rule = "the chain rule for a squared norm"
            return self._by(rule, times(number(2), inner if inner.shape.is_scalar else call("tr", inner)))
        match term.op:
            case "ref":
                return self(A)
            case "add" | "block" | "neg" | "transpose" | "tr" | "diagvec":
                return with_args(term, map(self, term.args))
            case "select":
                return with_args(term, [self(A), *term.args[1:]])
            case "sum":
                return self._by("differentiating term by term", with_args(term, [A, self(B)]))
            case "mul" | "scale" | "kron" | "hadamard":
                if self._moves(A) and self._moves(B):
                    both = plus(with_args(term, [self(A), B]), with_args(term, [A, self(B)]))
                    return self._by("the product rule", both)
                return with_args(term, (self(x) if self._moves(x) else x for x in term.args))
            case "div" if not self._moves(B):
                return over(self(A), B)
            case "div":
                return self._by(
                    "the quotient rule", minus(over(self(A), B), over(times(A, self(B)), power(B, 2)))
                )
        return self._of_function(term, A)

    def _of_function(self, term: Term, A: Term) -> Term:
        match term.op:
            case "inverse":
                rule = _INVERSE
                return self._by(rule, negative(times(term, self(A), term)))
            case "det":
                rule = _JACOBI
                return self._by(rule, times(term, call("tr", times(inverse(A), self(A)))))
            case "log" if meaning(A).op == "det":
                M = meaning(A).args[0]
                rule = _JACOBI
                return self._by(rule, call("tr", times(inverse(M), self(M))))
            case "log":
                return self._by("the derivative of the logarithm", over(self(A), A))
            case "exp":
                return self._by("the chain rule", times(term, self(A)))
            case "norm" | "sqrt" if term.shape.is_scalar:
                square = self(A) if term.op == "sqrt" else self(power(term, 2))
                return self._by("the derivative of the square root", over(square, times(number(2), term)))
            case "power" if term.shape.is_scalar:
                return self._by(
                    "the chain rule", times(number(term.value), power(A, term.value - 1), self(A))
                )
            case "power":
                return self(times(*[A] * term.value))
        raise NoWay

    @property
    def reason(self) -> str:
        return f"by {listed(self.rules)}" if self.rules else f"as it is linear in {quoted(self.x)}"


def _adjoint(term: Term, step: Term, S: Term) -> Term:
    """G, such that tr(S' term) is tr(G' step), for a term that is linear in the step."""
    if step not in visible(term):
        return zero(step.shape)
    if term == step:
        return S
    A, B = term.args[0], term.args[-1]
    match term.op:
        case "add":
            return plus(*(_adjoint(arg, step, S) for arg in term.args))
        case "neg":
            return _adjoint(A, step, negative(S))
        case "div":
            return _adjoint(A, step, over(S, B))
        case "transpose":
            return _adjoint(A, step, flip(S))
        case "tr":
            return _adjoint(A, step, times(S, eye(A.shape.rows)))
        case "sum":
            return Term("sum", (A, _adjoint(B, step, S)), None, step.shape)
        case "select":
            rows, cols = (selected(eye(x.shape.rows), None, x) for x in term.args[1:])
            return _adjoint(A, step, times(rows, S, flip(cols)))
        case "mul":
            return (
                _adjoint(B, step, times(flip(A), S))
                if step in visible(B)
                else _adjoint(A, step, times(S, flip(B)))
            )
        case "scale":
            moving, fixed = (B, A) if step in visible(B) else (A, B)
            if fixed.shape.is_scalar:
                return _adjoint(moving, step, times(fixed, S))
            inner = times(flip(fixed), S)
            return _adjoint(moving, step, inner if inner.shape.is_scalar else call("tr", inner))
    raise NoWay


def _step(board: Board, x: Term) -> Term:
    """The change of x. One proof uses one name for it."""
    if x not in board.steps:
        board.steps[x] = board.variable(
            ("h", "delta", "u") if x.shape.cols is ONE else ("Delta", "H", "U"), x.shape
        )
    return board.steps[x]


def steps(
    board: Board,
    derivative: Term,
    worked: Callable[[Board, Term], Chain],
    value: Callable[[Board, Term], tuple[Term, str]],
) -> Chain:
    """From a derivative to its value. `worked` and `value` take out the moments and derivatives inside it."""
    (f, x), op, chain = derivative.args, derivative.op, Chain(derivative)
    if op == "hessian":
        gradient = value(board, Term("grad", (f, x), None, x.shape))[0]
        return chain.then(
            board.neat(_jacobian(board, gradient, x)[0]), f"differentiate the gradient in {quoted(x)}"
        )
    if holds_any(f, MOMENTS | DERIVATIVES):
        if f.op in DERIVATIVES:
            inner = value(board, f)[0]
        else:
            board.write(first := simplified(board, worked(board, f)))
            inner = first.end
        return chain.then(with_args(derivative, [inner, x]), "from above")
    if x.shape.is_scalar:
        d = _Differential(board, x, UNIT)
        slope = board.neat(d(f))
        how = f"differentiate in {quoted(x)}" + (f", {d.reason}" if d.rules else "")
        board.hint(
            "differentiate the equation that defines an inverse" if list(d.rules) == [_INVERSE] else how
        )
        return chain.then(slope, how)
    if op == "jacobian":
        matrix, reason = _jacobian(board, f, x)
        return chain.then(
            board.neat(matrix), f"the change in it is this matrix times that in {quoted(x)}, {reason}"
        )
    board.idea(IDEA)
    step = _step(board, x)
    d = _Differential(board, x, step)
    change = d(f)
    if is_zero(change):
        return chain.then(zero(x.shape), f"it does not depend on {quoted(x)}")
    gradient = folded(board, _adjoint(change, step, UNIT))

    def paired(G: Term) -> Term:
        return times(flip(G), step) if x.shape.cols is ONE else call("tr", times(flip(G), step))

    subject = quoted(f) if length(f) <= NAMED_FUNCTION else "the function"
    sentence = (
        f"Let {quoted(x)} change by {quoted(step)}, and let `@` be the first-order change in {subject}."
    )
    df = board.name(paired(derivative), ("df", "dg"), sentence)
    moved = (
        "a scalar equals its transpose"
        if x.shape.cols is ONE
        else "a trace is unchanged by transposing and by rotating"
    )
    board.write(Chain(df).then(_spread(board, change), d.reason).then(paired(gradient), moved))
    return chain.then(gradient, f"the gradient is the coefficient of {quoted(step)}")


def _spread(board: Board, change: Term) -> Term:
    """Neat, but with the two halves of a product rule still apart."""
    return plus(*map(board.neat, change.args)) if change.op == "add" else board.neat(change)


def _jacobian(board: Board, u: Term, x: Term) -> tuple[Term, str]:
    step = _step(board, x)
    d = _Differential(board, x, step)
    return _coefficient(board.neat(d(u)), step), d.reason


def _coefficient(change: Term, step: Term) -> Term:
    """As `coefficient`, and through sums over an index."""
    if change.op in ("add", "neg"):
        return Term(
            change.op,
            tuple(_coefficient(x, step) for x in change.args),
            None,
            Shape(change.shape.rows, step.shape.rows),
        )
    if change.op == "sum":
        inner = _coefficient(change.args[1], step)
        return Term("sum", (change.args[0], inner), None, inner.shape)
    return coefficient(change, step)
