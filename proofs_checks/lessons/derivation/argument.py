"""The argument for the conclusions of one link: chains for equations, squares for orders, and their asides."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from proofs_checks.kernel import Rejected
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.rules import Theorem, evident
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO, Judgement
from proofs_checks.lessons.derivation import squares as sos
from proofs_checks.lessons.derivation.calculation import Stage, meeting, simplified
from proofs_checks.lessons.derivation.chains import LONGEST_TERM, Chain, extend
from proofs_checks.lessons.derivation.equations import Equations, Rule, as_equations, sides
from proofs_checks.lessons.derivation.folding import Folder, Unreadable
from proofs_checks.lessons.derivation.moments import moment_reasons, opened, outermost, without_risks
from proofs_checks.lessons.derivation.record import Record
from proofs_checks.lessons.derivation.signs import Signs
from proofs_checks.lessons.derivation.wording import Reason, law_title, listed, said, since
from proofs_checks.lessons.examples import gap
from proofs_checks.lessons.trees import is_zero, number, product, untyped
from theory.language import Fact, Problem, Property, Relation, Term, show, type_term

Item = Chain | Fact
FAILURES = (Unreadable, Rejected, Problem)
DEPTH = 3  # of asides within asides
MOST_ASIDES = 5


class Argument:
    """Gathers `items`, each after those that it cites."""

    def __init__(self, record: Record) -> None:
        self.record, self.scope, self.poly = record, record.claim.scope, record.translator.poly
        self.folder, self.equations, self.signs = Folder(record), Equations(record), Signs(record)
        self.items: list[Item] = []
        self._values: dict[Term, Term] = {}  # of the moments worked out so far
        self._shown: set[Judgement] = set()
        self._depth = self._asides = 0

    def conclude(self, fact: Fact) -> None:
        """Adds the lines for one fact. If they cannot be written, one line names all that its proof uses."""
        before = list(self.items), dict(self._values), set(self._shown)
        judgements = self.record.translator.judgements(fact)
        try:
            self._conclude(fact, judgements)
        except FAILURES:
            self.items, self._values, self._shown = before
            self._state(fact, self.record.summary(*judgements))
        self._shown.update(judgements)

    def _state(self, fact: Fact, reason: str) -> None:
        self.items.append(replace(fact, reason=reason))

    def _conclude(self, fact: Fact, judgements: list[Judgement]) -> None:
        givens = self.record.givens
        if all(x in givens for x in judgements):
            facts = [givens[x] for x in judgements]
            self._state(fact, "by hypothesis" if facts[0] == fact else since(facts))
        elif equations := as_equations(fact, self.scope):
            for equation in equations:
                self._equation(equation)
            if isinstance(fact, Property):
                self._state(fact, f"{listed(map(show, equations))}, from above")
        elif judgements[0].kind == SEMIDEFINITE:
            self._order(fact, judgements)
        elif judgements[0].kind == INVERTIBLE:
            self._state(fact, self.invertibility(fact, judgements[0]))
        else:
            raise Unreadable

    # Moments.

    def _value(self, moment: Term) -> Term:
        if moment not in self._values:
            chain = Chain(moment, aside=True)
            stage = simplified(self.equations, self.poly(moment))
            extend(chain, self.folder, stage, moment_reasons(moment, self.scope))
            self.items.append(chain)
            self._values[moment] = untyped(chain.end)
        return self._values[moment]

    def _opening(self, term: Term) -> tuple[Chain, Poly, list[Reason]]:
        """A chain from a term, the polynomial without moments that comes next, and why it does."""
        chain, moments = Chain(term), outermost(term)
        if not moments:
            return chain, self.poly(term), []
        basic, reasons = without_risks(term, self.scope)
        if reasons and len(moments) == 1:
            chain.then(basic, *reasons)
            reasons = []
        moments = outermost(basic)
        plain = [x for x in moments if all(arg.op == "var" for arg in x.args)]
        if (len(moments) == 1 and moments[0] not in self._values) or moments == plain:
            reasons += [x for moment in moments for x in moment_reasons(moment, self.scope)]
            return chain, self.poly(basic), reasons
        value = type_term(opened(basic, {x: self._value(x) for x in moments}), self.scope, term.shape)
        return chain, self.poly(value), [*reasons, Reason(f"{listed(map(show, moments), 4)} from above")]

    # Equations.

    def _routes(self, left: Poly, right: Poly, goal: Poly) -> Iterator[Sequence[Rule]]:
        """Growing sets of the certificate's equations, without any that is the goal itself."""
        yield ()
        same = (goal, -goal, goal.T, -goal.T, left - right, right - left)
        known = self.record.theorems.get(Judgement(ZERO, goal))
        earlier = set(self.record.ancestry(known)) if known and self._depth else None
        laws = [x for x in self.equations.laws if earlier is None or x.theorem in earlier]
        if laws:
            yield laws
        derived = [x for x in self.equations.derived if earlier is None or x.theorem in earlier]
        if derived := [x for x in derived if x.theorem and self.record.plain(x.theorem.poly) not in same]:
            yield [*laws, *derived]

    def _linked(
        self,
        first: tuple[Chain, Poly, list[Reason]],
        last: tuple[Chain, Poly, list[Reason]],
        extra: Sequence[Rule],
    ) -> Chain | None:
        """The first chain, taken on to the start of the last."""
        stages = meeting(self.equations, first[1], last[1], extra)
        if stages is None:
            return None
        for (chain, _, reasons), stage in zip((first, last), stages, strict=True):
            self._support_rules(stage)
            extend(chain, self.folder, stage, reasons)
        first[0].join(last[0])
        return first[0]

    def _equation(self, fact: Relation) -> None:
        first, last = self._opening(fact.left), self._opening(fact.right)
        goal = self.poly(fact.left) - self.poly(fact.right)
        for extra in self._routes(first[1], last[1], goal):
            if chain := self._linked(first, last, extra):
                chain.aside = self._depth > 0
                self.items.append(chain if chain.steps else replace(fact, reason="the sides are the same"))
                return
            if not extra and self._by_clearing(fact, first[1], last[1]):
                return
        raise Unreadable

    def _by_clearing(self, fact: Relation, left: Poly, right: Poly) -> bool:
        """Multiplies both sides by matrices whose inverses start or end their terms."""
        if outermost(fact.left) or outermost(fact.right):
            return False
        one = left.algebra.number(1)
        starts, ends = self._outer_inverses(left, right), self._outer_inverses(left.T, right.T)
        pairs = [(M, one) for M in starts] + [(one, N.T) for N in ends]
        for M, N in (pairs + [(M, N.T) for M in starts for N in ends])[:6]:
            before, after = ([] if x is one else [self.folder.term(x)] for x in (M, N))
            halves = []
            for term, poly in ((fact.left, M * left * N), (fact.right, M * right * N)):
                raw = number(0) if is_zero(term) else product([*before, untyped(term), *after])
                halves.append(
                    (Chain(self.folder.typed(raw, poly), aside=self._depth > 0), poly, list[Reason]())
                )
            halves.sort(key=lambda half: -len(half[1].terms))
            if chain := self._linked(halves[0], halves[1], ()):
                ways = [f"{show(x)} on the left" for x in before] + [f"{show(x)} on the right" for x in after]
                self.items.append(chain)
                self._state(fact, f"cancel the invertible {listed(ways)}")
                return True
        return False

    def _outer_inverses(self, *polys: Poly) -> list[Poly]:
        """The invertible matrices whose inverses start terms, those of the side with fewer terms first."""
        atoms, found = polys[0].algebra.atoms, []
        for poly in sorted(polys, key=lambda poly: len(poly.terms)):
            for scalars, word in poly.terms:
                found += [atoms[x].args[0] for x in word[:1] + scalars if atoms[x].kind == "pinv"]
        return [M for M in dict.fromkeys(found) if M in self.record.invertible][:2]

    # Asides.

    def _support_rules(self, stage: Stage) -> None:
        for rule in (rule for each in stage.path for rule in each.rules):
            if rule.theorem and rule.ground == "from above":
                self._aside(rule.theorem, needed=True)
            elif rule.theorem:
                self._premises(rule.theorem)

    def _premises(self, theorem: Theorem) -> None:
        for premise in self.record.origins[theorem].premises:
            with suppress(*FAILURES):
                self._aside(premise)

    def _fact(self, theorem: Theorem) -> Fact:
        poly = self.record.plain(theorem.poly)
        if theorem.kind == INVERTIBLE:
            return Property(self.folder.shown(poly), "nonzero" if poly.is_scalar else "invertible")
        if theorem.kind == ZERO:
            return Relation("=", *map(self.folder.shown, sides(poly)))
        return Relation(">=", self.folder.shown(poly), self.folder.shown(poly.like({})))

    def _aside(self, theorem: Theorem, needed: bool = False) -> None:
        """A line for a theorem that another rests on, with its own argument while there is room."""
        judgement = Judgement(theorem.kind, self.record.plain(theorem.poly))
        if judgement in self._shown or judgement in self.record.givens or evident(judgement):
            return None
        if theorem.kind == INVERTIBLE or theorem.cases or (self._asides >= MOST_ASIDES and not needed):
            return None
        fact = self._fact(theorem)
        if len(show(fact)) > 2 * LONGEST_TERM:
            raise Unreadable
        self._shown.add(judgement)
        self._asides += 1
        for same in (judgement, *self.record.translator.judgements(fact)):
            self.record.theorems.setdefault(same, theorem)
        if self._depth >= DEPTH or self._asides > MOST_ASIDES:
            return self._state(fact, self.record.summary(theorem.judgement))
        self._depth += 1
        self.conclude(fact)
        self._depth -= 1
        return None

    # Orders.

    def _order(self, fact: Fact, judgements: list[Judgement]) -> None:
        term = fact.term if isinstance(fact, Property) else gap(fact)
        term = type_term(untyped(term), self.scope, term.shape)
        zero = type_term(number(0), self.scope, term.shape)
        strict = len(judgements) > 1
        if (sign := self.signs.sign(term)) and sign.strict >= strict and not outermost(term):
            return self._state(fact, at_sight(term, sign.grounds))
        chain, poly, opening = self._opening(term)
        stage = simplified(self.equations, poly)
        with suppress(*FAILURES):
            if (sign := self.signs.sign(self.folder.shown(stage.poly))) and sign.strict >= strict:
                extend(chain, self.folder, stage, opening)
                last = self.folder.shown(stage.poly)
                chain.join(Chain(last))
                chain.then(zero, Reason(at_sight(last, sign.grounds)), op=">" if strict else ">=")
                return self._close(chain, fact, "")
        chain = self._as_squares((chain, poly, opening), stage, judgements[0], zero)
        return self._close(chain, fact, self.invertibility(None, judgements[1]) if strict else "")

    def _close(self, chain: Chain, fact: Fact, invertibility: str) -> None:
        """Adds a chain from a gap to 0, and the fact too if the chain does not say all of it."""
        chain.aside = self._depth > 0
        self.items.append(chain)
        if invertibility:
            self._state(fact, f"the gap is semidefinite, and invertible {invertibility}")

    def _as_squares(
        self, first: tuple[Chain, Poly, list[Reason]], stage: Stage, goal: Judgement, zero: Term
    ) -> Chain:
        record = self.record
        if goal not in record.theorems:
            raise Unreadable
        theorem = record.theorems[goal]
        squares = sos.merged(
            sos.squares_of(record, theorem), lambda Z: simplified(self.equations, record.plain(Z)).poly
        )
        term, poly = sos.written(self.folder, squares, goal.poly)
        if len(show(term)) > 2 * LONGEST_TERM:
            raise Unreadable
        bases = list(dict.fromkeys(base for square in squares for base in square.bases))
        alone = len(squares) == 1 and squares[0].Z is None and not squares[0].traced and len(bases) == 1
        reason = self._law(bases[0]) if alone else self._grounds(bases, len(squares))
        last = Chain(term), poly, list[Reason]()
        routes = self._routes(first[1], poly, first[1] - poly)
        chain = next(filter(None, (self._linked(first, last, extra) for extra in routes)), None)
        if chain is None:
            chain = first[0]
            extend(chain, self.folder, stage, first[2])
            chain.then(term, Reason(f"multiply out, {record.summary(goal)}".removesuffix(", multiply out")))
        if chain.steps:
            chain.steps[-1] = chain.steps[-1]._replace(kept=True)
        chain.then(zero, Reason(reason), op=">=")
        return chain

    def _law(self, theorem: Theorem) -> str:
        """The reason for a semidefinite matrix that is no sum of squares, after lines for its premises."""
        origin = self.record.origins[theorem]
        if not origin.law:
            return self.record.summary(theorem.judgement)
        self._premises(theorem)
        givens = [
            self.record.givens[x.judgement] for x in origin.premises if x.judgement in self.record.givens
        ]
        return ", ".join(filter(None, [f"by {law_title(origin.args[0])}", since(givens)]))

    def _grounds(self, bases: list[Theorem], count: int) -> str:
        """Why a sum of squares is semidefinite: what is known of the matrices in their middles."""
        grounds: list[str] = []
        for base in bases:
            fact = self._fact(base)
            if sign := self.signs.sign(fact.terms[0]):
                grounds += map(said, sign.grounds)
            else:
                self._aside(base, needed=True)
                grounds.append(show(fact))
        text = "a square" if count == 1 else "a sum of squares"
        return f"{text}, since {listed(grounds)}" if grounds else text

    # Inverses.

    def invertibility(self, fact: Fact | None, judgement: Judgement) -> str:
        """Why a matrix is invertible: at sight, by its inverse, or by what the certificate uses."""
        with suppress(*FAILURES):
            own = isinstance(fact, Property) and self.poly(fact.term) == judgement.poly
            term = fact.terms[0] if fact and own else self.folder.shown(judgement.poly)
            if judgement in self.record.givens:
                return since([self.record.givens[judgement]])
            if (sign := self.signs.sign(term)) and sign.strict and fact:
                adjective = "positive" if term.shape.is_scalar else "positive definite"
                return ", ".join(
                    filter(None, [f"{'it' if own else show(term)} is {adjective}", since(sign.grounds)])
                )
            if grounds := self.signs.invertible(term):
                return since(grounds)
        return self.record.summary(judgement)


def at_sight(term: Term, grounds: list[Fact]) -> str:
    while term.op == "ref":
        term = term.args[0]
    form = {"add": "a sum of semidefinite terms", "mul": "a square", "scale": "a square"}.get(term.op, "")
    return ", ".join(filter(None, [form, since(grounds)])) or "it cannot be negative"
