"""Which terms are equal by routine algebra: multiplying out, transposing, and the arithmetic of scalars.

Each name, inverse and other function is given a random value modulo a prime, which obeys no law of its own.
Two terms that then agree can be turned into each other with no fact about those parts. This only guides the
search: each line of a proof is checked at exact instances.
"""

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import add
from random import Random

from flint import nmod_mat

from proofs_checks.lessons.working.notation import as_block, flip
from theory.language import Scope, Term
from theory.language.binders import bound_name
from theory.language.properties import gives

PRIME = 2**61 - 1
Key = tuple[int, ...]
Places = tuple[tuple[str, int], ...]  # the value of each bound index, from 0


def _matrix(rows: Sequence[Sequence[object]]) -> nmod_mat:
    return nmod_mat(rows, PRIME)


def _key(matrix: nmod_mat) -> Key:
    return matrix.nrows(), *map(int, matrix.entries())


def _reciprocal(scalar: object) -> int:
    return pow(int(scalar), PRIME - 2, PRIME)  # type: ignore[call-overload]


def _random(seed: object, rows: int, cols: int, symmetric: bool = False) -> nmod_mat:
    draw = Random(repr(seed))
    matrix = nmod_mat(rows, cols, [draw.getrandbits(60) for _ in range(rows * cols)], PRIME)
    return matrix + matrix.transpose() if symmetric else matrix


def _unknown(label: str, argument: nmod_mat, is_turned: bool = False) -> nmod_mat:
    """The value of a function of which nothing is known but that it commutes with transposing."""
    key, turned = _key(argument), _key(argument.transpose())
    if turned < key:
        return _unknown(label, argument.transpose(), is_turned).transpose()
    value = _random((label, key), argument.nrows(), argument.ncols(), key == turned)
    return value.transpose() if is_turned else value


def _product(left: nmod_mat, right: nmod_mat) -> nmod_mat:
    if left.nrows() == left.ncols() == 1:
        return right * left[0, 0]
    return left * right[0, 0] if right.nrows() == right.ncols() == 1 else left * right


def _trace(matrix: nmod_mat) -> nmod_mat:
    return _matrix([[sum(int(matrix[i, i]) for i in range(matrix.nrows()))]])


