"""The best subset of every size, by branch and bound, with many nodes in each NumPy call.

A node is a model, some of whose columns are still open to being dropped. It branches on the open column that
costs most to drop: one child keeps it for good, and the other drops it. A node is cut when, for every number
of further drops, a lower bound on the residual sum of squares is no better than the best model of that size.
"""

from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from numeric.inputs import Array
from numeric.selection.problem import Positions, SelectionProblem
from numeric.selection.stepwise import backward, forward, full_model

BATCH_ENTRIES = 2**19  # of T in one batch: four megabytes
PROBE_NODES = 48  # followed on each level of the tree, to estimate its size
MOST_WORK = 1e10  # entries of T over all nodes: about a minute
MOST_COLUMNS = 200  # past this even the estimate is slow
UNLUCKY = 3  # how far the real search may pass the limit, if the estimate was low


class _Nodes(NamedTuple):
    """Nodes that have the same number of open columns. `T` holds their rows of `full_model`'s T."""

    T: Array
    open: Positions
    member: NDArray[np.bool_]
    rss: Array

    def take(self, which: Positions | slice) -> "_Nodes":
        return _Nodes(self.T[which], self.open[which], self.member[which], self.rss[which])


def exhaustive(problem: SelectionProblem, max_size: int) -> NDArray[np.bool_]:
    """Row k marks the best k columns of F, for k from 0 to `max_size`."""
    if len(problem.free) <= MOST_COLUMNS:
        search = _Search(problem, max_size)
        if search.probe() <= MOST_WORK and search.run():
            return search.members[: max_size + 1]
    raise ValueError(
        f"an exhaustive search of these {len(problem.free)} columns is too large to finish: use the "
        '"forward" or "backward" method or the lasso, or force some columns in'
    )


class _Search:
    def __init__(self, problem: SelectionProblem, max_size: int) -> None:
        p = len(problem.free)
        T, self.z, rss = full_model(problem)
        self.root = _Nodes(T[None], np.arange(p)[None], np.ones((1, p), dtype=bool), np.array([rss]))
        # The inverse Gram matrix of every submodel is below diag(ceiling), in the Loewner order.
        lengths = np.linalg.norm(T, axis=1)
        self.ceiling = (lengths * np.linalg.norm(T / lengths[:, None], 2)) ** 2
        self.best = np.where(np.arange(p + 1) <= max_size, np.inf, -np.inf)
        self.best[0], self.best[p] = -np.inf, -np.inf  # one model each, so nothing to search for
        self.members = np.tri(p + 1, p, -1, dtype=bool)
        for columns, rss in chain(forward(problem), backward(problem)):
            self.record(np.bincount(columns, minlength=p)[None] > 0, np.array([rss]))

    def record(self, member: NDArray[np.bool_], rss: Array) -> None:
        """Keep those of these models that are the best of their size so far."""
        sizes = member.sum(axis=1)
        for i in np.flatnonzero(rss < self.best[sizes]):
            if rss[i] < self.best[sizes[i]]:
                self.best[sizes[i]], self.members[sizes[i]] = rss[i], member[i]

    def branch(self, nodes: _Nodes) -> _Nodes:
        """The children of the nodes that the bounds do not cut."""
        m = nodes.open.shape[1]
        b = (nodes.T.reshape(-1, len(self.z)) @ self.z).reshape(-1, m)
        squares = np.einsum("nij,nij->ni", nodes.T, nodes.T)
        costs = b * b / squares
        # Dropping r columns costs at least the r-th least cost, and at least the sum of r least floors.
        floors = np.sort(b * b / self.ceiling[nodes.open], axis=1).cumsum(axis=1)
        bounds = nodes.rss[:, None] + np.maximum(np.sort(costs, axis=1), floors)
        sizes = nodes.member.sum(axis=1)[:, None] - np.arange(1, m + 1)
        hope = self.best[sizes]
        alive = np.flatnonzero((bounds < hope).any(axis=1))
        j = costs[alive].argmax(axis=1)
        others = np.arange(m - 1) + (np.arange(m - 1) >= j[:, None])
        lost = nodes.rss[alive] + costs[alive, j]
        keeps = np.flatnonzero((bounds[alive, :-1] < hope[alive, :-1]).any(axis=1))
        drops = np.flatnonzero((np.maximum(lost[:, None], bounds[alive]) < hope[alive]).any(axis=1))
        both = np.concatenate([keeps, drops])
        place = alive[both, None], others[both]
        children = _Nodes(
            nodes.T[place],
            nodes.open[place],
            nodes.member[alive[both]],
            np.concatenate([nodes.rss[alive[keeps]], lost[drops]]),
        )
        T, _, member, rss = children.take(slice(len(keeps), None))
        dropped = alive[drops], j[drops]
        t = nodes.T[dropped]
        T -= np.einsum("ni,nj->nij", (T @ t[:, :, None])[:, :, 0], t / squares[dropped][:, None])
        member[np.arange(len(drops)), nodes.open[dropped]] = False
        self.record(member, rss)
        return children

    def probe(self) -> float:
        """Estimate the work of the search from a random few nodes on each level (Knuth's method)."""
        rng = np.random.default_rng(0)
        nodes, stands_for, work = self.root, 1.0, 0.0
        while nodes.T.size and work <= MOST_WORK:
            work += stands_for * nodes.T.size
            nodes = self.branch(nodes)
            if len(nodes.rss) > PROBE_NODES:
                stands_for *= len(nodes.rss) / PROBE_NODES
                nodes = nodes.take(rng.choice(len(nodes.rss), PROBE_NODES, replace=False))
        return work

    def run(self) -> bool:
        """Search the whole tree, depth first by batches. False if the work passes its limit."""
        stack, work = [self.root], 0
        while stack and work <= UNLUCKY * MOST_WORK:
            work += stack[-1].T.size
            nodes = self.branch(stack.pop())
            if nodes.T.size:
                step = max(BATCH_ENTRIES // nodes.T[0].size, 1)
                stack += [nodes.take(slice(i, i + step)) for i in range(0, len(nodes.rss), step)]
        return not stack
