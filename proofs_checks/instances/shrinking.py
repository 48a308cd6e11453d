"""Making a counterexample simple: small sizes first, then few nonzero entries, then small integers."""

from collections.abc import Iterator
from itertools import combinations

from flint import fmpq, fmpq_mat

from proofs_checks.instances import matrices as mx
from proofs_checks.instances.choices import Seeded
from proofs_checks.instances.evaluation import Point
from proofs_checks.instances.linear import directions
from proofs_checks.instances.matrices import Matrix
from proofs_checks.instances.refutation import Refutation
from proofs_checks.instances.sizing import Sizes

_STYLES = ("sparse", "special", "sparse", "plain", "aligned", "scaled")
_DRAWS = 18  # at each smaller size, for a counterexample that was found at once


def _entry_cost(x: fmpq) -> float:
    """Zero costs nothing. A nonzero entry costs as much as three bits, and a fraction more."""
    if not x:
        return 0
    bits = x.p.bit_length() + min(int(abs(x.p)), 16) / 32 + (x < 0) / 4
    return float(3 + bits + (0 if x.q == 1 else 2 + x.q.bit_length()))


def cost(matrix: Matrix) -> float:
    return sum(map(_entry_cost, matrix.entries()))


def total_cost(point: Point) -> float:
    return sum(map(cost, point.values.values()))


def _simpler_numbers(x: fmpq) -> list[fmpq]:
    whole = x.round()
    options = [0, 1, -1, 2, -x, whole, x.floor(), x.ceil(), (x / 8).round(), (x / 2).round()]
    options += [(x * 3 / 4).round(), whole - 1 if x > 0 else whole + 1]
    options += [fmpq((x * q).round(), q) for q in (2, 4, 10, 100, 10**4, 10**8) if q < x.q]
    limit = _entry_cost(x)
    return sorted((y for y in dict.fromkeys(map(fmpq, options)) if _entry_cost(y) < limit), key=_entry_cost)


def _rounded(matrix: Matrix, factor: fmpq) -> Matrix:
    return fmpq_mat(*mx.shape(matrix), [(x * factor).round() for x in matrix.entries()])


def _simpler_matrices(matrix: Matrix) -> Iterator[Matrix]:
    rows, cols = mx.shape(matrix)
    yield from (fmpq_mat(rows, cols), mx.diagonal([1], rows, cols), mx.eye(rows, cols), -matrix)
    if top := max(map(abs, matrix.entries())):
        yield mx.diagonal([matrix[i, i] for i in range(min(rows, cols))], rows, cols)
        yield from (_rounded(matrix, scale / top) for scale in (1, 2, 4, 9, 30, 100))
        yield _rounded(matrix, fmpq(1))
        yield matrix / _content([matrix])


def _content(matrices: list[Matrix]) -> fmpq:
    """The largest number of which every entry is a whole multiple."""
    content = fmpq(0)
    for matrix in matrices:
        for x in matrix.entries():
            content = content.gcd(x)
    return content or fmpq(1)


