import re

import pytest

from theory import load, parse
from theory.language import Problem, limits, parse_statement, parse_term, show

TEXT = """# A comment
section One
let X : n x p, full column rank
let y : n x 1
define b = (X'X)^-1 X'y  # the fit
claim normal: X'(y - X b)

    # inside a claim
    = 0
slip X b = y
"""


def meaning(model):
    return [(claim.name, claim.span.line, claim.slip, claim.statement) for claim in model.claims]


def test_statements_continue_over_indented_lines_and_comments():
    model = parse(TEXT)
    assert [(c.name, c.span.line, c.slip, show(c.raw)) for c in model.claims] == [
        ("normal", 6, False, "X' (y - X b) = 0"),
        ("claim_2", 10, True, "X b = y"),
    ]
    assert not model.problems


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        "\ufeff" + TEXT,
        TEXT.rstrip(),
        TEXT.replace("\n", " \t\n"),
        TEXT.replace("    ", "\t"),
        TEXT.replace(" ", "\u00a0"),
        re.sub("(?m)^", "  ", TEXT),
        TEXT.replace("let", "Let").replace("claim n", "CLAIM n").replace("full column", "Full Column"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(saved, tmp_path):
    (path := tmp_path / "notes.claims").write_bytes(saved.encode())
    assert meaning(load(path)) == meaning(parse(TEXT))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_is_read_in_the_encodings_that_editors_save(tmp_path, encoding):
    (tmp_path / "a.claims").write_text("section Zürich\nlet A : n × n\nclaim A² = A·A\n", encoding)
    (claim,) = load(tmp_path / "a.claims").claims
    assert (claim.scope.section.title, show(claim.statement)) == ("Zürich", "A^2 = A A")


def test_a_file_that_is_no_text_is_refused(tmp_path):
    (tmp_path / "a.claims").write_bytes(b"let A : n x n\x81")
    with pytest.raises(Problem, match=r"a\.claims is not text"):
        load(tmp_path / "a.claims")


def test_a_file_past_the_limit_is_refused(tmp_path):
    (path := tmp_path / "big.claims").write_bytes(b"#" * (limits.FILE_BYTES + 1))
    with pytest.raises(Problem, match="larger than the limit"):
        load(path)


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("Xβ = σ² Σ₁", "X beta = sigma^2 Sigma1"),
        ("(X′X)⁻¹ ⪰ 0", "(X'X)^-1 >= 0"),
        ("Xᵀ · X − λ I ≻ 0", "X' X - lambda I > 0"),
        ("X⁺ ≠ X’ ⇒ A ≤ B ⟺ B ≥ A", "X^+ != X' => A <= B <=> B >= A"),
        ("A**2 == A^{-1} × A^T", "A^2 = A^-1 A'"),
        ("Trace(A) = var(u)", "tr(A) = Var[u]"),
        ("A is a projector AND B is positive semi-definite", "A is projector and B is positive semidefinite"),
        ("Xβ\u0302 = y\u0302 + Xy\u0304", "X beta_hat = y_hat + X y_bar"),
        ("β\u0303_q + β\u0302₁ = ŷ + Xȳ", "beta_tilde_q + beta_hat_1 = y_hat + X y_bar"),
        ("ϵ + ϑ + ϕ = µ", "epsilon + theta + phi = mu"),
        ("1e-1 = .1", "0.1 = 0.1"),
    ],
)
def test_greek_and_typographic_input_is_its_plain_spelling(typed, plain):
    assert parse_statement(typed) == parse_statement(plain)


@pytest.mark.parametrize(
    ("text", "bracketed"),
    [
        ("A / s B", "(A / s) B"),
        ("A B'", "A (B')"),
        ("A'^-1", "(A')^-1"),
        ("-A^2 B", "-((A^2) B)"),
        ("A^-1/2", "(A^-1) / 2"),
        ("A^-2", "(A^-1)^2"),
        ("A^(-1/2)", "sqrt(A)^-1"),
        ("A^-T", "(A')^-1"),
        ("I (A)", "I A"),
        ("[A, B; C]", "[[A, B]; C]"),
    ],
)
def test_operators_bind_as_documented(text, bracketed):
    assert parse_term(text) == parse_term(bracketed)


def test_a_comment_inside_a_define_may_hold_an_equals_sign(read):
    assert read("define C  # C = A'\n  = A'\nclaim C = A").statement


def test_a_declared_name_hides_a_function():
    assert parse_term("E(u)").op == "E"
    assert parse_term("E(u)", {"E"}).op == "mul"


def test_each_direction_of_each_arrow_is_a_link():
    links = parse_statement("a = b <=> c = d => e = f = g").links
    assert [([*map(show, link.premises)], [*map(show, link.conclusions)]) for link in links] == [
        (["a = b"], ["c = d"]),
        (["c = d"], ["a = b"]),
        (["c = d"], ["e = f", "f = g"]),
    ]