class _Values:
    """At one choice of sizes. Without `opened`, a name has the value of its definition."""

    def __init__(
        self, scope: Scope, sizes: Mapping[str, int], opened: "_Values | None" = None, inverts: bool = False
    ) -> None:
        self.sizes, self.opened, self.inverts = sizes, opened, inverts
        self.symmetric = {x.name for x in scope.variables if any(gives(y, "symmetric") for y in x.properties)}
        self.indices = [x.name for x in scope.variables if x.index_of]
        self.known: dict[tuple[Term, Places], nmod_mat] = {}

    def __call__(self, term: Term, places: Places = ()) -> nmod_mat:
        if (term, places) not in self.known:
            self.known[term, places] = self._value(term, places)
        return self.known[term, places]

    def _picked(self, selector: Term, total: int, places: Places) -> list[int]:
        if selector.op == "at":
            name = bound_name(selector)
            free = self.indices.index(name) % total if name in self.indices else 0
            return [dict(places).get(name, free)]
        if selector.op == "span":
            first, last = (size.at(self.sizes) for size in selector.value)
            return list(range(first - 1, last))
        left_out = self._picked(selector.args[0], total, places) if selector.op == "without" else []
        return [place for place in range(total) if place not in left_out]

    def _value(self, term: Term, places: Places) -> nmod_mat:
        op, opened = term.op, self.opened or self
        rows, cols = (size.at(self.sizes) for size in term.shape)
        match op:
            case "var":
                value = _random(term.value, rows, cols, term.value in self.symmetric)
                return value * value if self.inverts and term.shape.is_scalar else value
            case "number":
                return _matrix([[term.value.numerator * _reciprocal(term.value.denominator)]])
            case "size":
                return _matrix([[self.sizes[term.value]]])
            case "identity" | "zeros" | "ones":
                return _matrix(
                    [
                        [int(op == "ones" or (op == "identity" and i == j)) for j in range(cols)]
                        for i in range(rows)
                    ]
                )
            case "ref":
                body = opened(term.args[0], places)
                return _unknown("name", body) if self.opened else body
            case "diag":
                return self(as_block(term), places)
            case "sum":
                index, summand = term.args
                each = range(index.shape.rows.at(self.sizes))
                return reduce(add, (self(summand, (*places, (bound_name(index), i))) for i in each))
            case "select":
                whole = self(term.args[0], places).tolist()
                down = self._picked(term.args[1], len(whole), places)
                across = self._picked(term.args[2], len(whole[0]), places)
                return _matrix([[whole[i][j] for j in across] for i in down])
            case "power" if term.value == 2 and term.args[0].op == "norm":
                inner = self(term.args[0].args[0], places)
                return _trace(inner.transpose() * inner)
            case "power" if term.value == 2 and term.args[0].op == "sqrt" and term.shape.is_scalar:
                return self(term.args[0].args[0], places)
            case "inverse" if not term.shape.is_scalar:
                inner = opened(term.args[0], places)
                if self.inverts and inner.det() != 0:
                    return inner.inv()
                scale = _reciprocal(sum(map(int, inner.entries())))  # so that a scalar may leave the inverse
                return _unknown(op, inner * scale) * scale
            case "sqrt" if self.inverts and term.shape.is_scalar:
                # This keeps products, and undoes the square of a variable, which is drawn as a square itself.
                return self(term.args[0], places) ** ((PRIME + 1) // 4)
            case "pinv" | "sqrt":
                return _unknown(op, opened(term.args[0], places), op == "pinv")
            case "exp":
                x = int(opened(term.args[0], places)[0, 0])
                value = _random((op, min(x, PRIME - x)), 1, 1)  # so that exp(-x) is 1 / exp(x)
                return value if 2 * x < PRIME else _matrix([[_reciprocal(value[0, 0])]])
            case "det" | "rank":
                keys = (_key(opened(x, places)) for x in (term.args[0], flip(term.args[0])))
                return _random((op, min(keys)), 1, 1)
        if op in _ARITHMETIC:
            return _arithmetic(term, [self(arg, places) for arg in term.args])
        keys = (_key(opened(arg, places)) for arg in term.args if arg.op != "at")
        is_symmetric = op == "hessian" or (op in ("Cov", "Var") and len(term.args) == 1)
        return _random(("Cov" if op == "Var" else op, str(term.value), *keys), rows, cols, is_symmetric)


_ARITHMETIC = {
    "add",
    "neg",
    "mul",
    "scale",
    "div",
    "inverse",
    "transpose",
    "power",
    "tr",
    "block",
    "diagvec",
    "kron",
}


def _arithmetic(term: Term, args: list[nmod_mat]) -> nmod_mat:
    first = args[0]
    match term.op:
        case "add":
            return reduce(add, args)
        case "neg":
            return -first
        case "mul" | "scale":
            return _product(*args)
        case "div":
            return first * _reciprocal(args[1][0, 0])
        case "inverse":
            return _matrix([[_reciprocal(first[0, 0])]])
        case "transpose":
            return first.transpose()
        case "power":
            return first**term.value
        case "tr":
            return _trace(first)
        case "diagvec":
            each = range(first.nrows())
            return _matrix([[int(first[i, 0]) if i == j else 0 for j in each] for i in each])
        case "kron":
            A, B = (x.tolist() for x in args)
            return _matrix([[x * y for x in upper for y in lower] for upper in A for lower in B])
    width = term.value[1]
    bands = ([x.tolist() for x in args[start : start + width]] for start in range(0, len(args), width))
    return _matrix([[x for part in row for x in part] for band in bands for row in zip(*band, strict=True)])


class Routine:
    """Gives equal numbers to terms that are equal by routine, with names kept whole or written out."""

    def __init__(self, scope: Scope, sizes: Sequence[Mapping[str, int]]) -> None:
        self._opened = [_Values(scope, each) for each in sizes]
        self._inverting = [_Values(scope, each, inverts=True) for each in sizes]
        self._closed = [_Values(scope, each.sizes, each) for each in self._opened]
        self._keys: dict[Term, int] = {}
        self._open_keys: dict[Term, int] = {}
        self._value_keys: dict[Term, int] = {}

    def key(self, term: Term) -> int:
        if term not in self._keys:
            self._keys[term] = hash(tuple(_key(values(term)) for values in self._closed))
        return self._keys[term]

    def open_key(self, term: Term) -> int:
        if term not in self._open_keys:
            self._open_keys[term] = hash(tuple(_key(values(term)) for values in self._opened))
        return self._open_keys[term]

    def value_key(self, term: Term) -> int:
        """Equal also where inverses must cancel, as for the two ways to write a residual sum of squares."""
        if term not in self._value_keys:
            self._value_keys[term] = hash(tuple(_key(values(term)) for values in self._inverting))
        return self._value_keys[term]

    def same(self, left: Term, right: Term) -> bool:
        return left.shape == right.shape and self.key(left) == self.key(right)

    def alike(self, left: Term, right: Term) -> bool:
        """Whether they are the same once the names are written out."""
        return left.shape == right.shape and self.open_key(left) == self.open_key(right)

    def is_symmetric(self, term: Term) -> bool:
        return self.same(term, flip(term))
