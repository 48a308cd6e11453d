from flint import fmpq

from proofs_checks.algebra.budget import SearchMeter
from proofs_checks.prover.gram_program import GramProgram, factorise, solve
from proofs_checks.prover.limits import FULL


def quartic(*coefficients):
    """A polynomial in x, lowest power first, as a Gram program over 1, x and x^2."""
    columns = {(i, j): {i + j: fmpq(1 if i == j else 2)} for j in range(3) for i in range(j + 1)}
    target = {power: fmpq(c) for power, c in enumerate(coefficients) if c}
    return GramProgram([[0, 1, 2]], columns, target, SearchMeter(FULL))


def expanded(squares):
    total = [fmpq(0)] * 5
    for weight, vector in squares:
        assert weight > 0
        for i, c in vector.items():
            for j, d in vector.items():
                total[i + j] += weight * c * d
    return total


def test_a_solution_on_the_boundary_of_the_cone_is_found_exactly():
    assert expanded(solve(quartic(1, -4, 6, -4, 1))) == [1, -4, 6, -4, 1]


def test_a_solution_inside_the_cone_is_found_exactly():
    assert expanded(solve(quartic(2, 1, -1, 1, 3))) == [2, 1, -1, 1, 3]


def test_a_polynomial_that_is_negative_by_a_hair_is_no_sum_of_squares():
    assert solve(quartic(1 - fmpq(1, 10**12), -4, 6, -4, 1)) is None


def test_a_zero_pivot_with_a_nonzero_row_is_not_semidefinite():
    assert factorise({(0, 1): fmpq(1), (1, 1): fmpq(5)}, SearchMeter(FULL)) is None
