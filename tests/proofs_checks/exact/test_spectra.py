"""The column of eigenvalues is exact where it is rational, and encloses it elsewhere."""

import numpy as np
import pytest
from flint import arb, arb_mat, fmpq, fmpq_mat

from proofs_checks.exact import Search, enclosures
from proofs_checks.exact import matrices as mx
from proofs_checks.exact.spectra import descending, eigenvalue_column
from theory import parse

ROTATION = fmpq_mat([[1, 2, 2], [2, 1, -2], [2, -2, 1]]) / 3


def test_rational_eigenvalues_are_exact_repeated_and_largest_first():
    A = ROTATION * mx.diagonal([fmpq(-1, 3), 5, fmpq(-1, 3)]) * ROTATION.transpose()
    assert eigenvalue_column(A) == fmpq_mat([[5], [fmpq(-1, 3)], [fmpq(-1, 3)]])
    assert eigenvalue_column(fmpq_mat(2, 2)) == fmpq_mat(2, 1)


def test_a_rational_eigenvalue_keeps_its_place_among_irrational_ones():
    with enclosures.precisely():
        first, second, third = descending(fmpq_mat([[2, 1, 0], [1, 1, 0], [0, 0, 1]]))
        assert first.overlaps((3 + arb(5).sqrt()) / 2)
        assert second == fmpq(1)
        assert third.overlaps((3 - arb(5).sqrt()) / 2)
        assert first.rad() < 1e-90


@pytest.mark.parametrize("seed", range(20))
def test_the_eigenvalues_agree_with_numpy(seed):
    half = np.random.default_rng(seed).integers(-2, 3, (1 + seed % 5,) * 2)
    A = np.kron(half + half.T, np.eye(1 + seed % 2, dtype=int))
    with enclosures.precisely():
        for matrix in (fmpq_mat(A.tolist()), arb_mat(A.tolist()) * arb(3).sqrt() / arb(3).sqrt()):
            assert list(map(float, descending(matrix))) == pytest.approx(np.linalg.eigvalsh(A)[::-1])


def test_the_eigenvalues_of_an_enclosure_cover_those_of_all_its_members():
    with enclosures.precisely():
        top, bottom = descending(arb_mat([[1, arb(0, 0.25)], [arb(0, 0.25), 1]]))
    assert top.contains(1.25)
    assert bottom.contains(0.75)


def search(statement):
    [claim] = parse(f"let A, B : n x n, symmetric\nlet j : index of n\nclaim {statement}").claims
    return Search(claim, claim.statement.links[0], work=20_000).run("thorough")


@pytest.mark.parametrize(
    "statement",
    [
        "eig(A + B) = eig(A) + eig(B)",
        "eig(-A) = -eig(A)",
        "eig(A A)[j] = eig(A)[j]^2",
        "eig(A) = eig(B) => A = B",
        "eig(A)[1] = lmin(A)",
    ],
)
def test_a_false_claim_on_eigenvalues_is_refuted(statement):
    assert search(statement).counterexample


def test_an_equation_between_eigenvalues_has_instances_with_rational_spectra():
    found = search("eig(A + I) = eig(A) + ones(n)")
    assert not found.counterexample
    assert found.instances > 20
