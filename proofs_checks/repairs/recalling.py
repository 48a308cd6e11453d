"""The known results that are nearest to a false statement, each with a price on the scale of edits.

A price is a weighted sum of the ways in which two facts differ. The weights were chosen, with all other kinds
of repair competing, on mistakes whose meant form is known. They say that a mistake is in the subject (the
first term) or in what is said of it, seldom in both; that people leave out more than they make up; and that a
general rule, which fits any matrices, must resemble the claim more closely than one of the author's model.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from proofs_checks.repairs import limits
from proofs_checks.repairs.course_rules import Rule, form_of, rules
from proofs_checks.repairs.instantiating import Binding, Speaker
from proofs_checks.repairs.likeness import Reading, Symbols, nameless, names_in, symbols, verb
from proofs_checks.repairs.variants import is_order, with_fact
from theory.language import Distribution, Fact, Independence, Relation, Statement, Term, subterms, terms_of
from theory.language.operators import DERIVATIVES, FUNCTIONS, MOMENTS
from theory.language.properties import PROPERTIES, RELATIONS, gives

LEAST = 1.02  # so a transpose, an inverse or a sign is tried before any rule is read
WEIGHTS = {
    "subject changed": 0.08,
    "subject lost": 3.7,  # this and the next three are shares of symbols
    "subject new": 1.35,
    "said lost": 0.8,
    "said new": 0.4,
    "both changed": 1.35,
    "function lost": 0.1,
    "function new": 0.3,
    "bloated": 0.8,  # for each time that it is as long as the author's, beyond USUAL_GROWTH
    "turned": 0.3,
    "weaker": 0.0,  # as positive semidefinite for positive definite
    "bound for a value": 0.5,
    "weaker, and changed": 0.9,
    "other verb": 0.07,
    "mirrored": 1.0,
    # Of a general rule only.
    "general, subject": 0.4,
    "general, said": 1.25,
    "general, both": 0.4,
    "general, other verb": 1.25,
    "general, names lost": 0.7,
    "general, far weaker": 0.6,
    "general, premise idle": 1.3,
    "absorbed": 1.45,
    # Of a rule's premise: as a hypothesis, put before an edit, or in place of the author's.
    "assumed": 0.05,
    "assumed for another fact": 4.25,
    "assumed, absorbed": 1.0,
    "assumed of formulas": 2.3,
    "premise added": 0.85,
    "premise replaced": 0.05,
    "premise unlike": 1.2,
}
OTHER_PARAMETERS = 0.15  # the share that counts, where a distribution of another family must have its own
USUAL_GROWTH = 2.5
_NEAR_WEAKENINGS = {("positive definite", "positive semidefinite"), ("projector", "idempotent")}
_TOPICS = {"det", "tr", "rank", "kron", "vec", "log", "lmax", "lmin", "eig", *MOMENTS, *DERIVATIVES}
_TOLD_APART = FUNCTIONS.keys() - {"Var", "Cov", "sqrt"}

Traits = dict[str, float]


class Recalled(NamedTuple):
    traits: Traits
    statement: Statement
    assumed: tuple[Fact, ...] = ()


def price(traits: Traits) -> float:
    return LEAST + sum(WEIGHTS[name] * amount for name, amount in traits.items())


def _operators(fact: Fact) -> set[str]:
    return {"Cov" if term.op == "Var" else term.op for term in subterms(fact.terms)}


def _topics(fact: Fact) -> set[str]:
    """A rule is looked at only if it shares one with the false fact."""
    return (_operators(fact) & _TOPICS or {""}) if isinstance(fact, Relation) else {type(fact).__name__}


@cache
def _by_topic() -> dict[str, list[Rule]]:
    found: dict[str, list[Rule]] = {}
    for rule in rules():
        for topic in _topics(rule.conclusion):
            found.setdefault(topic, []).append(rule)
    return found


def _mirrored(fact: Fact) -> Fact:
    if isinstance(fact, Relation):
        return Relation(RELATIONS[fact.op].mirrored, fact.right, fact.left)
    return fact.with_terms(fact.terms[::-1]) if isinstance(fact, Independence) else fact


def _joined(terms: Sequence[Term]) -> Symbols:
    return sum(map(symbols, terms), ())


def _absorbed(rule: Rule, patterns: Sequence[Term], said: Sequence[Term]) -> float:
    """The share of some terms that the variables of a general rule take in without a look."""
    return 0 if rule.chapter.is_model else max(0, 1 - len(_joined(patterns)) / len(_joined(said)))


class _Comparison:
    """A false fact, read one way round, to be compared with known ones."""

    def __init__(
        self, fact: Fact, is_mirrored: bool = False, seen: Callable[[Symbols], Symbols] = tuple
    ) -> None:
        self.fact, self.is_mirrored, self.seen = fact, is_mirrored, seen
        self.subject, self.said = (
            Reading(seen(symbols(fact.terms[0]))),
            Reading(seen(_joined(fact.terms[1:]))),
        )
        self.functions = _operators(fact) & _TOLD_APART

    def of_subject(self, subject: Term) -> Traits:
        lost, new = self.subject.changes(self.seen(symbols(subject)))
        return {
            "subject changed": lost + new > 0,
            "subject lost": lost,
            "subject new": new,
            "mirrored": self.is_mirrored,
        }

    def least_price(self, rule: Rule) -> float:
        """Of a rule as it is written. Most are too dear for their subject alone."""
        least = price(self.of_subject(rule.conclusion.terms[0]))
        return price(self.traits(rule.conclusion, rule)) if least < limits.DEAREST_RECALLED else least

    def _verb_change(self, known: Fact) -> str:
        old, new = verb(self.fact), verb(known)
        if is_order(known) and is_order(self.fact):
            return "turned"
        is_weaker = is_order(known) if old == "=" else old in PROPERTIES and gives(old, new)
        is_weaker &= new != "symmetric"  # which nearly every property gives
        return "weaker" if is_weaker else "other verb"

    def traits(self, known: Fact, rule: Rule) -> Traits:
        traits = self.of_subject(known.terms[0])
        traits["said lost"], traits["said new"] = self.said.changes(self.seen(_joined(known.terms[1:])))
        if (
            isinstance(known, Distribution)
            and verb(known) != verb(self.fact)
            and not traits["subject changed"]
        ):
            traits["said lost"] = traits["said new"] = OTHER_PARAMETERS
        subject = (traits["subject lost"] + traits["subject new"]) / 2
        said = (traits["said lost"] + traits["said new"]) / 2
        other_verb = verb(known) != verb(self.fact)
        if other_verb:
            traits[self._verb_change(known)] = 1
        traits["bound for a value"] = "weaker" in traits and is_order(known)
        traits["weaker, and changed"] = "weaker" in traits and said > 0
        traits["both changed"] = min(subject, said + other_verb / (4 if "turned" in traits else 2))
        if not rule.chapter.is_model:
            traits |= {
                "general, subject": subject,
                "general, said": said,
                "general, both": min(subject, said) > 0,
            }
            traits["general, other verb"] = traits.get("other verb", 0)
            traits["general, far weaker"] = (
                "weaker" in traits and (verb(self.fact), verb(known)) not in _NEAR_WEAKENINGS
            )
            traits["absorbed"] = _absorbed(rule, rule.conclusion.terms[:1], known.terms[:1])
        return traits


class _Recall:
    """The rules for one false fact. Each is put into the author's words only if it could be nearest."""

    def __init__(self, raw: Statement, fact: Fact, speaker: Speaker) -> None:
        self.raw, self.fact, self.speaker = raw, fact, speaker
        ways = dict.fromkeys([fact, _mirrored(fact)])
        self.ways = [_Comparison(way, way is not fact) for way in ways]
        self.outlines = [_Comparison(way, way is not fact, nameless) for way in ways]
        self.forms = {form_of(term) for term in map(speaker.typed, fact.terms[:2]) if term}
        self.last = _Comparison(raw.facts[-1])
        self.premises = Reading(_joined(terms_of(raw.parts[0])))
        self.waiting: list[tuple[float, int, Recalled | Callable[[], None]]] = []
        self.order, self.met = count(), set[Statement]()

    def _queue(self, least: float, item: Recalled | Callable[[], None]) -> None:
        if least < limits.DEAREST_RECALLED:
            heappush(self.waiting, (least, next(self.order), item))

    def _by_shapes(self, rule: Rule) -> None:
        if rule.chapter.is_model and self.forms and rule.form not in self.forms:
            return
        for binding in self.speaker.by_shapes(rule.variables, rule.chapter):
            self._bound(rule, binding)

    def _bound(self, rule: Rule, binding: Binding) -> None:
        if subject := self.speaker.subject(rule, binding):
            least = min(price(way.of_subject(subject)) for way in self.ways)
            self._queue(least, partial(self._said, rule, binding))

    def _said(self, rule: Rule, binding: Binding) -> None:
        known = self.speaker.statement(rule, binding)
        if known and known not in self.met:
            self.met.add(known)
            for offer in self._offers(known, rule):
                self._queue(price(offer.traits), offer)

    def _offers(self, known: Statement, rule: Rule) -> Iterator[Recalled]:
        raw, new = self.raw, known.facts[-1]
        traits = min((way.traits(new, rule) for way in self.ways), key=price)
        traits["function lost"] = not self.last.functions <= _operators(new)
        traits["function new"] = "pinv" in _operators(new) - _operators(self.fact)
        traits["bloated"] = max(0, len(_joined(new.terms)) / len(_joined(self.fact.terms)) - USUAL_GROWTH)
        if not rule.chapter.is_model:
            traits["general, names lost"] = not names_in(self.fact.terms) <= names_in(new.terms)
            traits["general, premise idle"] = bool(raw.arrows) and not known.arrows and "weaker" in traits
        new = _mirrored(new) if traits["mirrored"] else new
        if known.arrows != ("<=>",):
            yield Recalled(traits, with_fact(raw, self.fact, new))
        if not known.arrows:
            return
        premises = known.parts[0]
        differences = (
            "subject lost",
            "subject new",
            "said lost",
            "said new",
            "turned",
            "weaker",
            "other verb",
        )
        unlike = sum(traits.get(name, 0) for name in differences) / 2
        yield Recalled(
            {
                "assumed": 1,
                "assumed for another fact": unlike,
                "assumed, absorbed": traits.get("absorbed", 0),
                "assumed of formulas": _absorbed(rule, terms_of(rule.raw.parts[0]), terms_of(premises)),
            },
            raw,
            tuple(premise for premise in premises if premise not in raw.facts),
        )
        if raw.arrows:
            unlike = sum(self.premises.changes(_joined(terms_of(premises)))) / 2
            yield Recalled(
                self.last.traits(known.facts[-1], rule) | {"premise replaced": 1, "premise unlike": unlike},
                known,
            )
        elif len(raw.facts) == 1 and known.arrows == ("=>",):
            yield Recalled(traits | {"premise added": 1}, Statement((premises, (new,)), known.arrows))

    def run(self) -> Iterator[tuple[float, Recalled | None]]:
        related = (rule for topic in sorted(_topics(self.fact)) for rule in _by_topic().get(topic, ()))
        for rule in dict.fromkeys(related):
            least = LEAST
            if not rule.chapter.is_model:
                least = min(way.least_price(rule) for way in self.outlines)
                for binding in self.speaker.by_form(rule, self.fact):
                    self._bound(rule, binding)
            self._queue(least, partial(self._by_shapes, rule))
        reached = LEAST
        while self.waiting:
            least, _, item = heappop(self.waiting)
            if isinstance(item, Recalled):
                yield least, item
                continue
            if least > reached:
                yield (reached := least), None
            item()


def recalled(raw: Statement, fact: Fact, speaker: Speaker) -> Iterator[tuple[float, Recalled | None]]:
    """For the fact of a raw statement that is at fault, the nearest first. None has been tested.

    A price with no result says only that none is cheaper, so that the work to go on may be saved.
    """
    return _Recall(raw, fact, speaker).run()
