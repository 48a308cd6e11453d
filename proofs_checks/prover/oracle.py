"""Exact values at a few instances, to tell which guesses are worth a proof. They decide nothing."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from itertools import chain, islice
from random import Random

from flint import arb, arb_mat, fmpq_mat

from proofs_checks.algebra.budget import SearchMeter
from proofs_checks.algebra.words import sole_letter
from proofs_checks.exact import Point, Pool, Undefined, enclosures
from proofs_checks.exact import matrices as mx
from proofs_checks.exact.matrices import Matrix
from proofs_checks.kernel.algebra import Algebra, Poly
from proofs_checks.kernel.indices import apart
from proofs_checks.kernel.quantifiers import bound_letters, said_at
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO, Judgement
from proofs_checks.prover import limits
from theory.language import Claim, Link


def _top_eigenvector(A: Matrix) -> Matrix:
    """By one step of inverse iteration, which is ample from a shift this near. The error is only guessed."""
    size, half = A.nrows(), (A + A.transpose()) / 2
    near = arb(2) ** -(enclosures.PRECISION // 2)
    shifted = arb_mat(mx.eye(size)) * (enclosures.largest_eigenvalue(half) + near) - half
    v = shifted.mid().solve(arb_mat([[arb(k + 2).log()] for k in range(size)]), algorithm="approx")
    return v / mx.squared_norm(v).sqrt() + arb_mat(size, 1, [arb(0, near.sqrt().upper())] * size)


def _adjugate(A: Matrix, B: Matrix | None = None) -> tuple[Matrix, Matrix]:
    """That of A, and its slope in the direction B, by the recurrence of Faddeev and LeVerrier."""
    identity = mx.eye(A.nrows())
    value, slope = identity, identity * 0
    for k in range(1, A.nrows()):
        steps = A * value, A * slope if B is None else A * slope + B * value
        value, slope = (mx.scaled(identity, mx.trace(step) / k) - step for step in steps)
    return value, slope


def _seems(kind: str, A: Matrix) -> bool:
    """An enclosure that holds zero is taken to be zero."""
    if kind == ZERO:
        return enclosures.is_zero(A) is not False
    if kind == INVERTIBLE:
        return not _seems(ZERO, mx.scalar(A.det()))
    if not _seems(ZERO, A - A.transpose()):
        return False
    if mx.is_exact(A):
        return mx.is_semidefinite(A)
    return enclosures.form_is_semidefinite(A, strictly=False) is not False


def _some_place(point: Point, label: str | int, size: int) -> int:
    """That of a declared index. A generic one may be anywhere, so it moves with the values."""
    if isinstance(label, str):
        return int(point.values[label][0, 0])
    corners = [str(value[0, 0]) for value in point.values.values()]
    return 1 + Random(f"{label} {size} {corners}").randrange(size)


class Valuation:
    """The values of one proof's letters at one point. Functions have those of the exact evaluator."""

    def __init__(self, point: Point, places: Mapping[str, int] | None = None) -> None:
        self.point, self._places = point, places or {}  # of the letters that sums bind
        self._inner: dict[tuple[str, int], Valuation] = {}
        self._words: dict[str, Matrix] = {}
        self._held: dict[Judgement, bool | None] = {}

    def _where(self, bound: str, place: int) -> "Valuation":
        if (bound, place) not in self._inner:
            self._inner[bound, place] = Valuation(self.point, {**self._places, bound: place})
        return self._inner[bound, place]

    def _letter(self, algebra: Algebra, letter: str) -> Matrix:
        kind, args, rows, _ = algebra.atoms[letter]
        point, height = self.point, rows.at(self.point.sizes)
        match kind:
            case "var":
                return point.values[args[0]]
            case "size":
                return mx.scalar(point.sizes[args[0]])
            case "ones":
                return fmpq_mat(height, 1, [1] * height)
            case "injection":
                offset, length, _ = (size.at(point.sizes) for size in args)
                return mx.part(mx.eye(height), range(height), range(offset, offset + length))
            case "generic":
                return self._named(args[1], algebra.word(letter))
            case "witness":
                return self._witnesses(args[0])[args[1]]
            case "ginv":
                choice = self._named(args[0], algebra.word(letter))
                return point.call(kind, self._value(args[1]), choice)
            case "all" | "some":
                raise Undefined("a statement is not weighed here")
            case "index" if isinstance(args[0], Poly):
                raise Undefined("no index is chosen")
            case "index":
                place = self._places.get(letter) or _some_place(point, args[0], height)
                return mx.part(mx.eye(height), range(height), [place - 1])
            case "place":
                return fmpq_mat(
                    1, args[0].rows.at(point.sizes), range(1, args[0].rows.at(point.sizes) + 1)
                ) * self._value(args[0])
            case "without":
                gone = self._value(args[0]).entries().index(1)
                return mx.part(mx.eye(height), range(height), [k for k in range(height) if k != gone])
            case "summation":
                bound, places = sole_letter(args[0]), range(1, args[0].rows.at(point.sizes) + 1)
                first, *rest = (self._where(bound, place)._value(args[1]) for place in places)
                return sum(rest, first)
            case "tr":
                return mx.scalar(mx.trace(self._word(algebra, args[0])))
            case "transpose":
                return self._word(algebra, args[0]).transpose()
            case "name":
                return self._value(args[0])
            case "eigenvector":
                return _top_eigenvector(self._value(args[0]))
            case "eigenbasis":
                raise Undefined("no eigenbasis is chosen")
            case "pi":
                return point.call(kind)
            case "adjugate":
                return _adjugate(self._value(args[0]))[0]
            case "adjugate_slope":
                return _adjugate(*map(self._value, args))[1]
            case "power":
                return point.call("sizepower", self._value(args[0]), value=args[1])
        return point.call(kind, *map(self._value, args))

    def _named(self, name: str, letter: Poly) -> Matrix:
        """The point's value of this name, where that has the letter's shape and symmetry."""
        value, shape = (
            self.point.values.get(name),
            (letter.rows.at(self.point.sizes), letter.cols.at(self.point.sizes)),
        )
        if value is None or mx.shape(value) != shape or (letter == letter.T and value != value.transpose()):
            raise Undefined("a letter has no value here")
        return value

    def _witnesses(self, statement: Poly) -> list[Matrix]:
        """The point's values of the bound names, where they are witnesses."""
        free = apart(bound_letters(statement, "some"), [statement])
        if not all(self.holds(Judgement(*said)) for said in said_at(statement, "some", free)[1]):
            raise Undefined("no witness is known")
        return list(map(self._value, free))

    def _word(self, algebra: Algebra, word: str) -> Matrix:
        if word not in self._words:
            self._words[word] = None  # if it is undefined, that is remembered
            if len(word) == 1:
                self._words[word] = self._letter(algebra, word)
            else:
                self._words[word] = self._word(algebra, word[:-1]) * self._word(algebra, word[-1])
        if self._words[word] is None:
            raise Undefined("a letter has no value here")
        return self._words[word]

    def _value(self, poly: Poly) -> Matrix:
        algebra, sizes = poly.algebra, self.point.sizes
        total = fmpq_mat(poly.rows.at(sizes), poly.cols.at(sizes))
        for (scalars, word), c in poly.terms.items():
            for letter in scalars:
                c = self._word(algebra, letter)[0, 0] * c
            total += mx.scaled(self._word(algebra, word) if word else mx.eye(total.nrows()), c)
        return total

    def holds(self, judgement: Judgement) -> bool | None:
        """None where something in it has no value."""
        if judgement not in self._held:
            try:
                self._held[judgement] = _seems(judgement.kind, self._value(judgement.poly))
            except (Undefined, ZeroDivisionError):
                self._held[judgement] = None
        return self._held[judgement]


