"""Each side condition is enforced. tests/benchmarks/mutate_kernel.py checks that none is left out."""

import pytest
from flint import fmpq

from proofs_checks.kernel import Rejected, TooLarge, functions, library, rules
from proofs_checks.kernel.algebra import Algebra, bounded
from proofs_checks.kernel.moments import Draw, Noise
from proofs_checks.kernel.replay import read_lemma
from proofs_checks.kernel.rules import RULES, Theorem, evident
from proofs_checks.kernel.setting import Setting
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO, Judgement
from theory.language import ONE, Claim, Scope, Size, parse_term, type_term

CLAIM = read_lemma(
    """let A, B : n x n
let P : n x n, positive semidefinite
let X : n x m
let G : (n - k) x k
let F : 2 x 2
let H : 9 x 9
let s, t : scalar
define d = s
claim A = B"""
)
SETTING = Setting(CLAIM, CLAIM.statement.links[0])
ALGEBRA = SETTING.algebra
n, m, k, nought = map(Size.of, ("n", "m", "k", 0))
LAWS = library("laws")


def poly(text):
    return SETTING.translator.poly(type_term(parse_term(text), CLAIM.scope))


def zero(text):
    return Theorem(ZERO, poly(text))


def psd(text):
    return Theorem(SEMIDEFINITE, poly(text))


def invertible(text):
    return Theorem(INVERTIBLE, poly(text))


A, X, s, one = map(poly, "AXs1")
NARROW = read_lemma("let C : (p - q) x q\nclaim C = C")
ILL_FORMED = Claim("broken", Scope(), None, None)
LAW_RULES = ("mellin_cancellation_theorem",)  # see test_distributions.py
INDEX_RULES = ("summed", "distribute", "interchange", "single_term")  # see test_indices.py
# See test_quantifiers.py.
QUANTIFIER_RULES = ("generalise", "at_values", "exhibit", "at_witness", "generalised_inverse")

REFUSED_STEPS = [
    ("not a hypothesis", "given", SEMIDEFINITE, A),
    ("not a hypothesis", "given", INVERTIBLE, poly("P")),
    ("not a hypothesis", "given", ZERO, poly("A - B")),
    ("only equations", "combine", [(fmpq(1), one, psd("P"), one)]),
    ("needs a term", "combine", []),
    ("factors do not conform", "combine", [(fmpq(1), X, zero("A"), one)]),
    ("only an equation", "substitute", "det", [A], 0, psd("P")),
    ("only a polynomial", "substitute", "power", [A, n], 1, zero("s")),
    ("sum do not conform", "substitute", "rank", [A], 0, zero("X")),
    ("sum do not conform", "substitute", "rank", [A], 0, zero("X'")),
    ("no such function", "substitute", "noise", [A], 0, zero("A")),
    ("does not take these", "substitute", "kron", [s, n], 0, zero("s")),
    ("only semidefinite", "add", [psd("P"), invertible("A")]),
    ("is square", "add", [zero("X")]),
    ("must be nonnegative", "scale", invertible("s"), psd("P")),
    ("must be a scalar", "scale", psd("P"), psd("A")),
    ("must be semidefinite", "scale", psd("s"), invertible("A")),
    ("must be semidefinite", "sandwich", invertible("A"), X),
    ("must be semidefinite", "trace", invertible("A")),
    ("no such kind", "suppose", "positive", s),
    ("only a square", "suppose", SEMIDEFINITE, X),
    ("only a square", "suppose", INVERTIBLE, X),
    ("only a scalar", "cases", A, 0, zero("s"), zero("s")),
    ("end alike", "cases", s, 0, zero("s"), zero("t")),
    ("end alike", "cases", s, 1, zero("s"), psd("s")),
    ("at least 1", "dimension", nought),
    ("at least 1", "dimension", n - m),
    ("at least 1", "dimension", k - ONE),
    ("at least 1", "dimension", n - k - ONE),
    ("must be nonnegative", "whole", invertible("n - m"), invertible("n - m")),
    ("must be nonzero", "whole", psd("n - m"), psd("n - m")),
    ("must be nonzero", "whole", psd("n - m"), invertible("n")),
    ("coefficients must be whole", "whole", psd("n / 2"), invertible("n / 2")),
    ("only sizes and ranks", "whole", psd("n s"), invertible("n s")),
    ("does not lie inside", "partition", [n, nought]),
    ("does not lie inside", "partition", [m - ONE, ONE]),
    ("eigenbasis needs a square", "spectral_theorem", X, 1),
    ("a place needs a column of the identity", "eigenvalue_order_theorem", A, functions.ones(A), 0),
    ("the place is not one of this matrix", "eigenvalue_order_theorem", A, A.algebra.number(1), 0),
    ("eigenvector needs a square", "eigenvector", X, 1),
    ("small number", "laplace", A),
    ("small number", "laplace", poly("H")),
    ("det needs a square", "laplace", poly("[F, F]")),
    ("is not shown", "instance", LAWS["inverse"], 0, {"n": n}, {"A": A}, [], 0),
    ("is not shown", "instance", LAWS["inverse"], 0, {"n": n}, {"A": A}, [psd("A"), invertible("B")], 0),
    ("is not shown", "instance", LAWS["inverse"], 0, {}, {}, [], 0),
    ("variable's shape", "instance", LAWS["rank"], 0, {"m": n, "n": n}, {"X": X}, [], 0),
    ("variable's shape", "instance", LAWS["det_of_multiple"], 0, {"n": n}, {"s": A}, [], 0),
    ("at least 1", "instance", LAWS["power_of_zero"], 0, {"k": nought}, {}, [], 0),
    ("at least 1", "instance", LAWS["power_of_sum"], 0, {"k": -ONE}, {}, [], 0),
    ("at least 1", "instance", NARROW, 0, {"p": n, "q": m}, {}, [], 0),
    ("at least 1", "instance", NARROW, 0, {}, {}, [], 0),
    ("ill-formed", "instance", ILL_FORMED, 0, {}, {}, [], 0),
]


