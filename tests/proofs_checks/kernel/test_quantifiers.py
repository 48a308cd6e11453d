"""Statements say what their facts say, and each condition of their rules is enforced."""

import pytest

from proofs_checks.kernel import Rejected, functions, quantifiers
from proofs_checks.kernel.indices import index, letters, replaced, summation
from proofs_checks.kernel.quantifiers import bound_letters, generic, ginv, said_at, statement, witness
from proofs_checks.kernel.replay import read_lemma
from proofs_checks.kernel.rules import RULES, Theorem, instantiate
from proofs_checks.kernel.setting import Setting, obligations
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO, Judgement
from theory.language import (
    Quantified,
    Size,
    Statement,
    Term,
    parse_statement,
    parse_term,
    show,
    type_fact,
    type_term,
)

DECLARATIONS = """let A, B : n x n
let S : n x n, symmetric
let x, y : n x 1
let k : scalar, positive
let s, t : scalar
let i, j : index of n
let l : index of n, l = l
let h : index of n
let Y : n x 1, random, mean A x + I(n)[:, h], cov k I
"""
CLAIM = read_lemma(DECLARATIONS + "claim B is symmetric => A = B")
SETTING = Setting(CLAIM, CLAIM.statement.links[0])
ALGEBRA, n = SETTING.algebra, Size.of("n")


def poly(text):
    return SETTING.translator.poly(type_term(parse_term(text), CLAIM.scope))


def judgements(text):
    return SETTING.translator.judgements(type_fact(parse_statement(text).facts[0], CLAIM.scope))


def letter(text):
    [(kind, found)] = judgements(text)
    assert kind == ZERO
    return found


def rule(name, *args):
    return RULES[name][0](SETTING, *args)


def holds(text, *supposed):
    return Theorem(ZERO, letter(text), frozenset(supposed))


def zero(A, *supposed):
    return Theorem(ZERO, A, frozenset(Judgement(ZERO, one) for one in supposed))


A, S, x, y, s, one = map(poly, "ASxys1")
x0, y0, e0 = generic(x, 0, "x", 0), generic(x, 0, "y", 0), index(ALGEBRA, 0, n)
EVERY, SOME = letter("for all x: A x = 0 => x = y"), letter("for some x: A x = y")
TWICE = statement("all", [x0, generic(x, 1, "x", 0)], [], [(ZERO, x0 - generic(x, 1, "x", 0))])
RENAMED = Quantified("all", (Term("var", value="i.1"),), Statement((CLAIM.statement.parts[1],)))

REFUSED = [
    ("part of it is not shown", "generalise", EVERY, [0], []),
    ("part of it is not shown", "generalise", EVERY, [0], [zero(x - y)]),  # the outer name is not generic
    ("part of it is not shown", "generalise", EVERY, [0], [Theorem(INVERTIBLE, x0 - y)]),
    ("more is supposed", "generalise", EVERY, [0], [zero(x0 - y, x0 - y)]),
    (
        "more is supposed",
        "generalise",
        EVERY,
        [0],
        [zero(x0 - y, witness(replaced(SOME, {"".join(*y.terms): x0}), 0))],
    ),
    ("one generic letter", "generalise", TWICE, [0, 0], []),
    ("holds the generic letter", "generalise", replaced(EVERY, {"".join(*y.terms): x0}), [0], []),
    ("no such letter", "generalise", SOME, [0], [zero(A * x0 - y)]),
    ("no such letter", "generalise", EVERY.scaled(2), [0], [zero(x0 - y)]),
    ("no such letter", "generalise", EVERY * s, [0], [zero(x0 - y)]),
    ("not known to hold", "at_values", Theorem(SEMIDEFINITE, EVERY), [x.scaled(0)], [], 0),
    ("no such letter", "at_values", zero(SOME), [x], [], 0),
    ("part of it is not shown", "at_values", zero(EVERY), [x], [], 0),
    ("part of it is not shown", "at_values", holds("for all k: k >= s"), [one.scaled(0)], [], 0),
    ("shape", "at_values", holds("for all t: t s = 0"), [A], [], 0),
    ("symmetric value", "at_values", holds("for all S: tr(A S) = 0"), [A], [], 0),
    ("column of the identity", "at_values", holds("for all i: s = 0 => x[i] = 1"), [x], [zero(s)], 0),
    ("part of it is not shown", "exhibit", SOME, [x], [zero(A * y - y)]),
    ("part of it is not shown", "exhibit", letter("for some k: k = s"), [s], []),
    ("part of it is not shown", "exhibit", letter("for some t: t^-1 t = t"), [one.scaled(0)], []),
    ("column of the identity", "exhibit", letter("for some i: x[i] = 0"), [x.scaled(0)], []),
    ("no such letter", "exhibit", letter("for all x: x = y"), [y], []),
    ("not known to hold", "at_witness", Theorem(INVERTIBLE, SOME), 0),
    ("no such letter", "at_witness", zero(EVERY), 0),
    ("no such function", "substitute", "ginv", [A], 0, zero(A - S)),
    ("no such function", "substitute", "all", [A], 0, zero(A - S)),
    ("nothing can be put", "single_term", e0, poly("I(n)[:, i]"), ginv("G", e0)),
]


