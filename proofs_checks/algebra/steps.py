"""Steps of a proof, and the short derivations that every tactic uses."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from typing import Any

from flint import fmpq

from proofs_checks.algebra.words import scalar, sole_letter
from proofs_checks.kernel.algebra import UNIT, Poly, Rejected
from proofs_checks.kernel.functions import name, pinv
from proofs_checks.kernel.indices import generic_numbers
from proofs_checks.kernel.quantifiers import statement
from proofs_checks.kernel.rules import RULES, Theorem, evident, instantiate
from proofs_checks.kernel.setting import Setting
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO, Judgement, injections
from theory.language import ONE, Claim, Size

Reason = tuple[str, tuple[Any, ...]]
Show = Callable[[Judgement], "Step | None"]
Multiple = tuple[fmpq | int, Poly | None, "Step", Poly | None]
_NO_CASES = frozenset[Judgement]()  # the search keeps no account of suppositions: the kernel does


class Step(Theorem):
    """A theorem with the kernel rule and arguments that give it. Most are never used, so these come late."""

    __slots__ = ("_reason",)

    def __init__(self, kind: str, poly: Poly, reason: Reason | Callable[[], "Reason | Step"]) -> None:
        self.kind, self.poly, self.cases, self._reason = kind, poly, _NO_CASES, reason

    @property
    def reason(self) -> Reason:
        if callable(self._reason):
            found = self._reason()
            self._reason = found.reason if isinstance(found, Step) else found
        return self._reason


class Logic:
    """Derivations in one setting. `lemma` finds a law, a theorem or a proved lemma by its name."""

    def __init__(self, setting: Setting, lemma: Callable[[str], Claim | None]) -> None:
        self.setting, self.algebra, self.lemma = setting, setting.algebra, lemma
        self.one = self.algebra.number(1)

    def apply(self, rule: str, *args: Any) -> Step:
        theorem = RULES[rule][0](self.setting, *args)
        return Step(theorem.kind, theorem.poly, (rule, args))

    def given(self, kind: str, poly: Poly) -> Step:
        return Step(kind, poly, ("given", (kind, poly)))

    def combine(self, terms: Iterable[Multiple]) -> Step:
        one = self.one
        full = [(fmpq(c), one if L is None else L, step, one if R is None else R) for c, L, step, R in terms]
        return self.apply("combine", full)

    def times(self, left: Poly | None, equation: Step, right: Poly | None = None) -> Step:
        return self.combine([(1, left, equation, right)])

    def scaled(self, equation: Step, factor: fmpq | int) -> Step:
        reason = "combine", ([(fmpq(factor), self.one, equation, self.one)],)
        return equation if factor == 1 else Step(ZERO, equation.poly.scaled(factor), reason)

    def transposed(self, equation: Step) -> Step:
        return Step(ZERO, equation.poly.T, ("substitute", ("transpose", [equation.poly], 0, equation)))

    def traced(self, equation: Step) -> Step:
        return self.substituted("tr", equation.poly, equation)

    def corner(self, poly: Poly) -> Poly:
        """The first unit vector that multiplies this matrix from the right."""
        return self.algebra.word(self.algebra.injection(Size(()), ONE, poly.cols))

    def add(self, parts: Sequence[Step]) -> Step:
        return (
            parts[0] if len(parts) == 1 and parts[0].kind == SEMIDEFINITE else self.apply("add", list(parts))
        )

    def identity(self, size: Size, factor: fmpq = UNIT) -> Step:
        return self.given(SEMIDEFINITE, self.algebra.identity(size).scaled(factor))

    def instance(
        self, lemma: Claim, given: Mapping[str, Poly | Size], show: Show, link: int = 0
    ) -> list[Step] | None:
        """The conclusions of a lemma, if `show` proves its hypotheses. Shapes supply the missing sizes."""
        values = {name: value for name, value in given.items() if isinstance(value, Poly)}
        sizes = {name: value for name, value in given.items() if isinstance(value, Size)}
        for variable in lemma.scope.variables:
            if (value := values.get(variable.name)) is not None:
                shape = (variable.index_of, ONE) if variable.index_of else variable.shape
                for size, actual in zip(shape, (value.rows, value.cols), strict=True):
                    match size.terms:
                        case [((size_name,), 1)]:
                            sizes.setdefault(size_name, actual)
        needs, gives = instantiate(self.algebra, lemma, link, sizes, values)
        premises = []
        for need in needs:
            if not evident(need):
                if (premise := show(need)) is None:
                    return None
                premises.append(premise)
        return [
            Step(*give, ("instance", (lemma, link, sizes, values, premises, i)))
            for i, give in enumerate(gives)
        ]

    def law(self, title: str, *premises: Step, **values: Poly | Size) -> list[Step]:
        """The conclusions of a law or lemma whose hypotheses are at hand."""
        shown = {premise.judgement: premise for premise in premises}
        if not (conclusions := self.using(title, shown.get, values)):
            raise Rejected(f"{title} does not apply")
        return conclusions

    def using(self, title: str, show: Show, values: Mapping[str, Poly | Size]) -> list[Step] | None:
        lemma = self.lemma(title)
        return self.instance(lemma, values, show) if lemma else None

    def specialised(self, step: Step, generic: Sequence[Poly], values: Sequence[Poly]) -> Step:
        """What holds at generic indices holds at any."""
        numbers = [min(generic_numbers(e)) for e in generic]
        every = self.apply("generalise", statement("all", generic, [], [step.judgement]), numbers, [step])
        return self.apply("at_values", every, list(values), [], 0)

    def invertible_by(self, product: Step, A: Poly, B: Poly) -> Step:
        """That A is invertible, from A B = I."""
        return self.law("one_sided_inverse", product, A=A, B=B)[0]

    def substituted(self, function: str, A: Poly, equation: Step) -> Step:
        """f(A) = f(A - E), where E = 0."""
        return self.apply("substitute", function, [A], 0, equation)

    def inverse(self, invertible: Step) -> list[Step]:
        """A A^+ = I and A^+ A = I."""
        A, G, I = invertible.poly, pinv(invertible.poly), self.algebra.identity(invertible.poly.rows)
        return self._later("inverse", [A * G - I, G * A - I], [invertible], A=A)

    def penrose(self, X: Poly) -> list[Step]:
        P, Q = X * pinv(X), pinv(X) * X
        return self._later("penrose", [P * X - X, Q * pinv(X) - pinv(X), P - P.T, Q - Q.T], [], X=X)

    def _later(self, title: str, equations: list[Poly], premises: list[Step], **values: Poly) -> list[Step]:
        """The equations that a law gives, which is applied only if one of them is used."""
        conclusions = cache(lambda: self.law(title, *premises, **values))
        return [Step(ZERO, poly, partial(lambda i: conclusions()[i], i)) for i, poly in enumerate(equations)]

    def changed(self, step: Step, equation: Step) -> Step:
        """What `step` says of A, said of A + E, where E = 0."""
        if not equation.poly:
            return step
        if step.kind == SEMIDEFINITE:
            return self.add([step, equation])
        if step.kind == ZERO:
            both = [(UNIT, self.one, part, self.one) for part in (step, equation)]
            return Step(ZERO, step.poly + equation.poly, ("combine", (both,)))
        A, G = step.poly + equation.poly, pinv(step.poly)

        def reason() -> Step:
            product = self.combine([(1, None, self.inverse(step)[0], None), (1, None, equation, G)])
            return self.invertible_by(product, A, G)

        return Step(INVERTIBLE, A, reason)

    def invertible_transpose(self, step: Step) -> Step:
        A = step.poly.T

        def reason() -> Step:
            return self.invertible_by(self.transposed(self.inverse(step)[1]), A, pinv(step.poly).T)

        return step if step.poly == A else Step(INVERTIBLE, A, reason)

    def invertible_product(self, first: Step, second: Step) -> Step:
        """The product of two invertible factors, of one size or one of them scalar."""
        A, B = first.poly, second.poly
        outer = self.algebra.identity((A * B).rows)

        def reason() -> Step:
            terms = [
                (1, A * outer, self.inverse(second)[0], pinv(A)),
                (1, outer, self.inverse(first)[0], None),
            ]
            return self.invertible_by(self.combine(terms), A * B, pinv(B) * pinv(A))

        return Step(INVERTIBLE, A * B, reason)

    def invertible_factor(self, product: Step, factor: Poly) -> Step:
        """A scalar letter, or the word, of an invertible monomial."""

        def reason() -> Step:
            A, equation = product.poly, self.inverse(product)[0]
            [((scalars, word), c)] = A.terms.items()
            if factor.is_scalar:
                corner, others = self.corner(A), scalars.replace(sole_letter(factor), "", 1)
                rest = corner.T * A.like({(others, word): c}) * pinv(A) * corner
                equation = self.times(corner.T, equation, corner)
            else:
                rest = scalar(self.algebra, scalars).scaled(c) * pinv(A)
            return self.invertible_by(equation, factor, rest)

        return Step(INVERTIBLE, factor, reason)

    def cancel(self, invertible: Step, product: Step, rest: Poly) -> Step:
        """From F Z = 0, with F invertible, Z = 0."""

        def reason() -> Step:
            left = self.inverse(invertible)[1]
            return self.combine([(1, pinv(invertible.poly), product, None), (-1, None, left, rest)])

        return Step(ZERO, rest, reason)

    def in_blocks(self, A: Poly, heights: list[Size], widths: list[Size]) -> Step:
        """A equals the matrix of its blocks, each of which gets a letter of its own."""
        left, right = injections(self.algebra, heights), injections(self.algebra, widths)
        P, Q = self.apply("partition", heights), self.apply("partition", widths)
        terms: list[Multiple] = [(-1, J, self.apply("unfold", J.T * A * K), K.T) for J in left for K in right]
        whole = P.poly + self.algebra.identity(A.rows)
        return self.combine([*terms, (-1, None, P, A), (-1, whole * A, Q, None)])

    def null_space(self, M: Poly) -> tuple[Poly, Step, Callable[[Step], Step]]:
        """A letter x with M x = 0, that equation, and the way from x = 0 to M being invertible."""
        projector = self.algebra.identity(M.cols) - pinv(M) * M
        x, unfolded = name(projector), self.apply("unfold", projector)

        def annihilated() -> Step:
            return self.combine([(1, M, unfolded, None), (-1, None, self.penrose(M)[0], None)])

        def conclude(zero: Step) -> Step:
            product = self.combine([(1, None, unfolded, None), (-1, None, zero, None)])
            return self.law("one_sided_inverse", product, A=pinv(M), B=M)[1]

        return x, Step(ZERO, M * x, annihilated), conclude
