"""The Model that users write, and the formulas that it hands out. SymPy is imported on first use."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from theory.language import (
    Claim,
    Definition,
    Document,
    Fact,
    Problem,
    Scope,
    Source,
    Span,
    Statement,
    Term,
    Variable,
    read_claims,
    read_source,
    show,
    type_term,
)
from theory.language.latex import to_latex
from theory.language.mathml import to_mathml
from theory.language.reader import read_term
from theory.language.shapes import with_sizes
from theory.language.source import suggestion
from theory.listing import Line, as_claims, as_html, as_latex

if TYPE_CHECKING:
    from theory.symbolic.as_written import Expression, Operand
    from theory.symbolic.statements import Assertion
    from theory.values.array_function import Calculator
    from theory.values.parameters import Parametrised

    Dimension = Expression | int | str
    Where = Callable[[Expression], Assertion] | None


@dataclass(frozen=True)
class Formula:
    """A typed term, with the declarations and hypotheses under which it is meant."""

    term: Term
    scope: Scope

    @staticmethod
    def of(raw: Term, scope: Scope) -> "Formula":
        # A formula is meant under all the hypotheses of its section, so any faulty one bears on it.
        if scope.faults:
            raise scope.faults[0].problem
        scope = with_sizes(scope, [raw])
        return Formula(type_term(raw, scope), scope)

    @cached_property
    def calculator(self) -> "Calculator":
        from theory.values.array_function import Calculator

        return Calculator(self.term, self.scope)

    def __call__(self, /, **values: Any) -> Any:
        """Its value at these `let` names: a float, a vector with one axis, or a matrix."""
        return self.calculator.as_declared(self.calculator.floats(values))

    def exact(self, /, **values: Any) -> Any:
        """The same in rationals: a `Fraction`, or an array of them."""
        return self.calculator.as_declared(self.calculator.fractions(values))

    def __reduce__(self) -> tuple[Any, ...]:
        return Formula, (self.term, self.scope)

    def to_sympy(self) -> Any:
        """A plain, unevaluated SymPy expression, with every `define` written out."""
        from theory.symbolic.export import to_sympy

        return to_sympy(self.term)

    def from_sympy(self, expression: Any) -> "Formula":
        """A plain SymPy expression as it now stands, under this formula's declarations and hypotheses."""
        from theory.symbolic.from_sympy import from_sympy

        return Formula.of(from_sympy(expression, self.scope), self.scope)

    @property
    def _body(self) -> Term:
        return self.term.args[0] if self.term.op == "ref" else self.term

    def __str__(self) -> str:
        return show(self.term)

    def __repr__(self) -> str:
        return f"<Formula {show(self._body)} : {self.term.shape}>"

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {to_latex(self._body)}$"

    def _repr_html_(self) -> str:
        return to_mathml(self._body)


@dataclass(frozen=True, repr=False)
class Function:
    """A define with parameters. It is called as a formula is, and has a shape only once they have values."""

    definition: Definition
    scope: Scope

    @cached_property
    def _parametrised(self) -> "Parametrised":
        from theory.values.parameters import Parametrised

        return Parametrised(self.definition, self.scope)

    def __call__(self, /, **values: Any) -> Any:
        calculator, named = self._parametrised.bound(values)
        return calculator.as_declared(calculator.floats(named))

    def exact(self, /, **values: Any) -> Any:
        calculator, named = self._parametrised.bound(values)
        return calculator.as_declared(calculator.fractions(named))

    def __reduce__(self) -> tuple[Any, ...]:
        return Function, (self.definition, self.scope)

    def __repr__(self) -> str:
        name, parameters = self.definition.name, ", ".join(self.definition.parameters)
        return f"<Function {name}({parameters}) = {show(self.definition.raw)}>"


