import pytest
from flint import arb, arb_mat, fmpq, fmpq_mat

from proofs_checks.exact import Undecided, enclosures
from proofs_checks.exact import matrices as mx

TURN = fmpq_mat([[1, 2, 2], [2, 1, -2], [2, -2, 1]]) / 3
SPECTRA = [(2, 2, 2), (3, 3, 1), (5, 1, 1), (1, 0, 0), (0, 0, 0), (10**14, 1, fmpq(1, 10**14)), (1, 2, 3)]


@pytest.fixture(autouse=True)
def _precisely():
    with enclosures.precisely():
        yield


def turned(spectrum):
    return TURN * mx.diagonal(list(spectrum)) * TURN.transpose()


def irrational(matrix):
    return arb_mat(matrix) * arb(2).sqrt()


@pytest.mark.parametrize("spectrum", SPECTRA)
def test_nested_roots_are_enclosed_closely_at_ties_and_zeros(spectrum):
    twice = enclosures.root(enclosures.root(irrational(turned(x**4 for x in spectrum))))
    error = twice - arb_mat(turned(spectrum)) * arb(2).root(8)
    assert all(x.contains(0) and x.rad() < 1e-20 * (max(spectrum) or 1) for x in error.entries())


@pytest.mark.parametrize("spectrum", SPECTRA)
@pytest.mark.parametrize("sign", [1, -1])
def test_the_largest_eigenvalue_of_an_enclosure_is_enclosed_closely(spectrum, sign):
    found = enclosures.largest_eigenvalue(irrational(turned(spectrum) * sign))
    error = found - arb(max(sign * x for x in spectrum)) * arb(2).sqrt()
    assert error.contains(0) and error.rad() < 1e-80


def test_a_large_enclosure_is_taken_by_blocks_or_left_undecided():
    exact = mx.block_diagonal([turned((3, 3, 1))] * 20)
    error = enclosures.root(irrational(exact * exact)) - arb_mat(exact) * arb(2).root(4)
    assert all(x.contains(0) and x.rad() < 1e-40 for x in error.entries())
    with pytest.raises(Undecided):
        enclosures.root(irrational(fmpq_mat(60, 60, [1] * 3600)))