class Shrinker:
    """Holds the simplest counterexample so far, and stops when the work is spent."""

    def __init__(self, problem: Refutation, point: Point, budget: float, effort: int) -> None:
        self.problem, self.generator, self.best = problem, problem.generator, point
        self.choices, self.draws = Seeded(1), _DRAWS * effort
        self.budget, self.limit = budget, 0.0

    def run(self) -> Point:
        self._allow(0.6)
        self._smaller_sizes()
        self._allow(0.1)
        self._redraw(self.best.sizes, self.draws // 2, first=False)
        self._allow(0.4)
        while not self._spent() and (self._simpler_variables() | self._simpler_entries()):
            if self._cut():
                self._smaller_sizes()
        return self.best

    def _allow(self, share: float) -> None:
        self.limit = self.generator.meter.work + share * self.budget

    def _spent(self) -> bool:
        return self.generator.meter.work > self.limit

    def _offer(self, point: Point | None, mend: bool = False) -> bool:
        """Takes the point if it is simpler and still a counterexample, perhaps after a repair."""
        if point is not None and mend:
            point = self.generator.repair(self.choices, "sparse").run(point, tries=3)
        if point is None or not self.problem.is_counterexample(point):
            return False
        if mend and point.sizes == self.best.sizes and total_cost(point) >= total_cost(self.best):
            return False
        self.best = point
        return True

    def _redraw(self, sizes: Sizes, draws: int, first: bool) -> bool:
        for index in range(draws):
            if self._spent():
                break
            repair = self.generator.repair(self.choices, _STYLES[index % len(_STYLES)])
            point = self.generator.attempt(repair, sizes, self.problem.idle(sizes), tries=4)
            if point is None or not self.problem.fails(point):
                continue
            if first or total_cost(point) < total_cost(self.best):
                self.best = point
                if first:
                    return True
        return False

    def _lowered(self) -> Iterator[Sizes]:
        """The allowed sizes with one name, or several together, lower; the smallest first."""
        sizes = self.best.sizes
        names = [name for name in sizes if sizes[name] > 1]
        groups = [names, *combinations(names, 1), *combinations(names[:6], 2)]
        options = [{**sizes, **dict.fromkeys(names, 1)}]
        for group in groups:
            options.append({**sizes, **{name: sizes[name] - 1 for name in group}})
            options.append({**sizes, **{name: (sizes[name] + 1) // 2 for name in group}})
        distinct = {tuple(option.values()): option for option in options if option != sizes}
        return filter(self.generator.sizing.allows, sorted(distinct.values(), key=lambda x: sum(x.values())))

    def _smaller_sizes(self) -> None:
        failed: list[Sizes] = []
        while not self._spent():
            if self._cut():
                continue
            for sizes in self._lowered():
                if sizes not in failed and self._redraw(sizes, self.draws, first=True):
                    break
                failed.append(sizes)
            else:
                return

    def _cut(self) -> bool:
        """Deletes rows and columns, the same ones from every variable that has that size."""
        old = self.best
        for sizes in self._lowered():
            for start in range(
                min(max(old.sizes[name] - sizes[name] and old.sizes[name] for name in sizes), 6)
            ):
                values = dict(self.problem.idle(sizes))
                for name in self.problem.active:
                    pairs = zip(mx.shape(old.values[name]), self.generator.shape(name, sizes), strict=True)
                    rows, cols = (sorted((start + i) % was for i in range(now)) for was, now in pairs)
                    values[name] = mx.part(old.values[name], rows, cols)
                if self._spent():
                    return False
                if self._offer(self.generator.point(sizes, {name: values[name] for name in old.values})):
                    return True
        return False

    def _simpler_variables(self) -> bool:
        before = self.best
        tied = {name for goal in self.generator.conditions if goal.kind == "zero" for name in goal.node.reads}
        scalable = [name for name in self.problem.active if not mx.is_zero(before.values[name])]
        for group in (scalable, *combinations(scalable[:5], 2)):
            content = _content([self.best.values[name] for name in group])
            values = {name: self.best.values[name] / content for name in group}
            if content != 1 and sum(map(cost, values.values())) < sum(
                cost(self.best.values[x]) for x in group
            ):
                self._offer(self.best.changed(values))
        for name in before.values:
            limit = cost(self.best.values[name])
            options = [(cost(x), x) for x in _simpler_matrices(self.best.values[name])] if limit else []
            self.generator.meter.work += 20 * before.weight
            seen = {limit}
            for price, value in sorted(options, key=lambda option: option[0]):
                if price > limit or price in seen or self._spent():
                    continue
                seen.add(price)
                point = self.best.changed({name: value})
                if self._offer(point) or (name in tied and self._offer(point, mend=True)):
                    break
        return self.best is not before

    def _simpler_entries(self) -> bool:
        before = self.best
        for name in self.problem.active:
            for direction in directions(*mx.shape(before.values[name]), self.generator.kinds[name]):
                entry = self.best.values[name][direction[0][:2]]
                for number in _simpler_numbers(entry) if entry else ():
                    if self._spent():
                        return False
                    value = fmpq_mat(self.best.values[name])
                    for i, j, sign in direction:
                        value[i, j] = sign * number
                    if self._offer(self.best.changed({name: value})):
                        break
        return self.best is not before
