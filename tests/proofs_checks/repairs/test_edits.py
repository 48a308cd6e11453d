import pytest

from proofs_checks.repairs import slips
from proofs_checks.repairs.edits import Walk, vocabulary
from proofs_checks.repairs.slips import EVERY_SLIP, Slips
from theory import parse
from theory.language import show

SCOPE = "let A, B : n x n\nlet X : n x p\nlet c : scalar"
UNDONE = {
    slips.transposes: ("A B", "A B'"),
    slips.inverses: ("A B^-1", "A B"),
    slips.squares: ("c A", "c^2 A"),
    slips.names: ("tr(A') B", "tr(B') B"),
    slips.divisors: ("A / c", "A c"),
    slips.functions: ("tr(A) B", "det(A) B"),
    slips.constants: ("0.33 A", "(1 / 3) A"),
    slips.orders: ("A' B A", "A B A'"),
    slips.moves: ("A B A^2", "A^2 B A"),
    slips.lost_inverses: ("X X' X X'", "X (X' X)^-1 X'"),
    slips.lost_transposes: ("A B", "(A B)'"),
    slips.stray_factors: ("A B A", "A A"),
    slips.lost_scalars: ("A + B", "A + c B"),
    slips.lost_divisors: ("A + B", "A + B / n"),
    slips.lost_matrices: ("X X'", "X X' B^-1"),
    slips.nestings: ("tr(A)^2 B", "tr(A^2) B"),
    slips.grams: ("A^2", "A' A"),
    slips.sizes: ("c A", "c^n A"),
    slips.lost_sandwiches: ("B", "A B A'"),
    slips.lost_amounts: ("X X'", "X X' / (n - p)"),
    slips.lost_roots: ("A B", "(A B)^2"),
    slips.products_for_sums: ("(tr(A) tr(B))^2 A", "(tr(A) + tr(B))^2 A"),
    slips.products_for_kroneckers: ("tr(A B) A", "tr(kron(A, B)) A"),
    slips.sums_for_products: ("(det(A) + det(B))^2 A", "(det(A) det(B))^2 A"),
    slips.marks: ("A' B", "A^-1 B"),
    slips.multiples_for_powers: ("tr(A) (2 c + 1) B", "tr(A) (c^2 + 1) B"),
    slips.termwise: ("A^-1 + I / c", "(A + c I)^-1"),
    slips.shared_scalars: ("A + B", "(A + B) / 2"),
    slips.lost_ones: ("(X - c) X'", "(X - c ones(n)) X'"),
    slips.complements: ("A B", "A (I - B)"),
    slips.signs: ("(A + B)^2", "(A - B)^2"),
    slips.terms: ("A B", "A B + I"),
}


def edited(side, kinds, within=None):
    (claim,) = parse(f"{SCOPE}\nclaim A A = {side}").claims
    span = within(claim.raw.facts[0].right).span if within else None
    found = Walk(kinds, vocabulary(claim, claim.raw), span).of_relation(claim.raw.facts[0])
    return [show(new.right) for new in found if new.right != claim.raw.facts[0].right]


@pytest.mark.parametrize("slip", [x for kinds in EVERY_SLIP for x in kinds], ids=lambda slip: slip.__name__)
def test_each_kind_of_slip_is_undone_by_itself(slip):
    written, meant = UNDONE[slip]
    assert meant in edited(written, Slips(*((slip,) if slip in kinds else () for kinds in EVERY_SLIP)))


@pytest.mark.parametrize(("written", "meant"), [("2 c A", "2 c^2 A"), ("c^2 A", "c^4 A"), ("3 c A", "6 c A")])
def test_a_lost_scalar_joins_its_like(written, meant):
    assert meant in edited(written, Slips((), (slips.lost_scalars,)))


def test_a_product_that_cannot_fit_is_not_built():
    assert edited("X X'", Slips((slips.transposes,))) == []


def test_edits_keep_to_a_span():
    assert edited("A B", Slips((slips.transposes,)), lambda side: side.args[1]) == ["A B'"]
