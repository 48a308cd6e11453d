"""Moments and distributions: the kernel's polynomials against the second witness, at exact instances."""

from itertools import chain, islice, product

import pytest

from proofs_checks.exact import Generator, Instance, Point, Seeded, Undefined, draw, evaluate, holds
from proofs_checks.exact import matrices as mx
from proofs_checks.exact.graph import Graph
from proofs_checks.kernel import Rejected, verify
from proofs_checks.kernel.replay import read_lemma
from proofs_checks.kernel.rules import RULES, Theorem, instantiate
from proofs_checks.kernel.setting import Setting
from proofs_checks.prover import prove
from proofs_checks.prover.oracle import Valuation
from theory.language import ONE, Distribution, Size, parse_term, type_term
from theory.language.definitions import parts_of, sufficient

FIXED = """
let A, B, C : n x n
let S, T : n x n, positive semidefinite
let G : m x m
let R : m x m, positive semidefinite
let M : n x m
let a, b : n x 1
let c : m x 1
let s, k, d : scalar
let i : index of n
"""
WORLDS = {
    "independent": "let u ~ N(a, S)\nlet v ~ N(0, T)",
    "correlated": "let u ~ N(a, S + I)\nlet v ~ N(0, S + T)\nassume Cov[u, v] = S",
    "skewly correlated": "let u ~ N(a, C C')\nlet v ~ N(0, I(n))\nassume Cov[u, v] = C",
    "hierarchical": "let u ~ N(a, S)\nlet v ~ N(C u, T)",
}
MATRIX = "let Y : n x m, random, normal, mean M + u c', row cov R"
MOMENTS = [
    "Cov[A u + v, B v]",
    "E[u v' A u u']",
    "Cov[u'A v, v'B v + a'u]",
    "E[Y G Y' A Y]",
    "E[Y'A Y G Y'B Y]",
    "E[Y M' Y]",
    "Cov[tr(Y'A Y G), tr(M'Y) + a'v]",
    "Cov[vec(A Y G), vec(Y)]",
    "Cov[vec(Y')]",
    "Cov[kron(u, c), kron(c, v)]",
    "E[diag(u) A v]",
    "E[sum(i, a[i] Y[i, :]' Y[i, :] G Y[i, :]' Y[i, :])]",
    "Cov[sum(i, u[i] v[i] a[i]), sum(i, Y[i, :] G Y[i, :]' b[i])]",
    "E[u | v]",
    "E[u'A u | b'v]",
    "Cov[u'A u, v | b'v]",
    "Var[u'A v | a'u, b'v]",
    "Cov[u, Y c | b'v, a'Y c]",
    "E[Y'Y | v]",
    "E[E[u u' | b'v, a'u] | b'v]",
    "Cov[E[u'u | b'v], v]",
]
FACTS = [
    "A u + B v ~ N(b, T)",
    "a'v + u'A v ~ N(0, s)",
    "v'A v + s ~ chi2(k)",
    "u'A u + 2 b'u + s ~ chi2(k, d)",
    "u'A v + v'v ~ chi2(k, d)",
    "tr(Y'A Y) ~ chi2(k, d)",
    "independent(A u, B v)",
    "independent(u'A u, v'B v)",
    "independent(u'A u + b'u, u'B u)",
    "independent(A u u', b'v, c'Y'B u)",
    "independent(A Y, Y'B Y)",
    "independent(u'A v, u'B u + b'v)",
    "u | b'v ~ N(a + A v, T)",
]
DRAWS = 40


def setting_of(world, statement):
    claim = read_lemma(f"{FIXED}{WORLDS[world]}\n{MATRIX}\nclaim {statement}")
    return Setting(claim, claim.statement.links[0])


def instances(scope, styles, largest, count):
    for seed in range(count):
        if instance := draw(scope, Seeded(seed), largest=largest, style=styles[seed % len(styles)]):
            yield instance


def valuation(scope, instance):
    return Valuation(Point(Graph(scope), instance.sizes, instance.values))


@pytest.mark.parametrize(("world", "text"), list(product(WORLDS, MOMENTS)))
def test_a_moment_has_its_exact_value(world, text):
    setting = setting_of(world, "1 = 1")
    scope = setting.claim.scope
    term = type_term(parse_term(text, scope.names), scope)
    poly, compared = setting.translator.poly(term), 0
    for instance in instances(scope, ["generic"], 3, 4):
        try:
            wanted = evaluate(term, instance, scope)
        except Undefined:
            continue
        assert valuation(scope, instance)._value(poly) == wanted
        compared += 1
    assert compared


