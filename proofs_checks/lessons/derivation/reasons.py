"""The words of reasons: names for laws, and facts and lists as phrases."""

from collections.abc import Iterable
from typing import NamedTuple

from proofs_checks.lessons.prose import listed
from proofs_checks.lessons.working.board import quoted
from theory.language import Claim, Fact, Property, Relation, show
from theory.language.properties import DEFINITE, PROPERTIES, SEMIDEFINITE

# A law that is not here is quoted in full.
_TITLES = {
    "semidefinite_is_symmetric": "the symmetry of a semidefinite matrix",
    "order_is_antisymmetric": "the antisymmetry of the order",
    "zero_form": "a semidefinite form vanishing only on its null space",
    "zero_trace": "a semidefinite matrix of trace 0 being 0",
    "nonnegative_quadratic": "a quadratic that is nowhere negative having a semidefinite matrix",
    "semidefinite_in_the_limit": "letting the positive number tend to 0 or to infinity",
    "below_its_trace_in_a_range": "the bound F <= tr(F V^+) V for F in col(V)",
    "inside_ellipsoid": "Farebrother's lemma",
    "strictly_inside_ellipsoid": "Farebrother's lemma",
    "ellipsoid_from_order": "Farebrother's lemma",
    "ellipsoid_from_strict_order": "Farebrother's lemma",
    "blind_to_a_low_rank": "the principle of Courant and Fischer",
    "lifted_from_a_low_rank": "the principle of Courant and Fischer",
    "chord": "Kantorovich's chord",
    "pair_at_column": "diagonalising a definite pair",
    "penrose": "the Penrose conditions",
    "inverse": "the definition of the inverse",
    "one_sided_inverse": "a one-sided inverse of a square matrix being its inverse",
    "root": "the definition of the root",
    "largest_eigenvalue": "the bound of a symmetric matrix by its extreme eigenvalue",
    "rank": "the rank being the trace of the projector on the range",
    "det_of_product": "the product rule for determinants",
    "det_of_multiple": "the determinant of a multiple of I",
    "det_of_triangle": "the determinant of a block triangle",
    "det_nonzero": "the determinant test of invertibility",
    "det_is_nonzero": "the determinant test of invertibility",
    "det_is_nonnegative": "the sign of a semidefinite determinant",
    "det_keeps_order": "the monotonicity of the determinant",
    "det_by_upper_corner": "Schur's determinant formula",
    "det_by_lower_corner": "Schur's determinant formula",
    "det_of_update": "the matrix determinant lemma",
    "kron_of_products": "the mixed product rule",
    "ones_length": "the length of a column of ones",
    "diagonals_commute": "the commuting of diagonal matrices",
    "schur_product_theorem": "Schur's product theorem",
    "minkowski_determinant_inequality": "Minkowski's determinant inequality",
    "hadamard_determinant_inequality": "Hadamard's inequality",
    "determinant_trace_inequality": "the inequality of the arithmetic and geometric means",
    "frobenius_rank_inequality": "Frobenius' rank inequality",
    "sylvester_rank_inequality": "Sylvester's rank inequality",
    "pinv_is_unique": "the uniqueness of the Moore-Penrose inverse",
    "pinv_by_gram": "the Gram formula for the Moore-Penrose inverse",
    "trace_of_two": "the sign of the trace of two semidefinite factors",
    "roots_intertwine": "a root commuting with whatever its square does",
    "commuting_product": "the sign of a product of commuting semidefinite matrices",
    "cauchy_schwarz": "the Cauchy-Schwarz inequality",
    "cauchy_schwarz_for_traces": "the Cauchy-Schwarz inequality",
    "below_its_trace": "the bound of a semidefinite matrix by its trace",
    "order_of_roots": "the monotonicity of the root",
    "rank_one_update": "the formula of Sherman and Morrison",
    "rank_one_denominator": "the matrix determinant lemma",
    "update_is_invertible": "the formula of Sherman and Morrison",
    "blocks_are_invertible": "the Schur complement",
    "equal_indices": "equal indices picking the same entry",
    "unequal_indices": "the identity being 0 off its diagonal",
    "diag_at_index": "the entries of a diagonal matrix",
    "hadamard_at_index": "the entries of an entrywise product",
    "pinv_at_eigenvector": "the inverse of a diagonal matrix",
    "eigenvalue_is_nonzero": "the entries of an invertible diagonal matrix",
    "root_at_eigenvector": "the root of a diagonal matrix",
    "definite_form": "the positive diagonal of a definite matrix",
    "above_definite": "a sum being at least each of its terms",
    **dict.fromkeys(("deletion", "deletion_of_ones", "deletion_of_diag"), "taking out the deleted row"),
    "minor_denominator": "the inverse of a minor",
    "inverse_of_minor": "the inverse of a minor",
    "cofactor": "Cramer's rule",
    **dict.fromkeys(
        ("log_of_product", "log_of_one", "log_of_power", "log_of_entries"), "the rules of logarithms"
    ),
    **dict.fromkeys(("exp_of_log", "log_of_exp"), "exp and log undoing each other"),
    **dict.fromkeys(("log_below_tangent", "log_leaves_tangent"), "log(s) <= s - 1, with equality only at 1"),
    **dict.fromkeys(("exp_above_tangent", "exp_leaves_tangent"), "exp(s) >= 1 + s, with equality only at 0"),
    **dict.fromkeys(
        ("log_determinant_inequality", "log_determinant_equality"), "the strict concavity of log(det(A))"
    ),
    **dict.fromkeys(("cofactor_expansion", "cofactor_slope"), "the expansion of a determinant by cofactors"),
    **dict.fromkeys(("below_abs", "abs_of_nonnegative"), "the definition of the absolute value"),
    **dict.fromkeys(("digits_of_pi", "digits_of_logarithms"), "the digits of the constants"),
    "exp_of_zero": "exp(0) = 1",
    "exp_is_positive": "the sign of an exponential",
    "pi_is_positive": "the sign of pi",
    "exp_keeps_order": "the monotonicity of exp",
    "log_keeps_order": "the monotonicity of log",
    "inverse_reverses_order": "the inverse reversing the order",
}
LONGEST_REASON = 110  # characters, beyond which each part is given in brief
_PLURALS = {"is a projector": "are projectors"}


