import os
import re
from itertools import count
from pathlib import Path

import pytest

_TESTS = count()


def pytest_configure():
    """A fault of ours, which costs a user only one proof, fails a test. No cache is used outside a test."""
    os.environ.update(LOEWNER_DEBUG="1", LOEWNER_NO_CACHE="1")


@pytest.fixture(autouse=True)
def cache_folder(tmp_path_factory, monkeypatch):
    """Each test starts with an empty cache of its own."""
    folder = tmp_path_factory.getbasetemp() / "caches" / str(next(_TESTS))
    monkeypatch.setenv("LOEWNER_CACHE_DIR", str(folder))
    monkeypatch.delenv("LOEWNER_NO_CACHE")
    return folder


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data and published notes beside the checkout, which is not ours to ship."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the reference material is not beside the checkout")
    return folder


class Page:
    """A page of the manual, and its examples."""

    def __init__(self, name):
        self.text = (Path(__file__).parents[1] / "docs" / name).read_text("utf-8")
        # Each is its language, the name in ```claims file=NAME if there is one, and its text.
        self.fenced = re.findall(r"(?ms)^```(\w*)(?: file=(\S+))?\n(.*?)^```", self.text)

    def blocks(self, language):
        found = [text for kind, _, text in self.fenced if kind == language]
        assert found, f"the page has no {language} example"
        return found

    def run(self):
        """Runs the Python examples as one module, and gives its names."""
        names = {"__name__": "page"}
        exec("\n".join(self.blocks("python")), names)
        return names


@pytest.fixture(scope="session")
def manual():
    """`manual("testing.md")` is that Page."""
    return Page
