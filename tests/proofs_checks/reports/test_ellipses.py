import random
import re

import numpy as np
import pytest
from flint import fmpq, fmpq_mat

from proofs_checks.exact import matrices as mx
from proofs_checks.reports.drawing import plane
from proofs_checks.reports.ellipses import shadows


def test_an_ellipse_pokes_out_just_when_the_order_fails():
    rng, seen = random.Random(0), set()
    for _ in range(200):
        n = rng.choice([2, 3, 4])
        F, G = (fmpq_mat(n, n, rng.choices(range(-2, 3), k=n * n)) for _ in range(2))
        smaller = F + F.transpose() if rng.random() < 0.3 else F * F.transpose()
        larger = G * G.transpose() + smaller * rng.randrange(2)
        if found := shadows(smaller, larger):
            v = found.direction
            assert (v is None) == mx.is_semidefinite(larger - smaller)
            assert v is None or v @ found.smaller @ v > v @ found.larger @ v
            assert min(np.linalg.eigvalsh([found.smaller, found.larger]).flat) > -1e-9
            seen.add((v is None, found.shifted))
    assert len(seen) == 4


@pytest.mark.parametrize(
    "smaller",
    [[[1, 1], [0, 1]], [[1, 0], [0, 1]], [[1 - fmpq(1, 10**9), 0], [0, 1]]],
    ids=["skew", "equal", "tiny"],
)
def test_nothing_is_drawn_where_a_picture_would_mislead(smaller):
    assert shadows(fmpq_mat(smaller), mx.eye(2)) is None


def test_numbers_beyond_floating_point_are_drawn():
    assert shadows(mx.eye(2) * 10**400, mx.eye(2) * 10**401).direction is None


def test_an_ellipse_is_drawn_along_its_eigenvectors():
    canvas = plane(5, 100, 100)
    canvas.ellipse(np.array([[5.0, 4.0], [4.0, 5.0]]), "first")
    x, y, major, minor, angle = map(float, re.findall(r"-?[\d.]+", canvas.parts[-1])[:5])
    assert (major, minor, angle % 180, x + y) == (30, 10, 135, 100)  # in SVG, y points down
