"""SymPy as a judge of claims, told all of the hypotheses that it has words for. A peer in claims.py.

Properties become `Q` predicates and signed symbols, equations become substitutions, and moments are expanded
by `sympy.stats`. An equation is proved if its difference simplifies to zero, and any other fact if `ask` says
so. SymPy is not asked to show that an inverse exists.
"""

from contextlib import suppress

import sympy
from sympy import Q
from sympy.matrices.expressions.matexpr import MatrixElement
from sympy.stats import Covariance, Expectation, Variance
from sympy.stats.rv import RandomMatrixSymbol

from theory.language import Property
from theory.symbolic.export import to_sympy
from theory.symbolic.nodes import MatrixCall, ScalarCall

MATRIX_PREDICATES = {
    "symmetric": Q.symmetric,
    "diagonal": Q.diagonal,
    "invertible": Q.invertible,
    "orthogonal": Q.orthogonal,
    "positive definite": Q.positive_definite,
    "full column rank": Q.fullrank,
    "full row rank": Q.fullrank,
}
SCALAR_PREDICATES = {
    **dict.fromkeys((">", "positive", "positive definite"), Q.positive),
    **dict.fromkeys((">=", "nonnegative", "positive semidefinite"), Q.nonnegative),
    **dict.fromkeys(("!=", "nonzero", "invertible"), Q.nonzero),
}
SYMMETRIC = ("symmetric", "diagonal", "positive definite", "positive semidefinite", "projector")
DEFINED_BY_EQUATIONS = ("symmetric", "skew", "idempotent", "projector", "orthogonal", "orthonormal columns")


def equations(A, name):
    """What a property says of a matrix, as pairs whose left side may be replaced by the right."""
    pairs = [(A.T, A)] if name in SYMMETRIC else [(A.T, -A)] if name == "skew" else []
    if name in ("idempotent", "projector"):
        pairs.append((A * A, A))
    if name in ("orthogonal", "orthonormal columns"):
        pairs.append((A.T * A, sympy.Identity(A.cols)))
    if name == "orthogonal":
        pairs.append((A * A.T, sympy.Identity(A.rows)))
    return pairs


def replacements(left, right):
    """An equation as substitutions: block by block, and solved for the last term of a sum."""
    left, right = (sympy.block_collapse(side).expand() for side in (left, right))
    if isinstance(left, sympy.BlockMatrix) and isinstance(right, sympy.Identity | sympy.BlockMatrix):
        if isinstance(right, sympy.Identity):
            right = sympy.BlockDiagMatrix(*map(sympy.Identity, left.rowblocksizes))
        return [rule for pair in zip(left.blocks, right.blocks, strict=True) for rule in replacements(*pair)]
    if isinstance(left, sympy.Add):
        return [(left, right), (left.args[-1], (right - left + left.args[-1]).doit())]
    return [] if left == right else [(left, right)]


def expanded(value):
    value = value.expand().doit().expand()
    return value.replace(lambda node: isinstance(node, sympy.Trace), sympy.Trace._normalize)


def is_zero(value):
    if isinstance(value, sympy.BlockMatrix):
        return all(map(is_zero, value.blocks))
    return value == 0 or getattr(value, "is_ZeroMatrix", False) or getattr(value, "is_zero_matrix", False)