@pytest.mark.parametrize("step", REFUSED_STEPS, ids=lambda step: f"{step[1]}: {step[0]}")
def test_a_rule_refuses_a_step_that_breaks_its_condition(step):
    message, rule, *args = step
    with pytest.raises(Rejected, match=message):
        RULES[rule][0](SETTING, *args)


def test_every_rule_that_has_a_condition_is_refused_above():
    assert {step[1] for step in REFUSED_STEPS} == set(RULES) - {
        "unfold",
        *LAW_RULES,
        *INDEX_RULES,
        *QUANTIFIER_RULES,
    }


REFUSED_VALUES = [
    ("trace needs a square", ALGEBRA.trace, X),
    ("root needs a square", functions.sqrt, X),
    ("eig needs a square", functions.eig, X),
    ("eigenbasis needs a square", functions.eigenbasis, X),
    ("lmax needs a square", functions.lmax, X),
    ("power needs a square", functions.power, X, n),
    ("power is past the limit", functions.power, one, Size.of(1001)),
    ("diag needs a column", functions.diagvec, A),
    ("equal shapes", functions.hadamard, A, X),
    ("does not lie inside", ALGEBRA.injection, -ONE, ONE, n),
    ("does not lie inside", ALGEBRA.injection, ONE, ONE, m),
    ("does not lie inside", ALGEBRA.injection, nought, m, n),
    ("does not lie inside", ALGEBRA.injection, nought, m - ONE, m),
    ("not declared", SETTING.variable, "d"),
    ("not declared", SETTING.variable, "n"),
    ("size is past the limit", bounded, Size.of(2**60)),
    ("size is past the limit", bounded, Size.sum([(("n",) * 37, 1)])),
    ("size is past the limit", bounded, Size.sum(((f"n{i}",), 1) for i in range(401))),
]


@pytest.mark.parametrize("call", REFUSED_VALUES, ids=lambda call: call[0])
def test_a_value_that_has_no_meaning_is_refused(call):
    message, function, *args = call
    with pytest.raises(Rejected, match=message):
        function(*args)


def test_work_is_limited_in_one_operation_and_in_all():
    algebra = Algebra([], allowance=300_000)
    with pytest.raises(TooLarge, match="200,000 terms"):
        algebra.spend(200_001)
    algebra.spend(200_000)
    with pytest.raises(TooLarge, match="work of one proof"):
        algebra.spend(200_000)


