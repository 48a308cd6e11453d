"""Roots, eigenvalues and signs: exact where they are rational, and rigorous enclosures elsewhere.

A ball has 384 bits. A root or an extreme eigenvalue of one is guessed by an iteration and then checked, so
ties cost no more. An order is decided by the signs of the coefficients of the characteristic polynomial.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

from flint import acb_mat, arb, arb_mat, arb_poly, ctx, fmpq, fmpq_mat, fmpq_poly

from proofs_checks.exact import matrices as mx
from proofs_checks.exact.instance import Undecided
from proofs_checks.exact.matrices import Matrix, Number

PRECISION = 384  # bits; fewer would only leave more undecided
_MOST_EIGENVALUES = 40  # in one diagonal block
_MOST_EXPONENT = 1 << 22
_MOST_STEPS = 40  # of the iteration for a root, which takes about ten


def precisely() -> Any:
    """The context in which enclosures are computed."""
    return ctx.workprec(PRECISION)


def rational(point: Number) -> fmpq:
    """The midpoint of a ball."""
    if not point.is_finite():
        raise Undecided("an enclosure is unbounded")
    mantissa, exponent = point.mid().man_exp()
    if abs(exponent) > _MOST_EXPONENT:
        raise Undecided("an enclosure is out of range")
    return fmpq(mantissa) * fmpq(2) ** int(exponent)


def midpoint(matrix: Matrix) -> Matrix:
    """An exact matrix in or near an enclosure; an exact matrix is its own."""
    if mx.is_exact(matrix):
        return matrix
    return fmpq_mat(*mx.shape(matrix), [rational(x) for x in matrix.entries()])


def _total(matrix: Matrix) -> Number:
    """An exact bound on the spectral norm of an enclosure."""
    total: Number = sum(x.abs_upper() for x in matrix.entries())
    return total.upper()


def symmetric_centre(matrix: Matrix) -> tuple[Matrix, fmpq]:
    """An exact symmetric C, and a bound on the spectral norm of (A + A') / 2 - C."""
    half = (matrix + matrix.transpose()) / 2
    centre = midpoint(half)
    centre = (centre + centre.transpose()) / 2
    return centre, rational(_total(half - arb_mat(centre)))


def is_zero(matrix: Matrix) -> bool | None:
    if mx.is_exact(matrix):
        return mx.is_zero(matrix)
    entries = matrix.entries()
    if any(x > 0 or x < 0 for x in entries):
        return False
    return all(x.is_zero() for x in entries) or None


def form_is_semidefinite(matrix: Matrix, strictly: bool) -> bool | None:
    """Whether the symmetric part of an enclosure is semidefinite, or definite."""
    centre, radius = symmetric_centre(matrix)
    slack = mx.eye(matrix.nrows()) * radius
    if mx.is_semidefinite(centre - slack, strictly):
        return True
    return None if mx.is_semidefinite(centre + slack, strictly) else False


def real_roots(polynomial: Any) -> list[Number]:
    """The distinct real roots, each exact if it is rational."""
    roots = []
    for factor, _ in polynomial.factor()[1]:
        if factor.degree() == 1:
            roots.append(-fmpq(factor[0]) / factor[1])
        elif factor.degree() == 2:
            centre = -fmpq(factor[1]) / (2 * factor[2])
            if (square := centre * centre - fmpq(factor[0]) / factor[2]) > 0:
                # The root that would cancel comes from the product of the two.
                far = arb(centre) + arb(square).sqrt() * (1 if centre > 0 else -1)
                roots += [far, arb(centre * centre - square) / far]
        else:
            roots += [root.real for root, _ in factor.complex_roots() if root.imag.is_zero()]
    return roots


def _eigenvalues(matrix: Matrix) -> list[Number]:
    """The distinct eigenvalues of an exact symmetric matrix."""
    polynomial = matrix.charpoly()
    if polynomial.degree() > _MOST_EIGENVALUES:
        polynomial //= polynomial.gcd(polynomial.derivative())
        if polynomial.degree() > _MOST_EIGENVALUES:
            raise Undecided("a matrix has too many distinct eigenvalues")
    return real_roots(polynomial)


def _require_small(block: Matrix) -> None:
    if block.nrows() > _MOST_EIGENVALUES:
        raise Undecided("an irrational matrix is too large")


def approximate_eigenvalues(matrix: Matrix) -> list[fmpq]:
    _require_small(matrix)
    with precisely():
        return [rational(x.real) for x in acb_mat(arb_mat(matrix)).eig(algorithm="approx")]


def _checked_eigenvalue(matrix: Matrix) -> Number:
    """The largest, guessed and then bracketed exactly. Isolating roots is slow where they nearly tie."""
    guess = max(x for block in mx.diagonal_blocks(matrix) for x in approximate_eigenvalues(block))
    identity = mx.eye(matrix.nrows())
    margin = rational(_total(arb_mat(matrix))) / 2 ** (PRECISION - 32)
    above, below = (identity * (guess + sign * margin) - matrix for sign in (1, -1))
    if not mx.is_semidefinite(above) or mx.is_semidefinite(below, strictly=True):
        raise Undecided("an eigenvalue was not found")
    return arb(guess) + arb(0, arb(margin).upper())


def largest_eigenvalue(matrix: Matrix) -> Number:
    """Of a symmetric matrix. By Weyl's inequality it moves no further than the matrix does."""
    if not mx.is_exact(matrix):
        centre, radius = symmetric_centre(matrix)
        return _checked_eigenvalue(centre) + arb(0, arb(radius).upper())
    roots = [x for block in mx.diagonal_blocks(matrix) for x in _eigenvalues(block)]
    exact = max((root for root in roots if type(root) is fmpq), default=None)
    if exact is not None and all(root < arb(exact) for root in roots if type(root) is arb):
        return exact
    largest = arb(roots[0])
    for root in roots[1:]:
        largest = largest.max(arb(root))
    return largest


def number_root(number: Number) -> Number:
    """The square root of a number that is known to be nonnegative."""
    if type(number) is arb:
        return number.nonnegative_part().sqrt()
    if number.p.is_square() and number.q.is_square():
        return fmpq(number.p.isqrt(), number.q.isqrt())
    return arb(number).sqrt()


def _root_from(coefficients: list[Number], matrix: Matrix) -> Matrix:
    """R from g(R) = 0 and R^2 = A: with g(x) = e(x^2) + x o(x^2), R = -o(A)^-1 e(A)."""
    identity = type(matrix)(mx.eye(matrix.nrows()))
    even, odd = identity * 0, identity * 0
    for coefficient in reversed(coefficients[::2]):
        even = even * matrix + identity * coefficient
    for coefficient in reversed(coefficients[1::2]):
        odd = odd * matrix + identity * coefficient
    try:
        return -odd.solve(even)
    except ZeroDivisionError:
        raise Undecided("the enclosure of a root is too wide") from None


def _by_blocks(function: Callable[[Matrix], Matrix], matrix: Matrix) -> Matrix:
    """A function of an exact symmetric matrix, from its values at the diagonal blocks."""
    groups = mx.components(matrix)
    together = mx.block_diagonal([function(mx.part(matrix, group, group)) for group in groups])
    order = [i for group in groups for i in group]
    places = sorted(range(len(order)), key=order.__getitem__)
    return mx.part(together, places, places)


def _approximate_root(matrix: Matrix) -> Matrix:
    """Of an exact definite matrix, by the scaled iteration of Denman and Beavers. Ties do not slow it."""
    _require_small(matrix)
    tolerance = arb(2) ** -(PRECISION // 2)  # the next step would change it by the square of this
    with ctx.workprec(3 * PRECISION):
        identity = arb_mat(mx.eye(matrix.nrows()))
        pair = arb_mat(matrix).mid(), identity  # these tend to the root and its inverse
        for _ in range(_MOST_STEPS):
            inverses = [x.solve(identity, algorithm="approx") for x in pair]
            ratio = _total(inverses[0] * inverses[1]) / _total(pair[0] * pair[1])
            scale, last = ratio.root(4).mid(), pair[0]
            pair = (
                ((pair[0] * scale + inverses[1] / scale) / 2).mid(),
                ((pair[1] * scale + inverses[0] / scale) / 2).mid(),
            )
            if _total(pair[0] - last) < tolerance * _total(last):
                break
    return pair[0] * 1  # rounded to the usual precision


def _enclosed_root(matrix: Matrix) -> Matrix:
    """Checks a guess R: for semidefinite A and R, |sqrt(A) - R| <= sqrt(|A - R^2|) in the spectral norm."""
    size, (centre, radius) = matrix.nrows(), symmetric_centre(matrix)
    shift = 2 * radius + rational(_total(matrix)) / 2**PRECISION
    try:
        near = _by_blocks(_approximate_root, centre + mx.eye(size) * shift) if shift else matrix
    except ZeroDivisionError:
        raise Undecided("a root was not found") from None
    if not mx.is_semidefinite(guess := midpoint(near + near.transpose()) / 2):
        raise Undecided("a root was not found")
    error = arb(0, _total(matrix - arb_mat(guess * guess)).sqrt().upper())
    return arb_mat(guess) + arb_mat(size, size, [error] * size**2)


def root(matrix: Matrix) -> Matrix:
    """The semidefinite root of a matrix that is known to be symmetric and semidefinite."""
    size = matrix.nrows()
    if size == 1:
        return mx.scalar(number_root(matrix[0, 0]))
    if not mx.is_exact(matrix):
        return _enclosed_root(matrix)
    if len(mx.components(matrix)) > 1:
        return _by_blocks(root, matrix)
    if mx.is_zero(mx.off_diagonal(matrix)):
        return mx.block_diagonal([mx.scalar(number_root(matrix[i, i])) for i in range(size)])
    if (exact := rational_root(matrix)) is not None:
        return exact
    roots = [arb(number_root(x)) for x in _eigenvalues(matrix)]
    return _root_from(arb_poly.from_roots(roots).coeffs(), arb_mat(matrix))


def rational_root(matrix: Matrix) -> Matrix | None:
    """The semidefinite root of an exact semidefinite matrix, if it is rational.

    With p the characteristic polynomial, it is so just when no factor of p(x^2) has roots of both signs.
    """
    coefficients = [x for coefficient in matrix.charpoly().coeffs() for x in (coefficient, 0)]
    annihilator = fmpq_poly([1])
    for factor, _ in fmpq_poly(coefficients).factor()[1]:
        own = factor.numer().coeffs()
        if own[0] == 0 or all(a * b < 0 for a, b in pairwise(own)):
            annihilator *= factor
        elif not all(a * b > 0 for a, b in pairwise(own)):
            return None
    return _root_from(annihilator.coeffs(), matrix)


def nearby(matrix: Matrix) -> Matrix:
    """An exact matrix itself, and for an enclosure a short rational near it."""
    if mx.is_exact(matrix):
        return matrix
    return fmpq_mat(*mx.shape(matrix), [mx.nearest(x * 64) / 64 for x in midpoint(matrix).entries()])
