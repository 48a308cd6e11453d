from pathlib import Path

import pytest

from proofs_checks import check
from theory import load, parse

CLAIMS = Path(__file__).parents[1] / "claims"


@pytest.fixture(scope="session")
def lecture_claims():
    return check(load(CLAIMS / "lectures.claims"), repairs=False, jobs=1)


@pytest.fixture
def result_of():
    """The result of the last claim of some lines."""
    return lambda *lines: check(parse("\n".join(lines)), repairs=False, jobs=1).results[-1]
