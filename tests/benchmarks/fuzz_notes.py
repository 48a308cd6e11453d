"""Fuzzes the readers of notes: python tests/benchmarks/fuzz_notes.py TARGET [CPU_SECONDS [SEED]]

TARGET is mathematics, macros, or books: blocks, settings and the typesetting of the page.
Each case is a fixture with pieces cut, repeated and replaced, a soup of tokens, or a random formula.
It must give no traceback, and take no more than a few seconds of CPU.
Each soup and one fixture in ten is judged, not only read.
"""

import random
import re
import signal
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from pathlib import Path

from proofs_checks.engine.results import Report
from proofs_checks.notes import check_notes, draft
from proofs_checks.reports.sheets import sheet
from theory.language import Problem
from theory.notes import vocabulary
from theory.notes.books import read_chapters
from theory.notes.macros import texts_of
from theory.notes.references import targets

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures/notes"
HANG = 20  # CPU seconds
COMMANDS = sorted(
    {
        word
        for table in vars(vocabulary).values()
        if isinstance(table, dict | set | frozenset)
        for word in table
        if word[:1] == "\\"
    }
)
MATHEMATICS = [
    *"{}{}()()[]^_^_'&=+-=+-/|,.;0123XXABHIEVnyxe ",
    *[
        r"\\",
        r"^{-1}",
        r"^T",
        r"_i",
        r"_{n\times",
        r"p}",
        r"^2",
        r"\sum",
        r"\sum_{i=1}^n",
        r"\frac",
        r"\sqrt",
        r"\sim",
        r"\in",
        r"\partial",
        r"\nabla_x",
        r"Var(",
        r"E[",
        r"tr(",
        r"\|",
        r"\left(",
        r"\right)",
    ],
    *(
        f"\\{edge}{{{name}}}"
        for edge in ("begin", "end")
        for name in ("pmatrix", "aligned", "array", "cases")
    ),
    *("β", "²", "٣", "\n", "\\text{ and }", "\\mathbf{1}", "\\mathbb{R}^", "0_{n\\times 0}", "I_{999}"),
]
# A grammar, since a soup of tokens is seldom a formula. Each `@` is a term.
LEAVES = re.findall(
    r"\S+",
    r"x y t n 2 0 A X x_i x_j x_1 x_n a_{ij} w_{t-1} \bar{x} \hat\beta \sigma^2 I_n x' f(x) f'(x) r_j ",
)
BRANCHES = re.findall(
    r"\S+",
    r"@+@ @-@ @@ (@) (@)' (@)^2 (@)^{-1} (@)^t (@)^{@} (@)_{ij} \frac{@}{@} \|@\| e^{@} \log(@) tr(@) f(@) "
    r"g(@,@) f'(@) f^{-1}(@) E[@] E[@|@] E_x[@] Var(@) Cov(@,@) @+\dots+@ @\cdots{}@ \sum_{i=1}^n@ "
    r"\sum_{j\ne{}i}@ \sum_{i,j}@ \sum{}@ \sum_{t=0}^{@}@ \prod_{i=1}^n@ \max_x@ \int@\,dx \int_0^t@\,dx_1 "
    r"\lim_{n\to0}@ \nabla_x(@) \nabla{}f(@) \frac{d}{dt}(@) \frac{\partial}{\partial{}@}(@) ",
)
LEADS = [
    "",
    "Let $f(x) = @$. Then",
    "Let $r_i = @$ and $y = @$. Then",
    r"Let $x_i \sim N(@, @)$. Then",
    "Let $y$ be a random vector with mean $@$ and covariance $@$. Then",
    "We minimise $f(x) = @$. Setting the derivative to zero gives",
]
MACROS = [
    *"{}{}[]#$% \n",
    *[
        r"\a",
        r"\b",
        r"\X",
        r"\T",
        r"\E",
        r"\be",
        r"\ee",
        r"#1",
        r"#2",
        r"##",
        r"$$",
        r"\[",
        r"\]",
        r"\noexpand",
        r"\newcommand",
        r"\renewcommand",
        r"\def",
        r"\let",
        r"[1]",
        r"[2][x]",
        r"\def\a{\a\a}",
    ],
    *[
        r"\newcommand{\a}[1]{#1#1\b{#1}}",
        r"\newcommand{\b}[1]{\a{#1#1}}",
        r"\let\a\b",
        r"\DeclareMathOperator",
        r"\DeclarePairedDelimiter",
    ],
    *[
        r"\input{case}",
        r"\input{../x}",
        r"\input{}",
        r"\usepackage{a,}",
        r"\begin{align}",
        r"\end{align}",
        r"\iffalse",
        r"\verb",
        r"```",
        r"<!--",
        r"-->",
        r"\0",
    ],
    *(
        "\n% loewner: let X : n x p\n",
        "<!-- loewner: define X = X -->",
        "\n% loewner: claim A B = B\n",
        "\n# ",
    ),
]
BOOKS = [
    *MACROS,
    *MATHEMATICS[:20],
    *(
        "\n",
        "\n\n",
        "\n- ",
        "\n    ",
        "\n> ",
        "\n1. ",
        "\n| ",
        "\n## Proof\n",
        "\n\n**Lemma 1.** ",
        "\n---\n",
        "\r",
    ),
    *(
        "\n::: {#thm-a}\n",
        "\n:::\n",
        "\n```{note} Proof\n",
        "\n```{math}\n",
        "\n```\n",
        "\n!!! note\n",
        "~~",
        "^[",
    ),
    *(
        "\n: ",
        "\nchapters: [case]\n",
        "\nmacros: {a: '\\b'}\n",
        "&a ",
        "*a",
        "\noutput_dir: ",
        "\0",
        "$",
        "$",
    ),
    *texts_of(r"\item\over\choose\hskip\eqno\csname\endcsname\expandafter\ifx\else\fi\foreach\@for\pdv"),
    *texts_of(r"\ifthenelse\newenvironment\NewDocumentCommand\IfValueTF\mqty\newtheorem\input@path"),
    *(r"\begin{document}", r"\begin{proof}", r"\end{proof}", r"\footnote{", r"\chapter{", r"\text{"),
    *(r"\label{a}", r"\eqref{a}", r"\usepackage{physics}"),
]


