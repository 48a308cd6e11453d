"""The protocol: what an editor tells the server, and what it may ask."""

import gc
import logging
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from lsprotocol import types

from proofs_checks.lsp import names
from proofs_checks.lsp.buffers import Buffer, Check
from proofs_checks.lsp.outlines import CLAIMING, Entry
from proofs_checks.lsp.server import Server
from theory.language import Problem, Source, Span

# Seconds for which a request waits for what it asks about. Some editors stand still meanwhile.
_WAIT_FOR_VERDICT, _WAIT_FOR_REPAIRS, _WAIT_FOR_ANSWERS = 1.0, 5.0, 10.0
_MOST_IN_HOVER = 10  # marks, of which a line that includes a file may have many
_MOST_TRIED = 3  # claims in a selection whose fixes are tried
_COLLECT_AFTER = 20_000  # new objects. The other commands wait for far more, and soon end.

server = Server()


def _buffer(document: types.TextDocumentIdentifier) -> Buffer | None:
    server.catch_up()
    return server.buffers.get(document.uri)


def _name_at(check: Check, offset: int) -> tuple[names.Word, Entry] | None:
    entry = check.outline.entry_at(offset) if check.outline else None
    word = names.name_at(entry, offset) if entry else None
    return (word, entry) if word and entry else None


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def did_open(params: types.DidOpenTextDocumentParams) -> None:
    server.opened(params.text_document)


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def did_change(params: types.DidChangeTextDocumentParams) -> None:
    uri = params.text_document.uri
    server.changed(uri, server.workspace.get_text_document(uri).source)


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def did_close(params: types.DidCloseTextDocumentParams) -> None:
    if params.text_document.uri in server.paths:
        server.closed(params.text_document.uri)


def _markup(texts: list[str]) -> types.MarkupContent:
    """In Markdown each is a block of code, so that matrices line up and the author's text stays text."""
    abilities = server.client_capabilities.text_document
    formats = abilities.hover.content_format if abilities and abilities.hover else None
    if types.MarkupKind.Markdown not in (formats or ()):
        return types.MarkupContent(types.MarkupKind.PlainText, "\n\n".join(texts))
    fence = max(["``", *re.findall("`+", " ".join(texts))], key=len) + "`"
    blocks = (f"{fence}text\n{text}\n{fence}" for text in texts)
    return types.MarkupContent(types.MarkupKind.Markdown, "\n\n".join(blocks))


@server.feature(types.TEXT_DOCUMENT_HOVER)
async def hover(params: types.HoverParams) -> types.Hover | None:
    """On a name of a claims file, what it is. Elsewhere in a claim, its verdict. In notes, both."""
    if not (buffer := _buffer(params.text_document)):
        return None
    check = buffer.check
    positions = server.positions(check.source)
    offset = positions.offset(params.position)
    if (named := _name_at(check, offset)) and offset < named[0].end:
        word, entry = named
        if text := names.description(word, entry.scope):
            return types.Hover(_markup([text]), positions.between(word.start, word.end))
    await buffer.wait(lambda: check.is_waiting(offset, offset, CLAIMING), _WAIT_FOR_VERDICT)
    if not buffer.holds(check):
        return None
    marks = sorted(check.marks(offset, offset), key=lambda mark: (mark.end - mark.start, not mark.severity))
    texts = list(dict.fromkeys(mark.text for mark in marks))
    if len(texts) > _MOST_IN_HOVER:
        texts[_MOST_IN_HOVER:] = [f"and {len(texts) - _MOST_IN_HOVER} more"]
    if marks:
        return types.Hover(_markup(texts), positions.between(marks[0].start, marks[0].end))
    if check.outline and check.is_waiting(offset, offset, CLAIMING):
        return types.Hover(_markup(["being checked"]))
    return None


def _uri(name: str) -> str:
    """As the editor spells it, if the file is open."""
    real = os.path.realpath(name)
    opened = (uri for uri, path in server.paths.items() if os.path.realpath(path) == real)
    return next(opened, Path(os.path.abspath(name)).as_uri())


def _location(span: Span) -> types.Location:
    return types.Location(_uri(span.source.name), server.positions(span.source).between(span.start, span.end))


