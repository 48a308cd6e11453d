"""Repairs that are worked out and not guessed: a value, a term that is missing, or a condition."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice, tee
from typing import NamedTuple

from proofs_checks.algebra.writing import poly_term
from proofs_checks.engine.results import Repair
from proofs_checks.kernel import Rejected
from proofs_checks.kernel.setting import Setting
from proofs_checks.repairs import limits
from proofs_checks.repairs.likeness import Reading, names_in, symbols, unscaled
from proofs_checks.repairs.subject import Subject, is_worked_out
from proofs_checks.repairs.variants import is_order, is_standard_normal, links, spreads, with_fact
from theory.language import (
    Claim,
    Distribution,
    Fact,
    Independence,
    Link,
    Problem,
    Question,
    Relation,
    Scope,
    Statement,
    Term,
    parse_statement,
    parse_term,
    show,
    subterms,
    terms_of,
    type_fact,
)
from theory.language.binders import free_names
from theory.language.builders import (
    applied,
    factors,
    is_zero,
    named,
    product,
    rebuilt,
    summands,
    toggled,
    total,
)
from theory.language.operators import FUNCTIONS
from theory.language.questions import posed

# On the scale of the costs of edits. Every guess that is cheaper is tried first.
OF_STANDARDISING = 0.99  # a root or a mean was left out. Few statements hold by chance once it is in.
OF_RISKS = 1.45  # the condition for an order of two moments
OF_BOUND = 1.85  # the condition for a bound on one moment
OF_FAMILY = 1.9  # another distribution
OF_LIKE_VALUE = 1.5  # one that reads as the author's does
OF_UNLIKENESS = 0.6  # beside that, times the shares of symbols that are lost and new
OF_SPREAD = 1.88  # the covariance by which a statistic is standardised
OF_WRONG_TERM = 2.0  # one term of a sum is worked out from the others
OF_OWN_WORDS = 2.1  # a value in the names that the author used for it
OF_CONDITION = 2.3  # in place of the author's
OF_PARAMETERS = 2.35  # those that `law of` finds
OF_VALUE = 2.5
OF_COUNT = 2.55  # a bound in place of the count
OF_LAW = 2.8  # the condition for a distribution or an independence
OF_DEFINITION = 3.5  # the value of a fixed name
_ALWAYS = "0 = 0"
_PROVISOS = ("nonzero", "positive", "positive definite", "invertible")  # which only leave out some cases
_OF_POLYNOMIALS = {"var", "identity", "number", "add", "neg", "mul", "scale", "power", "transpose"}


class Route(NamedTuple):
    """Repairs of one kind, the best first. None is worked out until it is asked for, and none is proved."""

    price: float
    repairs: Iterator[Repair]
    is_slow: bool = False
    may_assume: bool = False  # whether a hypothesis that makes the author's formula right may follow


class Lead(NamedTuple):
    """Routes whose prices are known only once they are worked out. None is cheaper than this."""

    price: float
    routes: Iterator[Route]


def _answers(scope: Scope, question: Question) -> Iterator[str]:
    from proofs_checks.questions import candidates

    asked = Claim("", scope, None, None, question=question)
    if posed(asked).statement is None:
        return
    for answer in candidates(asked, limits.ALLOWANCE):
        if answer.text == _ALWAYS:
            return  # its instances miss the counterexample, and would mislead it further
        if question.kind != "when" or len(answer.text) <= limits.LONGEST_CONDITION:
            yield answer.text


def _is_about_moments(fact: Fact) -> bool:
    return isinstance(fact, Distribution | Independence) or any(map(is_worked_out, fact.terms))


def _is_one_term(raw: Term) -> bool:
    """Whether it is no sum in disguise. Sums may be inverted, or stand on both sides of a product."""
    if raw.op in ("add", "block"):
        return False
    if raw.op == "mul":
        parts = factors(raw)
        return all(_is_one_term(x) or toggled("transpose", x) in parts or x.op == "transpose" for x in parts)
    return raw.op in ("inverse", "power") or all(map(_is_one_term, raw.args[:1]))


def _multiplied_out(claim: Claim, term: Term) -> Iterator[Term]:
    """A typed product of sums of variables, as a raw sum."""
    ops = {part.op for part in subterms([term])}
    if term.op in ("mul", "power", "transpose") and "add" in ops and ops <= _OF_POLYNOMIALS:
        with suppress(Rejected):
            poly = Setting(claim, Link((), ()), ()).translator.poly(term)
            if 1 < len(poly.terms) <= limits.LONGEST_SUM:
                yield poly_term(poly)


def _closed_forms(scope: Scope, raw: Term, using: tuple[str, ...] | None = None) -> Iterator[Term]:
    for text in _answers(scope, Question("value", raw, using=using)):
        with suppress(Problem):
            if not is_worked_out(value := parse_term(text, scope.names)) and value != raw:
                yield value


def _by_likeness(least: float, statement: Statement, fact: Fact, values: Iterator[Term]) -> Lead:
    """Right sides for a raw equation, each dearer as it reads less like the author's. None loses a name."""
    left, right = fact.terms

    def route(value: Term) -> Route:
        price = least + OF_UNLIKENESS * sum(Reading(symbols(right)).changes(symbols(value)))
        repair = _edit(statement, fact, fact.with_terms((left, value)))
        return Route(price, iter([repair]), may_assume=right.op == "add")

    return Lead(least, (route(x) for x in values if names_in([right]) <= names_in([left, x])))


