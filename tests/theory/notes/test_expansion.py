"""Plain TeX and the macros of packages come out as standard LaTeX."""

import pytest

from theory.notes.document import Math
from theory.notes.finding import Finder

LETTERS = r"""\def\each#1{\ifx\each#1\else\one{#1}\expandafter\each\fi}
\def\one#1{\expandafter\def\csname b#1\endcsname{\mathbf{#1}}}
\each ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz\each"""


@pytest.mark.parametrize(
    ("preamble", "typed", "standard"),
    [
        ("", r"{a + b \over c} + d", r"{\frac{a+b}{c}}+d"),
        ("", r"x = a \over b", r"\frac{x=a}{b}"),
        ("", r"\left( a \over b \right) {n \choose k}", r"\left(\frac{a}{b}\right){\binom{n}{k}}"),
        ("", r"\pmatrix{a \over b & c \cr d}", r"\begin{pmatrix}\frac{a}{b}&c\\d\end{pmatrix}"),
        (
            "",
            r"\eqalign{a &= b} \hskip 1.5cm c \kern-2pt d \eqno(4)",
            r"\begin{aligned}a&=b\end{aligned}\quadcd",
        ),
        (r"\def\f(#1,#2){#2#1}", r"\f(a,{b,c})", "{b,c}a"),
        (r"\let\old\hat \def\hat#1{\old{\bar#1}}", r"\hat x", r"\hat{\barx}"),
        (r"\def\H{\mbox{$\mathbf H$}}", r"\H' \mbox{\boldmath $\mu$}", r"{\mathbfH}'\boldsymbol{\mu}"),
        (LETTERS, r"\bA\bz", r"\mathbf{A}\mathbf{z}"),
        (
            r"\foreach \x in {A,...,D}{\expandafter\xdef\csname c\x\endcsname{\noexpand\bar\x}}",
            r"\cC",
            r"\barC",
        ),
        (
            r"\def\mk#1{\expandafter\newcommand\csname h#1\endcsname[1]{#1_##1}}\forcsvlist\mk{a, b}",
            r"\hb2",
            "b_2",
        ),
        (r"\NewDocumentCommand\E{s o m}{E\IfValueT{#2}{_#2}(#3)}", r"\E[n]{x} \E*{y}", "E_n(x)E(y)"),
        (r"\newcommand\s[1][]{\ifthenelse{\equal{#1}{}}{S}{S_#1}}", r"\s \s[1]", "SS_1"),
        (r"\DeclarePairedDelimiter\abs{|}{|}", r"\abs*{a} \abs[\big]{b}", "|a||b|"),
        (r"\DeclarePairedDelimiterX\ip[2]{(}{)}{#1,#2}", r"\ip{a}{b}", "(a,b)"),
        (
            r"\newenvironment{m}{\begin{bmatrix}}{\end{bmatrix}}",
            r"\begin{m}a\end{m}",
            r"\begin{bmatrix}a\end{bmatrix}",
        ),
        (
            r"\usepackage{physics}",
            r"\pdv{f}{x} \qty(a) \tr",
            r"\frac{\partialf}{\partialx}(a)\operatorname{tr}",
        ),
        (r"\def\tr{'}\usepackage{amsmath}", r"A\tr \pdv", r"A'\pdv"),
        (r"\def\widebar#1{\setbox0\hbox{#1}\box0}", r"\widebar x", r"\widebarx"),
    ],
)
def test_a_formula_is_written_out(tmp_path, preamble, typed, standard):
    (tmp_path / "a.tex").write_text(f"{preamble}\n\\[{typed}\\]")
    (math,) = (piece for piece in Finder(tmp_path / "a.tex").pieces() if isinstance(piece, Math))
    assert "".join(token.text for token in math.tokens).replace(" ", "") == standard
