"""A lesson as LaTeX to paste into notes. It needs amsmath and amssymb."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from proofs_checks.lessons import Lesson, Value
from proofs_checks.lessons.prose import Piece, pieces
from proofs_checks.reports.breaking import _width as width
from proofs_checks.reports.evidence import Evidence
from proofs_checks.reports.excerpts import printable
from proofs_checks.reports.outline import Block, Part, Sentence, bearing_setting, outline, upshot
from proofs_checks.reports.questions import answer, asked
from proofs_checks.reports.typesetting import NOTHING, chains, size_box, value_box
from theory.language import Claim, Property, Scope, Statement
from theory.language.latex import box_to_latex, latex_text
from theory.language.layout import GREEK, Box, layout, row

# Lengths are in ems.
_LINE = 36.0  # of a page, by the generous estimate of `width`
_WIDEST_LEFT = 11.0  # a longer left side has a line of its own
_LETTER = 0.42  # of a reason, in small type
_RELATIONS = {*"=≠≤≥<>∼∈⟹⟺"}
_LEVELS = ({"⟹", "⟺", " and "}, _RELATIONS, {"+", "−"})  # where a line may break, from the best
_VERBS = {"let": "Let", "define": "Write", "assume": "Assume that"}
_TYPED = str.maketrans({"|": r"\textbar{}", "—": "---", "–": "--", "’": "'", "‘": "`", "“": "``", "”": "''"})
_LETTERS = {letter: word for word, letter in GREEK.items()}


def _character(found: re.Match[str]) -> str:
    """One that pdflatex has no glyph for is given by its code, so that the file still compiles."""
    character = found[0]
    if character in _LETTERS:
        return f"$\\{_LETTERS[character]}$"
    if ord(character) <= 0xFF or unicodedata.normalize("NFD", character)[0].isascii():
        return character
    command = box_to_latex(Box("sign", character))
    return f"${command}$" if command.isascii() else f"[U+{ord(character):04X}]"


def _words(text: str) -> str:
    escaped = latex_text(printable(text)).removeprefix(r"\text{")[:-1]
    escaped = re.sub(r"`([^`]*)`", r"\\texttt{\1}", escaped).translate(_TYPED)
    return re.sub(r"[^\x00-\x7f]", _character, escaped)


def _loose(text: str) -> str:
    """Lets TeX break a long product between its factors."""
    return re.sub(r"(?<=[)}]) (?=[A-Za-z(])", r" \\allowbreak ", text)


def _inline(box: Box) -> str:
    """Words at the top of a formula are set as words, so that a line can break between them."""
    if box.kind != "row" or all(part.kind != "text" for part in box.parts):
        return f"${_loose(box_to_latex(box)) if width(box) > _LINE / 3 else box_to_latex(box)}$"
    groups: list[list[Box]] = [[]]
    for part in box.parts:
        groups += [[part], []] if part.kind == "text" else [[*groups.pop(), part]]
    return "".join(_words(x[0].text) if x[0].kind == "text" else _inline(row(*x)) for x in groups if x)


def _prose(parts: Iterable[Piece]) -> str:
    return "".join(_words(part) if isinstance(part, str) else _inline(layout(part)) for part in parts)


def _environment(name: str, rows: Sequence[str]) -> Iterator[str]:
    if rows:
        # After a line break, LaTeX would take a square bracket for an optional argument.
        body = " \\\\\n".join("  {}" + line if line.startswith("[") else f"  {line}" for line in rows)
        yield from (rf"\begin{{{name}}}", *body.splitlines(), rf"\end{{{name}}}")


def _flat(box: Box) -> list[Box]:
    return [x for part in box.parts for x in _flat(part)] if box.kind == "row" else [box]


def _broken(boxes: Sequence[Box], room: float, level: int = 0) -> list[list[Box]]:
    """Lines that fit, each starting with the loosest sign that will do."""
    if width(*boxes) <= room or level == len(_LEVELS):
        return [list(boxes)]
    stretches: list[list[Box]] = [[]]
    for place, box in enumerate(boxes):
        if box.text in _LEVELS[level] and place and boxes[place - 1].kind != "sign":
            stretches.append([])
        stretches[-1].append(box)
    lines: list[list[Box]] = [[]]
    for part in (x for stretch in stretches for x in _broken(stretch, room, level + 1)):
        if lines[-1] and width(*lines[-1], *part) > room:
            lines.append([])
        lines[-1] += part
    return lines


def _fitted(box: Box, room: float) -> list[str]:
    """One that no sign can break is left to TeX, which breaks inside brackets too."""
    lines = []
    for line in _broken(_flat(box), room):
        text = box_to_latex(Box("row", parts=tuple(line)))
        if width(*line) > room + 2:
            share = rf"{room / _LINE - 0.04:.2f}\linewidth"
            text = rf"\parbox[t]{{{share}}}{{\raggedright$\displaystyle {_loose(text)}$}}"
        lines.append(text)
    return lines


def _tag(reason: str, scope: Scope) -> str:
    """amsmath moves a tag down where there is no room for it beside its line."""
    text = f"({_prose(pieces(reason, scope))})"
    if _LETTER * len(reason) > _LINE / 2:
        return rf" \\ &\quad \parbox[t]{{0.62\linewidth}}{{\raggedright\small {text}}}"
    return rf" \tag*{{\small {text}}}"


def _steps(statement: Statement, scope: Scope) -> Iterator[str]:
    rows = []
    for left, lines in chains(statement):
        start, room = box_to_latex(left), _LINE - width(left)
        if width(left) > _WIDEST_LEFT:
            rows += [f"&{line}" for line in _fitted(left, _LINE)]
            start, room = "", _LINE - 1
        for box, reason in lines:
            first, *rest = _fitted(box, room - 1)
            indent = r"\quad " if not start and left != NOTHING and width(left) > _WIDEST_LEFT else ""
            rows += [f"{start} &{indent}{first}".lstrip(), *(rf"&\qquad {line}" for line in rest)]
            rows[-1] += _tag(reason, scope) if reason else ""
            start = ""
    return _environment("align*", rows)


def _display(box: Box) -> Iterator[str]:
    lines = _fitted(box, _LINE)
    return iter([rf"\[ {lines[0]} \]"]) if len(lines) == 1 else _environment("gather*", lines)


def _values(values: Sequence[Value]) -> Iterator[str]:
    rows: list[list[Box]] = []
    for box in map(value_box, values):
        if not rows or width(*rows[-1], box) + 1.5 * len(rows[-1]) > _LINE:
            rows.append([])
        rows[-1].append(box)
    lines = []
    for boxes in rows:
        lines += _fitted(boxes[0], _LINE) if len(boxes) == 1 else [r", \quad ".join(map(box_to_latex, boxes))]
    return _environment("gather*", [line.replace("≈", r"\approx") for line in lines])


def _evidence(evidence: Evidence, scope: Scope) -> Iterator[str]:
    sizes = ", ".join(f"${box_to_latex(size_box(*size))}$" for size in evidence.sizes)
    yield f"Take {sizes} and" if sizes else "Take"
    yield from _values(evidence.given)
    if evidence.found:
        yield from ("Then", *_values(evidence.found))
    if reason := evidence.reason:
        yield ("" if reason.startswith(("so ", "it ")) else "which ") + _prose(pieces(reason, scope)) + "."


def _lines(block: Block, scope: Scope, inner: bool = False) -> Iterator[str]:
    match block:
        case Sentence(kind="question" | "answer"):
            return
        case Sentence():
            label = "" if block.kind in ("", "help") else rf"\emph{{{block.kind.capitalize()}:}} "
            yield from ("", label + _prose(block.pieces))
        case Statement(parts=((Property() as fact,),)):
            reason = f" ({_prose(pieces(fact.reason, scope))})" if fact.reason else ""
            yield from ("", f"{_prose([fact])}{reason}.")
        case Statement():
            yield from _steps(block, scope)
        case Evidence():
            yield from _evidence(block, scope)
        case Part():
            title = _prose(block.title.pieces)
            yield from ("", title if inner else rf"\paragraph{{{title}.}}\leavevmode")
            for place, each in enumerate(block.blocks):
                lines = list(_lines(each, scope, True))
                yield from lines[1:] if place == 0 and lines[0] == "" else lines
            if block.title.kind == "proof":
                yield r"\nopagebreak\mbox{}\hfill$\square$"


def _answering(claim: Claim) -> str:
    if claim.question and claim.answer and claim.question.kind == "when":
        return (
            "A necessary and sufficient condition is"
            if claim.answer.necessary
            else "A sufficient condition is"
        )
    return "The answer is"


def lesson_latex(lesson: Lesson) -> Iterator[str]:
    result, claim = lesson.result, lesson.result.claim
    yield r"% Needs \usepackage{amsmath, amssymb}."
    yield r"\begingroup\sloppy\allowdisplaybreaks"
    yield (
        rf"\paragraph{{{_words(claim.name)} ({result.verdict}).}} "
        rf"{_prose(pieces(claim.note, claim.scope))}"
    ).rstrip()
    yield from (f"{_VERBS[line.kind]} {_prose(line.pieces)}." for line in bearing_setting(lesson))
    if claim.question:
        yield f"Find {_prose(asked(claim.question).pieces)}."
    if found := answer(claim):
        yield from (_answering(claim), *_display(layout(found)))
    elif statement := upshot(result):
        yield from ("The claim is", *_display(layout(statement)))
    for block in outline(lesson):
        yield from _lines(block, claim.scope)
    yield r"\par\endgroup"