def _plainer(scope: Scope, raw: Term) -> Iterator[Term]:
    """The first closed form of a term, unless it is much longer or has only moved a number."""
    for value in islice(_closed_forms(scope, raw), 1):
        if value.nodes < raw.nodes + limits.LONGER_VALUE and unscaled(value) != unscaled(raw):
            yield value


def unshaped(claim: Claim, fact: Fact) -> list[Route | Lead]:
    """What needs only the subject of a raw fact to be well-formed: its distribution, or its value."""
    assert claim.raw
    statement, scope = claim.raw, claim.scope
    premises = next((x.premises for x in statement.links if fact in x.conclusions), ())
    try:
        scope = replace(scope, assumptions=(*scope.assumptions, *(type_fact(x, scope) for x in premises)))
    except Problem:
        return []
    if isinstance(fact, Distribution) and not fact.given:
        laws, again = tee(_laws(scope, fact.subject))
        others = (_edit(statement, fact, x) for x in laws if x.family != fact.family)
        return [
            Route(OF_FAMILY, others),
            Route(OF_PARAMETERS, (_edit(statement, fact, x) for x in again)),
            Route(OF_SPREAD, (_edit(statement, fact, x) for x in _standardised(scope, fact))),
        ]
    if claim.statement is None and isinstance(fact, Relation) and fact.op == "=":
        if fact.left.args and not any(map(is_worked_out, fact.terms)):
            return [_by_likeness(OF_LIKE_VALUE, statement, fact, _plainer(scope, fact.left))]
        kept = 1 if is_worked_out(fact.right) and not is_worked_out(fact.left) else 0
        values = (
            fact.with_terms((x, fact.right) if kept else (fact.left, x))
            for x in _closed_forms(scope, fact.terms[kept])
        )
        price = OF_VALUE if is_worked_out(fact.terms[kept]) else OF_DEFINITION
        return [Route(price, (_edit(statement, fact, new) for new in values))]
    return []


def _standardised(scope: Scope, fact: Distribution) -> Iterator[Distribution]:
    """v'M v with the inverse covariance of v for M, or a quotient by its standard deviation."""
    subject, parts = fact.subject, factors(fact.subject)
    if fact.family == "chi2" and len(parts) > 1 and parts[0] == toggled("transpose", v := parts[-1]):
        for cov in islice(_closed_forms(scope, applied("Cov", v)), 1):
            yield replace(fact, subject=product([parts[0], toggled("inverse", cov), v]))
    elif is_standard_normal(fact) and subject.op == "div":
        for variance in islice(_closed_forms(scope, applied("Var", subject.args[0])), 1):
            yield replace(fact, subject=applied("div", subject.args[0], applied("sqrt", variance)))


def _laws(scope: Scope, subject: Term) -> Iterator[Distribution]:
    for law in chain(["N(0, 1)"], _answers(scope, Question("law", subject))):
        with suppress(Problem):
            [new] = parse_statement(f"{show(subject)} ~ {law}", scope.names).facts
            assert isinstance(new, Distribution)
            yield new


def _edit(statement: Statement, old: Fact, new: Fact) -> Repair:
    return Repair("edit", show(with_fact(statement, old, new)))


