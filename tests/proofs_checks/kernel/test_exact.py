"""Translations, normal forms and rules are true at exact instances, evaluated independently."""

import random
from collections import Counter
from contextlib import suppress
from itertools import product

import pytest
from flint import fmpq, fmpq_mat

from proofs_checks.exact import Instance, Undefined, evaluate, holds
from proofs_checks.kernel import Rejected, functions, library
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.replay import read_lemma
from proofs_checks.kernel.rules import RULES, Theorem, instantiate
from proofs_checks.kernel.setting import Setting
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO, Judgement, Translator
from theory.language import ONE, Claim, Problem, Size, parse_statement, parse_term, type_fact, type_term
from theory.language.properties import PROPERTIES, RELATIONS

SIZES = ["1", "2", "n", "m", "(n + m)", "(n + 1)", "(n * m)"]
SPLITS = {"2": [("1", "1")], "(n + m)": ["nm", "mn"], "(n + 1)": ["n1", "1n"]}
FACTORS = {"(n * m)": ["nm", "mn"], **{size: [("1", size), (size, "1")] for size in SIZES[:-1]}}
NOISE = {"1": "w", "n": "Y", "m": "Z"}


def name(rows, cols, letter="A"):
    return f"{letter}{SIZES.index(rows)}{SIZES.index(cols)}"


def world(n="n", m="m"):
    """A matrix of each shape, a symmetric one of each size, and normal vectors."""

    def shape(rows, cols):
        return f"{rows} x {cols}".translate({ord("n"): n, ord("m"): m})

    lines = [f"let {name(r, c)} : {shape(r, c)}" for r, c in product(SIZES, repeat=2)]
    lines += [f"let {name(r, r, 'S')} : {shape(r, r)}, symmetric" for r in SIZES]
    for size, vector in NOISE.items():
        root = name(size, size)
        lines.append(f"let {vector} : {shape(size, 1)}, normal, mean {name(size, '1')}, cov {root} {root}'")
    claim = read_lemma("\n".join([*lines, "claim 1 = 1"]))
    return Setting(claim, claim.statement.links[0])


def expression(rng, rows, cols, depth, noisy=False):
    """Random text of this shape. Inside a moment it is a polynomial in the random vectors."""

    def part(r=rows, c=cols, noisy=noisy):
        return f"({expression(rng, r, c, depth - 1, noisy)})"

    inner, other = rng.choice(SIZES[:6]), rng.choice(SIZES[:4])
    if depth <= 0:
        leaves = [name(rows, cols), name(cols, rows) + "'"]
        leaves += [f"I({rows})", name(rows, rows, "S")] * (rows == cols) + [f"ones({rows})"] * (cols == "1")
        leaves += ["n", "2", f"{name('1', 'n')} {name('n', '1')}"] * (rows == cols == "1")
        if noisy and rng.random() < 0.7:
            through = rng.choice(list(NOISE))
            leaves = [f"{name(rows, through)} {NOISE[through]} {name('1', cols)}"]
            leaves += [NOISE.get(rows, leaves[0])] * 3 * (cols == "1")
            leaves += [f"{NOISE.get(cols)}'"] * 3 * (rows == "1" and cols in NOISE)
        return rng.choice(leaves)
    (a, b), (c, d) = rng.choice(FACTORS[rows]), rng.choice(FACTORS[cols])
    forms = [
        lambda: f"{part()} - {part()}",
        *[lambda: f"{part(rows, inner)} {part(inner, cols)}"] * 3,
        lambda: f"{part('1', '1')} {part()}",
        lambda: f"{part(cols, rows)}'",
        lambda: f"hadamard({part()}, {part()})",
        lambda: f"kron({part(a, c)}, {part(b, d)})",
        lambda: f"{part(cols, rows, False)}^+",
        lambda: f"{part()} / {part('1', '1', False)}",
    ]
    if rows in SPLITS:
        top, bottom = rng.choice(SPLITS[rows])
        forms += [lambda: f"[{part(top)}; {part(bottom)}]"] * 4
    if cols in SPLITS:
        left, right = rng.choice(SPLITS[cols])
        forms += [lambda: f"[{part(rows, left)}, {part(rows, right)}]"] * 4
    if rows in SPLITS and cols in SPLITS:
        forms.append(lambda: f"diag({part(top, left)}, 1 {part(bottom, right)})")
    if cols == "1":
        forms.append(lambda: f"vec({part(a, b)})")
    if rows == cols:
        exponent = rng.choice(["0", "2", "-1", "n", "(n - 2)", "(-m)", "(1 - n)"])
        forms += [lambda: f"diag(1 {part(rows, '1')})", lambda: f"{part(noisy=False)}^{exponent}"]
    if rows == cols == "1":
        forms += [lambda: f"tr({part(inner, inner)})"] * 4 + [lambda: f"norm({part(inner, other)})^2"]
        forms += [lambda: f"det({part(inner, inner, False)})", lambda: f"rank({part(inner, other, False)})"]
    return rng.choice(forms)()