def _line(file: str, number: int) -> types.Location:
    start = types.Position(number - 1, 0)
    return types.Location(_uri(file), types.Range(start, start))


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
async def definition(params: types.DefinitionParams) -> list[types.Location] | None:
    """In notes, the lines from which a link took what it knows of the symbol."""
    if not (buffer := _buffer(params.text_document)):
        return None
    check = buffer.check
    offset = server.positions(check.source).offset(params.position)
    if check.outline:
        entry, named = check.outline.entry_at(offset), _name_at(check, offset)
        if entry and entry.included:
            return [_location(Span(entry.included[0], 0, 0))]
        span = names.declaration(*named) if named else None
        return [_location(span)] if span else None
    await buffer.wait(lambda: check.is_waiting(offset, offset, CLAIMING), _WAIT_FOR_VERDICT)
    marks = [mark for mark in check.marks(offset, offset) if mark.origins and buffer.holds(check)]
    nearest = min(marks, key=lambda mark: (mark.end - mark.start, bool(mark.word)), default=None)
    return [_line(*origin) for origin in nearest.origins] if nearest else None


@server.feature(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)
def uses(params: types.DocumentHighlightParams) -> list[types.DocumentHighlight] | None:
    if not (buffer := _buffer(params.text_document)) or not (outline := buffer.check.outline):
        return None
    positions = server.positions(outline.source)
    named = _name_at(buffer.check, positions.offset(params.position))
    if not named or not (declared := names.declaration(*named)):
        return None
    return [
        types.DocumentHighlight(positions.between(word.start, word.end))
        for entry in outline.entries
        if entry.scope.section is named[1].scope.section
        for word in names.words_of(entry)
        if word[2:] == named[0][2:] and names.declaration(word, entry) == declared
    ]


@server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
async def quick_fixes(params: types.CodeActionParams) -> list[types.CodeAction] | None:
    """Of the claims on the lines of the range. None is `preferred`: it is for the author to choose."""
    uri, kinds = params.text_document.uri, params.context.only
    if not (buffer := _buffer(params.text_document)) or (
        kinds and types.CodeActionKind.QuickFix not in kinds
    ):
        return None
    check = buffer.check
    source, positions = check.source, server.positions(check.source)
    start = positions.offset(types.Position(params.range.start.line, 0))
    last = source.line_at(max(positions.offset(params.range.end) - 1, start))
    end = source.line_starts[last - 1] + len(source.line_text(last))
    await buffer.wait(lambda: check.is_waiting(start, end, ("claim",), repairs=True), _WAIT_FOR_REPAIRS)
    actions = []
    for mark in [mark for mark in check.marks(start, end) if mark.fixes][:_MOST_TRIED]:
        with suppress(Problem):  # a fix that could not be tried is not offered
            for fix in await check.fixes(mark):
                edits = [types.TextEdit(positions.between(*edit[:2]), edit.text) for edit in fix.edits]
                diagnostics = [server.diagnostic(mark, positions)]
                kind, edit = types.CodeActionKind.QuickFix, types.WorkspaceEdit({uri: edits})
                actions.append(types.CodeAction(fix.title, kind, diagnostics, edit=edit))
    return actions if buffer.holds(check) else None


@server.feature(types.TEXT_DOCUMENT_INLAY_HINT)
async def answers(params: types.InlayHintParams) -> list[types.InlayHint] | None:
    if not (buffer := _buffer(params.text_document)):
        return None
    check = buffer.check
    positions = server.positions(check.source)
    start, end = positions.offset(params.range.start), positions.offset(params.range.end)
    if not server.refreshes_hints:
        await buffer.wait(lambda: check.is_waiting(start, end, ("find",)), _WAIT_FOR_ANSWERS)
    elif check.is_waiting(start, end, ("find",)):  # it is told to ask again once there are more
        server.answers[params.text_document.uri] = check.answers()
    return [
        types.InlayHint(positions.position(mark.end), f"→ {mark.answer}", padding_left=True)
        for mark in check.marks(start, end)
        if mark.answer and buffer.holds(check)
    ]


def _encoded(source: Source, words: list[names.Word]) -> list[int]:
    """Five numbers for each, its place counted from that of the one before."""
    positions, data, last = server.positions(source), [], types.Position(0, 0)
    for word in words:
        start, end = positions.position(word.start), positions.position(word.end)
        column = start.character - last.character if start.line == last.line else start.character
        data += [
            start.line - last.line,
            column,
            end.character - start.character,
            names.ROLES.index(word.role),
            0,
        ]
        last = start
    return data


@server.feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, types.SemanticTokensLegend(list(names.ROLES), []))
def colours(params: types.SemanticTokensParams) -> types.SemanticTokens:
    """Notes keep the colours that the editor gives them."""
    buffer = _buffer(params.text_document)
    outline = buffer.check.outline if buffer else None
    return types.SemanticTokens(_encoded(outline.source, names.coloured(outline)) if outline else [])


def serve(protocol: BinaryIO) -> None:
    """Until the editor ends it."""
    logging.getLogger("pygls").setLevel(logging.ERROR)  # it warns of each request that is cancelled late
    gc.freeze()
    gc.set_threshold(_COLLECT_AFTER)
    server.start_io(stdout=protocol)
