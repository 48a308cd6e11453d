import pytest

from proofs_checks.lessons.library import finding


@pytest.fixture
def methods_alone(monkeypatch):
    """With an empty library, so that a proof is found as it is for a result that is not standard."""
    monkeypatch.setattr(finding, "theorems", lambda marks: [])