def typeset(path):
    """With the same text as the settings of its book."""
    path.with_name("_quarto.yml").write_text(path.read_text()[-200:].rpartition("$$ A =")[2])
    with suppress(Problem):  # a file that is not text
        for chapter in read_chapters(path):
            targets(chapter.pieces())
            for formula in sheet(chapter, Report()).formulas:
                list(formula.rows())


def grown(rng, template, depth):
    def term(_):
        return grown(rng, rng.choice(BRANCHES if depth and rng.random() < 0.7 else LEAVES), depth - 1)

    return re.sub("@", lambda at: f" {term(at)} ", template)


def case(rng, pieces, seeds):
    if pieces is MATHEMATICS and rng.random() < 0.6:
        outer, left, right = rng.choice(BRANCHES), grown(rng, "@", 2), grown(rng, "@", 2)
        sides = [outer.replace("@", f" {side} ") for side in (left, rng.choice((right, left + "+0")))]
        return ".md", f"{grown(rng, rng.choice(LEADS), 2)} $${' = '.join(sides)}$$"
    if rng.random() < 0.8:
        soup = "".join(
            rng.choice(pieces if rng.random() < 0.85 else COMMANDS) for _ in range(rng.randint(1, 30))
        )
        if pieces is BOOKS and rng.random() < 0.6:
            return rng.choice((".tex", ".md")), soup
        return rng.choice((".tex", ".md")), f"Let $X$ be a matrix. $$ A = {soup} $$"
    suffix, text = rng.choice(seeds)
    tokens = re.findall(r"\\[a-zA-Z]+|.", text, re.S)
    for _ in range(rng.randint(1, 25)):
        at, width = rng.randrange(len(tokens)), rng.choice((0, 0, 1, 1, 2, 8))
        new = rng.choice(([], [rng.choice(pieces)], [rng.choice(pieces)], [rng.choice(COMMANDS) + " "]))
        tokens[at : at + width] = (
            tokens[at : at + width] * rng.choice((2, 60)) if rng.random() < 0.05 else new
        )
    return suffix, "".join(tokens)


def hang(*_):
    raise TimeoutError("the case hangs")


def main():
    target, seconds, seed = [*sys.argv[1:], *["mathematics", "600", "0"][len(sys.argv) - 1 :]]
    pieces, rng = (
        {"mathematics": MATHEMATICS, "macros": MACROS, "books": BOOKS}[target],
        random.Random(int(seed)),
    )
    seeds = [
        (path.suffix, path.read_text()) for path in sorted(FIXTURES.iterdir()) if path.suffix != ".claims"
    ]
    signal.signal(signal.SIGPROF, hang)
    cases, failures, slowest, end = 0, {}, 0.0, time.process_time() + float(seconds)
    with tempfile.TemporaryDirectory() as folder:
        while time.process_time() < end:
            suffix, text = case(rng, pieces, seeds)
            path = Path(folder, "case" + suffix)
            path.write_text(text)
            cases, start = cases + 1, time.process_time()
            signal.setitimer(signal.ITIMER_PROF, HANG)
            try:
                if target == "books":
                    typeset(path)
                elif len(text) < 500 or cases % 10 == 0:
                    rng.choice((check_notes, draft))(path)
                else:
                    read_chapters(path)
            except Exception as error:
                place = traceback.extract_tb(error.__traceback__)[-1][:2]
                if failures.setdefault(place, text) is text:
                    print(
                        f"case {cases}: {text[:300]!r}\n{traceback.format_exc(-4)}",
                        file=sys.stderr,
                        flush=True,
                    )
            signal.setitimer(signal.ITIMER_PROF, 0)
            slowest = max(slowest, time.process_time() - start)
    print(f"slowest: {slowest:.1f} s", file=sys.stderr)
    print("| Trial | Cases | Faults |\n|---|---|---|")
    print(f"| Damaged notes: {target} | {cases:,} | {len(failures)} |")


if __name__ == "__main__":
    main()
