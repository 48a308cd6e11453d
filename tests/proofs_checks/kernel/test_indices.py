"""Indices and sums: translations have their values, and each rule keeps to what is true at every index."""

import random
from collections import Counter
from contextlib import suppress
from itertools import product

import pytest
from flint import fmpq_mat

from proofs_checks.exact import Instance, Undefined, evaluate, holds
from proofs_checks.kernel import Rejected, functions, library, verify
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.indices import generic_numbers, index, opened, replaced, summation
from proofs_checks.kernel.replay import read_lemma
from proofs_checks.kernel.rules import RULES, Theorem
from proofs_checks.kernel.setting import Setting
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO, Judgement, Translator
from theory import parse
from theory.language import ONE, Size, Term, parse_statement, parse_term, show, type_fact, type_term

LINES = """let A, B : n x n
let X : n x p
let u, v : n x 1
let s : scalar
let d, i, j, k : index of n
let l : index of p
let c : index of n, c < d
let Y : n x 1, random, mean u, cov A A'
let Z : 1 x 1, random, mean u[k], cov 1
"""
CLAIM = read_lemma(LINES + "claim u[1:n-1] = u[-i]")
SETTING = Setting(CLAIM, CLAIM.statement.links[0])
ALGEBRA, n = SETTING.algebra, Size.of("n")
g, h, i = index(ALGEBRA, 0, n), index(ALGEBRA, 1, n), SETTING.variable("i")
A, u, v, s = map(SETTING.variable, "Auvs")
one = ALGEBRA.number(1)


def fact(text):
    return type_fact(parse_statement(text).facts[0], CLAIM.scope)


def drawn(rng, scope, sizes):
    values = {}
    for variable in scope.variables:
        rows, cols = (size.at(sizes) for size in variable.shape)
        entries = range(1, variable.index_of.at(sizes) + 1) if variable.index_of else (-2, -1, 0, 1, 1, 2, 3)
        value = fmpq_mat(rows, cols, rng.choices(entries, k=rows * cols))
        values[variable.name] = value * value.transpose() if variable.properties else value
    return Instance(sizes, values)


def test_a_translation_has_the_value_of_its_term(meaning, declared, random_terms, examples_of):
    rng, scope, compared = random.Random(0), declared.scope, 0
    terms = [formula.term for formula in examples_of("entries")]
    terms += random_terms(300, "entries", "entries", seed=1) + random_terms(
        300, "entries", "quotients", seed=2
    )
    claim = parse("let w : (n - 1) x (p - 1)\nclaim 1 = 1").claims[0]
    for term in terms:
        algebra = Setting(claim, claim.statement.links[0]).algebra
        variables = {variable.name: variable for variable in scope.variables}

        def letter(name, algebra=algebra, variables=variables):
            size = variables[name].index_of
            return (
                index(algebra, name, size) if size else algebra.atom("var", (name,), *variables[name].shape)
            )

        instance = drawn(rng, scope, {"n": rng.randint(2, 3), "p": rng.randint(2, 3)})
        with suppress(Undefined, Rejected, meaning.Irrational):
            value, poly = evaluate(term, instance, scope), Translator(algebra, scope, letter).poly(term)
            if isinstance(value, fmpq_mat):
                assert meaning(algebra, instance)(poly) == value, show(term)
                compared += 1
    assert compared > 450


NESTED = [
    "sum(i, sum(j, A[i, j]^3 u[i]))",
    "sum(i, sum(j, A[j, i]^3 u[i]))",
    "sum(i, u[i]^3) u[i] + sum(j, u[j] A[i, j]^2)",
    "sum(i, sum(i, u[i]^3) v[i]^2)",
    "sum(i, sum(j, sum(k, A[i, j]^2 B[j, k]^3 A[k, i])))",
    "sum(i, (1 + sum(j, A[i, j]^4))^+ X[i, :]' X[i, :])",
    "sum(i, sum(l, X[i, l]^3 X[:, l] X[i, :]))",
    "sum(i, A[i, i] B[:, i] u') + sum(i, A[i, i] u B[i, :])",
    "sum(i, (u[i] A)[i, i]) + sum(i, diag(A[:, i])[i, i])",
    "sum(i, (diag(A[:, i]) u)[i]) + sum(i, tr(diag(A[:, i])))",
    "sum(i, (A[:, i] A[i, :])^+ u) + sum(i, u[i] (A[:, i] A[i, :])^+ u)",
    "sum(i, u' diag(A[:, i]) v) + sum(i, u[i] v[i] u[i]) + sum(i, 2)",
    "prod(i, sum(j, A[i, j]^3))",
    "sum(i, u[i] B[:, i]) + sum(i, A[:, i]) + sum(i, u[i] B[i, :])' + sum(i, u[i]) u",
    "Var[sum(i, v[i]^2 Y[i])] + E[sum(i, v[i] Y[i]^2)]",
]