@pytest.mark.parametrize(
    ("statement", "blamed", "words"),
    [
        ("A = = B", "=", "expected an expression"),
        ("(A + B = A", "=", "expected `)`"),
        ("A + B", "", "expected a relation"),
        ("A = B $", "$", "has no meaning"),
        ("A = \u03a2", "\u03a2", "has no meaning"),
        ("‖A‖ = 0", "‖", "write `norm(x)`"),
        ("A ⊗ B = A", "⊗", "write `kron(A, B)`"),
        ("A.T = A", ".", "write `A'`"),
        ("A =< B", "<", "write `<=`"),
        ("2 3 = 6", "3", "between two numbers"),
        ("S^(1/3) = S", "S", "needs a scalar"),
        ("S^(1/0) = S", "(1/0", "divides by zero"),
        ("A is symetric", "symetric", "did you mean `symmetric`?"),
        ("AB = A", "AB", "a product needs a space: `A B`"),
        ("A^TA is symmetric", "TA", "a product needs a space: `^T A`"),
        ("g = G", "g", "did you mean `G`?"),
        ("tr(A, B) = 1", "tr(A, B)", "takes 1 argument"),
        ("I(A) = A", "I(A)", "put a space"),
    ],
)
def test_a_faulty_claim_names_its_place_and_cause(read, statement, blamed, words):
    problem = read(f"claim {statement}").problem
    assert problem.span.text == blamed
    assert words in str(problem)


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("let B : n x n symmetric", "put a comma"),
        ("let B : nxn", "with spaces"),
        ("let v : vector", "x 1` for a vector"),
        ("asume A = A'", "did you mean `assume`?"),
        ("cliam A = A'", "did you mean `claim`?"),
    ],
)
@pytest.mark.parametrize("indent", ["", "    "])
def test_a_mistyped_line_gets_advice_in_an_indented_file_too(line, advice, indent):
    lines = ["let A : n x n", "claim A = A", line, "claim A = A'"]
    model = parse("".join(f"{indent}{each}\n" for each in lines))
    (problem,) = model.problems
    assert problem.span.line == 3 and advice in problem.advice
    assert [bool(claim.statement) for claim in model.claims] == [
        True,
        line in ("let B : nxn", "let v : vector"),
    ]


def test_a_line_that_is_level_with_an_indented_statement_may_continue_it():
    (claim,) = parse("  let eta : scalar\n  claim eta =\n  eta + 0").claims
    assert claim.statement


def test_a_faulty_claim_leaves_the_others_alone():
    first, second = parse("let s : scalar\nclaim s = (\nclaim s = s").claims
    assert first.problem.span.line == 2
    assert second.statement


@pytest.mark.parametrize(
    "line",
    [
        "assume A = X",
        "assume A is",
        "assume A = B => B = A",
        "asume A = B",
        "+ B",
        "sectionİİİ",
        "let A : n x n",
        "let C : n by n",
        "let C : n x p, symmetric",
        "let C : 0 x n",
        "let C : s x s",
        "let n : scalar",
        "let Z : n x 1, random",
        "let Z : n x 1, random, mean u",
        "let Z : n x n, random, mean A, cov A",
        "let Z : n x 1, random, mean Y, cov Y Y'",
        "let Z : n x 1, random, mean u, cov G",
        "define = A",
        "define k = tr(A)\nlet C : k x k",
        "define Z = p I\nlet p : n x n",
    ],
)
def test_a_faulty_line_that_may_be_a_hypothesis_bars_the_claims_on_its_names(read, line):
    names = "".join(f" and {name} = {name}" for name in "ACZp" if f"let {name} " in line)
    claim = read(f"{line}\nclaim B = B{names}")
    assert claim.statement is None
    assert claim.problem.kind == "scope"
    assert claim.problem.span.end <= claim.span.start


def test_a_faulty_line_bars_neither_earlier_claims_nor_the_next_section():
    model = parse("let s : scalar\nclaim s = s\nassume s =\nclaim s = s\nsection Two\nclaim 1 = 1")
    assert [bool(claim.statement) for claim in model.claims] == [True, False, True]
    assert len(model.problems) == 1


@pytest.mark.parametrize("line", ["define G = A", "define C = A +", "define C = X X"])
def test_a_faulty_define_bars_only_its_users(read, line):
    assert read(f"{line}\nclaim {line[7]} = {line[7]}").problem.kind == "scope"
    assert read(f"{line}\nclaim A = A").statement


def test_a_section_forgets_names_and_hypotheses(read):
    claim = read("assume A = B\nsection Two\nclaim A = A")
    assert claim.problem.kind == "name"
    assert claim.scope.hypotheses == ()


def test_hypotheses_hold_from_their_line_on():
    first, second = parse("let s : scalar, positive\nclaim s > 1\nassume s > 2\nclaim s > 1").claims
    assert [*map(show, first.scope.hypotheses)] == ["s is positive"]
    assert [*map(show, second.scope.hypotheses)] == ["s is positive", "s > 2"]


def test_the_ill_formed_claims_of_the_collection_are_those_keyed_so(claims_folder):
    for path in claims_folder.glob("*.claims"):
        for claim in load(path).claims:
            source = claim.span.source
            keyed = "# ill-formed" in source.line_text(source.line_at(claim.span.end))
            assert bool(claim.problem) == keyed, (path.name, claim.name)
