"""A sketch as a sum of products of powers, the same however its fractions and roots are arranged."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from proofs_checks.notes.looks.sketches import NOTHING, Sketch
from theory.notes import vocabulary as words

SYMBOL, GROUP = "symbol", "group"
OPERATORS = {  # they count as factors, since constants pass through them
    name: name for name in ("sum", "prod", "int", "lim", "nabla", "partial", "max", "min", "argmax", "argmin")
}
_FUNCTIONS = {
    **words.FUNCTIONS,
    **{name: name for name in (*words.SCALAR_FUNCTIONS, "sign", "corr", "se", "sd")},
    "ln": "log",
    "sgn": "sign",
    "cor": "corr",
}
_SPECIAL = {("Gamma", 1): "Gamma", ("B", 2): "Beta", ("Beta", 2): "Beta"}
_DERIVATIVES = ("nabla", "partial")
_CALLED = frozenset(["f", "g", "F", "J", "L", "ell", "Phi", "Gamma"])
_NUMBER = re.compile(r"[0-9]{1,9}(?:\.[0-9]{1,9})?|\.[0-9]{1,9}")
_LARGEST_POWER, _SMALLEST = 9, 1e-20  # beyond these, a power of a number keeps its bracket


class Factor(NamedTuple):
    """A symbol, a bracket, an operator or the value of a function. Its `key` is that of its base."""

    op: str
    key: str
    written: Sketch
    args: tuple["Sum", ...] = ()
    power: float = 1.0
    is_turned: bool = False
    symbol: Sketch = NOTHING  # as it is written without its power
    letter: str = ""  # that of a symbol

    def __str__(self) -> str:
        return f"{self.key}^{self.power}{chr(39) * self.is_turned}"

    def of(self, *args: "Sum") -> "Factor":
        """The same function of other arguments."""
        return self._replace(args=args, key=_applied(self.op, self.written, *args).key)


class Product(NamedTuple):
    number: float
    factors: tuple[Factor, ...]
    written: Sketch

    @property
    def key(self) -> str:
        """Without its sign."""
        return f"{abs(self.number)} {' '.join(sorted(map(str, self.factors)))}"


Sum = tuple[Product, ...]


def key_of(total: Sum) -> str:
    return " ".join(sorted(("-" if each.number < 0 else "+") + each.key for each in total))


def _applied(op: str, written: Sketch, *args: Sum) -> Factor:
    return Factor(op, f"{op}({', '.join(map(key_of, args))})", written, args)


def _symbol(written: Sketch) -> Factor:
    return Factor(SYMBOL, written.key, written, symbol=written, letter=written.core.op)


def _alone(factor: Factor) -> Product:
    return Product(1.0, (factor,), factor.written)


def _raised(product: Product, power: float) -> Product:
    """A product of matrices keeps its bracket, and so does a root of a number."""
    is_whole = (
        not power % 1 and abs(power) <= _LARGEST_POWER and _SMALLEST < abs(product.number) < 1 / _SMALLEST
    )
    has_matrices = product.factors[1:] and any(factor.is_turned for factor in product.factors)
    if has_matrices and is_whole:
        inner = _applied(GROUP, product.written, (product._replace(number=1.0),))
        product = product._replace(factors=(inner,))
    elif has_matrices or not (is_whole or product.number == 1):
        product = _alone(_applied(GROUP, product.written, (product,)))
    factors = tuple(factor._replace(power=factor.power * power) for factor in product.factors)
    return Product(product.number ** int(power) if is_whole else product.number, factors, product.written)


def _times(parts: Sequence[Product], written: Sketch) -> Product:
    number = 1.0
    for part in parts:
        number *= part.number
    return Product(number, tuple(factor for part in parts for factor in part.factors), written)


def _as_product(whole: Sketch) -> Product:
    total = expanded(whole)
    return total[0] if len(total) == 1 else _alone(_applied(GROUP, whole, total))


def _power(whole: Sketch, base: Product) -> Product:
    script = whole.parts[1]
    exponent = expanded(script)
    if script.op == "'":
        only = base.factors[0] if len(base.factors) == 1 else _applied(GROUP, base.written, (base,))
        number = base.number if len(base.factors) == 1 else 1.0
        return Product(number, (only._replace(is_turned=not only.is_turned, written=whole),), whole)
    if len(exponent) == 1 and exponent[0].number and not exponent[0].factors:
        number, factors, _ = _raised(base, exponent[0].number)
        return Product(
            number, factors if factors[1:] else tuple(x._replace(written=whole) for x in factors), whole
        )
    if whole.parts[0].op == "e":
        return _alone(_applied("exp", whole, exponent))
    return _alone(_applied("pow", whole, (base,), exponent))


def _is_label(script: Sketch) -> bool:
    is_word = (
        not script.parts and len(script.op) > 1 and script.op.isalpha() and not words.is_letter(script.op)
    )
    is_step = script.op == "()" and not script.key.startswith("()<add<1 ")  # and not `(1 - x)`
    return is_word or is_step or script.op in ("*", "+", "-", "0")


def _of_factor(whole: Sketch) -> Product:
    op, parts = whole.op, whole.parts
    if _NUMBER.fullmatch(op):
        return Product(float(op), (), whole)
    if (name := whole.core.op.lstrip("\\")) in OPERATORS:
        order = 2 if name in _DERIVATIVES and whole.script("^") == Sketch("2") else 1
        return _alone(Factor(name, name, whole, power=float(order)))
    if not parts or (whole.core is not whole and op != "^"):
        if op == "_" and parts[0].op in ("()", "\\|\\|") and parts[1].op in ("2", "+"):
            return _of_factor(parts[0])
        return _alone(_symbol(whole))
    if op == "^":
        is_symbol = _is_label(parts[1]) and parts[0].op != "e" and not whole.core.parts
        return _alone(_symbol(whole)) if is_symbol else _power(whole, _of_factor(parts[0]))
    if op == "()":
        inner = _as_product(parts[0])
        has_matrices = inner.factors[1:] and any(factor.is_turned for factor in inner.factors)
        return _raised(inner, 1.0) if has_matrices else inner
    if op == "\\frac":
        return _times([_as_product(parts[0]), _raised(_as_product(parts[1]), -1.0)], whole)
    if op == "\\sqrt":
        return _raised(_as_product(parts[0]), 0.5)
    name = {"||": "bars", "\\|\\|": "norm"}.get(op, op.lstrip("\\"))
    return _alone(_applied(name, whole, *map(expanded, parts)))


def _arguments(bracket: Sketch) -> list[Sum]:
    inner = bracket.parts[0]
    return [expanded(x) for x in (inner.parts if inner.op == "list" else [inner]) if x.op != ","]


def _bracket(whole: Sketch) -> Sketch | None:
    """The one that it is, or is a power of."""
    base = whole.parts[0] if whole.op == "^" else whole
    return base if base.op == "()" else None


def _function(head: Sketch) -> str:
    name = head.core.op
    return "" if name in ("e", "v", "V") else _FUNCTIONS.get(name.lower(), "")


def _is_called(head: Sketch, after: Sketch, bracket: Sketch) -> bool:
    inner, letter = bracket.parts[0], head.core.op
    if not letter.isalpha() or head.core.parts or letter in OPERATORS:
        return False
    if _function(head) == "log" and after.op == "^" and after.parts[1].op != "2":
        return False  # the exponent of `log (2 pi)^(-n/2)` is inside the logarithm
    if _function(head) or inner.op not in ("add", "mul", "\\frac", "neg"):
        return True
    return letter in _CALLED and (after is bracket or letter.islower())


def _call(head: Sketch, after: Sketch, bracket: Sketch) -> Product:
    """A power of the function, or of its bracket, is one of its value."""
    whole, outer = Sketch("mul", (head, after)), [x for x in (head, after) if x.op == "^"]
    if outer[:1] == [head] and expanded(head.parts[1])[0].factors:  # a prime or a label
        outer = outer[1:]
    elif outer[:1] == [head]:
        head = head.parts[0]
    args = _arguments(bracket)
    if name := _function(head) or _SPECIAL.get((head.core.op, len(args))):
        value = _alone(_applied(name, whole, *args))
    else:
        value = _alone(_applied("call", whole, (_alone(_symbol(head)),), *args))
    for raised in outer:
        value = _power(Sketch("^", (whole, raised.parts[1])), value)
    return value


def _of_factors(factors: Sequence[Sketch]) -> Iterator[Product]:
    """A slash, or a function without brackets, reaches to the next operator or function."""
    place = 0
    while place < len(factors):
        head, rest = factors[place], factors[place + 1 :]
        place += 1
        bracket = _bracket(rest[0]) if rest else None
        if head.core.op in ("\\arg", "arg"):
            if rest and (name := rest[0].core.op.lstrip("\\")) in ("max", "min"):
                yield _alone(Factor(f"arg{name}", f"arg{name}", Sketch("mul", (head, rest[0]))))
                place += 1
        elif bracket and _is_called(head, rest[0], bracket):
            yield _call(head, rest[0], bracket)
            place += 1
        elif rest and (head.op == "/" or (_function(head) and head.op != "^")):
            count = 1
            is_number = (
                head.op == "/" and place > 1 and factors[place - 2].op.isdigit() and rest[0].op.isdigit()
            )
            while count < len(rest) and not (is_number or _ends_reach(rest[count])):
                count += 1
            inner = _times(list(_of_factors(rest[:count])), Sketch("mul", rest[:count]))
            place += count
            if head.op == "/":
                yield _raised(inner, -1.0)
            else:
                yield _alone(_applied(_function(head), Sketch("mul", (head, inner.written)), (inner,)))
        else:
            yield _of_factor(head)


def _ends_reach(factor: Sketch) -> bool:
    return factor.op == "/" or factor.core.op.lstrip("\\") in OPERATORS or bool(_function(factor))


def expanded(whole: Sketch) -> Sum:
    """Nothing is multiplied out."""
    total: list[Product] = []
    for term in whole.terms:
        product = _times(list(_of_factors(term.unsigned.factors)), term)
        total.append(product._replace(number=-product.number) if term.op == "neg" else product)
    only = total[0].factors[0] if len(total) == len(total[0].factors) == 1 else None
    if only and only.op == GROUP and only.power == 1 == total[0].number and not only.is_turned:
        return only.args[0]
    return tuple(total)


def sums_in(total: Sum) -> Iterator[Sum]:
    yield total
    for arg in (arg for product in total for factor in product.factors for arg in factor.args):
        yield from sums_in(arg)


def terms_in(total: Sum) -> Iterator[Product]:
    return (term for each in sums_in(total) for term in each)


def is_name(letter: str) -> bool:
    return letter != "I" and letter.strip('"')[:1].isalpha()


def is_difference(factor: Factor) -> bool:
    terms = factor.args[0] if factor.op in (GROUP, "norm") else ()
    return bool(terms[1:] and terms[0].factors) and any(term.number < 0 for term in terms)


def merged(term: Product) -> Product:
    """As if all were numbers and no sum stood before them, so that `u' A u` is `u^2 A`."""
    number, found = term.number, dict[str, Factor]()
    for factor in term.factors:
        parts: Sequence[Factor] = (factor,) if factor.op != "sum" else ()
        if factor.op == GROUP and len(factor.args[0]) == factor.power == 1:
            inner = merged(factor.args[0][0])
            number, parts = number * inner.number, inner.factors
        for part in parts:
            before = found[part.key].power if part.key in found else 0
            found[part.key] = part._replace(power=before + part.power)
    return Product(number, tuple(found.values()), term.written)
