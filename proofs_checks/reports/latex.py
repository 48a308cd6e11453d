"""A lesson as LaTeX to paste into notes. It needs amsmath and amssymb."""

import re
from collections.abc import Iterator, Sequence

from proofs_checks.lessons import Lesson, Value
from proofs_checks.reports.evidence import Evidence
from proofs_checks.reports.excerpts import printable
from proofs_checks.reports.outline import Block, Part, Sentence, outline, setting, upshot
from proofs_checks.reports.typesetting import chain_rows, size_box, value_box
from theory.language import Statement, show
from theory.language.latex import box_to_latex, latex_text, to_latex

_LINE = 75  # roughly the characters of mathematics that fit across a page


def _prose(text: str) -> str:
    escaped = latex_text(printable(text)).removeprefix(r"\text{")[:-1].replace("|", r"\textbar{}")
    return re.sub(r"`([^`]*)`", r"\\texttt{\1}", escaped)


def _sentence(sentence: Sentence) -> str:
    return "".join(
        _prose(piece) if isinstance(piece, str) else f"${to_latex(piece)}$" for piece in sentence.pieces
    )


def _environment(name: str, rows: Sequence[str]) -> Iterator[str]:
    if rows:
        # After a line break, LaTeX would take a square bracket for an optional argument.
        body = " \\\\\n".join("  " + "{}" * row.startswith("[") + row for row in rows)
        yield from (rf"\begin{{{name}}}", *body.splitlines(), rf"\end{{{name}}}")


def _steps(statement: Statement) -> Iterator[str]:
    """A reason stands under its step, so that a long one does not run off the page."""
    rows = []
    for left, right, reason in chain_rows(statement):
        rows.append(f"{box_to_latex(left)} &{box_to_latex(right)}".lstrip())
        if reason:
            rows.append(rf"&\qquad \parbox[t]{{0.55\linewidth}}{{\raggedright\small ({_prose(reason)})}}")
    return _environment("align*", rows)


def _values(values: Sequence[Value]) -> Iterator[str]:
    rows: list[list[str]] = []
    used = _LINE
    for value in values:
        width = len(show(value.term)) + 5 * value.matrix.ncols() + 6
        if (used := used + width) > _LINE:
            rows.append([])
            used = width
        rows[-1].append(box_to_latex(value_box(value)).replace("≈", r"\approx"))
    return _environment("gather*", [r", \quad ".join(row) for row in rows])


def _lines(block: Block, inner: bool = False) -> Iterator[str]:
    match block:
        case Sentence():
            labelled = block.kind not in ("", "help")
            yield from ("", rf"\emph{{{block.kind.capitalize()}:}} " * labelled + _sentence(block))
        case Statement():
            yield from _steps(block)
        case Evidence():
            sizes = ", ".join(f"${box_to_latex(size_box(*size))}$" for size in block.sizes)
            yield f"Take {sizes} and" if sizes else "Take"
            yield from _values(block.given)
            yield from ["Then", *_values(block.found)] * bool(block.found)
            if block.reason:
                yield ("" if block.reason.startswith("so ") else "which ") + _prose(block.reason) + "."
        case Part():
            title = _sentence(block.title)
            yield from ("", title if inner else rf"\paragraph{{{title}.}}\leavevmode")
            for each in block.blocks:
                yield from _lines(each, True)


def lesson_latex(lesson: Lesson) -> Iterator[str]:
    result, claim = lesson.result, lesson.result.claim
    yield r"% Needs \usepackage{amsmath, amssymb}."
    yield rf"\paragraph{{{_prose(claim.name)} ({result.verdict}).}} {_prose(claim.note)}".rstrip()
    for line in setting(claim.scope):
        yield rf"\par {line.kind.capitalize()} {_sentence(line)}."
    if statement := upshot(result):
        yield from (r"\par The claim is", rf"\[ {to_latex(statement)} \]")
    for block in outline(lesson):
        yield from _lines(block)
