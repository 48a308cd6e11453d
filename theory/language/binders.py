"""The one way in which a name is bound: by a sum, a product, a quantifier or the parameter of a define.

Binding works on typed terms, in which every define is written out, so it reaches inside defines. What is
bound is named by a term: a `var`, or the `at` of an index, whose shape gives the range. An index that was
renamed to avoid a capture is declared nowhere, so read the range from the binder and never from the scope.
"""

from collections.abc import Iterable, Mapping
from itertools import count

from theory.language.operators import BINDERS
from theory.language.terms import Term, subterms


def bound_name(bound: Term) -> str:
    return str((bound.args[0] if bound.op == "at" else bound).value)


def free_leaves(term: Term, known: dict[Term, frozenset[Term]] | None = None) -> frozenset[Term]:
    """The variables and parameters that a term writes, but for those that it binds."""
    known = {} if known is None else known
    if term not in known:
        for part in subterms([term]):
            if part.op in ("var", "parameter"):
                known[part] = frozenset([part])
                continue
            known[part] = frozenset().union(*(known[arg] for arg in part.args))
            if part.op in BINDERS:
                known[part] -= known[part.args[0]]
    return known[term]


def free_names(terms: Iterable[Term]) -> set[str]:
    """The `let` names that typed terms write freely. See also `Scope.depends_on`, which knows of moments."""
    known: dict[Term, frozenset[Term]] = {}
    return {leaf.value for term in terms for leaf in free_leaves(term, known) if leaf.op == "var"}


def substituted(term: Term, values: Mapping[Term, Term]) -> Term:
    """With values of the same shapes for its free variables or parameters. Nothing is captured."""
    known: dict[Term, frozenset[Term]] = {}
    done: dict[Term, Term] = {}

    def visit(part: Term) -> Term:
        if part in values:
            return values[part]
        if free_leaves(part, known).isdisjoint(values):
            return part
        if part not in done:
            if part.op in BINDERS:
                args = _under_binder(part, {old: values[old] for old in known[part] if old in values})
            else:
                args = tuple(map(visit, part.args))
            done[part] = Term(part.op, args, part.value, part.shape, part.span)
        return done[part]

    return visit(term)


def _under_binder(binder: Term, values: dict[Term, Term]) -> tuple[Term, ...]:
    index = binder.args[0].args[0]
    if index.value in free_names(values.values()):
        taken = {part.value for part in subterms([binder, *values.values()]) if part.op == "var"}
        # No declared name can hold a full stop.
        name = next(name for n in count(1) if (name := f"{index.value}.{n}") not in taken)
        values = {**values, index: Term("var", value=name)}
    return tuple(substituted(arg, values) for arg in binder.args)


def written_out(term: Term) -> Term:
    """A typed term with the body of each define in its place."""
    done: dict[Term, Term] = {}
    for part in subterms([term]):
        args = tuple(done[arg] for arg in part.args)
        done[part] = args[0] if part.op == "ref" else Term(part.op, args, part.value, part.shape)
    return done[term]
