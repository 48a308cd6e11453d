"""Each tactic and extension earns its place: one claim of moves.claims is proved with it and not without."""

from pathlib import Path

import pytest

from proofs_checks.kernel import verify
from proofs_checks.prover import FULL, LIGHT, Stuck, link, prove
from proofs_checks.prover.tactics import STRATEGY
from theory import load
from theory.language import core_of

CLAIMS = {claim.name: claim for claim in load(Path(__file__).with_name("moves.claims")).claims}
# Other moves, or the methods, get there in the end, but not on the budget that repairs have.
SHORT_CUTS = {
    "absolute_values",
    "by_comparing_squares_semidefinite",
    "by_contradiction_invertible",
    "by_null_space_invertible",
    "by_positive_factors_semidefinite",
    "by_scalar_factors_semidefinite",
    "diagonals_commute",
    "eigenvectors",
    "equal_roots",
    "ordered_inverses",
    "signs",
}
# The methods get there too, by a longer way, so they are left out.
REACHED_BY_METHODS = {
    "by_cases_invertible",
    "by_cases_zero",
    "by_schur_complement_invertible",
    "determinant_bounds",
    "eigenvalue_laws",
    "index_laws",
}


def name(move):
    return move.function.__qualname__.partition(".")[0]


MOVES = {f"{name(move)}_{kind}": move for kind, moves in STRATEGY.tactics.items() for move in moves}
MOVES |= {name(move): move for move in STRATEGY.extensions}


def conditions(claim, budget):
    """None if no proof is found."""
    try:
        return verify(claim, prove(claim, budget)).conditions
    except Stuck:
        return None


def test_there_is_one_claim_for_each_move():
    assert sorted(CLAIMS) == sorted(MOVES)


@pytest.mark.parametrize("title", MOVES)
def test_its_claim_is_proved_with_it_and_not_without(title, monkeypatch):
    claim, budget = core_of(CLAIMS[title]), LIGHT if title in SHORT_CUTS else FULL
    if title in REACHED_BY_METHODS:
        for way in ("_planned", "_generalised"):
            monkeypatch.setattr(link.LinkSearch, way, lambda search, goal: None)
    found = conditions(claim, budget)
    assert found is not None

    def others(moves):
        return [move for move in moves if move is not MOVES[title]]

    tactics = {kind: others(moves) for kind, moves in STRATEGY.tactics.items()}
    monkeypatch.setattr(
        link, "STRATEGY", STRATEGY._replace(tactics=tactics, extensions=others(STRATEGY.extensions))
    )
    without = conditions(claim, budget)
    assert without is None or len(without) > len(found)
