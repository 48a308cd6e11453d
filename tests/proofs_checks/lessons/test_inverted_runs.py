from proofs_checks import check
from theory import parse


def test_an_inverse_left_off_some_factors_of_a_product_is_put_back():
    model = parse("""
    let X : n x p, full column rank
    let sigma : scalar, positive
    let Y : n x 1, random, mean 0, cov sigma^2 I
    define b = (X'X)^-1 X'Y
    claim cov: Cov[b] = sigma^2 X'X
    """)
    assert check(model)["cov"].repairs[0].text == "Cov[b] = sigma^2 (X' X)^-1"
