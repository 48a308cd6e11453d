"""Making a counterexample simple: small sizes first, then few nonzero entries, then small integers."""

from collections.abc import Iterator
from itertools import chain, combinations

from flint import fmpq, fmpq_mat

from proofs_checks.exact import matrices as mx
from proofs_checks.exact.affine import directions
from proofs_checks.exact.entries import places
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.matrices import Matrix
from proofs_checks.exact.sizing import HEAVY, LIGHT, Sizes
from proofs_checks.exact.sources import Sources

_DRAWS = 18  # at each smaller size, for a counterexample that was found at once
_LONG_DRAWS = 400  # at the least size, while the numbers are long
_MOST_PAIRED = 6  # names that are changed two at a time
_MOST_CUTS = 6  # places at which rows are deleted
_SHORT = 4  # bits
_MOST_ROUNDED = 1000  # entries


def _entry_cost(x: fmpq) -> float:
    """Zero costs nothing. A nonzero entry costs as much as three bits, and a fraction more."""
    if not x:
        return 0
    top, bottom = int(x.p), int(x.q)
    bits = top.bit_length() + min(abs(top), 16) / 32 + (0.25 if top < 0 else 0)
    return 3 + bits + (0 if bottom == 1 else 2 + bottom.bit_length())


def cost(matrix: Matrix) -> float:
    return sum(map(_entry_cost, filter(None, matrix.entries())))


def total_cost(point: Point) -> float:
    return sum(map(cost, point.values.values()))


def _simpler_numbers(x: fmpq) -> list[fmpq]:
    if x in (0, 1):
        return []
    whole = mx.nearest(x)
    options = [0, 1, -1, 2, -x, whole, x.floor(), x.ceil(), whole - 1 if x > 0 else whole + 1]
    options += [mx.nearest(x * share / 8) for share in (1, 4, 6)]
    options += [mx.nearest(x * q) / q for q in (2, 4, 10, 100, 10**4, 10**8) if q < x.q]
    limit = _entry_cost(x)
    distinct = {(y.p, y.q): y for y in map(fmpq, options) if _entry_cost(y) < limit}  # an fmpq hashes slowly
    return sorted(distinct.values(), key=_entry_cost)


def _rounded(matrix: Matrix, factor: fmpq) -> Matrix:
    return fmpq_mat(*mx.shape(matrix), [mx.nearest(x) for x in (matrix * factor).entries()])


def _simpler_matrices(matrix: Matrix) -> Iterator[Matrix]:
    rows, cols = mx.shape(matrix)
    yield from (fmpq_mat(rows, cols), mx.diagonal([1], rows, cols), mx.eye(rows, cols), -matrix)
    if rows * cols <= _MOST_ROUNDED and (top := max(map(abs, matrix.entries()))):
        yield mx.diagonal([matrix[i, i] for i in range(min(rows, cols))], rows, cols)
        yield from (_rounded(matrix, scale / top) for scale in (1, 2, 4, 9, 30, 100))
        yield _rounded(matrix, fmpq(1))
        yield matrix / _content([matrix])


def _content(matrices: list[Matrix]) -> fmpq:
    """The largest number of which every entry is a whole multiple."""
    content = fmpq(0)
    for matrix in matrices:
        for x in filter(None, matrix.entries()):
            content = content.gcd(x)
    return content or fmpq(1)


def _kept(start: int, was: int, now: int) -> list[int]:
    """The places that a cut keeps."""
    return sorted((start + i) % was for i in range(now))


def _moved(index: Matrix, kept: list[int]) -> Matrix:
    """An index follows its row, unless that is cut."""
    [place] = places(index)
    return mx.scalar(1 + kept.index(place) if place in kept else 1)