@pytest.mark.parametrize("step", REFUSED, ids=lambda step: f"{step[1]}: {step[0]}")
def test_a_step_that_breaks_a_condition_is_refused(step):
    with pytest.raises(Rejected, match=step[0]):
        rule(*step[1:])


@pytest.mark.parametrize(
    ("message", "make", "args"),
    [
        ("only a square", generic, (x, 0, "x", 1)),
        ("no statement", statement, ("all", [x0], [], [])),
        ("no statement", statement, ("var", [x0], [], [(ZERO, x0)])),
        ("no statement", statement, ("some", [x0], [(ZERO, x0)], [(ZERO, x0)])),
        ("no such letter", statement, ("all", [x], [], [(ZERO, x)])),
        ("not generic", statement, ("all", [poly("I(n)[:, i]")], [], [(ZERO, x)])),
        ("has conditions", judgements, ("for some l: x[l] = 0",)),
        ("renamed index", SETTING.translator.binding({}).judgements, (RENAMED,)),
        ("sign of an exponent", judgements, ("for all s: s^(n - 2) s = s",)),
    ],
)
def test_a_letter_that_has_no_meaning_is_refused(message, make, args):
    with pytest.raises(Rejected, match=message):
        make(*args)


def test_each_rule_keeps_what_its_premises_suppose():
    other, again = Judgement(ZERO, s), Judgement(ZERO, y)
    made = rule("generalise", EVERY, [0], [zero(x0 - y, A * x0, s)])
    assert (made.judgement, made.cases) == ((ZERO, EVERY), {other})
    made = rule("at_values", zero(EVERY, s), [x], [zero(A * x, y)], 0)
    assert (made.poly, made.cases) == (x - y, {other, again})
    assert rule("exhibit", SOME, [x], [zero(A * x - y, s)]).cases == {other}
    made = rule("at_witness", zero(SOME, s), 0)
    assert (made.poly, made.cases) == (A * witness(SOME, 0) - y, {other})


def test_a_bound_name_is_bound_in_means_and_covariances():
    ifs, thens = said_at(letter("for all x, k: E[Y] = Cov[Y] y"), "all", [y, s])
    assert ifs == [(SEMIDEFINITE, s), (INVERTIBLE, s)]
    assert thens == [(ZERO, A * y + poly("I(n)[:, h]") - s * y)]
    assert said_at(letter("for all h: E[Y] = 0"), "all", [e0])[1] == [(ZERO, A * x + e0)]


def test_a_bound_name_is_symmetric_only_by_its_own_line():
    [B], [T] = (bound_letters(letter(f"for all {name}: {name} y = 0"), "all") for name in "BS")
    assert poly("B") == poly("B'")
    assert B != B.T
    assert T == T.T


def test_each_witness_is_a_letter_of_its_own():
    both = letter("for some A, B, S: A + B = S")
    first, second, third = (witness(both, place) for place in range(3))
    assert first not in (second, first.T)
    assert third == third.T


def test_a_witness_cannot_leave_the_quantifier_around_it():
    [(_, inner)] = said_at(letter("for all x: for some y: y = x"), "all", [x0])[1]
    chosen, equation = witness(inner, 0), rule("at_witness", zero(inner), 0)
    [(_, swapped)] = said_at(letter("for some y: for all x: y = x"), "some", [chosen])[1]
    with pytest.raises(Rejected, match="holds the generic letter"):
        rule("generalise", swapped, [0], [equation])