class Model(Document):
    """Declarations, hypotheses, definitions and claims.

    The methods mirror the statements of the claim language. A faulty declaration raises its Problem. A claim
    whose shapes do not conform does not: it is kept, and its verdict is `ill-formed`.

    Sizes are good in every section, and may be integers or strings such as "p + 1"; other symbols are refused
    after their section. Numbers are exact: integers, Fractions, SymPy rationals, and floats of up to 12
    digits, as typed. A reason is a string. Python turns `0 < s` round, so start such a chain as `s.gt(0)`.
    `include` is relative to the Python file, and `to_claims` writes its lines out.
    """

    def __init__(self, title: str = "") -> None:
        super().__init__(title)
        self.lines: list[Line] = []
        self._formulas: dict[tuple[Term, Scope], Formula] = {}
        self._functions: dict[tuple[str, Scope], Function] = {}

    # Building in Python.

    def section(self, title: str) -> None:
        """Starts a fresh scope. The symbols of earlier sections are refused from here on."""
        self.add_section(title)

    def sizes(self, names: str) -> tuple["Expression", ...]:
        """`n, p = m.sizes("n p")`. A size is at least 1, is also a number, and serves every section."""
        from theory.symbolic import builder_methods

        return tuple(map(builder_methods.symbol, builder_methods.split_names(names)))

    def matrix(
        self, name: str, rows: "Dimension", cols: "Dimension", *properties: str, where: "Where" = None
    ) -> "Expression":
        """`X = m.matrix("X", n, p, "full column rank")`. `where` gives facts of the new name."""
        from theory.symbolic import builder_methods

        return builder_methods.declare(self, name, rows, cols, properties, where)

    def matrices(
        self, names: str, rows: "Dimension", cols: "Dimension", *properties: str, where: "Where" = None
    ) -> tuple["Expression", ...]:
        """`A, B = m.matrices("A B", n, n, "symmetric")`."""
        from theory.symbolic import builder_methods

        return tuple(
            self.matrix(name, rows, cols, *properties, where=where)
            for name in builder_methods.split_names(names)
        )

    def vector(self, name: str, rows: "Dimension", *properties: str, where: "Where" = None) -> "Expression":
        return self.matrix(name, rows, 1, *properties, where=where)

    def scalar(self, name: str, *properties: str, where: "Where" = None) -> "Expression":
        """`d = m.scalar("d", where=lambda d: (d > 0) & (d < 1))`."""
        return self.matrix(name, 1, 1, *properties, where=where)

    def index(self, name: str, size: "Dimension", *, where: "Where" = None) -> "Expression":
        """A place from 1 to `size`."""
        from theory.symbolic import builder_methods

        return builder_methods.declare_index(self, name, size, where)

    def indices(self, names: str, size: "Dimension") -> tuple["Expression", ...]:
        """`i, j = m.indices("i j", n)`."""
        from theory.symbolic import builder_methods

        return tuple(self.index(name, size) for name in builder_methods.split_names(names))

    def random(
        self,
        name: str,
        rows: "Dimension",
        *properties: str,
        mean: "Operand",
        cov: "Operand",
        normal: bool = False,
        where: "Where" = None,
    ) -> "Expression":
        """A random vector. Given the earlier ones, which its mean may hold, it is independent of them."""
        from theory.symbolic import builder_methods

        return builder_methods.declare(
            self, name, rows, 1, properties, where, builder_methods.Moments(mean, cov, normal)
        )

    def normal(self, name: str, mean: "Operand", cov: "Operand") -> "Expression":
        """A normal vector, with the shape of its mean or its covariance."""
        from theory.symbolic import builder_methods

        return builder_methods.declare_normal(self, name, mean, cov)

    def random_matrix(
        self,
        name: str,
        rows: "Dimension",
        cols: "Dimension",
        *properties: str,
        mean: "Operand",
        row_cov: "Operand",
        normal: bool = False,
        where: "Where" = None,
    ) -> "Expression":
        """Its rows are uncorrelated, and each has the covariance `row_cov`."""
        from theory.symbolic import builder_methods

        moments = builder_methods.Moments(mean, row_cov, normal, by_rows=True)
        return builder_methods.declare(self, name, rows, cols, properties, where, moments)

    def define(self, name: str, expression: "Operand | Callable[..., Operand]") -> "Expression":
        """An abbreviation, which `model[name]` then gives as a formula. A `lambda` gives it parameters."""
        from theory.symbolic import builder_methods

        return builder_methods.define(self, name, expression)

    def include(self, path: str | Path) -> None:
        """Reads a `.claims` file here, by a path relative to the calling file. `symbols` gives its names."""
        from theory.symbolic import builder_methods

        builder_methods.include(self, path)

    def assume(self, *facts: "Assertion") -> None:
        """Hypotheses for the claims that follow in this section."""
        from theory.symbolic import builder_methods

        builder_methods.assume(self, facts)

    def claim(self, name: str, statement: "Assertion", note: str = "") -> Claim:
        """A result to check. The note says what it means."""
        from theory.symbolic import builder_methods

        return builder_methods.claim(self, name, statement, note, slip=False)

    def slip(self, name: str, statement: "Assertion", note: str = "") -> Claim:
        """A claim that is expected to be refuted or ill-formed. The note says what is wrong with it."""
        from theory.symbolic import builder_methods

        return builder_methods.claim(self, name, statement, note, slip=True)

    def find(
        self,
        name: str,
        expression: "Operand | None" = None,
        *,
        law_of: "Operand | None" = None,
        where: "Assertion | None" = None,
        when: "Assertion | None" = None,
        using: "Iterable[Expression] | None" = None,
        note: str = "",
    ) -> Claim:
        """A question: an expression, `law_of=` one, a name `where=` facts hold, or `when=` they do."""
        from theory.symbolic import builder_methods

        return builder_methods.find(self, name, expression, law_of, where, when, using, note)

    def symbols(self, names: str) -> tuple["Expression", ...]:
        """The symbols of names in the current section, to go on in Python with a model read from text."""
        from theory.symbolic import builder_methods

        return tuple(builder_methods.declared(self, name) for name in builder_methods.split_names(names))

    def from_sympy(self, expression: Any) -> "Expression":
        """Takes a plain SymPy expression in this section's names as it now stands, simplified or not."""
        from theory.symbolic import builder_methods

        return builder_methods.adopt(self, expression)

    # Every way of writing a model passes through these, so its lines are known in order.

    def _record(self, line: Line) -> None:
        if self.title and not self.lines and not isinstance(line, str):
            self.lines.append(self.title)
        self.lines.append(line)

    def add_section(self, title: str) -> None:
        super().add_section(title)
        self._record(title)

    def add_variable(self, raw: Variable) -> None:
        super().add_variable(raw)
        self._record(raw)

    def add_definition(
        self, name: str, raw: Term, span: Span | None = None, parameters: Sequence[str] = ()
    ) -> None:
        super().add_definition(name, raw, span, parameters)
        self._record(self.scope.definitions[-1])

    def add_assumptions(self, raw: Iterable[Fact]) -> None:
        with self.recording_faults():
            facts = tuple(raw)
        super().add_assumptions(facts)
        if facts:
            self._record(Statement((facts,)))

    def add_claim(
        self,
        name: str | None,
        raw: Statement | Problem,
        span: Span | None = None,
        slip: bool = False,
        note: str = "",
    ) -> Claim:
        claim = super().add_claim(name, raw, span, slip, note)
        self._record(claim)
        return claim

    def add_question(self, claim: Claim) -> None:
        super().add_question(claim)
        self._record(claim)

    # Reading out.

    def _formula(self, raw: Term, scope: Scope) -> Formula:
        """The same one each time, since it keeps its plans for being called."""
        if (raw, scope) not in self._formulas:
            self._formulas[raw, scope] = Formula.of(raw, scope)
        return self._formulas[raw, scope]

    def __getitem__(self, name: str) -> Any:
        """The Formula of a `define` or `let`, under all the hypotheses of the last section that has it.

        A define with parameters gives a Function, and a `find` of an expression the Formula of that.
        """
        for scope in reversed(self.scopes):
            meaning = scope.names.get(name)
            if isinstance(meaning, Definition) and meaning.parameters and not scope.faults:
                return self._functions.setdefault((name, scope), Function(meaning, scope))
            if meaning is not None:
                return self._formula(Term("name", value=name), scope)
        for claim in reversed(self.claims):
            if claim.name == name and claim.question:
                if claim.question.kind != "value" or claim.question.subject is None:
                    raise KeyError(f"{name!r} must be answered first: use check(model)[{name!r}].formula")
                return self._formula(claim.question.subject, claim.scope)
        # A name is most often missing because its line is faulty, which `parse` only records.
        names = [known for scope in self.scopes for known in scope.names]
        causes = [suggestion(str(name), names), *map(str, self.problems[:1])]
        raise KeyError("; ".join(filter(None, [f"the model does not declare {name!r}", *causes])))

    def formula(self, text: "str | Operand", section: str | None = None) -> Formula:
        """An expression, as text or in Python, in the last section (of this title) that has its names."""
        scopes = [scope for scope in self.scopes if section in (None, scope.section.title)]
        if not scopes:
            raise KeyError(section)
        if not isinstance(text, str):
            from theory.symbolic import builder_methods

            return self._formula(*builder_methods.meant(text, scopes))
        unknown = []
        for scope in reversed(scopes):
            try:
                return self._formula(read_term(text, scope), scope)
            except Problem as problem:
                if problem.kind != "name" or scope.faults:
                    raise
                unknown.append(problem)
        raise unknown[0]

    def to_claims(self) -> str:
        """A `.claims` text that reads back to this model. A model with a faulty declaration raises it."""
        if self.problems:
            raise self.problems[0]
        return as_claims(self.lines)

    def __repr__(self) -> str:
        return f"<Model {self.title!r} with {len(self.claims)} claims>"

    def _repr_latex_(self) -> str:
        return f"$${as_latex(self.lines, self.problems)}$$"

    def _repr_html_(self) -> str:
        return as_html(self.lines, self.problems)


def parse(text: str, name: str = "<text>") -> Model:
    """Reads the claim language. Faulty lines are kept in the model, and reported when it is checked."""
    model = Model()
    read_claims(Source(name, text), model)
    return model


def load(path: str | Path) -> Model:
    """Reads a `.claims` file."""
    model = Model()
    read_claims(read_source(path), model)
    return model