@pytest.mark.parametrize("text", NESTED)
@pytest.mark.parametrize("size", ["n", "1"])
def test_nested_sums_have_their_values_also_where_the_size_becomes_one(meaning, text, size):
    claim = read_lemma(LINES.replace(" n", f" {size}").replace("u[k]", "s") + "claim 1 = 1")
    setting, term = Setting(claim, claim.statement.links[0]), type_term(parse_term(text), CLAIM.scope)
    sizes = {"n": n if size == "n" else ONE, "p": Size.of("p")}
    poly = Translator(setting.algebra, CLAIM.scope, setting.variable, sizes).poly(term)
    for seed in range(3):
        instance = drawn(random.Random(seed), claim.scope, {"n": 3 if size == "n" else 1, "p": 2})
        assert meaning(setting.algebra, instance)(poly) == evaluate(term, instance, CLAIM.scope)


def test_the_name_of_a_bound_index_does_not_matter():
    first, second = (
        SETTING.translator.poly(type_term(parse_term(text), CLAIM.scope))
        for text in ("sum(i, sum(j, A[i, j]^3 u[i]))", "sum(k, sum(i, A[k, i]^3 u[k]))")
    )
    assert first == second == summation(*opened(first))


def test_an_index_that_is_put_into_a_sum_is_not_captured(meaning):
    cube = (g.T * A * h) * (g.T * A * h) * (g.T * A * h)
    at = meaning(ALGEBRA, drawn(random.Random(1), CLAIM.scope, {"n": 3, "p": 1}))
    moved = replaced(summation(g, cube), {"".join(*h.terms): g})
    assert at.where({0: 2})(moved) == at.where({1: 2})(summation(g, cube))


@pytest.mark.parametrize(
    "text",
    [
        *(f"i {op} j" for op in ("=", "!=", "<", "<=")),
        "for all i: u[i] >= 0",
        "for all i: A[i, j] != 0",
        "for all i, j: A[i, j] u[i] = A[j, i] u[j]",
        "for all i: (for all j: A[i, j] <= A[i, i])",
    ],
)
def test_the_judgements_of_a_fact_hold_at_every_index_exactly_where_the_fact_does(meaning, text):
    rng, seen = random.Random(0), set()
    for _ in range(30):
        instance = drawn(rng, CLAIM.scope, {"n": rng.randint(1, 2), "p": 1})
        truth = holds(fact(text), instance, CLAIM.scope)
        theorems = [Theorem(*each) for each in SETTING.translator.judgements(fact(text))]
        assert all(is_true(meaning(ALGEBRA, instance), theorem) for theorem in theorems) == truth
        seen.add(truth)
    assert seen == {True, False}


def test_a_fact_about_every_index_says_that_what_it_writes_exists():
    assert Judgement(INVERTIBLE, u.T * g) in SETTING.translator.judgements(fact("for all i: 1 / u[i] >= 0"))


@pytest.mark.parametrize(
    "text",
    [
        "for some i: u[i] = 0",
        "for all i: u[i] = 0 => v[i] = 0",
        "for all u: u = 0",
        "for all c: u[c] = 0",
        "for all k: E[Z] = 0",
        "for all i: u[i]^(n - 2) = 0",
    ],
)
def test_any_other_quantifier_is_not_said_at_a_generic_index(text):
    with suppress(Rejected):
        judgements = SETTING.translator.judgements(fact(text))
        assert not generic_numbers(*(each.poly for each in judgements))
        assert not any(each.poly in (u, u.T * SETTING.variable("k")) for each in judgements)


def is_true(at, theorem):
    """At every place of its generic indices at which its suppositions hold."""
    numbers = sorted(generic_numbers(theorem.poly, *(case.poly for case in theorem.cases)))
    places = product(range(1, at.sizes["n"] + 1), repeat=len(numbers))
    ways = (at.where(dict(zip(numbers, chosen, strict=True))) for chosen in places)
    return all(way.holds(theorem.judgement) for way in ways if all(map(way.holds, theorem.cases)))


@pytest.mark.parametrize("seed", range(3))
def test_random_steps_from_true_theorems_give_true_theorems(meaning, seed):
    rng, fired = random.Random(seed), Counter()
    at = meaning(ALGEBRA, drawn(rng, CLAIM.scope, {"n": 3, "p": 1}))
    columns = [g, h, i, ALGEBRA.word(ALGEBRA.injection(ONE, ONE, n)), u, g + h, A * g]
    scalars = [a.T * M * b for a, b in product(columns[:5], repeat=2) for M in (one, A)]
    scalars += [functions.pinv(x) * y * y for x, y in zip(scalars, reversed(scalars), strict=True)][::3]
    scalars += [summation(g, x * x * x) for x in scalars[:20]]
    polys = [
        *columns * 12,
        *scalars,
        one,
        A,
        *(x * a * b.T for x, a, b in zip(scalars, columns, columns[1:], strict=False)),
    ]
    kinds = (ZERO, SEMIDEFINITE, INVERTIBLE)
    claimed = [Theorem(kind, x * y) for kind, x in product(kinds, scalars) for y in (one, x)]
    true = [each for each in claimed if is_true(at, each)]
    true += [RULES["suppose"][0](SETTING, kind, x) for kind, x in product(kinds, scalars[::2])]
    pools = {Poly: polys, Theorem: true, int: [0, 1]}
    for rule in ["summed", "distribute", "interchange", "single_term"] * 1000:
        with suppress(Rejected):
            made = RULES[rule][0](SETTING, *(rng.choice(pools[kind]) for kind in RULES[rule][1]))
            assert is_true(at, made), rule
            fired[rule] += 1
    assert len(fired) == 4 and min(fired.values()) > 5


