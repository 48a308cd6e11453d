import pickle

import pytest

from proofs_checks.lessons.prose import Prose, pieces
from theory import parse
from theory.language import show

SCOPE = (
    parse("let X : n x p\nlet A : p x p\nlet v, ridge : p x 1\nlet lam : scalar\nclaim X = X").claims[0].scope
)


def dollars(text):
    return "".join(x if isinstance(x, str) else f"${show(x)}$" for x in pieces(text, SCOPE))


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("since `X'X` is invertible", "since $X' X$ is invertible"),
        ("A penalty only pulls a ridge fit, as A does.", "A penalty only pulls a ridge fit, as $A$ does."),
        (
            "It is at least sigma^2 / lam. So v'X'X v > 0",
            "It is at least $sigma^2 / lam$. So $v' X' X v > 0$",
        ),
        ("Cov[A v] = A Cov[v] A', by Craig's t-test", "$Cov[A v] = A Cov[v] A'$, by Craig's t-test"),
        ("type `a +* b` for 100% of it", "type `a +* b` for 100% of it"),
    ],
)
def test_formulas_are_told_from_words(text, wanted):
    assert dollars(text) == wanted


def test_a_reason_is_plain_text_that_knows_its_formulas():
    reason = pickle.loads(pickle.dumps(Prose.of("a t ratio, since `A <= I`")))
    assert reason == "a t ratio, since A <= I"
    assert dollars(reason) == "a t ratio, since $A <= I$"
