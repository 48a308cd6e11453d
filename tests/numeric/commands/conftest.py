import re
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from numeric.commands.calibrate import calibrate

SURVEYS = Path(__file__).parents[2] / "fixtures" / "surveys"


class Desk:
    """A folder that holds the small surveys, in which commands are run."""

    def put(self, name, text, encoding="utf-8"):
        Path(name).write_bytes(text.encode(encoding))

    def run(self, line, command=calibrate, status=0):
        result = CliRunner().invoke(command, line.split(), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    def refusal(self, line, command=calibrate):
        message = self.run(line, command, status=1)
        assert message.count("\n") == 1
        return message

    def figures(self, report, name):
        """The numbers on the last line of a table that starts with this name."""
        *_, line = (line for line in report.splitlines() if line.startswith(name + "  "))
        return [float(x.replace(",", "")) for x in re.findall(r"-?\d[\d,.]*(?:e-?\d+)?", line[len(name) :])]


@pytest.fixture
def desk(tmp_path, monkeypatch):
    shutil.copytree(SURVEYS, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return Desk()
