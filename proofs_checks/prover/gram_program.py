"""Finds rational semidefinite Gram matrices that meet linear equations.

Exact elimination is tried first. Otherwise a numerical solver proposes a point, which is rounded, solved
for exactly on the face of the cone that it lies in, and checked by an exact LDL factorisation.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from heapq import heapify, heappop, heappush
from typing import Any

from flint import fmpq

from proofs_checks.algebra.budget import SearchMeter
from proofs_checks.prover import limits

Entry = tuple[int, int]  # of the Gram matrix, by element; the first is never the greater
Column = Mapping[Any, fmpq]
Vector = dict[int, fmpq]
Squares = list[tuple[fmpq, Vector]]
# The denominators that a point is rounded to. For the greatest rank, only the fine ones will do.
COARSE, FINE = (0, 1, 4), (48, 9_973, 999_983)


class GramProgram:
    """Each block lists its elements. The sum of Q[entry] columns[entry] has to be the target."""

    def __init__(
        self, blocks: list[list[int]], columns: dict[Entry, Column], target: Column, meter: SearchMeter
    ) -> None:
        self.blocks, self.columns, self.target, self.meter = blocks, columns, target, meter
        self.rows: dict[Hashable, dict[Entry, fmpq]] = defaultdict(dict)
        self.pivots: dict[Entry, tuple[int, dict[Entry, fmpq], fmpq]] = {}
        self.independent: list[Hashable] = []
        for entry, column in columns.items():
            for row, c in column.items():
                self.rows[row][entry] = c
        self.feasible = self._prune() and self._eliminate()

    def _prune(self) -> bool:
        """Drops elements whose diagonal entries are forced to be zero by a sum of one sign."""
        entries: dict[int, list[Entry]] = defaultdict(list)
        for entry in self.columns:
            for element in set(entry):
                entries[element].append(entry)
        waiting = dict.fromkeys([*self.rows, *self.target])
        dropped: set[int] = set()
        self.meter.spend(len(waiting) + len(self.columns))
        while waiting:
            name, _ = waiting.popitem()
            row = self.rows[name]
            if any(i != j for i, j in row) or len(signs := {c > 0 for c in row.values()}) > 1:
                continue
            if name in self.target:
                if signs != {self.target[name] > 0}:
                    return False
                continue
            for element, _ in list(row):
                dropped.add(element)
                for entry in entries[element]:
                    for other in self.columns.pop(entry, ()):
                        del self.rows[other][entry]
                        waiting[other] = None
        self.blocks = [kept for block in self.blocks if (kept := [i for i in block if i not in dropped])]
        return True

    def _eliminate(self) -> bool:
        """Brings the equations to echelon form, solving for early diagonal entries where it can."""
        pivots = self.pivots
        for name in sorted(self.rows, key=lambda name: len(self.rows[name])):
            row, value = dict(self.rows[name]), self.target.get(name, fmpq(0))
            queue = [(pivots[entry][0], entry) for entry in row if entry in pivots]
            heapify(queue)
            while queue:
                _, entry = heappop(queue)
                if factor := row.pop(entry):
                    _, rest, constant = pivots[entry]
                    self.meter.spend(1 + len(rest) // 2)
                    value -= factor * constant
                    for other, c in rest.items():
                        if other in row:
                            row[other] -= factor * c
                        else:
                            row[other] = -factor * c
                            if other in pivots:
                                heappush(queue, (pivots[other][0], other))
            if row := {entry: c for entry, c in row.items() if c}:
                lead = row.pop(
                    entry := min(row, key=lambda entry: (entry[0] != entry[1], entry[1], entry[0]))
                )
                pivots[entry] = len(pivots), {other: c / lead for other, c in row.items()}, value / lead
                self.independent.append(name)
            elif value:
                return False
        return True

    def squares(self, free: Mapping[Entry, fmpq]) -> Squares | None:
        """The solution with these free entries as a weighted sum of squares, if it is semidefinite."""
        Q = {entry: c for entry, c in free.items() if c and entry not in self.pivots}
        for entry, (_, rest, value) in reversed(self.pivots.items()):
            self.meter.spend(1 + len(rest) // 4)
            if value := value - sum(c * Q[other] for other, c in rest.items() if other in Q):
                Q[entry] = value
        return factorise(Q, self.meter)

    def restricted(self, faces: Iterable[list[Vector]]) -> tuple["GramProgram", list[Vector]]:
        """The program over new elements, each a combination of those of one block."""
        vectors: list[Vector] = []
        blocks, columns = [], dict[Entry, Column]()
        for face in faces:
            blocks.append(block := list(range(len(vectors), len(vectors) + len(face))))
            vectors += face
            for a in block:
                for b in block[a - block[0] :]:
                    columns[a, b] = self._combined(vectors[a], vectors[b], a == b)
        return GramProgram(blocks, columns, self.target, self.meter), vectors

    def _combined(self, u: Vector, v: Vector, diagonal: bool) -> Column:
        column: dict[Any, fmpq] = defaultdict(fmpq)
        for i, c in u.items():
            for j, d in v.items():
                weight = c * d * (2 if i == j else 1) / (2 if diagonal else 1)
                part = self.columns[min(i, j), max(i, j)]
                self.meter.spend(1 + len(part))
                for row, value in part.items():
                    column[row] += weight * value
        return {row: c for row, c in column.items() if c}


def factorise(Q: Mapping[Entry, fmpq], meter: SearchMeter) -> Squares | None:
    """L D L' of a sparse symmetric matrix, if D is nonnegative."""
    rows: dict[int, Vector] = defaultdict(dict)
    for (i, j), c in Q.items():
        rows[i][j] = rows[j][i] = c
    squares: Squares = []
    for i in sorted(rows):
        row = {j: c for j, c in rows[i].items() if c and j >= i}
        if not row:
            continue
        if (pivot := row.get(i, fmpq(0))) <= 0:
            return None
        meter.spend(len(row) ** 2 * (1 + pivot.height_bits() // 200) // 2)
        squares.append((pivot, {j: c / pivot for j, c in row.items()}))
        for j, c in row.items():
            for k, d in row.items():
                if i < j <= k:
                    rows[j][k] = rows[j].get(k, 0) - c * d / pivot
    return squares


def solve(program: GramProgram, fullest: bool = False, rounds: int = limits.DEEPEST_FACE) -> Squares | None:
    """The first solution at hand or, if `fullest`, one with as many squares as any has."""
    if not program.feasible:
        return None
    squares = program.squares({})
    if (squares is not None and not fullest) or len(program.pivots) == len(program.columns) or not rounds:
        return squares
    from proofs_checks.prover import semidefinite  # NumPy and SciPy are slow to load

    equations = [(program.rows[name], program.target.get(name, fmpq(0))) for name in program.independent]
    cones = sum(13 * n * (n + 1) + n**6 // 30_000 for n in map(len, program.blocks))
    program.meter.spend(1500 + cones + 10 * sum(len(row) for row, _ in equations))
    point = semidefinite.interior_point(program.blocks, equations)
    if point is None:
        return squares
    for face, inner in semidefinite.faces(program.blocks, point):
        smaller, vectors = program.restricted(face)
        if smaller.feasible and (
            found := _rounded(smaller, inner, fullest) or solve(smaller, fullest, rounds - 1)
        ):
            return [(weight, _expanded(vector, vectors)) for weight, vector in found]
    return _rounded(program, point, fullest) or squares


def _rounded(program: GramProgram, point: Mapping[Entry, float], fullest: bool) -> Squares | None:
    for denominator in FINE if fullest else COARSE + FINE:
        free = {
            e: fmpq(round(x * denominator), denominator or 1)
            for e, x in point.items()
            if e in program.columns
        }
        if found := program.squares(free):
            return found
    return None


def _expanded(vector: Vector, basis: list[Vector]) -> Vector:
    total: Vector = defaultdict(fmpq)
    for a, c in vector.items():
        for i, d in basis[a].items():
            total[i] += c * d
    return {i: c for i, c in total.items() if c}
