import re
from xml.etree import ElementTree

import pytest
from matplotlib.mathtext import MathTextParser

from theory import load
from theory.language import Term, parse_statement, parse_term, show
from theory.language.latex import latex_text, to_latex
from theory.language.layout import LAYOUTS
from theory.language.mathml import to_mathml
from theory.language.operators import OPERATORS

CHILDREN = {"msub": 2, "msup": 2, "mfrac": 2, "mover": 2, "mi": 0, "mn": 0, "mo": 0, "mtext": 0}


def characters(markup):
    """The text of some MathML, after checking that each element has the children that it must."""
    root = ElementTree.fromstring(markup)
    for element in root.iter():
        assert len(element) == CHILDREN.get(element.tag.partition("}")[2], len(element))
    return "".join(root.itertext()).replace("\u2062", "").replace("\u00a0", " ")


def test_printing_then_parsing_gives_the_same_raw_tree(raw_terms):
    for term in raw_terms:
        assert parse_term(show(term)) == term, show(term)


def test_printing_then_parsing_gives_the_same_typed_tree(typed_terms, every_operator, declared):
    for term in [*typed_terms, *(formula.term for formula in every_operator)]:
        assert declared.formula(show(term)).term == term, show(term)


def test_a_chain_prints_as_a_chain():
    text = "A = B <= C and D is symmetric and D = A => A != 0 <=> B > 0"
    assert show(parse_statement(text)) == text


def test_every_operator_has_a_layout():
    assert set(LAYOUTS) == set(OPERATORS) | {"name", "use"}


@pytest.mark.parametrize(
    ("text", "latex", "shown"),
    [
        ("beta1", r"\beta_{1}", "β1"),
        ("Sigma", r"\Sigma", "Σ"),
        ("lambda_max", r"\lambda_{\mathit{max}}", "λmax"),
        ("b_hat", r"\hat{b}", "b^"),
        ("betahat_q", r"\hat{\beta}_{q}", "β^q"),
        ("X0", "X_{0}", "X0"),
        ("tx", r"\mathit{tx}", "tx"),
        ("_a", r"\text{\_a}", "_a"),
        ("(X'X)^-1", r"(X^{\prime} X)^{- 1}", "(X′X)−1"),
        ("A'^-1", r"(A^{\prime})^{- 1}", "(A′)−1"),
        ("S^(-1/2)", "S^{- 1 / 2}", "S−1/2"),
        ("A - (B + C)", "A - (B + C)", "A−(B+C)"),
        ("2 * 3", r"2 \cdot 3", "2⋅3"),
        ("2 (1 / 2)", r"2 \cdot \frac{1}{2}", "2⋅12"),
        ("(s / t)^2", r"\left( \frac{s}{t} \right)^{2}", "(st)2"),
        ("zeros(n, p + 1)", r"0_{n \times (p + 1)}", "0n×(p+1)"),
        ("norm(u)^2", r"\|u\|^{2}", "‖u‖2"),
        ("lmin(A)", r"\lambda_{\operatorname{min}} (A)", "λmin(A)"),
        ("kron(A B, C)", r"((A B) \otimes C)", "((AB)⊗C)"),
        ("[A, B; C, D]", r"\left[ \begin{matrix} A & B \\ C & D \end{matrix} \right]", "[ABCD]"),
    ],
)
def test_a_term_is_set_as_a_lecturer_would(text, latex, shown):
    assert to_latex(parse_term(text)) == latex
    assert characters(to_mathml(parse_term(text))) == shown


def test_statements_and_declarations_are_typeset(declared):
    statement = parse_statement("A < B <= C => C is symmetric and A != 0")
    assert to_latex(statement) == r"A < B \le C \implies C \text{ is symmetric} \text{ and } A \ne 0"
    assert [characters(to_mathml(declared.scope.names[name])) for name in "SsYG"] == [
        "S∈ℝn×n, positive definite",
        "s∈ℝ",
        "Y∈ℝn×1, Y∼N(u,S)",
        "G≔X′X",
    ]


def test_every_term_and_claim_gives_valid_mathml(raw_terms, every_operator, claims_folder):
    claims = load(claims_folder / "statistics.claims").claims
    for thing in [*raw_terms, *(formula.term for formula in every_operator), *claims]:
        assert characters(to_mathml(thing))


def test_an_independent_tex_parser_accepts_the_latex(every_operator):
    parser = MathTextParser("path")
    for latex in (to_latex(formula.term) for formula in every_operator):
        if "begin{matrix}" not in latex:  # which this parser does not know
            assert parser.parse(f"${latex}$").width > 0


def test_user_text_stays_text(read):
    hostile = r"</math><script>$\input{x}%&"
    for thing in (Term("name", value=hostile), read(f"claim {hostile}")):
        assert hostile in characters(to_mathml(thing))
        assert "<script" not in to_mathml(thing)
        assert not re.search(r"\\input|(?<!\\)[$%&]", to_latex(thing))
    assert latex_text("a_{b}") == r"\text{a\_\{b\}}"