class Session:
    """SymPy's view of the hypotheses of one link."""

    def __init__(self, claim, link):
        self.symbols = {sympy.Symbol(n): sympy.Symbol(n, integer=True, positive=True) for n in claim.sizes}
        for variable in claim.scope.variables:
            if variable.shape.is_scalar:
                signs = {name: True for name in variable.properties if name in ("positive", "nonnegative")}
                self.symbols[sympy.Symbol(variable.name)] = sympy.Symbol(variable.name, real=True, **signs)
        self.random = [variable for variable in claim.scope.variables if variable.random]
        self.known, self.rules = sympy.true, []
        for fact in (*claim.scope.hypotheses, *link.premises):
            with suppress(Exception):  # a hypothesis that SymPy cannot hold is left out
                self.learn(fact)

    def value(self, term):
        # As an entry, a 1 x 1 product would turn into sums over indices, which SymPy cannot compare.
        value = to_sympy(term).xreplace(self.symbols).replace(MatrixElement, lambda M, *_: sympy.Trace(M))
        return value.replace(lambda node: isinstance(node, MatrixCall | ScalarCall), self.native).doit()

    def native(self, call):
        """SymPy's own form of a function, where it has one."""
        u, *rest = (argument.doit() for argument in call.args[1:])
        match call.op:
            case "sqrt":
                return u**sympy.S.Half
            case "norm":
                return sympy.sqrt(sympy.Trace(u.T * u))
            case "E" | "Bias":
                return self.moment(Expectation, u - rest[0] if rest else u)
            case "Cov" | "Var":
                return self.moment(Covariance if rest else Variance, u, *rest)
            case "MSEM" | "MSE":
                bias = self.moment(Expectation, u) - rest[0]
                matrix = self.moment(Variance, u) + bias * bias.T
                return matrix if call.op == "MSEM" else sympy.Trace(matrix)
        return call

    def moment(self, kind, *arguments):
        arguments = [sympy.block_collapse(argument) for argument in arguments]
        u, v = (
            list(each.blocks) if isinstance(each, sympy.BlockMatrix) else [each]
            for each in (arguments[0], arguments[-1])
        )
        if len(u) > 1 and kind is Expectation:
            return sympy.BlockMatrix([[self.moment(kind, part)] for part in u])
        if len(u) > 1 or len(v) > 1:
            return sympy.BlockMatrix([[self.moment(Covariance, a, b) for b in v] for a in u])
        vectors, values = {}, {}
        for variable in self.random:
            symbol = self.value(variable.term)
            y = vectors[symbol] = RandomMatrixSymbol(variable.name, *symbol.shape)
            cov = self.value(variable.cov)
            values |= {Expectation(y): self.value(variable.mean), Variance(y): cov, Covariance(y, y): cov}
        for y in vectors.values():
            others = (z for z in vectors.values() if z != y)
            values |= {Covariance(y, z): sympy.ZeroMatrix(y.rows, z.rows) for z in others}
        return (
            kind(*(argument.xreplace(vectors).expand() for argument in arguments)).expand().xreplace(values)
        )

    def subject(self, fact):
        """The expression that a fact is about, and what it says of it."""
        if isinstance(fact, Property):
            return self.value(fact.term), fact.name
        left, right = map(self.value, fact.terms)
        difference, op = (
            (right - left, fact.op.replace("<", ">")) if "<" in fact.op else (left - right, fact.op)
        )
        loewner = {">": "positive definite", ">=": "positive semidefinite"}
        return difference, op if fact.left.shape.is_scalar else loewner.get(op, op)

    def learn(self, fact):
        A, name = self.subject(fact)
        if name == "=":
            self.rules += replacements(*map(self.value, fact.terms))
        elif fact.terms[0].shape.is_scalar:
            self.known &= SCALAR_PREDICATES[name](A)
        else:
            self.rules += [rule for pair in equations(A, name) for rule in replacements(*pair)]
            for each in {name, *(["symmetric"] if name in SYMMETRIC else [])} & MATRIX_PREDICATES.keys():
                self.known &= MATRIX_PREDICATES[each](A)

    def substituted(self, value):
        for pair in dict.fromkeys(self.rules):
            value = value.subs(*pair).doit()
        return value

    def forms(self, value):
        """Ever simpler forms. A step that fails leaves the form as it was."""
        yield value
        cheap = (sympy.block_collapse, self.substituted, expanded)
        for step in (*cheap * 4, sympy.simplify, *cheap, lambda e: sympy.refine(e, self.known).doit()):
            with suppress(Exception):
                value = step(value)
            yield value

    def vanishes(self, value):
        return any(map(is_zero, self.forms(value)))

    def decide(self, fact):
        """True, False, or None where SymPy does not say."""
        A, name = self.subject(fact)
        scalar = fact.terms[0].shape.is_scalar
        if name == "=":
            return self.vanishes(A) or (sympy.ask(Q.zero(A), self.known) if scalar else None)
        if name in DEFINED_BY_EQUATIONS and all(self.vanishes(a - b) for a, b in equations(A, name)):
            return True
        # SymPy has no semidefinite matrices, but zero and the definite ones are among them.
        weak = name == "positive semidefinite" and not scalar
        predicate = (SCALAR_PREDICATES if scalar else MATRIX_PREDICATES).get(
            "positive definite" if weak else name
        )
        for form in dict.fromkeys(self.forms(A)) if predicate else ():
            answer = True if weak and is_zero(form) else sympy.ask(predicate(form), self.known)
            if answer or (answer is False and not weak):
                return answer
        return None


def judge(claim):
    answers = []
    for link in claim.statement.links:
        session = Session(claim, link)
        for fact in link.conclusions:
            try:
                answers.append(session.decide(fact))
            except Exception:  # SymPy has no rule for it, or fails on it
                answers.append(None)
    return "refuted" if False in answers else "proved" if all(answers) else "unknown"