class Shrinker:
    """Holds the simplest counterexample so far, and stops when the work is spent."""

    def __init__(self, sources: Sources, point: Point, budget: float, effort: int) -> None:
        """`effort` is 1 for a counterexample that came at once, and more the harder it was to find."""
        self.sources, self.problem, self.generator = sources, sources.problem, sources.generator
        self.best, self.effort, self.budget, self.limit = point, effort, budget, 0.0
        self.tried: list[Sizes] = []
        self.tied = {name for goal in sources.ties if goal.kind == "zero" for name in goal.node.reads}

    def run(self) -> Point:
        self._allow(0.6)
        self._smaller_sizes()
        if self.best.weight < LIGHT:
            self._allow(0.1)
            self._redraw(self.best.sizes, 8 * self.effort, first=False)
        self._allow(0.4)
        self._simplify()
        # Where the numbers are still long, other counterexamples of this size may shrink further.
        if self._is_short():
            return self.best
        self._allow(0.5)
        for point in self.sources.at(self.best.sizes, _LONG_DRAWS):
            if self._spent() or self._is_short():
                break
            if point is not None and self.problem.fails(point):
                kept, self.best = self.best, point
                self._simplify()
                self.best = min(kept, self.best, key=lambda x: (sum(x.sizes.values()), total_cost(x)))
        return self.best

    def _simplify(self) -> None:
        while not self._spent() and (self._simpler_variables() | self._simpler_entries()):
            if self._cut():
                self._smaller_sizes()

    def _is_short(self) -> bool:
        return self.best.weight > HEAVY or all(mx.height(x) <= _SHORT for x in self.best.values.values())

    def _allow(self, share: float) -> None:
        self.limit = self.generator.meter.work + share * self.budget

    def _spent(self) -> bool:
        return self.generator.meter.work > self.limit

    def _offer(self, point: Point | None, mend: bool = False) -> bool:
        """Takes the point if it is simpler and still a counterexample, perhaps once adjusted."""
        if point is not None and mend:
            point = self.generator.adjuster(self.sources.choices, "sparse").run(point)
        if point is None or not self.problem.is_counterexample(point):
            return False
        if mend and point.sizes == self.best.sizes and total_cost(point) >= total_cost(self.best):
            return False
        self.best = point
        return True

    def _redraw(self, sizes: Sizes, draws: int, first: bool) -> bool:
        points = self.sources.at(sizes, draws)
        if first and self.effort > 1 and max(sizes.values()) > 1:
            points = chain(points, self.sources.descents(sizes, self.effort))
        for point in points:
            if self._spent():
                break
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
        groups = [names, *combinations(names, 1), *combinations(names[:_MOST_PAIRED], 2)]
        options = [{**sizes, **dict.fromkeys(names, 1)}]
        for group in groups:
            options.append({**sizes, **{name: sizes[name] - 1 for name in group}})
            options.append({**sizes, **{name: (sizes[name] + 1) // 2 for name in group}})
        distinct = {tuple(option.values()): option for option in options if option != sizes}
        return filter(self.generator.sizing.allows, sorted(distinct.values(), key=lambda x: sum(x.values())))

    def _smaller_sizes(self) -> None:
        while not self._spent():
            if self._cut():
                continue
            for sizes in self._lowered():
                if sizes not in self.tried:
                    self.tried.append(sizes)
                    draws = _DRAWS * self.effort // (3 if max(sizes.values()) == 1 else 1)
                    if self._redraw(sizes, draws, first=True):
                        break
            else:
                return

    def _cut(self) -> bool:
        """Deletes rows and columns, the same ones from every variable that has that size."""
        old = self.best
        for sizes in self._lowered():
            longest = max(size for name, size in old.sizes.items() if size != sizes[name])
            for start in range(min(longest, _MOST_CUTS)):
                values = dict(self.problem.idle(sizes))
                for name in self.problem.active:
                    if size := self.generator.graph.variables[name].index_of:
                        values[name] = _moved(
                            old.values[name], _kept(start, size.at(old.sizes), size.at(sizes))
                        )
                        continue
                    pairs = zip(mx.shape(old.values[name]), self.generator.shape(name, sizes), strict=True)
                    rows, cols = (_kept(start, was, now) for was, now in pairs)
                    values[name] = mx.part(old.values[name], rows, cols)
                if self._spent():
                    return False
                if self._offer(self.generator.point(sizes, {name: values[name] for name in old.values})):
                    return True
        return False

    def _simpler_variables(self) -> bool:
        before = self.best
        scalable = [name for name in self.problem.active if not mx.is_zero(before.values[name])]
        for group in (scalable, *combinations(scalable[:_MOST_PAIRED], 2)):
            content = _content([self.best.values[name] for name in group])
            values = {name: self.best.values[name] / content for name in group}
            if content != 1 and sum(map(cost, values.values())) < sum(
                cost(self.best.values[x]) for x in group
            ):
                self._offer(self.best.changed(values))
        for name in before.values:
            if self._spent():
                break
            limit = cost(self.best.values[name])
            options = [(cost(x), x) for x in _simpler_matrices(self.best.values[name])] if limit else []
            self.generator.meter.work += 20 * before.weight
            seen = {limit}
            for price, value in sorted(options, key=lambda option: option[0]):
                if price > limit or price in seen or self._spent():
                    continue
                seen.add(price)
                point = self.best.changed({name: value})
                if self._offer(point) or (name in self.tied and self._offer(point, mend=True)):
                    break
        return self.best is not before

    def _simpler_entries(self) -> bool:
        before = self.best
        if self._spent():
            return False
        for name in self.problem.active:
            for direction in directions(*mx.shape(before.values[name]), self.generator.kinds[name]):
                entry = self.best.values[name][direction[0][:2]]
                for number in _simpler_numbers(entry):
                    if self._spent():
                        return False
                    value = fmpq_mat(self.best.values[name])
                    for i, j, sign in direction:
                        value[i, j] = sign * number
                    point = self.best.changed({name: value})
                    mend = name in self.tied and abs(entry) != 1 and number in (0, 1)
                    if self._offer(point) or (mend and self._offer(point, mend=True)):
                        break
        return self.best is not before
