"""What is known of each open text. A verdict is current only for the very text that it was reached for."""

import asyncio
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import aclosing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from proofs_checks.lsp import claims_jobs, notes_jobs
from proofs_checks.lsp.claims_jobs import Judged
from proofs_checks.lsp.marks import Fix, Mark, as_problem, first_line, problem_mark
from proofs_checks.lsp.outlines import Entry, Outline
from proofs_checks.lsp.workers import in_worker
from proofs_checks.settings import Configuration
from theory.language import Problem, Source, read_source
from theory.language.views import FileView
from theory.notes import SUFFIXES
from theory.notes.files import notes_beside

_STALE = "note: the text has changed since, and is being checked again"
_BURST = 0.02  # seconds within which edits count as one


def _shared_start(first: str, second: str) -> int:
    return len(os.path.commonprefix([first, second]))  # noqa: RUF071 (characters are meant)


class Check:
    """The checking of one text of a buffer, as the other files then stood. `before` is the last one.

    This one checks nothing, which serves a file that the settings exclude, or that cannot be read.
    """

    pause = 0.0  # seconds for which the typing must rest before a worker starts

    def __init__(self, source: Source, view: FileView, before: "Check | None") -> None:
        self.source, self.path, self.view = source, Path(source.name), view
        self.edited: int = before.edited if before else 0  # an offset
        if before and before.source.text != source.text:
            self.edited = _shared_start(before.source.text, source.text)
        self.faults: list[Mark] = []
        self.outline: Outline | None = None  # of a text in the claim language
        self.done = False
        self._tried: dict[Mark, list[Fix]] = {}

    def fail(self, error: Exception) -> None:
        self.faults.append(problem_mark(as_problem(error), first_line(self.source)))

    def marks(self, start: int, end: int) -> Iterator[Mark]:
        """Those that are current, and touch a stretch."""
        return (mark for mark in self.faults if mark.start <= end and start <= mark.end)

    def answers(self) -> list[str]:
        return [mark.answer for mark in self.marks(0, len(self.source.text)) if mark.answer]

    def diagnostics(self) -> list[Mark]:
        return list(dict.fromkeys(mark for mark in self.marks(0, len(self.source.text)) if mark.severity))

    def is_waiting(self, start: int, end: int, words: tuple[str, ...], repairs: bool = False) -> bool:
        """Whether a verdict, or its repairs, may yet come for a statement of these kinds in a stretch."""
        return False

    async def run(self, progressed: Callable[[], None]) -> None:
        """Raises a Problem if it cannot finish."""

    def trial(self, mark: Mark) -> Callable[[], Iterator[Fix]]:
        raise NotImplementedError

    async def fixes(self, mark: Mark) -> list[Fix]:
        """Those that work. Each is tried on the whole text, so that waits until they are asked for."""
        if mark.fixes and mark not in self._tried:
            async with aclosing(in_worker(self.trial(mark), self.view.unsaved)) as found:
                self._tried[mark] = [fix async for fix in found]
        return self._tried.get(mark, [])


class ClaimsCheck(Check):
    """A statement keeps its verdict while its `meaning` stays, and is checked again if its `context` goes."""

    def __init__(self, source: Source, view: FileView, before: Check | None, strict: bool) -> None:
        super().__init__(source, view, before)
        self.strict = strict
        self.outline = outline = Outline(source, strict)
        self.entries = [entry for entry in outline.entries if entry.places]
        for entry in outline.entries:
            self.faults += (problem_mark(problem, entry.span) for problem in entry.problems)
        # A half-typed line bars the claims below it for a moment, so those of the last sound text are kept.
        keys = {key for entry in self.entries for key in (entry.meaning, entry.context)}
        self.sound_keys = keys
        self.known: dict[bytes, Judged] = {}
        if isinstance(before, ClaimsCheck):
            if self.faults:
                self.sound_keys = before.sound_keys
            self.known = {key: before.known[key] for key in keys | self.sound_keys if key in before.known}

    def _judged(self, entry: Entry) -> Judged | None:
        return self.known.get(entry.context) or self.known.get(entry.meaning)

    def _is_final(self, entry: Entry) -> bool:
        judged = self._judged(entry)
        return judged is not None and judged.settled and judged.context == entry.context

    def _entries(self, start: int, end: int) -> Iterator[Entry]:
        return (entry for entry in self.entries if entry.span.start <= end and start <= entry.span.end)

    def marks(self, start: int, end: int) -> Iterator[Mark]:
        yield from super().marks(start, end)
        for entry in self._entries(start, end):
            if judged := self._judged(entry):
                yield from (mark.moved(entry.span.start) for mark in judged.marks)

    def is_waiting(self, start: int, end: int, words: tuple[str, ...], repairs: bool = False) -> bool:
        known = (self._judged(entry) for entry in self._entries(start, end) if entry.word in words)
        return not self.done and any(not judged or (repairs and not judged.settled) for judged in known)

    async def run(self, progressed: Callable[[], None]) -> None:
        new: list[int] = []
        again: list[int] = []
        for entry in sorted(self.entries, key=self._distance):
            judged = self._judged(entry)
            if not judged or not judged.settled:
                new.append(entry.span.start)
            elif not self._is_final(entry):
                again.append(entry.span.start)
        if new or again:
            job = partial(claims_jobs.judge_claims, self.path, self.strict, new, again)
            async with aclosing(in_worker(job, self.view.unsaved)) as found:
                async for judged in found:
                    self.known[judged.meaning] = self.known[judged.context] = judged
                    progressed()

    def _distance(self, entry: Entry) -> tuple[bool, int]:
        """The edited statement, then those below it, which it bears on, and then those above."""
        return entry.span.end < self.edited, abs(entry.span.start - self.edited)

    def trial(self, mark: Mark) -> Callable[[], Iterator[Fix]]:
        return partial(claims_jobs.try_claim_fixes, self.path, mark)


