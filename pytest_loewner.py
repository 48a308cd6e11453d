"""The pytest plugin: each claim of a `.claims` file is a test.

It is loaded in every run of pytest, in any project, and that project may have a `theory`, `numeric` or
`proofs_checks` of its own. So it stands outside our packages and imports none: a second process reads and
checks the claims, and is started only if there is such a file.

A faulty declaration is a failing test, and so is a `slip` that is not false. Other data may end in `.claims`,
so a file with no `let` and no well-formed claim is passed over and counted, unless it is named.
The project's settings say what is excluded and how strict to be, as for `loewner check`.
"""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest

_SERVE = "import sys; sys.path.insert(0, sys.argv[1]); import proofs_checks.properties.plugin as p; p.serve()"


def pytest_addoption(parser: pytest.Parser) -> None:
    meaning = "fail a claim that is only `conditional` or `tested`"
    parser.getgroup("loewner").addoption("--loewner-strict", action="store_true", help=meaning)
    parser.addini("loewner_strict", meaning, type="bool", default=False)


def pytest_configure(config: pytest.Config) -> None:
    if hasattr(pytest, "version_tuple"):  # before version 7, pytest would stop at the hooks below
        config.pluginmanager.register(Claims())


class Claims:
    """Collects the files, and talks to the second process."""

    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self.remarks: list[str] = []

    def ask(self, **request: Any) -> Any:
        if self.process is None:
            command = [sys.executable, "-P", "-c", _SERVE, str(Path(__file__).parent)]
            self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.process.stdin and self.process.stdout
        try:
            self.process.stdin.write(json.dumps(request).encode() + b"\n")
            self.process.stdin.flush()
            answer = self.process.stdout.readline()
            if not answer:
                raise ChildProcessError("loewner's checker stopped: try `loewner check` on this file")
        except BaseException:  # after a timeout, the late answer must not be taken for the next test's
            self.pytest_unconfigure()
            raise
        return json.loads(answer)

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        if file_path.suffix.lower() != ".claims":
            return None
        return ClaimsFile.from_parent(parent, path=file_path, claims=self)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """A remark travels in its report, which may come from another process."""
        if report.when == "call":
            self.remarks += [text for title, text in report.sections if title == "Captured loewner call"]

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        for remark in self.remarks:
            terminalreporter.line(remark)

    def pytest_unconfigure(self) -> None:
        process, self.process = self.process, None
        if process:
            with suppress(OSError), process:
                process.kill()


class ClaimsFile(pytest.File):
    def __init__(self, *, claims: Claims, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.claims = claims

    def collect(self) -> Iterator[pytest.Item]:
        try:
            lines = self.claims.ask(file=str(self.path), named=self.session.isinitpath(self.path))
        except OSError:  # an error here would stop every other test, so it is left to fail as one
            lines = {"file": 1}
        if lines is None:
            self.claims.remarks.append(
                f"loewner passed over {self.nodeid}, which is not in the claim language"
            )
            return
        for name, line in lines.items():
            yield ClaimItem.from_parent(self, name=name, line=line, claims=self.claims)


class ClaimItem(pytest.Item):
    def __init__(self, *, line: int, claims: Claims, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.line, self.claims = line, claims
        self.funcargs: dict[str, object] = {}  # no fixtures; some plugins fail on a test without this

    def runtest(self) -> None:
        strict = self.config.getoption("loewner_strict") or self.config.getini("loewner_strict")
        outcome = self.claims.ask(file=str(self.path), test=self.name, strict=strict)
        if "failure" in outcome:
            pytest.fail(outcome["failure"], pytrace=False)
        if "remark" in outcome:
            self.add_report_section("call", "loewner", outcome["remark"])

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.line - 1, f"claim {self.name}"
