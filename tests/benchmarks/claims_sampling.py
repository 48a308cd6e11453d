"""Plain random testing in NumPy, as a careful user would write it. A peer in claims.py.

Sizes run from 1 to 5 and entries are normal. Declared properties are met by construction, other hypotheses
by rejection. Moments come from a cubature that is exact for them, so there is no Monte Carlo error.
"""

from functools import reduce
from itertools import combinations, product

import numpy as np
from scipy.linalg import block_diag

from theory.language import Property

DRAWS, LARGEST, TOLERANCE = 200, 5, 1e-8


class Unusable(Exception):
    """Something that is written does not exist on this draw, or is too ill-conditioned to trust."""


def close(A, B):
    return np.abs(A - B).max() <= TOLERANCE * max(1, np.abs(A).max(), np.abs(B).max())


def rank(A):
    values = np.linalg.svd(A, compute_uv=False)
    return int((values > TOLERANCE * max(1, values[0])).sum())


def at_least(A, B, strictly=False):
    slack, gap = TOLERANCE * max(1, np.abs(A).max(), np.abs(B).max()), A - B
    return np.abs(gap - gap.T).max() <= slack and np.linalg.eigvalsh(gap)[0] > (0 if strictly else -slack)


def inverse(A):
    if np.linalg.cond(A) > 1e5 or np.abs(A).max() < TOLERANCE:
        raise Unusable
    return np.linalg.inv(A)


def spectrum(A):
    if not close(A, A.T):
        raise Unusable
    return np.linalg.eigh(A)


def root(A):
    values, vectors = spectrum(A)
    if not at_least(A, 0 * A):
        raise Unusable
    return vectors * np.sqrt(np.where(values > 1e-13 * max(1, values[-1]), values, 0)) @ vectors.T


FUNCTIONS = {
    **dict.fromkeys(("scale", "hadamard"), np.multiply),
    "ref": lambda A: A,
    "add": lambda *parts: reduce(np.add, parts),
    "neg": np.negative,
    "mul": np.matmul,
    "div": lambda A, s: A * inverse(s),
    "transpose": np.transpose,
    "inverse": inverse,
    "pinv": lambda A: np.linalg.pinv(A, 1e-10) if rank(A) else 0 * A.T,
    "sqrt": root,
    "tr": np.trace,
    "det": np.linalg.det,
    "rank": rank,
    "norm": np.linalg.norm,
    "lmax": lambda A: spectrum(A)[0][-1],
    "lmin": lambda A: spectrum(A)[0][0],
    "vec": lambda A: A.T.reshape(-1, 1),
    "diag": block_diag,
    "diagvec": np.diagflat,
    "kron": np.kron,
}
FACTS = {
    "=": close,
    "!=": lambda A, B: not close(A, B),
    ">=": at_least,
    "<=": lambda A, B: at_least(B, A),
    ">": lambda A, B: at_least(A, B, strictly=True),
    "<": lambda A, B: at_least(B, A, strictly=True),
    **dict.fromkeys(("positive definite", "positive"), lambda A: at_least(A, 0 * A, strictly=True)),
    **dict.fromkeys(("positive semidefinite", "nonnegative"), lambda A: at_least(A, 0 * A)),
    **dict.fromkeys(("invertible", "full column rank"), lambda A: rank(A) == A.shape[1]),
    **dict.fromkeys(("orthogonal", "orthonormal columns"), lambda A: close(A.T @ A, np.eye(A.shape[1]))),
    "full row rank": lambda A: rank(A) == len(A),
    "symmetric": lambda A: close(A, A.T),
    "skew": lambda A: close(A, -A.T),
    "diagonal": lambda A: close(A, np.diag(np.diag(A))),
    "idempotent": lambda A: close(A @ A, A),
    "projector": lambda A: close(A.T @ A, A),
    "nonzero": lambda A: not close(A, 0 * A),
}


def matrix(rng, rows, cols, properties):
    G, has = rng.normal(size=(rows, cols)), set(properties).intersection
    part = rng.normal(size=(rows, rng.integers(1, rows + 1)))
    if has({"orthogonal", "orthonormal columns"}) and rows >= cols:
        return np.linalg.qr(G)[0] * rng.choice([-1, 1], cols)
    if has({"projector", "idempotent"}):
        other = part if has({"projector", "symmetric"}) else rng.normal(size=part.shape)
        return part @ inverse(other.T @ part) @ other.T
    if has({"positive definite", "positive", "nonnegative"}):
        G = G @ G.T + 0.1 * np.eye(rows)
    elif has({"positive semidefinite"}):
        G = part @ part.T
    elif has({"symmetric", "skew"}):
        G = G - G.T if has({"skew"}) else G + G.T
    return np.diag(np.diag(G)) if has({"diagonal"}) else G