class NotesCheck(Check):
    """Any word may change how a formula is read, so no verdict outlives an edit.

    The alarms on other lines stay in sight until their chapter has been read again, and say so.
    """

    pause = 0.25

    def __init__(self, source: Source, view: FileView, before: Check | None, notes: Path) -> None:
        super().__init__(source, view, before)
        self.notes = notes
        self.current: list[Mark] = []
        self.stale = list(self._carried(before)) if before else []

    def _carried(self, before: Check) -> Iterator[Mark]:
        old, new = before.source, self.source
        growth, first, last = len(new.text) - len(old.text), len(old.line_starts) + 1, 0
        if old.text != new.text:
            kept = _shared_start(old.text[self.edited :][::-1], new.text[self.edited :][::-1])
            end = len(old.text) - kept
            first, last = old.line_at(self.edited), old.line_at(end)
        for mark in before.diagnostics():
            details = "\n".join(filter(None, (mark.details.removesuffix(_STALE).rstrip(), _STALE)))
            mark = replace(mark, fixes=(), details=details)
            if old.line_at(mark.end) < first:
                yield mark
            elif old.line_at(mark.start) > last:
                yield mark.moved(growth)

    def marks(self, start: int, end: int) -> Iterator[Mark]:
        yield from super().marks(start, end)
        yield from (mark for mark in self.current if mark.start <= end and start <= mark.end)

    def diagnostics(self) -> list[Mark]:
        return super().diagnostics() + ([] if self.done else self.stale)

    def is_waiting(self, start: int, end: int, words: tuple[str, ...], repairs: bool = False) -> bool:
        return not self.done and "claim" in words and not any(self.marks(start, end))

    async def run(self, progressed: Callable[[], None]) -> None:
        job = partial(notes_jobs.judge_notes, self.path, self.notes, self.edited)
        async with aclosing(in_worker(job, self.view.unsaved)) as found:
            async for news in found:
                if isinstance(news, notes_jobs.Seen):
                    self.view.seen = {**news.files, **self.view.seen}
                else:
                    self.current += news.marks
                    self.stale = [mark for mark in self.stale if not news.start <= mark.start <= news.end]
                    progressed()

    def trial(self, mark: Mark) -> Callable[[], Iterator[Fix]]:
        return partial(notes_jobs.try_link_fixes, self.path, mark)


def _fitting_check(source: Source, view: FileView, before: Check | None) -> Check:
    """Of the kind that the file and its settings call for."""
    path, configuration = Path(source.name), Configuration()
    notes = path if path.suffix.lower() in SUFFIXES else notes_beside(path)
    if notes != path:
        read_source(path)  # which refuses one that is too large
    strict = configuration.of(path).strict
    check: Check
    if configuration.excludes(path):
        check = Check(source, view, before)
    elif notes:
        check = NotesCheck(source, view, before, notes)
    else:
        return ClaimsCheck(source, view, before, strict)
    if notes != path:
        check.outline = Outline(source)
    return check


class Buffer:
    """One of the open `texts`, and the task that checks it. `shown` is called when there may be news."""

    def __init__(self, path: Path, texts: Mapping[Path, str], shown: Callable[[], None]) -> None:
        self.path, self.texts, self.shown = path, texts, shown
        self._last: Check | None = None
        self._is_current = False
        self._task: asyncio.Task[None] | None = None
        self._news = asyncio.Event()

    @property
    def check(self) -> Check:
        """That of the present text. It is made when it is first needed, so a burst of edits makes one."""
        if self._last is None or not self._is_current:
            source, view = Source(str(self.path), self.texts[self.path]), self._view()
            try:
                with view.in_force():
                    self._last = _fitting_check(source, view, self._last)
            except Exception as error:
                self._last = Check(source, view, self._last)
                self._last.fail(error)
            self._is_current = True
        return self._last

    def _view(self) -> FileView:
        """Its own text comes last, since the same file may also be open through a link."""
        return FileView({os.path.realpath(path): self.texts[path] for path in (*self.texts, self.path)})

    def is_outdated(self) -> bool:
        """Whether a file that it depends on has changed, on disk or in another buffer."""
        if self._last is None or not self._is_current:
            return False
        return any(self._view().differences(self._last.view.seen))

    def restart(self, turn: asyncio.Semaphore | None = None) -> None:
        """Drops the work in hand. A text that nobody is typing in waits for its `turn`."""
        self.stop()
        self._task = asyncio.create_task(self._run(turn or asyncio.Semaphore()))

    def stop(self) -> None:
        self._is_current = False
        self._news.set()
        if self._task:
            self._task.cancel()

    def _progressed(self) -> None:
        self._news.set()
        self.shown()

    async def _run(self, turn: asyncio.Semaphore) -> None:
        await asyncio.sleep(_BURST)
        check = self.check
        self._progressed()
        await asyncio.sleep(check.pause)
        try:
            async with turn:
                await check.run(self._progressed)
        except Problem as problem:
            check.fail(problem)
        check.done = True
        self._progressed()

    def holds(self, check: Check) -> bool:
        return self._is_current and check is self._last

    async def wait(self, is_waiting: Callable[[], bool], seconds: float) -> None:
        """Ends sooner if the text changes."""
        check = self.check
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self.holds(check) and is_waiting():
                    self._news.clear()
                    await self._news.wait()