def moment(rng, rows, cols):
    u, v, depth = rng.choice(SIZES[:4]), rng.choice(SIZES[:4]), rng.choice([1, 1, 2])
    if rng.random() < 0.7:
        return f"E[{expression(rng, rows, cols, depth + rng.randrange(2), True)}]"
    function = rng.choice(["Cov", "Bias", "MSEM", "MSE"])
    second = expression(rng, v if function == "Cov" else u, "1", 0, True)
    return f"{function}[{expression(rng, u, '1', depth, True)}, {second}]"


def drawn(rng, scope, entries=(-2, -1, 0, 1, 1, 2, 3)):
    sizes, values = {"n": rng.randint(1, 3), "m": rng.randint(1, 2)}, {}
    for variable in scope.variables:
        rows, cols = (size.at(sizes) for size in variable.shape)
        value = fmpq_mat(rows, cols, rng.choices(entries, k=rows * cols))
        values[variable.name] = value + value.transpose() if variable.properties else value
    return Instance(sizes, values)


@pytest.mark.parametrize(("n", "m"), [("n", "m"), ("1", "n"), ("m", "m"), ("(n + m)", "1")])
@pytest.mark.parametrize("kind", ["terms", "moments"])
def test_a_translation_has_the_value_of_its_term_at_any_sizes(meaning, kind, n, m):
    """As when a lemma is applied, the size names are replaced, so that some matrices become scalars."""
    rng, scope, setting = random.Random(kind + n + m), world().claim.scope, world(n, m)
    sizes = {key: parse_term(f"I({size})").value[0] for key, size in (("n", n), ("m", m))}
    translator, compared = Translator(setting.algebra, scope, setting.variable, sizes), 0
    instances = [drawn(rng, setting.claim.scope) for _ in range(4)]
    meanings = [meaning(setting.algebra, instance) for instance in instances]
    for _ in range(120):
        rows, cols = rng.choices(SIZES, [3, 1, 2, 1, 2, 1, 1], k=2)
        text = (
            moment(rng, rows, cols) if kind == "moments" else expression(rng, rows, cols, rng.randint(1, 3))
        )
        with suppress(Problem, Undefined, Rejected):
            term, at = type_term(parse_term(text), scope), rng.choice(meanings)
            poly, numbers = translator.poly(term), {key: size.at(at.sizes) for key, size in sizes.items()}
            if len(poly.terms) < 200:
                assert at(poly) == evaluate(term, Instance(numbers, at.values), scope), text
                assert at(poly.T) == at(poly).transpose(), text
                compared += 1
    assert compared > 60


@pytest.mark.parametrize(
    "text",
    [
        "E[diag(Y) A22 diag(Y)]",
        "E[diag(Y) A23 A32 Y]",
        "E[Y' A22 diag(Y)]",
        "E[tr(diag(Y) A22 diag(A22 Y))] A23",
        "E[kron(A23, Y Y')]",
        "E[vec(Y Y' A23)']",
        "E[Y' A22 Y Y' A22' A22 Y]",
        "E[Y Y' A23 Z Z' A32]",
        "Var[w^2 + Y' A23 Z]",
        "E[E[Y Y'] Y Y']",
        "Y Y' - E[Y Y']",
        "kron(I(2) + A11, I(n) + A22)",
        "hadamard(I(2) + A11, I(2) + A11')",
        *(f"kron(A{a}, A{b})" for a in ("01", "10", "12") for b in ("02", "20", "21")),
    ],
)
def test_a_term_of_a_special_form_has_its_value(meaning, text):
    setting = world()
    term = type_term(parse_term(text), setting.claim.scope)
    for seed in range(3):
        instance = drawn(random.Random(seed), setting.claim.scope)
        value = meaning(setting.algebra, instance)(setting.translator.poly(term))
        assert value == evaluate(term, instance, setting.claim.scope)


