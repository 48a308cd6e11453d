import asyncio
import os
import re
import sys
from contextlib import asynccontextmanager, suppress

import pytest
import pytest_asyncio
from lsprotocol import types
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities

PATIENCE = 60  # seconds after which a test has hung. None is timed.


class Tab:
    """An open text. It counts columns on its own, so that the server's are checked."""

    def __init__(self, editor, uri, text, language):
        self.editor, self.client, self.uri, self.text, self.version = editor, editor.client, uri, text, 1
        self.id = types.TextDocumentIdentifier(uri)
        item = types.TextDocumentItem(uri, language, 1, text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def type(self, text):
        self.text, self.version = text, self.version + 1
        document = types.VersionedTextDocumentIdentifier(self.version, self.uri)
        changes = [types.TextDocumentContentChangeWholeDocument(text)]
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, changes))

    def replace(self, old, new):
        assert old in self.text
        self.type(self.text.replace(old, new, 1))

    def close(self):
        self.editor.tabs.remove(self)
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.id))

    def _units(self, text):
        return len(text.encode(self.editor.encoding)) // len(" ".encode(self.editor.encoding))

    def position(self, offset):
        lines = re.split(r"\r\n?|\n", self.text[:offset])
        return types.Position(len(lines) - 1, self._units(lines[-1]))

    def offset(self, position):
        start = [0, *(end.end() for end in re.finditer(r"\r\n?|\n", self.text))][position.line]
        ends = range(start, len(self.text) + 1)
        return next(end for end in ends if self._units(self.text[start:end]) == position.character)

    def at(self, words):
        """The place of the words, or of a `|` within them."""
        return self.position(self.text.index(words.replace("|", "")) + max(words.find("|"), 0))

    def under(self, where):
        return self.text[self.offset(where.start) : self.offset(where.end)]

    def edited(self, action):
        text = self.text
        for edit in reversed(action.edit.changes[self.uri]):
            text = text[: self.offset(edit.range.start)] + edit.new_text + text[self.offset(edit.range.end) :]
        return text

    async def shows(self, *flags):
        """Waits for just these diagnostics of the present text, each a code and the words under it."""

        def shown():
            last = self.editor.published.get(self.uri)
            if last and last.version == self.version:
                return [(each.code, self.under(each.range)) for each in last.diagnostics]
            return None

        with suppress(TimeoutError):
            await self.editor.until(lambda: shown() == list(flags))
        assert shown() == list(flags)
        return self.editor.published[self.uri].diagnostics

    async def hover(self, words):
        """What it says once the verdict has come."""
        for _ in range(PATIENCE):
            found = await self.client.text_document_hover_async(types.HoverParams(self.id, self.at(words)))
            if found and "being checked" not in found.contents.value:
                return re.sub(r"(?m)^`{3,}(text)?$\n?", "", found.contents.value).strip()
        return None

    async def definition(self, words):
        return await self.client.text_document_definition_async(
            types.DefinitionParams(self.id, self.at(words))
        )

    async def actions(self, words):
        where = types.Range(self.at(words), self.at(words))
        return await self.client.text_document_code_action_async(
            types.CodeActionParams(self.id, where, types.CodeActionContext([]))
        )

    async def fixed(self, words):
        """The text after each quick fix, once they have been found."""
        for _ in range(PATIENCE // 5):
            if actions := await self.actions(words):
                return [self.edited(action) for action in actions]
        pytest.fail("no fix was offered")

    async def hints(self):
        whole = types.Range(self.position(0), self.position(len(self.text)))
        return await self.client.text_document_inlay_hint_async(types.InlayHintParams(self.id, whole))

    async def colours(self):
        """Each coloured word, with its type."""
        found = await self.client.text_document_semantic_tokens_full_async(
            types.SemanticTokensParams(self.id)
        )
        names, words, line, column = (
            self.editor.abilities.semantic_tokens_provider.legend.token_types,
            [],
            0,
            0,
        )
        for down, right, length, kind, _ in zip(*[iter(found.data)] * 5, strict=True):
            line, column = line + down, right if down else column + right
            where = types.Range(types.Position(line, column), types.Position(line, column + length))
            words.append((self.under(where), names[kind]))
        return words


class Editor:
    def __init__(self, client):
        self.client, self.published, self.tabs, self.refreshes = client, {}, [], 0
        self.history = []

        @client.feature(types.WINDOW_SHOW_MESSAGE)
        def shown(params):
            client.messages.append(params)

        @client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def published(params):
            self.published[params.uri] = params
            self.history.append(params)

        @client.feature(types.WORKSPACE_INLAY_HINT_REFRESH)
        def refresh(params):
            self.refreshes += 1

    def open(self, name, text, language="claims"):
        self.tabs.append(Tab(self, name if ":" in name else (self.folder / name).as_uri(), text, language))
        return self.tabs[-1]

    async def until(self, condition):
        for _ in range(PATIENCE * 100):
            if condition():
                return
            await asyncio.sleep(0.01)
        raise TimeoutError

    def save(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, "utf-8")


@asynccontextmanager
async def started(like, folder):
    """The real command, and a client with the abilities of a real editor."""
    own = {"LOEWNER_CACHE_DIR": str(folder / ".cache"), "LOEWNER_STATE_DIR": str(folder / ".state")}
    environment = os.environ | own | {"LOEWNER_NO_CACHE": ""}
    command = [sys.executable, "-m", "proofs_checks.cli", "lsp"]
    client = await ClientServerConfig(command, LanguageClient, environment).start()
    editor = Editor(client)
    try:
        answer = await client.initialize_session(
            types.InitializeParams(client_capabilities(like), root_uri=folder.as_uri())
        )
        editor.folder, editor.abilities = folder, answer.capabilities
        editor.encoding = {"utf-8": "utf-8", "utf-16": "utf-16-le"}[answer.capabilities.position_encoding]
        yield editor
    finally:
        await client.shutdown_session()
        await client.stop()
    assert not client.messages  # by which pygls reports an error of the server


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def running(tmp_path_factory):
    async with started("visual-studio-code", tmp_path_factory.mktemp("server")) as editor:
        yield editor


@pytest_asyncio.fixture(loop_scope="session")
async def editor(running, tmp_path):
    """One server serves all the tests, each in a folder of its own, which has a name that needs escaping."""
    running.folder = tmp_path / "é 1"
    running.folder.mkdir()
    yield running
    for tab in list(running.tabs):
        tab.close()


@pytest_asyncio.fixture(loop_scope="session")
async def neovim(tmp_path):
    async with started("neovim@v0.11.0", tmp_path) as editor:
        yield editor
