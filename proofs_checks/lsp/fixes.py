"""Repairs as edits of the author's text, which keep its layout, comments and spellings where they can."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from difflib import SequenceMatcher

from proofs_checks.engine.results import Repair, Result
from proofs_checks.lsp.marks import Edit, Fix, holds
from proofs_checks.lsp.names import tokens_of
from theory.language import (
    Claim,
    Problem,
    Relation,
    Source,
    Span,
    Statement,
    parse_statement,
    parse_term,
    show,
)
from theory.language.reader import name_and_body
from theory.language.tokens import Token

_LATEX_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|\S")
_SIGN = re.compile(r" (=|[<>!]=|[<>]) ")
_WRITTEN_SIGN = re.compile(r" (=|[<>]|\\le|\\ge|\\ne) ")
_TYPED_SIGN = re.compile(r"[=<>≤≥≠]|\\(?:[lgn]eq?|[lg]eqslant|(?:prec|succ)(?:eq)?)(?![A-Za-z])")
_UPRIGHT_WORD = re.compile(r"\\(?:text|mathrm|operatorname)\{([A-Za-z]{2,})\}")
_WORD = re.compile(rf"{_UPRIGHT_WORD.pattern}|(?<![\\{{\w])([A-Za-z]{{2,}})")
_PRIMED = re.compile(r"(_\w|_\{[^{}]*\})'")
_NO_MATHEMATICS = re.compile(r"\\\\|[&%]|\\(?:label|tag|text|nonumber|notag|(?:under|over)brace)\b")


def _whole(text: str) -> Span:
    return Span(Source("", text), 0, len(text))


def _differences(old: Span, olds: Sequence[Token], new: str, news: Sequence[Token]) -> Iterator[Edit]:
    """The tokens that differ, with the spaces that the new text has around them. Line ends stay."""
    text = old.source.text
    matcher = SequenceMatcher(None, [one.text for one in olds], [one.text for one in news], autojunk=False)
    for change, first, last, new_first, new_last in matcher.get_opcodes():
        if change == "equal":
            continue
        start = olds[first - 1].end if first else old.start
        end = olds[last].start if last < len(olds) else old.end
        new_start = news[new_first - 1].end if new_first else 0
        put = new[new_start : news[new_last].start if new_last < len(news) else len(new)]
        if text[olds[last - 1].end if last > first else start : end].strip(" "):
            end, put = olds[last - 1].end if last > first else start, put.rstrip()
        if last > first and text[start : olds[first].start].strip(" "):
            start, put = olds[first].start, put.lstrip()
        yield Edit(start, end, put)


def _in_own_spelling(text: str, claim: Claim) -> str:
    """With `β` for `beta`, if that is how the claim, or else its declaration, writes it."""
    spans = [*(one.span for one in claim.scope.variables), claim.span]
    spellings = {
        token.text: span.source.text[token.start : token.end]
        for span in filter(None, spans)
        for token in tokens_of(span)
        if token.kind == "name"
    }
    names = (token for token in tokens_of(_whole(text)) if token.text in spellings)
    return Fix("", tuple(Edit(name.start, name.end, spellings[name.text]) for name in names)).applied(text)


def _rewriting(claim: Claim, body: Span, text: str, read: Callable[..., object]) -> tuple[Edit, ...]:
    """The smallest edits after which the body reads as the text does, or else one for the whole of it."""
    edits = tuple(_differences(body, list(tokens_of(body)), text, list(tokens_of(_whole(text)))))
    own = Fix("", tuple(Edit(start - body.start, end - body.start, put) for start, end, put in edits))
    edited, names = own.applied(body.text), claim.scope.names
    comments = re.findall(r"#[^\r\n]*", body.text)
    with suppress(Problem):
        is_same = read(edited, names) == read(text, names)
        if is_same and all(comment in edited for comment in comments):
            return edits
    return (Edit(body.start, body.end, "  ".join([text, *comments])),)


def _assuming(claim: Claim, body: Span, text: str) -> Iterator[Fix]:
    """A premise comes first, since an `assume` also weakens the claims below."""
    assert claim.raw and claim.span
    if claim.raw.arrows in ((), ("=>",)):
        premise = f"{text} and " if claim.raw.arrows else f"{text} => "
        yield Fix(f"Add the premise `{text}`", (Edit(body.start, body.start, premise),))
    source, start = claim.span.source, claim.span.start
    indent = source.text[start - claim.span.column : start].replace("\ufeff", "")
    line_end = re.search(r"\r\n?|\n", source.text)
    line = f"assume {text}{line_end[0] if line_end else chr(10)}{indent}"
    yield Fix(f"Add `assume {text}`, for the rest of the section", (Edit(start, start, line),))


def claim_fixes(result: Result) -> Iterator[Fix]:
    claim = result.claim
    assert claim.span
    _, body = name_and_body(Span(claim.span.source, claim.span.start + len("claim"), claim.span.end))
    body = Span(body.source, next((token.start for token in tokens_of(body)), body.start), body.end)
    for repair in result.repairs:
        text = _in_own_spelling(repair.text, claim)
        if repair.kind == "assume":
            yield from _assuming(claim, body, text)
        else:
            yield Fix(
                f"Change to `{text}`", _rewriting(claim, body, text, parse_statement), repair.definition
            )


def in_its_define(fix: Fix, claim: Claim) -> Fix:
    """One that writes out a better define becomes an edit of that line, unless another file has it.

    A verdict outlives edits between the two lines, so the define is placed only when the fix is asked for.
    """
    name, _, text = fix.definition.partition(" = ")
    span = next((one.span for one in claim.scope.definitions if one.name == name), None)
    if not (span and claim.span and span.source.name == claim.span.source.name):
        return fix
    tokens = list(tokens_of(span))
    first = tokens[[token.text for token in tokens].index("=") + 1]
    edits = _rewriting(
        claim, Span(span.source, first.start, span.end), _in_own_spelling(text, claim), parse_term
    )
    return Fix(f"Change to `define {_in_own_spelling(fix.definition, claim)}`", edits)


def _latex_tokens(span: Span) -> list[Token]:
    found = _LATEX_TOKEN.finditer(span.source.text, span.start, span.end)
    return [Token("sign", token[0], *token.span()) for token in found]


def _in_own_latex(latex: str, own: str) -> str:
    """With the author's `\\text{MSE}`, `s^2` and `P'_1`, for our `MSE`, `s^{2}` and `P_1'`."""
    words = {found[1]: found[0] for found in _UPRIGHT_WORD.finditer(own)}
    latex = _WORD.sub(lambda found: words.get(found[1] or found[2], found[0]), latex)
    latex = re.sub(r"\^\{(\d)\}", lambda found: f"^{found[1]}" if f"^{found[1]}" in own else found[0], latex)
    return _PRIMED.sub(lambda found: f"'{found[1]}" if f"'{found[1]}" in own else found[0], latex)