class Deriver:
    def __init__(self, claim: Claim, subject: Subject) -> None:
        assert claim.raw and claim.statement
        self.claim, self.raw, self.typed, self.subject = claim, claim.raw, claim.statement, subject
        premises = next(link.premises for link in links(claim) if subject.typed in link.conclusions)
        self.scope = replace(claim.scope, assumptions=(*claim.scope.assumptions, *premises))

    def derivations(self) -> list[Route | Lead]:
        fact, sides = self.subject.typed, self.subject.sides
        found: list[Route | Lead] = []
        if (place := self._part_with_a_condition()) is not None:
            price = OF_RISKS if len(sides) == 2 else OF_CONDITION
            found.append(Route(price, self._other_conditions(place), is_slow=True))
        elif is_order(fact) and sides:
            price = OF_RISKS if len(sides) == 2 else OF_BOUND
            found.append(Route(price, self._conditions(), is_slow=True))
        elif isinstance(fact, Distribution | Independence):
            found.append(Route(OF_LAW, self._conditions(), is_slow=True))
        if fact.kind == "zero":
            found += self._of_equation(*fact.terms)
        if isinstance(fact, Distribution) or (fact.kind == "zero" and sides == (0,)):
            found.append(Route(OF_STANDARDISING, self._roots()))
        if isinstance(fact, Distribution) and fact.family == "t" and fact.subject.op == "div":
            found.append(Route(OF_STANDARDISING, self._centred()))
        return found

    def _of_equation(self, left: Term, right: Term) -> Iterator[Route | Lead]:
        sides, raw = self.subject.sides, self.subject.raw
        if not sides and right.op == "add":
            yield _by_likeness(OF_LIKE_VALUE, self.raw, raw, _multiplied_out(self.claim, left))
            yield _by_likeness(OF_WRONG_TERM, self.raw, raw, self._with_one_term_worked_out())
        if not sides and raw.terms[0].args and not is_zero(right):
            yield _by_likeness(OF_LIKE_VALUE, self.raw, raw, _plainer(self.scope, raw.terms[0]))
        is_formula = bool(right.args) and right.op != "ref"
        if is_formula and (not sides or (is_worked_out(left) and is_worked_out(right))):
            yield Route(OF_VALUE, self._missing_terms(), may_assume=bool(sides))
        if is_formula and left.op not in FUNCTIONS and not any(map(is_worked_out, (left, right))):
            yield Route(OF_OWN_WORDS, self._values_in_own_words(left, right))
        if sides and left.op == right.op and is_worked_out(left) and is_worked_out(right):
            yield from self._orders(OF_VALUE)
        elif sides and left.op == "tr":
            yield from self._orders(OF_COUNT)
        if sides or (left.op in FUNCTIONS and is_zero(right)):
            yield Route(OF_VALUE, self._values(sides[0] if sides else 0), may_assume=bool(sides))
        elif left.op == "ref":
            yield Route(OF_DEFINITION, self._values(0))

    def _with_side(self, side: int, term: Term) -> Repair:
        old = self.subject.raw
        new = old.with_terms((term, old.terms[1]) if side == 0 else (old.terms[0], term))
        return _edit(self.raw, old, new)

    def _orders(self, price: float) -> Iterator[Route]:
        """An order for the equation, strict if it can be."""
        old = self.subject.raw
        left, right = old.terms
        for ops in (("<", "<="), (">", ">=")):
            yield Route(price, (_edit(self.raw, old, Relation(op, left, right)) for op in ops))

    def _roots(self) -> Iterator[Repair]:
        """A vector that is whitened, or given its covariance, by the wrong power of a definite matrix."""
        old, scope = self.subject.raw, self.claim.scope
        names, parts = spreads(self.claim), subterms(old.terms[:1])
        changed = 1 if old.kind == "zero" else 2  # the mean of a distribution changes with its subject
        for A in (named(x.name) for x in scope.variables if x.name in names and not x.shape.is_scalar):
            root = applied("sqrt", A)
            if written := [x for x in (toggled("inverse", A), root, A) if x in parts]:
                for new in (toggled("inverse", root), root):
                    terms = [rebuilt(x, {written[0]: new}.get) for x in old.terms[:changed]]
                    yield _edit(self.raw, old, old.with_terms([*terms, *old.terms[changed:]]))

    def _centred(self) -> Iterator[Repair]:
        """A t statistic less the mean of its numerator."""
        old = self.subject.raw
        above, below = old.terms[0].args
        for mean in islice(_closed_forms(self.scope, applied("E", above)), 1):
            centred = applied("div", total([above, toggled("neg", mean)]), below)
            yield _edit(self.raw, old, old.with_terms([centred, *old.terms[1:]]))

    def _values_in_own_words(self, left: Term, right: Term) -> Iterator[Repair]:
        """A statistic in terms of the defines that the right side names, if that is about as long."""
        raw, written = self.subject.raw.terms
        if any(x.op == "ref" for x in subterms([right])) and not free_names([left]).isdisjoint(
            self.scope.random
        ):
            fixed = (x.name for x in self.scope.variables if x.name not in self.scope.random)
            using = (*fixed, *self.scope.sizes, *(x.value for x in subterms([written]) if x.op == "name"))
            for value in islice(_closed_forms(self.scope, raw, using), 1):
                if value.nodes <= written.nodes + limits.LONGER_VALUE:
                    yield self._with_side(1, value)

    def _values(self, kept: int) -> Iterator[Repair]:
        """What is plain already, and is no name, has a value only if that is shorter."""
        raw = self.subject.raw.terms[kept]
        is_plain = raw.op != "name" and not is_worked_out(raw) and all(x.op != "sum" for x in subterms([raw]))
        for value in _closed_forms(self.scope, raw):
            if self.subject.sides or not is_plain or value.nodes < raw.nodes:
                yield self._with_side(1 - kept, value)

    def _missing_terms(self) -> Iterator[Repair]:
        """The difference of the sides, if it is one term."""
        left, right = self.subject.raw.terms
        for value in islice(_closed_forms(self.scope, applied("add", left, applied("neg", right))), 1):
            if _is_one_term(value):
                yield self._with_side(1, total([right, value]))

    def _with_one_term_worked_out(self) -> Iterator[Term]:
        """The right side with another last term, if what the others leave over is one term."""
        left, right = self.subject.raw.terms
        *others, _ = summands(right)
        rest = total([left, *(toggled("neg", term) for term in others)])
        for value in islice(_closed_forms(self.scope, rest), 1):
            if _is_one_term(value) and not is_zero(value):
                yield total([*others, value])

    def _conditions(self) -> Iterator[Repair]:
        for text in _answers(self.scope, Question("when", facts=(self.subject.raw,))):
            yield Repair("assume", text)

    def _part_with_a_condition(self) -> int | None:
        """The place of a fact about moments, if the statement gives a condition for it.

        A formula for a moment is likelier to be wrong than the premise is. So is any value or distribution,
        if the premise only leaves out some cases: a condition in its place would restate the conclusion.
        """
        parts, arrows = self.typed.parts, self.typed.arrows
        places = [k for k, part in enumerate(parts) if any(map(_is_about_moments, part))]
        if len(arrows) != 1 or len(places) != 1:
            return None
        fact = parts[places[0]][0]
        is_formula = fact.kind == "zero" and all(term.args for term in terms_of([fact]))
        is_proviso = all(x.kind in _PROVISOS for x in parts[0])
        keeps_premise = is_formula or (is_proviso and not is_order(fact))
        return places[0] if arrows == ("<=>",) or (places == [1] and not keeps_premise) else None

    def _other_conditions(self, place: int) -> Iterator[Repair]:
        """A condition that solves for a name is replaced by the solution."""
        facts, (old, *_) = self.raw.parts[place], self.raw.parts[1 - place]
        scope, typed = self.claim.scope, self.typed.parts[1 - place][0]
        texts = _answers(scope, Question("when", facts=facts))
        if typed.kind == "zero" and typed.terms[0].op == "var" and not is_zero(typed.terms[1]):
            solutions = _answers(scope, Question("where", old.terms[0], facts))
            texts = chain((f"{show(old.terms[0])} = {x}" for x in islice(solutions, 1)), texts)
        for text in texts:
            with suppress(Problem):
                condition = tuple(parse_statement(text, scope.names).facts)
                parts = (facts, condition) if place == 0 else (condition, facts)
                yield Repair("edit", show(Statement(parts, self.raw.arrows)))
