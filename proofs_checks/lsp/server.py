"""The protocol: the open texts, and what is sent of them unasked."""

import asyncio
from functools import partial
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from proofs_checks.engine.workers import cores
from proofs_checks.lsp.buffers import Buffer
from proofs_checks.lsp.marks import Mark
from proofs_checks.lsp.positions import Positions
from theory.language import Source
from theory.notes import SUFFIXES

_LOOK_AT_DISK = 1.0  # seconds between two looks at the files that the buffers depend on
_GATHER = 0.01  # seconds for which news is gathered into one message
_BY_LANGUAGE = {
    "claims": ".claims",
    "latex": ".tex",
    "tex": ".tex",
    "markdown": ".md",
    "rmd": ".Rmd",
    "quarto": ".qmd",
}
_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "notice": types.DiagnosticSeverity.Information,
}


class Server(LanguageServer):
    """Each edit sends the whole text, which costs less than reading it."""

    def __init__(self) -> None:
        super().__init__("loewner", version("loewner"), types.TextDocumentSyncKind.Full)
        self.paths: dict[str, Path] = {}  # of every open text, by its URI. Some only give macros or settings.
        self.texts: dict[Path, str] = {}
        self.buffers: dict[str, Buffer] = {}
        self._turns = asyncio.Semaphore(max(cores() - 1, 1))  # one core is left for the text being typed
        self._due: set[str] = set()
        self._sent: dict[str, tuple[int | None, list[Mark]]] = {}
        self.answers: dict[str, list[str]] = {}  # those that the editor has been able to see
        self._watch: asyncio.Task[None] | None = None

    def _path(self, document: types.TextDocumentItem) -> Path:
        """A text that has never been saved is taken to stand in the editor's folder."""
        if document.uri.startswith("file:") and (path := to_fs_path(document.uri)):
            return Path(path)
        name = quote(document.uri, safe="")[-100:] + _BY_LANGUAGE.get(document.language_id, ".txt")
        return Path(self.workspace.root_path or Path.cwd(), name)

    def opened(self, document: types.TextDocumentItem) -> None:
        uri = document.uri
        if uri in self.paths:
            self.closed(uri)
        path = self.paths[uri] = self._path(document)
        if path.suffix.lower() in (".claims", *SUFFIXES) or document.language_id == "claims":
            self.buffers[uri] = Buffer(path, self.texts, partial(self._show_soon, uri))
        self._watch = self._watch or asyncio.create_task(self._watch_disk())
        self.changed(uri, document.text, self._turns)

    def changed(self, uri: str, text: str, turn: asyncio.Semaphore | None = None) -> None:
        self.texts[self.paths[uri]] = text
        if uri in self.buffers:
            self.buffers[uri].restart(turn)
        self.catch_up()

    def closed(self, uri: str) -> None:
        if (path := self.paths.pop(uri)) not in self.paths.values():
            del self.texts[path]
        if buffer := self.buffers.pop(uri, None):
            buffer.stop()
            self._sent.pop(uri, None)
            self.answers.pop(uri, None)
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))
        self.catch_up()

    def catch_up(self) -> None:
        """Checks again each buffer whose includes, macros or settings have changed."""
        for buffer in self.buffers.values():
            if buffer.is_outdated():
                buffer.restart(self._turns)

    async def _watch_disk(self) -> None:
        """Not every editor reports changes on disk, and none knows which files a book reads."""
        while True:
            await asyncio.sleep(_LOOK_AT_DISK)
            self.catch_up()

    @property
    def refreshes_hints(self) -> bool:
        """Whether the editor can be told to ask for the hints again."""
        abilities = self.client_capabilities.workspace
        return bool(abilities and abilities.inlay_hint and abilities.inlay_hint.refresh_support)

    def positions(self, source: Source) -> Positions:
        return Positions(source, self.workspace.position_codec)

    def diagnostic(self, mark: Mark, positions: Positions) -> types.Diagnostic:
        """One for something that is missing is put on the character before, so that it can be seen."""
        start, end = mark.cause
        if start == end and positions.position(start).character:
            start -= 1
        severity = _SEVERITIES[mark.severity or "notice"]
        return types.Diagnostic(
            positions.between(start, end), mark.text, severity, mark.word, source="loewner"
        )

    def _show_soon(self, uri: str) -> None:
        if uri not in self._due:
            self._due.add(uri)
            asyncio.get_running_loop().call_later(_GATHER, self._show, uri)

    def _show(self, uri: str) -> None:
        self._due.remove(uri)
        if uri not in self.buffers:
            return
        check = self.buffers[uri].check
        number, marks = self.workspace.get_text_document(uri).version, check.diagnostics()
        if self._sent.get(uri) != (number, marks):
            self._sent[uri] = number, marks
            positions = self.positions(check.source)
            diagnostics = [self.diagnostic(mark, positions) for mark in marks]
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, diagnostics, number))
        if (answers := check.answers()) != self.answers.get(uri, []):
            self.answers[uri] = answers
            if self.refreshes_hints:
                self.workspace_inlay_hint_refresh(None)