def _link_fix(link: Relation, repair: Repair, formula: Span) -> Fix | None:
    """It edits each side that changes, and the sign. There is none if one of them cannot be placed."""
    meant = _SIGN.split(repair.text.rpartition(" => ")[2])
    written = _WRITTEN_SIGN.split(repair.written.rpartition(" \\implies ")[2])
    if len(meant) != 3 or len(written) != 3:
        return None
    edits: list[Edit] = []
    changes = []
    for name, side, place in (("left side", link.left, 0), ("right side", link.right, 2)):
        if show(side) != meant[place]:
            if not side.span or not holds(formula, side.span):
                return None
            latex = _in_own_latex(written[place], side.span.text)
            edits += _differences(side.span, _latex_tokens(side.span), latex, _latex_tokens(_whole(latex)))
            changes.append(f"the {name} to `{latex}`")
    if link.op != meant[1]:
        if not link.right.span or not holds(formula, link.right.span):
            return None
        signs = list(_TYPED_SIGN.finditer(formula.source.text, formula.start, link.right.span.start))
        edits += [Edit(*sign.span(), f"{written[1]} ") for sign in signs[-1:]]
        changes.append(f"the sign to `{written[1]}`")
    return Fix(f"Change {' and '.join(changes)}", tuple(sorted(edits))) if edits else None


def link_fixes(raw: Statement, repairs: Sequence[Repair], formula: Span) -> Iterator[Fix]:
    """Of a link of notes. None takes away a label, a remark or the layout of a display."""
    link, text = raw.facts[-1], formula.source.text
    if not isinstance(link, Relation):
        return
    for repair in repairs:
        fix = _link_fix(link, repair, formula)
        if fix and not any(_NO_MATHEMATICS.search(text, start, end) for start, end, _ in fix.edits):
            yield fix
