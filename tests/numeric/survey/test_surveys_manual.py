"""The examples of the manual run, with the assertions in them."""

import re
from pathlib import Path


def test_the_examples_run_and_report_the_conflict(capsys):
    page = (Path(__file__).parents[3] / "docs" / "surveys.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    assert "('column 0', 'column 1') (0.973" in capsys.readouterr().out
