"""A certificate that makes something grow without bound runs into a limit on work."""

import pytest

from proofs_checks.kernel import Rejected, replay, verify
from proofs_checks.kernel.replay import read_lemma


def test_every_oversized_certificate_is_refused_by_a_limit(script, monkeypatch):
    """tests/benchmarks/kernel_limits.py times them at the real limit; a lower one keeps this quick."""
    limits = script("kernel_limits")
    monkeypatch.setattr(replay, "MOST_WORK", 30_000)
    for name, build in limits["CERTIFICATES"].items():
        with pytest.raises(Rejected, match="malformed" if name == "nested lists" else "limit|may have"):
            verify(read_lemma(limits["CLAIM"]), build(5000))


@pytest.mark.parametrize(
    "statement",
    [
        "(A + B)^12 = (B + A)^12",
        "A^900 = A^450 A^450 and tr(A^499 B) = tr(B A^499)",
        f"({'7' * 99} A)^80 = {'7' * 99}^80 A^80",
        " + ".join(f"{i} A" for i in range(1, 1001)) + " = 500500 A",
    ],
    ids=["a power of a sum", "long words", "long numbers", "a long sum"],
)
def test_a_long_but_honest_identity_is_accepted(statement):
    claim = read_lemma(f"let A, B : n x n\nclaim {statement}")
    assert verify(claim, {"lemmas": [], "links": [{"assumed": [], "steps": []}]}) == ((), ())