EVERYWHERE = read_lemma(
    "let i : index of n\nlet M : n x n\nlet w : n x 1\nclaim (for all i: M[i, :] w = 0) => M w = 0"
)


def applied(values, *premises):
    return RULES["instance"][0](SETTING, EVERYWHERE, 0, {"n": n}, values, list(premises), 0)


def test_a_lemma_needs_its_hypothesis_at_every_index():
    shown = Theorem(ZERO, g.T * A * u)
    assert applied({"M": A, "w": u}, shown).poly == A * u
    supposed = RULES["suppose"][0](SETTING, ZERO, shown.poly)
    for values in ({"M": A, "w": u}, {"M": A, "w": u, "other": g}):
        with pytest.raises(Rejected, match="at every index"):
            applied(values, supposed)
    with pytest.raises(Rejected, match="is not shown"):
        applied({"M": A, "w": g}, Theorem(ZERO, g.T * A * g))
    assert applied({"M": A, "w": g}, Theorem(ZERO, h.T * A * g, supposed.cases)).cases == supposed.cases


@pytest.mark.parametrize("value", [u, g + h, g.scaled(2), s * g, A * g, ALGEBRA.zero(n, ONE)])
def test_the_index_of_a_lemma_takes_only_a_column_of_the_identity(value):
    with pytest.raises(Rejected, match="column of the identity"):
        RULES["instance"][0](SETTING, library("laws")["index_is_a_unit"], 0, {"n": n}, {"i": value}, [], 0)


FIRST_TWO = ALGEBRA.word(ALGEBRA.injection(Size(()), Size.of(2), n))
REFUSED = [
    ("no index", summation, u, u),
    ("no index", summation, FIRST_TWO, u),
    ("no index", summation, g.scaled(2), u),
    ("no index", summation, ALGEBRA.word(ALGEBRA.injection(ONE, n - ONE, n)) * index(ALGEBRA, 0, n - ONE), u),
    ("not generic", summation, i, u),
    ("not generic", summation, FIRST_TWO * ALGEBRA.word(ALGEBRA.injection(ONE, ONE, Size.of(2))), u),
    ("nothing can be put", replaced, ALGEBRA.atom("choice", (g,), n, ONE), {"".join(*g.terms): h}),
    ("needs a column", functions.place, A),
    ("needs a column", functions.without, A),
    ("at least 1", functions.without, SETTING.variable("l")),
    ("outside its sum", SETTING.translator.poly, Term("var", value="i.1")),
    ("may be singular", RULES["summed"][0], SETTING, Theorem(INVERTIBLE, u.T * g), g),
    ("supposed of the index", RULES["summed"][0], SETTING, RULES["suppose"][0](SETTING, ZERO, u.T * g), g),
    ("factor holds the index", RULES["distribute"][0], SETTING, g, g.T, g, one, 0),
    ("factor holds the index", RULES["distribute"][0], SETTING, g, one, g.T, g, 0),
    ("not generic", RULES["interchange"][0], SETTING, g, i, A),
    ("column of the identity", RULES["single_term"][0], SETTING, g, one, A),
    ("place holds the index", RULES["single_term"][0], SETTING, g, g, A),
    ("column of the identity", RULES["single_term"][0], SETTING, g, u, A),
]


@pytest.mark.parametrize("call", REFUSED, ids=lambda call: f"{call[1].__name__}: {call[0]}")
def test_a_step_that_breaks_its_condition_is_refused(call):
    message, function, *args = call
    with pytest.raises(Rejected, match=message):
        function(*args)


def test_a_hypothesis_on_an_index_says_nothing_of_a_sum_over_the_same_name():
    claim = read_lemma("let u : n x 1\nlet i : index of n\nclaim u[i] = 0 => sum(i, u[i]) = 0")
    start = [["size", [["1", ["n"]]]], ["var", "u"], ["apply", "transpose", [1]]]
    for letter in (["var", "i"], ["index", 0, 0]):
        steps = [*start, letter, ["product", [2, 3]], ["given", "zero", 4], ["summed", 5, 3]]
        with pytest.raises(Rejected, match=r"not generic|not a hypothesis"):
            verify(claim, {"lemmas": [], "links": [{"assumed": [], "steps": steps}]})


def test_a_certificate_has_no_index_of_an_empty_range_and_no_bound_one():
    claim = read_lemma("let u : n x 1\nclaim u = u")
    for size, number in ((["-1", ["n"]], 0), (["1", ["n"]], -1)):
        steps = [["size", [size]], ["index", number, 0]]
        with pytest.raises(Rejected, match="step 1"):
            verify(claim, {"lemmas": [], "links": [{"assumed": [], "steps": steps}]})