@pytest.mark.parametrize(("world", "text"), list(product(WORLDS, FACTS)))
def test_the_equations_of_a_fact_hold_just_when_it_does(world, text):
    setting = setting_of(world, text)
    scope, [fact] = setting.claim.scope, setting.link.conclusions
    judgements, seen = setting.translator.judgements(fact), set()
    meeting = Generator(scope, [fact])
    met = filter(None, (meeting.draw(Seeded(seed), largest=2, style="sparse") for seed in range(DRAWS)))
    for instance in chain(instances(scope, ["sparse", "special"], 2, DRAWS), islice(met, 5)):
        try:
            truth = holds(fact, instance, scope)
        except Undefined:
            continue
        assert all(map(valuation(scope, instance).holds, judgements)) is truth
        seen.add(truth)
    assert True in seen


SCALARS = "let c, k, d : scalar\nlet z ~ N(0, 1)\nlet x ~ N(0, 1)\nlet w ~ N(0, 1)\nclaim "


def scalar_setting(statement):
    claim = read_lemma(SCALARS + statement)
    return Setting(claim, claim.statement.links[0])


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("(6 z^2 + 2 x^2) / 5 ~ chi2(8 / 5)", False),  # its mean and variance are right
        ("z^2 + 1 ~ chi2(1, 1)", False),
        ("z^2 + 2 x + 1 ~ chi2(1, 1)", False),
        ("(z + 1)^2 ~ chi2(1, 2)", False),
        ("(z + 1)^2 ~ chi2(2, 1)", False),
        ("(z + x + 2)^2 / 2 ~ chi2(1, 2)", True),
        ("0 z ~ chi2(0)", True),
        ("0 z + 1 ~ chi2(0, 1)", False),
        ("z x ~ N(0, 0)", False),
        ("z x ~ N(0, 1)", False),
        ("independent(z^2 - x^2, z x)", False),  # their gradients are orthogonal at each point
        ("independent(z, x, z x)", False),
        ("independent(z + x, (z - x)^2, w)", True),
        ("z | z + x ~ N((z + x) / 2, 1 / 2)", True),
        ("z | z + x ~ N(z, 1 / 2)", False),
        ("z | z + x ~ N((z + x) / 2, 1)", False),
    ],
)
def test_both_witnesses_know_the_classical_traps(text, truth):
    setting = scalar_setting(text)
    scope, [fact] = setting.claim.scope, setting.link.conclusions
    instance = draw(scope, Seeded(0))
    assert holds(fact, instance, scope) is truth
    assert all(map(valuation(scope, instance).holds, setting.goals())) is truth


@pytest.mark.parametrize(
    "text",
    [
        "c (z + d) / sqrt(k x^2) ~ t(1, d)",
        "(z + d) / x ~ t(1, d)",
        "z / sqrt(x^2 + w^2) ~ t(k)",
        "(z + c x) / sqrt(x^2) ~ t(1)",
        "z / sqrt(x^2 + c) ~ t(1)",
        "sqrt(c z^2)^2 / (k x^2) ~ F(1, 1)",
        "sqrt(c z^2 + k z^2)^2 / (d x^2) ~ F(1, 1)",
        "(c z^2) / (x^2 + d w^2) ~ F(k, 1)",
        "((z + c) / x)^2 ~ F(1, 1, d)",
    ],
)
def test_the_parts_of_a_ratio_hold_just_where_it_has_its_distribution(text):
    setting = scalar_setting(text)
    scope, [fact] = setting.claim.scope, setting.link.conclusions
    zero = draw(scope, Seeded(0))
    for numbers in product((-1, 0, 1), repeat=3):
        values = {name: mx.scalar(x) for name, x in zip("ckd", numbers, strict=True)}
        instance = Instance({}, {**zero.values, **values})
        parts = (is_true(part, instance, scope) for part in sufficient(fact))
        assert all(parts) == is_true(fact, instance, scope), numbers


def is_true(fact, instance, scope):
    try:
        return holds(fact, instance, scope) is True
    except Undefined:
        return False


