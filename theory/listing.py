"""A whole model, line by line: as `.claims` text, and typeset for a notebook."""

from collections.abc import Iterable, Iterator
from html import escape

from theory.language import Claim, Definition, Problem, Statement, Variable, show
from theory.language.latex import box_to_latex, latex_text
from theory.language.layout import Box, layout, step_rows
from theory.language.mathml import box_to_mathml
from theory.language.printing import question_text, step_texts
from theory.language.scope import Question

# A string is the title of a section, and a statement is an `assume`.
Line = str | Variable | Definition | Statement | Claim


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _claim_text(claim: Claim) -> Iterator[str]:
    if claim.note:
        yield f"# {_one_line(claim.note)}"
    if claim.raw is None or not any(fact.reason for fact in claim.raw.facts):
        yield show(claim) + (f"  # {_one_line(claim.problem.message)}" if claim.problem else "")
        return
    start = f"{'slip' if claim.slip else 'claim'} {claim.name}: "
    for text, fact in zip(step_texts(claim.raw), claim.raw.facts, strict=True):
        yield start + text + (f"  # {_one_line(fact.reason)}" if fact.reason else "")
        start = "    "


def as_claims(lines: Iterable[Line]) -> str:
    """Notes and reasons become comments."""
    texts: list[str] = []
    for line in lines:
        match line:
            case str():
                texts += ["", f"section {_one_line(line.replace('#', ''))}".rstrip()]
            case Statement():
                texts.append(f"assume {show(line)}")
            case Claim():
                texts += _claim_text(line)
            case _:
                texts.append(show(line))
    return "\n".join(texts).lstrip() + "\n"


def _rows(lines: Iterable[Line], problems: Iterable[Problem]) -> Iterator[tuple[str, Box | str, str]]:
    """The rows of a table: a label, mathematics or prose, and a reason."""
    for problem in problems:
        yield "faulty line", str(problem), ""
    for line in lines:
        match line:
            case str():
                yield "section", line, ""
            case Claim(question=Question() as question):
                yield f"find {line.name}", question_text(question), line.note
                if line.problem:
                    yield "", f"ill-formed: {line.problem.message}", ""
            case Claim():
                label = f"{'slip' if line.slip else 'claim'} {line.name}"
                rows: list[tuple[Box | str, str]] = [(line.note, "")] if line.note else []
                rows += step_rows(line.raw) if line.raw else [(layout(line), "")]
                rows += [(f"ill-formed: {line.problem.message}", "")] if line.problem else []
                for body, reason in rows:
                    yield label, body, reason
                    label = ""
            case _:
                yield {Variable: "let", Definition: "define"}.get(type(line), "assume"), layout(line), ""


def as_latex(lines: Iterable[Line], problems: Iterable[Problem]) -> str:
    rows = []
    for label, body, reason in _rows(lines, problems):
        middle = latex_text(body) if isinstance(body, str) else box_to_latex(body)
        rows.append(f"{latex_text(label)} & {middle} & {latex_text(reason)}")
    return "\\begin{array}{lll}\n" + " \\\\\n".join(rows) + "\n\\end{array}"


def as_html(lines: Iterable[Line], problems: Iterable[Problem]) -> str:
    rows = []
    for label, body, reason in _rows(lines, problems):
        middle = escape(body) if isinstance(body, str) else box_to_mathml(body)
        tag = "th" if label == "section" else "td"
        cells = (escape(label), middle, escape(reason))
        rows.append("".join(f'<{tag} style="text-align:left">{cell}</{tag}>' for cell in cells))
    # The class keeps a notebook's MathJax from reading dollar signs in the prose.
    return (
        f'<table class="tex2jax_ignore mathjax_ignore">{"".join(f"<tr>{row}</tr>" for row in rows)}</table>'
    )
