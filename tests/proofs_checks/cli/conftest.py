import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from proofs_checks.cli import main


@pytest.fixture
def loewner(tmp_path, monkeypatch):
    """Runs the command in an empty folder, after writing the files given as `files`."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments, files=None):
        for name, text in (files or {}).items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
        outcome = CliRunner().invoke(main, list(arguments), catch_exceptions=False)
        outcome.data = json.loads(outcome.stdout) if "--json" in arguments and outcome.stdout else None
        return outcome

    return call
