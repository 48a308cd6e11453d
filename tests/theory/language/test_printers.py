import re
from xml.etree import ElementTree

import pytest
from matplotlib.mathtext import MathTextParser

from theory import load, parse
from theory.language import Term, parse_statement, parse_term, show
from theory.language.binders import written_out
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


def test_printing_then_parsing_gives_the_same_raw_tree(raw_terms, declared):
    for term in raw_terms:
        assert parse_term(show(term), declared.scope.names) == term, show(term)


def test_printing_then_parsing_gives_the_same_typed_tree(course_terms, every_operator, declared):
    for term in [*course_terms, *(formula.term for formula in every_operator)]:
        assert written_out(declared.formula(show(term)).term) == written_out(term), show(term)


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
        ("A[1:p, 1:p]^-1", "(A_{1 : p , 1 : p})^{- 1}", "(A1:p,1:p)−1"),
        ("A[i, j]^2", "A_{i , j}^{2}", "Ai,j2"),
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


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("X[i, :]'", r"X_{i , \cdot}^{\prime}"),
        ("G^-1[l, l]", "(G^{- 1})_{l , l}"),
        ("S[-j, 1:n-1]", "S_{- j , 1 : n - 1}"),
        ("s sum(i, 1 / eig(S)[i])", r"s \sum_{i} \frac{1}{\lambda_{i} (S)}"),
        ("sum(i, sum(j, A[i, j])) - sum(i, s + u[i])", r"\sum_{i} \sum_{j} A_{i , j} - \sum_{i} (s + u_{i})"),
        ("s sum(i, u[i]) v[i]", r"(s \sum_{i} u_{i}) v_{i}"),
        ("prod(i, u[i])^2", r"(\prod_{i} u_{i})^{2}"),
        ("(2 pi)^(-n/2) abs(s)", r"(2 \pi)^{- n / 2} |s|"),
        ("r^((s + t) / (2 n))", "r^{(s + t) / (2 n)}"),
        ("s diff(G, s)", r"s \frac{\partial G}{\partial s}"),
        ("jacobian(A u, u)", r"\frac{\partial}{\partial u^{\prime}} (A u)"),
        ("hessian(u'u, u)^-1", r"(\nabla_{u}^{2} (u^{\prime} u))^{- 1}"),
        ("Cov[Y | Z]", r"\operatorname{Cov} [Y \mid Z]"),
        ("ginv(X'X)", r"(X^{\prime} X)^{-}"),
    ],
)
def test_the_constructs_of_a_course_are_set_as_in_a_book_whether_raw_or_typed(declared, text, latex):
    assert to_latex(parse_term(text, declared.scope.names)) == to_latex(declared.formula(text).term) == latex


FACTS = [
    ("Z | Y ~ N(A Y, I) and Y'Y ~ chi2(n, s)", "Z∣Y∼N(AY,I) and Y′Y∼χ2(n,s)"),
    ("independent(Y, Z) => u in col(X)", "Y,Z are independent⟹u∈col(X)"),
    ("for all u, i: u[i] = 0 => s = 0", "for all u,i: ui=0⟹s=0"),
    ("(for all u: u = 0) => s = 0", "(for all u: u=0)⟹s=0"),
    ("for some s: (for all t: s = t) and s = 0", "for some s: (for all t: s=t) and s=0"),
]


@pytest.mark.parametrize(("text", "shown"), FACTS)
def test_a_quantifier_keeps_its_brackets_unless_it_is_the_whole_statement(declared, text, shown):
    statement = parse_statement(text, declared.scope.names)
    assert characters(to_mathml(statement)) == shown
    latex = to_latex(statement).replace("implies", "Longrightarrow")  # this parser has no amsmath
    assert MathTextParser("path").parse(f"${latex}$").width > 0


def test_indices_random_matrices_and_parameters_are_declared_in_print():
    text = """
        let i : index of n
        let d : scalar, 0 < d < 1
        let W : n x p, random, mean 0, row cov d I
        define f(z) = z
    """
    assert [characters(to_mathml(line)) for line in parse(text).lines] == [
        "i∈{1,…,n}",
        "d∈ℝ, 0<d<1",
        "W∈ℝn×p, random with mean 0 and uncorrelated rows of covariance dI",
        "f(z)≔z",
    ]


def test_statements_and_declarations_are_typeset(declared):
    statement = parse_statement("A < B <= C => C is symmetric and A != 0")
    assert to_latex(statement) == r"A < B \le C \implies C \text{ is symmetric} \text{ and } A \ne 0"
    assert [characters(to_mathml(declared.scope.names[name])) for name in "SsYG"] == [
        "S∈ℝn×n, positive definite",
        "s∈ℝ",
        "Y∈ℝn×1, Y∼N(u,S)",
        "G≔X′X",
    ]


def test_every_term_and_claim_gives_valid_mathml(raw_terms, course_terms, every_operator, claims_folder):
    claims = load(claims_folder / "statistics.claims").claims
    for thing in [*raw_terms, *course_terms, *(formula.term for formula in every_operator), *claims]:
        assert characters(to_mathml(thing))


def test_an_independent_tex_parser_accepts_the_latex(every_operator, course_terms):
    parser = MathTextParser("path")
    for latex in map(to_latex, [*(formula.term for formula in every_operator), *course_terms[-60:]]):
        if "begin{matrix}" not in latex:  # which this parser does not know
            assert parser.parse(f"${latex}$").width > 0


@pytest.mark.parametrize("text", ["sum(A)", "grad(A, B, C)", "pinv(A, B)", "sqrt(A, B)^-1", "norm(A, B)"])
def test_a_call_with_the_wrong_number_of_arguments_is_shown_with_them_all(text):
    assert show(parse_term(text)) == text
    assert text.removesuffix("^-1").replace(" ", "") in characters(to_mathml(parse_term(text)))


def test_user_text_stays_text(read):
    hostile = r"</math><script>$\input{x}%&"
    for thing in (Term("name", value=hostile), read(f"claim {hostile}")):
        assert hostile in characters(to_mathml(thing))
        assert "<script" not in to_mathml(thing)
        assert not re.search(r"\\input|(?<!\\)[$%&]", to_latex(thing))
    assert latex_text("a_{b}") == r"\text{a\_\{b\}}"