class Oracle:
    """It draws more instances as the search goes on, so that an easy proof pays for few."""

    def __init__(self, instances: Callable[[], Iterator[Valuation]]) -> None:
        self._instances = instances

    @staticmethod
    def of(claim: Claim, link: Link, meter: SearchMeter) -> "Oracle":
        pool, valuation = cache(partial(Pool, claim, link)), cache(Valuation)

        def instances() -> Iterator[Valuation]:
            stage = (meter.spent // limits.ORACLE_STEP).bit_length()
            count, work = limits.ORACLE_DRAWS[min(stage, len(limits.ORACLE_DRAWS) - 1)]
            hostile = islice(pool().hostile(work), limits.MOST_HOSTILE)
            return map(valuation, chain(pool().assorted(count), hostile))

        return Oracle(instances)

    @property
    def has_instances(self) -> bool:
        with enclosures.precisely():
            return any(self._instances())

    def allows(self, judgement: Judgement) -> bool:
        """False only if the judgement fails at an instance."""
        with enclosures.precisely():
            return all(instance.holds(judgement) is not False for instance in self._instances())

    def allows_zero(self, poly: Poly) -> bool:
        return self.allows(Judgement(ZERO, poly))

    def allows_semidefinite(self, poly: Poly) -> bool:
        return self.allows(Judgement(SEMIDEFINITE, poly))

    def where(self, judgement: Judgement) -> "Oracle":
        return Oracle(lambda: (instance for instance in self._instances() if instance.holds(judgement)))