@pytest.mark.parametrize("allowance", range(12))
def test_running_out_of_work_never_leaves_a_letter_that_is_its_own_transpose(allowance):
    setting = Setting(CLAIM, CLAIM.statement.links[0])
    setting.algebra.allowance = allowance
    with pytest.raises(TooLarge):
        [setting.variable(name) for name in "AB"]
    setting.algebra.allowance = 1000
    assert all(setting.variable(name) != setting.variable(name).T for name in "AB")


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("zeros(n, n)", {ZERO, SEMIDEFINITE}),
        ("zeros(n, m)", {ZERO}),
        ("2 I(n)", {SEMIDEFINITE, INVERTIBLE}),
        ("-1", {INVERTIBLE}),
        ("1 + s", set()),
        ("s", set()),
    ],
)
def test_only_true_things_about_multiples_of_the_identity_are_evident(text, kinds):
    assert {
        kind for kind in (ZERO, SEMIDEFINITE, INVERTIBLE) if evident(Judgement(kind, poly(text)))
    } == kinds


def test_zeros_of_different_shapes_are_different():
    assert len({poly("zeros(n, n)"), poly("zeros(n, m)"), poly("zeros(m, n)")}) == 3
    assert poly("zeros(n, m)") != poly("zeros(n, n)") != poly("zeros(m, n)")


def test_a_difference_that_is_declared_is_at_least_one():
    assert rules.dimension(SETTING, n - k).poly == poly("n - k - 1")
    assert rules.dimension(SETTING, n - ONE).poly == poly("n - 2")


def supposed(kind, text):
    return rules.suppose(SETTING, kind, poly(text))


@pytest.mark.parametrize(
    "step",
    [
        ("combine", [(fmpq(1), one, zero("t"), one), (fmpq(1), one, supposed(ZERO, "s"), one)]),
        ("substitute", "pinv", [s], 0, supposed(ZERO, "s")),
        ("add", [psd("t"), supposed(SEMIDEFINITE, "s")]),
        ("scale", supposed(SEMIDEFINITE, "s"), psd("P")),
        ("scale", psd("s"), supposed(SEMIDEFINITE, "A")),
        ("sandwich", supposed(SEMIDEFINITE, "A"), X),
        ("trace", supposed(SEMIDEFINITE, "A")),
        ("whole", supposed(SEMIDEFINITE, "n - m"), invertible("n - m")),
        ("whole", psd("n - m"), supposed(INVERTIBLE, "n - m")),
        ("instance", LAWS["inverse"], 0, {"n": n}, {"A": A}, [supposed(INVERTIBLE, "A")], 0),
    ],
    ids=lambda step: step[0],
)
def test_a_rule_keeps_the_suppositions_of_its_premises(step):
    assert len(RULES[step[0]][0](SETTING, *step[1:]).cases) == 1


@pytest.mark.parametrize("by_sign", [0, 1])
def test_only_a_complete_pair_of_cases_is_discharged(by_sign):
    cases = [Judgement(kind, side) for kind in (ZERO, SEMIDEFINITE, INVERTIBLE) for side in (s, -s)]
    first, second = [(cases[0], cases[4]), (cases[2], cases[3])][by_sign]
    for a in cases:
        for b in cases:
            ends = [Theorem(ZERO, A, frozenset([case])) for case in (a, b)]
            assert rules.cases(SETTING, s, by_sign, *ends).cases == ({a} - {first}) | ({b} - {second})


@pytest.mark.parametrize(
    ("message", "normal", "build"),
    [
        ("needs normal", False, lambda e, e2: e * e.T * e),
        ("no polynomial", True, lambda e, e2: functions.pinv(e.T * e)),
        ("not supported", True, lambda e, e2: functions.kron(e * e.T, e * e.T)),
        ("not supported", True, lambda e, e2: e2 * e.algebra.trace(functions.diagvec(e)) * e.T * e2),
        ("not supported", True, lambda e, e2: functions.vec(e * e.T) * functions.vec(e * e.T).T),
        ("not supported", True, lambda e, e2: functions.diagvec(e) * e2 * e2.T * functions.diagvec(e)),
    ],
)
def test_a_moment_that_the_kernel_cannot_compute_is_refused(message, normal, build):
    noise = Draw(ALGEBRA)
    vectors = [noise.letter(Noise(name, normal, poly("P"), ALGEBRA.number(1))) for name in "YZ"]
    with pytest.raises(Rejected, match=message):
        noise.expectation(build(*vectors))
