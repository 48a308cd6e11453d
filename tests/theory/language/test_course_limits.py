"""Each limit on the constructs of a course: the most that it allows is read, and one more is refused."""

import pytest

from theory import load, parse
from theory.language import limits

NAMES = "let A : n x n\nlet s : scalar\nlet i : index of n\ndefine f(z) = z\n"


def several(pattern, count, between=", "):
    return between.join(pattern.format(k) for k in range(count))


def first_problem(model):
    return next(iter(model.problems), None) or next((c.problem for c in model.claims), None)


@pytest.mark.parametrize(
    ("most", "text"),
    [
        (limits.USES, lambda k: f"claim {several('f(A)', k, ' + ')} = 0"),
        (limits.SUMS, lambda k: f"claim {'sum(i, ' * k}A{')' * k} = 0"),
        (limits.DERIVATIVES, lambda k: f"claim {'diff(' * k}s{', s)' * k} = 0"),
        (limits.QUANTIFIERS, lambda k: f"claim {'for all s: ' * k}s = 0"),
        (limits.PARAMETERS, lambda k: f"define g({several('z{}', k)}) = A"),
        (
            limits.CORRELATIONS,
            lambda k: (
                f"let y, {several('y{}', k)} ~ N(0, 1)\nassume {several('Cov[y, y{}] = s', k, ' and ')}"
            ),
        ),
    ],
)
def test_a_limit_is_where_it_is_said_to_be(most, text):
    assert first_problem(parse(NAMES + text(most))) is None
    assert first_problem(parse(NAMES + text(most + 1))).kind == "limit"


@pytest.mark.parametrize(
    "body", ["f{0}(z) + f{0}(z')", "f{0}(f{0}(z + z))", "f{0}(z + z)", "f{0}(ginv(z + z))"]
)
def test_defines_that_double_at_each_level_are_refused(body):
    lines = "".join(f"define f{k + 1}(z) = {body.format(k)}\n" for k in range(30))
    assert first_problem(parse(f"{NAMES}define f0(z) = z\n{lines}claim f30(A) = 0")).kind == "limit"


def test_includes_are_limited_in_number_and_in_size(tmp_path, monkeypatch):
    (tmp_path / "part.claims").write_text("# " + "x" * 98)
    for count, size, words in [(limits.INCLUDES + 1, 10**6, "files"), (11, 1000, "in all")]:
        monkeypatch.setattr(limits, "FILE_BYTES", size)
        (tmp_path / "whole.claims").write_text('include "part.claims"\n' * count)
        (problem,) = load(tmp_path / "whole.claims").problems
        assert (problem.kind, problem.span.line) == ("limit", count) and words in problem.message
