"""The pytest plugin: each claim of a `.claims` file is a test.

It is loaded in every run of pytest, so it imports the checker only when it meets such a file.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from proofs_checks.properties.claims import ClaimTest, FaultyLine


def pytest_addoption(parser: pytest.Parser) -> None:
    meaning = "fail a claim that is only `conditional` or `tested`"
    parser.getgroup("loewner").addoption("--loewner-strict", action="store_true", help=meaning)
    parser.addini("loewner_strict", meaning, type="bool", default=False)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    return ClaimsFile.from_parent(parent, path=file_path) if file_path.suffix.lower() == ".claims" else None


class ClaimsFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        from proofs_checks.properties.claims import tests_of
        from theory import load
        from theory.language import Problem

        try:
            model = load(self.path)
        except (Problem, OSError) as problem:
            raise self.CollectError(str(problem)) from None
        for name, test in tests_of(model).items():
            yield ClaimItem.from_parent(self, name=name, test=test)


class ClaimItem(pytest.Item):
    def __init__(self, *, test: "ClaimTest | FaultyLine", **arguments: Any) -> None:
        super().__init__(**arguments)
        self.test = test

    def runtest(self) -> None:
        self.test.check(
            strict=self.config.getoption("loewner_strict") or self.config.getini("loewner_strict")
        )

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, AssertionError):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.test.span.line - 1 if self.test.span else 0, f"claim {self.name}"