def test_any_two_injections_multiply_as_their_matrices_do(meaning):
    algebra, (n, m, one, nought) = world().algebra, map(Size.of, ("n", "m", 1, 0))
    sizes, found = [nought, one, one + one, n, m, n + one, n + m, n + m + one], []
    for offset, length, total in product(sizes, repeat=3):
        with suppress(Rejected):
            found.append(algebra.word(algebra.injection(offset, length, total), algebra.dimension(total)))
    found += [J.T for J in found]
    pairs = [(J, K, J * K) for J, K in product(found, repeat=2) if J.cols is K.rows]
    assert len(pairs) > 1000
    for numbers in ({"n": 1, "m": 1}, {"n": 1, "m": 3}, {"n": 3, "m": 2}):
        at = meaning(algebra, Instance(numbers, {}))
        values = {J: at(J) for J in found}
        for J, K, both in pairs:
            assert at(both) == values[J] * values[K]
            if both.is_square:
                assert at(algebra.trace(both))[0, 0] == sum(at(both)[i, i] for i in range(at(both).nrows()))


def test_the_judgements_of_a_fact_hold_exactly_where_the_fact_does(meaning):
    rng, setting, seen = random.Random(0), world(), set()
    scope = setting.claim.scope
    texts = [f"{A} is {word}" for word in PROPERTIES for A in ("A00", "A11", "A22", "A12", "A21", "S11")]
    texts += [f"{A} {op} {B}" for op in RELATIONS for A, B in (("A00", "S00"), ("A11", "S11"), ("A12", "0"))]
    meanings = [meaning(setting.algebra, drawn(rng, scope, (0, 0, 0, 1, 1, -1))) for _ in range(60)]
    for text in texts:
        with suppress(Problem):
            fact = type_fact(parse_statement(text).facts[0], scope)
            for at in meanings:
                truth = holds(fact, Instance(at.sizes, at.values), scope)
                assert all(map(at.holds, setting.translator.judgements(fact))) == truth, text
                seen.add((text.split(" is ")[1] if " is " in text else fact.op, truth))
    assert seen == set(product([*PROPERTIES, *RELATIONS], [True, False]))


@pytest.mark.parametrize("shape", ["n x m", "n x n", "1 x n", "n x 1", "1 x 1", "2 x 3", "(n + m) x m"])
def test_a_triangle_forbids_just_the_entries_on_one_side(meaning, shape):
    """The equation is linear, so the matrices with a single 1 settle it. Its sizes are a lemma's."""
    claim = read_lemma(f"let A : {shape}\nclaim 1 = 1")
    lemma = read_lemma("let A : r x c\nclaim A is lower triangular and A is upper triangular")
    setting, own = Setting(claim, claim.statement.links[0]), claim.scope.variable("A").shape
    translator = Translator(setting.algebra, lemma.scope, setting.variable, {"r": own.rows, "c": own.cols})
    [lower], [upper] = map(translator.judgements, lemma.statement.facts)
    for n, m in product((1, 2, 4), repeat=2):
        sizes = {"n": n, "m": m}
        rows, cols = (size.at(sizes) for size in own)
        for i, j in product(range(rows), range(cols)):
            A = fmpq_mat(rows, cols)
            A[i, j] = 1
            at = meaning(setting.algebra, Instance(sizes, {"A": A}))
            assert (at.holds(lower), at.holds(upper)) == (i >= j, i <= j)


