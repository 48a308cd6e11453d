from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data and published notes beside the checkout, which is not ours to ship."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the reference material is not beside the checkout")
    return folder