def cubature(n, normal):
    """Weights and points with the moments of a standard normal vector, to degree 5 or else to degree 3."""
    axes = np.eye(n)
    if not normal:
        return [(1 / (2 * n), sign * n**0.5 * e) for e in axes for sign in (1, -1)]
    signs = (3**0.5, -(3**0.5))
    return [
        (1 + n * (n - 7) / 18, np.zeros(n)),
        *(((4 - n) / 18, s * e) for e in axes for s in signs),
        *((1 / 36, s * e + t * f) for e, f in combinations(axes, 2) for s, t in product(signs, signs)),
    ]


class Draw:
    def __init__(self, scope, sizes, values):
        self.scope, self.sizes, self.values, self.known, self._points = scope, sizes, values, {}, []

    def __call__(self, term):
        if term not in self.known:
            self.known[term] = np.atleast_2d(self.compute(term)).astype(float, copy=False)
        return self.known[term]

    def compute(self, term):
        match term.op:
            case "var":
                return self.values[term.value]
            case "size":
                return self.sizes[term.value]
            case "number":
                return float(term.value)
            case "identity" | "zeros" | "ones":
                shape = [size.at(self.sizes) for size in term.shape]
                return np.eye(*shape) if term.op == "identity" else np.full(shape, term.op == "ones")
            case "power" | "sizepower":
                A, k = self(term.args[0]), term.value if term.op == "power" else term.value.at(self.sizes)
                return np.linalg.matrix_power(A if k >= 0 else inverse(A), abs(k))
            case "block":
                cells, width = list(map(self, term.args)), term.value[1]
                return np.block([cells[i : i + width] for i in range(0, len(cells), width)])
            case "E" | "Bias":
                return self.mean(lambda at: reduce(np.subtract, map(at, term.args)))
            case "Cov" | "Var":
                u, v = term.args[0], term.args[-1]
                a, b = self.mean(lambda at: at(u)), self.mean(lambda at: at(v))
                return self.mean(lambda at: (at(u) - a) @ (at(v) - b).T)
            case "MSEM" | "MSE":
                u, t = term.args
                total = self.mean(lambda at: (at(u) - at(t)) @ (at(u) - at(t)).T)
                return total if term.op == "MSEM" else np.trace(total)
        return FUNCTIONS[term.op](*map(self, term.args))

    def mean(self, function):
        self._points = self._points or self.points()
        return sum(weight * function(at) for weight, at in self._points)

    def points(self):
        random = [variable for variable in self.scope.variables if variable.random]
        if not random:
            return [(1, self)]
        centre = np.vstack([self(variable.mean) for variable in random])
        spread = block_diag(*(root(self(variable.cov)) for variable in random))
        ends = np.cumsum([len(self(variable.mean)) for variable in random])[:-1]
        points = []
        for weight, z in cubature(len(centre), any(variable.normal for variable in random)):
            parts = zip(random, np.split(centre + spread @ z[:, None], ends), strict=True)
            values = self.values | {variable.name: part for variable, part in parts}
            points.append((weight, Draw(self.scope, self.sizes, values)))
        return points

    def holds(self, fact):
        return FACTS[fact.name if isinstance(fact, Property) else fact.op](*map(self, fact.terms))


def draw(claim, rng):
    sizes = {name: int(rng.integers(1, LARGEST + 1)) for name in claim.sizes}
    if any(size.at(sizes) < 1 for size in claim.dimensions):
        raise Unusable
    values = {
        variable.name: matrix(rng, *(size.at(sizes) for size in variable.shape), variable.properties)
        for variable in claim.scope.variables
    }
    return Draw(claim.scope, sizes, values)


def judge(claim):
    """`refuted`, `tested`, or `unknown` where some link was never met."""
    rng, links = np.random.default_rng(0), claim.statement.links
    met = set()
    for _ in range(DRAWS):
        try:
            at = draw(claim, rng)
            for link in links if all(map(at.holds, claim.scope.hypotheses)) else ():
                if all(map(at.holds, link.premises)):
                    if not all(map(at.holds, link.conclusions)):
                        return "refuted"
                    met.add(link)
        except Unusable:
            continue
    return "tested" if met == set(links) else "unknown"
