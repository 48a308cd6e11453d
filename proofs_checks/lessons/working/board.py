"""The proof of one link as it is being written: its lines so far, its names, and instances to try them at."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from itertools import islice
from random import Random
from typing import NamedTuple, TypeGuard

from flint import fmpq_mat

from proofs_checks.algebra.known import Known
from proofs_checks.exact import Point, Pool, Undefined
from proofs_checks.exact.enclosures import precisely
from proofs_checks.exact.graph import Graph
from proofs_checks.exact.matrices import is_exact
from proofs_checks.kernel.setting import Setting, obligations
from proofs_checks.lessons.working.expanding import Expander
from proofs_checks.lessons.working.notation import (
    eye,
    holds_any,
    length,
    meaning,
    replaced,
    truly_named,
    with_args,
)
from proofs_checks.lessons.working.response import response
from proofs_checks.lessons.working.routine import Routine
from proofs_checks.questions.generic_instances import typical_instances
from proofs_checks.repairs.variants import fails_at, holds_at
from theory.language import (
    Claim,
    Definition,
    Fact,
    Link,
    Problem,
    Quantified,
    Relation,
    Scope,
    Shape,
    Size,
    Statement,
    Term,
    Variable,
    outer_terms,
    show,
    subterms,
    terms_of,
    type_fact,
    type_term,
)
from theory.language.builders import untyped
from theory.language.operators import DERIVATIVES, MOMENTS
from theory.language.randomness import degrees

LINE_COST = 6  # in symbols, of each line however short
WORTH_NAMING = 4  # symbols of a define that the claim does not use, and a proof may
WIDEST = 1e-12  # radius of an enclosure that still tells
_BACKWARDS = {
    "multiply out, and sum term by term": "gather the terms under one sum",
    "multiply out": "collect the terms",
    "collect the terms": "multiply out",
    "take out the common factors": "multiply out",
}
_REORDERINGS = ("rearrange", "simplify")
_SIZED = ("tr", "det", "rank", "kron", "select")


class NoWay(Exception):
    """A method does not apply, or one of its steps cannot be shown."""


def _unsized(term: Term) -> Term:
    """With a bare I and 0, but where nothing beside them could give their size."""

    def change(part: Term) -> Term | None:
        if part.op in ("identity", "zeros"):
            return Term(part.op, shape=part.shape)
        if part.op in _SIZED:
            return with_args(part, (x if x.op == "identity" else _unsized(x) for x in part.args))
        return None

    return replaced(term, change)


def _with_size(part: Term) -> Term | None:
    """Each I has its size, which 0 then does not need."""
    return eye(part.shape.rows) if part.op == "identity" else _unsized(part) if part.op == "zeros" else None


def quoted(thing: Term | Fact) -> str:
    """For a reason."""
    if isinstance(thing, Term):
        return f"`{show(_unsized(thing))}`"
    return (
        f"`{show(thing if isinstance(thing, Quantified) else thing.with_terms(map(_unsized, thing.terms)))}`"
    )


def unbracketed(thing: Term | Fact) -> str:
    return quoted(thing).replace("(", "").replace(")", "")


def is_reordered(first: Term, last: Term) -> bool:
    """Whether they are written with the same symbols."""
    ours, theirs = (sorted(quoted(x).replace("+", "").replace(" ", "")) for x in (first, last))
    return ours == theirs


def _without_itself(fact: Fact) -> str:
    """Its reason, which is not to quote the line that it stands beside."""
    reason = fact.reason
    if not isinstance(fact, Relation):
        return reason
    for own in (fact, fact.with_terms(fact.terms[::-1])):
        if reason == quoted(own):
            if own.terms[0].op in MOMENTS and all(x.op == "var" for x in own.terms[0].args):
                return "as declared"
            if own.terms[0].op in MOMENTS | DERIVATIVES:
                return "from above"
            if own.terms[1].op == "identity" and holds_any(own.terms[0], ["inverse"]):
                return "an inverse cancels its matrix"
        reason = reason.removeprefix(f"{quoted(own)}, ")
    return reason


def _is_vague(point: Point, fact: Fact) -> bool:
    """Whether an equation escapes being false only because the enclosure of a side is wide."""
    if not isinstance(fact, Relation) or holds_at(point, fact) is not None:
        return False
    with suppress(KeyError, Undefined), precisely():
        sides = (point.value(point.graph.node(side)) for side in fact.terms)
        return not all(is_exact(side) or all(x.rad() < WIDEST for x in side.entries()) for side in sides)
    return True


def _unlike(claim: Claim, first: Mapping[str, int], second: Mapping[str, int]) -> list[Mapping[str, int]]:
    """Two choices of sizes. The largest grows in one, or `n - p` might be 1 in both, and be taken for 1."""
    for name in sorted(second, key=second.__getitem__)[-1:]:
        for more in (1, 2, 3):
            grown = {**second, name: second[name] + more}
            gaps = [{x: sizes[name] - sizes[x] for x in sizes if x != name} for sizes in (first, grown)]
            if gaps[0].items().isdisjoint(gaps[1].items()) and all(x.at(grown) > 0 for x in claim.dimensions):
                return [first, grown]
    return [first, second]


def _is_repeated(passage: str | Statement, line: Fact) -> TypeGuard[Statement]:
    """Whether a line only says again what a chain of equations has come to."""
    if isinstance(passage, str) or not all(isinstance(x, Relation) and x.op == "=" for x in passage.facts):
        return False
    ends = Relation("=", passage.facts[0].terms[0], passage.facts[-1].terms[-1])
    is_respelled = line.reason == quoted(ends) and sorted(unbracketed(ends)) == sorted(unbracketed(line))
    return quoted(ends) == quoted(line) or (is_respelled and quoted(ends.left) == quoted(line.terms[0]))


class ChainStep(NamedTuple):
    term: Term
    reason: str
    op: str = "="


@dataclass
class Chain:
    """A term, and the steps that lead on from it."""

    start: Term
    steps: list[ChainStep] = field(default_factory=list)

    @property
    def end(self) -> Term:
        return self.steps[-1].term if self.steps else self.start

    def then(self, term: Term, reason: str, op: str = "=") -> "Chain":
        """Steps that only come back to an earlier line are left out."""
        earlier = [quoted(x) for x in (self.start, *(step.term for step in self.steps))]
        if op == "=" and quoted(term) in earlier:
            place = earlier.index(quoted(term))
            if all(step.op == "=" for step in self.steps[place:]):
                del self.steps[place:]
                return self
        if self.steps and op == "=" and is_reordered(self.end, term) and reason in _REORDERINGS:
            self.steps[-1] = self.steps[-1]._replace(term=term)
        else:
            self.steps.append(ChainStep(term, reason, op))
        return self

    def along(self, other: "Chain") -> "Chain":
        for step in other.steps:
            self.then(*step)
        return self

    def reversed(self) -> "Chain":
        terms = [self.start, *(step.term for step in self.steps)]
        return Chain(
            self.end,
            [
                ChainStep(x, _BACKWARDS.get(step.reason, step.reason))
                for x, step in zip(terms, self.steps, strict=False)
            ][::-1],
        )

    @property
    def facts(self) -> list[Fact]:
        lefts = [self.start, *(step.term for step in self.steps)]
        return [Relation(y.op, x, y.term, reason=y.reason) for x, y in zip(lefts, self.steps, strict=False)]


@dataclass
class Page:
    """All that an attempt adds, and that goes again if it fails."""

    passages: list[str | Statement] = field(default_factory=list)
    ideas: list[str] = field(default_factory=list)
    hints: list[str] = field(default_factory=list)  # lesser ideas, for a proof that has no other
    facts: list[Fact] = field(default_factory=list)  # known, each with the words that cite it as its reason
    introduced: set[Term] = field(default_factory=set)  # the helpers that the reader has met
    values: dict[Term, Term] = field(default_factory=dict)  # of the moments and derivatives worked out
    forms: dict[Term, Term] = field(default_factory=dict)  # of random terms, in the declared vectors
    rules: dict[Term, Term] = field(default_factory=dict)  # what a method wants put in the place of a term
    sealed: set[Term] = field(default_factory=set)  # the names that are not to be written out
    builds: set[Term] = field(default_factory=set)  # the parts that a standard result is being put in for
    discounts: list[int] = field(default_factory=list)  # for lines of the library, which read easily
    cited: list[str] = field(default_factory=list)  # the standard results that were quoted without proof

    def copy(self) -> "Page":
        return Page(*(getattr(self, each.name).copy() for each in fields(self)))

    @property
    def lines(self) -> int:
        return sum(len(x.facts) for x in self.passages if isinstance(x, Statement))

    @property
    def cost(self) -> int:
        """How much there is to read."""
        chains = [x.facts for x in self.passages if isinstance(x, Statement)]
        sizes = (length(x[0].terms[0]) + sum(LINE_COST + length(y.terms[-1]) for y in x) for x in chains)
        return sum(sizes) - sum(self.discounts)


class Board:
    def __init__(self, claim: Claim, link: Link, prove: Callable[["Board", Fact], None]) -> None:
        if (found := response(claim)) is not None:
            claim, link = found.claim(claim), found.link(link)
        self.response = found
        self._typed: dict[Term, tuple[Scope, Term]] = {}  # each with the scope in which it was typed
        self.claim, self.link, self.scope, self._prove = claim, link, claim.scope, prove
        self.supposing = replace(claim.scope, assumptions=(*claim.scope.assumptions, *link.premises))
        instances = typical_instances(replace(claim, scope=self.supposing), outer_terms(link.conclusions))
        instances += [point.instance() for point in islice(Pool(claim, link).generic(), 1)]
        if not instances:
            raise NoWay
        graph = Graph(self.scope)
        self.points = [Point(graph, x.sizes, dict(x.values)) for x in instances]
        tied = self.scope.facts_depend_on(self.supposing.assumptions)
        self._draw([x for x in self.scope.variables if x.random and x.name not in tied])
        self.routine = Routine(self.scope, _unlike(claim, instances[0].sizes, instances[:2][-1].sizes))
        self.expander = Expander(self.routine)
        self.neat = self.expander.neat
        self.known = Known(Setting(claim, link, obligations(link)))
        self.page = Page()
        self.helpers: dict[Term, str] = {}  # each name of our own, and the sentence that brings it in
        self.described: set[Term] = set()  # the helpers of which nothing but that sentence is to be used
        self.steps: dict[Term, Term] = {}  # the change of each name that is differentiated in
        self.goals: list[Fact] = []  # those being proved, outermost first
        self.centring: dict[Size, Term] = {}  # the name of I - 1 1' / n, for each n that is summed over
        self.failed: set[Fact] = set()
        self.in_full: set[str] = set()  # the standard results that are to be proved, and not quoted
        self.work = 0
        self.names = self._names()

    def _names(self) -> list[Term]:
        """The defines that a calculation may put back: those of the claim first."""
        written = subterms(terms_of(map(self.renamed, [*self.link.conclusions, *self.link.premises])))
        variables = {x for x in subterms([*written, *self.scope.laws_behind(written)]) if x.op == "var"}
        others = [
            truly_named(Term("ref", (x.body,), x.name, x.body.shape), self.scope)
            for x in self.scope.definitions
            if x.body
        ]
        related = [x for x in others if all(y in variables for y in subterms([x]) if y.op == "var")]
        names = dict.fromkeys(
            [
                *(x for x in written if x.op == "ref"),
                *(x for x in related if length(meaning(x)) >= WORTH_NAMING),
            ]
        )
        return sorted(names, key=lambda name: not isinstance(name.value, str))

    def renamed(self, fact: Fact) -> Fact:
        fact = self.response.fact(fact) if self.response else fact
        return fact.with_terms(truly_named(term, self.scope) for term in fact.terms)

    # What is true.

    def seems(self, fact: Fact) -> bool:
        """Whether it holds at the instances. That suggests a step, and proves none."""
        if isinstance(fact, Relation) and fact.left.shape != fact.right.shape:
            return False
        return not any(fails_at(point, fact) or _is_vague(point, fact) for point in self.points)

    def degree(self, term: Term) -> float:
        """In the random vectors."""
        return degrees([term], self.scope)[term]

    def prove(self, fact: Fact) -> None:
        """Writes the lines that show it, by any method, or raises NoWay."""
        self._prove(self, fact)

    def prove_afresh(self, fact: Fact) -> None:
        """The goal in hand, once a method has written what it needs."""
        self.goals.pop()
        try:
            self.prove(fact)
        finally:
            self.goals.append(fact)

    def shows(self, fact: Fact) -> bool:
        with suppress(NoWay):
            self.prove(fact)
            return True
        return False

    def learn(self, fact: Fact, ground: str = "") -> None:
        self.page.facts.append(replace(fact, reason=ground))

    # Names.

    def typed(self, term: Term) -> Term:
        """As the user would have written it: a size that has become 1 changes the kinds of the products."""
        scope, typed = self._typed.get(term, (None, term))
        if scope is not self.scope:
            typed = type_term(untyped(replaced(term, _with_size)), self.scope, term.shape)
            self._typed[term] = self.scope, typed
        return typed

    def typed_fact(self, fact: Fact) -> Fact:
        return type_fact(fact.with_terms(untyped(replaced(x, _with_size)) for x in fact.terms), self.scope)

    def _unused(self, wishes: Iterable[str]) -> str:
        taken = {*self.scope.names, *self.scope.sizes}
        wishes = list(wishes)
        return next(x for x in (*wishes, *(f"{wishes[0]}{n}" for n in range(1, 100))) if x not in taken)

    def name(self, term: Term, wishes: Iterable[str], sentence: str = "") -> Term:
        """A name for a term: the user's own, if there is one. A new one is brought in at its first use."""
        for name, words in self.helpers.items():
            if sentence and name.args[0] == term and words == sentence.replace("@", name.value):
                return name
        if not sentence:
            met = [x for x in self.helpers if x not in self.described]
            if found := next((x for x in (*self.names, *met) if self.routine.alike(x, term)), None):
                return found
        name = Term("ref", (term,), self._unused(wishes), term.shape)
        self.scope = self.scope.declaring(Definition(name.value, untyped(term), term))
        self.helpers[name] = (
            sentence.replace("@", name.value) or f"Write {quoted(Relation('=', name, term))}."
        )
        if sentence:
            self.described.add(name)
        return name

    def variable(self, wishes: Iterable[str], shape: Shape, index_of: Size | None = None) -> Term:
        """A new free matrix, such as a differential, or a new index."""
        new = Variable(self._unused(wishes), shape, index_of=index_of)
        self.scope = self.scope.declaring(new)
        self._draw([new])
        return new.term

    def _draw(self, variables: Sequence[Variable]) -> None:
        """Values with nothing special about them, for names that no hypothesis restricts."""
        graph, draw, points = Graph(self.scope), Random(len(self.scope.variables)), []
        for point in self.points:
            values = dict(point.values)
            for variable in variables:
                rows, cols = (size.at(point.sizes) for size in variable.shape)
                entries = [1] if variable.index_of else draw.sample(range(1, 50 * rows * cols), rows * cols)
                values[variable.name] = fmpq_mat(rows, cols, entries)
            points.append(Point(graph, point.sizes, values))
        self.points = points

    # Writing.

    def idea(self, text: str) -> None:
        if text not in self.page.ideas:
            self.page.ideas.append(text)

    def hint(self, text: str) -> None:
        self.page.hints.append(text)

    def introduce(self, *terms: Term) -> None:
        for part in subterms(terms):
            if part in self.helpers and part not in self.page.introduced:
                self.page.introduced.add(part)
                self.page.passages.append(self.helpers[part])

    def say(self, text: str, *about: Term) -> None:
        self.introduce(*about)
        self.page.passages.append(text)

    def _as_read(self, fact: Fact) -> Fact:
        """With no size that a reader does not need. What is printed must read back as something true."""
        sized = [replaced(x, _with_size) for x in fact.terms]
        for form in (fact.with_terms(map(_unsized, fact.terms)), fact.with_terms(sized), fact):
            with suppress(Problem):
                again = type_fact(form.with_terms(map(untyped, form.terms)), self.scope)
                if [x.shape for x in again.terms] == [x.shape for x in fact.terms] and self.seems(again):
                    return form
        raise NoWay

    def put(self, facts: Sequence[Fact]) -> None:
        self.introduce(*terms_of(facts))
        lines = [self._as_read(replace(fact, reason=_without_itself(fact))) for fact in facts]
        if self.page.passages and _is_repeated(last := self.page.passages[-1], lines[0]):
            self.page.passages.pop()
            lines[:1] = last.facts
        for place in range(1, len(lines)):
            lines[place] = lines[place].with_terms([lines[place - 1].terms[-1], lines[place].terms[-1]])
        self.page.passages.append(Statement((tuple(lines),)))

    def write(self, chain: Chain, lead: str = "") -> None:
        if chain.steps:
            if lead:
                self.say(lead, *terms_of(chain.facts))
            self.put(chain.facts)

    def respell(self, old: Fact, new: Fact, also: str = "") -> bool:
        """Writes the last line anew, if it is this fact and stands by itself. `also` joins its reason."""
        last = self.page.passages[-1] if self.page.passages else ""
        if isinstance(last, str) or len(last.facts) > 1 or quoted(last.facts[0]) != quoted(old):
            return False
        self.page.passages.pop()
        self.state(new, "; ".join(filter(None, [last.facts[0].reason, also])))
        return True

    def state(self, fact: Fact, reason: str) -> None:
        self.put([replace(fact, reason=reason)])