class Reason(NamedTuple):
    """An equation or an action, and the `ground` on which it stands, such as `since P is orthogonal`.

    `brief` stands for both where one line has many reasons.
    """

    text: str
    ground: str = ""
    brief: str = ""


def _predicate(name: str, many: bool) -> str:
    words = PROPERTIES[name].predicate
    verb, rest = words.split(" ", 1)
    return _PLURALS.get(words, f"{'are' if verb == 'is' else 'have'} {rest}") if many else words


def said(facts: Iterable[Fact]) -> str:
    """Facts as a phrase, in which terms with the same property stand together."""
    subjects: dict[str, dict[str, None]] = {}
    for fact in facts:
        if isinstance(fact, Property):
            subjects.setdefault(fact.name, {})[quoted(fact.term)] = None
        else:
            subjects[quoted(fact)] = {}
    phrases = [f"{listed(x)} {_predicate(key, len(x) > 1)}" if x else key for key, x in subjects.items()]
    if len(phrases) > 1 and any(" and " in x for x in phrases):
        return f"{', '.join(phrases[:-1])}, and {phrases[-1]}"
    return listed(phrases)


def phrase(*parts: str) -> str:
    return ", ".join(filter(None, parts))


def since(facts: Iterable[Fact]) -> str:
    facts = list(facts)
    definite = {x.term for x in facts if isinstance(x, Property) and x.name == DEFINITE}
    text = said(
        x
        for x in facts
        if not (
            x.kind == SEMIDEFINITE
            and isinstance(x, Property)
            and (x.term in definite or x.term.op == "identity")
        )
    )
    return text and f"since {text}"


def is_named(law: Claim) -> bool:
    return law.name in _TITLES or law.name.startswith("claim_")


def law_title(law: Claim, link: int, place: int) -> str:
    """A law, theorem or lemma as a noun. Of a list of equations, the one at `place` is quoted.

    Any other is quoted by its last fact: the others are its proof.
    """
    if law.name in _TITLES or law.statement is None:
        return _TITLES.get(law.name, law.name)
    if law.name.startswith("claim_"):
        return f"the earlier result `{show(law.statement)}`"
    used = law.statement.links[link]
    are_equations = all(isinstance(x, Relation) and x.op == "=" for x in used.conclusions)
    needs = said([*law.scope.hypotheses, *used.premises])
    rule = used.conclusions[place if are_equations else -1]
    return f"the rule `{show(rule)}`" + (f" (where {needs})" if needs else "")


def joined(reasons: Iterable[Reason]) -> str:
    """The reasons of one line, with those that share a ground together."""
    reasons = list(dict.fromkeys(reasons))
    grounds: dict[str, list[str]] = {}
    for reason in reasons:
        grounds.setdefault(reason.ground or reason.text, []).append(reason.text)
    text = "; ".join(
        ground if texts[0] == ground else phrase(listed(filter(None, texts)), ground)
        for ground, texts in grounds.items()
    )
    if len(text) <= LONGEST_REASON:
        return text
    briefs = (reason.brief or reason.ground.removeprefix("since ") or reason.text for reason in reasons)
    return "; ".join(dict.fromkeys(briefs))
