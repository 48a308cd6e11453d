"""The language server, --watch and standard input: python tests/benchmarks/lsp.py.

A real client edits a file of 100 claims (the lectures' 83, and easy ones) and ten copies of it, near the
middle. A time is the median on the clock, since that is what a typist feels. In brackets is the CPU time of
the server and its workers, until they are idle again. The cache starts empty, and notes are timed once
they have been read.
"""

import asyncio
import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil
from command import LECTURES, LOEWNER
from interfaces_commands import CHAPTER
from lsprotocol import types
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities

REPEATS = 5
PATIENCE = 120  # seconds, after which the benchmark fails
OWN = "section Edited\nlet X : n x p, full column rank\ndefine H = X (X'X)^-1 X'\nclaim edited: {}\n"
LAST = "claim last: 0 = 1\n"
SLOW = "det(hadamard(X'X, X'X + {k} I)) >= det(X'X) det(X'X + {k} I)"  # takes seconds, and stays `tested`
DISPLAY = "\n\nLet $U$ and $V$ be $m \\times m$ matrices. Then\n$$\n({k} U V)' = {k} {right}.\n$$\n"


def file_of(copies, statement):
    easy = "".join(f"claim ({k} H)' H = {k} H\n" for k in range(2, 17))
    copy = LECTURES.read_text("utf-8") + OWN.format("H' = H").replace("edited", "other") + easy + LAST
    above, below = copy * (copies // 2), copy * (copies - copies // 2 - 1)
    return above + LECTURES.read_text("utf-8") + OWN.format(statement) + easy + LAST + below


def notes_of(chapters, display):
    head, _, body = CHAPTER.read_text().replace("\\end{document}", "").partition("\\begin{document}")
    texts = [f"\\chapter{{{i}}}\\renewcommand{{\\X}}{{\\mat X_{{{i}}}}}\n{body}" for i in range(chapters)]
    texts[chapters // 2] += display
    return f"{head}\\begin{{document}}\n{''.join(texts)}\\end{{document}}\n"


class Session:
    """`edited` is a text of the line that is being edited."""

    def __init__(self, client, path, edited):
        self.edited = edited
        self.client, self.uri, self.version, self.text = client, path.as_uri(), 0, ""
        self.id, self.last, self.news = types.TextDocumentIdentifier(self.uri), None, asyncio.Event()
        self.server = psutil.Process(client._server.pid)

        @client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def published(params):
            self.last = params
            self.news.set()

    def type(self, text):
        self.text, self.version = text, self.version + 1
        if self.version == 1:
            item = types.TextDocumentItem(self.uri, "claims", 1, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        else:
            document = types.VersionedTextDocumentIdentifier(self.version, self.uri)
            changes = [types.TextDocumentContentChangeWholeDocument(text)]
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, changes))

    @property
    def place(self):
        return types.Position(self.text[: self.text.index(self.edited)].count("\n"), 1)

    async def flagged(self, wanted):
        while True:
            if self.last and self.last.version == self.version:
                line = self.place.line
                if any(each.range.start.line == line for each in self.last.diagnostics) == wanted:
                    return
            self.news.clear()
            await self.news.wait()

    async def proved(self):
        while True:
            hover = await self.client.text_document_hover_async(types.HoverParams(self.id, self.place))
            if hover and "proved" in hover.contents.value.splitlines():
                return

    async def fix(self):
        where = types.Range(self.place, self.place)
        params = types.CodeActionParams(self.id, where, types.CodeActionContext([]))
        assert await self.client.text_document_code_action_async(params)

    async def end(self):
        await self.client.shutdown_session()
        await self.client.stop()

    def processes(self):
        return [self.server, *self.server.children(recursive=True)]

    async def idle(self):
        """The CPU seconds so far, once no worker is left."""
        await asyncio.sleep(0.1)
        while any(helper.children() for helper in self.server.children()):
            await asyncio.sleep(0.05)
        return sum(sum(process.cpu_times()[:4]) for process in self.processes())

    async def timed(self, text, outcome):
        cpu, start = await self.idle(), time.perf_counter()
        if text:
            self.type(text)
        await asyncio.wait_for(outcome, PATIENCE)
        return time.perf_counter() - start, await self.idle() - cpu

    async def overtaken(self, slow, text):
        """The CPU time includes all that was spent on the slow text."""
        cpu = await self.idle()
        self.type(slow)
        await asyncio.sleep(0.3)
        start = time.perf_counter()
        self.type(text)
        await self.proved()
        return time.perf_counter() - start, await self.idle() - cpu

    async def megabytes(self):
        await self.idle()
        return sum(process.memory_info().rss for process in self.processes()) / 2**20


def cell(figures):
    clock, cpu = map(median, zip(*figures, strict=True))
    return f"{clock:.2f} s ({cpu:.2f})"


async def started(path, edited, environment):
    client = await ClientServerConfig([*LOEWNER, "lsp"], LanguageClient, environment).start()
    session = Session(client, path, edited)
    await client.initialize_session(types.InitializeParams(client_capabilities("visual-studio-code")))
    return session


async def editing_notes(copies, folder, environment):
    session, rounds = await started(folder / "notes.tex", "U V)'", environment), []
    for k in range(2, 3 + REPEATS):
        false, true = (notes_of(2 * copies, DISPLAY.format(k=k, right=right)) for right in ("U'V'", "V'U'"))
        rounds.append(
            [await session.timed(false, session.flagged(True)), await session.timed(true, session.proved())]
        )
    await session.end()
    return list(map(cell, zip(*rounds[1:], strict=True)))


async def editing(copies, folder, environment):
    session = await started(folder / "edited.claims", "claim edited", environment)
    session.type(file_of(copies, "H H = H"))
    await session.proved()
    rounds = []
    for k in range(2, 2 + REPEATS):
        false, true = (file_of(copies, f"tr({k} H + I) = {k} {size} + n") for size in "np")
        declared = true.replace("\nclaim edited", f"\nassume n > {k} p\nclaim edited")
        rounds.append(
            [
                await session.timed(false, session.flagged(True)),
                await session.timed(None, session.fix()),
                await session.timed(true.replace("+ n\n", "+ n + 0\n"), session.flagged(False)),
                await session.timed(file_of(copies, f"({k} I - H) H = {k - 1} H"), session.proved()),
                await session.timed(declared, session.proved()),
                await session.overtaken(file_of(copies, SLOW.format(k=k)), file_of(copies, f"H^{k} = H")),
            ]
        )
    memory, blank = [], file_of(copies, "EDITED")
    for k in range(1, 1001):  # in bursts, each of which ends in a verdict
        session.type(blank.replace("EDITED", f"{k} H H = {k} H"))
        if k % (10 * copies) == 0:
            await session.proved()
        if k in (100, 1000):
            memory.append(await session.megabytes())
    await session.end()
    return [*map(cell, zip(*rounds, strict=True)), "{:.0f}, {:.0f} MB".format(*memory)]


def watching(copies, folder, environment):
    path, figures = folder / "watched.claims", []
    path.write_text(file_of(copies, "H H = H"), "utf-8")
    command = [*LOEWNER, "check", "--watch", path]
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, env=environment
    ) as process:
        process.stderr.readline()
        for k in range(2, 2 + max(3 // copies, 1)):
            time.sleep(0.3)
            cpu, start = sum(psutil.Process(process.pid).cpu_times()[:4]), time.perf_counter()
            path.write_text(file_of(copies, f"{k} H H H = {k} H"), "utf-8")
            process.stderr.readline()
            figures.append(
                (time.perf_counter() - start, sum(psutil.Process(process.pid).cpu_times()[:4]) - cpu)
            )
        process.kill()
    return cell(figures)


def piping(copies, environment):
    text, cpu, start = file_of(copies, "H H H H = H").encode(), sum(os.times()[2:4]), time.perf_counter()
    subprocess.run([*LOEWNER, "check", "-"], input=text, stdout=subprocess.DEVNULL, env=environment)
    return cell([(time.perf_counter() - start, sum(os.times()[2:4]) - cpu)])


ROWS = (
    "`lsp`: a new false claim is flagged",
    "`lsp`: its quick fixes are tried and offered",
    "`lsp`: the flag clears once it is mended",
    "`lsp`: a new true claim is `proved` in a hover",
    "`lsp`: the same after an edit of a declaration",
    "`lsp`: the same 0.3 s into a slow search, which is cancelled",
    "`lsp`: memory of all its processes after 100 and 1,000 edits",
    "`lsp`, notes of 2 and 20 chapters in one file: a slip is flagged",
    "`lsp`, the same notes: once mended, it is `proved`",
    "`check --watch`: from a save to the summary",
    "`check -`: the same file, in a new process",
)


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        environment = os.environ | {
            "LOEWNER_CACHE_DIR": name,
            "LOEWNER_STATE_DIR": name,
            "LOEWNER_NO_CACHE": "",
        }
        columns = [
            [
                *asyncio.run(editing(copies, folder, environment)),
                *asyncio.run(editing_notes(copies, folder, environment)),
                watching(copies, folder, environment),
                piping(copies, environment),
            ]
            for copies in (1, 10)
        ]
    print("| Clock (CPU) | 100 claims | 1,000 claims |\n|---|---|---|")
    for row in zip(ROWS, *columns, strict=True):
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