@pytest.mark.parametrize("name", ["det_of_outer_update", "kron_of_blocks"])
def test_a_law_holds_where_its_sizes_are_1_and_its_values_0(meaning, name):
    law, rng, setting = library("laws")[name], random.Random(0), world()
    scope = setting.claim.scope
    meanings = [meaning(setting.algebra, drawn(rng, scope, (0, 0, 1, -2))) for _ in range(12)]
    letters = {variable.shape: setting.variable(variable.name) for variable in scope.variables[::-1]}
    for chosen in product((ONE, Size.of("n"), Size.of(2)), repeat=len(law.sizes)):
        sizes = dict(zip(law.sizes, chosen, strict=True))
        shapes = {x.name: tuple(size.substitute(sizes) for size in x.shape) for x in law.scope.variables}
        values = {x: letters[shape] for x, shape in shapes.items()}
        for given in (values, dict(rng.sample(sorted(values.items()), 2))):
            _, [said] = instantiate(setting.algebra, law, 0, sizes, given)
            assert rng.choice(meanings).holds(said), sizes


def test_roots_norms_and_eigenvalues_have_their_values(meaning):
    claim = read_lemma("let A : n x n\nlet v : n x 1\nclaim 1 = 1")
    setting = Setting(claim, claim.statement.links[0])
    values = {"A": fmpq_mat([[73, -36], [-36, 52]]), "v": fmpq_mat([[3], [4]])}
    at = meaning(setting.algebra, Instance({"n": 2}, values))
    expected = {"lmax(A)": 100, "lmin(A)": 25, "norm(v)^3": 125, "tr(sqrt(A))": 15, "lmin(-v'v)": -25}
    for text, value in expected.items():
        assert at(setting.translator.poly(type_term(parse_term(text), claim.scope)))[0, 0] == value
    skewed = setting.variable("A") + functions.name(setting.variable("v")) * setting.variable("v").T
    for A, length in product((setting.variable("A"), skewed), (0, 1)):
        assert at.holds(RULES["eigenvector"][0](setting, A, length))


@pytest.mark.parametrize("seed", range(4))
def test_random_steps_from_true_theorems_give_true_theorems(meaning, seed):
    rng, setting, fired = random.Random(seed), world(), Counter()
    scope, kinds = setting.claim.scope, (ZERO, SEMIDEFINITE, INVERTIBLE)
    at = meaning(setting.algebra, drawn(rng, scope, (0, 0, 1, 1, -1, 2)))
    shapes = rng.choices([("1", "1"), ("2", "2"), ("n", "n"), ("n", "1"), ("n", "2")], k=50)
    texts = ["0", "1", "n", "m - n", "rank(A22)", "A00 - A00", "A22 A22'", "A11' A11", "-A00"]
    texts += [expression(rng, *shape, rng.randrange(2)) for shape in shapes]
    terms = [type_term(parse_term(f"1 ({text})"), scope) for text in texts]
    polys = list(map(setting.translator.poly, terms))
    polys += [A * functions.pinv(A) * A - A for A in polys[::4]]
    true = [Theorem(*each) for each in map(Judgement._make, product(kinds, polys)) if at.holds(each)]
    sizes = [ONE, *map(Size.of, (0, 2, -1, "n", "m")), Size.of("n") - ONE, Size.of("n") - Size.of("m")]
    pools = {Poly: polys, Poly | Size: polys + sizes, Size: sizes, Theorem: true, int: [0, 0, 1]}
    pools |= {fmpq: [fmpq(1), fmpq(-2, 3)], Claim: [*library("laws").values(), *library("theorems").values()]}

    def argument(rule, kind):
        if isinstance(kind, list):
            return [argument(rule, kind[0]) for _ in range(rng.randint(1, 2))]
        if isinstance(kind, tuple):
            return [argument(rule, each) for each in kind]
        if isinstance(kind, dict):
            return {key: argument(rule, kind[str]) for key in rng.sample("nmkABXs", 2)}
        words = list(functions.FUNCTIONS) if rule == "substitute" else kinds
        return rng.choice(words if kind is str else pools[kind])

    for rule in [*RULES] * 120 + ["whole", "substitute"] * 600:
        args = argument(rule, RULES[rule][1])
        if rule in ("cases", "whole"):
            args[-1] = rng.choice([other for other in true if other.poly == args[-2].poly])
        with suppress(Rejected, IndexError, meaning.Irrational):
            made = RULES[rule][0](setting, *args)
            if all(map(at.holds, made.cases)):
                assert at.holds(made), rule
                fired[rule] += 1
    assert set(RULES) - set(fired) <= {"generalise", "at_values", "exhibit", "at_witness"} | {
        "mellin_cancellation_theorem",
        "summed",
        "distribute",
        "interchange",
        "single_term",
    }
