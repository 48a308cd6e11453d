"""The value of a formula in the special case where each matrix is 1 x 1 and all terms of a sum are alike.

What holds in general holds there, so a formula that fails there is suspect. The values are floats, and
give no verdict.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import e, pi
from random import Random

import numpy as np

from proofs_checks.notes.laws import standard
from proofs_checks.notes.laws.standard import Form, Value
from theory.language import Term, builders, subterms
from theory.language.operators import BINDERS
from theory.notes import trees
from theory.notes.symbols import Notation

DRAWS = range(3)
USUAL_COUNTS = frozenset("nNT")
OF_MATRICES = ("transpose", "det", "tr", "kron", "hadamard", "vec", "diag", "identity", "ones")
_OPERATORS: dict[str, Callable[..., Value]] = {
    **dict.fromkeys(("transpose", "det", "tr", "vec", "diag"), lambda x: x),
    **dict.fromkeys(("mul", "kron", "hadamard"), np.multiply),
    **dict.fromkeys(("identity", "ones"), lambda: np.float64(1)),
    "zeros": lambda: np.float64(0),
    "add": lambda *terms: sum(terms),
    "neg": np.negative,
    "div": np.divide,
    "inverse": np.reciprocal,
    "sqrt": np.sqrt,
    "norm": np.abs,
    "exp": np.exp,
    "log": np.log,
    "realpower": lambda exponent, base: np.power(base, exponent),
    "Gamma": standard.gamma,
    "factorial": lambda n: standard.gamma(n + 1),
    "binomial": standard.binomial,
    "Beta": standard.beta,
}
_KNOWN = {*_OPERATORS, *BINDERS, "name", "number", "power", "density"}


def has_value(*terms: Term, besides: str = "") -> bool:
    return all(
        standard.forms_of(part.value, len(part.args) - 1) if part.op == "density" else part.op in _KNOWN
        for part in subterms(terms)
        if part.op != besides
    )


def whole_numbers(terms: Iterable[Term]) -> set[str]:
    """The symbols under a factorial or in a binomial coefficient."""
    return set(trees.names_in(*(part for part in subterms(terms) if part.op in ("factorial", "binomial"))))


def counts(terms: Sequence[Term]) -> list[str]:
    """The symbols that may be counts: in a range, or in an exponent of pi or a determinant."""
    found: list[str] = []
    usual = USUAL_COUNTS.intersection(trees.names_in(*terms))
    for part in subterms(terms):
        if part.op in BINDERS and "in" in part.value.over.replace("\\", "").split():  # a set is no count
            found += sorted(usual)
        elif part.op in BINDERS:
            found += sorted(part.value.size.names if part.value.size else part.value.letters or usual)
        elif part.op == "Gamma" and part.value:
            found.append(part.value)
        elif part.op == "realpower" and _is_of_dimension(part.args[1]):
            found += trees.names_in(part.args[0])
        elif part.op == "mul" and any(map(_is_log_of_dimension, builders.factors(part))):
            found += trees.names_in(*(x for x in builders.factors(part) if not trees.has_op(x, "log")))
    return list(dict.fromkeys(found))


def _is_of_dimension(term: Term) -> bool:
    return trees.has_op(term, "det") or "pi" in trees.names_in(term)


def _is_log_of_dimension(term: Term) -> bool:
    return any(part.op == "log" and _is_of_dimension(part) for part in builders.summands(term))


def constants(terms: Iterable[Term]) -> dict[str, float]:
    """A pi that is taken from 1 is a probability."""
    sums = (part for part in subterms(terms) if part.op == "add" and part.args[0] == builders.ONE_TERM)
    is_probability = any(part.args[1] == builders.applied("neg", builders.named("pi")) for part in sums)
    return {} if is_probability else {"pi": pi, "e": e}


@dataclass(eq=False)
class Point:
    """A symbol that is not `fixed` has its definition among the `bodies`, or else a value between 0 and 1."""

    notation: Notation
    draw: int
    fixed: Mapping[str, Value]
    bodies: Mapping[str, Term] = field(default_factory=dict)
    forms: Mapping[str, Form] = field(default_factory=dict)  # by family
    known: dict[Term, Value] = field(default_factory=dict)

    def __call__(self, term: Term) -> Value:
        if (value := self.known.get(term)) is None:
            value = self.known[term] = self._value(term)
        return value

    def _value(self, term: Term) -> Value:
        if term.op == "name":
            return self._symbol(term.value)
        if term.op == "number":
            return np.float64(term.value)
        args = list(map(self, term.args))
        if term.op == "power":
            return args[0] ** term.value
        if term.op in BINDERS:
            count = self(builders.size_term(term.value.size)) if term.value.size else 1
            return args[0] * count if term.op == "sum" else args[0] ** count
        if term.op == "density":
            form = self.forms.get(term.value) or standard.forms_of(term.value, len(args) - 1)[0]
            return form.density(*args) if form.arity == len(args) - 1 else np.float64("nan")
        return _OPERATORS[term.op](*args)

    def _symbol(self, name: str) -> Value:
        if name in self.fixed:
            return np.asarray(self.fixed[name], float)
        if name in self.bodies:
            self.known[builders.named(name)] = np.float64("nan")  # if it rests on itself, through an argument
            return self(self.bodies[name])
        call = self.notation.calls.get(name)
        if not call or not all(map(has_value, call.parts)):
            return np.float64(Random(f"{name} {self.draw}").uniform(0.3, 0.9))
        # An unknown function is a wave, which no standard formula resembles.
        random = Random(f"{self.notation.symbol(name).head.key} {self.draw}")
        phase = sum(random.uniform(1, 2) * np.arctan(self(part)) for part in call.parts)
        return 0.6 + 0.3 * np.sin(phase + random.random())
