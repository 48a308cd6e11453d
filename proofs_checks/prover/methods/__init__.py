"""Methods, which take a hard goal apart before the tactics see it, and the order in which they are tried.

Each part is proved with only the hypotheses and inverses that bear on it. Methods come first in a claim that
writes `eig`, and once one of them, other than a classic, has served the claim.

tests/benchmarks/methods.py counts the claims that need each.
"""

from proofs_checks.prover.methods import (
    bases,
    chords,
    classics,
    completing,
    consequences,
    eigenwise,
    hypotheses,
    interlacing,
    ky_fan,
    monotone,
    rank_one,
    ranks,
    ratios,
    sandwiches,
    spectral_mapping,
)
from proofs_checks.prover.methods.leading import follow
from proofs_checks.prover.methods.planning import Method, Planner

__all__ = ["METHODS", "Planner", "follow"]

METHODS: list[Method] = [
    consequences.by_a_known_order,
    sandwiches.by_dropping_outer_products,
    monotone.by_monotone_function,
    rank_one.by_farebrother,
    eigenwise.by_written_eigenvalues,
    interlacing.by_interlacing,
    ky_fan.by_ky_fan,
    spectral_mapping.by_entries_of_a_spectrum,
    spectral_mapping.by_spectral_mapping,
    spectral_mapping.by_products_of_eigenvalues,
    ratios.by_rational_function,
    eigenwise.by_each_eigenvalue,
    consequences.by_matrix_risk,
    consequences.by_transitivity,
    monotone.by_both_signs,
    chords.by_chord,
    classics.by_a_classic,
    ranks.by_simpler_ranks,
    completing.by_block_pivot,
    completing.by_best_weight,
    completing.by_best_gain,
    monotone.by_inverting,
    sandwiches.by_paired_terms,
    sandwiches.by_congruence,
    completing.by_tangent_of_inverse,
    completing.by_complement,
    monotone.by_tangent_of_determinant,
    bases.by_blocks_of_a_basis,
    hypotheses.by_a_simpler_hypothesis,
    classics.by_classics_together,
]
