"""The spectral theorem and the order of the eigenvalues, at matrices whose spectra are known."""

from itertools import product

import pytest
from flint import fmpq, fmpq_mat

from proofs_checks.exact import Instance
from proofs_checks.exact import matrices as mx
from proofs_checks.kernel import Rejected
from proofs_checks.kernel.functions import place
from proofs_checks.kernel.indices import index
from proofs_checks.kernel.replay import read_lemma
from proofs_checks.kernel.rules import RULES, Theorem
from proofs_checks.kernel.setting import Setting
from proofs_checks.kernel.spectra import position
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, injections
from theory.language import ONE

ROTATION = fmpq_mat([[1, 2, 2], [2, 1, -2], [2, -2, 1]]) / 3
SKEW = fmpq_mat([[0, 1, 0], [-1, 0, 2], [0, -2, 0]])


@pytest.fixture
def setting():
    claim = read_lemma("let A : 3 x 3\nclaim 1 = 1")
    return Setting(claim, claim.statement.links[0])


def test_the_symmetric_part_is_diagonal_in_its_eigenbasis(meaning, setting):
    A = ROTATION * mx.diagonal([-1, 4, 2]) * ROTATION.transpose() + SKEW
    at = meaning(setting.algebra, Instance({}, {"A": A}))
    for part in (0, 1):
        assert at.holds(RULES["spectral_theorem"][0](setting, setting.variable("A"), part))


@pytest.mark.parametrize("spectrum", [(-1, 4, 2), (1, 1, 0), (0, 3, 0), (2, 2, 2)])
def test_the_order_counts_the_eigenvalues_on_either_side(meaning, setting, spectrum):
    A = ROTATION * mx.diagonal(list(spectrum)) * ROTATION.transpose() + SKEW
    at = meaning(setting.algebra, Instance({}, {"A": A}))
    ordered = sorted(spectrum, reverse=True)
    for (j, unit), part in product(enumerate(injections(setting.algebra, [ONE] * 3)), (0, 1)):
        theorem = RULES["eigenvalue_order_theorem"][0](setting, setting.variable("A"), unit, part)
        ties = ordered[j + 1 :] if part else ordered[:j]
        assert at(position(unit))[0, 0] == j + 1
        assert at(theorem.poly)[0, 0] == fmpq(ties.count(ordered[j]))


def test_only_the_place_of_an_index_is_whole(setting):
    def whole(column):
        return RULES["whole"][0](
            setting, *(Theorem(kind, place(column)) for kind in (SEMIDEFINITE, INVERTIBLE))
        )

    e = index(setting.algebra, 0, setting.variable("A").rows)
    assert whole(e).poly == place(e) - setting.algebra.number(1)
    with pytest.raises(Rejected, match="are whole"):
        whole(setting.variable("A") * e)
