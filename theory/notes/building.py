"""One link of the notes as a claim, in a scope of its own that holds only what the link rests on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count

from theory.language import (
    ONE,
    Claim,
    Distribution,
    Document,
    Fact,
    Independence,
    Problem,
    Relation,
    Shape,
    Size,
    Statement,
    Term,
    Variable,
    builders,
    make_claim,
    subterms,
    terms_of,
)
from theory.language.inference import unknowns
from theory.language.operators import MOMENTS
from theory.language.properties import PROPERTIES
from theory.language.shapes import SizeNotGiven
from theory.notes import trees
from theory.notes.choosing import Choice
from theory.notes.grounds import Ground, carried, grounds_of
from theory.notes.interpreting import Reading, shape_link
from theory.notes.knowledge import COMPLEX, Knowledge, Meaning
from theory.notes.lowering import Lowering
from theory.notes.macros import Unreadable
from theory.notes.marks import is_written_with
from theory.notes.randomness import (
    check_conditions,
)
from theory.notes.shaping import Shapes
from theory.notes.symbols import Symbol

_OF_A_RING = ("name", "number", "add", "neg", "mul", "power", "identity", "zeros", "ones", "block")
_ANALYTIC = frozenset([*_OF_A_RING, "div", "inverse", "tr", "det", "kron", "exp"])
_OF_ANY_FIELD = frozenset(["invertible", "full rank", "diagonal", "idempotent"])


class Unsized(Unreadable):
    """The size of an I does not follow from its context."""


@dataclass(frozen=True, eq=False)
class Built:
    claim: Claim
    shapes: Shapes
    meanings: Mapping[str, Meaning]
    assuming: tuple[Fact, ...]
    lawless: tuple[str, ...]  # the random symbols whose mean or covariance is not known
    tall: frozenset[str]  # the sizes that count observations, and so exceed the others
    guessed: bool  # the reading rests on a guess, so a counterexample shows nothing
    reading: Reading
    grounds: tuple[Ground, ...]
    carried: tuple[Fact, ...]  # those of them that were said in another setting
    constants: tuple[Fact, ...]  # that it takes for fixed, though the text does not say so
    members: Mapping[str, str]  # for each vector of all the `x_i`, one of those
    written: Mapping[Term, Term]  # what each sum, entry and derivative of the claim was in the notes

    @property
    def written_facts(self) -> tuple[Fact, ...]:
        """Those of its claim, and any that they stand for."""
        return (*(self.claim.raw.facts if self.claim.raw else ()), *self.reading.shaped)


def build(knowledge: Knowledge, statement: Statement, reading: Reading) -> Built:
    """The claim that a raw statement makes under a reading. Raises Conflict or Unreadable."""
    if trees.has_odd_derivative(*terms_of(statement.facts)):
        raise Unreadable("it holds a derivative in something other than a symbol")
    if reading.without:
        meanings = knowledge.closure(terms_of(statement.facts))
        unproved = {
            name: Meaning() for name, each in meanings.items() if reading.without.intersection(each.guesses)
        }
        reading = replace(reading, instead=unproved)
    reading = _with_free_variables(knowledge, terms_of(statement.facts), reading)
    if size := reading.identity:
        parts = (
            tuple(trees.on_terms(fact, partial(trees.with_identity, size=size)) for fact in part)
            for part in statement.parts
        )
        statement = replace(statement, parts=tuple(parts))
    shapes, hypotheses = shape_link(knowledge, statement.facts, reading)
    shapes.prefer(reading.sizes)
    is_analytic = reading.is_formal and not hypotheses and _is_analytic(knowledge, statement.facts)
    _refuse_barred(knowledge, shapes.meanings, terms_of(statement.facts), is_analytic)
    if knowledge.marks or knowledge.marked:
        meant = (term for meaning in shapes.meanings.values() for term in meaning.terms)
        refuse_marks(knowledge, [*terms_of(statement.facts), *meant])
    try:
        return _Builder(knowledge, shapes, reading, [*statement.facts, *hypotheses]).build(
            statement, hypotheses
        )
    except SizeNotGiven as problem:
        raise Unsized(problem.message) from None
    except Problem as problem:
        raise Unreadable(problem.message) from None


def _as_law(means: Statement, family: str) -> Statement:
    subjects = tuple(fact.terms[0].args[0] for fact in means.facts)
    if family == "independent":
        return Statement(((Independence(subjects),),))
    return Statement(((Distribution(subjects[0], family, tuple(fact.terms[1] for fact in means.facts)),),))


def _with_free_variables(knowledge: Knowledge, terms: list[Term], reading: Reading) -> Reading:
    """The variable of a derivative has no definition, and the data do not depend on it."""
    variables = [trees.variable_of(term).value for term in subterms(terms) if term.op == "derivative"]
    if not variables:
        return reading
    data = [name for name in knowledge.closure(terms, reading.instead) if knowledge[name].response]
    return replace(reading, instead={**reading.instead, **dict.fromkeys([*variables, *data], Meaning())})


def refuse_marks(knowledge: Knowledge, terms: list[Term]) -> None:
    for term in subterms(terms):
        used = (mark for mark in sorted(knowledge.marks) if is_written_with(term, mark))
        if mark := knowledge.marked.get(term) or next(used, ""):
            raise Unreadable(
                f"the text gives {mark} a meaning of its own, which the claim language cannot say"
            )


def _is_analytic(knowledge: Knowledge, facts: Sequence[Fact]) -> bool:
    """Whether equations that hold of all real values hold of complex ones. A prime may conjugate."""
    for term in subterms(terms_of(facts)):
        if term.op not in _ANALYTIC and (term.op != "transpose" or is_written_with(term, "prime")):
            return False
        if term.op == "name" and not _OF_ANY_FIELD.issuperset(knowledge[term.value].properties):
            return False
    return True


def _refuse_barred(
    knowledge: Knowledge, meanings: Mapping[str, Meaning], terms: list[Term], is_analytic: bool
) -> None:
    parts = subterms([*terms, *(term for meaning in meanings.values() for term in meaning.terms)])
    applied = set(
        trees.names_in(
            *(part.args[0] for part in parts if part.op in ("mul", "power", "inverse", "transpose"))
        )
    )
    if not meanings and knowledge.barred and not knowledge.barred.endswith(COMPLEX):
        raise Unreadable(knowledge.barred)
    for name, meaning in meanings.items():
        entry = knowledge[name]
        for reason in filter(None, () if entry.pinned else (entry.barred, knowledge.barred)):
            if not (is_analytic and reason.endswith(COMPLEX)):
                raise Unreadable(reason)
        differences = knowledge.notation.symbol(name) == Symbol("Delta") and not (
            entry.kind or entry.properties
        )
        if (
            name in applied
            and (entry.function or differences)
            and not (meaning.terms or entry.firm or entry.pinned)
        ):
            raise Unreadable(f"`{name}` is a function, which the claim language cannot say")


class _Builder:
    choice: Choice  # once the terms are lowered

    def __init__(self, knowledge: Knowledge, shapes: Shapes, reading: Reading, facts: list[Fact]) -> None:
        self.knowledge, self.shapes, self.reading = knowledge, shapes, reading
        meant = [term for meaning in shapes.meanings.values() for term in meaning.terms]
        self.lowering = Lowering(shapes, [*terms_of(facts), *meant])
        self.families = self.lowering.families
        self.document = Document()
        self.meanings = dict(shapes.meanings)
        self.given: set[str] = set()  # what the moments are conditional on
        self.lawless: list[str] = []
        self.named: dict[str, Size] = {}
        self.size_names: set[str] = set()
        self.noise: Variable | None = None
        self.done: set[str] = set()
        self.spreads: list[Fact] = []  # the stated covariance of each vector that is `joint`

    def plain(self, term: Term) -> Term:
        """The term without the operators that only notes have."""

        def change(part: Term) -> Term:
            if part.op == "ones" and part.value is None:
                return replace(part, value=(self.shapes.of(part).rows,))
            if part.op == "zeros" and len(part.value) == 1:
                cols = self.shapes.of(part).cols
                return replace(part, value=(part.value[0], ONE if unknowns(cols) else cols))
            if part.op == "block" and part in self.shapes.cells:
                return trees.with_sized_zeros(part, self.shapes.cells[part])
            return part

        def finish(part: Term) -> Term:
            if part.op in MOMENTS and part.value:
                self.given.update(part.value)
                return replace(part, value=None)
            return part

        if trees.has_op(term, "ones", "zeros", "block"):
            term = trees.rewrite(term, change)
        return trees.rewrite(self.lowering.lower(term), finish)

    def meaning(self, name: str) -> Meaning:
        if name in self.families.members:
            return self.lowering.law(name)
        old = self.meanings.get(name) or Meaning()
        if not old.terms:
            return old
        body, mean, cov = (term and self.plain(term) for term in (old.body, old.mean, old.cov))
        return replace(old, body=body, mean=mean, cov=cov)

    @property
    def indices(self) -> dict[str, Size]:
        return {name: size for (_, size), name in self.families.indices.items()}

    def build(self, statement: Statement, hypotheses: list[Fact]) -> Built:
        written, taken = terms_of(statement.facts), list(hypotheses)
        bodies = [meaning.body for meaning in self.meanings.values() if meaning.body]
        check_conditions(self.knowledge, [*written, *terms_of(hypotheses), *bodies])
        parts = [[trees.on_terms(fact, self.plain) for fact in part] for part in statement.parts]
        hypotheses = [trees.on_terms(fact, self.plain) for fact in hypotheses]
        facts = [fact for part in parts for fact in part]
        used: dict[str, Meaning] = {}
        waiting = trees.names_in(*terms_of([*facts, *hypotheses]))
        while waiting:
            if (name := waiting.pop()) not in used:
                used[name] = self.meaning(name)
                waiting += trees.names_in(*used[name].terms)
        self.meanings = used
        terms = [
            *terms_of([*facts, *hypotheses]),
            *(term for meaning in used.values() for term in meaning.terms),
        ]
        self.name_sizes(terms)
        self.choice = Choice(self.knowledge, self.reading, self.families, used, self.size_names, self.given)
        columns = {name for name in used if self.shape(name).cols == ONE}
        self.choice.choose(terms_of([*facts, *hypotheses]), columns)
        for name in trees.names_in(*terms_of([*facts, *hypotheses])):
            self.declare(name)
        self.document.add_assumptions(trees.on_terms(fact, self.sized) for fact in hypotheses)
        self.document.add_assumptions(self.spreads)
        raw = Statement(
            tuple(tuple(trees.on_terms(f, self.sized) for f in part) for part in parts), statement.arrows
        )
        if self.reading.law:
            raw = _as_law(raw, self.reading.law)
        claim = make_claim("", raw, self.document.scope)
        if claim.problem:
            raise claim.problem
        if any(term.op == "det" and term.args[0].shape.is_scalar for term in claim.terms):
            raise Unreadable("its bars may be a determinant or an absolute value")
        if any(
            term.op == "pinv" and term.shape.is_scalar and term.args[0].op == "add" for term in claim.terms
        ):
            raise Unreadable("its `^+` may be a positive part")
        if "an order" in self.knowledge.marks and claim.statement:
            orders = (fact for fact in claim.statement.facts if isinstance(fact, Relation) and fact.op != "=")
            if not all(fact.left.shape.is_scalar for fact in orders):
                raise Unreadable(
                    "the text compares matrices entry by entry, which the claim language cannot say"
                )
        guesses, grounds = self.choice.independence(claim)
        inlined = [term.value for term in self.lowering.written.values() if term.op == "name"]
        meanings = [*used.values(), *(self.shapes.meanings[name] for name in inlined)]
        guesses[:0] = [*self.reading.assuming, *(fact for each in meanings for fact in each.guesses)]
        guesses += self.choice.uncorrelated_members(claim)
        ties = [
            Relation("=", builders.named(name), builders.named(f"a part of {whole.value}"))
            for name, whole in self.families.twins.items()
        ]
        assuming = tuple(dict.fromkeys(trees.on_terms(fact, trees.shown) for fact in (*guesses, *ties)))
        members = [*map(self.choice.member, used), *inlined]
        stated = {name: self.shapes.meanings.get(name, Meaning()) for name in members}
        grounds[:0] = grounds_of(self.knowledge, claim, stated, taken, guesses)
        guessed = self.families.guessed
        oblong = [name for name in used if name in self.knowledge.oblong and used[name].body is None]
        tall = frozenset(
            size
            for name in oblong
            if len(self.shape(name).rows.names) == 1
            for size in self.shape(name).rows.names
        )
        tall -= {size for name in oblong for size in self.shape(name).cols.names}
        return Built(
            claim,
            self.shapes,
            used,
            assuming,
            tuple(self.lawless),
            tall,
            guessed,
            self.reading,
            tuple(grounds),
            tuple(dict.fromkeys(carried(self.knowledge, grounds))),
            tuple(self.choice.unstated_constants()),
            self.families.members,
            self.lowering.written,
        )

    def name_sizes(self, terms: list[Term]) -> None:
        """Gives each size that is still unknown a name of its own."""
        sizes = [size for name in self.meanings for size in self.shapes.found.get(name, ())]
        sizes += self.indices.values()
        sizes += [
            size
            for term in subterms(terms)
            if term.op in ("identity", "zeros", "ones")
            for size in term.value or ()
        ]
        sizes = [self.shapes.sizes.size(size) for size in sizes]
        taken = {
            *self.meanings,
            *self.knowledge.notation.sizes,
            *(name for size in sizes for name in size.names),
        }
        fresh = (name for number in count(1) if (name := f"d{number}") not in taken)
        for size in sizes:
            for unknown in unknowns(size):
                if unknown not in self.named:
                    self.named[unknown] = Size.of(next(fresh))
        self.size_names = {name for size in sizes for name in self.size(size).names}
        self.document.scope = replace(self.document.scope, sizes=tuple(sorted(self.size_names)))

    def size(self, size: Size) -> Size:
        size = self.shapes.sizes.size(size)
        return size.substitute(self.named) if unknowns(size) else size

    def shape(self, name: str) -> Shape:
        return Shape(*map(self.size, self.shapes.found.get(name, (ONE, ONE))))

    def sized(self, term: Term) -> Term:
        def change(part: Term) -> Term:
            if part.op in ("identity", "zeros", "ones") and part.value:
                return replace(part, value=tuple(map(self.size, part.value)))
            if (
                part.op == "name"
                and part.value in self.shapes.sizes.solved
                and self.shape(part.value).is_scalar
            ):
                return builders.size_term(self.size(Size.of(part.value)))
            return part

        return trees.rewrite(term, change)

    def helper(self, name: str, shape: Shape, *properties: str) -> Term:
        self.document.add_variable(Variable(name, shape, properties))
        return builders.named(name)

    def declare(self, name: str) -> None:
        if name in self.done:
            return
        self.done.add(name)
        meaning, shape = self.meanings[name], self.shape(name)
        if name in self.indices:
            self.document.add_variable(Variable(name, shape, index_of=self.size(self.indices[name])))
            return
        is_size = name in self.size_names or (meaning.body is None and name in self.shapes.sizes.solved)
        if shape.is_scalar and is_size:
            self.families.guessed |= meaning.body is not None  # a size can have no definition
            return
        if meaning.body is not None or name in self.choice.random:
            for other in trees.names_in(*meaning.terms):
                self.declare(other)
        if meaning.body is not None:
            self.document.add_definition(name, self.sized(meaning.body))
        elif name in self.choice.random:
            self.declare_random(name, meaning, shape)
        else:
            self.document.add_variable(Variable(name, shape, tuple(self.properties(name, shape))))

    def declare_random(self, name: str, law: Meaning, shape: Shape) -> None:
        if law.mean is None or law.cov is None:
            self.lawless.append(name)
        mean = self.sized(law.mean) if law.mean else self.helper(f"mean_{name}", shape)
        if name in self.choice.joint:
            # Vectors without a law may be correlated in any way, so they share one source of noise.
            if self.noise is None:
                zero = Term("zeros", value=(Size.of("d0"), ONE))
                self.noise = Variable("noise_", Shape.of("d0", 1), (), zero, Term("identity"))
                self.document.add_variable(self.noise)
            root = self.helper(f"root_{name}", Shape(shape.rows, self.noise.shape.rows))
            self.document.add_definition(
                name, builders.applied("add", mean, builders.chained([root, builders.named("noise_")]))
            )
            if law.cov is not None:
                spread = builders.chained([root, builders.primed(root)])
                self.spreads.append(Relation("=", self.sized(law.cov), spread))
            return
        square = Shape(shape.rows, shape.rows)
        properties = ["positive semidefinite"]
        if name in self.families.members and self.reading.uncorrelated:
            properties.append("diagonal")
        cov = self.sized(law.cov) if law.cov else self.helper(f"cov_{name}", square, *properties)
        self.document.add_variable(Variable(name, shape, (), mean, cov, law.normal))

    def properties(self, name: str, shape: Shape) -> Iterator[str]:
        """Those of a symbol's stated properties that its shape allows."""
        entry, symbol = self.knowledge[name], self.knowledge.notation.symbol(name)
        if (
            shape.is_scalar
            and (symbol.letter == "sigma" or name in ("n", "N", "pi"))
            and not entry.properties
            and not entry.pinned
            and not entry.doubts("positive")
            and not entry.arbitrary
        ):
            yield "positive"
        for said in entry.properties:
            if (name, said) in self.reading.doubted:
                continue
            if said == "full rank":
                if shape.is_square:
                    yield "invertible"
                elif name in self.knowledge.oblong and symbol.letter != "H":
                    yield "full column rank"
            elif said == "orthogonal" and not shape.is_square:
                if shape.cols != ONE:
                    yield "orthonormal columns"
            elif PROPERTIES[said].said_of.fits(shape):
                yield said
