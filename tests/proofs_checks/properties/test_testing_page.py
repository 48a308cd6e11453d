import re
from pathlib import Path

import pytest
from hypothesis import settings

PAGE = (Path(__file__).parents[3] / "docs" / "testing.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def page():
    names = {"__name__": "page"}
    exec("\n".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)), names)
    return names


@pytest.mark.parametrize("name", re.findall(r"^def (test_\w+)", PAGE, re.MULTILINE))
def test_the_example_passes(page, name):
    test = page[name]
    if hasattr(test, "hypothesis"):
        settings(derandomize=True, database=None, deadline=None)(test)()
    elif hasattr(test, "pytestmark"):
        for parameter in test.pytestmark[0].args[1]:
            test(*parameter.values)
    else:
        test()


def test_the_failure_is_the_kind_that_is_shown(page):
    with pytest.raises(AssertionError) as caught:
        page["assert_implements"](page["jittered"], page["kalman"]["cov"])
    headline, sizes = str(caught.value).splitlines()[:2]
    assert headline.split(" by ")[0] in PAGE and sizes in PAGE


def test_the_profile_has_the_slopes_that_are_shown(page):
    shown = re.search(r"slope \|(.*)\|(.*)\|", PAGE).groups()
    assert list(page["profile"].slopes.values()) == pytest.approx(list(map(float, shown)), abs=0.2)