@pytest.mark.parametrize(
    "text",
    [
        "sqrt(z)^2 / sqrt(x^2) ~ t(1)",
        "z / sqrt(x)^2 ~ t(1)",
        "sqrt(z)^4 / x^2 ~ F(1, 1)",
        "z / (sqrt(x^2) sqrt(w^2)) ~ t(1)",
        "z^2 w^2 / (x^2 w^2) ~ F(1, 1)",
        "z / x^2 / x^2 ~ t(1)",
        "z ~ t(1)",
    ],
)
def test_a_ratio_whose_signs_or_powers_do_not_fit_the_definition_is_refused(text):
    with pytest.raises(Rejected, match="definition"):
        scalar_setting(text).goals()


def test_a_numerator_of_too_high_a_degree_is_refused():
    with pytest.raises(Rejected, match="degree"):
        scalar_setting("z^2 w^2 / x^2 ~ F(1, 1)").goals()


def test_a_vector_that_is_not_normal_has_no_distribution():
    claim = read_lemma("let z : scalar, random, mean 0, cov 1\nclaim E[z] = 0")
    z, (mean, cov) = claim.scope.variable("z").term, claim.scope.variable("z").law
    with pytest.raises(Rejected, match="normal"):
        Setting(claim, claim.statement.links[0]).translator.judgements(Distribution(z, "N", (mean, cov)))


def test_a_noise_matrix_is_not_taken_for_a_column():
    with pytest.raises(Rejected, match="not supported"):
        setting_of("independent", "E[diag(Y c) Y] = 0").goals()


def test_a_random_matrix_is_not_paired_with_its_vec():
    with pytest.raises(Rejected, match="its vec"):
        setting_of("independent", "independent(vec(Y), Y)").goals()


def test_a_ratio_as_a_hypothesis_grants_neither_its_parts_nor_a_value_of_its_denominator():
    assert scalar_setting("z / sqrt(c x^2 + w^2) ~ t(k) => c = 1").givens == scalar_setting("c = 1").givens


def shown(setting, cases=frozenset()):
    parts = parts_of(setting.link.premises[0])
    needs = [need for fact in parts.denominator for need in setting.translator.judgements(fact)]
    return len(setting.claim.scope.hypotheses), [Theorem(*need, cases) for need in needs]


def test_a_numerator_is_settled_only_by_a_denominator_that_is_shown_outright():
    rule, setting = RULES["mellin_cancellation_theorem"][0], scalar_setting("z / sqrt(c x^2) ~ t(k) => c = 1")
    place, premises = shown(setting)
    assert rule(setting, place, premises, 0).kind == "zero"
    for lacking in (premises[1:], shown(setting, frozenset([premises[0].judgement]))[1]):
        with pytest.raises(Rejected, match="not shown"):
            rule(setting, place, lacking, 0)


@pytest.mark.parametrize("ratio", ["(z + c) / x ~ t(1)", "sqrt(c z^2 + w^2)^2 / x^2 ~ F(1, 1)"])
def test_a_numerator_whose_sign_is_hidden_is_not_settled(ratio):
    setting = scalar_setting(f"{ratio} => c = 0")
    with pytest.raises(Rejected, match="does not settle"):
        RULES["mellin_cancellation_theorem"][0](setting, *shown(setting), 0)


def test_a_lemma_on_a_random_matrix_holds_where_it_has_one_column():
    lemma = read_lemma("let R : m x m\nlet Y : n x m, random, mean 0, row cov R\nclaim E[Y Y'] = tr(R) I")
    setting = setting_of("independent", "1 = 1")
    sizes = {"n": Size.of("n"), "m": ONE}
    _, gives = instantiate(setting.algebra, lemma, 0, sizes, {"R": setting.variable("s")})
    assert [bool(give.poly) for give in gives] == [False]


@pytest.mark.parametrize(
    ("text", "theorems"),
    [
        ("E[z^2] = 1", ()),
        ("z^2 ~ chi2(1)", ("normal_quadratic_form_theorem",)),
        (
            "c z / sqrt(x^2) ~ t(1) => c^2 = 1",
            ("mellin_cancellation_theorem", "normal_quadratic_form_theorem"),
        ),
    ],
)
def test_the_classical_theorems_are_named(text, theorems):
    claim = read_lemma(SCALARS + text)
    assert verify(claim, prove(claim)).rests_on == theorems
