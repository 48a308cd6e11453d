"""The process that reads and checks `.claims` files for the pytest plugin, `pytest_loewner`."""

import json
import re
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from proofs_checks.properties.claims import ClaimTest, FaultyLine, tests_of
from proofs_checks.settings import Configuration
from theory import Model, load
from theory.language import Problem
from theory.language.limits import FILE_BYTES

# In bytes, so that claims which cannot be decoded still fail.
_DECLARATION = re.compile(rb"(?im)^[^\w\n]{0,80}let[ \t]+[^\s:,]+([ \t]*,[ \t]*[^\s:,]+)*[ \t]*[:~]")
_CONFIGURATION = Configuration()


@cache
def _read(file: str) -> tuple[Model, dict[str, ClaimTest | FaultyLine]]:
    model = Model()
    try:
        _CONFIGURATION.of(Path(file))  # faulty settings fail, rather than leave a file less strictly checked
        model = load(file)
    except Problem as problem:
        model.add_fault(problem)
    except OSError as error:
        model.add_fault(Problem("syntax", f"{file}: {error.strerror}"))
    return model, tests_of(model)


def _is_in_the_language(file: str) -> bool:
    """Other data may end in `.claims`. Ours has a `let` line, sound or not, or a well-formed claim."""
    try:
        with open(file, "rb") as stream:
            text = stream.read(FILE_BYTES).replace(b"\0", b"")
    except OSError:
        return False
    return bool(_DECLARATION.search(text)) or any(claim.statement for claim in _read(file)[0].claims)


def _lines(file: str, named: bool) -> dict[str, int] | None:
    """The line of each test, by its name."""
    with suppress(OSError, Problem):
        if not named and _CONFIGURATION.excludes(Path(file)):
            return {}
    if not named and not _is_in_the_language(file):
        return None
    return {name: test.span.line if test.span else 1 for name, test in _read(file)[1].items()}


def _outcome(file: str, test: str, strict: bool) -> dict[str, str]:
    """The text of a failure, or what has to be said of a claim that passes."""
    with suppress(OSError, Problem):
        strict = strict or _CONFIGURATION.of(Path(file)).strict
    try:
        result = _read(file)[1][test].check(strict)
    except AssertionError as failure:
        return {"failure": str(failure) or repr(failure)}
    return {"remark": str(result)} if result.narrowed or result.answer else {}


def serve() -> None:
    """Answers each line of JSON with one."""
    for line in sys.stdin:
        request = json.loads(line)
        print(json.dumps(_outcome(**request) if "test" in request else _lines(**request)), flush=True)