def test_a_statement_about_a_witness_binds_no_letter_that_the_witness_holds():
    some = letter("for some y: (for all x: y'x = 0)")
    every = rule("at_witness", zero(some), 0)
    assert rule("at_values", every, [x], [], 0).poly == witness(some, 0).T * x


def test_a_value_is_not_captured():
    [(_, inner)] = said_at(letter("for all y: for all x: x = y"), "all", [x0])[1]
    assert said_at(inner, "all", [y])[1] == [(ZERO, y - x0)]
    assert replaced(inner, {"".join(*x0.terms): y}) == letter("for all x: x = y")
    held = statement("all", [x0], [], [(ZERO, x0 - y)])
    moved = replaced(held, {"".join(*x0.terms): x, "".join(*y.terms): A * y})
    assert said_at(moved, "all", [y])[1] == [(ZERO, y - A * y)]
    assert said_at(TWICE, "all", [x, y])[1] == [(ZERO, x - y)]


def test_the_value_of_a_lemma_is_not_captured():
    lemma = read_lemma("let x, y : n x 1\nclaim for some x: x = y")
    [(_, some)] = instantiate(ALGEBRA, lemma, 0, {"n": n}, {"y": x0})[1]
    assert said_at(some, "some", [y])[1] == [(ZERO, y - x0)]


def test_an_index_of_one_place_is_not_bound():
    lemma = read_lemma("let x : n x 1\nlet i : index of n\nclaim for some i: x[i] = 0")
    [(_, some)] = instantiate(ALGEBRA, lemma, 0, {}, {"x": s})[1]
    assert said_at(some, "some", []) == ([], [(ZERO, s)])


def test_every_index_inside_a_statement_means_every_one():
    outer = letter("for some i: (for some i: x[i] = 0 and (for all j: y[j] = 0))")
    [(_, inner)] = said_at(outer, "some", [poly("I(n)[:, h]")])[1]
    first, (_, every) = said_at(inner, "some", [e0])[1]
    assert first == (ZERO, x.T * e0)
    assert said_at(every, "all", [e0])[1] == [(ZERO, y.T * e0)]


@pytest.mark.parametrize("text", ["for some i: x[i] = 0", "for all i: x[i] = 0 => y[i] = 0"])
def test_only_a_plain_for_all_is_said_at_a_generic_index(text):
    assert not letters(letter(text)) & letters(e0)
    assert quantifiers.atom_of(letter(text), "all", "some")


def test_a_sum_under_a_quantifier_takes_its_value():
    [(_, total)] = said_at(letter("for all x: sum(i, x[i]^3) = 0"), "all", [y])[1]
    assert total == summation(e0, functions.power(y.T * e0, Size.of(3)))


def test_what_a_conclusion_writes_must_exist_and_what_a_premise_writes_is_granted():
    ifs, thens = said_at(letter("for all s: s^-1 = t => (s + 1)^-1 = 0"), "all", [s])
    assert (ifs[0], thens[0]) == ((INVERTIBLE, s), (INVERTIBLE, s + one))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("for all x: A^-1 x = (x'x)^-1 x", ["A is invertible"]),
        ("for all x: A x = y => A^-1 x = x", []),
        ("for all x: (E[Y]' y)^-1 = 1", []),
    ],
)
def test_only_what_no_bound_name_touches_is_an_obligation_of_the_link(text, expected):
    claim = read_lemma(f"{DECLARATIONS}claim {text}")
    assert list(map(show, obligations(claim.statement.links[0]))) == expected


def test_a_generalised_inverse_is_known_only_by_its_equation():
    G = poly("ginv(A + S)")
    assert rule("generalised_inverse", "ginv(A + S)", A + S).poly == (A + S) * G * (A + S) - A - S
    assert G not in (poly("ginv(S + A)"), ginv("ginv(A + S)", A))
    assert poly("ginv(S)") != poly("ginv(S)'")
    assert poly("ginv(A')") != poly("ginv(A)'")


def test_the_generalised_inverse_of_a_lemma_is_that_of_its_value():
    lemma = read_lemma("let A : n x n\nclaim A ginv(A) A = A")
    [(_, equation)] = instantiate(ALGEBRA, lemma, 0, {"n": n}, {"A": S})[1]
    assert equation == S * ginv("ginv(A)", S) * S - S
    assert not letters(equation) & letters(poly("ginv(A)"))


def test_a_column_space_is_that_of_its_projector():
    assert judgements("x in col(A)") == [(ZERO, poly("A A^+ x - x"))]
