"""The examples in docs/estimators.md run, and print what the page shows."""

import re
from pathlib import Path


def test_the_examples_run_as_shown(capsys):
    page = (Path(__file__).parents[3] / "docs" / "estimators.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    assert f"```text\n{capsys.readouterr().out}```" in page
