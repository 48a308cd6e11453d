"""The argument for the conclusions of one link: chains for equations, squares for orders, and asides."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from proofs_checks.algebra.calculation import Rewritten, meeting, simplified
from proofs_checks.algebra.equations import Equations, Replacement, as_equations, as_sides
from proofs_checks.algebra.folding import FAILURES, Folder, Unwritable
from proofs_checks.algebra.replacing import size
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.rules import Theorem, evident
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO, Judgement
from proofs_checks.lessons.derivation.chaining import LONGEST_TERM, Draft, cited, extend
from proofs_checks.lessons.derivation.distributions import Laws
from proofs_checks.lessons.derivation.existence import why_invertible
from proofs_checks.lessons.derivation.reasons import Reason, phrase, since
from proofs_checks.lessons.derivation.record import DERIVED, Origin, Record, is_covariance
from proofs_checks.lessons.derivation.risks import moment_reasons, opened, outermost, without_risks
from proofs_checks.lessons.derivation.signs import Signs
from proofs_checks.lessons.derivation.summands import Summand, Writer, squares_of
from proofs_checks.lessons.derivation.witnesses import taken
from proofs_checks.lessons.prose import listed
from theory.language import (
    Distribution,
    Fact,
    Independence,
    Property,
    Quantified,
    Relation,
    Term,
    show,
    type_fact,
    type_term,
)
from theory.language.builders import flattened, gap, is_zero, named, number, product, rebuilt, untyped

Item = Draft | Fact
DEPTH = 2  # of asides within asides
MOST_ASIDES = 5
LONGEST_SQUARES = 600  # characters of a sum of squares that is written out
MOST_CLEARED, MOST_CLEARINGS = 2, 5  # inverses on each side that may be multiplied away, and ways to do it
SMALL_EQUATION = 12  # the largest of the certificate's that an aside may cite in turn


class ChainStart(NamedTuple):
    """The start of a chain, the polynomial that it comes to next, and the reasons for that step."""

    chain: Draft
    poly: Poly
    reasons: Sequence[Reason] = ()


class Argument:
    """Gathers `items`, each after those that it cites."""

    def __init__(self, record: Record) -> None:
        self.record, self.scope, self.poly = record, record.claim.scope, record.translator.poly
        self.folder, self.equations, self.signs = Folder(record), Equations(record), Signs(record)
        self.items: list[Item] = []
        self._values: dict[Term, Term] = {}  # of the moments worked out so far
        self._bases: dict[Theorem, Poly] = {}  # of the hypotheses on moments worked out so far
        self._shown: set[Judgement] = set()
        self._depth = self._asides = 0
        self.is_whole = True  # no step has been left to the kernel

    def conclude(self, fact: Fact) -> None:
        """Adds the lines for one fact. If they cannot be written, one line names all that its proof uses."""
        if not self._depth:
            self.record.refill()
        if isinstance(fact, Quantified) and fact not in self.record.hypotheses:
            judgements = self.record.translator.judgements(fact)
            reason = self.record.summary(*judgements)
            if chosen := taken(self.record, self.folder, judgements):
                self._state(fact, f"{chosen}: {reason}")
                return
        before = list(self.items), dict(self._values), dict(self._bases), set(self._shown)
        judgements = self.record.goals_of(fact)
        try:
            self._conclude(fact, judgements)
        except FAILURES:
            self.items, self._values, self._bases, self._shown = before
            self._state(fact, self.record.summary(*judgements))
            self.is_whole = False
        self._shown.update(judgements)

    def _state(self, fact: Fact, reason: str) -> None:
        self.items.append(replace(fact, reason=reason))

    def _add(self, chain: Draft) -> None:
        chain.aside |= self._depth > 0
        self.items.append(chain)

    def _conclude(self, fact: Fact, judgements: list[Judgement]) -> None:
        givens = self.record.givens
        if all(x in givens for x in judgements):
            facts = [givens[x] for x in judgements]
            self._state(fact, "by hypothesis" if facts[0] == fact else since(facts))
        elif isinstance(fact, Distribution | Independence):
            self._law(fact, judgements)
        elif equations := as_equations(fact, self.scope):
            for equation in equations:
                self._equation(equation)
            if isinstance(fact, Property) and not self._depth:
                self._state(fact, "from above")
        elif judgements[0].kind == SEMIDEFINITE:
            self._order(fact, judgements)
        elif judgements[0].kind == INVERTIBLE:
            self._state(fact, why_invertible(self.record, judgements[0], fact))
        else:
            raise Unwritable

    def _law(self, fact: Fact, judgements: list[Judgement]) -> None:
        laws = Laws(self.record, self.folder, self.equations)
        if parts := laws.parts(fact):
            self.items += parts
            grounds = since(self.record.hypotheses_of(*judgements))
            return self._state(fact, phrase(laws.theorem(fact), grounds))
        if moments := laws.moments(fact):
            with suppress(*FAILURES):
                for moment in moments:
                    self._equation(moment)
                return self._state(fact, laws.theorem(fact))
        return self._state(fact, phrase(laws.theorem(fact), self.record.summary(*judgements, otherwise="")))

    # Moments.

    def _value(self, moment: Term) -> Term:
        if moment not in self._values:
            chain = Draft(moment, aside=True)
            stage = simplified(self.equations, self.poly(moment))
            extend(chain, self.folder, stage, moment_reasons(moment, self.scope))
            self._add(chain)
            self._values[moment] = self.folder.term(stage.poly)
        return self._values[moment]

    def _side(self, term: Term) -> ChainStart:
        """Takes the moments out of a term, in asides where there are several."""
        chain, moments = Draft(term), outermost(term)
        if not moments:
            return ChainStart(chain, self.poly(term))
        basic, reasons = without_risks(term, self.scope)
        if reasons and len(moments) == 1:
            chain.then(basic, *reasons)
            reasons = []
        moments = outermost(basic)
        declared = all(x.op != "Bias" and arg.op == "var" for x in moments for arg in x.args)
        if declared or (len(moments) == 1 and moments[0] not in self._values):
            reasons += [x for moment in moments for x in moment_reasons(moment, self.scope)]
            return ChainStart(chain, self.poly(basic), reasons)
        value = type_term(opened(basic, {x: self._value(x) for x in moments}), self.scope, term.shape)
        return ChainStart(chain, self.poly(value), [*reasons, Reason("substitute from above")])

    # Equations.

    def _routes(self, goal: Poly, *same: Poly) -> Iterator[Sequence[Replacement]]:
        """Growing sets of the certificate's equations. A goal may not be cited for itself."""
        yield ()
        known = self.record.theorems.get(Judgement(ZERO, goal))
        earlier = set(self.record.ancestry(known)) if known and self._depth else set(self.record.origins)
        if laws := [x for x in self.record.laws if x.theorem in earlier]:
            yield laws
        barred = {y for x in (goal, *same) for y in (x, -x, x.T, -x.T)}
        small = float("inf") if self._depth == 0 else SMALL_EQUATION
        derived = [x for x in self.record.derived if x.theorem in earlier and size(x.left - x.right) <= small]
        if derived := [x for x in derived if x.theorem and self.record.plain(x.theorem.poly) not in barred]:
            yield [*laws, *derived]

    def _linked(self, first: ChainStart, last: ChainStart, extra: Sequence[Replacement]) -> Draft | None:
        """The first chain, taken on to the start of the last."""
        stages = meeting(self.equations, first.poly, last.poly, extra)
        if stages is None:
            return None
        for side, stage in zip((first, last), stages, strict=True):
            self._support(stage)
            extend(side.chain, self.folder, stage, side.reasons)
        first.chain.join(last.chain)
        return first.chain

    def _equation(self, fact: Relation) -> None:
        first, last = self._side(fact.left), self._side(fact.right)
        goal = self.poly(fact.left) - self.poly(fact.right)
        theorem = self.record.theorems.get(Judgement(ZERO, goal))
        law = theorem and self.record.sole_law(theorem)
        for extra in self._routes(goal, first.poly - last.poly):
            if extra and law and not outermost(fact.left) + outermost(fact.right):
                break
            if chain := self._linked(first, last, extra):
                return self._add(chain) if chain.steps else self._state(fact, "the sides are the same")
            if not extra and self._by_clearing(first, last):
                return None
        if not law:
            raise Unwritable
        return self._state(fact, self._by_law(law))

    def _by_clearing(self, first: ChainStart, last: ChainStart) -> bool:
        """Multiplies both sides by matrices whose inverses start or end their terms."""
        left, right, one = first.poly, last.poly, self.record.algebra.number(1)
        starts = self._outer_inverses(left, right)
        ends = [N.T for N in self._outer_inverses(left.T, right.T) if not N.is_scalar]
        pairs = [(M, one) for M in starts] + [(one, N) for N in ends] + [(M, N) for M in starts for N in ends]
        for M, N in pairs[:MOST_CLEARINGS]:
            before, after = ([] if x is one else [self.folder.term(x)] for x in (M, N))
            terms = [self.folder.shown(x.poly) if x.reasons else x.chain.end for x in (first, last)]
            halves = []
            for term, poly in zip(terms, (M * left * N, M * right * N), strict=True):
                raw = number(0) if is_zero(term) else product([*before, untyped(term), *after])
                halves.append(
                    ChainStart(Draft(self.folder.typed(raw, poly), aside=bool(first.reasons)), poly)
                )
            halves.sort(key=lambda half: -len(half.poly.terms))
            if chain := self._linked(halves[0], halves[1], ()):
                ways = [f"{show(x)} on the left" for x in before] + [f"{show(x)} on the right" for x in after]
                for side, term in zip((first, last), terms, strict=True):
                    side.chain.then(term, *side.reasons)
                first.chain.then(terms[1], Reason(f"from above, cancelling the invertible {listed(ways)}"))
                first.chain.join(last.chain)
                self._add(chain)
                self._add(first.chain)
                return True
        return False

    def _outer_inverses(self, *polys: Poly) -> list[Poly]:
        """The invertible matrices whose inverses start terms, those of the side with fewer terms first."""
        atoms, found = polys[0].algebra.atoms, []
        for poly in sorted(polys, key=lambda poly: len(poly.terms)):
            for scalars, word in poly.terms:
                found += [atoms[x].args[0] for x in word[:1] + scalars if atoms[x].kind == "pinv"]
        return [M for M in dict.fromkeys(found) if M in self.record.invertible][:MOST_CLEARED]

    # Asides.

    def _support(self, stage: Rewritten) -> None:
        """Lines for the equations of the certificate that a calculation cites, or for their premises."""
        for rule in (rule for each in stage.path for rule in each.rules):
            if rule.theorem and rule.ground == DERIVED:
                self._aside(rule.theorem, needed=True)
            elif rule.theorem:
                self._by_law(rule.theorem)

    def _by_law(self, theorem: Theorem) -> str:
        """The reason for one use of a law, after lines for those of its premises that are not plain."""
        origin = self.record.origins[theorem]
        if not origin.law:
            return self.record.summary(theorem.judgement)
        grounds: list[Fact] = []
        if origin.premises:
            for value in origin.args[3].values():
                with suppress(*FAILURES):
                    self.folder.remember(self.record.plain(value))
        waiting = {Judgement(x.kind, self.record.plain(x.poly)): x for x in origin.premises}
        for fact in self._as_stated(origin):
            judgements = self.record.translator.judgements(fact)
            theorems = {x: waiting[x] for x in judgements if x in waiting and x not in self.record.givens}
            if len(theorems) == len(judgements) and not self._grounds_at_sight(fact):
                self._digress(fact, theorems)
        for judgement, premise in waiting.items():
            with suppress(*FAILURES):
                grounds += [] if judgement in self._shown else self._grounds(premise, needed=False)
        return phrase(f"by {origin.title}", since(grounds))

    def _as_stated(self, origin: Origin) -> Iterator[Fact]:
        """The premises of a law in its own form, with the matrices that it is applied to."""
        law, link, _, values = origin.args[:4]
        for premise in law.statement.links[link].premises:
            with suppress(*FAILURES):
                terms = {named(x): self.folder.term(self.record.plain(value)) for x, value in values.items()}
                sides = (flattened(rebuilt(untyped(side), terms.get)) for side in premise.terms)
                fact = type_fact(premise.with_terms(sides), self.scope)
                self.record.translator.judgements(fact)
                yield fact

    def _grounds_at_sight(self, fact: Fact) -> bool:
        is_order = self.record.translator.judgements(fact)[0].kind == SEMIDEFINITE
        return is_order and self.signs.sign(self._gap(fact)[0]) is not None

    def _grounds(self, theorem: Theorem, needed: bool) -> list[Fact]:
        """The hypotheses from which a theorem holds at sight. Otherwise it gets lines, and is its own."""
        if given := self.record.givens.get(theorem.judgement):
            sign = self.signs.sign(given.terms[0]) if is_covariance(given) else None
            return sign.grounds if sign else [given]
        if evident(theorem.judgement) or theorem.kind == INVERTIBLE:
            return []
        fact = self._fact(theorem)
        if theorem.kind == SEMIDEFINITE and (sign := self.signs.sign(fact.terms[0])):
            return sign.grounds
        self._aside(theorem, needed)
        return [fact] if needed else []

    def _fact(self, theorem: Theorem, two_sided: bool = False) -> Fact:
        poly, shown = self.record.plain(theorem.poly), self.folder.shown
        if theorem.kind == ZERO and len(poly.terms) > 1 and (two_sided or shown(poly).op in ("add", "neg")):
            left, right = as_sides(poly)
            return Relation("=", shown(left), shown(right))
        return Relation("=" if theorem.kind == ZERO else ">=", shown(poly), shown(poly.like({})))

    def _aside(self, theorem: Theorem, needed: bool) -> None:
        """Lines for a theorem that another rests on. Unless `needed`, it is left out if room is short."""
        if theorem.judgement not in self._shown:
            fact = self._fact(theorem, needed)
            self._digress(fact, dict.fromkeys(self.record.translator.judgements(fact), theorem), needed)
            self._shown.add(theorem.judgement)

    def _digress(self, fact: Fact, theorems: dict[Judgement, Theorem], needed: bool = False) -> None:
        if all(x in self._shown or evident(x) for x in theorems):
            return
        if len(show(fact)) > 2 * LONGEST_TERM and needed:
            raise Unwritable
        if not needed and (self._asides >= MOST_ASIDES or len(show(fact)) > 2 * LONGEST_TERM):
            return
        self._shown.update(theorems)
        self._asides += 1
        self.record.theorems |= theorems
        if self._depth >= DEPTH or self._asides > MOST_ASIDES:
            self._state(fact, self.record.summary(*theorems))
            return
        self._depth += 1
        try:
            self.conclude(fact)
        finally:
            self._depth -= 1

    # Orders.

    def _gap(self, fact: Fact) -> tuple[Term, Term]:
        """What the fact says is semidefinite, and a zero of its shape."""
        term = gap(fact) if isinstance(fact, Relation) else fact.terms[0]
        return term, type_term(number(0), self.scope, term.shape)

    def _order(self, fact: Fact, judgements: list[Judgement]) -> None:
        (term, zero), strict = self._gap(fact), len(judgements) > 1
        if not outermost(term) and (reason := self.signs.at_sight(term, strict)):
            return self._state(fact, reason)
        side = self._side(term)
        stage = simplified(self.equations, side.poly)
        try:
            short = self.folder.shown(stage.poly)
        except Unwritable:
            short = None
        if short and (reason := self.signs.at_sight(short, strict)):
            extend(side.chain, self.folder, stage, side.reasons)
            side.chain.join(Draft(short))
            side.chain.then(zero, Reason(reason), op=">" if strict else ">=")
            return self._add(side.chain)
        if side.reasons:
            extend(side.chain, self.folder, stage, side.reasons)
        reason = self._as_squares(side.chain, stage.poly if side.reasons else side.poly, judgements[0])
        if not side.chain.steps and not strict:
            return self._state(fact, reason)
        side.chain.then(zero, Reason(reason), op=">=")
        self._add(side.chain)
        if strict:
            self._state(fact, f"the gap is also invertible: {why_invertible(self.record, judgements[1])}")
        return None

    def _base(self, theorem: Theorem) -> Poly:
        """The matrix in the middle of a square. A hypothesis on moments is first worked out, in an aside."""
        given = self.record.givens.get(theorem.judgement)
        if given is None or not any(map(outermost, given.terms)):
            return self.record.plain(theorem.poly)
        if theorem not in self._bases:
            term, zero = self._gap(given)
            side = self._side(term)
            stage = simplified(self.equations, side.poly)
            extend(side.chain, self.folder, stage, side.reasons)
            side.chain.then(zero, Reason("by hypothesis"), op=">=")
            self._add(side.chain)
            self._bases[theorem] = stage.poly
        return self._bases[theorem]

    def _as_squares(self, chain: Draft, poly: Poly, goal: Judgement) -> str:
        """Takes a chain from a gap on to a sum of squares, if it can be written. Returns the last reason."""
        record = self.record
        squares = squares_of(record, record.theorems[goal]) if goal in record.theorems else []
        writer = Writer(self.folder, self._base, lambda Z: simplified(self.equations, record.plain(Z)).poly)
        try:
            squares = writer.merged(squares)
            term, total = writer.written(squares, poly)
            if len(show(term)) > LONGEST_SQUARES:
                raise Unwritable
            reason = self._of_squares(squares, poly.is_scalar)
        except Unwritable:
            self.is_whole = False
            return record.summary(goal)
        if total != poly or len(squares) > 1 or squares[0].Z is not None or squares[0].factors:
            chain.then(term, *self._check(poly, total, goal), kept=True)
        return reason

    def _check(self, left: Poly, right: Poly, goal: Judgement) -> list[Reason]:
        """What a reader needs to confirm that two polynomials are equal."""
        for extra in self._routes(left - right):
            if stages := meeting(self.equations, left, right, extra):
                for stage in stages:
                    self._support(stage)
                rules = [rule for stage in stages for each in stage.path for rule in each.rules]
                return [Reason("multiply out to check"), *(cited(self.folder, rule) for rule in rules)]
        return [Reason("multiply out to check", since(self.record.hypotheses_of(goal)))]

    def _of_squares(self, squares: list[Summand], is_scalar: bool) -> str:
        """Why a sum of squares is semidefinite: what is known of the matrices in their middles."""
        bases = list(dict.fromkeys(base for square in squares for base in square.bases))
        bare = all(square.is_bare for square in squares)
        if bare and len(bases) == 1 and bases[0].judgement not in self.record.givens:
            return self._by_law(bases[0])
        grounds = [fact for base in bases for fact in self._grounds(base, needed=True)]
        if len(squares) == 1 and squares[0].factors and (squares[0].Z is None or squares[0].Z.is_scalar):
            return phrase("no factor is negative", since(grounds))
        one, many = "" if bare else "a square", "a sum of squares"
        if any(square.is_bare for square in squares):
            many = "no term is negative" if is_scalar else "a sum of semidefinite terms"
        return phrase(many if len(squares) > 1 else one, since(grounds)) or "it cannot be negative"
