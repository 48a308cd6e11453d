"""A model read as a specification: some names are results, and what is said of them is a function's duty."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from theory import Model
from theory.language import (
    Distribution,
    Fact,
    Independence,
    Quantified,
    Scope,
    Statement,
    Term,
    Variable,
    show,
    subterms,
    terms_of,
)
from theory.language.binders import free_names
from theory.language.operators import SELECTORS


def scope_with(model: Model, names: Collection[str], section: str | None) -> Scope:
    """That of the last section, of this title if one is given, which declares all the names."""
    if not isinstance(model, Model):
        raise TypeError(f"expected a Model, not {model!r}: `parse` reads one from text")
    if model.problems:
        raise model.problems[0]
    for scope in reversed(model.scopes):
        if section in (None, scope.section.title) and set(names) <= {x.name for x in scope.variables}:
            return scope
    titled = "" if section is None else f" titled {section!r}"
    declaring = f" declares {', '.join(names)} with `let`" if names else " is in the model"
    raise ValueError(f"no section{titled}{declaring}")


def _size_names(terms: Iterable[Term]) -> set[str]:
    parts = subterms(terms)
    written = {part.value for part in parts if part.op == "size"}
    return written.union(*(size.names for part in parts for size in part.shape))


def _refuse_untestable(facts: Iterable[Fact]) -> None:
    for fact in facts:
        if isinstance(fact, Distribution | Independence):
            raise ValueError(f"`{show(fact)}` is no fact of one result: use `assert_distributed`")
        if isinstance(fact, Quantified):
            if fact.quantifier != "all" or any(bound.op != "at" for bound in fact.bound):
                raise ValueError(
                    f"`{show(fact)}` cannot be tested, since only a `for all` over indices can. "
                    "Leave the quantifier off a name, and it is drawn anew in each case"
                )
            _refuse_untestable(fact.body.facts)


class Duties:
    """`given` is the scope of the inputs, and `statements` are what must hold of the results.

    `found` are the sizes that only a result tells, and `looped` the indices that run over all their values.
    """

    def __init__(self, scope: Scope, results: Sequence[str], passed: Collection[str]) -> None:
        self.scope, self.results = scope, [scope.variable(name) for name in results]
        others = [x for x in scope.variables if x.name not in results]
        known = _size_names(x.term for x in others).union(passed)
        self.found = _size_names(x.term for x in self.results) - known
        for name in self.found - {str(size) for x in self.results for size in x.shape}:
            raise ValueError(
                f"{name} is neither a size of an input nor the length of a result: give `sizes=`"
            )

        assumed = [fact for fact in scope.hypotheses if not self.bears_on_results(fact.terms)]
        fixed = free_names(terms_of(assumed)).union(passed)
        self.looped = [x for x in others if x.index_of and x.name not in fixed]
        self.given = replace(
            scope,
            sizes=tuple(name for name in scope.sizes if name not in self.found),
            variables=tuple(self._as_input(x) for x in others if x not in self.looped),
            assumptions=tuple(fact for fact in scope.assumptions if fact in assumed),
        )
        self.statements = [Statement(((fact,),)) for fact in scope.hypotheses if fact not in assumed]
        for claim in scope.section.claims:
            if claim.problem and not claim.slip:
                raise claim.problem
            if claim.statement and not claim.slip and self.bears_on_results(terms_of(claim.statement.facts)):
                self.statements.append(claim.statement)
        self.facts = [fact for statement in self.statements for fact in statement.facts]
        _refuse_untestable(self.facts)
        for name in sorted(set(results) - free_names(terms_of(self.facts))):
            raise ValueError(f"no claim says anything of {name}, so any value would pass")

    def _as_input(self, variable: Variable) -> Variable:
        kept = (fact for fact in variable.conditions if not self.bears_on_results(fact.terms))
        return replace(variable, conditions=tuple(kept))

    def bears_on_results(self, terms: Sequence[Term]) -> bool:
        return any(x.name in free_names(terms) for x in self.results) or bool(self.found & _size_names(terms))

    def fixed_parts(self) -> list[Term]:
        """The largest parts of the facts that the inputs alone decide."""
        inputs = {variable.name for variable in self.given.variables if not variable.index_of}

        def parts(terms: Sequence[Term]) -> Iterator[Term]:
            for term in terms:
                if (
                    term.op not in SELECTORS
                    and free_names([term]) <= inputs
                    and not self.bears_on_results([term])
                ):
                    yield term
                elif term.op not in SELECTORS:
                    yield from parts(term.args)

        return list(dict.fromkeys(parts(terms_of(self.facts))))
